//! Kernel arguments, launches and what the queries say of kernels.

use crate::host::*;

const MIXED: &str = "
    typedef struct { char tag; int number; } Pair;
    kernel void k(global int *restrict out, constant uint *table, local float4 *scratch, int3 v, Pair pair) {
        local int fixed[64];
        fixed[get_local_id(0)] = v.z;
        scratch[get_local_id(0)].x = pair.number;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = fixed[*out] + scratch[*out].x + (table ? *table : 100);
    }";

#[test]
fn arguments_of_each_kind_are_checked_and_arrive() {
    let session = Session::new();
    let (kernel, out) = (session.kernel(MIXED), session.buffer(&[0]));
    assert_eq!(set(kernel, 5, &0), CL_INVALID_ARG_INDEX);
    assert_eq!(set(kernel, 0, &0u32), CL_INVALID_ARG_SIZE);
    assert_eq!(set(kernel, 0, &session.queue), CL_INVALID_MEM_OBJECT);
    assert_eq!(set(kernel, 2, &0), CL_INVALID_ARG_VALUE);
    assert_eq!(cl!(clSetKernelArg(kernel, 2, 0, null())), CL_INVALID_ARG_SIZE);
    assert_eq!(set(kernel, 3, &[0; 3]), CL_INVALID_ARG_SIZE);
    assert_eq!(cl!(clSetKernelArg(kernel, 3, 16, null())), CL_INVALID_ARG_VALUE);
    assert_eq!(enqueue!(clEnqueueTask(session.queue, kernel)), CL_INVALID_KERNEL_ARGS);

    ok!(clSetKernelArg(kernel, 2, 32, null()));
    assert_eq!([set(kernel, 3, &[0, 0, 3, 0]), set(kernel, 4, &[0, 20])], [CL_SUCCESS; 2]);
    session.launch(kernel, 1, &[out, null_mut()]);
    assert_eq!(session.read::<i32>(out), [123]);
    let local_bytes: u64 = value!(clGetKernelWorkGroupInfo(kernel, null_mut(), CL_KERNEL_LOCAL_MEM_SIZE));
    assert_eq!(local_bytes, 64 * 4 + 32);

    let (copy, other) = (create!(clCloneKernel(kernel)).unwrap(), session.buffer(&[0]));
    assert_eq!(set(kernel, 3, &[9; 4]), CL_SUCCESS);
    session.launch(copy, 1, &[other, session.buffer(&[500])]);
    assert_eq!(session.read::<i32>(other), [523]);
}

#[test]
fn arguments_are_described() {
    let kernel = Session::new().kernel(MIXED);
    let describe = |index| -> (String, u32, u64) {
        let text = |name| query!(clGetKernelArgInfo(kernel, index, name)).unwrap().text();
        (
            format!("{} {}", text(CL_KERNEL_ARG_TYPE_NAME), text(CL_KERNEL_ARG_NAME)),
            value!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)),
            value!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER)),
        )
    };
    assert_eq!(
        describe(0),
        ("int* out".into(), CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_RESTRICT.into())
    );
    assert_eq!(
        describe(1),
        ("uint* table".into(), CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST.into())
    );
    assert_eq!(describe(2), ("float4* scratch".into(), CL_KERNEL_ARG_ADDRESS_LOCAL, 0));
    assert_eq!(describe(4), ("Pair pair".into(), CL_KERNEL_ARG_ADDRESS_PRIVATE, 0));
}

#[test]
fn ranges_are_checked_and_the_reported_group_size_launches() {
    let session = Session::new();
    let (kernel, out) =
        (session.kernel("kernel void k(global int *x) { *x = get_local_size(0); }"), session.buffer(&[0]));
    assert_eq!(set(kernel, 0, &out), CL_SUCCESS);
    let launch = |dimensions, offset: usize, global: usize, local: usize| {
        enqueue!(clEnqueueNDRangeKernel(session.queue, kernel, dimensions, &offset, &global, &local))
    };
    assert_eq!(launch(0, 0, 1, 1), CL_INVALID_WORK_DIMENSION);
    assert_eq!(launch(1, 0, 10, 3), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(launch(1, usize::MAX, 2, 1), CL_INVALID_GLOBAL_OFFSET);
    assert_eq!(launch(1, 0, 0, 1), CL_SUCCESS);
    assert_eq!(
        enqueue!(clEnqueueNDRangeKernel(session.queue, kernel, 2, null(), null(), null())),
        CL_SUCCESS
    );
    assert_eq!(session.read::<i32>(out), [0]);

    let most: usize = value!(clGetKernelWorkGroupInfo(kernel, session.device, CL_KERNEL_WORK_GROUP_SIZE));
    assert!([CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE].contains(&launch(
        1,
        0,
        2 * most,
        2 * most
    )));
    assert_eq!(launch(1, 0, most, most), CL_SUCCESS);
    assert_eq!(session.read::<i32>(out), [most as i32]);
}

#[test]
fn a_required_group_size_is_reported_and_enforced() {
    let session = Session::new();
    let kernel = session.kernel("kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k() {}");
    let required: [usize; 3] =
        value!(clGetKernelWorkGroupInfo(kernel, null_mut(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE));
    assert_eq!(required, [4, 2, 1]);
    assert_eq!(
        query!(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES)).unwrap().text(),
        "reqd_work_group_size(4,2,1)"
    );
    let launch = |local: [usize; 2]| {
        enqueue!(clEnqueueNDRangeKernel(session.queue, kernel, 2, null(), [8, 8].as_ptr(), local.as_ptr()))
    };
    assert_eq!([launch([4, 2]), launch([2, 4])], [CL_SUCCESS, CL_INVALID_WORK_GROUP_SIZE]);
}

#[test]
fn sub_groups_are_as_the_queries_say_in_groups_of_any_shape() {
    let session = Session::new();
    let kernel = session.kernel(
        "kernel void k(global uint4 *out) {
            uint members = sub_group_reduce_add(1), id = get_sub_group_id();
            uint place = id * get_max_sub_group_size() + sub_group_scan_exclusive_add(1);
            uint width = sub_group_ballot_bit_count((uint4)UINT_MAX);
            out[place] = (uint4)(width, get_num_sub_groups(), members, sub_group_broadcast(id, 0));
        }",
    );
    let most: u32 = value!(clGetDeviceInfo(session.device, CL_DEVICE_MAX_NUM_SUB_GROUPS));
    for sides in [[3, 1, 1], [100, 1, 1], [64, 2, 1], [5, 7, 1], [1, 9, 2], [12, 3, 2usize]] {
        let ask = |name| -> usize {
            value!(clGetKernelSubGroupInfo(kernel, null_mut(), name, size_of_val(&sides), source(&sides)))
        };
        let width = ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE);
        let count = ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE);
        assert!(count <= most as usize);
        let items: usize = sides.iter().product();
        let out = session.buffer(&vec![[0u32; 4]; items]);
        assert_eq!(set(kernel, 0, &out), CL_SUCCESS);
        after!([], clEnqueueNDRangeKernel(session.queue, kernel, 3, null(), sides.as_ptr(), sides.as_ptr()));
        let expected = (0..items).map(|place| {
            let id = place / width;
            [width, count, width.min(items - id * width), id].map(|number| number as u32)
        });
        assert_eq!(session.read::<[u32; 4]>(out), expected.collect::<Vec<_>>(), "{sides:?}");
    }
}
