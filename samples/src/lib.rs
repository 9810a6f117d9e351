//! Sample programs: each is an ordinary `.cl` file, a short use of the `clport` API and a CPU reference.

pub mod dgemm;
pub mod nbody;
pub mod octree;
pub mod sph;

use anyhow::Result;
use clport::Device;

pub struct Sample {
    pub name: &'static str,
    /// Fails unless the device's result agrees with the CPU's.
    pub run: fn(&Device) -> Result<Outcome>,
}

pub struct Outcome {
    /// What was computed and how it was checked, in a sentence or two.
    pub summary: String,
}

pub const SAMPLES: &[Sample] = &[Sample { name: "nbody", run: nbody::run }];
