//! From a kernel, a range and arguments to dispatches.

mod argument;
mod binding;
mod feedback;
mod inspector;
mod kernel;
mod printf;
mod range;
mod recipe;
mod recorded;
mod slicing;
mod variants;

use std::borrow::Cow;
use std::sync::Arc;

use clport_spirv_emit::Usage;
use clport_vk_runtime::Weight;
use smallvec::SmallVec;

pub use argument::{Arg, Value};
use binding::Bindings;
use feedback::Feedback;
pub use feedback::PRINTF_BUFFER_BYTES;
pub use inspector::{AssumedLaunch, Inspection, Inspector};
pub use kernel::{Kernel, KernelResources};
use range::{Grid, GroupRules};
pub use range::{NdRange, Sizes};
use recipe::Traits;
pub(crate) use recipe::{Plan, Recipe};
pub use recorded::Recorded;
pub(crate) use variants::{Variant, Variants};

use crate::memory::Touch;
use crate::{Access, Error, Result, threads};

/// A launch of this many work-items outweighs a submission.
const LENGTHY_ITEMS: usize = 1 << 18;

type Part = (Grid, Arc<Variant>);

/// A launch that has been checked and compiled. It borrows from the caller unless it has to wait.
#[derive(Clone)]
pub(crate) struct Launch<'a> {
    kernel: Cow<'a, Kernel>,
    arguments: Cow<'a, [Arg]>,
    grid: Grid,
    variant: Arc<Variant>,
    /// The other parts of a non-uniform range.
    rest: Vec<Part>,
}

impl<'a> Launch<'a> {
    /// `None` if the range is empty.
    pub fn prepare(
        kernel: &'a Kernel,
        range: &NdRange,
        arguments: &'a [Arg],
        guarded: bool,
    ) -> Result<Option<Self>> {
        let (signature, code) = (kernel.signature(), kernel.code());
        let (expected, given) = (signature.arguments.len(), arguments.len());
        if expected != given {
            return Err(Error::ArgumentCount { kernel: signature.name.clone(), expected, given });
        }
        arguments
            .iter()
            .enumerate()
            .try_for_each(|(index, argument)| kernel.check_argument(index, argument))?;
        let observed = kernel.summary()?.uses_groups;
        // An exported module has a required size built in, which leaves no way to run short groups.
        let required = signature.required_group_size;
        let rules = GroupRules {
            required,
            observed,
            uniform: code.uniform_groups || required.is_some() && code.is_exported(),
        };
        let grid = Grid::new(range, rules, code.device.info())?;
        let compile = |grid: Grid| {
            let traits = Traits::of(&code.device, &grid, arguments, guarded);
            Ok((grid, kernel.variants().choose(kernel, &traits, arguments, grid.items)?))
        };
        let mut rest =
            if grid.uniform { Vec::new() } else { grid.parts().map(compile).collect::<Result<_>>()? };
        let first = if grid.uniform && grid.items > 0 { Some(compile(grid)?) } else { rest.pop() };
        Ok(first.map(|first| Self::new(kernel, arguments, first, rest)))
    }

    fn new(kernel: &'a Kernel, arguments: &'a [Arg], (grid, variant): Part, rest: Vec<Part>) -> Self {
        Self { kernel: Cow::Borrowed(kernel), arguments: Cow::Borrowed(arguments), grid, variant, rest }
    }

    pub fn into_owned(self) -> Launch<'static> {
        let (kernel, arguments) = (Cow::Owned(self.kernel.into_owned()), self.arguments.into_owned().into());
        Launch { kernel, arguments, grid: self.grid, variant: self.variant, rest: self.rest }
    }

    pub fn touches(&self) -> SmallVec<[Touch<'_>; 8]> {
        let variants = std::iter::once(&self.variant).chain(self.rest.iter().map(|(_, variant)| variant));
        let touches = variants
            .flat_map(|variant| self.arguments.iter().zip(variant.layout.argument_usage.iter().copied()))
            .filter_map(|(argument, usage)| {
                let access = match (usage.read, usage.written) {
                    (_, false) => Access::Read,
                    (false, true) => Access::Write,
                    (true, true) => Access::ReadWrite,
                };
                let touch = match argument {
                    Arg::Buffer(buffer) => buffer.touch(access),
                    Arg::Image(image) => image.touch(access),
                    _ => return None,
                };
                Some(if usage == Usage::default() { touch.unused() } else { touch })
            });
        touches.collect()
    }

    /// Hands the launch to the device.
    pub fn record(&self) -> Result<Weight> {
        threads::watch_exit();
        let stream = self.kernel.program().device().stream();
        self.for_each_part(|part| {
            let feedback = Feedback::new(part)?;
            let bindings = Bindings::new(part, &feedback)?;
            slicing::dispatch_all(part, |groups| bindings.dispatch(&mut stream.record(), groups))?;
            feedback.collect(part)
        })?;
        Ok(if self.grid.items >= LENGTHY_ITEMS { Weight::Lengthy } else { Weight::Unknown })
    }

    /// Visits a launch for each grid, of which only a non-uniform range has several.
    fn for_each_part(&self, mut visit: impl FnMut(&Launch) -> Result<()>) -> Result<()> {
        visit(self)?;
        self.rest
            .iter()
            .try_for_each(|part| visit(&Launch::new(&self.kernel, &self.arguments, part.clone(), Vec::new())))
    }
}
