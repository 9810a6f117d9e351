//! A device's one queue: submission, waiting, and retiring the batches that have run.
//!
//! Locks are taken in the order `recording`, `flight`, then the device's queue or allocator.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use ash::vk;
use parking_lot::Mutex;

use crate::batch::{Batch, DeviceClock};
use crate::buffer::PADDING;
use crate::copier::Copier;
use crate::pacing::Pacing;
use crate::pinned::Pinned;
use crate::recorder::Recording;
use crate::transfer::{Readback, Slabs};
use crate::{Adapter, Buffer, Device, DeviceKind, Error, Memory, Recorder, Result, Span, clock_ns};

/// Names a batch, and with it all the work before. The default names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub(crate) u64);

/// Waking from a sleep costs tens of microseconds, so a wait polls for this long first.
const SPIN: Duration = Duration::from_millis(2);

/// A host that runs further ahead than this waits, which bounds the memory that batches hold.
const MAX_BATCHES_IN_FLIGHT: u64 = 64;

#[derive(Default)]
pub(crate) struct Flight {
    running: VecDeque<Batch>,
    spare: Vec<Batch>,
    /// One that was begun while the host had to wait anyway.
    begun: Option<Batch>,
    clock: DeviceClock,
    /// In the order of their tickets.
    pub readbacks: VecDeque<Readback>,
}

pub struct Stream {
    pub(crate) recording: Mutex<Recording>,
    pub(crate) flight: Mutex<Flight>,
    pub(crate) slabs: Slabs,
    pub(crate) copier: Copier,
    pub(crate) pinned: Pinned,
    pub(crate) pacing: Pacing,
    /// The last batch that has commands, the last submitted, and the last known to have run.
    recorded: AtomicU64,
    submitted: AtomicU64,
    retired: AtomicU64,
    failure: OnceLock<Error>,
    placeholder: OnceLock<Arc<Buffer>>,
    timeline: vk::Semaphore,
    device: Arc<Device>,
}

impl Stream {
    /// Opens the adapter as a new device.
    pub fn open(adapter: &Adapter) -> Result<Self> {
        let device = Device::open(adapter)?;
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: the device was made with timeline semaphores.
        let timeline = unsafe { device.raw.create_semaphore(&info, None)? };
        Ok(Self {
            recording: Mutex::default(),
            flight: Mutex::default(),
            slabs: Slabs::default(),
            copier: Copier::default(),
            pinned: Pinned::default(),
            pacing: Pacing::default(),
            recorded: AtomicU64::new(0),
            submitted: AtomicU64::new(0),
            retired: AtomicU64::new(0),
            failure: OnceLock::new(),
            placeholder: OnceLock::new(),
            timeline,
            device,
        })
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// A few bytes for a descriptor that must be valid but is not to be used.
    pub fn placeholder(&self) -> Result<Span<'_>> {
        if let Some(buffer) = self.placeholder.get() {
            return Ok(buffer.whole());
        }
        let buffer = Buffer::new(&self.device, PADDING, Memory::Device)?;
        Ok(self.placeholder.get_or_init(|| buffer).whole())
    }

    /// Locks the stream for recording. Do not wait on the stream while the recorder lives.
    pub fn record(&self) -> Recorder<'_> {
        Recorder::new(self)
    }

    /// The ticket of everything recorded so far.
    pub fn ticket(&self) -> Ticket {
        Ticket(self.recorded.load(Ordering::Acquire))
    }

    /// Submits `ticket`'s batch if it is still open.
    pub fn flush(&self, ticket: Ticket) -> Result<()> {
        if ticket.0 > self.submitted.load(Ordering::Acquire) {
            let mut recorder = self.record();
            if ticket.0 > self.submitted.load(Ordering::Acquire) {
                recorder.submit()?;
            }
        }
        self.check()
    }

    /// Whether the work has run and its results are on the host. This submits nothing.
    pub fn is_done(&self, ticket: Ticket) -> Result<bool> {
        if self.is_retired(ticket) {
            return Ok(true);
        }
        self.check()?;
        self.retire()?;
        Ok(self.is_retired(ticket))
    }

    /// As [`Stream::is_done`], but it submits the work, so that asking again comes to an end.
    pub fn poll(&self, ticket: Ticket) -> Result<bool> {
        if !self.is_retired(ticket) {
            self.flush(ticket)?;
        }
        self.is_done(ticket)
    }

    pub fn wait(&self, ticket: Ticket) -> Result<()> {
        if self.is_retired(ticket) {
            return Ok(());
        }
        self.pacing.note_wait(clock_ns());
        self.flush(ticket)?;
        // A CPU device needs the core that polling would take.
        if self.device.info().kind != DeviceKind::Cpu {
            let start = Instant::now();
            if let Some(mut flight) = self.flight.try_lock() {
                // If this fails, so will the next command.
                flight.begun = self.begun_batch(&mut flight).ok();
            }
            while start.elapsed() < SPIN {
                if self.is_done(ticket)? {
                    return Ok(());
                }
                std::hint::spin_loop();
            }
        }
        self.sleep(ticket, Duration::MAX).map(drop)
    }

    /// Waits without polling, and tells whether the work was done in time.
    pub fn sleep(&self, ticket: Ticket, limit: Duration) -> Result<bool> {
        self.flush(ticket)?;
        match self.await_signal(ticket.0, limit) {
            Ok(()) | Err(vk::Result::TIMEOUT) => self.is_done(ticket),
            Err(code) => Err(self.fail(code.into())),
        }
    }

    /// Runs `allocate`, and if memory is short, again once the work in flight has let go of what it holds.
    pub fn reclaiming<T>(&self, allocate: impl Fn(&Arc<Device>) -> Result<T>) -> Result<T> {
        self.retire()?;
        match allocate(&self.device) {
            Err(Error::OutOfMemory) => self.wait(self.ticket()).and_then(|()| allocate(&self.device)),
            result => result,
        }
    }

    /// Fails all unfinished and future work, as a lost device does. Gives the first such failure.
    pub fn fail(&self, error: Error) -> Error {
        // Taking the lock lets a readback that has begun finish before its owner learns of the failure.
        let mut flight = self.flight.lock();
        flight.readbacks.clear();
        self.failure.get_or_init(|| error).clone()
    }

    /// Waits until the device runs nothing, or for `limit`. It submits nothing and delivers no download.
    pub fn quiesce(&self, limit: Duration) {
        // After an error the device is lost, and so runs nothing.
        let _ = self.await_signal(self.submitted.load(Ordering::Acquire), limit);
    }

    fn await_signal(&self, value: u64, limit: Duration) -> Result<(), vk::Result> {
        let (semaphores, values) = ([self.timeline], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is ours, and the batch that signals this value has been submitted.
        unsafe { self.device.raw.wait_semaphores(&info, limit.as_nanos().try_into().unwrap_or(u64::MAX)) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |error| Err(error.clone()))
    }

    pub(crate) fn is_retired(&self, ticket: Ticket) -> bool {
        ticket.0 <= self.retired.load(Ordering::Acquire)
    }

    /// How many submitted batches have not run yet.
    pub fn backlog(&self) -> Result<u64> {
        self.retire()?;
        Ok(self.submitted.load(Ordering::Acquire).saturating_sub(self.retired.load(Ordering::Acquire)))
    }

    fn retire(&self) -> Result<()> {
        if self.is_retired(Ticket(self.submitted.load(Ordering::Acquire))) {
            return Ok(());
        }
        // SAFETY: the semaphore is ours.
        let reached = unsafe { self.device.raw.get_semaphore_counter_value(self.timeline) };
        let retired = reached.map_err(Error::from).and_then(|reached| self.retire_through(Ticket(reached)));
        retired.map_err(|error| self.fail(error))
    }

    fn retire_through(&self, reached: Ticket) -> Result<()> {
        if self.is_retired(reached) {
            return Ok(());
        }
        let flight = &mut *self.flight.lock();
        self.check()?;
        while let Some(mut batch) = flight.running.pop_front_if(|batch| batch.ticket <= reached) {
            while let Some(readback) =
                flight.readbacks.pop_front_if(|readback| readback.ticket <= batch.ticket)
            {
                readback.deliver();
            }
            batch.retire(&mut flight.clock)?;
            self.retired.store(batch.ticket.0, Ordering::Release);
            flight.spare.push(batch);
        }
        Ok(())
    }

    fn begun_batch(&self, flight: &mut Flight) -> Result<Batch> {
        if let Some(batch) = flight.begun.take() {
            return Ok(batch);
        }
        let mut batch = flight.spare.pop().map_or_else(|| Batch::new(&self.device), Ok)?;
        batch.begin()?;
        Ok(batch)
    }

    /// Starts the next batch. The caller holds `recording`.
    pub(crate) fn begin_batch(&self) -> Result<Batch> {
        self.check()?;
        let ticket = self.submitted.load(Ordering::Acquire) + 1;
        match self.backlog()? {
            0 => self.pacing.note_end_of_idleness(clock_ns()),
            MAX_BATCHES_IN_FLIGHT.. => {
                self.sleep(Ticket(ticket - MAX_BATCHES_IN_FLIGHT), Duration::MAX)?;
            }
            _ => {}
        }
        let mut batch = self.begun_batch(&mut self.flight.lock())?;
        batch.ticket = Ticket(ticket);
        self.recorded.store(ticket, Ordering::Release);
        Ok(batch)
    }

    /// The caller holds `recording`.
    pub(crate) fn submit(&self, mut batch: Batch) -> Result<()> {
        self.check()?;
        let (commands, semaphores, values) = ([batch.commands], [self.timeline], [batch.ticket.0]);
        let mut timeline = vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
        let info = vk::SubmitInfo::default()
            .command_buffers(&commands)
            .signal_semaphores(&semaphores)
            .push_next(&mut timeline);
        batch.submitted_ns = clock_ns();
        let device = &self.device.raw;
        // SAFETY: the batch is recording, and the queue is locked.
        let submitted = unsafe {
            device.end_command_buffer(batch.commands).and_then(|()| {
                let (queue, _gate) = (self.device.queue(), self.device.code_gate.submission());
                device.queue_submit(*queue, &[info], vk::Fence::null())
            })
        };
        submitted.map_err(|code| self.fail(code.into()))?;
        self.flight.lock().running.push_back(batch);
        self.submitted.store(values[0], Ordering::Release);
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // Readbacks that nobody waited for are still owed; if that fails, the device is lost.
        let _ = self.wait(self.ticket());
        // SAFETY: the queue is locked, and is idle or lost after the wait.
        unsafe {
            let _ = self.device.raw.queue_wait_idle(*self.device.queue());
            self.device.raw.destroy_semaphore(self.timeline, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortage_of_memory_waits_for_work_in_flight_before_it_is_an_error() {
        let stream = Stream::open(&Adapter::all().unwrap()[0]).unwrap();
        let buffer = Buffer::new(stream.device(), 64, Memory::Device).unwrap();
        stream.record().fill(buffer.whole(), &[1]).unwrap();
        let in_flight = Arc::downgrade(&buffer);
        drop(buffer);
        assert_eq!(in_flight.strong_count(), 1);
        let needs_its_memory =
            |_: &_| if in_flight.strong_count() == 0 { Ok(7) } else { Err(Error::OutOfMemory) };
        assert_eq!(stream.reclaiming(needs_its_memory), Ok(7));
        assert_eq!(stream.reclaiming::<()>(|_| Err(Error::OutOfMemory)), Err(Error::OutOfMemory));
        assert_eq!(stream.check(), Ok(()));
    }
}
