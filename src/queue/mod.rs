//! Queues, and the commands that can be put in one.

mod command;
mod event;
mod order;
mod watcher;

use std::sync::Arc;

use bytemuck::Pod;
use clport_vk_runtime::Stream;

use command::{Command, MemoryCommand};
pub use event::{Event, Status, Times, UserEvent};
pub(crate) use order::Order;
use order::Role;
pub(crate) use watcher::Watcher;

use crate::launch::Launch;
use crate::memory::host_box;
use crate::{
    Access, Arg, Buffer, Color, Device, Error, Image, Kernel, Mapping, NdRange, Pitched, Place, RawBuffer,
    Result,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueOptions {
    /// A command that is held up does not hold up later ones. In any queue, commands that share no memory overlap.
    pub out_of_order: bool,
    /// Events have [`Times`]. Commands then run one at a time.
    pub profiling: bool,
}

/// An order of commands for one device.
///
/// A method's `Err` says that the request is bad, and nothing was queued. A failure in running it goes to its
/// [`Event`] and to the next [`Queue::finish`]. A command starts after the events in its `after` list.
#[derive(Clone)]
pub struct Queue {
    device: Device,
    order: Arc<Order>,
}
crate::handle!(Queue, order);

impl Queue {
    pub(crate) fn new(device: Device, order: Arc<Order>) -> Self {
        Self { device, order }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn options(&self) -> QueueOptions {
        self.order.state.lock().options
    }

    /// The options hold for the commands that follow.
    pub fn set_options(&self, options: QueueOptions) {
        self.barrier(&[]);
        self.order.state.lock().options = options;
    }

    /// Launches a kernel. Where it could reach the host's memory, it is compiled so that it cannot.
    pub fn launch(
        &self,
        kernel: &Kernel,
        range: impl Into<NdRange>,
        arguments: &[Arg],
        after: &[Event],
    ) -> Result<Event> {
        self.enqueue_launch(kernel, &range.into(), arguments, self.device.needs_guards(), after)
    }

    /// Launches a kernel as it is.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside its buffers and variables.
    pub unsafe fn launch_unguarded(
        &self,
        kernel: &Kernel,
        range: impl Into<NdRange>,
        arguments: &[Arg],
        after: &[Event],
    ) -> Result<Event> {
        self.enqueue_launch(kernel, &range.into(), arguments, false, after)
    }

    fn enqueue_launch(
        &self,
        kernel: &Kernel,
        range: &NdRange,
        arguments: &[Arg],
        guarded: bool,
        after: &[Event],
    ) -> Result<Event> {
        if *kernel.program().device() != self.device {
            return Err(Error::WrongDevice);
        }
        let command =
            Launch::prepare(kernel, range, arguments, guarded)?.map_or(Command::NOTHING, Command::Launch);
        Ok(self.enqueue(command, Role::Plain, after))
    }

    fn enqueue_memory(&self, command: MemoryCommand, after: &[Event]) -> Event {
        let slow = matches!(&command, MemoryCommand::Read { region, will_wait: false, .. } if region.size() > Stream::STAGED_BYTES);
        self.enqueue(Command::Memory(command), if slow { Role::Slow } else { Role::Plain }, after)
    }

    /// Copies a box to the host. `blocking` is a hint that the caller is about to wait for the event.
    ///
    /// # Safety
    ///
    /// `to` must be writable for the box that `layout` describes, and left alone, until the event has ended.
    pub unsafe fn read_raw(
        &self,
        from: Place,
        to: *mut u8,
        layout: Pitched,
        extent: [usize; 3],
        blocking: bool,
        after: &[Event],
    ) -> Result<Event> {
        let region = from.region(extent)?;
        let host = host_box(to, layout, region.bytes())?;
        Ok(self.enqueue_memory(MemoryCommand::Read { region, host, will_wait: blocking }, after))
    }

    /// Copies a box from the host.
    ///
    /// # Safety
    ///
    /// `from` must be readable for the box that `layout` describes until [`Event::wait_for_host`] would return.
    pub unsafe fn write_raw(
        &self,
        to: Place,
        from: *const u8,
        layout: Pitched,
        extent: [usize; 3],
        after: &[Event],
    ) -> Result<Event> {
        let region = to.region(extent)?;
        let host = host_box(from.cast_mut(), layout, region.bytes())?;
        Ok(self.enqueue_memory(MemoryCommand::Write(region, host), after))
    }

    /// Waits for the commands before it, and copies the buffer. The lengths must match.
    pub fn read<T: Pod>(&self, from: &Buffer<T>, into: &mut [T]) -> Result<()> {
        from.check_len(into.len())?;
        let to = into.as_mut_ptr().cast();
        // SAFETY: `into` is as large as the buffer, and stays borrowed until the event has ended.
        unsafe { self.read_raw(from.into(), to, Pitched::default(), [from.size(), 1, 1], true, &[]) }?.wait()
    }

    /// Replaces the buffer's contents. The lengths must match.
    pub fn write<T: Pod>(&self, to: &Buffer<T>, data: &[T]) -> Result<Event> {
        to.check_len(data.len())?;
        let from = data.as_ptr().cast();
        // SAFETY: `data` is as large as the buffer, and stays borrowed until it has been taken.
        let event = unsafe { self.write_raw(to.into(), from, Pitched::default(), [to.size(), 1, 1], &[]) }?;
        event.wait_for_host().map(|()| event)
    }

    pub fn copy(&self, from: Place, to: Place, extent: [usize; 3], after: &[Event]) -> Result<Event> {
        let (from, to) = Place::pair(from, to, extent)?;
        Ok(self.enqueue_memory(MemoryCommand::Copy(from, to), after))
    }

    /// Repeats `pattern` over the whole buffer, whose size must be a multiple of the pattern's.
    pub fn fill(&self, buffer: &RawBuffer, pattern: &[u8], after: &[Event]) -> Result<Event> {
        let (size, step) = (buffer.size(), pattern.len());
        if size.checked_rem(step) != Some(0) {
            return Err(Error::Region(format!("a pattern of {step} bytes does not tile a buffer of {size}")));
        }
        Ok(self.enqueue_memory(MemoryCommand::Fill(Place::from(buffer).whole()?, pattern.to_vec()), after))
    }

    pub fn fill_image(
        &self,
        image: &Image,
        origin: [usize; 3],
        extent: [usize; 3],
        color: Color,
        after: &[Event],
    ) -> Result<Event> {
        let region = Place::Image(image.clone(), origin).region(extent)?;
        Ok(self.enqueue_memory(MemoryCommand::Fill(region, color.texel(image.format())), after))
    }

    /// Maps a box into the host's memory. With [`Access::Write`] its contents there are unspecified.
    pub fn map(
        &self,
        place: Place,
        extent: [usize; 3],
        access: Access,
        after: &[Event],
    ) -> Result<(Mapping, Event)> {
        let mapping = Mapping::new(&self.device, place.region(extent)?, access)?;
        let command = match access {
            _ if mapping.direct => MemoryCommand::Claim(vec![mapping.region.clone()], access),
            Access::Write => MemoryCommand::Claim(Vec::new(), access),
            Access::Read | Access::ReadWrite => {
                MemoryCommand::Read { region: mapping.region.clone(), host: mapping.host, will_wait: false }
            }
        };
        Ok((mapping, self.enqueue_memory(command, after)))
    }

    /// Ends a mapping, and makes what the host wrote through it the contents.
    pub fn unmap(&self, mapping: Mapping, after: &[Event]) -> Result<Event> {
        let command = if mapping.access == Access::Read {
            MemoryCommand::Claim(Vec::new(), Access::Read)
        } else {
            MemoryCommand::Write(mapping.region, mapping.host)
        };
        Ok(self.enqueue_memory(command, after))
    }

    /// Brings whole buffers and images to this queue's device ahead of their use.
    pub fn migrate(&self, places: &[Place], after: &[Event]) -> Result<Event> {
        let regions = places.iter().map(Place::whole).collect::<Result<_>>()?;
        Ok(self.enqueue_memory(MemoryCommand::Claim(regions, Access::Read), after))
    }

    /// An event that ends after those in `after`, or if there are none, after every command so far.
    pub fn marker(&self, after: &[Event]) -> Event {
        self.enqueue(Command::NOTHING, Role::Marker, after)
    }

    /// A marker that also holds back the commands that follow.
    pub fn barrier(&self, after: &[Event]) -> Event {
        self.enqueue(Command::NOTHING, Role::Barrier, after)
    }

    /// Makes sure that the device starts on what it has been given. Dropping a queue's last handle does so too.
    pub fn flush(&self) -> Result<()> {
        let stream = self.device.stream();
        Ok(stream.flush(stream.ticket())?)
    }

    /// Waits for every command so far. It reports the first that failed since the last call, unless by a user event.
    pub fn finish(&self) -> Result<()> {
        let stream = self.device.stream();
        self.await_held();
        let waited = stream.wait(stream.ticket());
        self.order.state.lock().failure.take().map_or(Ok(waited?), Err)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_lost_device_fails_everything_and_wakes_every_waiter() {
        let device = Device::open().unwrap();
        let (queue, gate, buffer) = (device.queue(), UserEvent::new(), device.buffer::<u8>(64).unwrap());
        let recorded = queue.fill(&buffer, &[1], &[]).unwrap();
        let held = queue.fill(&buffer, &[2], &[gate.event()]).unwrap();
        let (sender, ended) = mpsc::channel();
        held.on_end(move |result| sender.send(result).unwrap());
        std::thread::scope(|scope| {
            let waiters = [scope.spawn(|| held.wait()), scope.spawn(|| queue.finish())];
            device.stream().fail(clport_vk_runtime::Error::DeviceLost);
            gate.complete();
            assert_eq!(waiters.map(|waiter| waiter.join().unwrap()), [const { Err(Error::DeviceLost) }; 2]);
        });
        assert_eq!(ended.recv(), Ok(Err(Error::DeviceLost)));
        assert_eq!(recorded.status(), Status::Failed(Error::DeviceLost));
        assert_eq!(buffer.to_vec(), Err(Error::DeviceLost));
    }
}
