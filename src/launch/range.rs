//! The range of a launch, and the groups that it is divided into.

use crate::{DeviceInfo, RangeProblem};

/// The number of work-items in a group that the library picks.
const GROUP_ITEMS: usize = 256;
/// What it picks when larger groups would leave compute units idle.
const SMALL_GROUP_ITEMS: usize = 64;
/// The width of such a group in two or three dimensions: a whole cache line of floats.
const GROUP_WIDTH: usize = 32;

/// The work-items of a launch. Unused dimensions have size 1 and offset 0. An empty range launches nothing.
///
/// ```
/// const SOURCE: &str = "kernel void groups(global int *out) {
///     out[get_global_id(1) * 4 + get_global_id(0)] = get_group_id(0) + 10 * get_group_id(1);
/// }";
///
/// let device = clport::Device::open()?;
/// let out = device.buffer::<i32>(8)?;
/// let range = clport::NdRange::new([4, 2]).local([2, 1]);
/// device.build(SOURCE, "")?.kernel("groups")?.launch(range, &clport::args![&out])?;
/// assert_eq!(out.to_vec()?, [0, 0, 1, 1, 10, 10, 11, 11]);
/// # Ok::<(), clport::Error>(())
/// ```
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

/// What a kernel asks of its groups.
#[derive(Clone, Copy)]
pub(super) struct GroupRules {
    pub required: Option<[u32; 3]>,
    /// It can tell its group size. If not, the groups may simply reach past the range.
    pub observed: bool,
    /// The size that the caller gives must divide the range, as before OpenCL C 2.0.
    pub uniform: bool,
}

/// The groups of a checked range that have one size. Only a non-uniform range has more than one such grid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub range: NdRange,
    /// The size of the range's whole groups, and the number of all its groups.
    pub whole_group: [usize; 3],
    pub all_groups: [usize; 3],
    /// The size of these groups, the first of them, and their number.
    pub group: [usize; 3],
    pub first: [usize; 3],
    pub groups: [usize; 3],
    pub items: usize,
    /// The last groups reach past the range.
    pub trimmed: bool,
    /// All groups of the range have this size.
    pub uniform: bool,
}

impl Grid {
    /// Covers the range with whole groups. If the result is not `uniform`, launch its [`Grid::parts`].
    pub fn new(range: &NdRange, rules: GroupRules, info: &DeviceInfo) -> Result<Self, RangeProblem> {
        let global = range.global;
        let items = global.iter().try_fold(1usize, |items, &size| items.checked_mul(size));
        let fits = (0..3).all(|axis| range.offset[axis].checked_add(global[axis]).is_some());
        let items = items.filter(|_| fits).ok_or(RangeProblem::Overflow)?;
        let required = rules.required.map(|size| size.map(|side| side as usize));
        let given = range.local.or(required);
        let group = match (given, required) {
            (Some(group), Some(required)) if group != required => {
                return Err(RangeProblem::GroupNotAsRequired { required });
            }
            (Some(group), _) => check_group(group, info)?,
            (None, _) if items == 0 => [1; 3],
            (None, _) => {
                let fills_device = items >= 2 * GROUP_ITEMS * info.compute_units as usize;
                let budget = if fills_device || rules.observed { GROUP_ITEMS } else { SMALL_GROUP_ITEMS };
                pick_group(global, budget.min(info.max_group_items), rules.observed, info)
            }
        };
        let groups: [usize; 3] = std::array::from_fn(|axis| global[axis].div_ceil(group[axis]));
        let divides = (0..3).all(|axis| groups[axis].wrapping_mul(group[axis]) == global[axis]);
        if !divides && given.is_some() && rules.uniform {
            return Err(RangeProblem::GroupDoesNotDivide { global, local: group });
        }
        let (trimmed, uniform) = (!divides && !rules.observed, divides || !rules.observed);
        Ok(Self {
            range: *range,
            whole_group: group,
            all_groups: groups,
            group,
            first: [0; 3],
            groups,
            items,
            trimmed,
            uniform,
        })
    }

    /// The whole groups, and the short ones along each face, edge and corner.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let part = move |short_axes: usize| {
            let mut part = self;
            for axis in 0..3 {
                let (size, side) = (self.range.global[axis], self.whole_group[axis]);
                (part.group[axis], part.first[axis], part.groups[axis]) = if short_axes >> axis & 1 == 0 {
                    (side, 0, size / side)
                } else {
                    (size % side, size / side, 1)
                };
            }
            Self { items: part.group.iter().chain(&part.groups).product(), ..part }
        };
        (0..8).map(part).filter(|part| part.items > 0)
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().product()
    }
}

fn check_group(group: [usize; 3], info: &DeviceInfo) -> Result<[usize; 3], RangeProblem> {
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
