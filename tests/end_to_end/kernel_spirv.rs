//! Kernels that reach clport as SPIR-V from clang and llvm-spirv. Those tools fail on many of the other tests' files.

use std::path::Path;
use std::time::Duration;

use clport_bench::{Bench, Scale, Suite};
use libtest_mimic::Trial;

use crate::route::{Route, platform_library};
use crate::{cases, language, trial};

const LANGUAGE: [(&str, u8); 5] =
    [("operations", 0), ("operations", 2), ("control_flow", 0), ("floats", 2), ("shared_memory", 0)];

const CASES: [&str; 8] = [
    "atomic-float-add-through-cast",
    "half-storage-through-local",
    "integer-ops-64-bit",
    "irreducible-two-entry-loop",
    "narrow-vector-sign-extension",
    "packed-struct-odd-stride",
    "struct-by-value-argument",
    "vec3-layout",
];

pub fn trials() -> impl Iterator<Item = Trial> {
    let through_spirv = |folder: &str, run: fn(&Path, Route) -> anyhow::Result<()>, name: &str, level| {
        let path = Path::new("../tests").join(folder).join(name).with_extension("cl");
        trial(format!("kernel_spirv::{name}::o{level}"), move || run(&path, Route::KernelSpirv(level)))
    };
    let language = LANGUAGE.map(|(name, level)| through_spirv("language", language::run, name, level));
    let benchmarks = Suite::Kernels.cases().into_iter().map(|case| {
        trial(format!("kernel_spirv::benchmark::{}", case.name), move || {
            let folder = tempfile::tempdir()?;
            let bench = Bench::open(&platform_library()?, Scale::Small, Duration::ZERO)?;
            (case.run)(&bench.through_spirv(Some(folder.path().into()))).map(drop)
        })
    });
    language
        .into_iter()
        .chain(CASES.map(|name| through_spirv("cases", cases::run, name, 2)))
        .chain(benchmarks)
}
