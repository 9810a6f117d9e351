//! A function's blocks, instructions and values.
//!
//! Handles stay valid when code moves: a block lists its instructions, and one that no block lists is gone.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Access, Binary, FloatRules, Linkage, Location, Object, Op, Type};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

handles! {
    /// A constant, a block parameter or an instruction's result.
    Value "v",
    Inst "inst",
    Block "b",
    /// A piece of private memory.
    Slot "slot",
    /// A scalar that may be assigned many times, until SSA form is built.
    Variable "var",
    FunctionId "fn",
    GlobalId "global",
}

/// A short list of values, such as the lanes of a vector.
pub type Values = SmallVec<[Value; 4]>;

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// The bits, with those above the type's width clear.
    Constant(u64),
    Result(Inst),
    Parameter(Block),
    /// The value was replaced. Every pass resolves these before it ends.
    Alias(Value),
}

#[derive(Debug)]
pub struct InstData {
    pub op: Op,
    pub float_rules: FloatRules,
    pub args: Values,
    pub location: Location,
    first_result: Value,
    result_count: u32,
}

/// Every pass clones each instruction, and the derived form would take the arguments one by one.
impl Clone for InstData {
    #[inline]
    fn clone(&self) -> Self {
        Self { args: Values::from_slice(&self.args), ..*self }
    }
}

impl InstData {
    pub fn results(&self) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        (self.first_result.0..self.first_result.0 + self.result_count).map(Value)
    }

    /// The first result.
    pub fn result(&self) -> Value {
        debug_assert!(self.result_count > 0);
        self.first_result
    }
}

/// A transfer of control, with a value for each of the target's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: Block,
    pub args: Values,
}

impl From<Block> for Edge {
    fn from(target: Block) -> Self {
        Self { target, args: Values::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ExitKind {
    /// One edge.
    Jump,
    /// One `Bool` argument; the edge for true, then the edge for false.
    Branch,
    /// One integer argument; an edge for each of these distinct values, then the default edge.
    Switch(Box<[u64]>),
    /// The function's results as arguments.
    Return,
    #[default]
    Unreachable,
}

/// How a block ends.
#[derive(Clone, Debug, Default)]
pub struct Exit {
    pub kind: ExitKind,
    pub args: Values,
    pub edges: SmallVec<[Edge; 2]>,
}

impl Exit {
    pub fn jump(edge: impl Into<Edge>) -> Self {
        Self { kind: ExitKind::Jump, args: Values::new(), edges: SmallVec::from_iter([edge.into()]) }
    }

    pub fn branch(condition: Value, if_true: impl Into<Edge>, if_false: impl Into<Edge>) -> Self {
        let edges = SmallVec::from_buf([if_true.into(), if_false.into()]);
        Self { kind: ExitKind::Branch, args: Values::from_slice(&[condition]), edges }
    }

    /// `cases` are distinct, as constants of `value`'s type: bits above its width are clear.
    pub fn switch(value: Value, cases: &[(u64, Block)], default: Block) -> Self {
        Self {
            kind: ExitKind::Switch(cases.iter().map(|case| case.0).collect()),
            args: Values::from_slice(&[value]),
            edges: cases.iter().map(|case| case.1).chain([default]).map(Edge::from).collect(),
        }
    }

    pub fn ret(results: &[Value]) -> Self {
        Self { kind: ExitKind::Return, args: results.into(), edges: SmallVec::new() }
    }

    pub fn targets(&self) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.edges.iter().map(|edge| edge.target)
    }

    /// Every value that the exit reads, those on edges included.
    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        self.args.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.args.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

/// The programmer's wish for a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    Unspecified,
    Never,
    Fully,
    By(u32),
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Values,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    /// Set on the block that a loop's back edges jump to.
    pub unroll: Unroll,
}

#[derive(Clone, Debug)]
pub struct SlotData {
    /// The variable's name in the source, or empty for a temporary.
    pub name: String,
    pub bytes: u32,
    pub align: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    #[default]
    Unspecified,
    /// For a library routine: stay a function if that is possible (it takes no pointers and has no effects) and it is called more than once.
    Avoid,
}

/// A function, or with no blocks the declaration of one.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The name that links it. Overloads need distinct ones.
    pub name: String,
    pub params: Vec<Type>,
    pub returns: Vec<Type>,
    pub linkage: Linkage,
    pub inlining: Inlining,
    pub location: Location,
    /// The first block is the entry: its parameters are the function's, and nothing jumps to it.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub insts: PrimaryMap<Inst, InstData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub variables: PrimaryMap<Variable, Type>,
    values: PrimaryMap<Value, (Type, Definition)>,
    constants: FxHashMap<(Type, u64), Value>,
}

impl Function {
    pub const ENTRY: Block = Block(0);

    /// A declaration, to which a [`crate::Builder`] can give a body.
    pub fn new(name: impl Into<String>, params: Vec<Type>, returns: Vec<Type>) -> Self {
        Self { name: name.into(), params, returns, ..Self::default() }
    }

    /// The same function with no body.
    pub fn declaration(&self) -> Self {
        Self {
            linkage: self.linkage,
            inlining: self.inlining,
            location: self.location,
            ..Self::new(&*self.name, self.params.clone(), self.returns.clone())
        }
    }

    pub fn is_defined(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The number of instructions that blocks list.
    pub fn size(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len()).sum()
    }

    /// Every instruction that a block lists.
    pub fn instructions(&self) -> impl Iterator<Item = &InstData> {
        self.blocks.values().flat_map(|block| &block.insts).map(|&inst| &self.insts[inst])
    }

    /// A block's parameters, and the results of its instructions.
    pub fn values_defined_in(&self, block: Block) -> impl Iterator<Item = Value> {
        let data = &self.blocks[block];
        data.params.iter().copied().chain(data.insts.iter().flat_map(|&inst| self.insts[inst].results()))
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].0
    }

    pub fn definition(&self, value: Value) -> Definition {
        self.values[value].1
    }

    /// The bits of `value`, if it is a constant.
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.definition(value) {
            Definition::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The instruction that computes `value`, if one does.
    pub fn producer(&self, value: Value) -> Option<&InstData> {
        match self.definition(value) {
            Definition::Result(inst) => Some(&self.insts[inst]),
            _ => None,
        }
    }

    /// `x` and `constant`, if `value` is `x op constant`.
    pub fn as_binary_with_constant(&self, op: Binary, value: Value) -> Option<(Value, u64)> {
        let inst = self.producer(value).filter(|inst| matches!(inst.op, Op::Binary(found) if found == op))?;
        Some((inst.args[0], self.as_constant(inst.args[1])?))
    }

    /// The access, lane type and number of lanes of a load or store.
    pub fn as_load_or_store(&self, inst: &InstData) -> Option<(Access, Type, usize)> {
        match inst.op {
            Op::Load(access) => Some((access, self.type_of(inst.result()), inst.results().len())),
            Op::Store(access) => Some((access, self.type_of(inst.args[1]), inst.args.len() - 1)),
            _ => None,
        }
    }

    /// A pointer as a base and a constant number of bytes.
    pub fn split_pointer(&self, pointer: Value) -> (Value, i64) {
        let addition = self.producer(pointer).filter(|inst| matches!(inst.op, Op::PtrAdd));
        addition
            .and_then(|inst| Some((inst.args[0], self.as_constant(inst.args[1])? as i64)))
            .unwrap_or((pointer, 0))
    }

    /// The object and offset, if `pointer` is a constant number of bytes into an object.
    pub fn as_fixed_address(&self, pointer: Value) -> Option<(Object, i64)> {
        let (base, offset) = self.split_pointer(pointer);
        let Op::Address(object) = self.producer(base)?.op else { return None };
        Some((object, offset))
    }

    /// Some may have no use left.
    pub fn constants(&self) -> impl Iterator<Item = Value> {
        self.constants.values().copied()
    }

    /// The constant with these bits, cut to the type's width. Equal constants are one value.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = bits & ty.mask();
        *self
            .constants
            .entry((ty, bits))
            .or_insert_with(|| self.values.push((ty, Definition::Constant(bits))))
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Moves the instructions from `index` on, and the exit, to a new block that `block` jumps to.
    pub fn split_block(&mut self, block: Block, index: usize) -> Block {
        let rest = self.add_block();
        self.blocks[rest].insts = self.blocks[block].insts.split_off(index);
        self.blocks[rest].exit = std::mem::replace(&mut self.blocks[block].exit, Exit::jump(rest));
        rest
    }

    /// Drops the blocks that are not in `order`, which starts with the entry, and numbers the rest by it.
    pub fn keep_blocks(&mut self, order: &[Block]) {
        if self.blocks.keys().eq(order.iter().copied()) {
            return;
        }
        let mut old = std::mem::replace(&mut self.blocks, PrimaryMap::with_capacity(order.len()));
        let mut numbers = SecondaryMap::<Block, Option<Block>>::new();
        numbers.resize(old.len());
        for &block in order {
            let number = *numbers[block].insert(self.blocks.push(std::mem::take(&mut old[block])));
            self.blocks[number]
                .params
                .iter()
                .for_each(|&param| self.values[param].1 = Definition::Parameter(number));
        }
        for edge in self.blocks.values_mut().flat_map(|block| &mut block.exit.edges) {
            edge.target = numbers[edge.target].expect("no edge leads to a block that is dropped");
        }
    }

    pub fn add_block_param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.values.push((ty, Definition::Parameter(block)));
        self.blocks[block].params.push(value);
        value
    }

    /// Makes an instruction that no block lists yet.
    pub fn add_inst(
        &mut self,
        op: Op,
        args: Values,
        results: impl IntoIterator<Item = Type>,
        float_rules: FloatRules,
        location: Location,
    ) -> Inst {
        let inst = self.insts.next_key();
        let first_result = self.values.next_key();
        for ty in results {
            self.values.push((ty, Definition::Result(inst)));
        }
        let result_count = (self.values.len() - first_result.index()) as u32;
        self.insts.push(InstData { op, float_rules, args, location, first_result, result_count })
    }

    /// Makes every use of `old` mean `new`, once [`Self::resolve`] or [`Self::resolve_aliases`] reaches it.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        debug_assert_eq!(self.type_of(old), self.type_of(new));
        if old != new {
            self.values[old].1 = Definition::Alias(new);
        }
    }

    pub fn resolve(&self, value: Value) -> Value {
        resolve(&self.values, value)
    }

    pub fn resolve_args(&mut self, inst: Inst) {
        for arg in &mut self.insts[inst].args {
            *arg = resolve(&self.values, *arg);
        }
    }

    pub fn resolve_exit(&mut self, block: Block) {
        for arg in self.blocks[block].exit.values_mut() {
            *arg = resolve(&self.values, *arg);
        }
    }

    pub fn resolve_aliases(&mut self) {
        for block in self.blocks.keys() {
            for index in 0..self.blocks[block].insts.len() {
                self.resolve_args(self.blocks[block].insts[index]);
            }
            self.resolve_exit(block);
        }
    }
}

fn resolve(values: &PrimaryMap<Value, (Type, Definition)>, mut value: Value) -> Value {
    while let Definition::Alias(next) = values[value].1 {
        value = next;
    }
    value
}
