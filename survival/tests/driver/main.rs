//! What becomes of a program when the driver runs out of memory, loses the device or refuses a pipeline.

mod layer;
mod sweep;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock, mpsc};

use anyhow::{Context, Result, ensure};
use ash::vk;
use clport::{Device, Error, QueueOptions, Settings, Status, UserEvent, args};
use libtest_mimic::{Arguments, Trial};
use opencl_sys::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES};

use layer::{allocates, awaits_device, failing, makes_pipeline, reaches_device, under};
use sweep::{Fault, sweep};

const ADD: &str = "kernel void add(global int *data) { data[get_global_id(0)] += 1; }";
const NO_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;
const UNKNOWN: vk::Result = vk::Result::ERROR_UNKNOWN;

fn main() -> Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    // SAFETY: no thread has been started.
    unsafe { layer::install(folder.path()) }?;
    let trial = |name: &str, test: fn() -> Result<()>| {
        Trial::test(name, move || test().map_err(|error| format!("{error:#}").into()))
    };
    let trials = vec![
        trial("any_one_call_may_run_out_of_memory", || {
            let fault = Fault { affects: |_| true, code: NO_MEMORY, lasts: false, error: Error::OutOfMemory };
            sweep(&fault, &staged(true)?)
        }),
        trial("memory_may_run_out_for_good_at_any_point", || {
            let affects =
                |name: &str| ["vkAllocateMemory", "vkCreateBuffer", "vkCreateImage"].contains(&name);
            sweep(
                &Fault { affects, code: NO_MEMORY, lasts: true, error: Error::OutOfMemory },
                &staged(false)?,
            )
        }),
        trial("the_device_may_be_lost_at_any_point", || {
            let fault = Fault { affects: reaches_device, code: LOST, lasts: true, error: Error::DeviceLost };
            [false, true].into_iter().try_for_each(|is_staged| sweep(&fault, &staged(is_staged)?))
        }),
        trial("a_lost_device_wakes_every_waiter", a_lost_device_wakes_every_waiter),
        trial("a_refused_pipeline_fails_only_its_launch", a_refused_pipeline_fails_only_its_launch),
        trial("the_platform_gives_error_codes", the_platform_gives_error_codes),
    ];
    // The layer has one policy for the whole process.
    Ok(libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit_code())
}

fn staged(is_staged: bool) -> Result<Settings> {
    let mut settings = Settings::from_env()?;
    settings.staged = is_staged;
    Ok(settings)
}

fn a_lost_device_wakes_every_waiter() -> Result<()> {
    let (device, other) = (Device::open()?, Device::open()?);
    let (add, buffer) = (device.build(ADD, "")?.kernel("add")?, device.buffer::<i32>(64)?);
    let (gate, gated_queue) = (UserEvent::new(), device.new_queue(QueueOptions::default()));
    let held = gated_queue.launch(&add, 64, &args![&buffer], &[gate.event()])?;
    let running = add.launch(64, &args![&buffer])?;

    // The device hangs until it is found to be lost.
    let (loss, (sender, blocked)) = (Arc::new(OnceLock::new()), mpsc::channel());
    let awaited_loss = loss.clone();
    let policy = move |name: &str| {
        awaits_device(name).then(|| {
            let _ = sender.send(());
            *awaited_loss.wait()
        })
    };
    let waits: [&(dyn Fn() -> clport::Result<()> + Sync); 7] = [
        &|| running.wait(),
        &|| held.wait(),
        &|| device.finish(),
        &|| gated_queue.finish(),
        &|| buffer.to_vec().map(drop),
        &|| other.queue().marker(std::slice::from_ref(&running)).wait(),
        &|| {
            let (sender, ended) = mpsc::channel();
            running.on_end(move |result| drop(sender.send(result)));
            ended.recv().expect("a callback is never dropped")
        },
    ];
    let results = under(policy, || {
        std::thread::scope(|scope| {
            let waiters = waits.map(|wait| scope.spawn(wait));
            blocked.recv().expect("a waiter reaches the driver");
            loss.get_or_init(|| LOST);
            gate.complete();
            waiters.map(|waiter| waiter.join().expect("no waiter panics"))
        })
    });
    assert_eq!(
        results.map(|result| result.map_err(|error| error.cause().clone())),
        [const { Err(Error::DeviceLost) }; 7]
    );
    assert_eq!(running.status(), Status::Failed(Error::DeviceLost));
    assert_eq!(Device::open()?.buffer_from(&[7])?.to_vec()?, [7]);
    Ok(())
}

fn a_refused_pipeline_fails_only_its_launch() -> Result<()> {
    let device = Device::open()?;
    let (add, buffer) = (device.build(ADD, "")?.kernel("add")?, device.buffer_from(&[1])?);
    let launch = || add.launch(1, &args![&buffer])?.wait();
    let refusal = under(failing(makes_pipeline, UNKNOWN), launch).err().context("the launch succeeded")?;
    ensure!(matches!(&refusal, Error::Driver(text) if text.contains("ERROR_UNKNOWN")), "{refusal}");
    launch()?;
    assert_eq!(buffer.to_vec()?, [2]);
    Ok(())
}

fn the_platform_gives_error_codes() -> Result<()> {
    let device = clport_host::Device::open(layer::built_library("clport_opencl")?)?;
    let buffer = device.upload(&[1])?;
    let add = device.build(ADD, "")?.kernel("add", &[&buffer])?;
    let launch = || add.launch([1], None).and_then(|()| device.finish());
    let gives = |code: i32, result: Result<()>| {
        let error = result.err().with_context(|| format!("no call gave {code}"))?;
        ensure!(error.to_string().ends_with(&format!("error {code}")), "{error}");
        Ok(())
    };
    let large = || device.buffer::<u8>(64 << 20)?.read().map(drop);
    gives(CL_MEM_OBJECT_ALLOCATION_FAILURE, under(failing(allocates, NO_MEMORY), large))?;
    gives(CL_OUT_OF_RESOURCES, under(failing(makes_pipeline, UNKNOWN), launch))?;
    launch()?;
    assert_eq!(buffer.read()?, [2]);
    gives(CL_OUT_OF_RESOURCES, under(failing(reaches_device, LOST), launch))?;
    ensure!(buffer.read().is_err(), "a lost device gave data");
    Ok(())
}
