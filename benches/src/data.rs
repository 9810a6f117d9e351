//! Seeded inputs, the same on every platform and with any number of threads.

use std::ops::{AddAssign, Range};

use bytemuck::Zeroable;
use clport_host::Argument;
use fastrand::Rng;
use rayon::prelude::*;

use crate::expected::Element;

pub fn random<T: Zeroable + Send>(seed: u64, count: usize, value: impl Fn(&mut Rng) -> T + Sync) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(count);
    values.par_chunks_mut(1 << 16).enumerate().for_each(|(index, chunk)| {
        let mut rng = Rng::with_seed(seed << 32 | index as u64);
        chunk.fill_with(|| value(&mut rng));
    });
    values
}

pub fn floats(seed: u64, count: usize, range: Range<f32>) -> Vec<f32> {
    random(seed, count, |rng| range.start + (range.end - range.start) * rng.f32())
}

/// Doubles between -1 and 1.
pub fn doubles(seed: u64, count: usize) -> Vec<f64> {
    random(seed, count, |rng| 2.0 * rng.f64() - 1.0)
}

pub fn words(seed: u64, count: usize) -> Vec<u32> {
    random(seed, count, |rng| rng.u32(..))
}

pub fn bytes(seed: u64, count: usize) -> Vec<u8> {
    random(seed, count, |rng| rng.u8(..))
}

/// A kernel's `REAL` type.
pub trait Real: Element + Into<f64> + Sync + AddAssign + Argument {
    const NAME: &str;
    const EPSILON: f64;
    fn round_from(value: f64) -> Self;

    /// The build option that defines `REAL`.
    fn option() -> String {
        format!("-DREAL={}", Self::NAME)
    }
}

impl Real for f32 {
    const NAME: &str = "float";
    const EPSILON: f64 = f32::EPSILON as f64;
    fn round_from(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const NAME: &str = "double";
    const EPSILON: f64 = f64::EPSILON;
    fn round_from(value: f64) -> Self {
        value
    }
}
