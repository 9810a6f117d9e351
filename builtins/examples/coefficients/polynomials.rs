//! What each polynomial P stands for.

use std::f64::consts::{FRAC_PI_4, LN_2, SQRT_2};

use rug::Float;
use rug::float::Constant;

use crate::fit::{Point, Polynomial};
use crate::number::{Format, big};

/// Reductions round, so a reduced argument may lie a little outside its range.
const SLACK: f64 = 1.004;

pub fn erfc_pole(format: Format) -> u32 {
    if format == Format::FLOAT { 2 } else { 4 }
}

/// For `exact = base + scale * P(variable)`, with the error relative to `exact`.
fn relative(exact: Float, base: impl Into<Option<Float>>, scale: Float, variable: Float) -> Point {
    let target = (exact.clone() - base.into().unwrap_or_else(|| big(0))) / &scale;
    Point { variable, target, weight: scale / exact }
}

/// For `f(x) = x + x^3 P(x^2)`.
fn odd(f: fn(Float) -> Float) -> impl Fn(Float) -> Point {
    move |x| relative(f(x.clone()), x.clone(), square(&x) * &x, square(&x))
}

/// For `f(x) = 1 + x^2 P(x^2)`.
fn even(f: fn(Float) -> Float) -> impl Fn(Float) -> Point {
    move |x| relative(f(x.clone()), big(1), square(&x), square(&x))
}

/// For `f(x) = x + x^2 P(x)`.
fn like_x(f: fn(Float) -> Float) -> impl Fn(Float) -> Point {
    move |x| relative(f(x.clone()), x.clone(), square(&x), x)
}

fn square(x: &Float) -> Float {
    big(x.square_ref())
}

/// ln((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)
fn log_by_atanh(s: Float) -> Point {
    relative(s.clone().atanh() * 2, s.clone() * big(2), square(&s) * &s, square(&s))
}

/// The same in base 2, with the cubic term given too. A power multiplies the error by up to `gain`.
fn log2_tail(s: Float, gain: f64) -> Point {
    let (z, first) = (square(&s), s.clone() * big(2) / big(2).ln());
    let base = (z.clone() / big(3) + big(1)) * &first;
    let point = relative(s.clone().atanh() * 2 / big(2).ln(), base, square(&z) * s, z);
    Point { weight: point.weight * gain, ..point }
}

/// erf x = x P(x^2)
fn erf(x: Float) -> Point {
    relative(x.clone().erf(), None, x.clone(), square(&x))
}

/// erf x = 1 - e^(scale * P(x)). The weight has a floor, so that erf is sure to reach 1.
fn erf_by_exponent(x: Float, scale: Float, format: Format) -> Point {
    let erfc = x.clone().erfc();
    let weight = (erfc.clone() + (big(4) >> format.digits)) / x.clone().erf() * &scale;
    Point { variable: x, target: erfc.ln() / scale, weight }
}

/// erfc a = e^(-a^2) P(u - 1/2) / (a + K), with u = a / (a + K).
fn erfc(u: Float, pole: u32) -> Point {
    let a = u.clone() * pole / (big(1) - &u);
    relative(a.clone().erfc() * square(&a).exp() * (a + pole), None, big(1), u - 0.5)
}

/// 1 / gamma(2 + f) = 1 + f P(f)
fn inverse_gamma(f: Float) -> Point {
    relative((big(2) + &f).gamma().recip(), big(1), f.clone(), f)
}

/// ln gamma(2 + f) = f P(f)
fn log_gamma(f: Float) -> Point {
    relative((big(2) + &f).ln_gamma(), None, f.clone(), f)
}

/// What Stirling's formula leaves of ln gamma(1 / t) is t P(t^2). The error is absolute.
fn stirling(t: Float) -> Point {
    let a = t.clone().recip();
    let formula = (a.clone() - 0.5) * a.clone().ln() - &a + (big(Constant::Pi) * big(2)).ln() / 2;
    Point { variable: square(&t), target: (a.ln_gamma() - formula) / &t, weight: t }
}

fn polynomial(
    name: &'static str,
    terms: usize,
    range: (f64, f64),
    point: impl Fn(Float) -> Point + 'static,
) -> Polynomial {
    Polynomial { name, terms, range, point: Box::new(point) }
}

pub fn all(format: Format) -> Vec<Polynomial> {
    let float = format == Format::FLOAT;
    let terms = |for_float, for_double| if float { for_float } else { for_double };
    let (exp_end, angle_end) = (LN_2 / 2.0 * SLACK, FRAC_PI_4 * SLACK);
    let pole = erfc_pole(format);
    let erfc_end = if float { 10.25 } else { 27.5 };
    let power_gain = LN_2 * f64::from(1 << (format.exponent_bits() - 1));
    let mut all = vec![
        polynomial("exp", terms(5, 10), (-exp_end, exp_end), like_x(Float::exp_m1)),
        polynomial("sinh", terms(2, 5), (0.0, exp_end), odd(Float::sinh)),
        polynomial("cosh", terms(3, 5), (0.0, exp_end), even(Float::cosh)),
        polynomial("log2_tail", terms(2, 7), (0.0, (3.0 - 2.0 * SQRT_2) * SLACK), move |s| {
            log2_tail(s, power_gain)
        }),
        polynomial("sin", terms(3, 6), (0.0, angle_end), odd(Float::sin)),
        polynomial("cos", terms(3, 6), (0.0, angle_end), even(Float::cos)),
        polynomial("asin", terms(5, 12), (0.0, 0.5), odd(Float::asin)),
        polynomial("atan", terms(8, 10), (0.0, if float { 1.0 } else { SQRT_2 - 1.0 }), odd(Float::atan)),
        polynomial("erfc", terms(9, 21), (0.0, erfc_end / (erfc_end + f64::from(pole))), move |u| {
            erfc(u, pole)
        }),
        polynomial("inverse_gamma", terms(6, 13), (-0.5, 0.5), inverse_gamma),
        polynomial("log_gamma", terms(8, 17), (-0.5, 0.5), log_gamma),
        polynomial("stirling", terms(2, 6), (0.0, if float { 0.25 } else { 0.125 }), stirling),
    ];
    if float {
        all.extend([
            polynomial("log", 8, (SQRT_2 / 2.0 - 1.0, SQRT_2 - 1.0), like_x(Float::ln_1p)),
            polynomial("log1p", 8, (-0.25, 0.5), like_x(Float::ln_1p)),
            polynomial("tanh", 4, (0.0, 0.625), odd(Float::tanh)),
            polynomial("tan", 6, (0.0, angle_end), odd(Float::tan)),
            polynomial("erf", 6, (0.0, 1.0), erf),
            polynomial("log2_erfc", 6, (1.0, 4.0), move |x| erf_by_exponent(x, big(2).ln(), format)),
        ]);
    } else {
        all.extend([
            polynomial("log", 7, (0.0, 0.2), log_by_atanh),
            polynomial("log_erfc", 22, (0.0, 6.0), move |x| erf_by_exponent(x.clone(), x, format)),
        ]);
    }
    all
}
