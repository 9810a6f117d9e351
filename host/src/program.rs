//! Programs, kernels and their arguments.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result};
use bytemuck::{Pod, bytes_of};
use opencl_sys::{CL_PROGRAM_BUILD_LOG, cl_kernel, cl_program};

use crate::{Buffer, Device, Image, text};

pub struct Program<'d> {
    device: &'d Device,
    handle: cl_program,
}

pub struct Kernel<'d> {
    device: &'d Device,
    handle: cl_kernel,
}

/// A `__local` argument of this many bytes.
pub struct Local(pub usize);

/// What `clSetKernelArg` takes.
pub trait Argument {
    /// The argument's size, and its address if it has a value.
    fn raw(&self) -> (usize, *const u8);
}

macro_rules! plain_arguments {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            fn raw(&self) -> (usize, *const u8) {
                (size_of::<Self>(), bytes_of(self).as_ptr())
            }
        }
    )*};
}
plain_arguments!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);

impl<T: Pod, const N: usize> Argument for [T; N] {
    fn raw(&self) -> (usize, *const u8) {
        (size_of::<Self>(), self.as_ptr().cast())
    }
}

impl Argument for Vec<u8> {
    fn raw(&self) -> (usize, *const u8) {
        (self.len(), self.as_ptr())
    }
}

impl Argument for Local {
    fn raw(&self) -> (usize, *const u8) {
        (self.0, null())
    }
}

impl<T> Argument for Buffer<'_, T> {
    fn raw(&self) -> (usize, *const u8) {
        (size_of_val(&self.memory.handle), (&raw const self.memory.handle).cast())
    }
}

impl Argument for Image<'_> {
    fn raw(&self) -> (usize, *const u8) {
        (size_of_val(&self.memory.handle), (&raw const self.memory.handle).cast())
    }
}

impl Device {
    /// Builds `source`. The error of a failed build holds its log.
    pub fn build(&self, source: &str, options: &str) -> Result<Program<'_>> {
        let source = CString::new(source)?;
        // SAFETY: the context is live, and the source ends in a NUL.
        let handle = unsafe {
            create!(self.table, clCreateProgramWithSource(self.context, 1, &mut source.as_ptr(), null()))
        }?;
        Program { device: self, handle }.build(options)
    }

    /// Like [`Self::build`], for a Kernel SPIR-V module.
    pub fn build_spirv(&self, module: &[u8], options: &str) -> Result<Program<'_>> {
        // SAFETY: the context is live, and the address and size are a slice's.
        let handle = unsafe {
            create!(self.table, clCreateProgramWithIL(self.context, module.as_ptr().cast(), module.len()))
        }?;
        Program { device: self, handle }.build(options)
    }
}

impl<'d> Program<'d> {
    fn build(self, options: &str) -> Result<Self> {
        let (Device { table, id, .. }, options) = (self.device, CString::new(options)?);
        // SAFETY: the handles are live, and the options end in a NUL.
        match unsafe { call!(table, clBuildProgram(self.handle, 1, id, options.as_ptr(), None, null_mut())) }
        {
            Ok(()) => Ok(self),
            Err(error) => Err(error.context(self.log()?)),
        }
    }

    fn log(&self) -> Result<String> {
        let Device { table, id, .. } = self.device;
        // SAFETY: the handles are live, and `text` passes a destination of `size` bytes.
        text(|size, to, size_to| unsafe {
            call!(table, clGetProgramBuildInfo(self.handle, *id, CL_PROGRAM_BUILD_LOG, size, to, size_to))
        })
    }

    /// The kernel called `name`, with its first arguments set.
    pub fn kernel(&self, name: &str, arguments: &[&dyn Argument]) -> Result<Kernel<'d>> {
        let c_name = CString::new(name)?;
        // SAFETY: the program is live, and the name ends in a NUL.
        let handle = unsafe { create!(self.device.table, clCreateKernel(self.handle, c_name.as_ptr())) }
            .with_context(|| format!("kernel {name}"))?;
        let kernel = Kernel { device: self.device, handle };
        kernel.set_from(0, arguments)?;
        Ok(kernel)
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner.
        let _ = unsafe { call!(self.device.table, clReleaseProgram(self.handle)) };
    }
}

impl Kernel<'_> {
    /// Sets the arguments numbered from `first` on.
    pub fn set_from(&self, first: u32, arguments: &[&dyn Argument]) -> Result<()> {
        for (index, argument) in (first..).zip(arguments) {
            let (size, value) = argument.raw();
            // SAFETY: `value` is null or the address of `size` bytes of `argument`.
            unsafe { call!(self.device.table, clSetKernelArg(self.handle, index, size, value.cast())) }
                .with_context(|| format!("argument {index}"))?;
        }
        Ok(())
    }

    /// Queues a launch. Without `local`, the platform picks the group size.
    pub fn launch<const N: usize>(
        &self,
        global: [usize; N],
        local: impl Into<Option<[usize; N]>>,
    ) -> Result<()> {
        let Device { table, queue, .. } = *self.device;
        let local = local.into();
        let (rank, global, local) =
            (N as u32, global.as_ptr(), local.as_ref().map_or(null(), |l| l.as_ptr()));
        // SAFETY: the handles are live, and both sizes have `rank` entries.
        unsafe {
            call!(
                table,
                clEnqueueNDRangeKernel(
                    queue,
                    self.handle,
                    rank,
                    null(),
                    global,
                    local,
                    0,
                    null(),
                    null_mut()
                )
            )
        }
    }
}

impl Drop for Kernel<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner.
        let _ = unsafe { call!(self.device.table, clReleaseKernel(self.handle)) };
    }
}
