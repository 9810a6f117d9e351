//! Images, their formats, views of buffers as texels, and samplers.

use std::sync::Arc;

use ash::vk;

use crate::allocator::{Block, Placement};
use crate::buffer::History;
use crate::{Adapter, Buffer, Device, Result, Span, Ticket};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    D1,
    D1Array,
    D1Buffer,
    D2,
    D2Array,
    D3,
}

/// Sizes, origins and extents count texels, with the layer in the first unused axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    pub kind: ImageKind,
    pub size: [usize; 3],
}

impl ImageShape {
    pub fn d1(width: usize) -> Self {
        Self { kind: ImageKind::D1, size: [width, 1, 1] }
    }

    pub fn d2(width: usize, height: usize) -> Self {
        Self { kind: ImageKind::D2, size: [width, height, 1] }
    }

    pub fn d3(width: usize, height: usize, depth: usize) -> Self {
        Self { kind: ImageKind::D3, size: [width, height, depth] }
    }
}

impl ImageKind {
    /// The axis that counts layers, in an array.
    pub fn layer_axis(self) -> Option<usize> {
        match self {
            Self::D1Array => Some(1),
            Self::D2Array => Some(2),
            _ => None,
        }
    }

    /// Splits coordinates into those of the texel and the layer, with `absent` for what there is none of.
    pub(crate) fn split(self, coordinates: [usize; 3], absent: u32) -> ([u32; 3], u32) {
        let mut texel = coordinates.map(|value| value as u32);
        let layer = self.layer_axis().map_or(absent, |axis| std::mem::replace(&mut texel[axis], absent));
        (texel, layer)
    }

    fn types(self) -> (vk::ImageType, vk::ImageViewType) {
        match self {
            Self::D1 | Self::D1Buffer => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            Self::D1Array => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D_ARRAY),
            Self::D2 => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            Self::D2Array => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
            Self::D3 => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChannelOrder {
    R,
    Rg,
    Rgba,
    Bgra,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChannelType {
    Snorm8,
    Snorm16,
    Unorm8,
    Unorm16,
    Sint8,
    Sint16,
    Sint32,
    Uint8,
    Uint16,
    Uint32,
    Half,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    pub order: ChannelOrder,
    pub channel: ChannelType,
}

/// Each channel type with its size in bytes and its Vulkan formats, both in the order of the enums.
const FORMATS: [(ChannelType, usize, [vk::Format; 4]); 12] = {
    use ChannelType::*;
    use vk::Format as F;
    [
        (Snorm8, 1, [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8A8_SNORM, F::B8G8R8A8_SNORM]),
        (Snorm16, 2, [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16A16_SNORM, F::UNDEFINED]),
        (Unorm8, 1, [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM, F::B8G8R8A8_UNORM]),
        (Unorm16, 2, [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM, F::UNDEFINED]),
        (Sint8, 1, [F::R8_SINT, F::R8G8_SINT, F::R8G8B8A8_SINT, F::B8G8R8A8_SINT]),
        (Sint16, 2, [F::R16_SINT, F::R16G16_SINT, F::R16G16B16A16_SINT, F::UNDEFINED]),
        (Sint32, 4, [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT, F::UNDEFINED]),
        (Uint8, 1, [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT, F::B8G8R8A8_UINT]),
        (Uint16, 2, [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT, F::UNDEFINED]),
        (Uint32, 4, [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT, F::UNDEFINED]),
        (Half, 2, [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16A16_SFLOAT, F::UNDEFINED]),
        (Float, 4, [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT, F::UNDEFINED]),
    ]
};

impl ImageFormat {
    /// Every format that some device may have.
    pub fn all() -> impl Iterator<Item = Self> {
        use ChannelOrder::*;
        let all = [R, Rg, Rgba, Bgra]
            .into_iter()
            .flat_map(|order| FORMATS.map(|(channel, ..)| Self { order, channel }));
        all.filter(|format| format.vulkan() != vk::Format::UNDEFINED)
    }

    /// Which of red, green, blue and alpha each stored channel is.
    pub fn channels(self) -> &'static [usize] {
        match self.order {
            ChannelOrder::R => &[0],
            ChannelOrder::Rg => &[0, 1],
            ChannelOrder::Rgba => &[0, 1, 2, 3],
            ChannelOrder::Bgra => &[2, 1, 0, 3],
        }
    }

    pub fn channel_bytes(self) -> usize {
        FORMATS[self.channel as usize].1
    }

    pub fn texel_bytes(self) -> usize {
        self.channels().len() * self.channel_bytes()
    }

    fn vulkan(self) -> vk::Format {
        FORMATS[self.channel as usize].2[self.order as usize]
    }
}

/// What kernels can do with a format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageSupport {
    pub read: bool,
    pub write: bool,
    pub read_write: bool,
}

impl Adapter {
    pub fn image_support(&self, kind: ImageKind, format: ImageFormat) -> ImageSupport {
        use vk::FormatFeatureFlags as Feature;
        if self.info.images.is_none() || format.vulkan() == vk::Format::UNDEFINED {
            return ImageSupport::default();
        }
        // SAFETY: `physical` came from this instance.
        let has =
            unsafe { self.instance.get_physical_device_format_properties(self.physical, format.vulkan()) };
        let (has, read, write) = match kind {
            ImageKind::D1Buffer => {
                (has.buffer_features, Feature::UNIFORM_TEXEL_BUFFER, Feature::STORAGE_TEXEL_BUFFER)
            }
            _ => (has.optimal_tiling_features, Feature::SAMPLED_IMAGE, Feature::STORAGE_IMAGE),
        };
        let reads_storage = self.features.core.shader_storage_image_read_without_format == vk::TRUE;
        let write = has.contains(write);
        ImageSupport { read: has.contains(read), write, read_write: write && reads_storage }
    }
}

/// An image of any kind but [`ImageKind::D1Buffer`]. It is in the general layout from its first use on.
pub struct Image {
    pub(crate) raw: vk::Image,
    pub(crate) view: vk::ImageView,
    pub(crate) history: History,
    pub(crate) shape: ImageShape,
    pub(crate) format: ImageFormat,
    device: Arc<Device>,
    memory: Option<Block>,
}

pub(crate) const ALL_LAYERS: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

impl Image {
    /// The caller has checked the format and size against the device's. The contents are unspecified.
    pub fn new(device: &Arc<Device>, shape: ImageShape, format: ImageFormat) -> Result<Arc<Self>> {
        use vk::ImageUsageFlags as Usage;
        let support = device.adapter.image_support(shape.kind, format);
        let usage = [(support.read, Usage::SAMPLED), (support.write, Usage::STORAGE)]
            .into_iter()
            .filter(|&(supported, _)| supported)
            .fold(Usage::TRANSFER_SRC | Usage::TRANSFER_DST, |all, (_, usage)| all | usage);
        let ([width, height, depth], layers) = shape.kind.split(shape.size, 1);
        let (image_type, view_type) = shape.kind.types();
        let info = vk::ImageCreateInfo::default()
            .image_type(image_type)
            .format(format.vulkan())
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the image is bound once, to memory that meets its requirements, before it is viewed.
        unsafe {
            let mut image = Self {
                raw: device.raw.create_image(&info, None)?,
                view: vk::ImageView::null(),
                history: History::default(),
                shape,
                format,
                device: device.clone(),
                memory: None,
            };
            let requirements = device.raw.get_image_memory_requirements(image.raw);
            let block = device.allocator.lock().allocate(requirements, Placement::Device, false)?;
            let allocation = &image.memory.insert(block).allocation;
            device.raw.bind_image_memory(image.raw, allocation.memory(), allocation.offset())?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image.raw)
                .view_type(view_type)
                .format(format.vulkan())
                .subresource_range(ALL_LAYERS);
            image.view = device.raw.create_image_view(&info, None)?;
            Ok(Arc::new(image))
        }
    }

    /// The last batch that uses this image.
    pub fn last_use(&self) -> Ticket {
        self.history.last_use()
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: batches hold the images that they use until they have run.
        unsafe {
            self.device.raw.destroy_image_view(self.view, None);
            self.device.raw.destroy_image(self.raw, None);
        }
        self.device.free(self.memory.take());
    }
}

/// Part of a buffer, seen as a row of texels.
pub struct TexelView {
    pub(crate) raw: vk::BufferView,
    pub(crate) buffer: Arc<Buffer>,
}

impl TexelView {
    /// The caller has checked the format, and that the span is aligned and a whole number of texels.
    pub fn new(span: Span, format: ImageFormat) -> Result<Arc<Self>> {
        let info = vk::BufferViewCreateInfo::default()
            .buffer(span.buffer.raw)
            .format(format.vulkan())
            .offset(span.offset)
            .range(span.size);
        // SAFETY: the view holds its buffer.
        let raw = unsafe { span.buffer.device.raw.create_buffer_view(&info, None)? };
        Ok(Arc::new(Self { raw, buffer: span.buffer.clone() }))
    }
}

impl Drop for TexelView {
    fn drop(&mut self) {
        // SAFETY: batches hold the views that they use until they have run.
        unsafe { self.buffer.device.raw.destroy_buffer_view(self.raw, None) };
    }
}

/// How a kernel reads an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Coordinates run from 0 to 1.
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Addressing {
    None,
    ClampToEdge,
    /// Texels outside are the border colour.
    Clamp,
    Repeat,
    MirroredRepeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
}

impl Device {
    /// The device keeps the few that there can be. `integer` is the kind of image that the border must suit.
    pub(crate) fn sampler(&self, sampler: Sampler, integer: bool) -> Result<vk::Sampler> {
        let mut samplers = self.samplers.lock();
        if let Some(&made) = samplers.get(&(sampler, integer)) {
            return Ok(made);
        }
        let mode = match sampler.addressing {
            Addressing::Clamp => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            Addressing::Repeat if sampler.normalized => vk::SamplerAddressMode::REPEAT,
            Addressing::MirroredRepeat if sampler.normalized => vk::SamplerAddressMode::MIRRORED_REPEAT,
            _ => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        };
        let filter = if sampler.filter == Filter::Linear && !integer {
            vk::Filter::LINEAR
        } else {
            vk::Filter::NEAREST
        };
        let border = if integer {
            vk::BorderColor::INT_TRANSPARENT_BLACK
        } else {
            vk::BorderColor::FLOAT_TRANSPARENT_BLACK
        };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .address_mode_u(mode)
            .address_mode_v(mode)
            .address_mode_w(mode)
            .border_color(border)
            .unnormalized_coordinates(!sampler.normalized);
        // SAFETY: unnormalized coordinates come with a clamping mode, one filter and no mip levels.
        let made = unsafe { self.raw.create_sampler(&info, None)? };
        samplers.insert((sampler, integer), made);
        Ok(made)
    }
}
