//! Calls back when a device has run a batch. Its thread exists only while something is waited for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use clport_vk_runtime::{Stream, Ticket};
use parking_lot::{Condvar, Mutex};

use crate::{Error, Result, threads};

/// How long it sleeps on one batch before it looks whether an earlier one is now wanted.
const PATIENCE: Duration = Duration::from_millis(2);
/// How long an idle thread stays for more work.
const LINGER: Duration = Duration::from_millis(200);
/// Callbacks are the user's code, which expects the stack of an ordinary C thread.
const STACK_BYTES: usize = 8 << 20;

type Callback = Box<dyn FnOnce(Result<()>) + Send>;

#[derive(Default)]
struct Wanted {
    callbacks: BTreeMap<Ticket, Vec<Callback>>,
    /// What they wait on. An idle thread must not be the one to destroy a device, perhaps as the process exits.
    stream: Option<Arc<Stream>>,
    has_thread: bool,
}

#[derive(Default)]
struct Inbox {
    wanted: Mutex<Wanted>,
    arrived: Condvar,
}

/// A device's stream, with the means to wait on it in the background.
pub(crate) struct Watcher {
    stream: Arc<Stream>,
    inbox: Arc<Inbox>,
    /// The last batch that reads or writes memory which the user can see.
    host_access: Mutex<Ticket>,
}

impl Watcher {
    pub fn new(stream: Arc<Stream>) -> Arc<Self> {
        Arc::new(Self { stream, inbox: Arc::default(), host_access: Mutex::default() })
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    pub fn note_host_access(&self, ticket: Ticket) {
        let mut last = self.host_access.lock();
        *last = ticket.max(*last);
    }

    /// Waits until the work up to `ticket` has no more to do with the user's memory.
    pub fn await_host_access(&self, ticket: Ticket) -> Result<()> {
        let last = *self.host_access.lock();
        Ok(self.stream.wait(last.min(ticket))?)
    }

    /// Calls back on this thread if the work is done already, and otherwise on the watcher's.
    pub fn when_done(&self, ticket: Ticket, callback: impl FnOnce(Result<()>) + Send + 'static) {
        match self.stream.is_done(ticket) {
            Ok(false) => self.later(ticket, callback),
            ended => threads::call_back(|| callback(ended.map(drop).map_err(Error::from))),
        }
    }

    /// Calls back on the watcher's thread.
    pub fn later(&self, ticket: Ticket, callback: impl FnOnce(Result<()>) + Send + 'static) {
        let mut wanted = self.inbox.wanted.lock();
        if !wanted.has_thread {
            let inbox = self.inbox.clone();
            let thread = std::thread::Builder::new().name("clport-watcher".into()).stack_size(STACK_BYTES);
            if thread.spawn(move || inbox.serve()).is_err() {
                drop(wanted);
                return callback(self.stream.wait(ticket).map_err(Error::from));
            }
            wanted.has_thread = true;
        }
        wanted.callbacks.entry(ticket).or_default().push(Box::new(callback));
        wanted.stream.get_or_insert_with(|| self.stream.clone());
        self.inbox.arrived.notify_one();
    }
}

impl Inbox {
    fn serve(&self) {
        while let Some((stream, ticket)) = self.next() {
            let ended = match stream.sleep(ticket, PATIENCE) {
                Ok(false) => continue,
                ended => ended.map(drop).map_err(Error::from),
            };
            let mut wanted = self.wanted.lock();
            let callbacks = wanted.callbacks.remove(&ticket).unwrap_or_default();
            if wanted.callbacks.is_empty() {
                wanted.stream = None;
            }
            drop(wanted);
            drop(stream);
            for callback in callbacks {
                threads::call_back(|| callback(ended.clone()));
            }
        }
    }

    fn next(&self) -> Option<(Arc<Stream>, Ticket)> {
        let mut wanted = self.wanted.lock();
        self.arrived.wait_while_for(&mut wanted, |wanted| wanted.callbacks.is_empty(), LINGER);
        let next = wanted.stream.clone().zip(wanted.callbacks.keys().next().copied());
        wanted.has_thread = next.is_some();
        next
    }
}
