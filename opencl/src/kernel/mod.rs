//! Kernels: making them, and what the queries say of them.

mod launch;
mod sub_groups;

use std::ffi::CStr;
use std::sync::atomic::Ordering;

use clport::ir::{ArgumentKind, ImageAccess, KernelSignature};
use opencl_sys::*;
use parking_lot::Mutex;

use self::launch::Slot;
pub use self::launch::{launch, launch_task, set_argument};
pub use self::sub_groups::sub_group_info;
use crate::abi::{Handle, Object, OutList, Query, Raw, Shared};
use crate::device::Device;
use crate::error::{Code, Result, require};
use crate::program::Program;

pub struct Kernel {
    /// One for each of the program's devices that it has been built for; never empty.
    built: Vec<(Shared<Device>, clport::Kernel)>,
    arguments: Mutex<Vec<Slot>>,
    program: Shared<Program>,
}

impl Object for Kernel {
    const INVALID: cl_int = CL_INVALID_KERNEL;
}

impl Kernel {
    fn new(
        program: Shared<Program>,
        built: Vec<(Shared<Device>, clport::Kernel)>,
        arguments: Vec<Slot>,
    ) -> Shared<Self> {
        program.attached_kernels.fetch_add(1, Ordering::Relaxed);
        Handle::new(Self { built, arguments: Mutex::new(arguments), program })
    }

    fn named(program: &Handle<Program>, name: &str) -> Result<Shared<Self>> {
        let mut built = Vec::new();
        for (device, executable) in program.devices.iter().zip(program.executables()?) {
            if let Some(executable) = executable {
                built.push((device.clone(), executable.kernel(name)?));
            }
        }
        let kinds = |index: usize| built[index].1.signature().arguments.iter().map(|argument| argument.kind);
        require((1..built.len()).all(|index| kinds(index).eq(kinds(0))), CL_INVALID_KERNEL_DEFINITION)?;
        let arguments = vec![Slot::Unset; kinds(0).len()];
        Ok(Self::new(program.share(), built, arguments))
    }

    fn signature(&self) -> &KernelSignature {
        self.built[0].1.signature()
    }

    fn on(&self, device: &Handle<Device>) -> Result<&clport::Kernel> {
        let found = self.built.iter().find(|(own, _)| **own == *device);
        found.map(|(_, kernel)| kernel).ok_or(Code(CL_INVALID_PROGRAM_EXECUTABLE))
    }

    /// A query may leave the device out if there is only one.
    fn for_query(&self, device: Option<&Handle<Device>>) -> Result<(&Device, &clport::Kernel)> {
        let is_meant = |own: &Handle<Device>| device.map_or(self.built.len() == 1, |device| device == own);
        let (device, built) =
            self.built.iter().find(|(own, _)| is_meant(own)).ok_or(Code(CL_INVALID_DEVICE))?;
        Ok((device, built))
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.attached_kernels.fetch_sub(1, Ordering::Relaxed);
    }
}

pub fn create(program: &Handle<Program>, name: Option<&CStr>) -> Result<Shared<Kernel>> {
    Kernel::named(program, &name.ok_or(Code(CL_INVALID_VALUE))?.to_string_lossy())
}

pub fn create_all(program: &Handle<Program>, list: OutList<Raw>) -> Result<()> {
    let kernels: Vec<_> =
        program.kernel_names()?.iter().filter_map(|name| Kernel::named(program, name).ok()).collect();
    require(!list.would_cut(kernels.len()), CL_INVALID_VALUE)?;
    list.set(kernels.into_iter().map(Handle::give));
    Ok(())
}

pub fn clone(kernel: &Handle<Kernel>) -> Result<Shared<Kernel>> {
    Ok(Kernel::new(kernel.program.clone(), kernel.built.clone(), kernel.arguments.lock().clone()))
}

pub fn info(kernel: &Handle<Kernel>, name: cl_kernel_info, query: Query) -> Result<()> {
    let signature = kernel.signature();
    match name {
        CL_KERNEL_FUNCTION_NAME => query.text(&signature.name),
        CL_KERNEL_NUM_ARGS => query.value(signature.arguments.len() as cl_uint),
        CL_KERNEL_ATTRIBUTES => query.text(&signature.attributes),
        CL_KERNEL_REFERENCE_COUNT => query.value(kernel.reference_count()),
        CL_KERNEL_CONTEXT => query.handle(&kernel.program.context),
        CL_KERNEL_PROGRAM => query.handle(&kernel.program),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

/// Answers with or without `-cl-kernel-arg-info`, and for binaries too.
pub fn argument_info(
    kernel: &Handle<Kernel>,
    index: cl_uint,
    name: cl_kernel_arg_info,
    query: Query,
) -> Result<()> {
    let argument = kernel.signature().arguments.get(index as usize).ok_or(Code(CL_INVALID_ARG_INDEX))?;
    match name {
        CL_KERNEL_ARG_NAME => query.text(&argument.name),
        CL_KERNEL_ARG_TYPE_NAME => query.text(&argument.type_name),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => query.value(match argument.kind {
            ArgumentKind::Buffer { constant: true, .. } => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ArgumentKind::Buffer { .. } | ArgumentKind::Image { .. } => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ArgumentKind::Local { .. } => CL_KERNEL_ARG_ADDRESS_LOCAL,
            _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => query.value(match argument.kind {
            ArgumentKind::Image { access: ImageAccess::ReadOnly, .. } => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            ArgumentKind::Image { access: ImageAccess::WriteOnly, .. } => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            ArgumentKind::Image { access: ImageAccess::ReadWrite, .. } => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let bit = |present: bool, bit: cl_kernel_arg_type_qualifier| if present { bit } else { 0 };
            query.value(cl_bitfield::from(
                bit(argument.is_const, CL_KERNEL_ARG_TYPE_CONST)
                    | bit(argument.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT)
                    | bit(argument.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
            ))
        }
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

pub fn group_info(
    kernel: &Handle<Kernel>,
    device: Option<&Handle<Device>>,
    name: cl_kernel_work_group_info,
    query: Query,
) -> Result<()> {
    let (device, built) = kernel.for_query(device)?;
    let resources = || kernel.program.context.report(built.resources());
    match name {
        CL_KERNEL_WORK_GROUP_SIZE => query.value::<usize>(resources()?.max_group_items),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => {
            query.value(built.signature().required_group_size.unwrap_or_default().map(|size| size as usize))
        }
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => query.value::<usize>(device.limits().subgroup_size),
        CL_KERNEL_LOCAL_MEM_SIZE => {
            let fixed = resources()?.local_bytes;
            query.value(
                kernel.arguments.lock().iter().map(Slot::local_bytes).fold(fixed, usize::saturating_add)
                    as cl_ulong,
            )
        }
        CL_KERNEL_PRIVATE_MEM_SIZE => query.value(resources()?.private_bytes as cl_ulong),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}
