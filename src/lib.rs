//! Runs OpenCL C kernels on any Vulkan device.
