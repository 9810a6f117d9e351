//! The Mandelbrot set, at a depth where a `float` could not tell the pixels apart.

use anyhow::{Result, ensure};
use clport::{Device, args};

use crate::picture::ramp;
use crate::{Exhibit, Launch, Outcome, Picture, SIDE, Sample, spread};

pub const SOURCE: &str = include_str!("../kernels/mandelbrot.cl");
pub(crate) const SAMPLE: Sample =
    Sample { name: "mandelbrot", title: "Deep Mandelbrot in double", source: SOURCE, run };

const CENTRE: [f64; 2] = [-0.775_683_77, 0.136_467_37];
const WIDTH: f64 = 4e-8;
const LIMIT: i32 = 2000;

fn run(device: &Device) -> Result<Outcome> {
    let ([left, top], step) = (CENTRE.map(|middle| middle - WIDTH / 2.0), WIDTH / SIDE as f64);
    let times = device.buffer::<i32>(SIDE * SIDE)?;
    let kernel = device.build(SOURCE, "")?.kernel("escape_times")?;
    let launch = Launch::queue(&kernel, [SIDE, SIDE], args![&times, left, top, step, LIMIT])?;
    let times = times.to_vec()?;

    // At the set's edge, whether a product is fused decides when an orbit escapes.
    let agrees = |&i: &usize| times[i] == escape_time([left, top], step, [i % SIDE, i / SIDE], LIMIT);
    let percent = 100 * spread(times.len()).filter(agrees).count() / spread(times.len()).count();
    ensure!(percent >= 95, "only {percent}% of the escape times are the CPU's");
    let soonest = times.iter().min().copied().unwrap_or_default();
    let shade = |i: usize| ramp(1.0 - (-((times[i] - soonest) as f32) / 120.0).exp());
    Ok(Outcome {
        summary: format!(
            "A view {WIDTH:e} wide; {percent}% of the escape times checked are exactly the CPU's."
        ),
        exhibit: Exhibit::Picture(Picture::from_fn(shade), launch),
    })
}

/// How many turns the orbit of `pixel` stays within radius 2.
pub fn escape_time(corner: [f64; 2], step: f64, pixel: [usize; 2], limit: i32) -> i32 {
    let [cx, cy] = [0, 1].map(|axis| corner[axis] + pixel[axis] as f64 * step);
    let orbit =
        std::iter::successors(Some((0.0, 0.0)), |&(x, y)| Some((x * x - y * y + cx, 2.0 * x * y + cy)));
    orbit.take(limit as usize).take_while(|(x, y)| x * x + y * y <= 4.0).count() as i32
}
