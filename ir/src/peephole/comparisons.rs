//! Rules for comparisons.

use super::{cast_operand, is_extension_of};
use crate::analysis::bounds;
use crate::{Cast, Compare, Compare::*, Editor, Object, Op, Type, Unary, Value, fold::fold};

/// The opposite of `condition`, if that is an integer comparison.
pub fn negate(b: &mut Editor, condition: Value) -> Option<Value> {
    let inst = b.function().producer(condition)?;
    let Op::Compare(op) = inst.op else { return None };
    let (x, y) = (inst.args[0], inst.args[1]);
    Some(match op {
        Eq => b.compare(Ne, x, y),
        Ne => b.compare(Eq, x, y),
        ULt => b.compare(ULe, y, x),
        ULe => b.compare(ULt, y, x),
        SLt => b.compare(SLe, y, x),
        SLe => b.compare(SLt, y, x),
        FEq | FNe | FLt | FLe => return None,
    })
}

pub fn compare(b: &mut Editor, op: Compare, x: Value, y: Value) -> Option<Value> {
    let ty = b.type_of(x);
    if ty.is_float() {
        return super::floats::compare(b, op, x, y);
    }
    if x == y {
        return Some(b.constant(Type::Bool, matches!(op, Eq | ULe | SLe).into()));
    }
    if matches!(op, Eq | Ne) && b.as_constant(x).is_some() {
        return Some(b.compare(op, y, x));
    }
    if ty == Type::Ptr {
        return pointers(b, op, x, y);
    }
    of_truth_value(b, op, x, y)
        .or_else(|| by_bounds(b, op, x, y))
        .or_else(|| past_narrow_range(b, op, x, y))
        .or_else(|| in_32_bits(b, op, x, y))
}

fn pointers(b: &mut Editor, op: Compare, x: Value, y: Value) -> Option<Value> {
    let ((left, left_offset), (right, right_offset)) =
        (b.function().split_pointer(x), b.function().split_pointer(y));
    let result = if left == right {
        fold(Op::Compare(op.signed()), &[left_offset as u64, right_offset as u64], Type::I64, Type::Bool)?
    } else {
        let never_null =
            matches!(b.function().producer(left)?.op, Op::Address(Object::Slot(_) | Object::Global(_)));
        (never_null && b.as_constant(y) == Some(0) && matches!(op, Eq | Ne)).then_some(op == Ne)?.into()
    };
    Some(b.constant(Type::Bool, result))
}

/// C turns every condition into an `int` and back.
fn of_truth_value(b: &mut Editor, op: Compare, x: Value, y: Value) -> Option<Value> {
    let (variable, constant) = match (b.as_constant(x), b.as_constant(y)) {
        (Some(constant), _) => (y, constant),
        (_, constant) => (x, constant?),
    };
    let ty = b.type_of(x);
    let (truth, when_true) = match cast_operand(b, Cast::SExt, variable) {
        Some(truth) => (truth, ty.mask()),
        None => (cast_operand(b, Cast::ZExt, variable).unwrap_or(variable), 1),
    };
    if b.type_of(truth) != Type::Bool {
        return None;
    }
    let outcome = |bits| {
        fold(
            Op::Compare(op),
            &if variable == x { [bits, constant] } else { [constant, bits] },
            ty,
            Type::Bool,
        )
    };
    Some(match (outcome(when_true)?, outcome(0)?) {
        (1, 0) => truth,
        (0, 1) => b.unary(Unary::Not, truth),
        (always, _) => b.constant(Type::Bool, always),
    })
}

fn by_bounds(b: &mut Editor, op: Compare, x: Value, y: Value) -> Option<Value> {
    let (least_x, least_y) = (b.as_constant(x), b.as_constant(y));
    least_x.or(least_y)?;
    let (least_x, least_y) = (least_x.unwrap_or(0), least_y.unwrap_or(0));
    let (most_x, most_y) = (bounds::max(b.function(), x), bounds::max(b.function(), y));
    let result = match op {
        SLt | SLe if most_x.max(most_y) >= b.type_of(x).sign_bit() => return None,
        Eq | Ne if most_x < least_y => op == Ne,
        ULt | SLt if most_x < least_y || least_x >= most_y => most_x < least_y,
        ULe | SLe if most_x <= least_y || least_x > most_y => most_x <= least_y,
        _ => return None,
    };
    Some(b.constant(Type::Bool, result.into()))
}

/// A constant that a sign-extended value cannot reach lies on the same side of it as of zero. Mesa 22 gets this wrong.
fn past_narrow_range(b: &mut Editor, op: Compare, x: Value, y: Value) -> Option<Value> {
    let (variable, constant) = if b.as_constant(x).is_some() { (y, x) } else { (x, y) };
    let narrow = b.type_of(cast_operand(b, Cast::SExt, variable)?);
    let is_reached = is_extension_of(b, constant, narrow, true);
    b.as_constant(constant).filter(|_| !is_reached && !matches!(op, ULt | ULe))?;
    let zero = b.constant(b.type_of(x), 0);
    Some(if variable == x { b.compare(op, zero, y) } else { b.compare(op, x, zero) })
}

fn in_32_bits(b: &mut Editor, op: Compare, x: Value, y: Value) -> Option<Value> {
    let both = |signed| is_extension_of(b, x, Type::I32, signed) && is_extension_of(b, y, Type::I32, signed);
    // Sign extension keeps both orders. After zero extension, both are the unsigned order.
    let op = match op {
        _ if b.type_of(x) != Type::I64 => return None,
        _ if both(true) => op,
        _ if !both(false) => return None,
        SLt => ULt,
        SLe => ULe,
        _ => op,
    };
    let (x, y) = (b.cast(Cast::Trunc, x, Type::I32), b.cast(Cast::Trunc, y, Type::I32));
    Some(b.compare(op, x, y))
}
