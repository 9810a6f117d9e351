//! An open Vulkan device and its memory allocator. Everything made from it keeps it alive.

use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::{khr, vk};
use parking_lot::Mutex;

use crate::allocator::{Allocator, Block};
use crate::{Adapter, Capabilities, DeviceInfo, Result, Sampler};

pub struct Device {
    pub(crate) adapter: Adapter,
    pub(crate) raw: ash::Device,
    pub(crate) push_descriptor: khr::push_descriptor::Device,
    pub(crate) samplers: Mutex<HashMap<(Sampler, bool), vk::Sampler>>,
    pub(crate) allocator: ManuallyDrop<Mutex<Allocator>>,
}

impl Device {
    pub(crate) fn open(adapter: &Adapter) -> Result<Arc<Self>> {
        let raw = adapter.features.clone().create_device(
            adapter.instance,
            adapter.physical,
            adapter.queue_family,
        )?;
        let allocator = Allocator::new(adapter, &raw)?;
        Ok(Arc::new(Self {
            adapter: adapter.clone(),
            push_descriptor: khr::push_descriptor::Device::new(adapter.instance, &raw),
            raw,
            samplers: Mutex::default(),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
        }))
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.adapter.info
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.adapter.capabilities
    }

    pub(crate) fn free(&self, block: Option<Block>) {
        if let Some(block) = block {
            self.allocator.lock().free(block);
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: streams and resources hold the device, so all of them are gone and nothing is running.
        unsafe {
            for &sampler in self.samplers.get_mut().values() {
                self.raw.destroy_sampler(sampler, None);
            }
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
