//! The text form of a function, for `clport compile --emit ir` and for tests of passes.
//!
//! ```text
//! function twice -> i32
//!   slot0 16 4
//! b0 v0:i32
//!   v1:i32 = add v0 v0
//!   v2:bool = slt v1 i32#10
//!   branch v2 b1(v1) b1(i32#0)
//! b1 v3:i32
//!   return v3
//! ```
//!
//! Words are separated by white space, and an operation's details by dots. A constant is its type and
//! its bits. Printing numbers values and blocks in order, so equal functions print alike.

mod parse;
mod print;

pub use parse::parse;
