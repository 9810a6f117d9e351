//! Events, ordering between queues and threads, and profiling.

use crate::host::*;

const APPEND: &str = "kernel void k(global int *x, int digit) { *x = *x * 10 + digit; }";

fn append(queue: Handle, kernel: Handle, digit: i32, events: &[Handle]) -> Handle {
    assert_eq!(set(kernel, 1, &digit), CL_SUCCESS);
    after!(events, clEnqueueTask(queue, kernel))
}

fn appender(session: &Session) -> (Handle, Handle) {
    let (kernel, number) = (session.kernel(APPEND), session.buffer(&[0]));
    assert_eq!(set(kernel, 0, &number), CL_SUCCESS);
    (kernel, number)
}

#[test]
fn a_user_event_holds_commands_across_queues() {
    let session = Session::new();
    let ((kernel, number), gate) = (appender(&session), session.user_event());
    let first = append(session.new_queue(0), kernel, 1, &[gate]);
    let second = append(session.new_queue(0), kernel, 2, &[first]);
    assert_eq!(status(gate), CL_SUBMITTED);
    assert!(status(second) > CL_RUNNING);
    assert_eq!(session.read::<i32>(number), [0]);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clWaitForEvents(1, &second));
    assert_eq!(status(first), CL_COMPLETE);
    assert_eq!(session.read::<i32>(number), [12]);
    assert_eq!(cl!(clSetUserEventStatus(gate, CL_COMPLETE)), CL_INVALID_OPERATION);
    assert_eq!(cl!(clSetUserEventStatus(first, CL_COMPLETE)), CL_INVALID_EVENT);
}

#[test]
fn an_out_of_order_queue_lets_commands_pass_until_a_barrier() {
    let session = Session::new();
    let ((kernel, number), gate) = (appender(&session), session.user_event());
    let queue = session.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    append(queue, kernel, 1, &[gate]);
    let passing = append(queue, kernel, 2, &[]);
    ok!(clEnqueueBarrier(queue));
    let held = append(queue, kernel, 3, &[]);
    ok!(clWaitForEvents(1, &passing));
    assert!(status(held) > CL_RUNNING);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(queue));
    assert_eq!(session.read::<i32>(number), [213]);
}

#[test]
fn a_failed_user_event_fails_what_waits_for_it() {
    let (session, heard) = (Session::new(), Heard::new());
    let ((kernel, number), gate) = (appender(&session), session.user_event());
    let queue = session.new_queue(0);
    let doomed = append(queue, kernel, 1, &[gate]);
    ok!(clSetEventCallback(gate, CL_COMPLETE, Some(hear_status), heard.data()));
    ok!(clSetUserEventStatus(gate, -77));
    assert_eq!(cl!(clWaitForEvents(1, &doomed)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert!(status(doomed) < 0);
    eventually(|| heard.all() == [-77]);
    let mut data = [5];
    let read =
        cl!(clEnqueueReadBuffer(queue, number, CL_TRUE, 0, 4, target(&mut data), 1, &gate, null_mut()));
    assert_eq!((read, data), (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, [5]));
    assert_eq!(session.read::<i32>(number), [0]);
}

#[test]
fn callbacks_come_without_a_wait_and_after_a_release() {
    let (session, heard) = (Session::new(), Heard::new());
    let event = append(session.queue, appender(&session).0, 1, &[]);
    for awaited in [CL_SUBMITTED, CL_RUNNING, CL_COMPLETE] {
        ok!(clSetEventCallback(event, awaited, Some(hear_status), heard.data()));
    }
    assert_eq!(cl!(clSetEventCallback(event, CL_QUEUED, Some(hear_status), null_mut())), CL_INVALID_VALUE);
    ok!(clReleaseEvent(event));
    ok!(clFlush(session.queue));
    eventually(|| heard.all().len() == 3);
    assert!([CL_SUBMITTED, CL_RUNNING, CL_COMPLETE].iter().all(|status| heard.all().contains(status)));
}

#[test]
fn polling_alone_brings_a_read_to_its_end() {
    let (session, mut data) = (Session::new(), [0]);
    let buffer = session.buffer(&[7]);
    let event = after!([], clEnqueueReadBuffer(session.queue, buffer, CL_FALSE, 0, 4, target(&mut data)));
    eventually(|| status(event) == CL_COMPLETE);
    assert_eq!(data, [7]);
    assert_eq!(
        query!(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE)).unwrap().value::<u32>(),
        CL_COMMAND_READ_BUFFER
    );
}

#[test]
fn profiling_times_are_ordered_on_the_host_timer() {
    let session = Session::new();
    let ((kernel, number), queue) = (appender(&session), session.new_queue(CL_QUEUE_PROFILING_ENABLE));
    let now = || {
        let mut time = 0;
        ok!(clGetHostTimer(session.device, &mut time));
        time
    };
    let before = now();
    let write = after!([], clEnqueueWriteBuffer(queue, number, CL_TRUE, 0, 4, source(&[1])));
    assert_eq!(status(write), CL_COMPLETE);
    let events = [write, append(queue, kernel, 1, &[]), after!([], clEnqueueMarkerWithWaitList(queue))];
    ok!(clFinish(queue));
    for event in events {
        let times = (CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE)
            .map(|name| value!(clGetEventProfilingInfo(event, name)));
        let times: Vec<u64> = [before].into_iter().chain(times).chain([now()]).collect();
        assert!(times.is_sorted(), "{times:?}");
    }
    let unprofiled = append(session.queue, kernel, 1, &[]);
    ok!(clFinish(session.queue));
    assert_eq!(
        query!(clGetEventProfilingInfo(unprofiled, CL_PROFILING_COMMAND_END)),
        Err(CL_PROFILING_INFO_NOT_AVAILABLE)
    );
}

#[test]
fn threads_share_a_queue_and_a_program() {
    let session = Session::new();
    let kernel = session.kernel("kernel void k(global int *x) { x[get_global_id(0)] += 1; }") as usize;
    std::thread::scope(|scope| {
        for start in 0..8 {
            let session = &session;
            scope.spawn(move || {
                let (kernel, buffer) =
                    (create!(clCloneKernel(kernel as Handle)).unwrap(), session.buffer(&[start; 4]));
                for round in 1..=50 {
                    session.launch(kernel, 4, &[buffer]);
                    if round % 10 == 0 {
                        assert_eq!(session.read::<i32>(buffer), [start + round; 4]);
                    }
                }
            });
        }
    });
}

/// Opens the gate that is its user data, and lets go of both events.
unsafe extern "C" fn open_gate(event: Handle, _: cl_int, gate: Handle) {
    ok!(clReleaseEvent(event));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clReleaseEvent(gate));
}

#[test]
fn callbacks_may_call_back_into_the_platform() {
    let session = Session::new();
    let (kernel, number) = appender(&session);
    let mut last = append(session.queue, kernel, 1, &[]);
    for digit in 2..=5 {
        let gate = session.user_event();
        let next = append(session.queue, kernel, digit, &[gate]);
        ok!(clSetEventCallback(last, CL_COMPLETE, Some(open_gate), gate));
        last = next;
    }
    assert_eq!(session.read::<i32>(number), [12345]);
}
