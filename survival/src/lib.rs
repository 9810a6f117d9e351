//! A Vulkan layer that asks a test, before each call that can fail, whether it should.
//!
//! Every submission is waited for, so a device that is said to be lost has really stopped. All devices must be of
//! one driver.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

use ash::vk;

/// Gets a function's name. Any result but `SUCCESS` is returned in place of calling it.
pub type Hook = extern "C" fn(*const c_char) -> vk::Result;

/// A handle or a pointer, which the layer only passes on.
type Opaque = *const c_void;
type Function = unsafe extern "system" fn();

static HOOK: OnceLock<Hook> = OnceLock::new();
static NEXT_FOR_INSTANCE: OnceLock<(vk::Instance, vk::PFN_vkGetInstanceProcAddr)> = OnceLock::new();
static NEXT_FOR_DEVICE: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();
static QUEUE_WAIT_IDLE: OnceLock<vk::PFN_vkQueueWaitIdle> = OnceLock::new();

#[unsafe(no_mangle)]
extern "C" fn set_hook(hook: Hook) {
    HOOK.get_or_init(|| hook);
}

/// Defines `wrapper`, which gives the stand-in for a device's function, given the next layer's.
macro_rules! fallible {
    ($($name:literal($($argument:ident: $type:ty),*) $(then $after:expr)?;)*) => {
        fn wrapper(name: &CStr, next: Function) -> Function {
            $(if name == $name {
                type Typed = unsafe extern "system" fn($($type),*) -> vk::Result;
                static NEXT: OnceLock<Typed> = OnceLock::new();
                unsafe extern "system" fn stand_in($($argument: $type),*) -> vk::Result {
                    HOOK.wait()($name.as_ptr()).result()
                        // SAFETY: the caller's arguments are valid for this function.
                        .and_then(|()| unsafe { NEXT.wait()($($argument),*) }.result())
                        // SAFETY: the caller guards the queue.
                        $(.and_then(|()| unsafe { $after }.result()))?
                        .err().unwrap_or(vk::Result::SUCCESS)
                }
                // SAFETY: this is the type of the function with that name.
                return unsafe {
                    NEXT.get_or_init(|| transmute::<Function, Typed>(next));
                    transmute::<Typed, Function>(stand_in)
                };
            })*
            next
        }
    };
    ($($create:literal),*; $($others:tt)*) => {
        fallible!($($create(device: Opaque, info: Opaque, allocator: Opaque, made: Opaque);)* $($others)*);
    };
}

fallible! {
    c"vkAllocateMemory", c"vkCreateBuffer", c"vkCreateBufferView", c"vkCreateCommandPool", c"vkCreateDescriptorPool",
    c"vkCreateDescriptorSetLayout", c"vkCreateImage", c"vkCreateImageView", c"vkCreatePipelineCache",
    c"vkCreatePipelineLayout", c"vkCreateQueryPool", c"vkCreateSampler", c"vkCreateSemaphore", c"vkCreateShaderModule";
    c"vkAllocateCommandBuffers"(device: Opaque, info: Opaque, made: Opaque);
    c"vkAllocateDescriptorSets"(device: Opaque, info: Opaque, made: Opaque);
    c"vkBeginCommandBuffer"(commands: Opaque, info: Opaque);
    c"vkBindBufferMemory"(device: Opaque, buffer: u64, memory: u64, offset: u64);
    c"vkBindImageMemory"(device: Opaque, image: u64, memory: u64, offset: u64);
    c"vkCreateComputePipelines"(device: Opaque, cache: u64, count: u32, infos: Opaque, allocator: Opaque, made: Opaque);
    c"vkEndCommandBuffer"(commands: Opaque);
    c"vkGetPipelineCacheData"(device: Opaque, cache: u64, size: Opaque, data: Opaque);
    c"vkGetQueryPoolResults"(device: Opaque, pool: u64, first: u32, count: u32, size: usize, data: Opaque, stride: u64, flags: u32);
    c"vkGetSemaphoreCounterValue"(device: Opaque, semaphore: u64, value: Opaque);
    c"vkMapMemory"(device: Opaque, memory: u64, offset: u64, size: u64, flags: u32, data: Opaque);
    c"vkQueueSubmit"(queue: vk::Queue, count: u32, infos: Opaque, fence: u64) then QUEUE_WAIT_IDLE.wait()(queue);
    c"vkResetCommandPool"(device: Opaque, pool: u64, flags: u32);
    c"vkWaitSemaphores"(device: Opaque, info: Opaque, timeout: u64);
}

/// The start of the loader's `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`.
#[repr(C)]
struct LoaderInfo {
    kind: vk::StructureType,
    next: *mut LoaderInfo,
    /// Zero if `link` is what follows.
    function: u32,
    link: *const Link,
}

#[repr(C)]
struct Link {
    next: *const Link,
    for_instance: vk::PFN_vkGetInstanceProcAddr,
    /// Only in a device's chain.
    for_device: vk::PFN_vkGetDeviceProcAddr,
}

/// Takes this layer's link out of the chain of structures that starts at `chain`.
unsafe fn take_link(chain: *const c_void, kind: vk::StructureType) -> *const Link {
    let mut info = chain.cast::<LoaderInfo>().cast_mut();
    // SAFETY: the loader puts such a structure in the chain, for each layer to advance.
    unsafe {
        while (*info).kind != kind || (*info).function != 0 {
            info = (*info).next;
        }
        let link = (*info).link;
        (*info).link = (*link).next;
        link
    }
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: the loader's arguments are valid, and the function has the type of its name.
    unsafe {
        let next = (*take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO)).for_instance;
        let create = next(vk::Instance::null(), c"vkCreateInstance".as_ptr());
        let result = transmute::<Option<Function>, vk::PFN_vkCreateInstance>(create)(info, allocator, made);
        NEXT_FOR_INSTANCE.get_or_init(|| (*made, next));
        result
    }
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: *mut vk::Device,
) -> vk::Result {
    // SAFETY: as above.
    unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
        let next = *NEXT_FOR_DEVICE.get_or_init(|| (*link).for_device);
        let create = ((*link).for_instance)(NEXT_FOR_INSTANCE.wait().0, c"vkCreateDevice".as_ptr());
        let create = transmute::<Option<Function>, vk::PFN_vkCreateDevice>(create);
        let result = create(physical, info, allocator, made);
        if result == vk::Result::SUCCESS {
            let wait = next(*made, c"vkQueueWaitIdle".as_ptr());
            QUEUE_WAIT_IDLE.get_or_init(|| transmute::<Option<Function>, vk::PFN_vkQueueWaitIdle>(wait));
        }
        result
    }
}

/// The layer's `vkGetInstanceProcAddr`.
#[unsafe(no_mangle)]
unsafe extern "system" fn instance_function(instance: vk::Instance, name: *const c_char) -> Option<Function> {
    // SAFETY: the name is a C string, and the caller gives each function the type of its name.
    unsafe {
        let ours = match CStr::from_ptr(name).to_bytes() {
            b"vkGetInstanceProcAddr" => instance_function as Opaque,
            b"vkGetDeviceProcAddr" => device_function as Opaque,
            b"vkCreateInstance" => create_instance as Opaque,
            b"vkCreateDevice" => create_device as Opaque,
            _ => return NEXT_FOR_INSTANCE.get()?.1(instance, name),
        };
        Some(transmute::<Opaque, Function>(ours))
    }
}

/// The layer's `vkGetDeviceProcAddr`.
#[unsafe(no_mangle)]
unsafe extern "system" fn device_function(device: vk::Device, name: *const c_char) -> Option<Function> {
    // SAFETY: as above.
    unsafe {
        match CStr::from_ptr(name) {
            name if name == c"vkGetDeviceProcAddr" => instance_function(vk::Instance::null(), name.as_ptr()),
            name => Some(wrapper(name, NEXT_FOR_DEVICE.get()?(device, name.as_ptr())?)),
        }
    }
}
