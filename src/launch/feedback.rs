//! What a kernel tells the host besides its results: `printf` records, bad accesses, and that the driver cut a loop short.
//!
//! A launch that may tell any is waited for as it is issued. Its fate is then known before any command can depend on
//! it, and its text comes out in order.

use std::sync::Arc;

use clport_ir::printf::{HEADER_BYTES, records};
use clport_spirv_emit::{STATUS_LOOP_CAP, bad_accesses, status_words};
use clport_vk_runtime::{Buffer, HostBox, Location, Memory, Span, Stream};

use super::{Launch, printf};
use crate::{Error, Pitched, Quirks, Result};

/// The room for the records of one launch's `printf` calls. Calls that find it full return -1.
pub const PRINTF_BUFFER_BYTES: usize = 4 << 20;

pub(super) struct Feedback {
    pub status: Option<Arc<Buffer>>,
    pub printf: Option<Arc<Buffer>>,
}

impl Feedback {
    pub fn new(launch: &Launch) -> Result<Self> {
        let (device, needs) = (launch.kernel.program().device(), launch.variant.needs);
        let stream = device.stream();
        // Exported modules check for the cap on every driver.
        let checks = &launch.variant.checks;
        let has_status =
            needs.status && (device.info().quirks.contains(Quirks::LOOP_CAP) || !checks.is_empty());
        let status =
            has_status.then(|| zeroed(stream, status_words(checks) * size_of::<u32>())).transpose()?;
        let printf = needs.printf.then(|| zeroed(stream, HEADER_BYTES + PRINTF_BUFFER_BYTES)).transpose()?;
        if let Some(buffer) = &printf {
            stream
                .record()
                .fill(Span { buffer, offset: 4, size: 4 }, &(PRINTF_BUFFER_BYTES as u32).to_le_bytes())?;
        }
        Ok(Self { status, printf })
    }

    pub fn collect(&self, launch: &Launch) -> Result<()> {
        let code = launch.kernel.code();
        let stream = code.device.stream();
        if let Some(status) = &self.status {
            let (kernel, checks) = (launch.kernel.name(), &launch.variant.checks);
            let status = words(stream, status, status_words(checks))?;
            if status[0] == STATUS_LOOP_CAP {
                return Err(Error::LoopCap { kernel: kernel.to_owned() });
            }
            bad_accesses(kernel, checks, &status).for_each(|found| code.device.report(found));
        }
        if let Some(buffer) = &self.printf {
            let used = (words(stream, buffer, 1)?[0] as usize).min(PRINTF_BUFFER_BYTES);
            if used > 0 {
                let base = code.data_buffer()?.span(&code.device).address();
                let strings = printf::Strings { base, bytes: &code.data().bytes };
                let mut text = Vec::new();
                for call in records(&words(stream, buffer, (HEADER_BYTES + used) / 4)?) {
                    printf::format(&mut text, &call, strings);
                }
                code.device.print(&text);
            }
        }
        Ok(())
    }
}

fn zeroed(stream: &Stream, bytes: usize) -> Result<Arc<Buffer>> {
    let buffer = stream.reclaiming(|device| Buffer::new(device, bytes as u64, Memory::Device))?;
    stream.record().fill(buffer.whole(), &[0])?;
    Ok(buffer)
}

/// The first words of a buffer that has at least `count`.
fn words(stream: &Stream, buffer: &Arc<Buffer>, count: usize) -> Result<Vec<u32>> {
    let mut words = vec![0u32; count];
    let to = HostBox { base: words.as_mut_ptr().cast(), layout: Pitched::default() };
    // SAFETY: both sides hold `count` words, and the wait ends the download.
    unsafe { stream.download(Location::Buffer(buffer, Pitched::default()), to, [count * 4, 1, 1], true) }?;
    stream.wait(stream.ticket())?;
    Ok(words)
}
