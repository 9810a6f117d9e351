//! An image turned about its centre through a filtering sampler.

use anyhow::Result;
use clport::{ChannelOrder, ChannelType, Device, ImageFormat, ImageShape, args};

use crate::picture::ramp;
use crate::{Exhibit, Launch, Outcome, Picture, SIDE, Sample, spread, worst};

pub const SOURCE: &str = include_str!("../kernels/rotate.cl");
pub(crate) const SAMPLE: Sample =
    Sample { name: "image-filter", title: "Image filter with a sampler", source: SOURCE, run };

const ANGLE: f32 = 0.3;
/// Texture units filter with weights of 8 bits.
pub const TOLERANCE: f64 = 0.01;

fn run(device: &Device) -> Result<Outcome> {
    let pixels = Vec::from_iter((0..SIDE * SIDE).map(|i| {
        let (column, row) = (i % SIDE / 32, i / SIDE / 32);
        let [r, g, b] = ramp(if (column + row) % 2 == 0 { 0.2 + (column ^ row) as f32 / 18.0 } else { 0.05 });
        [r, g, b, 1.0]
    }));
    let format = ImageFormat { order: ChannelOrder::Rgba, channel: ChannelType::Float };
    let image = device.image(ImageShape::d2(SIDE, SIDE), format)?;
    image.write(&pixels)?;

    let out = device.buffer::<[f32; 4]>(pixels.len())?;
    let kernel = device.build(SOURCE, "")?.kernel("rotate_image")?;
    let launch = Launch::queue(&kernel, [SIDE, SIDE], args![&image, &out, ANGLE.cos(), ANGLE.sin()])?;
    let out = out.to_vec()?;

    let lanes = spread(out.len()).flat_map(|i| rotated(&pixels, SIDE, ANGLE, i).into_iter().zip(out[i]));
    let error = worst(lanes.map(|(exact, found)| f64::from(exact - found)), TOLERANCE)?;
    Ok(Outcome {
        summary: format!(
            "Tiles turned with linear filtering and clamped edges, within {error:.1e} of the CPU's."
        ),
        exhibit: Exhibit::Picture(Picture::from_fn(|i| [out[i][0], out[i][1], out[i][2]]), launch),
    })
}

/// Pixel `index` of a square picture that is turned by `angle`.
pub fn rotated(pixels: &[[f32; 4]], side: usize, angle: f32, index: usize) -> [f32; 4] {
    let ((sine, cosine), centre) = (angle.sin_cos(), side as f32 / 2.0);
    let (x, y) = ((index % side) as f32 - centre, (index / side) as f32 - centre);
    let taps = |from_centre: f32| {
        let at = from_centre + centre - 0.5;
        let share = at - at.floor();
        [(at.floor(), 1.0 - share), (at.floor() + 1.0, share)]
            .map(|(at, weight)| ((at as usize).min(side - 1), weight))
    };
    let (columns, rows) = (taps(x * cosine - y * sine), taps(x * sine + y * cosine));
    std::array::from_fn(|channel| {
        let row =
            |y: usize| columns.iter().map(|(x, weight)| weight * pixels[y * side + x][channel]).sum::<f32>();
        rows.iter().map(|&(y, weight)| weight * row(y)).sum()
    })
}
