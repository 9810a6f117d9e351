//! Puts a function's body in place of a call.

use super::copy_region::{Region, enter};
use super::growth::Growth;
use crate::analysis::Cfg;
use crate::{Builder, Edge, Editor, Exit, Function, Value, Values};

/// A function in SSA form, ready to be copied many times.
pub struct Body {
    pub function: Function,
    pub growth: Growth,
    cfg: Cfg,
}

impl Body {
    pub fn new(function: &Function) -> Self {
        let function = compact(function);
        Self { cfg: Cfg::new(&function), growth: Growth::of(&function), function }
    }

    /// Builds the body on these arguments and gives its results.
    pub fn inline(&self, b: &mut Editor, args: &[Value]) -> Values {
        inline(b, &self.function, &self.cfg, args)
    }
}

fn inline(b: &mut Editor, source: &Function, cfg: &Cfg, args: &[Value]) -> Values {
    let from = b.current_block();
    b.end(Exit::jump(Edge { target: from, args: args.into() }));
    let region = Region { source, cfg, blocks: cfg.order(), call: Some(b.location), first_exit: None };
    let returns = region.copy(b, vec![(from, 0)]).returns;
    let results = enter(b, &returns);
    if returns.is_empty() { b.zeros(&source.returns) } else { results }
}

/// A copy without the blocks, instructions, values and slots that are gone.
fn compact(source: &Function) -> Function {
    let mut function = Builder::new(source.declaration()).finish();
    let mut b = Builder::at(&mut function, Function::ENTRY);
    b.numbering.reserve(source.size());
    let args = b.params();
    b.end(Exit::jump(Edge { target: Function::ENTRY, args }));
    let cfg = Cfg::new(source);
    let region = Region { source, cfg: &cfg, blocks: cfg.order(), call: Some(b.location), first_exit: None };
    for (block, _) in region.copy(&mut b, vec![(Function::ENTRY, 0)]).returns {
        let exit = &mut function.blocks[block].exit;
        *exit = Exit::ret(&exit.edges[0].args);
    }
    function
}
