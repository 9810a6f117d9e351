//! The arguments that a function is tried on: edge cases in every combination, and seeded random ones.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2, SQRT_2};

use fastrand::Rng;

use crate::format::Format;
use crate::functions::Function;
use crate::judge::Arguments;

const EDGE_INTEGERS: [i32; 17] = [
    0,
    1,
    -1,
    2,
    -2,
    3,
    -3,
    127,
    -149,
    280,
    1024,
    -1074,
    -2100,
    (1 << 24) + 1,
    i32::MAX,
    i32::MIN,
    i32::MIN + 1,
];

/// Positive values at which some function changes its behaviour. The most telling come first.
fn edge_magnitudes(format: Format) -> Vec<f64> {
    let (least, normal, largest) = (format.value(1), format.least_normal(), format.step(f64::INFINITY, -1));
    let integral = 2f64.powi(format.fraction());
    let mut edges =
        vec![0.0, f64::INFINITY, f64::NAN, least, largest, 1.0, normal, 0.5, 3.0, format.step(1.0, 1)];
    edges.extend([1.5, 2.0, 2.5, 0.25, 0.75, 4.0, 8.0, 10.0, 1000.0, SQRT_2, FRAC_PI_2, 2.0 * FRAC_PI_2]);
    edges.extend([
        integral / 4.0,
        integral / 2.0,
        integral,
        2.0 * integral,
        largest.sqrt(),
        normal.sqrt(),
        largest / 2.0,
    ]);
    // Where exponentials leave the range.
    for power in [format.bias() + 1, format.bias() + 2, format.bias() - 1, format.bias() + format.fraction()]
    {
        edges.extend([1.0, LN_2, LOG10_2].map(|step| f64::from(power) * step));
    }
    // The float and the double that are nearest to a multiple of pi/2.
    edges.extend([16_367_173.0 * 2f64.powi(72), 6_381_956_970_095_103.0 * 2f64.powi(797)]);
    edges.into_iter().map(|edge| format.nearest(edge)).collect()
}

pub fn edges(function: &Function, format: Format) -> Vec<Arguments> {
    let mut magnitudes = edge_magnitudes(format);
    match function.arity() {
        1 => {
            magnitudes =
                (magnitudes.iter()).flat_map(|&edge| (-3..=3).map(move |by| format.step(edge, by))).collect()
        }
        2 => magnitudes.extend([
            format.step(1.0, -1),
            format.step(1.0, -2),
            format.step(format.least_normal(), -1),
        ]),
        _ => magnitudes.truncate(10),
    }
    let values: Vec<f64> = magnitudes.into_iter().flat_map(|magnitude| [magnitude, -magnitude]).collect();
    let column = |name| if function.uses(name) { &values[..] } else { &[1.0] };
    let integers = if function.uses("n") { &EDGE_INTEGERS[..] } else { &[0] };
    let mut all = Vec::new();
    for &x in column("x") {
        for &y in column("y") {
            for &z in column("z") {
                all.extend(integers.iter().map(|&n| Arguments { floats: [x, y, z], n }));
            }
        }
    }
    all
}

/// The same for the same seed. Later arguments often depend on earlier ones, so that results stay in
/// range, quotients come near integers, and sums cancel.
pub fn random(format: Format, seed: u64) -> Arguments {
    let rng = &mut Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let x = float(format, rng);
    let exponent_in_range = signed_unit(rng) * f64::from(format.bias() + format.fraction()) / x.abs().log2();
    let y = match rng.u8(..8) {
        0 | 1 => exponent_in_range,
        2 => near(x / f64::from(rng.i32(1..200)) * 2.0, format, rng),
        3 => x * signed_unit(rng) * 4.0,
        _ => float(format, rng),
    };
    let y = format.nearest(y);
    let z = match rng.u8(..4) {
        0 => near(-x * y, format, rng),
        1 => x * y * signed_unit(rng) * 2f64.powi(rng.i32(-110..60)),
        _ => float(format, rng),
    };
    let n = match rng.u8(..4) {
        0 => exponent_in_range as i32,
        1 => rng.i32(-2 * format.bias()..2 * format.bias()),
        2 => rng.i32(..) >> rng.u32(..32),
        _ => rng.i32(-12..12),
    };
    Arguments { floats: [x, y, format.nearest(z)], n }
}

fn float(format: Format, rng: &mut Rng) -> f64 {
    let value = match rng.u8(..8) {
        0 | 1 => format.value(rng.u64(..)),
        2 | 3 => signed_unit(rng) * 2f64.powi(rng.i32(-12..36)),
        4 | 5 => signed_unit(rng) * [1.0, 1.0, 2.0, 4.0, 12.0, 45.0, 190.0, 1100.0][rng.usize(..8)],
        6 => near(f64::from(rng.i32(..) >> rng.u32(..32)) * FRAC_PI_2, format, rng),
        _ => near(f64::from(rng.i32(-64..64) >> rng.u32(..5)) / 2.0, format, rng),
    };
    format.nearest(value)
}

/// At any distance from none to about a quarter of the value.
fn near(value: f64, format: Format, rng: &mut Rng) -> f64 {
    let reach = 1i64 << rng.i32(0..format.fraction() - 1);
    format.step(value, rng.i64(-reach..=reach))
}

fn signed_unit(rng: &mut Rng) -> f64 {
    // Unlike a difference of two such numbers, this has random digits all the way down.
    rng.i64(..) as f64 / 2f64.powi(63)
}
