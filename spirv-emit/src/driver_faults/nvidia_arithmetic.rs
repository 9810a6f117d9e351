//! What NVIDIA's compiler gets wrong in sums, products and shifts.

use clport_ir::analysis::{Cfg, bounds};
use clport_ir::opt::replace_where;
use clport_ir::{Binary, Builder, Cast, Compare, Function, InstData, Op, Type};
use rustc_hash::FxHashSet;

use super::hide_right_operands;
use crate::inputs::Inputs;
use crate::opaque::{hide, hide_where, host_zero};

/// NVIDIA 580 gets saturating addition and subtraction wrong at widths other than 32 bits. It finds them in a choice
/// between a sum and the end of a range, and in a maximum that is then subtracted from.
pub fn hide_saturation(function: &mut Function, inputs: &mut Inputs) {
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

/// NVIDIA 580 folds a shift into a comparison wrongly: it loses the sign of `x << 7 < 1`.
pub fn hide_compared_shifts(function: &mut Function, inputs: &mut Inputs) {
    let mut ordered = FxHashSet::default();
    for inst in
        function.instructions().filter(|inst| matches!(inst.op, Op::Compare(Compare::SLt | Compare::SLe)))
    {
        ordered.extend(inst.args.iter().copied());
    }
    let is_at_risk = |function: &Function, inst: &InstData| {
        inst.op == Op::Binary(Binary::Shl)
            && function.as_constant(inst.args[1]).is_some()
            && ordered.contains(&inst.result())
            && !bounds::is_non_negative(function, inst.result())
    };
    hide_right_operands(function, inputs, is_at_risk);
}

/// NVIDIA 580 makes `(long)x << 31` a product of two `int`s, one of which is then negative. So it must see no
/// factor that only a `uint` holds, nor one that it may find to be so.
pub fn hide_unsigned_factors(function: &mut Function, inputs: &mut Inputs) {
    let is_signed = |function: &Function, value| {
        let extends = |inst: &InstData| matches!(inst.op, Op::Cast(Cast::SExt) | Op::Binary(Binary::AShr));
        function.producer(value).is_some_and(extends)
    };
    hide_where(function, inputs, |function, inst, index| {
        let (factor, bits) = (inst.args[index], function.as_constant(inst.args[index]));
        let may_be_unsigned = || match inst.op {
            Op::Binary(Binary::Shl) => index == 1 && bits.is_none_or(|count| count % 64 == 31),
            _ => bits.map_or_else(
                || !is_signed(function, factor) && bounds::max(function, factor) >> 31 > 0,
                |bits| bits >> 31 == 1,
            ),
        };
        matches!(inst.op, Op::Binary(Binary::Shl | Binary::Mul))
            && function.type_of(inst.result()) == Type::I64
            && is_signed(function, inst.args[1 - index])
            && may_be_unsigned()
    });
}

/// NVIDIA 580 cannot compile what it takes for a test of overflow, such as `x > UINT_MAX / y`.
pub fn hide_dividends(function: &mut Function, inputs: &mut Inputs) {
    hide_where(function, inputs, |function, inst, index| {
        matches!(inst.op, Op::Binary(op) if op.is_division())
            && index == 0
            && function.as_constant(inst.args[1]).is_none()
    });
}

/// NVIDIA 580 loses a term of a sum in which a product's upper half stands several times.
pub fn hide_upper_products(function: &mut Function, inputs: &mut Inputs) {
    use Binary::*;
    hide_where(function, inputs, |function, inst, index| {
        let is_upper_half = |product: &InstData| matches!(product.op, Op::Binary(UMulHi | SMulHi));
        matches!(inst.op, Op::Binary(Add | Sub | Mul | Shl))
            && function.type_of(inst.args[index]) == Type::I32
            && function.producer(inst.args[index]).is_some_and(is_upper_half)
    });
}

/// Where only the low bits of a float's conversion to a long are used, NVIDIA 580 converts to 32 bits, which saturates.
pub fn hide_long_conversions(function: &mut Function, inputs: &mut Inputs) {
    let converts = |function: &Function, inst: &InstData| {
        matches!(inst.op, Op::Cast(Cast::FToS | Cast::FToU)) && function.type_of(inst.result()) == Type::I64
    };
    replace_where(function, converts, |b, inst| {
        let long = b.pure(inst.op, &inst.args, Type::I64);
        // A truncation cannot move up through a shift, as it can through a sum or a mask.
        let zero = host_zero(b, inputs, Type::I32);
        b.binary(Binary::LShr, long, zero)
    });
}
