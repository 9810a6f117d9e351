//! Stencils and convolutions over floats.

use std::f64::consts::PI;

use anyhow::Result;
use clport_host::Local;

use crate::expected::Expected;
use crate::{Bench, Timing, data};

pub fn heat(bench: &Bench) -> Result<Timing> {
    const STEPS: u32 = 4;
    const RESISTANCE: f32 = 6.0;
    let (width, height) = bench.size((3000, 2500), (40, 24));
    let (start, power) =
        (data::floats(1, width * height, 20.0..90.0), data::floats(2, width * height, 0.0..1.0));
    let device = &bench.device;
    let (initial, sources) = (device.upload(&start)?, device.upload(&power)?);
    let (odd, even) = (device.buffer::<f32>(start.len())?, device.buffer(start.len())?);
    let kernel = bench
        .build(source!("heat"), "")?
        .kernel("heat_step", &[&initial, &odd, &sources, &(width as i32), &(height as i32), &RESISTANCE])?;

    fn after(steps: u32, i: usize, width: usize, start: &[f32], power: &[f32]) -> f32 {
        let Some(steps) = steps.checked_sub(1) else { return start[i] };
        let before = |i| after(steps, i, width, start, power);
        let (x, here) = (i % width, before(i));
        let others =
            [(x > 0).then(|| i - 1), (x + 1 < width).then_some(i + 1), i.checked_sub(width), Some(i + width)];
        let flow: f32 =
            others.into_iter().flatten().filter(|&j| j < start.len()).map(|j| before(j) - here).sum();
        here + flow / RESISTANCE + power[i]
    }
    let expected = Expected::sampled(&even, |i| after(STEPS, i, width, &start, &power)).within(1e-5);
    bench.measure(&[&expected], || {
        let steps: [_; STEPS as usize] = [(&initial, &odd), (&odd, &even), (&even, &odd), (&odd, &even)];
        steps.into_iter().try_for_each(|(from, to)| {
            kernel.set_from(0, &[from, to])?;
            kernel.launch([width, height].map(|n| n.next_multiple_of(16)), [16, 16])
        })
    })
}

pub fn stencil3d(bench: &Bench) -> Result<Timing> {
    let sides = bench.size([240, 200, 160], [20, 12, 8]);
    let grid = data::doubles(1, sides.iter().product());
    let (input, out) = (bench.device.upload(&grid)?, bench.device.buffer(grid.len())?);
    let [nx, ny, nz] = sides.map(|side| side as i32);
    let kernel = bench.build(source!("stencil3d"), "")?.kernel("stencil", &[&input, &out, &nx, &ny, &nz])?;
    let expected = Expected::sampled(&out, |i| {
        let around = sides.iter().zip([1, sides[0], sides[0] * sides[1]]).map(|(&side, stride)| {
            let at = i / stride % side;
            [1, side - 1].map(|step| grid[i - at * stride + (at + step) % side * stride]).iter().sum::<f64>()
        });
        0.25 * grid[i] + 0.125 * around.sum::<f64>()
    });
    bench.measure(&[&expected.within(1e-14)], || kernel.launch([grid.len()], None))
}

pub fn convolution(bench: &Bench) -> Result<Timing> {
    let (side, taps) = bench.size((3072, 7), (48, 5));
    let padded = side + taps - 1;
    let (picture, filter) =
        (data::floats(1, padded * padded, 0.0..1.0), data::floats(2, taps * taps, -1.0..1.0));
    let device = &bench.device;
    let (input, weights, out) =
        (device.upload(&picture)?, device.upload(&filter)?, device.buffer(side * side)?);
    let kernel = bench
        .build(source!("convolution"), "")?
        .kernel("convolve", &[&input, &weights, &out, &(padded as i32), &(taps as i32)])?;
    let expected = Expected::sampled(&out, |i| {
        let corner = i / side * padded + i % side;
        (0..taps * taps).map(|t| filter[t] * picture[corner + t / taps * padded + t % taps]).sum::<f32>()
    });
    bench.measure(&[&expected.within(1e-5)], || kernel.launch([side, side], [16, 16]))
}

pub fn dct(bench: &Bench) -> Result<Timing> {
    let side = bench.size(3072, 32);
    let picture = data::floats(1, side * side, -128.0..128.0);
    let basis: [f32; 64] = std::array::from_fn(|i| {
        let (frequency, x) = ((i / 8) as f64, (i % 8) as f64);
        (if i < 8 { 0.125_f64.sqrt() } else { 0.5 * (PI * frequency * (x + 0.5) / 8.0).cos() }) as f32
    });
    let device = &bench.device;
    let (input, table, out) =
        (device.upload(&picture)?, device.upload(&basis)?, device.buffer(picture.len())?);
    let kernel = bench
        .build(source!("dct"), "")?
        .kernel("dct8x8", &[&input, &out, &table, &Local(size_of_val(&basis)), &(side as u32), &8_u32])?;
    let expected = Expected::sampled(&out, |i| {
        let (u, v) = (i % 8, i / side % 8);
        let block = &picture[i - u - v * side..];
        (0..64)
            .map(|p| basis[u * 8 + p % 8] * basis[v * 8 + p / 8] * block[p / 8 * side + p % 8])
            .sum::<f32>()
    });
    bench.measure(&[&expected.within(1e-5)], || kernel.launch([side, side], [8, 8]))
}
