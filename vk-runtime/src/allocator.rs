//! Device memory: which kind a resource gets, and the reuse of large allocations.

use ash::vk;
use gpu_allocator::vulkan::{self, Allocation, AllocationCreateDesc, AllocationScheme, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use crate::{Adapter, Error, Result};

const MIB: u64 = 1 << 20;
/// How much may lie in the window, which is only 256 MiB on cards with a small BAR and which drivers need too.
const WINDOW_BYTES: u64 = 32 * MIB;
/// The driver takes milliseconds to allocate this much, and programs often free and allocate one size in turn.
const RECYCLED_BYTES: u64 = 4 * MIB;
const MAX_RECYCLED: usize = 8;
/// What waits for reuse is at most this part of the device's memory.
const RECYCLED_SHARE: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    /// The device's own memory.
    Device,
    /// The part of it that the host writes quickly and reads slowly.
    Window,
    /// Cached host memory.
    Host,
}

/// An allocation, with what was asked for.
pub(crate) struct Block {
    pub allocation: Allocation,
    pub placement: Placement,
    requirements: vk::MemoryRequirements,
    linear: bool,
}

pub(crate) struct Allocator {
    inner: vulkan::Allocator,
    window_types: u32,
    window_used: u64,
    /// The oldest first.
    recycled: Vec<Block>,
    recycled_limit: u64,
}

impl Allocator {
    pub fn new(adapter: &Adapter, device: &ash::Device) -> Result<Self> {
        // Blocks start small, since pinning host memory is slow and short programs need little.
        let allocation_sizes = AllocationSizes::new(16 * MIB, 4 * MIB)
            .with_max_device_memblock_size(256 * MIB)
            .with_max_host_memblock_size(32 * MIB);
        let inner = vulkan::Allocator::new(&AllocatorCreateDesc {
            instance: ash::Instance::clone(&adapter.instance),
            device: device.clone(),
            physical_device: adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes,
        })?;
        let recycled_limit = adapter.info.memory_bytes / RECYCLED_SHARE;
        Ok(Self {
            inner,
            window_types: adapter.window_types,
            window_used: 0,
            recycled: Vec::new(),
            recycled_limit,
        })
    }

    pub fn allocate(
        &mut self,
        requirements: vk::MemoryRequirements,
        placement: Placement,
        linear: bool,
    ) -> Result<Block> {
        let suits = |block: &Block| {
            let had = block.requirements;
            (block.placement, block.linear, had.memory_type_bits)
                == (placement, linear, requirements.memory_type_bits)
                && had.alignment >= requirements.alignment
                && (requirements.size..requirements.size + requirements.size / 4).contains(&had.size)
        };
        if let Some(at) = self.recycled.iter().rposition(suits) {
            return Ok(self.recycled.remove(at));
        }
        let mut request = AllocationCreateDesc {
            name: "",
            requirements,
            location: if placement == Placement::Host {
                MemoryLocation::GpuToCpu
            } else {
                MemoryLocation::GpuOnly
            },
            linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        if placement == Placement::Window {
            request.requirements.memory_type_bits &= self.window_types;
            if request.requirements.memory_type_bits == 0
                || self.window_used + requirements.size > WINDOW_BYTES
            {
                return Err(Error::OutOfMemory);
            }
        }
        let allocation = self.inner.allocate(&request).or_else(|_| {
            self.release_recycled(0);
            self.inner.allocate(&request)
        })?;
        self.window_used += if placement == Placement::Window { requirements.size } else { 0 };
        Ok(Block { allocation, placement, requirements, linear })
    }

    pub fn free(&mut self, block: Block) {
        if (RECYCLED_BYTES..=self.recycled_limit).contains(&block.requirements.size) {
            self.recycled.push(block);
            self.release_recycled(MAX_RECYCLED);
        } else {
            self.release(block);
        }
    }

    /// Keeps at most `count`, within the limit on their size.
    fn release_recycled(&mut self, count: usize) {
        while self.recycled.len() > count
            || self.recycled.iter().map(|block| block.requirements.size).sum::<u64>() > self.recycled_limit
        {
            let oldest = self.recycled.remove(0);
            self.release(oldest);
        }
    }

    fn release(&mut self, block: Block) {
        self.window_used -= if block.placement == Placement::Window { block.requirements.size } else { 0 };
        let freed = self.inner.free(block.allocation);
        debug_assert!(freed.is_ok(), "the allocation came from this allocator");
    }
}

impl Drop for Allocator {
    fn drop(&mut self) {
        self.release_recycled(0);
    }
}
