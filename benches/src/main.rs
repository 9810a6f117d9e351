//! Times and checks the same OpenCL programs on several platforms, and prints their speeds as ratios.

mod report;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use clport_bench::{Bench, SMALL_PROGRAM_FLAG, Scale, Suite};
use clport_host::{Platform, Worker};

use report::Table;

/// Times and checks the same OpenCL programs on several platforms
#[derive(Parser)]
struct Options {
    /// Platform libraries, each as LIBRARY[,VARIABLE=VALUE...]; speeds are ratios to the first
    #[arg(required = true, value_name = "PLATFORM")]
    platforms: Vec<Platform>,
    /// The suites to run
    #[arg(long, value_delimiter = ',', default_value = "kernels,host")]
    suite: Vec<Suite>,
    /// Run only the cases whose names contain one of these
    #[arg(long, value_delimiter = ',', value_name = "TEXT")]
    only: Vec<String>,
    /// Use sizes that suit a CPU device
    #[arg(long)]
    small: bool,
    /// How long each case is repeated on each platform
    #[arg(long, default_value_t = 100, value_name = "MS")]
    time: u64,
    /// When a case counts as hung
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    timeout: u64,
    /// Be the worker process of the platform with this index
    #[arg(long, hide = true)]
    worker: Option<usize>,
}

fn main() -> Result<ExitCode> {
    if let [flag, library] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && flag == SMALL_PROGRAM_FLAG
    {
        println!("{}", clport_bench::small_program(library)?);
        return Ok(ExitCode::SUCCESS);
    }
    let options = Options::parse();
    match options.worker {
        Some(index) => serve(&options, &options.platforms[index]).map(|()| ExitCode::SUCCESS),
        None => compare(&options),
    }
}

/// Runs the cases that the parent process names.
fn serve(options: &Options, platform: &Platform) -> Result<()> {
    let scale = if options.small { Scale::Small } else { Scale::Full };
    let bench = Bench::open(platform.library.as_ref(), scale, Duration::from_millis(options.time))?
        .through_spirv(std::env::var_os("BENCH_SPIRV").map(Into::into));
    let cases: Vec<_> = Suite::value_variants().iter().flat_map(|suite| suite.cases()).collect();
    clport_host::serve(bench.description(), |name: String| {
        (cases.iter().find(|case| case.name == name).context("there is no such case")?.run)(&bench)
    })
}

fn compare(options: &Options) -> Result<ExitCode> {
    let wanted =
        |name: &String| options.only.is_empty() || options.only.iter().any(|text| name.contains(text));
    let suites: Vec<(Suite, Vec<String>)> = options
        .suite
        .iter()
        .map(|&suite| {
            (suite, suite.cases().into_iter().map(|case| case.name).filter(wanted).collect::<Vec<_>>())
        })
        .filter(|(_, names)| !names.is_empty())
        .collect();
    ensure!(!suites.is_empty(), "no case's name contains {}", options.only.join(" or "));

    let timeout = Duration::from_secs(options.timeout);
    let mut workers = Vec::new();
    for (index, platform) in options.platforms.iter().enumerate() {
        let mut worker = Worker::new(index, platform, timeout)?;
        println!("{}: {} ({platform})", report::label(index), worker.start()?);
        workers.push(worker);
    }

    let mut all_passed = true;
    for (suite, names) in suites {
        let mut table = Table::start(suite, workers.len());
        for name in names {
            let results: Vec<_> = workers.iter_mut().map(|worker| worker.ask(&name)).collect();
            all_passed &= results.iter().all(Result::is_ok);
            table.add(&name, &results);
        }
        table.finish();
    }
    Ok(if all_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
