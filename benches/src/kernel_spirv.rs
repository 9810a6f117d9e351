//! Makes Kernel SPIR-V with clang and llvm-spirv, and keeps it for machines that lack them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::run_tool;

/// Translates the OpenCL C in `source` to the Kernel SPIR-V file `module`. `options` are clang's.
pub fn translate(source: &Path, options: &str, module: &Path) -> Result<()> {
    let bitcode = tempfile::NamedTempFile::new()?;
    let mut clang = Command::new("clang-15");
    clang.args(["-x", "cl", "-target", "spir64", "-emit-llvm", "-c"]);
    run_tool(clang.args(options.split_whitespace()).arg(source).arg("-o").arg(bitcode.path()))?;
    run_tool(Command::new("llvm-spirv-15").arg(bitcode.path()).arg("-o").arg(module)).map(drop)
}

/// The module for `source` in `folder`, which is made first if it is absent.
pub(crate) fn stored(folder: &Path, source: &str, options: &str) -> Result<Vec<u8>> {
    let hash = xxh3_64(format!("{options}\n{source}").as_bytes());
    let module = folder.join(format!("{hash:016x}.spv"));
    if !module.exists() {
        let scratch = tempfile::tempdir()?;
        let (text, made) = (scratch.path().join("program.cl"), scratch.path().join("program.spv"));
        fs::write(&text, source)?;
        // llvm-spirv 15 cannot translate all that the optimizer makes, such as `freeze`.
        let at = |level| translate(&text, &format!("-O{level} {options}"), &made);
        at(2).or_else(|_| at(0))?;
        fs::create_dir_all(folder)?;
        fs::copy(made, &module)?;
    }
    Ok(fs::read(module)?)
}
