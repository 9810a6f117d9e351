//! Gives every access the space that it really goes to: private, local or global.
//!
//! Where a generic pointer may point into several, the access is made once for each, under a test of its tag.

use clport_ir::analysis::{Cfg, Origins};
use clport_ir::{
    Access, Atomic, Binary, Builder, Compare, Editor, Function, InstData, Op, Space, Type, Value, Values,
};
use smallvec::SmallVec;

use super::{TAG_SHIFT, tag};
use crate::variant::Context;

pub fn space_of(op: Op) -> Option<Space> {
    match op {
        Op::Load(access) | Op::Store(access) => Some(access.space),
        Op::Atomic(_, space) => Some(space),
        _ => None,
    }
}

fn in_space(op: Op, space: Space) -> Op {
    match op {
        Op::Load(access) => Op::Load(Access { space, ..access }),
        Op::Store(access) => Op::Store(Access { space, ..access }),
        Op::Atomic(op, _) => Op::Atomic(op, space),
        _ => op,
    }
}

pub fn resolve_spaces(function: &mut Function, context: &Context) {
    let cfg = Cfg::new(function);
    let origins = Origins::new(function, &cfg);
    let mut b = Builder::at(function, Function::ENTRY);
    b.edit_blocks(cfg.order(), |b, inst, data| {
        if let Op::InSpace(space) = data.op {
            return Some(Values::from_slice(&[has_tag(b, data.args[0], space)]));
        }
        let declared = space_of(data.op)?;
        let origin = origins.of(b.function(), data.args[0]);
        let is_possible = |&space: &Space| match declared {
            _ if !origin.unknown => origin.objects.iter().any(|&object| context.space_of(object) == space),
            Space::Generic => true,
            Space::Constant => space == Space::Global,
            _ => space == declared,
        };
        match [Space::Private, Space::Local, Space::Global]
            .into_iter()
            .filter(is_possible)
            .collect::<SmallVec<[_; 3]>>()[..]
        {
            // The pointer is null.
            [] => Some(data.results().map(|result| b.constant(b.type_of(result), 0)).collect()),
            [Space::Private] if let Op::Atomic(op, _) = data.op => Some(private_atomic(b, op, data)),
            [space] => {
                b.function_mut().insts[inst].op = in_space(data.op, space);
                None
            }
            ref spaces => Some(in_each(b, data, spaces)),
        }
    });
}

fn in_each(b: &mut Editor, inst: &InstData, spaces: &[Space]) -> Values {
    let types: Vec<_> = inst.results().map(|result| b.type_of(result)).collect();
    let in_first = |b: &mut Editor| match (inst.op, spaces[0]) {
        (Op::Atomic(op, _), Space::Private) => private_atomic(b, op, inst),
        (op, space) => b.effect(in_space(op, space), &inst.args, &types),
    };
    if spaces.len() == 1 {
        return in_first(b);
    }
    let is_first = has_tag(b, inst.args[0], spaces[0]);
    b.if_else(is_first, in_first, |b, _| in_each(b, inst, &spaces[1..]))
}

/// Vulkan has no atomics on private memory, and needs none, since no other work-item sees it.
fn private_atomic(b: &mut Editor, op: Atomic, inst: &InstData) -> Values {
    let (ty, args) = (b.type_of(inst.result()), &inst.args);
    let access = Access::new(Space::Private, ty.bytes());
    let old = b.load(access, args[0], ty, 1);
    let mut combined = |op| b.binary(op, old[0], args[1]);
    let new = match op {
        Atomic::Load => return old,
        Atomic::Exchange => args[1],
        Atomic::Add => combined(Binary::Add),
        Atomic::Sub => combined(Binary::Sub),
        Atomic::And => combined(Binary::And),
        Atomic::Or => combined(Binary::Or),
        Atomic::Xor => combined(Binary::Xor),
        Atomic::UMin => combined(Binary::UMin),
        Atomic::UMax => combined(Binary::UMax),
        Atomic::SMin => combined(Binary::SMin),
        Atomic::SMax => combined(Binary::SMax),
        Atomic::CompareExchange => {
            let is_expected = b.compare(Compare::Eq, old[0], args[1]);
            b.select(is_expected, args[2], old[0])
        }
    };
    b.store(access, args[0], &[new]);
    old
}

fn has_tag(b: &mut Editor, pointer: Value, space: Space) -> Value {
    let top = b.extract_bytes(pointer, TAG_SHIFT as u32 / 8, Type::I16);
    if matches!(space, Space::Private | Space::Local) {
        return b.compare_with(Compare::Eq, top, tag(space));
    }
    let [not_private, not_local] =
        [Space::Private, Space::Local].map(|other| b.compare_with(Compare::Ne, top, tag(other)));
    b.binary(Binary::And, not_private, not_local)
}
