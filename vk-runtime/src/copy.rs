//! Copies and fills on the device. Extents count texels where an image takes part, and bytes otherwise.
//!
//! The caller has checked that every box lies inside its buffer or image.

use std::sync::Arc;

use ash::vk;
use smallvec::SmallVec;

use crate::pitched::{merged, runs};
use crate::{Buffer, Dispatcher, Image, Memory, Pitched, Recorder, Result, Span, Use};

/// A pattern that the device cannot fill with is repeated to about this size and then copied.
const PATTERN_RUN_BYTES: usize = 64 << 10;

/// The corner of a box in a buffer or an image.
#[derive(Clone, Copy)]
pub enum Location<'a> {
    Buffer(&'a Arc<Buffer>, Pitched),
    Image(&'a Arc<Image>, [usize; 3]),
}

impl<'a> Location<'a> {
    pub(crate) fn element_bytes(self) -> usize {
        match self {
            Self::Buffer(..) => 1,
            Self::Image(image, _) => image.format.texel_bytes(),
        }
    }

    /// The corner of a part, `by` elements into a box of `extent`.
    pub(crate) fn advanced(self, extent: [usize; 3], by: [usize; 3]) -> Self {
        match self {
            Self::Buffer(buffer, layout) => Self::Buffer(buffer, layout.resolved(extent).advanced(by)),
            Self::Image(image, origin) => {
                Self::Image(image, std::array::from_fn(|axis| origin[axis] + by[axis]))
            }
        }
    }

    pub(crate) fn used(self, written: bool) -> Use<'a> {
        match self {
            Self::Buffer(buffer, _) => Use::Buffer(buffer, written),
            Self::Image(image, _) => Use::Image(image, written),
        }
    }
}

impl Recorder<'_> {
    /// The boxes do not overlap, a buffer beside an image is tightly packed, and two images have one format.
    pub fn copy(&mut self, from: Location, to: Location, extent: [usize; 3]) -> Result<()> {
        let element = from.element_bytes().max(to.element_bytes());
        let direct = match (from, to) {
            (Location::Image(from, _), Location::Image(to, _)) => from.shape.kind == to.shape.kind,
            (Location::Buffer(_, layout), _) | (_, Location::Buffer(_, layout)) => {
                layout.offset % element == 0
            }
        };
        if direct {
            return self.copy_using(from, to, extent, &[from.used(false), to.used(true)]);
        }
        let bytes = extent.iter().product::<usize>() * element;
        let between = Buffer::new(self.stream.device(), bytes as u64, Memory::Device)?;
        let between = Location::Buffer(&between, Pitched::default());
        for (from, to) in [(from, between), (between, to)] {
            let in_bytes = matches!((from, to), (Location::Buffer(..), Location::Buffer(..)));
            self.copy(from, to, if in_bytes { [bytes, 1, 1] } else { extent })?;
        }
        Ok(())
    }

    /// One copy command, which conflicts only through `uses`.
    pub(crate) fn copy_using(
        &mut self,
        from: Location,
        to: Location,
        extent: [usize; 3],
        uses: &[Use],
    ) -> Result<()> {
        if let (Location::Buffer(from, from_layout), Location::Buffer(to, to_layout)) = (from, to) {
            let sides = [(from, from_layout.resolved(extent)), (to, to_layout.resolved(extent))];
            let extent = merged(sides[0].1, sides[1].1, extent);
            if self.copy_by_shader(sides, extent, extent[1] * extent[2], uses)? {
                return Ok(());
            }
        }
        let commands = self.command(vk::PipelineStageFlags::TRANSFER, uses)?;
        let device = &self.stream.device().raw;
        let general = vk::ImageLayout::GENERAL;
        // SAFETY: the batch is recording and holds both sides, and the boxes lie inside them.
        unsafe {
            match (from, to) {
                (Location::Buffer(from, from_layout), Location::Buffer(to, to_layout)) => {
                    let regions: SmallVec<[_; 1]> =
                        runs(from_layout, to_layout, extent).map(buffer_region).collect();
                    device.cmd_copy_buffer(commands, from.raw, to.raw, &regions);
                }
                (Location::Buffer(buffer, layout), Location::Image(image, origin)) => {
                    let region = image_region(image, origin, extent).buffer_offset(layout.offset as u64);
                    device.cmd_copy_buffer_to_image(commands, buffer.raw, image.raw, general, &[region]);
                }
                (Location::Image(image, origin), Location::Buffer(buffer, layout)) => {
                    let region = image_region(image, origin, extent).buffer_offset(layout.offset as u64);
                    device.cmd_copy_image_to_buffer(commands, image.raw, general, buffer.raw, &[region]);
                }
                (Location::Image(from, from_origin), Location::Image(to, to_origin)) => {
                    let (source, target) =
                        (image_region(from, from_origin, extent), image_region(to, to_origin, extent));
                    let region = vk::ImageCopy {
                        src_subresource: source.image_subresource,
                        src_offset: source.image_offset,
                        dst_subresource: target.image_subresource,
                        dst_offset: target.image_offset,
                        extent: source.image_extent,
                    };
                    device.cmd_copy_image(commands, from.raw, general, to.raw, general, &[region]);
                }
            }
        }
        Ok(())
    }

    /// Writes bytes that travel in the command buffer. Their number and the offset are multiples of 4, up to 64 KiB.
    pub(crate) fn update(&mut self, buffer: &Arc<Buffer>, offset: u64, bytes: &[u8]) -> Result<()> {
        let commands = self.command(vk::PipelineStageFlags::TRANSFER, &[Use::Buffer(buffer, true)])?;
        // SAFETY: the batch is recording and holds the buffer.
        unsafe { self.stream.device().raw.cmd_update_buffer(commands, buffer.raw, offset, bytes) };
        Ok(())
    }

    /// The span holds a whole number of patterns, and at least one.
    pub fn fill(&mut self, span: Span, pattern: &[u8]) -> Result<()> {
        let uses = [Use::Buffer(span.buffer, true)];
        let stream = self.stream;
        let device = &stream.device().raw;
        if let Some(word) = as_word(pattern).filter(|_| (span.offset | span.size).is_multiple_of(4)) {
            let commands = self.command(vk::PipelineStageFlags::TRANSFER, &uses)?;
            // SAFETY: the batch is recording and holds the buffer, and the span is aligned.
            unsafe { device.cmd_fill_buffer(commands, span.buffer.raw, span.offset, span.size, word) };
            return Ok(());
        }
        let size = span.size as usize;
        let run = pattern.repeat(size.min(PATTERN_RUN_BYTES).div_ceil(pattern.len()));
        let (source, offset) = self.parameters(&run)?;
        let rows = Pitched { offset: span.offset as usize, row_pitch: pattern.len(), slice_pitch: 0 };
        let sides = [(&source, Pitched::at(offset as usize)), (span.buffer, rows)];
        if self.copy_by_shader(
            sides,
            [pattern.len(), size / pattern.len(), 1],
            size.div_ceil(run.len()),
            &uses,
        )? {
            return Ok(());
        }
        let region =
            |at| buffer_region((offset as usize, span.offset as usize + at, run.len().min(size - at)));
        let regions: Vec<_> = (0..size).step_by(run.len()).map(region).collect();
        let commands = self.command(vk::PipelineStageFlags::TRANSFER, &uses)?;
        // SAFETY: the batch is recording and holds both buffers, and the regions tile the span.
        unsafe { device.cmd_copy_buffer(commands, source.raw, span.buffer.raw, &regions) };
        Ok(())
    }

    /// Sets a box to copies of one texel's bytes.
    pub fn fill_image(
        &mut self,
        image: &Arc<Image>,
        origin: [usize; 3],
        extent: [usize; 3],
        texel: &[u8],
    ) -> Result<()> {
        let slice = [extent[0], extent[1], 1];
        let bytes = (slice[0] * slice[1] * texel.len()).next_multiple_of(4);
        let source = Buffer::new(self.stream.device(), bytes as u64, Memory::Device)?;
        self.fill(source.whole(), texel)?;
        (0..extent[2]).try_for_each(|z| {
            let to = Location::Image(image, origin).advanced(extent, [0, 0, z]);
            self.copy(Location::Buffer(&source, Pitched::default()), to, slice)
        })
    }
}

/// The 32-bit word that repeats to the same bytes as `pattern`.
fn as_word(pattern: &[u8]) -> Option<u32> {
    let repeated = |index: usize| pattern[index % pattern.len()];
    let same = (0..pattern.len()).all(|index| repeated(index) == repeated(index + 4));
    same.then(|| u32::from_ne_bytes(std::array::from_fn(repeated)))
}

fn buffer_region((from, to, bytes): (usize, usize, usize)) -> vk::BufferCopy {
    vk::BufferCopy { src_offset: from as u64, dst_offset: to as u64, size: bytes as u64 }
}

fn image_region(image: &Image, origin: [usize; 3], extent: [usize; 3]) -> vk::BufferImageCopy {
    let (corner, base_array_layer) = image.shape.kind.split(origin, 0);
    let ([width, height, depth], layer_count) = image.shape.kind.split(extent, 1);
    let [x, y, z] = corner.map(|value| value as i32);
    let aspect_mask = vk::ImageAspectFlags::COLOR;
    vk::BufferImageCopy::default()
        .image_subresource(vk::ImageSubresourceLayers {
            aspect_mask,
            mip_level: 0,
            base_array_layer,
            layer_count,
        })
        .image_offset(vk::Offset3D { x, y, z })
        .image_extent(vk::Extent3D { width, height, depth })
}

#[cfg(test)]
mod tests {
    use super::as_word;

    #[test]
    fn only_patterns_with_a_period_of_four_are_words() {
        assert_eq!(as_word(&[7]), Some(0x0707_0707));
        assert_eq!(as_word(&[0; 12]), Some(0));
        assert_eq!(as_word(&[1, 2, 1, 2, 1, 2]), Some(u32::from_ne_bytes([1, 2, 1, 2])));
        assert_eq!(as_word(&[1, 2, 3]), None);
        assert_eq!(as_word(&[1, 2, 3, 4, 1, 2, 3, 5]), None);
    }
}
