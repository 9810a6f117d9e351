//! clport on an engine's device, with the engine's buffers and command buffers.

#[path = "../../examples/engine/mod.rs"]
mod engine;

use std::sync::{Arc, Mutex};

use clport::embed::ash::vk;
use clport::embed::{BUFFER_USAGE, Engine};
use clport::{
    Arg, Buffer, ChannelOrder, ChannelType, Device, Error, Image, ImageFormat, ImageShape, Kernel, NdRange,
    Quirks, Result, Settings, Specialization, args,
};

use crate::{ADD, kernel};
use engine::{Gpu, HostBuffer, with_device_info};

fn lend(gpu: &Arc<Gpu>, created_with: &vk::DeviceCreateInfo) -> Result<Device> {
    let Gpu { instance, device, .. } = &**gpu;
    let (physical_device, queue_family, queue) = (gpu.physical, gpu.queue_family, gpu.queue.clone());
    let engine =
        Engine { instance, physical_device, device, created_with, queue_family, queue, owner: gpu.clone() };
    let mut settings = Settings::from_env()?;
    settings.specialization = Specialization::Off;
    // SAFETY: these are the device's own, and it has at least the features of `created_with`.
    unsafe { Device::from_engine(engine, &settings) }
}

fn open() -> (Arc<Gpu>, Device) {
    let gpu = Gpu::open().unwrap();
    let device = with_device_info(gpu.queue_family, |info| lend(&gpu, info)).unwrap();
    (gpu, device)
}

fn adopt(device: &Device, buffer: &HostBuffer) -> Result<Buffer<i32>> {
    // SAFETY: the buffer has memory of its own, and lives as long as the device.
    unsafe { Buffer::from_engine(device, buffer.raw, &buffer.info) }
}

fn record_and_run(gpu: &Gpu, kernel: &Kernel, range: impl Into<NdRange>, arguments: &[Arg]) -> Result<()> {
    // SAFETY: the command buffer is recording, and has run before the launch is finished.
    gpu.run(|commands| Ok(unsafe { kernel.record(commands, range, arguments) })).unwrap()?.finish()
}

#[test]
fn both_sides_work_on_the_engines_buffer_and_the_engine_outlives_clport() {
    let (gpu, device) = open();
    let own = gpu.buffer(BUFFER_USAGE, bytemuck::cast_slice(&[1, 2, 3, 4])).unwrap();
    let (add, shared) = (kernel(&device, ADD), adopt(&device, &own).unwrap());
    add.launch(4, &args![&shared, 10]).unwrap();
    record_and_run(&gpu, &add, 2, &args![&shared, 100]).unwrap();
    record_and_run(&gpu, &add, 0, &args![&shared, 1000]).unwrap();
    assert_eq!(shared.to_vec().unwrap(), [111, 112, 13, 14]);

    drop((device, add));
    assert_eq!(Arc::strong_count(&gpu), 2);
    drop(shared);
    assert_eq!(Arc::strong_count(&gpu), 1);
    assert_eq!(own.read::<i32>(), [111, 112, 13, 14]);
}

#[test]
fn a_buffer_that_is_adopted_twice_overlaps_itself() {
    let (gpu, device) = open();
    let own = gpu.buffer(BUFFER_USAGE, &[0; 16]).unwrap();
    let alias =
        kernel(&device, "kernel void k(global int *a, global int *b) { a[0] = 1; b[0] = 2; a[1] = a[0]; }");
    let [a, b] = [(); 2].map(|()| adopt(&device, &own).unwrap());
    record_and_run(&gpu, &alias, 1, &args![&a, &b]).unwrap();
    assert_eq!(own.read::<i32>(), [2, 2, 0, 0]);
}

#[test]
fn a_recorded_launch_has_tables_large_arguments_images_short_groups_and_printf() {
    let source = r#"typedef struct { int at[100]; } Large;
        constant int table[] = {5, 6, 7};
        kernel void k(Large large, write_only image1d_t out) {
            int i = get_global_id(0);
            write_imagei(out, i, (int4)(table[i] + large.at[30 * i] + 1000 * (int)get_local_size(0)));
            if (i == 2) printf("last %d\n", i);
        }"#;
    let (gpu, device) = open();
    let printed = Arc::new(Mutex::new(Vec::new()));
    let sink = printed.clone();
    device.on_printf(move |text| sink.lock().unwrap().extend_from_slice(text));
    let kernel = device.build(source, "-cl-std=CL2.0").unwrap().kernel("k").unwrap();
    let format = ImageFormat { order: ChannelOrder::R, channel: ChannelType::Sint32 };
    let out = Image::new(&device, ImageShape::d1(3), format).unwrap();
    let large: Vec<i32> = (0..100).collect();
    let arguments = args![Arg::bytes(bytemuck::cast_slice(&large)), &out];
    record_and_run(&gpu, &kernel, NdRange::new(3).local(2), &arguments).unwrap();
    assert_eq!(out.to_vec::<i32>().unwrap(), [2005, 2036, 1067]);
    assert_eq!(*printed.lock().unwrap(), b"last 2\n");
}

#[test]
fn a_loop_that_was_cut_short_fails_the_recorded_launch() {
    let (gpu, device) = open();
    let (spin, out) = (kernel(&device, crate::loop_cap::SPIN), device.buffer::<u32>(64).unwrap());
    let ended = record_and_run(&gpu, &spin, 64, &args![&out, crate::loop_cap::LONG]);
    let expected = if device.info().quirks.contains(Quirks::LOOP_CAP) {
        Err(Error::LoopCap { kernel: "spin".into() })
    } else {
        Ok(crate::loop_cap::spun(crate::loop_cap::LONG))
    };
    assert_eq!(ended, expected.clone().map(drop));
    assert_eq!(out.to_vec().map(|out| out[5]), expected);
}

#[test]
fn what_the_engine_left_out_is_named() {
    let (gpu, device) = open();
    let refusal = lend(&gpu, &vk::DeviceCreateInfo::default()).unwrap_err().to_string();
    assert!(refusal.contains("lacks shaderInt8, shaderInt16"), "{refusal}");
    assert!(device.build("kernel void k(global double *x) { *x *= 2; }", "").is_err());

    let mut narrow = gpu.buffer(BUFFER_USAGE & !vk::BufferUsageFlags::UNIFORM_BUFFER, &[0; 16]).unwrap();
    let refusal = |buffer: &HostBuffer| adopt(&device, buffer).unwrap_err().to_string();
    assert_eq!(refusal(&narrow), "the engine's buffer lacks the usage UNIFORM_BUFFER");
    narrow.info = narrow.info.usage(BUFFER_USAGE).size(12);
    assert_eq!(refusal(&narrow), "the engine's buffer has 12 bytes, which is not a multiple of 16");
}
