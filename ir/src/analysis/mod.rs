//! Facts about a function. Each is a snapshot: compute it again after changing what it describes.

mod alignment;
pub mod bounds;
mod cfg;
mod dependence;
mod footprints;
mod loops;
mod origins;

pub use alignment::Alignments;
pub use cfg::Cfg;
pub use dependence::dependents;
pub use footprints::{Footprint, Footprints, Objects};
pub use loops::{Loop, LoopId, Loops};
pub use origins::{Origin, Origins};

use cranelift_entity::SecondaryMap;

use crate::{Function, Value};

/// How many times each value is read.
pub fn use_counts(function: &Function) -> SecondaryMap<Value, u32> {
    let mut counts = SecondaryMap::with_capacity(function.value_count());
    let in_exits = function.blocks.values().flat_map(|block| block.exit.values());
    for value in function.instructions().flat_map(|inst| inst.args.iter().copied()).chain(in_exits) {
        counts[value] += 1;
    }
    counts
}
