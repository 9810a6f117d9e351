//! Kernels and multi-launch programs in the style of the vendors' old SDKs, tuned to no compiler.

/// The text of a file in `benches/kernels`.
macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("../../kernels/", $name, ".cl"))
    };
}

mod linear_algebra;
mod particles;

use crate::Case;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("nbody-tiled", |bench| particles::nbody_tiled(bench, bench.size(65536, 512))),
        Case::new("nbody-soa", particles::nbody_soa),
        Case::new("nbody-double", particles::nbody_double),
        Case::new("sph-neighbours", particles::sph_neighbours),
        Case::new("dgemm", linear_algebra::dgemm),
        Case::new("saxpy", |bench| linear_algebra::saxpy(bench, bench.size(16_000_000, 4000))),
    ]
}
