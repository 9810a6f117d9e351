//! The questions that the builtin library may ask about a device's arithmetic.

use strum::{Display, EnumString};

use crate::Target;

/// A library routine names these in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Property {
    FusedFmaHalf,
    FusedFmaFloat,
    FusedFmaDouble,
}

impl Property {
    pub fn holds(self, target: &Target) -> bool {
        match self {
            Self::FusedFmaHalf => target.fused_fma.f16,
            Self::FusedFmaFloat => target.fused_fma.f32,
            Self::FusedFmaDouble => target.fused_fma.f64,
        }
    }
}
