//! `clport gallery`: runs the samples, each checked against the CPU.

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::PossibleValuesParser;
use clport::Device;
use clport_samples::SAMPLES;

#[derive(Args)]
pub struct Options {
    /// The samples to run [default: all]
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(SAMPLES.iter().map(|sample| sample.name)))]
    names: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let device = Device::open()?;
    let info = device.info();
    writeln!(stdout(), "Running on {} ({} {})", info.name, info.driver_name, info.driver_version)?;
    let is_wanted = |name| options.names.is_empty() || options.names.iter().any(|wanted| wanted == name);
    for sample in SAMPLES.iter().filter(|sample| is_wanted(sample.name)) {
        let outcome = (sample.run)(&device).with_context(|| format!("the sample {} failed", sample.name))?;
        writeln!(stdout(), "{}: passed. {}", sample.name, outcome.summary)?;
    }
    Ok(())
}
