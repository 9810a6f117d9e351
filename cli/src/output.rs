//! Output files that are replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

/// Takes what is written, and leaves the destination as it was until [`Output::commit`].
pub struct Output {
    writer: Box<dyn Write>,
    /// The temporary file that is being written, and the path that it will take.
    pending: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Opens `path`, or standard output for `-`. It must not be the `source` that is being compiled.
    pub fn create(path: &Path, source: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self { writer: Box::new(io::stdout()), pending: None });
        }
        // Through a symbolic link, the file is replaced and the link is kept.
        let destination = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_source = source.canonicalize().is_ok_and(|source| source == destination);
        ensure!(!is_source, "{} is the source file, which will not be overwritten", path.display());
        Self::open(destination).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(destination: PathBuf) -> io::Result<Self> {
        let existing = destination.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self { writer: Box::new(File::create(destination)?), pending: None });
        }
        let folder = destination.parent().unwrap_or(&destination);
        let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            fs::set_permissions(temporary.path(), existing.permissions())?;
        }
        let (file, temporary) = temporary.into_parts();
        Ok(Self { writer: Box::new(file), pending: Some((temporary, destination)) })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        &mut self.writer
    }

    pub fn commit(mut self) -> Result<()> {
        self.writer.flush()?;
        if let Some((temporary, destination)) = self.pending {
            temporary
                .persist(&destination)
                .with_context(|| format!("cannot write {}", destination.display()))?;
        }
        Ok(())
    }
}
