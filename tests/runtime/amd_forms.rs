//! Runs the forms of code that only RADV is given, on whatever device is here.

use clport::ir::{Driver, Target};
use clport::{BuildOptions, Kernel, Portable, Program, args, f16};

use crate::device;

fn kernel_for_radv(source: &str) -> Kernel {
    let target = Target { driver: Driver::Radv, ..device().target().clone() };
    let spirv = Portable::build(source, &BuildOptions::parse("").unwrap(), target).unwrap().spirv().unwrap();
    // SAFETY: the module is the compiler's, and these kernels stay inside their buffers.
    unsafe { Program::from_exported(&device(), &spirv) }.unwrap().kernel("test").unwrap()
}

#[test]
fn paired_halves_keep_their_lanes() {
    let kernel = kernel_for_radv(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void test(global half4 *x) {
            half4 a = x[0], b = x[1];
            x[0] = a * b.yxwz + a;
            x[1] = (a - b) * (half)2;
            x[2].xyz = a.wzy + b.xyz;
        }",
    );
    let numbers = [1.0, 2.0, 3.0, 4.0, 10.0, 20.0, 30.0, 40.0, 0.0, 0.0, 0.0, 9.0];
    let x = device().buffer_from(&numbers.map(f16::from_f32)).unwrap();
    kernel.launch(1, &args![&x]).unwrap();
    let expected = [21.0, 22.0, 123.0, 124.0, -18.0, -36.0, -54.0, -72.0, 14.0, 23.0, 32.0, 9.0];
    assert_eq!(x.to_vec().unwrap(), expected.map(f16::from_f32));
}

#[test]
fn long_shifts_and_short_products_are_exact() {
    let kernel = kernel_for_radv(
        "kernel void test(global ulong *out, ulong x, uint a) {
            out[0] = x >> 32, out[1] = x >> 45, out[2] = x << 32, out[3] = x << 63, out[4] = rotate(x, 13ul);
            out[5] = mad24(a, a, 7u);
        }",
    );
    let (x, a, out) = (0xfedc_ba98_7654_3211_u64, 0xff_fffe_u32, device().buffer::<u64>(6).unwrap());
    kernel.launch(1, &args![&out, x, a]).unwrap();
    let product = u64::from(a.wrapping_mul(a) + 7);
    assert_eq!(out.to_vec().unwrap(), [x >> 32, x >> 45, x << 32, x << 63, x.rotate_left(13), product]);
}
