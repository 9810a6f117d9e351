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
fn funnel_shifts_keep_every_bit() {
    let kernel = kernel_for_radv(
        "kernel void test(global ulong *out, ulong x, uint a, uint b) {
            out[0] = rotate(a, 1u), out[1] = rotate(a, 31u), out[2] = a >> 8 ^ b << 24, out[3] = (a << 5) + (b >> 27);
            out[4] = rotate(x, 1ul), out[5] = rotate(x, 32ul), out[6] = rotate(x, 63ul);
        }",
    );
    let (x, a, b) = (0xfedc_ba98_7654_3211_u64, 0x89ab_cdef_u32, 0xf135_7acd_u32);
    let out = device().buffer::<u64>(7).unwrap();
    kernel.launch(1, &args![&out, x, a, b]).unwrap();
    let words = [a.rotate_left(1), a.rotate_left(31), a >> 8 | b << 24, a << 5 | b >> 27].map(u64::from);
    assert_eq!(out.to_vec().unwrap(), [&words[..], &[1, 32, 63].map(|count| x.rotate_left(count))].concat());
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
