//! Moves what never changes out of the innermost loops, so that their bounds and addresses are seen to be fixed.
//!
//! Only what every turn computes moves. A load moves only out of the header, which runs at least once.

use rustc_hash::FxHashSet;

use super::copy_region::add_landing;
use crate::analysis::{Cfg, Footprint, Footprints, LoopId, Loops, Objects};
use crate::{Builder, Function, InstData, Op};

pub fn hoist_invariants(function: &mut Function, objects: &dyn Objects) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    if loops.all.is_empty() {
        return;
    }
    let mut footprints = Footprints::new(function, &cfg, objects);
    for (id, data) in loops.all.iter().filter(|&(id, _)| loops.is_innermost(id)) {
        let stores = stores_in(function, &loops, id, &mut footprints);
        let mut changing: FxHashSet<_> =
            data.blocks.iter().flat_map(|&block| function.values_defined_in(block)).collect();
        let mut hoisted = Vec::new();
        for &block in data.blocks.iter().filter(|&&block| cfg.runs_every_turn(block, data.header)) {
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            hoisted.extend(insts.extract_if(.., |inst| {
                let inst = &function.insts[*inst];
                let is_invariant = !inst.args.iter().any(|arg| changing.contains(arg))
                    && (inst.op.is_pure()
                        || block == data.header && is_steady_load(function, &mut footprints, inst, &stores));
                for result in inst.results().filter(|_| is_invariant) {
                    changing.remove(&result);
                }
                is_invariant
            }));
            function.blocks[block].insts = insts;
        }
        if !hoisted.is_empty() {
            let mut b = Builder::at(&mut *function, data.header);
            add_landing(&mut b, &cfg, data.header);
            hoisted.into_iter().for_each(|inst| b.append(inst));
        }
    }
}

/// `None` stands for a barrier, an atomic or the like, after which any memory may have changed.
pub fn stores_in(
    function: &Function,
    loops: &Loops,
    id: LoopId,
    footprints: &mut Footprints,
) -> Vec<Option<Footprint>> {
    let may_write = |op: Op| op.has_effect() && !matches!(op, Op::SubGroup(_));
    let effects = loops.instructions(function, id).filter(|inst| may_write(inst.op));
    effects.map(|inst| footprints.of(function, inst)).collect()
}

pub fn is_steady_load(
    function: &Function,
    footprints: &mut Footprints,
    inst: &InstData,
    stores: &[Option<Footprint>],
) -> bool {
    let Some(load) = footprints.of(function, inst) else { return false };
    let spares_it = |store: &Option<_>| {
        store.as_ref().is_some_and(|store| !footprints.may_collide(function, store, &load))
    };
    matches!(inst.op, Op::Load(access) if !access.volatile) && stores.iter().all(spares_it)
}
