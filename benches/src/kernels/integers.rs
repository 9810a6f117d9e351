//! Hashes, ciphers and 64-bit arithmetic: one output for each input.

use std::array;

use anyhow::Result;
use bytemuck::Pod;
use clport_host::Argument;
use fastrand::Rng;

use crate::expected::{Element, Expected};
use crate::{Bench, Timing, data};

/// Times a kernel that takes its inputs, its outputs and then `extra`.
fn map<I: Pod + Send + Sync, O: Element>(
    bench: &Bench,
    (source, name, extra): (&str, &str, &[&dyn Argument]),
    count: usize,
    input: fn(&mut Rng) -> I,
    reference: impl Fn(I) -> O + Sync,
) -> Result<Timing> {
    let inputs = data::random(1, count, input);
    let (from, to) = (bench.device.upload(&inputs)?, bench.device.buffer(count)?);
    let kernel = bench.build(source, "")?.kernel(name, &[&from, &to])?;
    kernel.set_from(2, extra)?;
    bench.measure(&[&Expected::sampled(&to, |i| reference(inputs[i]))], || kernel.launch([count], [128]))
}

pub fn sha1(bench: &Bench) -> Result<Timing> {
    let (count, rounds) = bench.size((1 << 19, 32), (256, 3));
    let block = |rng: &mut Rng| [(); 16].map(|()| rng.u32(..));
    map(bench, (source!("sha1"), "sha1_chain", &[&rounds]), count, block, |mut block| {
        let mut state = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476, 0xc3d2_e1f0];
        for _ in 0..rounds {
            state = sha1_compress(state, block);
            block.iter_mut().zip(state).for_each(|(word, digest)| *word ^= digest);
        }
        state.into_iter().fold(0, |all, word| all ^ word)
    })
}

fn sha1_compress(state: [u32; 5], block: [u32; 16]) -> [u32; 5] {
    let mut w = block.to_vec();
    (16..80).for_each(|t| w.push((w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16]).rotate_left(1)));
    let end = w.into_iter().enumerate().fold(state, |[a, b, c, d, e], (t, word)| {
        let (mixed, constant) = match t / 20 {
            0 => ((b & c) | (!b & d), 0x5a82_7999),
            1 => (b ^ c ^ d, 0x6ed9_eba1),
            2 => ((b & c) | (b & d) | (c & d), 0x8f1b_bcdc),
            _ => (b ^ c ^ d, 0xca62_c1d6),
        };
        let next = [mixed, constant, e, word].into_iter().fold(a.rotate_left(5), u32::wrapping_add);
        [next, a, b.rotate_left(30), c, d]
    });
    array::from_fn(|i| state[i].wrapping_add(end[i]))
}

pub fn rc4(bench: &Bench) -> Result<Timing> {
    let key = |rng: &mut Rng| rng.u64(..).to_le_bytes();
    map(bench, (source!("rc4"), "rc4", &[]), bench.size(1 << 19, 256), key, |key| {
        let mut s: [usize; 256] = array::from_fn(|i| i);
        let mut j = 0;
        for i in 0..256 {
            j = (j + s[i] + usize::from(key[i % 8])) % 256;
            s.swap(i, j);
        }
        j = 0;
        u32::from_be_bytes([1, 2, 3, 4].map(|i| {
            j = (j + s[i]) % 256;
            s.swap(i, j);
            s[(s[i] + s[j]) % 256] as u8
        }))
    })
}

pub fn siphash(bench: &Bench) -> Result<Timing> {
    let (count, rounds) = bench.size((1 << 20, 512), (256, 20));
    let state = |rng: &mut Rng| [(); 4].map(|()| rng.u64(..));
    map(
        bench,
        (source!("siphash"), "sip_rounds", &[&rounds]),
        count,
        state,
        |[mut a, mut b, mut c, mut d]| {
            let mix = |x: u64, y: u64, by| (x.wrapping_add(y), y.rotate_left(by) ^ x.wrapping_add(y));
            for _ in 0..rounds {
                ((a, b), (c, d)) = (mix(a, b, 13), mix(c, d, 16));
                ((a, d), (c, b)) = (mix(a.rotate_left(32), d, 21), mix(c, b, 17));
                c = c.rotate_left(32);
            }
            a ^ b ^ c ^ d
        },
    )
}

pub fn modpow(bench: &Bench) -> Result<Timing> {
    const MODULUS: u32 = 4_294_967_291;
    let pair = |rng: &mut Rng| [rng.u32(..), rng.u32(..)];
    map(
        bench,
        (source!("modpow"), "modpow", &[&MODULUS]),
        bench.size(1 << 22, 256),
        pair,
        |[base, exponent]| {
            let times = |a: u32, b: u32| (u64::from(a) * u64::from(b) % u64::from(MODULUS)) as u32;
            (0..32).rev().fold(1, |power, bit| {
                times(times(power, power), if exponent >> bit & 1 == 1 { base } else { 1 })
            })
        },
    )
}
