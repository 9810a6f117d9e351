//! Rules for integer and `Bool` arithmetic.

use super::{is_extension_of, operands, with_constant};
use crate::analysis::bounds;
use crate::{Binary, Binary::*, Editor, Op, Type, Unary, Value, fold::fold};

pub fn binary(b: &mut Editor, op: Binary, x: Value, y: Value) -> Option<Value> {
    let ty = b.type_of(x);
    if x == y {
        match op {
            Sub | Xor => return Some(b.constant(ty, 0)),
            And | Or | UMin | UMax | SMin | SMax => return Some(x),
            _ => {}
        }
    }
    if b.as_constant(x) == Some(0) && (op.is_shift() || op.is_division()) {
        return Some(x);
    }
    let simpler = match b.as_constant(y) {
        Some(count) if op.is_shift() => shift(b, op, x, count),
        Some(bits) => by_constant(b, op, x, bits),
        None => by_variable(b, op, x, y),
    };
    simpler.or_else(|| without_sign(b, op, x, y)).or_else(|| in_32_bits(b, op, x, y))
}

fn by_constant(b: &mut Editor, op: Binary, x: Value, bits: u64) -> Option<Value> {
    let ty = b.type_of(x);
    let log = u64::from(bits.trailing_zeros());
    let max = |b: &Editor| bounds::max(b.function(), x);
    match op {
        Add | Sub | Or | Xor | UMax if bits == 0 => return Some(x),
        Mul | UDiv | SDiv if bits == 1 => return Some(x),
        Mul | And | UMulHi | SMulHi if bits == 0 => return Some(b.constant(ty, 0)),
        SRem if bits == 1 => return Some(b.constant(ty, 0)),
        Or if bits == ty.mask() => return Some(b.constant(ty, bits)),
        Xor if bits == ty.mask() => return Some(b.unary(Unary::Not, x)),
        Sub => return Some(b.binary_with(Add, x, bits.wrapping_neg())),
        Mul if bits.is_power_of_two() => return Some(b.binary_with(Shl, x, log)),
        UDiv if bits.is_power_of_two() => return Some(b.binary_with(LShr, x, log)),
        URem if bits.is_power_of_two() => return Some(b.binary_with(And, x, bits - 1)),
        URem if max(b) < bits => return Some(x),
        UMin if max(b) <= bits => return Some(x),
        And => {
            let low_zeros = u64::MAX.unbounded_shl(bounds::trailing_zeros(b.function(), x));
            let possible = u64::MAX.unbounded_shr(max(b).leading_zeros()) & low_zeros;
            if possible & !bits == 0 {
                return Some(x);
            } else if possible & bits == 0 {
                return Some(b.constant(ty, 0));
            }
        }
        _ => {}
    }
    if let (Add | Mul | And | Or | Xor, Some((inner, first))) = (op, with_constant(b, op, x)) {
        return Some(b.binary_with(op, inner, fold(Op::Binary(op), &[first, bits], ty, ty)?));
    }
    let (inner, count) = with_constant(b, Shl, x).filter(|_| op == Mul)?;
    Some(b.binary_with(Mul, inner, bits << count))
}

fn shift(b: &mut Editor, op: Binary, x: Value, count: u64) -> Option<Value> {
    let ty = b.type_of(x);
    let width = u64::from(ty.bits());
    if count >= width {
        return Some(b.binary_with(op, x, count % width));
    }
    if count == 0 {
        return Some(x);
    }
    if let Some((inner, first)) = with_constant(b, op, x) {
        return Some(match first + count {
            total if total < width || op == AShr => b.binary_with(op, inner, total.min(width - 1)),
            _ => b.constant(ty, 0),
        });
    }
    match op {
        Shl => {
            if let Some((inner, factor)) = with_constant(b, Mul, x) {
                return Some(b.binary_with(Mul, inner, factor << count));
            }
            let (inner, _) = with_constant(b, LShr, x).filter(|pair| pair.1 == count)?;
            Some(b.binary_with(And, inner, u64::MAX << count))
        }
        LShr => {
            let is_shifted_out = |b: &Editor, value| bounds::max(b.function(), value) >> count == 0;
            if is_shifted_out(b, x) {
                return Some(b.constant(ty, 0));
            }
            if let Some((inner, _)) = with_constant(b, Shl, x).filter(|pair| pair.1 == count) {
                return Some(b.binary_with(And, inner, ty.mask() >> count));
            }
            let (_, high) = operands(b, Op::Binary(Or), x).filter(|pair| is_shifted_out(b, pair.0))?;
            Some(b.binary_with(LShr, high, count))
        }
        _ => None,
    }
}

fn by_variable(b: &mut Editor, op: Binary, x: Value, y: Value) -> Option<Value> {
    match op {
        Sub => match operands(b, Op::Binary(Add), x)? {
            (kept, gone) | (gone, kept) if gone == y => Some(kept),
            _ => None,
        },
        Or => {
            let ((left, left_mask), (right, right_mask)) =
                (with_constant(b, And, x)?, with_constant(b, And, y)?);
            (left == right).then(|| b.binary_with(And, left, left_mask | right_mask))
        }
        _ => None,
    }
}

/// Signed division is dearer than unsigned, and hides its result's bounds.
fn without_sign(b: &mut Editor, op: Binary, x: Value, y: Value) -> Option<Value> {
    let unsigned = match op {
        SDiv => UDiv,
        SRem => URem,
        AShr => LShr,
        _ => return None,
    };
    let non_negative = |value| bounds::is_non_negative(b.function(), value);
    (non_negative(x) && (op == AShr || non_negative(y))).then(|| b.binary(unsigned, x, y))
}

/// GPUs have 32-bit registers, and `size_t` arithmetic rarely needs more.
fn in_32_bits(b: &mut Editor, op: Binary, x: Value, y: Value) -> Option<Value> {
    if b.type_of(x) != Type::I64 {
        return None;
    }
    let fits = |value| match op {
        UDiv | URem => bounds::max(b.function(), value) <= Type::I32.mask(),
        _ => is_extension_of(b, value, Type::I32, false),
    };
    let possible = match op {
        Shl | LShr => b.as_constant(y).is_some_and(|count| count < 32) && fits(x),
        Add | Mul | And | Or | Xor | UDiv | URem | UMin | UMax => fits(x) && fits(y),
        _ => false,
    };
    if !possible || bounds::max_of_binary(b.function(), op, x, y)? > Type::I32.mask() {
        return None;
    }
    let (x, y) = (b.resize(x, Type::I32, false), b.resize(y, Type::I32, false));
    let narrow = b.binary(op, x, y);
    Some(b.resize(narrow, Type::I64, false))
}
