//! Turns a Rust function into a C entry point that converts its arguments, reports its error in OpenCL's way
//! and lets no panic into the host.
//!
//! The macros take the function and the names of the C parameters. Names with no comma between them are
//! converted together into one Rust argument: `status!(build, program, count devices)`. The C types are inferred from
//! the slot that the entry point fills, so the compiler checks each function against the Khronos header.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use opencl_sys::{CL_OUT_OF_HOST_MEMORY, CL_SUCCESS, cl_int};

use super::{Handle, Object, Out, Shared};
use crate::error::{Code, Result};

/// The C function whose body is a closure that captures nothing.
macro_rules! c_function {
    (|$($name:ident),*| $body:expr) => {{
        #[allow(non_camel_case_types)]
        const fn pointer_to<F: Fn($($name),*) -> R + Copy, R, $($name),*>(
            _: F,
        ) -> unsafe extern "C" fn($($name),*) -> R {
            unsafe extern "C" fn call<F: Fn($($name),*) -> R, R, $($name),*>($($name: $name),*) -> R {
                const { assert!(size_of::<F>() == 0) };
                // SAFETY: `F` has no bytes, and is a `Copy` type of which `pointer_to` was given a value.
                (unsafe { std::mem::zeroed::<F>() })($($name),*)
            }
            call::<F, R, $($name),*>
        }
        pointer_to(|$($name),*| $body)
    }};
}

/// Converts the arguments, first to last, and calls the function.
macro_rules! convert_and_call {
    ($function:expr, $($($name:ident)+),*) => {{
        #[allow(unused_parens, unused_unsafe)]
        // SAFETY: OpenCL's specification binds the host program to pass pointers that are valid as described.
        unsafe { $function($($crate::abi::argument::FromC::from_c(($($name),+))?),*) }
    }};
}

/// An entry point that returns its error code.
macro_rules! status {
    ($function:expr, $($($name:ident)+),*) => {
        Some(c_function!(|$($($name),+),*| {
            $crate::abi::entry::status_of(|| convert_and_call!($function, $($($name)+),*))
        }))
    };
}

/// An entry point that returns a pointer, and its error code through one more parameter.
macro_rules! create {
    ($function:expr, $($($name:ident)+),*) => {
        Some(c_function!(|$($($name),+,)* code| {
            let call = || convert_and_call!($function, $($($name)+),*);
            // SAFETY: `errcode_ret` is null or writable.
            $crate::abi::entry::pointer_of(call, unsafe { $crate::abi::Out::new(code) })
        }))
    };
}

/// An entry point that checks its first argument, a handle, and then fails.
macro_rules! refuse {
    ($code:expr, $kind:ty, $($name:ident)*) => {
        Some(c_function!(|handle, $($name),*| {
            $(let _ = $name;)*
            $crate::abi::entry::status_of(|| convert_and_call!(refusal::<$kind, _, { $code }>, handle))
        }))
    };
}

/// Like `refuse`, for an entry point that would return an object.
macro_rules! refuse_to_create {
    ($code:expr, $kind:ty, $($name:ident)*) => {
        Some(c_function!(|handle, $($name,)* code| {
            $(let _ = $name;)*
            let call = || convert_and_call!(refusal::<$kind, Raw, { $code }>, handle);
            // SAFETY: `errcode_ret` is null or writable.
            $crate::abi::entry::pointer_of(call, unsafe { $crate::abi::Out::new(code) })
        }))
    };
}

pub(super) use {c_function, convert_and_call, create, refuse, refuse_to_create, status};

pub(super) fn refusal<T: Object, R, const CODE: cl_int>(_: &Handle<T>) -> Result<R> {
    Err(Code(CODE))
}

fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    // Every entry point may fail with this code. The panic hook has already printed the cause.
    catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(Code(CL_OUT_OF_HOST_MEMORY)))
}

pub(super) fn status_of(call: impl FnOnce() -> Result<()>) -> cl_int {
    guarded(call).map_or_else(|code| code.0, |()| CL_SUCCESS)
}

pub(super) fn pointer_of<T: Created>(call: impl FnOnce() -> Result<T>, code: Out<cl_int>) -> *mut c_void {
    let (pointer, status) = match guarded(call) {
        Ok(created) => created.into_c(),
        Err(failure) => (std::ptr::null_mut(), failure.0),
    };
    code.set(status);
    pointer
}

/// What a creating entry point hands to the host: a pointer and a code.
pub(super) trait Created {
    fn into_c(self) -> (*mut c_void, cl_int);
}

impl<T: Object> Created for Shared<T> {
    fn into_c(self) -> (*mut c_void, cl_int) {
        (Handle::give(self), CL_SUCCESS)
    }
}

/// An object that exists although the call failed: a program whose link log the host will want.
impl<T: Object> Created for (Shared<T>, Result<()>) {
    fn into_c(self) -> (*mut c_void, cl_int) {
        (Handle::give(self.0), status_of(|| self.1))
    }
}

impl Created for *mut c_void {
    fn into_c(self) -> (*mut c_void, cl_int) {
        (self, CL_SUCCESS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_code() {
        assert_eq!(status_of(|| panic!("a bug")), CL_OUT_OF_HOST_MEMORY);
    }
}
