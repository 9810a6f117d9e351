//! The table of build, transfer and kernel times that the profile setting prints when the host program exits.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write as _;
use std::io::Write as _;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use clport::{Event, Status};
use parking_lot::Mutex;

use crate::platform::PLATFORM;

/// What time is spent on.
#[derive(Clone, Copy)]
pub enum Activity<'a> {
    Build(&'static str),
    Transfer(&'static str),
    Kernel(&'a str),
    /// Markers and barriers, which have no row.
    Ordering,
}

/// A section of the table and a name in it.
type Key = (&'static str, String);

#[derive(Default)]
struct Row {
    calls: u64,
    host: Duration,
    device: Duration,
}

#[derive(Default)]
struct Table {
    rows: BTreeMap<Key, Row>,
    /// Commands whose time on the device is not in their rows yet, oldest first.
    running: VecDeque<(Key, Event)>,
}

/// Asking an event for its status submits its batch, so the table asks only about those this far behind.
const BACKLOG: usize = 4096;

static TABLE: LazyLock<Option<Mutex<Table>>> = LazyLock::new(|| {
    PLATFORM.settings().is_some_and(|settings| settings.profile).then(|| {
        // SAFETY: the function stays loaded until the process ends.
        unsafe { libc::atexit(print) };
        Mutex::default()
    })
});

pub fn is_on() -> bool {
    TABLE.is_some()
}

pub struct Timer {
    table: &'static Mutex<Table>,
    started: Instant,
}

/// Starts to time a call, if the setting is on.
pub fn start() -> Option<Timer> {
    TABLE.as_ref().map(|table| Timer { table, started: Instant::now() })
}

impl Timer {
    pub fn stop(self, activity: Activity, command: Option<&Event>) {
        let elapsed = self.started.elapsed();
        let key = match activity {
            Activity::Build(name) => ("build", name.to_owned()),
            Activity::Transfer(name) => ("transfer", name.to_owned()),
            Activity::Kernel(name) => ("kernel", name.to_owned()),
            Activity::Ordering => return,
        };
        let mut table = self.table.lock();
        let row = table.rows.entry(key.clone()).or_default();
        row.calls += 1;
        row.host += elapsed;
        table.running.extend(command.map(|event| (key, event.clone())));
        if table.running.len() > BACKLOG {
            table.settle_oldest();
        }
    }
}

impl Table {
    /// Counts the oldest command's time if it has ended, and otherwise puts it last.
    fn settle_oldest(&mut self) {
        let Some((key, event)) = self.running.pop_front() else { return };
        if matches!(event.status(), Status::Queued | Status::Submitted) {
            self.running.push_back((key, event));
        } else if let Some(times) = event.times() {
            self.rows.entry(key).or_default().device += Duration::from_nanos(times.ended - times.started);
        }
    }

    fn render(&self) -> String {
        let width = self.rows.keys().map(|(_, name)| name.len()).max().unwrap_or(0).max("total".len());
        let mut text =
            format!("{:9} {:width$} {:>9} {:>12} {:>12}\n", "clport", "", "calls", "host ms", "device ms");
        let mut total = Row::default();
        let mut line = |section: &str, name: &str, row: &Row| {
            let [host, device] = [row.host, row.device].map(|time| time.as_secs_f64() * 1e3);
            let _ = writeln!(text, "{section:9} {name:width$} {:9} {host:12.3} {device:12.3}", row.calls);
        };
        for ((section, name), row) in &self.rows {
            line(section, name, row);
            total = Row {
                calls: total.calls + row.calls,
                host: total.host + row.host,
                device: total.device + row.device,
            };
        }
        line("total", "", &total);
        text
    }
}

extern "C" fn print() {
    // A panic here would abort a program that has otherwise ended well.
    let _ = std::panic::catch_unwind(|| {
        let mut table = TABLE.as_ref()?.lock();
        for _ in 0..table.running.len() {
            table.settle_oldest();
        }
        std::io::stderr().write_all(table.render().as_bytes()).ok()
    });
}
