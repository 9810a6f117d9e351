//! Scalar and vector types.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Signed,
    Unsigned,
    /// Floats only ever hold whole numbers, infinities and NaNs, so denormals cannot tell devices apart.
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    pub bits: u32,
    pub lanes: u32,
}

pub const INT: Type = Type { class: Class::Signed, bits: 32, lanes: 1 };
pub const UINT: Type = INT.with_class(Class::Unsigned);

impl Type {
    pub fn random(rng: &mut Rng) -> Self {
        let lanes = pick(rng, &[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 8]);
        Self { lanes, ..Self::random_scalar(rng) }
    }

    pub fn random_scalar(rng: &mut Rng) -> Self {
        match rng.u8(..8) {
            0 => Self { class: Class::Float, bits: pick(rng, &[32, 32, 64]), lanes: 1 },
            _ => Self::random_integer(rng),
        }
    }

    pub fn random_integer(rng: &mut Rng) -> Self {
        Self {
            class: pick(rng, &[Class::Signed, Class::Unsigned]),
            bits: pick(rng, &[8, 16, 32, 32, 64]),
            lanes: 1,
        }
    }

    pub const fn with_class(self, class: Class) -> Self {
        Self { class, ..self }
    }

    pub const fn scalar(self) -> Self {
        Self { lanes: 1, ..self }
    }

    pub const fn is_float(self) -> bool {
        matches!(self.class, Class::Float)
    }

    pub const fn bytes(self) -> u32 {
        self.bits / 8 * self.lanes.next_power_of_two()
    }

    /// A constant, more often than not from the edges of the range.
    pub fn literal(self, rng: &mut Rng) -> String {
        let mut lane = || {
            let power = 1_u64 << rng.u32(..self.bits);
            let (small, any) = (rng.u64(..9), rng.u64(..));
            match self.class {
                Class::Float => format!("{}.0f", rng.i32(-99..100)),
                _ => {
                    let bits =
                        pick(rng, &[small, small, !small, power, power - 1, power.wrapping_neg(), any]);
                    format!("({}){:#x}", self.scalar(), bits & u64::MAX >> (64 - self.bits))
                }
            }
        };
        let lanes = (0..self.lanes).map(|_| lane()).collect::<Vec<_>>().join(", ");
        if self.lanes == 1 && !self.is_float() {
            format!("({lanes})")
        } else {
            format!("(({self})({lanes}))")
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.class == Class::Unsigned { "u" } else { "" };
        let name = match (self.class, self.bits) {
            (Class::Float, 32) => "float",
            (Class::Float, _) => "double",
            (_, 8) => "char",
            (_, 16) => "short",
            (_, 32) => "int",
            _ => "long",
        };
        if self.lanes == 1 { write!(f, "{sign}{name}") } else { write!(f, "{sign}{name}{}", self.lanes) }
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
