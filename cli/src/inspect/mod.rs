//! `clport inspect`: what a driver makes of each kernel, on the present device or on an AMD chip that is not here.

mod null_device;
mod report;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clport::{AmdChip, AssumedLaunch, BuildOptions, Inspector, Source};

use crate::words;
use report::Report;

#[derive(Args)]
pub struct Options {
    /// The OpenCL C source
    file: PathBuf,
    /// Compile for this AMD chip, such as gfx1030 or navi21; needs Mesa's RADV, but no card
    #[arg(long, value_name = "CHIP")]
    amd: Option<AmdChip>,
    /// Show only this kernel
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The size of a work-group, for kernels that require none [default: clport's choice]
    #[arg(long, value_name = "SIZE", value_parser = words::group_size::<usize>)]
    local: Option<[usize; 3]>,
    /// The value that an integer argument keeps, or a __local argument's size in bytes; may be repeated
    #[arg(long = "arg", value_name = "NAME=NUMBER", value_parser = words::named_number::<i128>)]
    arguments: Vec<(String, i128)>,
    /// Show the machine code too
    #[arg(long)]
    isa: bool,
    /// Print an array with an object for each kernel
    #[arg(long)]
    json: bool,
}

pub fn inspect(options: &Options, build_options: &BuildOptions) -> Result<()> {
    let source = Source::read(&options.file)?;
    let inspector = match options.amd {
        // SAFETY: the command has only read its arguments and one file so far.
        Some(chip) => unsafe { null_device::open(chip) }?,
        None => Inspector::open()?,
    };
    let program = inspector.build(source, build_options)?;
    eprint!("{}", program.log());

    let mut kernels: Vec<_> = program.signatures().enumerate().collect();
    if let Some(wanted) = &options.kernel {
        let names: Vec<_> = kernels.iter().map(|(_, signature)| &*signature.name).collect();
        kernels = vec![kernels[words::chosen_kernel(Some(wanted), &names, &options.file)?]];
    }
    for (name, _) in &options.arguments {
        let mut arguments = kernels.iter().flat_map(|(_, signature)| &signature.arguments);
        ensure!(arguments.any(|argument| argument.name == *name), "--arg {name}: no argument has that name");
    }

    let launch =
        AssumedLaunch { group_size: options.local, arguments: options.arguments.iter().cloned().collect() };
    let info = inspector.info();
    let device = options.amd.map_or_else(|| info.name.clone(), |chip| chip.to_string());
    let reports = kernels.into_iter().map(|(index, signature)| {
        let inspection = inspector.inspect(&program, index, &launch, options.isa);
        let inspection = inspection.with_context(|| format!("kernel '{}'", signature.name))?;
        Ok(Report { kernel: &signature.name, device: &device, inspection })
    });
    if options.json {
        let objects = reports.map(|report| Ok(report?.json())).collect::<Result<Vec<_>>>()?;
        return Ok(writeln!(stdout(), "{}", serde_json::to_string_pretty(&objects)?)?);
    }
    writeln!(stdout(), "{device}, by {} {}", info.driver_name, info.driver_version)?;
    reports.into_iter().try_for_each(|report: Result<Report>| Ok(report?.print(&mut stdout(), options.isa)?))
}
