//! Work that is mostly floating-point arithmetic and calls of the math library.

use std::f64::consts::TAU;

use anyhow::Result;
use clport_samples::fft::{self, turned_sum};
use clport_samples::mandelbrot;

use crate::data::Real;
use crate::expected::Expected;
use crate::{Bench, Timing, data};

pub fn black_scholes<T: Real>(bench: &Bench) -> Result<Timing> {
    const RATE: f32 = 0.02;
    let count = bench.size(1 << 22, 1024);
    let options =
        data::random(1, count, |rng| [5.0, 5.0, 0.25, 0.1].map(|least| least * (1.0 + 5.0 * rng.f32())));
    let (input, out) = (bench.device.upload(&options)?, bench.device.buffer(2 * count)?);
    let kernel =
        bench.build(source!("black_scholes"), &T::option())?.kernel("price", &[&input, &out, &RATE])?;
    let normal_cdf = |x: f64| {
        let k = 1.0 / (1.0 + 0.2316419 * x.abs());
        let terms = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530];
        let tail = (-x * x / 2.0).exp() / TAU.sqrt() * terms.iter().fold(0.0, |sum, term| (sum + term) * k);
        if x > 0.0 { 1.0 - tail } else { tail }
    };
    let expected = Expected::sampled(&out, |i| {
        let ([s, x, t, v], rate) = (options[i / 2].map(f64::from), f64::from(RATE));
        let d1 = ((s / x).ln() + (rate + v * v / 2.0) * t) / (v * t.sqrt());
        let discounted = x * (-rate * t).exp();
        let call = s * normal_cdf(d1) - discounted * normal_cdf(d1 - v * t.sqrt());
        T::round_from(if i % 2 == 0 { call } else { call - s + discounted })
    });
    bench.measure(&[&expected.within(200.0 * T::EPSILON)], || kernel.launch([count], [256]))
}

pub fn mri(bench: &Bench) -> Result<Timing> {
    let (count, sample_count) = bench.size((1 << 19, 1024), (256, 64));
    let voxels = data::random(1, count, |rng| [(); 4].map(|()| rng.f32() - 0.5));
    let samples = data::random(2, sample_count, |rng| [(); 4].map(|()| 32.0 * (rng.f32() - 0.5)));
    let device = &bench.device;
    let (places, waves, out) = (device.upload(&voxels)?, device.upload(&samples)?, device.buffer(count)?);
    let kernel = bench
        .build(source!("mri"), "")?
        .kernel("plane_waves", &[&places, &waves, &(sample_count as i32), &out])?;
    let expected = Expected::sampled(&out, |i| {
        let turns =
            |k: &[f32; 4]| (0..3).map(|axis| f64::from(k[axis]) * f64::from(voxels[i][axis])).sum::<f64>();
        turned_sum(samples.iter().map(|k| ([k[3], 0.0], TAU * turns(k))))
    });
    bench.measure(&[&expected.within(1e-4)], || kernel.launch([count], [256]))
}

pub fn fft(bench: &Bench) -> Result<Timing> {
    // An even number of passes, so that the last one writes `even`.
    let (n, signals) = bench.size((1024, 4096), (64, 8));
    let samples = data::random(1, n * signals, |rng| [rng.f32() - 0.5, rng.f32() - 0.5]);
    let device = &bench.device;
    let (input, odd, even) =
        (device.upload(&samples)?, device.buffer(n * signals)?, device.buffer(n * signals)?);
    let kernel = bench.build(fft::SOURCE, "")?.kernel("fft_pass", &[])?;
    let expected = Expected::sampled(&even, |i| fft::transform_element(&samples, n, i));
    bench.measure(&[&expected.within(1e-5)], || {
        let mut from = &input;
        (0..n.ilog2()).zip([&odd, &even].into_iter().cycle()).try_for_each(|(pass, to)| {
            kernel.set_from(0, &[from, to, &(n as i32), &(1_i32 << pass)])?;
            from = to;
            kernel.launch([n / 2, signals], [128.min(n / 2), 1])
        })
    })
}

pub fn monte_carlo(bench: &Bench) -> Result<Timing> {
    const VOLATILITY: f32 = 0.02;
    let (count, steps) = bench.size((1 << 20, 250), (256, 20));
    let seeds = data::words(1, count);
    let (input, out) = (bench.device.upload(&seeds)?, bench.device.buffer(count)?);
    let kernel = bench
        .build(source!("monte_carlo"), "")?
        .kernel("mean_price", &[&input, &out, &steps, &VOLATILITY])?;
    let expected = Expected::sampled(&out, |i| {
        let (mut state, mut price) = (seeds[i], 1.0);
        let mut uniform = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            f64::from((state >> 8) + 1) / 16_777_216.0
        };
        let prices = (0..steps).map(|_| {
            price *= (f64::from(VOLATILITY) * (-2.0 * uniform().ln()).sqrt() * (TAU * uniform()).cos()).exp();
            price
        });
        (prices.sum::<f64>() / f64::from(steps)) as f32
    });
    bench.measure(&[&expected.within(1e-4)], || kernel.launch([count], [256]))
}

pub fn mandelbrot(bench: &Bench) -> Result<Timing> {
    let (side, limit) = bench.size((3072, 1000), (48, 100));
    let (left, top, step) = (-2.1, -1.3, 2.7 / side as f64);
    let out = bench.device.buffer(side * side)?;
    let kernel =
        bench.build(mandelbrot::SOURCE, "")?.kernel("escape_times", &[&out, &left, &top, &step, &limit])?;
    let expected =
        Expected::sampled(&out, |i| mandelbrot::escape_time([left, top], step, [i % side, i / side], limit));
    bench.measure(&[&expected.but_for_borderline_cases()], || kernel.launch([side, side], [16, 16]))
}

pub fn ray_spheres(bench: &Bench) -> Result<Timing> {
    let (side, count) = bench.size((2048, 200), (48, 40));
    let spheres = data::random(1, count, |rng| {
        [10.0 * rng.f32() - 5.0, 10.0 * rng.f32() - 5.0, 10.0 + 5.0 * rng.f32(), 0.2 + 0.5 * rng.f32()]
    });
    let (scene, out) = (bench.device.upload(&spheres)?, bench.device.buffer(side * side)?);
    let kernel =
        bench.build(source!("ray_spheres"), "")?.kernel("shade", &[&scene, &(count as i32), &out])?;
    let dot = |a: &[f64], b: &[f64]| (0..3).map(|axis| a[axis] * b[axis]).sum::<f64>();
    let expected = Expected::sampled(&out, |i| {
        let ray = [i % side, i / side, side + side / 2].map(|at| at as f64 - (side / 2) as f64);
        let hits = spheres.iter().map(|sphere| sphere.map(f64::from)).filter_map(|sphere| {
            let along = dot(&sphere, &ray) / dot(&ray, &ray).sqrt();
            let inside = sphere[3] * sphere[3] - dot(&sphere, &sphere) + along * along;
            (inside > 0.0).then(|| (along - inside.sqrt(), inside.sqrt() / sphere[3]))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, cosine)| cosine.powf(2.5) as f32)
    });
    let expected = expected.give_or_take(1e-3).but_for_borderline_cases();
    bench.measure(&[&expected], || kernel.launch([side, side], [16, 16]))
}
