//! Chooses faster memory for an access by whether the work-items of a sub-group agree on its address.
//!
//! What they all read alike from a small buffer that nothing writes comes from a uniform buffer.
//! A small private array that each indexes in its own way lies in local memory, if there is room.

use clport_ir::analysis::{Cfg, dependents};
use clport_ir::{Function, InstData, Op, Space, Value};
use cranelift_entity::SecondaryMap;
use rspirv::spirv::BuiltIn;

use super::plan::{Plan, Site};
use super::{Region, Storage, WIDEST_ACCESS};
use crate::inputs::{Input, Inputs};
use crate::variant::Context;
use crate::{ArgumentFacts, Resource};

/// NVIDIA has this many constant banks to spare.
const MOST_UNIFORM_BUFFERS: usize = 6;

/// At a variable index, one instruction reads this many bytes of a uniform buffer, and twice as many of any other.
const WIDEST_INDEXED_CONSTANT: u32 = 8;

/// With more local memory than this for each work-item, too few of them run at once.
const MOST_LOCAL_BYTES_PER_ITEM: u32 = 320;

/// The values that may differ within a sub-group. A wrong answer costs only speed.
pub fn divergent_values(
    function: &Function,
    cfg: &Cfg,
    context: &Context,
    inputs: &Inputs,
) -> SecondaryMap<Value, bool> {
    let rows_are_whole =
        context.group_size().is_some_and(|size| size[0] % context.target.sub_group_width == 0);
    dependents(function, cfg, &[], |inst| match (inputs.of(inst.op), inst.op) {
        (Some(Input::BuiltIn(built_in, dimension) | Input::Rebased(built_in, dimension, _)), _) => {
            built_in != BuiltIn::WorkgroupId && (dimension == 0 || !rows_are_whole)
        }
        (_, Op::Load(access)) => access.space == Space::Private,
        (_, op) => op.has_effect(),
    })
}

impl Plan {
    /// The uniform buffer that `inst` should read in place of `region`.
    pub fn uniform_twin(
        &mut self,
        function: &Function,
        context: &Context,
        region: usize,
        inst: &InstData,
    ) -> Option<usize> {
        let Region { storage: Storage::Buffer(resource), read_only: true, .. } = self.memory.regions[region]
        else {
            return None;
        };
        let fits = |bytes| (1..=context.target.uniform_buffer_bytes as usize).contains(&bytes);
        let fits = match resource {
            Resource::Argument(index) => {
                matches!(context.facts.argument(index), ArgumentFacts::Buffer { fits_uniform: true, .. })
            }
            Resource::ProgramData => fits(context.data.contents.bytes.len()),
            // The parameter buffer also holds what push constants do not.
            _ => resource == Resource::Parameters && fits(2 * self.memory.indexed_arguments.bytes as usize),
        };
        if !fits || !matches!(inst.op, Op::Load(access) if !access.volatile) || self.divergent[inst.args[0]] {
            return None;
        }
        let extent = self.extent(function, inst);
        if extent.lane_bytes * extent.lanes > WIDEST_INDEXED_CONSTANT
            && function.as_fixed_address(inst.args[0]).is_none()
        {
            return None;
        }
        let regions = &mut self.memory.regions;
        let twin = Region::new(Storage::Uniform(resource), &regions[region].name);
        regions.iter().position(|region| region.storage == twin.storage).or_else(|| {
            let taken = regions.iter().filter(|region| matches!(region.storage, Storage::Uniform(_))).count();
            (taken < MOST_UNIFORM_BUFFERS).then(|| {
                regions.push(twin);
                regions.len() - 1
            })
        })
    }

    pub fn move_arrays_to_local(&mut self, function: &Function, context: &Context, sites: &[Site]) {
        let Some(size) = context.group_size() else { return };
        let group_items = size.into_iter().fold(1, u32::saturating_mul);
        let mut room =
            context.target.local_bytes_for_arrays.min(MOST_LOCAL_BYTES_PER_ITEM.saturating_mul(group_items));
        let mut overlay_end = None;
        for region in &self.memory.regions {
            match region.storage {
                Storage::Local { bytes } => room = room.saturating_sub(bytes.next_multiple_of(WIDEST_ACCESS)),
                Storage::OverlaidLocal { bytes } => {
                    (room, overlay_end) = (room.saturating_sub(bytes), Some(bytes))
                }
                Storage::Pool => return,
                _ => {}
            }
        }
        for site in sites.iter().filter(|site| site.space == Space::Private && self.divergent[site.pointer]) {
            let Some(region) = self.destination(function, site.pointer, site.space) else { continue };
            let storage = &mut self.memory.regions[region].storage;
            let Storage::Private { bytes } = *storage else { continue };
            let bytes = bytes.next_multiple_of(WIDEST_ACCESS);
            if let Some(left) = room.checked_sub(bytes.saturating_mul(group_items)) {
                (room, *storage) =
                    (left, Storage::Interleaved { bytes, group_items, overlaid_at: overlay_end });
                overlay_end = overlay_end.map(|end| end + bytes * group_items);
            }
        }
        let is_beside_overlay =
            |region: &Region| matches!(region.storage, Storage::Interleaved { overlaid_at: Some(_), .. });
        if self.memory.regions.iter().any(is_beside_overlay) {
            // Vulkan takes all overlaid variables for views of the same memory.
            for region in &mut self.memory.regions {
                region.aliased |=
                    is_beside_overlay(region) || matches!(region.storage, Storage::OverlaidLocal { .. });
            }
        }
    }
}
