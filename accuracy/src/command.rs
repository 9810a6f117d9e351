//! Measures the math builtins on a device, in ULPs against MPFR, and prints a table in Markdown.

mod format;
mod functions;
mod judge;
mod measure;
mod samples;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use clport::Device;

use format::Format;
use functions::{FUNCTIONS, Function};
use judge::Finding;

/// Measures the errors of the math builtins; CLPORT_DEVICE chooses the device
#[derive(Parser)]
struct Options {
    /// Only the functions with these names
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    only: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "float,double,half")]
    types: Vec<Format>,
    /// Seeded random arguments for each function and type, beside the edge cases
    #[arg(long, default_value_t = 100_000)]
    samples: usize,
    /// Try all floats, or 2^BITS evenly spread ones, on the functions of one argument
    #[arg(long, value_name = "BITS", num_args = 0..=1, default_missing_value = "32")]
    #[arg(value_parser = clap::value_parser!(u32).range(10..=32))]
    sweep: Option<u32>,
}

fn main() -> Result<ExitCode> {
    let mut options = Options::parse();
    let device = Device::open()?;
    let wanted = |function: &&Function| {
        options.only.is_empty()
            || options.only.iter().any(|name| function.name.split(',').next() == Some(name))
    };
    let functions: Vec<_> = FUNCTIONS.iter().filter(wanted).collect();
    ensure!(!functions.is_empty(), "no function is named {}", options.only.join(" or "));
    options.types.retain(|format| format.is_on(&device));

    println!("{}, {}\n", device.info().name, device.info().driver_version);
    let titles: String = options.types.iter().map(|format| format!(" {format} | limit |")).collect();
    println!("| function |{titles}\n|---|{}", "--:|--:|".repeat(options.types.len()));
    let mut faults = Vec::new();
    for function in functions {
        let mut row = format!("| {} |", function.name);
        for &format in &options.types {
            let Some(limit) = function.limit(format) else {
                row += " | |";
                continue;
            };
            let worst = match options.sweep {
                Some(bits) if function.arity() == 1 && format == Format::Float => {
                    measure::sweep(&device, function, bits)?
                }
                _ => measure::sample(&device, function, format, options.samples)?,
            };
            row += &format!(" {:.2} | {limit} |", if worst.ulps < 1e9 { worst.ulps } else { f64::INFINITY });
            faults.extend(fault(function, format, &worst));
        }
        println!("{row}");
    }
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn fault(function: &Function, format: Format, worst: &Finding) -> Option<String> {
    (worst.ulps > function.limit(format)?).then(|| format!("{} on {format}: {worst}", function.name))
}

#[cfg(test)]
mod tests {
    use clport::Settings;

    use super::*;

    fn all_within_limits(settings: Settings, formats: &[Format]) {
        let device = Device::open_with(&settings).unwrap();
        let mut faults = Vec::new();
        for &format in formats {
            for function in FUNCTIONS.iter().filter(|function| function.limit(format).is_some()) {
                faults.extend(fault(
                    function,
                    format,
                    &measure::sample(&device, function, format, 4000).unwrap(),
                ));
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn code_for_this_device_is_within_the_limits() {
        all_within_limits(Settings::from_env().unwrap(), &[Format::Float, Format::Double, Format::Half]);
    }

    /// An exported module assumes nothing of the driver: no fused fma, and no more precision than Vulkan promises.
    #[test]
    fn code_for_any_device_is_within_the_limits() {
        let mut settings = Settings::from_env().unwrap();
        settings.exported = true;
        all_within_limits(settings, &[Format::Float, Format::Double]);
    }

    #[test]
    fn a_sweep_tells_a_precise_routine_from_the_bare_instruction() {
        let device = Device::open().unwrap();
        let sin = FUNCTIONS.iter().find(|function| function.name == "sin").unwrap();
        let precise = measure::sweep(&device, sin, 18).unwrap().ulps;
        assert!((0.5..=4.0).contains(&precise), "{precise}");
        let relaxed = Function { options: "-cl-fast-relaxed-math", ..*sin };
        assert!(measure::sweep(&device, &relaxed, 18).unwrap().ulps > 4.0);
    }
}
