//! `clGetKernelSubGroupInfo`.

use std::ffi::c_void;

use opencl_sys::*;

use super::Kernel;
use crate::abi::{FromC, Handle, Query, slice};
use crate::device::Device;
use crate::error::{Code, Result, require};

/// The query's input: a group size, or a number of sub-groups. Empty if it is absent or is no such list.
pub struct Input<'a>(&'a [usize]);

impl FromC<(usize, *const c_void)> for Input<'_> {
    unsafe fn from_c((bytes, values): (usize, *const c_void)) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { slice(axes_in(bytes).unwrap_or(0), values.cast()) }.unwrap_or_default()))
    }
}

fn axes_in(bytes: usize) -> Option<usize> {
    (1..=3).find(|axes| axes * size_of::<usize>() == bytes)
}

pub fn sub_group_info(
    kernel: &Handle<Kernel>,
    device: Option<&Handle<Device>>,
    name: cl_kernel_sub_group_info,
    Input(input): Input,
    query: Query,
) -> Result<()> {
    let (device, built) = kernel.for_query(device)?;
    require(device.has_feature("subgroups"), CL_INVALID_OPERATION)?;
    let most_items = kernel.program.context.report(built.resources())?.max_group_items;
    let items = input.iter().copied().fold(1, usize::saturating_mul);
    match (name, input) {
        (CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, [_, ..]) => {
            query.value(items.min(device.sub_group_width(input)?))
        }
        (CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, [_, ..]) => {
            query.value(items.div_ceil(device.sub_group_width(input)?))
        }
        (CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[count]) => {
            let axes = query.capacity().map_or(Some(3), axes_in).ok_or(Code(CL_INVALID_VALUE))?;
            let items = count.saturating_mul(device.limits().subgroup_size);
            let fits = (1..=most_items.min(device.limits().max_group_size[0])).contains(&items);
            query.list(&if fits { [items, 1, 1] } else { [0; 3] }[..axes])
        }
        (CL_KERNEL_MAX_NUM_SUB_GROUPS, _) => query.value(device.most_sub_groups(most_items)?),
        (CL_KERNEL_COMPILE_NUM_SUB_GROUPS, _) => query.value::<usize>(0),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}
