//! Copies blocks, for inlining and unrolling. It folds as it goes, so dead branches are never copied.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::rewrite::fold_exit;
use crate::analysis::Cfg;
use crate::{Block, Edge, Editor, Exit, ExitKind, Function, Location, Object, Op, Slot, Type, Value, Values};

/// An edge of the copy, by its block and index, whose target is not yet set.
pub type LooseEdge = (Block, usize);

/// Where control leaves a copy.
#[derive(Default)]
pub struct Departures {
    /// Edges that go back to the region's first block.
    pub repeats: Vec<LooseEdge>,
    /// Jumps that stand for returns, with the results as arguments.
    pub returns: Vec<LooseEdge>,
}

pub struct Region<'a> {
    pub source: &'a Function,
    pub cfg: &'a Cfg,
    /// In the graph's order. The first is the only one entered from outside.
    pub blocks: &'a [Block],
    /// The call's place if `source` is another function. Otherwise, what is outside the region stays as it is.
    pub call: Option<Location>,
    /// The edge that the first block is known to take.
    pub first_exit: Option<usize>,
}

impl Region<'_> {
    /// Makes a copy that the edges `arrivals` enter.
    pub fn copy(&self, b: &mut Editor, arrivals: Vec<LooseEdge>) -> Departures {
        let mut copy = Copy { region: self, values: FxHashMap::default(), slots: FxHashMap::default() };
        copy.values.reserve(self.source.blocks[self.blocks[0]].insts.len().max(self.blocks.len()));
        let mut departures = Departures::default();
        let mut waiting: FxHashMap<Block, Vec<LooseEdge>> =
            self.blocks.iter().map(|&block| (block, vec![])).collect();
        let mut headers = FxHashMap::default();
        let first = self.blocks[0];
        waiting.insert(first, arrivals);
        for &block in self.blocks {
            let data = &self.source.blocks[block];
            let Some(arrivals) = waiting.remove(&block).filter(|edges| !edges.is_empty()) else { continue };
            let is_header = block != first && self.cfg.is_cycle_entry(block);
            let params = if is_header { meet(b, &arrivals) } else { enter(b, &arrivals) };
            if is_header {
                let header = b.current_block();
                b.function_mut().blocks[header].unroll = data.unroll;
                headers.insert(block, header);
            }
            copy.values.extend(data.params.iter().copied().zip(params));
            for &inst in &data.insts {
                copy.instruction(b, &self.source.insts[inst]);
            }
            let mut exit = data.exit.clone();
            if let Some(taken) = self.first_exit.filter(|_| block == first) {
                exit = Exit::jump(exit.edges.swap_remove(taken));
            }
            exit.values_mut().for_each(|value| *value = copy.value(b, *value));
            fold_exit(b.function(), &mut exit);
            for (index, edge) in exit.edges.iter_mut().enumerate() {
                let loose = (b.current_block(), index);
                if edge.target == first {
                    departures.repeats.push(loose);
                } else if let Some(edges) = waiting.get_mut(&edge.target) {
                    edges.push(loose);
                } else if let Some(&header) = headers.get(&edge.target) {
                    edge.target = header;
                }
            }
            if exit.kind == ExitKind::Return && self.call.is_some() {
                departures.returns.push((b.current_block(), 0));
                exit = Exit::jump(Edge { target: first, args: exit.args });
            }
            b.end(exit);
        }
        departures
    }
}

/// Goes on where `arrivals` lead, and gives the values that they bring. A lone jump needs no new block.
pub fn enter(b: &mut Editor, arrivals: &[LooseEdge]) -> Values {
    let &[(from, index)] = arrivals else { return meet(b, arrivals) };
    let exit = &mut b.function_mut().blocks[from].exit;
    let args = std::mem::take(&mut exit.edges[index].args);
    if exit.kind == ExitKind::Jump {
        b.switch_to(from);
    } else {
        meet(b, arrivals);
    }
    args
}

/// Starts a block through which all ways into a loop go, and that jumps to its header. Gives that jump's edge.
pub fn add_landing(b: &mut Editor, cfg: &Cfg, header: Block) -> Edge {
    let entries: Vec<_> = cfg.entries(header).collect();
    let onward = Edge { target: header, args: meet(b, &entries) };
    b.end(Exit::jump(onward.clone()));
    onward
}

/// Starts a new block that `arrivals` lead to, and gives its parameters.
fn meet(b: &mut Editor, arrivals: &[LooseEdge]) -> Values {
    let block = b.add_block();
    b.switch_to(block);
    let function = b.function_mut();
    let mut args = Values::new();
    for &(from, index) in arrivals {
        let edge = &mut function.blocks[from].exit.edges[index];
        edge.target = block;
        args.clone_from(&edge.args);
    }
    args.iter().map(|&arg| function.add_block_param(block, function.type_of(arg))).collect()
}

struct Copy<'a> {
    region: &'a Region<'a>,
    values: FxHashMap<Value, Value>,
    slots: FxHashMap<Slot, Slot>,
}

impl Copy<'_> {
    fn value(&self, b: &mut Editor, value: Value) -> Value {
        let source = self.region.source;
        match source.as_constant(value) {
            Some(bits) => b.constant(source.type_of(value), bits),
            None => self.values.get(&value).copied().unwrap_or(value),
        }
    }

    fn instruction(&mut self, b: &mut Editor, inst: &crate::InstData) {
        let source = self.region.source;
        b.float_rules = inst.float_rules;
        b.location = self.region.call.filter(|_| inst.location.line == 0).unwrap_or(inst.location);
        let op = match inst.op {
            Op::Address(Object::Slot(slot)) if self.region.call.is_some() => {
                let new_slot = || b.function_mut().slots.push(source.slots[slot].clone());
                Op::Address(Object::Slot(*self.slots.entry(slot).or_insert_with(new_slot)))
            }
            op => op,
        };
        let args: Values = inst.args.iter().map(|&arg| self.value(b, arg)).collect();
        if op.is_pure() {
            self.values.insert(inst.result(), b.find_or_add(op, &args, source.type_of(inst.result()), None));
        } else {
            let types: SmallVec<[Type; 16]> = inst.results().map(|result| source.type_of(result)).collect();
            self.values.extend(inst.results().zip(b.effect(op, &args, &types)));
        }
    }
}
