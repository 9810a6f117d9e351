//! Takes the branches to rare paths out of a loop's unrolled turns, which can then overlap.
//!
//! The turns assume that no rare case arises, and only note if one did. If so their work is dropped, and the
//! original loop goes on from where they began. So they must change nothing, and read only what the original would.

use cranelift_entity::SecondaryMap;

use super::copy_region::{LooseEdge, enter};
use crate::analysis::{Cfg, LoopId, Loops, dependents};
use crate::{
    Binary, Block, Builder, Compare, Edge, Editor, Exit, ExitKind, Function, InstData, Op, SubGroupOp, Type,
    Unary, Value,
};

/// The values that the turns began with stay alive until they end, so there must be few.
const MOST_CARRIED_BYTES: u32 = 96;

/// The rare conditions that one loop tests.
#[derive(Default)]
pub struct RarePaths {
    /// Each `Rarely`, its operand and its block.
    tests: Vec<(Value, Value, Block)>,
    /// The blocks that only such a case reaches.
    pub blocks: Vec<Block>,
}

fn is_rare_test(inst: &InstData) -> bool {
    inst.op == Op::Unary(Unary::Rarely)
}

/// The values that may be wrong if a rare case is passed over, or `None` if there is no such case.
pub fn doubtful_values(function: &Function, cfg: &Cfg, loops: &Loops) -> Option<SecondaryMap<Value, bool>> {
    let with_tests = loops
        .all
        .iter()
        .filter(|&(id, _)| loops.is_innermost(id) && loops.instructions(function, id).any(is_rare_test));
    let mut with_tests = with_tests.peekable();
    with_tests.peek()?;
    let joins = with_tests.flat_map(|(_, data)| &data.blocks[1..]);
    let chosen: Vec<_> = joins.flat_map(|&block| &function.blocks[block].params).copied().collect();
    Some(dependents(function, cfg, &chosen, is_rare_test))
}

impl RarePaths {
    /// `None` unless the loop has some, and can safely pass them over.
    pub fn of(
        function: &Function,
        cfg: &Cfg,
        loops: &Loops,
        id: LoopId,
        doubtful: &SecondaryMap<Value, bool>,
    ) -> Option<Self> {
        let (header, blocks) = (loops.all[id].header, &loops.all[id].blocks);
        let carried = function.blocks[header].params.iter().map(|&param| function.type_of(param).bytes());
        if !loops.is_innermost(id) || carried.sum::<u32>() > MOST_CARRIED_BYTES {
            return None;
        }
        let (mut paths, mut entries) = (Self::default(), Vec::new());
        for &block in blocks {
            let data = &function.blocks[block];
            let in_every_turn = cfg.runs_every_turn(block, header);
            for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
                let reads = !inst.op.is_pure() && !matches!(inst.op, Op::Apply(_));
                let is_sure = || in_every_turn && !inst.args.iter().any(|&arg| doubtful[arg]);
                let is_rare = || entries.iter().any(|&entry| cfg.dominates(entry, block));
                if inst.op.has_effect() || reads && !is_sure() && !is_rare() {
                    return None;
                }
                // Code after the loop may use what its header computes.
                let is_test = block != header && is_rare_test(inst);
                paths.tests.extend(is_test.then(|| (inst.result(), inst.args[0], block)));
            }
            if data.exit.kind == ExitKind::Branch
                && paths.tests.iter().any(|test| test.0 == data.exit.args[0])
            {
                entries
                    .extend(Some(data.exit.edges[0].target).filter(|&entry| cfg.incoming(entry).len() == 1));
            }
        }
        paths
            .blocks
            .extend(blocks.iter().filter(|&&block| entries.iter().any(|&entry| cfg.dominates(entry, block))));
        (!paths.blocks.is_empty()).then_some(paths)
    }

    /// Makes the loop of these `blocks` pass over the paths. Each gets a last parameter, which says whether that was wrong.
    pub fn pass_over(&self, function: &mut Function, blocks: &[Block]) {
        for &block in blocks {
            let missed = function.add_block_param(block, Type::Bool);
            let mut b = Builder::at(&mut *function, block);
            let tests = self.tests.iter().filter(|test| test.2 == block);
            let missed = tests.fold(missed, |missed, test| b.binary(Binary::Or, missed, test.1));
            let edges = function.blocks[block].exit.edges.iter_mut();
            edges.filter(|edge| blocks.contains(&edge.target)).for_each(|edge| edge.args.push(missed));
        }
        let never = function.constant(Type::Bool, 0);
        self.tests.iter().for_each(|test| function.replace(test.0, never));
    }
}

/// Ends turns that passed over rare paths: takes `redo` if that was wrong, and gives the edge to take otherwise.
pub fn redo_if_missed(b: &mut Editor, ends: &[LooseEdge], redo: Edge) -> LooseEdge {
    let mut args = enter(b, ends);
    let missed = args.pop().expect("`pass_over` added it");
    // If only some lanes left, the sub-group would run the rest of the turns twice.
    let lanes = b.effect(Op::SubGroup(SubGroupOp::Ballot), &[missed], &[Type::I32; 4]);
    let lanes = lanes.into_iter().reduce(|x, y| b.binary(Binary::Or, x, y)).expect("there are four");
    let any_missed = b.compare_with(Compare::Ne, lanes, 0);
    let onward = Edge { target: redo.target, args };
    b.end(Exit::branch(any_missed, redo, onward));
    (b.current_block(), 1)
}
