//! Which objects each pointer may point into.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Cfg;
use crate::{Cast, Function, Object, Op, Type, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Sorted.
    pub objects: SmallVec<[Object; 2]>,
    /// It may be null, or another constant.
    pub nullable: bool,
    /// It may come from memory or from an integer, and so point into anything that escapes.
    pub unknown: bool,
}

static CONSTANT: Origin = Origin { objects: SmallVec::new_const(), nullable: true, unknown: false };
static NOTHING: Origin = Origin { objects: SmallVec::new_const(), nullable: false, unknown: false };

impl Origin {
    /// The one object that an access through the pointer can reach.
    pub fn single(&self) -> Option<Object> {
        match self.objects[..] {
            [object] if !self.unknown => Some(object),
            _ => None,
        }
    }

    fn union(&self, other: &Self) -> Self {
        let mut objects: SmallVec<_> = self.objects.iter().chain(&other.objects).copied().collect();
        objects.sort_unstable();
        objects.dedup();
        Self { objects, nullable: self.nullable || other.nullable, unknown: self.unknown || other.unknown }
    }
}

pub struct Origins {
    origins: FxHashMap<Value, Origin>,
    escaped: FxHashSet<Object>,
}

impl Origins {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut result = Self { origins: FxHashMap::default(), escaped: FxHashSet::default() };
        let is_pointer = |value: &Value| function.type_of(*value) == Type::Ptr;
        let unknown = Origin { unknown: true, ..CONSTANT.clone() };
        for param in function.blocks[Function::ENTRY].params.iter().copied().filter(is_pointer) {
            result.origins.insert(param, unknown.clone());
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in cfg.order() {
                let data = &function.blocks[block];
                for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
                    for value in inst.results().filter(is_pointer) {
                        let arg = |index: usize| result.of(function, inst.args[index]);
                        let origin = match inst.op {
                            Op::Address(object) => {
                                Origin { objects: [object][..].into(), ..Origin::default() }
                            }
                            Op::PtrAdd => arg(0).clone(),
                            Op::Select => arg(1).union(arg(2)),
                            _ => unknown.clone(),
                        };
                        result.origins.insert(value, origin);
                    }
                }
                for edge in &data.exit.edges {
                    let params = function.blocks[edge.target].params.iter();
                    for (&param, &arg) in params.zip(&edge.args).filter(|pair| is_pointer(pair.0)) {
                        let origin = result.of(function, param).union(result.of(function, arg));
                        if &origin != result.of(function, param) {
                            result.origins.insert(param, origin);
                            changed |= cfg.position(edge.target) <= cfg.position(block);
                        }
                    }
                }
            }
        }
        result.find_escapes(function);
        result
    }

    fn find_escapes(&mut self, function: &Function) {
        let by_instructions = function.instructions().flat_map(|inst| match inst.op {
            Op::Store(_) => &inst.args[1..],
            Op::Cast(Cast::Bitcast) | Op::Call(_) => &inst.args[..],
            _ => &[],
        });
        for value in by_instructions.chain(function.blocks.values().flat_map(|block| &block.exit.args)) {
            self.escaped.extend(self.origins.get(value).iter().flat_map(|origin| &origin.objects));
        }
    }

    pub fn of(&self, function: &Function, pointer: Value) -> &Origin {
        let fallback = if function.as_constant(pointer).is_some() { &CONSTANT } else { &NOTHING };
        self.origins.get(&pointer).unwrap_or(fallback)
    }

    /// Whether the object's address is stored, returned or turned into an integer.
    pub fn escapes(&self, object: Object) -> bool {
        self.escaped.contains(&object)
    }

    /// The origin of every pointer that is not a constant, in no order.
    pub fn all(&self) -> impl Iterator<Item = &Origin> {
        self.origins.values()
    }
}
