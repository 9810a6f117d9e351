//! A path tracer, whose random choices the CPU repeats for some of the pixels.

use std::f32::consts::PI;

use anyhow::Result;
use clport::{Device, args};

use crate::{Exhibit, Launch, Outcome, Picture, SIDE, Sample, spread, worst};

const SOURCE: &str = include_str!("../kernels/path_tracer.cl");
pub(crate) const SAMPLE: Sample = Sample { name: "path-tracer", title: "Path tracer", source: SOURCE, run };

const PATHS: i32 = 24;

/// Centre and radius, then colour and roughness.
const SPHERES: [[[f32; 4]; 2]; 6] = [
    [[0.0, -31.0, 5.0, 30.0], [0.7, 0.7, 0.7, 1.0]],
    [[0.0, 0.1, 5.6, 1.1], [0.9, 0.9, 0.9, 0.0]],
    [[-1.45, -0.4, 4.6, 0.63], [0.9, 0.25, 0.2, 1.0]],
    [[1.4, -0.43, 4.4, 0.6], [1.0, 0.75, 0.3, 0.2]],
    [[-0.4, -0.73, 3.6, 0.3], [0.2, 0.4, 0.9, 1.0]],
    [[0.45, -0.8, 3.4, 0.24], [0.3, 0.8, 0.5, 0.05]],
];

fn run(device: &Device) -> Result<Outcome> {
    let out = device.buffer::<[f32; 4]>(SIDE * SIDE)?;
    let kernel = device.build(SOURCE, "")?.kernel("render")?;
    let arguments = args![&device.buffer_from(&SPHERES)?, SPHERES.len() as i32, PATHS, &out];
    let launch = Launch::queue(&kernel, [SIDE, SIDE], arguments)?;
    let out = out.to_vec()?;

    // A last bit can send one path past a sphere's edge, so the mean difference is what counts.
    let lanes: Vec<_> = spread(out.len()).flat_map(|i| pixel(i).into_iter().zip(out[i])).collect();
    let mean =
        lanes.iter().map(|(exact, found)| f64::from(exact - found).abs()).sum::<f64>() / lanes.len() as f64;
    let error = worst([mean], 1e-3)?;
    Ok(Outcome {
        summary: format!("{PATHS} paths a pixel, on average within {error:.1e} of the CPU's."),
        exhibit: Exhibit::Picture(
            Picture::from_fn(|i| [0, 1, 2].map(|channel| out[i][channel].sqrt())),
            launch,
        ),
    })
}

type Vector = [f32; 3];

fn lanes(lane: impl Fn(usize) -> f32) -> Vector {
    [0, 1, 2].map(lane)
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn normalize(v: Vector) -> Vector {
    v.map(|lane| lane / dot(v, v).sqrt())
}

fn uniform(state: &mut u32) -> f32 {
    *state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    ((*state ^ *state >> 16) >> 8) as f32 / 16_777_216.0
}

fn pixel(index: usize) -> Vector {
    let (state, middle) = (&mut (index as u32).wrapping_mul(2_654_435_769), (SIDE / 2) as f32);
    (0..PATHS).fold([0.0; 3], |sum, _| {
        let right = (index % SIDE) as f32 + uniform(state) - middle;
        let up = middle - ((index / SIDE) as f32 + uniform(state));
        let light = trace(normalize([right, up, SIDE as f32]), state);
        lanes(|i| sum[i] + light[i] / PATHS as f32)
    })
}

fn trace(mut direction: Vector, state: &mut u32) -> Vector {
    let mix = |a: Vector, b: Vector, share: f32| lanes(|i| a[i] + (b[i] - a[i]) * share);
    let (mut origin, mut colour) = ([0.0; 3], [1.0; 3]);
    for _ in 0..5 {
        let hits = SPHERES.into_iter().map(|[ball, surface]| {
            let to_centre = lanes(|i| ball[i] - origin[i]);
            let along = dot(to_centre, direction);
            (along - (ball[3] * ball[3] - dot(to_centre, to_centre) + along * along).sqrt(), ball, surface)
        });
        let Some((distance, ball, surface)) =
            hits.filter(|hit| hit.0 > 0.002).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            let sky = mix([1.0, 0.9, 0.8], [0.3, 0.5, 1.0], direction[1].abs());
            return lanes(|i| colour[i] * sky[i]);
        };
        origin = lanes(|i| origin[i] + distance * direction[i]);
        let normal = lanes(|i| (origin[i] - ball[i]) / ball[3]);
        let mirrored = lanes(|i| direction[i] - 2.0 * dot(direction, normal) * normal[i]);
        let (z, (sine, cosine)) = (2.0 * uniform(state) - 1.0, (2.0 * PI * uniform(state)).sin_cos());
        let random = [(1.0 - z * z).sqrt() * cosine, (1.0 - z * z).sqrt() * sine, z];
        direction = normalize(mix(mirrored, lanes(|i| normal[i] + random[i]), surface[3]));
        colour = lanes(|i| colour[i] * surface[i]);
    }
    [0.0; 3]
}
