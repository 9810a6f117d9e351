//! The neighbour search and density sum of smoothed particle hydrodynamics.

use std::f64::consts::PI;

use anyhow::Result;
use clport::{Device, args};
use fastrand::Rng;

use crate::octree::Octree;
use crate::picture::ramp;
use crate::{Exhibit, Launch, Outcome, Picture, Sample, spread, worst};

pub const SOURCE: &str = include_str!("../kernels/sph.cl");
pub(crate) const SAMPLE: Sample =
    Sample { name: "sph", title: "Particle hydrodynamics", source: SOURCE, run };

const PARTICLES: usize = 40_000;
const RADIUS: f32 = 0.012;

fn run(device: &Device) -> Result<Outcome> {
    // A thin sheet of gas, squeezed by waves that cross it.
    let mut rng = Rng::with_seed(1);
    let tree = Octree::new(Vec::from_iter((0..PARTICLES).map(|_| {
        let (x, y) = (0.04 + 0.92 * rng.f32(), 0.04 + 0.92 * rng.f32());
        [x + 0.025 * (19.0 * x + 9.0 * y).sin(), y + 0.025 * (21.0 * y - 7.0 * x).sin(), 0.5, 1.0]
    })));

    let (counts, densities) = (device.buffer::<i32>(PARTICLES)?, device.buffer::<f32>(PARTICLES)?);
    let kernel = device.build(SOURCE, "")?.kernel("density")?;
    let [nodes, next, more] = tree.upload(device)?;
    let arguments = args![nodes, next, more, PARTICLES as i32, tree.root, RADIUS, &counts, &densities];
    let launch = Launch::queue(&kernel, PARTICLES, arguments)?;
    let (pairs, densities) = (counts.to_vec()?.iter().sum::<i32>(), densities.to_vec()?);

    let particles = &tree.nodes[..PARTICLES];
    let errors = spread(PARTICLES).map(|i| f64::from(densities[i]) / density(particles, i, RADIUS) - 1.0);
    let error = worst(errors, 1e-5)?;
    let densest = densities.iter().copied().fold(0.0, f32::max);
    let dots = particles
        .iter()
        .zip(densities)
        .map(|(p, density)| ([p[0], p[1]], ramp(0.15 + 1.3 * density / densest)));
    Ok(Outcome {
        summary: format!(
            "{PARTICLES} particles find {pairs} neighbours in a tree; densities are within {error:.1e} of the CPU's."
        ),
        exhibit: Exhibit::Picture(Picture::of_dots(4.0, dots), launch),
    })
}

/// The squared distance and the mass of every particle within `radius` of the one at `index`.
pub fn neighbours(particles: &[[f32; 4]], index: usize, radius: f32) -> impl Iterator<Item = (f32, f32)> {
    let [x, y, z, _] = particles[index];
    particles.iter().filter_map(move |other| {
        let (dx, dy, dz) = (other[0] - x, other[1] - y, other[2] - z);
        let distance2 = dx * dx + dy * dy + dz * dz;
        (distance2 < radius * radius).then_some((distance2, other[3]))
    })
}

pub fn density(particles: &[[f32; 4]], index: usize, radius: f32) -> f64 {
    let weighted = neighbours(particles, index, radius).map(|(distance2, mass)| {
        let q = f64::from(distance2).sqrt() / f64::from(radius);
        f64::from(mass) * if q < 0.5 { 1.0 - 6.0 * q * q * (1.0 - q) } else { 2.0 * (1.0 - q).powi(3) }
    });
    weighted.sum::<f64>() * 8.0 / (PI * f64::from(radius).powi(3))
}
