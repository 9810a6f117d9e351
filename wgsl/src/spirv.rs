//! Hands a module to naga so that none of its meaning is lost.
//!
//! naga drops the decorations and memory operands that it does not know, and takes an operation's signedness from its
//! operands' types. So only what is listed here may pass, and signed operations get signed operands.

use clport::{Error, Result};
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op as Glsl, Op, Word};

use crate::fault;

pub fn read(words: &[u32]) -> Result<naga::Module> {
    let mut module = rspirv::dr::load_words(words).map_err(fault)?;
    module.annotations.retain(|inst| !decoration(inst).is_some_and(is_needless));
    if let Some(lost) = module.annotations.iter().filter_map(decoration).find(|&found| !is_kept(found)) {
        return Err(Error::Unsupported(format!("WGSL cannot express the decoration {lost:?}")));
    }
    let code =
        module.functions.iter().flat_map(|function| &function.blocks).flat_map(|block| &block.instructions);
    if let Some(lost) = code.into_iter().find(|inst| !is_faithful(inst) && signed_parts(inst).is_none()) {
        return Err(Error::Unsupported(format!("WGSL cannot express this use of Op{}", lost.class.opname)));
    }
    let words = respelled(module).assemble();
    naga::front::spv::Frontend::new(words.into_iter(), &Default::default()).parse().map_err(fault)
}

fn decoration(inst: &Instruction) -> Option<Decoration> {
    inst.operands
        .iter()
        .find_map(|operand| if let Operand::Decoration(found) = operand { Some(*found) } else { None })
}

/// WebGPU lets no written buffer overlap another. For a target of words, the compiler hides strict results and makes
/// volatile accesses atomic, and a barrier shows a group's stores to all of the group.
fn is_needless(decoration: Decoration) -> bool {
    matches!(decoration, Decoration::Restrict | Decoration::NoContraction | Decoration::Coherent)
}

fn is_kept(decoration: Decoration) -> bool {
    use Decoration::*;
    matches!(decoration, ArrayStride | Binding | Block | BuiltIn | DescriptorSet | NonWritable | Offset)
}

fn extended(inst: &Instruction) -> Option<Glsl> {
    match inst.operands[..] {
        [_, Operand::LiteralExtInstInteger(number), ..] => Glsl::from_u32(number),
        _ => None,
    }
}

#[rustfmt::skip]
fn is_faithful(inst: &Instruction) -> bool {
    use {Glsl::*, Op::*};
    let has_memory_operand = inst.operands.iter().any(|operand| matches!(operand, Operand::MemoryAccess(_)));
    !has_memory_operand && matches!(inst.class.opcode,
        Variable | AccessChain | Load | Store | CompositeExtract | Bitcast | Select
        | SelectionMerge | LoopMerge | Branch | BranchConditional | Return | ControlBarrier
        | IAdd | ISub | IMul | UDiv | UMod | Not | BitwiseAnd | BitwiseOr | BitwiseXor | BitCount
        | ShiftLeftLogical | ShiftRightLogical | IEqual | INotEqual | ULessThan | ULessThanEqual
        | LogicalNot | LogicalAnd | LogicalOr | LogicalNotEqual | ConvertUToF | ConvertFToU
        | FAdd | FSub | FMul | FDiv | FNegate | FOrdEqual | FUnordNotEqual | FOrdLessThan | FOrdLessThanEqual
        | AtomicLoad | AtomicExchange | AtomicCompareExchange | AtomicIAdd | AtomicISub
        | AtomicAnd | AtomicOr | AtomicXor | AtomicUMin | AtomicUMax)
    || matches!(extended(inst), Some(
        FAbs | Floor | Ceil | Trunc | RoundEven | Sqrt | InverseSqrt | Exp2 | Log2 | Sin | Cos | Fma
        | NMin | NMax | UMin | UMax | FindUMsb | UnpackHalf2x16))
}

/// The operands that are signed integers, and whether the result is one.
fn signed_parts(inst: &Instruction) -> Option<(std::ops::Range<usize>, bool)> {
    match (inst.class.opcode, extended(inst)) {
        (Op::SDiv, _) => Some((0..2, true)),
        (Op::ShiftRightArithmetic, _) => Some((0..1, true)),
        (Op::SLessThan | Op::SLessThanEqual, _) => Some((0..2, false)),
        (Op::ConvertSToF, _) => Some((0..1, false)),
        (Op::ConvertFToS, _) => Some((0..0, true)),
        (_, Some(Glsl::SMin | Glsl::SMax)) => Some((2..4, true)),
        _ => None,
    }
}

/// Besides the signed operations, this spells "not equal" as the opposite of "equal", which holds for a NaN too.
fn respelled(mut module: Module) -> Module {
    let mut functions = std::mem::take(&mut module.functions);
    let mut builder = Builder::new_from_module(module);
    let signed = builder.type_int(32, 1);
    let cast = |ty, id: Word, from| Instruction::new(Op::Bitcast, ty, Some(id), vec![from]);
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut inst in std::mem::take(&mut block.instructions) {
            let (operands, has_signed_result) = signed_parts(&inst).unwrap_or_default();
            for operand in &mut inst.operands[operands] {
                let id = builder.id();
                block.instructions.push(cast(
                    Some(signed),
                    id,
                    std::mem::replace(operand, Operand::IdRef(id)),
                ));
            }
            let back = inst.result_id.filter(|_| has_signed_result).map(|result| {
                let id = *inst.result_id.insert(builder.id());
                cast(inst.result_type.replace(signed), result, Operand::IdRef(id))
            });
            let opposite = inst.result_id.filter(|_| inst.class.opcode == Op::FUnordNotEqual).map(|result| {
                let (ty, id) = (inst.result_type, builder.id());
                inst = Instruction::new(Op::FOrdEqual, ty, Some(id), std::mem::take(&mut inst.operands));
                Instruction::new(Op::LogicalNot, ty, Some(result), vec![Operand::IdRef(id)])
            });
            block.instructions.extend([inst].into_iter().chain(back).chain(opposite));
        }
    }
    Module { functions, ..builder.module() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_naga_would_drop_is_refused() {
        let refusal =
            |source| super::read(&clport::export(source, "").unwrap().spirv).unwrap_err().to_string();
        let overlapping = "__attribute__((reqd_work_group_size(1, 1, 1))) kernel void k(global int *a, global int *b) { *a = *b; }";
        assert_eq!(refusal(overlapping), "WGSL cannot express the decoration Aliased");
        let volatile = "__attribute__((reqd_work_group_size(1, 1, 1))) kernel void k(volatile global int *a) { *a = 1; }";
        assert_eq!(refusal(volatile), "WGSL cannot express this use of OpStore");
    }
}
