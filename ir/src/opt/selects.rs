//! Replaces a branch around a few cheap operations with selects.

use crate::analysis::Cfg;
use crate::{Block, Builder, Edge, Exit, ExitKind, Function, Op, Unary};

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
        b.end(Exit::jump(Edge { target: if_true.target, args }));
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
    let of = |op| match op {
        Op::Binary(op) if op.is_division() => BUDGET + 1,
        Op::Binary(crate::Binary::FDiv) => 4,
        Op::Unary(Unary::Sqrt | Unary::Rsqrt | Unary::Exp2 | Unary::Log2 | Unary::Sin | Unary::Cos) => 4,
        Op::Cast(crate::Cast::Bitcast) | Op::Address(_) => 0,
        _ if op.is_pure() => 1,
        _ => BUDGET + 1,
    };
    let in_double =
        |inst: &crate::InstData| inst.results().any(|result| function.type_of(result) == crate::Type::F64);
    let insts = function.blocks[block].insts.iter().take(4 * BUDGET).map(|&inst| &function.insts[inst]);
    let too_long = function.blocks[block].insts.len() > 4 * BUDGET;
    insts.map(|inst| of(inst.op) * if in_double(inst) { 3 } else { 1 }).sum::<usize>()
        + usize::from(too_long) * (BUDGET + 1)
}
