//! Setting arguments and launching: the calls that a program makes most, so they allocate nothing.

use std::ffi::c_void;
use std::sync::Weak;

use clport::ir::{ArgumentKind, ImageAccess};
use clport::{Arg, NdRange};
use opencl_sys::*;
use smallvec::SmallVec;

use super::Kernel;
use crate::abi::{FromC, Handle, Object, Raw};
use crate::context::require_same;
use crate::error::{Code, Result, announce, require};
use crate::memory::Memory;
use crate::profile::Activity;
use crate::queue::{Command, Links, Queue};
use crate::sampler::Sampler;

#[derive(Clone)]
pub(super) enum Slot {
    Unset,
    Plain(Arg),
    /// A kernel does not keep its arguments alive: a program with hundreds of kernels would pin all its memory.
    Memory(Weak<Handle<Memory>>),
}

impl Slot {
    pub(super) fn local_bytes(&self) -> usize {
        if let Self::Plain(Arg::Local(bytes)) = self { *bytes } else { 0 }
    }
}

/// The object whose handle is an argument's value. A null pointer and a null handle both give `None`.
///
/// # Safety
/// `value` is null or points at `size` bytes; if they are a handle, it stays alive for `'a`.
unsafe fn object_at<'a, T: Object>(size: usize, value: *const c_void) -> Result<Option<&'a Handle<T>>> {
    require(size == size_of::<Raw>(), CL_INVALID_ARG_SIZE)?;
    // SAFETY: the caller's promise.
    unsafe { FromC::from_c(Option::<Raw>::from_c(value.cast::<Raw>())?.unwrap_or_default()) }
}

/// # Safety
/// `value` is null or points at `size` bytes.
pub unsafe fn set_argument(
    kernel: &Handle<Kernel>,
    index: cl_uint,
    size: usize,
    value: *const c_void,
) -> Result<()> {
    let index = index as usize;
    let kind = kernel.signature().arguments.get(index).ok_or(Code(CL_INVALID_ARG_INDEX))?.kind;
    let slot = match kind {
        // SAFETY: the caller's promise.
        ArgumentKind::Buffer { .. } => match unsafe { object_at::<Memory>(size, value) }? {
            Some(memory) => memory.buffer().map(|_| Slot::Memory(memory.downgrade()))?,
            None => Slot::Plain(Arg::Null),
        },
        ArgumentKind::Local { .. } => {
            require(value.is_null(), CL_INVALID_ARG_VALUE)?;
            require(size > 0, CL_INVALID_ARG_SIZE)?;
            Slot::Plain(Arg::Local(size))
        }
        ArgumentKind::Value(_) | ArgumentKind::Aggregate { .. } => {
            require(!value.is_null(), CL_INVALID_ARG_VALUE)?;
            require(kind.value_bytes().is_some_and(|bytes| bytes as usize == size), CL_INVALID_ARG_SIZE)?;
            // SAFETY: the caller's promise.
            Slot::Plain(Arg::bytes(unsafe { std::slice::from_raw_parts(value.cast(), size) }))
        }
        ArgumentKind::Image { access, .. } => {
            // SAFETY: the caller's promise.
            let memory = unsafe { object_at::<Memory>(size, value) }?.ok_or(Code(CL_INVALID_MEM_OBJECT))?;
            memory.image()?;
            let forbidding = match access {
                ImageAccess::ReadOnly => CL_MEM_WRITE_ONLY,
                ImageAccess::WriteOnly => CL_MEM_READ_ONLY,
                ImageAccess::ReadWrite => CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
            };
            require(!memory.flags.has(forbidding), CL_INVALID_ARG_VALUE)?;
            kernel.program.context.report(kernel.built[0].1.check_argument(index, &memory.to_argument()))?;
            Slot::Memory(memory.downgrade())
        }
        ArgumentKind::Sampler => {
            // SAFETY: the caller's promise.
            let sampler = unsafe { object_at::<Sampler>(size, value) }?.ok_or(Code(CL_INVALID_SAMPLER))?;
            Slot::Plain(Arg::Sampler(sampler.inner))
        }
    };
    kernel.arguments.lock()[index] = slot;
    Ok(())
}

impl FromC<(cl_uint, *const usize, *const usize, *const usize)> for NdRange {
    unsafe fn from_c(
        (dimensions, offset, global, local): (cl_uint, *const usize, *const usize, *const usize),
    ) -> Result<Self> {
        require((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
        let dimensions = dimensions as usize;
        let read = |sizes: *const usize, unused: usize| {
            // SAFETY: each array is null or has an element for each dimension.
            let size = |axis| if axis < dimensions { unsafe { sizes.add(axis).read() } } else { unused };
            (!sizes.is_null()).then(|| std::array::from_fn(size))
        };
        // No global size means no work-items.
        let global = read(global, 1).unwrap_or([0, 1, 1]);
        Ok(Self { dimensions, global, local: read(local, 1), offset: read(offset, 0).unwrap_or_default() })
    }
}

type Arguments = SmallVec<[Arg; 16]>;

impl Kernel {
    fn collect_arguments(&self, arguments: &mut Arguments) -> Result<()> {
        for (index, slot) in self.arguments.lock().iter().enumerate() {
            arguments.push(match slot {
                Slot::Unset => return Err(Code(CL_INVALID_KERNEL_ARGS)),
                Slot::Plain(argument) => argument.clone(),
                Slot::Memory(memory) => memory.upgrade().ok_or_else(|| self.released(index))?.to_argument(),
            });
        }
        Ok(())
    }

    #[cold]
    fn released(&self, index: usize) -> Code {
        let signature = self.signature();
        let (kernel, argument) = (&signature.name, &signature.arguments[index].name);
        announce(format_args!("argument '{argument}' of kernel '{kernel}' was released before the launch"));
        Code(CL_INVALID_KERNEL_ARGS)
    }
}

fn enqueue(
    queue: &Handle<Queue>,
    kernel: &Kernel,
    kind: cl_command_type,
    range: NdRange,
    links: Links,
) -> Result<()> {
    require_same(&kernel.program.context, &queue.context)?;
    let built = kernel.on(&queue.device)?;
    let mut arguments = Arguments::new();
    kernel.collect_arguments(&mut arguments)?;
    queue.enqueue(Command::new(kind, Activity::Kernel(built.name())), links, |queue, after| {
        // SAFETY: in OpenCL, a kernel that strays out of bounds is the host program's undefined behaviour.
        unsafe { queue.launch_unguarded(built, range, &arguments, after) }
    })
}

pub fn launch(queue: &Handle<Queue>, kernel: &Handle<Kernel>, range: NdRange, links: Links) -> Result<()> {
    enqueue(queue, kernel, CL_COMMAND_NDRANGE_KERNEL, range, links)
}

pub fn launch_task(queue: &Handle<Queue>, kernel: &Handle<Kernel>, links: Links) -> Result<()> {
    enqueue(queue, kernel, CL_COMMAND_TASK, NdRange::new(1).local(1), links)
}
