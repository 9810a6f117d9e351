//! Moves a loop's test from its end to its start, where the other loop passes look for it.
//!
//! LLVM writes `for` as `if (test) do ... while (test)`. If the test is known to hold on the way in, the two are the same.

use cranelift_entity::SecondaryMap;

use super::ssa::{build_ssa, pass_in_variables};
use crate::analysis::{Cfg, LoopId, Loops};
use crate::{Binary, Block, Builder, Compare, Exit, ExitKind, Function, Op, Type, Value};

/// How far above a loop its guard is looked for.
const FURTHEST_GUARD: usize = 8;

/// The branch that ends each turn of a loop, and is the only way out of it.
struct LastTest {
    block: Block,
    /// The index of the edge that stays in the loop.
    stays: usize,
    op: Compare,
    /// In terms of the header's parameters for the next turn, and values from outside.
    operands: [Value; 2],
}

/// Returns whether anything changed.
pub fn unrotate_loops(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let (mut chosen, mut changed_loops) = (Vec::new(), SecondaryMap::<Block, Option<LoopId>>::new());
    for (id, data) in loops.all.iter().filter(|&(id, _)| loops.is_innermost(id)) {
        let Some(test) = last_test(function, &cfg, &loops, id) else { continue };
        if holds_on_entry(function, &cfg, data.header, &test) {
            data.blocks.iter().for_each(|&block| changed_loops[block] = Some(id));
            chosen.push((data.header, test));
        }
    }
    if chosen.is_empty() {
        return false;
    }
    for (_, test) in &chosen {
        let after = function.add_block();
        let way_out =
            std::mem::replace(&mut function.blocks[test.block].exit.edges[1 - test.stays], after.into());
        function.blocks[after].exit = Exit::jump(way_out);
    }
    // The new tests come first, so that their operands too are found again after an earlier loop has changed.
    let conditions = chosen.iter().map(|(header, test)| {
        let body = std::mem::take(&mut function.blocks[*header].insts);
        let mut b = Builder::at(&mut *function, *header);
        let condition = b.effect(Op::Compare(test.op), &test.operands, &[Type::Bool])[0];
        function.blocks[*header].insts.extend(body);
        condition
    });
    let conditions: Vec<_> = conditions.collect();
    pass_in_variables(function, |defined_in, used_in| {
        changed_loops[defined_in].is_some() && changed_loops[defined_in] != changed_loops[used_in]
    });
    for ((header, test), condition) in chosen.into_iter().zip(conditions) {
        let mut exit = std::mem::take(&mut function.blocks[test.block].exit);
        function.blocks[test.block].exit = Exit::jump(exit.edges[test.stays].clone());
        let computes_it = |&inst| function.insts[inst].results().any(|result| result == condition);
        let index = function.blocks[header].insts.iter().position(computes_it).expect("it was put there");
        exit.edges[test.stays] = function.split_block(header, index + 1).into();
        exit.args[0] = condition;
        function.blocks[header].exit = exit;
    }
    build_ssa(function);
    true
}

fn last_test(function: &mut Function, cfg: &Cfg, loops: &Loops, id: LoopId) -> Option<LastTest> {
    let (header, blocks) = (loops.all[id].header, &loops.all[id].blocks);
    let mut back_edges = cfg.back_edges(header);
    let (latch, edge) = back_edges.next().filter(|_| back_edges.next().is_none())?;
    let only_forwards =
        function.blocks[latch].insts.is_empty() && function.blocks[latch].exit.kind == ExitKind::Jump;
    let block = match cfg.incoming(latch) {
        &[(from, _)] if only_forwards => from,
        _ => latch,
    };
    let leaves =
        |block: Block| function.blocks[block].exit.targets().position(|target| !loops.contains(id, target));
    let exit = &function.blocks[block].exit;
    if exit.kind != ExitKind::Branch || blocks.iter().any(|&other| other != block && leaves(other).is_some())
    {
        return None;
    }
    let inst = function.producer(exit.args[0])?;
    let Op::Compare(op) = inst.op else { return None };
    let (stays, next_turn) = (1 - leaves(block)?, &function.blocks[latch].exit.edges[edge].args);
    // LLVM writes `i + 1 < 128` as `i < 127`. The two differ only where `i` wraps around, which it never reaches.
    if let (Compare::ULt | Compare::SLt, 0, Some(bound)) = (op, stays, function.as_constant(inst.args[1]))
        && let Some(index) = function.blocks[header].params.iter().position(|&param| param == inst.args[0])
        && let Some((counter, step)) = function.as_binary_with_constant(Binary::Add, next_turn[index])
        && counter == inst.args[0]
        && bound.max(step) < function.type_of(counter).sign_bit() / 4
    {
        let bound = function.constant(function.type_of(counter), bound + step);
        return Some(LastTest { block, stays, op, operands: [counter, bound] });
    }
    let [left, right] = [0, 1].map(|index| {
        let operand = inst.args[index];
        let is_fixed =
            || blocks.iter().all(|&block| function.values_defined_in(block).all(|value| value != operand));
        let carried = next_turn.iter().position(|&arg| arg == operand);
        carried.map(|index| function.blocks[header].params[index]).or_else(|| is_fixed().then_some(operand))
    });
    Some(LastTest { block, stays, op, operands: [left?, right?] })
}

fn holds_on_entry(function: &mut Function, cfg: &Cfg, header: Block, test: &LastTest) -> bool {
    cfg.entries(header).all(|(from, edge)| {
        let (params, args) = (&function.blocks[header].params, &function.blocks[from].exit.edges[edge].args);
        let [x, y] = test.operands.map(|operand| {
            params.iter().position(|&param| param == operand).map_or(operand, |index| args[index])
        });
        let first = Builder::at(&mut *function, from).compare(test.op, x, y);
        if let Some(bit) = function.as_constant(first) {
            return usize::from(bit == 0) == test.stays;
        }
        let operation = |value| function.producer(value).map(|inst| (inst.op, &inst.args));
        let above = std::iter::successors(Some(from), |&block| cfg.dominator(block));
        let mut ways = above.take(FURTHEST_GUARD).filter_map(|block| match cfg.incoming(block) {
            &[only] => Some(only),
            _ => None,
        });
        let is_guard = |(block, edge): (Block, usize)| {
            let exit = &function.blocks[block].exit;
            exit.kind == ExitKind::Branch
                && edge == test.stays
                && operation(first).is_some()
                && operation(exit.args[0]) == operation(first)
        };
        is_guard((from, edge)) || ways.any(is_guard)
    })
}
