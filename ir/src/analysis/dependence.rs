//! Which values are computed from some chosen kind of instruction.

use cranelift_entity::SecondaryMap;

use super::Cfg;
use crate::{Function, InstData, Value};

/// Marks `sources`, the results of each instruction for which `is_source` holds, and all that is computed
/// from a marked value. A choice that only a branch makes does not count.
pub fn dependents(
    function: &Function,
    cfg: &Cfg,
    sources: &[Value],
    is_source: impl Fn(&InstData) -> bool,
) -> SecondaryMap<Value, bool> {
    let mut marked = SecondaryMap::with_capacity(function.value_count());
    sources.iter().for_each(|&source| marked[source] = true);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in cfg.order() {
            let data = &function.blocks[block];
            for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
                if inst.args.iter().any(|&arg| marked[arg]) || is_source(inst) {
                    inst.results().for_each(|result| marked[result] = true);
                }
            }
            for edge in &data.exit.edges {
                for (&param, &arg) in function.blocks[edge.target].params.iter().zip(&edge.args) {
                    if marked[arg] && !std::mem::replace(&mut marked[param], true) {
                        changed |= cfg.position(edge.target) <= cfg.position(block);
                    }
                }
            }
        }
    }
    marked
}
