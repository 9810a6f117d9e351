//! Records dispatches into a command buffer that an engine owns and submits.

use std::any::Any;
use std::sync::Arc;

use ash::vk;

use crate::recorder::memory_barrier;
use crate::{Buffer, Descriptor, Dispatcher, Memory, Pipeline, Result, Stream, Ticket, Use};

/// The engine's barriers order its commands. Only the stream's earlier work is waited for, by the host.
pub struct GuestRecorder<'a> {
    stream: &'a Stream,
    commands: vk::CommandBuffer,
    retained: Retained,
}

/// What must live for as long as a command buffer may run.
pub type Retained = Vec<Arc<dyn Any + Send + Sync>>;

impl<'a> GuestRecorder<'a> {
    /// # Safety
    ///
    /// `commands` must be recording, outside a render pass, for the stream's device and queue family.
    pub unsafe fn new(stream: &'a Stream, commands: vk::CommandBuffer) -> Self {
        Self { stream, commands, retained: Vec::new() }
    }

    pub fn finish(self) -> Retained {
        self.retained
    }

    fn await_stream(&self, uses: &[Use]) -> Result<()> {
        let last_use = |used: &Use| used.history().0.last_use();
        // An image gets its layout from the stream, at its first use there.
        if uses.iter().any(|used| matches!(used, Use::Image(..)) && last_use(used) == Ticket::default()) {
            self.stream.record().command(vk::PipelineStageFlags::COMPUTE_SHADER, uses)?;
        }
        self.stream.wait(uses.iter().map(last_use).max().unwrap_or_default())
    }
}

impl Dispatcher for GuestRecorder<'_> {
    fn parameters(&mut self, bytes: &[u8]) -> Result<(Arc<Buffer>, u64)> {
        let buffer = Buffer::new(self.stream.device(), bytes.len() as u64, Memory::Parameters)?;
        // SAFETY: the buffer is new, and has this size.
        unsafe { buffer.write_parameters(0, bytes) };
        self.retained.push(buffer.clone());
        Ok((buffer, 0))
    }

    unsafe fn dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        descriptors: &[Descriptor],
        push_constants: &[u8],
        uses: &[Use],
        groups: [u32; 3],
    ) -> Result<()> {
        self.await_stream(uses)?;
        self.retained.push(pipeline.clone());
        self.retained.extend(uses.iter().map(|used| used.owner()));
        let (device, commands) = (&self.stream.device().raw, self.commands);
        // SAFETY: the command buffer is recording, and the caller vouches for the rest.
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline.raw);
            if !descriptors.is_empty()
                && let Some(pool) = pipeline.bind(commands, descriptors)?
            {
                self.retained.push(Arc::new(pool));
            }
            pipeline.dispatch(commands, push_constants, groups);
            // The engine cannot know which of clport's buffers the host reads in place.
            if uses.iter().any(|used| used.is_written_in_sight()) {
                use vk::PipelineStageFlags as Stage;
                memory_barrier(device, commands, Stage::COMPUTE_SHADER, Stage::HOST);
            }
        }
        Ok(())
    }
}
