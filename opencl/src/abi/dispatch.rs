//! The table through which the ICD loader calls every entry point. See `entry` for the notation.

use std::ptr::null_mut;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::entry::{c_function, convert_and_call, create, refusal, refuse, refuse_to_create, status};
use super::exports::{extension_function, extension_function_of};
use super::{Handle, Object, Raw, Shared};
use crate::context::{self, Context};
use crate::device::{self, Device};
use crate::error::Result;
use crate::event::{self, Event};
use crate::kernel::{self, Kernel};
use crate::memory::{self, Memory, buffer, image, image_format, map, transfer};
use crate::platform;
use crate::program::{self, Program, build, il};
use crate::queue::{self, Queue};
use crate::sampler::{self, Sampler};

fn retain<T: Object>(handle: &Handle<T>) -> Result<()> {
    Handle::give(handle.share());
    Ok(())
}

fn release<T: Object>(reference: Shared<T>) -> Result<()> {
    // The destructors of a C++ program's static objects may run after the driver has shut down.
    if clport::is_exiting() {
        std::mem::forget(reference);
    }
    Ok(())
}

/// Flushes, even while events keep the queue alive.
fn release_queue(queue: Shared<Queue>) -> Result<()> {
    if !clport::is_exiting() {
        // The reference is gone whatever happens, and a failure reaches the commands' events.
        let _ = queue::flush(&queue);
    }
    release(queue)
}

extern "C" fn unload_compiler() -> cl_int {
    CL_SUCCESS
}

pub(super) static TABLE: cl_icd_dispatch = cl_icd_dispatch {
    clGetPlatformIDs: status!(platform::list, capacity list length),
    clGetPlatformInfo: status!(platform::info, platform, name, capacity value size),
    clGetExtensionFunctionAddress: Some(extension_function),
    clGetExtensionFunctionAddressForPlatform: Some(extension_function_of),
    clUnloadCompiler: Some(unload_compiler),
    clUnloadPlatformCompiler: status!(platform::unload_compiler, platform),

    clGetDeviceIDs: status!(platform::devices, platform, kinds, capacity list length),
    clGetDeviceInfo: status!(device::info, device, name, capacity value size),
    clRetainDevice: status!(device::keep, device),
    clReleaseDevice: status!(device::keep, device),
    clGetHostTimer: status!(device::host_timer, device, time),
    clGetDeviceAndHostTimer: status!(device::timers, device, device_time, host_time),

    clCreateContext: create!(context::create, properties, count devices, notify data),
    clCreateContextFromType: create!(context::create_from_type, properties, kinds, notify data),
    clRetainContext: status!(retain::<Context>, context),
    clReleaseContext: status!(release::<Context>, context),
    clGetContextInfo: status!(context::info, context, name, capacity value size),
    clSetContextDestructorCallback: status!(context::on_destroy, context, notify data),

    clCreateCommandQueue: create!(queue::create, context, device, flags),
    clCreateCommandQueueWithProperties: create!(queue::create_with_properties, context, device, properties),
    clRetainCommandQueue: status!(retain::<Queue>, queue),
    clReleaseCommandQueue: status!(release_queue, queue),
    clGetCommandQueueInfo: status!(queue::info, queue, name, capacity value size),
    clSetCommandQueueProperty: status!(queue::set_property, queue, flags, enable, old),
    clFlush: status!(queue::flush, queue),
    clFinish: status!(queue::finish, queue),
    clEnqueueMarker: status!(queue::marker_for_all, queue, event),
    clEnqueueBarrier: status!(queue::barrier_for_all, queue),
    clEnqueueWaitForEvents: status!(queue::wait_for_events, queue, count events),
    clEnqueueMarkerWithWaitList: status!(queue::marker, queue, count after event),
    clEnqueueBarrierWithWaitList: status!(queue::barrier, queue, count after event),

    clCreateBuffer: create!(buffer::create, context, flags, size, host),
    clCreateBufferWithProperties: create!(
        buffer::create_with_properties,
        context,
        properties,
        flags,
        size,
        host
    ),
    clCreateSubBuffer: create!(buffer::create_part, buffer, flags, kind region),
    clCreateImage: create!(image::create, context, flags, format, description, host),
    clCreateImageWithProperties: create!(
        image::create_with_properties,
        context,
        properties,
        flags,
        format,
        description,
        host
    ),
    clCreateImage2D: create!(image::create_2d, context, flags, format, width height pitch, host),
    clCreateImage3D: create!(image::create_3d, context, flags, format, width height depth row slice, host),
    clGetSupportedImageFormats: status!(image_format::supported, context, flags, kind, capacity list length),
    clRetainMemObject: status!(retain::<Memory>, memory),
    clReleaseMemObject: status!(release::<Memory>, memory),
    clGetMemObjectInfo: status!(memory::info, memory, name, capacity value size),
    clGetImageInfo: status!(image::info, image, name, capacity value size),
    clSetMemObjectDestructorCallback: status!(memory::on_destroy, memory, notify data),

    clEnqueueReadBuffer: status!(transfer::buffer_with_host, queue, buffer, block, offset, size, to, n after event),
    clEnqueueWriteBuffer: status!(transfer::buffer_with_host, queue, buffer, block, offset, size, from, n after event),
    clEnqueueReadBufferRect: status!(transfer::rectangle_with_host,
        queue, buffer, block, origin host_origin region row slice host_row host_slice, to, n after event),
    clEnqueueWriteBufferRect: status!(transfer::rectangle_with_host,
        queue, buffer, block, origin host_origin region row slice host_row host_slice, from, n after event),
    clEnqueueReadImage: status!(transfer::image_with_host, queue, image, block, origin region, row slice, to, n after event),
    clEnqueueWriteImage: status!(transfer::image_with_host, queue, image, block, origin region, row slice, from, n after event),
    clEnqueueCopyBuffer: status!(transfer::copy_buffer, queue, from, to, from_at, to_at, size, n after event),
    clEnqueueCopyBufferRect: status!(transfer::copy_rectangle,
        queue, from, to, from_at to_at region from_row from_slice to_row to_slice, n after event),
    clEnqueueCopyImage: status!(transfer::copy_image, queue, from, to, from_at, to_at region, n after event),
    clEnqueueCopyImageToBuffer: status!(transfer::copy_image_to_buffer, queue, from, to, origin region, offset, n after event),
    clEnqueueCopyBufferToImage: status!(transfer::copy_buffer_to_image, queue, from, to, offset, origin region, n after event),
    clEnqueueFillBuffer: status!(transfer::fill_buffer, queue, buffer, pattern bytes, offset, size, n after event),
    clEnqueueFillImage: status!(transfer::fill_image, queue, image, color, origin region, n after event),
    clEnqueueMigrateMemObjects: status!(transfer::migrate, queue, count objects, flags, n after event),
    clEnqueueMapBuffer: create!(map::buffer, queue, buffer, block flags, offset, size, n after event),
    clEnqueueMapImage: create!(map::image, queue, image, block flags, origin region, row, slice, n after event),
    clEnqueueUnmapMemObject: status!(map::unmap, queue, memory, pointer, n after event),

    clCreateSampler: create!(sampler::create, context, normalized, addressing, filter),
    clCreateSamplerWithProperties: create!(sampler::create_with_properties, context, properties),
    clRetainSampler: status!(retain::<Sampler>, sampler),
    clReleaseSampler: status!(release::<Sampler>, sampler),
    clGetSamplerInfo: status!(sampler::info, sampler, name, capacity value size),

    clCreateProgramWithSource: create!(program::from_source, context, count strings lengths),
    clCreateProgramWithBinary: create!(program::from_binaries, context, count devices lengths binaries codes),
    clCreateProgramWithIL: create!(il::create, context, module size),
    clSetProgramSpecializationConstant: status!(il::set_constant, program, id, size value),
    clRetainProgram: status!(retain::<Program>, program),
    clReleaseProgram: status!(release::<Program>, program),
    clBuildProgram: status!(build::build, program, count devices, options, notify data),
    clCompileProgram: status!(build::compile, program, count devices, options, n headers names, notify data),
    clLinkProgram: create!(build::link, context, count devices, options, n inputs, notify data),
    clGetProgramInfo: status!(program::info, program, name, capacity value size),
    clGetProgramBuildInfo: status!(program::build_info, program, device, name, capacity value size),

    clCreateKernel: create!(kernel::create, program, name),
    clCreateKernelsInProgram: status!(kernel::create_all, program, capacity list length),
    clCloneKernel: create!(kernel::clone, kernel),
    clRetainKernel: status!(retain::<Kernel>, kernel),
    clReleaseKernel: status!(release::<Kernel>, kernel),
    clGetKernelInfo: status!(kernel::info, kernel, name, capacity value size),
    clGetKernelArgInfo: status!(kernel::argument_info, kernel, index, name, capacity value size),
    clGetKernelWorkGroupInfo: status!(kernel::group_info, kernel, device, name, capacity value size),
    clGetKernelSubGroupInfo: status!(kernel::sub_group_info, kernel, device, name, bytes input, capacity value size),
    clGetKernelSubGroupInfoKHR: status!(kernel::sub_group_info, kernel, device, name, bytes input, capacity value size),
    clSetKernelArg: status!(kernel::set_argument, kernel, index, size, value),
    clEnqueueNDRangeKernel: status!(kernel::launch, queue, kernel, dimensions offset global local, n after event),
    clEnqueueTask: status!(kernel::launch_task, queue, kernel, n after event),

    clCreateUserEvent: create!(event::create, context),
    clSetUserEventStatus: status!(event::set_status, event, status),
    clRetainEvent: status!(retain::<Event>, event),
    clReleaseEvent: status!(release::<Event>, event),
    clWaitForEvents: status!(event::wait, count events),
    clSetEventCallback: status!(event::on_status, event, status, notify data),
    clGetEventInfo: status!(event::info, event, name, capacity value size),
    clGetEventProfilingInfo: status!(event::profiling_info, event, name, capacity value size),

    // Optional features that are absent, with the answers that the specification prescribes.
    clCreateSubDevices: refuse!(CL_INVALID_VALUE, Device, b c d e),
    clCreateProgramWithBuiltInKernels: refuse_to_create!(CL_INVALID_VALUE, Context, b c d),
    clEnqueueNativeKernel: refuse!(CL_INVALID_OPERATION, Queue, b c d e f g h i j),
    clSetDefaultDeviceCommandQueue: refuse!(CL_INVALID_OPERATION, Context, b c),
    clCreatePipe: refuse_to_create!(CL_INVALID_OPERATION, Context, b c d e),
    clGetPipeInfo: refuse!(CL_INVALID_MEM_OBJECT, Memory, b c d e),
    clSVMAlloc: Some(c_function!(|_a, _b, _c, _d| null_mut())),
    clSVMFree: Some(c_function!(|_a, _b| ())),
    clEnqueueSVMFree: refuse!(CL_INVALID_OPERATION, Queue, b c d e f g h),
    clEnqueueSVMMemcpy: refuse!(CL_INVALID_OPERATION, Queue, b c d e f g h),
    clEnqueueSVMMemFill: refuse!(CL_INVALID_OPERATION, Queue, b c d e f g h),
    clEnqueueSVMMap: refuse!(CL_INVALID_OPERATION, Queue, b c d e f g h),
    clEnqueueSVMUnmap: refuse!(CL_INVALID_OPERATION, Queue, b c d e),
    clEnqueueSVMMigrateMem: refuse!(CL_INVALID_OPERATION, Queue, b c d e f g h),
    clSetKernelArgSVMPointer: refuse!(CL_INVALID_OPERATION, Kernel, b c),
    clSetKernelExecInfo: refuse!(CL_INVALID_OPERATION, Kernel, b c d),
    clSetProgramReleaseCallback: refuse!(CL_INVALID_OPERATION, Program, b c),

    // Extensions that are absent. Loaders export these, and call them without asking.
    clCreateSubDevicesEXT: refuse!(CL_INVALID_VALUE, Device, b c d e),
    clRetainDeviceEXT: status!(device::keep, device),
    clReleaseDeviceEXT: status!(device::keep, device),
    clGetGLContextInfoKHR: Some(c_function!(|_a, _b, _c, _d, _e| CL_INVALID_OPERATION)),
    clCreateFromGLBuffer: refuse_to_create!(CL_INVALID_CONTEXT, Context, b c),
    clCreateFromGLTexture: refuse_to_create!(CL_INVALID_CONTEXT, Context, b c d e),
    clCreateFromGLTexture2D: refuse_to_create!(CL_INVALID_CONTEXT, Context, b c d e),
    clCreateFromGLTexture3D: refuse_to_create!(CL_INVALID_CONTEXT, Context, b c d e),
    clCreateFromGLRenderbuffer: refuse_to_create!(CL_INVALID_CONTEXT, Context, b c),
    clCreateEventFromGLsyncKHR: refuse_to_create!(CL_INVALID_CONTEXT, Context, b),
    clGetGLObjectInfo: refuse!(CL_INVALID_GL_OBJECT, Memory, b c),
    clGetGLTextureInfo: refuse!(CL_INVALID_GL_OBJECT, Memory, b c d e),
    clEnqueueAcquireGLObjects: refuse!(CL_INVALID_CONTEXT, Queue, b c d e f),
    clEnqueueReleaseGLObjects: refuse!(CL_INVALID_CONTEXT, Queue, b c d e f),
    clCreateFromEGLImageKHR: refuse_to_create!(CL_INVALID_OPERATION, Context, b c d e),
    clCreateEventFromEGLSyncKHR: refuse_to_create!(CL_INVALID_OPERATION, Context, b c),
    clEnqueueAcquireEGLObjectsKHR: refuse!(CL_INVALID_OPERATION, Queue, b c d e f),
    clEnqueueReleaseEGLObjectsKHR: refuse!(CL_INVALID_OPERATION, Queue, b c d e f),

    // SAFETY: the rest are optional pointers: Direct3D's, which no loader exports, and later versions'.
    ..unsafe { std::mem::zeroed() }
};
