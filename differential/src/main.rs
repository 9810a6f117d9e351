//! Runs generated programs on several platforms, and saves the ones that they disagree about.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use clport_differential::{Node, generate, reduce, run};
use clport_host::{Device, Platform};
use wait_timeout::ChildExt;

/// Runs random OpenCL C programs on several platforms, and saves the ones that they disagree about
#[derive(Parser)]
struct Options {
    /// The platform to trust, as LIBRARY[,VARIABLE=VALUE...]. It builds with -cl-opt-disable
    reference: Platform,
    /// The platforms to test
    #[arg(required_unless_present = "file")]
    platforms: Vec<Platform>,
    /// The first program's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// Shrink each program that shows a fault before saving it
    #[arg(long)]
    reduce: bool,
    /// Where to save such programs
    #[arg(long, default_value = "faults", value_name = "DIR")]
    out: PathBuf,
    /// When a program counts as hung
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    timeout: u64,
    /// Only run this saved program on the first platform, and print its results
    #[arg(long)]
    file: Option<PathBuf>,
    /// The build options for --file
    #[arg(long, default_value = "", allow_hyphen_values = true, requires = "file")]
    options: String,
}

/// One way to build and run programs.
#[derive(Clone, Copy)]
struct Build<'a> {
    platform: &'a Platform,
    options: &'a str,
    timeout: Duration,
}

/// A program's results, or what went wrong.
type Outcome = Result<String, String>;

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if let Some(file) = &options.file {
        let device = Device::open(&options.reference.library)?;
        println!("{:x?}", run(&device, &std::fs::read_to_string(file)?, &options.options)?);
        return Ok(ExitCode::SUCCESS);
    }

    let timeout = Duration::from_secs(options.timeout);
    // An optimizing compiler may assume that pointers of different types do not alias.
    let reference = Build { platform: &options.reference, options: "-cl-opt-disable", timeout };
    let builds: Vec<_> =
        options.platforms.iter().map(|platform| Build { platform, options: "", timeout }).collect();
    let (mut compared, mut faults) = (0, 0);
    for seed in options.seed..options.seed + options.count {
        let program = generate(seed);
        let source = program.to_string();
        let expected = reference.run(&source)?;
        if let Err(problem) = &expected {
            println!("seed {seed}: passed over, since the reference failed: {}", headline(problem));
            continue;
        }
        compared += 1;
        // The last build that was right is the oracle for reducing, since it may be faster than the reference.
        let mut oracle = reference;
        for &build in &builds {
            let found = build.run(&source)?;
            if found != expected {
                faults += 1;
                let problem =
                    found.as_ref().err().map_or("wrong results".to_owned(), |problem| headline(problem));
                println!("seed {seed}: {}: {problem}", build.platform);
                let program = if options.reduce { shrink(program, build, &found, oracle) } else { program };
                save(&options.out, seed, &program)?;
                break;
            }
            oracle = build;
        }
    }
    println!("{compared} programs compared, {faults} with faults");
    Ok(if faults == 0 && compared > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn shrink(program: Node, build: Build, fault: &Outcome, oracle: Build) -> Node {
    // Numbers in a message name lines and values, which move as the program shrinks.
    let gist = |problem: &str| headline(problem).replace(|c: char| c.is_ascii_digit(), "");
    reduce(program, |source| match (build.run(source), fault) {
        (Ok(Err(problem)), Err(original)) => gist(&problem) == gist(original),
        (Ok(Ok(found)), Ok(_)) => matches!(oracle.run(source), Ok(Ok(expected)) if expected != found),
        _ => false,
    })
}

fn save(folder: &Path, seed: u64, program: &Node) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    Ok(std::fs::write(folder.join(format!("{seed}.cl")), program.to_string())?)
}

fn headline(problem: &str) -> String {
    let lines = problem.lines().filter(|line| !line.trim().is_empty() && !line.contains("warning"));
    lines.take(2).collect::<Vec<_>>().join(" ").chars().take(200).collect()
}

impl Build<'_> {
    /// Runs `source` in a process of its own, since a compiler may crash or hang on it.
    fn run(self, source: &str) -> Result<Outcome> {
        let folder = tempfile::tempdir()?;
        let [file, stdout, stderr] = ["program.cl", "stdout", "stderr"].map(|name| folder.path().join(name));
        std::fs::write(&file, source)?;
        let mut child = Command::new(std::env::current_exe()?)
            .args([&self.platform.library, "--options", &format!("-w {}", self.options), "--file"])
            .arg(file)
            .env("XDG_CACHE_HOME", folder.path())
            .envs(self.platform.settings.iter().cloned())
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?)
            .spawn()?;
        let Some(status) = child.wait_timeout(self.timeout)? else {
            child.kill()?;
            child.wait()?;
            return Ok(Err(format!("no result in {} s", self.timeout.as_secs())));
        };
        Ok(match status.success() {
            true => Ok(std::fs::read_to_string(stdout)?),
            false => Err(format!("{}\n{status}", std::fs::read_to_string(stderr)?)),
        })
    }
}
