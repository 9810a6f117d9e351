//! Predecessors, block order and dominators.
//!
//! Dominators are from Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use crate::{Block, Function, Value};

/// Passes build a graph all the time, so its lists are ranges of a few shared vectors.
#[derive(Clone, Default)]
struct Node {
    /// One more than the place in reverse postorder, or 0 if unreachable.
    rank: u32,
    dominator: Option<Block>,
    incoming: Range<u32>,
    children: Range<u32>,
    /// The places in `order` of this block and all that it dominates.
    subtree: Range<u32>,
}

/// The control-flow graph of a function's reachable blocks.
pub struct Cfg {
    nodes: SecondaryMap<Block, Node>,
    incoming: Vec<(Block, usize)>,
    children: Vec<Block>,
    order: Vec<Block>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let mut nodes = SecondaryMap::<Block, Node>::new();
        nodes.resize(function.blocks.len());
        let reverse_postorder = reverse_postorder(function);
        let mut edges = Vec::with_capacity(2 * reverse_postorder.len());
        for (rank, &block) in (1..).zip(&reverse_postorder) {
            nodes[block].rank = rank;
            for (index, target) in function.blocks[block].exit.targets().enumerate() {
                edges.push((target, (block, index)));
            }
        }
        let incoming = group(&mut nodes, |node| &mut node.incoming, &edges);
        let mut cfg = Self { nodes, incoming, children: Vec::new(), order: Vec::new() };
        cfg.find_dominators(&reverse_postorder);
        cfg.number_dominator_tree(reverse_postorder);
        cfg
    }

    fn find_dominators(&mut self, reverse_postorder: &[Block]) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &reverse_postorder[1..] {
                let dominator = self
                    .predecessors(block)
                    .filter(|&from| from == Function::ENTRY || self.dominator(from).is_some())
                    .rev()
                    .reduce(|a, b| self.common_dominator(a, b));
                changed |= std::mem::replace(&mut self.nodes[block].dominator, dominator) != dominator;
            }
        }
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
            *later = self.dominator(*later).expect("only the entry has no dominator");
        }
        a
    }

    fn number_dominator_tree(&mut self, reverse_postorder: Vec<Block>) {
        let mut links = Vec::with_capacity(reverse_postorder.len());
        links.extend(reverse_postorder.iter().filter_map(|&block| Some((self.dominator(block)?, block))));
        self.children = group(&mut self.nodes, |node| &mut node.children, &links);
        // Each subtree's end first counts the blocks below its root, and then says where its next child goes.
        for &(dominator, block) in links.iter().rev() {
            self.nodes[dominator].subtree.end += self.nodes[block].subtree.end + 1;
        }
        self.order = reverse_postorder;
        self.nodes[Function::ENTRY].subtree = 0..1;
        for (dominator, block) in links {
            let start = self.nodes[dominator].subtree.end;
            self.nodes[dominator].subtree.end += self.nodes[block].subtree.end + 1;
            self.nodes[block].subtree = start..start + 1;
            self.order[start as usize] = block;
        }
    }

    /// The reachable blocks in preorder of the dominator tree. In a reducible graph, only back edges run against it.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The place of a reachable block in [`Self::order`].
    pub fn position(&self, block: Block) -> u32 {
        self.nodes[block].subtree.start
    }

    fn rank(&self, block: Block) -> u32 {
        self.nodes[block].rank
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank(block) > 0
    }

    /// The source of each edge into `block`.
    pub fn predecessors(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + '_ {
        self.incoming(block).iter().map(|edge| edge.0)
    }

    /// The source of each edge into `block`, and the edge's index there.
    pub fn incoming(&self, block: Block) -> &[(Block, usize)] {
        part(&self.incoming, &self.nodes[block].incoming)
    }

    /// The edges into `block` that are not back edges.
    pub fn entries(&self, block: Block) -> impl Iterator<Item = (Block, usize)> + '_ {
        self.incoming(block).iter().copied().filter(move |edge| !self.dominates(block, edge.0))
    }

    /// The edges into `block` from the loop that it heads.
    pub fn back_edges(&self, block: Block) -> impl Iterator<Item = (Block, usize)> + '_ {
        self.incoming(block).iter().copied().filter(move |edge| self.dominates(block, edge.0))
    }

    /// What each edge passes to parameter `index` of `block`.
    pub fn sources<'a>(
        &'a self,
        function: &'a Function,
        block: Block,
        index: usize,
    ) -> impl Iterator<Item = Value> + 'a {
        self.incoming(block)
            .iter()
            .map(move |&(from, edge)| function.blocks[from].exit.edges[edge].args[index])
    }

    /// The immediate dominator.
    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.nodes[block].dominator
    }

    /// The blocks that `block` immediately dominates, in order.
    pub fn children(&self, block: Block) -> &[Block] {
        part(&self.children, &self.nodes[block].children)
    }

    /// `block` and all that it dominates, in order.
    pub fn subtree(&self, block: Block) -> &[Block] {
        part(&self.order, &self.nodes[block].subtree)
    }

    /// False if either block is unreachable, or newer than this graph.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.is_reachable(b) && self.nodes[a].subtree.contains(&self.position(b))
    }

    /// Whether an edge that closes a cycle enters `block`.
    pub fn is_cycle_entry(&self, block: Block) -> bool {
        self.predecessors(block).any(|from| self.rank(from) >= self.rank(block))
    }

    /// Whether every turn of the loop at `header` passes through `block`.
    pub fn runs_every_turn(&self, block: Block, header: Block) -> bool {
        self.back_edges(header).all(|edge| self.dominates(block, edge.0))
    }

    /// Whether every cycle has a single entry.
    pub fn is_reducible(&self) -> bool {
        let enters_from_above =
            |block, from| self.rank(from) < self.rank(block) || self.dominates(block, from);
        self.order.iter().all(|&block| self.predecessors(block).all(|from| enters_from_above(block, from)))
    }
}

/// Lists the items by their blocks, in their order, and sets each node's range of that list.
fn group<T: Copy>(
    nodes: &mut SecondaryMap<Block, Node>,
    range: impl Fn(&mut Node) -> &mut Range<u32>,
    items: &[(Block, T)],
) -> Vec<T> {
    items.iter().for_each(|&(block, _)| range(&mut nodes[block]).end += 1);
    let mut start = 0;
    for node in nodes.values_mut() {
        start += std::mem::replace(range(node), start..start).end;
    }
    let mut grouped: Vec<T> = items.iter().map(|item| item.1).collect();
    for &(block, item) in items {
        let range = range(&mut nodes[block]);
        grouped[range.end as usize] = item;
        range.end += 1;
    }
    grouped
}

fn part<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

/// Takes the last edge first, so that the result follows the order of the source.
fn reverse_postorder(function: &Function) -> Vec<Block> {
    let mut order = Vec::with_capacity(function.blocks.len());
    let mut seen = SecondaryMap::<Block, bool>::new();
    seen.resize(function.blocks.len());
    let mut stack = vec![(Function::ENTRY, function.blocks[Function::ENTRY].exit.targets())];
    while let Some((block, targets)) = stack.last_mut() {
        match targets.next_back() {
            Some(next) if std::mem::replace(&mut seen[next], true) => {}
            Some(next) => stack.push((next, function.blocks[next].exit.targets())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
