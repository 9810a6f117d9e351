//! Launches from many threads while buffers come and go, checks every result, and watches the process's memory.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clport::{Device, Kernel, QueueOptions, args};

/// Launches from many threads while buffers come and go, and fails if a result is wrong or memory grows
#[derive(Parser)]
struct Options {
    /// How many launches to make in all
    #[arg(long, default_value_t = 1_000_000)]
    launches: usize,
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
    /// How much the resident memory may grow over the second half of the run
    #[arg(long, default_value_t = 8.0, value_name = "MIB")]
    growth: f64,
}

const SOURCE: &str = "kernel void step(global const uint *from, global uint *to, uint added) {
    size_t id = get_global_id(0);
    to[id] = from[get_global_size(0) - 1 - id] * 3 + added;
}";
const ITEMS: usize = 32;
/// The launches on one pair of buffers.
const CHAIN: usize = 10;
/// Memory is read after each.
const STAGES: usize = 10;

fn main() -> Result<()> {
    let options = Options::parse();
    let device = Device::open()?;
    let step = device.build(SOURCE, "")?.kernel("step")?;
    let threads = usize::from(options.threads);
    let chains = options.launches.div_ceil(STAGES * threads * CHAIN);
    let mut resident = Vec::new();
    for stage in 1..=STAGES {
        std::thread::scope(|scope| {
            let step = &step;
            let work = move |thread| (0..chains).try_for_each(|turn| chain(step, stage + thread + turn));
            let workers: Vec<_> = (0..threads).map(|thread| scope.spawn(move || work(thread))).collect();
            workers.into_iter().try_for_each(|worker| worker.join().ok().context("a thread panicked")?)
        })?;
        let bytes = memory_stats::memory_stats().context("cannot read the memory in use")?.physical_mem;
        let mebibytes = bytes as f64 / f64::from(1 << 20);
        println!("{} launches: {mebibytes:.1} MiB", stage * threads * chains * CHAIN);
        resident.push(mebibytes);
    }
    let growth = resident[STAGES - 1] - resident[STAGES / 2 - 1];
    ensure!(growth <= options.growth, "memory grew by {growth:.1} MiB over the second half");
    Ok(())
}

/// Passes values to and fro between two new buffers. `number` varies their size and the kind of queue.
fn chain(step: &Kernel, number: usize) -> Result<()> {
    let device = step.program().device();
    let queue = match number % 5 {
        0 => device.new_queue(QueueOptions { out_of_order: true, profiling: false }),
        1 => device.new_queue(QueueOptions { out_of_order: false, profiling: true }),
        _ => device.queue(),
    };
    let mut expected: Vec<_> = (0..ITEMS + number % 7 * 1000).map(|at| (at + number) as u32).collect();
    let (first, second) = (device.buffer_from(&expected)?, device.buffer::<u32>(expected.len())?);
    let mut last = queue.marker(&[]);
    for (added, (from, to)) in (0..CHAIN as u32).zip([(&first, &second), (&second, &first)].iter().cycle()) {
        last = queue.launch(step, ITEMS, &args![*from, *to, added], &[last])?;
        expected[..ITEMS].reverse();
        expected[..ITEMS].iter_mut().for_each(|value| *value = value.wrapping_mul(3).wrapping_add(added));
    }
    drop(second);
    let (sender, ended) = std::sync::mpsc::channel();
    last.on_end(move |result| drop(sender.send(result)));
    queue.barrier(&[last]);
    let mut found = vec![0; expected.len()];
    queue.read(&first, &mut found)?;
    ensure!(found == expected, "a chain of launches gave wrong results");
    Ok(ended.recv()??)
}
