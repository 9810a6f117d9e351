//! Images from arrays, and samplers from words.

use anyhow::{Context, Result, bail, ensure};
use clport::ir::{self, Scalar};
use clport::{
    Addressing, ChannelOrder, ChannelType, Device, Filter, Image, ImageFormat, ImageKind, ImageShape,
    Pitched, Sampler,
};

use super::array::{Array, Layout};

/// The array's axes are the image's from the outermost in, then its channels unless there is one.
pub fn load(device: &Device, declared: ir::ImageShape, text: &str) -> Result<(Image, Layout)> {
    let (reading, text) =
        text.split_once(':').filter(|(start, _)| ["norm", "int"].contains(start)).unwrap_or(("", text));
    let float = ir::Numeric { scalar: Scalar::Float, lanes: 1 };
    let (layout, bytes) = Array::named(text, Some(float), device)?.into_scalars()?;
    let (kind, axes) = match declared {
        ir::ImageShape::D1 => (ImageKind::D1, 1),
        ir::ImageShape::D1Buffer => (ImageKind::D1Buffer, 1),
        ir::ImageShape::D1Array => (ImageKind::D1Array, 2),
        ir::ImageShape::D2 => (ImageKind::D2, 2),
        ir::ImageShape::D2Array => (ImageKind::D2Array, 3),
        ir::ImageShape::D3 => (ImageKind::D3, 3),
    };
    let order = match layout.shape.get(axes..) {
        Some([] | [1]) => ChannelOrder::R,
        Some([2]) => ChannelOrder::Rg,
        Some([4]) => ChannelOrder::Rgba,
        _ => bail!(
            "{text} has the shape {:?}, and needs {axes} axes, then one of 1, 2 or 4 channels",
            layout.shape
        ),
    };
    let size = [0, 1, 2].map(|axis| layout.shape[..axes].iter().rev().nth(axis).copied().unwrap_or(1));
    let format = ImageFormat { order, channel: channel_type(layout.scalar, reading, text)? };
    Ok((Image::from_bytes(device, ImageShape { kind, size }, format, &bytes, Pitched::default())?, layout))
}

/// Only the kernel's code tells whether small integers stand for fractions, so the user must.
fn channel_type(scalar: Scalar, reading: &str, text: &str) -> Result<ChannelType> {
    use ChannelType::*;
    let (plain, normalized) = match scalar {
        Scalar::Char => (Sint8, Some(Snorm8)),
        Scalar::UChar => (Uint8, Some(Unorm8)),
        Scalar::Short => (Sint16, Some(Snorm16)),
        Scalar::UShort => (Uint16, Some(Unorm16)),
        Scalar::Int => (Sint32, None),
        Scalar::UInt => (Uint32, None),
        Scalar::Half => (Half, None),
        Scalar::Float => (Float, None),
        _ => bail!("{text} holds {scalar}s, and an image's channels have at most 32 bits"),
    };
    ensure!(
        !reading.is_empty() || normalized.is_none(),
        "write norm:{text} if the kernel takes its integers as floats, or else int:{text}"
    );
    if reading == "norm" {
        normalized.context("only 8- and 16-bit integers can be normalized")
    } else {
        Ok(plain)
    }
}

/// Words with commas between, each of which changes the sampler `nearest,clamp_to_edge`.
pub fn sampler(text: &str) -> Result<Sampler> {
    let mut sampler =
        Sampler { normalized: false, addressing: Addressing::ClampToEdge, filter: Filter::Nearest };
    for word in text.split(',') {
        match word.trim() {
            "nearest" => sampler.filter = Filter::Nearest,
            "linear" => sampler.filter = Filter::Linear,
            "clamp_to_edge" => sampler.addressing = Addressing::ClampToEdge,
            "clamp" => sampler.addressing = Addressing::Clamp,
            "repeat" => sampler.addressing = Addressing::Repeat,
            "mirrored_repeat" => sampler.addressing = Addressing::MirroredRepeat,
            "normalized" => sampler.normalized = true,
            _ => bail!(
                "'{word}' is none of nearest, linear, clamp_to_edge, clamp, repeat, mirrored_repeat and normalized"
            ),
        }
    }
    let repeats = matches!(sampler.addressing, Addressing::Repeat | Addressing::MirroredRepeat);
    ensure!(sampler.normalized || !repeats, "a sampler that repeats must be normalized too");
    Ok(sampler)
}
