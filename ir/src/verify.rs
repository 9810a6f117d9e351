//! Checks a function in SSA form. In its reachable blocks:
//!
//! - no value is an alias, and every value's definition dominates its uses;
//! - an edge passes a value of the right type for each parameter, and none goes to the entry;
//! - an instruction's arguments and results have the types that its operation documents;
//! - a return gives the function's result types.

use cranelift_entity::SecondaryMap;

use crate::analysis::Cfg;
use crate::{Binary, Block, Cast, Compare, ExitKind, Function, Op, Type, Type::*, Unary, Value};

/// Describes the first fault found.
pub fn verify(function: &Function) -> Result<(), String> {
    let cfg = Cfg::new(function);
    let mut home = SecondaryMap::<Value, Option<Block>>::new();
    let types = |values: &[Value]| values.iter().map(|&value| function.type_of(value)).collect::<Vec<_>>();
    for &block in cfg.order() {
        let data = &function.blocks[block];
        let available = |home: &SecondaryMap<_, Option<Block>>, value: Value| {
            let is_defined = function.resolve(value) == value
                && home[value].is_some_and(|home| cfg.dominates(home, block));
            if is_defined || function.as_constant(value).is_some() {
                Ok(())
            } else {
                Err(format!("{block} uses {value}, whose definition does not dominate it"))
            }
        };
        data.params.iter().for_each(|&param| home[param] = Some(block));
        for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
            inst.args.iter().try_for_each(|&arg| available(&home, arg))?;
            let (args, results) = (types(&inst.args), types(&inst.results().collect::<Vec<_>>()));
            if !is_well_typed(inst.op, &args, &results) {
                return Err(format!("{block} has {:?} from {args:?} to {results:?}", inst.op));
            }
            inst.results().for_each(|result| home[result] = Some(block));
        }
        data.exit.values().try_for_each(|value| available(&home, value))?;
        let (args, edges) = (types(&data.exit.args), &data.exit.edges);
        let is_well_formed = match &data.exit.kind {
            ExitKind::Jump => args.is_empty() && edges.len() == 1,
            ExitKind::Branch => args == [Bool] && edges.len() == 2,
            ExitKind::Switch(cases) => {
                matches!(args[..], [ty] if ty.is_int()) && edges.len() == cases.len() + 1
            }
            ExitKind::Return => args == function.returns && edges.is_empty(),
            ExitKind::Unreachable => args.is_empty() && edges.is_empty(),
        };
        let fits = |edge: &crate::Edge| {
            edge.target != Function::ENTRY && types(&edge.args) == types(&function.blocks[edge.target].params)
        };
        if !is_well_formed || !edges.iter().all(fits) {
            return Err(format!("{block} ends in a malformed exit"));
        }
    }
    Ok(())
}

fn is_well_typed(op: Op, args: &[Type], results: &[Type]) -> bool {
    let are_lanes = |lanes: &[Type]| {
        (1..=16).contains(&lanes.len()) && lanes.iter().all(|&ty| ty == lanes[0] && ty != Bool)
    };
    match (op, args, results) {
        (Op::Unary(Unary::Not), &[x], &[result]) => x == result && (x.is_int() || x == Bool),
        (Op::Unary(Unary::Rarely), &[x], &[result]) => x == result && x == Bool,
        (Op::Unary(Unary::Clz | Unary::Popcount), &[x], &[result]) => x == result && x.is_int(),
        (Op::Unary(_), &[x], &[result]) => x == result && x.is_float(),
        (Op::Binary(op), &[x, y], &[result]) => {
            x == result && y == if op.is_shift() { I32 } else { x } && takes(op, x)
        }
        (Op::Compare(op), &[x, y], [Bool]) => {
            x == y && x.is_float() == matches!(op, Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe)
        }
        (Op::Cast(op), &[from], &[to]) => converts(op, from, to),
        (Op::Fma, &[x, y, z], &[result]) => result.is_float() && [x, y, z] == [result; 3],
        (Op::Select, &[Bool, x, y], &[result]) => [x, y] == [result; 2],
        (Op::Load(_), [Ptr], lanes) | (Op::Store(_), [Ptr, lanes @ ..], []) => are_lanes(lanes),
        (Op::Atomic(..), [Ptr, operands @ ..], &[result @ (I32 | I64)]) => {
            operands.iter().all(|&ty| ty == result)
        }
        (Op::Address(_), [], [Ptr])
        | (Op::PtrAdd, [Ptr, I64], [Ptr])
        | (Op::InSpace(_), [Ptr], [Bool])
        | (Op::Copy { .. }, [Ptr, Ptr], [])
        | (Op::Zero { .. }, [Ptr], [])
        | (Op::Barrier(_) | Op::Fence(_), [I32], [])
        | (Op::WorkItem(..), [], [I64])
        | (Op::Property(_), [], [Bool])
        | (Op::IsConstant, [_], [Bool])
        | (Op::SubGroup(_), [_, ..], [_, ..])
        | (Op::Image(_), [Ptr, ..], _)
        | (Op::Call(_) | Op::Apply(_), _, _)
        | (Op::Input { .. }, [], [_])
        | (Op::Element(_), [I32], [Ptr]) => true,
        _ => false,
    }
}

fn takes(op: Binary, ty: Type) -> bool {
    match op {
        Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv | Binary::FMin | Binary::FMax => {
            ty.is_float()
        }
        Binary::And | Binary::Or | Binary::Xor => ty.is_int() || ty == Bool,
        _ => ty.is_int(),
    }
}

fn converts(op: Cast, from: Type, to: Type) -> bool {
    match op {
        Cast::Trunc => from.is_int() && to.is_int() && to.bits() < from.bits(),
        Cast::ZExt | Cast::SExt => (from.is_int() || from == Bool) && to.is_int() && to.bits() > from.bits(),
        Cast::FloatResize => from.is_float() && to.is_float() && from != to,
        Cast::SToF | Cast::UToF => from.is_int() && to.is_float(),
        Cast::FToS | Cast::FToU => from.is_float() && to.is_int(),
        Cast::Bitcast => from.bits() == to.bits() && from != to,
        Cast::HalfBitsToFloat => matches!((from, to), (I16 | I32, F32)),
    }
}
