//! Removes the instructions and block parameters that no effect depends on.

use cranelift_entity::SecondaryMap;

use super::tidy::retain_params;
use crate::analysis::Cfg;
use crate::{Definition, Function, Value};

pub fn remove_dead_code(function: &mut Function) {
    let cfg = Cfg::new(function);
    let (mut live, mut param_index) = (SecondaryMap::<Value, bool>::new(), SecondaryMap::<Value, u32>::new());
    live.resize(function.value_count());
    let mut pending = Vec::new();
    for block in function.blocks.values() {
        for (index, &param) in (0..).zip(&block.params) {
            param_index[param] = index;
        }
        pending.extend(&block.exit.args);
    }
    pending.extend(function.instructions().filter(|inst| inst.op.has_effect()).flat_map(|inst| &inst.args));
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        match function.definition(value) {
            Definition::Result(inst) => pending.extend(&function.insts[inst].args),
            Definition::Parameter(block) => {
                pending.extend(cfg.sources(function, block, param_index[value] as usize))
            }
            Definition::Constant(_) | Definition::Alias(_) => {}
        }
    }
    for block in function.blocks.values_mut() {
        block.insts.retain(|&inst| {
            let inst = &function.insts[inst];
            inst.op.has_effect() || inst.results().any(|result| live[result])
        });
    }
    if function.blocks.values().flat_map(|block| &block.params).any(|&param| !live[param]) {
        retain_params(function, |_, param| live[param]);
    }
}
