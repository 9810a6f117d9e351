//! Moves boxes of bytes between the host's own memory and the device.
//!
//! Memory that the host can reach is copied directly. Otherwise a small box is staged inside the open batch, and a large one is cut
//! into pieces that several threads stage through slabs, so that the host's copying overlaps the device's.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::batch::ARENA_BYTES;
use crate::pitched::runs;
use crate::{Buffer, Location, Memory, Pitched, Result, Span, Stream, Ticket};

const SLAB_BYTES: usize = 4 << 20;
const MIN_PIECE_BYTES: usize = 512 << 10;
const MAX_THREADS: usize = 8;
/// Waking a thread takes about as long as copying half of this.
const BYTES_PER_THREAD: usize = 1 << 20;
/// An upload up to this size travels in the command buffer, and so needs no copy engine.
const INLINE_BYTES: usize = 16 << 10;
/// Reading more than this through the window is slower than having the device copy it.
const WINDOW_READ_BYTES: usize = 64;
/// Slabs made while older ones are in flight; a thread that finds none free always gets one.
const MAX_SLABS: usize = 2 * MAX_THREADS;

/// A box in the host's memory.
#[derive(Clone, Copy)]
pub struct HostBox {
    pub base: *mut u8,
    pub layout: Pitched,
}

// SAFETY: it is only an address. The functions that follow it are unsafe, and say for how long it must be valid.
unsafe impl Send for HostBox {}
// SAFETY: as above.
unsafe impl Sync for HostBox {}

impl HostBox {
    fn in_buffer(buffer: &Buffer, layout: Pitched) -> Option<Self> {
        Some(Self { base: buffer.any_pointer()?, layout })
    }

    pub(crate) fn staged(buffer: &Buffer, offset: usize) -> Self {
        Self::in_buffer(buffer, Pitched::at(offset)).expect("staging memory is host-visible")
    }

    pub(crate) fn addresses(self, bytes: [usize; 3]) -> Range<usize> {
        let range = self.layout.range(bytes).unwrap_or_default();
        self.base.addr().saturating_add(range.start)..self.base.addr().saturating_add(range.end)
    }

    fn is_same(self, other: Self, bytes: [usize; 3]) -> bool {
        (self.base, self.layout.resolved(bytes)) == (other.base, other.layout.resolved(bytes))
    }

    fn part(self, bytes: [usize; 3], by: [usize; 3]) -> Self {
        Self { layout: self.layout.resolved(bytes).advanced(by), ..self }
    }

    /// Both boxes must be valid for `bytes`.
    unsafe fn copy_to(self, to: Self, bytes: [usize; 3]) {
        for (from_offset, to_offset, run) in runs(self.layout, to.layout, bytes) {
            // SAFETY: the run lies in both boxes. They may be one, when a mapping is written to its own buffer.
            unsafe { self.base.add(from_offset).copy_to(to.base.add(to_offset), run) };
        }
    }
}

/// Staged bytes that go to the host's memory when their batch has run.
pub(crate) struct Readback {
    pub ticket: Ticket,
    from: HostBox,
    to: HostBox,
    bytes: [usize; 3],
}

impl Readback {
    pub fn deliver(self) {
        // SAFETY: the batch still owns the staged bytes, and `download`'s caller keeps the target valid.
        unsafe { self.from.copy_to(self.to, self.bytes) };
    }
}

/// The staging buffers of large transfers that no thread holds, the longest unused first.
#[derive(Default)]
pub(crate) struct Slabs {
    free: Mutex<VecDeque<Arc<Buffer>>>,
    made: AtomicUsize,
}

/// One transfer: a box on the device, a box on the host, and their extent in the device side's elements.
#[derive(Clone, Copy)]
struct Transfer<'a> {
    device: Location<'a>,
    host: HostBox,
    extent: [usize; 3],
}

impl<'a> Transfer<'a> {
    fn in_bytes(self, [x, y, z]: [usize; 3]) -> [usize; 3] {
        [x * self.device.element_bytes(), y, z]
    }

    fn bytes(self) -> [usize; 3] {
        self.in_bytes(self.extent)
    }

    fn size(self) -> usize {
        self.bytes().iter().product()
    }

    /// The device's side, if the host can reach it.
    fn shared(self) -> Option<(Ticket, HostBox)> {
        let Location::Buffer(buffer, layout) = self.device else { return None };
        Some((buffer.last_use(), HostBox::in_buffer(buffer, layout)?))
    }

    /// The device's side, if both sides are one run of bytes.
    fn span(self) -> Option<Span<'a>> {
        let Location::Buffer(buffer, layout) = self.device else { return None };
        (self.extent[1..] == [1, 1]).then_some(Span {
            buffer,
            offset: layout.offset as u64,
            size: self.extent[0] as u64,
        })
    }

    /// Whether the host does best to read the device's side where it is.
    fn reads_in_place(self) -> bool {
        let Location::Buffer(buffer, _) = self.device else { return false };
        buffer.host_pointer().is_some() || buffer.any_pointer().is_some() && self.size() <= WINDOW_READ_BYTES
    }

    /// Cuts it into boxes of at most `limit` bytes: whole slices, whole rows or parts of a row.
    fn pieces(self, limit: usize) -> Vec<Self> {
        let mut room = limit / self.device.element_bytes();
        let step = self.extent.map(|length| {
            let step = room.clamp(1, length);
            room /= length;
            step
        });
        let starts = |axis: usize| (0..self.extent[axis]).step_by(step[axis]);
        let corners = starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
        let piece = |by: [usize; 3]| Self {
            device: self.device.advanced(self.extent, by),
            host: self.host.part(self.bytes(), self.in_bytes(by)),
            extent: std::array::from_fn(|axis| step[axis].min(self.extent[axis] - by[axis])),
        };
        corners.map(piece).collect()
    }

    /// Runs `carry` on every piece, on as many threads as the size is worth.
    fn in_parallel(self, carry: impl Fn(Self) -> Result<()> + Sync) -> Result<()> {
        if self.size() <= MIN_PIECE_BYTES {
            return carry(self);
        }
        let pieces = self.pieces((self.size() / MAX_SLABS).clamp(MIN_PIECE_BYTES, SLAB_BYTES));
        let next = AtomicUsize::new(0);
        let work = || {
            std::iter::from_fn(|| pieces.get(next.fetch_add(1, Ordering::Relaxed)))
                .try_for_each(|&piece| carry(piece))
        };
        let helpers = (self.size() / BYTES_PER_THREAD).saturating_sub(1);
        let Some(pool) = (helpers > 0).then(|| HELPERS.as_ref()).flatten() else { return work() };
        let failure = std::sync::OnceLock::new();
        let work = || drop(work().map_err(|error| failure.set(error)));
        pool.in_place_scope(|scope| {
            (0..helpers.min(pool.current_num_threads())).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

/// The threads that share a large transfer with its caller. Without them the caller does it all.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let helpers =
        Some(std::thread::available_parallelism().ok()?.get().min(MAX_THREADS) - 1).filter(|&n| n > 0)?;
    ThreadPoolBuilder::new().num_threads(helpers).thread_name(|_| "clport-transfer".into()).build().ok()
});

impl Stream {
    /// The largest transfer that never waits for the device.
    pub const STAGED_BYTES: usize = ARENA_BYTES;

    /// Copies a box to the device. The host's memory is free again once the ticket is done, which unless that memory is
    /// pinned it is on return.
    ///
    /// # Safety
    ///
    /// `from` must be readable, and `to` must lie inside its buffer or image, for a box of `extent` that is not empty.
    pub unsafe fn upload(&self, from: HostBox, to: Location, extent: [usize; 3]) -> Result<Ticket> {
        let whole = Transfer { device: to, host: from, extent };
        self.await_readbacks(whole)?;
        if let Some((pinned, layout)) = self.pinned_side(whole)? {
            self.record().copy(Location::Buffer(&pinned, layout), to, extent)?;
            return Ok(pinned.last_use());
        }
        // SAFETY: the same contract.
        unsafe { self.upload_pageable(whole) }.map(|()| Ticket::default())
    }

    unsafe fn upload_pageable(&self, whole: Transfer) -> Result<()> {
        let Transfer { device: to, host: from, extent } = whole;
        if whole.shared().is_some_and(|(_, shared)| shared.is_same(from, whole.bytes())) {
            return Ok(());
        }
        let small = whole.size() <= Self::STAGED_BYTES;
        if let Some((last_use, _)) = whole.shared()
            && (!small || self.is_done(last_use)?)
        {
            self.wait(last_use)?;
            return whole.in_parallel(|piece| {
                // SAFETY: the device is done with the buffer, and the caller vouches for both boxes.
                piece.shared().inspect(|&(_, shared)| unsafe { piece.host.copy_to(shared, piece.bytes()) });
                Ok(())
            });
        }
        if let Some(Span { buffer, offset, size }) = whole.span()
            && size <= INLINE_BYTES as u64
            && (offset | size).is_multiple_of(4)
        {
            // SAFETY: the caller vouches for the source, which is one run.
            let bytes =
                unsafe { std::slice::from_raw_parts(from.base.add(from.layout.offset), size as usize) };
            return self.record().update(buffer, offset, bytes);
        }
        if small {
            let mut recorder = self.record();
            let (staging, offset) = recorder.temporary(Memory::Host, whole.size())?;
            // SAFETY: these staging bytes were just set aside, and the caller vouches for the source.
            unsafe { from.copy_to(HostBox::staged(&staging, offset), whole.bytes()) };
            recorder.copy_using(
                Location::Buffer(&staging, Pitched::at(offset)),
                to,
                extent,
                &[to.used(true)],
            )?;
            return Ok(());
        }
        whole.in_parallel(|piece| {
            self.with_slab(|slab| {
                // SAFETY: the slab is idle and large enough, and the caller vouches for the source.
                unsafe { piece.host.copy_to(HostBox::staged(slab, 0), piece.bytes()) };
                let mut recorder = self.record();
                recorder.copy(Location::Buffer(slab, Pitched::default()), piece.device, piece.extent)?;
                recorder.submit()
            })
        })
    }

    /// Copies a box to the host. The bytes are there once [`Stream::ticket`], read afterwards, is done.
    /// A large box, and a small one if the caller `will_wait`, may be there on return.
    ///
    /// # Safety
    ///
    /// `to` must be writable until then, and `from` must lie inside its buffer or image, for a box of `extent` that
    /// is not empty.
    pub unsafe fn download(
        &self,
        from: Location,
        to: HostBox,
        extent: [usize; 3],
        will_wait: bool,
    ) -> Result<()> {
        let whole = Transfer { device: from, host: to, extent };
        if let Some((pinned, layout)) = self.pinned_side(whole)? {
            self.await_readbacks(whole)?;
            return self.record().copy(from, Location::Buffer(&pinned, layout), extent);
        }
        if whole.size() <= Self::STAGED_BYTES && !(will_wait && whole.reads_in_place()) {
            let mut recorder = self.record();
            let (staging, offset) = recorder.temporary(Memory::Host, whole.size())?;
            recorder.copy_using(
                from,
                Location::Buffer(&staging, Pitched::at(offset)),
                extent,
                &[from.used(false)],
            )?;
            recorder.publish_to_host();
            let from = HostBox::staged(&staging, offset);
            let readback = Readback { ticket: recorder.ticket(), from, to, bytes: whole.bytes() };
            self.flight.lock().readbacks.push_back(readback);
            return Ok(());
        }
        self.await_readbacks(whole)?;
        whole.in_parallel(|piece| match piece.shared() {
            Some((last_use, shared)) => {
                self.wait(last_use)?;
                // SAFETY: the device is done with the buffer, and the caller vouches for both boxes.
                unsafe { shared.copy_to(piece.host, piece.bytes()) };
                Ok(())
            }
            None => self.with_slab(|slab| {
                let mut recorder = self.record();
                recorder.copy(piece.device, Location::Buffer(slab, Pitched::default()), piece.extent)?;
                recorder.publish_to_host();
                drop(recorder);
                self.wait(slab.last_use())?;
                // SAFETY: the slab holds the piece now, and the caller vouches for the target.
                unsafe { HostBox::staged(slab, 0).copy_to(piece.host, piece.bytes()) };
                Ok(())
            }),
        })
    }

    /// The pinned buffer that the host's side lies in, if the device can copy it as it is. If it cannot, the device is done
    /// with that memory on return.
    fn pinned_side(&self, transfer: Transfer) -> Result<Option<(Arc<Buffer>, Pitched)>> {
        match (self.pinned.find(transfer.host, transfer.bytes()), transfer.device) {
            (Some((pinned, _)), Location::Image(..)) => self.wait(pinned.last_use()).map(|()| None),
            (found, _) => Ok(found),
        }
    }

    /// Waits for earlier downloads into the host memory that `transfer` is about to touch.
    fn await_readbacks(&self, transfer: Transfer) -> Result<()> {
        let ours = transfer.host.addresses(transfer.bytes());
        let overlaps = |readback: &&Readback| {
            let theirs = readback.to.addresses(readback.bytes);
            ours.start < theirs.end && theirs.start < ours.end
        };
        let last = self.flight.lock().readbacks.iter().rfind(overlaps).map(|readback| readback.ticket);
        self.wait(last.unwrap_or_default())
    }

    /// Lends `work` a slab that the device is not using.
    fn with_slab(&self, work: impl FnOnce(&Arc<Buffer>) -> Result<()>) -> Result<()> {
        let Slabs { free, made } = &self.slabs;
        self.backlog()?;
        let at_limit = made.load(Ordering::Relaxed) >= MAX_SLABS;
        let oldest = free.lock().pop_front_if(|slab| at_limit || self.is_retired(slab.last_use()));
        let slab = match oldest {
            Some(slab) => slab,
            None => {
                let slab = Buffer::new(self.device(), SLAB_BYTES as u64, Memory::Host)?;
                made.fetch_add(1, Ordering::Relaxed);
                slab
            }
        };
        let result = self.wait(slab.last_use()).and_then(|()| work(&slab));
        free.lock().push_back(slab);
        result
    }
}
