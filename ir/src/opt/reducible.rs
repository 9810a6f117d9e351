//! Gives every cycle a single entry, without copying any code.
//!
//! All edges to a cycle's several entries go to a new block instead, which switches on where they were bound.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Cfg;
use crate::{Block, Edge, Exit, ExitKind, Function, Type, Values};

pub fn make_reducible(function: &mut Function) {
    let cfg = Cfg::new(function);
    if cfg.is_reducible() {
        return;
    }
    let mut regions = vec![cfg.order().to_vec()];
    while let Some(region) = regions.pop() {
        for mut cycle in cycles(function, &region) {
            let cfg = Cfg::new(function);
            let members: FxHashSet<_> = cycle.iter().copied().collect();
            let is_entry = |block: &Block| cfg.predecessors(*block).any(|from| !members.contains(&from));
            match cycle.iter().copied().filter(is_entry).collect::<Vec<_>>()[..] {
                [header] => cycle.retain(|&block| block != header),
                ref entries => add_dispatcher(function, &cfg, entries),
            }
            regions.push(cycle);
        }
    }
}

fn add_dispatcher(function: &mut Function, cfg: &Cfg, entries: &[Block]) {
    let dispatcher = function.add_block();
    let selector = function.add_block_param(dispatcher, Type::I32);
    let mut onward = Vec::new();
    for &target in entries {
        let params = function.blocks[target].params.clone();
        let args = params
            .iter()
            .map(|&param| function.add_block_param(dispatcher, function.type_of(param)))
            .collect();
        onward.push(Edge { target, args });
    }
    for (bound_for, &entry) in entries.iter().enumerate() {
        for &(from, index) in cfg.incoming(entry) {
            let mut args = Values::from_slice(&[function.constant(Type::I32, bound_for as u64)]);
            for edge in &onward {
                if edge.target == entry {
                    args.extend_from_slice(&function.blocks[from].exit.edges[index].args);
                } else {
                    args.extend(edge.args.iter().map(|&param| function.constant(function.type_of(param), 0)));
                }
            }
            function.blocks[from].exit.edges[index] = Edge { target: dispatcher, args };
        }
    }
    let kind = ExitKind::Switch((0..entries.len() as u64 - 1).collect());
    function.blocks[dispatcher].exit =
        Exit { kind, args: Values::from_slice(&[selector]), edges: onward.into() };
}

/// The strongly connected components of more than one block within `region`, by Kosaraju's two walks.
fn cycles(function: &Function, region: &[Block]) -> Vec<Vec<Block>> {
    let mut unseen: FxHashSet<_> = region.iter().copied().collect();
    let mut predecessors = FxHashMap::<Block, Vec<Block>>::default();
    let mut postorder = Vec::new();
    for &root in region {
        let mut stack =
            Vec::from_iter(unseen.remove(&root).then(|| (root, function.blocks[root].exit.targets())));
        while let Some((block, targets)) = stack.last_mut() {
            let Some(next) = targets.next() else {
                postorder.push(*block);
                stack.pop();
                continue;
            };
            predecessors.entry(next).or_default().push(*block);
            if unseen.remove(&next) {
                stack.push((next, function.blocks[next].exit.targets()));
            }
        }
    }
    unseen.extend(region);
    let mut components = Vec::new();
    for root in postorder.into_iter().rev() {
        let (mut component, mut pending) = (Vec::new(), vec![root]);
        while let Some(block) = pending.pop() {
            if unseen.remove(&block) {
                component.push(block);
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        if component.len() > 1 {
            components.push(component);
        }
    }
    components
}
