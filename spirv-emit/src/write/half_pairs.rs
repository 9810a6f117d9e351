//! Writes two like operations on halves as one on a vector, which AMD's chips do in one instruction.
//!
//! The lanes of a source vector follow each other in the IR, so neighbours are all that is looked at. A pair that is
//! the two halves of a word is that word to the hardware; the shifts are still written, and die in the driver.

use clport_ir::{Binary, Cast, Driver, InstData, Op, Type, Value};
use rspirv::spirv::{Op as Spv, Word};

use super::body::{BodyWriter, Words};
use crate::memory::Shape;

const PAIR: Shape = Shape { ty: Type::F16, lanes: 2 };

impl BodyWriter<'_, '_> {
    pub fn is_half_pair(&self, low: &InstData, high: &InstData) -> bool {
        self.is_for(Driver::Radv)
            && matches!(low.op, Op::Fma | Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul))
            && (low.op, low.float_rules) == (high.op, high.float_rules)
            && [low, high].iter().all(|inst| self.function.type_of(inst.result()) == Type::F16)
            && !high.args.contains(&low.result())
    }

    pub fn half_pair(&mut self, low: &InstData, high: &InstData) {
        let pair = self.out.shape(PAIR);
        let mut operands = Words::new();
        for (&low, &high) in low.args.iter().zip(&high.args) {
            operands.push(match self.word_of(low, high) {
                Some(word) => self.emit(Spv::Bitcast, pair, &[word]),
                None => {
                    let lanes = self.values(&[low, high]);
                    self.compose(pair, &lanes)
                }
            });
        }
        let both = self.operation(low, pair, &operands).expect("each of these is one instruction");
        for (lane, inst) in (0..).zip([low, high]) {
            let id = self.emit_scalar(Spv::CompositeExtract, Type::F16, &[both, lane]);
            self.define(inst.result(), id);
        }
    }

    /// The word that `inst` makes of two halves, if that is what it does.
    pub fn as_packed_halves(&mut self, inst: &InstData) -> Option<Word> {
        let (Op::Binary(Binary::Or), &[x, y]) = (inst.op, &inst.args[..]) else { return None };
        let lanes = |low, high| {
            let (high, _) =
                self.function.as_binary_with_constant(Binary::Shl, high).filter(|shift| shift.1 == 16)?;
            let [low, high] = [low, high].map(|wide| {
                let half = self.uncast(wide, [Cast::ZExt, Cast::Bitcast], Type::F16)?;
                self.reachable(half)
            });
            Some([low?, high?])
        };
        let applies = self.is_for(Driver::Radv) && self.function.type_of(x) == Type::I32;
        let lanes = applies.then(|| lanes(x, y).or_else(|| lanes(y, x)))??;
        let pair = self.out.shape(PAIR);
        let both = self.compose(pair, &lanes);
        Some(self.emit_scalar(Spv::Bitcast, Type::I32, &[both]))
    }

    /// The word whose halves these are.
    fn word_of(&self, low: Value, high: Value) -> Option<Word> {
        let [word, shifted] =
            [low, high].map(|half| self.uncast(half, [Cast::Bitcast, Cast::Trunc], Type::I32));
        let is_upper = self.function.as_binary_with_constant(Binary::LShr, shifted?)? == (word?, 16);
        self.reachable(word.filter(|_| is_upper)?)
    }

    /// The value of type `from` that became `value` by `casts`, the last one first.
    fn uncast(&self, value: Value, casts: [Cast; 2], from: Type) -> Option<Value> {
        let source = casts.into_iter().try_fold(value, |value, cast| {
            self.function.producer(value).filter(|inst| inst.op == Op::Cast(cast)).map(|inst| inst.args[0])
        });
        source.filter(|&source| self.function.type_of(source) == from)
    }
}
