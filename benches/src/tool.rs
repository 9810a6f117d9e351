//! Runs other programs.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// What a tool prints. If it fails, the error holds what it said.
pub fn run_tool(command: &mut Command) -> Result<String> {
    let output =
        command.output().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
