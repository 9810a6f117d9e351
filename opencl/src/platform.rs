//! The one platform, its settings and its list of devices.

use std::sync::{LazyLock, OnceLock};

use clport::{Adapter, Settings};
use opencl_sys::*;

use crate::abi::{Handle, Object, OutList, Query, Raw, Shared, name_version};
use crate::device::Device;
use crate::error::{Code, Result, require};
use crate::vendor::Vendor;

pub const PROFILE: &str = "FULL_PROFILE";
pub const VERSION: cl_version = make_version(3, 0, 0);
pub const VERSION_TEXT: &str = concat!("OpenCL 3.0 clport ", env!("CARGO_PKG_VERSION"));

/// Extensions of the API, which every device has. The compiler has its own list.
pub const EXTENSIONS: [&str; 5] = [
    "cl_khr_icd",
    "cl_khr_create_command_queue",
    "cl_khr_device_uuid",
    "cl_khr_extended_versioning",
    "cl_khr_il_program",
];

pub struct Platform {
    /// A bad setting leaves the platform with no devices, and is announced when they are asked for.
    settings: clport::Result<Settings>,
    devices: OnceLock<clport::Result<Vec<Shared<Device>>>>,
}

impl Object for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

pub static PLATFORM: LazyLock<Shared<Platform>> =
    LazyLock::new(|| Handle::new(Platform { settings: Settings::from_env(), devices: OnceLock::new() }));

impl Platform {
    pub fn settings(&self) -> Option<&Settings> {
        self.settings.as_ref().ok()
    }

    /// The vendor that the settings ask the platform and its devices to claim.
    pub fn presented_vendor(&self) -> Option<Vendor<'_>> {
        self.settings()?.vendor.as_deref().map(Vendor::named)
    }

    /// Best first, and never empty.
    pub fn devices_of(&self, kinds: cl_device_type) -> Result<Vec<&Handle<Device>>> {
        let known = CL_DEVICE_TYPE_DEFAULT
            | CL_DEVICE_TYPE_CPU
            | CL_DEVICE_TYPE_GPU
            | CL_DEVICE_TYPE_ACCELERATOR
            | CL_DEVICE_TYPE_CUSTOM;
        require(kinds == CL_DEVICE_TYPE_ALL || (kinds != 0 && kinds & !known == 0), CL_INVALID_DEVICE_TYPE)?;
        let all = self.devices.get_or_init(|| {
            let adapters = Adapter::all_with(self.settings.as_ref().map_err(Clone::clone)?)?;
            Ok(adapters.into_iter().map(Device::new).collect())
        });
        let matching: Vec<_> = (all.as_ref()?.iter().enumerate())
            .filter(|(index, device)| {
                kinds & device.kind() != 0 || (*index == 0 && kinds & CL_DEVICE_TYPE_DEFAULT != 0)
            })
            .map(|(_, device)| &**device)
            .collect();
        require(!matching.is_empty(), CL_DEVICE_NOT_FOUND)?;
        Ok(matching)
    }
}

/// Extensions or language features with their versions, which are all alike.
pub fn versioned<'a>(names: impl IntoIterator<Item = &'a str>, version: cl_version) -> Vec<cl_name_version> {
    names.into_iter().map(|name| name_version(name, version)).collect()
}

pub const EXTENSION_VERSION: cl_version = make_version(1, 0, 0);

pub fn list(list: OutList<Raw>) -> Result<()> {
    require(list.is_wanted(), CL_INVALID_VALUE)?;
    list.set([PLATFORM.raw()].into_iter());
    Ok(())
}

/// A null platform means this one, here and below.
pub fn info(_: Option<&Handle<Platform>>, name: cl_platform_info, query: Query) -> Result<()> {
    match name {
        CL_PLATFORM_PROFILE => query.text(PROFILE),
        CL_PLATFORM_VERSION => query.text(VERSION_TEXT),
        CL_PLATFORM_NUMERIC_VERSION => query.value(VERSION),
        CL_PLATFORM_NAME | CL_PLATFORM_ICD_SUFFIX_KHR => query.text("clport"),
        CL_PLATFORM_VENDOR => query.text(PLATFORM.presented_vendor().map_or("clport", |vendor| vendor.name)),
        CL_PLATFORM_EXTENSIONS => query.text(EXTENSIONS.join(" ")),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => query.list(&versioned(EXTENSIONS, EXTENSION_VERSION)),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => query.value::<cl_ulong>(1),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

pub fn devices(_: Option<&Handle<Platform>>, kinds: cl_device_type, list: OutList<Raw>) -> Result<()> {
    require(list.is_wanted(), CL_INVALID_VALUE)?;
    let devices = PLATFORM.devices_of(kinds);
    // Programs that ignore the code go by the count, so it is set either way.
    list.set(devices.as_deref().unwrap_or_default().iter().map(|device| device.raw()));
    devices.map(drop)
}

/// The compiler holds nothing between builds that is worth freeing.
pub fn unload_compiler(_: &Handle<Platform>) -> Result<()> {
    Ok(())
}
