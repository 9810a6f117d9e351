//! What a host must know to call a kernel. Exported modules carry these types as JSON.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Type;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelSignature {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// From `reqd_work_group_size`.
    pub required_group_size: Option<[u32; 3]>,
    /// The kernel's attributes, as `CL_KERNEL_ATTRIBUTES` reports them.
    pub attributes: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    /// As `CL_KERNEL_ARG_TYPE_NAME` reports it.
    pub type_name: String,
    pub kind: ArgumentKind,
    /// These three are as `CL_KERNEL_ARG_TYPE_QUALIFIER` reports them.
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ArgumentKind {
    /// A `global` or `constant` pointer. `element` is what it points to, if that is a scalar or vector.
    Buffer {
        constant: bool,
        element: Option<Numeric>,
    },
    /// A `local` pointer, whose size the host gives. `align` is that of what it points to.
    Local {
        align: u32,
    },
    /// A scalar or vector.
    Value(Numeric),
    /// A struct or union.
    Aggregate {
        bytes: u32,
        align: u32,
    },
    Image {
        shape: ImageShape,
        access: ImageAccess,
    },
    /// Passed as OpenCL's 32 sampler bits.
    Sampler,
}

impl ArgumentKind {
    /// The size of an argument that is passed by value.
    pub fn value_bytes(self) -> Option<u32> {
        match self {
            Self::Value(numeric) => Some(numeric.bytes()),
            Self::Aggregate { bytes, .. } => Some(bytes),
            Self::Sampler => Some(4),
            Self::Buffer { .. } | Self::Local { .. } | Self::Image { .. } => None,
        }
    }
}

/// A scalar (one lane) or vector type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Numeric {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Numeric {
    /// The size and alignment. A 3-vector has those of a 4-vector.
    pub fn bytes(self) -> u32 {
        self.scalar.ir_type().bytes() * u32::from(self.lanes).next_power_of_two()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Scalar {
    pub fn ir_type(self) -> Type {
        match self {
            Self::Char | Self::UChar => Type::I8,
            Self::Short | Self::UShort => Type::I16,
            Self::Int | Self::UInt => Type::I32,
            Self::Long | Self::ULong => Type::I64,
            Self::Half => Type::F16,
            Self::Float => Type::F32,
            Self::Double => Type::F64,
        }
    }

    pub fn is_signed_int(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageShape {
    #[serde(rename = "1d")]
    D1,
    #[serde(rename = "1d_array")]
    D1Array,
    #[serde(rename = "1d_buffer")]
    D1Buffer,
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "2d_array")]
    D2Array,
    #[serde(rename = "3d")]
    D3,
}

impl ImageShape {
    /// The number of its axes, and whether it has layers too.
    pub fn geometry(self) -> (usize, bool) {
        match self {
            Self::D1 | Self::D1Buffer => (1, false),
            Self::D1Array => (1, true),
            Self::D2 => (2, false),
            Self::D2Array => (2, true),
            Self::D3 => (3, false),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}
