//! Programs: making them, and what the queries say of them. One holds a library program for each device.

pub mod build;
pub mod il;

use std::ffi::{CStr, c_char};
use std::sync::atomic::AtomicUsize;

use clport::ProgramKind;
use opencl_sys::*;
use parking_lot::Mutex;

use crate::abi::{FromC, Handle, Handles, Object, Out, Query, Raw, Shared, slice};
use crate::context::Context;
use crate::device::Device;
use crate::error::{Code, Result, require};

pub struct Program {
    origin: Origin,
    pub devices: Vec<Shared<Device>>,
    /// One for each device.
    builds: Mutex<Vec<Build>>,
    /// While any kernel is attached, the program cannot be built again.
    pub attached_kernels: AtomicUsize,
    pub context: Shared<Context>,
}

enum Origin {
    Source(Vec<u8>),
    Il(il::Module),
    Binaries,
    Link,
}

#[derive(Clone)]
struct Build {
    status: cl_build_status,
    options: Vec<u8>,
    log: String,
    result: Option<clport::Program>,
}

impl Build {
    fn not_begun(loaded: Option<clport::Program>) -> Self {
        Self { status: CL_BUILD_NONE, options: Vec::new(), log: String::new(), result: loaded }
    }
}

impl Object for Program {
    const INVALID: cl_int = CL_INVALID_PROGRAM;
}

impl Program {
    /// A program with nothing built.
    fn new(context: &Handle<Context>, origin: Origin, devices: Vec<Shared<Device>>) -> Shared<Self> {
        let builds = Mutex::new(vec![Build::not_begun(None); devices.len()]);
        Handle::new(Self { origin, devices, builds, attached_kernels: 0.into(), context: context.share() })
    }

    pub fn index_of(&self, device: &Handle<Device>) -> Result<usize> {
        self.devices.iter().position(|own| **own == *device).ok_or(Code(CL_INVALID_DEVICE))
    }

    fn source(&self) -> Option<&[u8]> {
        if let Origin::Source(text) = &self.origin { Some(text) } else { None }
    }

    fn il(&self) -> Option<&il::Module> {
        if let Origin::Il(module) = &self.origin { Some(module) } else { None }
    }

    /// What the compiler can start from.
    fn input(&self) -> Option<&[u8]> {
        self.source().or_else(|| Some(&self.il()?.bytes))
    }

    fn results(&self) -> Vec<Option<clport::Program>> {
        self.builds.lock().iter().map(|build| build.result.clone()).collect()
    }

    /// One for each device, of which at least one is present.
    pub fn executables(&self) -> Result<Vec<Option<clport::Program>>> {
        let results = self.results().into_iter();
        let executables: Vec<_> =
            results.map(|it| it.filter(|it| it.kind() == ProgramKind::Executable)).collect();
        require(executables.iter().any(Option::is_some), CL_INVALID_PROGRAM_EXECUTABLE)?;
        Ok(executables)
    }

    /// The kernels that every executable has.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let executables = self.executables()?;
        let mut lists = executables.iter().flatten().map(clport::Program::kernel_names);
        let mut names = lists.next().unwrap_or_default();
        for other in lists {
            names.retain(|name| other.contains(name));
        }
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    fn binaries(&self) -> Vec<Vec<u8>> {
        self.results()
            .iter()
            .map(|it| it.as_ref().map(clport::Program::to_binary).unwrap_or_default())
            .collect()
    }
}

/// The host's pieces of source, joined.
pub struct SourceText(Vec<u8>);

impl FromC<(cl_uint, *mut *const c_char, *const usize)> for SourceText {
    unsafe fn from_c((count, pieces, lengths): (cl_uint, *mut *const c_char, *const usize)) -> Result<Self> {
        require(count > 0, CL_INVALID_VALUE)?;
        let mut text = Vec::new();
        // SAFETY: the caller's promise. A piece with no length, or a length of 0, ends in a NUL.
        unsafe {
            for (index, &piece) in slice(count as usize, pieces)?.iter().enumerate() {
                require(!piece.is_null(), CL_INVALID_VALUE)?;
                let length = if lengths.is_null() { 0 } else { lengths.add(index).read() };
                let piece =
                    if length == 0 { CStr::from_ptr(piece).to_bytes() } else { slice(length, piece.cast())? };
                // Programs often count the terminator, or give the size of the array that they read a file into.
                text.extend(piece.iter().take_while(|&&byte| byte != 0));
            }
        }
        Ok(Self(text))
    }
}

pub fn from_source(context: &Handle<Context>, SourceText(text): SourceText) -> Result<Shared<Program>> {
    Ok(Program::new(context, Origin::Source(text), context.devices.clone()))
}

/// A stored program for one device. `bytes` is empty if the host gave none.
pub struct Binary<'a> {
    device: &'a Handle<Device>,
    bytes: &'a [u8],
    status: Out<cl_int>,
}

type BinaryArrays = (cl_uint, *const Raw, *const usize, *mut *const u8, *mut cl_int);

impl FromC<BinaryArrays> for Vec<Binary<'_>> {
    unsafe fn from_c((count, devices, lengths, binaries, statuses): BinaryArrays) -> Result<Self> {
        require(count > 0, CL_INVALID_VALUE)?;
        // SAFETY: the caller's promise. Every array has `count` elements.
        unsafe {
            let devices = Handles::<Device>::from_c((count, devices))?;
            let (lengths, binaries) = (slice(count as usize, lengths)?, slice(count as usize, binaries)?);
            let binary = |(index, device)| Binary {
                device,
                bytes: slice(lengths[index], binaries[index]).unwrap_or_default(),
                status: if statuses.is_null() { Out::UNWANTED } else { Out::new(statuses.add(index)) },
            };
            Ok(devices.iter().enumerate().map(binary).collect())
        }
    }
}

pub fn from_binaries(context: &Handle<Context>, binaries: Vec<Binary>) -> Result<Shared<Program>> {
    let devices: Vec<_> = binaries.iter().map(|binary| binary.device.share()).collect();
    require(devices.iter().all(|device| context.devices.contains(device)), CL_INVALID_DEVICE)?;
    let load = |device: &Device, bytes: &[u8]| {
        require(!bytes.is_empty(), CL_INVALID_VALUE)?;
        let timer = crate::profile::start();
        let loaded = context.report(clport::Program::from_binary(device.open()?, bytes));
        if let Some(timer) = timer {
            timer.stop(crate::profile::Activity::Build("load binary"), None);
        }
        loaded.map_err(|_| Code(CL_INVALID_BINARY))
    };
    // Every binary gets its status, also after one has failed.
    let loaded: Vec<Result<_>> = (binaries.into_iter())
        .map(|Binary { device, bytes, status }| {
            let loaded = load(device, bytes);
            status.set(loaded.as_ref().map_or_else(|code| code.0, |_| CL_SUCCESS));
            loaded
        })
        .collect();
    let builds =
        loaded.into_iter().map(|loaded| Ok(Build::not_begun(Some(loaded?)))).collect::<Result<_>>()?;
    let program = Program::new(context, Origin::Binaries, devices);
    *program.builds.lock() = builds;
    Ok(program)
}

/// # Safety
/// For `CL_PROGRAM_BINARIES`, the query's value holds pointers with room for the sizes reported.
pub unsafe fn info(program: &Handle<Program>, name: cl_program_info, query: Query) -> Result<()> {
    match name {
        CL_PROGRAM_REFERENCE_COUNT => query.value(program.reference_count()),
        CL_PROGRAM_CONTEXT => query.handle(&program.context),
        CL_PROGRAM_NUM_DEVICES => query.value(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => query.handles(&program.devices),
        CL_PROGRAM_SOURCE => query.text(program.source().unwrap_or_default()),
        CL_PROGRAM_IL => query.list(program.il().map_or(&[][..], |module| &module.bytes)),
        CL_PROGRAM_BINARY_SIZES => query.list(&program.binaries().iter().map(Vec::len).collect::<Vec<_>>()),
        // SAFETY: the caller's promise.
        CL_PROGRAM_BINARIES => unsafe { query.scatter(&program.binaries()) },
        CL_PROGRAM_NUM_KERNELS => query.value(program.kernel_names()?.len()),
        CL_PROGRAM_KERNEL_NAMES => query.text(program.kernel_names()?.join(";")),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => query.flag(false),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

pub fn build_info(
    program: &Handle<Program>,
    device: &Handle<Device>,
    name: cl_program_build_info,
    query: Query,
) -> Result<()> {
    let build = &program.builds.lock()[program.index_of(device)?];
    match name {
        CL_PROGRAM_BUILD_STATUS => query.value(build.status),
        CL_PROGRAM_BUILD_OPTIONS => query.text(&build.options),
        CL_PROGRAM_BUILD_LOG => query.text(&build.log),
        CL_PROGRAM_BINARY_TYPE => query.value(match build.result.as_ref().map(clport::Program::kind) {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(ProgramKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(ProgramKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(ProgramKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            query.value(build.result.as_ref().map_or(0, clport::Program::variable_bytes))
        }
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}
