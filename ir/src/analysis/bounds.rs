//! What a short walk up an integer's definition says about its size and its low bits.

use crate::{Binary, Cast, Function, Op, Unary, Value};

const DEPTH: u32 = 6;

/// An upper bound on `value`, read as unsigned.
pub fn max(function: &Function, value: Value) -> u64 {
    max_within(function, value, DEPTH)
}

pub fn is_non_negative(function: &Function, value: Value) -> bool {
    max(function, value) < function.type_of(value).sign_bit()
}

/// An upper bound on the bits that `value` needs, read as signed.
pub fn signed_bits(function: &Function, value: Value) -> u32 {
    signed_bits_within(function, value, DEPTH)
}

/// A lower bound on the number of trailing zeros of `value`; 64 if it is zero.
pub fn trailing_zeros(function: &Function, value: Value) -> u32 {
    zeros_within(function, value, DEPTH)
}

/// An upper bound on `x op y`, or `None` if the operation may wrap.
pub fn max_of_binary(function: &Function, op: Binary, x: Value, y: Value) -> Option<u64> {
    binary_within(function, op, x, y, DEPTH)
}

fn max_within(function: &Function, value: Value, depth: u32) -> u64 {
    let ty = function.type_of(value);
    if let Some(bits) = function.as_constant(value) {
        return bits;
    }
    let Some(inst) = function.producer(value).filter(|_| depth > 0) else { return ty.mask() };
    let arg = |index: usize| max_within(function, inst.args[index], depth - 1);
    let bound = match inst.op {
        Op::Binary(op) => binary_within(function, op, inst.args[0], inst.args[1], depth - 1),
        Op::Cast(Cast::ZExt | Cast::Trunc) => Some(arg(0)),
        Op::Cast(Cast::SExt) => Some(arg(0)).filter(|&max| max < function.type_of(inst.args[0]).sign_bit()),
        Op::Unary(Unary::Clz | Unary::Popcount) => Some(ty.bits().into()),
        Op::Select => Some(arg(1).max(arg(2))),
        Op::Input { max, .. } if max < u32::MAX => Some(max.into()),
        _ => None,
    };
    bound.map_or(ty.mask(), |bound| bound.min(ty.mask()))
}

fn binary_within(function: &Function, op: Binary, x: Value, y: Value, depth: u32) -> Option<u64> {
    let ty = function.type_of(x);
    let (left, right) = (|| max_within(function, x, depth), || max_within(function, y, depth));
    let constant = function.as_constant(y);
    let count = constant.map(|count| count as u32 % ty.bits());
    // Stop at the first operand that says nothing: hashes would otherwise walk whole trees.
    let small_left = || Some(left()).filter(|&max| max < ty.mask());
    let bound = match op {
        Binary::Add => small_left()?.checked_add(right())?,
        Binary::Mul => small_left()?.checked_mul(right())?,
        Binary::Shl => left().checked_mul(1 << count?)?,
        Binary::LShr => left() >> count.unwrap_or(0),
        Binary::AShr => Some(left()).filter(|&max| max < ty.sign_bit())? >> count.unwrap_or(0),
        Binary::And | Binary::UMin => left().min(right()),
        Binary::Or | Binary::Xor => u64::MAX.unbounded_shr((small_left()? | right()).leading_zeros()),
        Binary::UMax | Binary::SMax | Binary::SMin => small_left()?.max(right()),
        Binary::UDiv => left().checked_div(constant.unwrap_or(1))?,
        Binary::URem => left().min(right().saturating_sub(1)),
        _ => return None,
    };
    (bound <= ty.mask()).then_some(bound)
}

fn signed_bits_within(function: &Function, value: Value, depth: u32) -> u32 {
    let ty = function.type_of(value);
    let with_sign = |magnitude: u64| 65 - magnitude.leading_zeros();
    if let Some(bits) = function.as_constant(value) {
        return with_sign(bits.min(bits ^ ty.mask()));
    }
    let Some(inst) = function.producer(value).filter(|_| depth > 0) else { return ty.bits() };
    let arg = |index: usize| signed_bits_within(function, inst.args[index], depth - 1);
    let count = || function.as_constant(inst.args[1]).map(|count| count as u32 % ty.bits());
    // As above, an operand that says nothing ends the walk.
    let of_both = |join: fn(u32, u32) -> u32| {
        Some(arg(0)).filter(|&bits| bits < ty.bits()).map(|bits| join(bits, arg(1)))
    };
    let bits = match inst.op {
        Op::Cast(Cast::SExt | Cast::Trunc) => Some(arg(0)),
        Op::Binary(Binary::AShr) => Some(arg(0).saturating_sub(count().unwrap_or(0)).max(1)),
        Op::Binary(Binary::Shl) => count().map(|count| arg(0) + count),
        Op::Binary(Binary::Add | Binary::Sub) => of_both(|x, y| x.max(y) + 1),
        Op::Binary(Binary::Mul) => of_both(|x, y| x + y),
        Op::Binary(Binary::And | Binary::Or | Binary::Xor | Binary::SMin | Binary::SMax) => of_both(u32::max),
        Op::Unary(Unary::Not) => Some(arg(0)),
        Op::Select => Some(arg(1).max(arg(2))),
        _ => None,
    };
    let bits = bits.filter(|&bits| bits < ty.bits());
    bits.unwrap_or_else(|| with_sign(max_within(function, value, depth)).min(ty.bits()))
}

fn zeros_within(function: &Function, value: Value, depth: u32) -> u32 {
    if let Some(bits) = function.as_constant(value) {
        return bits.trailing_zeros();
    }
    let Some(inst) = function.producer(value).filter(|_| depth > 0) else { return 0 };
    let arg = |index: usize| zeros_within(function, inst.args[index], depth - 1);
    let zeros = match inst.op {
        Op::Binary(Binary::Add | Binary::Sub | Binary::Or | Binary::Xor) => match arg(1) {
            0 => 0,
            right => right.min(arg(0)),
        },
        Op::Binary(Binary::Mul) => arg(0) + arg(1),
        Op::Binary(Binary::And) => arg(0).max(arg(1)),
        Op::Binary(Binary::Shl) => {
            arg(0)
                + function
                    .as_constant(inst.args[1])
                    .map_or(0, |count| count as u32 % function.type_of(value).bits())
        }
        Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc) => arg(0),
        Op::Select => arg(1).min(arg(2)),
        _ => 0,
    };
    zeros.min(64)
}
