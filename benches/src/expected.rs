//! What a buffer should hold after a step, worked out once on the CPU.

use std::fmt::Debug;

use anyhow::{Result, bail};
use bytemuck::Pod;
use clport_host::Buffer;
use rayon::prelude::*;

/// How many elements of a larger buffer [`Expected::sampled`] checks.
const SAMPLES: usize = 2048;

pub trait Check {
    /// Overwrites the result, so that a step which writes nothing cannot pass.
    fn spoil(&self) -> Result<()>;
    fn check(&self) -> Result<()>;
}

pub trait Element: Pod + Debug + Send + Sync {
    /// The magnitude, as far as rounding errors grow with it: zero for integers.
    fn magnitude(self) -> f64;
    fn is_within(self, slack: f64, of: Self) -> bool;
}

macro_rules! elements {
    (integers: $($integer:ty),*; floats: $($float:ty),*) => {
        $(impl Element for $integer {
            fn magnitude(self) -> f64 {
                0.0
            }
            fn is_within(self, slack: f64, of: Self) -> bool {
                self.abs_diff(of) as f64 <= slack
            }
        })*
        $(impl Element for $float {
            fn magnitude(self) -> f64 {
                self.abs().into()
            }
            fn is_within(self, slack: f64, of: Self) -> bool {
                (self - of).magnitude() <= slack
            }
        })*
    };
}
elements!(integers: u8, i16, i32, u32, u64; floats: f32, f64);

impl<T: Element, const N: usize> Element for [T; N]
where
    Self: Pod,
{
    fn magnitude(self) -> f64 {
        self.into_iter().map(T::magnitude).fold(0.0, f64::max)
    }
    fn is_within(self, slack: f64, of: Self) -> bool {
        self.into_iter().zip(of).all(|(lane, of)| lane.is_within(slack, of))
    }
}

pub struct Expected<'a, T> {
    buffer: &'a Buffer<'a, T>,
    points: Vec<(usize, T)>,
    relative: f64,
    absolute: f64,
    outliers: usize,
}

impl<'a, T: Element> Expected<'a, T> {
    fn at(buffer: &'a Buffer<'a, T>, points: Vec<(usize, T)>) -> Self {
        Self { buffer, points, relative: 0.0, absolute: 0.0, outliers: 0 }
    }

    /// Expects exactly `values`, from the start of the buffer.
    pub fn all(buffer: &'a Buffer<'a, T>, values: impl IntoIterator<Item = T>) -> Self {
        Self::at(buffer, values.into_iter().enumerate().collect())
    }

    /// Expects exactly `value(index)` at both ends and at seeded random places, or all over a small buffer.
    pub fn sampled(buffer: &'a Buffer<'a, T>, value: impl Fn(usize) -> T + Sync) -> Self {
        let count = buffer.count();
        let indices: Vec<usize> = if count <= 2 * SAMPLES {
            (0..count).collect()
        } else {
            let mut random = fastrand::Rng::with_seed(count as u64);
            (0..SAMPLES).map(|_| random.usize(..count)).chain([0, count - 1]).collect()
        };
        Self::at(buffer, indices.into_par_iter().map(|index| (index, value(index))).collect())
    }

    /// Allows a float this share of its own magnitude plus the mean one, which covers cancellation.
    pub fn within(self, share: f64) -> Self {
        let total: f64 = self.points.iter().map(|(_, value)| value.magnitude()).sum();
        Self { relative: share, absolute: share * total / self.points.len() as f64, ..self }
    }

    /// Allows one element in a hundred to differ, where the last bit of a float decides a branch.
    pub fn but_for_borderline_cases(self) -> Self {
        Self { outliers: self.points.len() / 100, ..self }
    }

    /// Allows this difference, as between integers that were rounded from floats.
    pub fn give_or_take(self, difference: f64) -> Self {
        Self { absolute: difference, ..self }
    }
}

impl<T: Element> Check for Expected<'_, T> {
    fn spoil(&self) -> Result<()> {
        // As a float this is a NaN, which is within no tolerance.
        self.buffer.fill_bytes(0xff)
    }

    fn check(&self) -> Result<()> {
        let found = self.buffer.read()?;
        let mut wrong = self.points.iter().filter(|&&(index, expected)| {
            !found[index].is_within(self.absolute + self.relative * expected.magnitude(), expected)
        });
        if let Some(&(index, expected)) = wrong.nth(self.outliers) {
            bail!("element {index} is {:?}, expected {expected:?}", found[index]);
        }
        Ok(())
    }
}
