//! Pictures and sound: bytes, shorts and images.

use std::array;

use anyhow::Result;
use clport_samples::image_filter;

use crate::expected::Expected;
use crate::{Bench, Timing, data};

/// A 3 by 3 filter, whose `reference` gets one channel of the pixels around, row by row.
fn pixel_filter(bench: &Bench, name: &str, slack: f64, reference: fn([u8; 9]) -> u8) -> Result<Timing> {
    let (width, height) = bench.size((3840, 2160), (48, 32));
    let picture = data::random(1, width * height, |rng| rng.u32(..).to_le_bytes());
    let (input, out) = (bench.device.upload(&picture)?, bench.device.buffer::<[u8; 4]>(picture.len())?);
    let kernel = bench
        .build(source!("pixels"), "")?
        .kernel(name, &[&input, &out, &(width as i32), &(height as i32)])?;
    let expected = Expected::sampled(&out, |i| {
        let near = |at: usize, step: usize, size: usize| (at + step).clamp(1, size) - 1;
        let pixel =
            |w: usize| picture[near(i / width, w / 3, height) * width + near(i % width, w % 3, width)];
        array::from_fn(|channel| reference(array::from_fn(|w| pixel(w)[channel])))
    });
    bench.measure(&[&expected.give_or_take(slack)], || kernel.launch([width, height], [16, 16]))
}

pub fn sobel(bench: &Bench) -> Result<Timing> {
    pixel_filter(bench, "sobel", 1.0, |window| {
        let side =
            |[a, b, c]: [usize; 3]| f32::from(window[a]) + 2.0 * f32::from(window[b]) + f32::from(window[c]);
        ((side([2, 5, 8]) - side([0, 3, 6])).hypot(side([6, 7, 8]) - side([0, 1, 2])) / 2.0) as u8
    })
}

pub fn median(bench: &Bench) -> Result<Timing> {
    pixel_filter(bench, "median", 0.0, |mut window| *window.select_nth_unstable(4).1)
}

pub fn grey(bench: &Bench) -> Result<Timing> {
    let pixels = bench.size(7680 * 4320 / 2, 4096);
    let rgb = data::bytes(1, 3 * pixels);
    let (input, out) = (bench.device.upload(&rgb)?, bench.device.buffer(pixels)?);
    let kernel = bench.build(source!("grey"), "")?.kernel("to_grey", &[&input, &out])?;
    let expected = Expected::sampled(&out, |i| {
        let [r, g, b] = [0, 1, 2].map(|channel| u32::from(rgb[3 * i + channel]));
        ((77 * r + 150 * g + 29 * b + 128) >> 8) as u8
    });
    bench.measure(&[&expected], || kernel.launch([pixels], None))
}

pub fn block_match(bench: &Bench) -> Result<Timing> {
    let (width, height) = bench.size((3840, 2160), (64, 32));
    let (current, reference) = (data::bytes(1, width * height), data::bytes(2, (width + 8) * (height + 8)));
    let device = &bench.device;
    let (now, before, out) =
        (device.upload(&current)?, device.upload(&reference)?, device.buffer(current.len())?);
    let kernel = bench
        .build(source!("block_match"), "")?
        .kernel("block_sad", &[&now, &before, &out, &(width as i32)])?;
    let expected = Expected::sampled(&out, |i| {
        let (left, top, dx, dy) = (i / 64 % (width / 8) * 8, i / 64 / (width / 8) * 8, i % 8, i / 8 % 8);
        let pixels = (0..64).map(|p| (left + p % 8, top + p / 8));
        let differences =
            pixels.map(|(x, y)| current[y * width + x].abs_diff(reference[(y + dy) * (width + 8) + x + dx]));
        differences.map(u32::from).sum::<u32>()
    });
    bench.measure(&[&expected], || kernel.launch([current.len()], [64]))
}

pub fn rotate_image(bench: &Bench) -> Result<Timing> {
    const ANGLE: f32 = 0.3;
    let side = bench.size(2048, 32);
    let (sine, cosine) = ANGLE.sin_cos();
    let picture = data::random(1, side * side, |rng| [(); 4].map(|()| rng.f32()));
    let (image, out) = (bench.device.image(&picture, side)?, bench.device.buffer::<[f32; 4]>(picture.len())?);
    let kernel =
        bench.build(image_filter::SOURCE, "")?.kernel("rotate_image", &[&image, &out, &cosine, &sine])?;
    let expected = Expected::sampled(&out, |i| image_filter::rotated(&picture, side, ANGLE, i));
    bench
        .measure(&[&expected.give_or_take(image_filter::TOLERANCE)], || kernel.launch([side, side], [16, 16]))
}

pub fn fir(bench: &Bench) -> Result<Timing> {
    let count = bench.size(1 << 22, 1024);
    let taps = data::random(1, 31, |rng| rng.i16(-1000..1000));
    let samples = data::random(2, count + taps.len(), |rng| [(); 4].map(|()| rng.i16(..)));
    let device = &bench.device;
    let (input, filter, out) =
        (device.upload(&samples)?, device.upload(&taps)?, device.buffer::<[i16; 4]>(count)?);
    let kernel =
        bench.build(source!("fir"), "")?.kernel("fir", &[&input, &filter, &out, &(taps.len() as i32)])?;
    let expected = Expected::sampled(&out, |i| {
        array::from_fn(|channel| {
            let products =
                samples[i..].iter().zip(&taps).map(|(s, &tap)| i32::from(s[channel]) * i32::from(tap));
            (products.sum::<i32>() >> 12).clamp(i16::MIN.into(), i16::MAX.into()) as i16
        })
    });
    bench.measure(&[&expected], || kernel.launch([count], [256]))
}
