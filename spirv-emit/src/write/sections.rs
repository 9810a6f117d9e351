//! The parts of a module, with its ids, types and constants.

use std::collections::BTreeSet;

use clport_ir::{Error, Type};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, MAGIC_NUMBER, MemoryModel, Op, StorageClass, Word,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::memory::Shape;
use crate::{GROUP_SIZE_CONSTANTS, LOCAL_POOL_CONSTANT};

const SPIRV_1_5: Word = 0x0001_0500;

/// The bound on ids that every consumer must accept.
const MOST_IDS: Word = 4_194_303;

/// The id of the GLSL.std.450 instruction set.
pub const GLSL: Word = 1;

/// Instructions in order.
#[derive(Default)]
pub struct Stream(pub Vec<Word>);

impl Stream {
    pub fn add(&mut self, op: Op, operands: &[Word]) {
        self.add_parts(op, operands, &[]);
    }

    pub fn add_parts(&mut self, op: Op, first: &[Word], rest: &[Word]) {
        let length =
            u16::try_from(first.len() + rest.len() + 1).expect("an instruction has at most 65,535 words");
        self.0.push(Word::from(length) << 16 | op as Word);
        self.0.extend_from_slice(first);
        self.0.extend_from_slice(rest);
    }
}

/// A literal string.
pub fn string(text: &str) -> Vec<Word> {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | Word::from(byte));
    let mut words: Vec<_> = text.as_bytes().chunks(4).map(word).collect();
    words.resize(text.len() / 4 + 1, 0);
    words
}

/// An instruction's opcode, result type and operands.
type Declaration = (Op, Option<Word>, SmallVec<[Word; 4]>);

#[derive(Default)]
pub struct Sections {
    last_id: Word,
    read_only_blocks: FxHashMap<Word, Word>,
    capabilities: BTreeSet<Capability>,
    pub entry_points: Stream,
    pub modes: Stream,
    names: Stream,
    annotations: Stream,
    pub globals: Stream,
    pub functions: Stream,
    shared: FxHashMap<Declaration, Word>,
    scalars: [Option<Word>; 9],
    group_size: Option<[Word; 3]>,
    pool_bytes: Option<Word>,
}

impl Sections {
    pub fn new() -> Self {
        Self { last_id: GLSL, capabilities: [Capability::Shader].into(), ..Self::default() }
    }

    pub fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
    }

    pub fn name(&mut self, id: Word, name: &str) {
        self.names.add_parts(Op::Name, &[id], &string(&name[..name.floor_char_boundary(1024)]));
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, operands: &[Word]) {
        self.annotations.add_parts(Op::Decorate, &[id, decoration as Word], operands);
    }

    pub fn decorate_member(&mut self, id: Word, member: Word, decoration: Decoration, operands: &[Word]) {
        self.annotations.add_parts(Op::MemberDecorate, &[id, member, decoration as Word], operands);
    }

    /// A new type, constant or variable, of type `ty` if it has one.
    pub fn declare(&mut self, op: Op, ty: Option<Word>, operands: &[Word]) -> Word {
        let id = self.id();
        let head: SmallVec<[Word; 2]> = ty.into_iter().chain([id]).collect();
        self.globals.add_parts(op, &head, operands);
        id
    }

    /// A type or constant that is declared once, and so must not be decorated.
    pub fn shared(&mut self, op: Op, ty: Option<Word>, operands: &[Word]) -> Word {
        let key = (op, ty, operands.into());
        if let Some(&id) = self.shared.get(&key) {
            return id;
        }
        let id = self.declare(op, ty, operands);
        self.shared.insert(key, id);
        id
    }

    pub fn void(&mut self) -> Word {
        self.shared(Op::TypeVoid, None, &[])
    }

    pub fn scalar(&mut self, ty: Type) -> Word {
        if let Some(id) = self.scalars[ty as usize] {
            return id;
        }
        self.require(match ty {
            Type::I8 => Capability::Int8,
            Type::I16 => Capability::Int16,
            Type::I64 | Type::Ptr => Capability::Int64,
            Type::F16 => Capability::Float16,
            Type::F64 => Capability::Float64,
            Type::Bool | Type::I32 | Type::F32 => Capability::Shader,
        });
        let id = match ty {
            Type::Bool => self.shared(Op::TypeBool, None, &[]),
            _ if ty.is_float() => self.shared(Op::TypeFloat, None, &[ty.bits()]),
            _ => self.shared(Op::TypeInt, None, &[ty.bits(), 0]),
        };
        *self.scalars[ty as usize].insert(id)
    }

    /// A scalar if there is one lane.
    pub fn vector(&mut self, lane: Word, lanes: u32) -> Word {
        if lanes == 1 { lane } else { self.shared(Op::TypeVector, None, &[lane, lanes]) }
    }

    pub fn shape(&mut self, shape: Shape) -> Word {
        let lane = self.scalar(shape.ty);
        self.vector(lane, shape.lanes)
    }

    pub fn pointer(&mut self, class: StorageClass, to: Word) -> Word {
        self.shared(Op::TypePointer, None, &[class as Word, to])
    }

    /// A block of one `member` that nothing writes.
    pub fn read_only_block(&mut self, member: Word) -> Word {
        if let Some(&block) = self.read_only_blocks.get(&member) {
            return block;
        }
        let block = self.declare(Op::TypeStruct, None, &[member]);
        self.decorate(block, Decoration::Block, &[]);
        self.decorate_member(block, 0, Decoration::Offset, &[0]);
        self.decorate_member(block, 0, Decoration::NonWritable, &[]);
        self.decorate_member(block, 0, Decoration::Restrict, &[]);
        self.read_only_blocks.insert(member, block);
        block
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Word {
        let id = Some(self.scalar(ty));
        match ty.bits() {
            1 => self.shared(if bits != 0 { Op::ConstantTrue } else { Op::ConstantFalse }, id, &[]),
            64 => self.shared(Op::Constant, id, &[bits as Word, (bits >> 32) as Word]),
            _ => self.shared(Op::Constant, id, &[bits as Word]),
        }
    }

    pub fn word(&mut self, value: Word) -> Word {
        self.constant(Type::I32, value.into())
    }

    fn specialization_constant(&mut self, number: u32, default: Word) -> Word {
        let ty = self.scalar(Type::I32);
        let id = self.declare(Op::SpecConstant, Some(ty), &[default]);
        self.decorate(id, Decoration::SpecId, &[number]);
        id
    }

    pub fn group_size_constants(&mut self) -> [Word; 3] {
        if let Some(sizes) = self.group_size {
            return sizes;
        }
        let sizes = GROUP_SIZE_CONSTANTS.map(|number| self.specialization_constant(number, 1));
        let ty = self.shape(Shape { ty: Type::I32, lanes: 3 });
        let all = self.declare(Op::SpecConstantComposite, Some(ty), &sizes);
        self.decorate(all, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as Word]);
        *self.group_size.insert(sizes)
    }

    pub fn pool_bytes(&mut self) -> Word {
        let id = self.pool_bytes.unwrap_or_else(|| self.specialization_constant(LOCAL_POOL_CONSTANT, 16));
        *self.pool_bytes.insert(id)
    }

    pub fn finish(mut self, strings: &[String]) -> Result<Vec<Word>, Error> {
        let mut debug = Stream::default();
        for text in strings {
            debug.add_parts(Op::String, &[self.id()], &string(text));
        }
        if self.last_id >= MOST_IDS {
            return Err(Error::Limit(format!(
                "error: the module needs more than SPIR-V's {MOST_IDS} ids; compile fewer kernels at a time"
            )));
        }
        let mut head = Stream(vec![MAGIC_NUMBER, SPIRV_1_5, 0, self.last_id + 1, 0]);
        for &capability in &self.capabilities {
            head.add(Op::Capability, &[capability as Word]);
        }
        if self.capabilities.contains(&Capability::WorkgroupMemoryExplicitLayoutKHR) {
            head.add(Op::Extension, &string("SPV_KHR_workgroup_memory_explicit_layout"));
        }
        head.add_parts(Op::ExtInstImport, &[GLSL], &string("GLSL.std.450"));
        let has_addresses = self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing =
            if has_addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        head.add(Op::MemoryModel, &[addressing as Word, MemoryModel::GLSL450 as Word]);
        let parts = [
            head,
            self.entry_points,
            self.modes,
            debug,
            self.names,
            self.annotations,
            self.globals,
            self.functions,
        ];
        Ok(parts.map(|stream| stream.0).concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_past_the_bound_on_ids_is_refused() {
        let bound = |last_id| Sections { last_id, ..Sections::new() }.finish(&[]).map(|words| words[3]);
        assert_eq!(bound(MOST_IDS - 1), Ok(MOST_IDS));
        assert!(matches!(bound(MOST_IDS), Err(Error::Limit(_))));
    }
}
