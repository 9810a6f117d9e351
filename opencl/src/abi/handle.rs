//! Handles: what a `cl_context`, a `cl_mem` and their kin point at.
//!
//! The host's references are strong counts of an `Arc`, as are the references between objects, so objects may
//! be released in any order.

use std::ffi::c_void;
use std::ops::Deref;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Weak};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_SUCCESS, cl_int, cl_uint};

use super::dispatch::TABLE;
use crate::error::{Code, Result};

/// A handle as C sees it.
pub type Raw = *mut c_void;

pub type Shared<T> = Arc<Handle<T>>;

/// A kind of OpenCL object.
pub trait Object: Send + Sync + Sized + 'static {
    /// The error for a handle that is not of this kind. Each kind has its own, so it is also the type tag.
    const INVALID: cl_int;
}

#[repr(C)]
struct Header {
    /// The ICD loader calls through this.
    dispatch: &'static cl_icd_dispatch,
    tag: AtomicI32,
}

impl Drop for Header {
    /// Makes it likely that a use after the last release gets an error.
    fn drop(&mut self) {
        // SAFETY: the pointer comes from a live field. A plain store just before a free would be elided.
        unsafe { self.tag.as_ptr().write_volatile(CL_SUCCESS) };
    }
}

/// An object behind its header. It is only ever made inside an `Arc`.
#[repr(C)]
pub struct Handle<T> {
    header: Header,
    object: T,
}

impl<T: Object> Handle<T> {
    pub fn new(object: T) -> Shared<T> {
        Arc::new(Self { header: Header { dispatch: &TABLE, tag: AtomicI32::new(T::INVALID) }, object })
    }

    /// Refuses a handle that is null, of another kind or of another platform.
    ///
    /// # Safety
    /// `raw` is null or a handle of any platform, which stays alive for `'a`.
    pub unsafe fn from_raw<'a>(raw: Raw) -> Result<&'a Self> {
        let header = raw.cast::<Header>();
        // SAFETY: every platform's objects start with a table pointer, and ours with a whole header.
        let is_ours = !header.is_null()
            && header.is_aligned()
            && unsafe {
                std::ptr::eq((*header).dispatch, &TABLE)
                    && (*header).tag.load(Ordering::Relaxed) == T::INVALID
            };
        // SAFETY: only `Handle::<T>::new` writes that tag.
        if is_ours { Ok(unsafe { &*raw.cast() }) } else { Err(Code(T::INVALID)) }
    }

    pub fn raw(&self) -> Raw {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    /// Passes a reference to the host, which ends it with a release call.
    pub fn give(shared: Shared<T>) -> Raw {
        Arc::into_raw(shared).cast_mut().cast()
    }

    fn with_arc<R>(&self, read: impl FnOnce(&Shared<T>) -> R) -> R {
        // SAFETY: handles live in `Arc`s, and `ManuallyDrop` leaves the count as it was.
        read(&std::mem::ManuallyDrop::new(unsafe { Arc::from_raw(self) }))
    }

    pub fn share(&self) -> Shared<T> {
        self.with_arc(Arc::clone)
    }

    pub fn downgrade(&self) -> Weak<Self> {
        self.with_arc(Arc::downgrade)
    }

    pub fn reference_count(&self) -> cl_uint {
        self.with_arc(Arc::strong_count) as cl_uint
    }

    /// Takes one of the host's references back.
    ///
    /// # Safety
    /// As for [`Self::from_raw`], and the host owns a reference.
    pub unsafe fn take(raw: Raw) -> Result<Shared<T>> {
        // SAFETY: the handle is checked first, and its reference came from `give`.
        unsafe { Self::from_raw(raw).map(|_| Arc::from_raw(raw.cast_const().cast())) }
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

/// Handles are equal when they are the same object.
impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
