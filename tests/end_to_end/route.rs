//! The ways in which a user's kernel reaches the device, behind one interface.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use clport::{Quirks, Settings, Specialization};
use clport_bench::kernel_spirv::translate;
use clport_bench::run_tool;
use clport_host::{Argument, Local};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The OpenCL platform.
    Platform,
    /// The OpenCL platform, with `-cl-opt-disable`.
    Unoptimized,
    /// The Rust API, whose launches are guarded.
    Library,
    /// The Rust API without guards, specialized at once, and with the ways to memory that suit NVIDIA.
    Tuned,
    /// The Rust API in checked mode, which must find nothing.
    Checked,
    /// The file that `clport compile` writes, launched by its own reflection.
    Exported,
    /// The Kernel SPIR-V that clang makes at this `-O` level, through the Rust API.
    KernelSpirv(u8),
    /// The text that `clport compile --emit wgsl` writes, through naga and bare Vulkan.
    Wgsl,
}

pub enum Value {
    Bytes(Vec<u8>),
    /// A buffer's contents, which a launch replaces with what the kernel left there.
    Buffer(Vec<u8>),
    Null,
    Local(usize),
}

impl Value {
    /// The bytes of a buffer or a value.
    pub fn contents(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) | Self::Buffer(bytes) => bytes,
            Self::Null | Self::Local(_) => &[],
        }
    }
}

pub struct Launch<'a> {
    pub kernel: &'a str,
    pub global: usize,
    pub local: usize,
    pub arguments: Vec<Value>,
}

/// clport's platform, which Cargo builds beside this executable, unless `TEST_PLATFORM` names another.
pub fn platform_library() -> Result<OsString> {
    let ours = std::env::current_exe()?.with_file_name(format!("{DLL_PREFIX}clport_opencl{DLL_SUFFIX}"));
    Ok(std::env::var_os("TEST_PLATFORM").unwrap_or(ours.into()))
}

impl Route {
    /// Checked mode is left out: lavapipe takes minutes to compile the language tests in it.
    pub const USUAL: [Self; 5] =
        [Self::Platform, Self::Unoptimized, Self::Library, Self::Tuned, Self::Exported];

    /// Builds the file at `path` and makes each launch.
    pub fn run(self, path: &Path, options: &str, launches: &mut [Launch]) -> Result<()> {
        match self {
            Self::Platform => on_platform(path, options, launches),
            Self::Unoptimized => on_platform(path, &format!("{options} -cl-opt-disable"), launches),
            Self::Library => {
                on_library(&clport::Device::open()?.build(clport::Source::read(path)?, options)?, launches)
            }
            Self::Tuned => {
                let mut settings = Settings::from_env()?;
                settings.quirks =
                    Quirks::CHECKED_DESCRIPTORS | Quirks::CONSTANT_CACHE | Quirks::SLOW_PRIVATE_MEMORY;
                settings.specialization = Specialization::Eager;
                let program =
                    clport::Device::open_with(&settings)?.build(clport::Source::read(path)?, options)?;
                launch_all(&program, launches, |kernel, range, arguments| {
                    // SAFETY: the tests' kernels stay within their buffers.
                    unsafe { program.device().queue().launch_unguarded(kernel, range, arguments, &[]) }?
                        .wait()
                })
            }
            Self::Checked => {
                let mut settings = Settings::from_env()?;
                settings.check = true;
                let device = clport::Device::open_with(&settings)?;
                on_library(&device.build(clport::Source::read(path)?, options)?, launches)?;
                anyhow::ensure!(device.bad_accesses().is_empty(), "{}", device.bad_accesses()[0]);
                Ok(())
            }
            Self::Exported => on_library(&compile_and_load(path, options)?, launches),
            Self::KernelSpirv(level) => on_library(&build_through_clang(path, options, level)?, launches),
            Self::Wgsl => crate::wgsl::run(path, options, launches),
        }
    }
}

fn on_platform(path: &Path, options: &str, launches: &mut [Launch]) -> Result<()> {
    let device = clport_host::Device::open(platform_library()?)?;
    let options = format!("{options} -I {}", path.parent().unwrap_or(path).display());
    let program = device.build(&std::fs::read_to_string(path)?, &options)?;
    for launch in launches {
        let kernel = program.kernel(launch.kernel, &[])?;
        let mut buffers = Vec::new();
        for (index, value) in (0..).zip(&mut launch.arguments) {
            let set = |argument: &dyn Argument| kernel.set_from(index, &[argument]);
            match value {
                Value::Bytes(bytes) => set(bytes)?,
                Value::Null => set(&0_u64)?,
                Value::Local(bytes) => set(&Local(*bytes))?,
                Value::Buffer(bytes) => {
                    let buffer = device.upload(bytes)?;
                    set(&buffer)?;
                    buffers.push((buffer, bytes));
                }
            }
        }
        kernel.launch([launch.global], [launch.local])?;
        buffers.into_iter().try_for_each(|(buffer, bytes)| buffer.read_into(bytes))?;
    }
    Ok(())
}

fn on_library(program: &clport::Program, launches: &mut [Launch]) -> Result<()> {
    launch_all(program, launches, |kernel, range, arguments| kernel.launch(range, arguments).map(drop))
}

fn launch_all(
    program: &clport::Program,
    launches: &mut [Launch],
    run: impl Fn(&clport::Kernel, clport::NdRange, &[clport::Arg]) -> clport::Result<()>,
) -> Result<()> {
    for launch in launches {
        let (mut arguments, mut buffers) = (Vec::new(), Vec::new());
        for value in &mut launch.arguments {
            arguments.push(match value {
                Value::Bytes(bytes) => clport::Arg::bytes(bytes),
                Value::Null => clport::Arg::Null,
                Value::Local(bytes) => clport::Arg::Local(*bytes),
                Value::Buffer(bytes) => {
                    let buffer = program.device().buffer_from(bytes)?;
                    buffers.push((buffer.clone(), bytes));
                    (&buffer).into()
                }
            });
        }
        run(
            &program.kernel(launch.kernel)?,
            clport::NdRange::new(launch.global).local(launch.local),
            &arguments,
        )?;
        buffers.into_iter().try_for_each(|(buffer, bytes)| buffer.read(bytes))?;
    }
    Ok(())
}

fn compile_and_load(path: &Path, options: &str) -> Result<clport::Program> {
    let folder = tempfile::tempdir()?;
    let module = folder.path().join("module.spv");
    let mut compile = Command::new(env!("CARGO_BIN_EXE_clport"));
    run_tool(compile.arg("compile").arg(path).args(options.split_whitespace()).arg("-o").arg(&module))?;
    run_tool(
        Command::new("spirv-val").args(["--target-env", "vulkan1.2", "--scalar-block-layout"]).arg(&module),
    )?;
    let words = bytemuck::pod_collect_to_vec(&std::fs::read(module)?);
    // SAFETY: the compiler has just written the module, and the tests' kernels stay within their buffers.
    Ok(unsafe { clport::Program::from_exported(&clport::Device::open()?, &words) }?)
}

fn build_through_clang(path: &Path, options: &str, level: u8) -> Result<clport::Program> {
    let folder = tempfile::tempdir()?;
    let module = folder.path().join("module.spv");
    translate(path, &format!("-O{level} {options}"), &module)?;
    Ok(clport::Device::open()?.build(clport::Source::read(module)?, "")?)
}
