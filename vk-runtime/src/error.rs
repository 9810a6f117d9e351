//! What can go wrong below the compiler.

use ash::vk;
use gpu_allocator::AllocationError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NoDevice(String),
    #[error("out of device or host memory")]
    OutOfMemory,
    #[error("the Vulkan device was lost")]
    DeviceLost,
    #[error("{0}")]
    Driver(String),
}

impl From<vk::Result> for Error {
    fn from(code: vk::Result) -> Self {
        match code {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_TOO_MANY_OBJECTS => Self::OutOfMemory,
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            _ => Self::Driver(format!("{code:?}")),
        }
    }
}

impl From<AllocationError> for Error {
    fn from(error: AllocationError) -> Self {
        match error {
            AllocationError::OutOfMemory => Self::OutOfMemory,
            _ => Self::Driver(error.to_string()),
        }
    }
}
