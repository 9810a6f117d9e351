//! Order, events, callbacks and profiling.

use std::sync::mpsc;

use clport::{Error, QueueOptions, Status, UserEvent, args, clock_ns};

use crate::{ADD, device, device_with, direct_and_staged, kernel};

const OUT_OF_ORDER: QueueOptions = QueueOptions { out_of_order: true, profiling: false };

#[test]
fn a_long_chain_keeps_its_order() {
    let device = device();
    let step = kernel(
        &device,
        "kernel void step(global const uint *a, global uint *b, uint k) { *b = *a * 31 + k; }",
    );
    let buffers = [(); 2].map(|()| device.buffer::<u32>(1).unwrap());
    for turn in 0..1000 {
        step.launch(1, &args![&buffers[turn % 2], &buffers[1 - turn % 2], turn as u32]).unwrap();
    }
    assert_eq!(
        buffers[0].to_vec().unwrap(),
        [(0..1000).fold(0u32, |sum, k| sum.wrapping_mul(31).wrapping_add(k))]
    );
}

#[test]
fn a_user_event_holds_an_in_order_queue() {
    let device = device();
    let (queue, gate, buffer) =
        (device.new_queue(Default::default()), UserEvent::new(), device.buffer::<i32>(1).unwrap());
    let held = queue.fill(&buffer, &5i32.to_ne_bytes(), &[gate.event()]).unwrap();
    let behind = queue.launch(&kernel(&device, ADD), 1, &args![&buffer, 1], &[]).unwrap();
    assert_eq!(
        [gate.event(), held, behind.clone()].map(|event| event.status()),
        [Status::Submitted, Status::Queued, Status::Queued]
    );
    assert_eq!(buffer.to_vec().unwrap(), [0]);
    std::thread::scope(|scope| {
        scope.spawn(|| assert!(gate.complete()));
        queue.finish().unwrap();
    });
    assert_eq!((behind.status(), buffer.to_vec().unwrap()), (Status::Complete, vec![6]));
    assert!(!gate.fail(-1));
}

#[test]
fn out_of_order_commands_pass_a_held_one_but_not_a_barrier() {
    let device = device();
    let (queue, gate, buffer) =
        (device.new_queue(OUT_OF_ORDER), UserEvent::new(), device.buffer::<u8>(1).unwrap());
    queue.fill(&buffer, &[1], &[gate.event()]).unwrap();
    let marker = queue.marker(&[]);
    queue.fill(&buffer, &[2], &[]).unwrap().wait().unwrap();
    queue.barrier(&[]);
    let last = queue.fill(&buffer, &[3], &[]).unwrap();
    assert_eq!(
        (marker.status(), last.status(), buffer.to_vec().unwrap()),
        (Status::Queued, Status::Queued, vec![2])
    );
    gate.complete();
    queue.finish().unwrap();
    assert_eq!((marker.status(), buffer.to_vec().unwrap()), (Status::Complete, vec![3]));
}

#[test]
fn a_failed_or_dropped_user_event_cancels_what_waits_for_it() {
    let device = device();
    let (queue, gate, buffer) =
        (device.new_queue(Default::default()), UserEvent::new(), device.buffer::<u8>(1).unwrap());
    let first = queue.fill(&buffer, &[1], &[gate.event()]).unwrap();
    let second = queue.fill(&buffer, &[2], &[first]).unwrap();
    gate.fail(-7);
    assert_eq!(second.wait(), Err(Error::Dependency(Box::new(Error::Cancelled(-7)))));
    let orphan = queue.fill(&buffer, &[3], &[UserEvent::new().event()]).unwrap();
    assert!(matches!(orphan.status(), Status::Failed(_)));
    assert_eq!((queue.finish(), buffer.to_vec()), (Ok(()), Ok(vec![0])));
}

#[test]
fn a_very_long_held_chain_needs_no_deep_stack() {
    let (queue, gate) = (device().new_queue(Default::default()), UserEvent::new());
    let last = (0..50_000).fold(gate.event(), |last, _| queue.marker(&[last]));
    gate.complete();
    assert_eq!(last.wait(), Ok(()));
}

#[test]
fn callbacks_and_polling_need_no_flush() {
    let device = device();
    let (queue, buffer) = (device.new_queue(Default::default()), device.buffer::<u8>(64).unwrap());
    let (sender, ended) = mpsc::channel();
    queue.fill(&buffer, &[1], &[]).unwrap().on_end(move |result| sender.send(result).unwrap());
    assert_eq!(ended.recv(), Ok(Ok(())));
    let polled = queue.fill(&buffer, &[2], &[]).unwrap();
    while polled.status() == Status::Submitted {
        std::thread::yield_now();
    }
    assert_eq!(polled.status(), Status::Complete);
}

#[test]
fn profiled_commands_have_times_in_order() {
    for device in direct_and_staged() {
        let queue = device.new_queue(QueueOptions { profiling: true, ..Default::default() });
        let (add, buffer) = (kernel(&device, ADD), device.buffer::<i32>(4096).unwrap());
        let (mut events, mut previous_end) = (Vec::new(), clock_ns());
        for _ in 0..150 {
            events.push(queue.write(&buffer, &[1; 4096]).unwrap());
            events.push(queue.launch(&add, 4096, &args![&buffer, 1], &[]).unwrap());
        }
        queue.finish().unwrap();
        for times in events.iter().map(|event| event.times().unwrap()) {
            assert!([times.queued, times.submitted, times.started, times.ended].is_sorted(), "{times:?}");
            assert!(std::mem::replace(&mut previous_end, times.ended) <= times.started);
        }
        assert_eq!(device.queue().marker(&[]).times(), None);
    }
}

#[test]
fn threads_share_a_kernel_while_buffers_come_and_go() {
    let device = device();
    let add = kernel(&device, ADD);
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let (device, add) = (&device, &add);
            scope.spawn(move || {
                let queue = device.new_queue(Default::default());
                for round in 0..10 {
                    let (buffer, mut result) = (device.buffer_from(&[round; 64]).unwrap(), [0; 64]);
                    for _ in 0..10 {
                        queue.launch(add, 64, &args![&buffer, thread], &[]).unwrap();
                    }
                    queue.read(&buffer, &mut result).unwrap();
                    assert_eq!(result, [round + 10 * thread; 64]);
                }
            });
        }
    });
}

#[test]
fn kernels_that_are_built_while_other_threads_launch_run_their_own_code() {
    let device = device_with(|settings| {
        settings.quirks |= clport::Quirks::RACY_PIPELINES;
        settings.cache = false;
    });
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let device = &device;
            scope.spawn(move || {
                let buffer = device.buffer::<i32>(1).unwrap();
                for value in (0..6).map(|round| round % 3 * 2 + thread % 2) {
                    let store =
                        kernel(device, &format!("kernel void store(global int *x) {{ *x = {value}; }}"));
                    store.launch(1, &args![&buffer]).unwrap();
                    assert_eq!(buffer.to_vec().unwrap(), [value]);
                }
            });
        }
    });
}
