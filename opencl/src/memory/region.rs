//! OpenCL's origins, regions and pitches as the library's layouts. The library checks the bounds.

use clport::{ImageFormat, ImageKind, Pitched};
use opencl_sys::CL_INVALID_VALUE;

use crate::abi::FromC;
use crate::error::{Code, Result, require};

/// The bytes from row to row and from slice to slice. 0 means tightly packed.
pub type Pitches = (usize, usize);

const INVALID: Code = Code(CL_INVALID_VALUE);

/// Where a box of `[bytes, rows, slices]` lies, with both pitches made explicit.
fn layout(origin: [usize; 3], extent: [usize; 3], (row_pitch, slice_pitch): Pitches) -> Result<Pitched> {
    let or_tight = |pitch: usize, tight: Option<usize>| match tight {
        Some(tight) if pitch == 0 => Ok(tight),
        Some(tight) if pitch >= tight => Ok(pitch),
        _ => Err(INVALID),
    };
    require(!extent.contains(&0), INVALID.0)?;
    let row_pitch = or_tight(row_pitch, Some(extent[0]))?;
    let slice_pitch = or_tight(slice_pitch, row_pitch.checked_mul(extent[1]))?;
    let bytes_to = |[x, y, z]: [usize; 3]| {
        x.checked_add(y.checked_mul(row_pitch)?)?.checked_add(z.checked_mul(slice_pitch)?)
    };
    let offset = bytes_to(origin).ok_or(INVALID)?;
    let end = bytes_to([offset, 0, extent[2]]).ok_or(INVALID)?;
    require(isize::try_from(end).is_ok(), INVALID.0)?;
    Ok(Pitched { offset, row_pitch, slice_pitch })
}

/// The layout of an image's texels in the host's memory.
pub fn host_layout(
    kind: ImageKind,
    format: ImageFormat,
    extent: [usize; 3],
    pitches: Pitches,
) -> Result<Pitched> {
    let row_bytes = extent[0].checked_mul(format.texel_bytes()).ok_or(INVALID)?;
    let pitches = match kind {
        // To the library the layers are rows; to OpenCL they are slices of one row each.
        ImageKind::D1Array => (layout([0; 3], [row_bytes, 1, 1], pitches)?.slice_pitch, 0),
        ImageKind::D1 | ImageKind::D1Buffer | ImageKind::D2 => (pitches.0, 0),
        ImageKind::D2Array | ImageKind::D3 => pitches,
    };
    layout([0; 3], [row_bytes, extent[1], extent[2]], pitches)
}

/// The same box of bytes in two places, as the rectangular transfers give it.
pub struct Rectangles {
    pub first: Pitched,
    pub second: Pitched,
    pub extent: [usize; 3],
}

type Triple = *const usize;

impl FromC<(Triple, Triple, Triple, usize, usize, usize, usize)> for Rectangles {
    unsafe fn from_c(
        (first, second, extent, first_row, first_slice, second_row, second_slice): (
            Triple,
            Triple,
            Triple,
            usize,
            usize,
            usize,
            usize,
        ),
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (first, second, extent) =
            unsafe { (FromC::from_c(first)?, FromC::from_c(second)?, FromC::from_c(extent)?) };
        let first = layout(first, extent, (first_row, first_slice))?;
        let second = layout(second, extent, (second_row, second_slice))?;
        require([first, second].iter().all(|it| it.slice_pitch.is_multiple_of(it.row_pitch)), INVALID.0)?;
        Ok(Self { first, second, extent })
    }
}

/// A box of texels that is not empty.
#[derive(Clone, Copy)]
pub struct Texels {
    pub origin: [usize; 3],
    pub extent: [usize; 3],
}

impl FromC<(Triple, Triple)> for Texels {
    unsafe fn from_c((origin, extent): (Triple, Triple)) -> Result<Self> {
        // SAFETY: the caller's promise.
        let texels = unsafe { Self { origin: FromC::from_c(origin)?, extent: FromC::from_c(extent)? } };
        require(!texels.extent.contains(&0), INVALID.0)?;
        Ok(texels)
    }
}
