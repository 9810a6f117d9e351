//! What NVIDIA's compiler gets wrong in values of 8 and 16 bits.

use clport_ir::analysis::bounds;
use clport_ir::opt::replace_where;
use clport_ir::{Binary, Cast, FloatRules, Function, InstData, Op, Type, Unary, Value};
use rustc_hash::FxHashSet;

use super::hide_right_operands;
use crate::inputs::Inputs;
use crate::narrow_integers::is_narrow;
use crate::opaque::{hide, host_zero};

/// NVIDIA 580 gets the swap of a short's bytes wrong, however it is spelled, also amid other bytes. So wherever a
/// shift by 8 may be half of one, its count is hidden.
pub fn hide_byte_swaps(function: &mut Function, inputs: &mut Inputs) {
    let shift_behind = |mut value: Value, ops: &[Binary]| {
        let masks_or_resizes = |inst: &&InstData| match inst.op {
            Op::Binary(Binary::And) | Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt) => true,
            Op::Binary(Binary::Or | Binary::Xor) => function.as_constant(inst.args[1]).is_some(),
            _ => false,
        };
        for _ in 0..4 {
            value = function.producer(value).filter(masks_or_resizes).map_or(value, |inst| inst.args[0]);
        }
        ops.iter()
            .any(|&op| function.as_binary_with_constant(op, value).is_some_and(|(_, count)| count == 8))
            .then_some(value)
    };
    let mut halves = FxHashSet::default();
    for inst in function
        .instructions()
        .filter(|inst| matches!(inst.op, Op::Binary(Binary::Or | Binary::Xor | Binary::Add)))
    {
        for (left, right) in [(inst.args[0], inst.args[1]), (inst.args[1], inst.args[0])] {
            let may_swap = function.type_of(left) == Type::I16
                || shift_behind(right, &[Binary::LShr, Binary::AShr]).is_some();
            halves.extend(shift_behind(left, &[Binary::Shl]).filter(|_| may_swap));
        }
    }
    let is_half = |function: &Function, inst: &InstData| match inst.op {
        Op::Binary(Binary::LShr) => {
            function.type_of(inst.result()) == Type::I16 && function.as_constant(inst.args[1]) == Some(8)
        }
        _ => inst.results().any(|result| halves.contains(&result)),
    };
    hide_right_operands(function, inputs, is_half);
}

/// NVIDIA 580 drops a round trip through `half`, so it must not see where a narrowed value goes.
pub fn hide_narrowed_halves(function: &mut Function, inputs: &mut Inputs) {
    let narrows = |function: &Function, inst: &InstData| {
        inst.op == Op::Cast(Cast::FloatResize)
            && function.type_of(inst.result()) == Type::F16
            && inst.float_rules != FloatRules::Fast
    };
    replace_where(function, narrows, |b, inst| {
        let half = b.cast(Cast::FloatResize, inst.args[0], Type::F16);
        hide(b, inputs, half)
    });
}

/// NVIDIA 580 counts the bits of what it takes for a `char` or `short` along with the rest of the register.
pub fn hide_counted_bits(function: &mut Function, inputs: &mut Inputs) {
    let counts = |_: &Function, inst: &InstData| inst.op == Op::Unary(Unary::Popcount);
    replace_where(function, counts, |b, inst| {
        let ty = b.type_of(inst.args[0]);
        let bits = b.resize(inst.args[0], if is_narrow(ty) { Type::I32 } else { ty }, false);
        let bits = hide(b, inputs, bits);
        let count = b.unary(Unary::Popcount, bits);
        b.resize(count, ty, false)
    });
}

/// Joining four shorts into a long, NVIDIA 580 can put both halves in the lower register. So it must not see that
/// what moves to the upper half is made of narrow pieces.
pub fn hide_packed_pieces(function: &mut Function, inputs: &mut Inputs) {
    fn has_piece(function: &Function, value: Value, depth: u32) -> bool {
        use Binary::*;
        let Some(inst) = function.producer(value).filter(|_| depth > 0) else { return false };
        match inst.op {
            Op::Cast(Cast::ZExt | Cast::SExt) if is_narrow(function.type_of(inst.args[0])) => true,
            Op::Cast(Cast::ZExt | Cast::SExt) | Op::Binary(Or | Xor | Add | And | Shl) => {
                inst.args.iter().any(|&arg| has_piece(function, arg, depth - 1))
            }
            _ => false,
        }
    }
    let places_a_piece = |function: &Function, inst: &InstData| {
        inst.op == Op::Binary(Binary::Shl)
            && function.type_of(inst.result()) == Type::I64
            && function.as_constant(inst.args[1]).is_some_and(|count| count % 8 == 0)
            && has_piece(function, inst.args[0], 5)
    };
    replace_where(function, places_a_piece, |b, inst| {
        let is_word = bounds::max(b.function(), inst.args[0]) <= Type::I32.mask();
        let piece = b.resize(inst.args[0], if is_word { Type::I32 } else { Type::I64 }, false);
        let piece = hide(b, inputs, piece);
        let piece = b.resize(piece, Type::I64, false);
        b.binary(Binary::Shl, piece, inst.args[1])
    });
}

/// NVIDIA 580 works back from a truncation to the narrow arithmetic that it gets wrong.
pub fn hide_truncations(function: &mut Function, inputs: &mut Inputs) {
    let is_of_double = |function: &Function, value| {
        let whole = function.as_binary_with_constant(Binary::LShr, value).map_or(value, |(whole, _)| whole);
        function.producer(whole).is_some_and(|inst| inst.op == Op::Cast(Cast::Bitcast))
    };
    let truncates = |function: &Function, inst: &InstData| {
        inst.op == Op::Cast(Cast::Trunc)
            && (is_narrow(function.type_of(inst.result())) || !is_of_double(function, inst.args[0]))
    };
    replace_where(function, truncates, |b, inst| {
        let (word, zero) = (b.resize(inst.args[0], Type::I32, false), host_zero(b, inputs, Type::I32));
        // An exclusive or would undo one that hides the wider value.
        let word = b.binary(Binary::Add, word, zero);
        b.resize(word, b.type_of(inst.result()), false)
    });
}

/// It works back from a mask too, as in `-x & 0xff`.
pub fn hide_narrow_masks(function: &mut Function, inputs: &mut Inputs) {
    use Binary::*;
    hide_right_operands(function, inputs, |function, inst| {
        let is_extended = |&value: &Value| {
            let extension = function.producer(value).filter(|inst| inst.op == Op::Cast(Cast::ZExt));
            extension.is_some_and(|inst| is_narrow(function.type_of(inst.args[0])))
        };
        inst.op == Op::Binary(And)
            && function.as_constant(inst.args[1]).is_some_and(|mask| mask <= Type::I16.mask())
            && function.producer(inst.args[0]).is_some_and(|masked| {
                matches!(masked.op, Op::Binary(Add | Sub | Mul | Shl)) && masked.args.iter().any(is_extended)
            })
    });
}
