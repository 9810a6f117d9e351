//! Integer operations of every width, on words. A narrow integer is a word whose upper bits are clear.

use clport_ir::{Binary, Cast, Editor, Op, Type, Unary, Value};

use super::pairs::{self, Pair};
use crate::narrow_integers::{clear_upper_bits, extend_sign, reads_signs};

/// A value in one word, or in two.
#[derive(Clone, Copy)]
pub enum Words {
    One(Value),
    Two(Pair),
}
use Words::{One, Two};

impl Words {
    pub fn as_slice(&self) -> &[Value] {
        match self {
            One(word) => std::slice::from_ref(word),
            Two(pair) => pair,
        }
    }

    pub fn low(self) -> Value {
        self.as_slice()[0]
    }
}

/// The pure operation `op`, from a first argument of type `from` to a result of type `to`.
pub fn compute(b: &mut Editor, op: Op, args: &[Words], from: Type, to: Type) -> Words {
    match (op, args) {
        (Op::Select, &[One(condition), Two(x), Two(y)]) => Two(pairs::select(b, condition, x, y)),
        (Op::Unary(Unary::Not), &[Two(x)]) => Two(x.map(|word| b.unary(Unary::Not, word))),
        (Op::PtrAdd, &[Two(x), Two(y)]) => Two(pairs::binary(b, Binary::Add, x, y)),
        (Op::Binary(op), &[Two(x), Two(y)]) => Two(pairs::binary(b, op, x, y)),
        (Op::Binary(op), &[Two(x), One(count)]) => Two(pairs::shift(b, op, x, count)),
        (Op::Binary(Binary::UMulHi), &[One(x), One(y)]) => One(pairs::product(b, x, y)[1]),
        (Op::Binary(Binary::SMulHi), &[One(x), One(y)]) => {
            let [x, y] = [x, y].map(|factor| pairs::extend(b, factor, true));
            One(pairs::binary(b, Binary::Mul, x, y)[1])
        }
        (Op::Compare(op), &[Two(x), Two(y)]) => One(pairs::compare(b, op, x, y)),
        (Op::Cast(Cast::Bitcast), &[Two(x)]) => Two(x),
        (Op::Cast(op @ (Cast::SToF | Cast::UToF)), &[Two(x)]) => One(pairs::to_float(b, x, op == Cast::SToF)),
        (Op::Cast(Cast::FToS | Cast::FToU), &[One(x)]) if to == Type::I64 => Two(pairs::from_float(b, x)),
        (Op::Cast(op @ (Cast::Trunc | Cast::ZExt | Cast::SExt)), [x]) => {
            let word = widened(b, x.low(), from, op == Cast::SExt);
            let word = b.resize(word, Type::I32, op == Cast::SExt);
            if to == Type::I64 {
                Two(pairs::extend(b, word, op == Cast::SExt))
            } else {
                One(clear_upper_bits(b, word, to))
            }
        }
        _ => {
            let args: Vec<_> = args.iter().map(|arg| widened(b, arg.low(), from, reads_signs(op))).collect();
            let word = b.pure(op, &args, word_type(to));
            One(clear_upper_bits(b, word, to))
        }
    }
}

/// The type of the words that hold a `ty`.
pub fn word_type(ty: Type) -> Type {
    if matches!(ty, Type::Bool | Type::F32) { ty } else { Type::I32 }
}

fn widened(b: &mut Editor, word: Value, ty: Type, signed: bool) -> Value {
    if signed { extend_sign(b, word, ty) } else { word }
}
