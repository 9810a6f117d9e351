//! From a kernel, a range and arguments to dispatches.

mod argument;
mod binding;
mod feedback;
mod kernel;
mod printf;
mod range;
mod recipe;
mod slicing;
mod variants;

use std::borrow::Cow;
use std::sync::Arc;

use clport_spirv_emit::Usage;
use smallvec::SmallVec;

pub use argument::{Arg, Value};
use binding::Bindings;
use feedback::Feedback;
pub use feedback::PRINTF_BUFFER_BYTES;
pub use kernel::{Kernel, KernelResources};
use range::Grid;
pub use range::{NdRange, Sizes};
pub(crate) use recipe::Recipe;
use recipe::Traits;
pub(crate) use variants::{Variant, Variants};

use crate::memory::Touch;
use crate::{Access, Error, Result, threads};

/// A launch of this many work-items outweighs a submission.
const LENGTHY_ITEMS: usize = 1 << 18;

/// A launch that has been checked and compiled. It borrows from the caller unless it has to wait.
pub(crate) struct Launch<'a> {
    kernel: Cow<'a, Kernel>,
    arguments: Cow<'a, [Arg]>,
    grid: Grid,
    variant: Arc<Variant>,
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
        let summary = kernel.summary()?;
        let grid = Grid::new(range, signature.required_group_size, summary.uses_groups, code.device.info())?;
        if grid.items == 0 {
            return Ok(None);
        }
        let traits = Traits::of(&code.device, &grid, arguments, guarded);
        let variant = kernel.variants().choose(kernel, &traits, arguments, grid.items)?;
        Ok(Some(Self { kernel: Cow::Borrowed(kernel), arguments: Cow::Borrowed(arguments), grid, variant }))
    }

    pub fn into_owned(self) -> Launch<'static> {
        let (kernel, arguments) = (Cow::Owned(self.kernel.into_owned()), self.arguments.into_owned().into());
        Launch { kernel, arguments, grid: self.grid, variant: self.variant }
    }

    /// The arguments whose memory the kernel uses.
    fn used_arguments(&self) -> impl Iterator<Item = (&Arg, Usage)> {
        let usage = self.variant.layout.argument_usage.iter().copied();
        self.arguments.iter().zip(usage)
    }

    pub fn touches(&self) -> SmallVec<[Touch<'_>; 8]> {
        let touches = self.used_arguments().filter_map(|(argument, usage)| {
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

    /// Hands the launch to the device, and tells whether it outweighs a submission.
    pub fn record(&self) -> Result<bool> {
        threads::watch_exit();
        let feedback = Feedback::new(self)?;
        let bindings = Bindings::new(self, &feedback)?;
        slicing::dispatch_all(self, |groups| bindings.dispatch(groups))?;
        feedback.collect(self)?;
        Ok(self.grid.items >= LENGTHY_ITEMS)
    }
}
