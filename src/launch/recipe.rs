//! What a launch tells the compiler.

use clport_ir::{ArgumentKind, KernelSignature};
use clport_spirv_emit::{
    ArgumentFacts, GROUP_SIZE_CONSTANTS, KernelLayout, LARGEST_INDEXED_BUFFER, LOCAL_POOL_CONSTANT,
    LaunchFacts,
};
use smallvec::SmallVec;

use super::argument::sampler_bits;
use super::{Grid, Value};
use crate::program::Code;
use crate::{Arg, Device, DeviceInfo, Error, RawBuffer, Result};

/// Sizes of local memory are rounded up to this, so that near ones share a variant.
const LOCAL_GRAIN: usize = 16;

/// All about a launch that decides its variant, but for the values of arguments. It is cheap to make and compare.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Traits {
    group: [u32; 3],
    plain_grid: bool,
    trimmed: bool,
    small_grid: bool,
    guarded: bool,
    arguments: SmallVec<[Trait; 16]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trait {
    None,
    Null,
    Buffer { overlap_group: u16, by_address: bool, fits_uniform: bool },
    Local(u32),
    Sampler(u32),
}

impl Traits {
    pub fn of(device: &Device, grid: &Grid, arguments: &[Arg], guarded: bool) -> Self {
        let largest_bound =
            device.capabilities().storage_buffer_range.min(LARGEST_INDEXED_BUFFER.into()) as usize;
        let largest_uniform = crate::target::uniform_buffer_bytes(device.info()) as usize;
        let local_grain = if device.settings().checks_accesses() { 1 } else { LOCAL_GRAIN };
        let describe = |(index, argument): (usize, &Arg)| match argument {
            Arg::Value(_) | Arg::Image(_) => Trait::None,
            Arg::Null => Trait::Null,
            Arg::Buffer(buffer) => Trait::Buffer {
                overlap_group: index as u16,
                by_address: buffer.size() > largest_bound,
                fits_uniform: buffer.size() <= largest_uniform,
            },
            &Arg::Local(bytes) => Trait::local(bytes, local_grain),
            &Arg::Sampler(sampler) => Trait::Sampler(sampler_bits(sampler)),
        };
        let mut traits = Self::new(grid, arguments.iter().enumerate().map(describe).collect(), guarded);
        traits.join_overlaps(arguments);
        traits
    }

    /// Those of a launch on disjoint buffers, with each argument's `local_bytes`.
    pub fn assumed(grid: &Grid, signature: &KernelSignature, local_bytes: &[usize]) -> Self {
        let arguments = signature.arguments.iter().enumerate().map(|(index, argument)| match argument.kind {
            ArgumentKind::Buffer { constant, .. } => {
                Trait::Buffer { overlap_group: index as u16, by_address: false, fits_uniform: constant }
            }
            ArgumentKind::Local { .. } => Trait::local(local_bytes[index], LOCAL_GRAIN),
            _ => Trait::None,
        });
        Self::new(grid, arguments.collect(), false)
    }

    fn new(grid: &Grid, arguments: SmallVec<[Trait; 16]>, guarded: bool) -> Self {
        let range = &grid.range;
        let end = |axis: usize| (range.offset[axis] + range.global[axis]).saturating_add(grid.group[axis]);
        Self {
            group: grid.group.map(|side| side as u32),
            plain_grid: range.offset == [0; 3] && grid.uniform,
            trimmed: grid.trimmed,
            small_grid: (0..3).all(|axis| end(axis) <= i32::MAX as usize),
            guarded,
            arguments,
        }
    }

    fn join_overlaps(&mut self, arguments: &[Arg]) {
        fn buffers(arguments: &[Arg]) -> impl Iterator<Item = (usize, &RawBuffer)> {
            let indexed = arguments.iter().enumerate();
            indexed.filter_map(
                |(index, argument)| {
                    if let Arg::Buffer(buffer) = argument { Some((index, buffer)) } else { None }
                },
            )
        }
        for (later, buffer) in buffers(arguments) {
            for (earlier, _) in buffers(&arguments[..later]).filter(|(_, other)| other.overlaps(buffer)) {
                let [kept, joined] =
                    [earlier, later].map(|index| self.arguments[index].overlap_group().copied());
                let members = self.arguments.iter_mut().filter_map(Trait::overlap_group);
                members
                    .filter(|group| Some(**group) == joined)
                    .for_each(|group| *group = kept.unwrap_or(*group));
            }
        }
    }

    /// The variant for these traits, and for the arguments' `values` that are given.
    pub fn recipe(&self, code: &Code, values: &[(usize, Value)]) -> Result<Recipe> {
        let facts = if !code.is_exported() {
            Some(self.facts(values))
        } else if self
            .arguments
            .iter()
            .any(|argument| matches!(argument, Trait::Buffer { by_address: true, .. }))
        {
            return Err(Error::Unsupported(
                "an exported module cannot take a buffer past the descriptor range".into(),
            ));
        } else {
            (self.guarded && code.has_compiler())
                .then(|| LaunchFacts { guarded: true, ..LaunchFacts::default() })
        };
        Ok(self.recipe_with(facts))
    }

    pub fn recipe_with(&self, facts: Option<LaunchFacts>) -> Recipe {
        let local_bytes = |argument: &Trait| if let Trait::Local(bytes) = argument { *bytes } else { 0 };
        Recipe { facts, group: self.group, local_bytes: self.arguments.iter().map(local_bytes).collect() }
    }

    pub fn facts(&self, values: &[(usize, Value)]) -> LaunchFacts {
        let fact = |argument: &Trait| match *argument {
            Trait::None => ArgumentFacts::Unknown,
            Trait::Null => ArgumentFacts::Null,
            Trait::Buffer { overlap_group, by_address, fits_uniform } => {
                ArgumentFacts::Buffer { overlap_group, by_address, fits_uniform }
            }
            Trait::Local(bytes) => ArgumentFacts::LocalBytes(bytes),
            Trait::Sampler(bits) => ArgumentFacts::Value(bits.to_le_bytes().into()),
        };
        let mut arguments: Vec<_> = self.arguments.iter().map(fact).collect();
        for (index, value) in values {
            arguments[*index] = ArgumentFacts::Value(value.bytes[..].into());
        }
        let Self { group, plain_grid, trimmed, small_grid, guarded, .. } = *self;
        LaunchFacts { group_size: Some(group), plain_grid, trimmed, small_grid, guarded, arguments }
    }
}

impl Trait {
    fn local(bytes: usize, grain: usize) -> Self {
        Self::Local(bytes.min(i32::MAX as usize).next_multiple_of(grain) as u32)
    }

    fn overlap_group(&mut self) -> Option<&mut u16> {
        if let Self::Buffer { overlap_group, .. } = self { Some(overlap_group) } else { None }
    }
}

/// Everything that one pipeline of a kernel is built from.
#[derive(Hash)]
pub(crate) struct Recipe {
    /// With `None`, the code is the exported module's.
    pub facts: Option<LaunchFacts>,
    group: [u32; 3],
    /// For each argument.
    local_bytes: Vec<u32>,
}

/// The sizes that the code leaves open.
pub(crate) struct Plan {
    pub constants: Vec<(u32, u32)>,
    /// For each argument.
    pub local_offsets: Vec<u32>,
}

impl Recipe {
    /// Fails if the `local` arguments do not fit beside `own_bytes` of the kernel's variables.
    pub fn check_local(&self, own_bytes: u32, signature: &KernelSignature, info: &DeviceInfo) -> Result<()> {
        let arguments: u64 = self.local_bytes.iter().copied().map(u64::from).sum();
        check_local(u64::from(own_bytes) + arguments, signature, info)
    }

    pub fn plan(
        &self,
        layout: &KernelLayout,
        signature: &KernelSignature,
        info: &DeviceInfo,
    ) -> Result<Plan> {
        let mut plan = Plan { constants: Vec::new(), local_offsets: Vec::new() };
        if layout.group_size.is_none() {
            plan.constants.extend(GROUP_SIZE_CONSTANTS.into_iter().zip(self.group));
        }
        let mut pool_bytes = 0;
        if let Some(pool) = layout.local_pool {
            pool_bytes = pool.reserved_bytes.next_multiple_of(LOCAL_GRAIN as u32);
            for (argument, bytes) in signature.arguments.iter().zip(&self.local_bytes) {
                if let ArgumentKind::Local { align } = argument.kind {
                    pool_bytes = pool_bytes.next_multiple_of(align.max(1));
                }
                plan.local_offsets.push(pool_bytes);
                pool_bytes += bytes;
            }
            plan.constants.push((LOCAL_POOL_CONSTANT, pool_bytes.max(LOCAL_GRAIN as u32)));
        }
        check_local(u64::from(layout.local_bytes) + u64::from(pool_bytes), signature, info)?;
        Ok(plan)
    }
}

fn check_local(bytes: u64, signature: &KernelSignature, info: &DeviceInfo) -> Result<()> {
    let (kernel, limit) = (&signature.name, info.local_memory_bytes);
    if bytes <= limit as u64 {
        return Ok(());
    }
    Err(Error::OutOfResources(format!(
        "kernel '{kernel}' needs {bytes} bytes of local memory, and the device has {limit}"
    )))
}
