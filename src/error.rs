//! Everything that the library can refuse or fail at.

use clport_vk_runtime as gpu;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    NoDevice(String),
    /// An environment variable has a bad value.
    #[error("{0}")]
    Setting(String),
    #[error("{0}")]
    Options(String),
    /// The compiler's whole log.
    #[error("{0}")]
    Build(String),
    #[error("{0}")]
    Link(String),
    /// A program binary or exported module is damaged or foreign.
    #[error("{0}")]
    Binary(String),
    #[error("the program is an object or a library; link it before taking a kernel")]
    NotExecutable,
    #[error("the program has no kernel '{name}'; it has: {}", if available.is_empty() { "none".into() } else { available.join(", ") })]
    NoSuchKernel { name: String, available: Vec<String> },
    #[error("kernel '{kernel}' takes {expected} arguments, but was given {given}")]
    ArgumentCount { kernel: String, expected: usize, given: usize },
    #[error("argument {index} ('{name}') of kernel '{kernel}' {problem}")]
    Argument { kernel: String, index: usize, name: String, problem: ArgumentProblem },
    #[error(transparent)]
    Range(#[from] RangeProblem),
    /// A part of a buffer or image is out of bounds, misaligned or of the wrong size.
    #[error("{0}")]
    Region(String),
    #[error("the source and the target of a copy overlap")]
    Overlap,
    #[error("a buffer of {bytes} bytes is past the device's limit of {limit}")]
    Size { bytes: u64, limit: u64 },
    #[error("{0}")]
    ImageFormat(String),
    #[error("{0}")]
    ImageSize(String),
    #[error("the program was built for another device")]
    WrongDevice,
    #[error("{0}")]
    OutOfResources(String),
    #[error("out of device or host memory")]
    OutOfMemory,
    #[error("the Vulkan device was lost: a kernel faulted or ran past the driver's watchdog")]
    DeviceLost,
    #[error(
        "the driver cut a loop of kernel '{kernel}' short, so what it wrote is wrong: lavapipe before Mesa 25.0 \
         ends all loops after 65535 turns in total. Install Mesa 25.0 or later, or use a GPU"
    )]
    LoopCap { kernel: String },
    #[error("a command that this one waited for failed: {0}")]
    Dependency(Box<Error>),
    /// A user event was failed with this code.
    #[error("a user event was failed with code {0}")]
    Cancelled(i32),
    #[error("{0}")]
    Unsupported(String),
    #[error("the Vulkan driver failed: {0}")]
    Driver(String),
    #[error("internal error in clport: {0}")]
    Internal(String),
    #[error("{0}")]
    Io(String),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArgumentProblem {
    #[error("must be {expected}")]
    Kind { expected: &'static str },
    #[error("has {expected} bytes, but was given {given}")]
    Size { expected: usize, given: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RangeProblem {
    #[error("the group size {local:?} does not divide the global size {global:?}")]
    GroupDoesNotDivide { global: [usize; 3], local: [usize; 3] },
    #[error("a group of {items} work-items is outside the device's range of 1 to {limit}")]
    GroupTooLarge { items: usize, limit: usize },
    #[error("the group size {size} in dimension {axis} is past the device's limit of {limit}")]
    GroupSideTooLarge { axis: usize, size: usize, limit: usize },
    #[error("the kernel requires the group size {required:?}")]
    GroupNotAsRequired { required: [usize; 3] },
    #[error("the global size and offset are too large to count")]
    Overflow,
}

impl Error {
    /// The failure at the start of a chain of dependent commands.
    pub fn cause(&self) -> &Self {
        match self {
            Self::Dependency(cause) => cause,
            _ => self,
        }
    }

    /// What a command that waited for this failure fails with.
    pub(crate) fn passed_on(&self) -> Self {
        Self::Dependency(Box::new(self.cause().clone()))
    }
}

impl From<gpu::Error> for Error {
    fn from(error: gpu::Error) -> Self {
        match error {
            gpu::Error::NoDevice(message) => Self::NoDevice(message),
            gpu::Error::OutOfMemory => Self::OutOfMemory,
            gpu::Error::DeviceLost => Self::DeviceLost,
            gpu::Error::Driver(message) => Self::Driver(message),
        }
    }
}

impl From<clport_ir::Error> for Error {
    fn from(error: clport_ir::Error) -> Self {
        match error {
            clport_ir::Error::Invalid(message) | clport_ir::Error::Limit(message) => Self::Build(message),
            clport_ir::Error::Unsupported(message) => Self::Unsupported(message),
            clport_ir::Error::Bug(message) => Self::Internal(message),
        }
    }
}

impl From<clport_frontend::OptionError> for Error {
    fn from(error: clport_frontend::OptionError) -> Self {
        Self::Options(error.to_string())
    }
}
