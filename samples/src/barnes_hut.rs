//! Gravity in a spiral galaxy by a tree code, checked against the sum over all pairs.

use anyhow::Result;
use clport::{Device, args};
use fastrand::Rng;

use crate::nbody::{SOFTENING2, acceleration};
use crate::octree::Octree;
use crate::picture::ramp;
use crate::{Exhibit, Launch, Outcome, Picture, Sample, spread, worst};

const SOURCE: &str = include_str!("../kernels/barnes_hut.cl");
pub(crate) const SAMPLE: Sample =
    Sample { name: "barnes-hut", title: "Barnes-Hut tree code", source: SOURCE, run };

const BODIES: usize = 20_000;
/// A cell that takes up less than this many radians is not opened.
const ANGLE: f32 = 0.4;

fn run(device: &Device) -> Result<Outcome> {
    let mut rng = Rng::with_seed(1);
    let tree = Octree::new((0..BODIES).map(|_| star(&mut rng)).collect());
    let mut masses = tree.nodes[..BODIES].to_vec();
    for cell in BODIES..tree.nodes.len() {
        let total = |lane: fn([f32; 4], usize) -> f32, axis| {
            tree.children(cell).map(|c| lane(masses[c], axis)).sum::<f32>()
        };
        let mass = total(|child, _| child[3], 0);
        let [x, y, z] = [0, 1, 2].map(|axis| total(|child, axis| child[axis] * child[3], axis) / mass);
        masses.push([x, y, z, mass]);
    }

    let out = device.buffer::<[f32; 4]>(BODIES)?;
    let kernel = device.build(SOURCE, "")?.kernel("accelerations")?;
    let ([nodes, next, more], masses) = (tree.upload(device)?, device.buffer_from(&masses)?);
    let arguments = args![nodes, &masses, next, more, BODIES as i32, tree.root, ANGLE, SOFTENING2, &out];
    let launch = Launch::queue(&kernel, BODIES, arguments)?;
    let pulls = out.to_vec()?;

    let bodies = &tree.nodes[..BODIES];
    let strength = |pull: &[f32; 4]| pull[0].hypot(pull[1]);
    let strongest = pulls.iter().map(strength).fold(0.0, f32::max);
    let errors = spread(BODIES).flat_map(|i| {
        acceleration(bodies, i)
            .into_iter()
            .zip(pulls[i])
            .map(|(exact, found)| (exact - f64::from(found)) / f64::from(strongest))
    });
    let percent = 100.0 * worst(errors, 0.03)?;
    let dots = bodies
        .iter()
        .zip(&pulls)
        .map(|(body, pull)| ([body[0], body[1]], ramp(0.15 + strength(pull) / strongest)));
    Ok(Outcome {
        summary: format!(
            "The pull on each of {BODIES} stars, within {percent:.1}% of the CPU's sum over all pairs."
        ),
        exhibit: Exhibit::Picture(Picture::of_dots(1.8, dots), launch),
    })
}

/// A star near one of two spiral arms in the unit cube.
fn star(rng: &mut Rng) -> [f32; 4] {
    let radius = 0.48 * rng.f32().powf(1.3);
    let scatter = (2.0 * rng.f32() - 1.0).powi(3);
    let (sine, cosine) =
        (std::f32::consts::PI * f32::from(rng.u8(..2)) + 13.0 * radius + 1.5 * scatter).sin_cos();
    [0.5 + radius * cosine, 0.5 + radius * sine, 0.49 + 0.02 * rng.f32(), 1.0 / BODIES as f32]
}
