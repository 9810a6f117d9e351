//! Decides which region each object lies in, what each region's elements are, and what may alias.

use std::collections::{BTreeMap, BTreeSet};

use clport_ir::analysis::{Alignments, Objects, Origins};
use clport_ir::{ArgumentKind, Atomic, Driver, Error, Function, InstData, Object, Op, Space, Value, fence};

use cranelift_entity::SecondaryMap;

use super::shapes::{Extent, Shape, WIDEST_ACCESS};
use super::spaces::space_of;
use super::{Memory, Region, Storage};
use crate::variant::Context;
use crate::{ArgumentFacts, LocalPool, Parameter, ParameterField, Resource, Usage};

/// The most private memory that one work-item may need, besides what is kept in registers.
pub const MAX_PRIVATE_BYTES: u32 = 1 << 20;
/// An AMD chip's register for a wave's scratch size holds under 128 KiB a lane, spills included, and RADV lets it wrap.
const MAX_PRIVATE_BYTES_ON_RADV: u32 = 120 << 10;
/// Lavapipe keeps a whole sub-group's private arrays on a thread's stack, and crashes once they pass 2 MiB.
const MAX_SUB_GROUP_BYTES_ON_LAVAPIPE: u32 = 1920 << 10;

/// The descriptors that are not for arguments: program data, parameters, printf and status.
const RESERVED_DESCRIPTORS: u32 = 4;

/// Where an object starts in its region.
#[derive(Clone, Copy)]
pub enum Start {
    At(u32),
    /// Where the host put this argument.
    InPool(u16),
}

pub struct Plan {
    pub memory: Memory,
    pub origins: Origins,
    pub alignments: Alignments,
    pub divergent: SecondaryMap<Value, bool>,
    /// Buffers that are reached by address alone have no place.
    pub places: BTreeMap<Object, (usize, Start)>,
    arenas: Vec<(Space, usize)>,
}

/// What the plan needs to know of one access.
#[derive(Clone, Copy)]
pub struct Site {
    pub pointer: Value,
    pub space: Space,
    extent: Extent,
    usage: Usage,
    atomic: bool,
    volatile: bool,
}

impl Plan {
    pub fn new(
        function: &Function,
        context: &Context,
        origins: Origins,
        alignments: Alignments,
        divergent: SecondaryMap<Value, bool>,
    ) -> Result<Self, Error> {
        let mut plan = Self {
            memory: Memory::default(),
            origins,
            alignments,
            divergent,
            places: BTreeMap::new(),
            arenas: Vec::new(),
        };
        let sites: Vec<_> = function.instructions().filter_map(|inst| plan.site(function, inst)).collect();
        let objects: BTreeSet<_> = plan.origins.all().flat_map(|origin| &origin.objects).copied().collect();
        let in_space =
            |space| objects.iter().copied().filter(move |&object| context.space_of(object) == space);
        plan.place_buffers(context, in_space(Space::Global));
        for space in [Space::Private, Space::Local] {
            plan.place_variables(function, context, space, &in_space(space).collect::<Vec<_>>(), &sites)?;
        }
        plan.choose_units(function, context, &sites);
        plan.move_arrays_to_local(function, context, &sites);
        plan.find_aliasing(function, context, &sites);
        Ok(plan)
    }

    /// What an access moves, with the better of its claimed and its proven alignment.
    pub fn extent(&self, function: &Function, inst: &InstData) -> Extent {
        let Some((access, ty, lanes)) = function.as_load_or_store(inst) else {
            let bytes = function.type_of(inst.result()).bytes();
            return Extent { lane_bytes: bytes, lanes: 1, align: bytes };
        };
        let proven = 1 << self.alignments.zeros(function, inst.args[0]);
        Extent {
            lane_bytes: ty.bytes(),
            lanes: lanes as u32,
            align: u32::from(access.align).max(proven).min(WIDEST_ACCESS),
        }
    }

    fn site(&self, function: &Function, inst: &InstData) -> Option<Site> {
        let space = space_of(inst.op)?;
        let read = !matches!(inst.op, Op::Store(_));
        let written = !matches!(inst.op, Op::Load(_) | Op::Atomic(Atomic::Load, _));
        let access = function.as_load_or_store(inst).map(|(access, ..)| access);
        let (atomic, volatile) = (access.is_none(), access.is_some_and(|access| access.volatile));
        let (extent, usage) = (self.extent(function, inst), Usage { read, written });
        Some(Site { pointer: inst.args[0], space, extent, usage, atomic, volatile })
    }

    /// The region that a pointer is known to point into.
    pub fn region_of(&self, function: &Function, pointer: Value) -> Option<usize> {
        let origin = self.origins.of(function, pointer);
        let mut regions = origin.objects.iter().map(|object| self.places.get(object).map(|place| place.0));
        regions.next().filter(|&first| !origin.unknown && regions.all(|other| other == first))?
    }

    /// The region that an access goes to, or `None` if it goes by address.
    pub fn destination(&self, function: &Function, pointer: Value, space: Space) -> Option<usize> {
        let arena = || self.arenas.iter().find(|arena| arena.0 == space).map(|arena| arena.1);
        self.region_of(function, pointer).or_else(arena)
    }

    fn add_region(&mut self, storage: Storage, name: &str) -> usize {
        self.memory.regions.push(Region::new(storage, name));
        self.memory.regions.len() - 1
    }

    fn place_buffers(&mut self, context: &Context, objects: impl Iterator<Item = Object>) {
        let mut descriptors_left = context.target.storage_buffers.saturating_sub(RESERVED_DESCRIPTORS);
        for object in objects {
            let (resource, name, start) = match object {
                Object::Global(id) => (Resource::ProgramData, "program_data", context.data.offsets[id]),
                Object::Argument(index) => match context.argument_kind(index) {
                    ArgumentKind::Buffer { .. } => {
                        if !context.is_small(object) || descriptors_left == 0 {
                            continue;
                        }
                        descriptors_left -= 1;
                        (Resource::Argument(index), &*context.signature.arguments[usize::from(index)].name, 0)
                    }
                    kind => match kind.value_bytes() {
                        Some(bytes) => {
                            (Resource::Parameters, "parameters", self.add_indexed_argument(index, bytes))
                        }
                        None => continue,
                    },
                },
                Object::StatusBuffer => (Resource::Status, "status", 0),
                _ => (Resource::Printf, "printf", 0),
            };
            let storage = Storage::Buffer(resource);
            let existing = self.memory.regions.iter().position(|region| region.storage == storage);
            let region = existing.unwrap_or_else(|| self.add_region(storage, name));
            self.places.insert(object, (region, Start::At(start)));
        }
    }

    fn add_indexed_argument(&mut self, argument: u16, bytes: u32) -> u32 {
        let block = &mut self.memory.indexed_arguments;
        let (offset, bytes) = (block.bytes, bytes.next_multiple_of(WIDEST_ACCESS));
        block.fields.push(ParameterField {
            offset,
            bytes,
            parameter: Parameter::ArgumentBytes { argument, start: 0 },
        });
        block.bytes += bytes;
        offset
    }

    fn place_variables(
        &mut self,
        function: &Function,
        context: &Context,
        space: Space,
        objects: &[Object],
        sites: &[Site],
    ) -> Result<(), Error> {
        let variables: Vec<_> =
            objects.iter().map(|&object| Variable::new(function, context, object)).collect();
        let total: u64 = variables.iter().filter_map(|variable| variable.bytes).map(u64::from).sum();
        let limit = match (space, context.target.driver) {
            (Space::Private, Driver::Radv) => MAX_PRIVATE_BYTES_ON_RADV,
            (Space::Private, Driver::Lavapipe) => {
                MAX_SUB_GROUP_BYTES_ON_LAVAPIPE / context.target.sub_group_width
            }
            (Space::Private, _) => MAX_PRIVATE_BYTES,
            _ => 1 << 30,
        };
        if total > limit.into() {
            let fault = format!("needs {total} bytes of {space} memory, and the limit is {limit}");
            return Err(Error::Limit(context.message(function.location, fault)));
        }

        let mut shared = BTreeSet::<Object>::new();
        let mut shapes = BTreeMap::<Option<Object>, Vec<Shape>>::new();
        let mut has_stray_access = false;
        for site in sites.iter().filter(|site| site.space == space) {
            let origin = self.origins.of(function, site.pointer);
            if origin.single().is_none() {
                has_stray_access = true;
                shared.extend(&origin.objects);
                shared
                    .extend(objects.iter().filter(|&&object| origin.unknown && self.origins.escapes(object)));
            }
            shapes.entry(origin.single()).or_default().extend(site.extent.pieces(None).map(|piece| piece.1));
        }
        let has_pool = variables.iter().any(|variable| variable.bytes.is_none());
        let is_mixed = |shapes: &Vec<Shape>| shapes.iter().any(|&shape| shape != shapes[0]);
        // Vulkan overlays all of a kernel's local variables or none.
        let overlaid = space == Space::Local
            && context.target.explicit_local_layout
            && !has_pool
            && (has_stray_access || shapes.values().any(is_mixed));

        let (in_arena, alone): (Vec<_>, Vec<_>) = variables
            .iter()
            .partition(|variable| overlaid || variable.bytes.is_none() || shared.contains(&variable.object));
        let storage = |bytes| match space {
            Space::Private => Storage::Private { bytes },
            _ if overlaid => Storage::OverlaidLocal { bytes },
            _ => Storage::Local { bytes },
        };
        for variable in alone {
            let region = self.add_region(storage(variable.bytes.unwrap_or_default()), variable.name);
            self.places.insert(variable.object, (region, Start::At(0)));
        }
        if in_arena.is_empty() && !has_stray_access {
            return Ok(());
        }
        let (region, mut end) = (self.memory.regions.len(), 0u32);
        for variable in in_arena {
            let start = match (variable.bytes, variable.object) {
                (None, Object::Argument(index)) => Start::InPool(index),
                (bytes, _) => {
                    let start = end.next_multiple_of(variable.align.max(WIDEST_ACCESS));
                    end = start + bytes.unwrap_or_default().next_multiple_of(WIDEST_ACCESS);
                    Start::At(start)
                }
            };
            self.places.insert(variable.object, (region, start));
        }
        if has_pool {
            self.memory.local_pool = Some(LocalPool { reserved_bytes: end });
        }
        self.add_region(if has_pool { Storage::Pool } else { storage(end) }, "arena");
        self.arenas.push((space, region));
        Ok(())
    }

    fn choose_units(&mut self, function: &Function, context: &Context, sites: &[Site]) {
        let mut by_region = vec![Vec::new(); self.memory.regions.len()];
        for site in sites {
            if let Some(region) = self.destination(function, site.pointer, site.space) {
                by_region[region].push(site);
            }
        }
        for (region, sites) in self.memory.regions.iter_mut().zip(by_region) {
            let mut shapes = sites.iter().flat_map(|site| site.extent.pieces(None)).map(|piece| piece.1);
            let only_shape = shapes.next().filter(|&first| shapes.all(|shape| shape == first));
            let atoms = || sites.iter().map(|site| site.extent.atom().bytes());
            let widest_atomic =
                sites.iter().filter(|site| site.atomic).map(|site| site.extent.lane_bytes).max();
            region.unit = match region.storage {
                _ if context.target.words_only => Some(Shape::scalar(4)),
                Storage::Buffer(_) | Storage::OverlaidLocal { .. } => {
                    region.aliased = only_shape.is_none();
                    None
                }
                _ if only_shape.is_some() => only_shape,
                Storage::Private { .. } if atoms().min() != atoms().max() => Some(Shape::scalar(4)),
                // A store to part of a local element would race with its neighbours, so avoid those.
                _ => widest_atomic.or(atoms().min()).map(Shape::scalar),
            };
        }
    }

    fn find_aliasing(&mut self, function: &Function, context: &Context, sites: &[Site]) {
        let is_buffer = |&index: &u16| matches!(context.argument_kind(index), ArgumentKind::Buffer { .. });
        let buffers = (0..context.signature.arguments.len() as u16).filter(is_buffer).map(Resource::Argument);
        let orders_global_memory = function.instructions().any(|inst| {
            matches!(inst.op, Op::Barrier(_) | Op::Fence(_))
                && function.as_constant(inst.args[0]).is_none_or(|flags| flags & fence::GLOBAL != 0)
        });
        let mut paths = Vec::<Path>::new();
        for site in sites.iter().filter(|site| site.space == Space::Global) {
            let origin = self.origins.of(function, site.pointer);
            let by_address = self.destination(function, site.pointer, site.space).is_none();
            let known = origin.objects.iter().filter_map(|&object| resource_of(context, object));
            let stray = buffers.clone().chain([Resource::ProgramData]).filter(|_| origin.unknown);
            for resource in known.chain(stray) {
                let index =
                    paths.iter().position(|path| (path.resource, path.by_address) == (resource, by_address));
                let index = index.unwrap_or_else(|| {
                    paths.push(Path { resource, by_address, usage: Usage::default(), volatile: false });
                    paths.len() - 1
                });
                let is_immutable =
                    resource == Resource::ProgramData && !context.data.contents.mutable && by_address;
                paths[index].usage.add(Usage { written: site.usage.written && !is_immutable, ..site.usage });
                paths[index].volatile |= site.volatile;
            }
        }

        self.memory.argument_usage = vec![Usage::default(); context.signature.arguments.len()];
        for path in &paths {
            let overlapping =
                || paths.iter().filter(|other| may_overlap(context, path.resource, other.resource));
            let (read, written) =
                (overlapping().any(|other| other.usage.read), overlapping().any(|other| other.usage.written));
            let coherent =
                written && (overlapping().any(|other| other.volatile) || read && orders_global_memory);
            if let Resource::Argument(index) = path.resource {
                self.memory.argument_usage[usize::from(index)].add(path.usage);
            }
            if path.by_address {
                self.memory.coherent_addresses |= coherent;
            } else if let Some(region) =
                self.memory.regions.iter_mut().find(|region| region.storage == Storage::Buffer(path.resource))
            {
                region.aliased = written && (region.aliased || overlapping().count() > 1);
                (region.usage, region.read_only, region.coherent) = (path.usage, !written, coherent);
            }
        }
    }
}

/// One way in which a kernel reaches a buffer.
struct Path {
    resource: Resource,
    by_address: bool,
    usage: Usage,
    volatile: bool,
}

/// The buffer that holds an object, if one does.
pub fn resource_of(context: &Context, object: Object) -> Option<Resource> {
    Some(match object {
        _ if context.space_of(object) != Space::Global => return None,
        Object::Argument(index) if context.argument_kind(index).value_bytes().is_some() => {
            Resource::Parameters
        }
        Object::Argument(index) => Resource::Argument(index),
        Object::PrintfBuffer => Resource::Printf,
        Object::StatusBuffer => Resource::Status,
        _ => Resource::ProgramData,
    })
}

fn may_overlap(context: &Context, a: Resource, b: Resource) -> bool {
    a == b
        || matches!((a, b), (Resource::Argument(a), Resource::Argument(b)) if context.may_overlap(Object::Argument(a), Object::Argument(b)))
}

/// A private or local object.
struct Variable<'a> {
    object: Object,
    name: &'a str,
    /// `None` if only the host will know.
    bytes: Option<u32>,
    align: u32,
}

impl<'a> Variable<'a> {
    fn new(function: &'a Function, context: &Context<'a>, object: Object) -> Self {
        let (name, bytes, align) = match object {
            Object::Slot(slot) => {
                let slot = &function.slots[slot];
                // A guarded store that is out of bounds lands in the last element, so keep a spare one.
                let spare = if context.is_guarded() { WIDEST_ACCESS } else { 0 };
                (&*slot.name, Some(slot.bytes + spare), slot.align)
            }
            Object::Global(id) => {
                let global = &context.program.globals[id];
                (&*global.name, Some(global.bytes), global.align)
            }
            Object::Argument(index) => {
                let argument = &context.signature.arguments[usize::from(index)];
                let bytes = if let &ArgumentFacts::LocalBytes(bytes) = context.facts.argument(index) {
                    Some(bytes)
                } else {
                    None
                };
                (
                    &*argument.name,
                    bytes,
                    if let ArgumentKind::Local { align } = argument.kind { align } else { 1 },
                )
            }
            Object::LocalScratch => ("scratch", Some(4), 4),
            Object::PrintfBuffer | Object::StatusBuffer => unreachable!("these buffers are global"),
        };
        Self { object, name, bytes, align }
    }
}
