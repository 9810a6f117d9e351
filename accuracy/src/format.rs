//! The three float types. On the host, a value of any of them is held in an `f64`.

use std::fmt;

use anyhow::Result;
use clport::{Arg, Device};
use half::f16;
use rug::Float;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Half,
    Float,
    Double,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Format {
    fn ir_type(self) -> clport::ir::Type {
        match self {
            Self::Half => clport::ir::Type::F16,
            Self::Float => clport::ir::Type::F32,
            Self::Double => clport::ir::Type::F64,
        }
    }

    pub fn is_on(self, device: &Device) -> bool {
        [device.info().float16, true, device.info().float64][self as usize]
    }

    pub fn keeps_denormals(self, device: &Device) -> bool {
        device.target().denormals.of(self.ir_type())
    }

    /// The stored digits.
    pub fn fraction(self) -> i32 {
        self.bits(f64::INFINITY).trailing_zeros() as i32
    }

    /// The exponent of the largest values.
    pub fn bias(self) -> i32 {
        (self.bits(f64::INFINITY) >> (self.fraction() + 1)) as i32
    }

    pub fn least_normal(self) -> f64 {
        self.value(1 << self.fraction())
    }

    /// Those of the nearest value.
    pub fn bits(self, value: f64) -> u64 {
        self.ir_type().float_bits(value)
    }

    /// Bits beyond the type's size are ignored.
    pub fn value(self, bits: u64) -> f64 {
        self.ir_type().float_value(bits)
    }

    pub fn nearest(self, value: f64) -> f64 {
        self.value(self.bits(value))
    }

    /// The value so many steps further from zero.
    pub fn step(self, value: f64, steps: i64) -> f64 {
        self.value(self.bits(value).wrapping_add_signed(steps))
    }

    /// The base-2 logarithm of the spacing of values around this one.
    pub fn ulp_exponent(self, value: &Float) -> i32 {
        value.get_exp().map_or(i32::MIN, |exponent| exponent - 1).clamp(1 - self.bias(), self.bias())
            - self.fraction()
    }

    pub fn round(self, value: &Float) -> f64 {
        let ulp = self.ulp_exponent(value);
        self.nearest(((value.clone() >> ulp).round_even() << ulp).to_f64())
    }

    /// Launches with a buffer of each column and one more for results, and returns those.
    pub fn transform(
        self,
        device: &Device,
        columns: &[Vec<f64>],
        launch: impl FnOnce(Vec<Arg>) -> Result<()>,
    ) -> Result<Vec<f64>> {
        macro_rules! through {
            ($ty:ty, $narrow:expr) => {{
                let results = device.buffer::<$ty>(columns[0].len())?;
                let mut buffers = vec![Arg::from(&results)];
                for column in columns {
                    let values: Vec<$ty> = column.iter().copied().map($narrow).collect();
                    buffers.push(Arg::from(&device.buffer_from(&values)?));
                }
                launch(buffers)?;
                Ok(results.to_vec()?.into_iter().map(f64::from).collect())
            }};
        }
        match self {
            Self::Half => through!(f16, f16::from_f64),
            Self::Float => through!(f32, |value| value as f32),
            Self::Double => through!(f64, |value| value),
        }
    }
}
