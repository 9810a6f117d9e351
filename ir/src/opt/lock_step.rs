//! Makes kernels right that count on 32 or 64 work-items running in lock-step.
//!
//! Such a kernel stores to `volatile local` memory and reads its neighbours' stores with no barrier.
//! Where sub-groups are wide enough, sub-group barriers around each such store do. Elsewhere the whole
//! group takes turns as such hardware did: of the work-items that wait at a store or a barrier, those
//! earliest in the code go on to their next one.

use cranelift_entity::SecondaryMap;

use super::ssa::{build_ssa, pass_in_variables};
use crate::analysis::{Cfg, Footprint, Footprints, Loops, Objects};
use crate::{
    Access, Atomic, Block, Builder, Compare, Edge, Editor, Exit, Function, Inst, InstData, Object, Op, Scope,
    Space, Type, Values, fence,
};

/// The widths that such kernels were written for.
const WARP: u32 = 32;
const WAVEFRONT: u32 = 64;

/// Bounds the search, which needs only one pair to find the idiom.
const MOST_PENDING_STORES: usize = 32;

/// `width` is the number of work-items in the device's sub-groups. Returns whether anything changed.
pub fn keep_lock_step(function: &mut Function, objects: &dyn Objects, width: u32) -> bool {
    let Some(assumed) = assumed_width(function, objects) else { return false };
    let scope = if assumed <= width { Scope::SubGroup } else { Scope::Group };
    let cfg = Cfg::new(function);
    Builder::at(&mut *function, Function::ENTRY).edit_blocks(cfg.order(), |b, _, inst| {
        if is_shared_store(inst) {
            barrier(b, scope, fence::LOCAL);
            b.effect(inst.op, &inst.args, &[]);
            barrier(b, scope, fence::LOCAL);
            return Some(Values::new());
        }
        // Those who took another way wait here for those who may still have to store.
        let function = b.function();
        let mut earlier = function.blocks[b.current_block()].insts.iter().rev();
        if is_shared_load(inst) && !earlier.any(|&inst| matches!(function.insts[inst].op, Op::Barrier(_))) {
            barrier(b, scope, fence::LOCAL);
        }
        None
    });
    if scope == Scope::Group {
        take_turns(function);
    }
    true
}

fn barrier(b: &mut Editor, scope: Scope, flags: u64) {
    let flags = b.constant(Type::I32, flags);
    b.effect(Op::Barrier(scope), &[flags], &[]);
}

fn is_shared_store(inst: &InstData) -> bool {
    matches!(inst.op, Op::Store(Access { space: Space::Local | Space::Generic, volatile: true, .. }))
}

fn is_shared_load(inst: &InstData) -> bool {
    matches!(inst.op, Op::Load(Access { space: Space::Local | Space::Generic, volatile: true, .. }))
}

/// How many work-items the kernel takes to be in step, if a load can see another's store with no barrier between.
fn assumed_width(function: &Function, objects: &dyn Objects) -> Option<u32> {
    function.instructions().find(|inst| is_shared_store(inst))?;
    let cfg = Cfg::new(function);
    let mut footprints = Footprints::new(function, &cfg, objects);
    let mut pending_at = SecondaryMap::<Block, Vec<(Inst, Footprint)>>::new();
    let (mut width, mut changed) = (None, true);
    while std::mem::take(&mut changed) {
        for &block in cfg.order() {
            let mut pending = pending_at[block].clone();
            for &inst in &function.blocks[block].insts {
                let data = &function.insts[inst];
                if data.op == Op::Barrier(Scope::Group) {
                    pending.clear();
                }
                let Some(footprint) = footprints.of(function, data) else { continue };
                if is_shared_store(data) {
                    pending.push((inst, footprint));
                } else if matches!(data.op, Op::Load(_)) {
                    let across = pending
                        .iter()
                        .map(|store| width_between(function, &footprints, &store.1, &footprint));
                    width = across.fold(width, Option::max);
                }
            }
            for target in function.blocks[block].exit.targets() {
                for store in &pending {
                    let known = &mut pending_at[target];
                    if known.len() < MOST_PENDING_STORES && known.iter().all(|other| other.0 != store.0) {
                        known.push(store.clone());
                        changed = true;
                    }
                }
            }
        }
    }
    width
}

fn width_between(
    function: &Function,
    footprints: &Footprints,
    store: &Footprint,
    load: &Footprint,
) -> Option<u32> {
    if store.base != load.base {
        return footprints.may_collide(function, store, load).then_some(WARP);
    }
    let lanes_apart =
        store.bytes.start.abs_diff(load.bytes.start) / (store.bytes.end - store.bytes.start) as u64;
    [WARP, WAVEFRONT].into_iter().find(|&width| (1..width.into()).contains(&lanes_apart))
}

/// Turns every group barrier into a stop, from which a scheduler resumes the earliest work-items.
fn take_turns(function: &mut Function) {
    let is_stop = |inst: &InstData| inst.op == Op::Barrier(Scope::Group);
    let all_flags = function.instructions().filter(|inst| is_stop(inst));
    let flags = all_flags.fold(0, |all, inst| all | function.as_constant(inst.args[0]).unwrap_or(u64::MAX));
    let (cfg, start) = (Cfg::new(function), function.add_block());
    let loops = Loops::new(&cfg);
    // Sorting by this puts a loop's stops together, and the one that ends a turn last.
    let rank = |block, last: [u32; 2]| {
        let mut rank: Vec<_> = loops.around(block).map(|id| cfg.position(loops.all[id].header)).collect();
        rank.reverse();
        [rank, last.into()].concat()
    };
    // Each stop's rank, the block that ends at it, and the block that goes on from it.
    let mut stops = Vec::new();
    for (id, data) in &loops.all {
        if loops.instructions(function, id).any(is_stop) {
            let (latch, params) = (function.add_block(), function.blocks[data.header].params.clone());
            let args = params
                .iter()
                .map(|&param| function.add_block_param(latch, function.type_of(param)))
                .collect();
            function.blocks[latch].exit = Exit::jump(Edge { target: data.header, args });
            for (from, edge) in cfg.back_edges(data.header) {
                function.blocks[from].exit.edges[edge].target = latch;
            }
            stops.push((rank(data.header, [u32::MAX; 2]), latch, function.split_block(latch, 0)));
        }
    }
    for &block in cfg.order() {
        let mut current = block;
        while let Some(index) =
            function.blocks[current].insts.iter().position(|&inst| is_stop(&function.insts[inst]))
        {
            function.blocks[current].insts.remove(index);
            let rest = function.split_block(current, index);
            stops.push((rank(block, [cfg.position(block), stops.len() as u32]), current, rest));
            current = rest;
        }
    }
    stops.sort();
    pass_in_variables(function, |defined_in, used_in| defined_in != used_in);
    let mut stops: Vec<_> = stops.into_iter().map(|(_, from, rest)| (from, rest)).collect();
    function.blocks[start] = std::mem::take(&mut function.blocks[Function::ENTRY]);
    stops.iter_mut().filter(|stop| stop.0 == Function::ENTRY).for_each(|stop| stop.0 = start);
    stops.insert(0, (Function::ENTRY, start));
    add_scheduler(function, &stops, flags);
    build_ssa(function);
}

fn add_scheduler(function: &mut Function, stops: &[(Block, Block)], flags: u64) {
    let finished = function.constant(Type::I32, u64::MAX);
    let [scheduler, choose, resume, done] = [(); 4].map(|()| function.add_block());
    let waiting_at = function.add_block_param(scheduler, Type::I32);
    let wait = |stop| Edge { target: scheduler, args: Values::from_slice(&[stop]) };
    for block in function.blocks.values_mut().filter(|block| block.exit.kind == crate::ExitKind::Return) {
        block.exit = Exit::jump(wait(finished));
    }
    for (number, &(from, _)) in (0..).zip(stops) {
        function.blocks[from].exit = Exit::jump(wait(function.constant(Type::I32, number)));
    }

    let mut b = Builder::at(function, scheduler);
    let (word, access) = (b.address(Object::LocalScratch), Access::new(Space::Local, 4));
    barrier(&mut b, Scope::Group, flags);
    b.store(access, word, &[finished]);
    barrier(&mut b, Scope::Group, fence::LOCAL);
    b.effect(Op::Atomic(Atomic::UMin, Space::Local), &[word, waiting_at], &[Type::I32]);
    barrier(&mut b, Scope::Group, fence::LOCAL);
    let earliest = b.load(access, word, Type::I32, 1)[0];
    let all_finished = b.compare(Compare::Eq, earliest, finished);
    b.end_then(Exit::branch(all_finished, done, choose), choose);
    let is_my_turn = b.compare(Compare::Eq, earliest, waiting_at);
    b.end_then(Exit::branch(is_my_turn, resume, wait(waiting_at)), resume);
    let cases: Vec<_> = (0..).zip(stops).skip(1).map(|(number, stop)| (number, stop.1)).collect();
    b.end_then(Exit::switch(waiting_at, &cases, stops[0].1), done);
    b.end(Exit::ret(&[]));
}
