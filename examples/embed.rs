//! An engine lends clport its device and buffers, and has a launch recorded among its own commands.

mod engine;

use clport::embed::{BUFFER_USAGE, Engine};
use clport::{Buffer, Device, Settings, args};

use engine::{Gpu, Result, with_device_info};

const SOURCE: &str = "kernel void fall(global float *heights, global const float *speeds, float dt) {
    size_t i = get_global_id(0);
    heights[i] -= speeds[i] * dt;
}";

fn main() -> Result<()> {
    let gpu = Gpu::open()?;
    let heights = gpu.buffer(BUFFER_USAGE, &[0; 16])?;

    let settings = Settings::from_env()?;
    let device = with_device_info(gpu.queue_family, |created_with| {
        let engine = Engine {
            instance: &gpu.instance,
            physical_device: gpu.physical,
            device: &gpu.device,
            created_with,
            queue_family: gpu.queue_family,
            queue: gpu.queue.clone(),
            owner: gpu.clone(),
        };
        // SAFETY: these are the device's own, and `gpu` locks the queue whenever it submits.
        unsafe { Device::from_engine(engine, &settings) }
    })?;
    let fall = device.build(SOURCE, "")?.kernel("fall")?;
    // SAFETY: the buffer has memory of its own, and lives as long as the device.
    let shared = unsafe { Buffer::<f32>::from_engine(&device, heights.raw, &heights.info) }?;
    // clport's own buffers may stand beside the engine's.
    let speeds = device.buffer_from(&[2.0f32, 4.0, 6.0, 8.0])?;

    let launch = gpu.run(|commands| {
        // SAFETY: the command buffer is recording, and the launch outlives its run.
        unsafe {
            gpu.device.cmd_fill_buffer(commands, heights.raw, 0, 16, 10f32.to_bits());
            gpu.barrier(commands);
            Ok(fall.record(commands, 4, &args![&shared, &speeds, 0.5f32])?)
        }
    })?;
    launch.finish()?;

    println!("{:?}", heights.read::<f32>());
    assert_eq!(heights.read::<f32>(), [9.0, 8.0, 7.0, 6.0]);
    Ok(())
}

#[test]
fn the_launch_runs_among_the_engines_commands() -> Result<()> {
    main()
}
