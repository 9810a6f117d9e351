//! Fuses a multiplication with the addition that uses it, where both allow that.
//!
//! A product with other uses stays rounded: code that splits a float depends on all uses seeing one value.

use super::rewrite;
use crate::analysis::use_counts;
use crate::{Binary, FloatRules, Function, InstData, Op, Unary, Value, Values};

pub fn contract(function: &mut Function) {
    let may_fuse =
        |inst: &InstData| inst.op == Op::Binary(Binary::FMul) && inst.float_rules != FloatRules::Strict;
    if !function.instructions().any(may_fuse) {
        return;
    }
    let uses = use_counts(function);
    // The factors of a product that can fuse, and whether it is negated.
    let factors = |function: &Function, mut value: Value| {
        let negation =
            function.producer(value).filter(|inst| inst.op == Op::Unary(Unary::FNeg) && uses[value] == 1);
        value = negation.map_or(value, |inst| inst.args[0]);
        let product = function.producer(value).filter(|inst| inst.op == Op::Binary(Binary::FMul))?;
        let allowed = product.float_rules == FloatRules::Fast
            || product.float_rules == FloatRules::Contract && uses[value] == 1;
        allowed.then(|| (product.args[0], product.args[1], negation.is_some()))
    };
    rewrite(function, |b, inst| {
        let Op::Binary(op @ (Binary::FAdd | Binary::FSub)) = inst.op else { return None };
        if inst.float_rules == FloatRules::Strict {
            return None;
        }
        let (side, (x, y, negated)) =
            (0..2).find_map(|side| Some((side, factors(b.function(), inst.args[side])?)))?;
        let is_subtracted = |side| op == Binary::FSub && side == 1;
        let mut signed = |value, negate| if negate { b.unary(Unary::FNeg, value) } else { value };
        let args = [
            signed(x, negated != is_subtracted(side)),
            y,
            signed(inst.args[1 - side], is_subtracted(1 - side)),
        ];
        Some(Values::from_slice(&[b.pure(Op::Fma, &args, b.type_of(x))]))
    });
}
