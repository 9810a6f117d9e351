//! What Mesa's compiler folds wrongly.

use clport_ir::analysis::bounds;
use clport_ir::opt::replace_where;
use clport_ir::{Binary, Cast, Compare, FloatRules, Function, InstData, Op, Type};

use super::{hide_right_operands, is_zero};
use crate::inputs::Inputs;
use crate::opaque::{hide_where, host_zero, mix};

/// Lavapipe 22 takes `x + 0` for `x`, and `x * 0` and `x - x` for zero, whatever it is told about special values.
/// Lavapipe 26 loses the sign of a chosen zero that is then negated.
pub fn hide_false_identities(function: &mut Function, inputs: &mut Inputs) {
    hide_where(function, inputs, |function, inst, index| {
        let is_at_risk = matches!(
            inst.op,
            Op::Fma
                | Op::Select
                | Op::Apply(_)
                | Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv)
        );
        let (operand, is_strict) = (inst.args[index], inst.float_rules != FloatRules::Fast);
        let repeats = || index == 1 && inst.op == Op::Binary(Binary::FSub) && inst.args[0] == operand;
        // The driver may find an integer to be zero where clport does not.
        let converts = matches!(inst.op, Op::Cast(Cast::SToF | Cast::UToF));
        is_strict && (converts || is_at_risk && (is_zero(function, operand) || repeats()))
    });
}

/// Where Mesa 22 finds that a `long` was an `int`, it takes it to be at least 2^31 beside what it finds to be constant.
pub fn hide_ordered_longs(function: &mut Function, inputs: &mut Inputs) {
    let is_long = |function: &Function, value| function.type_of(value) == Type::I64;
    if !function
        .instructions()
        .any(|inst| inst.op == Op::Cast(Cast::SExt) && is_long(function, inst.result()))
    {
        return;
    }
    let orders_longs = |function: &Function, inst: &InstData| {
        matches!(inst.op, Op::Compare(Compare::SLt | Compare::SLe) | Op::Binary(Binary::SMin | Binary::SMax))
            && is_long(function, inst.args[0])
    };
    replace_where(function, orders_longs, |b, inst| {
        // The usual zero is itself a `long` that was an `int`.
        let zero = host_zero(b, inputs, Type::I32);
        let zero = b.resize(zero, Type::I64, false);
        let args = [inst.args[0], inst.args[1]]
            .map(|arg| if b.as_constant(arg).is_some() { arg } else { mix(b, arg, zero) });
        b.pure(inst.op, &args, b.type_of(inst.result()))
    });
}

/// Mesa drops the mask from a shift's count, and if the count then turns out to be -32, it drops a long's shift too.
pub fn hide_negative_counts(function: &mut Function, inputs: &mut Inputs) {
    let is_at_risk = |function: &Function, inst: &InstData| {
        let may_be_negative = |count| {
            let masked =
                function.as_binary_with_constant(Binary::And, count).filter(|&(_, mask)| mask & 63 == 63);
            let count = masked.map_or(count, |(unmasked, _)| unmasked);
            function.as_constant(count).is_none() && !bounds::is_non_negative(function, count)
        };
        matches!(inst.op, Op::Binary(op) if op.is_shift())
            && function.type_of(inst.result()) == Type::I64
            && may_be_negative(inst.args[1])
    };
    hide_right_operands(function, inputs, is_at_risk);
}

/// Lavapipe gets the upper bits of a 64-bit product wrong where it finds both factors to be `short`s.
pub fn hide_short_factors(function: &mut Function, inputs: &mut Inputs) {
    hide_right_operands(function, inputs, |function, inst| match inst.op {
        Op::Binary(Binary::SMulHi | Binary::UMulHi) => true,
        Op::Binary(Binary::Mul) => {
            function.type_of(inst.result()) == Type::I64
                && inst.args.iter().all(|&factor| bounds::signed_bits(function, factor) <= 16)
                && !inst.args.iter().all(|&factor| bounds::is_non_negative(function, factor))
        }
        _ => false,
    });
}
