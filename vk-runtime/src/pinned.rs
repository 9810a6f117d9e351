//! Host memory that the device reaches by itself, so that transfers to and from it need no staging.

use std::ops::Range;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::{Buffer, HostBox, Memory, Pitched, Result, Stream};

/// The addresses of a stream's pinned buffers.
#[derive(Default)]
pub(crate) struct Pinned(Mutex<Vec<(Range<usize>, Weak<Buffer>)>>);

impl Stream {
    /// A buffer whose [`Buffer::host_pointer`] transfers recognise. Pinning takes about as long as one staged transfer.
    pub fn pinned_memory(&self, size: usize) -> Result<(Arc<Buffer>, HostBox)> {
        let buffer = Buffer::new(self.device(), size as u64, Memory::Host)?;
        let host = HostBox::staged(&buffer, 0);
        let mut all = self.pinned.0.lock();
        all.retain(|(_, buffer)| buffer.strong_count() > 0);
        all.push((host.addresses([size, 1, 1]), Arc::downgrade(&buffer)));
        Ok((buffer, host))
    }
}

impl Pinned {
    /// The buffer that holds a box of `bytes`, and the box's place in it.
    pub fn find(&self, host: HostBox, bytes: [usize; 3]) -> Option<(Arc<Buffer>, Pitched)> {
        let wanted = host.addresses(bytes);
        let all = self.0.lock();
        let mut holders = all.iter().filter(|(held, _)| held.start <= wanted.start && wanted.end <= held.end);
        holders.find_map(|(held, buffer)| {
            Some((buffer.upgrade()?, Pitched { offset: wanted.start - held.start, ..host.layout }))
        })
    }
}
