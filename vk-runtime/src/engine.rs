//! A device and buffers that another program made. clport uses them and never destroys them.

use std::any::Any;
use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use ash::vk;

use crate::buffer::PADDING;
use crate::features::Features;
use crate::{Adapter, BUFFER_USAGE, Buffer, Device, Error, Result};

/// A Vulkan device that the caller has made.
pub struct Engine<'a> {
    /// Made for Vulkan 1.2 or later.
    pub instance: &'a ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: &'a ash::Device,
    /// What `device` was made with, which tells the features and extensions that may be used.
    pub created_with: &'a vk::DeviceCreateInfo<'a>,
    /// The family of `queue`, which must be able to compute.
    pub queue_family: u32,
    /// clport holds the lock while it submits, which it may do on any thread. The engine must do likewise.
    pub queue: Arc<Mutex<vk::Queue>>,
    /// Whatever keeps the device, the instance and the loader alive. It is dropped, on any thread, once clport has
    /// destroyed all that it made.
    pub owner: Arc<dyn Any + Send + Sync>,
}

/// What an adapter keeps of an [`Engine`].
pub(crate) struct Loan {
    pub device: ash::Device,
    pub queue: Arc<Mutex<vk::Queue>>,
    _owner: Arc<dyn Any + Send + Sync>,
}

impl Adapter {
    /// An adapter that opens as the engine's device.
    ///
    /// # Safety
    ///
    /// The engine's fields must be as their descriptions say.
    pub unsafe fn of_engine(engine: Engine) -> Result<Self> {
        let Engine { instance, physical_device, device, created_with, queue_family, queue, owner } = engine;
        // SAFETY: the caller vouches for the structure and its chain.
        let enabled = (unsafe { enabled_features(created_with) }, queue_family);
        let adapter = Self::describe(&Arc::new(instance.clone()), physical_device, Some(enabled))
            .map_err(|refusal| Error::NoDevice(format!("as the engine made it, {refusal}")))?;
        Ok(Self { loan: Some(Arc::new(Loan { device: device.clone(), queue, _owner: owner })), ..adapter })
    }
}

/// `info` must be valid, with all that it points to.
unsafe fn enabled_features(info: &vk::DeviceCreateInfo) -> Features {
    let is_enabled = |name: &CStr| {
        // SAFETY: the list has this many strings.
        let at = |index| unsafe { CStr::from_ptr(*info.pp_enabled_extension_names.add(index)) };
        (0..info.enabled_extension_count as usize).any(|index| at(index) == name)
    };
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let all = chained::<vk::PhysicalDeviceFeatures2>(info);
        let core = info.p_enabled_features.as_ref().unwrap_or(&all.features);
        Features::among(core, &chained(info), &chained(info), &chained(info), is_enabled)
    }
}

/// The structure of this type in `info`'s chain, which must be valid, or else one that enables nothing.
unsafe fn chained<T: vk::TaggedStructure + Copy + Default>(info: &vk::DeviceCreateInfo) -> T {
    // SAFETY: each link starts as a `BaseInStructure` does, and its tag tells its type.
    unsafe {
        let first = info.p_next.cast::<vk::BaseInStructure>();
        std::iter::successors(Some(first), |link| Some(link.as_ref()?.p_next))
            .find(|link| link.as_ref().is_some_and(|link| link.s_type == T::STRUCTURE_TYPE))
            .map_or_else(T::default, |link| *link.cast())
    }
}

impl Buffer {
    /// The engine's buffer, or why it will not do.
    ///
    /// # Safety
    ///
    /// `raw` must have been made on `device` with `info`, be bound to memory, and outlive the result.
    pub unsafe fn of_engine(
        device: &Arc<Device>,
        raw: vk::Buffer,
        info: &vk::BufferCreateInfo,
    ) -> Result<Arc<Self>, String> {
        if !info.usage.contains(BUFFER_USAGE) {
            return Err(format!("lacks the usage {:?}", BUFFER_USAGE & !info.usage));
        }
        if !info.size.is_multiple_of(PADDING) {
            return Err(format!("has {} bytes, which is not a multiple of {PADDING}", info.size));
        }
        // SAFETY: the caller vouches for the buffer, whose usage allows an address.
        let buffer = Arc::new(unsafe { Self::borrowed(device, raw, info.size) });
        let alignment = device.info().buffer_alignment as u64;
        if !buffer.whole().address().is_multiple_of(alignment) {
            return Err(format!("must lie at a multiple of {alignment} bytes in its memory"));
        }
        Ok(buffer)
    }
}
