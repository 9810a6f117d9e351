//! The host's callbacks, each with its user data.

use std::ffi::{CString, c_char, c_void};

use opencl_sys::{CL_INVALID_VALUE, cl_int};

use super::{FromC, Handle, Object, Raw};
use crate::error::{Code, Result, require};

pub struct Callback<F> {
    function: F,
    data: *mut c_void,
}

// SAFETY: OpenCL may call a callback on any thread, and the host has to allow for that.
unsafe impl<F> Send for Callback<F> {}
// SAFETY: as above.
unsafe impl<F> Sync for Callback<F> {}

impl<F> FromC<(Option<F>, *mut c_void)> for Callback<F> {
    unsafe fn from_c((function, data): (Option<F>, *mut c_void)) -> Result<Self> {
        Ok(Self { function: function.ok_or(Code(CL_INVALID_VALUE))?, data })
    }
}

impl<F> FromC<(Option<F>, *mut c_void)> for Option<Callback<F>> {
    unsafe fn from_c((function, data): (Option<F>, *mut c_void)) -> Result<Self> {
        require(function.is_some() || data.is_null(), CL_INVALID_VALUE)?;
        Ok(function.map(|function| Callback { function, data }))
    }
}

/// Told that a program has been built, or that an object has been destroyed.
pub type ObjectCallback = Callback<unsafe extern "C" fn(Raw, *mut c_void)>;

impl ObjectCallback {
    pub fn call(self, object: Raw) {
        // SAFETY: the host registered the function with this data.
        unsafe { (self.function)(object, self.data) }
    }
}

pub type EventCallback = Callback<unsafe extern "C" fn(Raw, cl_int, *mut c_void)>;

impl EventCallback {
    pub fn call(self, event: Raw, status: cl_int) {
        // SAFETY: the host registered the function with this data.
        unsafe { (self.function)(event, status, self.data) }
    }
}

/// Told of errors in a context.
pub type ErrorCallback = Callback<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;

impl ErrorCallback {
    pub fn call(&self, message: &str) {
        let message = CString::new(message).unwrap_or_default();
        // SAFETY: the host registered the function with this data.
        unsafe { (self.function)(message.as_ptr(), std::ptr::null(), 0, self.data) }
    }
}

/// Destructor callbacks. Dropping this calls them, the last one added first.
#[derive(Default)]
pub struct Destructors(Vec<Box<dyn FnOnce() + Send>>);

impl Destructors {
    pub fn add<T: Object>(&mut self, object: &Handle<T>, callback: ObjectCallback) {
        // The weak reference keeps the address from being used again before the host has heard.
        let object = object.downgrade();
        self.0.push(Box::new(move || callback.call(object.as_ptr().cast_mut().cast())));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        self.0.drain(..).rev().for_each(|call| call());
    }
}
