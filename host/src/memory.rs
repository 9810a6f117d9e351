//! Typed buffers and images. Reads and writes block; fills and copies are only queued.

use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use bytemuck::Pod;
use opencl_sys::{
    CL_FLOAT, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_RGBA, CL_TRUE, cl_image_format,
    cl_mem,
};

use crate::Device;

pub(crate) struct Memory<'d> {
    device: &'d Device,
    pub(crate) handle: cl_mem,
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner.
        let _ = unsafe { call!(self.device.table, clReleaseMemObject(self.handle)) };
    }
}

pub struct Buffer<'d, T> {
    pub(crate) memory: Memory<'d>,
    count: usize,
    element: PhantomData<T>,
}

/// A read-only 2D image of RGBA floats.
pub struct Image<'d> {
    pub(crate) memory: Memory<'d>,
}

impl Device {
    /// A buffer of `count` elements whose contents are undefined.
    pub fn buffer<T: Pod>(&self, count: usize) -> Result<Buffer<'_, T>> {
        let size = count * size_of::<T>();
        // SAFETY: the context is live and no host memory is passed.
        let handle = unsafe {
            create!(self.table, clCreateBuffer(self.context, CL_MEM_READ_WRITE, size, null_mut()))
        }?;
        Ok(Buffer { memory: Memory { device: self, handle }, count, element: PhantomData })
    }

    /// A buffer that holds a copy of `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<'_, T>> {
        let buffer = self.buffer(data.len())?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// An image that holds a copy of `pixels`, in rows of `width`.
    pub fn image(&self, pixels: &[[f32; 4]], width: usize) -> Result<Image<'_>> {
        let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_FLOAT };
        let flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
        let (height, data) = (pixels.len() / width, pixels.as_ptr().cast_mut().cast());
        // SAFETY: `pixels` holds `width` by `height` pixels of that format, which the call only reads.
        let handle = unsafe {
            create!(self.table, clCreateImage2D(self.context, flags, &format, width, height, 0, data))
        }?;
        Ok(Image { memory: Memory { device: self, handle } })
    }
}

impl<T: Pod> Buffer<'_, T> {
    /// The number of elements.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Overwrites the start of the buffer.
    pub fn write(&self, data: &[T]) -> Result<()> {
        let Memory { device, handle } = self.memory;
        let (size, from) = (size_of_val(data), data.as_ptr().cast());
        // SAFETY: the call blocks, and `from` has `size` bytes.
        unsafe {
            call!(
                device.table,
                clEnqueueWriteBuffer(device.queue, handle, CL_TRUE, 0, size, from, 0, null(), null_mut())
            )
        }
    }

    /// Reads the start of the buffer.
    pub fn read_into(&self, data: &mut [T]) -> Result<()> {
        let Memory { device, handle } = self.memory;
        let (size, to) = (size_of_val(data), data.as_mut_ptr().cast());
        // SAFETY: the call blocks, `to` has `size` bytes, and any bytes are a valid `T`.
        unsafe {
            call!(
                device.table,
                clEnqueueReadBuffer(device.queue, handle, CL_TRUE, 0, size, to, 0, null(), null_mut())
            )
        }
    }

    pub fn read(&self) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(self.count);
        self.read_into(&mut data)?;
        Ok(data)
    }

    /// Sets every byte to `byte`.
    pub fn fill_bytes(&self, byte: u8) -> Result<()> {
        let Memory { device, handle } = self.memory;
        let (size, pattern) = (self.count * size_of::<T>(), [byte; 4]);
        let (from, width) = (pattern.as_ptr().cast(), if size.is_multiple_of(4) { 4 } else { 1 });
        // SAFETY: the call copies `width` bytes of `pattern` before it returns.
        unsafe {
            call!(
                device.table,
                clEnqueueFillBuffer(device.queue, handle, from, width, 0, size, 0, null(), null_mut())
            )
        }
    }

    pub fn copy_from(&self, source: &Self) -> Result<()> {
        ensure!(self.count == source.count, "cannot copy {} elements over {}", source.count, self.count);
        let Memory { device, handle } = self.memory;
        let (from, size) = (source.memory.handle, self.count * size_of::<T>());
        // SAFETY: both handles are live.
        unsafe {
            call!(
                device.table,
                clEnqueueCopyBuffer(device.queue, from, handle, 0, 0, size, 0, null(), null_mut())
            )
        }
    }
}
