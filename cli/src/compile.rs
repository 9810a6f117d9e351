//! `clport compile`: a source file to SPIR-V, or to one of the forms on the way.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use clport::emit::{Reflection, disassemble};
use clport::ir::Target;
use clport::{BuildOptions, Device, Portable, Source};

use crate::output::Output;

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
}

#[derive(Clone, Copy, ValueEnum)]
enum TargetName {
    /// Any with Vulkan 1.2 and scalar block layout
    Portable,
    /// Those like the one that `clport run` would use here
    Device,
}

pub fn compile(options: &Options, build_options: &BuildOptions) -> Result<()> {
    let source = Source::read(&options.file)?;
    let target = match options.target {
        TargetName::Portable => Target::CONSERVATIVE,
        TargetName::Device => Device::open()?.target().clone(),
    };
    let program = Portable::build(source, build_options, target)?;
    eprint!("{}", program.log());
    let bytes = match options.emit {
        Form::Spv => bytemuck::cast_slice(&program.spirv()?).to_vec(),
        Form::Asm => lines(&disassemble(&program.spirv()?)?),
        Form::Ir => lines(&program.ir_text()?),
        Form::Reflection => lines(&serde_json::to_string_pretty(&Reflection::read(&program.spirv()?)?)?),
    };

    let default = match options.emit {
        Form::Spv => Path::new(options.file.file_name().unwrap_or_default()).with_extension("spv"),
        _ => "-".into(),
    };
    let mut output = Output::create(options.output.as_ref().unwrap_or(&default), &options.file)?;
    output.writer().write_all(&bytes)?;
    output.commit()
}

fn lines(text: &str) -> Vec<u8> {
    format!("{}\n", text.trim_end()).into_bytes()
}
