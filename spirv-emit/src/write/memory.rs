//! Writes accesses, atomics, barriers and the reading of inputs.

use clport_ir::{Access, Atomic, InstData, Op, Scope, Space, Type, Value, fence};
use rspirv::spirv::{
    self, BuiltIn, Capability, MemoryAccess, MemorySemantics, Op as Spv, StorageClass, Word,
};

use super::body::{BodyWriter, Words, declare_variable};
use super::interface::{Interface, has_dimensions, require_narrow_access};
use super::sections::Sections;
use crate::Parameter;
use crate::inputs::Input;
use crate::memory::Shape;

impl<'a> BodyWriter<'_, 'a> {
    pub fn interface(&mut self) -> (&mut Interface<'a>, &mut Sections) {
        (self.interface.as_mut().expect("only kernels touch memory and inputs"), self.out)
    }

    /// A pointer to one `element`, and the memory operands that it needs.
    fn pointer(&mut self, pointer: Value, element: Shape, access: Access) -> (Word, Words) {
        let Some(&InstData { op: Op::Element(number), ref args, .. }) = self.function.producer(pointer)
        else {
            return self.address(pointer, element, access);
        };
        let ty = self.out.shape(element);
        let interface = self.interface.as_mut().expect("only kernels touch memory");
        let array =
            interface.array(self.out, number, |out, ty| declare_variable(out, &mut self.variables, ty, None));
        let mut chain = Words::from_slice(&[array.id]);
        chain.extend(array.in_block.then(|| self.out.word(0)));
        chain.push(self.value(args[0]));
        let ty = self.out.pointer(array.class, ty);
        let is_volatile = access.volatile && access.space != Space::Private;
        (
            self.emit(Spv::AccessChain, ty, &chain),
            is_volatile.then_some(MemoryAccess::VOLATILE.bits()).into_iter().collect(),
        )
    }

    /// The same for a device address. Memory in the constant space is what nothing writes.
    fn address(&mut self, address: Value, element: Shape, access: Access) -> (Word, Words) {
        let class = StorageClass::PhysicalStorageBuffer;
        self.out.require(Capability::PhysicalStorageBufferAddresses);
        require_narrow_access(self.out, element.ty, class);
        let (ty, address) = (self.out.shape(element), self.value(address));
        let (to_element, mut flags) = (self.out.pointer(class, ty), MemoryAccess::ALIGNED);
        let pointer = if access.space == Space::Constant {
            let block = self.out.read_only_block(ty);
            let to_block = self.out.pointer(class, block);
            let chain = [self.emit(Spv::ConvertUToPtr, to_block, &[address]), self.out.word(0)];
            self.emit(Spv::AccessChain, to_element, &chain)
        } else {
            flags.set(
                MemoryAccess::VOLATILE,
                access.volatile || self.interface().0.variant.memory.coherent_addresses,
            );
            self.emit(Spv::ConvertUToPtr, to_element, &[address])
        };
        (pointer, Words::from_slice(&[flags.bits(), element.bytes()]))
    }

    pub fn access(&mut self, inst: &InstData) {
        let Some((access, ty, lanes)) = self.function.as_load_or_store(inst) else {
            return self.atomic(inst);
        };
        let element = Shape { ty, lanes: lanes as u32 };
        let (pointer, operands) = self.pointer(inst.args[0], element, access);
        let ty = self.out.shape(element);
        if matches!(inst.op, Op::Load(_)) {
            let loaded = self.emit(Spv::Load, ty, &[&[pointer], &operands[..]].concat());
            self.define_members(inst, loaded);
        } else {
            let lanes = self.values(&inst.args[1..]);
            let stored = self.compose(ty, &lanes);
            self.code.add_parts(Spv::Store, &[pointer, stored], &operands);
        }
    }

    fn atomic(&mut self, inst: &InstData) {
        let Op::Atomic(op, space) = inst.op else {
            unreachable!("an access is a load, a store or an atomic")
        };
        let ty = self.function.type_of(inst.result());
        if ty == Type::I64 {
            self.out.require(Capability::Int64Atomics);
        }
        let scope = self.scope(if space == Space::Local { Scope::Group } else { Scope::Device });
        let relaxed = self.out.word(MemorySemantics::empty().bits());
        let mut operands = Words::from_slice(&[
            self.pointer(inst.args[0], Shape { ty, lanes: 1 }, Access::new(space, ty.bytes())).0,
            scope,
            relaxed,
        ]);
        operands.extend((op == Atomic::CompareExchange).then_some(relaxed));
        // SPIR-V takes the new value before the expected one.
        operands.extend(self.values(&inst.args[1..]).into_iter().rev());
        let op = match op {
            Atomic::Load => Spv::AtomicLoad,
            Atomic::Exchange => Spv::AtomicExchange,
            Atomic::Add => Spv::AtomicIAdd,
            Atomic::Sub => Spv::AtomicISub,
            Atomic::And => Spv::AtomicAnd,
            Atomic::Or => Spv::AtomicOr,
            Atomic::Xor => Spv::AtomicXor,
            Atomic::UMin => Spv::AtomicUMin,
            Atomic::UMax => Spv::AtomicUMax,
            Atomic::SMin => Spv::AtomicSMin,
            Atomic::SMax => Spv::AtomicSMax,
            Atomic::CompareExchange => Spv::AtomicCompareExchange,
        };
        let old = self.emit_scalar(op, ty, &operands);
        self.define(inst.result(), old);
    }

    pub fn scope(&mut self, scope: Scope) -> Word {
        self.out.word(match scope {
            Scope::SubGroup => spirv::Scope::Subgroup,
            Scope::Group => spirv::Scope::Workgroup,
            Scope::Device => spirv::Scope::Device,
        } as Word)
    }

    pub fn synchronize(&mut self, inst: &InstData) {
        let flags = self.function.as_constant(inst.args[0]).unwrap_or(u64::MAX);
        // Ordering local memory costs nothing, and old kernels often leave its flag out.
        let mut semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        semantics.set(MemorySemantics::UNIFORM_MEMORY, flags & fence::GLOBAL != 0);
        semantics.set(MemorySemantics::IMAGE_MEMORY, flags & fence::IMAGE != 0);
        let semantics = self.out.word(semantics.bits());
        match inst.op {
            Op::Barrier(scope) => {
                let scope = self.scope(scope);
                self.code.add(Spv::ControlBarrier, &[scope, scope, semantics]);
            }
            Op::Fence(scope) => {
                let is_local_only = flags & (fence::GLOBAL | fence::IMAGE) == 0;
                let scope =
                    self.scope(if scope == Scope::Device && is_local_only { Scope::Group } else { scope });
                self.code.add(Spv::MemoryBarrier, &[scope, semantics]);
            }
            _ => unreachable!("only barriers and fences synchronize"),
        }
    }

    pub fn input(&mut self, inst: &InstData) {
        let id = match self.interface().0.variant.inputs.of(inst.op).expect("the instruction reads an input")
        {
            Input::Host(parameter, ty) => self.parameter(parameter, ty),
            Input::BuiltIn(built_in, dimension) => self.built_in(built_in, dimension),
            Input::Rebased(built_in, dimension, base) => {
                let operands = [self.built_in(built_in, dimension), self.parameter(base, Type::I32)];
                self.emit_scalar(Spv::IAdd, Type::I32, &operands)
            }
            Input::GroupSize(dimension) => self.out.group_size_constants()[usize::from(dimension)],
            Input::PoolBytes => self.out.pool_bytes(),
        };
        self.define(inst.result(), id);
    }

    pub fn parameter(&mut self, parameter: Parameter, ty: Type) -> Word {
        let (class, variable, member) = self.interface().0.fields[&(parameter, ty)];
        self.load_member(class, variable, member, ty)
    }

    fn built_in(&mut self, built_in: BuiltIn, dimension: u8) -> Word {
        let (interface, out) = self.interface();
        let variable = interface.built_in(out, built_in);
        if !has_dimensions(built_in) {
            return self.emit_scalar(Spv::Load, Type::I32, &[variable]);
        }
        self.load_member(StorageClass::Input, variable, dimension.into(), Type::I32)
    }

    fn load_member(&mut self, class: StorageClass, variable: Word, member: u32, ty: Type) -> Word {
        let (ty, member) = (self.out.scalar(ty), self.out.word(member));
        let pointer_type = self.out.pointer(class, ty);
        let pointer = self.emit(Spv::AccessChain, pointer_type, &[variable, member]);
        self.emit(Spv::Load, ty, &[pointer])
    }
}
