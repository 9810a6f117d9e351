//! Contexts. The library needs none, so one is only a list of devices and the host's callbacks.

use opencl_sys::*;
use parking_lot::Mutex;

use crate::abi::{
    Destructors, ErrorCallback, Handle, Handles, Object, ObjectCallback, Properties, Query, Shared,
};
use crate::device::Device;
use crate::error::{Code, Result, require};
use crate::platform::PLATFORM;

pub struct Context {
    /// Never empty.
    pub devices: Vec<Shared<Device>>,
    properties: Properties<cl_context_properties>,
    on_error: Option<ErrorCallback>,
    destructors: Mutex<Destructors>,
}

impl Object for Context {
    const INVALID: cl_int = CL_INVALID_CONTEXT;
}

impl Context {
    pub fn require_images(&self) -> Result<()> {
        require(self.devices.iter().any(|device| device.limits().images.is_some()), CL_INVALID_OPERATION)
    }

    /// Translates one of the library's results, and gives the text of an error to the host's callback.
    pub fn report<T>(&self, result: clport::Result<T>) -> Result<T> {
        result.map_err(|error| {
            if let Some(callback) = &self.on_error {
                callback.call(&error.to_string());
            }
            error.into()
        })
    }
}

/// Objects that meet in one call must be of one context.
pub fn require_same(first: &Handle<Context>, second: &Handle<Context>) -> Result<()> {
    require(first == second, CL_INVALID_CONTEXT)
}

fn check(properties: &Properties<cl_context_properties>) -> Result<()> {
    let [platform, user_sync] = properties
        .values([CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC])
        .ok_or(Code(CL_INVALID_PROPERTY))?;
    require(platform.is_none_or(|platform| platform as usize == PLATFORM.raw().addr()), CL_INVALID_PLATFORM)?;
    require(matches!(user_sync, None | Some(0 | 1)), CL_INVALID_PROPERTY)
}

fn new<'a>(
    properties: Properties<cl_context_properties>,
    wanted: impl IntoIterator<Item = &'a Handle<Device>>,
    on_error: Option<ErrorCallback>,
) -> Result<Shared<Context>> {
    let mut devices = Vec::new();
    for device in wanted.into_iter().map(Handle::share) {
        device.open().map_err(|_| Code(CL_DEVICE_NOT_AVAILABLE))?;
        if !devices.contains(&device) {
            devices.push(device);
        }
    }
    require(!devices.is_empty(), CL_INVALID_VALUE)?;
    Ok(Handle::new(Context { devices, properties, on_error, destructors: Mutex::default() }))
}

pub fn create(
    properties: Properties<cl_context_properties>,
    devices: Handles<Device>,
    on_error: Option<ErrorCallback>,
) -> Result<Shared<Context>> {
    check(&properties)?;
    new(properties, devices.iter(), on_error)
}

pub fn create_from_type(
    properties: Properties<cl_context_properties>,
    kinds: cl_device_type,
    on_error: Option<ErrorCallback>,
) -> Result<Shared<Context>> {
    check(&properties)?;
    new(properties, PLATFORM.devices_of(kinds)?, on_error)
}

pub fn info(context: &Handle<Context>, name: cl_context_info, query: Query) -> Result<()> {
    match name {
        CL_CONTEXT_REFERENCE_COUNT => query.value(context.reference_count()),
        CL_CONTEXT_NUM_DEVICES => query.value(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => query.handles(&context.devices),
        CL_CONTEXT_PROPERTIES => query.list(context.properties.as_given()),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

pub fn on_destroy(context: &Handle<Context>, callback: ObjectCallback) -> Result<()> {
    context.destructors.lock().add(context, callback);
    Ok(())
}
