//! Finds the usable Vulkan devices and describes them, without opening any.

use std::ffi::{CStr, FromBytesUntilNulError};
use std::sync::Arc;

use ash::{amd, nv, vk};

use crate::engine::Loan;
use crate::features::{Features, float_controls};
use crate::{Capabilities, Quirks, Result, instance};

const AMD: u32 = 0x1002;

/// In order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DeviceKind {
    DiscreteGpu,
    IntegratedGpu,
    VirtualGpu,
    Other,
    Cpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Driver {
    Nvidia,
    Radv,
    Lavapipe,
    Other,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    pub name: String,
    pub kind: DeviceKind,
    pub vendor_id: u32,
    pub device_id: u32,
    pub vendor: &'static str,
    pub driver: Driver,
    pub driver_name: String,
    pub driver_version: String,
    pub vulkan_version: (u32, u32, u32),
    pub uuid: [u8; 16],
    pub driver_uuid: [u8; 16],
    pub compute_units: u32,
    pub memory_bytes: u64,
    pub max_buffer_bytes: u64,
    /// Buffers live in memory that the host reads and writes directly.
    pub unified_memory: bool,
    /// A slice that a kernel takes starts at a multiple of this.
    pub buffer_alignment: usize,
    pub local_memory_bytes: usize,
    pub max_group_items: usize,
    pub max_group_size: [usize; 3],
    pub subgroup_size: usize,
    /// Sub-groups can vote, shuffle and combine values of every type.
    pub subgroup_operations: bool,
    pub float64: bool,
    pub float16: bool,
    pub int64_atomics: bool,
    pub images: Option<ImageLimits>,
    pub timer_resolution_ns: f64,
    pub quirks: Quirks,
}

#[derive(Clone, Copy, Debug)]
pub struct ImageLimits {
    pub max_2d: usize,
    pub max_3d: usize,
    pub max_layers: usize,
    pub max_buffer_texels: usize,
    pub max_read_images: usize,
    pub max_write_images: usize,
    pub max_samplers: usize,
    /// One kernel may both read and write an image.
    pub read_write: bool,
}

/// A device that has all that clport needs.
#[derive(Clone)]
pub struct Adapter {
    pub info: DeviceInfo,
    pub capabilities: Capabilities,
    pub(crate) instance: Arc<ash::Instance>,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) features: Features,
    pub(crate) queue_family: u32,
    pub(crate) timestamp_bits: u32,
    /// The memory types that are the device's own and that the host can write.
    pub(crate) window_types: u32,
    pub(crate) can_report_executables: bool,
    /// The device, if an engine has made it.
    pub(crate) loan: Option<Arc<Loan>>,
}

/// The properties that come from Vulkan 1.2 and from extensions.
#[derive(Default)]
struct Properties {
    core: vk::PhysicalDeviceProperties,
    v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    push: vk::PhysicalDevicePushDescriptorPropertiesKHR<'static>,
    sizes: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    amd: vk::PhysicalDeviceShaderCoreProperties2AMD<'static>,
    nvidia: vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV<'static>,
}

impl Adapter {
    /// Every usable device, the best first. With none, the error says why and what to install.
    pub fn all() -> Result<Vec<Self>> {
        let instance = instance::get()?;
        // SAFETY: the instance is valid.
        let devices = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        let (mut usable, mut refusals) = (Vec::new(), Vec::new());
        for physical in devices {
            match Self::describe(instance, physical, None) {
                Ok(adapter) => usable.push(adapter),
                Err(refusal) => refusals.push(refusal),
            }
        }
        if usable.is_empty() {
            let cause = if refusals.is_empty() { "no driver has one".into() } else { refusals.join("; ") };
            return Err(instance::no_device(cause));
        }
        // Where two drivers serve one card, as RADV and AMDVLK may, the known one gets the better code.
        usable.sort_by_key(|Self { info, .. }| {
            (info.kind, info.quirks.contains(Quirks::LOOP_CAP), info.driver == Driver::Other)
        });
        Ok(usable)
    }

    /// `made_with` has the features and the queue family of a device that exists already.
    pub(crate) fn describe(
        instance: &Arc<ash::Instance>,
        physical: vk::PhysicalDevice,
        made_with: Option<(Features, u32)>,
    ) -> Result<Self, String> {
        // SAFETY: `physical` came from this instance.
        let (core, extensions, families, memory) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.enumerate_device_extension_properties(physical).unwrap_or_default(),
                instance.get_physical_device_queue_family_properties(physical),
                instance.get_physical_device_memory_properties(physical),
            )
        };
        let name = text(core.device_name_as_c_str());
        if core.api_version < vk::API_VERSION_1_2 {
            return Err(format!("{name} lacks Vulkan 1.2"));
        }
        let has_extension =
            |name: &CStr| extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let is_cpu = core.device_type == vk::PhysicalDeviceType::CPU;
        let (enabled, given_family) = made_with.unzip();
        let mut features =
            enabled.unwrap_or_else(|| Features::query(instance, physical, has_extension, is_cpu));
        if let missing @ [_, ..] = &features.missing(is_cpu)[..] {
            return Err(format!("{name} lacks {}", missing.join(", ")));
        }
        // A compute-only queue does not hold up the desktop, and amdgpu gives it a longer watchdog.
        let (queue_family, family) = (0..)
            .zip(families)
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .filter(|&(index, _)| given_family.is_none_or(|given| given == index))
            .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .ok_or_else(|| format!("{name} has no compute queue"))?;
        let properties = Properties::query(instance, physical, has_extension);
        // AMD's texture units always check coordinates, so this is free there, and the compiler relies on it.
        features.robust_images = properties.v12.driver_id == vk::DriverId::MESA_RADV
            && has_extension(ash::ext::image_robustness::NAME);
        // AMD's drivers report 64 lanes but may run 32, and kernels written for its cards count on 64 in lock-step.
        features.fixed_subgroups = given_family.is_none()
            && core.vendor_id == AMD
            && properties.sizes.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        Ok(Self {
            info: properties.info(&features, &memory),
            capabilities: properties.capabilities(&features),
            instance: instance.clone(),
            physical,
            features,
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
            window_types: shared_types(&memory, vk::MemoryPropertyFlags::empty()),
            can_report_executables: has_extension(ash::khr::pipeline_executable_properties::NAME),
            loan: None,
        })
    }
}

impl Properties {
    fn query(instance: &ash::Instance, physical: vk::PhysicalDevice, has: impl Fn(&CStr) -> bool) -> Self {
        let mut this = Self::default();
        let mut all =
            vk::PhysicalDeviceProperties2::default().push_next(&mut this.v11).push_next(&mut this.v12);
        if has(ash::khr::push_descriptor::NAME) {
            all = all.push_next(&mut this.push);
        }
        if has(ash::ext::subgroup_size_control::NAME) {
            all = all.push_next(&mut this.sizes);
        }
        if has(amd::shader_core_properties2::NAME) {
            all = all.push_next(&mut this.amd);
        }
        if has(nv::shader_sm_builtins::NAME) {
            all = all.push_next(&mut this.nvidia);
        }
        // SAFETY: the device has Vulkan 1.2 and the extension of each chained structure.
        unsafe { instance.get_physical_device_properties2(physical, &mut all) };
        this.core = all.properties;
        this
    }

    fn info(&self, features: &Features, memory: &vk::PhysicalDeviceMemoryProperties) -> DeviceInfo {
        let Self { core, v11, v12, .. } = self;
        let limits = &core.limits;
        let kind = match core.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::DiscreteGpu,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::IntegratedGpu,
            vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::VirtualGpu,
            vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
            _ => DeviceKind::Other,
        };
        let driver = match v12.driver_id {
            vk::DriverId::NVIDIA_PROPRIETARY => Driver::Nvidia,
            vk::DriverId::MESA_RADV => Driver::Radv,
            vk::DriverId::MESA_LLVMPIPE => Driver::Lavapipe,
            _ => Driver::Other,
        };
        let driver_version = text(v12.driver_info_as_c_str());
        let heaps = memory.memory_heaps_as_slice().iter();
        let local_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let memory_bytes = local_heaps.map(|heap| heap.size).max().unwrap_or(0);
        // An APU whose cached memory is not device-local runs kernels faster from the other kind.
        let all_shared = shared_types(memory, vk::MemoryPropertyFlags::HOST_CACHED) != 0;
        let version = core.api_version;
        DeviceInfo {
            name: text(core.device_name_as_c_str()),
            kind,
            vendor_id: core.vendor_id,
            device_id: core.device_id,
            vendor: vendor_name(core.vendor_id),
            driver,
            driver_name: text(v12.driver_name_as_c_str()),
            quirks: Quirks::of(driver, &driver_version),
            driver_version,
            vulkan_version: (
                vk::api_version_major(version),
                vk::api_version_minor(version),
                vk::api_version_patch(version),
            ),
            uuid: v11.device_uuid,
            driver_uuid: v11.driver_uuid,
            compute_units: self.compute_units(kind),
            memory_bytes,
            // Leave room for the padding and alignment that an allocation adds.
            max_buffer_bytes: v11.max_memory_allocation_size.min(memory_bytes).saturating_sub(1) & !0xf_ffff,
            unified_memory: all_shared && kind != DeviceKind::DiscreteGpu,
            buffer_alignment: limits
                .min_storage_buffer_offset_alignment
                .max(limits.min_texel_buffer_offset_alignment)
                .max(128) as usize,
            local_memory_bytes: limits.max_compute_shared_memory_size as usize,
            max_group_items: limits.max_compute_work_group_invocations as usize,
            max_group_size: limits.max_compute_work_group_size.map(|size| size as usize),
            subgroup_size: v11.subgroup_size as usize,
            subgroup_operations: features.v12.shader_subgroup_extended_types == vk::TRUE
                && v11.subgroup_supported_operations.contains(
                    vk::SubgroupFeatureFlags::BALLOT
                        | vk::SubgroupFeatureFlags::SHUFFLE
                        | vk::SubgroupFeatureFlags::ARITHMETIC,
                ),
            float64: features.core.shader_float64 == vk::TRUE,
            float16: features.v12.shader_float16 == vk::TRUE,
            int64_atomics: features.v12.shader_buffer_int64_atomics
                & features.v12.shader_shared_int64_atomics
                == vk::TRUE,
            images: (features.core.shader_storage_image_write_without_format == vk::TRUE).then(|| {
                image_limits(limits, features.core.shader_storage_image_read_without_format == vk::TRUE)
            }),
            timer_resolution_ns: f64::from(limits.timestamp_period),
        }
    }

    fn compute_units(&self, kind: DeviceKind) -> u32 {
        /// Core Vulkan does not tell; programs only size their work by it.
        const TYPICAL: u32 = 16;
        match self.amd.active_compute_unit_count.max(self.nvidia.shader_sm_count) {
            _ if kind == DeviceKind::Cpu => {
                std::thread::available_parallelism().map_or(1, |n| n.get() as u32)
            }
            0 => TYPICAL,
            units => units,
        }
    }

    fn capabilities(&self, features: &Features) -> Capabilities {
        let limits = &self.core.limits;
        let [denorm_preserve, special_values_preserve, round_to_even] = float_controls(&self.v12);
        Capabilities {
            explicit_local_layout: features.explicit_layout,
            denorm_preserve,
            special_values_preserve,
            round_to_even,
            push_constant_bytes: limits.max_push_constants_size,
            least_subgroup_size: match self.sizes.min_subgroup_size {
                least if least > 0 && !features.fixed_subgroups => least,
                _ => self.v11.subgroup_size,
            },
            push_descriptors: if features.push_descriptor { self.push.max_push_descriptors } else { 0 },
            storage_buffers: limits.max_per_stage_descriptor_storage_buffers,
            storage_buffer_range: u64::from(limits.max_storage_buffer_range),
            max_groups: limits.max_compute_work_group_count,
        }
    }
}

/// A bit for each type of the device's own memory that the host can reach, and that has the flags `also`.
fn shared_types(memory: &vk::PhysicalDeviceMemoryProperties, also: vk::MemoryPropertyFlags) -> u32 {
    let wanted = vk::MemoryPropertyFlags::DEVICE_LOCAL | vk::MemoryPropertyFlags::HOST_COHERENT | also;
    let types = memory.memory_types_as_slice().iter().enumerate();
    types.map(|(index, ty)| u32::from(ty.property_flags.contains(wanted)) << index).sum()
}

fn image_limits(limits: &vk::PhysicalDeviceLimits, read_write: bool) -> ImageLimits {
    ImageLimits {
        max_2d: limits.max_image_dimension1_d.min(limits.max_image_dimension2_d) as usize,
        max_3d: limits.max_image_dimension3_d as usize,
        max_layers: limits.max_image_array_layers as usize,
        max_buffer_texels: limits.max_texel_buffer_elements.min(i32::MAX as u32) as usize,
        max_read_images: limits.max_per_stage_descriptor_sampled_images.min(128) as usize,
        max_write_images: limits.max_per_stage_descriptor_storage_images.min(64) as usize,
        max_samplers: limits.max_per_stage_descriptor_samplers.min(32) as usize,
        read_write,
    }
}

/// The vendor with this id, spelled as its own OpenCL driver spells it, which is what programs look for.
pub fn vendor_name(id: u32) -> &'static str {
    match id {
        AMD => "Advanced Micro Devices, Inc.",
        0x10de => "NVIDIA Corporation",
        0x8086 => "Intel(R) Corporation",
        0x13b5 => "ARM",
        0x5143 => "Qualcomm",
        0x106b => "Apple",
        0x10005 => "Mesa",
        _ => "Unknown",
    }
}

pub(crate) fn text(field: Result<&CStr, FromBytesUntilNulError>) -> String {
    field.unwrap_or_default().to_string_lossy().into_owned()
}
