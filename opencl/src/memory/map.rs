//! Mapping and unmapping.

use std::ffi::c_void;

use clport::{Access, ImageKind, Mapping, Pitched, Place};
use opencl_sys::*;

use super::Memory;
use super::image::reported_slice_pitch;
use super::region::Texels;
use crate::abi::{FromC, Handle, Out};
use crate::context::require_same;
use crate::error::{Code, Result, require};
use crate::profile::Activity;
use crate::queue::{Command, Links, Queue, Wait};

/// `cl_map_flags`, with whether the call blocks.
pub struct Request {
    blocking: bool,
    /// What the host means to do.
    intent: Access,
    /// What the mapping must do: a plain write shows the old contents too.
    access: Access,
}

impl FromC<(cl_bool, cl_map_flags)> for Request {
    unsafe fn from_c((blocking, flags): (cl_bool, cl_map_flags)) -> Result<Self> {
        const BOTH: cl_map_flags = CL_MAP_READ | CL_MAP_WRITE;
        let (intent, access) = match flags {
            CL_MAP_READ => (Access::Read, Access::Read),
            CL_MAP_WRITE => (Access::Write, Access::ReadWrite),
            CL_MAP_WRITE_INVALIDATE_REGION => (Access::Write, Access::Write),
            0 | BOTH => (Access::ReadWrite, Access::ReadWrite),
            _ => return Err(Code(CL_INVALID_VALUE)),
        };
        Ok(Self { blocking: blocking != CL_FALSE, intent, access })
    }
}

fn map(
    queue: &Handle<Queue>,
    memory: &Memory,
    kind: cl_command_type,
    request: Request,
    place: Place,
    extent: [usize; 3],
    links: Links,
) -> Result<Mapping> {
    memory.flags.check_host_access(request.intent)?;
    let command = Command::new(kind, Activity::Transfer("map")).blocking(request.blocking, Wait::ForEnd);
    let mut made = None;
    queue.enqueue(command, links, |queue, after| {
        let (mapping, event) = queue.map(place, extent, request.access, after)?;
        made = Some(mapping);
        Ok(event)
    })?;
    let mapping = made.ok_or(Code(CL_MAP_FAILURE))?;
    memory.mappings.lock().push(mapping.clone());
    Ok(mapping)
}

pub fn buffer(
    queue: &Handle<Queue>,
    memory: &Handle<Memory>,
    request: Request,
    offset: usize,
    size: usize,
    links: Links,
) -> Result<*mut c_void> {
    let place = memory.bytes_at(queue, Pitched::at(offset))?;
    require(size > 0, CL_INVALID_VALUE)?;
    Ok(map(queue, memory, CL_COMMAND_MAP_BUFFER, request, place, [size, 1, 1], links)?.pointer().cast())
}

pub fn image(
    queue: &Handle<Queue>,
    memory: &Handle<Memory>,
    request: Request,
    texels: Texels,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    links: Links,
) -> Result<*mut c_void> {
    let place = memory.texels_at(queue, texels.origin)?;
    let kind = memory.image()?.kind();
    let has_slices = matches!(kind, ImageKind::D1Array | ImageKind::D2Array | ImageKind::D3);
    require(row_pitch.is_wanted() && (slice_pitch.is_wanted() || !has_slices), CL_INVALID_VALUE)?;
    let mapping = map(queue, memory, CL_COMMAND_MAP_IMAGE, request, place, texels.extent, links)?;
    row_pitch.set(mapping.row_pitch());
    slice_pitch.set(reported_slice_pitch(kind, mapping.row_pitch(), mapping.slice_pitch()));
    Ok(mapping.pointer().cast())
}

pub fn unmap(
    queue: &Handle<Queue>,
    memory: &Handle<Memory>,
    pointer: *mut c_void,
    links: Links,
) -> Result<()> {
    require_same(&memory.context, &queue.context)?;
    let mapping = {
        let mut mappings = memory.mappings.lock();
        let index = mappings.iter().rposition(|mapping| mapping.pointer() == pointer.cast());
        mappings.remove(index.ok_or(Code(CL_INVALID_VALUE))?)
    };
    let command = Command::new(CL_COMMAND_UNMAP_MEM_OBJECT, Activity::Transfer("unmap"));
    queue
        .enqueue(command, links, |queue, after| queue.unmap(mapping.clone(), after))
        .inspect_err(|_| memory.mappings.lock().push(mapping))
}
