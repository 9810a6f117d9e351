//! An open Vulkan device and its memory allocator. Everything made from it keeps it alive.

use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::sync::{Arc, MutexGuard, PoisonError};

use ash::{khr, vk};
use parking_lot::Mutex;

use crate::allocator::{Allocator, Block};
use crate::code_gate::CodeGate;
use crate::{Adapter, Capabilities, DeviceInfo, Result, Sampler};

pub struct Device {
    pub(crate) adapter: Adapter,
    pub(crate) raw: ash::Device,
    pub(crate) push_descriptor: khr::push_descriptor::Device,
    pub(crate) samplers: Mutex<HashMap<(Sampler, bool), vk::Sampler>>,
    pub(crate) allocator: ManuallyDrop<Mutex<Allocator>>,
    pub(crate) code_gate: CodeGate,
    queue: Arc<std::sync::Mutex<vk::Queue>>,
}

impl Device {
    pub(crate) fn open(adapter: &Adapter) -> Result<Arc<Self>> {
        let Adapter { instance, physical, queue_family, .. } = adapter;
        let raw = match &adapter.loan {
            Some(loan) => loan.device.clone(),
            None => adapter.features.clone().create_device(instance, *physical, *queue_family)?,
        };
        // SAFETY: the device was made with this queue.
        let own_queue = || Arc::new(unsafe { raw.get_device_queue(*queue_family, 0) }.into());
        let queue = adapter.loan.as_ref().map_or_else(own_queue, |loan| loan.queue.clone());
        let allocator = Allocator::new(adapter, &raw)?;
        Ok(Arc::new(Self {
            adapter: adapter.clone(),
            push_descriptor: khr::push_descriptor::Device::new(instance, &raw),
            raw,
            samplers: Mutex::default(),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            code_gate: CodeGate::default(),
            queue,
        }))
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.adapter.info
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.adapter.capabilities
    }

    /// Its one queue. An engine shares the lock.
    pub(crate) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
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
            if self.adapter.loan.is_none() {
                self.raw.destroy_device(None);
            }
        }
    }
}
