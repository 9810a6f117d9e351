//! Writes some 64-bit operations as moves between the two halves.

use clport_ir::{Binary, Cast, Driver, InstData, Op, Type, Value};
use rspirv::spirv::{Op as Spv, Word};

use super::body::BodyWriter;
use crate::memory::Shape;

const HALVES: Shape = Shape { ty: Type::I32, lanes: 2 };

impl BodyWriter<'_, '_> {
    /// NVIDIA 580 can move a test of a truncated value's bits to the whole long, and then fills the upper halves of its
    /// constants with garbage. It does not see through this form.
    pub fn as_low_half(&mut self, inst: &InstData) -> Option<Word> {
        let applies = inst.op == Op::Cast(Cast::Trunc)
            && self.function.type_of(inst.args[0]) == Type::I64
            && self.interface.as_ref().is_some_and(|interface| interface.variant.context.may_run_on_nvidia());
        let low = applies.then(|| self.half_of(inst.args[0], 0))?;
        Some(match self.function.type_of(inst.result()) {
            Type::I32 => low,
            narrow => self.emit_scalar(Spv::UConvert, narrow, &[low]),
        })
    }

    /// For a shift by a word or more, RADV would use the 64-bit shifter. That is slow, and the library takes doubles
    /// apart in this way all the time.
    pub fn as_long_shift(&mut self, inst: &InstData) -> Option<Word> {
        let (op, from) = match inst.op {
            Op::Binary(Binary::Shl) => (Spv::ShiftLeftLogical, 0),
            Op::Binary(Binary::LShr) => (Spv::ShiftRightLogical, 1),
            _ => return None,
        };
        let applies = self.is_for(Driver::Radv) && self.function.type_of(inst.result()) == Type::I64;
        let count =
            self.function.as_constant(inst.args[1]).filter(|count| applies && (32..64).contains(count))?;
        let operands = [self.half_of(inst.args[0], from), self.out.word(count as Word - 32)];
        let mut shifted = [self.out.word(0); 2];
        shifted[1 - from as usize] = self.emit_scalar(op, Type::I32, &operands);
        let pair = self.out.shape(HALVES);
        let shifted = self.compose(pair, &shifted);
        Some(self.emit_scalar(Spv::Bitcast, Type::I64, &[shifted]))
    }

    fn half_of(&mut self, long: Value, index: Word) -> Word {
        let (pair, whole) = (self.out.shape(HALVES), self.value(long));
        let halves = self.emit(Spv::Bitcast, pair, &[whole]);
        self.emit_scalar(Spv::CompositeExtract, Type::I32, &[halves, index])
    }
}
