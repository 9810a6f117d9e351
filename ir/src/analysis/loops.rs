//! The nest of natural loops in a reducible graph.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::Cfg;
use crate::{Block, ExitKind, Function, InstData};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// In the graph's order, with those of inner loops.
    pub blocks: Vec<Block>,
}

pub struct Loops {
    /// An inner loop comes before those around it.
    pub all: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<Block, Option<LoopId>>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Self {
        let mut loops = Self { all: PrimaryMap::new(), innermost: SecondaryMap::new() };
        for &header in cfg.order().iter().rev() {
            let mut pending: Vec<_> = cfg.back_edges(header).map(|edge| edge.0).collect();
            if pending.is_empty() {
                continue;
            }
            let id = loops.all.push(Loop { header, parent: None, blocks: Vec::new() });
            loops.innermost[header] = Some(id);
            while let Some(block) = pending.pop() {
                match loops.around(block).last() {
                    None => {
                        loops.innermost[block] = Some(id);
                        pending.extend(cfg.predecessors(block));
                    }
                    Some(inner) if inner != id => {
                        loops.all[inner].parent = Some(id);
                        pending.extend(cfg.predecessors(loops.all[inner].header));
                    }
                    Some(_) => {}
                }
            }
        }
        for &block in cfg.order() {
            let mut current = loops.innermost[block];
            while let Some(id) = current {
                loops.all[id].blocks.push(block);
                current = loops.all[id].parent;
            }
        }
        loops
    }

    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loops that hold `block`, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.innermost[block], |&id| self.all[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.around(block).any(|around| around == id)
    }

    /// The instructions of a loop and of those inside it.
    pub fn instructions<'a>(
        &'a self,
        function: &'a Function,
        id: LoopId,
    ) -> impl Iterator<Item = &'a InstData> {
        self.all[id]
            .blocks
            .iter()
            .flat_map(|&block| &function.blocks[block].insts)
            .map(|&inst| &function.insts[inst])
    }

    pub fn is_innermost(&self, id: LoopId) -> bool {
        self.all[id].blocks.iter().all(|&block| self.innermost[block] == Some(id))
    }

    /// If an innermost loop is left only by a branch in its header, the index of that edge.
    pub fn only_exit(&self, function: &Function, id: LoopId) -> Option<usize> {
        let Loop { header, blocks, .. } = &self.all[id];
        let leaves = |block: Block| {
            function.blocks[block].exit.targets().position(|target| !self.contains(id, target))
        };
        let is_simple = self.is_innermost(id)
            && function.blocks[*header].exit.kind == ExitKind::Branch
            && blocks[1..].iter().all(|&block| leaves(block).is_none());
        leaves(*header).filter(|_| is_simple)
    }

    /// The loop of which `block` is the header.
    pub fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].filter(|&id| self.all[id].header == block)
    }
}
