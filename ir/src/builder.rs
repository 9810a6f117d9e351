//! Appends instructions to a function.

use std::borrow::BorrowMut;

use crate::{
    Access, Binary, Block, Cast, Compare, Exit, FloatRules, Function, Location, Object, Op, Slot, SlotData,
    Type, Unary, Value, Values, Variable,
};

/// Builds a function's body, or with `F = &mut Function` adds to one.
///
/// Pure operations are folded and merged as they are built, so a result may be a constant or an earlier value.
pub struct Builder<F = Function> {
    function: F,
    block: Block,
    /// Given to the instructions that follow.
    pub location: Location,
    /// Given to the float operations that follow.
    pub float_rules: FloatRules,
}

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

impl<F: BorrowMut<Function>> Builder<F> {
    /// Appends to `block`, before its exit.
    pub fn at(function: F, block: Block) -> Self {
        Self { function, block, location: Location::default(), float_rules: FloatRules::Strict }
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

    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, ty.float_bits(value))
    }

    /// Any operation for which [`Op::is_pure`] holds.
    pub fn pure(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.effect(op, args, &[ty])[0]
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
