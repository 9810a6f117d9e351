//! A spectrogram: one Fourier transform for each column of the picture.

use std::f64::consts::{PI, TAU};

use anyhow::Result;
use clport::{Device, args};

use crate::picture::ramp;
use crate::{Exhibit, Launch, Outcome, Picture, SIDE, Sample, spread, worst};

pub const SOURCE: &str = include_str!("../kernels/fft.cl");
pub(crate) const SAMPLE: Sample =
    Sample { name: "fft", title: "Fast Fourier transform", source: SOURCE, run };

fn run(device: &Device) -> Result<Outcome> {
    let signals: Vec<_> = (0..SIDE * SIDE).map(|i| sample(i / SIDE, i % SIDE)).collect();
    let kernel = device.build(SOURCE, "")?.kernel("fft_pass")?;
    let (mut from, mut to) = (device.buffer_from(&signals)?, device.buffer(signals.len())?);
    let mut pass = |number: u32| {
        let arguments = args![&from, &to, SIDE as i32, 1_i32 << number];
        std::mem::swap(&mut from, &mut to);
        Launch::queue(&kernel, [SIDE / 2, SIDE], arguments)
    };
    let launch = pass(0)?;
    (1..SIDE.ilog2()).try_for_each(|number| pass(number).map(drop))?;
    let spectra = from.to_vec()?;

    let parts =
        spread(spectra.len()).flat_map(|i| transform_element(&signals, SIDE, i).into_iter().zip(spectra[i]));
    let error = worst(parts.map(|(exact, found)| f64::from(exact - found)), 1e-3)?;
    let shade = |i: usize| {
        let [re, im] = spectra[i % SIDE * SIDE + (SIDE - 1 - i / SIDE)];
        ramp((re.hypot(im).log10() + 3.5) / 5.5)
    };
    Ok(Outcome {
        summary: format!("{SIDE} transforms of {SIDE} points, within {error:.1e} of the CPU's direct sums."),
        exhibit: Exhibit::Picture(Picture::from_fn(shade), launch),
    })
}

/// A rising tone and two wavering ones, under a Hann window.
fn sample(column: usize, time: usize) -> [f32; 2] {
    let (x, t) = (column as f64 / SIDE as f64, time as f64);
    let pitches = [0.05 + 0.9 * x * x, 0.7 + 0.15 * (11.0 * x).sin(), 0.3 + 0.2 * x * (29.0 * x).cos()];
    let window = (PI * t / SIDE as f64).sin().powi(2) as f32;
    turned_sum(pitches.into_iter().map(|pitch| ([window, 0.0], TAU * pitch * t)))
}

/// The sum of complex numbers, each turned by an angle.
pub fn turned_sum(terms: impl Iterator<Item = ([f32; 2], f64)>) -> [f32; 2] {
    let sum = terms.fold([0.0; 2], |sum, (term, angle)| {
        let ([re, im], (sine, cosine)) = (term.map(f64::from), angle.sin_cos());
        [sum[0] + re * cosine - im * sine, sum[1] + re * sine + im * cosine]
    });
    sum.map(|part| part as f32)
}

/// Element `index` of the transforms of `signals`, which have `length` points each.
pub fn transform_element(signals: &[[f32; 2]], length: usize, index: usize) -> [f32; 2] {
    let signal = signals[index - index % length..][..length].iter().enumerate();
    turned_sum(signal.map(|(t, &sample)| (sample, -TAU * (t * index % length) as f64 / length as f64)))
}
