//! Replaces a loop of a known number of turns with that many copies of its body.
//!
//! This is done where the programmer asked, where the result is small, and where it makes the
//! indices of a private array constant, so that the array can live in registers.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::copy_region::{LooseEdge, Region, add_landing};
use super::ssa::{build_ssa, pass_in_variables};
use crate::analysis::{Cfg, Loop, LoopId, Loops, Origins, dependents};
use crate::{
    Block, Builder, ExitKind, Function, InstData, Object, Op, Slot, Space, Unroll, Value, fold::fold,
};

/// The most instructions that a loop may grow to: when asked, for the sake of a private array, and otherwise.
const ASKED_BUDGET: usize = 200_000;
const ARRAY_BUDGET: usize = 12_000;
const PLAIN_BUDGET: usize = 1000;

/// A larger private array would not fit in registers anyway.
const LARGEST_ARRAY_BYTES: u32 = 1024;

/// No loop is unrolled once a function has grown to this many instructions.
const FUNCTION_BUDGET: usize = 1_000_000;

/// Unrolls the innermost of the loops that qualify. Returns whether there were any.
pub fn unroll_loops(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    if loops.all.is_empty() {
        return false;
    }
    let arrays = Arrays::new(function, &cfg);
    let mut room = FUNCTION_BUDGET.saturating_sub(function.size());
    let mut chosen = Vec::new();
    let mut holds_chosen = SecondaryMap::<LoopId, bool>::new();
    for (id, data) in &loops.all {
        let size = data.blocks.iter().map(|&block| function.blocks[block].insts.len() + 1).sum::<usize>();
        if holds_chosen[id] {
            continue;
        }
        let most_turns = budget(function, &loops, &arrays, id).min(room) / size;
        let most_turns = match function.blocks[data.header].unroll {
            Unroll::By(factor) => most_turns.min(factor as usize),
            _ => most_turns,
        };
        if let Some(turns) = count_turns(function, &cfg, &loops, id, most_turns) {
            room -= turns * size;
            chosen.push((id, turns));
            loops.around(data.header).for_each(|around| holds_chosen[around] = true);
        }
    }
    if chosen.is_empty() {
        return false;
    }
    // Each copy of a loop will have its own values, so code after the loop reads them from variables.
    let mut unrolled = SecondaryMap::<Block, Option<LoopId>>::new();
    for &(id, _) in &chosen {
        loops.all[id].blocks.iter().for_each(|&block| unrolled[block] = Some(id));
    }
    pass_in_variables(function, |defined_in, used_in| {
        unrolled[defined_in].is_some() && unrolled[defined_in] != unrolled[used_in]
    });
    let mut source = function.clone();
    // Later loops go first: an earlier one's exit may be the edge that enters them.
    chosen.sort_by_key(|&(id, _)| std::cmp::Reverse(cfg.position(loops.all[id].header)));
    for (id, turns) in chosen {
        let Loop { header, blocks, .. } = &loops.all[id];
        let mut b = Builder::at(&mut *function, *header);
        add_landing(&mut b, &cfg, *header);
        let landing = b.current_block();
        for (from, index) in cfg.entries(*header) {
            source.blocks[from].exit.edges[index].target = landing;
        }
        let region = Region { source: &source, cfg: &cfg, blocks, call: None, first_exit: None };
        let mut arrivals = vec![(landing, 0)];
        for _ in 0..=turns {
            arrivals = region.copy(&mut b, arrivals).repeats;
        }
        // The count proved that these are never taken, though the copy may not have folded them.
        let dead_end = b.add_block();
        for (from, index) in arrivals {
            function.blocks[from].exit.edges[index] = dead_end.into();
        }
    }
    build_ssa(function);
    true
}

/// The private arrays that unrolling could turn into values.
struct Arrays {
    origins: Origins,
    /// Those with an index that no unrolling makes constant.
    hopeless: SecondaryMap<Slot, bool>,
}

impl Arrays {
    fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut arrays = Self { origins: Origins::new(function, cfg), hopeless: SecondaryMap::new() };
        let varying = dependents(function, cfg, &[], |inst| match inst.op {
            Op::Load(access) => !matches!(access.space, Space::Private | Space::Constant),
            op => !op.is_pure() || matches!(op, Op::WorkItem(..) | Op::Input { .. }),
        });
        for inst in function.instructions() {
            if let Some(slot) = arrays.indexed_by(function, inst).filter(|_| varying[inst.args[0]]) {
                arrays.hopeless[slot] = true;
            }
        }
        arrays
    }

    fn indexed_by(&self, function: &Function, inst: &InstData) -> Option<Slot> {
        function.as_load_or_store(inst).filter(|_| function.as_fixed_address(inst.args[0]).is_none())?;
        let Object::Slot(slot) = self.origins.of(function, inst.args[0]).single()? else { return None };
        Some(slot)
    }

    fn would_gain(&self, function: &Function, inst: &InstData) -> bool {
        self.indexed_by(function, inst)
            .is_some_and(|slot| !self.hopeless[slot] && function.slots[slot].bytes <= LARGEST_ARRAY_BYTES)
    }
}

fn budget(function: &Function, loops: &Loops, arrays: &Arrays, id: LoopId) -> usize {
    let mut insts = loops.instructions(function, id);
    match function.blocks[loops.all[id].header].unroll {
        Unroll::Never => 0,
        Unroll::Fully | Unroll::By(_) => ASKED_BUDGET,
        Unroll::Unspecified if insts.any(|inst| arrays.would_gain(function, inst)) => ARRAY_BUDGET,
        Unroll::Unspecified if loops.is_innermost(id) => PLAIN_BUDGET,
        Unroll::Unspecified => 0,
    }
}

/// How many times at most the loop goes back to its header, found by running the part of it that is constant.
fn count_turns(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    id: LoopId,
    most_turns: usize,
) -> Option<usize> {
    let header = loops.all[id].header;
    let (latches, entries): (Vec<_>, Vec<_>) =
        (cfg.back_edges(header).collect(), cfg.entries(header).collect());
    let agreed = |edges: &[LooseEdge], index: usize| {
        let mut args = edges.iter().map(|&(from, edge)| function.blocks[from].exit.edges[edge].args[index]);
        args.next().filter(|&first| args.all(|arg| arg == first))
    };
    // The conditions that every turn tests, each with the truth value that leaves the loop.
    let tests: Vec<_> = (loops.all[id].blocks.iter())
        .filter(|&&block| latches.iter().all(|latch| cfg.dominates(block, latch.0)))
        .map(|&block| &function.blocks[block].exit)
        .filter(|exit| exit.kind == ExitKind::Branch)
        .filter_map(|exit| {
            Some((exit.args[0], exit.targets().position(|target| !loops.contains(id, target))? == 0))
        })
        .collect();
    let params = &function.blocks[header].params;
    let mut counters: Vec<_> = (0..params.len())
        .filter_map(|index| Some((index, function.as_constant(agreed(&entries, index)?)?)))
        .collect();
    for turn in 0..=most_turns {
        let mut known = counters.iter().map(|&(index, bits)| (params[index], Some(bits))).collect();
        let mut outcomes = tests.iter().filter_map(|&(test, leaves)| {
            Some(evaluate(function, test, &mut known, 0)? == u64::from(leaves))
        });
        if outcomes.next()? || outcomes.any(|leaves| leaves) {
            return Some(turn);
        }
        let next = |&(index, _): &(usize, u64)| {
            Some((index, evaluate(function, agreed(&latches, index)?, &mut known, 0)?))
        };
        counters = counters.iter().filter_map(next).collect();
    }
    None
}

fn evaluate(
    function: &Function,
    value: Value,
    known: &mut FxHashMap<Value, Option<u64>>,
    depth: u32,
) -> Option<u64> {
    if let Some(bits) = function.as_constant(value) {
        return Some(bits);
    }
    if let Some(&bits) = known.get(&value) {
        return bits;
    }
    let inst = function.producer(value).filter(|inst| depth < 16 && inst.op.is_pure())?;
    let from = function.type_of(*inst.args.first()?);
    let args: SmallVec<[_; 3]> =
        inst.args.iter().map(|&arg| evaluate(function, arg, known, depth + 1)).collect();
    let bits = match inst.op {
        // One false half of `i < 8 && ...` is enough.
        Op::Binary(crate::Binary::And) if args.contains(&Some(0)) => Some(0),
        op => args
            .into_iter()
            .collect::<Option<Vec<_>>>()
            .and_then(|args| fold(op, &args, from, function.type_of(value))),
    };
    known.insert(value, bits);
    bits
}
