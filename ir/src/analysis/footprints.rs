//! Which bytes an access touches, so that two accesses can be told apart or found adjacent.
//!
//! An address is a root pointer, plus multiples of other values, plus a constant. In an object under
//! 2 GiB the sum is taken modulo 2^32, which sees through the extensions in `a[i + 1]`.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Alignments, Cfg, Origins};
use crate::{Access, Binary, Cast, Function, InstData, Object, Op, Space, Type, Value};

/// What only a launch knows about the objects that a kernel is given.
pub trait Objects {
    /// Whether two different objects may share bytes.
    fn may_overlap(&self, a: Object, b: Object) -> bool;
    /// Whether an object is under 2 GiB.
    fn is_small(&self, object: Object) -> bool;
}

/// All of an address but its constant: the root, and each other value with its factor.
type Base = (Value, SmallVec<[(Value, i32); 3]>);

#[derive(Clone)]
pub struct Footprint {
    pub pointer: Value,
    pub access: Access,
    pub lane: Type,
    /// Equal for addresses that differ by a constant.
    pub base: usize,
    /// A power of two that divides the address of the base.
    pub base_align: u32,
    /// From the base.
    pub bytes: Range<i64>,
}

pub struct Footprints<'a> {
    objects: &'a dyn Objects,
    origins: Origins,
    alignments: Alignments,
    bases: FxHashMap<Base, usize>,
}

impl<'a> Footprints<'a> {
    pub fn new(function: &Function, cfg: &Cfg, objects: &'a dyn Objects) -> Self {
        let (origins, alignments) = (Origins::new(function, cfg), Alignments::new(function, cfg));
        Self { objects, origins, alignments, bases: FxHashMap::default() }
    }

    /// `None` unless `inst` is a load or store.
    pub fn of(&mut self, function: &Function, inst: &InstData) -> Option<Footprint> {
        let (access, lane, lanes) = function.as_load_or_store(inst)?;
        let pointer = inst.args[0];
        let (mut root, mut start) = function.split_pointer(pointer);
        let mut sum = Sum { terms: SmallVec::new(), constant: start as i32 };
        if self.origins.of(function, pointer).single().is_some_and(|object| self.objects.is_small(object)) {
            for _ in 0..Sum::DEPTH {
                let Some(addition) = function.producer(root).filter(|inst| inst.op == Op::PtrAdd) else {
                    break;
                };
                sum.add(function, addition.args[1], 1, Sum::DEPTH);
                root = addition.args[0];
            }
            sum.terms.retain(|term| term.1 != 0);
            sum.terms.sort_unstable();
            start = sum.constant.into();
        }
        let zeros = |&(value, factor): &(Value, i32)| {
            self.alignments.zeros(function, value) + factor.trailing_zeros()
        };
        let base_align = 1 << sum.terms.iter().map(zeros).fold(zeros(&(root, 1)), u32::min);
        let next = self.bases.len();
        let base = *self.bases.entry((root, sum.terms)).or_insert(next);
        let bytes = start..start.saturating_add(lanes as i64 * i64::from(lane.bytes()));
        Some(Footprint { pointer, access, lane, base, base_align, bytes })
    }

    /// Whether two accesses may touch the same byte, given that the values in their addresses are the same.
    pub fn may_collide(&self, function: &Function, a: &Footprint, b: &Footprint) -> bool {
        if a.base == b.base {
            return a.bytes.start < b.bytes.end && b.bytes.start < a.bytes.end;
        }
        let (left, right) = (self.origins.of(function, a.pointer), self.origins.of(function, b.pointer));
        if left.unknown || right.unknown {
            let memory = |space| if space == Space::Constant { Space::Global } else { space };
            let spaces = [memory(a.access.space), memory(b.access.space)];
            return spaces[0] == spaces[1] || spaces.contains(&Space::Generic);
        }
        left.objects.iter().any(|&x| right.objects.iter().any(|&y| x == y || self.objects.may_overlap(x, y)))
    }
}

struct Sum {
    terms: SmallVec<[(Value, i32); 3]>,
    constant: i32,
}

impl Sum {
    const DEPTH: u32 = 8;

    /// Adds `value * factor`, for an `I32` or `I64`.
    fn add(&mut self, function: &Function, value: Value, factor: i32, depth: u32) {
        if let Some(bits) = function.as_constant(value) {
            self.constant = self.constant.wrapping_add(factor.wrapping_mul(bits as i32));
            return;
        }
        if let Some(inst) = function.producer(value).filter(|inst| depth > 0 && !inst.args.is_empty()) {
            let (x, y) = (inst.args[0], inst.args[inst.args.len() - 1]);
            let mut add =
                |value, times: u64| self.add(function, value, factor.wrapping_mul(times as i32), depth - 1);
            match (inst.op, function.as_constant(y)) {
                (Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc), _) if function.type_of(x).bits() >= 32 => {
                    return add(x, 1);
                }
                (Op::Binary(Binary::Mul), Some(times)) => return add(x, times),
                (Op::Binary(Binary::Shl), Some(count)) => return add(x, 1 << (count % 64)),
                (Op::Binary(op @ (Binary::Add | Binary::Sub)), _) => {
                    add(x, 1);
                    return add(y, if op == Binary::Add { 1 } else { u64::MAX });
                }
                _ => {}
            }
        }
        match self.terms.iter_mut().find(|term| term.0 == value) {
            Some(term) => term.1 = term.1.wrapping_add(factor),
            None => self.terms.push((value, factor)),
        }
    }
}
