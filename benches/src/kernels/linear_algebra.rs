//! Vectors and matrices, dense and sparse.

use anyhow::Result;
use clport_host::Local;
use clport_samples::dgemm::{self, product_element};

use crate::data::Real;
use crate::expected::Expected;
use crate::{Bench, Timing, data};

pub fn dgemm(bench: &Bench) -> Result<Timing> {
    let n = bench.size(2560, 64);
    let (a, b) = (data::doubles(1, n * n), data::doubles(2, n * n));
    let (left, right, out) =
        (bench.device.upload(&a)?, bench.device.upload(&b)?, bench.device.buffer(n * n)?);
    let kernel = bench.build(dgemm::SOURCE, "")?.kernel("dgemm", &[&(n as i32), &left, &right, &out])?;
    let expected = Expected::sampled(&out, |i| product_element(&a, &b, n, i)).within(1e-13);
    bench.measure(&[&expected], || kernel.launch([n / 4, n / 4], [16, 16]))
}

pub fn saxpy(bench: &Bench, n: usize) -> Result<Timing> {
    let (x, y) = (data::floats(1, n, -1.0..1.0), data::floats(2, n, -1.0..1.0));
    let (xs, ys, out) = (bench.device.upload(&x)?, bench.device.upload(&y)?, bench.device.buffer(n)?);
    let kernel =
        bench.build(source!("saxpy"), "")?.kernel("saxpy", &[&2.5_f32, &xs, &ys, &out, &(n as i32)])?;
    let expected = Expected::sampled(&out, |i| 2.5 * x[i] + y[i]).within(1e-6);
    bench.measure(&[&expected], || kernel.launch([n.next_multiple_of(256)], [256]))
}

pub fn sgemm(bench: &Bench, kernel: &str, n: usize) -> Result<Timing> {
    let (a, b) = (data::floats(1, n * n, -1.0..1.0), data::floats(2, n * n, -1.0..1.0));
    let (left, right, out) =
        (bench.device.upload(&a)?, bench.device.upload(&b)?, bench.device.buffer(n * n)?);
    let kernel = bench.build(source!("sgemm"), "")?.kernel(kernel, &[&left, &right, &out, &(n as i32)])?;
    let expected = Expected::sampled(&out, |i| product_element(&a, &b, n, i) as f32).within(1e-4);
    bench.measure(&[&expected], || kernel.launch([n, n], [16, 16]))
}

pub fn transpose(bench: &Bench) -> Result<Timing> {
    let (width, height) = bench.size((5000, 3000), (70, 40));
    let matrix = data::floats(1, width * height, -1.0..1.0);
    let (input, out) = (bench.device.upload(&matrix)?, bench.device.buffer(matrix.len())?);
    let kernel = bench
        .build(source!("transpose"), "")?
        .kernel("transpose", &[&out, &input, &(width as i32), &(height as i32), &Local(16 * 17 * 4)])?;
    let expected = Expected::sampled(&out, |i| matrix[i % height * width + i / height]);
    bench.measure(&[&expected], || kernel.launch([width, height].map(|n| n.next_multiple_of(16)), [16, 16]))
}

pub fn dot<T: Real>(bench: &Bench) -> Result<Timing> {
    const GROUP: usize = 256;
    let (n, groups) = bench.size(((64 << 20) / size_of::<T>(), 1024), (10_000, 4));
    let [x, y] = [1, 2].map(|seed| data::random(seed, n, |rng| T::round_from(rng.f64())));
    let (xs, ys, sums) = (bench.device.upload(&x)?, bench.device.upload(&y)?, bench.device.buffer(groups)?);
    let kernel = bench
        .build(source!("reduce"), &T::option())?
        .kernel("partial_dots", &[&xs, &ys, &sums, &(n as u32), &Local(GROUP * size_of::<T>())])?;
    let expected = Expected::sampled(&sums, |group| {
        let rows = (group * GROUP..n).step_by(groups * GROUP);
        let dot =
            |start: usize| (start..n.min(start + GROUP)).map(|i| x[i].into() * y[i].into()).sum::<f64>();
        T::round_from(rows.map(dot).sum())
    });
    bench.measure(&[&expected.within(32.0 * T::EPSILON)], || kernel.launch([groups * GROUP], [GROUP]))
}

/// A banded matrix with 1 to 31 entries a row.
pub fn spmv(bench: &Bench) -> Result<Timing> {
    let rows = bench.size(1_000_000, 1000);
    let mut starts = data::random(1, rows + 1, |rng| rng.i32(1..32));
    starts.iter_mut().fold(0, |start, length| start + std::mem::replace(length, start));
    let entries = |row: usize| starts[row] as usize..starts[row + 1] as usize;
    let values = data::floats(2, starts[rows] as usize, -1.0..1.0);
    let mut columns = data::random(3, values.len(), |rng| rng.i32(0..900));
    for row in 0..rows {
        columns[entries(row)].iter_mut().for_each(|column| *column += row as i32);
    }
    let x = data::floats(4, rows + 900, -1.0..1.0);

    let device = &bench.device;
    let matrix = (device.upload(&values)?, device.upload(&columns)?, device.upload(&starts)?);
    let (input, out) = (device.upload(&x)?, device.buffer(rows)?);
    let kernel = bench
        .build(source!("spmv"), "")?
        .kernel("spmv", &[&matrix.0, &matrix.1, &matrix.2, &input, &out, &(rows as i32)])?;
    let expected =
        Expected::sampled(&out, |row| entries(row).map(|j| values[j] * x[columns[j] as usize]).sum::<f32>());
    bench.measure(&[&expected.within(1e-5)], || kernel.launch([rows.next_multiple_of(128)], [128]))
}

pub fn gaussian_elimination(bench: &Bench) -> Result<Timing> {
    let n = bench.size(256, 20);
    let mut matrix = data::floats(1, n * n, -1.0..1.0);
    matrix.iter_mut().step_by(n + 1).for_each(|diagonal| *diagonal += n as f32);
    let device = &bench.device;
    let (original, work, factors) =
        (device.upload(&matrix)?, device.buffer(n * n)?, device.buffer::<f32>(n)?);
    let program = bench.build(source!("gaussian"), "")?;
    let multipliers = program.kernel("multipliers", &[&factors, &work, &(n as i32)])?;
    let eliminate = program.kernel("eliminate", &[&factors, &work, &(n as i32)])?;

    for column in 0..n {
        let (above, below) = matrix.split_at_mut((column + 1) * n);
        let pivot_row = &above[column * n..];
        for row in below.chunks_mut(n) {
            let factor = row[column] / pivot_row[column];
            (column..n).for_each(|j| row[j] -= factor * pivot_row[j]);
        }
    }
    bench.measure(&[&Expected::all(&work, matrix).within(1e-4)], || {
        work.copy_from(&original)?;
        (0..n as i32 - 1).try_for_each(|column| {
            multipliers.set_from(3, &[&column])?;
            multipliers.launch([n], None)?;
            eliminate.set_from(3, &[&column])?;
            eliminate.launch([n, n], None)
        })
    })
}
