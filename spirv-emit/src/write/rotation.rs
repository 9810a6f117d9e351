//! Writes a 64-bit rotation in the form that NVIDIA's compiler turns into two instructions, not six.
//!
//! The shifts that it stands for are still written, and die in the driver.

use clport_ir::{Binary, Driver, InstData, Op, Type, Value};
use rspirv::spirv::{Op as Spv, Word};

use super::body::BodyWriter;
use crate::memory::Shape;

impl BodyWriter<'_, '_> {
    pub fn as_rotation(&mut self, inst: &InstData) -> Option<Word> {
        self.is_for(Driver::Nvidia).then_some(())?;
        let is_join = matches!(inst.op, Op::Binary(Binary::Or | Binary::Xor | Binary::Add));
        match inst.args[..] {
            [x, y] if is_join && self.function.type_of(x) == Type::I64 => {
                self.rotation(x, y).or_else(|| self.rotation(y, x))
            }
            _ => None,
        }
    }

    /// Each half of a 64-bit rotation is the low half of a shift: of the value, or of it with its halves swapped.
    fn rotation(&mut self, left: Value, right: Value) -> Option<Word> {
        let (x, count) = self.function.as_binary_with_constant(Binary::LShr, right)?;
        self.function.as_binary_with_constant(Binary::Shl, left).filter(|&other| other == (x, 64 - count))?;
        let (pair, whole) = (self.out.shape(Shape { ty: Type::I32, lanes: 2 }), self.reachable(x)?);
        let halves = self.emit(Spv::Bitcast, pair, &[whole]);
        let swapped = self.emit(Spv::VectorShuffle, pair, &[halves, halves, 1, 0]);
        let mut sources = [whole, self.emit_scalar(Spv::Bitcast, Type::I64, &[swapped])];
        sources.rotate_left(count as usize / 32);
        let count = self.out.word(count as Word % 32);
        let rotated = sources.map(|source| {
            let shifted = self.emit_scalar(Spv::ShiftRightLogical, Type::I64, &[source, count]);
            self.emit_scalar(Spv::UConvert, Type::I32, &[shifted])
        });
        let rotated = self.compose(pair, &rotated);
        Some(self.emit_scalar(Spv::Bitcast, Type::I64, &[rotated]))
    }
}
