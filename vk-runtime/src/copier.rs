//! A shader that copies a box between buffers.
//!
//! A GPU's copy engine suits long runs across the bus. It is slow to hand over to, pays for every row, and falls far
//! short of the speed of the device's memory. Once a stream has lost enough time that way, it uses this shader.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{self, BuiltIn, Capability, Decoration, MemoryAccess, StorageClass, Word};

use crate::{Buffer, Dispatcher, Error, Pipeline, PipelineSource, Pitched, Recorder, Result, Stream, Use};

const GROUP_ITEMS: u32 = 256;
/// What one work-item copies: the first of these that every address is a multiple of.
const ELEMENT_BYTES: [u32; 3] = [16, 4, 1];
/// The address, row pitch and slice pitch of the source and of the target, then the width, height and count of elements.
const PARAMETERS: usize = 9;

/// What the copy engine loses on each run of bytes, and the bytes on which it loses a nanosecond within the device.
const LOST_NS_PER_RUN: u64 = 2000;
const BYTES_PER_LOST_NS: u64 = 500;
const WORTHWHILE_NS: u64 = 100_000;
/// Across the bus, the copy engine is the better for runs longer than this.
const LONG_RUN_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub(crate) struct Copier {
    pipelines: OnceLock<Vec<Arc<Pipeline>>>,
    /// `u64::MAX` once the pipelines have been asked for.
    lost_ns: AtomicU64,
}

impl Stream {
    /// True once, when it has become worth calling [`Stream::build_copier`].
    pub fn wants_copier(&self) -> bool {
        let claim = |lost| (WORTHWHILE_NS..u64::MAX).contains(&lost).then_some(u64::MAX);
        self.copier.lost_ns.fetch_update(Relaxed, Relaxed, claim).is_ok()
    }

    /// Makes copies, fills and small downloads faster from now on. It takes milliseconds.
    pub fn build_copier(&self) -> Result<()> {
        let build = |&element_bytes| {
            let source = PipelineSource {
                spirv: &shader(element_bytes).map_err(|error| Error::Driver(error.to_string()))?,
                entry_point: "copy",
                bindings: &[],
                push_constant_bytes: size_of::<[u64; PARAMETERS]>() as u32,
                constants: &[],
                cache: None,
            };
            // SAFETY: the shader needs only features that every device has, and only these constants.
            Ok(unsafe { Pipeline::new(self.device(), &source) }?.0)
        };
        let pipelines = ELEMENT_BYTES.iter().map(build).collect::<Result<_>>()?;
        self.copier.pipelines.get_or_init(|| pipelines);
        Ok(())
    }
}

impl Recorder<'_> {
    /// Copies a box that would take the copy engine `runs` runs, if the shader is ready and the better choice, and tells
    /// whether it did. The pitches are taken as they are, so a source's of 0 repeats its row.
    pub(crate) fn copy_by_shader(
        &mut self,
        sides: [(&Arc<Buffer>, Pitched); 2],
        extent: [usize; 3],
        runs: usize,
        uses: &[Use],
    ) -> Result<bool> {
        let (Copier { pipelines, lost_ns }, device) = (&self.stream.copier, self.stream.device());
        let (size, runs) = (extent.iter().product::<usize>() as u64, runs as u64);
        let crosses_bus = sides.iter().any(|(buffer, _)| buffer.host_pointer().is_some());
        if device.info().unified_memory || crosses_bus && size / runs > LONG_RUN_BYTES {
            return Ok(false);
        }
        let Some(pipelines) = pipelines.get() else {
            let lost = runs * LOST_NS_PER_RUN + size / BYTES_PER_LOST_NS;
            let _ = lost_ns.fetch_update(Relaxed, Relaxed, |sum| sum.checked_add(lost));
            return Ok(false);
        };

        let [from, to] = sides.map(|(buffer, Pitched { offset, row_pitch, slice_pitch })| {
            [buffer.whole().address() + offset as u64, row_pitch as u64, slice_pitch as u64]
        });
        let bits = from.iter().chain(&to).fold(extent[0] as u64, |bits, value| bits | value);
        let choice = ELEMENT_BYTES.iter().take_while(|&&bytes| !bits.is_multiple_of(bytes.into())).count();
        let element = u64::from(ELEMENT_BYTES[choice]);
        let groups = (size / element).div_ceil(GROUP_ITEMS.into());
        if groups > device.capabilities().max_groups[0].min(u32::MAX / GROUP_ITEMS).into() {
            return Ok(false);
        }
        let parameters = [from, to, [extent[0] as u64 / element, extent[1] as u64, size / element]];
        let bytes = parameters.map(|three| three.map(u64::to_ne_bytes));
        // SAFETY: the shader stays inside the two boxes, at addresses that are aligned for its element.
        unsafe {
            self.dispatch(
                &pipelines[choice],
                &[],
                bytes.as_flattened().as_flattened(),
                uses,
                [groups as u32, 1, 1],
            )
        }?;
        Ok(true)
    }
}

/// The types and variables of the shader.
struct Declarations {
    word: Word,
    long: Word,
    element: Word,
    element_pointer: Word,
    parameter_pointer: Word,
    parameters: Word,
    ids: Word,
    global_id: Word,
}

fn declare(b: &mut Builder, element_bytes: u32) -> Declarations {
    b.set_version(1, 5);
    use Capability::{Int64, PhysicalStorageBufferAddresses, Shader, StorageBuffer8BitAccess};
    [Shader, Int64, PhysicalStorageBufferAddresses, StorageBuffer8BitAccess]
        .into_iter()
        .for_each(|it| b.capability(it));
    b.memory_model(spirv::AddressingModel::PhysicalStorageBuffer64, spirv::MemoryModel::GLSL450);
    let (word, long) = (b.type_int(32, 0), b.type_int(64, 0));
    let element = if element_bytes > 4 {
        b.type_vector(word, element_bytes / 4)
    } else {
        b.type_int(element_bytes * 8, 0)
    };
    let block = b.type_struct([long; PARAMETERS]);
    b.decorate(block, Decoration::Block, []);
    for member in 0..PARAMETERS as u32 {
        b.member_decorate(block, member, Decoration::Offset, [Operand::LiteralBit32(member * 8)]);
    }
    let ids = b.type_vector(word, 3);
    let [parameters, global_id] =
        [(StorageClass::PushConstant, block), (StorageClass::Input, ids)].map(|(class, ty)| {
            let pointer = b.type_pointer(None, class, ty);
            b.variable(pointer, None, class, None)
        });
    b.decorate(global_id, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::GlobalInvocationId)]);
    let element_pointer = b.type_pointer(None, StorageClass::PhysicalStorageBuffer, element);
    let parameter_pointer = b.type_pointer(None, StorageClass::PushConstant, long);
    Declarations { word, long, element, element_pointer, parameter_pointer, parameters, ids, global_id }
}

/// Work-item `id` copies the element `[id % width, id / width % height, id / width / height]`.
fn shader(element_bytes: u32) -> Result<Vec<u32>, rspirv::dr::Error> {
    let mut b = Builder::new();
    let Declarations { word, long, element, element_pointer, parameter_pointer, parameters, ids, global_id } =
        declare(&mut b, element_bytes);
    let (void, flag, step) = (b.type_void(), b.type_bool(), b.constant_bit64(long, element_bytes.into()));
    let members: [_; PARAMETERS] = std::array::from_fn(|member| b.constant_bit32(word, member as u32));
    let signature = b.type_function(void, []);

    let function = b.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
    let (copy, done) = (b.id(), b.id());
    b.begin_block(None)?;
    let mut given = members;
    for value in &mut given {
        let pointer = b.access_chain(parameter_pointer, None, parameters, [*value])?;
        *value = b.load(long, None, pointer, None, [])?;
    }
    let [width, height, count] = [6, 7, 8].map(|index| b.u_convert(word, None, given[index]));
    let (width, height, all_ids) = (width?, height?, b.load(ids, None, global_id, None, [])?);
    let id = b.composite_extract(word, None, all_ids, [0])?;
    let inside = b.u_less_than(flag, None, id, count?)?;
    b.selection_merge(done, spirv::SelectionControl::NONE)?;
    b.branch_conditional(inside, copy, done, [])?;

    b.begin_block(Some(copy))?;
    let row = b.u_div(word, None, id, width)?;
    let place = [
        b.u_mod(word, None, id, width)?,
        b.u_mod(word, None, row, height)?,
        b.u_div(word, None, row, height)?,
    ];
    let [source, target] = [&given[..3], &given[3..]].map(|side| {
        let address =
            place.into_iter().zip([step, side[1], side[2]]).try_fold(side[0], |sum, (index, pitch)| {
                let index = b.u_convert(long, None, index)?;
                let bytes = b.i_mul(long, None, index, pitch)?;
                b.i_add(long, None, sum, bytes)
            });
        b.convert_u_to_ptr(element_pointer, None, address?)
    });
    let (aligned, alignment) = (Some(MemoryAccess::ALIGNED), || [Operand::LiteralBit32(element_bytes)]);
    let value = b.load(element, None, source?, aligned, alignment())?;
    b.store(target?, value, aligned, alignment())?;
    b.branch(done)?;

    b.begin_block(Some(done))?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(spirv::ExecutionModel::GLCompute, function, "copy", [parameters, global_id]);
    b.execution_mode(function, spirv::ExecutionMode::LocalSize, [GROUP_ITEMS, 1, 1]);
    Ok(b.module().assemble())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Adapter, HostBox, Location, Memory, Span};

    const SIZE: usize = 8192;

    /// The contents of a zeroed buffer after `record` has used the shader on it and on one that counts.
    fn copied(
        stream: &Stream,
        record: impl FnOnce(&mut Recorder, &Arc<Buffer>, &Arc<Buffer>) -> Result<()>,
    ) -> Vec<u8> {
        let (mut counting, mut result): (Vec<u8>, _) =
            ((0..SIZE).map(|at| (at % 251) as u8).collect(), vec![0; SIZE]);
        let [from, to] = [(); 2].map(|()| Buffer::new(stream.device(), SIZE as u64, Memory::Device).unwrap());
        let [source, target] =
            [&mut counting, &mut result].map(|it| HostBox { base: it.as_mut_ptr(), layout: Pitched::at(0) });
        let whole = |buffer| Location::Buffer(buffer, Pitched::at(0));
        // SAFETY: every side has `SIZE` bytes, and the vectors outlive the wait.
        unsafe {
            stream.upload(source, whole(&from), [SIZE, 1, 1]).unwrap();
            stream.upload(target, whole(&to), [SIZE, 1, 1]).unwrap();
            record(&mut stream.record(), &from, &to).unwrap();
            stream.download(whole(&to), target, [SIZE, 1, 1], false).unwrap();
        }
        stream.wait(stream.ticket()).unwrap();
        result
    }

    #[test]
    fn the_shader_agrees_with_the_copy_engine_at_every_width() {
        let mut adapter = Adapter::all().unwrap().remove(0);
        adapter.info.unified_memory = false;
        let [engine, shader] = [(); 2].map(|()| Stream::open(&adapter).unwrap());
        shader.build_copier().unwrap();
        for unit in [1, 4, 16] {
            let layout = |offset: usize, row: usize| Pitched {
                offset: offset * unit,
                row_pitch: row * unit,
                slice_pitch: row * 7 * unit,
            };
            let [expected, found] = [&engine, &shader].map(|stream| {
                copied(stream, |recorder, from, to| {
                    recorder.copy(
                        Location::Buffer(from, layout(3, 9)),
                        Location::Buffer(to, layout(1, 11)),
                        [5 * unit, 6, 3],
                    )?;
                    let pattern: Vec<_> = (1..=3 * unit as u8).collect();
                    recorder.fill(
                        Span { buffer: to, offset: 301 * unit as u64, size: 150 * unit as u64 },
                        &pattern,
                    )
                })
            });
            assert_eq!((found[unit], found[301 * unit]), (3 * unit as u8, 1));
            assert_eq!(found, expected);
        }
        assert!(engine.wants_copier() && !engine.wants_copier());
    }
}
