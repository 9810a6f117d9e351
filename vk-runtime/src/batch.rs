//! One command buffer with all that must live as long as it runs. Batches are reused.

use std::any::Any;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

use ash::vk;

use crate::{Buffer, Device, Memory, Result, Ticket};

/// The size of each of a batch's two arenas.
pub(crate) const ARENA_BYTES: usize = 256 << 10;

pub(crate) const MAX_STAMPS: usize = 256;

/// Nanoseconds on the clock of [`Stamp`]s. It starts above zero, which programs take for no time at all.
pub fn clock_ns() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    1_000_000_000 + START.elapsed().as_nanos() as u64
}

/// The time at which the device passed a point in the stream. It is set once that batch has run.
#[derive(Clone, Default)]
pub struct Stamp(Arc<OnceLock<[u64; 2]>>);

impl Stamp {
    /// When the batch was submitted, and when the point was passed.
    pub fn submitted_and_passed(&self) -> Option<[u64; 2]> {
        self.0.get().copied()
    }
}

/// Turns the device's ticks into [`clock_ns`] times.
///
/// No stamp precedes the submission of its batch, so the offset between the clocks is the largest lower bound
/// seen so far. It only grows, which keeps times in order, and needs no calibration.
#[derive(Default)]
pub(crate) struct DeviceClock {
    last_ticks: Option<u64>,
    elapsed_ticks: u64,
    offset_ns: u64,
}

impl DeviceClock {
    fn host_time(&mut self, device: &Device, ticks: u64, submitted_ns: u64) -> u64 {
        let mask = u64::MAX >> (64 - device.adapter.timestamp_bits.max(1));
        let step = ticks.wrapping_sub(self.last_ticks.replace(ticks).unwrap_or(ticks));
        self.elapsed_ticks = self.elapsed_ticks.wrapping_add(step & mask);
        let elapsed_ns = (self.elapsed_ticks as f64 * device.info().timer_resolution_ns) as u64;
        self.offset_ns = self.offset_ns.max(submitted_ns.saturating_sub(elapsed_ns));
        elapsed_ns.saturating_add(self.offset_ns)
    }
}

/// Host-visible memory that is handed out piece by piece and reclaimed with the batch.
#[derive(Default)]
pub(crate) struct Arena {
    buffer: Option<Arc<Buffer>>,
    used: usize,
}

impl Arena {
    pub fn has_room(&self, bytes: usize) -> bool {
        self.used + bytes <= ARENA_BYTES
    }

    /// The buffer, and the offset of `bytes` in it.
    pub fn take(
        &mut self,
        device: &Arc<Device>,
        memory: Memory,
        bytes: usize,
    ) -> Result<(Arc<Buffer>, usize)> {
        let buffer = match &self.buffer {
            Some(buffer) => buffer,
            None => self.buffer.insert(Buffer::new(device, ARENA_BYTES as u64, memory)?),
        };
        let offset = self.used;
        self.used = (offset + bytes).next_multiple_of(device.info().buffer_alignment);
        Ok((buffer.clone(), offset))
    }
}

pub(crate) struct Batch {
    pub commands: vk::CommandBuffer,
    pub ticket: Ticket,
    pub submitted_ns: u64,
    pub retained: Vec<Arc<dyn Any + Send + Sync>>,
    pub staging: Arena,
    pub parameters: Arena,
    pub stamps: Vec<Stamp>,
    pool: vk::CommandPool,
    queries: vk::QueryPool,
    device: Arc<Device>,
}

impl Batch {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the structures are complete, and `drop` destroys the pool with its command buffer.
        unsafe {
            let mut batch = Self {
                commands: vk::CommandBuffer::null(),
                ticket: Ticket::default(),
                submitted_ns: 0,
                retained: Vec::new(),
                staging: Arena::default(),
                parameters: Arena::default(),
                stamps: Vec::new(),
                pool: device.raw.create_command_pool(&info, None)?,
                queries: vk::QueryPool::null(),
                device: device.clone(),
            };
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(batch.pool).command_buffer_count(1);
            batch.commands = device.raw.allocate_command_buffers(&info)?[0];
            Ok(batch)
        }
    }

    /// Starts recording. The batch is new or has run.
    pub fn begin(&mut self) -> Result<()> {
        (self.staging.used, self.parameters.used) = (0, 0);
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is not pending, and `&mut self` guards its pool.
        unsafe {
            self.device.raw.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            Ok(self.device.raw.begin_command_buffer(self.commands, &info)?)
        }
    }

    /// Records a timestamp. The batch is recording and has fewer than [`MAX_STAMPS`].
    pub fn stamp(&mut self) -> Result<Stamp> {
        let device = &self.device.raw;
        // SAFETY: the query is in range and reset before it is written. `drop` destroys the pool.
        unsafe {
            if self.device.adapter.timestamp_bits > 0 {
                if self.queries == vk::QueryPool::null() {
                    let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
                    self.queries = device.create_query_pool(&info.query_count(MAX_STAMPS as u32), None)?;
                }
                if self.stamps.is_empty() {
                    device.cmd_reset_query_pool(self.commands, self.queries, 0, MAX_STAMPS as u32);
                }
                let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
                device.cmd_write_timestamp(self.commands, stage, self.queries, self.stamps.len() as u32);
            }
        }
        Ok(self.stamps.push_mut(Stamp::default()).clone())
    }

    /// Sets the stamps and lets go of the resources. The batch has run.
    pub fn retire(&mut self, clock: &mut DeviceClock) -> Result<()> {
        let mut ticks = vec![0u64; self.stamps.len()];
        let timed = !ticks.is_empty() && self.queries != vk::QueryPool::null();
        if timed {
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            // SAFETY: these queries were written by the batch.
            unsafe { self.device.raw.get_query_pool_results(self.queries, 0, &mut ticks, flags)? };
        }
        for (stamp, ticks) in self.stamps.drain(..).zip(ticks) {
            let passed =
                if timed { clock.host_time(&self.device, ticks, self.submitted_ns) } else { clock_ns() };
            stamp.0.get_or_init(|| [self.submitted_ns, passed]);
        }
        self.retained.clear();
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // SAFETY: the stream drops a batch only when it is not running. A null handle is ignored.
        unsafe {
            self.device.raw.destroy_command_pool(self.pool, None);
            self.device.raw.destroy_query_pool(self.queries, None);
        }
    }
}
