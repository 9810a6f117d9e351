//! Forces between particles.

use anyhow::Result;
use clport_host::Local;
use clport_samples::nbody::{self, SOFTENING2, acceleration};
use clport_samples::octree::Octree;
use clport_samples::sph;

use crate::expected::Expected;
use crate::{Bench, Timing, data};

/// Bodies in the unit cube whose masses add up to about one.
fn bodies(count: usize) -> Vec<[f32; 4]> {
    data::random(1, count, |rng| [rng.f32(), rng.f32(), rng.f32(), (0.5 + rng.f32()) / count as f32])
}

fn with_zero_w([x, y, z]: [f64; 3]) -> [f64; 4] {
    [x, y, z, 0.0]
}

pub fn nbody_tiled(bench: &Bench) -> Result<Timing> {
    const GROUP: usize = 256;
    const DT: f32 = 0.125;
    let count = bench.size(65536, 512);
    let device = &bench.device;
    let bodies = bodies(count);
    let velocities = data::random(2, count, |rng| [rng.f32(), rng.f32(), rng.f32(), 0.0].map(|v| v / 16.0));
    let (old_bodies, old_velocities) = (device.upload(&bodies)?, device.upload(&velocities)?);
    let (new_bodies, new_velocities) = (device.buffer(count)?, device.buffer(count)?);
    let kernel = bench.build(nbody::SOURCE, "")?.kernel(
        "nbody_step",
        &[&old_bodies, &old_velocities, &new_bodies, &new_velocities, &(count as i32), &DT, &SOFTENING2],
    )?;
    kernel.set_from(7, &[&Local(GROUP * size_of::<[f32; 4]>())])?;
    let advance = |from: [f32; 4], rate: [f32; 4]| [0, 1, 2, 3].map(|i| from[i] + rate[i] * DT);
    let velocity = |i| advance(velocities[i], with_zero_w(acceleration(&bodies, i)).map(|a| a as f32));
    let expected_velocities = Expected::sampled(&new_velocities, velocity).within(1e-4);
    let expected_bodies = Expected::sampled(&new_bodies, |i| advance(bodies[i], velocity(i))).within(1e-5);
    bench.measure(&[&expected_velocities, &expected_bodies], || kernel.launch([count], [GROUP]))
}

pub fn nbody_soa(bench: &Bench) -> Result<Timing> {
    let count = bench.size(65536, 512);
    let bodies = bodies(count);
    let column = |lane: usize| bench.device.upload(&bodies.iter().map(|body| body[lane]).collect::<Vec<_>>());
    let (x, y, z, mass) = (column(0)?, column(1)?, column(2)?, column(3)?);
    let out = bench.device.buffer(count)?;
    let kernel = bench
        .build(source!("nbody_soa"), "")?
        .kernel("accelerations", &[&x, &y, &z, &mass, &out, &(count as i32), &SOFTENING2])?;
    let expected = Expected::sampled(&out, |i| with_zero_w(acceleration(&bodies, i)).map(|a| a as f32));
    bench.measure(&[&expected.within(1e-4)], || kernel.launch([count], [128]))
}

pub fn nbody_double(bench: &Bench) -> Result<Timing> {
    let count = bench.size(49152, 256);
    let bodies: Vec<_> = bodies(count).iter().map(|body| body.map(|lane| f64::from(lane) * 1.1)).collect();
    let (input, out) = (bench.device.upload(&bodies)?, bench.device.buffer(count)?);
    let kernel = bench
        .build(source!("nbody_double"), "")?
        .kernel("accelerations", &[&input, &out, &(count as i32), &f64::from(SOFTENING2)])?;
    let expected = Expected::sampled(&out, |i| with_zero_w(acceleration(&bodies, i))).within(1e-12);
    bench.measure(&[&expected], || kernel.launch([count], [128]))
}

pub fn sph_neighbours(bench: &Bench) -> Result<Timing> {
    // About 60 neighbours each. On this grid squared distances are exact, so their count is too.
    let (count, radius) = bench.size((250_000, 40.0_f32 / 1024.0), (1000, 0.25));
    let tree = Octree::new(data::random(1, count, |rng| {
        [rng.u16(..1024), rng.u16(..1024), rng.u16(..1024), rng.u16(512..1024)].map(|n| f32::from(n) / 1024.0)
    }));
    let device = &bench.device;
    let (nodes, next, more) =
        (device.upload(&tree.nodes)?, device.upload(&tree.next)?, device.upload(&tree.more)?);
    let (counts, densities) = (device.buffer(count)?, device.buffer(count)?);
    let kernel = bench.build(sph::SOURCE, "")?.kernel(
        "density",
        &[&nodes, &next, &more, &(count as i32), &tree.root, &radius, &counts, &densities],
    )?;
    let particles = &tree.nodes[..count];
    let expected_counts =
        Expected::sampled(&counts, |i| sph::neighbours(particles, i, radius).count() as i32);
    let expected_densities = Expected::sampled(&densities, |i| sph::density(particles, i, radius) as f32);
    bench.measure(&[&expected_counts, &expected_densities.within(1e-5)], || {
        kernel.launch([count.next_multiple_of(128)], [128])
    })
}

pub fn lennard_jones(bench: &Bench) -> Result<Timing> {
    const CUTOFF2: f32 = 16.0;
    let (count, neighbour_count) = bench.size((1 << 17, 96), (512, 16));
    // A jittered lattice whose coordinates are multiples of 1/16, so that the cutoff is decided exactly.
    let mut positions = data::random(1, count, |rng| [(); 4].map(|()| f32::from(rng.u8(..4)) / 16.0));
    for (i, position) in positions.iter_mut().enumerate() {
        let site = [i % 6, i / 6 % 6, i / 36].map(|index| index as f32 * 1.25);
        *position = [position[0] + site[0], position[1] + site[1], position[2] + site[2], 0.0];
    }
    let mut neighbours = data::random(2, count * neighbour_count, |rng| rng.i32(1..150));
    neighbours.iter_mut().zip(0..).for_each(|(offset, i)| *offset = (i + *offset) % count as i32);

    let device = &bench.device;
    let (input, lists, out) =
        (device.upload(&positions)?, device.upload(&neighbours)?, device.buffer(count)?);
    let kernel = bench
        .build(source!("lennard_jones"), "")?
        .kernel("forces", &[&input, &lists, &out, &(neighbour_count as i32), &CUTOFF2])?;
    let expected = Expected::sampled(&out, |me| {
        neighbours[me..].iter().step_by(count).fold([0.0_f32; 4], |force, &other| {
            let d = [0, 1, 2, 3].map(|i| positions[me][i] - positions[other as usize][i]);
            let r2: f32 = d.iter().map(|d| d * d).sum();
            let strength = if r2 < CUTOFF2 { 48.0 * r2.powi(-7) - 24.0 * r2.powi(-4) } else { 0.0 };
            [0, 1, 2, 3].map(|i| force[i] + d[i] * strength)
        })
    });
    bench.measure(&[&expected.within(1e-4)], || kernel.launch([count], [128]))
}
