//! Rewrites addresses and accesses as the plan says, and guards them if the launch asks for that.

use clport_ir::analysis::Cfg;
use clport_ir::{
    Access, ArgumentKind, Atomic, Binary, Builder, Compare, Driver, Editor, Error, Function, ImageAccess,
    ImageOp, ImageShape, InstData, Object, Op, Space, Type, Unary, Value, Values,
};
use rspirv::spirv::BuiltIn;
use rustc_hash::FxHashMap;

use super::offsets::{Offset, shift_of};
use super::plan::{Plan, Start, resource_of};
use super::spaces::space_of;
use super::{Memory, Region, Shape, Storage, TAG_SHIFT, WIDEST_ACCESS, tag};
use crate::inputs::{Input, Inputs, UNBOUNDED};
use crate::variant::Context;
use crate::{ArgumentFacts, Parameter, Resource};

struct Lowering<'a> {
    plan: Plan,
    context: &'a Context<'a>,
    inputs: &'a mut Inputs,
    offsets: FxHashMap<Value, Offset>,
}

/// Where an access goes.
#[derive(Clone, Copy)]
enum Place {
    Region(usize, Offset),
    Address { address: Value, read_only: bool },
}

pub fn lower_accesses(
    function: &mut Function,
    cfg: &Cfg,
    plan: Plan,
    context: &Context,
    inputs: &mut Inputs,
) -> Result<Memory, Error> {
    let mut lowering = Lowering { plan, context, inputs, offsets: FxHashMap::default() };
    let mut b = Builder::at(function, Function::ENTRY);
    lowering.compute_offsets(&mut b, cfg);
    let mut outcome = Ok(());
    b.edit_blocks(cfg.order(), |b, _, inst| {
        lowering.instruction(b, inst).unwrap_or_else(|fault| {
            outcome = Err(Error::Unsupported(context.message(inst.location, fault)));
            None
        })
    });
    outcome.map(|()| lowering.plan.memory)
}

impl Lowering<'_> {
    fn offset(&self, b: &mut Editor, pointer: Value, shift: u32) -> Value {
        let offset = self.offsets.get(&pointer).copied();
        offset.unwrap_or_else(|| Offset::fixed(b, 0, shift)).index(b, shift)
    }

    /// Adds instructions and block parameters, and changes nothing else.
    fn compute_offsets(&mut self, b: &mut Editor, cfg: &Cfg) {
        let mut carried = FxHashMap::<_, Vec<_>>::default();
        for &block in cfg.order() {
            for (index, param) in b.function().blocks[block].params.clone().into_iter().enumerate() {
                if self.plan.region_of(b.function(), param).is_some() {
                    let shift = shift_of(&self.plan.alignments, b.function(), param);
                    self.offsets.insert(
                        param,
                        Offset::new(b.function_mut().add_block_param(block, Type::I32), shift),
                    );
                    carried.entry(block).or_default().push((index, shift));
                }
            }
        }
        b.edit_blocks(cfg.order(), |b, _, inst| {
            let pointer = inst.results().next().filter(|&result| b.type_of(result) == Type::Ptr)?;
            self.plan.region_of(b.function(), pointer)?;
            let offset =
                self.derive_offset(b, inst, shift_of(&self.plan.alignments, b.function(), pointer))?;
            self.offsets.insert(pointer, offset);
            None
        });
        for &block in cfg.order() {
            b.switch_to(block);
            let mut exit = b.function().blocks[block].exit.clone();
            for edge in &mut exit.edges {
                for &(index, shift) in carried.get(&edge.target).into_iter().flatten() {
                    edge.args.push(self.offset(b, edge.args[index], shift));
                }
            }
            b.end(exit);
        }
    }

    fn derive_offset(&mut self, b: &mut Editor, inst: &InstData, shift: u32) -> Option<Offset> {
        Some(match inst.op {
            Op::Address(object) => match self.plan.places[&object].1 {
                Start::At(bytes) => Offset::fixed(b, (bytes >> shift).into(), shift),
                Start::InPool(index) => {
                    let bytes = self.inputs.host(b, Parameter::LocalOffset(index), Type::I32);
                    Offset::new(b.binary_with(Binary::LShr, bytes, shift.into()), shift)
                }
            },
            Op::PtrAdd => {
                let step = Offset::of_bytes(b, &self.plan.alignments, inst.args[1], shift);
                self.offsets[&inst.args[0]].refined(b, shift).plus(b, step)
            }
            Op::Select => {
                let [if_true, if_false] = [1, 2].map(|arm| self.offset(b, inst.args[arm], shift));
                Offset::new(b.select(inst.args[0], if_true, if_false), shift)
            }
            _ => return None,
        })
    }

    fn instruction(&mut self, b: &mut Editor, inst: &InstData) -> Result<Option<Values>, &'static str> {
        let value = match inst.op {
            Op::Address(object) => Some(self.address(b, object)),
            Op::Compare(op) => self.compare_offsets(b, op, inst.args[0], inst.args[1]),
            Op::Image(_) => return self.image(b, inst).map(Some),
            op => return space_of(op).map(|space| self.access(b, inst, space)).transpose(),
        };
        Ok(value.map(|value| Values::from_slice(&[value])))
    }

    /// An object's 64-bit address.
    fn address(&mut self, b: &mut Editor, object: Object) -> Value {
        let place = self.plan.places.get(&object).copied();
        let start = match place.map_or(Start::At(0), |place| place.1) {
            Start::At(bytes) => b.constant(Type::I32, bytes.into()),
            Start::InPool(index) => self.inputs.host(b, Parameter::LocalOffset(index), Type::I32),
        };
        let base = match resource_of(self.context, object) {
            Some(resource) => self.inputs.host(b, Parameter::Address(resource), Type::I64),
            None => {
                let region = place.map_or(0, |place| place.0 as u64 & 0xffff);
                b.constant(Type::I64, tag(self.context.space_of(object)) << TAG_SHIFT | region << 32)
            }
        };
        let (base, start) = (b.bitcast(base, Type::Ptr), b.resize(start, Type::I64, false));
        b.ptr_add(base, start)
    }

    fn compare_offsets(&mut self, b: &mut Editor, op: Compare, x: Value, y: Value) -> Option<Value> {
        let shift = self.offsets.get(&x)?.shift().min(self.offsets.get(&y)?.shift());
        let [left, right] = [x, y].map(|pointer| {
            self.plan
                .region_of(b.function(), pointer)
                .filter(|_| !self.plan.origins.of(b.function(), pointer).nullable)
        });
        (left? == right?).then(|| {
            let [x, y] = [x, y].map(|pointer| self.offset(b, pointer, shift));
            b.compare(op.signed(), x, y)
        })
    }

    /// Names the image by its argument's index.
    fn image(&mut self, b: &mut Editor, inst: &InstData) -> Result<Values, &'static str> {
        let Some(Object::Argument(index)) = self.plan.origins.of(b.function(), inst.args[0]).single() else {
            return Err("chooses between images at run time, which OpenCL C forbids");
        };
        if !suits(self.context.argument_kind(index), inst) {
            return Err("uses an argument as a kind of image that it is not");
        }
        let written = inst.op.has_effect();
        self.plan.memory.argument_usage[usize::from(index)].add(crate::Usage { read: !written, written });
        let mut args = inst.args.clone();
        args[0] = b.constant(Type::Ptr, index.into());
        let types: Vec<_> = inst.results().map(|result| b.type_of(result)).collect();
        Ok(b.effect(inst.op, &args, &types))
    }

    fn access(&mut self, b: &mut Editor, inst: &InstData, space: Space) -> Result<Values, &'static str> {
        let (pointer, extent) = (inst.args[0], self.plan.extent(b.function(), inst));
        let Some(region) = self.plan.destination(b.function(), pointer, space) else {
            self.plan.memory.by_address.push((inst.location, !matches!(inst.op, Op::Load(_))));
            let mut allowed = b.constant(Type::Bool, 1);
            if self.context.is_guarded() {
                allowed = self.is_inside_a_buffer(b, pointer, extent.lane_bytes * extent.lanes);
            }
            let address = self.for_each_lane(b, pointer);
            return Ok(b.if_else(
                allowed,
                |b| self.transfer(b, inst, Place::Address { address, read_only: false }, None),
                Builder::zeros,
            ));
        };
        let offset = self.offsets.get(&pointer).copied();
        let offset = offset.unwrap_or_else(|| Offset::new(b.extract_bytes(pointer, 0, Type::I32), 0));
        if let Some(region) = self.plan.uniform_twin(b.function(), self.context, region, inst) {
            // Narrower access to uniform buffers is an optional feature.
            let unit = extent.pieces(None).any(|piece| piece.1.bytes() < 4).then(|| Shape::scalar(4));
            return Ok(self.transfer(b, inst, Place::Region(region, offset), unit));
        }
        let unit = self.plan.memory.regions[region].unit;
        if let Some(resource) = self.read_by_address(region, inst) {
            let start = self.inputs.host(b, Parameter::Address(resource), Type::I64);
            let start = b.bitcast(start, Type::Ptr);
            let place = Place::Address { address: offset.added_to(b, start), read_only: true };
            return Ok(self.transfer(b, inst, place, None));
        }
        match inst.op {
            Op::Atomic(..) if unit.is_some_and(|unit| unit.bytes() != extent.lane_bytes) => {
                Err("mixes 32- and 64-bit atomics in one piece of local memory, which this device cannot do")
            }
            _ => Ok(self.transfer(b, inst, Place::Region(region, offset), unit)),
        }
    }

    /// Lavapipe reads an address that all lanes share even in a branch that none takes, so it must not see that they do.
    fn for_each_lane(&mut self, b: &mut Editor, pointer: Value) -> Value {
        if self.context.target.driver != Driver::Lavapipe {
            return pointer;
        }
        let lane = self.inputs.read(b, Input::BuiltIn(BuiltIn::SubgroupLocalInvocationId, 0), UNBOUNDED);
        let hidden_zero = self.inputs.host(b, Parameter::Zero, Type::I32);
        let step = b.binary(Binary::And, lane, hidden_zero);
        let step = b.resize(step, Type::I64, false);
        b.ptr_add(pointer, step)
    }

    /// Writes stay behind their descriptor, whose range keeps an overrun out of other buffers.
    fn read_by_address(&self, region: usize, inst: &InstData) -> Option<Resource> {
        let Region { storage: Storage::Buffer(resource), read_only, .. } = self.plan.memory.regions[region]
        else {
            return None;
        };
        let is_wanted = self.context.target.read_by_address && !self.context.is_guarded();
        let is_known = matches!(resource, Resource::Argument(index) if *self.context.facts.argument(index) != ArgumentFacts::Unknown);
        (is_wanted && read_only && is_known && matches!(inst.op, Op::Load(_))).then_some(resource)
    }

    fn is_inside_a_buffer(&mut self, b: &mut Editor, pointer: Value, bytes: u32) -> Value {
        let arguments = (0..).zip(&self.context.signature.arguments);
        let buffers = arguments.filter(|(_, argument)| matches!(argument.kind, ArgumentKind::Buffer { .. }));
        let data = (!self.context.data.contents.bytes.is_empty()).then_some(Resource::ProgramData);
        let address = b.bitcast(pointer, Type::I64);
        let mut inside = b.constant(Type::Bool, 0);
        for resource in buffers.map(|(index, _)| Resource::Argument(index)).chain(data) {
            let [start, size] =
                [Parameter::Address, Parameter::Size].map(|of| self.inputs.host(b, of(resource), Type::I64));
            let first = b.binary(Binary::Sub, address, start);
            let last = b.binary_with(Binary::Add, first, (bytes - 1).into());
            let furthest = b.binary(Binary::UMax, first, last);
            let in_this = b.compare(Compare::ULt, furthest, size);
            inside = b.binary(Binary::Or, inside, in_this);
        }
        inside
    }

    fn transfer(&mut self, b: &mut Editor, inst: &InstData, place: Place, unit: Option<Shape>) -> Values {
        let extent = self.plan.extent(b.function(), inst);
        let Some((access, ty, _)) = b.function().as_load_or_store(inst) else {
            let mut args = inst.args.clone();
            args[0] = self.pointer(b, place, 0, Shape::scalar(extent.lane_bytes));
            return b.effect(inst.op, &args, &[b.type_of(inst.result())]);
        };
        let is_read_only = matches!(place, Place::Address { read_only: true, .. });
        let access = Access { space: if is_read_only { Space::Constant } else { access.space }, ..access };
        let is_store = matches!(inst.op, Op::Store(_));
        let atom = Type::int(extent.atom().bytes().min(unit.map_or(WIDEST_ACCESS, Shape::bytes)));
        let mut atoms = if is_store { b.reinterpret(&inst.args[1..], atom) } else { Values::new() };
        for (start, shape) in extent.pieces(unit) {
            let piece = Piece {
                place,
                start,
                shape,
                unit: unit.unwrap_or(shape),
                access: Access { align: shape.bytes() as u8, ..access },
            };
            if is_store {
                let lanes =
                    &atoms[(start / atom.bytes()) as usize..][..(shape.bytes() / atom.bytes()) as usize];
                let lanes = b.reinterpret(lanes, shape.ty);
                self.store(b, &piece, &lanes);
            } else {
                let lanes = self.load(b, &piece);
                atoms.extend(b.reinterpret(&lanes, atom));
            }
        }
        if is_store { Values::new() } else { b.reinterpret(&atoms, ty) }
    }

    fn load(&mut self, b: &mut Editor, piece: &Piece) -> Values {
        let pointer = self.pointer(b, piece.place, piece.start, piece.unit);
        let lanes = b.load(piece.access, pointer, piece.unit.ty, piece.unit.lanes as usize);
        let Some(bit) = piece.first_bit(b) else { return lanes };
        let shifted = b.binary(Binary::LShr, lanes[0], bit);
        Values::from_slice(&[b.resize(shifted, piece.shape.ty, false)])
    }

    fn store(&mut self, b: &mut Editor, piece: &Piece, lanes: &[Value]) {
        let pointer = self.pointer(b, piece.place, piece.start, piece.unit);
        let Some(bit) = piece.first_bit(b) else { return b.store(piece.access, pointer, lanes) };
        let ty = piece.unit.ty;
        let [field, bits] = [b.constant(piece.shape.ty, u64::MAX), lanes[0]].map(|part| {
            let wide = b.resize(part, ty, false);
            b.binary(Binary::Shl, wide, bit)
        });
        let others = b.unary(Unary::Not, field);
        if piece.access.space != Space::Private {
            b.effect(Op::Atomic(Atomic::And, piece.access.space), &[pointer, others], &[ty]);
            b.effect(Op::Atomic(Atomic::Or, piece.access.space), &[pointer, bits], &[ty]);
        } else {
            let old = b.load(piece.access, pointer, ty, 1)[0];
            let kept = b.binary(Binary::And, old, others);
            let new = b.binary(Binary::Or, kept, bits);
            b.store(piece.access, pointer, &[new]);
        }
    }

    /// The element that holds the byte `start` bytes after `place`.
    fn pointer(&mut self, b: &mut Editor, place: Place, start: u32, element: Shape) -> Value {
        let (region, offset) = match place {
            Place::Address { address, .. } => return b.ptr_offset(address, start.into()),
            Place::Region(region, offset) => (region, offset),
        };
        let shift = element.bytes().ilog2();
        let mut index = if start.is_multiple_of(element.bytes()) {
            let first = offset.index(b, shift);
            b.binary_with(Binary::Add, first, (start >> shift).into())
        } else {
            let byte = byte_offset(b, offset, start);
            b.binary_with(Binary::LShr, byte, shift.into())
        };
        if self.context.is_guarded()
            && let Some(last) = self.last_index(b, region, shift)
        {
            index = b.binary(Binary::UMin, index, last);
        }
        if let Storage::Interleaved { group_items, overlaid_at, .. } =
            self.plan.memory.regions[region].storage
        {
            index = self.interleave(b, index, element, group_items);
            index = b.binary_with(Binary::Add, index, (overlaid_at.unwrap_or(0) >> shift).into());
        }
        b.pure(Op::Element(self.plan.memory.array(region, element)), &[index], Type::Ptr)
    }

    /// Work-items' copies take turns a word at a time, so that no two in a sub-group want the same bank.
    fn interleave(&mut self, b: &mut Editor, index: Value, element: Shape, group_items: u32) -> Value {
        let per_word = u64::from((4 / element.bytes()).max(1));
        let item = self.inputs.read(b, Input::BuiltIn(BuiltIn::LocalInvocationIndex, 0), group_items - 1);
        let (within, rest) = (
            b.binary_with(Binary::And, index, per_word - 1),
            b.binary_with(Binary::And, index, !(per_word - 1)),
        );
        let (row, column) = (
            b.binary_with(Binary::Mul, rest, group_items.into()),
            b.binary_with(Binary::Mul, item, per_word),
        );
        let word = b.binary(Binary::Add, row, column);
        b.binary(Binary::Add, word, within)
    }

    /// `None` for a descriptor, which is robust and so drops a stray store where a clamp would misplace it.
    fn last_index(&mut self, b: &mut Editor, region: usize, shift: u32) -> Option<Value> {
        let bytes = match self.plan.memory.regions[region].storage {
            Storage::Buffer(_) | Storage::Uniform(_) => return None,
            Storage::Private { bytes }
            | Storage::Interleaved { bytes, .. }
            | Storage::Local { bytes }
            | Storage::OverlaidLocal { bytes } => {
                b.constant(Type::I32, bytes.next_multiple_of(1 << shift).into())
            }
            Storage::Pool => self.inputs.read(b, Input::PoolBytes, UNBOUNDED),
        };
        let count = b.binary_with(Binary::LShr, bytes, shift.into());
        let count = b.binary_with(Binary::UMax, count, 1);
        Some(b.binary_with(Binary::Sub, count, 1))
    }
}

/// A part of an access, which is one element of type `unit` or lies within one.
struct Piece {
    place: Place,
    start: u32,
    shape: Shape,
    unit: Shape,
    access: Access,
}

impl Piece {
    /// Where the piece starts in its element, if it is not all of it.
    fn first_bit(&self, b: &mut Editor) -> Option<Value> {
        let Place::Region(_, offset) = self.place else { return None };
        (self.shape != self.unit).then(|| {
            let byte = byte_offset(b, offset, self.start);
            let within = b.binary_with(Binary::And, byte, (self.unit.bytes() - 1).into());
            b.binary_with(Binary::Shl, within, 3)
        })
    }
}

fn byte_offset(b: &mut Editor, offset: Offset, more: u32) -> Value {
    let bytes = offset.index(b, 0);
    b.binary_with(Binary::Add, bytes, more.into())
}

/// Whether an image operation can be done on such an argument. Kernel SPIR-V's types are not checked before this.
fn suits(argument: ArgumentKind, inst: &InstData) -> bool {
    let (ArgumentKind::Image { shape, access }, Op::Image(op)) = (argument, inst.op) else { return false };
    let (is_allowed, other_operands) = match op {
        ImageOp::Fetch(_) => (access != ImageAccess::WriteOnly, 1),
        ImageOp::Sample(_) => (access == ImageAccess::ReadOnly && shape != ImageShape::D1Buffer, 2),
        ImageOp::Write(_) => (access != ImageAccess::ReadOnly, 5),
        ImageOp::Query(_) => return false,
    };
    let (axes, layered) = shape.geometry();
    is_allowed && inst.args.len() == other_operands + axes + usize::from(layered)
}
