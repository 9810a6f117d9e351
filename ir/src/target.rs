//! Everything about a device that changes the code made for it.

/// What a program may use. It decides the predefined macros, so the front end needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Features {
    pub fp16: bool,
    pub fp64: bool,
    pub int64_atomics: bool,
    pub images: bool,
    pub read_write_images: bool,
    pub sub_groups: bool,
}

impl Features {
    pub const NONE: Self = Self {
        fp16: false,
        fp64: false,
        int64_atomics: false,
        images: false,
        read_write_images: false,
        sub_groups: false,
    };
    pub const ALL: Self = Self {
        fp16: true,
        fp64: true,
        int64_atomics: true,
        images: true,
        read_write_images: true,
        sub_groups: true,
    };

    /// The OpenCL C extensions that these features amount to. Each is also a predefined macro.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        [
            ("cl_khr_byte_addressable_store", true),
            ("cl_khr_global_int32_base_atomics", true),
            ("cl_khr_global_int32_extended_atomics", true),
            ("cl_khr_local_int32_base_atomics", true),
            ("cl_khr_local_int32_extended_atomics", true),
            ("cl_khr_int64_base_atomics", self.int64_atomics),
            ("cl_khr_int64_extended_atomics", self.int64_atomics),
            ("cl_khr_fp16", self.fp16),
            ("cl_khr_fp64", self.fp64),
            ("cl_khr_3d_image_writes", self.images),
            // `cl_khr_subgroups` itself promises independent forward progress, which Vulkan does not.
            ("cl_khr_subgroup_ballot", self.sub_groups),
            ("cl_khr_subgroup_extended_types", self.sub_groups),
            ("cl_khr_subgroup_non_uniform_vote", self.sub_groups),
            ("cl_khr_subgroup_shuffle", self.sub_groups),
            ("cl_khr_subgroup_shuffle_relative", self.sub_groups),
            ("cl_amd_fp64", self.fp64),
            ("cl_amd_printf", true),
            ("cl_amd_media_ops", true),
            ("cl_amd_media_ops2", true),
            ("cl_amd_popcnt", true),
        ]
        .into_iter()
        .filter_map(|(name, present)| present.then_some(name))
    }

    /// The optional features of OpenCL C 3.0. Each is a predefined macro under `-cl-std=CL3.0`.
    pub fn language_features(self) -> impl Iterator<Item = &'static str> {
        [
            ("__opencl_c_int64", true),
            ("__opencl_c_fp64", self.fp64),
            ("__opencl_c_images", self.images),
            ("__opencl_c_3d_image_writes", self.images),
            ("__opencl_c_read_write_images", self.read_write_images),
            ("__opencl_c_atomic_order_acq_rel", true),
            ("__opencl_c_atomic_scope_device", true),
            ("__opencl_c_work_group_collective_functions", true),
            ("__opencl_c_subgroups", self.sub_groups),
            ("__opencl_c_generic_address_space", true),
            ("__opencl_c_program_scope_global_variables", true),
        ]
        .into_iter()
        .filter_map(|(name, present)| present.then_some(name))
    }
}

/// The shader compiler behind a device. Measured properties of its instructions hang on this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Driver {
    Nvidia,
    Radv,
    Lavapipe,
    /// Only Vulkan's promises hold.
    Other,
}

impl Driver {
    /// An exported module is compiled for `Other`, and runs anywhere.
    pub fn may_be_nvidia(self) -> bool {
        matches!(self, Self::Nvidia | Self::Other)
    }
}

/// One fact for each float type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PerFloat {
    pub f16: bool,
    pub f32: bool,
    pub f64: bool,
}

impl PerFloat {
    pub const NONE: Self = Self { f16: false, f32: false, f64: false };
    pub const ALL: Self = Self { f16: true, f32: true, f64: true };

    pub fn of(self, ty: crate::Type) -> bool {
        match ty {
            crate::Type::F16 => self.f16,
            crate::Type::F32 => self.f32,
            _ => self.f64,
        }
    }
}

/// A device as the compiler sees it; part of every cache key.
///
/// Every target has Vulkan 1.2, scalar block layout, buffer device addresses, 8-, 16- and 64-bit
/// integers, and 8- and 16-bit access to storage buffers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub driver: Driver,
    pub features: Features,
    /// `Fma` rounds once.
    pub fused_fma: PerFloat,
    /// Arithmetic keeps denormals, given the execution modes below.
    pub denormals: PerFloat,
    /// The execution mode `DenormPreserve` is to be set.
    pub denorm_preserve_mode: PerFloat,
    /// The execution mode `SignedZeroInfNanPreserve` is to be set.
    pub special_values_mode: PerFloat,
    /// The execution mode `RoundingModeRTE` is to be set.
    pub round_to_even_mode: PerFloat,
    /// `VK_KHR_workgroup_memory_explicit_layout` with scalar layout and 8- and 16-bit access.
    pub explicit_local_layout: bool,
    /// The driver ends loops after a fixed number of turns, so kernels must detect that.
    pub loop_cap: bool,
    /// How many work-items a sub-group has at least.
    pub sub_group_width: u32,
    /// The range of a uniform buffer, if it is the fastest place for what all work-items read alike; else 0.
    pub uniform_buffer_bytes: u32,
    /// A buffer that nothing writes is read faster by its address than through a descriptor.
    pub read_by_address: bool,
    /// How much local memory a group has, if that is a faster place for private arrays with scattered indices; else 0.
    pub local_bytes_for_arrays: u32,
    pub push_constant_bytes: u32,
    /// How many storage buffers a kernel may bind. Further arguments go by address.
    pub storage_buffers: u32,
    /// The exception to what every target has: this one has only 32-bit words, and no addresses, as WGSL.
    pub words_only: bool,
}

impl Target {
    /// Code for any device that has the features which a kernel uses.
    pub const CONSERVATIVE: Self = Self {
        driver: Driver::Other,
        features: Features::ALL,
        fused_fma: PerFloat::NONE,
        denormals: PerFloat { f16: true, f32: false, f64: true },
        denorm_preserve_mode: PerFloat::NONE,
        special_values_mode: PerFloat::ALL,
        round_to_even_mode: PerFloat::NONE,
        explicit_local_layout: false,
        loop_cap: true,
        sub_group_width: 1,
        uniform_buffer_bytes: 0,
        read_by_address: false,
        local_bytes_for_arrays: 0,
        push_constant_bytes: 128,
        storage_buffers: 32,
        words_only: false,
    };
}
