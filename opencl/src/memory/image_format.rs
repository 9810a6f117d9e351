//! Image kinds and formats by their OpenCL names, and the list of those that a context supports.

use clport::{Access, ChannelOrder, ChannelType, ImageFormat, ImageKind};
use opencl_sys::*;

use super::Flags;
use crate::abi::{FromC, Handle, OutList};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::names::Names;

pub const KINDS: Names<ImageKind> = Names(&[
    (CL_MEM_OBJECT_IMAGE1D, ImageKind::D1),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageKind::D1Array),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageKind::D1Buffer),
    (CL_MEM_OBJECT_IMAGE2D, ImageKind::D2),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageKind::D2Array),
    (CL_MEM_OBJECT_IMAGE3D, ImageKind::D3),
]);

const ORDERS: Names<ChannelOrder> = Names(&[
    (CL_R, ChannelOrder::R),
    (CL_RG, ChannelOrder::Rg),
    (CL_RGBA, ChannelOrder::Rgba),
    (CL_BGRA, ChannelOrder::Bgra),
]);

const CHANNELS: Names<ChannelType> = Names(&[
    (CL_SNORM_INT8, ChannelType::Snorm8),
    (CL_SNORM_INT16, ChannelType::Snorm16),
    (CL_UNORM_INT8, ChannelType::Unorm8),
    (CL_UNORM_INT16, ChannelType::Unorm16),
    (CL_SIGNED_INT8, ChannelType::Sint8),
    (CL_SIGNED_INT16, ChannelType::Sint16),
    (CL_SIGNED_INT32, ChannelType::Sint32),
    (CL_UNSIGNED_INT8, ChannelType::Uint8),
    (CL_UNSIGNED_INT16, ChannelType::Uint16),
    (CL_UNSIGNED_INT32, ChannelType::Uint32),
    (CL_HALF_FLOAT, ChannelType::Half),
    (CL_FLOAT, ChannelType::Float),
]);

/// Whether OpenCL defines this pair, which says nothing of support for it.
fn is_defined(format: cl_image_format) -> bool {
    let packed_rgb = [CL_RGB, CL_RGBx].contains(&format.image_channel_order);
    let any_order = (CL_R..=CL_ABGR).contains(&format.image_channel_order);
    match format.image_channel_data_type {
        CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 | CL_UNORM_INT_101010 => packed_rgb,
        CL_UNORM_INT_101010_2 => format.image_channel_order == CL_RGBA,
        channel => any_order && CHANNELS.value(channel).is_some(),
    }
}

impl FromC<*const cl_image_format> for ImageFormat {
    unsafe fn from_c(format: *const cl_image_format) -> Result<Self> {
        // SAFETY: the caller's promise.
        let format = unsafe { Option::<cl_image_format>::from_c(format) }?;
        let format =
            format.filter(|&format| is_defined(format)).ok_or(Code(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR))?;
        let (order, channel) = (ORDERS.value(format.image_channel_order))
            .zip(CHANNELS.value(format.image_channel_data_type))
            .ok_or(Code(CL_IMAGE_FORMAT_NOT_SUPPORTED))?;
        Ok(Self { order, channel })
    }
}

pub(super) fn to_c(format: ImageFormat) -> cl_image_format {
    cl_image_format {
        image_channel_order: ORDERS.name(format.order),
        image_channel_data_type: CHANNELS.name(format.channel),
    }
}

/// The first device of the context on which kernels can use such an image as the flags allow.
pub(super) fn device_for(
    context: &Context,
    kind: ImageKind,
    format: ImageFormat,
    flags: Flags,
) -> Option<&clport::Device> {
    context.devices.iter().filter_map(|device| device.open().ok()).find(|device| {
        (flags.has(CL_MEM_WRITE_ONLY) || device.supports_image(kind, format, Access::Read))
            && (flags.has(CL_MEM_READ_ONLY) || device.supports_image(kind, format, Access::Write))
    })
}

pub fn supported(
    context: &Handle<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    list: OutList<cl_image_format>,
) -> Result<()> {
    let kind = KINDS.value(kind).ok_or(Code(CL_INVALID_VALUE))?;
    let both_in_one_kernel = flags & CL_MEM_KERNEL_READ_AND_WRITE != 0;
    let flags = Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let formats: Vec<_> = ImageFormat::all()
        .filter(|&format| {
            device_for(context, kind, format, flags).is_some_and(|device| {
                !both_in_one_kernel || device.supports_image(kind, format, Access::ReadWrite)
            })
        })
        .collect();
    list.set(formats.into_iter().map(to_c));
    Ok(())
}
