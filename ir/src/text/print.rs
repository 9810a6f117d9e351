//! Writes the text form.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::SecondaryMap;

use crate::analysis::Cfg;
use crate::{Access, Block, ExitKind, FloatRules, Function, ImageOp, Object, Op, SubGroupOp, Unroll, Value};

impl Display for Access {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}/{}{}", self.space, self.align, if self.volatile { "/volatile" } else { "" })
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Op::Unary(op) => write!(f, "{op}"),
            Op::Binary(op) => write!(f, "{op}"),
            Op::Compare(op) => write!(f, "{op}"),
            Op::Cast(op) => write!(f, "{op}"),
            Op::Fma => write!(f, "fma"),
            Op::Select => write!(f, "select"),
            Op::Address(Object::Slot(slot)) => write!(f, "slot.{}", slot.as_u32()),
            Op::Address(Object::Global(global)) => write!(f, "global.{}", global.as_u32()),
            Op::Address(Object::Argument(index)) => write!(f, "argument.{index}"),
            Op::Address(Object::PrintfBuffer) => write!(f, "printf_buffer"),
            Op::Address(Object::LocalScratch) => write!(f, "local_scratch"),
            Op::Address(Object::StatusBuffer) => write!(f, "status_buffer"),
            Op::PtrAdd => write!(f, "ptradd"),
            Op::InSpace(space) => write!(f, "in_space.{space}"),
            Op::Load(access) => write!(f, "load.{access}"),
            Op::Store(access) => write!(f, "store.{access}"),
            Op::Copy { bytes, to, from } => write!(f, "copy.{bytes}.{to}.{from}"),
            Op::Zero { bytes, to } => write!(f, "zero.{bytes}.{to}"),
            Op::Atomic(op, space) => write!(f, "atomic.{op}.{space}"),
            Op::Barrier(scope) => write!(f, "barrier.{scope}"),
            Op::Fence(scope) => write!(f, "fence.{scope}"),
            Op::SubGroup(SubGroupOp::Shuffle) => write!(f, "shuffle"),
            Op::SubGroup(SubGroupOp::Ballot) => write!(f, "ballot"),
            Op::SubGroup(SubGroupOp::Reduce(op)) => write!(f, "reduce.{op}"),
            Op::SubGroup(SubGroupOp::InclusiveScan(op)) => write!(f, "inclusive_scan.{op}"),
            Op::SubGroup(SubGroupOp::ExclusiveScan(op)) => write!(f, "exclusive_scan.{op}"),
            Op::WorkItem(query, dimension) => write!(f, "work_item.{query}.{dimension}"),
            Op::Property(property) => write!(f, "property.{property}"),
            Op::IsConstant => write!(f, "is_constant"),
            Op::Image(ImageOp::Fetch(texel)) => write!(f, "image_fetch.{texel}"),
            Op::Image(ImageOp::Sample(texel)) => write!(f, "image_sample.{texel}"),
            Op::Image(ImageOp::Write(texel)) => write!(f, "image_write.{texel}"),
            Op::Image(ImageOp::Query(query)) => write!(f, "image_query.{query}"),
            Op::Call(id) => write!(f, "call.{}", id.as_u32()),
            Op::Apply(id) => write!(f, "apply.{}", id.as_u32()),
            Op::Get(variable) => write!(f, "get.{}", variable.as_u32()),
            Op::Set(variable) => write!(f, "set.{}", variable.as_u32()),
            Op::Input { index, max } => write!(f, "input.{index}.{max}"),
            Op::Element(array) => write!(f, "element.{array}"),
        }
    }
}

struct Names<'a> {
    function: &'a Function,
    cfg: Cfg,
    numbers: SecondaryMap<Value, Option<usize>>,
    count: usize,
}

impl Names<'_> {
    fn value(&mut self, value: Value) -> String {
        let ty = self.function.type_of(value);
        match self.function.as_constant(value) {
            Some(bits) if ty.is_int() => format!("{ty}#{}", ty.signed(bits)),
            Some(bits) if ty.is_float() => format!("{ty}#{bits:#x}"),
            Some(bits) => format!("{ty}#{bits}"),
            None => {
                let number = self.numbers[value].get_or_insert_with(|| {
                    self.count += 1;
                    self.count - 1
                });
                format!("v{number}")
            }
        }
    }

    fn uses(&mut self, values: &[Value]) -> String {
        values.iter().map(|&value| format!(" {}", self.value(value))).collect()
    }

    fn definitions(&mut self, values: impl Iterator<Item = Value>) -> String {
        values.map(|value| format!(" {}:{}", self.value(value), self.function.type_of(value))).collect()
    }

    fn block(&mut self, f: &mut Formatter, block: Block) -> fmt::Result {
        let data = &self.function.blocks[block];
        write!(f, "b{}{}", self.cfg.position(block), self.definitions(data.params.iter().copied()))?;
        match data.unroll {
            Unroll::Unspecified => writeln!(f)?,
            Unroll::Never => writeln!(f, " unroll.never")?,
            Unroll::Fully => writeln!(f, " unroll.fully")?,
            Unroll::By(factor) => writeln!(f, " unroll.{factor}")?,
        }
        for inst in data.insts.iter().map(|&inst| &self.function.insts[inst]) {
            let results = self.definitions(inst.results());
            write!(f, " {results}{} {}", if results.is_empty() { "" } else { " =" }, inst.op)?;
            let rounds =
                inst.results().any(|result| self.function.type_of(result).is_float()) && inst.op.is_pure();
            if rounds && inst.float_rules != FloatRules::Strict {
                write!(f, " {}", inst.float_rules)?;
            }
            writeln!(f, "{}", self.uses(&inst.args))?;
        }
        match &data.exit.kind {
            ExitKind::Jump => write!(f, "  jump")?,
            ExitKind::Branch => write!(f, "  branch")?,
            ExitKind::Switch(cases) => {
                write!(f, "  switch{}", cases.iter().map(|case| format!(".{case}")).collect::<String>())?
            }
            ExitKind::Return => write!(f, "  return")?,
            ExitKind::Unreachable => write!(f, "  unreachable")?,
        }
        write!(f, "{}", self.uses(&data.exit.args))?;
        for edge in &data.exit.edges {
            write!(f, " b{}({})", self.cfg.position(edge.target), self.uses(&edge.args).trim_start())?;
        }
        writeln!(f)
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let returns: String = self.returns.iter().map(|ty| format!(" {ty}")).collect();
        writeln!(f, "function {} ->{returns}", self.name)?;
        for (slot, data) in &self.slots {
            writeln!(f, "  {slot} {} {}", data.bytes, data.align)?;
        }
        for (variable, ty) in &self.variables {
            writeln!(f, "  {variable} {ty}")?;
        }
        if !self.is_defined() {
            return Ok(());
        }
        let mut names = Names { function: self, cfg: Cfg::new(self), numbers: SecondaryMap::new(), count: 0 };
        names.cfg.order().to_vec().into_iter().try_for_each(|block| names.block(f, block))
    }
}
