//! Keeps private memory in values, where every access to it has a constant offset.
//!
//! A slot is cut into cells. Bytes that are always accessed as one scalar are one cell of that
//! type; bytes seen in several ways become words, from which accesses are cut and pieced together.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{rewrite, ssa::build_ssa};
use crate::{Binary, Editor, Function, InstData, Object, Op, Slot, Type, Value, Values, Variable};

/// A slot's cells by their offsets.
type Cells = BTreeMap<i64, (Type, Variable)>;

/// With `keep_overruns`, a slot that is accessed out of bounds stays. Returns whether any slot went.
pub fn promote_slots(function: &mut Function, keep_overruns: bool) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let mut scalars = SecondaryMap::<Slot, Vec<(i64, Type)>>::new();
    let mut pinned = SecondaryMap::<Slot, bool>::new();
    let mut pin = |values: &mut dyn Iterator<Item = Value>| {
        for (slot, _) in values.filter_map(|value| in_slot(function, value)) {
            pinned[slot] = true;
        }
    };
    for inst in function.instructions() {
        let handled = match (inst.op, plain_access(function, inst)) {
            (_, Some((slot, offset, ty, lanes))) => {
                scalars[slot].extend((0..lanes).map(|lane| (offset + lane * i64::from(ty.bytes()), ty)));
                1
            }
            (Op::PtrAdd, _) => usize::from(in_slot(function, inst.result()).is_some()),
            _ => 0,
        };
        pin(&mut inst.args[handled..].iter().copied());
    }
    pin(&mut function.blocks.values().flat_map(|block| block.exit.values()));

    let mut promoted = FxHashMap::default();
    for (slot, scalars) in scalars.iter_mut().filter(|(slot, scalars)| !pinned[*slot] && !scalars.is_empty())
    {
        let is_outside = |&(offset, ty): &(i64, Type)| {
            offset < 0 || offset + i64::from(ty.bytes()) > function.slots[slot].bytes.into()
        };
        if keep_overruns && scalars.iter().any(is_outside) {
            continue;
        }
        let cells = cut(scalars).into_iter().map(|(offset, ty)| (offset, (ty, function.variables.push(ty))));
        promoted.insert(slot, cells.collect::<Cells>());
    }
    if promoted.is_empty() {
        return false;
    }
    rewrite(function, |b, inst| {
        let (slot, offset, ty, lanes) = plain_access(b.function(), inst)?;
        let cells = promoted.get(&slot)?;
        let offsets = (0..lanes).map(|lane| offset + lane * i64::from(ty.bytes()));
        if matches!(inst.op, Op::Load(_)) {
            return Some(offsets.map(|offset| read(b, cells, offset, ty)).collect());
        }
        offsets.zip(&inst.args[1..]).for_each(|(offset, &value)| write(b, cells, offset, value));
        Some(Values::new())
    });
    build_ssa(function);
    true
}

fn in_slot(function: &Function, pointer: Value) -> Option<(Slot, i64)> {
    match function.as_fixed_address(pointer)? {
        (Object::Slot(slot), offset) if i32::try_from(offset).is_ok() => Some((slot, offset)),
        _ => None,
    }
}

/// The slot, offset, lane type and number of lanes of a load or store that can be promoted.
fn plain_access(function: &Function, inst: &InstData) -> Option<(Slot, i64, Type, i64)> {
    let (_, ty, lanes) = function.as_load_or_store(inst).filter(|(access, ..)| !access.volatile)?;
    let (slot, offset) = in_slot(function, inst.args[0])?;
    Some((slot, offset, ty, lanes as i64))
}

fn cut(scalars: &mut Vec<(i64, Type)>) -> Vec<(i64, Type)> {
    scalars.sort_unstable();
    scalars.dedup();
    let end_of = |&(offset, ty): &(i64, Type)| offset + i64::from(ty.bytes());
    let mut cells = Vec::new();
    let mut rest = &scalars[..];
    while let Some(first @ &(start, _)) = rest.first() {
        let (mut end, mut count) = (end_of(first), 1);
        while let Some(next) = rest.get(count).filter(|next| next.0 < end) {
            (end, count) = (end.max(end_of(next)), count + 1);
        }
        let overlapping = rest.split_off(..count).expect("the count is within the list");
        if overlapping.iter().all(|scalar| scalar.0 == start && end_of(scalar) == end) {
            // Types are ordered so that a pointer or float wins over the integers that copies use.
            cells.push(overlapping[count - 1]);
            continue;
        }
        let mut offset = start;
        while offset < end {
            let bytes = 1 << (end - offset).min(4).ilog2();
            cells.push((offset, Type::int(bytes)));
            offset += i64::from(bytes);
        }
    }
    cells
}

/// The part of a scalar that lies in one cell.
struct Overlap {
    variable: Variable,
    cell_type: Type,
    in_cell: u32,
    in_scalar: u32,
    bytes: u32,
}

fn overlaps(cells: &Cells, offset: i64, ty: Type) -> impl Iterator<Item = Overlap> + '_ {
    let end = offset + i64::from(ty.bytes());
    cells.range(offset - 7..end).filter_map(move |(&start, &(cell_type, variable))| {
        let (from, to) = (start.max(offset), end.min(start + i64::from(cell_type.bytes())));
        let [in_cell, in_scalar, bytes] = [from - start, from - offset, to - from].map(|count| count as u32);
        (from < to).then_some(Overlap { variable, cell_type, in_cell, in_scalar, bytes })
    })
}

/// Moves the bytes of `value` from offset `from` on to offset `to` of an integer of type `ty`.
fn shifted(b: &mut Editor, value: Value, from: u32, to: u32, ty: Type) -> Value {
    let bits = b.bitcast(value, b.type_of(value).as_int());
    let low = b.binary_with(Binary::LShr, bits, u64::from(from) * 8);
    let low = b.resize(low, ty, false);
    b.binary_with(Binary::Shl, low, u64::from(to) * 8)
}

fn read(b: &mut Editor, cells: &Cells, offset: i64, ty: Type) -> Value {
    let mut bits = b.constant(ty.as_int(), 0);
    for part in overlaps(cells, offset, ty) {
        let cell = b.get(part.variable);
        let piece = shifted(b, cell, part.in_cell, part.in_scalar, ty.as_int());
        bits = b.binary(Binary::Or, bits, piece);
    }
    b.bitcast(bits, ty)
}

fn write(b: &mut Editor, cells: &Cells, offset: i64, value: Value) {
    for part in overlaps(cells, offset, b.type_of(value)) {
        let int = part.cell_type.as_int();
        let mut bits = shifted(b, value, part.in_scalar, part.in_cell, int);
        if part.bytes < int.bytes() {
            let old = b.get(part.variable);
            let kept =
                b.binary_with(Binary::And, old, !(((1 << (part.bytes * 8)) - 1) << (part.in_cell * 8)));
            bits = b.binary(Binary::Or, kept, bits);
        }
        let cell = b.bitcast(bits, part.cell_type);
        b.set(part.variable, cell);
    }
}
