//! Vectors and matrices, dense and sparse.

use anyhow::Result;
use clport_samples::dgemm::{self, product_element};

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
