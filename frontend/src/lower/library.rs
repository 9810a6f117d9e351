//! Compiles a routine of the builtin library, apart from the program's names, macros and options.

use bumpalo::Bump;
use clport_builtins::{Caller, Routine};
use clport_ir::{Features, FunctionId};

use super::{Output, UnitLowering};
use crate::context::Context;
use crate::diagnostic::Diagnostics;
use crate::options::{BuildOptions, Warnings};
use crate::parse;
use crate::preprocess::Stream;

/// Gives function `id` the routine's body. An error here is a fault in the library.
pub fn define(routine: Routine, id: FunctionId, output: &mut Output) -> Result<(), Diagnostics> {
    let options = BuildOptions { warnings: Warnings::Suppress, ..BuildOptions::default() };
    let mut cx = Context::new(&options, Features::ALL);
    let stream = Stream::of_plain_text(routine.name(), &routine.source(), &mut cx);
    let arena = Bump::new();
    let program = parse::run(&stream, &mut cx, &arena, Caller::Library);
    let Some(function) = program.functions.keys().next().filter(|_| !cx.report.failed()) else {
        return Err(cx.diagnostics());
    };
    let mut lowering = UnitLowering::new(output, &cx, &program, true);
    lowering.functions_to_define.push((function, id));
    lowering.define_all();
    Ok(())
}
