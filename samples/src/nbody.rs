//! Two galaxies collide, under gravity between all pairs of their bodies.

use std::f32::consts::TAU;

use anyhow::Result;
use clport::{Arg, Device, NdRange, args};

use crate::picture::{BLUE, ORANGE};
use crate::{Exhibit, Launch, Outcome, Picture, Sample, worst};

pub const SOURCE: &str = include_str!("../kernels/nbody.cl");
pub(crate) const SAMPLE: Sample = Sample { name: "nbody", title: "Galaxy collision", source: SOURCE, run };

/// The square of the length below which gravity stops growing.
pub const SOFTENING2: f32 = 1.0 / 256.0;

const BODIES: usize = 1024;
const GROUP: usize = 128;
const STEPS: usize = 128;
const DT: f32 = 1.0 / 64.0;
/// What rounding each of the float additions could do to a velocity beside a core, where the pull is 100.
const TOLERANCE: f64 = 2e-4;

fn run(device: &Device) -> Result<Outcome> {
    let (bodies, velocities): (Vec<_>, Vec<_>) = (0..BODIES).map(initial_state).unzip();
    let kernel = device.build(SOURCE, "")?.kernel("nbody_step")?;
    let mut now = [device.buffer_from(&bodies)?, device.buffer_from(&velocities)?];
    let mut other = [device.buffer(BODIES)?, device.buffer(BODIES)?];
    let mut step = || {
        let tile = Arg::local::<[f32; 4]>(GROUP);
        let arguments = args![&now[0], &now[1], &other[0], &other[1], BODIES as i32, DT, SOFTENING2, tile];
        std::mem::swap(&mut now, &mut other);
        Launch::queue(&kernel, NdRange::new(BODIES).local(GROUP), arguments)
    };
    (1..STEPS).try_for_each(|_| step().map(drop))?;
    let launch = step()?;

    // Orbits are chaotic, so the CPU repeats one step, the last, and not the whole run.
    let bodies = now[0].to_vec()?;
    let error = check_step(&other[0].to_vec()?, &other[1].to_vec()?, &bodies, &now[1].to_vec()?)?;
    let dots = bodies.iter().map(|body| [0.5 + body[0] / 5.0, 0.5 + body[1] / 5.0]);
    Ok(Outcome {
        summary: format!("{BODIES} bodies, {STEPS} steps; the last step is within {error:.1e} of the CPU's."),
        exhibit: Exhibit::Picture(
            Picture::of_dots(3.0, dots.zip([ORANGE, BLUE].into_iter().cycle())),
            launch,
        ),
    })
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

/// The largest difference in any coordinate between the device's step and the CPU's.
fn check_step(bodies: &State, velocities: &State, new_bodies: &State, new_velocities: &State) -> Result<f64> {
    let errors = (0..BODIES).flat_map(|i| {
        acceleration(bodies, i).into_iter().enumerate().flat_map(move |(axis, acceleration)| {
            let velocity = f64::from(velocities[i][axis]) + acceleration * f64::from(DT);
            let position = f64::from(bodies[i][axis]) + velocity * f64::from(DT);
            [velocity - f64::from(new_velocities[i][axis]), position - f64::from(new_bodies[i][axis])]
        })
    });
    worst(errors, TOLERANCE)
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
