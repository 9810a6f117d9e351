//! Nests a reducible graph into ifs, switches and loops, with every block appearing exactly once.
//!
//! The nesting follows the dominator tree, as in Ramsey's "Beyond Relooper". A block with one way
//! in sits at that edge. A block with several follows its dominator, and a loop's exit follows the
//! loop. SPIR-V cannot jump out of several constructs, so such a jump sets its target's flag and
//! falls out of them, and the blocks that it passes are skipped because their flags are clear.
//! Work-items therefore meet again at the end of every construct, which barriers rely on.
//!
//! Drivers limit nesting, so a long `else if` chain is cut into pieces that follow each other under flags.

use std::collections::BTreeSet;

use clport_ir::analysis::{Cfg, LoopId, Loops};
use clport_ir::{Block, ExitKind, Function, Op, Value};
use cranelift_entity::SecondaryMap;

/// Code that nests deeper than this is cut into pieces about half as deep.
const DEEPEST_PLAIN: u32 = 48;

pub enum Node {
    /// A block's parameters and instructions.
    Code(Block),
    /// Gives the arguments of a block's edge to its target's parameters.
    Pass(Block, usize),
    SetFlag(Block, bool),
    If {
        condition: Condition,
        if_true: Vec<Node>,
        if_false: Vec<Node>,
    },
    /// The switch that ends a block. The last arm is the default; the others have their values.
    Switch {
        block: Block,
        arms: Vec<(Vec<u64>, Vec<Node>)>,
    },
    /// Repeats until a `Break`.
    Loop {
        header: Block,
        body: Vec<Node>,
    },
    Break,
    /// The return that ends a block.
    Return(Block),
}

pub enum Condition {
    /// A value, and the block that tests it.
    Value(Value, Block),
    AnyFlag(Vec<Block>),
}

pub struct Structure {
    pub body: Vec<Node>,
    /// The blocks whose flags are ever tested.
    pub flagged: BTreeSet<Block>,
    /// The first block of the piece that each block is in. A definition does not dominate other pieces.
    pub pieces: SecondaryMap<Block, Option<Block>>,
}

/// The blocks that control may be bound for when it falls off the end of some code.
type Bound = BTreeSet<Block>;

#[derive(Clone, Copy, Default)]
struct Position {
    in_loop: Option<LoopId>,
    /// Drivers have mishandled a loop's break inside a switch.
    in_switch: bool,
}

struct Nester<'a> {
    function: &'a Function,
    loops: &'a Loops,
    after_block: SecondaryMap<Block, Vec<Block>>,
    after_loop: SecondaryMap<LoopId, Vec<Block>>,
    /// Whether a block sits at the edge that enters it.
    at_edge: SecondaryMap<Block, bool>,
    /// Where the breaks of each loop are bound.
    breaks: SecondaryMap<LoopId, Bound>,
    flagged: BTreeSet<Block>,
    pieces: SecondaryMap<Block, Option<Block>>,
    /// A bound on how deep each block will sit, if the code is being cut.
    depths: Option<SecondaryMap<Block, u32>>,
}

pub fn structure(function: &Function, cfg: &Cfg, loops: &Loops) -> Structure {
    let plain = nest(function, cfg, loops, false);
    if depth(&plain.body) <= DEEPEST_PLAIN { plain } else { nest(function, cfg, loops, true) }
}

/// How many constructs lie around the deepest of `nodes`.
pub fn depth(nodes: &[Node]) -> u32 {
    let of = |node: &Node| match node {
        Node::If { if_true, if_false, .. } => 1 + depth(if_true).max(depth(if_false)),
        Node::Switch { arms, .. } => 1 + arms.iter().map(|arm| depth(&arm.1)).max().unwrap_or(0),
        Node::Loop { body, .. } => 1 + depth(body),
        _ => 0,
    };
    nodes.iter().map(of).max().unwrap_or(0)
}

fn nest(function: &Function, cfg: &Cfg, loops: &Loops, cut: bool) -> Structure {
    let mut nester = Nester {
        function,
        loops,
        after_block: SecondaryMap::new(),
        after_loop: SecondaryMap::new(),
        at_edge: SecondaryMap::new(),
        breaks: SecondaryMap::new(),
        flagged: BTreeSet::new(),
        pieces: SecondaryMap::new(),
        depths: cut.then(SecondaryMap::new),
    };
    for &block in cfg.order() {
        nester.place(cfg, block);
    }
    let mut body = Vec::new();
    nester.subtree(Function::ENTRY, Position::default(), &mut body);
    Structure { body, flagged: nester.flagged, pieces: nester.pieces }
}

impl Nester<'_> {
    fn place(&mut self, cfg: &Cfg, block: Block) {
        let Some(dominator) = cfg.dominator(block) else { return };
        if self.starts_piece(cfg, block, dominator) {
            return;
        }
        let edge = |(from, index): (Block, usize)| (from, &self.function.blocks[from].exit.edges[index]);
        let mut entries = cfg.entries(block).map(edge);
        let has_one_way_in = entries.next().is_some_and(|first| entries.all(|other| other == first));
        match self.loops.around(dominator).take_while(|&id| !self.loops.contains(id, block)).last() {
            Some(left) if !(has_one_way_in && self.is_side_exit(cfg, block, dominator)) => {
                self.after_loop[left].push(block)
            }
            None if !has_one_way_in => self.after_block[dominator].push(block),
            _ => self.at_edge[block] = true,
        }
    }

    /// Places `block` at the top level of its loop or function, if it is too deep or must follow another piece.
    fn starts_piece(&mut self, cfg: &Cfg, block: Block, dominator: Block) -> bool {
        let Some(depths) = &mut self.depths else { return false };
        let mut headers = self.loops.around(block).map(|id| self.loops.all[id].header);
        let top = headers.find(|&header| header != block).unwrap_or(Function::ENTRY);
        let is_too_deep = depths[dominator] > (DEEPEST_PLAIN / 2).max(depths[top] + 2);
        let starts =
            is_too_deep || cfg.entries(block).any(|edge| self.pieces[edge.0] != self.pieces[dominator]);
        if starts {
            self.after_block[top].push(block);
        }
        self.pieces[block] = if starts { Some(block) } else { self.pieces[dominator] };
        depths[block] = depths[if starts { top } else { dominator }] + 1;
        starts
    }

    /// Whether `block` is like the `x` of `if (c) { x; break; }`, which needs no flag if it stays in its loop.
    fn is_side_exit(&self, cfg: &Cfg, block: Block, from: Block) -> bool {
        let data = &self.function.blocks[block];
        let is_loop_test = self.loops.innermost(from).is_some_and(|id| {
            let header = self.loops.all[id].header;
            from == header || self.function.blocks[from].exit.targets().any(|target| target == header)
        });
        let is_bare = data.insts.is_empty() && data.exit.kind == ExitKind::Jump;
        cfg.children(block).is_empty()
            && data.exit.edges.len() <= 1
            && self.loops.headed_by(block).is_none()
            && (is_bare || !is_loop_test)
            && !data
                .insts
                .iter()
                .any(|&inst| matches!(self.function.insts[inst].op, Op::Barrier(_) | Op::SubGroup(_)))
    }

    /// Nests `block` and all that is placed under it.
    fn subtree(&mut self, block: Block, position: Position, out: &mut Vec<Node>) -> Bound {
        let Some(id) = self.loops.headed_by(block) else { return self.block(block, position, out) };
        let followers = std::mem::take(&mut self.after_loop[id]);
        out.extend(followers.iter().map(|&follower| Node::SetFlag(follower, false)));
        let mut body = vec![Node::SetFlag(block, false)];
        let mut leaving = self.block(block, Position { in_loop: Some(id), in_switch: false }, &mut body);
        leaving.remove(&block);
        if !leaving.is_empty() {
            self.flagged.extend(&leaving);
            let condition = Condition::AnyFlag(leaving.iter().copied().collect());
            body.push(Node::If { condition, if_true: vec![Node::Break], if_false: Vec::new() });
        }
        out.push(Node::Loop { header: block, body });
        leaving.append(&mut self.breaks[id]);
        self.follow(followers, leaving, position, out)
    }

    fn block(&mut self, block: Block, position: Position, out: &mut Vec<Node>) -> Bound {
        let followers = std::mem::take(&mut self.after_block[block]);
        out.extend(followers.iter().map(|&follower| Node::SetFlag(follower, false)));
        out.push(Node::Code(block));
        let bound = match &self.function.blocks[block].exit.kind {
            ExitKind::Jump => self.edge(block, 0, position, out),
            ExitKind::Branch => self.branch(block, position, out),
            ExitKind::Switch(cases) => self.switch(block, cases, position, out),
            ExitKind::Return | ExitKind::Unreachable => {
                out.push(Node::Return(block));
                Bound::new()
            }
        };
        self.follow(followers, bound, position, out)
    }

    fn follow(
        &mut self,
        followers: Vec<Block>,
        mut bound: Bound,
        position: Position,
        out: &mut Vec<Node>,
    ) -> Bound {
        for follower in followers {
            bound.remove(&follower);
            if bound.is_empty() {
                bound = self.subtree(follower, position, out);
            } else {
                let mut if_true = Vec::new();
                bound.append(&mut self.subtree(follower, position, &mut if_true));
                self.flagged.insert(follower);
                out.push(Node::If {
                    condition: Condition::AnyFlag(vec![follower]),
                    if_true,
                    if_false: Vec::new(),
                });
            }
        }
        bound
    }

    fn branch(&mut self, block: Block, position: Position, out: &mut Vec<Node>) -> Bound {
        let (mut if_true, mut if_false) = (Vec::new(), Vec::new());
        let mut bound = self.edge(block, 0, position, &mut if_true);
        let mut bound_if_false = self.edge(block, 1, position, &mut if_false);
        // After an arm that breaks or returns, the other need not be nested.
        let mut rest = match (bound.is_empty(), bound_if_false.is_empty()) {
            (true, false) => std::mem::take(&mut if_false),
            (false, true) => std::mem::take(&mut if_true),
            (true, true) => {
                std::mem::take(if if_true.len() > if_false.len() { &mut if_true } else { &mut if_false })
            }
            (false, false) => Vec::new(),
        };
        let condition = Condition::Value(self.function.blocks[block].exit.args[0], block);
        out.push(Node::If { condition, if_true, if_false });
        out.append(&mut rest);
        bound.append(&mut bound_if_false);
        bound
    }

    fn switch(&mut self, block: Block, cases: &[u64], position: Position, out: &mut Vec<Node>) -> Bound {
        let edges = &self.function.blocks[block].exit.edges;
        let mut groups: Vec<(usize, Vec<u64>)> = Vec::new();
        for (index, &case) in
            cases.iter().enumerate().filter(|&(index, _)| edges[index] != edges[cases.len()])
        {
            match groups.iter_mut().rfind(|group| edges[group.0] == edges[index]) {
                Some(group) => group.1.push(case),
                None => groups.push((index, vec![case])),
            }
        }
        groups.push((cases.len(), Vec::new()));
        let mut bound = Bound::new();
        let arms = groups.into_iter().map(|(index, values)| {
            let mut arm = Vec::new();
            bound.extend(self.edge(block, index, Position { in_switch: true, ..position }, &mut arm));
            (values, arm)
        });
        out.push(Node::Switch { block, arms: arms.collect() });
        bound
    }

    fn edge(&mut self, block: Block, index: usize, position: Position, out: &mut Vec<Node>) -> Bound {
        let target = self.function.blocks[block].exit.edges[index].target;
        out.push(Node::Pass(block, index));
        if std::mem::take(&mut self.at_edge[target]) {
            return self.subtree(target, position, out);
        }
        out.push(Node::SetFlag(target, true));
        match position.in_loop {
            Some(id) if !position.in_switch && !self.loops.contains(id, target) => {
                out.push(Node::Break);
                self.breaks[id].insert(target);
                Bound::new()
            }
            _ => Bound::from([target]),
        }
    }
}
