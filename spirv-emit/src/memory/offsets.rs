//! Computes, beside each pointer whose region is known, its 32-bit offset in that region.
//!
//! An offset is kept in the largest unit that is known to divide it, so that an index is rarely
//! multiplied and then divided again. The 64-bit arithmetic stays, and dies if nothing needs it.

use clport_ir::analysis::{Alignments, bounds};
use clport_ir::{Binary, Cast, Editor, Function, Op, Type, Value};

use super::WIDEST_ACCESS;
use crate::LARGEST_INDEXED_BUFFER;

/// `(variable + constant) << shift` bytes. The constant is kept apart so that it is added last.
#[derive(Clone, Copy)]
pub struct Offset {
    variable: Value,
    constant: i32,
    shift: u32,
}

/// The unit, as a shift, that a pointer's offset is kept in.
pub fn shift_of(alignments: &Alignments, function: &Function, pointer: Value) -> u32 {
    alignments.zeros(function, pointer).min(WIDEST_ACCESS.ilog2())
}

impl Offset {
    pub fn new(variable: Value, shift: u32) -> Self {
        Self { variable, constant: 0, shift }
    }

    pub fn fixed(b: &mut Editor, units: i64, shift: u32) -> Self {
        Self { variable: b.constant(Type::I32, 0), constant: units as i32, shift }
    }

    pub fn shift(self) -> u32 {
        self.shift
    }

    /// The offset in units of `1 << shift` bytes, rounded down.
    pub fn index(self, b: &mut Editor, shift: u32) -> Value {
        let finer = self.refined(b, shift.min(self.shift));
        let sum = b.binary_with(Binary::Add, finer.variable, finer.constant as u64);
        b.binary_with(Binary::LShr, sum, (shift - finer.shift).into())
    }

    /// The address this far from `start`. A small constant is added last, where it can become part of the access.
    pub fn added_to(self, b: &mut Editor, start: Value) -> Value {
        let is_near = self.constant.unsigned_abs() < (1 << 31) - LARGEST_INDEXED_BUFFER;
        let Self { variable, constant, shift } =
            if is_near { self } else { Self::new(self.index(b, self.shift), self.shift) };
        let wide = b.resize(variable, Type::I64, true);
        let bytes = b.binary_with(Binary::Shl, wide, shift.into());
        let moved = b.ptr_add(start, bytes);
        b.ptr_offset(moved, i64::from(constant) << shift)
    }

    /// The same offset in a unit that is no larger.
    pub fn refined(self, b: &mut Editor, shift: u32) -> Self {
        Self { shift, ..self.times(b, 1 << (self.shift - shift)) }
    }

    /// `other` is in the same unit.
    pub fn plus(self, b: &mut Editor, other: Self) -> Self {
        let variable = b.binary(Binary::Add, self.variable, other.variable);
        Self { variable, constant: self.constant.wrapping_add(other.constant), ..self }
    }

    fn times(self, b: &mut Editor, factor: u64) -> Self {
        let variable = b.binary_with(Binary::Mul, self.variable, factor);
        Self { variable, constant: self.constant.wrapping_mul(factor as i32), ..self }
    }

    /// A number of bytes, which `1 << shift` divides.
    pub fn of_bytes(b: &mut Editor, alignments: &Alignments, bytes: Value, shift: u32) -> Self {
        Self { shift, ..divided(b, alignments, bytes, shift, 8) }
    }
}

/// The low 32 bits of `value >> shift`, for a signed `I64` or an unsigned `I32`.
fn divided(b: &mut Editor, alignments: &Alignments, value: Value, shift: u32, depth: u32) -> Offset {
    let is_wide = b.type_of(value) == Type::I64;
    if let Some(bits) = b.as_constant(value) {
        return Offset::fixed(b, bits as i64 >> shift, 0);
    }
    if let Some(offset) =
        depth.checked_sub(1).and_then(|depth| divided_termwise(b, alignments, value, shift, depth))
    {
        return offset;
    }
    let shifted = b.binary_with(if is_wide { Binary::AShr } else { Binary::LShr }, value, shift.into());
    Offset::new(b.resize(shifted, Type::I32, false), 0)
}

fn divided_termwise(
    b: &mut Editor,
    alignments: &Alignments,
    value: Value,
    shift: u32,
    depth: u32,
) -> Option<Offset> {
    let function = b.function();
    let inst = function.producer(value)?;
    let (op, x, y) = (inst.op, *inst.args.first()?, *inst.args.last()?);
    let (divides, factor) = (|term| alignments.zeros(function, term) >= shift, function.as_constant(y));
    let binary = match op {
        Op::Cast(Cast::ZExt) if function.type_of(x) == Type::I32 => {
            return Some(divided(b, alignments, x, shift, depth));
        }
        Op::Cast(Cast::SExt) if function.type_of(x) == Type::I32 => {
            let x = b.binary_with(Binary::AShr, x, shift.into());
            return Some(divided(b, alignments, x, 0, depth));
        }
        Op::Binary(binary) => binary,
        _ => return None,
    };
    // Bits that a 32-bit operation lost must not come back when it is divided.
    if shift > 0 && function.type_of(value) != Type::I64 {
        bounds::max_of_binary(function, binary, x, y)?;
    }
    match (binary, factor) {
        (Binary::Add | Binary::Sub, _) if divides(x) && divides(y) => {
            let [left, right] = [x, y].map(|term| divided(b, alignments, term, shift, depth));
            let constant = if binary == Binary::Add { right.constant } else { right.constant.wrapping_neg() };
            let variable = b.binary(binary, left.variable, right.variable);
            Some(Offset { variable, constant: left.constant.wrapping_add(constant), shift: 0 })
        }
        (Binary::Mul | Binary::Shl, Some(factor)) => {
            let factor = if binary == Binary::Shl { 1 << (factor % 64) } else { factor };
            let taken = factor.trailing_zeros().min(shift);
            Some(divided(b, alignments, x, shift - taken, depth).times(b, factor >> taken))
        }
        (Binary::Mul, None) if shift == 0 && function.type_of(value) == Type::I64 => {
            let [left, right] = [x, y].map(|factor| divided(b, alignments, factor, 0, depth).index(b, 0));
            Some(Offset::new(b.binary(Binary::Mul, left, right), 0))
        }
        _ => None,
    }
}
