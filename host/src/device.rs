//! The first device of a platform library, with a context and an in-order queue.

use std::ffi::{OsStr, c_char, c_void};
use std::ptr::{null, null_mut};

use anyhow::{Context, Result};
use opencl_sys::cl_function_types::clGetPlatformIDs_t;
use opencl_sys::cl_icd::_cl_icd_dispatch;
use opencl_sys::{
    CL_DEVICE_NAME, CL_DEVICE_TYPE_ALL, CL_DRIVER_VERSION, CL_PLATFORM_NAME, cl_command_queue, cl_context,
    cl_device_id, cl_platform_id,
};

use crate::{check, entry, text};

pub struct Device {
    pub(crate) table: &'static _cl_icd_dispatch,
    platform: cl_platform_id,
    pub(crate) id: cl_device_id,
    pub(crate) context: cl_context,
    pub(crate) queue: cl_command_queue,
}

impl Device {
    /// Opens the first device of the ICD library at `library`, a path or a name for the dynamic linker.
    pub fn open(library: impl AsRef<OsStr>) -> Result<Self> {
        let library = library.as_ref();
        let platform = first_platform(library)
            .with_context(|| format!("cannot open the OpenCL platform {}", library.display()))?;
        // SAFETY: cl_khr_icd puts the address of the dispatch table at the start of every object, the
        // library is never unloaded, and each call gets the live handles made by the ones before it.
        unsafe {
            let table = *platform.cast::<&'static _cl_icd_dispatch>();
            let mut id = null_mut();
            call!(table, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut id, null_mut()))?;
            let context = create!(table, clCreateContext(null(), 1, &id, None, null_mut()))?;
            let queue = create!(table, clCreateCommandQueue(context, id, 0))?;
            Ok(Self { table, platform, id, context, queue })
        }
    }

    /// The names of the platform and the device, and the driver's version.
    pub fn description(&self) -> Result<String> {
        // SAFETY: the handle is live, and `text` passes a destination of `size` bytes.
        let platform = text(|size, to, size_to| unsafe {
            call!(self.table, clGetPlatformInfo(self.platform, CL_PLATFORM_NAME, size, to, size_to))
        })?;
        let property = |name| {
            // SAFETY: as above.
            text(|size, to, size_to| unsafe {
                call!(self.table, clGetDeviceInfo(self.id, name, size, to, size_to))
            })
        };
        Ok(format!("{platform} on {}, driver {}", property(CL_DEVICE_NAME)?, property(CL_DRIVER_VERSION)?))
    }

    /// Waits for everything in the queue.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(self.table, clFinish(self.queue)) }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of both handles.
        unsafe {
            let _ = call!(self.table, clReleaseCommandQueue(self.queue));
            let _ = call!(self.table, clReleaseContext(self.context));
        }
    }
}

fn first_platform(library: &OsStr) -> Result<cl_platform_id> {
    const LIST: &str = "clIcdGetPlatformIDsKHR";
    type Lookup = unsafe extern "C" fn(*const c_char) -> *mut c_void;
    // SAFETY: the library is trusted to be an ICD, whose two functions have these types by cl_khr_icd.
    unsafe {
        // Drivers keep threads running in their code, so the library stays loaded.
        let library = Box::leak(Box::new(libloading::Library::new(library)?));
        let lookup = library.get::<Lookup>(b"clGetExtensionFunctionAddress")?;
        let address = lookup(c"clIcdGetPlatformIDsKHR".as_ptr());
        let list = entry(std::mem::transmute::<*mut c_void, clGetPlatformIDs_t>(address), LIST)?;
        let mut platform = null_mut();
        check(list(1, &mut platform, null_mut()), LIST)?;
        (!platform.is_null()).then_some(platform).context("it lists no platform")
    }
}
