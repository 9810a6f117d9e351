//! `clport run`: launches one kernel on numbers and `.npy` files, then saves or shows its buffers.

mod arguments;
mod array;
mod image;
mod numbers;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clport::{Device, NdRange, Settings, Source};

use crate::output::Output;
use crate::words::{Sizes, chosen_kernel};
use arguments::Bound;

pub const HELP: &str = "\
Give the kernel's arguments in order, or as NAME=VALUE:
  scalar or vector   2.5   0xff   1,2,3,4
  buffer             FILE.npy   zeros:1024   zeros:32x32   null
  __local pointer    its size in bytes
  struct             FILE.npy with the struct's bytes
  image              FILE.npy   zeros:480x640x4   norm:BYTES.npy   int:BYTES.npy
  sampler            nearest   linear,repeat,normalized
Without --out, the buffers and images that the kernel may write are printed.

Example:
  clport run saxpy.cl --global 1024 2.5 x.npy y.npy --out y=result.npy";

#[derive(Args)]
pub struct Options {
    /// The OpenCL C source
    file: PathBuf,
    /// The kernel's arguments
    #[arg(value_name = "ARGUMENT")]
    arguments: Vec<String>,
    /// The kernel to launch, if the file has several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The number of work-items, as N, NxN or NxNxN
    #[arg(long, value_name = "SIZE")]
    global: Sizes,
    /// The size of a work-group [default: the kernel's required size, or clport's choice]
    #[arg(long, value_name = "SIZE")]
    local: Option<Sizes>,
    /// The first global id
    #[arg(long, value_name = "SIZE")]
    offset: Option<Sizes>,
    /// Report every access to memory that is out of bounds, and fail if there is one
    #[arg(long)]
    check: bool,
    /// Save the buffer or image argument NAME after the launch; may be repeated
    #[arg(short, long, value_name = "NAME=FILE.npy", value_parser = parse_destination)]
    out: Vec<(String, PathBuf)>,
}

fn parse_destination(text: &str) -> Result<(String, PathBuf)> {
    let (name, path) = text.split_once('=').context("name the buffer argument too, as NAME=FILE.npy")?;
    Ok((name.to_owned(), path.into()))
}

pub fn run(options: &Options, build_options: &str) -> Result<()> {
    let range = range(options).unwrap_or_else(|error| crate::bad_usage(error));
    let source = Source::read(&options.file)?;
    let mut settings = Settings::from_env()?;
    settings.check |= options.check;
    let device = Device::open_with(&settings)?;
    let program = device.build(source, build_options)?;
    eprint!("{}", program.log());
    let names = program.kernel_names();
    let kernel = program.kernel(names[chosen_kernel(options.kernel.as_deref(), &names, &options.file)?])?;
    let arguments = arguments::bind(&device, kernel.signature(), &options.arguments)?;
    let mut outputs = open_outputs(options, &arguments)?;

    kernel.launch(range, &arguments.iter().map(Bound::argument).collect::<Vec<_>>())?;
    device.finish()?;
    ensure!(device.bad_accesses().is_empty(), "the kernel went out of bounds");

    if outputs.is_empty() {
        for bound in arguments.iter().filter(|bound| bound.is_writable()) {
            writeln!(stdout(), "{} = {}", bound.name(), bound.contents()?)?;
        }
    }
    // No file is replaced until all have been written.
    for (bound, output) in &mut outputs {
        bound.contents()?.write(output.writer())?;
    }
    outputs.into_iter().try_for_each(|(_, output)| output.commit())
}

fn range(options: &Options) -> Result<NdRange> {
    let dimensions = options.global.0.len();
    ensure!(dimensions <= 3, "--global has {dimensions} dimensions, and a launch has at most 3");
    let padded = |name: &str, sizes: Option<&Sizes>, unused: usize| {
        let Some(Sizes(sizes)) = sizes else { return Ok(None) };
        ensure!(sizes.len() == dimensions, "--{name} must have as many dimensions as --global");
        Ok(Some([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(unused))))
    };
    Ok(NdRange {
        dimensions,
        global: padded("global", Some(&options.global), 1)?.unwrap_or_default(),
        local: padded("local", options.local.as_ref(), 1)?,
        offset: padded("offset", options.offset.as_ref(), 0)?.unwrap_or_default(),
    })
}

fn open_outputs<'a>(options: &Options, arguments: &'a [Bound]) -> Result<Vec<(&'a Bound<'a>, Output)>> {
    let outputs = options.out.iter().enumerate().map(|(index, (name, path))| {
        let bound = arguments.iter().find(|bound| bound.name() == name && bound.is_memory());
        let bound =
            bound.with_context(|| format!("--out {name}: no buffer or image argument has that name"))?;
        let is_repeated = options.out[..index].iter().any(|(_, earlier)| earlier == path);
        ensure!(!is_repeated, "--out names {} twice", path.display());
        Ok((bound, Output::create(path, &options.file)?))
    });
    outputs.collect()
}
