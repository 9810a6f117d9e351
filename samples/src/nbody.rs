//! Two galaxies collide, under gravity between all pairs of their bodies.

use std::f32::consts::TAU;
use std::time::Instant;

use anyhow::{Result, ensure};
use clport::{Arg, Device, NdRange, args};

use crate::Outcome;

pub const SOURCE: &str = include_str!("../kernels/nbody.cl");

/// The square of the length below which gravity stops growing.
pub const SOFTENING2: f32 = 1.0 / 256.0;

const BODIES: usize = 2048;
const GROUP: usize = 128;
const STEPS: usize = 150;
const DT: f32 = 1.0 / 64.0;
/// What rounding each of 2,048 float additions could do to a velocity beside a core, where the pull is 100.
const TOLERANCE: f64 = 2e-4;

pub(crate) fn run(device: &Device) -> Result<Outcome> {
    let (bodies, velocities): (Vec<_>, Vec<_>) = (0..BODIES).map(initial_state).unzip();
    let step = device.build(SOURCE, "")?.kernel("nbody_step")?;
    let mut now = [device.buffer_from(&bodies)?, device.buffer_from(&velocities)?];
    let mut other = [device.buffer(BODIES)?, device.buffer(BODIES)?];

    let start = Instant::now();
    for _ in 0..STEPS {
        let tile = Arg::local::<[f32; 4]>(GROUP);
        let arguments = args![&now[0], &now[1], &other[0], &other[1], BODIES as i32, DT, SOFTENING2, tile];
        step.launch(NdRange::new(BODIES).local(GROUP), &arguments)?;
        std::mem::swap(&mut now, &mut other);
    }
    device.finish()?;
    let seconds = start.elapsed().as_secs_f64();

    // Orbits are chaotic, so the CPU repeats one step, the last, and not the whole run.
    let error = step_error(&other[0].to_vec()?, &other[1].to_vec()?, &now[0].to_vec()?, &now[1].to_vec()?);
    ensure!(error < TOLERANCE, "the last step differs from the CPU's by {error:.1e}");
    let summary = format!(
        "{BODIES} bodies, {STEPS} steps in {seconds:.2} s; the last step is within {error:.1e} of the CPU's."
    );
    Ok(Outcome { summary })
}

/// A body and its velocity. Each galaxy is a heavy core in a disc of stars on circular orbits.
fn initial_state(index: usize) -> ([f32; 4], [f32; 4]) {
    let (side, star) = (if index.is_multiple_of(2) { 1.0 } else { -1.0 }, (index / 2) as f32);
    let (x, y, drift) = (0.9 * side, 0.4 * side, -0.5 * side);
    if star == 0.0 {
        return ([x, y, 0.0, 1.0], [drift, 0.0, 0.0, 0.0]);
    }
    // Turning by the golden ratio spreads the stars evenly.
    let (sine, cosine) = (TAU * (star * 0.618_034).fract()).sin_cos();
    let radius = 0.1 + star / BODIES as f32;
    let speed = radius * (radius * radius + SOFTENING2).powf(-0.75);
    let body = [x + radius * cosine, y + radius * sine, 0.02 * star.sin(), 0.2 / BODIES as f32];
    (body, [drift - speed * sine, speed * cosine, 0.0, 0.0])
}

type State = [[f32; 4]];

/// The largest difference in any coordinate between the device's step and the CPU's; NaN counts as the largest.
fn step_error(bodies: &State, velocities: &State, new_bodies: &State, new_velocities: &State) -> f64 {
    let errors = (0..BODIES).flat_map(|i| {
        acceleration(bodies, i).into_iter().enumerate().flat_map(move |(axis, acceleration)| {
            let velocity = f64::from(velocities[i][axis]) + acceleration * f64::from(DT);
            let position = f64::from(bodies[i][axis]) + velocity * f64::from(DT);
            [velocity - f64::from(new_velocities[i][axis]), position - f64::from(new_bodies[i][axis])]
        })
    });
    errors.map(f64::abs).max_by(f64::total_cmp).unwrap_or_default()
}

/// The pull of `bodies` on one of them. A body is its position followed by its mass.
pub fn acceleration<T: Copy + Into<f64>>(bodies: &[[T; 4]], index: usize) -> [f64; 3] {
    let [x, y, z, _] = bodies[index].map(T::into);
    bodies.iter().fold([0.0; 3], |[ax, ay, az], other| {
        let (dx, dy, dz) = (other[0].into() - x, other[1].into() - y, other[2].into() - z);
        let distance2 = dx * dx + dy * dy + dz * dz + f64::from(SOFTENING2);
        let strength = other[3].into() / (distance2 * distance2.sqrt());
        [ax + dx * strength, ay + dy * strength, az + dz * strength]
    })
}
