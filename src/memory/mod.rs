//! Buffers and images.

mod adopted;
mod buffer;
mod image;
mod mapping;
mod mirror;
mod place;
mod storage;
mod texel;

pub use buffer::{Buffer, RawBuffer};
pub use image::Image;
pub use mapping::Mapping;
pub use place::Place;
pub(crate) use place::{Region, host_box};
pub(crate) use storage::{Touch, make_resident};
pub use texel::Color;

/// What is done with memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    /// Without reading: the earlier contents are not needed.
    Write,
    ReadWrite,
}
