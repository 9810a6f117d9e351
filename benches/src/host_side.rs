//! The costs that a host program sees around its kernels: launches, transfers and start-up.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use clport_host::{CACHES_OFF, Device, cache_settings};

use crate::expected::{Check, Expected};
use crate::{Bench, Case, Timing, data};

/// Makes the benchmark's executable run [`small_program`] on the library named next, and print its time.
pub const SMALL_PROGRAM_FLAG: &str = "--small-program";

const INCREMENT: &str = include_str!("../kernels/increment.cl");
const ITEMS: usize = 1024;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("launch-chain", launch_chain),
        Case::new("launch-and-read", launch_and_read),
        Case::new("write-buffer", write_buffer),
        Case::new("read-buffer", read_buffer),
        Case::new("first-result-cold", |bench| fresh_processes(bench, Caches::Off, |run| run.first_result)),
        Case::new("first-result-warm", |bench| fresh_processes(bench, Caches::Warm, |run| run.first_result)),
        Case::new("whole-process", |bench| fresh_processes(bench, Caches::Warm, |run| run.whole)),
    ]
}

/// The time of one launch among many that each need the one before.
fn launch_chain(bench: &Bench) -> Result<Timing> {
    let launches = bench.size(1000, 20);
    let counters = bench.device.buffer::<u32>(ITEMS)?;
    let kernel = bench.build(INCREMENT, "")?.kernel("increment", &[&counters])?;
    let timing = bench.measure(&[&Expected::sampled(&counters, |_| launches)], || {
        counters.fill_bytes(0)?;
        (0..launches).try_for_each(|_| kernel.launch([ITEMS], [256]))
    })?;
    Ok(Timing { first: None, steady: timing.steady / f64::from(launches) })
}

fn launch_and_read(bench: &Bench) -> Result<Timing> {
    let counters = bench.device.upload(&[0_u32; ITEMS])?;
    let kernel = bench.build(INCREMENT, "")?.kernel("increment", &[&counters])?;
    let state = RefCell::new((0, [0; ITEMS]));
    steady_only(bench.measure(&[], || {
        let (launches, found) = &mut *state.borrow_mut();
        kernel.launch([ITEMS], [256])?;
        counters.read_into(found)?;
        *launches += 1;
        ensure!([found[0], found[ITEMS - 1]] == [*launches; 2], "launch {launches} was not read back");
        Ok(())
    }))
}

/// 256 MiB of pageable memory at full scale.
fn transfer_data(bench: &Bench) -> Vec<u64> {
    data::random(1, bench.size(256 << 20, 1 << 20) / size_of::<u64>(), |rng| rng.u64(..))
}

fn write_buffer(bench: &Bench) -> Result<Timing> {
    let words = transfer_data(bench);
    let buffer = bench.device.buffer(words.len())?;
    steady_only(bench.measure(&[&Expected::sampled(&buffer, |index| words[index])], || buffer.write(&words)))
}

fn read_buffer(bench: &Bench) -> Result<Timing> {
    struct ReadBack {
        written: Vec<u64>,
        read: RefCell<Vec<u64>>,
    }
    impl Check for ReadBack {
        fn spoil(&self) -> Result<()> {
            self.read.borrow_mut().fill(1);
            Ok(())
        }
        fn check(&self) -> Result<()> {
            ensure!(*self.read.borrow() == self.written, "what was read differs from what was written");
            Ok(())
        }
    }
    let written = transfer_data(bench);
    let buffer = bench.device.upload(&written)?;
    let result = ReadBack { read: vec![0; written.len()].into(), written };
    steady_only(bench.measure(&[&result], || buffer.read_into(&mut result.read.borrow_mut())))
}

fn steady_only(timing: Result<Timing>) -> Result<Timing> {
    Ok(Timing { first: None, ..timing? })
}

/// A whole small OpenCL program. Returns the seconds from creating its program object to holding a result.
pub fn small_program(library: &OsStr) -> Result<f64> {
    let device = Device::open(library)?;
    let x: Vec<f32> = (0..ITEMS).map(|index| index as f32).collect();
    let (input, output) = (device.upload(&x)?, device.buffer::<f32>(ITEMS)?);
    let start = Instant::now();
    let program = device.build(include_str!("../kernels/saxpy.cl"), "")?;
    program.kernel("saxpy", &[&2.0_f32, &input, &input, &output, &(ITEMS as i32)])?.launch([ITEMS], [256])?;
    let found = output.read()?;
    let time = start.elapsed();
    ensure!(found.iter().zip(&x).all(|(found, x)| *found == 3.0 * x), "saxpy gave a wrong result");
    Ok(time.as_secs_f64())
}

#[derive(Clone, Copy, PartialEq)]
enum Caches {
    Off,
    Warm,
}

struct ProcessTimes {
    first_result: f64,
    whole: f64,
}

/// Runs [`small_program`] in a few new processes and gives the best of the times that `pick` chooses.
fn fresh_processes(bench: &Bench, caches: Caches, pick: fn(ProcessTimes) -> f64) -> Result<Timing> {
    let run = || -> Result<f64> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(SMALL_PROGRAM_FLAG).arg(&bench.library).stderr(Stdio::inherit());
        let empty = tempfile::tempdir()?;
        if caches == Caches::Off {
            command.envs(CACHES_OFF).envs(cache_settings(empty.path()));
        }
        let start = Instant::now();
        let output = command.output()?;
        let whole = start.elapsed().as_secs_f64();
        ensure!(output.status.success(), "the small program ended with {}", output.status);
        Ok(pick(ProcessTimes { first_result: str::from_utf8(&output.stdout)?.trim().parse()?, whole }))
    };
    // With caches on, the first of the runs fills them if no case has yet.
    let runs = if caches == Caches::Warm { 3 } else { 2 };
    let best = (0..runs).try_fold(f64::INFINITY, |best, _| run().map(|time| best.min(time)))?;
    Ok(Timing { first: None, steady: best })
}
