//! The range of a launch, and the groups that it is divided into.

use crate::{DeviceInfo, RangeProblem};

/// The number of work-items in a group that the library picks.
const GROUP_ITEMS: usize = 256;
/// What it picks when larger groups would leave compute units idle.
const SMALL_GROUP_ITEMS: usize = 64;
/// The width of such a group in two or three dimensions: a whole cache line of floats.
const GROUP_WIDTH: usize = 32;

/// The work-items of a launch. Unused dimensions have size 1 and offset 0. An empty range launches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dimensions: usize,
    pub global: [usize; 3],
    /// With `None`, the library picks the group size.
    pub local: Option<[usize; 3]>,
    pub offset: [usize; 3],
}

/// A size in one, two or three dimensions.
pub trait Sizes {
    fn as_slice(&self) -> &[usize];
}

impl Sizes for usize {
    fn as_slice(&self) -> &[usize] {
        std::slice::from_ref(self)
    }
}

impl<const DIMENSIONS: usize> Sizes for [usize; DIMENSIONS] {
    fn as_slice(&self) -> &[usize] {
        const { assert!(DIMENSIONS >= 1 && DIMENSIONS <= 3, "a range has one to three dimensions") };
        self
    }
}

fn padded(sizes: &impl Sizes, rest: usize) -> [usize; 3] {
    std::array::from_fn(|axis| sizes.as_slice().get(axis).copied().unwrap_or(rest))
}

impl NdRange {
    pub fn new(global: impl Sizes) -> Self {
        Self { dimensions: global.as_slice().len(), global: padded(&global, 1), local: None, offset: [0; 3] }
    }

    pub fn local(self, local: impl Sizes) -> Self {
        Self { local: Some(padded(&local, 1)), ..self }
    }

    pub fn offset(self, offset: impl Sizes) -> Self {
        Self { offset: padded(&offset, 0), ..self }
    }
}

impl<T: Sizes> From<T> for NdRange {
    fn from(global: T) -> Self {
        Self::new(global)
    }
}

/// A checked range with its group size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub range: NdRange,
    pub group: [usize; 3],
    pub groups: [usize; 3],
    pub items: usize,
    /// The last groups reach past the range.
    pub trimmed: bool,
}

impl Grid {
    /// Unless the kernel `uses_groups`, a group size that is picked need not divide the range.
    pub fn new(
        range: &NdRange,
        required: Option<[u32; 3]>,
        uses_groups: bool,
        info: &DeviceInfo,
    ) -> Result<Self, RangeProblem> {
        let global = range.global;
        let items = global.iter().try_fold(1usize, |items, &size| items.checked_mul(size));
        let fits = (0..3).all(|axis| range.offset[axis].checked_add(global[axis]).is_some());
        let items = items.filter(|_| fits).ok_or(RangeProblem::Overflow)?;
        let required = required.map(|size| size.map(|side| side as usize));
        let group = match (range.local.or(required), required) {
            (Some(group), Some(required)) if group != required => {
                return Err(RangeProblem::GroupNotAsRequired { required });
            }
            (Some(group), _) => check_group(group, global, info)?,
            (None, _) if items == 0 => [1; 3],
            (None, _) => {
                let fills_device = items >= 2 * GROUP_ITEMS * info.compute_units as usize;
                let budget = if fills_device || uses_groups { GROUP_ITEMS } else { SMALL_GROUP_ITEMS };
                pick_group(global, budget.min(info.max_group_items), uses_groups, info)
            }
        };
        let groups: [usize; 3] = std::array::from_fn(|axis| global[axis].div_ceil(group[axis]));
        let trimmed = (0..3).any(|axis| groups[axis].wrapping_mul(group[axis]) != global[axis]);
        Ok(Self { range: *range, group, groups, items, trimmed })
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().product()
    }
}

fn check_group(group: [usize; 3], global: [usize; 3], info: &DeviceInfo) -> Result<[usize; 3], RangeProblem> {
    if let Some(axis) = (0..3).find(|&axis| group[axis] > info.max_group_size[axis]) {
        return Err(RangeProblem::GroupSideTooLarge {
            axis,
            size: group[axis],
            limit: info.max_group_size[axis],
        });
    }
    let items = group.iter().product();
    if !(1..=info.max_group_items).contains(&items) {
        return Err(RangeProblem::GroupTooLarge { items, limit: info.max_group_items });
    }
    if (0..3).any(|axis| !global[axis].is_multiple_of(group[axis])) {
        return Err(RangeProblem::GroupDoesNotDivide { global, local: group });
    }
    Ok(group)
}

/// Gives the first dimension a usual width, the others what is left of `budget`, and the first what they leave.
fn pick_group(global: [usize; 3], budget: usize, must_divide: bool, info: &DeviceInfo) -> [usize; 3] {
    let side = |axis: usize, room: usize| {
        let (size, room) = (global[axis], room.min(info.max_group_size[axis]));
        if !must_divide {
            return size.min(room).next_power_of_two().min(1 << room.ilog2());
        }
        let lanes = if axis == 0 { info.subgroup_size.max(1) } else { 1 };
        let whole_subgroups = (1..=room / lanes).rev().map(|count| count * lanes);
        whole_subgroups.chain((1..=room).rev()).find(|&side| size.is_multiple_of(side)).unwrap_or(1)
    };
    let width = side(0, GROUP_WIDTH.min(budget));
    let height = side(1, budget / width);
    let depth = side(2, budget / (width * height));
    let room = budget / (height * depth);
    // Taking all the room lets small ranges of every size share one variant.
    [if must_divide { side(0, room) } else { room.min(info.max_group_size[0]) }, height, depth]
}
