//! Work-group functions in groups whose shape suits no sub-group's width.

use clport::{NdRange, args};

use crate::harness::DEVICE;

const SOURCE: &str = "
kernel void collect(global uint4 *out) {
    uint id = get_local_linear_id();
    out[id] = (uint4)(work_group_reduce_add(id), work_group_scan_inclusive_add(id),
                      work_group_scan_exclusive_min(5000 - id), work_group_broadcast(id, 2, 0));
}";

#[test]
fn in_groups_of_any_shape() {
    let kernel = DEVICE.build(SOURCE, "-cl-std=CL3.0").unwrap().kernel("collect").unwrap();
    for shape in [[3, 1, 1], [77, 1, 1], [1000, 1, 1], [16, 16, 1], [5, 3, 2], [4, 40, 1]] {
        let items: usize = shape.iter().product();
        let out = DEVICE.buffer::<[u32; 4]>(items).unwrap();
        kernel.launch(NdRange::new(shape).local(shape), &args![&out]).unwrap();
        let sum_to = |last: u32| last * (last + 1) / 2;
        for (id, found) in (0..).zip(out.to_vec().unwrap()) {
            let least_before = if id == 0 { u32::MAX } else { 5001 - id };
            let expected = [sum_to(items as u32 - 1), sum_to(id), least_before, 2];
            assert_eq!(found, expected, "item {id} of {shape:?}");
        }
    }
}
