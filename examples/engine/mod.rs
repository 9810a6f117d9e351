//! A small stand-in for an engine, in ash alone: a device, buffers that the host can reach, and command buffers.
//!
//! It is written to be short. Its functions trust their callers, and an error leaks what was half made.

use std::error::Error;
use std::sync::{Arc, Mutex};

use ash::vk;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Gpu {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue_family: u32,
    pub queue: Arc<Mutex<vk::Queue>>,
    allocations: Mutex<Vec<(vk::Buffer, vk::DeviceMemory)>>,
    _loader: ash::Entry,
}

/// It lives as long as its [`Gpu`].
pub struct HostBuffer {
    pub raw: vk::Buffer,
    pub info: vk::BufferCreateInfo<'static>,
    bytes: *mut u8,
}

/// Calls `work` with the description of a device that has the features which clport needs.
pub fn with_device_info<T>(queue_family: u32, work: impl FnOnce(&vk::DeviceCreateInfo) -> T) -> T {
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let core = vk::PhysicalDeviceFeatures::default()
        .shader_int16(true)
        .shader_int64(true)
        .robust_buffer_access(true)
        .shader_storage_image_write_without_format(true);
    let mut v11 = vk::PhysicalDeviceVulkan11Features::default().storage_buffer16_bit_access(true);
    let mut v12 = vk::PhysicalDeviceVulkan12Features::default()
        .shader_int8(true)
        .storage_buffer8_bit_access(true)
        .scalar_block_layout(true)
        .buffer_device_address(true)
        .timeline_semaphore(true);
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&core);
    work(&info.push_next(&mut v11).push_next(&mut v12))
}

impl Gpu {
    /// Opens the first device.
    pub fn open() -> Result<Arc<Self>> {
        // SAFETY: every structure is complete, and `drop` destroys what is made.
        unsafe {
            let loader = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = loader.create_instance(&info, None)?;
            let physical =
                *instance.enumerate_physical_devices()?.first().ok_or("there is no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let computes =
                |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::COMPUTE);
            let queue_family = families.iter().position(computes).ok_or("no queue can compute")? as u32;
            let device = with_device_info(queue_family, |info| instance.create_device(physical, info, None))?;
            let queue = Arc::new(Mutex::new(device.get_device_queue(queue_family, 0)));
            let allocations = Mutex::default();
            Ok(Arc::new(Self {
                instance,
                physical,
                device,
                queue_family,
                queue,
                allocations,
                _loader: loader,
            }))
        }
    }

    /// A buffer that holds `contents`, and zeros up to a multiple of 16 bytes.
    pub fn buffer(&self, usage: vk::BufferUsageFlags, contents: &[u8]) -> Result<HostBuffer> {
        let size = contents.len().max(1).next_multiple_of(16);
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the buffer gets memory of its own that meets its requirements, and the mapping has `size` bytes.
        unsafe {
            let raw = self.device.create_buffer(&info, None)?;
            let needs = self.device.get_buffer_memory_requirements(raw);
            let types = self.instance.get_physical_device_memory_properties(self.physical).memory_types;
            let suits = |&index: &u32| {
                let flags = types[index as usize].property_flags;
                needs.memory_type_bits >> index & 1 == 1
                    && flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT)
            };
            let mut flags =
                vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let allocation = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index((0..32).find(suits).ok_or("the host can reach no memory")?)
                .push_next(&mut flags);
            let memory = self.device.allocate_memory(&allocation, None)?;
            self.allocations.lock().unwrap().push((raw, memory));
            self.device.bind_buffer_memory(raw, memory, 0)?;
            let bytes: *mut u8 =
                self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
            bytes.write_bytes(0, size);
            bytes.copy_from(contents.as_ptr(), contents.len());
            Ok(HostBuffer { raw, info, bytes })
        }
    }

    /// Lets `record` fill a command buffer, runs that, and waits.
    pub fn run<T>(&self, record: impl FnOnce(vk::CommandBuffer) -> Result<T>) -> Result<T> {
        let device = &self.device;
        // SAFETY: the queue is locked for the submission, and the pool is destroyed after the wait.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
            let pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            let result = record(commands[0]);
            self.barrier(commands[0]);
            device.end_command_buffer(commands[0])?;
            let queue = self.queue.lock().unwrap();
            device.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(*queue)?;
            device.destroy_command_pool(pool, None);
            result
        }
    }

    /// Shows what the commands so far have written to those that follow, and to the host.
    pub fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (from, to) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
        // SAFETY: `commands` comes from `run`, and is recording.
        unsafe {
            self.device.cmd_pipeline_barrier(commands, from, to, Default::default(), &[barrier], &[], &[])
        };
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: `run` leaves nothing running.
        unsafe {
            for &(buffer, memory) in self.allocations.get_mut().unwrap().iter() {
                self.device.destroy_buffer(buffer, None);
                self.device.free_memory(memory, None);
            }
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

impl HostBuffer {
    pub fn read<T: bytemuck::Pod>(&self) -> Vec<T> {
        // SAFETY: the memory is mapped, and nothing runs outside `Gpu::run`.
        bytemuck::pod_collect_to_vec(unsafe {
            std::slice::from_raw_parts(self.bytes, self.info.size as usize)
        })
    }
}
