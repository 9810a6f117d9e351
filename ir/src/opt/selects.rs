//! Replaces a branch around a few cheap operations with selects.

use crate::analysis::Cfg;
use crate::{Binary, Block, Builder, Cast, Edge, Exit, ExitKind, Function, InstData, Op, Type, Unary};

/// What both arms and the selects may cost together, in simple instructions.
const BUDGET: usize = 10;

/// Returns whether anything changed.
pub fn form_selects(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let mut changed = false;
    for &block in cfg.order().iter().rev() {
        let exit = &function.blocks[block].exit;
        if exit.kind != ExitKind::Branch {
            continue;
        }
        let condition = exit.args[0];
        let [(true_arm, if_true), (false_arm, if_false)] =
            [0, 1].map(|index| arm(function, &cfg, &exit.edges[index]));
        let arms = || true_arm.into_iter().chain(false_arm);
        let work: usize = arms().map(|arm| cost(function, arm)).sum();
        let selects = if_true.args.iter().zip(&if_false.args).filter(|(a, b)| a != b).count();
        if if_true.target != if_false.target || work + selects > BUDGET {
            continue;
        }
        let mut b = Builder::at(&mut *function, block);
        for arm in arms() {
            for inst in std::mem::take(&mut b.function_mut().blocks[arm]).insts {
                b.append(inst);
            }
        }
        let args =
            if_true.args.iter().zip(&if_false.args).map(|(&x, &y)| b.select(condition, x, y)).collect();
        let merge = if_true.target;
        b.end(Exit::jump(Edge { target: merge, args }));
        // Taking the merge block in at once lets the branch around this one go in the same sweep.
        if cfg.incoming(merge).len() == 2 && cfg.dominator(merge) == Some(block) && !cfg.is_cycle_entry(merge)
        {
            let mut rest = std::mem::take(&mut function.blocks[merge]);
            let data = &mut function.blocks[block];
            data.insts.append(&mut rest.insts);
            let jump = std::mem::replace(&mut data.exit, rest.exit);
            rest.params
                .into_iter()
                .zip(&jump.edges[0].args)
                .for_each(|(param, &arg)| function.replace(param, arg));
        }
        changed = true;
    }
    changed
}

/// The block that only `edge` enters, if it runs straight on, and the edge that leads onward.
fn arm(function: &Function, cfg: &Cfg, edge: &Edge) -> (Option<Block>, Edge) {
    let data = &function.blocks[edge.target];
    if cfg.incoming(edge.target).len() == 1 && data.params.is_empty() && data.exit.kind == ExitKind::Jump {
        (Some(edge.target), data.exit.edges[0].clone())
    } else {
        (None, edge.clone())
    }
}

fn cost(function: &Function, block: Block) -> usize {
    let of = |inst: &InstData| match inst.op {
        Op::Binary(op) if op.is_division() || op == Binary::FDiv => BUDGET + 1,
        Op::Unary(Unary::Sqrt | Unary::Rsqrt | Unary::Exp2 | Unary::Log2 | Unary::Sin | Unary::Cos) => {
            BUDGET + 1
        }
        op if !op.is_pure() => BUDGET + 1,
        Op::Cast(Cast::Bitcast) | Op::Address(_) => 0,
        // Hardware merges it with the operation that uses it.
        Op::Binary(op) if op.is_shift() && function.as_constant(inst.args[1]).is_some() => {
            usize::from(function.type_of(inst.result()) == Type::I64)
        }
        _ if function.type_of(inst.result()) == Type::F64 => 3,
        _ => 1,
    };
    function.blocks[block].insts.iter().map(|&inst| of(&function.insts[inst])).sum()
}
