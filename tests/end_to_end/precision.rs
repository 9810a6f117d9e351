//! The precision of rsqrt, division, sqrt and sinpi as programs meet it: in vectors, arrays and loops.

use std::fmt::LowerExp;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use clport_host::Device;
use clport_samples::precision::{sinpi, ulp_error};
use fastrand::Rng;
use libtest_mimic::Trial;

use crate::route::platform_library;
use crate::trial;

const WIDTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];
/// A multiple of every width.
const COUNT: usize = 48 * 512;
const CORRECTLY_ROUNDED: &str = "-cl-fp32-correctly-rounded-divide-sqrt";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("precision::rsqrt_float", || every_width::<f32>("rsqrt(a)", "", rsqrt_within_2_ulp)),
        trial("precision::rsqrt_double", || every_width::<f64>("rsqrt(a)", "", rsqrt_within_2_ulp)),
        trial("precision::divide_float", || {
            every_width::<f32>("a/b", CORRECTLY_ROUNDED, |a, b, r| r == a / b)
        }),
        trial("precision::divide_double", || every_width::<f64>("a/b", "", |a, b, r| r == a / b)),
        trial("precision::sqrt_float", || {
            every_width::<f32>("sqrt(a)", CORRECTLY_ROUNDED, |a, _, r| r == a.sqrt())
        }),
        trial("precision::sqrt_double", || every_width::<f64>("sqrt(a)", "", |a, _, r| r == a.sqrt())),
        trial("precision::sinpi_float", sinpi_within_4_ulp),
    ]
}

trait Real: Pod + LowerExp + Into<f64> {
    const NAME: &str;
    const EPSILON: f64;
    /// A positive number from the middle half of the exponents, so that every quotient is normal.
    fn random(rng: &mut Rng) -> Self;
}

impl Real for f32 {
    const NAME: &str = "float";
    const EPSILON: f64 = f32::EPSILON as f64;
    fn random(rng: &mut Rng) -> Self {
        Self::from_bits(rng.u32(65 << 23..190 << 23))
    }
}

impl Real for f64 {
    const NAME: &str = "double";
    const EPSILON: f64 = f64::EPSILON;
    fn random(rng: &mut Rng) -> Self {
        Self::from_bits(rng.u64(513 << 52..1534 << 52))
    }
}

/// The spacing of `T`'s values around `value`.
fn ulp<T: Real>(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits()) * T::EPSILON
}

/// Since (1 + e)^2 is about 1 + 2e, the residual a r^2 - 1 gives r's error. Fused products keep it exact enough.
fn rsqrt_within_2_ulp<T: Real>(a: T, _: T, result: T) -> bool {
    let (a, r): (f64, f64) = (a.into(), result.into());
    let square = r * r;
    let residual = a.mul_add(square, -1.0) + a * r.mul_add(r, -square);
    (r * residual / 2.0).abs() <= 2.0 * ulp::<T>(r)
}

fn every_width<T: Real>(expression: &str, options: &str, is_right: fn(T, T, T) -> bool) -> Result<()> {
    let device = Device::open(platform_library()?)?;
    let mut rng = Rng::with_seed(1);
    let [a, b] = [(); 2].map(|()| (0..COUNT).map(|_| T::random(&mut rng)).collect::<Vec<_>>());
    let (x, y, out) = (device.upload(&a)?, device.upload(&b)?, device.buffer::<T>(COUNT)?);
    for lanes in WIDTHS {
        let options = format!("{options} -DREAL={} -DLANES={lanes} -DAPPLY={expression}", T::NAME);
        let program = device.build(include_str!("precision.cl"), &options)?;
        let whole = program.kernel("whole", &[&x, &y, &out])?;
        let by_lane = program.kernel("by_lane", &[&x, &y, &out, &(lanes as i32)])?;
        for (name, kernel) in [("whole", whole), ("by_lane", by_lane)] {
            out.fill_bytes(0xff)?;
            kernel.launch([COUNT / lanes], None)?;
            for ((&a, &b), found) in a.iter().zip(&b).zip(out.read()?) {
                ensure!(is_right(a, b, found), "{name} with {options}: {found:e} for a = {a:e}, b = {b:e}");
            }
        }
    }
    Ok(())
}

fn sinpi_within_4_ulp() -> Result<()> {
    const SOURCE: &str =
        "kernel void sweep(global float *out) { int i = get_global_id(0); out[i] = sinpi(i * 0.01f); }";
    let device = Device::open(platform_library()?)?;
    let out = device.buffer::<f32>(1_024_000)?;
    device.build(SOURCE, "")?.kernel("sweep", &[&out])?.launch([out.count()], None)?;
    for (i, found) in out.read()?.into_iter().enumerate() {
        let x = f64::from(i as f32 * 0.01);
        ensure!(ulp_error(found.into(), sinpi(x)) <= 4.0, "sinpi({x}) = {found}, not {}", sinpi(x));
    }
    Ok(())
}
