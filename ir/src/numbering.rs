//! Remembers the pure operations built so far, so that each is computed once.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::Cfg;
use crate::{Block, FloatRules, Op, Type, Value};

#[derive(PartialEq, Eq)]
pub struct Key {
    args: [u32; 3],
    op: Op,
    ty: Type,
    float_rules: FloatRules,
}

impl Key {
    pub fn new(op: Op, args: &[Value], ty: Type, float_rules: FloatRules) -> Self {
        let mut args = [0, 1, 2].map(|index| args.get(index).map_or(u32::MAX, |arg| arg.as_u32()));
        if matches!(op, Op::Binary(op) if op.is_commutative()) {
            args[..2].sort_unstable();
        }
        Self { op, args, ty, float_rules: if ty.is_float() { float_rules } else { FloatRules::Strict } }
    }
}

/// Few operations share their arguments, so those alone spread most keys well, and cheaply.
impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [first, second, third] = self.args;
        state.write_u64(u64::from(first) << 32 | u64::from(second ^ third.rotate_left(16)));
        if first == u32::MAX || matches!(self.op, Op::Element(_)) {
            self.op.hash(state);
        }
    }
}

#[derive(Default)]
pub struct Numbering {
    known: FxHashMap<Key, (Value, Block)>,
    /// A graph, and its block that is or dominates the current one. Without it, values are shared only within a block.
    pub position: Option<(Rc<Cfg>, Block)>,
}

impl Numbering {
    pub fn reserve(&mut self, operations: usize) {
        self.known.reserve(operations);
    }

    #[inline]
    pub fn find(&self, key: &Key, current: Block) -> Option<Value> {
        let &(value, home) = self.known.get(key)?;
        let dominates = |(cfg, block): &(Rc<Cfg>, Block)| cfg.dominates(home, *block);
        (home == current || self.position.as_ref().is_some_and(dominates)).then_some(value)
    }

    #[inline]
    pub fn insert(&mut self, key: Key, value: Value, block: Block) {
        self.known.insert(key, (value, block));
    }
}
