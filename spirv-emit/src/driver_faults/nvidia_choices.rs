//! What NVIDIA's compiler gets wrong in choices, which it also makes of single bits and of private arrays.

use clport_ir::analysis::{Cfg, bounds};
use clport_ir::{Binary, Compare, Function, InstData, Op, Type, Value};
use rustc_hash::FxHashSet;

use crate::inputs::Inputs;
use crate::memory::Memory;
use crate::opaque::hide_where;

/// NVIDIA 580 folds a choice between constants wrongly into the index of a private array, and into an unsigned
/// comparison with what unrolling makes a constant.
pub fn hide_choices(function: &mut Function, memory: &Memory, inputs: &mut Inputs) {
    let choices = choices_between_constants(function);
    let is_at_risk = |function: &Function, inst: &InstData, index: usize| {
        let is_compared = || {
            matches!(inst.op, Op::Compare(Compare::ULt | Compare::ULe))
                && function.as_constant(inst.args[1 - index]).is_none()
        };
        choices.contains(&inst.args[index]) && (memory.private_region(inst.op).is_some() || is_compared())
    };
    hide_where(function, inputs, is_at_risk);
}

/// NVIDIA 580 can test a value's lowest bit with a mask of garbage. So it must see no mask that is 1, or that it may
/// find to be.
pub fn hide_lowest_bits(function: &mut Function, inputs: &mut Inputs) {
    let choices = choices_between_constants(function);
    let tests =
        function.instructions().filter(|inst| matches!(inst.op, Op::Compare(Compare::Eq | Compare::Ne)));
    let tested: FxHashSet<_> = tests.flat_map(|inst| inst.args.iter().copied()).collect();
    hide_where(function, inputs, |function, inst, index| {
        let may_be_one = |mask| match function.as_constant(mask) {
            Some(bits) => bits == 1,
            None => {
                choices.contains(&mask) || bounds::max(function, mask) == 1 || tested.contains(&inst.result())
            }
        };
        inst.op == Op::Binary(Binary::And)
            && bounds::max(function, inst.args[1 - index]) > 1
            && bounds::trailing_zeros(function, inst.args[1 - index]) == 0
            && may_be_one(inst.args[index])
    });
}

/// The integers that depend on nothing but truth values.
fn choices_between_constants(function: &Function) -> FxHashSet<Value> {
    let cfg = Cfg::new(function);
    let is_constant = |value| function.as_constant(value).is_some();
    let mut choices = FxHashSet::default();
    for &block in cfg.order() {
        for (index, &param) in function.blocks[block].params.iter().enumerate() {
            let mut variables = cfg.sources(function, block, index).filter(|&source| !is_constant(source));
            let is_choice = variables.all(|source| choices.contains(&source));
            choices.extend(is_choice.then_some(param));
        }
        for inst in function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]) {
            let mut variables = inst.args.iter().copied().filter(|&arg| !is_constant(arg));
            let is_choice = matches!(inst.op, Op::Select | Op::Cast(_) | Op::Binary(_) | Op::Unary(_))
                && variables.all(|arg| function.type_of(arg) == Type::Bool || choices.contains(&arg));
            choices.extend(is_choice.then(|| inst.result()));
        }
    }
    choices.retain(|&value| function.type_of(value) != Type::Bool);
    choices
}

/// NVIDIA 580's compiler can crash on a private array that is copied from another and then stored to at a variable
/// index. So it must not see the copy.
pub fn hide_private_copies(function: &mut Function, memory: &Memory, inputs: &mut Inputs) {
    // The private region of an access, and whether its index is constant.
    let place = |function: &Function, access: &InstData| {
        let element = function.producer(*access.args.first()?)?;
        Some((memory.private_region(element.op)?, function.as_constant(element.args[0]).is_some()))
    };
    let stores = function.instructions().filter(|inst| matches!(inst.op, Op::Store(_)));
    let stored: FxHashSet<_> = stores.filter_map(|store| place(function, store)).collect();
    hide_where(function, inputs, |function, inst, index| {
        let is_loaded =
            || function.producer(inst.args[index]).is_some_and(|load| place(function, load).is_some());
        matches!(inst.op, Op::Store(_))
            && place(function, inst)
                .is_some_and(|(region, is_fixed)| is_fixed && stored.contains(&(region, false)))
            && is_loaded()
    });
}
