//! How far a result is from the reference, by the specification's rules.

use std::fmt;

use rug::Float;

use crate::format::Format;
use crate::functions::{Function, Operands};

/// Eleven more than a double has, and still one word for MPFR.
const REFERENCE_BITS: u32 = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Arguments {
    /// `x`, `y` and `z`.
    pub floats: [f64; 3],
    pub n: i32,
}

/// One call and its error, which is infinite if the result is of the wrong kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Finding {
    pub ulps: f64,
    pub arguments: Arguments,
    pub result: f64,
    pub reference: f64,
}

impl Finding {
    pub fn worse(self, other: Self) -> Self {
        if other.ulps > self.ulps { other } else { self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ulps, arguments: Arguments { floats: [x, y, z], n }, result, reference } = self;
        write!(f, "x {x:e}, y {y:e}, z {z:e}, n {n} gave {result:e} for {reference:e}, off by {ulps:.3e} ULP")
    }
}

pub struct Judge<'a> {
    pub function: &'a Function,
    pub format: Format,
    /// Whether denormal arguments and results may count as zero.
    pub flushes: bool,
}

impl Judge<'_> {
    pub fn judge(&self, arguments: Arguments, result: f64) -> Finding {
        let is_flushable = |x: f64| self.flushes && x != 0.0 && x.abs() < self.format.least_normal();
        let flushable: u32 =
            (arguments.floats.into_iter().zip(0..)).map(|(x, at)| u32::from(is_flushable(x)) << at).sum();
        let findings = (0..8).filter(|flushed| flushed & !flushable == 0).map(|flushed| {
            let floats = [0, 1, 2].map(|at| arguments.floats[at] * f64::from(!flushed >> at & 1));
            let reference = self.reference(Arguments { floats, ..arguments });
            // A denormal that counts as zero may be passed on as it is, and the sign of such a zero is open.
            let seen = if flushed != 0 && is_flushable(result) { 0.0 } else { result };
            let ulps = self.error(floats, seen, &reference, flushed != 0);
            Finding { ulps, arguments, result, reference: reference.to_f64() }
        });
        findings.min_by(|a, b| a.ulps.total_cmp(&b.ulps)).expect("the arguments as they are always count")
    }

    fn limit(&self) -> f64 {
        self.function.limit(self.format).expect("the function has this type")
    }

    fn reference(&self, arguments: Arguments) -> Float {
        // Exact functions get room for every digit of a sum, so that nothing is rounded twice.
        let exact_bits =
            2 * (self.format.bias() + 2 * self.format.fraction()).unsigned_abs() + REFERENCE_BITS;
        let bits = if self.limit() == 0.0 { exact_bits } else { REFERENCE_BITS };
        let [x, y, z] = arguments.floats.map(|value| Float::with_val(bits, value));
        // MPFR's NaNs have no sign of their own, which `copysign` would read.
        let y = if arguments.floats[1].is_sign_negative() { -y.abs() } else { y.abs() };
        (self.function.reference)(Operands { x, y, z, n: arguments.n, format: self.format })
    }

    fn error(&self, floats: [f64; 3], result: f64, reference: &Float, open_zero: bool) -> f64 {
        let wrong_unless = |right| if right { 0.0 } else { f64::INFINITY };
        if reference.is_nan() || result.is_nan() {
            return wrong_unless(reference.is_nan() && result.is_nan());
        }
        let rounded = self.format.round(reference);
        let underflows = rounded.abs() <= self.format.least_normal() + self.limit() * self.format.value(1);
        if self.flushes && result == 0.0 && underflows && !reference.is_zero() {
            return 0.0;
        }
        // C99's annex F and OpenCL fix the results at zeros and infinities wherever those are exact.
        let mut used = floats.into_iter().zip(["x", "y"]).filter(|(x, _)| *x == 0.0 || x.is_infinite());
        let prescribed = used.any(|(_, name)| self.function.uses(name)) && *reference == rounded;
        if self.limit() == 0.0 || prescribed || !reference.is_normal() {
            let any_sign = open_zero || self.function.has_open_zero();
            return wrong_unless(result == rounded && (any_sign || result.to_bits() == rounded.to_bits()));
        }
        if result == rounded && result.is_infinite() {
            return 0.0;
        }
        // An infinity stands for the first power of two that is out of range.
        let beyond = Float::with_val(REFERENCE_BITS, 1) << (self.format.bias() + 1);
        let result = Float::with_val(REFERENCE_BITS, result).clamp(&-beyond.clone(), &beyond);
        let least_ulp =
            if self.function.has_absolute_error(floats[0]) { -self.format.fraction() } else { i32::MIN };
        ((result - reference).abs() >> self.format.ulp_exponent(reference).max(least_ulp)).to_f64()
    }
}
