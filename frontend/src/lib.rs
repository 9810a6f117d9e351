//! OpenCL C to clport's IR.
#![forbid(unsafe_code)]

mod options;

pub use options::{BuildOptions, LanguageVersion, MacroOption, OptionError, Warnings};
