//! OpenCL C and Kernel SPIR-V to clport's IR.
//!
//! [`compile`] runs the phases in turn: `preprocess` makes tokens, `parse` reads them and has `check`
//! build a typed tree, and `lower` turns what kernels reach into a [`Module`], with the builtin routines
//! that it calls. Input is held to the sizes in `limits`; the deepest that they allow needs [`STACK_BYTES`].

#![forbid(unsafe_code)]

mod check;
mod constant;
mod context;
mod diagnostic;
mod kernel_spirv;
mod lexer;
mod limits;
mod literal;
mod lower;
mod operator;
mod options;
mod parse;
mod preprocess;
mod source;
mod symbol;
mod tree;
mod types;

use clport_ir::{Features, Module};

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use kernel_spirv::{is_spirv, specialization_constants};
pub use options::{BuildOptions, LanguageVersion, MacroOption, OptionError, Warnings};
pub use preprocess::{IncludedFile, Preprocessed};

use context::Context;

pub use clport_ir::STACK_BYTES;

/// A translation unit.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Shown in diagnostics. Unless it starts with `<`, it is a path, and `#include "..."` looks beside it.
    pub name: &'a str,
    /// OpenCL C, or a Kernel SPIR-V module.
    pub text: &'a [u8],
    pub headers: &'a [Header],
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, text: text.as_ref(), headers: &[] }
    }
}

/// A file that `#include` finds before any on disk.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Header {
    pub name: String,
    pub text: Vec<u8>,
}

/// What a module is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// It stands alone, so it needs only what its kernels reach.
    Program,
    /// It will be linked with others, so it keeps all that they could name.
    Object,
}

#[derive(Debug)]
pub struct Compiled {
    pub module: Module,
    /// Warnings.
    pub diagnostics: Diagnostics,
    pub preprocessed: Preprocessed,
}

/// Compiles one translation unit. [`clport_ir::link`] then finds recursion and missing definitions.
pub fn compile(
    source: &Source,
    options: &BuildOptions,
    features: &Features,
    unit: Unit,
) -> Result<Compiled, Diagnostics> {
    let mut cx = Context::new(options, *features);
    let (stream, included_files) = preprocess::run(source, &mut cx);
    if cx.report.stopped() {
        return Err(cx.diagnostics());
    }
    let arena = bumpalo::Bump::new();
    let program = parse::run(&stream, &mut cx, &arena, options.caller());
    if cx.report.failed() {
        return Err(cx.diagnostics());
    }
    let module = lower::run(&program, &mut cx, unit).map_err(|_| cx.diagnostics())?;
    let module = Module { unoptimized: options.opt_disable, ..module };
    Ok(Compiled {
        module,
        diagnostics: cx.diagnostics(),
        preprocessed: Preprocessed::new(stream, included_files, cx),
    })
}

/// Runs the preprocessor alone.
pub fn preprocess(
    source: &Source,
    options: &BuildOptions,
    features: &Features,
) -> Result<Preprocessed, Diagnostics> {
    let mut cx = Context::new(options, *features);
    let (stream, included_files) = preprocess::run(source, &mut cx);
    if cx.report.failed() { Err(cx.diagnostics()) } else { Ok(Preprocessed::new(stream, included_files, cx)) }
}
