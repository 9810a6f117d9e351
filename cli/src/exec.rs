//! `clport exec`: runs a program with clport as its only OpenCL platform.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;

#[derive(Args)]
pub struct Options {
    /// Report and skip every access to memory that is out of bounds
    #[arg(long)]
    check: bool,
    /// End with a table of build, transfer and kernel times
    #[arg(long)]
    profile: bool,
    /// Save each program's source, options and SPIR-V in this folder
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

pub fn exec(options: &Options) -> Result<()> {
    // The platform could only tell the program that it has no device; here the user can be told why.
    clport::Adapter::all()?;
    let library = platform_library()?;
    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]);
    // ocl-icd takes the first variable as the one library to load. Khronos's loader takes the second, and
    // finds no other platforms in the first, which is no folder.
    command.env("OCL_ICD_VENDORS", &library).env("OCL_ICD_FILENAMES", &library);
    if options.check {
        command.env("CLPORT_CHECK", "1");
    }
    if options.profile {
        command.env("CLPORT_PROFILE", "1");
    }
    if let Some(folder) = &options.dump {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        command.env("CLPORT_DUMP", std::path::absolute(folder)?);
    }
    Err(become_program(command)).with_context(|| format!("cannot run {}", options.command[0].display()))
}

/// It lies beside the command in a build, and under the same prefix in a package.
fn platform_library() -> Result<PathBuf> {
    let (command, name) = (std::env::current_exe()?, format!("{DLL_PREFIX}clport_opencl{DLL_SUFFIX}"));
    let places = [command.with_file_name(&name), command.with_file_name("../lib").join(&name)];
    places.into_iter().find_map(|place| place.canonicalize().ok()).with_context(|| {
        format!(
            "the platform library {name} is neither beside {} nor in ../lib. The .deb and the tarball have it, and \
             `cargo build --release -p clport-opencl` makes it; `cargo install` installs only the command",
            command.display()
        )
    })
}

/// Replaces this process, so that signals and the exit status are the program's own. Returns only on failure.
#[cfg(unix)]
fn become_program(mut command: Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(&mut command)
}

#[cfg(not(unix))]
fn become_program(mut command: Command) -> std::io::Error {
    command.status().map_or_else(|error| error, |status| std::process::exit(status.code().unwrap_or(1)))
}
