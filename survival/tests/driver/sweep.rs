//! Fails each Vulkan call of a workload in turn. Whichever it is, the workload gets the right results or the right error.

use std::sync::{Arc, mpsc};

use anyhow::{Result, ensure};
use ash::vk;
use clport::{
    Addressing, ChannelOrder, ChannelType, Device, Error, Filter, ImageFormat, ImageShape, Kernel,
    QueueOptions, Sampler, Settings, args,
};
use parking_lot::Mutex;

use crate::layer::{reaches_device, under};

const SOURCE: &str = r#"
constant int steps[2] = {10, 20};
kernel void k(global int *data, read_only image2d_t image, sampler_t sampler) {
    int id = get_global_id(0);
    data[id] += steps[id % 2] + read_imagei(image, sampler, (int2)(id, 0)).x;
    if (data[id] == 115) printf("%d", id);
}"#;

/// Too many `int`s to travel inside a batch.
const MANY: usize = 100_000;

pub struct Fault {
    pub affects: fn(&str) -> bool,
    pub code: vk::Result,
    /// Every affected call fails after the first has.
    pub lasts: bool,
    pub error: Error,
}

#[derive(Default)]
struct Progress {
    calls: usize,
    failed: Option<String>,
}

pub fn sweep(fault: &Fault, settings: &Settings) -> Result<()> {
    // This fills the disk cache, so that every turn makes the same calls.
    workload(&open(settings)?)?;
    for victim in 0.. {
        let progress = Arc::new(Mutex::new(Progress::default()));
        let (&Fault { affects, code, lasts, .. }, counted) = (fault, progress.clone());
        let policy = move |name: &str| {
            let Progress { calls, failed } = &mut *counted.lock();
            *calls += usize::from(affects(name));
            let fails = affects(name) && (*calls == victim + 1 || lasts && failed.is_some());
            fails.then(|| failed.get_or_insert_with(|| name.to_owned())).map(|_| code)
        };
        let mut kernel = None;
        let result = under(policy, || workload(kernel.insert(open(settings)?)));
        let Some(failed) = progress.lock().failed.take() else {
            ensure!(victim > 5, "the layer saw only {victim} calls");
            print!("{victim} calls ");
            return Ok(result?);
        };
        if let Err(error) = result {
            ensure!(*error.cause() == fault.error, "call {victim}, {failed}, gave: {error}");
        }
        // Work that could not be submitted or awaited ends the device. Nothing else may.
        if let Some(kernel) = kernel.filter(|_| !reaches_device(&failed) && failed != "vkEndCommandBuffer") {
            // The failure is still to be reported here.
            let _ = kernel.program().device().finish();
            let again = workload(&kernel);
            ensure!(again.is_ok(), "after call {victim}, {failed}, had failed, a second try gave {again:?}");
        }
    }
    Ok(())
}

fn open(settings: &Settings) -> clport::Result<Kernel> {
    Device::open_with(settings)?.build(SOURCE, "")?.kernel("k")
}

/// Like most programs, it looks at no event, and trusts a read that succeeds.
fn workload(kernel: &Kernel) -> clport::Result<()> {
    let device = kernel.program().device();
    let (sender, printed) = mpsc::channel();
    device.on_printf(move |text| drop(sender.send(text.to_vec())));
    let format = ImageFormat { order: ChannelOrder::R, channel: ChannelType::Sint32 };
    let image = device.image(ImageShape::d2(2, 1), format)?;
    image.write(&[100, 200])?;
    let sampler = Sampler { normalized: false, addressing: Addressing::ClampToEdge, filter: Filter::Nearest };
    let (data, copy) = (device.buffer_from(&vec![5; MANY])?, device.buffer::<i32>(MANY)?);
    kernel.launch(2, &args![&data, &image, sampler])?;

    let profiled = device.new_queue(QueueOptions { profiling: true, ..QueueOptions::default() });
    let copied = profiled.copy((&data).into(), (&copy).into(), [4 * MANY, 1, 1], &[])?;
    let (sender, ended) = mpsc::channel();
    copied.on_end(move |result| drop(sender.send(result)));
    let called_back = ended.recv().expect("a callback is never dropped");
    assert_eq!(copy.slice(..3)?.to_vec()?, [115, 225, 5]);
    assert!(copy.to_vec()?[2..].iter().all(|&value| value == 5));
    assert_eq!(printed.try_iter().flatten().collect::<Vec<_>>(), b"0");
    called_back
}
