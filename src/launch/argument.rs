//! The arguments of a launch, and OpenCL C's numbers for samplers and image formats.

use bytemuck::Pod;
use clport_ir::{ArgumentKind, ImageAccess, ImageQuery, Scalar};
use half::f16;
use smallvec::SmallVec;

use crate::{
    Addressing, ArgumentProblem, Buffer, ChannelOrder, ChannelType, Filter, Image, ImageKind, RawBuffer,
    Sampler,
};

/// One argument of a kernel. [`args!`](crate::args) makes a list of them.
#[derive(Clone, Debug)]
pub enum Arg {
    Value(Value),
    Buffer(RawBuffer),
    /// A null `global` or `constant` pointer.
    Null,
    /// The size in bytes of a `local` argument.
    Local(usize),
    Image(Image),
    Sampler(Sampler),
}

/// A scalar, vector or struct that is passed by value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub(super) bytes: SmallVec<[u8; 16]>,
    /// Whether the numbers are floats, if it was made from numbers.
    is_float: Option<bool>,
}

impl Value {
    pub(super) fn untyped(bytes: &[u8]) -> Self {
        Self { bytes: SmallVec::from_slice(bytes), is_float: None }
    }
}

/// An array of [`Arg`]s: `args![2.0f32, &buffer, Arg::local::<f32>(64)]`.
#[macro_export]
macro_rules! args {
    ($($argument:expr),* $(,)?) => {
        [$($crate::Arg::from($argument)),*]
    };
}

impl Arg {
    /// A value of any type that has this size.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::Value(Value::untyped(bytes))
    }

    /// A struct, laid out as the kernel's is.
    pub fn value<T: Pod>(value: &T) -> Self {
        Self::bytes(bytemuck::bytes_of(value))
    }

    /// Local memory for `len` elements.
    pub fn local<T>(len: usize) -> Self {
        Self::Local(len.saturating_mul(size_of::<T>()))
    }

    /// A 3-vector has the size of a 4-vector.
    fn numbers<T: Pod>(lanes: &[T], is_float: bool) -> Self {
        let mut bytes = SmallVec::from_slice(bytemuck::cast_slice(lanes));
        if lanes.len() == 3 {
            bytes.resize(4 * size_of::<T>(), 0);
        }
        Self::Value(Value { bytes, is_float: Some(is_float) })
    }

    pub(super) fn fits(&self, kind: ArgumentKind) -> Result<(), ArgumentProblem> {
        let expected = match (kind, self) {
            (ArgumentKind::Value(_) | ArgumentKind::Aggregate { .. }, Self::Value(value)) => {
                return value.fits(kind);
            }
            (ArgumentKind::Buffer { .. }, Self::Buffer(_) | Self::Null)
            | (ArgumentKind::Local { .. }, Self::Local(1..))
            | (ArgumentKind::Sampler, Self::Sampler(_)) => return Ok(()),
            (ArgumentKind::Image { shape, .. }, Self::Image(image))
                if image.shape().kind == image_kind(shape) =>
            {
                return Ok(());
            }
            (ArgumentKind::Value(_) | ArgumentKind::Aggregate { .. }, _) => "a value",
            (ArgumentKind::Buffer { .. }, _) => "a buffer",
            (ArgumentKind::Local { .. }, _) => "local memory of at least one byte",
            (ArgumentKind::Sampler, _) => "a sampler",
            (ArgumentKind::Image { .. }, _) => "an image of the declared kind",
        };
        Err(ArgumentProblem::Kind { expected })
    }
}

impl AsRef<[u8]> for Value {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Value {
    fn fits(&self, kind: ArgumentKind) -> Result<(), ArgumentProblem> {
        let (expected, given) = (kind.value_bytes().unwrap_or(0) as usize, self.bytes.len());
        if expected != given {
            return Err(ArgumentProblem::Size { expected, given });
        }
        match (kind, self.is_float) {
            (ArgumentKind::Value(numeric), Some(is_float))
                if is_float != matches!(numeric.scalar, Scalar::Half | Scalar::Float | Scalar::Double) =>
            {
                Err(ArgumentProblem::Kind {
                    expected: if is_float { "an integer" } else { "a floating-point number" },
                })
            }
            _ => Ok(()),
        }
    }
}

macro_rules! numeric_arguments {
    ($is_float:literal: $($number:ty),*) => {$(
        impl From<$number> for Arg {
            fn from(number: $number) -> Self {
                Self::numbers(&[number], $is_float)
            }
        }

        impl<const LANES: usize> From<[$number; LANES]> for Arg {
            fn from(vector: [$number; LANES]) -> Self {
                Self::numbers(&vector, $is_float)
            }
        }
    )*};
}
numeric_arguments!(false: i8, u8, i16, u16, i32, u32, i64, u64);
numeric_arguments!(true: f16, f32, f64);

impl From<&RawBuffer> for Arg {
    fn from(buffer: &RawBuffer) -> Self {
        Self::Buffer(buffer.clone())
    }
}

impl<T> From<&Buffer<T>> for Arg {
    fn from(buffer: &Buffer<T>) -> Self {
        Self::from(&**buffer)
    }
}

impl From<&Image> for Arg {
    fn from(image: &Image) -> Self {
        Self::Image(image.clone())
    }
}

impl From<Sampler> for Arg {
    fn from(sampler: Sampler) -> Self {
        Self::Sampler(sampler)
    }
}

fn image_kind(shape: clport_ir::ImageShape) -> ImageKind {
    use clport_ir::ImageShape as Shape;
    match shape {
        Shape::D1 => ImageKind::D1,
        Shape::D1Array => ImageKind::D1Array,
        Shape::D1Buffer => ImageKind::D1Buffer,
        Shape::D2 => ImageKind::D2,
        Shape::D2Array => ImageKind::D2Array,
        Shape::D3 => ImageKind::D3,
    }
}

pub(super) fn image_access(access: ImageAccess) -> crate::Access {
    match access {
        ImageAccess::ReadOnly => crate::Access::Read,
        ImageAccess::WriteOnly => crate::Access::Write,
        ImageAccess::ReadWrite => crate::Access::ReadWrite,
    }
}

/// In the order of the `CLK_ADDRESS_` values, which step by 2.
const ADDRESSING: [Addressing; 5] = [
    Addressing::None,
    Addressing::ClampToEdge,
    Addressing::Clamp,
    Addressing::Repeat,
    Addressing::MirroredRepeat,
];
const CLK_FILTER_NEAREST: u32 = 0x10;
const CLK_FILTER_LINEAR: u32 = 0x20;

pub(super) fn sampler_bits(sampler: Sampler) -> u32 {
    let addressing = ADDRESSING.iter().take_while(|&&mode| mode != sampler.addressing).count() as u32;
    let filter = if sampler.filter == Filter::Linear { CLK_FILTER_LINEAR } else { CLK_FILTER_NEAREST };
    u32::from(sampler.normalized) | addressing << 1 | filter
}

pub(super) fn sampler_from_bits(bits: u32) -> Sampler {
    Sampler {
        normalized: bits & 1 != 0,
        addressing: ADDRESSING.get(bits as usize >> 1 & 7).copied().unwrap_or(Addressing::None),
        filter: if bits & CLK_FILTER_LINEAR == 0 { Filter::Nearest } else { Filter::Linear },
    }
}

/// What a kernel's `get_image_` functions give.
pub(super) fn query_image(image: &Image, query: ImageQuery) -> usize {
    let (shape, format) = (image.shape(), image.format());
    match query {
        ImageQuery::Width => shape.size[0],
        ImageQuery::Height => shape.size[1],
        ImageQuery::Depth => shape.size[2],
        ImageQuery::Layers => shape.kind.layer_axis().map_or(1, |axis| shape.size[axis]),
        ImageQuery::ChannelOrder => match format.order {
            ChannelOrder::R => 0x10b0,
            ChannelOrder::Rg => 0x10b2,
            ChannelOrder::Rgba => 0x10b5,
            ChannelOrder::Bgra => 0x10b6,
        },
        ImageQuery::ChannelType => match format.channel {
            ChannelType::Snorm8 => 0x10d0,
            ChannelType::Snorm16 => 0x10d1,
            ChannelType::Unorm8 => 0x10d2,
            ChannelType::Unorm16 => 0x10d3,
            ChannelType::Sint8 => 0x10d7,
            ChannelType::Sint16 => 0x10d8,
            ChannelType::Sint32 => 0x10d9,
            ChannelType::Uint8 => 0x10da,
            ChannelType::Uint16 => 0x10db,
            ChannelType::Uint32 => 0x10dc,
            ChannelType::Half => 0x10dd,
            ChannelType::Float => 0x10de,
        },
    }
}
