//! How to bind and launch a compiled kernel. Exported modules carry these types as JSON.

use clport_ir::{ImageQuery, KernelSignature};
use serde::{Deserialize, Serialize};

/// The specialization constants that give the group's size, if [`KernelLayout::group_size`] does not.
pub const GROUP_SIZE_CONSTANTS: [u32; 3] = [0, 1, 2];

/// The specialization constant that gives the size in bytes of the [`LocalPool`].
pub const LOCAL_POOL_CONSTANT: u32 = 3;

/// The value that a kernel stores in [`Resource::Status`] when the driver cut one of its loops short.
pub const STATUS_LOOP_CAP: u32 = 1;

/// One entry point, which has the kernel's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelLayout {
    /// The group size, if the code has it built in.
    pub group_size: Option<[u32; 3]>,
    /// Descriptor set 0: each entry's position is its binding number.
    pub bindings: Vec<Binding>,
    pub push_constants: ParameterBlock,
    /// The contents of [`Resource::Parameters`].
    pub parameter_buffer: ParameterBlock,
    /// What the kernel may do to each argument's memory, whether through a descriptor or an address.
    pub argument_usage: Vec<Usage>,
    /// Local memory in bytes, not counting the pool.
    pub local_bytes: u32,
    pub local_pool: Option<LocalPool>,
    /// Private memory in bytes that could not be kept in registers.
    pub private_bytes: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub read: bool,
    pub written: bool,
}

impl Usage {
    pub(crate) fn add(&mut self, other: Self) {
        self.read |= other.read;
        self.written |= other.written;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub resource: Resource,
    pub descriptor: Descriptor,
    pub written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Descriptor {
    StorageBuffer,
    UniformBuffer,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    /// The buffer or image argument with this index. For a null buffer, bind any buffer.
    Argument(u16),
    /// A buffer that holds the program's [`ProgramData`].
    ProgramData,
    /// A buffer that holds [`KernelLayout::parameter_buffer`].
    Parameters,
    /// A buffer in the format of [`clport_ir::printf`].
    Printf,
    /// A buffer of one 32-bit word, zero before the launch. See [`STATUS_LOOP_CAP`] and [`crate::status_words`].
    Status,
    /// A sampler with these OpenCL sampler bits, whose border suits integer or float images.
    Sampler { bits: u32, integer: bool },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParameterBlock {
    /// A multiple of 4.
    pub bytes: u32,
    pub fields: Vec<ParameterField>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParameterField {
    pub offset: u32,
    /// The low bytes of the parameter's little-endian value go here.
    pub bytes: u32,
    pub parameter: Parameter,
}

/// A value that the host provides for each dispatch. A number in brackets is a dimension or an argument's index.
///
/// A launch may go out as several dispatches, each of a box of its groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parameter {
    /// The bytes of a by-value argument from `start` on, with zeros past its end.
    ArgumentBytes {
        argument: u16,
        start: u32,
    },
    /// The device address of a buffer, or 0 if it is null.
    Address(Resource),
    /// The size of a buffer in bytes, or 0 if it is null.
    Size(Resource),
    /// Where a `local` argument starts in the [`LocalPool`], in bytes.
    LocalOffset(u16),
    Image(u16, ImageQuery),
    /// The global id, offset included, of the dispatch's first work-item.
    FirstGlobalId(u8),
    /// The id of the dispatch's first group.
    FirstGroup(u8),
    /// The launch's number of groups.
    GroupCount(u8),
    GlobalSize(u8),
    GlobalOffset(u8),
    /// The group size that was asked for, which the last group of a non-uniform launch falls short of.
    EnqueuedGroupSize(u8),
    Dimensions,
    /// Zero. It hides a constant from the driver's optimizer.
    Zero,
}

/// The local memory that holds the `local` arguments whose sizes the code does not know.
///
/// Place each after `reserved_bytes`, at a multiple of its alignment and of 16, and pass its
/// [`Parameter::LocalOffset`]. Give the total, as a multiple of 16, in [`LOCAL_POOL_CONSTANT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalPool {
    pub reserved_bytes: u32,
}

/// The program-scope variables, tables and strings of a program, shared by its kernels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProgramData {
    pub bytes: Vec<u8>,
    /// The offsets of 8-byte fields to which the buffer's device address must be added.
    pub relocations: Vec<u32>,
    /// Whether it has variables that kernels may change.
    pub mutable: bool,
}

/// What an exported module says about itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reflection {
    pub version: u32,
    pub kernels: Vec<ReflectedKernel>,
    pub data: ProgramData,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReflectedKernel {
    pub signature: KernelSignature,
    pub layout: KernelLayout,
}
