//! clport as an OpenCL 3.0 platform for the ICD loader.
//!
//! This crate checks arguments, keeps what OpenCL's queries report, and translates; the `clport` crate does the
//! work. `abi` is the border with C, and each other module holds the entry points of one kind of object.

mod abi;
mod context;
mod device;
mod error;
mod event;
mod kernel;
mod memory;
mod names;
mod platform;
mod profile;
mod program;
mod queue;
mod sampler;
mod vendor;
