//! A register-tiled matrix product in double precision.

use std::f64::consts::PI;

use anyhow::Result;
use clport::{Device, NdRange, args};

use crate::picture::ramp;
use crate::{Exhibit, Launch, Outcome, Picture, SIDE, Sample, spread, worst};

pub const SOURCE: &str = include_str!("../kernels/dgemm.cl");
pub(crate) const SAMPLE: Sample =
    Sample { name: "dgemm", title: "Matrix product in double", source: SOURCE, run };

/// A has a standing wave in each column and B one in each row, so A B is the sum of a square plate's modes.
fn run(device: &Device) -> Result<Outcome> {
    let wave = |mode: usize, at: usize| (PI * mode as f64 * at as f64 / SIDE as f64).cos();
    let weight =
        |mode: usize| [(3, 1.0), (11, -1.0), (7, 0.4)].iter().find(|m| m.0 == mode).map_or(0.0001, |m| m.1);
    let a: Vec<f64> = (0..SIDE * SIDE).map(|i| wave(i % SIDE, i / SIDE) * weight(i % SIDE)).collect();
    let b: Vec<f64> = (0..SIDE * SIDE).map(|i| wave((i / SIDE).abs_diff(14), i % SIDE)).collect();

    let c = device.buffer::<f64>(SIDE * SIDE)?;
    let kernel = device.build(SOURCE, "")?.kernel("dgemm")?;
    let arguments = args![SIDE as i32, &device.buffer_from(&a)?, &device.buffer_from(&b)?, &c];
    let launch = Launch::queue(&kernel, NdRange::new([SIDE / 4; 2]).local([16, 16]), arguments)?;
    let c = c.to_vec()?;

    let error = worst(spread(c.len()).map(|i| c[i] - product_element(&a, &b, SIDE, i)), 1e-13)?;
    Ok(Outcome {
        summary: format!(
            "A product of {SIDE} x {SIDE} matrices of standing waves, within {error:.1e} of the CPU's."
        ),
        exhibit: Exhibit::Picture(Picture::from_fn(|i| ramp((-3.0 * c[i].abs()).exp() as f32)), launch),
    })
}

/// Element `index` of the product of two row-major matrices of `size` by `size`.
pub fn product_element<T: Copy + Into<f64>>(a: &[T], b: &[T], size: usize, index: usize) -> f64 {
    let (row, column) = (index / size, index % size);
    (0..size).map(|k| a[row * size + k].into() * b[k * size + column].into()).sum()
}
