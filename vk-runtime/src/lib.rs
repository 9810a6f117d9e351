//! Vulkan devices, memory, pipelines and command streams. It knows SPIR-V and no OpenCL C.
//!
//! # The contract
//!
//! - A [`Stream`] is the one queue of a [`Device`]. Commands take effect in the order in which they were
//!   recorded; a barrier stands only between two that conflict, so the rest overlap.
//! - A command keeps what it uses alive, so anything may be dropped at any time.
//! - Work is named by the [`Ticket`] of its batch. Waiting for a ticket submits its batch if need be.
//! - Once a submission fails or the device is lost, every wait and every later command gives that error.
//! - What a shader does is not checked, so pipelines and dispatches are `unsafe`. So are host pointers.

mod adapter;
mod allocator;
mod batch;
mod buffer;
mod code_gate;
mod copier;
mod copy;
mod device;
mod engine;
mod error;
mod features;
mod guest;
mod image;
mod inspector;
mod instance;
mod pacing;
mod pinned;
mod pipeline;
mod pitched;
mod quirks;
mod recorder;
mod stream;
mod transfer;

pub use adapter::{Adapter, DeviceInfo, DeviceKind, Driver, ImageLimits, vendor_name};
pub use batch::{Stamp, clock_ns};
pub use buffer::{BUFFER_USAGE, Buffer, Memory, Span};
pub use copy::Location;
pub use device::Device;
pub use engine::Engine;
pub use error::{Error, Result};
pub use features::{Capabilities, FloatControl};
pub use guest::{GuestRecorder, Retained};
pub use image::{
    Addressing, ChannelOrder, ChannelType, Filter, Image, ImageFormat, ImageKind, ImageShape, ImageSupport,
    Sampler, TexelView,
};
pub use inspector::{Executable, Inspector};
pub use pacing::Weight;
pub use pipeline::{Descriptor, DescriptorKind, Pipeline, PipelineSource};
pub use pitched::Pitched;
pub use quirks::Quirks;
pub use recorder::{Dispatcher, Recorder, Use};
pub use stream::{Stream, Ticket};
pub use transfer::HostBox;
