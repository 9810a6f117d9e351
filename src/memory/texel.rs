//! Turns a colour into the bytes of one texel, as a kernel's `write_image` would.

use half::f16;

use crate::{ChannelType, ImageFormat};

/// Red, green, blue and alpha. The bits are read as the kind that the image's format calls for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Color {
    Float([f32; 4]),
    Int([i32; 4]),
    Uint([u32; 4]),
}

impl Color {
    pub(crate) fn texel(self, format: ImageFormat) -> Vec<u8> {
        let words: [u32; 4] = match self {
            Self::Float(values) => bytemuck::cast(values),
            Self::Int(values) => bytemuck::cast(values),
            Self::Uint(values) => values,
        };
        let bytes = format.channel_bytes();
        let stored = |&channel: &usize| {
            encode(words[channel], format.channel, bytes).to_le_bytes().into_iter().take(bytes)
        };
        format.channels().iter().flat_map(stored).collect()
    }
}

fn encode(word: u32, channel: ChannelType, bytes: usize) -> u32 {
    use ChannelType::*;
    let (float, unsigned_max) = (f32::from_bits(word), u32::MAX >> (32 - 8 * bytes));
    let signed_max = (unsigned_max / 2) as i32;
    let signed = |value: i32| value.clamp(-signed_max - 1, signed_max) as u32;
    match channel {
        Unorm8 | Unorm16 => ((float * unsigned_max as f32).round_ties_even() as u32).min(unsigned_max),
        Snorm8 | Snorm16 => signed((float * signed_max as f32).round_ties_even() as i32),
        Sint8 | Sint16 | Sint32 => signed(word as i32),
        Uint8 | Uint16 | Uint32 => word.min(unsigned_max),
        Half => f16::from_f32(float).to_bits().into(),
        Float => word,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ChannelOrder;

    #[test]
    fn channels_round_saturate_and_reorder() {
        let texel = |color: Color, order, channel| color.texel(ImageFormat { order, channel });
        let color = Color::Float([1.5, 0.5, -1.0, f32::NAN]);
        assert_eq!(texel(color, ChannelOrder::Bgra, ChannelType::Unorm8), [0, 128, 255, 0]);
        assert_eq!(texel(color, ChannelOrder::Rgba, ChannelType::Snorm8), [127, 64, 0x81, 0]);
        assert_eq!(texel(color, ChannelOrder::R, ChannelType::Half), [0x00, 0x3e]);
        assert_eq!(
            texel(Color::Int([-40_000, 5, 0, 0]), ChannelOrder::Rg, ChannelType::Sint16),
            [0, 0x80, 5, 0]
        );
        assert_eq!(texel(Color::Uint([300; 4]), ChannelOrder::R, ChannelType::Uint8), [255]);
    }
}
