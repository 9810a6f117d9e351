//! Puts this crate's layer between clport and the driver, and decides what it does to each call.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{CStr, OsString, c_char};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use clport_survival::Hook;
use parking_lot::Mutex;
use serde_json::json;

const NAME: &str = "VK_LAYER_CLPORT_faults";

type Policy = Arc<dyn Fn(&str) -> Option<vk::Result> + Send + Sync>;

static POLICY: Mutex<Option<Policy>> = Mutex::new(None);

/// A shared library that Cargo built for this test.
pub fn built_library(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")))
}

/// Writes the layer's manifest in `folder`, and turns it on above any other layers.
///
/// # Safety
///
/// The process must have no other thread.
pub unsafe fn install(folder: &Path) -> Result<()> {
    let library = built_library("clport_survival")?;
    let layer = json!({
        "name": NAME, "type": "GLOBAL", "library_path": library, "api_version": "1.3.0",
        "implementation_version": "1", "description": "Makes calls fail",
        "functions": {"vkGetInstanceProcAddr": "instance_function", "vkGetDeviceProcAddr": "device_function"},
    });
    std::fs::write(
        folder.join("faults.json"),
        json!({"file_format_version": "1.0.0", "layer": layer}).to_string(),
    )?;
    for (variable, first) in [("VK_LAYER_PATH", folder.as_os_str()), ("VK_INSTANCE_LAYERS", NAME.as_ref())] {
        let list: Vec<OsString> = [first.to_owned()].into_iter().chain(std::env::var_os(variable)).collect();
        // SAFETY: there is no other thread.
        unsafe { std::env::set_var(variable, list.join(":".as_ref())) };
    }
    // SAFETY: the library is ours, has this function, and is never unloaded.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(library)?));
        library.get::<extern "C" fn(Hook)>(b"set_hook")?(hook);
    }
    Ok(())
}

extern "C" fn hook(name: *const c_char) -> vk::Result {
    // SAFETY: the layer passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    // A policy may block, so it runs without the lock.
    let policy = POLICY.lock().clone();
    policy.and_then(|policy| policy(&name)).unwrap_or(vk::Result::SUCCESS)
}

/// Runs `work` while `policy` gives the error, if any, of each Vulkan function that is called.
pub fn under<T>(
    policy: impl Fn(&str) -> Option<vk::Result> + Send + Sync + 'static,
    work: impl FnOnce() -> T,
) -> T {
    *POLICY.lock() = Some(Arc::new(policy));
    let result = work();
    *POLICY.lock() = None;
    result
}

/// A policy under which the calls that `affects` picks always give `error`.
pub fn failing(affects: fn(&str) -> bool, error: vk::Result) -> impl Fn(&str) -> Option<vk::Result> {
    move |name| affects(name).then_some(error)
}

pub fn makes_pipeline(name: &str) -> bool {
    name == "vkCreateComputePipelines"
}

pub fn allocates(name: &str) -> bool {
    name == "vkAllocateMemory"
}

pub fn awaits_device(name: &str) -> bool {
    ["vkWaitSemaphores", "vkGetSemaphoreCounterValue", "vkGetQueryPoolResults"].contains(&name)
}

/// Whether a driver may answer this call with `ERROR_DEVICE_LOST`.
pub fn reaches_device(name: &str) -> bool {
    awaits_device(name) || name == "vkQueueSubmit"
}
