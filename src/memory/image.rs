//! Images.

use std::sync::Arc;

use bytemuck::Pod;
use clport_vk_runtime::{self as gpu, HostBox};

use super::storage::{Farewells, Form, Resource, Storage, Touch};
use crate::{Access, Device, Error, ImageFormat, ImageKind, ImageShape, Pitched, RawBuffer, Result};

/// Texels that kernels read through samplers, or write. Its methods go through the own queue of its first device.
///
/// ```
/// use clport::{ChannelOrder, ChannelType, Device, ImageFormat, ImageShape, args};
///
/// const SOURCE: &str = "kernel void ramp(write_only image1d_t out) {
///     int x = get_global_id(0);
///     write_imagef(out, x, (float4)(x / 5.0f));
/// }";
///
/// let device = Device::open()?;
/// let grey = ImageFormat { order: ChannelOrder::R, channel: ChannelType::Unorm8 };
/// let image = device.image(ImageShape::d1(3), grey)?;
/// device.build(SOURCE, "")?.kernel("ramp")?.launch(3, &args![&image])?;
/// assert_eq!(image.to_vec::<u8>()?, [0, 51, 102]);
/// # Ok::<(), clport::Error>(())
/// ```
#[derive(Clone)]
pub struct Image(Arc<Shared>);
crate::handle!(Image, 0);

struct Shared {
    shape: ImageShape,
    format: ImageFormat,
    body: Body,
    /// Those of an image over another's buffer.
    farewells: Option<Farewells>,
}

pub(super) enum Body {
    Texels(Arc<Storage>),
    Buffer(RawBuffer),
}

impl Image {
    /// The contents are unspecified.
    pub fn new(device: &Device, shape: ImageShape, format: ImageFormat) -> Result<Self> {
        Self::allocate(device, shape, format, None)
    }

    /// Copies the first contents from `data`, which `layout` describes. It waits for no queue.
    pub fn from_bytes(
        device: &Device,
        shape: ImageShape,
        format: ImageFormat,
        data: &[u8],
        layout: Pitched,
    ) -> Result<Self> {
        let image = Self::new(device, shape, format)?;
        if layout.range(image.extent_in_bytes()).is_none_or(|bytes| bytes.end > data.len()) {
            return Err(Error::Region(format!(
                "{} bytes laid out as {layout:?} do not hold the image",
                data.len()
            )));
        }
        // SAFETY: the box lies inside `data`, which is only read.
        unsafe { image.storage().initialize(HostBox { base: data.as_ptr().cast_mut(), layout }) }?;
        Ok(image)
    }

    /// As [`RawBuffer::with_host_memory`].
    ///
    /// # Safety
    ///
    /// `memory` must be valid for the image as `layout` describes it, until the callbacks of [`Image::on_release`]
    /// would run.
    pub unsafe fn with_host_memory(
        device: &Device,
        shape: ImageShape,
        format: ImageFormat,
        memory: *mut u8,
        layout: Pitched,
    ) -> Result<Self> {
        let host = HostBox { base: memory, layout };
        let image = Self::allocate(device, shape, format, Some(host))?;
        super::host_box(memory, layout, image.extent_in_bytes())?;
        // SAFETY: the caller vouches for the memory.
        unsafe { image.storage().initialize(host) }?;
        Ok(image)
    }

    /// A row of `width` texels that shares the first bytes of `buffer`.
    pub fn over_buffer(buffer: &RawBuffer, width: usize, format: ImageFormat) -> Result<Self> {
        let (device, shape) =
            (buffer.storage.home(), ImageShape { kind: ImageKind::D1Buffer, size: [width, 1, 1] });
        check(device, shape, format)?;
        buffer.check_alignment(device)?;
        let part = buffer
            .slice(0, width * format.texel_bytes())
            .map_err(|error| Error::ImageSize(error.to_string()))?;
        Ok(Self(Arc::new(Shared {
            shape,
            format,
            body: Body::Buffer(part),
            farewells: Some(Farewells::default()),
        })))
    }

    pub(crate) fn zeroed(device: &Device, shape: ImageShape, format: ImageFormat) -> Result<Self> {
        let image = Self::new(device, shape, format)?;
        device
            .new_queue(Default::default())
            .fill_image(&image, [0; 3], shape.size, super::Color::Uint([0; 4]), &[])?
            .wait_for_host()?;
        Ok(image)
    }

    fn allocate(
        device: &Device,
        shape: ImageShape,
        format: ImageFormat,
        host: Option<HostBox>,
    ) -> Result<Self> {
        let body = if shape.kind == ImageKind::D1Buffer {
            check(device, shape, format)?;
            Body::Buffer(RawBuffer::whole(Storage::new(
                device,
                Form::Bytes(shape.size[0] * format.texel_bytes()),
                host,
            )?))
        } else {
            Body::Texels(Storage::new(device, Form::Texels(shape, format), host)?)
        };
        Ok(Self(Arc::new(Shared { shape, format, body, farewells: None })))
    }

    pub fn shape(&self) -> ImageShape {
        self.0.shape
    }

    pub fn format(&self) -> ImageFormat {
        self.0.format
    }

    /// Waits for the commands before it, and gives the texels, tightly packed, as channels or as whole texels.
    pub fn to_vec<T: Pod>(&self) -> Result<Vec<T>> {
        let len = self.size().checked_div(size_of::<T>()).unwrap_or(0);
        let mut texels: Vec<T> = bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory)?;
        self.check_size(size_of_val(&texels[..]))?;
        let (queue, to) = (self.storage().home().queue(), texels.as_mut_ptr().cast());
        // SAFETY: `texels` is as large as the image, and the event has ended before it is used or dropped.
        unsafe { queue.read_raw(self.into(), to, Pitched::default(), self.shape().size, true, &[]) }?
            .wait()?;
        Ok(texels)
    }

    /// Replaces every texel.
    pub fn write<T: Pod>(&self, texels: &[T]) -> Result<()> {
        self.check_size(size_of_val(texels))?;
        let (queue, from) = (self.storage().home().queue(), texels.as_ptr().cast());
        // SAFETY: `texels` is as large as the image, and has been taken before this returns.
        unsafe { queue.write_raw(self.into(), from, Pitched::default(), self.shape().size, &[]) }?
            .wait_for_host()
    }

    /// As [`RawBuffer::on_release`].
    pub fn on_release(&self, callback: impl FnOnce() + Send + 'static) {
        self.0.farewells.as_ref().unwrap_or(&self.storage().farewells).add(callback);
    }

    fn extent_in_bytes(&self) -> [usize; 3] {
        Form::Texels(self.shape(), self.format()).in_bytes(self.shape().size)
    }

    fn size(&self) -> usize {
        self.storage_bytes().len()
    }

    fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes == self.size() {
            return Ok(());
        }
        Err(Error::Region(format!("the image has {} bytes, but the other side has {bytes}", self.size())))
    }

    pub(super) fn body(&self) -> &Body {
        &self.0.body
    }

    fn storage(&self) -> &Arc<Storage> {
        match self.body() {
            Body::Texels(storage) => storage,
            Body::Buffer(buffer) => &buffer.storage,
        }
    }

    fn storage_bytes(&self) -> std::ops::Range<usize> {
        match self.body() {
            Body::Texels(storage) => 0..storage.form.size(),
            Body::Buffer(buffer) => buffer.offset..buffer.offset + buffer.size(),
        }
    }

    /// Fails unless kernels on `device` can use it so.
    pub(crate) fn check_use(&self, device: &Device, access: Access) -> Result<()> {
        let (kind, format) = (self.shape().kind, self.format());
        if !device.supports_image(kind, format, access) {
            let name = &device.info().name;
            return Err(Error::ImageFormat(format!(
                "{name} has no {access:?} access to {kind:?} images of {format:?}"
            )));
        }
        self.buffer().map_or(Ok(()), |buffer| buffer.check_alignment(device))
    }

    pub(crate) fn touch(&self, access: Access) -> Touch<'_> {
        Touch { storage: self.storage(), bytes: self.storage_bytes(), access, replaces: false }
    }

    /// The buffer whose bytes it shares, if it is of that kind.
    pub(crate) fn buffer(&self) -> Option<&RawBuffer> {
        if let Body::Buffer(buffer) = self.body() { Some(buffer) } else { None }
    }

    /// Its texels on `device`, where it is resident, unless it is over a buffer.
    pub(crate) fn on(&self, device: &Device) -> Option<&Arc<gpu::Image>> {
        if let Resource::Image(image) = self.storage().on(device) { Some(image) } else { None }
    }
}

/// Fails unless `device` can hold such an image.
pub(super) fn check(
    device: &Device,
    ImageShape { kind, size }: ImageShape,
    format: ImageFormat,
) -> Result<()> {
    let name = &device.info().name;
    let limits = device.info().images.ok_or_else(|| Error::Unsupported(format!("{name} has no images")))?;
    if ![Access::Read, Access::Write].iter().any(|&access| device.supports_image(kind, format, access)) {
        return Err(Error::ImageFormat(format!("{name} has no {kind:?} images of {format:?}")));
    }
    let largest = match kind {
        ImageKind::D1 => [limits.max_2d, 1, 1],
        ImageKind::D1Array => [limits.max_2d, limits.max_layers, 1],
        ImageKind::D1Buffer => [limits.max_buffer_texels, 1, 1],
        ImageKind::D2 => [limits.max_2d, limits.max_2d, 1],
        ImageKind::D2Array => [limits.max_2d, limits.max_2d, limits.max_layers],
        ImageKind::D3 => [limits.max_3d; 3],
    };
    if (0..3).any(|axis| !(1..=largest[axis]).contains(&size[axis])) {
        return Err(Error::ImageSize(format!(
            "the size {size:?} of a {kind:?} image is not within 1 and {largest:?}"
        )));
    }
    Ok(())
}
