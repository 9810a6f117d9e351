//! Buffers, and the record of how the stream has used one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ash::vk::{self, BufferUsageFlags as Usage};

use crate::allocator::{Block, Placement};
use crate::{Device, Result, Ticket};

/// Buffers and their descriptor ranges are padded to this, so that a wide access may cover the last bytes.
pub(crate) const PADDING: u64 = 16;

/// The usage of every buffer: storage, uniform, both kinds of texels, both ways of transfer, and a device address.
pub const BUFFER_USAGE: Usage = Usage::from_raw(
    Usage::TRANSFER_SRC.as_raw()
        | Usage::TRANSFER_DST.as_raw()
        | Usage::STORAGE_BUFFER.as_raw()
        | Usage::UNIFORM_BUFFER.as_raw()
        | Usage::UNIFORM_TEXEL_BUFFER.as_raw()
        | Usage::STORAGE_TEXEL_BUFFER.as_raw()
        | Usage::SHADER_DEVICE_ADDRESS.as_raw(),
);

/// Buffers up to this size go where the host can write them, which spares small transfers a copy on the device.
const WINDOW_BUFFER_BYTES: u64 = 256 << 10;

/// Written only by the stream's recorder, under its lock.
#[derive(Default)]
pub(crate) struct History {
    /// The last batch that used the resource.
    pub ticket: AtomicU64,
    /// The last stretches between barriers in which it was read and written.
    pub read: AtomicU64,
    pub written: AtomicU64,
}

impl History {
    pub fn last_use(&self) -> Ticket {
        Ticket(self.ticket.load(Relaxed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Fastest for kernels.
    Device,
    /// Cached host memory, for staging.
    Host,
    /// Written by the host and read by kernels: on the card if its BAR has room.
    Parameters,
}

pub struct Buffer {
    pub(crate) raw: vk::Buffer,
    pub(crate) history: History,
    pub(crate) device: Arc<Device>,
    memory: Option<Block>,
    size: u64,
    address: u64,
    /// An engine made it, and will destroy it.
    is_borrowed: bool,
}

/// Some bytes of a buffer.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub buffer: &'a Arc<Buffer>,
    pub offset: u64,
    pub size: u64,
}

impl Buffer {
    /// The contents are unspecified.
    pub fn new(device: &Arc<Device>, size: u64, memory: Memory) -> Result<Arc<Self>> {
        let placement = match memory {
            Memory::Device if !device.info().unified_memory => Placement::Device,
            _ => Placement::Host,
        };
        let prefers_window =
            size <= WINDOW_BUFFER_BYTES && (placement == Placement::Device || memory == Memory::Parameters);
        let info =
            vk::BufferCreateInfo::default().size(size.max(1).next_multiple_of(PADDING)).usage(BUFFER_USAGE);
        // SAFETY: the buffer is bound once, to memory that meets its requirements, before its address is taken.
        unsafe {
            let mut buffer = Self {
                raw: device.raw.create_buffer(&info, None)?,
                history: History::default(),
                device: device.clone(),
                memory: None,
                size,
                address: 0,
                is_borrowed: false,
            };
            let mut requirements = device.raw.get_buffer_memory_requirements(buffer.raw);
            requirements.alignment = requirements.alignment.max(device.info().buffer_alignment as u64);
            let allocate = |placement| device.allocator.lock().allocate(requirements, placement, true);
            let in_window = prefers_window.then(|| allocate(Placement::Window).ok()).flatten();
            let allocation =
                &buffer.memory.insert(in_window.map_or_else(|| allocate(placement), Ok)?).allocation;
            device.raw.bind_buffer_memory(buffer.raw, allocation.memory(), allocation.offset())?;
            buffer.address = address_of(device, buffer.raw);
            Ok(Arc::new(buffer))
        }
    }

    /// `raw` must be bound to memory, allow an address, and outlive the result.
    pub(crate) unsafe fn borrowed(device: &Arc<Device>, raw: vk::Buffer, size: u64) -> Self {
        // SAFETY: the same contract.
        let address = unsafe { address_of(device, raw) };
        let (history, device) = (History::default(), device.clone());
        Self { raw, history, device, memory: None, size, address, is_borrowed: true }
    }

    /// The bytes must lie inside a buffer of [`Memory::Parameters`], where no command uses them yet.
    pub(crate) unsafe fn write_parameters(&self, offset: usize, bytes: &[u8]) {
        let start = self.any_pointer().expect("parameter memory is host-visible");
        // SAFETY: the same contract.
        unsafe { start.add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn whole(self: &Arc<Self>) -> Span<'_> {
        Span { buffer: self, offset: 0, size: self.size }
    }

    /// Where the host sees the bytes, if it does so at full speed.
    pub fn host_pointer(&self) -> Option<*mut u8> {
        self.any_pointer()
            .filter(|_| self.memory.as_ref().is_some_and(|block| block.placement == Placement::Host))
    }

    /// Where the host sees the bytes, even if reading them there is slow.
    pub(crate) fn any_pointer(&self) -> Option<*mut u8> {
        let block = self.memory.as_ref().filter(|block| block.placement != Placement::Device)?;
        Some(block.allocation.mapped_ptr()?.as_ptr().cast())
    }

    /// The last batch that uses this buffer.
    pub fn last_use(&self) -> Ticket {
        self.history.last_use()
    }
}

unsafe fn address_of(device: &Device, buffer: vk::Buffer) -> u64 {
    // SAFETY: the caller's buffer is bound, and its usage allows an address.
    unsafe { device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer)) }
}

impl Span<'_> {
    pub fn address(self) -> u64 {
        self.buffer.address + self.offset
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if !self.is_borrowed {
            // SAFETY: batches hold the buffers that they use until they have run.
            unsafe { self.device.raw.destroy_buffer(self.raw, None) };
        }
        self.device.free(self.memory.take());
    }
}
