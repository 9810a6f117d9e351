//! An open Vulkan device and its memory allocator. Everything made from it keeps it alive.

use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::{khr, vk};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationSizes, MemoryLocation};
use parking_lot::Mutex;

use crate::{Adapter, Capabilities, DeviceInfo, Result, Sampler};

const MIB: u64 = 1 << 20;

pub struct Device {
    pub(crate) adapter: Adapter,
    pub(crate) raw: ash::Device,
    pub(crate) push_descriptor: khr::push_descriptor::Device,
    pub(crate) samplers: Mutex<HashMap<(Sampler, bool), vk::Sampler>>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
}

impl Device {
    pub(crate) fn open(adapter: &Adapter) -> Result<Arc<Self>> {
        let raw = adapter.features.clone().create_device(
            adapter.instance,
            adapter.physical,
            adapter.queue_family,
        )?;
        // Blocks start small, since pinning host memory is slow and short programs need little.
        let sizes = AllocationSizes::new(16 * MIB, 4 * MIB)
            .with_max_device_memblock_size(256 * MIB)
            .with_max_host_memblock_size(32 * MIB);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: adapter.instance.clone(),
            device: raw.clone(),
            physical_device: adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: sizes,
        })?;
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

    pub(crate) fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        Ok(self.allocator.lock().allocate(&request)?)
    }

    pub(crate) fn free(&self, allocation: &mut Allocation) {
        let freed = self.allocator.lock().free(std::mem::take(allocation));
        debug_assert!(freed.is_ok(), "the allocation came from this allocator");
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
