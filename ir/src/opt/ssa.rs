//! Turns variables into values and block parameters.
//!
//! Parameters go on iterated dominance frontiers (Cytron and others, 1991), for the variables that
//! some block reads before it sets them. Dead-code removal drops those that turn out unused.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::{Block, Builder, Editor, Function, Op, Value, Variable};

pub fn build_ssa(function: &mut Function) {
    if function.variables.is_empty() {
        return;
    }
    let cfg = Cfg::new(function);
    for block in function.blocks.keys().filter(|&block| !cfg.is_reachable(block)) {
        function.blocks[block] = Default::default();
    }
    let merged = place_parameters(function, &cfg);
    rename(function, &cfg, &merged);
    function.variables.clear();
    function.resolve_aliases();
}

/// The reverse, for a pass that is about to change which definitions reach a use: where
/// `crosses(defining block, using block)` holds, the use reads a variable that the definition sets.
pub(super) fn pass_in_variables(function: &mut Function, crosses: impl Fn(Block, Block) -> bool) {
    let cfg = Cfg::new(function);
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    let mut variables = SecondaryMap::<Value, Option<Variable>>::new();
    let mut b = Builder::at(function, Function::ENTRY);
    for &block in cfg.order() {
        b.function().values_defined_in(block).for_each(|value| homes[value] = Some(block));
        let mut read = |b: &mut Editor, value: &mut Value| {
            let Some(home) = homes[*value].filter(|&home| crosses(home, block)) else { return };
            let variable = *variables[*value].get_or_insert_with(|| {
                let variable = b.add_variable(b.type_of(*value));
                b.switch_to(home);
                b.set(variable, *value);
                b.switch_to(block);
                variable
            });
            *value = b.get(variable);
        };
        b.switch_to(block);
        for inst in std::mem::take(&mut b.function_mut().blocks[block].insts) {
            let mut args = std::mem::take(&mut b.function_mut().insts[inst].args);
            args.iter_mut().for_each(|arg| read(&mut b, arg));
            b.function_mut().insts[inst].args = args;
            b.append(inst);
        }
        let mut exit = std::mem::take(&mut b.function_mut().blocks[block].exit);
        exit.values_mut().for_each(|arg| read(&mut b, arg));
        b.end(exit);
    }
}

/// For each block, the variables that need a parameter there.
fn place_parameters(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, Vec<Variable>> {
    let mut frontiers = SecondaryMap::<Block, SmallVec<[Block; 2]>>::new();
    let mut setters = SecondaryMap::<Variable, Vec<Block>>::new();
    let mut crosses_blocks = SecondaryMap::<Variable, bool>::new();
    for &block in cfg.order() {
        for from in cfg.predecessors(block) {
            let mut runner = Some(from);
            while let Some(above) = runner.filter(|_| runner != cfg.dominator(block)) {
                if frontiers[above].last() == Some(&block) {
                    break;
                }
                frontiers[above].push(block);
                runner = cfg.dominator(above);
            }
        }
        for &inst in &function.blocks[block].insts {
            match function.insts[inst].op {
                Op::Set(variable) if setters[variable].last() != Some(&block) => {
                    setters[variable].push(block)
                }
                Op::Get(variable) if setters[variable].last() != Some(&block) => {
                    crosses_blocks[variable] = true
                }
                _ => {}
            }
        }
    }
    let mut merged = SecondaryMap::<Block, Vec<Variable>>::new();
    for variable in function.variables.keys().filter(|&variable| crosses_blocks[variable]) {
        let mut pending = std::mem::take(&mut setters[variable]);
        while let Some(block) = pending.pop() {
            for &merge in &frontiers[block] {
                if merged[merge].last() != Some(&variable) {
                    merged[merge].push(variable);
                    pending.push(merge);
                }
            }
        }
    }
    merged
}

fn rename(function: &mut Function, cfg: &Cfg, merged: &SecondaryMap<Block, Vec<Variable>>) {
    let mut current = SecondaryMap::<Variable, Option<Value>>::new();
    // The block that set a variable and what it held before, to restore on leaving that block's subtree.
    let mut undo: Vec<(Block, Variable, Option<Value>)> = Vec::new();
    let read = |function: &mut Function, held: Option<Value>, variable| {
        held.unwrap_or_else(|| function.constant(function.variables[variable], 0))
    };
    for &block in cfg.order() {
        while let Some((_, variable, before)) = undo.pop_if(|entry| !cfg.dominates(entry.0, block)) {
            current[variable] = before;
        }
        for &variable in &merged[block] {
            let param = function.add_block_param(block, function.variables[variable]);
            undo.push((block, variable, current[variable].replace(param)));
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&inst| {
            match function.insts[inst].op {
                Op::Get(variable) => {
                    let value = read(function, current[variable], variable);
                    function.replace(function.insts[inst].result(), value);
                }
                Op::Set(variable) => {
                    undo.push((block, variable, current[variable].replace(function.insts[inst].args[0])));
                }
                _ => return true,
            }
            false
        });
        function.blocks[block].insts = insts;
        let mut exit = std::mem::take(&mut function.blocks[block].exit);
        for edge in &mut exit.edges {
            edge.args.extend(
                merged[edge.target].iter().map(|&variable| read(function, current[variable], variable)),
            );
        }
        function.blocks[block].exit = exit;
    }
}
