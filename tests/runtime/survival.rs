//! Nothing that a program or its kernels do brings the host down.

use std::process::{Command, Output, Stdio};

use clport::{Arg, DeviceKind, NdRange, args};

use crate::cache::{project, run_cached};
use crate::{ADD, device, device_with, kernel};

pub const CHILD: &str = "RUNTIME_TEST_CHILD";

/// Runs the calling test again in `count` processes at once, each of which finds `message` in [`CHILD`].
pub fn in_children(count: usize, message: impl AsRef<std::ffi::OsStr>, variables: &[(&str, &str)]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    command.env(CHILD, message).envs(variables.iter().copied()).stdout(Stdio::piped());
    let children: Vec<_> = (0..count).map(|_| command.spawn().unwrap()).collect();
    for child in children {
        let Output { status, stdout, .. } = child.wait_with_output().unwrap();
        let stdout = String::from_utf8_lossy(&stdout);
        assert!(status.success() && stdout.contains("running 1 test"), "{status}: {stdout}");
    }
}

#[test]
fn eight_processes_share_one_cache() {
    match std::env::var_os(CHILD) {
        Some(folder) => assert_eq!(run_cached(folder.as_ref(), "-DB=5"), 15),
        None => in_children(8, project().path(), &[]),
    }
}

#[test]
fn a_process_may_exit_with_work_in_flight() {
    if std::env::var_os(CHILD).is_none() {
        return in_children(2, "exit", &[]);
    }
    let device = device();
    let divide =
        kernel(&device, "kernel void divide(global int *data, int by) { data[get_global_id(0)] /= by; }");
    let buffer = device.buffer::<i32>(1 << 22).unwrap();
    for _ in 0..3 {
        divide.launch(buffer.len(), &args![&buffer, 3]).unwrap();
    }
    device.queue().flush().unwrap();
    std::process::exit(0);
}

#[test]
fn with_no_driver_the_message_says_what_to_install() {
    if std::env::var_os(CHILD).is_none() {
        let none = "/no/such/driver.json";
        return in_children(1, "no driver", &[("VK_DRIVER_FILES", none), ("VK_ICD_FILENAMES", none)]);
    }
    let message = clport::Device::open().unwrap_err().to_string();
    assert!(message.contains("mesa-vulkan-drivers"), "{message}");
}

#[test]
fn handles_may_go_in_any_order_with_work_in_flight() {
    let device = device_with(|_| {});
    let (add, queue) = (kernel(&device, ADD), device.new_queue(Default::default()));
    let [kept, dropped] = [(); 2].map(|()| device.buffer::<i32>(1024).unwrap());
    queue.launch(&add, 1024, &args![&dropped, 3], &[]).unwrap();
    let copied = queue.copy((&dropped).into(), (&kept).into(), [4096, 1, 1], &[]).unwrap();
    drop((device, add, dropped, queue));
    assert_eq!(kept.to_vec().unwrap(), [3; 1024]);
    drop(kept);
    assert_eq!(copied.wait(), Ok(()));
}

#[test]
fn a_host_thread_with_a_small_stack_can_build_and_launch() {
    let device = device();
    let source =
        format!("kernel void k(global int *out) {{ *out = {}1{}; }}", "(1 + ".repeat(150), ")".repeat(150));
    let work = move || {
        let out = device.buffer::<i32>(1).unwrap();
        kernel(&device, &source).launch(1, &args![&out]).unwrap();
        out.to_vec().unwrap()
    };
    assert_eq!(std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap(), [151]);
}

#[test]
fn a_safe_launch_cannot_reach_the_hosts_memory() {
    let device = device();
    let wild = kernel(
        &device,
        "kernel void wild(global int *out, local int *shared, ulong address, long far) {
             int own[4] = {0};
             *(global int *)address = 1;
             out[far] = 1;
             shared[far] = 1;
             own[far] = 1;
             barrier(CLK_LOCAL_MEM_FENCE);
             out[0] = 7 + own[far & 3] * shared[0] / 1000000 * (far == 0);
         }",
    );
    let canary = std::hint::black_box(Box::new(0i32));
    let (out, neighbour) = (device.buffer::<i32>(64).unwrap(), device.buffer::<i32>(1 << 16).unwrap());
    // A GPU has no way to the host's memory, and would fault on these.
    let reaches: &[i64] =
        if device.info().kind == DeviceKind::Cpu { &[100, 1 << 20, -(1 << 28)] } else { &[] };
    for &far in reaches {
        let arguments =
            args![&out, Arg::local::<i32>(4), std::ptr::from_ref(&*canary).expose_provenance() as u64, far];
        wild.launch(NdRange::new(1).local(1), &arguments).unwrap();
        assert_eq!(out.to_vec().unwrap()[0], 7);
    }
    assert_eq!(**std::hint::black_box(&canary), 0);
    assert!(neighbour.to_vec().unwrap().iter().all(|&value| value == 0));
}

#[test]
fn a_small_overrun_leaves_the_last_element_alone() {
    let device = device();
    let source = "kernel void k(global int *out, int count) {
        int own[4];
        for (int i = 0; i < count; i++) own[i] = i + 1;
        for (int i = 0; i < count; i++) out[i] = own[i % 4];
    }";
    let out = device.buffer::<i32>(4).unwrap();
    // Only a CPU device is guarded.
    let count = if device.info().kind == DeviceKind::Cpu { 6 } else { 4 };
    kernel(&device, source).launch(1, &args![&out, count]).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1, 2, 3, 4]);
}

#[test]
fn a_safe_launch_reads_nothing_at_a_made_up_address() {
    let device = device();
    let peek = kernel(&device, "kernel void peek(global int *out, ulong at) { *out = *(global int *)at; }");
    let (secret, out) = (std::hint::black_box(Box::new(5)), device.buffer::<i32>(1).unwrap());
    let addresses = [0, 1 << 46, std::ptr::from_ref(&*secret).expose_provenance() as u64];
    for address in addresses.into_iter().filter(|_| device.info().kind == DeviceKind::Cpu) {
        out.fill(9).unwrap();
        peek.launch(NdRange::new(1).local(1), &args![&out, address]).unwrap();
        assert_eq!(out.to_vec().unwrap(), [0]);
    }
}

#[test]
fn an_access_in_a_branch_that_is_not_taken_does_not_happen() {
    let device = device();
    for access in ["*(global int *)(far - far * (far > 0))", "shared[far]", "own[far]", "out[far]"] {
        let source = format!(
            "kernel void k(global int *out, local int *shared, long far) {{
                 int own[64];
                 for (int i = 0; i < 64; i++) own[i] = shared[i] = out[0] + i;
                 int found = 7;
                 if (far < 64) found = {access};
                 out[0] = found;
             }}"
        );
        let out = device.buffer::<i32>(1).unwrap();
        let (range, arguments) =
            (NdRange::new(1).local(1), args![&out, Arg::local::<i32>(64), 500_000_000i64]);
        // SAFETY: the kernel stays inside its buffers and variables.
        unsafe { device.queue().launch_unguarded(&kernel(&device, &source), range, &arguments, &[]) }
            .unwrap();
        assert_eq!(out.to_vec().unwrap(), [7], "{access}");
    }
}

#[test]
fn a_large_private_array_works_or_is_refused() {
    let device = device();
    let run = |length: usize| {
        let source = format!(
            "kernel void k(global int *p) {{ int a[{length}]; a[p[0]] = 4; a[{length} - 1 - p[0]] = 5; p[0] = a[p[1]]; }}"
        );
        let buffer = device.buffer_from(&[0, length as i32 - 1])?;
        kernel(&device, &source).launch(1, &args![&buffer])?;
        buffer.to_vec().map(|found| found[0])
    };
    assert_eq!(run(1000), Ok(5));
    for length in [70_000, 260_000] {
        let outcome = run(length).map_err(|error| error.to_string().contains("bytes of private memory"));
        assert!(matches!(outcome, Ok(5) | Err(true)), "{length}: {outcome:?}");
    }
}
