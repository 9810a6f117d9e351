//! What the runtime wants to know about a kernel before any launch.

use clport_ir::analysis::Cfg;
use clport_ir::{
    ArgumentKind, Definition, Function, KernelSignature, Module, Object, Op, Space, Value, WorkItem,
};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KernelSummary {
    /// The size of the `local` variables.
    pub local_bytes: u32,
    /// The size of the private arrays that a launch's facts may not get rid of.
    pub private_bytes: u32,
    /// Whether the kernel can tell what its group size is.
    pub uses_groups: bool,
    /// How many dimensions of the range it asks about.
    pub dimensions: u8,
    /// For each argument, whether it is an integer that decides a branch, bounds a loop or divides.
    pub worth_specializing: Vec<bool>,
}

impl KernelSummary {
    pub(crate) fn new(function: &Function, signature: &KernelSignature, program: &Module) -> Self {
        let mut summary = Self::default();
        let mut objects = FxHashSet::default();
        for inst in function.instructions() {
            if let Op::WorkItem(_, axis) = inst.op {
                summary.dimensions = summary.dimensions.max(axis + 1);
            }
            match inst.op {
                Op::Address(object) => drop(objects.insert(object)),
                Op::WorkItem(
                    WorkItem::GlobalId | WorkItem::GlobalSize | WorkItem::GlobalOffset | WorkItem::Dimensions,
                    _,
                ) => {}
                Op::WorkItem(..) | Op::Barrier(_) | Op::SubGroup(_) => summary.uses_groups = true,
                _ => {}
            }
        }
        for object in objects {
            let (total, bytes) = match object {
                Object::Slot(slot) => (&mut summary.private_bytes, function.slots[slot].bytes),
                Object::Global(id) if program.globals[id].space == Space::Local => {
                    (&mut summary.local_bytes, program.globals[id].bytes)
                }
                _ => continue,
            };
            *total = total.saturating_add(bytes);
        }
        let has_local_argument =
            signature.arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::Local { .. }));
        summary.uses_groups |= summary.local_bytes > 0 || has_local_argument;
        let deciding = deciding_arguments(function);
        let is_integer = |kind| matches!(kind, ArgumentKind::Value(value) if value.scalar.ir_type().is_int());
        summary.worth_specializing = (0..)
            .zip(&signature.arguments)
            .map(|(index, argument)| is_integer(argument.kind) && deciding.contains(&index))
            .collect();
        summary
    }
}

/// The arguments on which branches and divisors depend, through integer arithmetic.
fn deciding_arguments(function: &Function) -> FxHashSet<u16> {
    let cfg = Cfg::new(function);
    let divisors =
        function.instructions().filter(|inst| matches!(inst.op, Op::Binary(op) if op.is_division()));
    let conditions = function.blocks.values().flat_map(|block| &block.exit.args);
    let mut pending: Vec<Value> = divisors.map(|inst| inst.args[1]).chain(conditions.copied()).collect();
    let (mut seen, mut arguments) = (FxHashSet::default(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if function.type_of(value).is_float() || !seen.insert(value) {
            continue;
        }
        match (function.definition(value), function.producer(value)) {
            (_, Some(inst)) if inst.op.is_pure() => pending.extend(&inst.args),
            (_, Some(inst)) if matches!(inst.op, Op::Load(_)) => {
                if let Some((Object::Argument(index), _)) = function.as_fixed_address(inst.args[0]) {
                    arguments.insert(index);
                }
            }
            (Definition::Parameter(block), _) => {
                let index = function.blocks[block].params.iter().position(|&param| param == value);
                pending.extend(index.into_iter().flat_map(|index| cfg.sources(function, block, index)));
            }
            _ => {}
        }
    }
    arguments
}
