//! OpenCL C programs run end to end, each by every route from source to device.

mod cases;
#[path = "../../examples/engine/dispatch.rs"]
mod dispatch;
#[path = "../../examples/engine/mod.rs"]
mod engine;
mod kernel_spirv;
mod language;
mod precision;
mod printf;
mod random;
mod route;
mod wgsl;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clport_bench::{Bench, Scale, Suite};
use libtest_mimic::{Arguments, Trial};

use route::Route;

fn main() -> Result<()> {
    let mut trials = Vec::new();
    trials.extend(file_trials("cases", &[&Route::USUAL[..], &[Route::Checked]].concat(), cases::run)?);
    trials.extend(file_trials("language", &Route::USUAL, language::run)?);
    trials.extend(kernel_spirv::trials());
    trials.extend(precision::trials());
    trials.push(trial("printf::byte_vectors_by_value", printf::byte_vectors_by_value));
    trials.extend(Suite::Kernels.cases().into_iter().map(|case| {
        trial(format!("benchmark::{}", case.name), move || {
            (case.run)(&Bench::open(&route::platform_library()?, Scale::Small, Duration::ZERO)?).map(drop)
        })
    }));
    trials.extend(random::trials());
    trials.extend(wgsl::trials()?);
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn trial(name: impl Into<String>, run: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || run().map_err(|error| format!("{error:#}").into()))
}

/// A test for each route and each `.cl` file in a folder of `tests/`.
fn file_trials(folder: &str, routes: &[Route], run: fn(&Path, Route) -> Result<()>) -> Result<Vec<Trial>> {
    let entries = Path::new("../tests").join(folder).read_dir()?;
    let mut paths: Vec<PathBuf> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cl"));
    paths.sort();
    let tests = paths.iter().flat_map(|path| routes.iter().map(|&route| (path.clone(), route)));
    let trials = tests.map(|(path, route)| {
        let name = format!("{folder}::{}::{route:?}", path.file_stem().unwrap_or_default().display());
        trial(name.to_lowercase(), move || run(&path, route))
    });
    Ok(trials.collect())
}
