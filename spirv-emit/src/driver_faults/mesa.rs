//! What Mesa's compiler folds wrongly.

use clport_ir::analysis::bounds;
use clport_ir::{Binary, FloatRules, Function, InstData, Op, Type};

use super::hide_right_operands;
use crate::inputs::Inputs;
use crate::opaque::hide_where;

/// Lavapipe 22 takes `x + 0` for `x`, and `x * 0` and `x - x` for zero, whatever it is told about special values.
pub fn hide_false_identities(function: &mut Function, inputs: &mut Inputs) {
    hide_where(function, inputs, |function, inst, index| {
        let is_arithmetic = matches!(
            inst.op,
            Op::Fma | Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv)
        );
        let (operand, is_strict) = (inst.args[index], inst.float_rules != FloatRules::Fast);
        let is_zero = || {
            function
                .as_constant(operand)
                .is_some_and(|bits| bits & !function.type_of(operand).sign_bit() == 0)
        };
        let repeats = || index == 1 && inst.op == Op::Binary(Binary::FSub) && inst.args[0] == operand;
        is_arithmetic && is_strict && (is_zero() || repeats())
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
