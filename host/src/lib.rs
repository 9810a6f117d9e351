//! A small OpenCL host for comparing platforms.
//!
//! It opens a platform's library itself and calls through its dispatch table, so the platform measured is
//! the one named, whatever the system's ICD loader would list. Like any OpenCL host program it trusts that
//! library and the kernels that it is given.

/// Calls an entry of a [`Device`]'s dispatch table and turns its status into a `Result`.
macro_rules! call {
    ($table:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $crate::entry($table.$function, stringify!($function))
            .and_then(|function| $crate::check(function($($argument),*), stringify!($function)))
    };
}

/// Like [`call!`], for the entries that return an object and take a place for the status last.
macro_rules! create {
    ($table:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $crate::entry($table.$function, stringify!($function)).and_then(|function| {
            let mut status = 0;
            let object = function($($argument),*, &mut status);
            $crate::check(status, stringify!($function)).map(|()| object)
        })
    };
}

mod device;
mod memory;
mod platform;
mod program;
mod worker;

use std::ffi::c_void;

use anyhow::{Context, Result, ensure};
use opencl_sys::{CL_SUCCESS, cl_int};

pub use device::Device;
pub use memory::{Buffer, Image};
pub use platform::Platform;
pub use program::{Argument, Kernel, Local, Program};
pub use worker::{CACHES_OFF, Worker, cache_settings, serve};

fn entry<F>(function: Option<F>, name: &str) -> Result<F> {
    function.with_context(|| format!("the platform has no {name}"))
}

fn check(status: cl_int, name: &str) -> Result<()> {
    ensure!(status == CL_SUCCESS, "{name} failed with error {status}");
    Ok(())
}

/// Reads a text property through a query that takes a capacity, a destination and a place for the size.
fn text(query: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<String> {
    let mut size = 0;
    query(0, std::ptr::null_mut(), &mut size)?;
    let mut bytes = vec![0_u8; size];
    query(size, bytes.as_mut_ptr().cast(), std::ptr::null_mut())?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().to_owned())
}
