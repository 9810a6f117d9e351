//! The builtins other than math, against models in Rust. The accuracy command has the math.

mod amd_media;
mod conversions;
mod floats;
mod groups;
mod harness;
mod integers;
