//! Rules for float arithmetic. Unless the rules are `Fast`, each keeps every result bit but a NaN's payload.

use super::{cast_operand, unary_operand};
use crate::{Binary, Binary::*, Cast, Compare, Editor, FloatRules, Op, Type, Unary, Value};

fn number(b: &Editor, value: Value) -> Option<f64> {
    b.as_constant(value).map(|bits| b.type_of(value).float_value(bits))
}

/// Whether `ty` holds `value` exactly, and not as a denormal, which a device may flush.
fn holds(ty: Type, value: f64) -> bool {
    let least = match ty {
        Type::F16 => half::f16::MIN_POSITIVE.to_f64(),
        Type::F32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    };
    ty.float_value(ty.float_bits(value)) == value && (value == 0.0 || value.abs() >= least)
}

pub fn unary(b: &mut Editor, op: Unary, x: Value) -> Option<Value> {
    match op {
        Unary::FNeg => unary_operand(b, Unary::FNeg, x),
        Unary::FAbs => {
            let inner = unary_operand(b, Unary::FNeg, x).or_else(|| unary_operand(b, Unary::FAbs, x))?;
            Some(b.unary(Unary::FAbs, inner))
        }
        _ => None,
    }
}

pub fn binary(b: &mut Editor, op: Binary, x: Value, y: Value) -> Option<Value> {
    let (ty, fast, constant) = (b.type_of(x), b.float_rules == FloatRules::Fast, number(b, y)?);
    let is_power_of_two = constant.is_normal() && constant.to_bits() << 12 == 0;
    match op {
        FAdd if constant == 0.0 && (fast || constant.is_sign_negative()) => Some(x),
        FSub if constant == 0.0 && (fast || constant.is_sign_positive()) => Some(x),
        FMul if constant == 1.0 => Some(x),
        FMul if constant == 0.0 && fast => Some(y),
        FDiv if is_power_of_two && holds(ty, 1.0 / constant) || fast && constant.is_normal() => {
            let reciprocal = b.float(ty, 1.0 / constant);
            Some(b.binary(FMul, x, reciprocal))
        }
        _ => None,
    }
}

pub fn fma(b: &mut Editor, x: Value, y: Value, z: Value) -> Option<Value> {
    let other = [(x, y), (y, x)].into_iter().find(|pair| number(b, pair.0) == Some(1.0))?.1;
    Some(strictly(b, FAdd, other, z))
}

pub fn compare(b: &mut Editor, op: Compare, x: Value, y: Value) -> Option<Value> {
    let (x, y) = as_floats(b, x, y)?;
    Some(b.compare(op, x, y))
}

/// Old kernels write `x * 0.5` for floats. One operation in double, rounded to float, is the float operation.
pub fn resize(b: &mut Editor, x: Value, to: Type) -> Option<Value> {
    if let Some(inner) = cast_operand(b, Cast::FloatResize, x) {
        let was_exact = b.type_of(inner).bits() < b.type_of(x).bits();
        return (was_exact && b.type_of(inner) == to).then_some(inner);
    }
    let inst = b.function().producer(x).filter(|_| to == Type::F32)?;
    let Op::Binary(op @ (FAdd | FSub | FMul)) = inst.op else { return None };
    let (left, right) = as_floats(b, inst.args[0], inst.args[1])?;
    Some(strictly(b, op, left, right))
}

/// The floats that two doubles were widened from.
fn as_floats(b: &mut Editor, x: Value, y: Value) -> Option<(Value, Value)> {
    let mut narrow = |value| match number(b, value) {
        _ if b.type_of(value) != Type::F64 => None,
        Some(constant) => holds(Type::F32, constant).then(|| b.float(Type::F32, constant)),
        None => cast_operand(b, Cast::FloatResize, value).filter(|&inner| b.type_of(inner) == Type::F32),
    };
    Some((narrow(x)?, narrow(y)?))
}

/// An operation whose rounding stands for another's, and so must not be contracted away.
fn strictly(b: &mut Editor, op: Binary, x: Value, y: Value) -> Value {
    let rules = std::mem::take(&mut b.float_rules);
    let result = b.binary(op, x, y);
    b.float_rules = rules;
    result
}
