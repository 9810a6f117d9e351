//! The command line's description in other forms: shell completions and manual pages.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;
use clport::Settings;

/// What `--help` and the manual say of the environment.
pub fn environment() -> String {
    let rows = Settings::TABLE
        .iter()
        .map(|row| format!("\n\n  {} ({})\n      {}", row.variable, row.values, row.meaning));
    rows.fold("Environment:".to_owned(), |text, row| text + &row)
}

pub fn completions(mut command: Command, shell: Shell) -> Result<()> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "clport", &mut script);
    Ok(stdout().write_all(&script)?)
}

/// Writes a page for the command and one for each subcommand.
pub fn manual(command: Command, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .with_context(|| format!("cannot write in {}", folder.display()))
}
