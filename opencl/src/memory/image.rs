//! Making images, and what `clGetImageInfo` says of them.

use std::ffi::c_void;

use clport::{ImageFormat, ImageKind, ImageShape, Pitched};
use opencl_sys::*;

use super::image_format::{self, KINDS};
use super::region::{Pitches, host_layout};
use super::{Flags, Memory, Storage};
use crate::abi::{FromC, Handle, Properties, Query, Shared};
use crate::context::{Context, require_same};
use crate::error::{Code, Result, require};

pub struct Image {
    pub inner: clport::Image,
    /// Of the host's memory if the image was made from any, else of tightly packed texels. No pitch is 0.
    layout: Pitched,
    /// As the host gave it. In a 1D array the layout's rows are the layers, so its row pitch may be larger.
    row_pitch: usize,
}

impl Image {
    pub fn kind(&self) -> ImageKind {
        self.inner.shape().kind
    }

    pub fn bytes(&self) -> usize {
        self.layout.slice_pitch * self.inner.shape().size[2]
    }
}

/// A `cl_image_desc`, or the older calls' arguments that it replaced.
pub struct Description<'a> {
    shape: ImageShape,
    pitches: Pitches,
    buffer: Option<&'a Handle<Memory>>,
}

impl FromC<*const cl_image_desc> for Description<'_> {
    unsafe fn from_c(description: *const cl_image_desc) -> Result<Self> {
        const INVALID: Code = Code(CL_INVALID_IMAGE_DESCRIPTOR);
        // SAFETY: the caller's promise.
        let given = unsafe { Option::<cl_image_desc>::from_c(description) }?.ok_or(INVALID)?;
        // SAFETY: the caller's promise.
        let buffer: Option<&Handle<Memory>> = unsafe { FromC::from_c(given.buffer) }.map_err(|_| INVALID)?;
        let kind = KINDS.value(given.image_type).ok_or(INVALID)?;
        // 2D images over buffers are an optional feature, and absent.
        require(kind != ImageKind::D2 || buffer.is_none(), CL_INVALID_OPERATION)?;
        require((kind == ImageKind::D1Buffer) == buffer.is_some(), INVALID.0)?;
        require(given.num_mip_levels == 0 && given.num_samples == 0, INVALID.0)?;
        let size = match kind {
            ImageKind::D1 | ImageKind::D1Buffer => [given.image_width, 1, 1],
            ImageKind::D1Array => [given.image_width, given.image_array_size, 1],
            ImageKind::D2 => [given.image_width, given.image_height, 1],
            ImageKind::D2Array => [given.image_width, given.image_height, given.image_array_size],
            ImageKind::D3 => [given.image_width, given.image_height, given.image_depth],
        };
        require(!size.contains(&0), INVALID.0)?;
        Ok(Self {
            shape: ImageShape { kind, size },
            pitches: (given.image_row_pitch, given.image_slice_pitch),
            buffer,
        })
    }
}

/// # Safety
/// As for [`create_with_properties`].
pub unsafe fn create(
    context: &Handle<Context>,
    flags: Flags,
    format: ImageFormat,
    description: Description,
    host: *mut c_void,
) -> Result<Shared<Memory>> {
    // SAFETY: the same contract.
    unsafe { create_with_properties(context, Properties::default(), flags, format, description, host) }
}

/// # Safety
/// As for [`create_with_properties`].
pub unsafe fn create_2d(
    context: &Handle<Context>,
    flags: Flags,
    format: ImageFormat,
    (width, height, row_pitch): (usize, usize, usize),
    host: *mut c_void,
) -> Result<Shared<Memory>> {
    let description =
        Description { shape: ImageShape::d2(width, height), pitches: (row_pitch, 0), buffer: None };
    // SAFETY: the same contract.
    unsafe { create(context, flags, format, description, host) }.map_err(as_older_call)
}

/// # Safety
/// As for [`create_with_properties`].
pub unsafe fn create_3d(
    context: &Handle<Context>,
    flags: Flags,
    format: ImageFormat,
    (width, height, depth, row_pitch, slice_pitch): (usize, usize, usize, usize, usize),
    host: *mut c_void,
) -> Result<Shared<Memory>> {
    let shape = ImageShape::d3(width, height, depth);
    let description = Description { shape, pitches: (row_pitch, slice_pitch), buffer: None };
    // SAFETY: the same contract.
    unsafe { create(context, flags, format, description, host) }.map_err(as_older_call)
}

/// The calls that have no descriptor blame the size.
fn as_older_call(code: Code) -> Code {
    if code.0 == CL_INVALID_IMAGE_DESCRIPTOR { Code(CL_INVALID_IMAGE_SIZE) } else { code }
}

/// # Safety
/// `host` is null or points at the texels described, which outlast the image under `CL_MEM_USE_HOST_PTR`.
pub unsafe fn create_with_properties(
    context: &Handle<Context>,
    properties: Properties<cl_mem_properties>,
    flags: Flags,
    format: ImageFormat,
    Description { shape, pitches, buffer }: Description,
    host: *mut c_void,
) -> Result<Shared<Memory>> {
    context.require_images()?;
    super::check(&properties)?;
    flags.check_host_pointer(host)?;
    let flags = buffer.map_or(Ok(flags), |buffer| flags.inheriting(buffer.flags))?;
    let device = image_format::device_for(context, shape.kind, format, flags)
        .ok_or(Code(CL_IMAGE_FORMAT_NOT_SUPPORTED))?;
    // A pitch describes the host's memory. Without any it should be 0, but programs often pass the tight one.
    let pitches = if host.is_null() { (0, 0) } else { pitches };
    let layout = host_layout(shape.kind, format, shape.size, pitches)
        .map_err(|_| Code(CL_INVALID_IMAGE_DESCRIPTOR))?;
    let row_pitch = pitches.0.max(shape.size[0] * format.texel_bytes());
    require(row_pitch.is_multiple_of(format.texel_bytes()), CL_INVALID_IMAGE_DESCRIPTOR)?;

    let inner = context.report(if let Some(buffer) = buffer {
        require_same(&buffer.context, context)?;
        let bytes = buffer.buffer().map_err(|_| Code(CL_INVALID_IMAGE_DESCRIPTOR))?;
        require(layout.row_pitch <= bytes.size(), CL_INVALID_IMAGE_SIZE)?;
        clport::Image::over_buffer(bytes, shape.size[0], format)
    } else if flags.has(CL_MEM_USE_HOST_PTR) {
        // SAFETY: the caller's promise.
        unsafe { clport::Image::with_host_memory(device, shape, format, host.cast(), layout) }
    } else if flags.has(CL_MEM_COPY_HOST_PTR) {
        let [width, rows, slices] = shape.size;
        let bytes =
            (slices - 1) * layout.slice_pitch + (rows - 1) * layout.row_pitch + width * format.texel_bytes();
        // SAFETY: the caller's promise.
        let texels = unsafe { std::slice::from_raw_parts(host.cast(), bytes) };
        clport::Image::from_bytes(device, shape, format, texels, layout)
    } else {
        clport::Image::new(device, shape, format)
    })?;
    let parent = buffer.map(|buffer| (buffer, 0));
    Ok(Memory::new(
        context,
        Storage::Image(Image { inner, layout, row_pitch }),
        flags,
        host,
        parent,
        properties,
    ))
}

/// The distance between layers or slices as OpenCL reports it, given the library's two pitches.
pub(super) fn reported_slice_pitch(kind: ImageKind, row_pitch: usize, slice_pitch: usize) -> usize {
    match kind {
        ImageKind::D1 | ImageKind::D1Buffer | ImageKind::D2 => 0,
        ImageKind::D1Array => row_pitch,
        ImageKind::D2Array | ImageKind::D3 => slice_pitch,
    }
}

pub fn info(memory: &Handle<Memory>, name: cl_image_info, query: Query) -> Result<()> {
    use ImageKind::{D1Array, D2, D2Array, D3};
    let image = memory.image()?;
    let ImageShape { kind, size } = image.inner.shape();
    let Pitched { row_pitch, slice_pitch, .. } = image.layout;
    match (name, kind) {
        (CL_IMAGE_FORMAT, _) => query.value(image_format::to_c(image.inner.format())),
        (CL_IMAGE_ELEMENT_SIZE, _) => query.value::<usize>(image.inner.format().texel_bytes()),
        (CL_IMAGE_ROW_PITCH, _) => query.value(image.row_pitch),
        (CL_IMAGE_SLICE_PITCH, _) => query.value(reported_slice_pitch(kind, row_pitch, slice_pitch)),
        (CL_IMAGE_WIDTH, _) => query.value(size[0]),
        (CL_IMAGE_HEIGHT, D2 | D2Array | D3) | (CL_IMAGE_ARRAY_SIZE, D1Array) => query.value(size[1]),
        (CL_IMAGE_DEPTH, D3) | (CL_IMAGE_ARRAY_SIZE, D2Array) => query.value(size[2]),
        (CL_IMAGE_HEIGHT | CL_IMAGE_DEPTH | CL_IMAGE_ARRAY_SIZE, _) => query.value::<usize>(0),
        (CL_IMAGE_BUFFER, _) => super::parent_info(memory, query),
        (CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES, _) => query.value::<cl_uint>(0),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}
