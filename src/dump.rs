//! Saves what went into and came out of the compiler, for a bug report.

use std::io::Write;
use std::path::Path;

use crate::cache::Key;
use crate::{Error, Result, Settings};

/// Writes `program-KEY.suffix` if the settings ask for dumps. A program's files share its key.
pub(crate) fn save<T: AsRef<[u8]>>(
    settings: &Settings,
    program: Key,
    suffix: &str,
    contents: impl FnOnce() -> T,
) -> Result<()> {
    let Some(folder) = &settings.dump else { return Ok(()) };
    let path = folder.join(format!("program-{:016x}.{suffix}", program.0 as u64));
    write_whole(folder, &path, contents().as_ref())
        .map_err(|error| Error::Io(format!("cannot save {}: {error}", path.display())))
}

/// Several processes may save the same program at once.
fn write_whole(folder: &Path, path: &Path, contents: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}
