//! Finds the objects that a work-item reads in another shape than it has just written.
//!
//! NVIDIA 580 at times gives such a load the wrong bytes when the two go through different views, `Aliased` or not.

use std::collections::BTreeSet;

use clport_ir::analysis::Cfg;
use clport_ir::{Block, Function, Object, Op, Space, fence};
use cranelift_entity::SecondaryMap;

use super::Shape;
use super::plan::Plan;
use super::spaces::space_of;
use crate::variant::Context;

/// A barrier between the store and the load makes them safe.
pub fn punned_objects(function: &Function, context: &Context, plan: &Plan) -> BTreeSet<Object> {
    let cfg = Cfg::new(function);
    let mut punned = BTreeSet::new();
    let mut stored_at = SecondaryMap::<Block, BTreeSet<(Object, Shape)>>::new();
    let escaped: BTreeSet<_> = plan
        .origins
        .all()
        .flat_map(|origin| &origin.objects)
        .filter(|&&object| plan.origins.escapes(object))
        .collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in cfg.order() {
            let mut stored = stored_at[block].clone();
            for inst in function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]) {
                if let Op::Barrier(_) = inst.op {
                    let is_global =
                        function.as_constant(inst.args[0]).is_none_or(|flags| flags & fence::GLOBAL != 0);
                    stored.retain(|entry| !is_global && context.space_of(entry.0) == Space::Global);
                }
                let Some(space) = space_of(inst.op).filter(|&space| space != Space::Private) else {
                    continue;
                };
                let (origin, extent) = (plan.origins.of(function, inst.args[0]), plan.extent(function, inst));
                let objects =
                    origin.objects.iter().chain(escaped.iter().copied().take_while(|_| origin.unknown));
                for &object in objects.filter(|&&object| context.space_of(object) == space) {
                    let shapes = || extent.pieces(None).map(|piece| piece.1);
                    let differs =
                        |entry: &(Object, Shape)| entry.0 == object && shapes().any(|shape| shape != entry.1);
                    if matches!(inst.op, Op::Store(_)) {
                        stored.extend(shapes().map(|shape| (object, shape)));
                    } else if stored.iter().any(differs) {
                        punned.insert(object);
                    }
                }
            }
            for target in function.blocks[block].exit.targets() {
                changed |=
                    !stored.is_subset(&stored_at[target]) && cfg.position(target) <= cfg.position(block);
                stored_at[target].extend(&stored);
            }
        }
    }
    punned
}
