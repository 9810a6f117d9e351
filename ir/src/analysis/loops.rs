//! The nest of natural loops in a reducible graph.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::Cfg;
use crate::Block;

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
            let mut pending: Vec<_> =
                cfg.predecessors(header).filter(|&from| cfg.dominates(header, from)).collect();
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

    /// The loop of which `block` is the header.
    pub fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].filter(|&id| self.all[id].header == block)
    }
}
