//! What the compiler is told about a device: what Vulkan reports, and what a probe of its arithmetic finds.

use clport_ir::{Driver, Features, PerFloat, Target};
use clport_vk_runtime as gpu;

use crate::cache::Key;
use crate::{Device, DeviceInfo, Program, QueueOptions, Quirks, Result, args};

/// Operands come from memory, so that the driver cannot fold them. With e = 2^-k, (1 + e)(1 - e) - 1 is zero
/// unless it is fused, and half the least normal number is zero unless denormals are kept. Some drivers keep
/// them in products but not in sums.
const PROBE: &str = "
#define PROBE(T, BITS, slot, e, least) { \\
    T one = *input; \\
    found[slot] = fma(one + e, one - e, -one) != 0; \\
    found[slot + 3] = as_##BITS(one * least * (one / 2)) != 0 \\
        && as_##BITS(one * (least + least / 2) - (T)*input * least) != 0; \\
}
kernel void probe(global const volatile int *input, global int *found) {
    PROBE(float, uint, 1, 0x1p-13f, 0x1p-126f)
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    PROBE(half, ushort, 0, (half)0x1p-6f, (half)0x1p-14f)
#endif
#ifdef cl_khr_fp64
    PROBE(double, ulong, 2, 0x1p-27, 0x1p-1022)
#endif
}";

pub(crate) fn features(info: &DeviceInfo) -> Features {
    Features {
        fp16: info.float16,
        fp64: info.float64,
        int64_atomics: info.int64_atomics,
        images: info.images.is_some(),
        read_write_images: info.images.is_some_and(|limits| limits.read_write),
        // Vulkan lets a driver leave any lanes of a sub-group empty, and OpenCL does not.
        sub_groups: info.subgroup_operations && info.driver != gpu::Driver::Other,
    }
}

pub(crate) fn uniform_buffer_bytes(info: &DeviceInfo) -> u32 {
    if info.quirks.contains(Quirks::CONSTANT_CACHE) { 1 << 16 } else { 0 }
}

/// The target as far as Vulkan tells. It takes the worst view of what only the probe can find.
pub(crate) fn reported(device: &gpu::Device) -> Target {
    let (info, capabilities) = (device.info(), device.capabilities());
    let mut round_to_even = capabilities.round_to_even;
    if info.driver == gpu::Driver::Nvidia {
        // It rounds floats and doubles to even anyway. Asked to, it makes every division a long IEEE sequence.
        round_to_even[1..].fill(false);
    }
    Target {
        driver: match info.driver {
            gpu::Driver::Nvidia => Driver::Nvidia,
            gpu::Driver::Radv => Driver::Radv,
            gpu::Driver::Lavapipe => Driver::Lavapipe,
            gpu::Driver::Other => Driver::Other,
        },
        features: features(info),
        denorm_preserve_mode: per_float(capabilities.denorm_preserve),
        special_values_mode: per_float(capabilities.special_values_preserve),
        round_to_even_mode: per_float(round_to_even),
        explicit_local_layout: capabilities.explicit_local_layout,
        sub_group_width: capabilities.least_subgroup_size,
        loop_cap: info.quirks.contains(Quirks::LOOP_CAP),
        uniform_buffer_bytes: uniform_buffer_bytes(info),
        read_by_address: info.quirks.contains(Quirks::CHECKED_DESCRIPTORS),
        local_bytes_for_arrays: if info.quirks.contains(Quirks::SLOW_PRIVATE_MEMORY) {
            info.local_memory_bytes as u32
        } else {
            0
        },
        push_constant_bytes: capabilities.push_constant_bytes.min(256),
        storage_buffers: capabilities.storage_buffers.min(32),
        ..Target::CONSERVATIVE
    }
}

/// The whole target, from the cache if this device and driver have been probed.
pub(crate) fn probed(device: &Device) -> Result<Target> {
    let reported = reported(device.stream().device());
    let key = Key::of(("probe", device.identity(), &reported));
    let [fused, denormals] = device.cache().load_or_make(key, || probe(device, &reported))?;
    Ok(Target { fused_fma: per_float(fused), denormals: per_float(denormals), ..reported })
}

fn probe(device: &Device, reported: &Target) -> Result<[[bool; 3]; 2]> {
    // Told that it fuses, the compiler turns `fma` into the bare instruction.
    let trusting = Target { fused_fma: PerFloat::ALL, ..reported.clone() };
    let kernel = Program::build_for(device, PROBE.into(), "", trusting)?.kernel("probe")?;
    let queue = device.new_queue(QueueOptions::default());
    let (input, found) = (device.buffer_from(&[1])?, device.buffer::<i32>(6)?);
    // SAFETY: the kernel stays inside its two buffers.
    unsafe { queue.launch_unguarded(&kernel, crate::NdRange::new(1).local(1), &args![&input, &found], &[]) }?
        .wait()?;
    let mut flags = [[0; 3]; 2];
    queue.read(&found, flags.as_flattened_mut())?;
    Ok(flags.map(|row| row.map(|flag| flag != 0)))
}

fn per_float([f16, f32, f64]: [bool; 3]) -> PerFloat {
    PerFloat { f16, f32, f64 }
}
