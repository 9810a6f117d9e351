//! The library's devices, memory, queues, launches and programs, as a Rust user meets them.

mod amd_forms;
mod cache;
mod checked;
mod embedding;
mod images;
mod launches;
mod limits;
mod loop_cap;
mod memory;
mod programs;
mod queues;
mod survival;

use std::sync::LazyLock;

use clport::{Device, Kernel, Settings};

/// The device that tests share.
fn device() -> Device {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| device_with(|_| {}));
    DEVICE.clone()
}

/// A device of its own, with changed settings.
fn device_with(change: impl FnOnce(&mut Settings)) -> Device {
    let mut settings = Settings::from_env().unwrap();
    change(&mut settings);
    Device::open_with(&settings).unwrap()
}

/// One device for each way that transfers take.
fn direct_and_staged() -> [Device; 2] {
    static STAGED: LazyLock<Device> = LazyLock::new(|| device_with(|settings| settings.staged = true));
    [device(), STAGED.clone()]
}

/// The first kernel of `source`.
fn kernel(device: &Device, source: &str) -> Kernel {
    let program = device.build(source, "").unwrap_or_else(|error| panic!("{error}"));
    program.kernel(program.kernel_names()[0]).unwrap()
}

const ADD: &str = "kernel void add(global int *data, int step) { data[get_global_id(0)] += step; }";

/// Bytes with no short period.
fn noise(len: usize) -> Vec<u8> {
    const PERIOD: usize = 65_521;
    let block: Vec<_> =
        (0..len.min(PERIOD) as u32).map(|at| (at.wrapping_mul(at + 0x9e37_79b9) >> 13) as u8).collect();
    let mut bytes = block.repeat(len.div_ceil(PERIOD));
    bytes.truncate(len);
    bytes
}

/// The SPIR-V files in a dump folder whose names mention `kernel`.
fn dumped_variants(folder: &std::path::Path, kernel: &str) -> usize {
    let names =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.contains(&format!(".{kernel}-")) && name.ends_with(".spv")).count()
}
