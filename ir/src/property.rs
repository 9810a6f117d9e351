//! The questions that the builtin library may ask about a device's arithmetic.
//!
//! What hangs on the driver is a fact about its instructions that goes beyond Vulkan's promises;
//! the accuracy command checks the consequences on any device. The answer "no" is always safe.

use strum::{Display, EnumString};

use crate::{Driver, Target};

/// A library routine names these in capitals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Property {
    /// `Fma` rounds once, like the two below.
    FusedFmaHalf,
    FusedFmaFloat,
    FusedFmaDouble,
    /// Arithmetic is known to take denormals for zero, like the one below.
    FlushesFloat,
    FlushesDouble,
    /// `FDiv` is correctly rounded, gives IEEE's special values, and is to be preferred to the library's.
    IeeeDivide,
    /// The same for `Sqrt`.
    IeeeSqrt,
    /// On floats, `Sqrt`, `Rsqrt` and `Exp2` are within OpenCL's limits, and they and `Log2` give IEEE's special values.
    AccurateHardware,
    /// The device is known to have doubles, so that a routine for floats may fall back on them.
    HasDouble,
    /// A cast from float to half rounds to nearest even and keeps denormals.
    RoundsToHalf,
    /// `RoundToZero` and `RoundToEven` are right for every double, which lavapipe's are not.
    RoundsDouble,
    /// Sub-groups are filled in the order of linear local ids. The lavapipes that cap loops start one at each row.
    OrderedSubGroups,
    /// Samplers can filter every float format linearly, and faster than code can.
    TextureUnit,
    /// They are precise enough for signed normalized channels and mirrored volumes too.
    FiltersFinely,
    /// A write outside an image is dropped.
    RobustImages,
    /// Factors that are seen to have 24 bits multiply faster.
    ShortMultiply,
}

impl Property {
    pub fn holds(self, target: &Target) -> bool {
        let known = target.driver != Driver::Other;
        match self {
            Self::FusedFmaHalf => target.fused_fma.f16,
            Self::FusedFmaFloat => target.fused_fma.f32,
            Self::FusedFmaDouble => target.fused_fma.f64,
            Self::FlushesFloat => known && !target.denormals.f32,
            Self::FlushesDouble => known && !target.denormals.f64,
            Self::IeeeDivide | Self::IeeeSqrt => target.driver == Driver::Lavapipe,
            Self::AccurateHardware | Self::RoundsDouble | Self::TextureUnit => {
                matches!(target.driver, Driver::Nvidia | Driver::Radv)
            }
            Self::RoundsToHalf => {
                target.features.fp16 && target.round_to_even_mode.f16 && target.denormals.f16
            }
            Self::FiltersFinely | Self::RobustImages | Self::ShortMultiply => target.driver == Driver::Radv,
            Self::OrderedSubGroups => known && !target.loop_cap,
            Self::HasDouble => known && target.features.fp64,
        }
    }
}
