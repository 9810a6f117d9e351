//! Turns clport's IR into Vulkan's Shader SPIR-V, for one launch or for any.

#![forbid(unsafe_code)]

mod facts;
mod layout;

pub use facts::*;
pub use layout::*;
