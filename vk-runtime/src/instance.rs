//! The process's one Vulkan instance. It is never destroyed: drivers do not survive being unloaded at exit.

use std::sync::{Arc, OnceLock};

use ash::vk;

use crate::{Error, Result};

const WHAT_TO_INSTALL: &str = "Install the Vulkan loader and a Vulkan 1.2 driver. On Debian or Ubuntu, \
    `apt install libvulkan1 mesa-vulkan-drivers` covers AMD and Intel GPUs, and lavapipe, which runs on any CPU.";

pub(crate) fn no_device(cause: impl std::fmt::Display) -> Error {
    Error::NoDevice(format!("no usable Vulkan device: {cause}. {WHAT_TO_INSTALL}"))
}

pub(crate) fn get() -> Result<&'static Arc<ash::Instance>> {
    static INSTANCE: OnceLock<Result<(ash::Entry, Arc<ash::Instance>)>> = OnceLock::new();
    INSTANCE.get_or_init(create).as_ref().map(|(_, instance)| instance).map_err(Error::clone)
}

fn create() -> Result<(ash::Entry, Arc<ash::Instance>)> {
    // SAFETY: this loads the system's Vulkan loader, which then stays loaded.
    let entry = unsafe { ash::Entry::load() }.map_err(no_device)?;
    let application = vk::ApplicationInfo::default().engine_name(c"clport").api_version(vk::API_VERSION_1_2);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    // SAFETY: `info` asks for no layer and no extension.
    let instance = unsafe { entry.create_instance(&info, None) }
        .map_err(|code| no_device(format_args!("no driver could be started ({code:?})")))?;
    Ok((entry, Arc::new(instance)))
}
