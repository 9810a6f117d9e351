//! The SSA form that clport's front ends produce, and its optimizer.
//!
//! A front end fills a [`Module`] through [`Builder`]s and [`link`] joins modules into a program.
//! Nothing up to there depends on a device.
//!
//! # The form
//!
//! - **Values are scalars.** A vector is a list of values. Only loads, stores, calls and image
//!   operations take or give several lanes. Integers have no sign; operations do.
//! - **Pointers are bytes.** There is one pointer type, 8 bytes in memory, and null is 0 in every
//!   address space. Accesses name the space, so casts between pointer types or spaces are nothing.
//! - **Control flow is any graph** of blocks with parameters, irreducible ones included.
//! - **No operation traps.** Shift counts wrap at the width, and a division by zero or a conversion
//!   out of range gives some value.
//!
//! # Calling convention
//!
//! A scalar, pointer or image is one parameter, a sampler is its 32 bits, and a vector is one
//! parameter a lane (three for a 3-vector). A struct or union is a pointer to a private copy that
//! the caller makes and the callee may change. A scalar or vector comes back as results, a struct
//! or union through a pointer passed first. Kernels follow the same convention, so they can be called.

#![forbid(unsafe_code)]

pub mod analysis;
mod builder;
mod error;
mod fold;
mod function;
mod link;
mod module;
mod numbering;
mod op;
pub mod opt;
mod peephole;
pub mod printf;
mod property;
mod signature;
mod target;
pub mod text;
mod types;
mod verify;

pub use builder::{Builder, Editor};
pub use error::Error;
pub use function::*;
pub use link::link;
pub use module::*;
pub use op::*;
pub use property::Property;
pub use signature::*;
pub use target::*;
pub use types::*;
pub use verify::verify;

/// The stack that a thread needs to compile any input.
pub const STACK_BYTES: usize = 256 << 20;
