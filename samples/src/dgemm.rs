//! A register-tiled matrix product in double precision.

pub const SOURCE: &str = include_str!("../kernels/dgemm.cl");

/// Element `index` of the product of two row-major matrices of `size` by `size`.
pub fn product_element<T: Copy + Into<f64>>(a: &[T], b: &[T], size: usize, index: usize) -> f64 {
    let (row, column) = (index / size, index % size);
    (0..size).map(|k| a[row * size + k].into() * b[k * size + column].into()).sum()
}
