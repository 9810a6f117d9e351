//! Reads, writes, copies, fills and migration.

use std::ffi::c_void;

use clport::{Access, ChannelType, Color, Pitched, Place};
use opencl_sys::*;

use super::region::{Pitches, Rectangles, Texels, host_layout};
use super::{Memory, Storage};
use crate::abi::{Bytes, FromC, Handle, Handles};
use crate::context::require_same;
use crate::error::{Code, Result, require};
use crate::profile::Activity;
use crate::queue::{Command, Links, Queue, Wait};

/// The host's side of a read or a write. The type of the C pointer tells which of the two it is.
///
/// Its extent comes from the call's other arguments, so the functions that take one are unsafe: the host's
/// memory must have the extent described, and last until the command has ended.
#[derive(Clone, Copy)]
pub enum Host {
    Destination(*mut u8),
    Source(*const u8),
}

impl FromC<*mut c_void> for Host {
    unsafe fn from_c(pointer: *mut c_void) -> Result<Self> {
        require(!pointer.is_null(), CL_INVALID_VALUE).map(|()| Self::Destination(pointer.cast()))
    }
}

impl FromC<*const c_void> for Host {
    unsafe fn from_c(pointer: *const c_void) -> Result<Self> {
        require(!pointer.is_null(), CL_INVALID_VALUE).map(|()| Self::Source(pointer.cast()))
    }
}

struct HostTransfer {
    /// The command's type as a read, and as a write.
    kinds: [cl_command_type; 2],
    place: Place,
    host: Host,
    layout: Pitched,
    extent: [usize; 3],
}

impl HostTransfer {
    /// # Safety
    /// See [`Host`].
    unsafe fn enqueue(
        self,
        queue: &Handle<Queue>,
        memory: &Memory,
        blocking: bool,
        links: Links,
    ) -> Result<()> {
        let Self { kinds: [read, write], place, host, layout, extent } = self;
        let (access, command, wait) = match host {
            Host::Destination(_) => {
                (Access::Read, Command::new(read, Activity::Transfer("read")), Wait::ForEnd)
            }
            Host::Source(_) => {
                (Access::Write, Command::new(write, Activity::Transfer("write")), Wait::ForHostData)
            }
        };
        memory.flags.check_host_access(access)?;
        // A host that takes the event of a blocking write expects to find it complete, with its times.
        let wait = if links.wants_event() { Wait::ForEnd } else { wait };
        // SAFETY: the caller's promise.
        queue.enqueue(command.blocking(blocking, wait), links, |queue, after| unsafe {
            match host {
                Host::Destination(to) => queue.read_raw(place, to, layout, extent, blocking, after),
                Host::Source(from) => queue.write_raw(place, from, layout, extent, after),
            }
        })
    }
}

/// # Safety
/// See [`Host`].
pub unsafe fn buffer_with_host(
    queue: &Handle<Queue>,
    memory: &Handle<Memory>,
    blocking: bool,
    offset: usize,
    size: usize,
    host: Host,
    links: Links,
) -> Result<()> {
    let place = memory.bytes_at(queue, Pitched::at(offset))?;
    let kinds = [CL_COMMAND_READ_BUFFER, CL_COMMAND_WRITE_BUFFER];
    let transfer = HostTransfer { kinds, place, host, layout: Pitched::at(0), extent: [size, 1, 1] };
    // SAFETY: the same contract.
    unsafe { transfer.enqueue(queue, memory, blocking, links) }
}

/// # Safety
/// See [`Host`].
pub unsafe fn rectangle_with_host(
    queue: &Handle<Queue>,
    memory: &Handle<Memory>,
    blocking: bool,
    Rectangles { first, second: layout, extent }: Rectangles,
    host: Host,
    links: Links,
) -> Result<()> {
    let place = memory.bytes_at(queue, first)?;
    let kinds = [CL_COMMAND_READ_BUFFER_RECT, CL_COMMAND_WRITE_BUFFER_RECT];
    // SAFETY: the same contract.
    unsafe { HostTransfer { kinds, place, host, layout, extent }.enqueue(queue, memory, blocking, links) }
}

/// # Safety
/// See [`Host`].
pub unsafe fn image_with_host(
    queue: &Handle<Queue>,
    memory: &Handle<Memory>,
    blocking: bool,
    Texels { origin, extent }: Texels,
    pitches: Pitches,
    host: Host,
    links: Links,
) -> Result<()> {
    let image = memory.image_on(queue)?;
    let layout = host_layout(image.kind(), image.inner.format(), extent, pitches)?;
    let place = Place::Image(image.inner.clone(), origin);
    let kinds = [CL_COMMAND_READ_IMAGE, CL_COMMAND_WRITE_IMAGE];
    // SAFETY: the same contract.
    unsafe { HostTransfer { kinds, place, host, layout, extent }.enqueue(queue, memory, blocking, links) }
}

fn copy(
    queue: &Handle<Queue>,
    kind: cl_command_type,
    [from, to]: [Place; 2],
    extent: [usize; 3],
    links: Links,
) -> Result<()> {
    queue.enqueue(Command::new(kind, Activity::Transfer("copy")), links, |queue, after| {
        queue.copy(from, to, extent, after)
    })
}

pub fn copy_buffer(
    queue: &Handle<Queue>,
    from: &Handle<Memory>,
    to: &Handle<Memory>,
    from_offset: usize,
    to_offset: usize,
    size: usize,
    links: Links,
) -> Result<()> {
    let places =
        [from.bytes_at(queue, Pitched::at(from_offset))?, to.bytes_at(queue, Pitched::at(to_offset))?];
    copy(queue, CL_COMMAND_COPY_BUFFER, places, [size, 1, 1], links)
}

pub fn copy_rectangle(
    queue: &Handle<Queue>,
    from: &Handle<Memory>,
    to: &Handle<Memory>,
    Rectangles { first, second, extent }: Rectangles,
    links: Links,
) -> Result<()> {
    let places = [from.bytes_at(queue, first)?, to.bytes_at(queue, second)?];
    let a_pitch_agrees = first.row_pitch == second.row_pitch || first.slice_pitch == second.slice_pitch;
    require(from != to || a_pitch_agrees, CL_INVALID_VALUE)?;
    copy(queue, CL_COMMAND_COPY_BUFFER_RECT, places, extent, links)
}

pub fn copy_image(
    queue: &Handle<Queue>,
    from: &Handle<Memory>,
    to: &Handle<Memory>,
    from_origin: [usize; 3],
    Texels { origin: to_origin, extent }: Texels,
    links: Links,
) -> Result<()> {
    let places = [from.texels_at(queue, from_origin)?, to.texels_at(queue, to_origin)?];
    require(from.image()?.inner.format() == to.image()?.inner.format(), CL_IMAGE_FORMAT_MISMATCH)?;
    copy(queue, CL_COMMAND_COPY_IMAGE, places, extent, links)
}

pub fn copy_image_to_buffer(
    queue: &Handle<Queue>,
    from: &Handle<Memory>,
    to: &Handle<Memory>,
    texels: Texels,
    offset: usize,
    links: Links,
) -> Result<()> {
    let places = [from.texels_at(queue, texels.origin)?, to.bytes_at(queue, Pitched::at(offset))?];
    require(!from.is_part_of(to), CL_INVALID_MEM_OBJECT)?;
    copy(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, places, texels.extent, links)
}

pub fn copy_buffer_to_image(
    queue: &Handle<Queue>,
    from: &Handle<Memory>,
    to: &Handle<Memory>,
    offset: usize,
    texels: Texels,
    links: Links,
) -> Result<()> {
    let places = [from.bytes_at(queue, Pitched::at(offset))?, to.texels_at(queue, texels.origin)?];
    require(!to.is_part_of(from), CL_INVALID_MEM_OBJECT)?;
    copy(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, places, texels.extent, links)
}

pub fn fill_buffer(
    queue: &Handle<Queue>,
    memory: &Handle<Memory>,
    Bytes(pattern): Bytes,
    offset: usize,
    size: usize,
    links: Links,
) -> Result<()> {
    let buffer = memory.buffer_on(queue)?;
    let is_scalar_or_vector = pattern.len().is_power_of_two() && pattern.len() <= size_of::<[cl_long; 16]>();
    require(is_scalar_or_vector && offset.is_multiple_of(pattern.len()), CL_INVALID_VALUE)?;
    let command = Command::new(CL_COMMAND_FILL_BUFFER, Activity::Transfer("fill"));
    queue.enqueue(command, links, |queue, after| queue.fill(&buffer.slice(offset, size)?, pattern, after))
}

/// Four channels, whose type follows from the image's format.
pub struct ColorBits([u32; 4]);

impl FromC<*const c_void> for ColorBits {
    unsafe fn from_c(color: *const c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Option::from_c(color.cast::<[u32; 4]>()) }?.map(Self).ok_or(Code(CL_INVALID_VALUE))
    }
}

pub fn fill_image(
    queue: &Handle<Queue>,
    memory: &Handle<Memory>,
    ColorBits(bits): ColorBits,
    Texels { origin, extent }: Texels,
    links: Links,
) -> Result<()> {
    let image = &memory.image_on(queue)?.inner;
    let color = match image.format().channel {
        ChannelType::Sint8 | ChannelType::Sint16 | ChannelType::Sint32 => {
            Color::Int(bits.map(u32::cast_signed))
        }
        ChannelType::Uint8 | ChannelType::Uint16 | ChannelType::Uint32 => Color::Uint(bits),
        _ => Color::Float(bits.map(f32::from_bits)),
    };
    let command = Command::new(CL_COMMAND_FILL_IMAGE, Activity::Transfer("fill"));
    queue.enqueue(command, links, |queue, after| queue.fill_image(image, origin, extent, color, after))
}

pub fn migrate(
    queue: &Handle<Queue>,
    objects: Handles<Memory>,
    flags: cl_mem_migration_flags,
    links: Links,
) -> Result<()> {
    objects.iter().try_for_each(|memory| require_same(&memory.context, &queue.context))?;
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require(!objects.is_empty() && flags & !known == 0, CL_INVALID_VALUE)?;
    // The host reaches an object through commands wherever it is, so moving it there would gain nothing.
    let places: Vec<_> = (objects.iter().filter(|_| flags & CL_MIGRATE_MEM_OBJECT_HOST == 0))
        .map(|memory| match &memory.storage {
            Storage::Buffer(buffer) => Place::from(buffer),
            Storage::Image(image) => Place::from(&image.inner),
        })
        .collect();
    let command = Command::new(CL_COMMAND_MIGRATE_MEM_OBJECTS, Activity::Transfer("migrate"));
    queue.enqueue(command, links, |queue, after| queue.migrate(&places, after))
}
