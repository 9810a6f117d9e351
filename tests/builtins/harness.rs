//! Evaluates expressions of three operands on the device, for any element type and width.

use std::fmt::Write;
use std::sync::LazyLock;

use clport::ir::Scalar::{self, Char, Double, Float, Half, Int, Long, Short, UChar, UInt, ULong, UShort};
use clport::{Device, args};

pub static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::open().unwrap());

pub const INTEGERS: [Scalar; 8] = [Char, UChar, Short, UShort, Int, UInt, Long, ULong];
pub const FLOATS: [Scalar; 3] = [Half, Float, Double];

/// A multiple of every width.
const LANES: usize = 48 * 32;

type Model = Box<dyn Fn([u64; 3]) -> Option<u64>>;

/// An expression of `a`, `b`, `c` and some `scratch` memory, in which `#` stands for the width, and the bits that each lane
/// of it must have. The model gives `None` where the result is open.
pub struct Check {
    expression: String,
    result: Scalar,
    model: Model,
}

pub fn check(
    expression: impl Into<String>,
    result: Scalar,
    model: impl Fn([u64; 3]) -> Option<u64> + 'static,
) -> Check {
    Check { expression: expression.into(), result, model: Box::new(model) }
}

pub fn bits(scalar: Scalar) -> u32 {
    scalar.ir_type().bits()
}

pub fn integer(bits: u32, signed: bool) -> Scalar {
    INTEGERS[2 * (bits / 8).ilog2() as usize + usize::from(!signed)]
}

pub fn int_value(scalar: Scalar, bits: u64) -> i128 {
    if scalar.is_signed_int() { scalar.ir_type().signed(bits).into() } else { bits.into() }
}

pub fn saturate(scalar: Scalar, value: i128) -> i128 {
    let least = if scalar.is_signed_int() { -(1 << (bits(scalar) - 1)) } else { 0 };
    value.clamp(least, least + (1 << bits(scalar)) - 1)
}

/// Mostly values at or beside the powers of two, where carries, rounding and saturation happen.
fn operand(scalar: Scalar, rng: &mut fastrand::Rng) -> u64 {
    let ty = scalar.ir_type();
    let mut power = |least: i32, most: i32| f64::from(rng.i8(-1..=1)) * 2f64.powi(rng.i32(least..most));
    if !ty.is_float() {
        let sum =
            power(0, ty.bits() as i32) as i128 + power(0, ty.bits() as i32) as i128 + power(0, 2) as i128;
        return if rng.u8(..4) == 0 { rng.u64(..) } else { sum as u64 } & ty.mask();
    }
    let (large, small, tiny) = (power(-2, 66), power(-26, 17), power(-54, 1));
    let plain = [large + small, small * (1.0 + tiny), large * (1.0 + tiny), small + 0.5][rng.usize(..4)];
    let special = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e300, 65520.0, -65519.0];
    match rng.usize(..64) {
        index @ ..8 => ty.float_bits(special[index]),
        ..24 => ty.float_bits((rng.f64() - 0.5) * 600.0),
        _ => ty.float_bits(plain),
    }
}

#[track_caller]
pub fn run(scalar: Scalar, width: usize, checks: &[Check]) {
    let unsigned = |scalar| integer(bits(scalar), false);
    let mut source =
        "kernel void run(global ulong *in, global ulong *out) { size_t i = get_global_id(0); long8 scratch;\n".to_owned();
    for (row, name) in ["a", "b", "c"].into_iter().enumerate() {
        let bits = format!("convert_{}#(vload#(i, in + {row} * {LANES}))", unsigned(scalar));
        writeln!(source, "{scalar}# {name} = as_{scalar}#({bits});").unwrap();
    }
    for (row, Check { expression, result, .. }) in checks.iter().enumerate() {
        let value = format!("as_{}#(({result}#)({expression}))", unsigned(*result));
        writeln!(source, "vstore#(convert_ulong#({value}), i, out + {row} * {LANES});").unwrap();
    }
    let suffix = if width == 1 { String::new() } else { width.to_string() };
    let source = source.replace('#', &suffix) + "}";

    let mut rng = fastrand::Rng::with_seed(width as u64);
    let operands: Vec<u64> = (0..3 * LANES).map(|_| operand(scalar, &mut rng)).collect();
    let (input, output) =
        (DEVICE.buffer_from(&operands).unwrap(), DEVICE.buffer::<u64>(checks.len() * LANES).unwrap());
    let kernel = DEVICE.build(source, "-Werror").unwrap().kernel("run").unwrap();
    kernel.launch(LANES / width, &args![&input, &output]).unwrap();

    for (check, results) in checks.iter().zip(output.to_vec().unwrap().chunks(LANES)) {
        let ty = check.result.ir_type();
        let is_nan = |bits| ty.is_float() && ty.float_value(bits).is_nan();
        for (lane, &found) in results.iter().enumerate() {
            let operands = [0, 1, 2].map(|at| operands[at * LANES + lane]);
            let wanted = (check.model)(operands).map_or(found, |wanted| wanted & ty.mask());
            assert!(
                found == wanted || is_nan(found) && is_nan(wanted),
                "{} on {scalar}{suffix} {operands:#x?} gave {found:#x}, not {wanted:#x}",
                check.expression
            );
        }
    }
}
