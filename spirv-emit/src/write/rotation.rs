//! Writes rotations in the forms that drivers turn into funnel shifts: one instruction for each word.
//!
//! The shifts that a rotation stands for are still written, and die in the driver.

use clport_ir::{Binary, Driver, InstData, Op, Type};
use rspirv::spirv::{Op as Spv, Word};

use super::body::BodyWriter;
use crate::memory::Shape;

impl BodyWriter<'_, '_> {
    pub fn as_rotation(&mut self, inst: &InstData) -> Option<Word> {
        let is_radv = self.is_for(Driver::Radv);
        let is_join = matches!(inst.op, Op::Binary(Binary::Or | Binary::Xor | Binary::Add));
        (is_join && (is_radv || self.is_for(Driver::Nvidia))).then_some(())?;
        let ty = self.function.type_of(inst.result());
        let shifts = |[left, right]: [usize; 2]| {
            let (high, back) = self.function.as_binary_with_constant(Binary::Shl, inst.args[left])?;
            let (low, count) = self.function.as_binary_with_constant(Binary::LShr, inst.args[right])?;
            (back + count == u64::from(ty.bits())).then_some((high, low, count as Word))
        };
        let (high, low, count) = shifts([0, 1]).or_else(|| shifts([1, 0]))?;
        let (high, low) = (self.reachable(high)?, self.reachable(low)?);
        match ty {
            Type::I32 if is_radv => Some(self.funnel_shift(high, low, count)),
            Type::I64 if high == low => Some(self.wide_rotation(low, count, is_radv)),
            _ => None,
        }
    }

    /// The low word of `high:low >> count`, which becomes `v_alignbit_b32`.
    ///
    /// RADV knows this form only with a count that is no constant. It matches an expression before it simplifies the
    /// operands, so `low ^ low` hides the count just long enough. Releases that know no such form fold it all away.
    fn funnel_shift(&mut self, high: Word, low: Word, count: Word) -> Word {
        let [zero, width, count] = [0, 32, count].map(|number| self.out.word(number));
        let mut word = |op, operands: &[Word]| self.emit_scalar(op, Type::I32, operands);
        let nothing = word(Spv::BitwiseXor, &[low, low]);
        let count = word(Spv::BitwiseOr, &[nothing, count]);
        let negated = word(Spv::SNegate, &[count]);
        let back = word(Spv::IAdd, &[width, negated]);
        let parts = [word(Spv::ShiftLeftLogical, &[high, back]), word(Spv::ShiftRightLogical, &[low, count])];
        let joined = word(Spv::BitwiseOr, &parts);
        let stays = self.emit_scalar(Spv::IEqual, Type::Bool, &[count, zero]);
        self.emit_scalar(Spv::Select, Type::I32, &[stays, low, joined])
    }

    /// Each half of a 64-bit rotation is the low half of a shift: of the value, or of it with its halves swapped.
    fn wide_rotation(&mut self, whole: Word, count: Word, is_radv: bool) -> Word {
        let pair = self.out.shape(Shape { ty: Type::I32, lanes: 2 });
        let halves = self.emit(Spv::Bitcast, pair, &[whole]);
        let mut rotated = if is_radv {
            let [low, high] =
                [0, 1].map(|half| self.emit_scalar(Spv::CompositeExtract, Type::I32, &[halves, half]));
            [(high, low), (low, high)].map(|(high, low)| self.funnel_shift(high, low, count % 32))
        } else {
            let swapped = self.emit(Spv::VectorShuffle, pair, &[halves, halves, 1, 0]);
            let count = self.out.word(count % 32);
            [whole, self.emit_scalar(Spv::Bitcast, Type::I64, &[swapped])].map(|source| {
                let shifted = self.emit_scalar(Spv::ShiftRightLogical, Type::I64, &[source, count]);
                self.emit_scalar(Spv::UConvert, Type::I32, &[shifted])
            })
        };
        rotated.rotate_left(count as usize / 32);
        let rotated = self.compose(pair, &rotated);
        self.emit_scalar(Spv::Bitcast, Type::I64, &[rotated])
    }
}
