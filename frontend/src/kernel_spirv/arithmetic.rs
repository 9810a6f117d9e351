//! The instructions that amount to C's operators and conversions.

use clport_ir::Numeric;
use rspirv::spirv::{Decoration, Op, Word};

use super::binary::Instruction;
use super::declaration::address_space;
use super::{Translated, Translator, spell};
use crate::types::same_size;

pub const UNSUPPORTED: &str = "this instruction is not supported here";

/// One lane's result. `$N` is that lane of operand N, and `#N` the same as a signed integer.
fn lane_formula(op: Op) -> Option<&'static str> {
    use Op::*;
    Some(match op {
        SNegate | FNegate => "-$0",
        Not => "~$0",
        IAdd | FAdd => "$0 + $1",
        ISub | FSub => "$0 - $1",
        IMul | FMul | VectorTimesScalar => "$0 * $1",
        UDiv | FDiv => "$0 / $1",
        SDiv => "#0 / #1",
        UMod => "$0 % $1",
        SRem => "#0 % #1",
        SMod => "#0 % #1 + (#0 % #1 != 0 & (#0 ^ #1) < 0) * #1",
        FRem => "fmod($0, $1)",
        FMod => "copysign(fmod($0, $1) + (fmod($0, $1) != 0 & signbit($0) != signbit($1) ? $1 : 0), $1)",
        ShiftLeftLogical => "$0 << $1",
        ShiftRightLogical => "$0 >> $1",
        ShiftRightArithmetic => "#0 >> $1",
        BitwiseAnd | LogicalAnd => "$0 & $1",
        BitwiseOr | LogicalOr => "$0 | $1",
        BitwiseXor => "$0 ^ $1",
        BitCount => "popcount($0)",
        LogicalNot => "!$0",
        IEqual | FOrdEqual | LogicalEqual => "$0 == $1",
        INotEqual | FUnordNotEqual | LogicalNotEqual => "$0 != $1",
        ULessThan | FOrdLessThan => "$0 < $1",
        ULessThanEqual | FOrdLessThanEqual => "$0 <= $1",
        UGreaterThan | FOrdGreaterThan => "$0 > $1",
        UGreaterThanEqual | FOrdGreaterThanEqual => "$0 >= $1",
        SLessThan => "#0 < #1",
        SLessThanEqual => "#0 <= #1",
        SGreaterThan => "#0 > #1",
        SGreaterThanEqual => "#0 >= #1",
        FOrdNotEqual | LessOrGreater => "$0 < $1 | $0 > $1",
        FUnordEqual => "!($0 < $1 | $0 > $1)",
        FUnordLessThan => "!($0 >= $1)",
        FUnordLessThanEqual => "!($0 > $1)",
        FUnordGreaterThan => "!($0 <= $1)",
        FUnordGreaterThanEqual => "!($0 < $1)",
        IsNan => "isnan($0)",
        IsInf => "isinf($0)",
        IsFinite => "isfinite($0)",
        IsNormal => "isnormal($0)",
        SignBitSet => "signbit($0)",
        Ordered => "isordered($0, $1)",
        Unordered => "isunordered($0, $1)",
        _ => return None,
    })
}

/// The two members of the struct that the instruction gives.
fn pair_formulas(op: Op) -> Option<[&'static str; 2]> {
    Some(match op {
        Op::IAddCarry => ["$0 + $1", "hadd($0, $1) >> 8 * sizeof $0 - 1"],
        Op::ISubBorrow => ["$0 - $1", "$0 < $1"],
        Op::UMulExtended => ["$0 * $1", "mul_hi($0, $1)"],
        Op::SMulExtended => ["$0 * $1", "mul_hi(#0, #1)"],
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn expression(&self, inst: &Instruction) -> Translated<String> {
        let ty = inst.result_type;
        let operand = |index: usize| self.value(*inst.operands.get(index).ok_or("an operand is missing")?);
        Ok(match inst.op {
            op if let Some(formula) = lane_formula(op) => self.by_lane(ty, formula, inst.operands)?,
            op if let Some(formulas) = pair_formulas(op) => {
                let [member] = self.definition(ty)?.first()?;
                let [low, high] = formulas.map(|formula| self.by_lane(member, formula, inst.operands));
                format!("(t{ty}){{ {}, {} }}", low?, high?)
            }
            Op::Select if self.numeric(ty).is_ok() => self.by_lane(ty, "$0 ? $1 : $2", inst.operands)?,
            Op::Select => format!("{} ? {} : {}", operand(0)?, operand(1)?, operand(2)?),
            Op::Any => format!("any({} != 0)", operand(0)?),
            Op::All => format!("all({} != 0)", operand(0)?),
            Op::SizeOf => format!("sizeof *{}", operand(0)?),
            Op::Undef => self.zero(ty)?,
            Op::CopyObject | Op::ExpectKHR => operand(0)?,
            Op::CompositeConstruct | Op::SampledImage => self.composite(ty, inst.operands)?,
            Op::Image => operand(0)? + ".m0",
            Op::CompositeExtract => {
                let ([whole], indices) = inst.take()?;
                operand(0)? + &self.path(self.type_of(whole)?, indices, false)?
            }
            Op::VectorExtractDynamic => format!("{}[{} % vec_step({0})]", operand(0)?, operand(1)?),
            Op::VectorInsertDynamic => self.by_lane(ty, "$2 == @ ? $1 : $0", inst.operands)?,
            Op::VectorShuffle => self.shuffle(inst)?,
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(inst)?
            }
            Op::ConvertPtrToU | Op::ConvertUToPtr | Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                format!("(t{ty}){}", operand(0)?)
            }
            Op::GenericCastToPtrExplicit => {
                format!("to_{}({})", address_space(inst.first::<2>()?[1])?, operand(0)?)
            }
            // OpenCL's fence flags, moved to where SPIR-V has them.
            Op::GenericPtrMemSemantics => format!("get_fence({}) << 8", operand(0)?),
            Op::PtrEqual => format!("{} == {}", operand(0)?, operand(1)?),
            Op::PtrNotEqual => format!("{} != {}", operand(0)?, operand(1)?),
            Op::PtrDiff => format!("{} - {}", operand(0)?, operand(1)?),
            Op::Bitcast => match (self.numeric(self.type_of(inst.first::<1>()?[0])?), self.numeric(ty)) {
                (_, Ok(to)) => format!("as_{}({})", spell(to), operand(0)?),
                (Ok(_), _) => format!("(t{ty})as_ulong({})", operand(0)?),
                _ => format!("(t{ty}){}", operand(0)?),
            },
            Op::UConvert | Op::FConvert | Op::ConvertFToU | Op::ConvertUToF => {
                self.conversion(inst, false, false)?
            }
            Op::ConvertSToF | Op::SatConvertSToU => self.conversion(inst, true, false)?,
            Op::ConvertFToS | Op::SatConvertUToS => self.conversion(inst, false, true)?,
            Op::SConvert => self.conversion(inst, true, true)?,
            Op::FunctionCall => self.call(inst)?,
            _ => self.builtin(inst)?,
        })
    }

    /// A value of type `ty` whose lanes follow `formula`, in which `@` is the lane's number.
    fn by_lane(&self, ty: Word, formula: &str, operands: &[Word]) -> Translated<String> {
        let mut lanes = Vec::new();
        for lane in 0..self.numeric(ty)?.lanes {
            let (mut text, mut chars) = (String::new(), formula.chars());
            while let Some(c) = chars.next() {
                match c {
                    '@' => text += &lane.to_string(),
                    '$' | '#' => {
                        let operand =
                            chars.next().and_then(|digit| operands.get(digit.to_digit(10)? as usize));
                        text +=
                            &self.lane(*operand.ok_or("an operand is missing")?, lane.into(), c == '#')?;
                    }
                    _ => text.push(c),
                }
            }
            lanes.push(text);
        }
        Ok(format!("(t{ty})({})", lanes.join(", ")))
    }

    /// One lane of a vector, or a scalar itself.
    fn lane(&self, id: Word, lane: u32, signed: bool) -> Translated<String> {
        let Numeric { scalar, lanes } = self.numeric(self.type_of(id)?)?;
        let text = self.value(id)? + &if lanes > 1 { format!(".s{lane:x}") } else { String::new() };
        Ok(if signed { format!("({}){text}", same_size(scalar, true)) } else { text })
    }

    fn shuffle(&self, inst: &Instruction) -> Translated<String> {
        let ([first, second], components) = inst.take()?;
        let count = u32::from(self.numeric(self.type_of(first)?)?.lanes);
        let pick = |&component: &Word| match component.checked_sub(count) {
            _ if component == Word::MAX => Ok("0".to_owned()),
            Some(lane) => self.lane(second, lane, false),
            None => self.lane(first, component, false),
        };
        let lanes = components.iter().map(pick).collect::<Translated<Vec<_>>>()?;
        Ok(format!("(t{})({})", inst.result_type, lanes.join(", ")))
    }

    /// A value with its integers, or those that it points to, read as signed.
    pub(super) fn signed(&self, id: Word) -> Translated<String> {
        let (ty, value) = (self.type_of(id)?, self.value(id)?);
        Ok(match self.pointer(ty) {
            Ok((space, pointee)) => {
                format!("({space} {} *){value}", spell(as_signed(self.numeric(pointee)?)))
            }
            Err(_) => format!("as_{}({value})", spell(as_signed(self.numeric(ty)?))),
        })
    }

    fn conversion(&self, inst: &Instruction, from_signed: bool, to_signed: bool) -> Translated<String> {
        let ([from], to) = (inst.first()?, self.numeric(inst.result_type)?);
        let saturates = matches!(inst.op, Op::SatConvertSToU | Op::SatConvertUToS)
            || self.decoration(inst.result, Decoration::SaturatedConversion).is_some();
        let rounding =
            self.decoration(inst.result, Decoration::FPRoundingMode).map_or(Ok(""), rounding_suffix)?;
        let value = if from_signed { self.signed(from)? } else { self.value(from)? };
        let (target, saturation) =
            (spell(if to_signed { as_signed(to) } else { to }), if saturates { "_sat" } else { "" });
        if to.lanes == 1 && !saturates && rounding.is_empty() && to.scalar != clport_ir::Scalar::Half {
            // Unlike a call, a cast is a constant expression.
            return Ok(format!("(t{})({target}){value}", inst.result_type));
        }
        Ok(format!("as_{}(convert_{target}{saturation}{rounding}({value}))", spell(to)))
    }
}

fn as_signed(numeric: Numeric) -> Numeric {
    if numeric.scalar.ir_type().is_float() { numeric } else { crate::types::mask_of(numeric) }
}

/// For the `FPRoundingMode` that `operands` start with.
pub fn rounding_suffix(operands: &[Word]) -> Translated<&'static str> {
    let suffix = operands.first().and_then(|&mode| ["_rte", "_rtz", "_rtp", "_rtn"].get(mode as usize));
    Ok(suffix.ok_or("the rounding mode is unknown")?)
}
