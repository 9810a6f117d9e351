//! Loads the library, and shortens the calls that are not what a test is about. Objects are left to the process.

use std::ffi::{CString, c_void};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use std::ptr::{null, null_mut};

use bytemuck::Pod;
use opencl_sys::cl_icd::cl_icd_dispatch;
pub use opencl_sys::*;

pub type Handle = *mut c_void;

/// Calls an entry point.
macro_rules! cl {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: tests pass pointers as OpenCL describes them.
        unsafe { $crate::host::PLATFORM.table.$function.unwrap()($($argument),*) }
    };
}

/// Calls an entry point that must succeed.
macro_rules! ok {
    ($($call:tt)*) => { assert_eq!(cl!($($call)*), CL_SUCCESS) };
}

/// Calls an entry point whose last parameter is for the error code, and gives a `Result`.
macro_rules! create {
    ($function:ident($($argument:expr),*)) => {{
        let mut code = 1;
        let object = cl!($function($($argument,)* &mut code));
        assert_eq!(object.is_null(), code != CL_SUCCESS);
        if code == CL_SUCCESS { Ok(object) } else { Err(code) }
    }};
}

/// Calls a query for the size and then for the value, and gives a `Result` of an [`Answer`].
macro_rules! query {
    ($function:ident($($argument:expr),*)) => {
        $crate::host::ask(|capacity, value, size| cl!($function($($argument,)* capacity, value, size)))
    };
}

/// Like `query`, for one value that must be there.
macro_rules! value {
    ($($call:tt)*) => { query!($($call)*).unwrap().value() };
}

/// Enqueues a command that waits for nothing and gives no event.
macro_rules! enqueue {
    ($function:ident($($argument:expr),*)) => { cl!($function($($argument,)* 0, null(), null_mut())) };
}

/// Enqueues a command that waits for a list of events, and gives its event.
macro_rules! after {
    ($events:expr, $function:ident($($argument:expr),*)) => {{
        let (events, mut event): (&[Handle], _) = (&$events, null_mut());
        let first = if events.is_empty() { null() } else { events.as_ptr() };
        ok!($function($($argument,)* events.len() as u32, first, &mut event));
        event
    }};
}

pub struct Platform {
    pub table: &'static cl_icd_dispatch,
    address: usize,
}

/// Cargo builds the library beside the test program.
pub fn library_path() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(libloading::library_filename("clport_opencl"))
}

pub static PLATFORM: LazyLock<Platform> = LazyLock::new(|| {
    let mut platform: Handle = null_mut();
    // SAFETY: this is how a loader finds a platform, whose first field points at its table.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(library_path()).unwrap()));
        let list =
            library.get::<unsafe extern "C" fn(u32, *mut Handle, *mut u32) -> i32>(b"clIcdGetPlatformIDsKHR");
        assert_eq!(list.unwrap()(1, &mut platform, null_mut()), CL_SUCCESS);
        Platform { table: *platform.cast(), address: platform as usize }
    }
});

pub fn platform() -> Handle {
    PLATFORM.address as Handle
}

#[derive(Debug, PartialEq)]
pub struct Answer(pub Vec<u8>);

impl Answer {
    pub fn value<T: Pod>(self) -> T {
        bytemuck::pod_read_unaligned(&self.0)
    }

    pub fn list<T: Pod>(self) -> Vec<T> {
        self.0.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }

    pub fn handle(self) -> Handle {
        self.value::<usize>() as Handle
    }

    pub fn text(self) -> String {
        CString::from_vec_with_nul(self.0).unwrap().into_string().unwrap()
    }
}

pub fn ask(call: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Result<Answer, cl_int> {
    let mut size = 0;
    match call(0, null_mut(), &mut size) {
        CL_SUCCESS => {
            let mut bytes = vec![0; size];
            assert_eq!(call(size, bytes.as_mut_ptr().cast(), null_mut()), CL_SUCCESS);
            Ok(Answer(bytes))
        }
        code => Err(code),
    }
}

pub fn c(text: &str) -> CString {
    CString::new(text).unwrap()
}

pub fn source<T>(data: &[T]) -> *const c_void {
    data.as_ptr().cast()
}

pub fn target<T>(data: &mut [T]) -> *mut c_void {
    data.as_mut_ptr().cast()
}

/// Waits for something that another thread does.
#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// A context of the default device, with an in-order queue.
pub struct Session {
    pub device: Handle,
    pub context: Handle,
    pub queue: Handle,
}

// SAFETY: OpenCL objects may be used from any thread.
unsafe impl Sync for Session {}

impl Session {
    pub fn new() -> Self {
        let mut device = null_mut();
        ok!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_DEFAULT, 1, &mut device, null_mut()));
        let context = create!(clCreateContext(null(), 1, &device, None, null_mut())).unwrap();
        Self { device, context, queue: create!(clCreateCommandQueue(context, device, 0)).unwrap() }
    }

    pub fn new_queue(&self, flags: cl_command_queue_properties) -> Handle {
        create!(clCreateCommandQueue(self.context, self.device, flags)).unwrap()
    }

    pub fn buffer<T: Pod>(&self, data: &[T]) -> Handle {
        create!(clCreateBuffer(
            self.context,
            CL_MEM_COPY_HOST_PTR,
            size_of_val(data),
            source(data).cast_mut()
        ))
        .unwrap()
    }

    pub fn read<T: Pod>(&self, buffer: Handle) -> Vec<T> {
        let size: usize = value!(clGetMemObjectInfo(buffer, CL_MEM_SIZE));
        let mut data = vec![T::zeroed(); size / size_of::<T>()];
        assert_eq!(
            enqueue!(clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 0, size, target(&mut data))),
            CL_SUCCESS
        );
        data
    }

    pub fn program(&self, text: &str) -> Handle {
        create!(clCreateProgramWithSource(self.context, 1, &mut text.as_ptr().cast(), &text.len())).unwrap()
    }

    pub fn log(&self, program: Handle) -> String {
        query!(clGetProgramBuildInfo(program, self.device, CL_PROGRAM_BUILD_LOG)).unwrap().text()
    }

    /// Builds a source, and gives its kernel `k`.
    pub fn kernel(&self, text: &str) -> Handle {
        let program = self.program(text);
        assert_eq!(build(program, ""), CL_SUCCESS, "{}", self.log(program));
        kernel_of(program)
    }

    /// Launches in one dimension, on arguments that are all objects.
    pub fn launch(&self, kernel: Handle, items: usize, arguments: &[Handle]) {
        for (index, argument) in (0..).zip(arguments) {
            assert_eq!(set(kernel, index, argument), CL_SUCCESS);
        }
        assert_eq!(
            enqueue!(clEnqueueNDRangeKernel(self.queue, kernel, 1, null(), &items, null())),
            CL_SUCCESS
        );
    }

    pub fn user_event(&self) -> Handle {
        create!(clCreateUserEvent(self.context)).unwrap()
    }
}

pub fn build(program: Handle, options: &str) -> cl_int {
    cl!(clBuildProgram(program, 0, null(), c(options).as_ptr(), None, null_mut()))
}

pub fn kernel_of(program: Handle) -> Handle {
    create!(clCreateKernel(program, c"k".as_ptr())).unwrap()
}

pub fn set<T>(kernel: Handle, index: u32, value: &T) -> cl_int {
    cl!(clSetKernelArg(kernel, index, size_of::<T>(), std::ptr::from_ref(value).cast()))
}

pub fn status(event: Handle) -> cl_int {
    value!(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS))
}

/// What callbacks were told, in order. A pointer to it is their user data.
#[derive(Default)]
pub struct Heard(std::sync::Mutex<Vec<i32>>);

impl Heard {
    /// Leaked, since a callback may still be returning when its test ends.
    pub fn new() -> &'static Self {
        Box::leak(Box::default())
    }

    pub fn data(&self) -> *mut c_void {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    pub fn all(&self) -> Vec<i32> {
        self.0.lock().unwrap().clone()
    }
}

pub unsafe extern "C" fn hear_status(_: Handle, status: cl_int, data: *mut c_void) {
    // SAFETY: the data is a `Heard`.
    unsafe { &*data.cast::<Heard>() }.0.lock().unwrap().push(status);
}

pub unsafe extern "C" fn hear<const MARK: i32>(object: Handle, data: *mut c_void) {
    // SAFETY: the same contract.
    unsafe { hear_status(object, MARK, data) }
}
