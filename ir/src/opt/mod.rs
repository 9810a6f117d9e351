//! The optimizer: its passes, and the order in which they run.

mod accumulate;
mod advance_loads;
mod contract;
mod copies;
mod copy_region;
mod dead_code;
mod entry;
mod growth;
mod hoist;
mod inline;
mod lock_step;
mod merge_accesses;
mod negations;
mod program;
mod promote;
mod rare_paths;
mod reducible;
mod rewrite;
mod selects;
mod ssa;
mod tidy;
mod unroll;
mod unroll_partly;
mod unrotate;

pub use contract::contract;
pub use dead_code::remove_dead_code;
pub use growth::MAX_BLOCKS;
pub use lock_step::keep_lock_step;
use negations::move_negations;
pub use program::Optimizer;
use promote::promote_slots;
pub use reducible::make_reducible;
pub use rewrite::{replace_where, rewrite};
pub use ssa::build_ssa;
use unroll::unroll_loops;
pub use unroll_partly::MOST_COPIES_ASKED;

use crate::analysis::Objects;
use crate::{Driver, Editor, Function, InstData, Module, Object, Op, Space, Values};

/// Each round of a loop below only finds what the last one exposed, so stopping early is safe.
const MOST_ROUNDS: usize = 16;

/// Folds, merges and removes until little is left to find.
pub fn simplify(function: &mut Function, program: &Module) {
    for _ in 0..MOST_ROUNDS {
        rewrite(function, |b, inst| fold_table_load(b, inst, program));
        let mut again = tidy::tidy(function);
        remove_dead_code(function);
        if !program.unoptimized && selects::form_selects(function) {
            tidy::tidy(function);
            again = true;
        }
        if !again {
            break;
        }
    }
    check(function, "simplifying");
}

/// Simplifies, and moves private memory into values by unrolling the loops that index it.
pub fn scalarize(function: &mut Function, program: &Module) {
    for _ in 0..MOST_ROUNDS {
        simplify(function, program);
        if program.unoptimized || !promote_slots(function, program.checked) && !unroll_loops(function) {
            return;
        }
        check(function, "promoting or unrolling");
    }
    simplify(function, program);
}

/// Reshapes loops and accesses, with what a launch says about its `objects`.
pub fn tune_accesses(function: &mut Function, program: &Module, objects: &dyn Objects, driver: Driver) {
    if program.unoptimized {
        return;
    }
    hoist::hoist_invariants(function, objects);
    if unrotate::unrotate_loops(function) {
        simplify(function, program);
    }
    if accumulate::accumulate_in_values(function, objects) {
        simplify(function, program);
    }
    if unroll_partly::unroll_partly(function, driver) {
        simplify(function, program);
    }
    // AMD's chips hide latency with more waves instead.
    if driver != Driver::Radv {
        advance_loads::advance_loads(function, objects);
    }
    merge_accesses::merge_accesses(function, objects);
    check(function, "tuning accesses");
}

/// A load at a constant offset in a constant table.
fn fold_table_load(b: &mut Editor, inst: &InstData, program: &Module) -> Option<Values> {
    let Op::Load(_) = inst.op else { return None };
    let (Object::Global(id), offset) = b.function().as_fixed_address(inst.args[0])? else { return None };
    let global = &program.globals[id];
    let initializer = global.initializer.as_ref().filter(|_| global.space == Space::Constant)?;
    let bytes = inst.results().len() * b.type_of(inst.result()).bytes() as usize;
    let offset = usize::try_from(offset).ok().filter(|offset| offset + bytes <= global.bytes as usize)?;
    if initializer.pointers.is_empty() {
        return Some(b.constants_from_bytes(inst, initializer.bytes.get(offset..).unwrap_or_default()));
    }
    let is_one_pointer = inst.results().len() == 1 && b.type_of(inst.result()) == crate::Type::Ptr;
    let stored =
        initializer.pointers.iter().find(|pointer| is_one_pointer && pointer.offset as usize == offset)?;
    let target = b.address(Object::Global(stored.target));
    Some(Values::from_slice(&[b.ptr_offset(target, stored.addend)]))
}

/// In debug builds, blames a broken function on the step that broke it.
pub fn check(function: &Function, step: &str) {
    if cfg!(debug_assertions)
        && let Err(fault) = crate::verify(function)
    {
        panic!("after {step}: {fault}\n{function}");
    }
}
