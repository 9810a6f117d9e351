//! Moves the negation of a factor to the other factor, if that is computed less often.
//!
//! A driver that must keep the sign of zero spends an instruction on a negation.

use cranelift_entity::SecondaryMap;

use super::rewrite;
use crate::analysis::{Cfg, Loops};
use crate::{Function, Op, Unary, Value, Values};

pub fn move_negations(function: &mut Function) {
    if !function.instructions().any(|inst| inst.op == Op::Unary(Unary::FNeg)) {
        return;
    }
    let cfg = Cfg::new(function);
    // Constants have 0.
    let (loops, mut depths) = (Loops::new(&cfg), SecondaryMap::<Value, usize>::new());
    for &block in cfg.order() {
        let depth = 1 + loops.around(block).count();
        function.values_defined_in(block).for_each(|value| depths[value] = depth);
    }
    rewrite(function, |b, inst| {
        let (plain, other) = [0, 1].into_iter().filter(|_| inst.op == Op::Fma).find_map(|side| {
            let negation =
                b.function().producer(inst.args[side]).filter(|inst| inst.op == Op::Unary(Unary::FNeg))?;
            Some((negation.args[0], inst.args[1 - side]))
                .filter(|&(plain, other)| depths[other] < depths[plain])
        })?;
        let negated = b.unary(Unary::FNeg, other);
        let result = b.pure(Op::Fma, &[plain, negated, inst.args[2]], b.type_of(plain));
        depths[result] = depths[inst.result()];
        Some(Values::from_slice(&[result]))
    });
}
