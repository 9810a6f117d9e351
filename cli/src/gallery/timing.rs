//! Times a sample's launch on clport, and again with the same arguments on the other OpenCL platforms.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clport::Arg;
use clport_host::{Argument, Device, Local};
use clport_samples::Launch;

/// Where the ICD loader finds the installed platforms: a file each, which names its library.
const VENDORS: &str = "/etc/OpenCL/vendors";

/// The installed platforms, other than clport, that have a device.
pub fn other_platforms() -> Vec<Device> {
    let files = std::fs::read_dir(VENDORS).into_iter().flatten().flatten();
    let libraries = files.filter_map(|file| std::fs::read_to_string(file.path()).ok());
    libraries
        .filter(|library| !library.contains("clport"))
        .filter_map(|library| Device::open(library.trim()).ok())
        .collect()
}

/// The least wall time among a few runs, of which the first may have to compile. A slow launch gets two.
fn best_time(run: impl Fn() -> Result<()>) -> Result<Duration> {
    let time = || -> Result<Duration> {
        let start = Instant::now();
        run()?;
        Ok(start.elapsed())
    };
    let best = time()?.min(time()?);
    Ok(if best < Duration::from_millis(100) { best.min(time()?) } else { best })
}

pub fn on_clport(launch: &Launch) -> Result<Duration> {
    best_time(|| Ok(launch.kernel.launch(launch.range, &launch.arguments)?.wait()?))
}

pub fn on_other(other: &Device, source: &str, launch: &Launch) -> Result<Duration> {
    let ours = launch.kernel.program().device();
    let arguments = launch.arguments.iter().map(|argument| -> Result<Box<dyn Argument>> {
        Ok(match argument {
            Arg::Value(value) => Box::new(value.as_ref().to_vec()),
            Arg::Local(bytes) => Box::new(Local(*bytes)),
            Arg::Buffer(buffer) => {
                let bytes = ours.buffer::<u8>(buffer.size())?;
                ours.queue().copy(buffer.into(), (&bytes).into(), [buffer.size(), 1, 1], &[])?;
                Box::new(other.upload(&bytes.to_vec()?)?)
            }
            Arg::Image(image) => Box::new(other.image(&image.to_vec()?, image.shape().size[0])?),
            Arg::Null | Arg::Sampler(_) => bail!("no sample passes such an argument"),
        })
    });
    let arguments = arguments.collect::<Result<Vec<_>>>()?;
    let arguments: Vec<_> = arguments.iter().map(Box::as_ref).collect();
    let kernel = other.build(source, "-w")?.kernel(launch.kernel.name(), &arguments)?;
    best_time(|| {
        kernel.launch(launch.range.global, launch.range.local)?;
        other.finish()
    })
}
