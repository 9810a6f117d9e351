//! What a case works with: a device, a choice of sizes, and the one way in which work is timed.

use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clport_host::{Device, Program};
use serde::{Deserialize, Serialize};

use crate::expected::Check;
use crate::kernel_spirv;

/// Steps are queued in batches of about this length, so that one wait for the device weighs little.
const BATCH: Duration = Duration::from_millis(8);
const FEWEST_BATCHES: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Sizes that fill a large GPU.
    Full,
    /// Sizes that a CPU device runs in milliseconds.
    Small,
}

/// Host wall times, in seconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timing {
    /// Building the case's programs and running its first step, where it has such a thing.
    pub first: Option<f64>,
    /// One step, in the fastest batch.
    pub steady: f64,
}

pub struct Bench {
    pub(crate) device: Device,
    pub(crate) library: OsString,
    scale: Scale,
    duration: Duration,
    spirv_folder: Option<PathBuf>,
    /// Time spent in `build` since the last measurement.
    building: Cell<Duration>,
}

impl Bench {
    /// Opens the platform in `library`. Each case will be repeated for `duration`.
    pub fn open(library: &OsStr, scale: Scale, duration: Duration) -> Result<Self> {
        let device = Device::open(library)?;
        Ok(Self {
            device,
            library: library.into(),
            scale,
            duration,
            spirv_folder: None,
            building: Cell::default(),
        })
    }

    /// Builds programs from Kernel SPIR-V that is kept in `folder`, if there is one.
    pub fn through_spirv(self, folder: Option<PathBuf>) -> Self {
        Self { spirv_folder: folder, ..self }
    }

    pub fn description(&self) -> Result<String> {
        self.device.description()
    }

    pub(crate) fn size<T>(&self, full: T, small: T) -> T {
        if self.scale == Scale::Full { full } else { small }
    }

    /// Builds a program, and counts the time towards the next measurement's first launch.
    pub(crate) fn build(&self, source: &str, options: &str) -> Result<Program<'_>> {
        let module = self.spirv_folder.as_ref().map(|folder| kernel_spirv::stored(folder, source, options));
        let start = Instant::now();
        let program = match module {
            Some(module) => self.device.build_spirv(&module?, options)?,
            None => self.device.build(source, options)?,
        };
        self.building.set(self.building.get() + start.elapsed());
        Ok(program)
    }

    /// Times `step`, which queues work that gives the same results however often it is repeated.
    ///
    /// A platform may change to other code once a launch has been repeated, so `results` are spoiled and
    /// checked twice: around the first step, and around one more after the last batch.
    pub(crate) fn measure(&self, results: &[&dyn Check], step: impl Fn() -> Result<()>) -> Result<Timing> {
        let batch = |steps: u32| -> Result<Duration> {
            let start = Instant::now();
            (0..steps).try_for_each(|_| step())?;
            self.device.finish()?;
            Ok(start.elapsed() / steps)
        };
        let checked_step = || -> Result<Duration> {
            results.iter().try_for_each(|result| result.spoil())?;
            self.device.finish()?;
            let time = batch(1)?;
            results.iter().try_for_each(|result| result.check())?;
            Ok(time)
        };

        let first = self.building.take() + checked_step().context("first launch")?;
        let start = Instant::now();
        let (mut steady, mut batches) = (batch(1)?, 1);
        while batches < FEWEST_BATCHES || start.elapsed() < self.duration {
            let steps = BATCH.min(self.duration).div_duration_f64(steady).ceil().max(1.0);
            steady = steady.min(batch(steps as u32)?);
            batches += 1;
        }
        checked_step().context("steady state")?;
        Ok(Timing { first: Some(first.as_secs_f64()), steady: steady.as_secs_f64() })
    }
}
