//! Writes sub-group operations.

use clport_ir::{Binary, InstData, Scope, SubGroupOp, Type};
use rspirv::spirv::{Capability, GroupOperation, Op as Spv, Word};

use super::body::BodyWriter;
use crate::memory::Shape;

impl BodyWriter<'_, '_> {
    pub fn sub_group(&mut self, op: SubGroupOp, inst: &InstData) {
        let ty = self.function.type_of(inst.result());
        let arithmetic =
            |op, kind| (combining(op, ty), Capability::GroupNonUniformArithmetic, Some(kind as Word));
        let (op, capability, kind) = match op {
            SubGroupOp::Shuffle => (Spv::GroupNonUniformShuffle, Capability::GroupNonUniformShuffle, None),
            SubGroupOp::Ballot => (Spv::GroupNonUniformBallot, Capability::GroupNonUniformBallot, None),
            SubGroupOp::Reduce(op) => arithmetic(op, GroupOperation::Reduce),
            SubGroupOp::InclusiveScan(op) => arithmetic(op, GroupOperation::InclusiveScan),
            SubGroupOp::ExclusiveScan(op) => arithmetic(op, GroupOperation::ExclusiveScan),
        };
        self.out.require(capability);
        let operands: Vec<_> =
            [self.scope(Scope::SubGroup)].into_iter().chain(kind).chain(self.values(&inst.args)).collect();
        let ty = self.out.shape(Shape { ty, lanes: inst.results().len() as u32 });
        let results = self.emit(op, ty, &operands);
        self.define_members(inst, results);
    }
}

fn combining(op: Binary, ty: Type) -> Spv {
    match op {
        Binary::And if ty == Type::Bool => Spv::GroupNonUniformLogicalAnd,
        Binary::Or if ty == Type::Bool => Spv::GroupNonUniformLogicalOr,
        Binary::Xor if ty == Type::Bool => Spv::GroupNonUniformLogicalXor,
        Binary::And => Spv::GroupNonUniformBitwiseAnd,
        Binary::Or => Spv::GroupNonUniformBitwiseOr,
        Binary::Xor => Spv::GroupNonUniformBitwiseXor,
        Binary::Add => Spv::GroupNonUniformIAdd,
        Binary::Mul => Spv::GroupNonUniformIMul,
        Binary::UMin => Spv::GroupNonUniformUMin,
        Binary::UMax => Spv::GroupNonUniformUMax,
        Binary::SMin => Spv::GroupNonUniformSMin,
        Binary::SMax => Spv::GroupNonUniformSMax,
        Binary::FAdd => Spv::GroupNonUniformFAdd,
        Binary::FMul => Spv::GroupNonUniformFMul,
        Binary::FMin => Spv::GroupNonUniformFMin,
        Binary::FMax => Spv::GroupNonUniformFMax,
        _ => unreachable!("`{op}` cannot combine lanes"),
    }
}
