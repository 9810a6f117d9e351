//! The sides of a transfer: as the user names them, and checked.

use std::sync::Arc;

use clport_vk_runtime::{HostBox, Location};

use super::image::Body;
use super::storage::{Storage, Touch};
use crate::{Access, Buffer, Device, Error, Image, Pitched, RawBuffer, Result};

/// The corner of a box in a buffer or an image.
///
/// The extent that goes with it counts texels if either side is an image, and otherwise is `[bytes in a row, rows,
/// slices]`. A buffer that is copied to or from an image is tightly packed.
#[derive(Clone, Debug)]
pub enum Place {
    Buffer(RawBuffer, Pitched),
    Image(Image, [usize; 3]),
}

impl From<&RawBuffer> for Place {
    fn from(buffer: &RawBuffer) -> Self {
        Self::Buffer(buffer.clone(), Pitched::default())
    }
}

impl<T> From<&Buffer<T>> for Place {
    fn from(buffer: &Buffer<T>) -> Self {
        Self::from(&**buffer)
    }
}

impl From<&Image> for Place {
    fn from(image: &Image) -> Self {
        Self::Image(image.clone(), [0; 3])
    }
}

#[derive(Clone, Copy)]
pub(super) enum Corner {
    /// From the start of the storage, with both pitches resolved.
    Bytes(Pitched),
    Texels([usize; 3]),
}

/// A box that lies inside its storage.
#[derive(Clone)]
pub(crate) struct Region {
    pub(super) storage: Arc<Storage>,
    pub(super) corner: Corner,
    /// In the storage's own elements.
    pub extent: [usize; 3],
}

impl Place {
    pub(crate) fn whole(&self) -> Result<Region> {
        match self {
            Self::Buffer(buffer, _) => Self::from(buffer).region([buffer.size(), 1, 1]),
            Self::Image(image, _) => Self::from(image).region(image.shape().size),
        }
    }

    pub(crate) fn region(self, extent: [usize; 3]) -> Result<Region> {
        match self {
            Self::Buffer(buffer, layout) => {
                if layout.range(extent).is_none_or(|bytes| bytes.end > buffer.size()) {
                    let size = buffer.size();
                    return Err(Error::Region(format!(
                        "a box of {extent:?} at {layout:?} does not fit a buffer of {size} bytes"
                    )));
                }
                let corner = Corner::Bytes(layout.resolved(extent).advanced([buffer.offset, 0, 0]));
                Ok(Region { storage: buffer.storage, corner, extent })
            }
            Self::Image(image, origin) => {
                let size = image.shape().size;
                if (0..3).any(|axis| origin[axis].saturating_add(extent[axis]) > size[axis]) {
                    return Err(Error::Region(format!(
                        "a box of {extent:?} at {origin:?} does not fit an image of {size:?}"
                    )));
                }
                let texel = image.format().texel_bytes();
                match image.body() {
                    Body::Texels(storage) => {
                        Ok(Region { storage: storage.clone(), corner: Corner::Texels(origin), extent })
                    }
                    Body::Buffer(buffer) => Self::Buffer(buffer.clone(), Pitched::at(origin[0] * texel))
                        .region([extent[0] * texel, extent[1], extent[2]]),
                }
            }
        }
    }

    /// The two sides of a copy.
    pub(crate) fn pair(from: Self, to: Self, extent: [usize; 3]) -> Result<(Region, Region)> {
        let format =
            |place: &Self| if let Self::Image(image, _) = place { Some(image.format()) } else { None };
        let texel = match (format(&from), format(&to)) {
            (Some(from), Some(to)) if from != to => {
                return Err(Error::ImageFormat(format!(
                    "an image of {from:?} cannot be copied to one of {to:?}"
                )));
            }
            (from, to) => from.or(to).map(|format| format.texel_bytes()),
        };
        let side = |place: Self| match (&place, texel) {
            (Self::Buffer(_, layout), Some(texel)) => {
                let bytes = [extent[0].saturating_mul(texel), extent[1], extent[2]];
                if layout.resolved(bytes) != Pitched::at(layout.offset).resolved(bytes) {
                    return Err(Error::Region(
                        "a buffer that is copied to or from an image must be tightly packed".into(),
                    ));
                }
                place.region(bytes)
            }
            _ => place.region(extent),
        };
        let (from, to) = (side(from)?, side(to)?);
        if from.overlaps(&to) { Err(Error::Overlap) } else { Ok((from, to)) }
    }
}

impl Region {
    pub fn bytes(&self) -> [usize; 3] {
        self.storage.form.in_bytes(self.extent)
    }

    pub fn size(&self) -> usize {
        if self.extent.contains(&0) { 0 } else { self.bytes().iter().product() }
    }

    pub fn is_texels(&self) -> bool {
        matches!(self.corner, Corner::Texels(_))
    }

    /// Its corner on `device`, where it is resident.
    pub fn location(&self, device: &Device) -> Location<'_> {
        self.storage.on(device).at(self.corner)
    }

    pub fn touch(&self, access: Access) -> Touch<'_> {
        let bytes = match self.corner {
            Corner::Bytes(layout) => layout.range(self.extent).unwrap_or_default(),
            Corner::Texels(_) => 0..self.storage.form.size(),
        };
        let replaces = access == Access::Write && bytes.len() == self.size();
        Touch { storage: &self.storage, bytes, access, replaces }
    }

    fn overlaps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage)
            && self.size() > 0
            && match (self.corner, other.corner) {
                (Corner::Bytes(ours), Corner::Bytes(theirs)) => ours.overlaps(theirs, self.extent),
                (Corner::Texels(ours), Corner::Texels(theirs)) => {
                    (0..3).all(|axis| ours[axis].abs_diff(theirs[axis]) < self.extent[axis])
                }
                _ => false,
            }
    }
}

/// The host's side of a transfer of `bytes`.
pub(crate) fn host_box(base: *mut u8, layout: Pitched, bytes: [usize; 3]) -> Result<HostBox> {
    match layout.range(bytes) {
        Some(_) => Ok(HostBox { base, layout }),
        None => Err(Error::Region(format!("{layout:?} cannot hold a box of {bytes:?} bytes"))),
    }
}
