//! Events: the fate of a command.
//!
//! An event is *settled* once its command has been handed to a device or has failed, and has *ended* once the device
//! has run it too. Commands on one device run in the order in which they were handed over, so among them a
//! dependency is met as soon as it is settled.

use std::sync::{Arc, OnceLock};

use clport_vk_runtime::{Stamp, Ticket};
use parking_lot::Mutex;

use super::Watcher;
use crate::{Error, Result, threads};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// It waits for other events.
    Queued,
    /// The device has it. A user event starts so.
    Submitted,
    Complete,
    Failed(Error),
}

/// Nanoseconds on [`clock_ns`](crate::clock_ns).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Times {
    pub queued: u64,
    pub submitted: u64,
    pub started: u64,
    pub ended: u64,
}

pub(super) enum Timing {
    Host(Times),
    Device { queued: u64, start: Stamp, end: Stamp },
}

/// A command that a device has.
pub(super) struct Issued {
    pub watcher: Arc<Watcher>,
    pub ticket: Ticket,
    pub timing: Option<Timing>,
}

/// `None` is a user event's, which involves no device.
pub(super) type Outcome = Result<Option<Issued>>;

/// An event to settle. Waiters return these and do not settle them, so that long chains need no deep stack.
pub(super) type Settlement = (Event, Outcome);

type Waiter = Box<dyn FnOnce(&Outcome) -> Option<Settlement> + Send>;

#[derive(Clone)]
pub struct Event(Arc<Shared>);
crate::handle!(Event, 0);

#[derive(Default)]
struct Shared {
    outcome: OnceLock<Outcome>,
    waiters: Mutex<Vec<Waiter>>,
    is_user: bool,
}

impl Event {
    pub(super) fn pending() -> Self {
        Self(Arc::default())
    }

    pub(super) fn settled(outcome: Outcome) -> Self {
        Self(Arc::new(Shared { outcome: outcome.into(), ..Shared::default() }))
    }

    pub(super) fn outcome(&self) -> Option<&Outcome> {
        self.0.outcome.get()
    }

    /// Settles an event, and in turn all that this lets go ahead. Tells whether the first was still unsettled.
    pub(super) fn settle(first: Settlement) -> bool {
        let mut agenda = std::collections::VecDeque::from([first]);
        let mut any = false;
        while let Some((event, outcome)) = agenda.pop_front() {
            if event.0.outcome.set(outcome).is_ok() {
                any = true;
                let waiters = std::mem::take(&mut *event.0.waiters.lock());
                agenda.extend(waiters.into_iter().filter_map(|waiter| waiter(event.0.outcome.wait())));
            }
        }
        any
    }

    pub(super) fn when_settled(&self, waiter: impl FnOnce(&Outcome) -> Option<Settlement> + Send + 'static) {
        let mut waiters = self.0.waiters.lock();
        match self.outcome() {
            None => waiters.push(Box::new(waiter)),
            Some(outcome) => {
                drop(waiters);
                waiter(outcome).map(Self::settle);
            }
        }
    }

    /// Waits until the command has ended.
    pub fn wait(&self) -> Result<()> {
        match self.0.outcome.wait() {
            Ok(Some(issued)) => Ok(issued.watcher.stream().wait(issued.ticket)?),
            outcome => verdict(outcome),
        }
    }

    /// Waits until the host could not tell that the command has not ended: a write has taken its data, and the reads
    /// and maps before it have given theirs. That is often at once.
    pub fn wait_for_host(&self) -> Result<()> {
        match self.0.outcome.wait() {
            Ok(Some(Issued { watcher, ticket, .. })) => watcher.await_host_access(*ticket),
            outcome => verdict(outcome),
        }
    }

    /// It also submits the command, so that polling comes to an end.
    pub fn status(&self) -> Status {
        let done = match self.outcome() {
            None if self.0.is_user => return Status::Submitted,
            None => return Status::Queued,
            Some(Ok(Some(Issued { watcher, ticket, .. }))) => {
                watcher.stream().poll(*ticket).map_err(Error::from)
            }
            Some(outcome) => verdict(outcome).map(|()| true),
        };
        done.map_or_else(Status::Failed, |done| if done { Status::Complete } else { Status::Submitted })
    }

    /// Once it is complete, if its queue profiles.
    pub fn times(&self) -> Option<Times> {
        let timing = self.outcome()?.as_ref().ok()?.as_ref()?.timing.as_ref()?;
        if self.status() != Status::Complete {
            return None;
        }
        match timing {
            Timing::Host(times) => Some(*times),
            Timing::Device { queued, start, end } => {
                let ([submitted, started], [_, ended]) =
                    (start.submitted_and_passed()?, end.submitted_and_passed()?);
                Some(Times { queued: *queued, submitted, started, ended })
            }
        }
    }

    /// Calls back once, with no lock held, when the command has ended: on this thread if it has already, and otherwise
    /// on whichever thread ends it. The callback should not wait for other commands.
    pub fn on_end(&self, callback: impl FnOnce(Result<()>) + Send + 'static) {
        self.when_settled(|outcome| {
            match outcome {
                Ok(Some(issued)) => issued.watcher.when_done(issued.ticket, callback),
                _ => threads::call_back(|| callback(verdict(outcome))),
            }
            None
        });
    }
}

pub(super) fn verdict(outcome: &Outcome) -> Result<()> {
    outcome.as_ref().map(drop).map_err(Error::clone)
}

/// An event that the host ends. Dropped before that, it fails, so that nothing waits for ever.
///
/// ```
/// let (device, gate) = (clport::Device::open()?, clport::UserEvent::new());
/// let buffer = device.buffer::<u8>(2)?;
/// let filled = device.queue().fill(&buffer, &[7], &[gate.event()])?;
/// assert_eq!(filled.status(), clport::Status::Queued);
/// gate.complete();
/// assert_eq!(buffer.to_vec()?, [7, 7]);
/// # Ok::<(), clport::Error>(())
/// ```
#[derive(Debug)]
pub struct UserEvent(Event);

impl UserEvent {
    pub fn new() -> Self {
        Self(Event(Arc::new(Shared { is_user: true, ..Shared::default() })))
    }

    pub fn event(&self) -> Event {
        self.0.clone()
    }

    /// Lets the commands that wait for it go ahead. Gives `false` if it had ended already.
    pub fn complete(&self) -> bool {
        Event::settle((self.event(), Ok(None)))
    }

    /// Fails it and the commands that wait for it. Gives `false` if it had ended already.
    pub fn fail(&self, code: i32) -> bool {
        Event::settle((self.event(), Err(Error::Cancelled(code))))
    }
}

impl Default for UserEvent {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        self.fail(-1);
    }
}
