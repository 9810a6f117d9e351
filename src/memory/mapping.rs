//! Part of a buffer or an image in the host's address space.

use clport_vk_runtime::{HostBox, Location};

use super::place::{Corner, Region};
use crate::{Access, Device, Pitched, Result};

/// What [`Queue::map`](crate::Queue::map) gives and [`Queue::unmap`](crate::Queue::unmap) takes back.
#[derive(Clone)]
pub struct Mapping {
    pub(crate) region: Region,
    pub(crate) host: HostBox,
    pub(crate) access: Access,
    /// The pointer is into the device's own memory, so nothing needs copying.
    pub(crate) direct: bool,
}

impl Mapping {
    pub(crate) fn new(device: &Device, region: Region, access: Access) -> Result<Self> {
        let storage = &region.storage;
        if let (None, Location::Buffer(buffer, layout)) =
            (storage.host, storage.allocate_on(device)?.at(region.corner))
            && let Some(base) = buffer.host_pointer()
        {
            return Ok(Self { region, host: HostBox { base, layout }, access, direct: true });
        }
        let (whole, form) = (storage.mirror(device, region.size())?, storage.form);
        let layout = match region.corner {
            Corner::Bytes(layout) => Pitched { offset: whole.layout.offset + layout.offset, ..layout },
            Corner::Texels(origin) => {
                whole.layout.resolved(form.in_bytes(form.extent())).advanced(form.in_bytes(origin))
            }
        };
        Ok(Self { region, host: HostBox { layout, ..whole }, access, direct: false })
    }

    /// The box's first byte. It may be used from the end of the map's event until the mapping is given back.
    pub fn pointer(&self) -> *mut u8 {
        self.host.base.wrapping_add(self.host.layout.offset)
    }

    pub fn row_pitch(&self) -> usize {
        self.host.layout.row_pitch
    }

    pub fn slice_pitch(&self) -> usize {
        self.host.layout.slice_pitch
    }
}
