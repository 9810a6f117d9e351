//! The image builtins: their overloads, their names, and what `library/image.cl` may ask about an image's type.
//!
//! | Placeholder | |
//! |---|---|
//! | `AXES`, `LAYERED` | the number of axes, which a layer is not; whether it is an array |
//! | `SAMPLEABLE` | whether Vulkan can apply a sampler to it |
//! | `v.COORDINATES`, `v.LAYER` | the lanes that the IR's operations take; an array's layer among them |
//! | `v.DIMENSIONS` | the lanes of a vector of width `D` |
//! | `(int4)(v PADDING)` | a vector of width `C`, filled up with zeros |
//! | `TEXEL`, `TEXEL4`, `TEXEL_IS_FLOAT` | `R` as images hold it: `float` for `half` |

use clport_ir::Scalar::{self, Float, Half, Int, UInt};
use clport_ir::{ImageOp, ImageQuery, ImageShape, Op, Texel};

use crate::Type;
use crate::signature::Bindings;
use crate::spelling::Spelling;
use crate::table::{Family, single, whole};

const AXES_AND_LAYER: &[u8] = &[1, 2, 3];

pub(crate) const FAMILIES: &[Family] = &[
    whole(&[Int, Float], &[1], "R4 (read_only IMAGE, sampler_t, TC)", "__read_image"),
    whole(&[Int], &[1], "R4 (read_only IMAGE, TC)", "__read_image"),
    whole(&[Int], &[1], "void (write_only IMAGE, TC, R4)", "__write_image"),
    single(
        "int (IMAGE)",
        "get_image_width get_image_height get_image_depth __image_layers get_image_channel_order \
         get_image_channel_data_type",
    ),
    single("intD (IMAGE)", "get_image_dim"),
    single("size_t (IMAGE)", "get_image_array_size"),
    whole(&[Float], AXES_AND_LAYER, "T4 (IMAGE, intN)", "__fetch_float"),
    whole(&[Int], AXES_AND_LAYER, "T4 (IMAGE, intN)", "__fetch_int"),
    whole(&[UInt], AXES_AND_LAYER, "T4 (IMAGE, intN)", "__fetch_uint"),
    whole(&[Float], AXES_AND_LAYER, "T4 (IMAGE, uint, TN)", "__sample"),
    whole(&[Float, Int, UInt], AXES_AND_LAYER, "void (IMAGE, intN, T4)", "__store_texel"),
];

/// Takes apart `read_imagef`, `write_imageui` and their kin. The suffix names `R`.
pub(crate) fn spelling(name: &str) -> Option<Spelling<'static>> {
    let (stem, suffix) = (name.strip_prefix("read_image").map(|suffix| ("__read_image", suffix)))
        .or_else(|| Some(("__write_image", name.strip_prefix("write_image")?)))?;
    let scalar = match suffix {
        "f" => Float,
        "h" => Half,
        "i" => Int,
        "ui" => UInt,
        _ => return None,
    };
    Some(Spelling { stem, scalar: Some(scalar), ..Spelling::default() })
}

pub(crate) fn op(name: &str, bindings: &Bindings) -> Option<Op> {
    let texel = match bindings.scalar {
        Int => Texel::Signed,
        UInt => Texel::Unsigned,
        _ => Texel::Float,
    };
    Some(Op::Image(match name {
        "__fetch_float" | "__fetch_int" | "__fetch_uint" => ImageOp::Fetch(texel),
        "__sample" => ImageOp::Sample(texel),
        "__store_texel" => ImageOp::Write(texel),
        "get_image_width" => ImageOp::Query(ImageQuery::Width),
        "get_image_height" => ImageOp::Query(ImageQuery::Height),
        "get_image_depth" => ImageOp::Query(ImageQuery::Depth),
        "__image_layers" => ImageOp::Query(ImageQuery::Layers),
        "get_image_channel_order" => ImageOp::Query(ImageQuery::ChannelOrder),
        "get_image_channel_data_type" => ImageOp::Query(ImageQuery::ChannelType),
        _ => return None,
    }))
}

/// The number of axes of the call's image, and whether it has layers too.
fn geometry(bindings: &Bindings) -> (usize, bool) {
    match bindings.image {
        Some(Type::Image(shape, _)) => shape.geometry(),
        _ => (1, false),
    }
}

/// The width `C`, of the coordinates that OpenCL C takes.
pub(crate) fn coordinate_lanes(bindings: &Bindings) -> u8 {
    let (axes, layered) = geometry(bindings);
    (axes as u8 + u8::from(layered)).next_power_of_two()
}

/// The width `D`, of what `get_image_dim` gives.
pub(crate) fn dimension_lanes(bindings: &Bindings) -> u8 {
    if geometry(bindings).0 == 3 { 4 } else { 2 }
}

pub(crate) fn placeholder(word: &str, bindings: &Bindings) -> Option<String> {
    let Type::Image(shape, _) = bindings.image? else { return None };
    let (axes, layered) = geometry(bindings);
    let texel: Scalar = if bindings.named == Half { Float } else { bindings.named };
    Some(match word {
        "AXES" => axes.to_string(),
        "LAYERED" => u8::from(layered).to_string(),
        "SAMPLEABLE" => u8::from(shape != ImageShape::D1Buffer).to_string(),
        "COORDINATES" => "xyz"[..axes + usize::from(layered)].to_owned(),
        "LAYER" => if axes == 1 { "y" } else { "z" }.to_owned(),
        "DIMENSIONS" => "xyzw"[..usize::from(dimension_lanes(bindings))].to_owned(),
        "PADDING" => ", 0".repeat(usize::from(4 - coordinate_lanes(bindings))),
        "TEXEL" => texel.to_string(),
        "TEXEL4" => format!("{texel}4"),
        "TEXEL_IS_FLOAT" => u8::from(texel == Float).to_string(),
        _ => return None,
    })
}
