//! Where objects live, and reading, writing, copying and initializing them.

use clport_ir::{self as ir, Access, Compare, Linkage, Object, Op, Slot, Space, Value, Values, Variable};
use cranelift_entity::EntityRef;
use smallvec::smallvec;

use super::{Lowering, lane_types};
use crate::constant;
use crate::tree::{ExprKind, Initializer, Local, Node, swizzle_lanes};
use crate::types::{Kind, Type};

/// Up to this many parts, an aggregate is copied part by part, so that it can dissolve into values.
const SMALL_AGGREGATE: u64 = 20;
/// The same for one that holds pointers, whose origins the optimizer can then follow.
const SMALL_WITH_POINTERS: u64 = 256;
/// An initializer with more values than this, all constant, becomes a constant table.
const SMALL_INITIALIZER: usize = 16;

#[derive(Clone, Copy)]
pub enum Home {
    /// The first of consecutive variables, one a lane.
    Variables(Variable),
    Slot(Slot),
    /// An aggregate parameter.
    Address(Value),
}

#[derive(Clone, Copy)]
pub struct Memory {
    pub pointer: Value,
    pub access: Access,
}

impl Memory {
    /// A private object of type `ty`.
    pub fn private(pointer: Value, ty: Type) -> Self {
        Self::new(pointer, ty.in_space(Space::Private))
    }

    fn new(pointer: Value, ty: Type) -> Self {
        Self {
            pointer,
            access: Access {
                volatile: ty.qualifiers.is_volatile,
                ..Access::new(ty.space(), ty.align() as u32)
            },
        }
    }
}

#[derive(Clone, Copy)]
enum Storage {
    Variables(Variable),
    Memory(Memory),
}

/// An object, or some lanes of one.
#[derive(Clone, Copy)]
pub struct Place<'t> {
    storage: Storage,
    ty: Type<'t>,
    /// The chosen lanes, packed as in a swizzle, and how many there are.
    lanes: Option<(u64, u8)>,
}

impl<'t> Lowering<'_, '_, '_, 't> {
    fn home(&mut self, local: &Local<'t>) -> Home {
        *self.locals[local.index as usize].get_or_insert_with(|| {
            let ty = local.ty.get();
            if ty.is_aggregate() || ty.qualifiers.is_volatile || local.address_taken.get() {
                return Home::Slot(self.ir.add_slot(
                    &self.unit.cx.names[local.name],
                    ty.bytes() as u32,
                    ty.align() as u32,
                ));
            }
            let first = self.ir.function().variables.next_key();
            for lane in lane_types(ty) {
                self.ir.add_variable(lane);
            }
            Home::Variables(first)
        })
    }

    fn local(&mut self, local: &Local<'t>) -> Place<'t> {
        let ty = local.ty.get();
        let storage = match self.home(local) {
            Home::Variables(first) => Storage::Variables(first),
            Home::Slot(slot) => Storage::Memory(Memory::new(self.ir.address(Object::Slot(slot)), ty)),
            Home::Address(pointer) => Storage::Memory(Memory::new(pointer, ty.unqualified())),
        };
        Place { storage, ty, lanes: None }
    }

    /// Gives a parameter its argument.
    pub(super) fn receive(&mut self, param: &Local<'t>, lanes: &[Value]) {
        if param.ty.get().is_aggregate() {
            self.locals[param.index as usize] = Some(Home::Address(lanes[0]));
        } else {
            let place = self.local(param);
            self.write(place, lanes);
        }
    }

    pub(super) fn temporary(&mut self, ty: Type<'t>) -> Memory {
        let slot = self.ir.add_slot("", ty.bytes() as u32, ty.align() as u32);
        Memory::private(self.ir.address(Object::Slot(slot)), ty)
    }

    pub(super) fn place(&mut self, object: Node<'t>) -> Place<'t> {
        let ty = object.ty;
        let memory = match object.kind {
            ExprKind::Local(local) => return self.local(local),
            ExprKind::Temporary(&(local, values)) => return self.initialize(local, values),
            ExprKind::Swizzle(base, packed) => {
                return Place { lanes: Some((packed, ty.lanes())), ..self.place(base) };
            }
            ExprKind::Global(id) => {
                let global = Object::Global(self.unit.global(id));
                Memory::new(self.ir.address(global), ty)
            }
            ExprKind::Deref(pointer) => Memory::new(self.scalar(pointer), ty),
            ExprKind::Member(base, offset) => {
                let whole = self.memory(base);
                let mut member = self.at_offset(whole, offset);
                member.access.volatile |= ty.qualifiers.is_volatile;
                member
            }
            _ => unreachable!("the checker gives only objects"),
        };
        Place { storage: Storage::Memory(memory), ty, lanes: None }
    }

    /// An object that has an address.
    pub(super) fn memory(&mut self, object: Node<'t>) -> Memory {
        match self.place(object).storage {
            Storage::Memory(memory) => memory,
            Storage::Variables(_) => unreachable!("a variable whose address is taken has a slot"),
        }
    }

    fn at_offset(&mut self, memory: Memory, offset: u64) -> Memory {
        let pointer =
            if offset == 0 { memory.pointer } else { self.ir.ptr_offset(memory.pointer, offset as i64) };
        Memory { pointer, access: memory.access.at_offset(offset) }
    }

    pub(super) fn read(&mut self, place: Place<'t>) -> Values {
        let lane_type = place.ty.lane_type();
        let (count, chosen) = (usize::from(place.ty.lanes()), place.lanes);
        let whole = match (place.storage, chosen) {
            (Storage::Variables(first), _) => {
                let (packed, taken) = chosen.unwrap_or((ALL_LANES, count as u8));
                let get = |lane| match lane < count {
                    true => self.ir.get(Variable::new(first.index() + lane)),
                    false => self.ir.constant(lane_type, 0),
                };
                return swizzle_lanes(packed, taken).map(get).collect();
            }
            (Storage::Memory(memory), Some((lane, 1))) => {
                let element = self.at_offset(memory, lane * u64::from(lane_type.bytes()));
                return self.load(element, lane_type, 1);
            }
            (Storage::Memory(memory), _) => self.load(memory, lane_type, count),
        };
        match chosen {
            Some((packed, taken)) => self.swizzle(&whole, packed, taken),
            None => whole,
        }
    }

    pub(super) fn swizzle(&mut self, whole: &[Value], packed: u64, count: u8) -> Values {
        let ty = self.ir.type_of(whole[0]);
        swizzle_lanes(packed, count)
            .map(|lane| whole.get(lane).copied().unwrap_or_else(|| self.ir.constant(ty, 0)))
            .collect()
    }

    pub(super) fn write(&mut self, place: Place<'t>, lanes: &[Value]) {
        if let (Storage::Memory(memory), None) = (place.storage, place.lanes) {
            return self.store(memory, lanes);
        }
        // Only the named lanes are written: other work-items may own the rest.
        let targets = swizzle_lanes(place.lanes.map_or(ALL_LANES, |(packed, _)| packed), lanes.len() as u8);
        for (lane, &value) in targets.zip(lanes).filter(|(lane, _)| *lane < place.ty.lanes().into()) {
            match place.storage {
                Storage::Variables(first) => self.ir.set(Variable::new(first.index() + lane), value),
                Storage::Memory(memory) => {
                    let element =
                        self.at_offset(memory, lane as u64 * u64::from(place.ty.lane_type().bytes()));
                    self.store(element, &[value]);
                }
            }
        }
    }

    fn load(&mut self, memory: Memory, ty: ir::Type, lanes: usize) -> Values {
        if ty != ir::Type::Bool {
            return self.ir.load(memory.access, memory.pointer, ty, lanes);
        }
        let byte = self.load(memory, ir::Type::I8, 1)[0];
        smallvec![self.ir.compare_with(Compare::Ne, byte, 0)]
    }

    fn store(&mut self, memory: Memory, lanes: &[Value]) {
        if self.ir.type_of(lanes[0]) != ir::Type::Bool {
            return self.ir.store(memory.access, memory.pointer, lanes);
        }
        let byte = self.ir.resize(lanes[0], ir::Type::I8, false);
        self.store(memory, &[byte]);
    }

    pub(super) fn copy(&mut self, to: Memory, from: Memory, ty: Type<'t>) {
        if self.is_past_limit() {
            return;
        }
        let contents = ty.contents();
        let by_parts =
            contents.parts <= if contents.has_pointer { SMALL_WITH_POINTERS } else { SMALL_AGGREGATE };
        let mut copy_part = |offset, part| {
            let (to, from) = (self.at_offset(to, offset), self.at_offset(from, offset));
            self.copy(to, from, part);
        };
        match ty.kind {
            Kind::Array(array) if by_parts => {
                (0..array.length.unwrap_or(0))
                    .for_each(|index| copy_part(index * array.element.bytes(), array.element));
            }
            Kind::Record(record) if !record.is_union && by_parts => {
                record.fields().iter().for_each(|field| copy_part(field.offset, field.ty));
            }
            Kind::Array(_) | Kind::Record(_) => self.copy_bytes(to, from, ty.bytes()),
            _ => {
                // Halves move as bits, since the device may have no such type.
                let lane_type = match ty.lane_type() {
                    narrow @ (ir::Type::Bool | ir::Type::F16) => narrow.as_int(),
                    other => other,
                };
                let lanes = self.load(from, lane_type, ty.lanes().next_power_of_two().into());
                self.store(to, &lanes);
            }
        }
    }

    fn copy_bytes(&mut self, to: Memory, from: Memory, bytes: u64) {
        if bytes > 0 {
            let op = Op::Copy { bytes: bytes as u32, to: to.access, from: from.access };
            self.ir.effect(op, &[to.pointer, from.pointer], &[]);
        }
    }

    /// Evaluates `value` into `to`.
    pub(super) fn store_value(&mut self, to: Memory, value: Node<'t>) {
        if value.ty.is_aggregate() {
            let from = self.aggregate(value);
            self.copy(to, from, value.ty);
        } else {
            let lanes = self.lanes(value);
            self.store(to, &lanes);
        }
    }

    pub(super) fn initialize(&mut self, local: &Local<'t>, values: Initializer<'t>) -> Place<'t> {
        let place = self.local(local);
        let bytes = place.ty.bytes();
        let Storage::Memory(memory) = place.storage else {
            let lanes = match values {
                [(_, value)] => self.lanes(value),
                _ => self.zeros(place.ty),
            };
            self.write(place, &lanes);
            return place;
        };
        if values.len() > SMALL_INITIALIZER
            && let Ok(data) = constant::data(values, self.unit.program)
        {
            let table = self.constant_table(local, data);
            self.copy_bytes(memory, table, bytes);
            return place;
        }
        let covered = values
            .iter()
            .try_fold(0, |end, (offset, value)| (*offset <= end).then(|| end.max(offset + value.ty.bytes())));
        if covered.is_none_or(|end| end < bytes) {
            self.ir.effect(Op::Zero { bytes: bytes as u32, to: memory.access }, &[memory.pointer], &[]);
        }
        for &(offset, value) in values {
            let part = self.at_offset(memory, offset);
            self.store_value(part, value);
        }
        place
    }

    fn constant_table(&mut self, local: &Local<'t>, data: ir::Initializer) -> Memory {
        let ty = local.ty.get().unqualified().in_space(Space::Constant);
        let table = ir::Global {
            name: self.unit.cx.names[local.name].to_owned(),
            space: Space::Constant,
            bytes: ty.bytes() as u32,
            align: ty.align() as u32,
            linkage: Linkage::Internal,
            location: self.ir.location,
            initializer: Some(self.unit.relocated(data)),
        };
        let id = self.unit.output.module.globals.push(table);
        Memory::new(self.ir.address(Object::Global(id)), ty)
    }
}

/// The swizzle that names every lane in order.
const ALL_LANES: u64 = 0xfedc_ba98_7654_3210;
