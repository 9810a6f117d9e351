//! Appends instructions to a function.

use std::borrow::BorrowMut;

use crate::numbering::{Key, Numbering};
use crate::{
    Access, Binary, Block, Cast, Compare, Exit, FloatRules, Function, Inst, Location, Object, Op, Slot,
    SlotData, Type, Unary, Value, Values, Variable, peephole,
};

/// Builds a function's body, or with `F = &mut Function` adds to one.
///
/// Pure operations are folded and merged as they are built, so a result may be a constant or an earlier value.
pub struct Builder<F = Function> {
    function: F,
    block: Block,
    pub(crate) numbering: Numbering,
    /// Given to the instructions that follow.
    pub location: Location,
    /// Given to the float operations that follow.
    pub float_rules: FloatRules,
}

/// A builder that adds to an existing function.
pub type Editor<'f> = Builder<&'f mut Function>;

impl Builder {
    /// Starts the body of a declaration, in its entry block.
    pub fn new(mut declaration: Function) -> Self {
        let entry = declaration.add_block();
        for ty in declaration.params.clone() {
            declaration.add_block_param(entry, ty);
        }
        Self::at(declaration, entry)
    }

    /// Ends the body. A block that was never ended counts as unreachable.
    pub fn finish(self) -> Function {
        self.function
    }
}

impl Editor<'_> {
    /// The simplest value for a pure operation. If an instruction is needed, `existing` serves when given.
    pub(crate) fn find_or_add(&mut self, op: Op, args: &[Value], ty: Type, existing: Option<Inst>) -> Value {
        let key = Key::new(op, args, ty, self.float_rules);
        let found = self.numbering.find(&key, self.block);
        if let Some(value) = found.or_else(|| peephole::simplify(self, op, args, ty)) {
            return value;
        }
        let value = match existing {
            Some(inst) => {
                self.append(inst);
                self.function.insts[inst].result()
            }
            None => self.effect(op, args, &[ty])[0],
        };
        self.numbering.insert(key, value, self.block);
        value
    }

    /// Offers each instruction of `blocks` to `replace`, which may build others before it, new blocks too,
    /// and give results that replace it. Unlike [`crate::opt::rewrite`], this changes nothing else, and
    /// `replace` sees the original values throughout, so analyses made beforehand still apply.
    pub fn edit_blocks(
        &mut self,
        blocks: &[Block],
        mut replace: impl FnMut(&mut Self, Inst, &crate::InstData) -> Option<Values>,
    ) {
        // What was built before may now lie ahead of the instruction at hand.
        self.numbering = Numbering::default();
        let mut replacements = Vec::new();
        for &block in blocks {
            self.block = block;
            let exit = std::mem::take(&mut self.function.blocks[block].exit);
            for inst in std::mem::take(&mut self.function.blocks[block].insts) {
                let data = self.function.insts[inst].clone();
                (self.location, self.float_rules) = (data.location, data.float_rules);
                match replace(self, inst, &data) {
                    Some(results) => replacements.extend(data.results().zip(results)),
                    None => self.append(inst),
                }
            }
            self.end(exit);
        }
        for (old, new) in replacements {
            self.function.replace(old, new);
        }
        self.function.resolve_aliases();
    }

    /// Puts an instruction that no block lists at the end of the current block.
    pub(crate) fn append(&mut self, inst: Inst) {
        self.function.blocks[self.block].insts.push(inst);
    }
}

impl<F: BorrowMut<Function>> Builder<F> {
    /// Appends to `block`, before its exit.
    pub fn at(function: F, block: Block) -> Self {
        Self {
            function,
            block,
            numbering: Numbering::default(),
            location: Location::default(),
            float_rules: FloatRules::Strict,
        }
    }

    pub fn function(&self) -> &Function {
        self.function.borrow()
    }

    pub fn function_mut(&mut self) -> &mut Function {
        self.function.borrow_mut()
    }

    pub fn params(&self) -> Values {
        self.function().blocks[Function::ENTRY].params.clone()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function().type_of(value)
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function().as_constant(value)
    }

    pub fn add_block(&mut self) -> Block {
        self.function_mut().add_block()
    }

    pub fn current_block(&self) -> Block {
        self.block
    }

    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
    }

    /// Ends the current block. Switch to another before building more; after a `return` or `goto`,
    /// a new block that nothing jumps to will do.
    pub fn end(&mut self, exit: Exit) {
        let block = self.block;
        self.function_mut().blocks[block].exit = exit;
    }

    /// Ends the current block with `exit` and goes on in `next`.
    pub fn end_then(&mut self, exit: Exit, next: Block) {
        self.end(exit);
        self.switch_to(next);
    }

    /// Builds a two-way branch, and goes on where its arms meet with what the taken arm gave.
    pub fn if_else(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Self) -> Values,
        if_false: impl FnOnce(&mut Self, &[Type]) -> Values,
    ) -> Values {
        let (true_arm, false_arm, merge) = (self.add_block(), self.add_block(), self.add_block());
        self.end_then(Exit::branch(condition, true_arm, false_arm), true_arm);
        let args = if_true(self);
        let types: Vec<_> = args.iter().map(|&arg| self.type_of(arg)).collect();
        self.end_then(Exit::jump(crate::Edge { target: merge, args }), false_arm);
        let args = if_false(self, &types);
        self.end_then(Exit::jump(crate::Edge { target: merge, args }), merge);
        types.into_iter().map(|ty| self.function_mut().add_block_param(merge, ty)).collect()
    }

    /// A variable, which holds zero until it is set.
    pub fn add_variable(&mut self, ty: Type) -> Variable {
        self.function_mut().variables.push(ty)
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        let ty = self.function().variables[variable];
        self.effect(Op::Get(variable), &[], &[ty])[0]
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        debug_assert_eq!(self.function().variables[variable], self.type_of(value));
        self.effect(Op::Set(variable), &[value], &[]);
    }

    pub fn add_slot(&mut self, name: impl Into<String>, bytes: u32, align: u32) -> Slot {
        self.function_mut().slots.push(SlotData { name: name.into(), bytes, align })
    }

    /// The constant with these bits, cut to the type's width.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function_mut().constant(ty, bits)
    }

    pub fn zeros(&mut self, types: &[Type]) -> Values {
        types.iter().map(|&ty| self.constant(ty, 0)).collect()
    }

    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, ty.float_bits(value))
    }

    /// What `load` gives if memory holds `bytes`, and then zeros.
    pub fn constants_from_bytes(&mut self, load: &crate::InstData, bytes: &[u8]) -> Values {
        let ty = self.type_of(load.result());
        let mut lanes = bytes.chunks(ty.bytes() as usize);
        let mut bits =
            || lanes.next().unwrap_or_default().iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        load.results().map(|_| self.constant(ty, bits())).collect()
    }

    /// Any operation for which [`Op::is_pure`] holds.
    pub fn pure(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let (block, location, float_rules) = (self.block, self.location, self.float_rules);
        let numbering = std::mem::take(&mut self.numbering);
        let mut editor = Builder { function: self.function_mut(), block, numbering, location, float_rules };
        let result = editor.find_or_add(op, args, ty, None);
        self.numbering = editor.numbering;
        result
    }

    /// Any operation, exactly as given.
    pub fn effect(&mut self, op: Op, args: &[Value], results: &[Type]) -> Values {
        let (block, rules, location) = (self.block, self.float_rules, self.location);
        let function = self.function_mut();
        let inst = function.add_inst(op, args.into(), results.iter().copied(), rules, location);
        function.blocks[block].insts.push(inst);
        function.insts[inst].results().collect()
    }

    pub fn unary(&mut self, op: Unary, x: Value) -> Value {
        self.pure(Op::Unary(op), &[x], self.type_of(x))
    }

    /// A shift's count may have any integer type here.
    pub fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        let y = if op.is_shift() { self.resize(y, Type::I32, false) } else { y };
        self.pure(Op::Binary(op), &[x, y], self.type_of(x))
    }

    /// [`Self::binary`] with a constant on the right.
    pub fn binary_with(&mut self, op: Binary, x: Value, bits: u64) -> Value {
        let y = self.constant(if op.is_shift() { Type::I32 } else { self.type_of(x) }, bits);
        self.binary(op, x, y)
    }

    pub fn compare(&mut self, op: Compare, x: Value, y: Value) -> Value {
        self.pure(Op::Compare(op), &[x, y], Type::Bool)
    }

    /// [`Self::compare`] with a constant on the right.
    pub fn compare_with(&mut self, op: Compare, x: Value, bits: u64) -> Value {
        let y = self.constant(self.type_of(x), bits);
        self.compare(op, x, y)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.pure(Op::Select, &[condition, if_true, if_false], self.type_of(if_true))
    }

    /// A cast to the type that `x` already has gives `x`.
    pub fn cast(&mut self, op: Cast, x: Value, to: Type) -> Value {
        if self.type_of(x) == to { x } else { self.pure(Op::Cast(op), &[x], to) }
    }

    pub fn bitcast(&mut self, x: Value, to: Type) -> Value {
        self.cast(Cast::Bitcast, x, to)
    }

    /// Truncates or extends an integer or `Bool`.
    pub fn resize(&mut self, x: Value, to: Type, signed: bool) -> Value {
        let op = match (to.bits() < self.type_of(x).bits(), signed) {
            (true, _) => Cast::Trunc,
            (false, true) => Cast::SExt,
            (false, false) => Cast::ZExt,
        };
        self.cast(op, x, to)
    }

    /// Reads the bytes of `lanes`, which have one type, as lanes of type `to`. The total size must divide evenly.
    pub fn reinterpret(&mut self, lanes: &[Value], to: Type) -> Values {
        let from = self.type_of(lanes[0]);
        if from.bytes() == to.bytes() {
            return lanes.iter().map(|&lane| self.bitcast(lane, to)).collect();
        }
        let mut result = Values::new();
        if from.bytes() > to.bytes() {
            for &lane in lanes {
                for offset in (0..from.bytes()).step_by(to.bytes() as usize) {
                    result.push(self.extract_bytes(lane, offset, to));
                }
            }
        } else {
            for parts in lanes.chunks((to.bytes() / from.bytes()) as usize) {
                let mut whole = self.constant(to.as_int(), 0);
                for (index, &part) in (0..).zip(parts) {
                    let placed = self.place_bytes(part, index * from.bytes(), to.as_int());
                    whole = self.binary(Binary::Or, whole, placed);
                }
                result.push(self.bitcast(whole, to));
            }
        }
        result
    }

    /// The value of type `to` that lies `offset` bytes into `whole`.
    pub fn extract_bytes(&mut self, whole: Value, offset: u32, to: Type) -> Value {
        let whole = self.bitcast(whole, self.type_of(whole).as_int());
        let shifted = self.binary_with(Binary::LShr, whole, u64::from(offset) * 8);
        let part = self.resize(shifted, to.as_int(), false);
        self.bitcast(part, to)
    }

    /// An integer of type `to` that holds `part` at `offset` bytes, and zeros elsewhere.
    pub fn place_bytes(&mut self, part: Value, offset: u32, to: Type) -> Value {
        let part = self.bitcast(part, self.type_of(part).as_int());
        let wide = self.resize(part, to, false);
        self.binary_with(Binary::Shl, wide, u64::from(offset) * 8)
    }

    pub fn address(&mut self, object: Object) -> Value {
        self.pure(Op::Address(object), &[], Type::Ptr)
    }

    /// `bytes` is an `I64`.
    pub fn ptr_add(&mut self, pointer: Value, bytes: Value) -> Value {
        self.pure(Op::PtrAdd, &[pointer, bytes], Type::Ptr)
    }

    pub fn ptr_offset(&mut self, pointer: Value, bytes: i64) -> Value {
        let bytes = self.constant(Type::I64, bytes as u64);
        self.ptr_add(pointer, bytes)
    }

    pub fn load(&mut self, access: Access, pointer: Value, ty: Type, lanes: usize) -> Values {
        self.effect(Op::Load(access), &[pointer], &[ty; 16][..lanes])
    }

    pub fn store(&mut self, access: Access, pointer: Value, lanes: &[Value]) {
        let args: Values = [pointer].iter().chain(lanes).copied().collect();
        self.effect(Op::Store(access), &args, &[]);
    }
}
