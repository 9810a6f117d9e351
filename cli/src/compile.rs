//! `clport compile`: a source file to SPIR-V, or to one of the forms on the way.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use clport::emit::{Reflection, disassemble};
use clport::ir::Target;
use clport::{BuildOptions, Device, Portable, Source};

use crate::output::Output;
use crate::words;

#[derive(Args)]
pub struct Options {
    /// The OpenCL C source
    file: PathBuf,
    /// Where to write, or - for standard output [default: FILE's name with .spv; for text, standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, default_value = "spv")]
    emit: Form,
    /// The devices that the module must run on
    #[arg(long, default_value = "portable")]
    target: TargetName,
    #[command(flatten)]
    wgsl: WgslOptions,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "With --emit wgsl")]
struct WgslOptions {
    /// The kernel to export, if the file has several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The size of a work-group [default: the kernel's required size, or 64 work-items]
    #[arg(long, value_name = "SIZE", value_parser = words::group_size::<u32>)]
    local: Option<[u32; 3]>,
    /// The size of a __local argument; may be repeated
    #[arg(long = "arg", value_name = "NAME=BYTES", value_parser = words::named_number::<u32>)]
    local_bytes: Vec<(String, u32)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    /// The SPIR-V module
    Spv,
    /// The module as text
    Asm,
    /// The optimized intermediate form, which may change between releases
    Ir,
    /// JSON that says how to bind and launch each kernel
    Reflection,
    /// One kernel in WebGPU's shading language
    Wgsl,
}

#[derive(Clone, Copy, ValueEnum)]
enum TargetName {
    /// Any with Vulkan 1.2 and scalar block layout
    Portable,
    /// Those like the one that `clport run` would use here
    Device,
}

pub fn compile(options: &Options, build_options: &BuildOptions) -> Result<()> {
    if options.emit != Form::Wgsl && options.wgsl != WgslOptions::default() {
        crate::bad_usage(
            "--kernel, --local and --arg go with --emit wgsl; a SPIR-V module serves any launch",
        );
    }
    let source = Source::read(&options.file)?;
    let program = match (options.emit, options.target) {
        (Form::Wgsl, TargetName::Portable) => clport_wgsl::build(source, build_options)?,
        (Form::Wgsl, TargetName::Device) => crate::bad_usage("WGSL is for any device; leave out --target"),
        (_, TargetName::Portable) => Portable::build(source, build_options, Target::CONSERVATIVE)?,
        (_, TargetName::Device) => Portable::build(source, build_options, Device::open()?.target().clone())?,
    };
    eprint!("{}", program.log());
    let bytes = match options.emit {
        Form::Spv => bytemuck::cast_slice(&program.spirv()?).to_vec(),
        Form::Asm => lines(&disassemble(&program.spirv()?)?),
        Form::Ir => lines(&program.ir_text()?),
        Form::Reflection => lines(&serde_json::to_string_pretty(&Reflection::read(&program.spirv()?)?)?),
        Form::Wgsl => lines(&wgsl(&program, options)?),
    };

    let default = match options.emit {
        Form::Spv => Path::new(options.file.file_name().unwrap_or_default()).with_extension("spv"),
        _ => "-".into(),
    };
    let mut output = Output::create(options.output.as_ref().unwrap_or(&default), &options.file)?;
    output.writer().write_all(&bytes)?;
    output.commit()
}

fn wgsl(program: &Portable, Options { file, wgsl, .. }: &Options) -> Result<String> {
    let names: Vec<_> = program.signatures().map(|signature| &*signature.name).collect();
    let kernel = words::chosen_kernel(wgsl.kernel.as_deref(), &names, file)?;
    let sizes =
        clport_wgsl::Sizes { group: wgsl.local, local_bytes: wgsl.local_bytes.iter().cloned().collect() };
    Ok(clport_wgsl::export(program, kernel, &sizes)?)
}

fn lines(text: &str) -> Vec<u8> {
    format!("{}\n", text.trim_end()).into_bytes()
}
