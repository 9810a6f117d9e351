//! The platform, devices, contexts and queues, and the rules that all entry points share.

use crate::host::*;

#[test]
fn queries_report_sizes_and_refuse_small_buffers() {
    assert_eq!(query!(clGetPlatformInfo(platform(), CL_PLATFORM_NAME)).unwrap().text(), "clport");
    assert_eq!(query!(clGetPlatformInfo(platform(), 0)), Err(CL_INVALID_VALUE));
    let mut name = [b'?'; 6];
    assert_eq!(
        cl!(clGetPlatformInfo(platform(), CL_PLATFORM_NAME, 6, target(&mut name), null_mut())),
        CL_INVALID_VALUE
    );
    assert_eq!(&name, b"??????");
}

#[test]
fn every_device_query_of_the_specification_is_answered() {
    let device = Session::new().device;
    let newer = CL_DEVICE_OPENCL_C_FEATURES..=CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
    let names = (CL_DEVICE_TYPE..=CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS)
        .chain(CL_DEVICE_NUMERIC_VERSION..=CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)
        .chain(CL_DEVICE_EXTENSIONS_WITH_VERSION..=CL_DEVICE_NODE_MASK_KHR)
        .chain(newer);
    for name in names {
        assert!(query!(clGetDeviceInfo(device, name)).is_ok(), "{name:#x}");
    }
}

#[test]
fn the_device_passes_the_gates_that_programs_set() {
    let device = Session::new().device;
    let text = |name| query!(clGetDeviceInfo(device, name)).unwrap().text();
    for extension in ["cl_khr_global_int32_base_atomics", "cl_khr_byte_addressable_store", "cl_khr_fp64"] {
        assert!(text(CL_DEVICE_EXTENSIONS).split(' ').any(|name| name == extension));
    }
    assert!(text(CL_DEVICE_VERSION).starts_with("OpenCL 3.0 "));
    assert!(!(text(CL_DEVICE_VERSION) + &text(CL_DRIVER_VERSION)).to_lowercase().contains("mesa"));
}

#[test]
fn null_and_wrong_typed_handles_get_their_codes() {
    let Session { device, context, queue } = Session::new();
    for wrong in [null_mut(), platform(), device] {
        assert_eq!(cl!(clRetainContext(wrong)), CL_INVALID_CONTEXT);
        assert_eq!(cl!(clReleaseCommandQueue(wrong)), CL_INVALID_COMMAND_QUEUE);
        assert_eq!(cl!(clReleaseMemObject(wrong)), CL_INVALID_MEM_OBJECT);
        assert_eq!(cl!(clRetainSampler(wrong)), CL_INVALID_SAMPLER);
        assert_eq!(build(wrong, ""), CL_INVALID_PROGRAM);
        assert_eq!(set(wrong, 0, &0), CL_INVALID_KERNEL);
        assert_eq!(cl!(clWaitForEvents(1, &wrong)), CL_INVALID_EVENT);
        assert_eq!(
            cl!(clEnqueueMarkerWithWaitList(queue, 1, &wrong, null_mut())),
            CL_INVALID_EVENT_WAIT_LIST
        );
    }
    assert_eq!(query!(clGetDeviceInfo(context, CL_DEVICE_NAME)), Err(CL_INVALID_DEVICE));
    assert_eq!(query!(clGetPlatformInfo(queue, CL_PLATFORM_NAME)), Err(CL_INVALID_PLATFORM));
}

#[test]
fn context_properties_are_checked_and_reported() {
    let device = Session::new().device;
    let with = |properties: &[isize]| {
        create!(clCreateContext(properties.as_ptr(), 2, [device; 2].as_ptr(), None, null_mut()))
    };
    let own = [CL_CONTEXT_PLATFORM, platform() as isize];
    let given = [own[0], own[1], 0];
    let context = with(&given).unwrap();
    assert_eq!(query!(clGetContextInfo(context, CL_CONTEXT_PROPERTIES)).unwrap().list::<isize>(), given);
    assert_eq!(query!(clGetContextInfo(context, CL_CONTEXT_DEVICES)).unwrap().handle(), device);
    assert_eq!(with(&[CL_CONTEXT_PLATFORM, 0, 0]), Err(CL_INVALID_PLATFORM));
    assert_eq!(with(&[own[0], own[1], own[0], own[1], 0]), Err(CL_INVALID_PROPERTY));
    assert_eq!(with(&[CL_CONTEXT_INTEROP_USER_SYNC, -1, 0]), Err(CL_INVALID_PROPERTY));
    assert_eq!(create!(clCreateContextFromType(null(), 0, None, null_mut())), Err(CL_INVALID_DEVICE_TYPE));
    assert_eq!(
        create!(clCreateContextFromType(null(), CL_DEVICE_TYPE_CUSTOM, None, null_mut())),
        Err(CL_DEVICE_NOT_FOUND)
    );
}

#[test]
fn a_context_outlives_its_objects_and_then_calls_back_last_first() {
    let (session, heard) = (Session::new(), Heard::new());
    let buffer = session.buffer(&[7]);
    ok!(clSetContextDestructorCallback(session.context, Some(hear::<1>), heard.data()));
    ok!(clSetContextDestructorCallback(session.context, Some(hear::<2>), heard.data()));
    ok!(clSetMemObjectDestructorCallback(buffer, Some(hear::<3>), heard.data()));
    ok!(clReleaseContext(session.context));
    assert_eq!(session.read::<i32>(buffer), [7]);
    ok!(clReleaseCommandQueue(session.queue));
    assert_eq!(heard.all(), []);
    ok!(clReleaseMemObject(buffer));
    eventually(|| heard.all() == [3, 2, 1]);
}

#[test]
fn queue_properties_are_checked_and_reported() {
    let Session { device, context, queue: plain } = Session::new();
    let with = |properties: &[u64]| {
        create!(clCreateCommandQueueWithProperties(context, device, properties.as_ptr()))
    };
    let given = [CL_QUEUE_PROPERTIES.into(), CL_QUEUE_PROFILING_ENABLE, 0];
    let array =
        |queue| query!(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY)).unwrap().list::<u64>();
    assert_eq!(array(with(&given).unwrap()), given);
    assert_eq!(array(plain), []);
    assert_eq!(with(&[given[0], CL_QUEUE_ON_DEVICE | 1, 0]), Err(CL_INVALID_QUEUE_PROPERTIES));
    assert_eq!(with(&[given[0], 1 << 20, 0]), Err(CL_INVALID_VALUE));

    let mut old = 9;
    ok!(clSetCommandQueueProperty(plain, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, &mut old));
    assert_eq!(
        [old, value!(clGetCommandQueueInfo(plain, CL_QUEUE_PROPERTIES))],
        [0, CL_QUEUE_PROFILING_ENABLE]
    );
}

#[test]
fn absent_features_say_so() {
    let Session { device, context, queue } = Session::new();
    assert!(cl!(clSVMAlloc(context, 0, 16, 0)).is_null());
    assert_eq!(enqueue!(clEnqueueSVMUnmap(queue, null_mut())), CL_INVALID_OPERATION);
    assert_eq!(create!(clCreatePipe(context, 0, 4, 4, null())), Err(CL_INVALID_OPERATION));
    assert_eq!(create!(clCreatePipe(queue, 0, 4, 4, null())), Err(CL_INVALID_CONTEXT));
    assert_eq!(cl!(clSetDefaultDeviceCommandQueue(context, device, queue)), CL_INVALID_OPERATION);
    assert_eq!(cl!(clCreateSubDevices(device, null(), 0, null_mut(), null_mut())), CL_INVALID_VALUE);
    assert_eq!(query!(clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES)).unwrap().value::<u64>(), 0);
}
