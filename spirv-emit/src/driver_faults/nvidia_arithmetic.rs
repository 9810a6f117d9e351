//! What NVIDIA's compiler gets wrong in sums, products and shifts.

use clport_ir::analysis::bounds;
use clport_ir::opt::replace_where;
use clport_ir::{Binary, Cast, Compare, Function, InstData, Op, Type, Value};
use rustc_hash::FxHashSet;

use super::{hide_arguments, hide_right_operands};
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
    hide_arguments(
        function,
        inputs,
        |function, sources| sources.iter().any(|&source| is_sum(function, source)),
        is_end,
    );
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
    let is_long = |function: &Function, inst: &InstData, op| {
        inst.op == Op::Binary(op) && function.type_of(inst.result()) == Type::I64
    };
    let has_unsigned_constant = |function: &Function, inst: &InstData| {
        is_long(function, inst, Binary::Mul)
            && function.as_constant(inst.args[1]).is_some_and(|bits| bits >> 31 == 1)
    };
    replace_where(function, has_unsigned_constant, |b, inst| {
        // The product is cheaper if the upper half is seen to be zero.
        let factor = b.resize(inst.args[1], Type::I32, false);
        let factor = hide(b, inputs, factor);
        let factor = b.resize(factor, Type::I64, false);
        b.binary(Binary::Mul, inst.args[0], factor)
    });
    hide_where(function, inputs, |function, inst, index| {
        let is_int = |index: usize| bounds::signed_bits(function, inst.args[index]) <= 32;
        let meets_signed = || is_int(1 - index) && !bounds::is_non_negative(function, inst.args[1 - index]);
        let bits = function.as_constant(inst.args[index]);
        if is_long(function, inst, Binary::Shl) {
            index == 1
                && bits.map_or_else(meets_signed, |count| {
                    amounts_to_31(function, inst.args[0], count as i32 % 64)
                })
        } else {
            is_long(function, inst, Binary::Mul) && bits.is_none() && !is_int(index) && meets_signed()
        }
    });
}

/// Whether `value << count` moves some value up by 31 bits, along with the shift that made `value`.
fn amounts_to_31(function: &Function, value: Value, count: i32) -> bool {
    let moved = |(op, direction): (Binary, i32)| {
        function.as_binary_with_constant(op, value).map(|(_, bits)| direction * (bits % 64) as i32)
    };
    let earlier = [(Binary::Shl, 1), (Binary::LShr, -1), (Binary::AShr, -1)].into_iter().find_map(moved);
    count == 31 || earlier.is_some_and(|earlier| count + earlier == 31)
}

/// NVIDIA 580 cannot compile what it takes for a test of a product's overflow: `x > UINT_MAX / y`, or
/// `(ulong)x * y > UINT_MAX`.
pub fn hide_overflowing_products(function: &mut Function, inputs: &mut Inputs) {
    hide_where(function, inputs, |function, inst, index| match inst.op {
        Op::Binary(op) if op.is_division() => index == 0 && function.as_constant(inst.args[1]).is_none(),
        Op::Compare(_) | Op::Binary(Binary::UMin | Binary::SMin) => {
            let is_limit =
                |bits| [8, 16, 32].iter().any(|width| bits == 1 << width || bits == (1 << width) - 1);
            function.as_constant(inst.args[index]).is_some_and(is_limit)
                && function
                    .producer(inst.args[1 - index])
                    .is_some_and(|inst| inst.op == Op::Binary(Binary::Mul))
        }
        _ => false,
    });
}

/// NVIDIA 580 gets a test wrong of whether the sum of two `char`s or `short`s fits one, however it is spelled.
pub fn hide_signed_sums(function: &mut Function, inputs: &mut Inputs) {
    hide_where(function, inputs, |function, inst, index| {
        let is_short = |&value: &Value| bounds::signed_bits(function, value) <= 16;
        inst.op == Op::Binary(Binary::Add)
            && index == 0
            && inst.args.iter().all(is_short)
            && inst
                .args
                .iter()
                .any(|&arg| function.as_constant(arg).is_none() && !bounds::is_non_negative(function, arg))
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

/// Where only the low bits of a conversion to a long are used, NVIDIA 580 converts to 32 bits, which saturates.
pub fn hide_long_conversions(function: &mut Function, inputs: &mut Inputs) {
    let converts = |function: &Function, inst: &InstData| {
        matches!(inst.op, Op::Cast(Cast::FToS | Cast::FToU))
            && function.type_of(inst.result()) == Type::I64
            && function.type_of(inst.args[0]) != Type::F32
    };
    replace_where(function, converts, |b, inst| {
        let long = b.pure(inst.op, &inst.args, Type::I64);
        // A truncation cannot move up through a shift, as it can through a sum or a mask.
        let zero = host_zero(b, inputs, Type::I32);
        b.binary(Binary::LShr, long, zero)
    });
}
