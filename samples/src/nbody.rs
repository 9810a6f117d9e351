//! Gravity between all pairs of bodies.

pub const SOURCE: &str = include_str!("../kernels/nbody.cl");

/// The square of the length below which gravity stops growing.
pub const SOFTENING2: f32 = 1.0 / 256.0;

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
