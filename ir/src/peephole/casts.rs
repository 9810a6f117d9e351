//! Rules for conversions.

use super::{cast_operand, floats, is_extension_of};
use crate::analysis::bounds;
use crate::{Binary, Cast, Cast::*, Editor, Op, Type, Value};

pub fn cast(b: &mut Editor, op: Cast, x: Value, to: Type) -> Option<Value> {
    let from = b.type_of(x);
    match op {
        Bitcast => cast_operand(b, Bitcast, x).map(|inner| b.bitcast(inner, to)),
        Trunc => truncate(b, x, to),
        ZExt | SExt => {
            if let Some(inner) = cast_operand(b, op, x) {
                return Some(b.cast(op, inner, to));
            }
            if op == SExt {
                return bounds::is_non_negative(b.function(), x).then(|| b.cast(ZExt, x, to));
            }
            // Not for 64 bits, where an extension is what lets later arithmetic narrow.
            let inner =
                cast_operand(b, Trunc, x).filter(|&inner| b.type_of(inner) == to && to != Type::I64)?;
            Some(b.binary_with(Binary::And, inner, from.mask()))
        }
        SToF | UToF if from == Type::I64 => {
            let signed = op == SToF && is_extension_of(b, x, Type::I32, true);
            (signed || is_extension_of(b, x, Type::I32, false)).then(|| {
                let narrow = b.cast(Trunc, x, Type::I32);
                b.cast(if signed { SToF } else { UToF }, narrow, to)
            })
        }
        FloatResize => floats::resize(b, x, to),
        _ => None,
    }
}

fn truncate(b: &mut Editor, x: Value, to: Type) -> Option<Value> {
    let inst = b.function().producer(x)?;
    let (op, first, last) = (inst.op, *inst.args.first()?, *inst.args.last()?);
    let vanishes = |value| bounds::trailing_zeros(b.function(), value) >= to.bits();
    match op {
        Op::Cast(Trunc | ZExt) => Some(b.resize(first, to, false)),
        Op::Cast(SExt) => Some(b.resize(first, to, true)),
        Op::Binary(Binary::Or) if vanishes(last) => Some(b.cast(Trunc, first, to)),
        Op::Binary(Binary::And) if b.as_constant(last).is_some_and(|mask| mask & to.mask() == to.mask()) => {
            Some(b.cast(Trunc, first, to))
        }
        Op::Binary(_) if to == Type::I32 && is_index_arithmetic(b, x, 4) => Some(truncate_arithmetic(b, x)),
        _ => None,
    }
}

/// Whether `value` is a small expression of extended 32-bit values, whose low half needs only their low halves.
fn is_index_arithmetic(b: &Editor, value: Value, depth: u32) -> bool {
    let Some(inst) = b.function().producer(value) else { return b.as_constant(value).is_some() };
    let operand = |index: usize| depth > 0 && is_index_arithmetic(b, inst.args[index], depth - 1);
    match inst.op {
        Op::Cast(ZExt | SExt) => true,
        Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::And) => operand(0) && operand(1),
        Op::Binary(Binary::Shl) => b.as_constant(inst.args[1]).is_some_and(|count| count < 32) && operand(0),
        _ => false,
    }
}

fn truncate_arithmetic(b: &mut Editor, value: Value) -> Value {
    let inst = b.function().producer(value).expect("arithmetic has a producer");
    let (op, x, y) = (inst.op, inst.args[0], inst.args[1]);
    let args = [b.resize(x, Type::I32, false), b.resize(y, Type::I32, false)];
    b.pure(op, &args, Type::I32)
}
