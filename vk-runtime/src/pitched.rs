//! Boxes of bytes in linear memory. An extent is `[bytes in a row, rows, slices]`.

use std::ops::Range;

/// Where a box lies in linear memory. A pitch of 0 means tightly packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pitched {
    pub offset: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Pitched {
    /// Tightly packed, from `offset` on.
    pub fn at(offset: usize) -> Self {
        Self { offset, ..Self::default() }
    }

    /// Replaces pitches of 0 with the tight ones for `extent`.
    pub fn resolved(self, extent: [usize; 3]) -> Self {
        let row_pitch = if self.row_pitch == 0 { extent[0] } else { self.row_pitch };
        let slice_pitch =
            if self.slice_pitch == 0 { row_pitch.saturating_mul(extent[1]) } else { self.slice_pitch };
        Self { offset: self.offset, row_pitch, slice_pitch }
    }

    /// The same resolved layout, starting `[bytes, rows, slices]` further in.
    pub fn advanced(self, by: [usize; 3]) -> Self {
        Self { offset: self.offset + by[0] + by[1] * self.row_pitch + by[2] * self.slice_pitch, ..self }
    }

    /// From the box's first byte to its last. `None` if its rows or slices overlap or the end overflows.
    pub fn range(self, extent: [usize; 3]) -> Option<Range<usize>> {
        if extent.contains(&0) {
            return Some(self.offset..self.offset);
        }
        let Self { offset, row_pitch, slice_pitch } = self.resolved(extent);
        let slice = row_pitch.checked_mul(extent[1] - 1)?.checked_add(extent[0])?;
        let end = slice_pitch.checked_mul(extent[2] - 1)?.checked_add(slice)?.checked_add(offset)?;
        (row_pitch >= extent[0] && (extent[2] == 1 || slice_pitch >= slice)).then_some(offset..end)
    }

    /// The offset of each row, in rising order.
    pub fn rows(self, extent: [usize; 3]) -> impl Iterator<Item = usize> {
        let layout = self.resolved(extent);
        (0..extent[2]).flat_map(move |z| (0..extent[1]).map(move |y| layout.advanced([0, y, z]).offset))
    }

    /// Whether two boxes of one extent in the same memory share a byte.
    pub fn overlaps(self, other: Self, extent: [usize; 3]) -> bool {
        let mut others = other.rows(extent).peekable();
        self.rows(extent).any(|row| {
            while others.next_if(|other| other + extent[0] <= row).is_some() {}
            others.peek().is_some_and(|&other| other < row + extent[0])
        })
    }
}

/// The extent with the fewest rows that copies the same bytes between two resolved layouts.
pub(crate) fn merged(from: Pitched, to: Pitched, [mut run, mut rows, mut slices]: [usize; 3]) -> [usize; 3] {
    if rows == 1 || [from.row_pitch, to.row_pitch] == [run; 2] {
        (run, rows) = (run * rows, 1);
        if [from.slice_pitch, to.slice_pitch] == [run; 2] {
            (run, slices) = (run * slices, 1);
        }
    }
    [run, rows, slices]
}

/// The fewest runs `(from, to, bytes)` that copy a box between two layouts.
pub(crate) fn runs(
    from: Pitched,
    to: Pitched,
    extent: [usize; 3],
) -> impl Iterator<Item = (usize, usize, usize)> {
    let (from, to) = (from.resolved(extent), to.resolved(extent));
    let extent = merged(from, to, extent);
    from.rows(extent).zip(to.rows(extent)).map(move |(from, to)| (from, to, extent[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDE: Pitched = Pitched { offset: 0, row_pitch: 10, slice_pitch: 40 };

    #[test]
    fn tight_boxes_copy_in_one_run() {
        assert_eq!(runs(Pitched::at(3), Pitched::at(5), [4, 2, 2]).collect::<Vec<_>>(), [(3, 5, 16)]);
        assert_eq!(runs(WIDE, Pitched::at(0), [10, 2, 2]).collect::<Vec<_>>(), [(0, 0, 20), (40, 20, 20)]);
        assert_eq!(runs(WIDE, Pitched::at(0), [4, 2, 1]).collect::<Vec<_>>(), [(0, 0, 4), (10, 4, 4)]);
    }

    #[test]
    fn range_refuses_overflow_and_short_pitches() {
        assert_eq!(WIDE.range([4, 2, 2]), Some(0..54));
        assert_eq!(WIDE.range([11, 2, 1]), None);
        assert_eq!(WIDE.range([4, 5, 2]), None);
        assert_eq!(Pitched::at(usize::MAX).range([1, 1, 1]), None);
    }

    #[test]
    fn interleaved_boxes_do_not_overlap() {
        assert!(!WIDE.overlaps(Pitched { offset: 5, ..WIDE }, [5, 3, 2]));
        assert!(WIDE.overlaps(Pitched { offset: 6, ..WIDE }, [5, 3, 2]));
    }
}
