//! Finds the loops whose results lavapipe 22 would spoil.
//!
//! It goes on computing for the lanes that have left a loop, and spares only their phis. A second exit, which is never
//! taken, makes a phi of each result.

use clport_ir::analysis::{Cfg, Loops};
use clport_ir::{Block, Function, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

/// The headers of the loops that leave behind a value other than that header's parameters.
pub fn loops_with_results(function: &Function, cfg: &Cfg, loops: &Loops) -> FxHashSet<Block> {
    let mut homes = SecondaryMap::<Value, Option<Block>>::with_capacity(function.value_count());
    let mut headers = FxHashSet::default();
    for &block in cfg.order() {
        function.values_defined_in(block).for_each(|value| homes[value] = Some(block));
        let data = &function.blocks[block];
        let operands = data.insts.iter().flat_map(|&inst| &function.insts[inst].args).chain(&data.exit.args);
        let passed = data.exit.edges.iter().flat_map(|edge| edge.args.iter().map(|arg| (arg, edge.target)));
        for (&value, user) in operands.map(|value| (value, block)).chain(passed) {
            let left = homes[value].into_iter().flat_map(|home| loops.around(home));
            let left = left.take_while(|&id| !loops.contains(id, user)).map(|id| loops.all[id].header);
            headers.extend(left.filter(|&header| !function.blocks[header].params.contains(&value)));
        }
    }
    headers
}
