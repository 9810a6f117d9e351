//! AMD's media operations, against the formulas of their extensions.

use clport::ir::Scalar::{Float, Int, UInt, ULong};

use crate::harness::{check, run};

/// The sum of absolute differences of the low 32 bits, in fields of this size.
fn sad(a: u64, b: u64, bits: usize, skip_zeros: bool) -> u64 {
    let fields = (0..32).step_by(bits).map(|at| [a, b].map(|word| word >> at & ((1 << bits) - 1)));
    fields.filter(|[_, b]| !skip_zeros || *b != 0).map(|[a, b]| a.abs_diff(b)).sum()
}

fn field(value: i64, offset: u64, width: u64, signed: bool) -> Option<u64> {
    let (value, width) = (value >> (offset % 32), width % 32);
    let bits = value & ((1 << width) - 1);
    Some((if signed && width > 0 { bits - (bits >> (width - 1) << width) } else { bits }) as u64)
}

#[test]
fn on_words() {
    let mean = |[a, b, c]: [u64; 3], at: u64| ((a >> at & 255) + (b >> at & 255) + (c >> at & 1)) >> 1 << at;
    let checks = [
        check("amd_bitalign(a, b, c)", UInt, |[a, b, c]| Some((a << 32 | b) >> (c % 32))),
        check("amd_bytealign(a, b, c)", UInt, |[a, b, c]| Some((a << 32 | b) >> (c % 4 * 8))),
        check("amd_bfm(a, b)", UInt, |[a, b, _]| Some(((1 << (a % 32)) - 1) << (b % 32))),
        check("amd_bfe(a, b, c)", UInt, |[a, b, c]| field(a as i64, b, c, false)),
        check("amd_bfe(as_int#(a), b, c)", Int, |[a, b, c]| field((a as i32).into(), b, c, true)),
        check("amd_lerp(a, b, c)", UInt, move |words| {
            Some([0, 8, 16, 24].map(|at| mean(words, at)).iter().sum())
        }),
        check("amd_sad(a, b, c)", UInt, |[a, b, c]| Some(c + sad(a, b, 8, false))),
        check("amd_sadhi(a, b, c)", UInt, |[a, b, c]| Some(c + (sad(a, b, 8, false) << 16))),
        check("amd_sadw(a, b, c)", UInt, |[a, b, c]| Some(c + sad(a, b, 16, false))),
        check("amd_sadd(a, b, c)", UInt, |[a, b, c]| Some(c + sad(a, b, 32, false))),
        check("amd_msad(a, b, c)", UInt, |[a, b, c]| Some(c + sad(a, b, 8, true))),
        check("amd_unpack2(a)", Float, |[a, ..]| Some(f32::from((a >> 16) as u8).to_bits().into())),
        check("amd_min3(a, b, c)", UInt, |words| words.into_iter().min()),
        check("amd_max3(a, b, c)", UInt, |words| words.into_iter().max()),
        check("amd_median3(a, b, c)", UInt, |[a, b, c]| Some(a.clamp(b.min(c), b.max(c)))),
        check("popcnt(a)", UInt, |[a, ..]| Some(a.count_ones().into())),
    ];
    run(UInt, 1, &checks);
    run(UInt, 4, &checks);
}

#[test]
fn on_wider_operands() {
    let quad = |skip_zeros| {
        move |[a, b, c]: [u64; 3]| {
            let sum = |at: u64| ((c >> (16 * at) & 0xffff) + sad(a >> (8 * at), b, 8, skip_zeros)) & 0xffff;
            Some((0..4).map(|at| sum(at) << (16 * at)).sum())
        }
    };
    let pack = "amd_pack((float4)(amd_unpack0(a), amd_unpack1(a), amd_unpack2(a), amd_unpack3(a)))";
    let sad4 = "amd_sad4(as_uint4((ulong2)(a, b)), as_uint4((ulong2)(b, b)), 7)";
    let checks = [
        check("amd_qsad(a, (uint)b, c)", ULong, quad(false)),
        check("amd_mqsad(a, (uint)b, c)", ULong, quad(true)),
        check(pack, UInt, |[a, ..]| Some(a)),
        check(sad4, UInt, |[a, b, _]| Some(7 + sad(a, b, 8, false) + sad(a >> 32, b >> 32, 8, false))),
    ];
    run(ULong, 1, &checks);
}
