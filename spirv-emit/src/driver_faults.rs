//! Keeps from each driver the patterns that it compiles wrongly, by hiding one operand.

use clport_ir::analysis::{Cfg, bounds};
use clport_ir::{
    Binary, Builder, Cast, Compare, Driver, Editor, FloatRules, Function, InstData, Op, Type, Unary, Value,
    Values, opt,
};
use rustc_hash::FxHashSet;

use crate::inputs::Inputs;
use crate::opaque::{hide, hide_where, host_zero};
use crate::variant::Context;

pub fn avoid_driver_faults(function: &mut Function, context: &Context, inputs: &mut Inputs) {
    if matches!(context.target.driver, Driver::Lavapipe | Driver::Other) {
        hide_false_identities(function, inputs);
    }
    if context.may_run_on_nvidia() {
        hide_byte_swaps(function, inputs);
        hide_narrowed_halves(function, inputs);
        hide_narrow_bit_counts(function, inputs);
        hide_saturation(function, inputs);
        hide_packed_pieces(function, inputs);
        hide_tested_masks(function, inputs);
        hide_compared_shifts(function, inputs);
        hide_unsigned_factors(function, inputs);
        hide_long_conversions(function, inputs);
    }
}

/// Lavapipe 22 takes `x + 0` for `x`, and `x * 0` and `x - x` for zero, whatever it is told about special values.
fn hide_false_identities(function: &mut Function, inputs: &mut Inputs) {
    hide_where(function, inputs, |function, inst, index| {
        let is_arithmetic = matches!(
            inst.op,
            Op::Fma | Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv)
        );
        let is_zero = function
            .as_constant(inst.args[index])
            .is_some_and(|bits| bits & !function.type_of(inst.args[index]).sign_bit() == 0);
        let repeats = index == 1 && inst.op == Op::Binary(Binary::FSub) && inst.args[0] == inst.args[1];
        is_arithmetic && inst.float_rules != FloatRules::Fast && (is_zero || repeats)
    });
}

/// NVIDIA 580 gets the swap of a short's bytes wrong, however it is spelled, also amid other bytes. So wherever a
/// shift by 8 may be half of one, its count is hidden.
fn hide_byte_swaps(function: &mut Function, inputs: &mut Inputs) {
    let shift_behind = |mut value: Value, ops: &[Binary]| {
        let masks_or_resizes = |inst: &&InstData| {
            matches!(inst.op, Op::Binary(Binary::And) | Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt))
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
    replace_where(function, is_half, |b, inst| {
        let count = hide(b, inputs, inst.args[1]);
        b.pure(inst.op, &[inst.args[0], count], b.type_of(inst.result()))
    });
}

/// NVIDIA 580 drops a round trip through `half`, so it must not see where a narrowed value goes.
fn hide_narrowed_halves(function: &mut Function, inputs: &mut Inputs) {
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

/// NVIDIA 580 counts a `char`'s or `short`'s bits with copies of its sign, so it must not see that a value is that narrow.
fn hide_narrow_bit_counts(function: &mut Function, inputs: &mut Inputs) {
    let counts_few = |function: &Function, inst: &InstData| {
        inst.op == Op::Unary(Unary::Popcount) && bounds::max(function, inst.args[0]) <= Type::I16.mask()
    };
    replace_where(function, counts_few, |b, inst| {
        let word = b.resize(inst.args[0], Type::I32, false);
        let word = hide(b, inputs, word);
        let count = b.unary(Unary::Popcount, word);
        b.resize(count, b.type_of(inst.args[0]), false)
    });
}

/// NVIDIA 580 gets saturating addition and subtraction wrong at widths other than 32 bits. It finds them in a choice
/// between a sum and the end of a range, and in a maximum that is then subtracted from.
fn hide_saturation(function: &mut Function, inputs: &mut Inputs) {
    let is_end = |function: &Function, value| {
        let ends = [0, Type::I8.mask(), Type::I16.mask(), u64::MAX];
        function.type_of(value).is_int()
            && function.as_constant(value).is_some_and(|bits| ends.contains(&bits))
    };
    let is_sum = |function: &Function, mut value| {
        let resizes = |inst: &&InstData| {
            matches!(inst.op, Op::Cast(Cast::Trunc | Cast::ZExt) | Op::Binary(Binary::And))
        };
        for _ in 0..2 {
            value = function.producer(value).filter(resizes).map_or(value, |inst| inst.args[0]);
        }
        let Some(sum) = function.producer(value) else { return false };
        // C promotes narrow operands, and the driver narrows them again.
        let is_small =
            |arg| function.as_constant(arg).is_none() && bounds::max(function, arg) <= Type::I16.mask();
        matches!(sum.op, Op::Binary(Binary::Add | Binary::Sub))
            && (function.type_of(value) == Type::I64 || sum.args.iter().any(|&arg| is_small(arg)))
    };
    let may_saturate = |function: &Function, inst: &InstData| match inst.op {
        Op::Select => {
            inst.args.iter().any(|&arm| is_end(function, arm))
                && inst.args.iter().any(|&arm| is_sum(function, arm))
        }
        Op::Binary(Binary::UMax) => match function.type_of(inst.result()) {
            Type::I32 => false,
            ty => ty == Type::I64 || function.as_constant(inst.args[1]).is_some(),
        },
        _ => false,
    };
    replace_where(function, may_saturate, |b, inst| {
        let mut args = inst.args.clone();
        let hidden = args.iter().position(|&arg| is_end(b.function(), arg)).unwrap_or(args.len() - 1);
        args[hidden] = hide(b, inputs, args[hidden]);
        b.pure(inst.op, &args, b.type_of(inst.result()))
    });

    // The driver makes such choices of branches too.
    let cfg = Cfg::new(function);
    let mut b = Builder::at(function, Function::ENTRY);
    for &block in cfg.order().iter().filter(|&&block| !cfg.is_cycle_entry(block)) {
        for index in 0..b.function().blocks[block].params.len() {
            if !cfg.sources(b.function(), block, index).any(|source| is_sum(b.function(), source)) {
                continue;
            }
            for &(from, edge) in cfg.incoming(block) {
                let source = b.function().blocks[from].exit.edges[edge].args[index];
                if is_end(b.function(), source) {
                    b.switch_to(from);
                    b.function_mut().blocks[from].exit.edges[edge].args[index] = hide(&mut b, inputs, source);
                }
            }
        }
    }
}

/// Joining four shorts into a long, NVIDIA 580 can put both halves in the lower register. So it must not see that
/// what moves to the upper half is made of narrow pieces.
fn hide_packed_pieces(function: &mut Function, inputs: &mut Inputs) {
    fn has_piece(function: &Function, value: Value, depth: u32) -> bool {
        use Binary::*;
        let Some(inst) = function.producer(value).filter(|_| depth > 0) else { return false };
        match inst.op {
            Op::Cast(Cast::ZExt | Cast::SExt) if is_narrow(function, inst.args[0]) => true,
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

/// NVIDIA 580 can move a test of a truncated long's bits to the whole long, and then fills the upper halves of its
/// constants with garbage. It makes such tests of any use of the lowest bit, and finds truncations through memory.
fn hide_tested_masks(function: &mut Function, inputs: &mut Inputs) {
    let truncates =
        |inst: &InstData| inst.op == Op::Cast(Cast::Trunc) && function.type_of(inst.args[0]) == Type::I64;
    if !function.instructions().any(truncates) {
        return;
    }
    let tests =
        function.instructions().filter(|inst| matches!(inst.op, Op::Compare(Compare::Eq | Compare::Ne)));
    let tested: FxHashSet<_> = tests.map(|inst| inst.args[0]).collect();
    let is_at_risk = |function: &Function, inst: &InstData| {
        inst.op == Op::Binary(Binary::And)
            && matches!(function.type_of(inst.result()), Type::I8 | Type::I16 | Type::I32)
            && function
                .as_constant(inst.args[1])
                .is_some_and(|mask| mask == 1 || tested.contains(&inst.result()))
    };
    replace_where(function, is_at_risk, |b, inst| {
        let mask = hide(b, inputs, inst.args[1]);
        b.binary(Binary::And, inst.args[0], mask)
    });
}

/// NVIDIA 580 folds a shift into a comparison wrongly: it loses the sign of `x << 7 < 1`, and it can invert a truth
/// value that is shifted to index a private array.
fn hide_compared_shifts(function: &mut Function, inputs: &mut Inputs) {
    let mut ordered = FxHashSet::default();
    for inst in
        function.instructions().filter(|inst| matches!(inst.op, Op::Compare(Compare::SLt | Compare::SLe)))
    {
        ordered.extend(inst.args.iter().copied());
    }
    let is_at_risk = |function: &Function, inst: &InstData| {
        let (Op::Binary(Binary::Shl), &[x, count]) = (inst.op, &inst.args[..]) else { return false };
        let may_turn_negative =
            || ordered.contains(&inst.result()) && !bounds::is_non_negative(function, inst.result());
        let is_truth = || {
            function.producer(x).is_some_and(|inst| {
                inst.op == Op::Cast(Cast::ZExt) && function.type_of(inst.args[0]) == Type::Bool
            })
        };
        function.as_constant(count).is_some() && (may_turn_negative() || is_truth())
    };
    replace_where(function, is_at_risk, |b, inst| {
        let count = hide(b, inputs, inst.args[1]);
        b.binary(Binary::Shl, inst.args[0], count)
    });
}

/// NVIDIA 580 makes `(long)x << 31` a product of two `int`s, one of which is then negative. So it must see no
/// factor that only a `uint` holds.
fn hide_unsigned_factors(function: &mut Function, inputs: &mut Inputs) {
    let is_at_risk = |function: &Function, inst: &InstData| {
        let factor = match (inst.op, inst.args.get(1).and_then(|&arg| function.as_constant(arg))) {
            (Op::Binary(Binary::Shl), Some(count)) => 1 << (count % 64),
            (Op::Binary(Binary::Mul), Some(factor)) => factor,
            _ => 0_u64,
        };
        let is_signed = || {
            function
                .producer(inst.args[0])
                .is_some_and(|inst| matches!(inst.op, Op::Cast(Cast::SExt) | Op::Binary(Binary::AShr)))
        };
        factor >> 31 == 1 && function.type_of(inst.result()) == Type::I64 && is_signed()
    };
    replace_where(function, is_at_risk, |b, inst| {
        let operands = [inst.args[0], hide(b, inputs, inst.args[1])];
        b.pure(inst.op, &operands, Type::I64)
    });
}

/// Where only the low bits of a float's conversion to a long are used, NVIDIA 580 converts to 32 bits, which saturates.
fn hide_long_conversions(function: &mut Function, inputs: &mut Inputs) {
    let converts = |function: &Function, inst: &InstData| {
        matches!(inst.op, Op::Cast(Cast::FToS | Cast::FToU)) && function.type_of(inst.result()) == Type::I64
    };
    replace_where(function, converts, |b, inst| {
        let long = b.pure(inst.op, &inst.args, Type::I64);
        let high = b.extract_bytes(long, 4, Type::I32);
        let zero = host_zero(b, inputs, Type::I32);
        // The low half must seem to need the high one.
        let zero = b.binary(Binary::And, high, zero);
        let zero = b.resize(zero, Type::I64, false);
        b.binary(Binary::Xor, long, zero)
    });
}

fn is_narrow(function: &Function, value: Value) -> bool {
    matches!(function.type_of(value), Type::I8 | Type::I16)
}

/// Rebuilds the chosen instructions, each of which has one result.
fn replace_where(
    function: &mut Function,
    is_chosen: impl Fn(&Function, &InstData) -> bool,
    mut build: impl FnMut(&mut Editor, &InstData) -> Value,
) {
    if function.instructions().any(|inst| is_chosen(function, inst)) {
        opt::rewrite(function, |b, inst| {
            is_chosen(b.function(), inst).then(|| Values::from_slice(&[build(b, inst)]))
        });
    }
}
