//! The `clport` command. It exits with 1 for bad input and 2 for bad usage.

mod build_options;
mod compile;
mod devices;
mod exec;
mod gallery;
mod help;
mod inspect;
mod output;
mod run;
mod words;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

/// Runs OpenCL C kernels on any Vulkan device
#[derive(Parser)]
#[command(name = "clport", version, after_long_help = help::environment())]
enum Command {
    /// Compile OpenCL C to one Vulkan SPIR-V module with every kernel; needs no device
    #[command(after_help = build_options::HELP)]
    Compile(compile::Options),
    /// Launch one kernel on numbers and .npy files
    #[command(after_help = format!("{}\n\n{}", run::HELP, build_options::HELP))]
    Run(run::Options),
    /// Show each kernel's registers, occupancy and machine code, for this device or any AMD chip
    #[command(after_help = build_options::HELP)]
    Inspect(inspect::Options),
    /// Run an unchanged OpenCL program on clport
    Exec(exec::Options),
    /// List the Vulkan devices and what each can do, best first
    Devices,
    /// Run the samples and check their results
    Gallery(gallery::Options),
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages, for packaging
    #[command(hide = true)]
    Manual { folder: PathBuf },
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    match error.downcast_ref() {
        Some(clport::Error::Build(log)) => eprintln!("{}", log.trim_end()),
        _ => eprintln!("error: {error:#}"),
    }
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let (own, build_words) = build_options::separate(std::env::args_os());
    let command = Command::parse_from(own);
    let build_options =
        clport::BuildOptions::from_words(&build_words).unwrap_or_else(|error| bad_usage(error));
    match command {
        Command::Compile(options) => compile::compile(&options, &build_options),
        Command::Run(options) => run::run(&options, &build_options::join(&build_words)),
        Command::Inspect(options) => inspect::inspect(&options, &build_options),
        Command::Exec(options) => exec::exec(&options),
        Command::Devices => devices::list(),
        Command::Gallery(options) => gallery::run(&options),
        Command::Completions { shell } => help::completions(Command::command(), shell),
        Command::Manual { folder } => help::manual(Command::command(), &folder),
    }
}

/// Exits as for any other mistake in the command line.
fn bad_usage(message: impl std::fmt::Display) -> ! {
    Command::command().error(ErrorKind::InvalidValue, message).exit()
}
