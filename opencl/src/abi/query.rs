//! The reply to a `clGet...Info` call: one writer for them all.

use std::ffi::c_void;

use opencl_sys::{CL_INVALID_VALUE, CL_NAME_VERSION_MAX_NAME_SIZE, cl_bool, cl_name_version, cl_version};

use super::argument::FromC;
use super::{Handle, Object, Out, Shared};
use crate::error::{Result, require};

/// Where the host wants the value and its size. Either may be absent.
pub struct Query {
    capacity: usize,
    value: *mut u8,
    size: Out<usize>,
}

impl FromC<(usize, *mut c_void, *mut usize)> for Query {
    unsafe fn from_c((capacity, value, size): (usize, *mut c_void, *mut usize)) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self { capacity, value: value.cast(), size: unsafe { Out::new(size) } })
    }
}

impl Query {
    /// The bytes that the host has room for, if it wants the value.
    pub fn capacity(&self) -> Option<usize> {
        (!self.value.is_null()).then_some(self.capacity)
    }

    /// Reports the size, and gives the place for the value if the host wants it.
    fn place_for(self, size: usize) -> Result<Option<*mut u8>> {
        require(self.value.is_null() || size <= self.capacity, CL_INVALID_VALUE)?;
        self.size.set(size);
        Ok((!self.value.is_null()).then_some(self.value))
    }

    pub fn list<T: Copy>(self, values: &[T]) -> Result<()> {
        if let Some(place) = self.place_for(size_of_val(values))? {
            // SAFETY: `place_for` has checked the capacity.
            unsafe { place.copy_from_nonoverlapping(values.as_ptr().cast(), size_of_val(values)) };
        }
        Ok(())
    }

    /// Name `T` at the call unless the value's type is plain to see: it is the size that the host receives.
    pub fn value<T: Copy>(self, value: T) -> Result<()> {
        self.list(&[value])
    }

    pub fn flag(self, value: bool) -> Result<()> {
        self.value(cl_bool::from(value))
    }

    pub fn text(self, text: impl AsRef<[u8]>) -> Result<()> {
        self.list(&[text.as_ref(), b"\0"].concat())
    }

    pub fn handle<T: Object>(self, handle: &Handle<T>) -> Result<()> {
        self.value(handle.raw())
    }

    pub fn handles<T: Object>(self, handles: &[Shared<T>]) -> Result<()> {
        self.list(&handles.iter().map(|handle| handle.raw()).collect::<Vec<_>>())
    }

    pub fn no_handle(self) -> Result<()> {
        self.value(std::ptr::null::<c_void>())
    }

    /// The value is an array of pointers that the host has set: copies one blob to each that is not null.
    ///
    /// # Safety
    /// Each pointer has room for its blob.
    pub unsafe fn scatter(self, blobs: &[Vec<u8>]) -> Result<()> {
        let Some(places) = self.place_for(blobs.len() * size_of::<*mut u8>())? else { return Ok(()) };
        for (index, blob) in blobs.iter().enumerate() {
            // SAFETY: `place_for` has checked the array's length; the rest is the caller's promise.
            unsafe {
                let place = places.cast::<*mut u8>().add(index).read_unaligned();
                if !place.is_null() {
                    place.copy_from_nonoverlapping(blob.as_ptr(), blob.len());
                }
            }
        }
        Ok(())
    }
}

pub fn name_version(name: &str, version: cl_version) -> cl_name_version {
    let mut entry = cl_name_version { version, name: [0; CL_NAME_VERSION_MAX_NAME_SIZE] };
    entry.name[..name.len()].copy_from_slice(name.as_bytes());
    entry
}
