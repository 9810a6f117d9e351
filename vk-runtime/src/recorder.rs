//! Records into the open batch, placing a barrier only between commands that conflict.
//!
//! Barriers cut the stream into numbered stretches. Each resource remembers the last stretch that read it and the
//! last that wrote it, so finding a conflict is a comparison.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ash::vk;
use parking_lot::MutexGuard;

use crate::batch::{Batch, MAX_STAMPS};
use crate::buffer::History;
use crate::image::ALL_LAYERS;
use crate::pacing::Pacing;
use crate::{Buffer, Descriptor, Image, Memory, Pipeline, Result, Stamp, Stream, TexelView, Ticket, Weight};

/// A resource that a command reads, and writes too if the flag is set.
#[derive(Clone, Copy)]
pub enum Use<'a> {
    Buffer(&'a Arc<Buffer>, bool),
    Image(&'a Arc<Image>, bool),
    Texels(&'a Arc<TexelView>, bool),
}

impl<'a> Use<'a> {
    pub(crate) fn history(self) -> (&'a History, bool) {
        match self {
            Self::Buffer(buffer, written) => (&buffer.history, written),
            Self::Image(image, written) => (&image.history, written),
            Self::Texels(view, written) => (&view.buffer.history, written),
        }
    }

    /// Whether it writes memory that the host may read in place.
    pub(crate) fn is_written_in_sight(self) -> bool {
        match self {
            Self::Buffer(buffer, true) => buffer.any_pointer().is_some(),
            Self::Texels(view, true) => view.buffer.any_pointer().is_some(),
            _ => false,
        }
    }

    pub(crate) fn owner(self) -> Arc<dyn Any + Send + Sync> {
        match self {
            Self::Buffer(buffer, _) => buffer.clone(),
            Self::Image(image, _) => image.clone(),
            Self::Texels(view, _) => view.clone(),
        }
    }
}

/// Where dispatches are recorded: in the stream's open batch, or in an engine's command buffer.
pub trait Dispatcher {
    /// A buffer and an offset in it that hold `bytes` for the next command only, which need not list it as a use.
    fn parameters(&mut self, bytes: &[u8]) -> Result<(Arc<Buffer>, u64)>;

    /// # Safety
    ///
    /// The descriptors and push constants must suit the pipeline, `uses` must list all that the shader reaches, and
    /// `groups` must be within the device's limits.
    unsafe fn dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        descriptors: &[Descriptor],
        push_constants: &[u8],
        uses: &[Use],
        groups: [u32; 3],
    ) -> Result<()>;
}

#[derive(Default)]
pub(crate) struct Recording {
    open: Option<Batch>,
    /// The number of barriers so far. Stretches count from 1, since 0 in a history means never.
    barriers: u64,
    /// The stages of the commands since the last barrier.
    stages: vk::PipelineStageFlags,
    commands: u32,
    /// How long the open batch is expected to run.
    time: Duration,
    /// The open batch writes memory that the host may read.
    host_reads: bool,
    pipeline: vk::Pipeline,
    descriptors: Vec<Descriptor>,
}

impl Recording {
    fn end_stretch(&mut self) {
        self.stages = vk::PipelineStageFlags::empty();
        self.barriers += 1;
    }
}

/// The stream, locked for recording.
pub struct Recorder<'a> {
    pub(crate) stream: &'a Stream,
    state: MutexGuard<'a, Recording>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(stream: &'a Stream) -> Self {
        Self { stream, state: stream.recording.lock() }
    }

    /// The ticket of everything recorded so far.
    pub fn ticket(&self) -> Ticket {
        self.stream.ticket()
    }

    /// Submits the open batch, if there is one.
    pub fn submit(&mut self) -> Result<()> {
        let state = &mut *self.state;
        let Some(batch) = state.open.take() else { return Ok(()) };
        if std::mem::take(&mut state.host_reads) {
            let device = &self.stream.device().raw;
            // SAFETY: the batch is recording.
            unsafe { memory_barrier(device, batch.commands, WORK_STAGES, vk::PipelineStageFlags::HOST) };
        }
        (self.state.commands, self.state.time) = (0, Duration::ZERO);
        self.state.pipeline = vk::Pipeline::null();
        self.stream.submit(batch)
    }

    /// Submits if the device would otherwise run dry. `weight` is that of the last command.
    pub fn pace(&mut self, weight: Weight) -> Result<()> {
        let (stream, commands) = (self.stream, self.state.commands);
        let is_due =
            Pacing::may_be_due(commands, weight) && stream.pacing.is_due(commands, weight, stream.backlog()?);
        if is_due { self.submit() } else { Ok(()) }
    }

    /// Announces a command that takes `time`, and starts a new batch if the open one would then run past `limit`.
    pub fn reserve_time(&mut self, time: Duration, limit: Duration) -> Result<()> {
        if self.state.time + time > limit {
            self.submit()?;
        }
        self.state.time += time;
        Ok(())
    }

    /// Makes all that follows wait for all that came before.
    pub fn barrier(&mut self) -> Result<()> {
        let commands = self.batch()?.commands;
        if !self.state.stages.is_empty() {
            // SAFETY: the batch is recording.
            unsafe { memory_barrier(&self.stream.device().raw, commands, self.state.stages, WORK_STAGES) };
            self.state.end_stretch();
        }
        Ok(())
    }

    /// The time at which all that came before has run.
    pub fn stamp(&mut self) -> Result<Stamp> {
        if self.batch()?.stamps.len() == MAX_STAMPS {
            self.submit()?;
        }
        self.barrier()?;
        self.batch()?.stamp()
    }

    /// Host-visible bytes that last as long as the open batch. No two commands share them, so none conflict.
    pub(crate) fn temporary(&mut self, memory: Memory, bytes: usize) -> Result<(Arc<Buffer>, usize)> {
        let device = self.stream.device();
        if bytes > crate::batch::ARENA_BYTES {
            let buffer = Buffer::new(device, bytes as u64, memory)?;
            self.batch()?.retained.push(buffer.clone());
            return Ok((buffer, 0));
        }
        loop {
            let batch = self.batch()?;
            let arena = if memory == Memory::Parameters { &mut batch.parameters } else { &mut batch.staging };
            if arena.has_room(bytes) {
                return arena.take(device, memory, bytes);
            }
            self.submit()?;
        }
    }

    pub(crate) fn publish_to_host(&mut self) {
        self.state.host_reads = true;
    }

    /// Readies the open batch for one command, and gives the command buffer to record it in.
    pub(crate) fn command(
        &mut self,
        stage: vk::PipelineStageFlags,
        uses: &[Use],
    ) -> Result<vk::CommandBuffer> {
        self.stream.check()?;
        self.batch()?;
        let stretch = self.state.barriers + 1;
        let conflicts = |(history, writes): (&History, bool)| {
            history.written.load(Relaxed) == stretch || writes && history.read.load(Relaxed) == stretch
        };
        if uses.iter().map(|used| used.history()).any(conflicts) {
            self.barrier()?;
        }
        let stretch = self.state.barriers + 1;
        let stream = self.stream;

        let batch = self.batch()?;
        let (commands, ticket) = (batch.commands, batch.ticket.0);
        for &used in uses {
            let (history, writes) = used.history();
            (if writes { &history.written } else { &history.read }).store(stretch, Relaxed);
            let last = history.ticket.load(Relaxed);
            history.ticket.store(ticket, Relaxed);
            // A view shares its buffer's history, which therefore cannot tell whether the batch holds the view.
            if last != ticket || matches!(used, Use::Texels(..)) {
                batch.retained.push(used.owner());
            }
            if let (Use::Image(image, _), 0) = (used, last) {
                make_general(&stream.device().raw, commands, image);
            }
        }
        self.state.host_reads |= uses.iter().any(|used| used.is_written_in_sight());
        self.state.stages |= stage;
        self.state.commands += 1;
        Ok(commands)
    }

    fn batch(&mut self) -> Result<&mut Batch> {
        if self.state.open.is_none() {
            let before = self.ticket();
            self.state.open = Some(self.stream.begin_batch()?);
            // Having seen the device finish is as good as a barrier.
            if self.stream.is_retired(before) {
                self.state.end_stretch();
            }
        }
        Ok(self.state.open.as_mut().expect("it was just opened"))
    }
}

impl Dispatcher for Recorder<'_> {
    fn parameters(&mut self, bytes: &[u8]) -> Result<(Arc<Buffer>, u64)> {
        let (buffer, offset) = self.temporary(Memory::Parameters, bytes.len())?;
        // SAFETY: these bytes of the buffer were just set aside, and no command uses them yet.
        unsafe { buffer.write_parameters(offset, bytes) };
        Ok((buffer, offset as u64))
    }

    unsafe fn dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        descriptors: &[Descriptor],
        push_constants: &[u8],
        uses: &[Use],
        groups: [u32; 3],
    ) -> Result<()> {
        let commands = self.command(vk::PipelineStageFlags::COMPUTE_SHADER, uses)?;
        let stream = self.stream;
        let device = &stream.device().raw;
        let ticket = self.ticket().0;
        let changed = self.state.pipeline != pipeline.raw;
        // SAFETY: the batch is recording, and the caller vouches for the rest.
        unsafe {
            if changed {
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline.raw);
                if pipeline.ticket.swap(ticket, Relaxed) != ticket {
                    self.batch()?.retained.push(pipeline.clone());
                }
            }
            if !descriptors.is_empty() && (changed || self.state.descriptors != descriptors) {
                self.state.pipeline = vk::Pipeline::null();
                if let Some(pool) = pipeline.bind(commands, descriptors)? {
                    self.batch()?.retained.push(Arc::new(pool));
                }
                descriptors.clone_into(&mut self.state.descriptors);
            }
            self.state.pipeline = pipeline.raw;
            pipeline.dispatch(commands, push_constants, groups);
        }
        Ok(())
    }
}

/// `commands` must be recording.
pub(crate) unsafe fn memory_barrier(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    from: vk::PipelineStageFlags,
    to: vk::PipelineStageFlags,
) {
    let barriers = [vk::MemoryBarrier::default().src_access_mask(writes(from)).dst_access_mask(accesses(to))];
    // SAFETY: the same contract.
    unsafe {
        device.cmd_pipeline_barrier(commands, from, to, vk::DependencyFlags::empty(), &barriers, &[], &[])
    };
}

const WORK_STAGES: vk::PipelineStageFlags = vk::PipelineStageFlags::from_raw(
    vk::PipelineStageFlags::COMPUTE_SHADER.as_raw() | vk::PipelineStageFlags::TRANSFER.as_raw(),
);

fn writes(stages: vk::PipelineStageFlags) -> vk::AccessFlags {
    accesses(stages) & (vk::AccessFlags::SHADER_WRITE | vk::AccessFlags::TRANSFER_WRITE)
}

fn accesses(stages: vk::PipelineStageFlags) -> vk::AccessFlags {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    [
        (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE | Access::UNIFORM_READ),
        (Stage::TRANSFER, Access::TRANSFER_READ | Access::TRANSFER_WRITE),
        (Stage::HOST, Access::HOST_READ | Access::HOST_WRITE),
    ]
    .into_iter()
    .filter(|&(stage, _)| stages.contains(stage))
    .fold(Access::empty(), |all, (_, access)| all | access)
}

fn make_general(device: &ash::Device, commands: vk::CommandBuffer, image: &Image) {
    let barrier = vk::ImageMemoryBarrier::default()
        .dst_access_mask(accesses(WORK_STAGES))
        .new_layout(vk::ImageLayout::GENERAL)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image.raw)
        .subresource_range(ALL_LAYERS);
    let (from, none) = (vk::PipelineStageFlags::TOP_OF_PIPE, vk::DependencyFlags::empty());
    // SAFETY: the command buffer is recording, and this is the image's first use.
    unsafe { device.cmd_pipeline_barrier(commands, from, WORK_STAGES, none, &[], &[], &[barrier]) };
}
