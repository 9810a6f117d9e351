//! Replaces work-item queries and by-value arguments with what the launch facts say, or else with inputs.

use clport_ir::{
    ArgumentKind, Binary, Compare, Editor, Function, ImageOp, InstData, Object, Op, Type, Value, Values,
    WorkItem, opt,
};
use rspirv::spirv::BuiltIn;

use crate::inputs::{Input, Inputs, UNBOUNDED};
use crate::prologue::return_unless;
use crate::variant::Context;
use crate::{ArgumentFacts, Parameter, opaque};

/// No device has larger groups.
const LARGEST_GROUP: u32 = 1 << 16;
const WIDEST_SUB_GROUP: u32 = 128;

pub fn specialize(function: &mut Function, context: &Context, inputs: &mut Inputs) {
    if context.facts.trimmed {
        return_unless(function, |b| is_within_global_size(b, context));
    }
    let hidden = opaque::hide_approximate_operands(function, inputs);
    let mut launch = Launch { context, inputs };
    opt::rewrite(function, |b, inst| launch.substitute(b, inst));
    opt::scalarize(function, context.program);
    // Unrolling may have given more of a struct argument constant offsets.
    let has_struct = context
        .signature
        .arguments
        .iter()
        .any(|argument| matches!(argument.kind, ArgumentKind::Aggregate { .. }));
    let substituted = has_struct && opt::rewrite(function, |b, inst| launch.substitute(b, inst));
    if hidden {
        opaque::reveal_variables(function, inputs);
        opt::remove_dead_code(function);
    }
    if substituted {
        opt::simplify(function, context.program);
    }
}

fn is_within_global_size(b: &mut Editor, context: &Context) -> Value {
    let mut inside = b.constant(Type::Bool, 1);
    for dimension in
        (0..3).filter(|&dimension| context.group_size().is_none_or(|size| size[usize::from(dimension)] > 1))
    {
        let [id, offset, size] = [WorkItem::GlobalId, WorkItem::GlobalOffset, WorkItem::GlobalSize]
            .map(|query| b.pure(Op::WorkItem(query, dimension), &[], Type::I64));
        let end = b.binary(Binary::Add, offset, size);
        let before_end = b.compare(Compare::ULt, id, end);
        inside = b.binary(Binary::And, inside, before_end);
    }
    inside
}

fn one(value: Value) -> Option<Values> {
    Some(Values::from_slice(&[value]))
}

struct Launch<'a> {
    context: &'a Context<'a>,
    inputs: &'a mut Inputs,
}

impl Launch<'_> {
    fn substitute(&mut self, b: &mut Editor, inst: &InstData) -> Option<Values> {
        let facts = self.context.facts;
        let argument = |b: &Editor| match b.function().as_fixed_address(inst.args[0])? {
            (Object::Argument(index), offset) => Some((index, u32::try_from(offset).ok()?)),
            _ => None,
        };
        match inst.op {
            Op::WorkItem(query, dimension) => {
                let value = self.work_item(b, query, dimension);
                one(b.resize(value, Type::I64, false))
            }
            Op::Address(Object::Argument(index)) if *facts.argument(index) == ArgumentFacts::Null => {
                one(b.constant(Type::Ptr, 0))
            }
            Op::Compare(op @ (Compare::Eq | Compare::Ne)) if b.as_constant(inst.args[1]) == Some(0) => {
                let is_known = *facts.argument(argument(b)?.0) != ArgumentFacts::Unknown;
                is_known.then(|| one(b.constant(Type::Bool, (op == Compare::Ne).into())))?
            }
            Op::Image(ImageOp::Query(query)) => {
                let (index, _) = argument(b)?;
                let is_image = matches!(self.context.argument_kind(index), ArgumentKind::Image { .. });
                is_image.then(|| one(self.inputs.host(b, Parameter::Image(index, query), Type::I32)))?
            }
            Op::IsConstant => one(b.constant(Type::Bool, b.as_constant(inst.args[0]).is_some().into())),
            Op::Load(_) => {
                let (index, offset) = argument(b)?;
                self.context.argument_kind(index).value_bytes()?;
                if let ArgumentFacts::Value(bytes) = facts.argument(index) {
                    return Some(
                        b.constants_from_bytes(inst, bytes.get(offset as usize..).unwrap_or_default()),
                    );
                }
                let ty = b.type_of(inst.result());
                let offsets = (offset..).step_by(ty.bytes() as usize).take(inst.results().len());
                Some(offsets.map(|offset| self.argument_scalar(b, index, offset, ty)).collect())
            }
            _ => None,
        }
    }

    /// Parameters are whole words, since narrower push constants are an optional feature.
    fn argument_scalar(&mut self, b: &mut Editor, argument: u16, offset: u32, ty: Type) -> Value {
        let word = if ty.bytes() == 8 { Type::I64 } else { Type::I32 };
        let word = self.inputs.host(b, Parameter::ArgumentBytes { argument, start: offset }, word);
        b.extract_bytes(word, 0, ty)
    }

    /// An `I32` or an `I64`.
    fn work_item(&mut self, b: &mut Editor, query: WorkItem, dimension: u8) -> Value {
        let facts = self.context.facts;
        let size = self.context.group_size().map(|size| size[usize::from(dimension)]);
        let (wide, most) =
            if facts.small_grid { (Type::I32, i32::MAX as u32) } else { (Type::I64, UNBOUNDED) };
        let (input, max) = match (query, size) {
            (WorkItem::LocalSize, Some(size)) => return b.constant(Type::I32, size.into()),
            (WorkItem::LocalSize, None) => (Input::GroupSize(dimension), LARGEST_GROUP),
            (WorkItem::LocalId, Some(1)) => return b.constant(Type::I32, 0),
            (WorkItem::LocalId, _) => (
                Input::BuiltIn(BuiltIn::LocalInvocationId, dimension),
                size.unwrap_or(LARGEST_GROUP).saturating_sub(1),
            ),
            (WorkItem::EnqueuedLocalSize, _) if facts.plain_grid => {
                return self.work_item(b, WorkItem::LocalSize, dimension);
            }
            (WorkItem::EnqueuedLocalSize, _) => {
                (Input::Host(Parameter::EnqueuedGroupSize(dimension), Type::I32), LARGEST_GROUP)
            }
            (WorkItem::GlobalOffset, _) if facts.plain_grid => return b.constant(Type::I32, 0),
            (WorkItem::GlobalOffset, _) => (Input::Host(Parameter::GlobalOffset(dimension), wide), most),
            (WorkItem::GlobalSize, _) => (Input::Host(Parameter::GlobalSize(dimension), wide), most),
            (WorkItem::GroupCount, _) => (Input::Host(Parameter::GroupCount(dimension), wide), most),
            (WorkItem::Dimensions, _) => (Input::Host(Parameter::Dimensions, Type::I32), 3),
            (WorkItem::SubGroupWidth, _) => (Input::BuiltIn(BuiltIn::SubgroupSize, 0), WIDEST_SUB_GROUP),
            (WorkItem::SubGroupId, _) => (Input::BuiltIn(BuiltIn::SubgroupId, 0), LARGEST_GROUP),
            (WorkItem::SubGroupLocalId, _) => {
                (Input::BuiltIn(BuiltIn::SubgroupLocalInvocationId, 0), WIDEST_SUB_GROUP - 1)
            }
            (WorkItem::GlobalId, _) if facts.small_grid => (
                Input::Rebased(BuiltIn::GlobalInvocationId, dimension, Parameter::FirstGlobalId(dimension)),
                most,
            ),
            (WorkItem::GroupId, _) if facts.small_grid => {
                let most = most / size.filter(|_| facts.plain_grid).unwrap_or(1).max(1);
                (Input::Rebased(BuiltIn::WorkgroupId, dimension, Parameter::FirstGroup(dimension)), most)
            }
            (WorkItem::GlobalId | WorkItem::GroupId, _) => return self.wide_id(b, query, dimension),
        };
        self.inputs.read(b, input, max)
    }

    fn wide_id(&mut self, b: &mut Editor, query: WorkItem, dimension: u8) -> Value {
        let group = self.inputs.read(b, Input::BuiltIn(BuiltIn::WorkgroupId, dimension), UNBOUNDED);
        let mut within = b.resize(group, Type::I64, false);
        let mut first = Parameter::FirstGroup(dimension);
        if query == WorkItem::GlobalId {
            for (op, operand) in [(Binary::Mul, WorkItem::LocalSize), (Binary::Add, WorkItem::LocalId)] {
                let operand = self.work_item(b, operand, dimension);
                let operand = b.resize(operand, Type::I64, false);
                within = b.binary(op, within, operand);
            }
            first = Parameter::FirstGlobalId(dimension);
        }
        let first = self.inputs.host(b, first, Type::I64);
        b.binary(Binary::Add, first, within)
    }
}
