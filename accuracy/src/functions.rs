//! What is measured: each function's call, its limits from the OpenCL C specification, and its reference.

use std::cmp::Ordering;

use rug::Float;
use rug::float::Constant;
use rug::ops::Pow;

use crate::format::Format;

/// The arguments, at the precision that the result is to have.
pub struct Operands {
    pub x: Float,
    pub y: Float,
    pub z: Float,
    pub n: i32,
    pub format: Format,
}

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    /// OpenCL C, of the arguments `x`, `y`, `z` and `n`. It may use the variables `t`, a float, and `k`, an int.
    pub expression: &'static str,
    /// For float and for double, in ULPs. Zero means the correctly rounded result and no other.
    pub limits: [Option<f64>; 2],
    pub options: &'static str,
    pub reference: fn(Operands) -> Float,
}

impl Function {
    /// Halves are computed in float, so they are held to less than the specification allows them.
    pub fn limit(&self, format: Format) -> Option<f64> {
        match format {
            Format::Half => self.limits[1].map(|limit| limit.min(1.0)),
            Format::Float => self.limits[0],
            Format::Double => self.limits[1],
        }
    }

    pub fn uses(&self, argument: &str) -> bool {
        self.expression.split(|c: char| !c.is_alphanumeric()).any(|word| word == argument)
    }

    pub fn arity(&self) -> usize {
        ["x", "y", "z", "n"].into_iter().filter(|argument| self.uses(argument)).count()
    }

    /// Whether either zero may come of comparing two.
    pub fn has_open_zero(&self) -> bool {
        matches!(self.name, "fmin" | "fmax" | "minmag" | "maxmag")
    }

    /// The specification gives `lgamma` no limit. Among its negative zeros, ours is on the absolute error.
    pub fn has_absolute_error(&self, x: f64) -> bool {
        self.name.starts_with("lgamma") && x < 0.0
    }
}

type Text = &'static str;

const fn row(name: Text, expression: Text, limit: f64, reference: fn(Operands) -> Float) -> Function {
    Function { name, expression, limits: [Some(limit); 2], options: "", reference }
}

const fn only_float(function: Function) -> Function {
    Function { limits: [function.limits[0], None], ..function }
}

const fn exact_in_double(function: Function) -> Function {
    Function { limits: [function.limits[0], Some(0.0)], ..function }
}

const fn rounded_by_option(function: Function) -> Function {
    Function { options: "-cl-fp32-correctly-rounded-divide-sqrt", ..only_float(function) }
}

/// A row for the function of this name on these arguments.
macro_rules! call {
    ($name:ident $arguments:tt, $limit:expr, $reference:expr) => {
        row(stringify!($name), concat!(stringify!($name), stringify!($arguments)), $limit, $reference)
    };
}

const ROUGH: f64 = 8192.0;

pub const FUNCTIONS: &[Function] = &[
    exact_in_double(row("divide", "x / y", 2.5, |a| a.x / a.y)),
    rounded_by_option(row("divide, rounded", "x / y", 0.0, |a| a.x / a.y)),
    exact_in_double(row("reciprocal", "1 / x", 2.5, |a| a.x.recip())),
    call!(acos(x), 4.0, |a| a.x.acos()),
    call!(acosh(x), 4.0, |a| a.x.acosh()),
    call!(acospi(x), 5.0, |a| a.x.acos_pi()),
    call!(asin(x), 4.0, |a| a.x.asin()),
    call!(asinh(x), 4.0, |a| a.x.asinh()),
    call!(asinpi(x), 5.0, |a| a.x.asin_pi()),
    call!(atan(x), 5.0, |a| a.x.atan()),
    call!(atan2(x, y), 6.0, |a| a.x.atan2(&a.y)),
    call!(atan2pi(x, y), 6.0, |a| a.x.atan2_pi(&a.y)),
    call!(atanh(x), 5.0, |a| a.x.atanh()),
    call!(atanpi(x), 5.0, |a| a.x.atan_pi()),
    call!(cbrt(x), 2.0, |a| a.x.cbrt()),
    call!(ceil(x), 0.0, |a| a.x.ceil()),
    call!(copysign(x, y), 0.0, |a| a.x.copysign(&a.y)),
    call!(cos(x), 4.0, |a| a.x.cos()),
    call!(cosh(x), 4.0, |a| a.x.cosh()),
    call!(cospi(x), 4.0, |a| a.x.cos_pi()),
    call!(degrees(x), 2.0, |a| a.x * 180 / pi()),
    call!(erf(x), 16.0, |a| a.x.erf()),
    call!(erfc(x), 16.0, |a| a.x.erfc()),
    call!(exp(x), 3.0, |a| a.x.exp()),
    call!(exp10(x), 3.0, |a| a.x.exp10()),
    call!(exp2(x), 3.0, |a| a.x.exp2()),
    call!(expm1(x), 3.0, |a| a.x.exp_m1()),
    call!(fabs(x), 0.0, |a| a.x.abs()),
    call!(fdim(x, y), 0.0, |a| a.x.positive_diff(&a.y)),
    call!(floor(x), 0.0, |a| a.x.floor()),
    call!(fma(x, y, z), 0.0, |a| a.x.mul_add(&a.y, &a.z)),
    call!(fmax(x, y), 0.0, |a| a.x.max(&a.y)),
    call!(fmin(x, y), 0.0, |a| a.x.min(&a.y)),
    call!(fmod(x, y), 0.0, |a| a.x % a.y),
    call!(fract(x, &t), 0.0, fract),
    row("fract, floor", "fract(x, &t), t", 0.0, |a| a.x.floor()),
    call!(frexp(x, &k), 0.0, |a| a.x.clone() >> a.x.get_exp().unwrap_or(0)),
    row("frexp, exponent", "frexp(x, &k), k", 0.0, |a| whole(a.x.get_exp().unwrap_or(0))),
    call!(hypot(x, y), 4.0, |a| a.x.hypot(&a.y)),
    call!(ilogb(x), 0.0, |a| whole(logb(a).to_i32_saturating().unwrap_or(i32::MAX))),
    call!(ldexp(x, n), 0.0, |a| a.x << a.n.clamp(-5000, 5000)),
    call!(lgamma(x), 64.0, |a| a.x.ln_abs_gamma().0),
    row("lgamma_r, sign", "lgamma_r(x, &k), k", 0.0, gamma_sign),
    call!(log(x), 3.0, |a| a.x.ln()),
    call!(log10(x), 3.0, |a| a.x.log10()),
    call!(log1p(x), 2.0, |a| a.x.ln_1p()),
    call!(log2(x), 3.0, |a| a.x.log2()),
    call!(logb(x), 0.0, logb),
    call!(maxmag(x, y), 0.0, |a| by_magnitude(a, Ordering::Greater, Float::max)),
    call!(minmag(x, y), 0.0, |a| by_magnitude(a, Ordering::Less, Float::min)),
    call!(modf(x, &t), 0.0, |a| a.x.fract()),
    row("modf, whole", "modf(x, &t), t", 0.0, |a| a.x.trunc()),
    call!(nextafter(x, y), 0.0, nextafter),
    call!(pow(x, y), 16.0, |a| a.x.pow(a.y)),
    call!(pown(x, n), 16.0, |a| a.x.pow(a.n)),
    call!(powr(x, y), 16.0, powr),
    call!(radians(x), 2.0, |a| a.x * pi() / 180),
    call!(remainder(x, y), 0.0, |a| a.x.remainder(&a.y)),
    call!(remquo(x, y, &k), 0.0, |a| a.x.remainder(&a.y)),
    row("remquo, quotient", "remquo(x, y, &k), k", 0.0, last_bits_of_quotient),
    call!(rint(x), 0.0, |a| a.x.round_even()),
    call!(rootn(x, n), 16.0, |a| a.x.root_i(a.n)),
    call!(round(x), 0.0, |a| a.x.round()),
    call!(rsqrt(x), 2.0, rsqrt),
    call!(sin(x), 4.0, |a| a.x.sin()),
    call!(sincos(x, &t), 4.0, |a| a.x.sin()),
    row("sincos, cosine", "sincos(x, &t), t", 4.0, |a| a.x.cos()),
    call!(sinh(x), 4.0, |a| a.x.sinh()),
    call!(sinpi(x), 4.0, |a| a.x.sin_pi()),
    exact_in_double(call!(sqrt(x), 3.0, |a| a.x.sqrt())),
    rounded_by_option(row("sqrt, rounded", "sqrt(x)", 0.0, |a| a.x.sqrt())),
    call!(tan(x), 5.0, |a| a.x.tan()),
    call!(tanh(x), 5.0, |a| a.x.tanh()),
    call!(tanpi(x), 6.0, |a| a.x.tan_pi()),
    call!(tgamma(x), 16.0, |a| a.x.gamma()),
    call!(trunc(x), 0.0, |a| a.x.trunc()),
    only_float(call!(half_cos(x), ROUGH, |a| a.x.cos())),
    only_float(call!(half_divide(x, y), ROUGH, |a| a.x / a.y)),
    only_float(call!(half_exp(x), ROUGH, |a| a.x.exp())),
    only_float(call!(half_exp10(x), ROUGH, |a| a.x.exp10())),
    only_float(call!(half_exp2(x), ROUGH, |a| a.x.exp2())),
    only_float(call!(half_log(x), ROUGH, |a| a.x.ln())),
    only_float(call!(half_log10(x), ROUGH, |a| a.x.log10())),
    only_float(call!(half_log2(x), ROUGH, |a| a.x.log2())),
    only_float(call!(half_powr(x, y), ROUGH, powr)),
    only_float(call!(half_recip(x), ROUGH, |a| a.x.recip())),
    only_float(call!(half_rsqrt(x), ROUGH, rsqrt)),
    only_float(call!(half_sin(x), ROUGH, |a| a.x.sin())),
    only_float(call!(half_sqrt(x), ROUGH, |a| a.x.sqrt())),
    only_float(call!(half_tan(x), ROUGH, |a| a.x.tan())),
];

fn pi() -> Float {
    Float::with_val(64, Constant::Pi)
}

fn whole(value: impl Into<f64>) -> Float {
    Float::with_val(64, value.into())
}

fn rsqrt(a: Operands) -> Float {
    if a.x.is_zero() { a.x.recip() } else { a.x.recip_sqrt() }
}

fn fract(a: Operands) -> Float {
    if !a.x.is_normal() {
        return a.x.fract();
    }
    (a.x.clone() - a.x.floor()).min(&whole(a.format.step(1.0, -1)))
}

fn logb(a: Operands) -> Float {
    a.x.get_exp().map_or_else(|| a.x.abs().log2(), |exponent| whole(exponent - 1))
}

fn gamma_sign(a: Operands) -> Float {
    let x = a.x.to_f64();
    whole(match () {
        () if x <= 0.0 && x == x.floor() => 0,
        () if x < 0.0 && x.floor() % 2.0 != 0.0 => -1,
        () => 1,
    })
}

fn by_magnitude(a: Operands, wanted: Ordering, tie: fn(Float, &Float) -> Float) -> Float {
    match a.x.cmp_abs(&a.y) {
        None | Some(Ordering::Equal) => tie(a.x, &a.y),
        Some(order) if order == wanted => a.x,
        Some(_) => a.y,
    }
}

fn nextafter(a: Operands) -> Float {
    let (x, y) = (a.x.to_f64(), a.y.to_f64());
    whole(match x.partial_cmp(&y) {
        None => f64::NAN,
        Some(Ordering::Equal) => y,
        Some(_) if x == 0.0 => a.format.value(1).copysign(y),
        Some(_) => a.format.step(x, if (x < y) == (x > 0.0) { 1 } else { -1 }),
    })
}

/// As `pow`, but NaN wherever `y ln x` is.
fn powr(a: Operands) -> Float {
    if (a.x.to_f64().ln() * a.y.to_f64()).is_nan() { whole(f64::NAN) } else { a.x.abs().pow(a.y) }
}

fn last_bits_of_quotient(a: Operands) -> Float {
    let multiple = a.x.clone() - a.x.clone().remainder(&a.y);
    whole((multiple / a.y % 128u32).to_i32_saturating().unwrap_or(0))
}
