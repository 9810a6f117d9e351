//! Running inside an engine that has a Vulkan device already.
//!
//! [`Device::from_engine`] and [`Buffer::from_engine`] adopt the engine's objects, and
//! [`Kernel::record`](crate::Kernel::record) puts a launch into its command buffer. `examples/embed.rs` is a whole
//! program.

use std::sync::Arc;

pub use ash;
use ash::vk;
use bytemuck::Pod;
use clport_vk_runtime as gpu;
pub use clport_vk_runtime::{BUFFER_USAGE, Engine};

pub use crate::launch::Recorded;
use crate::{Adapter, Buffer, Device, Error, RawBuffer, Result, Settings};

impl Device {
    /// The engine's device, on which all of the library works. It fails, naming them, if features were left out that
    /// clport needs.
    ///
    /// # Safety
    ///
    /// The engine's fields must be as their descriptions say.
    pub unsafe fn from_engine(engine: Engine, settings: &Settings) -> Result<Self> {
        // SAFETY: the same contract.
        Adapter::new(unsafe { gpu::Adapter::of_engine(engine) }?, settings).open()
    }
}

impl<T: Pod> Buffer<T> {
    /// The engine's buffer, with as many elements as fit. Its usage must include [`BUFFER_USAGE`], its size be a multiple
    /// of 16, and its place in its memory a multiple of [`DeviceInfo::buffer_alignment`](crate::DeviceInfo).
    ///
    /// # Safety
    ///
    /// `buffer` must have been made on the engine's device with `info`, and be bound to memory that no other adopted
    /// buffer shares. It must live until the callbacks of [`RawBuffer::on_release`] would run.
    pub unsafe fn from_engine(
        device: &Device,
        buffer: vk::Buffer,
        info: &vk::BufferCreateInfo,
    ) -> Result<Self> {
        let adopt = || -> Result<Arc<gpu::Buffer>> {
            // SAFETY: the same contract.
            unsafe { gpu::Buffer::of_engine(device.stream().device(), buffer, info) }
                .map_err(|fault| Error::Region(format!("the engine's buffer {fault}")))
        };
        let whole = RawBuffer::adopted(device, buffer, adopt)?;
        whole.slice(0, whole.size() - whole.size() % size_of::<T>()).map(Self::of)
    }
}
