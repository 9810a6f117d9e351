//! OpenCL's error codes, and which one each of the library's errors gets.

use std::io::Write;

use clport::{ArgumentProblem, Error, RangeProblem};
use opencl_sys::*;
use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub cl_int);

pub type Result<T> = std::result::Result<T, Code>;

pub fn require(condition: bool, otherwise: cl_int) -> Result<()> {
    if condition { Ok(()) } else { Err(Code(otherwise)) }
}

/// Tells the user what a code cannot. A host that polls a failed event hears of it once.
pub fn announce(message: impl ToString) {
    static LAST: Mutex<String> = Mutex::new(String::new());
    let message = message.to_string();
    let mut last = LAST.lock();
    if *last != message {
        // A closed stderr is no reason to fail the call.
        let _ = writeln!(std::io::stderr(), "clport: {message}");
        *last = message;
    }
}

impl From<&Error> for Code {
    /// Also announces the errors that are not the host program's mistake, since it cannot explain them.
    /// A build keeps its errors in its log; the compiler's that come here are from a launch.
    fn from(error: &Error) -> Self {
        let announced = |code| {
            announce(error);
            code
        };
        Self(match error {
            Error::Binary(_) => CL_INVALID_BINARY,
            Error::NotExecutable | Error::WrongDevice => CL_INVALID_PROGRAM_EXECUTABLE,
            Error::NoSuchKernel { .. } => CL_INVALID_KERNEL_NAME,
            Error::ArgumentCount { .. } => CL_INVALID_KERNEL_ARGS,
            Error::Argument { problem: ArgumentProblem::Size { .. }, .. } => CL_INVALID_ARG_SIZE,
            Error::Argument { .. } => CL_INVALID_ARG_VALUE,
            Error::Range(RangeProblem::GroupSideTooLarge { .. }) => CL_INVALID_WORK_ITEM_SIZE,
            Error::Range(RangeProblem::Overflow) => CL_INVALID_GLOBAL_OFFSET,
            Error::Range(_) => CL_INVALID_WORK_GROUP_SIZE,
            Error::Region(_) => CL_INVALID_VALUE,
            Error::Overlap => CL_MEM_COPY_OVERLAP,
            Error::Size { .. } => CL_INVALID_BUFFER_SIZE,
            Error::ImageFormat(_) => CL_IMAGE_FORMAT_NOT_SUPPORTED,
            Error::ImageSize(_) => CL_INVALID_IMAGE_SIZE,
            Error::OutOfMemory => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            Error::Cancelled(code) => *code,
            Error::Dependency(cause) => {
                // The cause may need announcing.
                let _ = Self::from(&**cause);
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
            }
            Error::NoDevice(_) | Error::Setting(_) => announced(CL_DEVICE_NOT_FOUND),
            _ => announced(CL_OUT_OF_RESOURCES),
        })
    }
}

impl From<Error> for Code {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}
