//! Moves loads above the branches that come before them in a turn of a loop, so that their waits overlap.
//!
//! Only what every turn does moves, so nothing is read that would not have been.

use rustc_hash::FxHashSet;

use super::hoist::{is_steady_load, stores_in};
use crate::analysis::{Cfg, Footprints, Loops, Objects};
use crate::{Block, Function, Inst, Op, Space};

/// What is loaded early waits in registers.
const MOST_BYTES_AT_ONCE: u32 = 160;

pub fn advance_loads(function: &mut Function, objects: &dyn Objects) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let mut footprints = None;
    for (id, data) in loops.all.iter().filter(|&(id, _)| loops.is_innermost(id)) {
        let body = || data.blocks[1..].iter().copied();
        let leaves = |&block: &Block| function.blocks[block].exit.targets().any(|to| !loops.contains(id, to));
        let exits: Vec<_> = body().filter(leaves).collect();
        let in_every_turn = |&block: &Block| {
            cfg.runs_every_turn(block, data.header) && exits.iter().all(|&exit| cfg.dominates(block, exit))
        };
        let spine: Vec<_> = body().filter(in_every_turn).collect();
        if spine.len() < 2 {
            continue;
        }
        let footprints = footprints.get_or_insert_with(|| Footprints::new(function, &cfg, objects));
        let stores = stores_in(function, &loops, id, footprints);
        let (mut loads, mut start, mut bytes) = (FxHashSet::default(), 0, 0);
        for (position, &block) in spine.iter().enumerate() {
            let mut own_bytes = 0;
            for &inst in &function.blocks[block].insts {
                let data = &function.insts[inst];
                let is_far = matches!(data.op, Op::Load(access) if matches!(access.space, Space::Global | Space::Constant));
                if is_far && is_steady_load(function, footprints, data, &stores) {
                    loads.insert(inst);
                    own_bytes += data.results().map(|lane| function.type_of(lane).bytes()).sum::<u32>();
                }
            }
            if bytes > 0 && bytes + own_bytes > MOST_BYTES_AT_ONCE {
                gather(function, &spine[start..position], &loads);
                (start, bytes) = (position, 0);
            }
            bytes += own_bytes;
        }
        gather(function, &spine[start..], &loads);
    }
}

/// Moves into the first of `blocks` those `loads` of the others whose addresses can be computed there.
fn gather(function: &mut Function, blocks: &[Block], loads: &FxHashSet<Inst>) {
    let (first, rest) = (blocks[0], &blocks[1..]);
    let mut late: FxHashSet<_> = rest.iter().flat_map(|&block| function.values_defined_in(block)).collect();
    let mut movable = Vec::new();
    for &inst in rest.iter().flat_map(|&block| &function.blocks[block].insts) {
        let data = &function.insts[inst];
        if (data.op.is_pure() || loads.contains(&inst)) && !data.args.iter().any(|arg| late.contains(arg)) {
            for result in data.results() {
                late.remove(&result);
            }
            movable.push(inst);
        }
    }
    let (mut needed, mut moved) = (FxHashSet::default(), FxHashSet::default());
    for &inst in movable.iter().rev() {
        let data = &function.insts[inst];
        if loads.contains(&inst) || data.results().any(|result| needed.contains(&result)) {
            needed.extend(data.args.iter().copied());
            moved.insert(inst);
        }
    }
    for &block in rest {
        function.blocks[block].insts.retain(|inst| !moved.contains(inst));
    }
    function.blocks[first].insts.extend(movable.into_iter().filter(|inst| moved.contains(inst)));
}
