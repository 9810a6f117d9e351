//! Rewrites one pure operation into something simpler, as it is built.
//!
//! A rule builds its result through the same builder, so rules compose. Each makes the operation
//! smaller or brings it nearer to the canonical form: constants on the right, subtraction of a
//! constant as addition, multiplication by a power of two as a shift, and arithmetic in 32 bits.

mod casts;
mod comparisons;
mod floats;
mod integers;

use smallvec::SmallVec;

use crate::{Binary, Cast, Editor, Op, Type, Unary, Value, fold::fold};

pub(crate) fn simplify(b: &mut Editor, op: Op, args: &[Value], ty: Type) -> Option<Value> {
    let &first = args.first()?;
    let constants: Option<SmallVec<[u64; 3]>> = args.iter().map(|&arg| b.as_constant(arg)).collect();
    if let Some(bits) = constants.and_then(|constants| fold(op, &constants, b.type_of(first), ty)) {
        return Some(b.constant(ty, bits));
    }
    match op {
        Op::Binary(op)
            if op.is_commutative() && b.as_constant(first).is_some() && b.as_constant(args[1]).is_none() =>
        {
            Some(b.binary(op, args[1], first))
        }
        Op::Binary(op) if ty.is_float() => floats::binary(b, op, first, args[1]),
        Op::Binary(op) => integers::binary(b, op, first, args[1]),
        Op::Unary(Unary::Not) => {
            unary_operand(b, Unary::Not, first).or_else(|| comparisons::negate(b, first))
        }
        Op::Unary(op) => floats::unary(b, op, first),
        Op::Compare(op) => comparisons::compare(b, op, first, args[1]),
        Op::Cast(op) => casts::cast(b, op, first, ty),
        Op::Fma => floats::fma(b, first, args[1], args[2]),
        Op::Select => select(b, first, args[1], args[2]),
        Op::PtrAdd => ptr_add(b, first, args[1]),
        Op::IsConstant => b.as_constant(first).map(|_| b.constant(Type::Bool, 1)),
        _ => None,
    }
}

fn select(b: &mut Editor, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    if let Some(bit) = b.as_constant(condition) {
        return Some(if bit != 0 { if_true } else { if_false });
    }
    if if_true == if_false {
        return Some(if_true);
    }
    if let Some(opposite) = unary_operand(b, Unary::Not, condition) {
        return Some(b.select(opposite, if_false, if_true));
    }
    let ty = b.type_of(if_true);
    match (b.as_constant(if_true), b.as_constant(if_false)) {
        (Some(1), _) if ty == Type::Bool => Some(b.binary(Binary::Or, condition, if_false)),
        (_, Some(0)) if ty == Type::Bool => Some(b.binary(Binary::And, condition, if_true)),
        (Some(1), Some(0)) if ty.is_int() => Some(b.resize(condition, ty, false)),
        (Some(ones), Some(0)) if ty.is_int() && ones == ty.mask() => Some(b.resize(condition, ty, true)),
        _ => None,
    }
}

/// Keeps constant offsets outermost, so that neighbouring accesses share a base.
fn ptr_add(b: &mut Editor, pointer: Value, offset: Value) -> Option<Value> {
    let (base, constant) = b.function().split_pointer(pointer);
    match b.as_constant(offset) {
        Some(0) => Some(pointer),
        _ if base == pointer => None,
        Some(more) => Some(b.ptr_offset(base, constant.wrapping_add(more as i64))),
        None => {
            let moved = b.ptr_add(base, offset);
            Some(b.ptr_offset(moved, constant))
        }
    }
}

fn operands(b: &Editor, op: Op, value: Value) -> Option<(Value, Value)> {
    let inst = b.function().producer(value).filter(|inst| inst.op == op)?;
    Some((inst.args[0], *inst.args.last()?))
}

fn unary_operand(b: &Editor, op: Unary, value: Value) -> Option<Value> {
    operands(b, Op::Unary(op), value).map(|pair| pair.0)
}

fn cast_operand(b: &Editor, op: Cast, value: Value) -> Option<Value> {
    operands(b, Op::Cast(op), value).map(|pair| pair.0)
}

/// `x` and `constant` if `value` is `x op constant`.
fn with_constant(b: &Editor, op: Binary, value: Value) -> Option<(Value, u64)> {
    b.function().as_binary_with_constant(op, value)
}

/// Whether `value` is a constant or an extension that loses nothing as an unsigned or a signed `ty`.
fn is_extension_of(b: &Editor, value: Value, ty: Type, signed: bool) -> bool {
    if let Some(bits) = b.as_constant(value) {
        return if signed { b.type_of(value).signed(bits) == ty.signed(bits) } else { bits <= ty.mask() };
    }
    let narrow = |op| cast_operand(b, op, value).filter(|&source| b.type_of(source).bits() <= ty.bits());
    match narrow(Cast::ZExt) {
        Some(source) => !signed || crate::analysis::bounds::max(b.function(), source) < ty.sign_bit(),
        None => signed && narrow(Cast::SExt).is_some(),
    }
}
