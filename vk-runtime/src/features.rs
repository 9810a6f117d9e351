//! The Vulkan features and extensions that clport needs or uses when present.

use std::ffi::CStr;

use ash::{ext, khr, vk};

/// Which of `f16`, `f32` and `f64`, in that order, an execution mode may be set for.
pub type FloatControl = [bool; 3];

/// What a compiler and a launcher must know beyond [`DeviceInfo`](crate::DeviceInfo).
#[derive(Clone, Debug)]
pub struct Capabilities {
    pub explicit_local_layout: bool,
    /// `DenormPreserve` for `f16` and `f64`, where that leaves `f32` free to flush, which is faster.
    pub denorm_preserve: FloatControl,
    pub special_values_preserve: FloatControl,
    pub round_to_even: FloatControl,
    pub push_constant_bytes: u32,
    /// 0 without `VK_KHR_push_descriptor`.
    pub push_descriptors: u32,
    /// The narrowest sub-groups that the driver may choose for a shader that asks nothing about them.
    pub least_subgroup_size: u32,
    pub storage_buffers: u32,
    pub storage_buffer_range: u64,
    pub max_groups: [u32; 3],
}

pub(crate) fn float_controls(limits: &vk::PhysicalDeviceVulkan12Properties) -> [FloatControl; 3] {
    let flags = |values: [vk::Bool32; 3]| values.map(|value| value == vk::TRUE);
    let denorms = limits.denorm_behavior_independence != vk::ShaderFloatControlsIndependence::NONE
        && limits.shader_denorm_preserve_float64 == vk::TRUE
        && limits.shader_denorm_preserve_float16 == vk::TRUE;
    let special_values = flags([
        limits.shader_signed_zero_inf_nan_preserve_float16,
        limits.shader_signed_zero_inf_nan_preserve_float32,
        limits.shader_signed_zero_inf_nan_preserve_float64,
    ]);
    let rounding = flags([
        limits.shader_rounding_mode_rte_float16,
        limits.shader_rounding_mode_rte_float32,
        limits.shader_rounding_mode_rte_float64,
    ]);
    [[denorms, false, denorms], special_values, rounding]
}

/// The features to enable: those that clport uses, as far as the device has them.
#[derive(Clone)]
pub(crate) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub explicit_layout: bool,
    pub push_descriptor: bool,
    /// Accesses outside an image are harmless.
    pub robust_images: bool,
    /// Every pipeline requires the sub-group size that the device reports.
    pub fixed_subgroups: bool,
    /// Only an inspector asks for this, since it may change what the driver keeps of each pipeline.
    pub reports_executables: bool,
}

/// A structure of the same type that keeps only the named fields.
macro_rules! keep {
    ($ty:ident, $all:expr, $($field:ident),+) => {
        vk::$ty { $($field: $all.$field,)+ ..Default::default() }
    };
}

impl Features {
    /// `robust` asks that accesses through descriptors stay inside them.
    pub fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        has_extension: impl Fn(&CStr) -> bool,
        robust: bool,
    ) -> Self {
        let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut layout = vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR::default();
        let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12);
        if has_extension(khr::workgroup_memory_explicit_layout::NAME) {
            all = all.push_next(&mut layout);
        }
        // SAFETY: the device has Vulkan 1.2 and the extension of each chained structure.
        unsafe { instance.get_physical_device_features2(physical, &mut all) };
        let core = all.features.robust_buffer_access(robust);
        Self::among(&core, &v11, &v12, &layout, has_extension)
    }

    /// Those that clport uses, of what a device offers or was made with.
    pub fn among(
        core: &vk::PhysicalDeviceFeatures,
        v11: &vk::PhysicalDeviceVulkan11Features,
        v12: &vk::PhysicalDeviceVulkan12Features,
        layout: &vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR,
        has_extension: impl Fn(&CStr) -> bool,
    ) -> Self {
        let core = keep!(
            PhysicalDeviceFeatures,
            core,
            robust_buffer_access,
            shader_int16,
            shader_int64,
            shader_float64,
            shader_storage_image_extended_formats,
            shader_storage_image_read_without_format,
            shader_storage_image_write_without_format
        );
        Self {
            core,
            v11: keep!(PhysicalDeviceVulkan11Features, v11, storage_buffer16_bit_access),
            v12: keep!(
                PhysicalDeviceVulkan12Features,
                v12,
                buffer_device_address,
                scalar_block_layout,
                shader_buffer_int64_atomics,
                shader_float16,
                shader_int8,
                shader_shared_int64_atomics,
                shader_subgroup_extended_types,
                storage_buffer8_bit_access,
                timeline_semaphore,
                vulkan_memory_model,
                vulkan_memory_model_device_scope
            ),
            explicit_layout: [
                layout.workgroup_memory_explicit_layout,
                layout.workgroup_memory_explicit_layout_scalar_block_layout,
                layout.workgroup_memory_explicit_layout8_bit_access,
                layout.workgroup_memory_explicit_layout16_bit_access,
            ] == [vk::TRUE; 4],
            push_descriptor: has_extension(khr::push_descriptor::NAME),
            robust_images: false,
            fixed_subgroups: false,
            reports_executables: false,
        }
    }

    /// The required features that are absent. `robust` is as for [`Features::query`].
    pub fn missing(&self, robust: bool) -> Vec<&'static str> {
        let required = [
            ("shaderInt8", self.v12.shader_int8),
            ("shaderInt16", self.core.shader_int16),
            ("shaderInt64", self.core.shader_int64),
            ("storageBuffer8BitAccess", self.v12.storage_buffer8_bit_access),
            ("storageBuffer16BitAccess", self.v11.storage_buffer16_bit_access),
            ("scalarBlockLayout", self.v12.scalar_block_layout),
            ("bufferDeviceAddress", self.v12.buffer_device_address),
            ("timelineSemaphore", self.v12.timeline_semaphore),
            ("robustBufferAccess", self.core.robust_buffer_access | vk::Bool32::from(!robust)),
        ];
        required.into_iter().filter(|&(_, present)| present == vk::FALSE).map(|(name, _)| name).collect()
    }

    pub fn create_device(
        mut self,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        queue_family: u32,
    ) -> Result<ash::Device, vk::Result> {
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let mut layout = vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR::default()
            .workgroup_memory_explicit_layout(true)
            .workgroup_memory_explicit_layout_scalar_block_layout(true)
            .workgroup_memory_explicit_layout8_bit_access(true)
            .workgroup_memory_explicit_layout16_bit_access(true);
        let mut reports = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let mut robustness = vk::PhysicalDeviceImageRobustnessFeatures::default().robust_image_access(true);
        let mut size_control =
            vk::PhysicalDeviceSubgroupSizeControlFeatures::default().subgroup_size_control(true);
        let mut extensions = Vec::new();
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&self.core)
            .push_next(&mut self.v11)
            .push_next(&mut self.v12);
        if self.push_descriptor {
            extensions.push(khr::push_descriptor::NAME.as_ptr());
        }
        if self.explicit_layout {
            extensions.push(khr::workgroup_memory_explicit_layout::NAME.as_ptr());
            info = info.push_next(&mut layout);
        }
        if self.robust_images {
            extensions.push(ext::image_robustness::NAME.as_ptr());
            info = info.push_next(&mut robustness);
        }
        if self.fixed_subgroups {
            extensions.push(ext::subgroup_size_control::NAME.as_ptr());
            info = info.push_next(&mut size_control);
        }
        if self.reports_executables {
            extensions.push(khr::pipeline_executable_properties::NAME.as_ptr());
            info = info.push_next(&mut reports);
        }
        // SAFETY: every feature and extension in `info` was reported by this device.
        unsafe { instance.create_device(physical, &info.enabled_extension_names(&extensions), None) }
    }
}
