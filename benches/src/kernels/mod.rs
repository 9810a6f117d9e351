//! Kernels and multi-launch programs in the style of the vendors' old SDKs, tuned to no compiler.

/// The text of a file in `benches/kernels`.
macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("../../kernels/", $name, ".cl"))
    };
}

mod graphs;
mod grids;
mod integers;
mod linear_algebra;
mod media;
mod ordering;
mod particles;
mod transcendental;

use crate::Case;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("nbody-tiled", particles::nbody_tiled),
        Case::new("nbody-soa", particles::nbody_soa),
        Case::new("nbody-double", particles::nbody_double),
        Case::new("sph-neighbours", particles::sph_neighbours),
        Case::new("dgemm", linear_algebra::dgemm),
        Case::new("saxpy", |bench| linear_algebra::saxpy(bench, bench.size(16_000_000, 4000))),
        Case::new("saxpy-small", |bench| linear_algebra::saxpy(bench, bench.size(50_000, 100))),
        Case::new("sgemm-naive", |bench| linear_algebra::sgemm(bench, "sgemm_naive", bench.size(1024, 48))),
        Case::new("sgemm-tiled", |bench| linear_algebra::sgemm(bench, "sgemm_tiled", bench.size(2048, 48))),
        Case::new("sgemm-small", |bench| linear_algebra::sgemm(bench, "sgemm_tiled", bench.size(192, 16))),
        Case::new("transpose", linear_algebra::transpose),
        Case::new("dot-float", linear_algebra::dot::<f32>),
        Case::new("dot-double", linear_algebra::dot::<f64>),
        Case::new("spmv", linear_algebra::spmv),
        Case::new("gaussian-elimination", linear_algebra::gaussian_elimination),
        Case::new("lennard-jones", particles::lennard_jones),
        Case::new("heat", grids::heat),
        Case::new("stencil3d-double", grids::stencil3d),
        Case::new("convolution", grids::convolution),
        Case::new("dct8x8", grids::dct),
        Case::new("sobel", media::sobel),
        Case::new("median", media::median),
        Case::new("rgb-to-grey", media::grey),
        Case::new("block-match", media::block_match),
        Case::new("rotate-image", media::rotate_image),
        Case::new("fir-short4", media::fir),
        Case::new("scan", ordering::scan),
        Case::new("bitonic-sort", ordering::bitonic_sort),
        Case::new("histogram", ordering::histogram),
        Case::new("binary-search", ordering::binary_search),
        Case::new("kmeans", ordering::kmeans),
        Case::new("bfs", graphs::bfs),
        Case::new("floyd-warshall", graphs::floyd_warshall),
        Case::new("sha1", integers::sha1),
        Case::new("rc4", integers::rc4),
        Case::new("siphash", integers::siphash),
        Case::new("modpow", integers::modpow),
        Case::new("black-scholes", transcendental::black_scholes::<f32>),
        Case::new("black-scholes-double", transcendental::black_scholes::<f64>),
        Case::new("mri", transcendental::mri),
        Case::new("fft", transcendental::fft),
        Case::new("monte-carlo", transcendental::monte_carlo),
        Case::new("mandelbrot-double", transcendental::mandelbrot),
        Case::new("ray-spheres", transcendental::ray_spheres),
    ]
}
