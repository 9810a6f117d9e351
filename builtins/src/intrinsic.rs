//! The builtins that are one IR operation. Their signatures are rows of the table like any other's.

use clport_ir::{Atomic, Binary, Cast, Op, Property, Scalar, Scope, SubGroupOp, Unary, WorkItem};

use crate::Type;
use crate::signature::Bindings;
use crate::types::is_float;

pub(crate) fn op(name: &str, bindings: &Bindings) -> Option<Op> {
    let (float, signed) = (is_float(bindings.scalar), bindings.scalar.is_signed_int());
    let binary = |operation| {
        let [of_floats, of_signed, of_unsigned] = match operation {
            "min" => [Binary::FMin, Binary::SMin, Binary::UMin],
            "max" => [Binary::FMax, Binary::SMax, Binary::UMax],
            _ => [Binary::FAdd, Binary::Add, Binary::Add],
        };
        if float {
            of_floats
        } else if signed {
            of_signed
        } else {
            of_unsigned
        }
    };
    let atomic = |op| Op::Atomic(op, bindings.spaces[0]);
    if let Some(operation) = name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_")) {
        return Some(atomic(match operation {
            "add" => Atomic::Add,
            "sub" => Atomic::Sub,
            "and" => Atomic::And,
            "or" => Atomic::Or,
            "xor" => Atomic::Xor,
            "xchg" if !float => Atomic::Exchange,
            "cmpxchg" => Atomic::CompareExchange,
            "min" if signed => Atomic::SMin,
            "min" => Atomic::UMin,
            "max" if signed => Atomic::SMax,
            "max" => Atomic::UMax,
            _ => return None,
        }));
    }
    Some(match name {
        "mad" => Op::Fma,
        "fabs" => Op::Unary(Unary::FAbs),
        "floor" => Op::Unary(Unary::Floor),
        "ceil" => Op::Unary(Unary::Ceil),
        "trunc" | "rint" if bindings.scalar == Scalar::Double => return None,
        "trunc" | "__trunc" => Op::Unary(Unary::RoundToZero),
        "rint" | "__rint" => Op::Unary(Unary::RoundToEven),
        "native_sqrt" => Op::Unary(Unary::Sqrt),
        "native_rsqrt" => Op::Unary(Unary::Rsqrt),
        "native_exp2" => Op::Unary(Unary::Exp2),
        "native_log2" => Op::Unary(Unary::Log2),
        "native_sin" => Op::Unary(Unary::Sin),
        "native_cos" => Op::Unary(Unary::Cos),
        "native_divide" => Op::Binary(Binary::FDiv),
        "clz" => Op::Unary(Unary::Clz),
        "popcount" | "popcnt" => Op::Unary(Unary::Popcount),
        "fmin" | "min" => Op::Binary(binary("min")),
        "fmax" | "max" => Op::Binary(binary("max")),
        "mul_hi" => Op::Binary(if signed { Binary::SMulHi } else { Binary::UMulHi }),
        "barrier" => Op::Barrier(Scope::Group),
        // Kernels written for vendors' compilers count on fences to reach other groups.
        "mem_fence" | "read_mem_fence" | "write_mem_fence" => Op::Fence(Scope::Device),
        "__group_fence" => Op::Fence(Scope::Group),
        "__sub_group_barrier" => Op::Barrier(Scope::SubGroup),
        "__atomic_load" => atomic(Atomic::Load),
        "__sub_group_shuffle" => Op::SubGroup(SubGroupOp::Shuffle),
        "__sub_group_ballot" => Op::SubGroup(SubGroupOp::Ballot),
        "__sub_group_reduce" => Op::SubGroup(SubGroupOp::Reduce(binary(bindings.operation))),
        "__sub_group_scan_inclusive" => Op::SubGroup(SubGroupOp::InclusiveScan(binary(bindings.operation))),
        "__sub_group_scan_exclusive" => Op::SubGroup(SubGroupOp::ExclusiveScan(binary(bindings.operation))),
        "__rarely" => Op::Unary(Unary::Rarely),
        "__is_constant" => Op::IsConstant,
        "__half_to_float" => Op::Cast(Cast::HalfBitsToFloat),
        _ => return crate::image::op(name, bindings),
    })
}

/// The intrinsics without arguments, named after the IR: `__fused_fma_float`, `__global_id_0` and so on.
pub(crate) fn query(name: &str) -> Option<(Op, Type)> {
    let name = name.strip_prefix("__")?;
    if let Ok(property) = name.parse::<Property>() {
        return Some((Op::Property(property), Type::Bool));
    }
    let (item, dimension) = name.rsplit_once('_')?;
    let op = Op::WorkItem(item.parse::<WorkItem>().ok()?, dimension.parse().ok()?);
    Some((op, Type::scalar(Scalar::ULong)))
}
