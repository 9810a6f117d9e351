//! Buffers, sub-buffers, transfers and mapping.

use crate::host::*;

fn part(buffer: Handle, flags: cl_mem_flags, origin: usize, size: usize) -> Result<Handle, cl_int> {
    create!(clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, source(&[origin, size])))
}

fn map(
    session: &Session,
    buffer: Handle,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
) -> Result<Handle, cl_int> {
    create!(clEnqueueMapBuffer(session.queue, buffer, CL_TRUE, flags, offset, size, 0, null(), null_mut()))
}

const DOUBLE: &str = "kernel void k(global uchar *x) { x[get_global_id(0)] *= 2; }";

#[test]
fn creation_is_checked() {
    let (session, mut data) = (Session::new(), [0u8; 8]);
    let new = |flags, size, host| create!(clCreateBuffer(session.context, flags, size, host));
    assert_eq!(new(0, 0, null_mut()), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(new(0, usize::MAX, null_mut()), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(new(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, null_mut()), Err(CL_INVALID_VALUE));
    assert_eq!(new(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 8, target(&mut data)), Err(CL_INVALID_VALUE));
    assert_eq!(new(CL_MEM_USE_HOST_PTR, 8, null_mut()), Err(CL_INVALID_HOST_PTR));
    assert_eq!(new(0, 8, target(&mut data)), Err(CL_INVALID_HOST_PTR));
}

#[test]
fn transfers_are_checked() {
    let (session, mut data) = (Session::new(), [0u8; 16]);
    let (queue, buffer) = (session.queue, session.buffer(&data));
    let mut read = |queue, buffer, offset, size| {
        enqueue!(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, target(&mut data)))
    };
    assert_eq!(read(queue, buffer, 9, 8), CL_INVALID_VALUE);
    assert_eq!(read(queue, buffer, usize::MAX, 8), CL_INVALID_VALUE);
    assert_eq!(read(queue, buffer, 16, 0), CL_SUCCESS);
    assert_eq!(read(Session::new().queue, buffer, 0, 8), CL_INVALID_CONTEXT);
    let write_only = create!(clCreateBuffer(session.context, CL_MEM_HOST_WRITE_ONLY, 8, null_mut())).unwrap();
    assert_eq!(read(queue, write_only, 0, 8), CL_INVALID_OPERATION);
    assert_eq!(map(&session, write_only, CL_MAP_READ, 0, 8), Err(CL_INVALID_OPERATION));
    assert!(map(&session, write_only, CL_MAP_WRITE, 0, 8).is_ok());
    assert_eq!(enqueue!(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 7, 8)), CL_MEM_COPY_OVERLAP);
    assert_eq!(enqueue!(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 8, 8)), CL_SUCCESS);
    assert_eq!(enqueue!(clEnqueueFillBuffer(queue, buffer, source(&[0u8; 3]), 3, 0, 6)), CL_INVALID_VALUE);
    assert_eq!(enqueue!(clEnqueueFillBuffer(queue, buffer, source(&[0u8; 4]), 4, 2, 4)), CL_INVALID_VALUE);
    assert_eq!(enqueue!(clEnqueueFillBuffer(queue, buffer, source(&[0u8; 4]), 4, 4, 6)), CL_INVALID_VALUE);
    assert_eq!(enqueue!(clEnqueueUnmapMemObject(queue, buffer, target(&mut data))), CL_INVALID_VALUE);
}

#[test]
fn a_sub_buffer_shares_bytes_and_inherits_flags() {
    let session = Session::new();
    let align = query!(clGetDeviceInfo(session.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN)).unwrap().value::<u32>()
        as usize
        / 8;
    let data = vec![1u8; align + 4];
    let flags = CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY;
    let whole =
        create!(clCreateBuffer(session.context, flags, data.len(), source(&data).cast_mut())).unwrap();
    let piece = part(whole, CL_MEM_READ_WRITE, align, 3).unwrap();
    session.launch(session.kernel(DOUBLE), 3, &[piece]);
    assert_eq!(session.read::<u8>(whole)[align - 1..], [1, 2, 2, 2, 1]);
    assert_eq!(
        query!(clGetMemObjectInfo(piece, CL_MEM_FLAGS)).unwrap().value::<u64>(),
        flags | CL_MEM_READ_WRITE
    );

    assert_eq!(part(whole, 0, 1, 1), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    assert_eq!(part(whole, 0, align, 5), Err(CL_INVALID_VALUE));
    assert_eq!(part(whole, CL_MEM_HOST_WRITE_ONLY, 0, 1), Err(CL_INVALID_VALUE));
    assert_eq!(part(piece, 0, 0, 1), Err(CL_INVALID_MEM_OBJECT));
    assert_eq!(
        enqueue!(clEnqueueCopyBuffer(session.queue, whole, piece, align + 1, 0, 2)),
        CL_MEM_COPY_OVERLAP
    );
    ok!(clReleaseMemObject(whole));
    assert_eq!(session.read::<u8>(piece), [2, 2, 2]);
}

#[test]
fn rectangles_move_with_their_own_pitches() {
    let session = Session::new();
    let (queue, counting) = (session.queue, Vec::from_iter(0..24u8));
    let (first, second) = (session.buffer(&[99u8; 18]), session.buffer(&[99u8; 8]));
    let [zero, x, y, region] =
        [&[0, 0, 0], &[1, 0, 0], &[0, 1, 0], &[2, 2, 2]].map(|it: &[usize; 3]| it.as_ptr());
    assert_eq!(
        enqueue!(clEnqueueWriteBufferRect(
            queue,
            first,
            CL_TRUE,
            x,
            y,
            region,
            3,
            9,
            4,
            12,
            source(&counting)
        )),
        0
    );
    assert_eq!(
        session.read::<u8>(first),
        [99, 4, 5, 99, 8, 9, 99, 99, 99, 99, 16, 17, 99, 20, 21, 99, 99, 99]
    );
    assert_eq!(enqueue!(clEnqueueCopyBufferRect(queue, first, second, x, zero, region, 3, 9, 0, 0)), 0);
    let mut host = [0u8; 12];
    assert_eq!(
        enqueue!(clEnqueueReadBufferRect(
            queue,
            second,
            CL_TRUE,
            zero,
            x,
            region,
            0,
            0,
            3,
            0,
            target(&mut host)
        )),
        0
    );
    assert_eq!(host, [0, 4, 5, 0, 8, 9, 0, 16, 17, 0, 20, 21]);

    // Two columns of one buffer interleave without overlapping.
    let column = &[1, 4, 1];
    assert_eq!(
        enqueue!(clEnqueueCopyBufferRect(queue, second, second, zero, x, column.as_ptr(), 2, 0, 2, 0)),
        0
    );
    assert_eq!(session.read::<u8>(second), [4, 4, 8, 8, 16, 16, 20, 20]);
    assert_eq!(
        enqueue!(clEnqueueCopyBufferRect(queue, first, second, x, zero, region, 1, 0, 0, 0)),
        CL_INVALID_VALUE
    );
}

#[test]
fn fills_repeat_patterns_of_every_size() {
    let session = Session::new();
    for size in (0..8).map(|power| 1 << power) {
        let (buffer, pattern) = (session.buffer(&vec![0u8; 5 * size]), Vec::from_iter(1..=size as u8));
        assert_eq!(
            enqueue!(clEnqueueFillBuffer(session.queue, buffer, source(&pattern), size, size, 3 * size)),
            0
        );
        assert_eq!(session.read::<u8>(buffer), [vec![0; size], pattern.repeat(3), vec![0; size]].concat());
    }
}

#[test]
fn host_memory_at_an_odd_address_is_mapped_in_place() {
    let session = Session::new();
    let mut storage = [[0u8, 1, 2, 3, 4, 5, 6, 7]].map(u64::from_ne_bytes);
    let host = target(&mut storage).wrapping_byte_add(1);
    let buffer = create!(clCreateBuffer(session.context, CL_MEM_USE_HOST_PTR, 5, host)).unwrap();
    let kernel = session.kernel(DOUBLE);
    session.launch(kernel, 5, &[buffer]);
    let mapped = map(&session, buffer, CL_MAP_READ | CL_MAP_WRITE, 1, 4).unwrap();
    assert_eq!(mapped, host.wrapping_byte_add(1));
    assert_eq!(query!(clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT)).unwrap().value::<u32>(), 1);
    // SAFETY: four bytes are mapped.
    assert_eq!(unsafe { mapped.cast::<[u8; 4]>().replace([10, 20, 30, 40]) }, [4, 6, 8, 10]);
    assert_eq!(enqueue!(clEnqueueUnmapMemObject(session.queue, buffer, mapped)), CL_SUCCESS);
    session.launch(kernel, 5, &[buffer]);
    assert_eq!(session.read::<u8>(buffer), [4, 20, 40, 60, 80]);
}

#[test]
fn a_write_mapping_keeps_what_the_host_leaves_alone() {
    let session = Session::new();
    let buffer = session.buffer(&[1u8, 2, 3, 4]);
    let mapped = map(&session, buffer, CL_MAP_WRITE, 1, 3).unwrap();
    // SAFETY: three bytes are mapped.
    unsafe { mapped.cast::<u8>().add(1).write(9) };
    assert_eq!(enqueue!(clEnqueueUnmapMemObject(session.queue, buffer, mapped)), CL_SUCCESS);
    assert_eq!(session.read::<u8>(buffer), [1, 2, 9, 4]);
}

#[test]
fn a_destructor_waits_for_commands_but_not_for_kernels() {
    let (session, heard) = (Session::new(), Heard::new());
    let (buffer, kernel, gate) = (session.buffer(&[1u8]), session.kernel(DOUBLE), session.user_event());
    ok!(clSetMemObjectDestructorCallback(buffer, Some(hear::<1>), heard.data()));
    assert_eq!(set(kernel, 0, &buffer), CL_SUCCESS);
    after!([gate], clEnqueueTask(session.queue, kernel));
    ok!(clReleaseMemObject(buffer));
    assert_eq!(heard.all(), []);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(session.queue));
    eventually(|| heard.all() == [1]);
    assert_eq!(enqueue!(clEnqueueTask(session.queue, kernel)), CL_INVALID_KERNEL_ARGS);
}

#[test]
fn a_buffer_follows_its_commands_through_every_device_of_a_context() {
    let context = create!(clCreateContextFromType(null(), CL_DEVICE_TYPE_ALL, None, null_mut())).unwrap();
    let sessions: Vec<_> =
        (query!(clGetContextInfo(context, CL_CONTEXT_DEVICES)).unwrap().list::<usize>().into_iter())
            .map(|device| device as Handle)
            .map(|device| Session {
                device,
                context,
                queue: create!(clCreateCommandQueue(context, device, 0)).unwrap(),
            })
            .collect();
    let (kernel, buffer) = (sessions[0].kernel(DOUBLE), sessions[0].buffer(&[1u8]));
    assert_eq!(set(kernel, 0, &buffer), CL_SUCCESS);
    let mut last = after!([], clEnqueueMigrateMemObjects(sessions[0].queue, 1, &buffer, 0));
    for session in sessions.iter().rev().chain(&sessions) {
        last = after!([last], clEnqueueTask(session.queue, kernel));
    }
    ok!(clWaitForEvents(1, &last));
    assert_eq!(sessions[0].read::<u8>(buffer), [4u8.wrapping_pow(sessions.len() as u32)]);
}
