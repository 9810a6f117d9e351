//! Decides when the open batch goes to the device. A submission costs microseconds, and so does an idle device.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// An idle device gets a batch of this many commands, and each batch that it has waiting doubles the number.
const FIRST_BATCH_COMMANDS: u32 = 8;
const MAX_BATCH_COMMANDS: u32 = 128;
/// A host that waits this soon after it gave an idle device work gains nothing from an early start.
const HURRY_NS: u64 = 12_000;

/// What is known about how long a command runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    Light,
    /// A kernel with few work-items, which may take any time.
    Unknown,
    /// It outweighs a submission.
    Lengthy,
}

#[derive(Default)]
pub(crate) struct Pacing {
    busy_since_ns: AtomicU64,
    /// The host's last wait came in a hurry.
    hurried: AtomicBool,
}

impl Pacing {
    pub fn note_end_of_idleness(&self, now_ns: u64) {
        self.busy_since_ns.store(now_ns, Relaxed);
    }

    pub fn note_wait(&self, now_ns: u64) {
        self.hurried.store(now_ns.saturating_sub(self.busy_since_ns.load(Relaxed)) < HURRY_NS, Relaxed);
    }

    /// Whether such a batch is worth asking the driver for its backlog, which may take a system call.
    pub fn may_be_due(commands: u32, weight: Weight) -> bool {
        match weight {
            Weight::Lengthy => true,
            Weight::Unknown if commands < FIRST_BATCH_COMMANDS => true,
            _ => commands.is_multiple_of(FIRST_BATCH_COMMANDS) || commands >= MAX_BATCH_COMMANDS,
        }
    }

    /// Whether a batch of `commands`, the last of this `weight`, should go to a device that has `backlog` batches.
    pub fn is_due(&self, commands: u32, weight: Weight, backlog: u64) -> bool {
        let would_run_dry = match weight {
            Weight::Light => false,
            Weight::Unknown => backlog == 0 && !self.hurried.load(Relaxed),
            Weight::Lengthy => backlog < 2,
        };
        would_run_dry
            || commands
                >= FIRST_BATCH_COMMANDS
                    << backlog.min((MAX_BATCH_COMMANDS / FIRST_BATCH_COMMANDS).ilog2().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_launch_starts_at_once_unless_the_host_tends_to_wait_for_it() {
        let pacing = Pacing::default();
        let starts_after_wait_of = |ns: u64| {
            pacing.note_end_of_idleness(1000);
            pacing.note_wait(1000 + ns);
            pacing.is_due(1, Weight::Unknown, 0)
        };
        assert!(pacing.is_due(1, Weight::Unknown, 0) && !pacing.is_due(1, Weight::Unknown, 1));
        assert_eq!([3000, 50_000].map(starts_after_wait_of), [false, true]);
    }

    #[test]
    fn batches_grow_with_the_backlog_up_to_a_limit() {
        let size =
            |backlog| (1..).find(|&commands| Pacing::default().is_due(commands, Weight::Light, backlog));
        assert_eq!([0, 1, 4, 64].map(size), [8, 16, 128, 128].map(Some));
    }
}
