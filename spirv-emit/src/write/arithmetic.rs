//! Writes the operations that only compute.

use clport_ir::{Binary, Cast, Compare, FloatRules, InstData, Op, Type, Unary};
use rspirv::spirv::{Decoration, GlslStd450Op as Glsl, Op as Spv, Word};

use super::body::BodyWriter;
use super::sections::GLSL;
use crate::memory::Shape;

/// The one instruction that does an operation.
enum Form {
    Core(Spv),
    Extended(Glsl),
}
use Form::{Core, Extended};

impl BodyWriter<'_, '_> {
    /// `None` for an operation that earlier steps should have removed.
    pub fn arithmetic(&mut self, inst: &InstData) -> Option<Word> {
        let (from, to) =
            (self.function.type_of(*inst.args.first()?), self.function.type_of(inst.results().next()?));
        let idioms = [Self::as_rotation, Self::as_packed_halves, Self::as_long_shift];
        if let Some(id) = idioms.iter().find_map(|idiom| idiom(self, inst)) {
            return Some(id);
        }
        let args = self.values(&inst.args);
        match inst.op {
            Op::Unary(Unary::Clz) => {
                let ty = self.out.scalar(to);
                let operands = [self.out.word(31), self.extended(Glsl::FindUMsb, ty, &args)];
                return Some(self.emit_scalar(Spv::ISub, to, &operands));
            }
            Op::Binary(op @ (Binary::UMulHi | Binary::SMulHi)) => {
                let half = self.out.scalar(to);
                let pair = self.out.shared(Spv::TypeStruct, None, &[half, half]);
                let product = self.emit(
                    if op == Binary::UMulHi { Spv::UMulExtended } else { Spv::SMulExtended },
                    pair,
                    &args,
                );
                return Some(self.emit(Spv::CompositeExtract, half, &[product, 1]));
            }
            Op::Cast(op @ (Cast::ZExt | Cast::SExt)) if from == Type::Bool => {
                let truth = if op == Cast::ZExt { 1 } else { to.mask() };
                let operands = [args[0], self.out.constant(to, truth), self.out.constant(to, 0)];
                return Some(self.emit_scalar(Spv::Select, to, &operands));
            }
            Op::Cast(Cast::Bitcast) if !from.is_float() && !to.is_float() => return Some(args[0]),
            Op::Cast(Cast::HalfBitsToFloat) => {
                let word = if from == Type::I32 {
                    args[0]
                } else {
                    self.emit_scalar(Spv::UConvert, Type::I32, &args)
                };
                let pair = self.out.shape(Shape { ty: Type::F32, lanes: 2 });
                let both = self.emit(Spv::ExtInst, pair, &[GLSL, Glsl::UnpackHalf2x16 as Word, word]);
                return Some(self.emit_scalar(Spv::CompositeExtract, to, &[both, 0]));
            }
            _ => {}
        }
        let ty = self.out.scalar(to);
        self.operation(inst, ty, &args)
    }

    /// The one instruction that does `inst`, on `args` that may be vectors, with a result of type `ty`.
    pub fn operation(&mut self, inst: &InstData, ty: Word, args: &[Word]) -> Option<Word> {
        let [from, to] = [inst.args[0], inst.result()].map(|value| self.function.type_of(value));
        let form = match inst.op {
            Op::Unary(op) => unary(op, to),
            Op::Binary(op) => binary(op, to),
            Op::Compare(op) => Core(comparison(op)),
            Op::Cast(op) => Core(conversion(op)),
            Op::Fma => Extended(Glsl::Fma),
            Op::Select => Core(Spv::Select),
            Op::PtrAdd => Core(Spv::IAdd),
            _ => return None,
        };
        let id = match form {
            Core(op) => self.emit(op, ty, args),
            Extended(op) => self.extended(op, ty, args),
        };
        // Conversions too, or Mesa takes a round trip through a float for nothing.
        let computes = !matches!(inst.op, Op::Select | Op::Compare(_) | Op::Cast(Cast::Bitcast));
        if computes && (from.is_float() || to.is_float()) && inst.float_rules != FloatRules::Fast {
            self.out.decorate(id, Decoration::NoContraction, &[]);
        }
        Some(id)
    }

    fn extended(&mut self, op: Glsl, ty: Word, args: &[Word]) -> Word {
        self.emit(Spv::ExtInst, ty, &[&[GLSL, op as Word], args].concat())
    }
}

fn unary(op: Unary, ty: Type) -> Form {
    match op {
        Unary::Not if ty == Type::Bool => Core(Spv::LogicalNot),
        Unary::Not => Core(Spv::Not),
        Unary::Popcount => Core(Spv::BitCount),
        Unary::FNeg => Core(Spv::FNegate),
        Unary::FAbs => Extended(Glsl::FAbs),
        Unary::Floor => Extended(Glsl::Floor),
        Unary::Ceil => Extended(Glsl::Ceil),
        Unary::RoundToZero => Extended(Glsl::Trunc),
        Unary::RoundToEven => Extended(Glsl::RoundEven),
        Unary::Sqrt => Extended(Glsl::Sqrt),
        Unary::Rsqrt => Extended(Glsl::InverseSqrt),
        Unary::Exp2 => Extended(Glsl::Exp2),
        Unary::Log2 => Extended(Glsl::Log2),
        Unary::Sin => Extended(Glsl::Sin),
        Unary::Cos => Extended(Glsl::Cos),
        Unary::Clz | Unary::Rarely => unreachable!("is not one instruction"),
    }
}

fn binary(op: Binary, ty: Type) -> Form {
    match op {
        Binary::And if ty == Type::Bool => Core(Spv::LogicalAnd),
        Binary::Or if ty == Type::Bool => Core(Spv::LogicalOr),
        Binary::Xor if ty == Type::Bool => Core(Spv::LogicalNotEqual),
        Binary::Add => Core(Spv::IAdd),
        Binary::Sub => Core(Spv::ISub),
        Binary::Mul => Core(Spv::IMul),
        Binary::UDiv => Core(Spv::UDiv),
        Binary::SDiv => Core(Spv::SDiv),
        Binary::URem => Core(Spv::UMod),
        Binary::And => Core(Spv::BitwiseAnd),
        Binary::Or => Core(Spv::BitwiseOr),
        Binary::Xor => Core(Spv::BitwiseXor),
        Binary::Shl => Core(Spv::ShiftLeftLogical),
        Binary::LShr => Core(Spv::ShiftRightLogical),
        Binary::AShr => Core(Spv::ShiftRightArithmetic),
        Binary::UMin => Extended(Glsl::UMin),
        Binary::UMax => Extended(Glsl::UMax),
        Binary::SMin => Extended(Glsl::SMin),
        Binary::SMax => Extended(Glsl::SMax),
        Binary::FAdd => Core(Spv::FAdd),
        Binary::FSub => Core(Spv::FSub),
        Binary::FMul => Core(Spv::FMul),
        Binary::FDiv => Core(Spv::FDiv),
        Binary::FMin => Extended(Glsl::NMin),
        Binary::FMax => Extended(Glsl::NMax),
        Binary::SRem | Binary::UMulHi | Binary::SMulHi => unreachable!("takes several instructions"),
    }
}

fn comparison(op: Compare) -> Spv {
    match op {
        Compare::Eq => Spv::IEqual,
        Compare::Ne => Spv::INotEqual,
        Compare::ULt => Spv::ULessThan,
        Compare::ULe => Spv::ULessThanEqual,
        Compare::SLt => Spv::SLessThan,
        Compare::SLe => Spv::SLessThanEqual,
        Compare::FEq => Spv::FOrdEqual,
        Compare::FNe => Spv::FUnordNotEqual,
        Compare::FLt => Spv::FOrdLessThan,
        Compare::FLe => Spv::FOrdLessThanEqual,
    }
}

fn conversion(op: Cast) -> Spv {
    match op {
        Cast::Trunc | Cast::ZExt => Spv::UConvert,
        Cast::SExt => Spv::SConvert,
        Cast::FloatResize => Spv::FConvert,
        Cast::SToF => Spv::ConvertSToF,
        Cast::UToF => Spv::ConvertUToF,
        Cast::FToS => Spv::ConvertFToS,
        Cast::FToU => Spv::ConvertFToU,
        Cast::Bitcast => Spv::Bitcast,
        Cast::HalfBitsToFloat => unreachable!("takes several instructions"),
    }
}
