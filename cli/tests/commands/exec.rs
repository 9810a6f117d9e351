//! `clport exec`.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use crate::{Expect, Folder};

const LIBRARY: &str = "libclport_opencl.so";

/// Debian's Python, which has Debian's PyOpenCL.
const PYTHON: &str = "/usr/bin/python3";

const PYOPENCL_PROGRAM: &str = "
import numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
x = pyopencl.array.arange(queue, 1000, dtype=numpy.int32)
square = pyopencl.Program(queue.context, 'kernel void square(global int *x) { x += get_global_id(0); *x *= *x; }')
square.build().square(queue, x.shape, None, x.data)
print(queue.device.platform.name, (x + 1).get()[999], pyopencl.array.sum(x).get())
";

/// The command in a folder of its own, as a user might unpack it, and the platform library too if asked.
struct Unpacked(Folder);

impl Unpacked {
    fn new(library_folder: Option<&str>) -> Self {
        // A hard link, since running a fresh copy can fail while another thread forks.
        let folder = Folder(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        let link = |from: &Path, place: &str, name: &str| {
            std::fs::create_dir_all(folder.path(place)).unwrap();
            std::fs::hard_link(from, folder.path(place).join(name)).unwrap();
        };
        link(env!("CARGO_BIN_EXE_clport").as_ref(), "bin", "clport");
        if let Some(place) = library_folder {
            link(&std::env::current_exe().unwrap().with_file_name(LIBRARY), place, LIBRARY);
        }
        Self(folder)
    }

    fn exec(&self, words: &[&str]) -> Command {
        let mut command = Command::new(self.0.path("bin/clport"));
        command.arg("exec").args(words).current_dir(&self.0.0);
        command
    }
}

#[test]
fn clport_is_the_only_platform() {
    let listing = Unpacked::new(Some("lib")).exec(&["--", "clinfo", "--list"]).succeeds();
    assert_eq!(
        listing.lines().filter(|line| line.starts_with("Platform")).collect::<Vec<_>>(),
        ["Platform #0: clport"]
    );
}

#[test]
fn words_status_and_signals_pass_through() {
    let unpacked = Unpacked::new(Some("bin"));
    assert_eq!(unpacked.exec(&["echo", "a  b", "--profile", "-DX"]).succeeds(), "a  b --profile -DX\n");
    unpacked.exec(&["sh", "-c", "echo oops >&2; exit 7"]).fails(7, "oops");
    assert_eq!(unpacked.exec(&["sh", "-c", "kill -TERM $$"]).status().unwrap().signal(), Some(15));
}

#[test]
fn says_what_is_missing() {
    Unpacked::new(Some("bin")).exec(&["no-such-program"]).fails(1, "cannot run no-such-program");
    Unpacked::new(None).exec(&["true"]).fails(1, LIBRARY);
}

#[test]
fn pyopencl_runs_with_a_profile_and_a_dump() {
    let unpacked = Unpacked::new(Some("bin"));
    let mut command = unpacked.exec(&["--profile", "--dump", "report", PYTHON, "-c", PYOPENCL_PROGRAM]);
    let output = command.env("XDG_CACHE_HOME", unpacked.0.path("cache")).output().unwrap();
    let profile = String::from_utf8_lossy(&output.stderr);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "clport 998002 332833500\n", "{profile}");
    assert!(output.status.success() && profile.contains("square"), "{profile}");
    let saved = Command::new("find").arg(unpacked.0.path("report")).succeeds();
    assert!(saved.contains(".cl\n") && saved.contains(".spv\n"), "{saved}");
}
