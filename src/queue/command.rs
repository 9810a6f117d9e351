//! The commands, checked already, and how each is handed to a device.

use clport_vk_runtime::{HostBox, Location, Span, Stream, Weight};
use smallvec::{SmallVec, smallvec};

use super::event::{Issued, Outcome, Timing};
use crate::launch::Launch;
use crate::memory::{Region, Touch, make_resident};
use crate::{Access, Device, Error, Result, Times, clock_ns, threads};

/// A copy or fill of this size outweighs a submission.
const LENGTHY_BYTES: usize = 4 << 20;

pub(super) enum Command<'a> {
    Launch(Launch<'a>),
    Memory(MemoryCommand),
}

pub(super) enum MemoryCommand {
    /// Whoever made these two keeps the host's memory valid until the event ends.
    Read {
        region: Region,
        host: HostBox,
        will_wait: bool,
    },
    Write(Region, HostBox),
    Copy(Region, Region),
    /// With a pattern or a texel.
    Fill(Region, Vec<u8>),
    /// Only brings the regions to the device, if there are any.
    Claim(Vec<Region>, Access),
}

impl Command<'_> {
    pub const NOTHING: Self = Self::Memory(MemoryCommand::Claim(Vec::new(), Access::Read));

    pub fn into_owned(self) -> Command<'static> {
        match self {
            Self::Launch(launch) => Command::Launch(launch.into_owned()),
            Self::Memory(command) => Command::Memory(command),
        }
    }

    /// `cleared` is the fate of the events that it waited for, and `queued` the time to profile it from.
    pub fn issue(&self, device: &Device, cleared: Result<()>, queued: Option<u64>) -> Outcome {
        let touches = match self {
            Self::Launch(launch) => launch.touches(),
            Self::Memory(command) => command.touches(),
        };
        let issued = cleared.and_then(|()| {
            touches.iter().try_for_each(Touch::check)?;
            let _resident = make_resident(device, &touches)?;
            self.timed(device, queued)
        });
        match &issued {
            Ok(_) => touches.iter().for_each(Touch::mend),
            // A command that the user called off leaves the old contents, which is what was asked for.
            Err(error) if matches!(error.cause(), Error::Cancelled(_)) => {}
            Err(error) => touches.iter().for_each(|touch| touch.spoil(error.cause())),
        }
        issued.map(Some)
    }

    fn timed(&self, device: &Device, queued: Option<u64>) -> Result<Issued> {
        let stream = device.stream();
        let (weight, timing) = match queued {
            None => (self.record(device, false)?, None),
            Some(queued) if matches!(self, Self::Memory(command) if command.works_on_host(device)) => {
                stream.wait(stream.ticket())?;
                let started = clock_ns();
                self.record(device, false)?;
                stream.wait(stream.ticket())?;
                (
                    Weight::Light,
                    Some(Timing::Host(Times { queued, submitted: started, started, ended: clock_ns() })),
                )
            }
            Some(queued) => {
                let start = stream.record().stamp()?;
                let weight = self.record(device, true)?;
                (weight, Some(Timing::Device { queued, start, end: stream.record().stamp()? }))
            }
        };
        let ticket = stream.ticket();
        if stream.wants_copier() {
            let device = device.clone();
            threads::in_background(move || Ok(device.stream().build_copier()?));
        }
        stream.record().pace(weight)?;
        Ok(Issued { watcher: device.watcher().clone(), ticket, timing })
    }

    /// A command that is `stamped` does best to stay in one batch.
    fn record(&self, device: &Device, stamped: bool) -> Result<Weight> {
        match self {
            Self::Launch(launch) => launch.record(),
            Self::Memory(command) => command.record(device, stamped),
        }
    }
}

impl MemoryCommand {
    fn touches(&self) -> SmallVec<[Touch<'_>; 8]> {
        match self {
            Self::Read { region, .. } => smallvec![region.touch(Access::Read)],
            Self::Write(region, _) | Self::Fill(region, _) => smallvec![region.touch(Access::Write)],
            Self::Copy(from, to) => smallvec![from.touch(Access::Read), to.touch(Access::Write)],
            Self::Claim(regions, access) => regions.iter().map(|region| region.touch(*access)).collect(),
        }
    }

    /// Whether the host does so much of it that the device's clock would miss the time.
    fn works_on_host(&self, device: &Device) -> bool {
        matches!(self, Self::Read { region, .. } | Self::Write(region, _)
            if region.size() > Stream::STAGED_BYTES || device.info().unified_memory)
    }

    fn record(&self, device: &Device, stamped: bool) -> Result<Weight> {
        let stream = device.stream();
        if matches!(self, Self::Claim(regions, _) if !regions.is_empty()) {
            device.watcher().note_host_access(stream.ticket());
        }
        let (Self::Read { region, .. }
        | Self::Write(region, _)
        | Self::Copy(region, _)
        | Self::Fill(region, _)) = self
        else {
            return Ok(Weight::Light);
        };
        let (location, extent, size) = (region.location(device), region.extent, region.size());
        match (self, location) {
            _ if size == 0 => {}
            (&Self::Read { host, will_wait, .. }, _) => {
                // SAFETY: a region lies inside its storage, and the command's maker vouches for the host's side.
                unsafe { stream.download(location, host, extent, will_wait && !stamped) }?;
                device.watcher().note_host_access(stream.ticket());
            }
            (Self::Write(_, host), _) => {
                // SAFETY: as above.
                device.watcher().note_host_access(unsafe { stream.upload(*host, location, extent) }?);
            }
            (Self::Copy(_, to), _) => {
                stream.record().copy(
                    location,
                    to.location(device),
                    if to.is_texels() { to.extent } else { extent },
                )?;
            }
            (Self::Fill(_, pattern), Location::Buffer(buffer, layout)) => {
                stream
                    .record()
                    .fill(Span { buffer, offset: layout.offset as u64, size: size as u64 }, pattern)?;
            }
            (Self::Fill(_, texel), Location::Image(image, origin)) => {
                stream.record().fill_image(image, origin, extent, texel)?
            }
            (Self::Claim(..), _) => {}
        }
        Ok(if size >= LENGTHY_BYTES { Weight::Lengthy } else { Weight::Light })
    }
}
