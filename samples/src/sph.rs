//! The neighbour search and density sum of smoothed particle hydrodynamics.

use std::f64::consts::PI;

pub const SOURCE: &str = include_str!("../kernels/sph.cl");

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
