//! Host memory that stands in for a buffer or an image.

use std::alloc::{self, Layout};
use std::sync::Arc;

use clport_vk_runtime::{self as gpu, HostBox};

use crate::{Device, Error, Pitched, Result};

/// That of OpenCL C's largest type.
const ALIGN: usize = 128;
/// Staging less than this costs little.
const PINNED_BYTES: usize = 256 << 10;

pub(super) struct Mirror {
    pub host: HostBox,
    owner: Owner,
}

enum Owner {
    Heap(Layout),
    Pinned { _buffer: Arc<gpu::Buffer> },
}

impl Mirror {
    /// Its pages cost nothing until they are touched.
    pub fn new(size: usize) -> Result<Self> {
        let layout = Layout::from_size_align(size.max(1), ALIGN).map_err(|_| Error::OutOfMemory)?;
        // SAFETY: the size is not zero.
        let base =
            Some(unsafe { alloc::alloc(layout) }).filter(|base| !base.is_null()).ok_or(Error::OutOfMemory)?;
        Ok(Self { host: HostBox { base, layout: Pitched::default() }, owner: Owner::Heap(layout) })
    }

    /// Pinned if much of it is `mapped`. Programs also map a buffer just to get memory that transfers fast.
    pub fn for_mapping(device: &Device, size: usize, mapped: usize) -> Result<Self> {
        let worthwhile = mapped >= PINNED_BYTES.max(size / 4) && !device.info().unified_memory;
        match worthwhile.then(|| device.stream().pinned_memory(size)) {
            Some(Ok((_buffer, host))) => Ok(Self { host, owner: Owner::Pinned { _buffer } }),
            _ => Self::new(size),
        }
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        if let Owner::Heap(layout) = self.owner {
            // SAFETY: `new` allocated it with this layout.
            unsafe { alloc::dealloc(self.host.base, layout) };
        }
    }
}
