//! Cuts a launch into dispatches: to stay within the device's limit on groups, and under the driver's watchdog.
//!
//! Under a watchdog, a launch that is not known to be short goes out in timed slices. The first just fills the device,
//! and each grows as far as the last one's speed allows. What that measures decides the kernel's later launches.

use std::time::{Duration, Instant};

use super::{Grid, Launch};
use crate::{Arg, Device, Quirks, Result};

/// A tenth of amdgpu's shortest time-out.
const DEFAULT_SLICE: Duration = Duration::from_millis(200);
/// The work-items that one compute unit holds at once.
const ITEMS_PER_UNIT: usize = 2048;
/// Later groups may be slower than those timed so far, so a slice is at most this many times the last.
const MAX_GROWTH: f64 = 4.0;

/// A box of groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Groups {
    pub first: [usize; 3],
    pub count: [u32; 3],
}

/// Boxes that cover the groups `range` of a grid of `groups`, counted in row order.
fn boxes(groups: [usize; 3], range: std::ops::Range<usize>, limit: [u32; 3]) -> impl Iterator<Item = Groups> {
    let mut next = range.start;
    let strides = [1, groups[0], groups[0] * groups[1]];
    std::iter::from_fn(move || {
        let left = Some(range.end - next).filter(|&left| left > 0)?;
        let first =
            if next == 0 { [0; 3] } else { std::array::from_fn(|axis| next / strides[axis] % groups[axis]) };
        let mut count = [1; 3];
        for axis in 0..3 {
            let side = (groups[axis] - first[axis]).min(left / strides[axis]).min(limit[axis] as usize);
            count[axis] = side.max(1) as u32;
            if side < groups[axis] {
                break;
            }
        }
        next += count.iter().map(|&side| side as usize).product::<usize>();
        Some(Groups { first, count })
    })
}

/// How fast a kernel was when it was last timed.
#[derive(Default)]
pub(super) struct Pace {
    seconds_per_item: Option<f64>,
    /// The sizes of its steering arguments then.
    steering: Vec<f64>,
    /// The smallest launch that it predicts, since one that does not fill the device takes as long as one that does.
    least_items: usize,
    /// How long each of its submissions took.
    pub slices: Vec<Duration>,
}

impl Pace {
    /// Assumes that the time grows in proportion to each steering argument that has grown.
    fn predict(&self, items: usize, steering: impl Iterator<Item = f64>) -> Option<Duration> {
        let growth: f64 = steering.zip(&self.steering).map(|(now, then)| (now / then).max(1.0)).product();
        Duration::try_from_secs_f64(self.seconds_per_item? * items.max(self.least_items) as f64 * growth).ok()
    }
}

/// The size of each steering argument, and at least 1.
fn steering<'a>(launch: &'a Launch) -> Result<impl Iterator<Item = f64> + 'a> {
    let size = |&index: &usize| match &launch.arguments[index] {
        Arg::Value(value) => {
            value.bytes.iter().take(8).rev().fold(0.0, |size, &byte| size * 256.0 + f64::from(byte))
        }
        _ => 0.0,
    };
    Ok(launch.kernel.summary()?.steering.iter().map(move |index| f64::max(size(index), 1.0)))
}

fn slice_length(device: &Device) -> Option<Duration> {
    let default = device.info().quirks.contains(Quirks::WATCHDOG).then_some(DEFAULT_SLICE);
    device
        .settings()
        .slice_milliseconds
        .map(Duration::from_millis)
        .or(default)
        .filter(|length| !length.is_zero())
}

/// The fewest dispatches that cover a launch.
pub(super) fn unsliced(Launch { kernel, grid, .. }: &Launch) -> impl Iterator<Item = Groups> {
    boxes(grid.groups, 0..grid.group_count(), kernel.program().device().capabilities().max_groups)
}

pub(super) fn dispatch_all(launch: &Launch, dispatch: impl Fn(Groups) -> Result<()>) -> Result<()> {
    let (device, grid) = (launch.kernel.program().device(), &launch.grid);
    let dispatch =
        |range| boxes(grid.groups, range, device.capabilities().max_groups).try_for_each(&dispatch);
    let Some(length) = slice_length(device) else { return dispatch(0..grid.group_count()) };
    let pace = &launch.kernel.variants().pace;
    let predicted = pace.lock().predict(grid.items, steering(launch)?);
    if let Some(time) = predicted.filter(|&time| time <= length) {
        device.stream().record().reserve_time(time, length)?;
        return dispatch(0..grid.group_count());
    }
    let least_items = (device.info().compute_units as usize * ITEMS_PER_UNIT).min(grid.items);
    let slices = in_timed_slices(device, grid, least_items, length, dispatch)?;
    let seconds_per_item = Some(slices.iter().sum::<Duration>().as_secs_f64() / grid.items as f64);
    *pace.lock() = Pace { seconds_per_item, steering: steering(launch)?.collect(), least_items, slices };
    Ok(())
}

/// Gives the time that each took.
fn in_timed_slices(
    device: &Device,
    grid: &Grid,
    least_items: usize,
    length: Duration,
    dispatch: impl Fn(std::ops::Range<usize>) -> Result<()>,
) -> Result<Vec<Duration>> {
    let stream = device.stream();
    let (total, least) = (grid.group_count(), least_items.div_ceil(grid.group.iter().product()));
    stream.wait(stream.ticket())?;
    let (mut done, mut size, mut slices) = (0, least, Vec::new());
    while done < total {
        let (end, start) = (total.min(done.saturating_add(size)), Instant::now());
        dispatch(done..end)?;
        stream.wait(stream.ticket())?;
        let took = start.elapsed();
        size = least.max((size as f64 * length.div_duration_f64(took).min(MAX_GROWTH)) as usize);
        done = end;
        slices.push(took);
    }
    Ok(slices)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_cover_each_group_of_any_range_once() {
        let groups = [5, 3, 4];
        for limit in [[9, 9, 9], [2, 9, 9], [9, 2, 3]] {
            for (start, end) in (0..60).flat_map(|start| (start..=60).map(move |end| (start, end))) {
                let mut covered = Vec::new();
                for Groups { first, count } in boxes(groups, start..end, limit) {
                    assert!((0..3).all(|axis| count[axis] <= limit[axis]));
                    let along = |axis: usize| first[axis]..first[axis] + count[axis] as usize;
                    for (z, y) in along(2).flat_map(|z| along(1).map(move |y| (z, y))) {
                        covered.extend(along(0).map(|x| x + 5 * y + 15 * z));
                    }
                }
                assert_eq!(covered, (start..end).collect::<Vec<_>>());
            }
        }
        assert_eq!(boxes(groups, 0..60, [9; 3]).count(), 1);
    }

    #[test]
    fn a_larger_loop_bound_predicts_a_longer_launch() {
        let pace =
            Pace { seconds_per_item: Some(0.5), steering: vec![10.0], least_items: 2, slices: Vec::new() };
        assert_eq!(pace.predict(4, [30.0].into_iter()), Some(Duration::from_secs(6)));
        assert_eq!(pace.predict(1, [5.0].into_iter()), Some(Duration::from_secs(1)));
    }
}
