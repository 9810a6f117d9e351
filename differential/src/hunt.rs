//! Deals seeds out to jobs, each of which has a worker process for every platform.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clport_differential::{Node, generate, generate_formulas, reduce};
use clport_host::Worker;

use crate::record::Record;
use crate::{Options, Outcome};

/// Drivers leak a little with each program.
const PROGRAMS_PER_PROCESS: u64 = 200;
const PROGRAMS_PER_PROGRESS_LINE: u64 = 100;

struct Hunt<'a> {
    options: &'a Options,
    record: Option<Record>,
    started: Instant,
    begun: AtomicU64,
    compared: AtomicU64,
    faults: AtomicU64,
}

/// Tells whether some programs were compared and none showed a fault.
pub fn finds_agreement(options: &Options) -> Result<bool> {
    let record = options.record.as_deref().map(Record::open).transpose()?;
    let hunt = Hunt {
        options,
        record,
        started: Instant::now(),
        begun: 0.into(),
        compared: 0.into(),
        faults: 0.into(),
    };
    std::thread::scope(|scope| {
        let jobs: Vec<_> = (0..options.jobs.get()).map(|_| scope.spawn(|| hunt.job())).collect();
        jobs.into_iter().try_for_each(|job| job.join().ok().context("a job panicked")?)
    })?;
    hunt.report();
    Ok(hunt.faults.into_inner() == 0 && hunt.compared.into_inner() > 0)
}

impl Hunt<'_> {
    fn job(&self) -> Result<()> {
        let timeout = Duration::from_secs(self.options.timeout);
        let mut workers = Vec::new();
        for (index, platform) in self.options.all_platforms().enumerate() {
            workers.push(Worker::new(index, platform, timeout)?.without_caches());
        }
        for (turn, (number, seed)) in (0..).zip(std::iter::from_fn(|| self.next_seed())) {
            if turn % PROGRAMS_PER_PROCESS == 0 {
                for (worker, platform) in workers.iter_mut().zip(self.options.all_platforms()) {
                    worker.start().with_context(|| format!("cannot start {platform}"))?;
                }
            }
            self.compare(seed, &mut workers)?;
            if (number + 1) % PROGRAMS_PER_PROGRESS_LINE == 0 {
                self.report();
            }
        }
        Ok(())
    }

    /// How many programs were begun before this one, and its seed.
    fn next_seed(&self) -> Option<(u64, u64)> {
        let Options { seed, count, seeds, .. } = self.options;
        let count = if seeds.is_empty() { *count } else { seeds.len() as u64 };
        let next = |begun| (begun < count && self.has_time()).then_some(begun + 1);
        let number = self.begun.fetch_update(Relaxed, Relaxed, next).ok()?;
        Some((number, seeds.get(number as usize).copied().unwrap_or(seed.wrapping_add(number))))
    }

    fn has_time(&self) -> bool {
        self.options.time.is_none_or(|seconds| self.started.elapsed().as_secs() < seconds)
    }

    fn report(&self) {
        let [begun, compared, faults] = [&self.begun, &self.compared, &self.faults].map(|n| n.load(Relaxed));
        let seconds = self.started.elapsed().as_secs();
        println!("{begun} programs begun in {seconds} s, {compared} compared, {faults} with faults");
    }

    fn compare(&self, seed: u64, workers: &mut [Worker]) -> Result<()> {
        let program = if self.options.formulas { generate_formulas(seed) } else { generate(seed) };
        let source = program.to_string();
        let expected = self.expected(&source, &mut workers[0])?;
        if let Err(problem) = &expected {
            println!("seed {seed}: passed over, since the reference failed: {}", headline(problem));
            return self.save(seed, &program);
        }
        // The last platform that was right is the oracle for reducing, since it may be faster than the reference.
        let (mut oracle, mut first_fault) = (0, None);
        for (index, platform) in self.options.all_platforms().enumerate().skip(1) {
            let found = run(&mut workers[index], &source);
            if found == expected {
                oracle = index;
            } else {
                let problem = found.as_ref().map_or_else(|text| headline(text), |_| "wrong results".into());
                println!("seed {seed}: {platform}: {problem}");
                first_fault.get_or_insert((index, found));
            }
        }
        self.compared.fetch_add(1, Relaxed);
        let Some((index, fault)) = first_fault else { return Ok(()) };
        self.faults.fetch_add(1, Relaxed);
        self.save(seed, &program)?;
        if self.options.reduce {
            let [suspect, oracle] = workers.get_disjoint_mut([index, oracle])?;
            let is_faulty = |source: &str| self.has_time() && shows(&fault, source, suspect, oracle);
            self.save(seed, &reduce(program, is_faulty))?;
        }
        Ok(())
    }

    fn expected(&self, source: &str, reference: &mut Worker) -> Result<Outcome> {
        let Some(record) = &self.record else { return Ok(run(reference, source)) };
        if let Some(results) = record.find(source) {
            return Ok(Ok(results));
        }
        let outcome = run(reference, source);
        if let Ok(results) = &outcome {
            record.add(source, results)?;
        }
        Ok(outcome)
    }

    fn save(&self, seed: u64, program: &Node) -> Result<()> {
        std::fs::create_dir_all(&self.options.out)?;
        Ok(std::fs::write(self.options.out.join(format!("{seed}.cl")), program.to_string())?)
    }
}

fn run(worker: &mut Worker, source: &str) -> Outcome {
    worker.ask(&source).unwrap_or_else(|error| Err(format!("{error:#}")))
}

/// Whether `source` goes wrong in the same way as the program whose outcome was `fault`.
fn shows(fault: &Outcome, source: &str, suspect: &mut Worker, oracle: &mut Worker) -> bool {
    // Numbers in a message name lines and values, which move as the program shrinks.
    let gist = |problem: &str| headline(problem).replace(|c: char| c.is_ascii_digit(), "");
    match (run(suspect, source), fault) {
        (Err(problem), Err(original)) => gist(&problem) == gist(original),
        (Ok(found), Ok(_)) => run(oracle, source).is_ok_and(|expected| expected != found),
        _ => false,
    }
}

fn headline(problem: &str) -> String {
    let lines = problem.lines().filter(|line| !line.trim().is_empty() && !line.contains("warning"));
    lines.take(2).collect::<Vec<_>>().join(" ").chars().take(200).collect()
}
