//! A kernel of an executable program.

use std::sync::Arc;
use std::time::Duration;

use clport_ir::{ArgumentKind, KernelSignature};

use super::Variants;
use super::argument::image_access;
use crate::program::{Code, Summary};
use crate::{Arg, Error, Event, NdRange, Program, Result};

/// It holds no arguments, so any number of threads may launch it at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    program: Program,
    pub(super) index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelResources {
    /// A group of this many work-items always launches.
    pub max_group_items: usize,
    /// Not counting `local` arguments.
    pub local_bytes: usize,
    pub private_bytes: usize,
}

impl Kernel {
    pub(crate) fn new(program: Program, index: usize) -> Self {
        Self { program, index }
    }

    pub fn name(&self) -> &str {
        &self.signature().name
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn signature(&self) -> &KernelSignature {
        &self.code().signatures[self.index]
    }

    pub fn resources(&self) -> Result<KernelResources> {
        let summary = self.summary()?;
        let limit = self.code().device.info().max_group_items;
        let required = self.signature().required_group_size;
        let items = required.map_or(limit, |size| {
            size.iter().fold(1, |items: usize, &side| items.saturating_mul(side as usize))
        });
        Ok(KernelResources {
            max_group_items: items.min(limit),
            local_bytes: summary.local_bytes as usize,
            private_bytes: summary.private_bytes as usize,
        })
    }

    /// What a launch would say of this one argument.
    pub fn check_argument(&self, index: usize, argument: &Arg) -> Result<()> {
        let (declared, device) = (&self.signature().arguments, &self.code().device);
        let kernel = || self.name().to_owned();
        let Some(declared) = declared.get(index) else {
            return Err(Error::ArgumentCount {
                kernel: kernel(),
                expected: declared.len(),
                given: index.saturating_add(1),
            });
        };
        let refusal =
            |problem| Error::Argument { kernel: kernel(), index, name: declared.name.clone(), problem };
        argument.fits(declared.kind).map_err(refusal)?;
        match (argument, declared.kind) {
            (Arg::Buffer(buffer), _) => buffer.check_alignment(device),
            (Arg::Image(image), ArgumentKind::Image { access, .. }) => {
                image.check_use(device, image_access(access))
            }
            _ => Ok(()),
        }
    }

    /// Launches it on its device's own queue, as [`Queue::launch`](crate::Queue::launch) does, and returns at once.
    pub fn launch(&self, range: impl Into<NdRange>, arguments: &[Arg]) -> Result<Event> {
        self.program.device().queue().launch(self, range, arguments, &[])
    }

    /// How long each submission took, in the last of its launches that went out in slices.
    pub fn slice_times(&self) -> Vec<Duration> {
        self.variants().pace.lock().slices.clone()
    }

    fn executable(&self) -> (&Arc<Code>, &[Variants]) {
        self.program.executable().expect("kernels come from executable programs")
    }

    pub(super) fn code(&self) -> &Arc<Code> {
        self.executable().0
    }

    pub(super) fn variants(&self) -> &Variants {
        &self.executable().1[self.index]
    }

    pub(super) fn summary(&self) -> Result<&Summary> {
        self.code().summary(self.index)
    }
}
