//! What NVIDIA's compiler gets wrong in floats.

use clport_ir::{Binary, Cast, Compare, Editor, FloatRules, Function, InstData, Op, Type, Unary, Value};

use super::{float_constant, hide_floats};
use crate::inputs::Inputs;
use crate::opaque::hide_where;
use crate::words::pairs;

/// The value of `inst`, if it converts a float to 64 bits, without that instruction.
///
/// Any such instruction makes NVIDIA 580 compile the whole kernel another way, which has many more faults.
pub fn widen_float(b: &mut Editor, inst: &InstData) -> Option<Value> {
    let &x = inst.args.first().filter(|&&x| b.type_of(x) == Type::F32)?;
    let to = b.type_of(inst.results().next()?);
    let [low, high] = match (inst.op, to) {
        (Op::Cast(Cast::FToS | Cast::FToU), Type::I64) => pairs::from_float(b, x),
        (Op::Cast(Cast::FloatResize), Type::F64) => words_of_double(b, x),
        _ => return None,
    };
    let (low, high) = (b.place_bytes(low, 0, Type::I64), b.place_bytes(high, 4, Type::I64));
    let bits = b.binary(Binary::Or, high, low);
    Some(b.bitcast(bits, to))
}

/// A denormal `x` gives zero.
fn words_of_double(b: &mut Editor, x: Value) -> pairs::Pair {
    const EXPONENT: u64 = 0xff << 23;
    let bits = b.bitcast(x, Type::I32);
    let exponent = b.binary_with(Binary::And, bits, EXPONENT);
    let [is_zero, is_special] = [0, EXPONENT].map(|end| b.compare_with(Compare::Eq, exponent, end));
    let high = b.binary_with(Binary::AShr, bits, 3);
    let high = b.binary_with(Binary::And, high, 0x8fff_ffff);
    let [special_bias, bias] = [2047 - 255, 1023 - 127].map(|bias| b.constant(Type::I32, bias << 20));
    let bias = b.select(is_special, special_bias, bias);
    let number = [b.binary_with(Binary::Shl, bits, 29), b.binary(Binary::Add, high, bias)];
    let zero = [b.constant(Type::I32, 0), b.binary_with(Binary::And, bits, Type::I32.sign_bit())];
    pairs::select(b, is_zero, zero, number)
}

/// NVIDIA 580 takes a constant NaN to equal itself.
pub fn hide_nans(function: &mut Function, inputs: &mut Inputs) {
    hide_floats(function, inputs, f64::is_nan);
}

/// NVIDIA 580 swaps the steps of `fmax(fmin(x, 1), 0)`, however they are spelled, which takes a NaN to the wrong end.
pub fn hide_lower_bounds(function: &mut Function, inputs: &mut Inputs) {
    hide_bounds(function, inputs, |function, op, inner, _| {
        matches!(op, Op::Binary(Binary::FMax) | Op::Select)
            && matches!(inner.op, Op::Binary(Binary::FMin) | Op::Select)
            && inner.args.iter().any(|&arg| function.as_constant(arg).is_some())
    });
}

/// NVIDIA 580 takes `fabs(x) >= 0` to hold for a NaN.
pub fn hide_bounds_of_magnitudes(function: &mut Function, inputs: &mut Inputs) {
    let is_magnitude = |inst: &InstData| inst.op == Op::Unary(Unary::FAbs);
    hide_bounds(function, inputs, |function, op, inner, bound| {
        let is_negated = || {
            inner.op == Op::Unary(Unary::FNeg) && function.producer(inner.args[0]).is_some_and(is_magnitude)
        };
        matches!(op, Op::Compare(_) | Op::Binary(Binary::FMin | Binary::FMax))
            && (is_magnitude(inner) && bound <= 0.0 || is_negated() && bound >= 0.0)
    });
}

/// Hides a float constant, given the operation that uses it, what makes another of its operands, and its value.
fn hide_bounds(
    function: &mut Function,
    inputs: &mut Inputs,
    is_chosen: impl Fn(&Function, Op, &InstData, f64) -> bool,
) {
    hide_where(function, inputs, |function, inst, index| {
        let ty = function.type_of(inst.args[index]);
        inst.float_rules != FloatRules::Fast
            && float_constant(function, inst.args[index]).is_some_and(|bound| {
                let others = inst.args.iter().filter(|&&arg| function.type_of(arg) == ty);
                others
                    .filter_map(|&arg| function.producer(arg))
                    .any(|inner| is_chosen(function, inst.op, inner, bound))
            })
    });
}
