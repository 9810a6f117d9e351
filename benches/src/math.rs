//! The throughput of each math builtin, on floats and on doubles.
//!
//! A work-item sums the function along a short run of arguments. Neighbours start at random places
//! of the function's everyday range, so a routine pays for any branch that divides that range.

use std::f64::consts::PI;
use std::ops::Range;

use anyhow::Result;

use crate::data::{self, Real};
use crate::expected::Expected;
use crate::{Bench, Case, Timing};

/// The share of its range that an argument travels.
const TRAVEL: f64 = 1.0 / 16.0;

struct Function {
    /// In OpenCL C, of `x`, `y`, an integer `n`, and `t` and `k`, whose values join the sum.
    expression: &'static str,
    /// Of `x`. That of `y` is 0.5 to 4, and that of `n` is 2 to 5.
    range: Range<f64>,
    reference: fn(f64, f64, i32) -> f64,
}

const fn row(expression: &'static str, range: Range<f64>, reference: fn(f64, f64, i32) -> f64) -> Function {
    Function { expression, range, reference }
}

const UNIT: Range<f64> = -0.99..0.99;
const WIDE: Range<f64> = -10.0..10.0;
const POSITIVE: Range<f64> = 0.01..100.0;

const FUNCTIONS: &[Function] = &[
    row("acos(x)", UNIT, |x, _, _| x.acos()),
    row("acosh(x)", 1.0..100.0, |x, _, _| x.acosh()),
    row("acospi(x)", UNIT, |x, _, _| x.acos() / PI),
    row("asin(x)", UNIT, |x, _, _| x.asin()),
    row("asinh(x)", WIDE, |x, _, _| x.asinh()),
    row("asinpi(x)", UNIT, |x, _, _| x.asin() / PI),
    row("atan(x)", WIDE, |x, _, _| x.atan()),
    row("atan2(x, y)", WIDE, |x, y, _| x.atan2(y)),
    row("atan2pi(x, y)", WIDE, |x, y, _| x.atan2(y) / PI),
    row("atanh(x)", UNIT, |x, _, _| x.atanh()),
    row("atanpi(x)", WIDE, |x, _, _| x.atan() / PI),
    row("cbrt(x)", WIDE, |x, _, _| x.cbrt()),
    row("ceil(x)", WIDE, |x, _, _| x.ceil()),
    row("copysign(y, x)", WIDE, |x, y, _| y.copysign(x)),
    row("cos(x)", WIDE, |x, _, _| x.cos()),
    row("cosh(x)", WIDE, |x, _, _| x.cosh()),
    row("cospi(x)", WIDE, |x, _, _| (PI * x).cos()),
    row("divide(x, y)", WIDE, |x, y, _| x / y),
    row("erf(x)", -3.0..3.0, |x, _, _| libm::erf(x)),
    row("erfc(x)", -3.0..3.0, |x, _, _| libm::erfc(x)),
    row("exp(x)", WIDE, |x, _, _| x.exp()),
    row("exp10(x)", WIDE, |x, _, _| libm::exp10(x)),
    row("exp2(x)", WIDE, |x, _, _| x.exp2()),
    row("expm1(x)", WIDE, |x, _, _| x.exp_m1()),
    row("fabs(x)", WIDE, |x, _, _| x.abs()),
    row("fdim(x, y)", WIDE, |x, y, _| libm::fdim(x, y)),
    row("floor(x)", WIDE, |x, _, _| x.floor()),
    row("fma(x, y, x)", WIDE, |x, y, _| x * y + x),
    row("fmax(x, y)", WIDE, |x, y, _| x.max(y)),
    row("fmin(x, y)", WIDE, |x, y, _| x.min(y)),
    row("fmod(x, y)", POSITIVE, |x, y, _| x % y),
    row("fract(x, &t)", WIDE, |x, _, _| x),
    row("frexp(x, &k)", POSITIVE, |x, _, _| libm::frexp(x).0 + f64::from(libm::frexp(x).1 & 7)),
    row("hypot(x, y)", WIDE, |x, y, _| x.hypot(y)),
    row("ilogb(x)", POSITIVE, |x, _, _| libm::ilogb(x).into()),
    row("ldexp(x, n)", WIDE, |x, _, n| libm::ldexp(x, n)),
    row("lgamma(x)", 0.1..20.0, |x, _, _| libm::lgamma(x)),
    // NVIDIA's OpenCL gives a wrong sign, so that is left out of the sum.
    row("lgamma_r(x, &ignored)", 0.1..20.0, |x, _, _| libm::lgamma(x)),
    row("log(x)", POSITIVE, |x, _, _| x.ln()),
    row("log10(x)", POSITIVE, |x, _, _| x.log10()),
    row("log1p(x)", -0.5..10.0, |x, _, _| x.ln_1p()),
    row("log2(x)", POSITIVE, |x, _, _| x.log2()),
    row("logb(x)", POSITIVE, |x, _, _| libm::ilogb(x).into()),
    row("mad(x, y, x)", WIDE, |x, y, _| x * y + x),
    row("maxmag(x, y)", WIDE, |x, y, _| if x.abs() > y { x } else { y }),
    row("minmag(x, y)", WIDE, |x, y, _| if x.abs() <= y { x } else { y }),
    row("modf(x, &t)", WIDE, |x, _, _| x),
    row("nextafter(x, y)", WIDE, |x, _, _| x),
    row("pow(x, y)", POSITIVE, |x, y, _| x.powf(y)),
    row("pown(x, n)", WIDE, |x, _, n| x.powi(n)),
    row("powr(x, y)", POSITIVE, |x, y, _| x.powf(y)),
    row("remainder(x, y)", POSITIVE, |x, y, _| libm::remainder(x, y)),
    row("remquo(x, y, &k)", POSITIVE, |x, y, _| libm::remainder(x, y) + f64::from(libm::remquo(x, y).1 & 7)),
    row("rint(x)", WIDE, |x, _, _| x.round_ties_even()),
    row("rootn(x, n)", POSITIVE, |x, _, n| x.powf(f64::from(n).recip())),
    row("round(x)", WIDE, |x, _, _| x.round()),
    row("rsqrt(x)", POSITIVE, |x, _, _| x.sqrt().recip()),
    row("sin(x)", WIDE, |x, _, _| x.sin()),
    row("sincos(x, &t)", WIDE, |x, _, _| x.sin() + x.cos()),
    row("sinh(x)", WIDE, |x, _, _| x.sinh()),
    row("sinpi(x)", WIDE, |x, _, _| (PI * x).sin()),
    row("sqrt(x)", POSITIVE, |x, _, _| x.sqrt()),
    row("tan(x)", -1.5..1.5, |x, _, _| x.tan()),
    row("tanh(x)", -3.0..3.0, |x, _, _| x.tanh()),
    row("tanpi(x)", -0.48..0.48, |x, _, _| (PI * x).tan()),
    row("tgamma(x)", 0.1..20.0, |x, _, _| libm::tgamma(x)),
    row("trunc(x)", WIDE, |x, _, _| x.trunc()),
];

/// These exist only for floats, and are checked less strictly.
const ROUGH_FUNCTIONS: &[Function] = &[
    row("half_cos(x)", WIDE, |x, _, _| x.cos()),
    row("half_divide(x, y)", WIDE, |x, y, _| x / y),
    row("half_exp(x)", WIDE, |x, _, _| x.exp()),
    row("half_exp10(x)", WIDE, |x, _, _| libm::exp10(x)),
    row("half_exp2(x)", WIDE, |x, _, _| x.exp2()),
    row("half_log(x)", POSITIVE, |x, _, _| x.ln()),
    row("half_log10(x)", POSITIVE, |x, _, _| x.log10()),
    row("half_log2(x)", POSITIVE, |x, _, _| x.log2()),
    row("half_powr(x, y)", POSITIVE, |x, y, _| x.powf(y)),
    row("half_recip(x)", POSITIVE, |x, _, _| x.recip()),
    row("half_rsqrt(x)", POSITIVE, |x, _, _| x.sqrt().recip()),
    row("half_sin(x)", WIDE, |x, _, _| x.sin()),
    row("half_sqrt(x)", POSITIVE, |x, _, _| x.sqrt()),
    row("half_tan(x)", -1.5..1.5, |x, _, _| x.tan()),
    row("native_cos(x)", WIDE, |x, _, _| x.cos()),
    row("native_divide(x, y)", WIDE, |x, y, _| x / y),
    row("native_exp(x)", WIDE, |x, _, _| x.exp()),
    row("native_exp10(x)", WIDE, |x, _, _| libm::exp10(x)),
    row("native_exp2(x)", WIDE, |x, _, _| x.exp2()),
    row("native_log(x)", POSITIVE, |x, _, _| x.ln()),
    row("native_log10(x)", POSITIVE, |x, _, _| x.log10()),
    row("native_log2(x)", POSITIVE, |x, _, _| x.log2()),
    row("native_powr(x, y)", POSITIVE, |x, y, _| x.powf(y)),
    row("native_recip(x)", POSITIVE, |x, _, _| x.recip()),
    row("native_rsqrt(x)", POSITIVE, |x, _, _| x.sqrt().recip()),
    row("native_sin(x)", WIDE, |x, _, _| x.sin()),
    row("native_sqrt(x)", POSITIVE, |x, _, _| x.sqrt()),
    row("native_tan(x)", -1.5..1.5, |x, _, _| x.tan()),
];

pub fn cases() -> Vec<Case> {
    let floats = typed_cases::<f32>(FUNCTIONS, 2e-4).chain(typed_cases::<f32>(ROUGH_FUNCTIONS, 2e-3));
    floats.chain(typed_cases::<f64>(FUNCTIONS, 1e-12)).collect()
}

/// The tolerance is the share that a long sum of results may be off by.
fn typed_cases<T: Real>(functions: &'static [Function], tolerance: f64) -> impl Iterator<Item = Case> {
    functions.iter().map(move |function| {
        let name = function.expression.split('(').next().unwrap_or_default();
        Case::new(format!("{name}/{}", T::NAME), move |bench| run::<T>(bench, function, tolerance))
    })
}

fn run<T: Real>(bench: &Bench, function: &Function, tolerance: f64) -> Result<Timing> {
    let (items, steps) = bench.size((1 << 20, 512), (256, 8));
    let starts = |seed, Range { start, end }: Range<f64>| {
        let values = data::random(seed, items, |rng| {
            T::round_from(start + (end - start) * (1.0 - TRAVEL) * rng.f64())
        });
        (values, T::round_from((end - start) * TRAVEL / f64::from(steps)))
    };
    let ((xs, x_step), (ys, y_step)) = (starts(1, function.range.clone()), starts(2, 0.5..4.0));
    let source = format!("#define T {}\n#define CALL {}\n{}", T::NAME, function.expression, KERNEL);
    let (x_buffer, y_buffer, sums) =
        (bench.device.upload(&xs)?, bench.device.upload(&ys)?, bench.device.buffer(items)?);
    let program = bench.build(&source, "")?;
    let kernel = program.kernel("sum_up", &[&x_buffer, &y_buffer, &x_step, &y_step, &steps, &sums])?;
    let expected = Expected::sampled(&sums, |item| {
        let (mut x, mut y, mut sum) = (xs[item], ys[item], 0.0);
        for step in 0..steps {
            sum += (function.reference)(x.into(), y.into(), 2 + ((item as i32 + step) & 3));
            x += x_step;
            y += y_step;
        }
        T::round_from(sum)
    });
    bench.measure(&[&expected.within(tolerance)], || kernel.launch([items], [256]))
}

const KERNEL: &str = include_str!("../kernels/math.cl");
