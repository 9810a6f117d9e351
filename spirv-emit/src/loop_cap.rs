//! Detects that the driver cut a loop short.
//!
//! Old lavapipe gives all the loops of a shader one budget of turns. Once that is spent, every later
//! loop runs once. So after the kernel's code, a loop that the driver cannot see through is run and counted.

use clport_ir::{Access, Binary, Builder, Compare, Edge, Exit, Function, Op, Space, Type, Values};

use crate::inputs::Inputs;
use crate::{Parameter, STATUS_LOOP_CAP};

/// The function to run after the kernel. `status` numbers the array that holds the status word.
pub fn check(inputs: &mut Inputs, status: u32) -> Function {
    let mut function = Builder::new(Function::new("check_loop_cap", Vec::new(), Vec::new())).finish();
    let mut b = Builder::at(&mut function, Function::ENTRY);
    let (body, after, report, done) = (b.add_block(), b.add_block(), b.add_block(), b.add_block());
    let turn = b.function_mut().add_block_param(body, Type::I32);
    let again = |turn| Edge { target: body, args: Values::from_slice(&[turn]) };
    let hidden_zero = inputs.host(&mut b, Parameter::Zero, Type::I32);
    let turns = b.binary_with(Binary::Add, hidden_zero, 3);
    let zero = b.constant(Type::I32, 0);
    b.end_then(Exit::jump(again(zero)), body);

    let next = b.binary_with(Binary::Add, turn, 1);
    let more = b.compare(Compare::ULt, next, turns);
    b.end_then(Exit::branch(more, again(next), after), after);

    let cut_short = b.compare_with(Compare::Ne, next, 3);
    b.end_then(Exit::branch(cut_short, report, done), report);

    let (word, value) =
        (b.pure(Op::Element(status), &[zero], Type::Ptr), b.constant(Type::I32, STATUS_LOOP_CAP.into()));
    b.store(Access::new(Space::Global, 4), word, &[value]);
    b.end_then(Exit::jump(done), done);
    b.end(Exit::ret(&[]));
    function
}
