//! Removes needless blocks and block parameters.
//!
//! Jumps are never threaded through an empty block. That could merge two nested loops into one, or
//! move a barrier under another condition, and it would lose the nesting that the source had.

use cranelift_entity::SecondaryMap;

use crate::analysis::Cfg;
use crate::{Block, Definition, ExitKind, Function, Value};

/// Returns whether a parameter turned out to be another value, which may let more fold.
pub fn tidy(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    for block in function.blocks.keys().filter(|&block| !cfg.is_reachable(block)) {
        function.blocks[block] = Default::default();
    }
    let mut changed = false;
    while replace_trivial_params(function, &cfg) {
        changed = true;
    }
    retain_params(function, |function, param| matches!(function.definition(param), Definition::Parameter(_)));
    let mut absorbed = SecondaryMap::new();
    let mut kept = cfg.order().to_vec();
    kept.retain(|&block| {
        absorb_successors(function, &cfg, block, &mut absorbed);
        !absorbed[block]
    });
    function.keep_blocks(&kept);
    function.resolve_aliases();
    changed
}

fn replace_trivial_params(function: &mut Function, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in &cfg.order()[1..] {
        for index in 0..function.blocks[block].params.len() {
            let param = function.blocks[block].params[index];
            if function.resolve(param) != param {
                continue;
            }
            let mut others =
                cfg.sources(function, block, index).map(|v| function.resolve(v)).filter(|&v| v != param);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            drop(others);
            if let Some(only) = only {
                function.replace(param, only);
                changed = true;
            }
        }
    }
    changed
}

/// Removes the other parameters of all blocks but the entry, and what edges pass to them.
pub(super) fn retain_params(function: &mut Function, keep: impl Fn(&Function, Value) -> bool) {
    for block in function.blocks.keys() {
        if function.blocks[block].exit.edges.iter().all(|edge| edge.args.is_empty()) {
            continue;
        }
        let mut exit = std::mem::take(&mut function.blocks[block].exit);
        for edge in &mut exit.edges {
            let mut params = function.blocks[edge.target].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| keep(function, param)));
        }
        function.blocks[block].exit = exit;
    }
    for block in function.blocks.keys().skip(1) {
        let mut params = std::mem::take(&mut function.blocks[block].params);
        params.retain(|param| keep(function, *param));
        function.blocks[block].params = params;
    }
}

fn absorb_successors(
    function: &mut Function,
    cfg: &Cfg,
    block: Block,
    absorbed: &mut SecondaryMap<Block, bool>,
) {
    while function.blocks[block].exit.kind == ExitKind::Jump {
        let next = function.blocks[block].exit.edges[0].target;
        if cfg.incoming(next).len() != 1 {
            return;
        }
        absorbed[next] = true;
        let mut rest = std::mem::take(&mut function.blocks[next]);
        function.blocks[block].insts.append(&mut rest.insts);
        function.blocks[block].exit = rest.exit;
    }
}
