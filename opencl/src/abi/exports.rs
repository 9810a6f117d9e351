//! The three symbols that an ICD loader looks up, and the extension functions that it can find through them.

use std::ffi::{CStr, c_char, c_void};

use opencl_sys::{cl_int, cl_platform_info, cl_uint};

use super::dispatch::TABLE;
use super::{FromC, Raw};

/// Goes through the table, never through an exported name, which would resolve to the loader's function.
pub(super) unsafe extern "C" fn extension_function(name: *const c_char) -> *mut c_void {
    // SAFETY: the name is null or a C string.
    let name = unsafe { Option::<&CStr>::from_c(name) }.ok().flatten().unwrap_or_default();
    let function = match name.to_bytes() {
        b"clIcdGetPlatformIDsKHR" => TABLE.clGetPlatformIDs.map(|f| f as *mut c_void),
        b"clCreateCommandQueueWithPropertiesKHR" => {
            TABLE.clCreateCommandQueueWithProperties.map(|f| f as *mut c_void)
        }
        b"clCreateProgramWithILKHR" => TABLE.clCreateProgramWithIL.map(|f| f as *mut c_void),
        _ => None,
    };
    function.unwrap_or_default()
}

pub(super) unsafe extern "C" fn extension_function_of(platform: Raw, name: *const c_char) -> *mut c_void {
    // SAFETY: the arguments are as OpenCL describes them.
    unsafe {
        super::Handle::<crate::platform::Platform>::from_raw(platform)
            .map_or(std::ptr::null_mut(), |_| extension_function(name))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: the same contract.
    unsafe { extension_function(name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clIcdGetPlatformIDsKHR(
    capacity: cl_uint,
    list: *mut Raw,
    length: *mut cl_uint,
) -> cl_int {
    // SAFETY: the same contract.
    unsafe { (const { TABLE.clGetPlatformIDs.unwrap() })(capacity, list, length) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetPlatformInfo(
    platform: Raw,
    name: cl_platform_info,
    capacity: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    // SAFETY: the same contract.
    unsafe { (const { TABLE.clGetPlatformInfo.unwrap() })(platform, name, capacity, value, size) }
}
