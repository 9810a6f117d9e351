//! Making buffers and sub-buffers.

use std::ffi::c_void;

use clport::RawBuffer;
use opencl_sys::*;

use super::{Flags, Memory, Storage};
use crate::abi::{FromC, Handle, Properties, Shared};
use crate::context::Context;
use crate::error::{Code, Result, require};

/// # Safety
/// As for [`create_with_properties`].
pub unsafe fn create(
    context: &Handle<Context>,
    flags: Flags,
    size: usize,
    host: *mut c_void,
) -> Result<Shared<Memory>> {
    // SAFETY: the same contract.
    unsafe { create_with_properties(context, Properties::default(), flags, size, host) }
}

/// # Safety
/// `host` is null or points at `size` bytes, which outlast the buffer under `CL_MEM_USE_HOST_PTR`.
pub unsafe fn create_with_properties(
    context: &Handle<Context>,
    properties: Properties<cl_mem_properties>,
    flags: Flags,
    size: usize,
    host: *mut c_void,
) -> Result<Shared<Memory>> {
    super::check(&properties)?;
    let roomy = context.devices.iter().find(|device| size as u64 <= device.limits().max_buffer_bytes);
    let device = roomy.filter(|_| size > 0).ok_or(Code(CL_INVALID_BUFFER_SIZE))?.open()?;
    flags.check_host_pointer(host)?;
    // SAFETY: the caller's promise.
    let buffer = context.report(unsafe {
        if flags.has(CL_MEM_USE_HOST_PTR) {
            RawBuffer::with_host_memory(device, host.cast(), size)
        } else if flags.has(CL_MEM_COPY_HOST_PTR) {
            RawBuffer::from_bytes(device, std::slice::from_raw_parts(host.cast(), size))
        } else {
            RawBuffer::new(device, size)
        }
    })?;
    Ok(Memory::new(context, Storage::Buffer(buffer), flags, host, None, properties))
}

/// The kind and the description of a sub-buffer. A region is the only kind.
impl FromC<(cl_buffer_create_type, *const c_void)> for cl_buffer_region {
    unsafe fn from_c((kind, description): (cl_buffer_create_type, *const c_void)) -> Result<Self> {
        require(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
        // SAFETY: the caller's promise.
        unsafe { Option::from_c(description.cast::<Self>()) }?.ok_or(Code(CL_INVALID_VALUE))
    }
}

pub fn create_part(
    parent: &Handle<Memory>,
    flags: Flags,
    region: cl_buffer_region,
) -> Result<Shared<Memory>> {
    let (whole, context) = (parent.buffer()?, &parent.context);
    require(parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    let flags = flags.inheriting(parent.flags)?;
    require(region.size > 0, CL_INVALID_BUFFER_SIZE)?;
    let part = context.report(whole.slice(region.origin, region.size))?;
    let aligned =
        context.devices.iter().any(|device| region.origin.is_multiple_of(device.limits().buffer_alignment));
    require(aligned, CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    let parent = Some((parent, region.origin));
    Ok(Memory::new(
        context,
        Storage::Buffer(part),
        flags,
        std::ptr::null_mut(),
        parent,
        Properties::default(),
    ))
}
