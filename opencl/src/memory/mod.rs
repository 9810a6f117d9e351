//! Memory objects: what buffers and images have in common.

pub mod buffer;
mod flags;
pub mod image;
pub mod image_format;
pub mod map;
mod region;
pub mod transfer;

use std::ffi::c_void;
use std::sync::Arc;

use clport::{Arg, Mapping, Pitched, Place, RawBuffer};
use opencl_sys::*;
use parking_lot::Mutex;

pub use self::flags::Flags;
use self::image::Image;
use crate::abi::{Destructors, Handle, Object, ObjectCallback, Properties, Query, Shared};
use crate::context::{Context, require_same};
use crate::error::{Code, Result};
use crate::queue::Queue;

pub struct Memory {
    storage: Storage,
    pub flags: Flags,
    /// The address of the host's memory behind the object, or 0.
    host_address: usize,
    /// For a sub-buffer or a buffer image: whose bytes it shares, and from which offset.
    parent: Option<(Shared<Memory>, usize)>,
    properties: Properties<cl_mem_properties>,
    mappings: Mutex<Vec<Mapping>>,
    destructors: Mutex<Destructors>,
    context: Shared<Context>,
}

enum Storage {
    Buffer(RawBuffer),
    Image(Image),
}

impl Object for Memory {
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;
}

impl Memory {
    fn new(
        context: &Handle<Context>,
        storage: Storage,
        flags: Flags,
        host: *mut c_void,
        parent: Option<(&Handle<Memory>, usize)>,
        properties: Properties<cl_mem_properties>,
    ) -> Shared<Self> {
        let host_address = match parent {
            _ if !flags.has(CL_MEM_USE_HOST_PTR) => 0,
            Some((parent, offset)) => parent.host_address + offset,
            None => host.addr(),
        };
        Handle::new(Self {
            storage,
            flags,
            host_address,
            parent: parent.map(|(parent, offset)| (parent.share(), offset)),
            properties,
            mappings: Mutex::default(),
            destructors: Mutex::default(),
            context: context.share(),
        })
    }

    pub fn buffer(&self) -> Result<&RawBuffer> {
        match &self.storage {
            Storage::Buffer(buffer) => Ok(buffer),
            Storage::Image(_) => Err(Code(CL_INVALID_MEM_OBJECT)),
        }
    }

    pub fn image(&self) -> Result<&Image> {
        match &self.storage {
            Storage::Image(image) => Ok(image),
            Storage::Buffer(_) => Err(Code(CL_INVALID_MEM_OBJECT)),
        }
    }

    /// The buffer, for a command on this queue.
    fn buffer_on(&self, queue: &Queue) -> Result<&RawBuffer> {
        require_same(&self.context, &queue.context)?;
        self.buffer()
    }

    /// The image, for a command on this queue.
    fn image_on(&self, queue: &Queue) -> Result<&Image> {
        require_same(&self.context, &queue.context)?;
        self.image()
    }

    fn bytes_at(&self, queue: &Queue, layout: Pitched) -> Result<Place> {
        Ok(Place::Buffer(self.buffer_on(queue)?.clone(), layout))
    }

    fn texels_at(&self, queue: &Queue, origin: [usize; 3]) -> Result<Place> {
        Ok(Place::Image(self.image_on(queue)?.inner.clone(), origin))
    }

    fn is_part_of(&self, buffer: &Handle<Self>) -> bool {
        self.parent.as_ref().is_some_and(|(parent, _)| **parent == *buffer)
    }

    pub fn to_argument(&self) -> Arg {
        match &self.storage {
            Storage::Buffer(buffer) => Arg::Buffer(buffer.clone()),
            Storage::Image(image) => Arg::Image(image.inner.clone()),
        }
    }
}

impl Drop for Memory {
    /// A destructor callback lets the host free its memory, so it must wait for the commands in flight.
    fn drop(&mut self) {
        let destructors = std::mem::take(self.destructors.get_mut());
        // The bytes of a part stay in use for as long as its parent is, and that has callbacks of its own.
        let parent_lives_on = self.parent.as_ref().is_some_and(|(parent, _)| Arc::strong_count(parent) > 1);
        if destructors.is_empty() || parent_lives_on {
            return;
        }
        // The context's own callbacks come after these.
        let in_order = (destructors, self.context.clone());
        match &self.storage {
            Storage::Buffer(buffer) => buffer.on_release(move || drop(in_order)),
            Storage::Image(image) => image.inner.on_release(move || drop(in_order)),
        }
    }
}

/// No property of memory objects exists without an extension.
fn check(properties: &Properties<cl_mem_properties>) -> Result<()> {
    properties.values([]).map(drop).ok_or(Code(CL_INVALID_PROPERTY))
}

pub fn info(memory: &Handle<Memory>, name: cl_mem_info, query: Query) -> Result<()> {
    match (name, &memory.storage) {
        (CL_MEM_TYPE, Storage::Buffer(_)) => query.value(CL_MEM_OBJECT_BUFFER),
        (CL_MEM_TYPE, Storage::Image(image)) => query.value(image_format::KINDS.name(image.kind())),
        (CL_MEM_SIZE, Storage::Buffer(buffer)) => query.value::<usize>(buffer.size()),
        (CL_MEM_SIZE, Storage::Image(image)) => query.value(image.bytes()),
        (CL_MEM_FLAGS, _) => query.value(memory.flags.bits()),
        (CL_MEM_HOST_PTR, _) => query.value(memory.host_address),
        (CL_MEM_MAP_COUNT, _) => query.value(memory.mappings.lock().len() as cl_uint),
        (CL_MEM_REFERENCE_COUNT, _) => query.value(memory.reference_count()),
        (CL_MEM_CONTEXT, _) => query.handle(&memory.context),
        (CL_MEM_ASSOCIATED_MEMOBJECT, _) => parent_info(memory, query),
        (CL_MEM_OFFSET, _) => query.value(memory.parent.as_ref().map_or(0, |&(_, offset)| offset)),
        (CL_MEM_USES_SVM_POINTER, _) => query.flag(false),
        (CL_MEM_PROPERTIES, _) => query.list(memory.properties.as_given()),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

fn parent_info(memory: &Memory, query: Query) -> Result<()> {
    match &memory.parent {
        Some((parent, _)) => query.handle(parent),
        None => query.no_handle(),
    }
}

pub fn on_destroy(memory: &Handle<Memory>, callback: ObjectCallback) -> Result<()> {
    memory.destructors.lock().add(memory, callback);
    Ok(())
}
