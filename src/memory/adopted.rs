//! The buffers that an engine has handed over. Each has one storage however often that was done, so that overlapping
//! arguments and conflicting commands are seen.

use std::sync::{Arc, Weak};

use ash::vk;
use clport_vk_runtime as gpu;
use parking_lot::Mutex;

use super::storage::Storage;
use crate::{Device, RawBuffer, Result};

static ADOPTED: Mutex<Vec<(vk::Buffer, Weak<Storage>)>> = Mutex::new(Vec::new());

impl RawBuffer {
    /// Calls `adopt` unless `handle` is known on `device`.
    pub(crate) fn adopted(
        device: &Device,
        handle: vk::Buffer,
        adopt: impl FnOnce() -> Result<Arc<gpu::Buffer>>,
    ) -> Result<Self> {
        // Declared before the lock, since dropping a storage may run the user's callbacks.
        let known: Vec<_>;
        let mut all = ADOPTED.lock();
        all.retain(|(_, storage)| storage.strong_count() > 0);
        known = all.iter().filter(|entry| entry.0 == handle).filter_map(|entry| entry.1.upgrade()).collect();
        if let Some(storage) = known.iter().find(|storage| storage.home() == device) {
            return Ok(Self::whole(storage.clone()));
        }
        let storage = Storage::around(device, adopt()?);
        all.push((handle, Arc::downgrade(&storage)));
        Ok(Self::whole(storage))
    }
}
