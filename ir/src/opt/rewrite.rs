//! The walk that most passes are made of: it rebuilds every instruction through the builder.
//!
//! On the way it folds and merges pure operations, takes constant branches, and replaces block
//! parameters that have one source, so that constants reach through forward control flow in one go.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::{Block, Builder, Editor, Exit, ExitKind, Function, Inst, InstData, Op, Unary, Value, Values};

/// What the edges seen so far pass to a block: for each parameter, the value if they all agree.
type Arrivals = Option<SmallVec<[Option<Value>; 2]>>;

/// Offers each instruction to `replace`, which may build others, new blocks too, and give the new results.
/// Returns whether anything changed.
pub fn rewrite(
    function: &mut Function,
    mut replace: impl FnMut(&mut Editor, &InstData) -> Option<Values>,
) -> bool {
    let cfg = Rc::new(Cfg::new(function));
    let mut arrivals = SecondaryMap::<Block, Arrivals>::new();
    arrivals.resize(function.blocks.len());
    let mut insts = Vec::new();
    let size = function.size();
    let mut b = Builder::at(function, Function::ENTRY);
    b.numbering.reserve(size);
    let mut changed = false;
    for block in b.function().blocks.keys().filter(|&block| !cfg.is_reachable(block)) {
        b.function_mut().blocks[block] = Default::default();
    }
    for &block in cfg.order() {
        match arrivals[block].take() {
            None if block != Function::ENTRY => {
                let data = &mut b.function_mut().blocks[block];
                (data.insts, data.exit) = Default::default();
                continue;
            }
            Some(sources) if !cfg.is_cycle_entry(block) => {
                for (index, source) in sources.into_iter().enumerate() {
                    let param = b.function().blocks[block].params[index];
                    source.inspect(|&source| b.function_mut().replace(param, source));
                }
            }
            _ => {}
        }
        b.switch_to(block);
        b.numbering.position = Some((cfg.clone(), block));
        b.function_mut().resolve_exit(block);
        let mut exit = std::mem::take(&mut b.function_mut().blocks[block].exit);
        insts.append(&mut b.function_mut().blocks[block].insts);
        for inst in insts.drain(..) {
            changed |= rebuild(&mut b, inst, &mut replace);
        }
        exit.values_mut().for_each(|value| *value = b.function().resolve(*value));
        changed |= fold_exit(b.function(), &mut exit);
        for edge in &exit.edges {
            let sources =
                arrivals[edge.target].get_or_insert_with(|| edge.args.iter().copied().map(Some).collect());
            for (source, &arg) in sources.iter_mut().zip(&edge.args) {
                *source = source.filter(|&earlier| earlier == arg);
            }
        }
        b.end(exit);
    }
    changed
}

/// Rebuilds the chosen instructions, each of which has one result. Returns whether there were any.
pub fn replace_where(
    function: &mut Function,
    is_chosen: impl Fn(&Function, &InstData) -> bool,
    mut build: impl FnMut(&mut Editor, &InstData) -> Value,
) -> bool {
    let has_work = function.instructions().any(|inst| is_chosen(function, inst));
    has_work
        && rewrite(function, |b, inst| {
            is_chosen(b.function(), inst).then(|| Values::from_slice(&[build(b, inst)]))
        })
}

fn rebuild(
    b: &mut Editor,
    inst: Inst,
    replace: &mut impl FnMut(&mut Editor, &InstData) -> Option<Values>,
) -> bool {
    b.function_mut().resolve_args(inst);
    let data = b.function().insts[inst].clone();
    (b.location, b.float_rules) = (data.location, data.float_rules);
    let results = match replace(b, &data) {
        Some(results) => results,
        None if data.op.is_pure() => {
            let result = b.find_or_add(data.op, &data.args, b.type_of(data.result()), Some(inst));
            let changed = result != data.result();
            if changed {
                b.function_mut().replace(data.result(), result);
            }
            return changed;
        }
        None => {
            b.append(inst);
            return false;
        }
    };
    debug_assert_eq!(results.len(), data.results().len());
    for (old, new) in data.results().zip(results) {
        b.function_mut().replace(old, new);
    }
    true
}

/// Turns a branch whose way is known into a jump. Returns whether it did.
pub(super) fn fold_exit(function: &Function, exit: &mut Exit) -> bool {
    let constant = exit.args.first().and_then(|&value| function.as_constant(value));
    let taken = match (&exit.kind, constant) {
        (ExitKind::Branch, Some(bit)) => usize::from(bit == 0),
        (ExitKind::Switch(cases), Some(bits)) => {
            cases.iter().position(|&case| case == bits).unwrap_or(cases.len())
        }
        (ExitKind::Branch | ExitKind::Switch(_), _)
            if exit.edges.iter().all(|edge| *edge == exit.edges[0]) =>
        {
            0
        }
        (ExitKind::Branch, None) => {
            if let Some(not) = function.producer(exit.args[0]).filter(|inst| inst.op == Op::Unary(Unary::Not))
            {
                exit.args[0] = not.args[0];
                exit.edges.swap(0, 1);
            }
            return false;
        }
        _ => return false,
    };
    *exit = Exit::jump(exit.edges.swap_remove(taken));
    true
}
