//! The disk cache never changes a result.

use std::fs;
use std::path::{Path, PathBuf};

use clport::{Source, args};

use crate::device_with;

/// Runs `folder/k.cl` on a new device whose cache is `folder/cache`.
pub fn run_cached(folder: &Path, options: &str) -> i32 {
    let device = device_with(|settings| {
        settings.cache = true;
        settings.cache_dir = Some(folder.join("cache"));
    });
    let program = device.build(Source::read(folder.join("k.cl")).unwrap(), options).unwrap();
    let out = device.buffer::<i32>(1).unwrap();
    program.kernel("k").unwrap().launch(1, &args![&out]).unwrap();
    out.to_vec().unwrap()[0]
}

pub fn project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("k.cl"),
        "#include \"a.h\"\nkernel void k(global int *out) { *out = A + B; }",
    )
    .unwrap();
    fs::write(folder.path().join("a.h"), "#define A 10").unwrap();
    folder
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let list = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut entries: Vec<_> = list(folder.join("cache")).flat_map(list).collect();
    entries.sort();
    entries
}

#[test]
fn changed_options_and_headers_miss() {
    let project = project();
    let folder = project.path();
    assert_eq!(run_cached(folder, "-DB=1"), 11);
    let first = entries(folder);
    assert_eq!((run_cached(folder, "-DB=1"), entries(folder)), (11, first));
    assert_eq!(run_cached(folder, "-DB=2"), 12);
    fs::write(folder.join("a.h"), "#define A 20").unwrap();
    assert_eq!(run_cached(folder, "-DB=2"), 22);
}

#[test]
fn damaged_and_swapped_entries_are_rebuilt() {
    let project = project();
    let folder = project.path();
    assert_eq!([run_cached(folder, "-DB=1"), run_cached(folder, "-DB=2")], [11, 12]);
    let paths = entries(folder);
    let mut contents: Vec<_> = paths.iter().map(|path| fs::read(path).unwrap()).collect();
    contents.rotate_left(1);
    contents[0].truncate(20);
    paths.iter().zip(contents).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    assert_eq!([run_cached(folder, "-DB=1"), run_cached(folder, "-DB=2")], [11, 12]);
}
