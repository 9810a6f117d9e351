//! Buffers of bytes, and their typed wrapper.

use std::marker::PhantomData;
use std::ops::{Bound, Deref, RangeBounds};
use std::sync::Arc;

use bytemuck::Pod;
use clport_vk_runtime::{HostBox, Span};

use super::storage::{Form, Resource, Storage, Touch};
use crate::{Access, Device, Error, Pitched, Result};

/// Bytes that kernels can reach: a whole allocation, or a slice of one.
#[derive(Clone)]
pub struct RawBuffer {
    pub(super) storage: Arc<Storage>,
    pub(super) offset: usize,
    size: usize,
}

impl RawBuffer {
    /// The contents are unspecified.
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        Storage::new(device, Form::Bytes(bytes), None).map(Self::whole)
    }

    pub(super) fn whole(storage: Arc<Storage>) -> Self {
        Self { offset: 0, size: storage.form.size(), storage }
    }

    /// It waits for no queue.
    pub fn from_bytes(device: &Device, data: &[u8]) -> Result<Self> {
        let buffer = Self::new(device, data.len())?;
        buffer.initialize(data)?;
        Ok(buffer)
    }

    /// A buffer whose first contents are those of `memory`, and whose mappings point into it. The memory may have any
    /// alignment, and is up to date only where it is mapped.
    ///
    /// # Safety
    ///
    /// `memory` must be valid for `bytes` until the callbacks of [`RawBuffer::on_release`] would run.
    pub unsafe fn with_host_memory(device: &Device, memory: *mut u8, bytes: usize) -> Result<Self> {
        let host = HostBox { base: memory, layout: Pitched::default() };
        let storage = Storage::new(device, Form::Bytes(bytes), Some(host))?;
        // SAFETY: the caller vouches for the memory.
        unsafe { storage.initialize(host) }?;
        Ok(Self::whole(storage))
    }

    /// Gives a new buffer its contents.
    pub(crate) fn initialize(&self, data: &[u8]) -> Result<()> {
        assert_eq!(data.len(), self.storage.form.size());
        // SAFETY: `data` is as long as the storage, and is only read.
        unsafe {
            self.storage.initialize(HostBox { base: data.as_ptr().cast_mut(), layout: Pitched::default() })
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Part of this buffer, sharing its bytes. To be a kernel's argument it must start at a multiple of
    /// [`DeviceInfo::buffer_alignment`](crate::DeviceInfo::buffer_alignment).
    pub fn slice(&self, offset: usize, bytes: usize) -> Result<Self> {
        if offset.checked_add(bytes).is_none_or(|end| end > self.size) {
            let size = self.size;
            return Err(Error::Region(format!(
                "{bytes} bytes at offset {offset} do not fit a buffer of {size}"
            )));
        }
        Ok(Self { storage: self.storage.clone(), offset: self.offset + offset, size: bytes })
    }

    /// Calls back once every handle and slice is gone and no command uses the buffer, the last registered first.
    pub fn on_release(&self, callback: impl FnOnce() + Send + 'static) {
        self.storage.farewells.add(callback);
    }

    /// Its bytes on `device`, where it is resident.
    pub(crate) fn span(&self, device: &Device) -> Span<'_> {
        let Resource::Buffer(buffer) = self.storage.on(device) else {
            unreachable!("a buffer's storage is bytes")
        };
        Span { buffer, offset: self.offset as u64, size: self.size as u64 }
    }

    pub(crate) fn touch(&self, access: Access) -> Touch<'_> {
        Touch { storage: &self.storage, bytes: self.offset..self.offset + self.size, access, replaces: false }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage)
            && self.offset < other.offset + other.size
            && other.offset < self.offset + self.size
    }

    /// Fails unless a descriptor on `device` can start where this does.
    pub(crate) fn check_alignment(&self, device: &Device) -> Result<()> {
        let (offset, alignment) = (self.offset, device.info().buffer_alignment);
        if offset & (alignment - 1) == 0 {
            return Ok(());
        }
        Err(Error::Region(format!(
            "a slice that a kernel uses must start at a multiple of {alignment} bytes, not at {offset}"
        )))
    }
}

impl PartialEq for RawBuffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage) && (self.offset, self.size) == (other.offset, other.size)
    }
}

impl std::fmt::Debug for RawBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "RawBuffer({:p}, {} bytes at {})", self.storage, self.size, self.offset)
    }
}

/// A buffer of `T`s. Its methods go through the own queue of the device that it was made on.
#[derive(Clone, Debug)]
pub struct Buffer<T> {
    raw: RawBuffer,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn zeroed(device: &Device, len: usize) -> Result<Self> {
        let raw = RawBuffer::new(device, len.saturating_mul(size_of::<T>()))?;
        if raw.size > 0 {
            let mut span = raw.span(device);
            // Buffers are padded, and whole words fill fastest.
            span.size = span.size.next_multiple_of(4);
            device.stream().record().fill(span, &[0])?;
        }
        Ok(Self::of(raw))
    }

    pub(crate) fn from_slice(device: &Device, data: &[T]) -> Result<Self> {
        RawBuffer::from_bytes(device, bytemuck::cast_slice(data)).map(Self::of)
    }

    pub(crate) fn of(raw: RawBuffer) -> Self {
        const { assert!(size_of::<T>() > 0, "a buffer's elements must have a size") };
        Self { raw, element: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.raw.size / size_of::<T>()
    }

    pub fn is_empty(&self) -> bool {
        self.raw.size == 0
    }

    pub fn raw(&self) -> &RawBuffer {
        &self.raw
    }

    /// Waits for the commands before it, and gives the contents.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut contents = bytemuck::try_zeroed_vec(self.len()).map_err(|()| Error::OutOfMemory)?;
        self.read(&mut contents)?;
        Ok(contents)
    }

    /// The lengths must match.
    pub fn read(&self, into: &mut [T]) -> Result<()> {
        self.storage.home().queue().read(self, into)
    }

    /// The lengths must match.
    pub fn write(&self, data: &[T]) -> Result<()> {
        self.storage.home().queue().write(self, data)?.wait_for_host()
    }

    pub fn fill(&self, value: T) -> Result<()> {
        self.storage.home().queue().fill(self, bytemuck::bytes_of(&value), &[])?.wait_for_host()
    }

    /// The lengths must match.
    pub fn copy_from(&self, source: &Self) -> Result<()> {
        self.check_len(source.len())?;
        self.storage.home().queue().copy(source.into(), self.into(), [self.size, 1, 1], &[])?.wait_for_host()
    }

    /// Some of the elements, sharing their bytes. See [`RawBuffer::slice`].
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        if start > end || end > self.len() {
            return Err(Error::Region(format!(
                "elements {start}..{end} are not in a buffer of {}",
                self.len()
            )));
        }
        self.raw.slice(start * size_of::<T>(), (end - start) * size_of::<T>()).map(Self::of)
    }

    pub(crate) fn check_len(&self, other: usize) -> Result<()> {
        if other == self.len() {
            return Ok(());
        }
        Err(Error::Region(format!("the buffer has {} elements, but the other side has {other}", self.len())))
    }
}

impl<T> Deref for Buffer<T> {
    type Target = RawBuffer;

    fn deref(&self) -> &RawBuffer {
        &self.raw
    }
}
