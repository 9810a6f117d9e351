//! `clport gallery`: runs the samples, each checked against the CPU, and makes a web page of them.

mod page;
mod timing;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;
use clport::Device;
use clport_samples::SAMPLES;
use indicatif::{ProgressBar, ProgressStyle};

use page::Page;

#[derive(Args)]
pub struct Options {
    /// The samples to run [default: all]
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(SAMPLES.map(|sample| sample.name)))]
    names: Vec<String>,
    /// Write index.html and its pictures in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let device = Device::open()?;
    let info = device.info();
    let device_name = format!("{}, driver {}", info.name, info.driver_version);
    let mut page = options.out.as_deref().map(Page::start).transpose()?;
    writeln!(stdout(), "Running on {device_name}")?;

    let is_wanted = |name| options.names.is_empty() || options.names.iter().any(|wanted| wanted == name);
    let samples: Vec<_> = SAMPLES.iter().filter(|sample| is_wanted(sample.name)).collect();
    let progress = ProgressBar::new(samples.len() as u64)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?);
    let mut failed = Vec::new();
    for sample in samples {
        progress.set_message(sample.name);
        match (sample.run)(&device) {
            Ok(outcome) => {
                progress.suspend(|| writeln!(stdout(), "{}: passed. {}", sample.name, outcome.summary))?;
                page.as_mut().map(|page| page.add(sample, &outcome)).transpose().context(sample.name)?;
            }
            Err(error) => {
                progress.suspend(|| eprintln!("{}: FAILED: {error:#}", sample.name));
                failed.push(sample.name);
            }
        }
        progress.inc(1);
    }
    progress.finish_and_clear();

    if let Some(page) = page {
        writeln!(stdout(), "Wrote {}", page.finish(&device_name)?.display())?;
    }
    ensure!(failed.is_empty(), "these samples failed: {}", failed.join(", "));
    Ok(())
}
