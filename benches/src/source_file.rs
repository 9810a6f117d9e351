//! The benchmark's kernels as files, for what compiles them without running them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The group sizes that the cases launch with, where those are not clport's own choice.
const GROUPS: [(&str, &[&str]); 5] = [
    ("64", &["block_match"]),
    (
        "128",
        &[
            "fft",
            "lennard_jones",
            "nbody_double",
            "nbody_soa",
            "rc4",
            "sha1",
            "siphash",
            "modpow",
            "sph",
            "spmv",
        ],
    ),
    ("192", &["histogram"]),
    ("8x8", &["dct"]),
    (
        "16x16",
        &[
            "convolution",
            "floyd_warshall",
            "heat",
            "mandelbrot",
            "pixels",
            "ray_spheres",
            "rotate",
            "sgemm",
            "transpose",
        ],
    ),
];
const SAMPLES_IN_USE: [&str; 7] = ["bitonic", "dgemm", "fft", "mandelbrot", "nbody", "rotate", "sph"];

#[derive(Clone)]
pub struct SourceFile {
    pub path: PathBuf,
    pub options: &'static str,
    group: Option<&'static str>,
}

impl SourceFile {
    pub fn in_folder(folder: &Path, options: &'static str) -> Result<Vec<Self>> {
        let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "cl"));
        paths.sort();
        Ok(paths.into_iter().map(|path| Self { path, options, group: None }).collect())
    }

    pub fn of_samples() -> Result<Vec<Self>> {
        Self::in_repository("../samples/kernels")
    }

    /// Each way in which a case builds a file. One function stands for the math suite.
    pub fn of_benchmark() -> Result<Vec<Self>> {
        let samples = Self::of_samples()?.into_iter().filter(|file| SAMPLES_IN_USE.contains(&&*file.name()));
        let builds = Self::in_repository("kernels")?.into_iter().chain(samples).flat_map(|file| {
            let options: &[_] = match &*file.name() {
                "black_scholes" | "reduce" => &["-DREAL=float", "-DREAL=double"],
                "math" => &["-DT=float -DCALL=exp(x)"],
                _ => &[""],
            };
            options.iter().map(move |&options| Self { options, ..file.clone() })
        });
        Ok(builds.collect())
    }

    fn in_repository(folder: &str) -> Result<Vec<Self>> {
        let mut files = Self::in_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), "")?;
        for file in &mut files {
            file.group =
                GROUPS.iter().find(|(_, names)| names.contains(&&*file.name())).map(|&(size, _)| size);
        }
        Ok(files)
    }

    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// What makes the `clport` command describe its kernels on `chip`, in JSON.
    pub fn inspect_arguments(&self, chip: &str) -> Vec<OsString> {
        let group = self.group.into_iter().flat_map(|size| ["--local", size]);
        let words = ["inspect", "--json", "--amd", chip].into_iter().chain(group);
        words
            .chain(self.options.split_whitespace())
            .map(OsString::from)
            .chain([self.path.clone().into()])
            .collect()
    }
}
