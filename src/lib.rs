//! Runs OpenCL C kernels on any Vulkan device.
//!
//! ```
//! const SOURCE: &str = "kernel void saxpy(float a, global const float *x, global float *y) {
//!     size_t i = get_global_id(0);
//!     y[i] += a * x[i];
//! }";
//!
//! let device = clport::Device::open()?;
//! let saxpy = device.build(SOURCE, "")?.kernel("saxpy")?;
//! let x = device.buffer_from(&[1.0f32, 2.0, 3.0])?;
//! let y = device.buffer::<f32>(3)?;
//! saxpy.launch(3, &clport::args![2.0f32, &x, &y])?;
//! assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
//! # Ok::<(), clport::Error>(())
//! ```
//!
//! Every handle is cheap to clone, may be used from any thread, and may be dropped while work is in flight. A
//! [`Program`] belongs to one [`Device`]; buffers and images move by themselves to the device that uses them.

mod amd;
mod cache;
mod device;
mod dump;
pub mod embed;
mod error;
mod launch;
mod memory;
mod program;
mod queue;
mod settings;
mod target;
mod threads;

pub use amd::AmdChip;
pub use clport_frontend::{BuildOptions, specialization_constants};
pub use clport_ir as ir;
pub use clport_spirv_emit as emit;
pub use clport_spirv_emit::BadAccess;
pub use clport_vk_runtime::{
    Addressing, ChannelOrder, ChannelType, DeviceInfo, DeviceKind, Driver, Executable, Filter, ImageFormat,
    ImageKind, ImageLimits, ImageShape, Pitched, Quirks, Sampler, clock_ns, vendor_name,
};
pub use device::{Adapter, Device};
pub use error::{ArgumentProblem, Error, RangeProblem, Result};
pub use half::f16;
pub use launch::{
    Arg, AssumedLaunch, Inspection, Inspector, Kernel, KernelResources, NdRange, PRINTF_BUFFER_BYTES, Sizes,
    Value,
};
pub use memory::{Access, Buffer, Color, Image, Mapping, Place, RawBuffer};
pub use program::{Exported, Portable, Program, ProgramKind, Source, export};
pub use queue::{Event, Queue, QueueOptions, Status, Times, UserEvent};
pub use settings::{Setting, Settings, Specialization};
pub use threads::is_exiting;

/// Makes a handle around an `Arc` compare by identity and print as its type's name.
macro_rules! handle {
    ($name:ident, $field:tt) => {
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                std::sync::Arc::ptr_eq(&self.$field, &other.$field)
            }
        }

        impl Eq for $name {}

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, "{}({:p})", stringify!($name), self.$field)
            }
        }
    };
}
use handle;
