//! Launches that go into an engine's own command buffer.

use ash::vk;
use clport_vk_runtime::{GuestRecorder, Retained};

use super::{Bindings, Feedback, Launch, slicing};
use crate::memory::{Touch, make_resident};
use crate::{Arg, Kernel, NdRange, Result};

/// A launch in an engine's command buffer. It holds the pipeline, the arguments and all else that the launch uses.
#[must_use = "it must outlive the command buffer's run, and `finish` tells whether the launch failed"]
#[derive(Default)]
pub struct Recorded {
    parts: Vec<(Launch<'static>, Feedback)>,
    _retained: Retained,
}

impl Kernel {
    /// Records a launch into `commands`, for a kernel on a device from [`Device::from_engine`](crate::Device::from_engine).
    ///
    /// It changes the compute pipeline, descriptor set 0 and the push constants. The caller places the barriers, as
    /// for any dispatch. The call waits for the work that clport's own queues have been given on the arguments.
    ///
    /// # Safety
    ///
    /// `commands` must be recording, outside a render pass, for the engine's queue family. While it may run, the result
    /// must live, and clport's own queues must leave alone the memory that either side writes.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        range: impl Into<NdRange>,
        arguments: &[Arg],
    ) -> Result<Recorded> {
        let device = self.program().device();
        let Some(launch) = Launch::prepare(self, &range.into(), arguments, device.needs_guards())? else {
            return Ok(Recorded::default());
        };
        let touches = launch.touches();
        touches.iter().try_for_each(Touch::check)?;
        let _resident = make_resident(device, &touches)?;
        // SAFETY: the caller vouches for the command buffer.
        let mut recorder = unsafe { GuestRecorder::new(device.stream(), commands) };
        let mut parts = Vec::new();
        launch.for_each_part(|part| {
            let feedback = Feedback::new(part)?;
            let bindings = Bindings::new(part, &feedback)?;
            slicing::unsliced(part).try_for_each(|groups| bindings.dispatch(&mut recorder, groups))?;
            parts.push((part.clone().into_owned(), feedback));
            Ok(())
        })?;
        Ok(Recorded { parts, _retained: recorder.finish() })
    }
}

impl Recorded {
    /// Call it once the command buffer has run for the last time. It passes on what the kernel printed and what checked
    /// mode found, and fails if the driver cut a loop short.
    pub fn finish(self) -> Result<()> {
        self.parts.iter().try_for_each(|(part, feedback)| {
            feedback
                .collect(part)
                .inspect_err(|error| part.touches().iter().for_each(|touch| touch.spoil(error)))
        })
    }
}
