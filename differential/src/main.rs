//! Runs generated programs on several platforms, and saves the ones that they disagree about.

mod hunt;
mod record;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use clport_differential::run;
use clport_host::{Device, Platform};

/// Runs random OpenCL C programs on several platforms, and saves the ones that they disagree about
#[derive(Parser)]
struct Options {
    /// The platform to trust, as LIBRARY[,VARIABLE=VALUE...]. It builds with -cl-opt-disable
    reference: Platform,
    /// The platforms to test
    #[arg(required_unless_present = "file")]
    platforms: Vec<Platform>,
    /// Make programs of short formulas, instead of whole ones
    #[arg(long)]
    formulas: bool,
    /// The first program's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// Try just these seeds
    #[arg(long, value_delimiter = ',', conflicts_with_all = ["seed", "count"])]
    seeds: Vec<u64>,
    /// How many programs to try at once
    #[arg(long, default_value = "1", value_name = "N")]
    jobs: NonZeroUsize,
    /// Begin no more programs, and stop shrinking, after this long
    #[arg(long, value_name = "SECONDS")]
    time: Option<u64>,
    /// Shrink each program that shows a fault
    #[arg(long)]
    reduce: bool,
    /// Where to save such programs
    #[arg(long, default_value = "faults", value_name = "DIR")]
    out: PathBuf,
    /// Take the reference's results from this file, and add those that it lacks
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// When a program counts as hung
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    timeout: u64,
    /// Only run this saved program on the first platform, and print its results
    #[arg(long)]
    file: Option<PathBuf>,
    /// The build options for --file
    #[arg(long, default_value = "", allow_hyphen_values = true, requires = "file")]
    options: String,
    /// Be the worker process of the platform with this index
    #[arg(long, hide = true)]
    worker: Option<usize>,
}

impl Options {
    /// The reference, then the others.
    fn all_platforms(&self) -> impl Iterator<Item = &Platform> {
        [&self.reference].into_iter().chain(&self.platforms)
    }
}

/// A program's results, or what went wrong.
type Outcome = Result<Vec<u64>, String>;

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if let Some(index) = options.worker {
        serve(options.all_platforms().nth(index).context("there is no such platform")?, index == 0)?;
    } else if let Some(file) = &options.file {
        let device = Device::open(&options.reference.library)?;
        let program = device.build(&std::fs::read_to_string(file)?, &options.options)?;
        println!("{:x?}", run(&device, &program)?);
    } else if !hunt::finds_agreement(&options)? {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn serve(platform: &Platform, is_reference: bool) -> Result<()> {
    // An optimizing compiler may assume that pointers of different types do not alias.
    let options = if is_reference { "-w -cl-opt-disable" } else { "-w" };
    let device = Device::open(&platform.library)?;
    clport_host::serve(device.description(), |source: String| match device.build(&source, options) {
        Ok(program) => run(&device, &program).map(Outcome::Ok),
        // The reducer tries many invalid programs, which are no reason to start a new process.
        Err(error) => Ok(Err(format!("{error:#}"))),
    })
}
