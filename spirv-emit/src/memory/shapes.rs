//! Cuts an access into the pieces that a device moves at once.

use clport_ir::Type;

/// In bytes. Every object starts at a multiple of this.
pub const WIDEST_ACCESS: u32 = 16;

/// An integer, or a vector of two or four. Memory is seen as integers only, so that it needs few views.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub ty: Type,
    pub lanes: u32,
}

impl Shape {
    pub fn scalar(bytes: u32) -> Self {
        Self { ty: Type::int(bytes), lanes: 1 }
    }

    pub fn bytes(self) -> u32 {
        self.ty.bytes() * self.lanes
    }
}

/// What one access moves.
#[derive(Clone, Copy)]
pub struct Extent {
    pub lane_bytes: u32,
    pub lanes: u32,
    pub align: u32,
}

impl Extent {
    /// The largest integer into which both the lanes and the pieces divide.
    pub fn atom(self) -> Type {
        Type::int(self.lane_bytes.min(self.align))
    }

    /// Each piece's offset and shape. With a scalar `unit`, none is larger than that.
    pub fn pieces(self, unit: Option<Shape>) -> impl Iterator<Item = (u32, Shape)> {
        let scalar_unit = unit.filter(|unit| unit.lanes == 1);
        let widest = scalar_unit.map_or(WIDEST_ACCESS, Shape::bytes).min(self.align);
        let mut offset = 0;
        std::iter::from_fn(move || {
            let bytes = widest.min(1 << (self.lane_bytes * self.lanes - offset).checked_ilog2()?);
            let lane_bytes = if scalar_unit.is_some() { bytes } else { bytes.min(self.lane_bytes.max(4)) };
            offset += bytes;
            Some((offset - bytes, Shape { ty: Type::int(lane_bytes), lanes: bytes / lane_bytes }))
        })
    }
}
