//! Devices, and all that `clGetDeviceInfo` says of them.

use std::sync::OnceLock;

use clport::{Adapter, DeviceKind, ImageLimits};
use opencl_sys::*;

use crate::abi::{Handle, Object, Out, Query, Shared, name_version};
use crate::error::{Code, Result, require};
use crate::platform::{self, EXTENSION_VERSION, PLATFORM, versioned};
use crate::program::il;
use crate::vendor::Vendor;

pub const QUEUE_FLAGS: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

// Vulkan tells none of these three. They are typical of a GPU, and not 0 because programs divide by them.
const NOMINAL_MEGAHERTZ: cl_uint = 1000;
const NOMINAL_CACHE_LINE_BYTES: cl_uint = 64;
const NOMINAL_CACHE_BYTES: cl_ulong = 1 << 20;

// Constants and program-scope variables are in global memory, and arguments spill into a buffer,
// so larger values work too. Programs size their data by these.
const CONSTANT_BUFFER_BYTES: cl_ulong = 64 << 20;
const CONSTANT_ARGUMENTS: cl_uint = 16;
const GLOBAL_VARIABLE_BYTES: usize = 1 << 20;
const ARGUMENT_BYTES: usize = 4096;

pub struct Device {
    adapter: Adapter,
    /// Opened when first needed, shared by all contexts, and kept: opening can take hundreds of milliseconds.
    opened: OnceLock<clport::Result<clport::Device>>,
}

impl Object for Device {
    const INVALID: cl_int = CL_INVALID_DEVICE;
}

impl Device {
    pub fn new(adapter: Adapter) -> Shared<Self> {
        Handle::new(Self { adapter, opened: OnceLock::new() })
    }

    pub fn limits(&self) -> &clport::DeviceInfo {
        self.adapter.info()
    }

    pub fn open(&self) -> Result<&clport::Device> {
        Ok(self.opened.get_or_init(|| self.adapter.open()).as_ref()?)
    }

    pub fn kind(&self) -> cl_device_type {
        let presented = PLATFORM.settings().and_then(|settings| settings.device_type);
        match presented.unwrap_or(self.limits().kind) {
            DeviceKind::Cpu => CL_DEVICE_TYPE_CPU,
            _ => CL_DEVICE_TYPE_GPU,
        }
    }

    fn vendor(&self) -> Vendor<'_> {
        PLATFORM.presented_vendor().unwrap_or(Vendor { name: self.limits().vendor, id: None })
    }

    fn extensions(&self) -> Vec<&'static str> {
        self.adapter.features().extensions().chain(platform::EXTENSIONS).collect()
    }

    /// Takes the name of an optional feature of OpenCL C 3.0, without `__opencl_c_`.
    pub fn has_feature(&self, name: &str) -> bool {
        self.adapter.features().language_features().any(|it| it.strip_prefix("__opencl_c_") == Some(name))
    }

    /// The size of sub-groups in a group of these sides, as the builtin library chooses it.
    pub fn sub_group_width(&self, sides: &[usize]) -> Result<usize> {
        let width = self.limits().subgroup_size;
        let is_filled = self.orders_sub_groups()?
            || sides[0].is_multiple_of(width)
            || sides[1..].iter().all(|&side| side == 1);
        Ok(if is_filled { width } else { 1 })
    }

    /// How many sub-groups a group of this size has at most, whatever its shape.
    pub fn most_sub_groups(&self, items: usize) -> Result<usize> {
        Ok(if self.orders_sub_groups()? { items.div_ceil(self.limits().subgroup_size) } else { items })
    }

    fn orders_sub_groups(&self) -> Result<bool> {
        Ok(clport::ir::Property::OrderedSubGroups.holds(self.open()?.target()))
    }

    fn float_config(&self, ty: clport::ir::Type) -> Result<cl_device_fp_config> {
        let denormals = if self.open()?.target().denormals.of(ty) { CL_FP_DENORM } else { 0 };
        // OpenCL C can ask for the directed roundings only in conversions, and has them there for every type.
        let roundings = CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
        Ok(roundings | CL_FP_INF_NAN | CL_FP_FMA | denormals)
    }
}

pub fn info(device: &Handle<Device>, name: cl_device_info, query: Query) -> Result<()> {
    use clport::ir::Type;
    let limits = device.limits();
    let features = device.adapter.features();
    let images = |limit: fn(&ImageLimits) -> usize| limits.images.as_ref().map_or(0, limit);
    // By the specification, a device without pipes and queues of its own says 1.2, and lists 3.0 separately.
    let (major, minor) = PLATFORM.settings().map_or((1, 2), |settings| settings.opencl_c_version);
    match name {
        CL_DEVICE_TYPE => query.value(device.kind()),
        CL_DEVICE_NAME => query.text(&limits.name),
        CL_DEVICE_VENDOR => query.text(device.vendor().name),
        CL_DEVICE_VENDOR_ID => query.value::<cl_uint>(device.vendor().id.unwrap_or(limits.vendor_id)),
        CL_DEVICE_PLATFORM => query.handle(&PLATFORM),
        CL_DEVICE_PROFILE => query.text(platform::PROFILE),
        CL_DEVICE_VERSION => query.text(platform::VERSION_TEXT),
        CL_DEVICE_NUMERIC_VERSION => query.value(platform::VERSION),
        CL_DRIVER_VERSION => query.text(env!("CARGO_PKG_VERSION")),
        // The form is prescribed; this date stands for none.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => query.text("v0000-01-01-00"),
        CL_DEVICE_UUID_KHR => query.list::<u8>(&limits.uuid),
        CL_DRIVER_UUID_KHR => query.list::<u8>(&limits.driver_uuid),
        CL_DEVICE_LUID_KHR => query.list::<u8>(&[0; 8]),
        CL_DEVICE_REFERENCE_COUNT => query.value::<cl_uint>(1),
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => query.flag(true),

        CL_DEVICE_EXTENSIONS => query.text(device.extensions().join(" ")),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => query.list(&versioned(device.extensions(), EXTENSION_VERSION)),
        CL_DEVICE_OPENCL_C_VERSION => query.text(format!("OpenCL C {major}.{minor} clport")),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => query.value(make_version(major, minor, 0)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            let versions = [(1, 0), (1, 1), (1, 2), (3, 0)].into_iter().chain((major >= 2).then_some((2, 0)));
            let named =
                versions.map(|(major, minor)| name_version("OpenCL C", make_version(major, minor, 0)));
            query.list(&named.collect::<Vec<_>>())
        }
        CL_DEVICE_OPENCL_C_FEATURES => {
            query.list(&versioned(features.language_features(), platform::VERSION))
        }
        CL_DEVICE_IL_VERSION => {
            query.text(il::MINOR_VERSIONS.map(|minor| format!("SPIR-V_1.{minor}")).join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            query.list(&il::MINOR_VERSIONS.map(|minor| name_version("SPIR-V", make_version(1, minor, 0))))
        }

        CL_DEVICE_MAX_COMPUTE_UNITS => query.value::<cl_uint>(limits.compute_units),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => query.value(NOMINAL_MEGAHERTZ),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => query.value::<cl_uint>(3),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => query.list::<usize>(&limits.max_group_size),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => query.value::<usize>(limits.max_group_items),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => query.value::<usize>(limits.subgroup_size),
        CL_DEVICE_MAX_PARAMETER_SIZE => query.value(ARGUMENT_BYTES),
        CL_DEVICE_PRINTF_BUFFER_SIZE => query.value::<usize>(clport::PRINTF_BUFFER_BYTES),
        CL_DEVICE_EXECUTION_CAPABILITIES => query.value(CL_EXEC_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => query.value(QUEUE_FLAGS),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => {
            query.value((limits.timer_resolution_ns.ceil() as usize).max(1))
        }

        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_INT
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => query.value::<cl_uint>(1),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
            query.value(cl_uint::from(features.fp64))
        }
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => {
            query.value(cl_uint::from(features.fp16))
        }
        CL_DEVICE_SINGLE_FP_CONFIG => {
            query.value(device.float_config(Type::F32)? | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        }
        CL_DEVICE_DOUBLE_FP_CONFIG => {
            query.value(if features.fp64 { device.float_config(Type::F64)? } else { 0 })
        }
        CL_DEVICE_HALF_FP_CONFIG => {
            query.value(if features.fp16 { device.float_config(Type::F16)? } else { 0 })
        }

        CL_DEVICE_ADDRESS_BITS => query.value::<cl_uint>(64),
        CL_DEVICE_GLOBAL_MEM_SIZE => query.value::<cl_ulong>(limits.memory_bytes),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => query.value::<cl_ulong>(limits.max_buffer_bytes),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => query.value(limits.buffer_alignment as cl_uint * u8::BITS),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => query.value(limits.buffer_alignment as cl_uint),
        CL_DEVICE_HOST_UNIFIED_MEMORY => query.flag(limits.unified_memory),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => query.value(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => query.value(NOMINAL_CACHE_LINE_BYTES),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => query.value(NOMINAL_CACHE_BYTES),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => query.value(CONSTANT_BUFFER_BYTES),
        CL_DEVICE_MAX_CONSTANT_ARGS => query.value(CONSTANT_ARGUMENTS),
        CL_DEVICE_LOCAL_MEM_TYPE => query.value(CL_LOCAL),
        CL_DEVICE_LOCAL_MEM_SIZE => query.value(limits.local_memory_bytes as cl_ulong),

        CL_DEVICE_IMAGE_SUPPORT => query.flag(limits.images.is_some()),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => query.value(images(|it| it.max_2d)),
        CL_DEVICE_IMAGE3D_MAX_WIDTH | CL_DEVICE_IMAGE3D_MAX_HEIGHT | CL_DEVICE_IMAGE3D_MAX_DEPTH => {
            query.value(images(|it| it.max_3d))
        }
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => query.value(images(|it| it.max_layers)),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => query.value(images(|it| it.max_buffer_texels)),
        CL_DEVICE_MAX_READ_IMAGE_ARGS => query.value(images(|it| it.max_read_images) as cl_uint),
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS => query.value(images(|it| it.max_write_images) as cl_uint),
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => {
            query.value(images(|it| if it.read_write { it.max_write_images } else { 0 }) as cl_uint)
        }
        CL_DEVICE_MAX_SAMPLERS => query.value(images(|it| it.max_samplers) as cl_uint),

        _ => language_feature_info(device, name, query),
    }
}

/// What follows from the compiler's list of optional features, and so cannot disagree with it.
fn language_feature_info(device: &Device, name: cl_device_info, query: Query) -> Result<()> {
    let has = |feature| device.has_feature(feature);
    let bit = |feature, bit: cl_bitfield| if has(feature) { bit } else { 0 };
    let atomics = || {
        CL_DEVICE_ATOMIC_ORDER_RELAXED
            | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
            | bit("atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL)
            | bit("atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST)
            | bit("atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE)
    };
    let limits = device.limits();
    match name {
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => query.flag(has("generic_address_space")),
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            query.flag(has("work_group_collective_functions"))
        }
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            query.value(if has("program_scope_global_variables") { GLOBAL_VARIABLE_BYTES } else { 0 })
        }
        CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            let most = if has("subgroups") { device.most_sub_groups(limits.max_group_items)? } else { 0 };
            query.value(most as cl_uint)
        }
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => query.value(atomics()),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => query.value(atomics() | CL_DEVICE_ATOMIC_ORDER_ACQ_REL),
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => query.flag(true),
        _ => absent_feature_info(name, query),
    }
}

/// Each optional feature that is absent has its prescribed kind of nothing.
fn absent_feature_info(name: cl_device_info, query: Query) -> Result<()> {
    match name {
        CL_DEVICE_ERROR_CORRECTION_SUPPORT
        | CL_DEVICE_LUID_VALID_KHR
        | CL_DEVICE_PIPE_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => query.flag(false),
        CL_DEVICE_NODE_MASK_KHR
        | CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => query.value::<cl_uint>(0),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        | CL_DEVICE_SVM_CAPABILITIES => query.value::<cl_bitfield>(0),
        CL_DEVICE_PARENT_DEVICE => query.no_handle(),
        CL_DEVICE_PARTITION_PROPERTIES | CL_DEVICE_PARTITION_TYPE => {
            query.value::<cl_device_partition_property>(0)
        }
        CL_DEVICE_BUILT_IN_KERNELS => query.text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => query.list::<cl_name_version>(&[]),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

/// Retains or releases: devices last as long as the platform.
pub fn keep(_: &Handle<Device>) -> Result<()> {
    Ok(())
}

pub fn host_timer(_: &Handle<Device>, time: Out<cl_ulong>) -> Result<()> {
    require(time.is_wanted(), CL_INVALID_VALUE)?;
    time.set(clport::clock_ns());
    Ok(())
}

/// Events' times are already on the host's clock.
pub fn timers(_: &Handle<Device>, device_time: Out<cl_ulong>, host_time: Out<cl_ulong>) -> Result<()> {
    require(device_time.is_wanted() && host_time.is_wanted(), CL_INVALID_VALUE)?;
    let now = clport::clock_ns();
    device_time.set(now);
    host_time.set(now);
    Ok(())
}
