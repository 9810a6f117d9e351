//! A shader that copies words.
//!
//! A GPU takes longer to hand over to its copy engine than to copy a few kilobytes, so a stream that often reads small
//! results back does that with this shader.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{self, BuiltIn, Decoration, StorageClass};

use crate::buffer::PADDING;
use crate::{
    Descriptor, DescriptorKind, Error, Pipeline, PipelineSource, Recorder, Result, Span, Stream, Use,
};

const GROUP_WORDS: u32 = 256;
const MAX_BYTES: u64 = 64 << 10;
/// The shader is worth building once this many copies have gone without it.
const WORTHWHILE_COPIES: usize = 32;

#[derive(Default)]
pub(crate) struct Copier {
    pipeline: OnceLock<Arc<Pipeline>>,
    missed: AtomicUsize,
}

impl Stream {
    /// True once, when small downloads have become frequent enough for [`Stream::build_copier`].
    pub fn wants_copier(&self) -> bool {
        let claim = |missed| (WORTHWHILE_COPIES..usize::MAX).contains(&missed).then_some(usize::MAX);
        self.copier.missed.fetch_update(Relaxed, Relaxed, claim).is_ok()
    }

    /// Makes small downloads faster from now on. It takes milliseconds.
    pub fn build_copier(&self) -> Result<()> {
        let source = PipelineSource {
            spirv: &shader().map_err(|error| Error::Driver(error.to_string()))?,
            entry_point: "copy",
            bindings: &[DescriptorKind::StorageBuffer; 2],
            push_constant_bytes: 0,
            constants: &[],
            cache: None,
        };
        // SAFETY: the shader needs no feature, and has these two bindings.
        let (pipeline, _) = unsafe { Pipeline::new(self.device(), &source) }?;
        self.copier.pipeline.get_or_init(|| pipeline);
        Ok(())
    }
}

impl Recorder<'_> {
    /// Copies to staging bytes that the open batch owns, if the shader can, and tells whether it did.
    pub(crate) fn copy_by_shader(&mut self, from: Span, to: Span) -> Result<bool> {
        let (Copier { pipeline, missed }, info) = (&self.stream.copier, self.stream.device().info());
        if info.unified_memory
            || from.size > MAX_BYTES
            || !from.offset.is_multiple_of(info.buffer_alignment as u64)
        {
            return Ok(false);
        }
        let Some(pipeline) = pipeline.get() else {
            let _ = missed.fetch_update(Relaxed, Relaxed, |missed| missed.checked_add(1));
            return Ok(false);
        };
        let groups = [(from.size.next_multiple_of(PADDING) as u32 / 4).div_ceil(GROUP_WORDS), 1, 1];
        // SAFETY: the shader stays inside two descriptors of one size, whose padding both buffers have.
        unsafe {
            self.dispatch(
                pipeline,
                &[from, to].map(Descriptor::buffer),
                &[],
                &[Use::Buffer(from.buffer, false)],
                groups,
            )
        }?;
        Ok(true)
    }
}

/// `if (id < to.length()) to[id] = from[id];`
fn shader() -> Result<Vec<u32>, rspirv::dr::Error> {
    let mut b = Builder::new();
    b.set_version(1, 3);
    b.capability(spirv::Capability::Shader);
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let (void, flag, word) = (b.type_void(), b.type_bool(), b.type_int(32, 0));
    let (ids, words) = (b.type_vector(word, 3), b.type_runtime_array(word));
    let block = b.type_struct([words]);
    b.decorate(words, Decoration::ArrayStride, [Operand::LiteralBit32(4)]);
    b.decorate(block, Decoration::Block, []);
    b.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
    let [block_pointer, word_pointer] =
        [block, word].map(|ty| b.type_pointer(None, StorageClass::StorageBuffer, ty));
    let [from, to] = [0, 1].map(|binding| {
        let buffer = b.variable(block_pointer, None, StorageClass::StorageBuffer, None);
        b.decorate(buffer, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
        b.decorate(buffer, Decoration::Binding, [Operand::LiteralBit32(binding)]);
        buffer
    });
    b.decorate(from, Decoration::NonWritable, []);
    let ids_pointer = b.type_pointer(None, StorageClass::Input, ids);
    let global_id = b.variable(ids_pointer, None, StorageClass::Input, None);
    b.decorate(global_id, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::GlobalInvocationId)]);
    let (zero, signature) = (b.constant_bit32(word, 0), b.type_function(void, []));

    let function = b.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
    let (copy, done) = (b.id(), b.id());
    b.begin_block(None)?;
    let all_ids = b.load(ids, None, global_id, None, [])?;
    let (id, length) = (b.composite_extract(word, None, all_ids, [0])?, b.array_length(word, None, to, 0)?);
    let inside = b.u_less_than(flag, None, id, length)?;
    b.selection_merge(done, spirv::SelectionControl::NONE)?;
    b.branch_conditional(inside, copy, done, [])?;
    b.begin_block(Some(copy))?;
    let [source, target] = [from, to].map(|buffer| b.access_chain(word_pointer, None, buffer, [zero, id]));
    let value = b.load(word, None, source?, None, [])?;
    b.store(target?, value, None, [])?;
    b.branch(done)?;
    b.begin_block(Some(done))?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(spirv::ExecutionModel::GLCompute, function, "copy", [global_id]);
    b.execution_mode(function, spirv::ExecutionMode::LocalSize, [GROUP_WORDS, 1, 1]);
    Ok(b.module().assemble())
}
