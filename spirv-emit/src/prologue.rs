//! Puts a test before a kernel's code, for work-items that must not run it.

use clport_ir::{Builder, Editor, Exit, Function, Value};

/// Makes the work-items return at once for which the `Bool` that `runs` builds is false.
pub fn return_unless(function: &mut Function, runs: impl FnOnce(&mut Editor) -> Value) {
    let (body, stop) = (function.split_block(Function::ENTRY, 0), function.add_block());
    function.blocks[stop].exit = Exit::ret(&[]);
    let mut b = Builder::at(function, Function::ENTRY);
    let runs = runs(&mut b);
    b.end(Exit::branch(runs, body, stop));
}
