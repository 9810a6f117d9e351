//! The `clport` command, run as a user would run it.

// The tests use links, permissions and signals.
#![cfg(unix)]

mod compile;
mod exec;
mod inspect;
mod run;

use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const SAXPY: &str = "kernel void saxpy(float a, global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
";

/// An empty folder to run commands in.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `clport` with the words of `line`.
    fn clport(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clport"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }
}

trait Expect {
    /// Returns standard output.
    fn succeeds(&mut self) -> String;
    fn fails(&mut self, status: i32, message: &str);
    fn without_vulkan(&mut self) -> &mut Self;
}

impl Expect for Command {
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let Output { status, stdout, stderr } = self.output().unwrap();
        assert!(status.success(), "{self:?}: {status}\n{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn fails(&mut self, status: i32, message: &str) {
        let output = self.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{self:?}\n{stderr}");
        assert!(stderr.contains(message), "{self:?} did not say {message:?}:\n{stderr}");
    }

    fn without_vulkan(&mut self) -> &mut Self {
        self.env("VK_DRIVER_FILES", "no-driver.json").env("VK_ICD_FILENAMES", "no-driver.json")
    }
}

#[test]
fn bad_usage_exits_with_2() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    for (line, message) in [
        ("", "Usage"),
        ("frobnicate", "frobnicate"),
        ("compile", "<FILE>"),
        ("compile k.cl --emit text", "reflection"),
        ("compile k.cl -cl-no-such-option", "-cl-no-such-option"),
        ("compile k.cl -D", "needs a value"),
        ("run k.cl", "--global"),
        ("run k.cl --global many", "'many' is not a size"),
        ("run k.cl --global 4x4 --local 2", "--local must have as many dimensions"),
        ("run k.cl --global 1x1x1x1", "at most 3"),
        ("run k.cl --global 4 --out y.npy", "NAME=FILE.npy"),
        ("exec", "<PROGRAM>"),
        ("gallery teapot", "nbody"),
    ] {
        folder.clport(line).fails(2, message);
    }
}

#[test]
fn devices_lists_the_best_device_first() {
    let best = clport::Adapter::all().unwrap().remove(0);
    let listing = Folder::with(&[]).clport("devices").succeeds();
    assert!(listing.starts_with(&format!("0: {}\n", best.info().name)), "{listing}");
    assert!(listing.contains("cl_khr_byte_addressable_store"), "{listing}");
}

#[test]
fn without_a_device_the_message_says_what_to_install() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    for line in ["devices", "gallery", "run k.cl --global 1 1 zeros:1 zeros:1", "exec true"] {
        folder.clport(line).without_vulkan().fails(1, "mesa-vulkan-drivers");
    }
}

#[test]
fn completions_and_manual_pages_cover_the_options_and_settings() {
    let folder = Folder::with(&[]);
    assert!(folder.clport("completions bash").succeeds().contains("--global"));
    folder.clport("manual man1").succeeds();
    let page = |name| String::from_utf8(folder.read(name)).unwrap();
    assert!(
        page("man1/clport.1").contains("CLPORT_DEVICE") && page("man1/clport-run.1").contains("zeros:1024")
    );
}

#[test]
fn every_sample_passes_its_check() {
    let printed = Folder::with(&[]).clport("gallery").succeeds();
    assert_eq!(printed.matches(": passed. ").count(), clport_samples::SAMPLES.len(), "{printed}");
}

#[test]
fn the_gallery_writes_a_page_but_not_over_anothers() {
    let folder = Folder::with(&[("site/index.html", "mine")]);
    folder.clport("gallery printf --out site").fails(1, "will not be overwritten");
    assert_eq!(folder.read("site/index.html"), b"mine");

    folder.clport("gallery printf --out new").succeeds();
    folder.clport("gallery sort --out new").succeeds();
    let page = String::from_utf8(folder.read("new/index.html")).unwrap();
    assert!(
        page.contains(r#"src="clport-pictures/sort.png""#) && page.contains("size &lt;&lt;= 1"),
        "{page}"
    );
    assert!(folder.read("new/clport-pictures/sort.png").starts_with(b"\x89PNG"));
}
