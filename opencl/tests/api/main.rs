//! The platform as a host program meets it: the built library, called through its dispatch table.

#[macro_use]
mod host;

mod buffers;
mod events;
mod images;
mod kernels;
mod platform;
mod programs;
mod sampling;
mod settings;
