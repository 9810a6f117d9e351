//! Building, compiling and linking. Each runs to its end before it returns, also when it has a callback.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;

use clport::{BuildOptions, Error, ProgramKind, Source};
use opencl_sys::*;

use super::{Build, Origin, Program, il};
use crate::abi::{FromC, Handle, Handles, ObjectCallback, Raw, Shared, slice};
use crate::context::{Context, require_same};
use crate::device::Device;
use crate::error::{Code, Result, require};
use crate::profile::{self, Activity};

/// What differs between building, compiling and linking, other than the work.
struct Step {
    name: &'static str,
    bad_options: cl_int,
    failure: cl_int,
}

const BUILD: Step =
    Step { name: "build", bad_options: CL_INVALID_BUILD_OPTIONS, failure: CL_BUILD_PROGRAM_FAILURE };
const COMPILE: Step =
    Step { name: "compile", bad_options: CL_INVALID_COMPILER_OPTIONS, failure: CL_COMPILE_PROGRAM_FAILURE };
const LINK: Step =
    Step { name: "link", bad_options: CL_INVALID_LINKER_OPTIONS, failure: CL_LINK_PROGRAM_FAILURE };

impl Handle<Program> {
    /// The places of the devices that a call names. None means all.
    fn chosen(&self, devices: &Handles<Device>) -> Result<Vec<usize>> {
        if devices.is_empty() {
            return Ok((0..self.devices.len()).collect());
        }
        devices.iter().map(|device| self.index_of(device)).collect()
    }

    /// Does `work` for each chosen device and records how it went. `work` gets the device's place and the options.
    fn run(
        &self,
        step: &Step,
        chosen: &[usize],
        options: Option<&CStr>,
        work: impl Fn(usize, &clport::Device, &str) -> clport::Result<clport::Program>,
    ) -> Result<()> {
        let options = options.unwrap_or_default();
        let devices: Vec<_> =
            chosen.iter().map(|&index| self.devices[index].open()).collect::<Result<_>>()?;
        {
            let mut builds = self.builds.lock();
            let busy = chosen.iter().any(|&index| builds[index].status == CL_BUILD_IN_PROGRESS);
            require(!busy && self.attached_kernels.load(Ordering::Relaxed) == 0, CL_INVALID_OPERATION)?;
            chosen.iter().for_each(|&index| builds[index].status = CL_BUILD_IN_PROGRESS);
        }
        let all_options =
            options.to_string_lossy().into_owned() + &self.il().map(il::Module::options).unwrap_or_default();
        let mut outcome = Ok(());
        for (&index, device) in chosen.iter().zip(devices) {
            let timer = profile::start();
            let result = catch_unwind(AssertUnwindSafe(|| work(index, device, &all_options)))
                .unwrap_or_else(|_| Err(Error::Internal("the compiler panicked".to_owned())));
            if let Some(timer) = timer {
                timer.stop(Activity::Build(step.name), None);
            }
            let build = &mut self.builds.lock()[index];
            let options = options.to_bytes().to_vec();
            *build = match result {
                Ok(built) => Build {
                    status: CL_BUILD_SUCCESS,
                    options,
                    log: built.log().to_owned(),
                    result: Some(built),
                },
                Err(error) => {
                    outcome = Err(Code(if matches!(error, Error::Options(_)) {
                        step.bad_options
                    } else {
                        step.failure
                    }));
                    // A loaded binary is the input of the next attempt too.
                    let result = build.result.take().filter(|_| matches!(self.origin, Origin::Binaries));
                    Build { status: CL_BUILD_ERROR, options, log: error.to_string(), result }
                }
            };
        }
        outcome
    }

    /// Calls back if the step got as far as doing its work.
    fn notify(&self, step: &Step, outcome: Result<()>, callback: Option<ObjectCallback>) -> Result<()> {
        if let Some(callback) = callback.filter(|_| outcome.is_ok() || outcome == Err(Code(step.failure))) {
            callback.call(self.raw());
        }
        outcome
    }
}

pub fn build(
    program: &Handle<Program>,
    devices: Handles<Device>,
    options: Option<&CStr>,
    callback: Option<ObjectCallback>,
) -> Result<()> {
    let chosen = program.chosen(&devices)?;
    require(!matches!(program.origin, Origin::Link), CL_INVALID_OPERATION)?;
    let loaded = program.results();
    let outcome = program.run(&BUILD, &chosen, options, |index, device, options| {
        match (&program.origin, &loaded[index]) {
            (Origin::Binaries, Some(loaded)) => build_binary(device, loaded, options),
            _ => device.build(program.input().unwrap_or_default(), options),
        }
    });
    program.notify(&BUILD, outcome, callback)
}

/// A binary carries the options that it was compiled with, so these are only checked.
fn build_binary(
    device: &clport::Device,
    loaded: &clport::Program,
    options: &str,
) -> clport::Result<clport::Program> {
    BuildOptions::parse(options)?;
    match loaded.kind() {
        ProgramKind::Executable => Ok(loaded.clone()),
        _ => clport::Program::link(device, std::slice::from_ref(loaded), ""),
    }
}

/// An embedded header and the name that it is included by.
pub struct Header<'a>(&'a CStr, &'a Handle<Program>);

impl FromC<(cl_uint, *const Raw, *mut *const c_char)> for Vec<Header<'_>> {
    unsafe fn from_c((count, programs, names): (cl_uint, *const Raw, *mut *const c_char)) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let names = slice(count as usize, names)?;
            let programs = Handles::from_c((count, programs))?;
            (names.iter().zip(programs.iter()))
                .map(|(&name, program)| {
                    Ok(Header(Option::from_c(name)?.ok_or(Code(CL_INVALID_VALUE))?, program))
                })
                .collect()
        }
    }
}

pub fn compile(
    program: &Handle<Program>,
    devices: Handles<Device>,
    options: Option<&CStr>,
    headers: Vec<Header>,
    callback: Option<ObjectCallback>,
) -> Result<()> {
    let chosen = program.chosen(&devices)?;
    let mut source = Source::from(program.input().ok_or(Code(CL_INVALID_OPERATION))?);
    for Header(name, header) in headers {
        source =
            source.with_header(name.to_string_lossy(), header.source().ok_or(Code(CL_INVALID_OPERATION))?);
    }
    let work = |_, device: &_, options: &_| clport::Program::compile(device, source.clone(), options);
    program.notify(&COMPILE, program.run(&COMPILE, &chosen, options, work), callback)
}

/// A device's objects and libraries among the inputs: either all have one, or none has.
fn link_inputs(inputs: &Handles<Program>, device: &Handle<Device>) -> Result<Vec<clport::Program>> {
    let linkable = |input: &Handle<Program>| {
        let result = input.builds.lock()[input.index_of(device).ok()?].result.clone();
        result.filter(|it| it.kind() != ProgramKind::Executable)
    };
    let found: Vec<_> = inputs.iter().filter_map(linkable).collect();
    require(found.is_empty() || found.len() == inputs.iter().count(), CL_INVALID_OPERATION)?;
    Ok(found)
}

pub fn link(
    context: &Handle<Context>,
    devices: Handles<Device>,
    options: Option<&CStr>,
    inputs: Handles<Program>,
    callback: Option<ObjectCallback>,
) -> Result<(Shared<Program>, Result<()>)> {
    require(!inputs.is_empty(), CL_INVALID_VALUE)?;
    inputs.iter().try_for_each(|input| require_same(&input.context, context))?;
    let devices = if devices.is_empty() {
        context.devices.clone()
    } else {
        devices.iter().map(Handle::share).collect()
    };
    require(devices.iter().all(|device| context.devices.contains(device)), CL_INVALID_DEVICE)?;
    let inputs: Vec<_> = devices.iter().map(|device| link_inputs(&inputs, device)).collect::<Result<_>>()?;
    let chosen: Vec<_> = (0..devices.len()).filter(|&index| !inputs[index].is_empty()).collect();
    require(!chosen.is_empty(), CL_INVALID_OPERATION)?;

    let program = Program::new(context, Origin::Link, devices);
    let work = |index: usize, device: &_, options: &_| clport::Program::link(device, &inputs[index], options);
    match program.notify(&LINK, program.run(&LINK, &chosen, options, work), callback) {
        Err(code) if code.0 != LINK.failure => Err(code),
        outcome => Ok((program, outcome)),
    }
}
