//! Turns clport's IR into Vulkan's Shader SPIR-V, for one launch or for any.
//!
//! [`Compiler`] optimizes each kernel once. Each variant of it then takes these steps:
//!
//! 1. `specialize` puts in what is known about the launch, and the optimizer runs again.
//! 2. `memory` turns byte addresses into elements of typed arrays.
//! 3. `driver_faults` hides what a driver would get wrong, and `legalize` spells out the operations that SPIR-V lacks or leaves undefined. For WGSL, `words` then narrows them.
//! 4. `structure` nests the control flow, and `write` writes the words.

#![forbid(unsafe_code)]

mod check;
mod compiler;
mod data;
mod division;
mod driver_faults;
mod facts;
mod inputs;
mod layout;
mod legalize;
mod long_loads;
mod loop_cap;
mod memory;
mod narrow_integers;
mod opaque;
mod prologue;
mod reflection;
mod specialize;
mod structure;
mod summary;
mod variant;
mod words;
mod write;

pub use check::{BadAccess, CheckedAccess, bad_accesses, status_words};
pub use compiler::{AddressedAccess, CompiledKernel, Compiler};
pub use facts::*;
pub use layout::*;
pub use memory::MAX_PRIVATE_BYTES;
pub use reflection::disassemble;
pub use summary::KernelSummary;
