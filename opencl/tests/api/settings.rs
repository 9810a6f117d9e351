//! What depends on a process's environment: the settings, and the system's ICD loader.

use std::ffi::c_void;
use std::process::Command;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::host::*;

/// In the test runner, runs the current test again with these variables and gives its standard error.
/// In that second process, gives `None`.
fn rerun_with(variables: &[(&str, &str)]) -> Option<String> {
    const SECOND: &str = "IN_SECOND_PROCESS";
    std::env::var_os(SECOND).is_none().then(|| {
        let output = Command::new(std::env::current_exe().unwrap())
            .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
            .envs(variables.iter().copied())
            .env(SECOND, "1")
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed"),
            "{errors}"
        );
        errors
    })
}

#[test]
fn another_type_and_vendor_can_be_presented() {
    if rerun_with(&[("CLPORT_DEVICE_TYPE", "gpu"), ("CLPORT_VENDOR", "amd")]).is_some() {
        return;
    }
    let (mut device, mut count) = (null_mut(), 9);
    assert_eq!(
        cl!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 0, null_mut(), &mut count)),
        CL_DEVICE_NOT_FOUND
    );
    assert_eq!(count, 0);
    ok!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 1, &mut device, null_mut()));
    assert_eq!(query!(clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID)).unwrap().value::<u32>(), 0x1002);
    for vendor in [
        query!(clGetDeviceInfo(device, CL_DEVICE_VENDOR)),
        query!(clGetPlatformInfo(platform(), CL_PLATFORM_VENDOR)),
    ] {
        assert_eq!(vendor.unwrap().text(), "Advanced Micro Devices, Inc.");
    }
}

#[test]
fn a_later_language_version_is_presented_only_on_request() {
    let is_default = rerun_with(&[("CLPORT_OPENCL_C_VERSION", "2.0")]).is_some();
    let ask = |name| query!(clGetDeviceInfo(Session::new().device, name)).unwrap();
    let (text, number) =
        if is_default { ("1.2", make_version(1, 2, 0)) } else { ("2.0", make_version(2, 0, 0)) };
    assert_eq!(ask(CL_DEVICE_OPENCL_C_VERSION).text(), format!("OpenCL C {text} clport"));
    assert_eq!(ask(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR).value::<u32>(), number);
    let all = ask(CL_DEVICE_OPENCL_C_ALL_VERSIONS).list::<[u32; 17]>();
    assert_eq!(all.iter().any(|named| named[0] == make_version(2, 0, 0)), !is_default);
}

#[test]
fn a_bad_setting_is_named() {
    match rerun_with(&[("CLPORT_DEVICE_TYPE", "abacus")]) {
        Some(errors) => {
            assert!(errors.contains("CLPORT_DEVICE_TYPE") && errors.contains("abacus"), "{errors}")
        }
        None => assert_eq!(
            cl!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut 0)),
            CL_DEVICE_NOT_FOUND
        ),
    }
}

#[test]
fn the_profile_counts_builds_transfers_and_launches() {
    let Some(table) = rerun_with(&[("CLPORT_PROFILE", "1")]) else {
        let session = Session::new();
        let (kernel, buffer) =
            (session.kernel("kernel void k(global int *x) { ++*x; }"), session.buffer(&[0]));
        (0..3).for_each(|_| session.launch(kernel, 1, &[buffer]));
        return assert_eq!(session.read::<i32>(buffer), [3]);
    };
    let rows: Vec<_> =
        table.lines().map(|line| line.split_whitespace().take(3).collect::<Vec<_>>().join(" ")).collect();
    for row in ["build build 1", "kernel k 3", "transfer read 1"] {
        assert!(rows.iter().any(|other| other == row), "{table}");
    }
}

#[test]
fn the_loader_finds_the_platform() {
    let vendors = tempfile::tempdir().unwrap();
    std::fs::write(vendors.path().join("clport.icd"), library_path().to_str().unwrap()).unwrap();
    if rerun_with(&[("OCL_ICD_VENDORS", &format!("{}/", vendors.path().display()))]).is_some() {
        return;
    }
    let (mut found, mut count): (Handle, u32) = (null_mut(), 0);
    // SAFETY: the loader's function has this signature.
    unsafe {
        let loader = libloading::Library::new("libOpenCL.so.1").unwrap();
        let list = loader
            .get::<unsafe extern "C" fn(u32, *mut Handle, *mut u32) -> i32>(b"clGetPlatformIDs")
            .unwrap();
        assert_eq!(list(1, &mut found, &mut count), CL_SUCCESS);
    }
    assert_eq!(found, platform());
}

#[test]
fn a_program_may_exit_with_work_in_flight() {
    if rerun_with(&[("CLPORT_CACHE", "0")]).is_some() {
        return;
    }
    let session = Session::new();
    let kernel =
        session.kernel("kernel void k(global float *x, int n) { for (int i = 0; i < n; i++) *x = sin(*x); }");
    assert_eq!(set(kernel, 1, &100), CL_SUCCESS);
    let buffer = session.buffer(&[1f32]);
    // Enough launches with one integer to start a specialization on another thread.
    (0..50).for_each(|_| session.launch(kernel, 1024, &[buffer]));
    after!([session.user_event()], clEnqueueTask(session.queue, kernel));
    ok!(clFlush(session.queue));
}

#[test]
fn a_release_in_a_static_destructor_destroys_nothing() {
    static BUFFER: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
    extern "C" fn destructor() {
        let buffer = BUFFER.load(Ordering::Relaxed);
        ok!(clReleaseMemObject(buffer));
        eprintln!("still there: {}", query!(clGetMemObjectInfo(buffer, CL_MEM_SIZE)).is_ok());
    }
    if let Some(errors) = rerun_with(&[]) {
        return assert!(errors.contains("still there: true"), "{errors}");
    }
    // SAFETY: the handler takes nothing. It is older than the driver's own, so it runs after them.
    unsafe { libc::atexit(destructor) };
    BUFFER
        .store(create!(clCreateBuffer(Session::new().context, 0, 4, null_mut())).unwrap(), Ordering::Relaxed);
}
