//! The table of one suite, printed row by row so that an interrupted run keeps what it measured.

use anyhow::Result;
use clport_bench::{Suite, Timing};

const NAME_WIDTH: usize = 22;

/// The letter that stands for a platform.
pub fn label(index: usize) -> char {
    ('A'..).nth(index).unwrap_or('?')
}

/// One time of one platform, set against the first platform's.
struct Column {
    platform: usize,
    time: fn(&Timing) -> Option<f64>,
    speeds: Vec<f64>,
}

pub struct Table {
    suite: Suite,
    columns: Vec<Column>,
}

impl Table {
    pub fn start(suite: Suite, platforms: usize) -> Self {
        let mut columns = Vec::new();
        let mut header = format!("\n{:NAME_WIDTH$}", format!("{suite:?}").to_lowercase());
        let mut add = |title: &str, time| {
            for platform in 0..platforms {
                let title = format!("{title} {}", label(platform));
                header += &cell(platform, &title, "speed");
                columns.push(Column { platform, time, speeds: Vec::new() });
            }
        };
        add("steady", |timing| Some(timing.steady));
        if suite != Suite::Host {
            add("first", |timing| timing.first);
        }
        println!("{header}");
        Self { suite, columns }
    }

    pub fn add(&mut self, name: &str, results: &[Result<Timing>]) {
        let mut row = format!("{name:NAME_WIDTH$}");
        for column in &mut self.columns {
            let time_of = |platform: usize| results[platform].as_ref().ok().and_then(column.time);
            let time = time_of(column.platform);
            let speed = time_of(0).zip(time).map(|(baseline, time)| baseline / time);
            column.speeds.extend(speed);
            row += &cell(column.platform, &time.map_or("-".into(), duration), &ratio(speed));
        }
        println!("{row}");
        for (platform, result) in results.iter().enumerate() {
            if let Err(error) = result {
                println!("  FAILED on {}: {error:#}", label(platform));
            }
        }
    }

    /// Sums up the cases that passed. The host's costs are too unlike each other for that.
    pub fn finish(self) {
        if self.suite == Suite::Host || self.columns.iter().all(|column| column.platform == 0) {
            return;
        }
        self.summary("geometric mean", |speeds| {
            (speeds.iter().map(|speed| speed.ln()).sum::<f64>() / speeds.len() as f64).exp()
        });
        self.summary("worst", |speeds| speeds.iter().copied().fold(f64::INFINITY, f64::min));
    }

    fn summary(&self, title: &str, sum_up: fn(&[f64]) -> f64) {
        let cells = self.columns.iter().map(|Column { platform, speeds, .. }| {
            let cases = if *platform == 0 { String::new() } else { format!("of {}", speeds.len()) };
            cell(*platform, &cases, &ratio((!speeds.is_empty()).then(|| sum_up(speeds))))
        });
        println!("{title:NAME_WIDTH$}{}", cells.collect::<String>());
    }
}

fn cell(platform: usize, time: &str, speed: &str) -> String {
    if platform == 0 { format!(" |{time:>9}") } else { format!("{time:>10}{speed:>7}") }
}

fn ratio(speed: Option<f64>) -> String {
    speed.map_or("-".into(), |speed| format!("{speed:.2}x"))
}

fn duration(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..1e-3 => (seconds * 1e6, "us"),
        ..1.0 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    let decimals = if value < 10.0 { 2 } else { usize::from(value < 100.0) };
    format!("{value:.decimals$} {unit}")
}
