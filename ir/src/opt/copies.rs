//! Gets rid of `Copy` and `Zero`: by reading the original where that is safe, else as loads and stores.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite;
use crate::analysis::{Cfg, Origins};
use crate::{Access, Binary, Compare, Edge, Editor, Exit, Function, Object, Op, Space, Type, Value, Values};

/// A longer copy becomes a loop.
const LONGEST_STRAIGHT_BYTES: u32 = 256;

/// Replaces a private array that is only ever a copy of constant data, a table or a by-value argument, with that data.
pub fn forward_constant_copies(function: &mut Function) {
    let mut originals = FxHashMap::default();
    for inst in function.instructions() {
        if let Op::Copy { bytes, from: Access { space: Space::Constant, .. }, .. } = inst.op
            && let Some((Object::Slot(slot), 0)) = function.as_fixed_address(inst.args[0])
            && let Some((original, 0)) = function.as_fixed_address(inst.args[1])
            && bytes == function.slots[slot].bytes
        {
            originals.insert(Object::Slot(slot), original);
        }
    }
    if originals.is_empty() {
        return;
    }
    let origins = Origins::new(function, &Cfg::new(function));
    let mut written = FxHashSet::default();
    for inst in function.instructions() {
        if matches!(inst.op, Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } | Op::Atomic(..)) {
            for object in
                origins.of(function, inst.args[0]).objects.iter().filter(|&&object| !written.insert(object))
            {
                originals.remove(object);
            }
        }
    }
    for object in origins.all().filter(|origin| origin.single().is_none()).flat_map(|origin| &origin.objects)
    {
        originals.remove(object);
    }
    originals.retain(|&slot, _| !origins.escapes(slot));

    let forwarded = |function: &Function, pointer| {
        origins.of(function, pointer).single().is_some_and(|object| originals.contains_key(&object))
    };
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&inst| {
            let (mut op, args) = (function.insts[inst].op, &function.insts[inst].args);
            match &mut op {
                Op::Copy { .. } if forwarded(function, args[0]) => return false,
                Op::Copy { from: access, .. } | Op::Load(access)
                    if forwarded(function, args[args.len() - 1]) =>
                {
                    access.space = Space::Constant;
                }
                Op::Address(object) => *object = originals.get(object).copied().unwrap_or(*object),
                _ => {}
            }
            function.insts[inst].op = op;
            true
        });
        function.blocks[block].insts = insts;
    }
}

pub fn expand_copies(function: &mut Function) {
    rewrite(function, |b, inst| {
        let (bytes, transfer) = match inst.op {
            Op::Copy { bytes, to, from } => {
                (bytes, Transfer { to: (to, inst.args[0]), from: Some((from, inst.args[1])) })
            }
            Op::Zero { bytes, to } => (bytes, Transfer { to: (to, inst.args[0]), from: None }),
            _ => return None,
        };
        let mut done = 0;
        if bytes > LONGEST_STRAIGHT_BYTES {
            done = bytes / transfer.step() * transfer.step();
            transfer.in_loop(b, done);
        }
        while done < bytes {
            let step = transfer.step().min(1 << (bytes - done).ilog2());
            let offset = b.constant(Type::I64, done.into());
            transfer.piece(b, offset, step);
            done += step;
        }
        Some(Values::new())
    });
}

struct Transfer {
    to: (Access, Value),
    from: Option<(Access, Value)>,
}

impl Transfer {
    fn align(&self) -> u32 {
        self.from.map_or(self.to.0.align, |from| from.0.align.min(self.to.0.align)).into()
    }

    fn step(&self) -> u32 {
        (self.align() * 4).min(16)
    }

    /// Moves `bytes` at `offset`, which is a multiple of them.
    fn piece(&self, b: &mut Editor, offset: Value, bytes: u32) {
        // Pointers and doubles stay whole, and a vector's alignment does not pair up its 32-bit lanes.
        let ty = Type::int(if self.align() > 8 { 4 } else { self.align() }.min(bytes));
        let lanes = (bytes / ty.bytes()) as usize;
        let values = match self.from {
            Some((access, pointer)) => {
                let pointer = b.ptr_add(pointer, offset);
                b.load(access.at_offset(bytes.into()), pointer, ty, lanes)
            }
            None => Values::from_elem(b.constant(ty, 0), lanes),
        };
        let pointer = b.ptr_add(self.to.1, offset);
        b.store(self.to.0.at_offset(bytes.into()), pointer, &values);
    }

    fn in_loop(&self, b: &mut Editor, bytes: u32) {
        let (body, after) = (b.add_block(), b.add_block());
        let turn = b.function_mut().add_block_param(body, Type::I32);
        let again = |turn| Edge { target: body, args: Values::from_slice(&[turn]) };
        let first = b.constant(Type::I32, 0);
        b.end_then(Exit::jump(again(first)), body);
        let offset = b.resize(turn, Type::I64, false);
        let offset = b.binary_with(Binary::Mul, offset, self.step().into());
        self.piece(b, offset, self.step());
        let next = b.binary_with(Binary::Add, turn, 1);
        let more = b.compare_with(Compare::ULt, next, (bytes / self.step()).into());
        b.end_then(Exit::branch(more, again(next), after), after);
    }
}
