//! Sample programs: each is an ordinary `.cl` file, a short use of the `clport` API and a CPU reference.
//!
//! The benchmark runs some of the same kernels, so those modules share their sources and references.

mod barnes_hut;
pub mod dgemm;
pub mod fft;
pub mod image_filter;
pub mod mandelbrot;
pub mod nbody;
pub mod octree;
mod path_tracer;
mod picture;
pub mod precision;
mod printf;
pub mod sort;
pub mod sph;

use anyhow::{Result, ensure};
use clport::{Arg, Device, Kernel, NdRange};

pub use picture::{Picture, SIDE};

pub const SAMPLES: [Sample; 11] = [
    nbody::SAMPLE,
    barnes_hut::SAMPLE,
    sph::SAMPLE,
    mandelbrot::SAMPLE,
    path_tracer::SAMPLE,
    image_filter::SAMPLE,
    fft::SAMPLE,
    dgemm::SAMPLE,
    sort::SAMPLE,
    precision::SAMPLE,
    printf::SAMPLE,
];

pub struct Sample {
    pub name: &'static str,
    pub title: &'static str,
    pub source: &'static str,
    /// Fails unless the device's result agrees with the CPU's.
    pub run: fn(&Device) -> Result<Outcome>,
}

pub struct Outcome {
    /// What was computed, and how near it came to the CPU's result.
    pub summary: String,
    pub exhibit: Exhibit,
}

pub enum Exhibit {
    /// A picture, and a launch that helped to make it and can be repeated for timing.
    Picture(Picture, Launch),
    Text(String),
}

/// A launch that has been queued.
pub struct Launch {
    pub kernel: Kernel,
    pub range: NdRange,
    pub arguments: Vec<Arg>,
}

impl Launch {
    fn queue(kernel: &Kernel, range: impl Into<NdRange>, arguments: impl Into<Vec<Arg>>) -> Result<Self> {
        let launch = Self { kernel: kernel.clone(), range: range.into(), arguments: arguments.into() };
        kernel.launch(launch.range, &launch.arguments)?;
        Ok(launch)
    }
}

/// The largest of `errors`, which must be within `tolerance`. A NaN counts as the largest.
fn worst(errors: impl IntoIterator<Item = f64>, tolerance: f64) -> Result<f64> {
    let error = errors.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN);
    ensure!(
        error <= tolerance,
        "the result differs from the CPU's by {error:.1e}, and may by {tolerance:.1e}"
    );
    Ok(error)
}

/// A few hundred indices all over `0..count`, for checks that would take long on every element.
fn spread(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by((count / 256) | 1)
}
