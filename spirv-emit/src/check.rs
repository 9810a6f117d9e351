//! Checked mode: an access outside its object is counted and left out, and a load there gives zeros.
//!
//! After its first record, [`crate::Resource::Status`] holds one for each [`CheckedAccess`]. The first
//! work-item to get there fills it in.

use clport_ir::analysis::{Cfg, Origin, Origins};
use clport_ir::{
    Access, ArgumentKind, Atomic, Binary, Builder, Compare, Editor, Function, InstData, Location, Object, Op,
    Space, Type, Value, Values, WorkItem,
};
use serde::{Deserialize, Serialize};

use crate::inputs::Inputs;
use crate::variant::Context;
use crate::{ArgumentFacts, Parameter, Resource};

/// The count, the object's index, then as 64 bits each the offset, the object's size and the three global ids.
const RECORD_WORDS: usize = 12;

/// One place in the source at which a variant checks accesses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckedAccess {
    /// `file:line:column`
    pub place: String,
    pub writes: bool,
    pub bytes: u32,
    /// What it may point into, such as "argument 'out'".
    pub objects: Vec<String>,
}

/// What a launch found at one [`CheckedAccess`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadAccess {
    pub kernel: String,
    /// `file:line:column`
    pub place: String,
    pub writes: bool,
    pub bytes: u32,
    /// The argument or variable that was missed; the nearest, if the pointer could be into several.
    pub object: String,
    pub object_bytes: u64,
    /// In bytes from the object's start.
    pub offset: i64,
    /// The global id of one work-item that did it.
    pub work_item: [u64; 3],
    /// How many accesses of the launch went wrong here.
    pub count: u32,
}

impl std::fmt::Display for BadAccess {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { kernel, place, writes, bytes, object, object_bytes, offset, work_item: [x, y, z], count } =
            self;
        let verb = if *writes { "writes" } else { "reads" };
        write!(
            f,
            "{place}: kernel '{kernel}' {verb} {bytes} bytes at offset {offset} of {object}, which has {object_bytes}"
        )?;
        write!(f, ", in work-item ({x}, {y}, {z})")?;
        if *count > 1 { write!(f, " and {} more times", count - 1) } else { Ok(()) }
    }
}

/// The size of the status buffer, in 32-bit words.
pub fn status_words(checks: &[CheckedAccess]) -> usize {
    if checks.is_empty() { 1 } else { (checks.len() + 1) * RECORD_WORDS }
}

/// Reads the status buffer after a launch.
pub fn bad_accesses<'a>(
    kernel: &'a str,
    checks: &'a [CheckedAccess],
    status: &'a [u32],
) -> impl Iterator<Item = BadAccess> + 'a {
    let records = status.chunks_exact(RECORD_WORDS).skip(1).zip(checks);
    records.filter(|(record, _)| record[0] > 0).map(|(record, check)| {
        let wide = |index: usize| u64::from(record[2 * index]) | u64::from(record[2 * index + 1]) << 32;
        BadAccess {
            kernel: kernel.to_owned(),
            place: check.place.clone(),
            writes: check.writes,
            bytes: check.bytes,
            object: check
                .objects
                .get(record[1] as usize)
                .map_or("a null or stray pointer", String::as_str)
                .to_owned(),
            offset: wide(1) as i64,
            object_bytes: wide(2),
            work_item: [3, 4, 5].map(wide),
            count: record[0],
        }
    })
}

/// An object that an access may be meant for.
struct Candidate {
    name: String,
    start: Value,
    bytes: Value,
}

pub fn check_accesses(function: &mut Function, context: &Context, inputs: &mut Inputs) -> Vec<CheckedAccess> {
    let cfg = Cfg::new(function);
    let origins = Origins::new(function, &cfg);
    let mut strays: Vec<_> = origins
        .all()
        .flat_map(|origin| &origin.objects)
        .copied()
        .filter(|&object| origins.escapes(object))
        .collect();
    let data = context
        .program
        .globals
        .iter()
        .filter(|(_, global)| global.space != Space::Local && global.initializer.is_some());
    strays.extend(
        data.map(|(id, _)| Object::Global(id))
            .filter(|_| !context.data.contents.relocations.is_empty() || context.data.contents.mutable),
    );
    let buffers = (0..context.signature.arguments.len() as u16)
        .filter(|&index| matches!(context.argument_kind(index), ArgumentKind::Buffer { .. }));
    strays.extend(buffers.map(Object::Argument));
    let mut checker = Checker { context, inputs, strays, checks: Vec::new() };
    Builder::at(function, Function::ENTRY).edit_blocks(cfg.order(), |b, _, inst| {
        let bytes = match (b.function().as_load_or_store(inst), inst.op) {
            (Some((_, ty, lanes)), _) => ty.bytes() * lanes as u32,
            (None, Op::Atomic(..)) => b.type_of(inst.result()).bytes(),
            _ => return None,
        };
        let origin = origins.of(b.function(), inst.args[0]);
        checker.check(b, inst, origin, bytes)
    });
    checker.checks
}

struct Checker<'a> {
    context: &'a Context<'a>,
    inputs: &'a mut Inputs,
    /// What a pointer of unknown origin may point into.
    strays: Vec<Object>,
    checks: Vec<CheckedAccess>,
}

impl Checker<'_> {
    /// `None` if the access needs no check, or the size of what it reaches is not known.
    fn check(&mut self, b: &mut Editor, inst: &InstData, origin: &Origin, bytes: u32) -> Option<Values> {
        let mut objects = [&origin.objects[..], if origin.unknown { &self.strays } else { &[] }].concat();
        objects.sort_unstable();
        objects.dedup();
        let candidates: Vec<_> =
            objects.into_iter().map(|object| self.candidate(b, object)).collect::<Option<_>>()?;
        if let ([only], Some((_, offset))) = (&candidates[..], b.function().as_fixed_address(inst.args[0]))
            && b.as_constant(only.bytes)
                .is_some_and(|size| offset >= 0 && offset as u64 + u64::from(bytes) <= size)
        {
            return None;
        }
        let address = b.bitcast(inst.args[0], Type::I64);
        let mut inside = b.constant(Type::Bool, 0);
        for candidate in &candidates {
            let offset = b.binary(Binary::Sub, address, candidate.start);
            let fits = is_within(b, offset, bytes, candidate.bytes);
            inside = b.binary(Binary::Or, inside, fits);
        }
        let number = self.number(
            inst.location,
            !matches!(inst.op, Op::Load(_) | Op::Atomic(Atomic::Load, _)),
            bytes,
            &candidates,
        );
        let types: Vec<_> = inst.results().map(|result| b.type_of(result)).collect();
        Some(b.if_else(
            inside,
            |b| b.effect(inst.op, &inst.args, &types),
            |b, types| {
                report(b, number, address, &candidates);
                b.zeros(types)
            },
        ))
    }

    fn candidate(&mut self, b: &mut Editor, object: Object) -> Option<Candidate> {
        let context = self.context;
        let (kind, name, bytes) = match object {
            Object::Slot(slot) => {
                ("private variable", &b.function().slots[slot].name, Some(b.function().slots[slot].bytes))
            }
            Object::Global(id) => {
                let global = &context.program.globals[id];
                (
                    if global.space == Space::Local { "local variable" } else { "variable" },
                    &global.name,
                    Some(global.bytes),
                )
            }
            Object::Argument(index) => {
                let bytes = match (context.argument_kind(index), context.facts.argument(index)) {
                    (ArgumentKind::Buffer { .. }, _) => None,
                    (_, &ArgumentFacts::LocalBytes(bytes)) => Some(bytes),
                    (kind, _) => Some(kind.value_bytes()?),
                };
                ("argument", &context.signature.arguments[usize::from(index)].name, bytes)
            }
            Object::PrintfBuffer | Object::StatusBuffer | Object::LocalScratch => return None,
        };
        let name = if name.is_empty() { format!("an unnamed {kind}") } else { format!("{kind} '{name}'") };
        let bytes = match (bytes, object) {
            (None, Object::Argument(index)) => {
                self.inputs.host(b, Parameter::Size(Resource::Argument(index)), Type::I64)
            }
            _ => b.constant(Type::I64, bytes?.into()),
        };
        let start = b.address(object);
        Some(Candidate { name, start: b.bitcast(start, Type::I64), bytes })
    }

    /// The copies that inlining and unrolling made of one access share a record.
    fn number(&mut self, location: Location, writes: bool, bytes: u32, candidates: &[Candidate]) -> usize {
        let objects = candidates.iter().map(|candidate| candidate.name.clone()).collect();
        let check = CheckedAccess { place: self.context.program.place(location), writes, bytes, objects };
        self.checks.iter().rposition(|known| *known == check).unwrap_or_else(|| {
            self.checks.push(check);
            self.checks.len() - 1
        })
    }
}

fn is_within(b: &mut Editor, offset: Value, bytes: u32, size: Value) -> Value {
    let bytes = b.constant(Type::I64, bytes.into());
    let (has_room, last_start) = (b.compare(Compare::ULe, bytes, size), b.binary(Binary::Sub, size, bytes));
    let is_early = b.compare(Compare::ULe, offset, last_start);
    b.binary(Binary::And, has_room, is_early)
}

fn report(b: &mut Editor, number: usize, address: Value, candidates: &[Candidate]) {
    let status = b.address(Object::StatusBuffer);
    let (record, one) =
        (b.ptr_offset(status, ((number + 1) * RECORD_WORDS * 4) as i64), b.constant(Type::I32, 1));
    let earlier = b.effect(Op::Atomic(Atomic::Add, Space::Global), &[record, one], &[Type::I32])[0];
    let is_first = b.compare_with(Compare::Eq, earlier, 0);
    let fill_in = |b: &mut Editor| {
        let [index, offset, size] = nearest(b, address, candidates);
        let index_field = b.ptr_offset(record, 4);
        b.store(Access::new(Space::Global, 4), index_field, &[index]);
        let ids =
            [0, 1, 2].map(|dimension| b.pure(Op::WorkItem(WorkItem::GlobalId, dimension), &[], Type::I64));
        let rest = b.ptr_offset(record, 8);
        b.store(Access::new(Space::Global, 8), rest, &[&[offset, size], &ids[..]].concat());
        Values::new()
    };
    b.if_else(is_first, fill_in, Builder::zeros);
}

/// The index of the candidate that `address` misses by least, the offset in it, and its size.
fn nearest(b: &mut Editor, address: Value, candidates: &[Candidate]) -> [Value; 3] {
    let mut best = [b.constant(Type::I32, u64::MAX), address, b.constant(Type::I64, 0)];
    let mut least = b.constant(Type::I64, u64::MAX);
    for (index, candidate) in (0..).zip(candidates) {
        let offset = b.binary(Binary::Sub, address, candidate.start);
        let (before, after) =
            (b.binary(Binary::Sub, candidate.start, address), b.binary(Binary::Sub, offset, candidate.bytes));
        let after = b.binary_with(Binary::SMax, after, 0);
        let distance = b.binary(Binary::SMax, before, after);
        let is_nearer = b.compare(Compare::ULt, distance, least);
        let own = [b.constant(Type::I32, index), offset, candidate.bytes];
        best = [0, 1, 2].map(|field| b.select(is_nearer, own[field], best[field]));
        least = b.binary(Binary::UMin, distance, least);
    }
    best
}
