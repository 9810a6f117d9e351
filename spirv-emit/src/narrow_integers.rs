//! Does the arithmetic of 8- and 16-bit integers in 32 bits.
//!
//! NVIDIA's registers have no other width, and its compiler has many faults in the narrow operations that it feigns.

use clport_ir::{Binary, Cast, Compare, Editor, Function, InstData, Op, Type, Value, Values, opt};

/// `function` is legalized.
pub fn widen_narrow_integers(function: &mut Function) {
    let is_narrow_arithmetic = |function: &Function, inst: &InstData| {
        let computes = matches!(
            inst.op,
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select | Op::Cast(Cast::ZExt | Cast::SExt)
        );
        computes
            && inst.args.iter().copied().chain(inst.results()).any(|value| is_narrow(function.type_of(value)))
    };
    let widened = opt::replace_where(function, is_narrow_arithmetic, |b, inst| {
        let (to, signed) = (b.type_of(inst.result()), reads_signs(inst.op));
        let args: Values = inst.args.iter().map(|&arg| word(b, arg, signed)).collect();
        let result = match inst.op {
            Op::Cast(_) => b.resize(args[0], Type::I32, signed),
            op => b.pure(op, &args, if is_narrow(to) { Type::I32 } else { to }),
        };
        b.resize(result, to, signed)
    });
    if widened {
        opt::remove_dead_code(function);
    }
}

fn word(b: &mut Editor, value: Value, signed: bool) -> Value {
    let ty = b.type_of(value);
    if !is_narrow(ty) {
        return value;
    }
    let truncation = b.function().producer(value).filter(|inst| inst.op == Op::Cast(Cast::Trunc));
    let whole = truncation.map_or(value, |inst| inst.args[0]);
    let word = b.resize(whole, Type::I32, false);
    if signed { extend_sign(b, word, ty) } else { clear_upper_bits(b, word, ty) }
}

pub fn is_narrow(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16)
}

/// Whether the narrow operands of a legal `op` must be widened with their signs.
pub fn reads_signs(op: Op) -> bool {
    matches!(
        op,
        Op::Binary(Binary::SDiv | Binary::AShr | Binary::SMin | Binary::SMax)
            | Op::Compare(Compare::SLt | Compare::SLe)
            | Op::Cast(Cast::SExt)
    )
}

/// Of a `word` that holds a `ty` in its lower bits.
pub fn extend_sign(b: &mut Editor, word: Value, ty: Type) -> Value {
    let shifts = [Binary::Shl, Binary::AShr].into_iter().filter(|_| is_narrow(ty));
    shifts.fold(word, |word, op| b.binary_with(op, word, (32 - ty.bits()).into()))
}

pub fn clear_upper_bits(b: &mut Editor, word: Value, ty: Type) -> Value {
    if is_narrow(ty) { b.binary_with(Binary::And, word, ty.mask()) } else { word }
}
