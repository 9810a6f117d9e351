//! The disk cache never changes a result.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clport::{Device, Source, args};

use crate::device_with;
use crate::survival::{CHILD, in_children};

/// Runs `folder/k.cl` on a new device whose cache is `folder/cache`.
pub fn run_cached(folder: &Path, options: &str) -> i32 {
    run(&caching_in(folder), folder, options)
}

fn caching_in(folder: &Path) -> Device {
    device_with(|settings| {
        settings.cache = true;
        settings.cache_dir = Some(folder.join("cache"));
    })
}

fn run(device: &Device, folder: &Path, options: &str) -> i32 {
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

#[test]
fn a_read_only_cache_still_serves_and_gains_nothing() {
    let project = project();
    let folder = project.path();
    assert_eq!(run_cached(folder, "-DB=1"), 11);
    let (before, cache) = (entries(folder), folder.join("cache"));
    let set_mode = |mode| {
        for path in before.iter().filter_map(|entry| entry.parent()).chain([&*cache]) {
            fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    set_mode(0o555);
    let unprivileged = || {
        // Root may write anywhere, so this thread and those that it starts give up their capabilities.
        let (header, none) = ([0x2008_0522_u32, 0], [0_u32; 6]);
        // SAFETY: these are the two structures of version 3 of the call.
        assert_eq!(unsafe { libc::syscall(libc::SYS_capset, &header, &none) }, 0);
        assert!(fs::write(cache.join("file"), "").is_err());
        [run_cached(folder, "-DB=1"), run_cached(folder, "-DB=2")]
    };
    let results = std::thread::scope(|scope| scope.spawn(unprivileged).join());
    set_mode(0o755);
    assert_eq!((results.unwrap(), entries(folder)), ([11, 12], before));
}

#[test]
fn a_cache_with_no_room_is_left_with_no_partial_entry() {
    let Some(folder) = std::env::var_os(CHILD) else {
        let project = project();
        return in_children(1, project.path(), &[("CLPORT_DUMP", ""), ("MESA_SHADER_CACHE_DISABLE", "true")]);
    };
    // Lavapipe's memory is a file too, so the device gets what it needs first.
    let (folder, device) = (folder.as_ref(), caching_in(folder.as_ref()));
    assert_eq!(run(&device, folder, "-DB=1"), 11);
    let before = entries(folder);
    // Past this, a write fails as on a full disk.
    let limit = libc::rlimit { rlim_cur: 10, rlim_max: 10 };
    // SAFETY: both calls only change this process's own settings.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        assert_eq!(libc::setrlimit(libc::RLIMIT_FSIZE, &limit), 0);
    }
    assert_eq!(["-DB=2", "-DB=2", "-DB=1"].map(|options| run(&device, folder, options)), [12, 12, 11]);
    assert_eq!(entries(folder), before);
}
