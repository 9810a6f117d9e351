//! Decides when a queue's commands go to the device.
//!
//! Almost always that is at once, on the caller's thread. A command that waits for a user event or for another device
//! is held, with all that must follow it, and goes out on the thread that ends its last wait.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::command::Command;
use super::event::{Issued, Outcome, Settlement, verdict};
use super::{Event, Queue, QueueOptions, Watcher};
use crate::{Error, Result, clock_ns, threads};

/// How a command stands to the others of its queue, beyond what the queue's kind says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// It would keep the caller waiting for the device, so it goes out on the watcher's thread.
    Slow,
    /// With no wait list, it follows all that came before.
    Marker,
    /// A marker that all later commands follow.
    Barrier,
}

/// What the handles of one queue share.
pub(crate) struct Order {
    watcher: Arc<Watcher>,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub options: QueueOptions,
    /// The first failure that `finish` has not reported.
    pub failure: Option<Error>,
    /// The commands that were held, from the oldest that still is.
    held: VecDeque<Event>,
    barrier: Option<Event>,
}

impl Order {
    pub fn new(watcher: &Arc<Watcher>, options: QueueOptions) -> Arc<Self> {
        Arc::new(Self { watcher: watcher.clone(), state: Mutex::new(State { options, ..State::default() }) })
    }
}

impl Drop for Order {
    fn drop(&mut self) {
        // A failure stays with the stream, and reaches whoever waits.
        let _ = self.watcher.stream().flush(self.watcher.stream().ticket());
    }
}

impl State {
    /// The held commands that a new one must follow.
    fn ahead(&mut self, follows_all: bool) -> Vec<Event> {
        while self.held.pop_front_if(|event| event.outcome().is_some()).is_some() {}
        let unsettled = |event: &&Event| event.outcome().is_none();
        if self.held.is_empty() {
            self.barrier = None;
            Vec::new()
        } else if !self.options.out_of_order {
            self.held.back().filter(unsettled).into_iter().cloned().collect()
        } else if follows_all {
            self.held.iter().filter(unsettled).cloned().collect()
        } else {
            self.barrier.iter().filter(unsettled).cloned().collect()
        }
    }
}

/// A command that waits.
struct Held {
    queue: Queue,
    event: Event,
    queued: Option<u64>,
    /// The command, the number of things that it still waits for, and how the others ended.
    waiting: Mutex<(Option<Command<'static>>, usize, Result<()>)>,
}

impl Held {
    /// One wait has ended. After the last, the command goes out.
    fn arrive(&self, ended: Result<()>) -> Option<Settlement> {
        let mut waiting = self.waiting.lock();
        let (command, count, cleared) = &mut *waiting;
        if let (Ok(()), Err(error)) = (&cleared, ended) {
            *cleared = Err(error.passed_on());
        }
        *count -= 1;
        let (command, cleared) = (command.take_if(|_| *count == 0)?, cleared.clone());
        drop(waiting);
        let outcome = threads::contained(|| self.queue.issue(&command, cleared, self.queued));
        // The flush that the user asked for may be past. A failure stays with the stream.
        let _ = self.queue.flush();
        Some((self.event.clone(), outcome))
    }

    fn arrive_and_settle(self: Arc<Self>) -> impl FnOnce(Result<()>) + Send {
        move |ended| {
            let settlement = self.arrive(ended);
            drop(self);
            settlement.map(Event::settle);
        }
    }
}

impl Queue {
    pub(super) fn enqueue(&self, command: Command, role: Role, after: &[Event]) -> Event {
        // Asking another device about an event takes its locks, so do that before taking ours.
        let cleared = self.clearance(after);
        let mut state = self.order.state.lock();
        let queued = state.options.profiling.then(clock_ns);
        let ahead = state.ahead(matches!(role, Role::Marker | Role::Barrier) && after.is_empty());
        if let (Some(cleared), [], false) = (cleared, &ahead[..], role == Role::Slow) {
            drop(state);
            return Event::settled(self.issue(&command, cleared, queued));
        }

        let event = state.held.push_back_mut(Event::pending()).clone();
        if role == Role::Barrier {
            state.barrier = Some(event.clone());
        }
        drop(state);
        let waiting = Mutex::new((Some(command.into_owned()), ahead.len() + after.len() + 1, Ok(())));
        let held = Arc::new(Held { queue: self.clone(), event: event.clone(), queued, waiting });
        for earlier in ahead {
            let held = held.clone();
            earlier.when_settled(move |_| held.arrive(Ok(())));
        }
        for dependency in after {
            let held = held.clone();
            dependency.when_settled(move |outcome| match held.queue.elsewhere(outcome) {
                Some(issued) => {
                    issued.watcher.when_done(issued.ticket, held.arrive_and_settle());
                    None
                }
                None => held.arrive(verdict(outcome)),
            });
        }
        if role == Role::Slow {
            self.order.watcher.later(self.device.stream().ticket(), held.arrive_and_settle());
        } else {
            held.arrive_and_settle()(Ok(()));
        }
        event
    }

    /// Waits until every command so far has gone to the device or failed.
    pub(super) fn await_held(&self) {
        let ahead = self.order.state.lock().ahead(true);
        // Their failures are in the queue's state.
        ahead.iter().for_each(|event| drop(event.wait_for_host()));
    }

    /// How the events in `after` stand for a command on this device, or `None` if it must still wait.
    fn clearance(&self, after: &[Event]) -> Option<Result<()>> {
        let mut cleared = Ok(());
        for event in after {
            let outcome = event.outcome()?;
            if self
                .elsewhere(outcome)
                .is_some_and(|issued| issued.watcher.stream().is_done(issued.ticket) != Ok(true))
            {
                return None;
            }
            cleared = cleared.and(verdict(outcome).map_err(|error| error.passed_on()));
        }
        Some(cleared)
    }

    /// The command, if another device has it.
    fn elsewhere<'a>(&self, outcome: &'a Outcome) -> Option<&'a Issued> {
        outcome.as_ref().ok()?.as_ref().filter(|issued| !Arc::ptr_eq(&issued.watcher, &self.order.watcher))
    }

    fn issue(&self, command: &Command, cleared: Result<()>, queued: Option<u64>) -> Outcome {
        command.issue(&self.device, cleared, queued).inspect_err(|error| {
            if !matches!(error.cause(), Error::Cancelled(_)) {
                self.order.state.lock().failure.get_or_insert_with(|| error.clone());
            }
        })
    }
}
