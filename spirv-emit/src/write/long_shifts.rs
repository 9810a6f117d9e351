//! Writes a 64-bit shift by a word or more as a move between halves.
//!
//! RADV would use the 64-bit shifter, which is slow, and the library takes doubles apart in this way all the time.

use clport_ir::{Binary, Driver, InstData, Op, Type};
use rspirv::spirv::{Op as Spv, Word};

use super::body::BodyWriter;
use crate::memory::Shape;

impl BodyWriter<'_, '_> {
    pub fn as_long_shift(&mut self, inst: &InstData) -> Option<Word> {
        let (op, from) = match inst.op {
            Op::Binary(Binary::Shl) => (Spv::ShiftLeftLogical, 0),
            Op::Binary(Binary::LShr) => (Spv::ShiftRightLogical, 1),
            _ => return None,
        };
        let applies = self.is_for(Driver::Radv) && self.function.type_of(inst.result()) == Type::I64;
        let count =
            self.function.as_constant(inst.args[1]).filter(|count| applies && (32..64).contains(count))?;
        let (pair, whole) = (self.out.shape(Shape { ty: Type::I32, lanes: 2 }), self.value(inst.args[0]));
        let halves = self.emit(Spv::Bitcast, pair, &[whole]);
        let operands = [
            self.emit_scalar(Spv::CompositeExtract, Type::I32, &[halves, from]),
            self.out.word(count as Word - 32),
        ];
        let mut shifted = [self.out.word(0); 2];
        shifted[1 - from as usize] = self.emit_scalar(op, Type::I32, &operands);
        let shifted = self.compose(pair, &shifted);
        Some(self.emit_scalar(Spv::Bitcast, Type::I64, &[shifted]))
    }
}
