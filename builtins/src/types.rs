//! The types that builtins take and give.

use std::fmt;

use clport_ir::{ImageAccess, ImageShape, Numeric, Scalar, Space};

/// As much of an OpenCL C type as overload resolution needs.
///
/// An argument that is a `bool` or an enum is described as `int`, and an array as a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// Never that of an argument.
    Bool,
    Value(Numeric),
    /// The pointee is `None` for `void` and for anything else that is no scalar or vector.
    Pointer(Space, Option<Numeric>),
    Event,
    Sampler,
    Image(ImageShape, ImageAccess),
}

impl Type {
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    pub const fn vector(scalar: Scalar, lanes: u8) -> Self {
        Self::Value(Numeric { scalar, lanes })
    }

    /// The scalar or vector that this is or points to.
    pub(crate) fn numeric(self) -> Option<Numeric> {
        match self {
            Self::Value(numeric) => Some(numeric),
            Self::Pointer(_, pointee) => pointee,
            _ => None,
        }
    }
}

pub(crate) const IMAGE_SHAPES: [(ImageShape, &str); 6] = [
    (ImageShape::D1, "image1d_t"),
    (ImageShape::D1Array, "image1d_array_t"),
    (ImageShape::D1Buffer, "image1d_buffer_t"),
    (ImageShape::D2, "image2d_t"),
    (ImageShape::D2Array, "image2d_array_t"),
    (ImageShape::D3, "image3d_t"),
];

/// As OpenCL C spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => f.write_str("void"),
            Self::Bool => f.write_str("bool"),
            Self::Value(Numeric { scalar, lanes: 1 }) => write!(f, "{scalar}"),
            Self::Value(Numeric { scalar, lanes }) => write!(f, "{scalar}{lanes}"),
            Self::Pointer(space, pointee) => {
                write!(f, "__{space} {} *", pointee.map_or(Self::Void, Self::Value))
            }
            Self::Event => f.write_str("event_t"),
            Self::Sampler => f.write_str("sampler_t"),
            Self::Image(shape, access) => {
                let access = match access {
                    ImageAccess::ReadOnly => "__read_only",
                    ImageAccess::WriteOnly => "__write_only",
                    ImageAccess::ReadWrite => "__read_write",
                };
                let name =
                    IMAGE_SHAPES.iter().find(|(known, _)| *known == shape).map_or("", |(_, name)| name);
                write!(f, "{access} {name}")
            }
        }
    }
}

pub(crate) fn bits(scalar: Scalar) -> u32 {
    scalar.ir_type().bits()
}

pub(crate) fn is_float(scalar: Scalar) -> bool {
    scalar.ir_type().is_float()
}

/// The integer type of this many bits, or of 64 if there is none.
pub(crate) fn integer(bits: u32, signed: bool) -> Scalar {
    let [unsigned_type, signed_type] = match bits {
        8 => [Scalar::UChar, Scalar::Char],
        16 => [Scalar::UShort, Scalar::Short],
        32 => [Scalar::UInt, Scalar::Int],
        _ => [Scalar::ULong, Scalar::Long],
    };
    if signed { signed_type } else { unsigned_type }
}

/// C's integer promotions.
pub(crate) fn promoted(scalar: Scalar) -> Scalar {
    if !is_float(scalar) && bits(scalar) < 32 { Scalar::Int } else { scalar }
}
