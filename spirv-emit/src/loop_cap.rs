//! Detects that the driver cut a loop short.
//!
//! Old lavapipe gives all the loops of a shader one budget of turns. Once that is spent, every later
//! loop runs once. So after the kernel's code, a loop that the driver cannot see through is run and counted.

use clport_ir::{
    Access, Binary, Builder, Compare, Driver, Edge, Editor, Exit, Function, Op, Space, SubGroupOp, Type,
    Value, Values,
};
use rspirv::spirv::BuiltIn;

use crate::inputs::{Input, Inputs, UNBOUNDED};
use crate::prologue::return_unless;
use crate::{Parameter, STATUS_LOOP_CAP};

/// The driver runs a group's rows in batches of at most this many lanes.
const WIDEST_BATCH: u32 = 16;

/// Ends the lanes that only fill up a row's last batch. The driver keeps them in loops, where their loads
/// give zero, so they could spend the whole budget waiting for a value that never comes.
pub fn stop_idle_lanes(
    function: &mut Function,
    inputs: &mut Inputs,
    driver: Driver,
    group_size: Option<[u32; 3]>,
) {
    if group_size.is_some_and(|[width, ..]| width.is_multiple_of(WIDEST_BATCH)) {
        return;
    }
    return_unless(function, |b| match driver {
        Driver::Lavapipe => is_in_ballot(b, inputs),
        _ => is_in_row(b, inputs, group_size),
    });
}

fn is_in_ballot(b: &mut Editor, inputs: &mut Inputs) -> Value {
    let lane = inputs.read(b, Input::BuiltIn(BuiltIn::SubgroupLocalInvocationId, 0), UNBOUNDED);
    let yes = b.constant(Type::Bool, 1);
    let voters = b.effect(Op::SubGroup(SubGroupOp::Ballot), &[yes], &[Type::I32; 4])[0];
    let shifted = b.binary(Binary::LShr, voters, lane);
    let bit = b.binary_with(Binary::And, shifted, 1);
    b.compare_with(Compare::Ne, bit, 0)
}

/// Needs no optional feature. In a row of one the driver folds the first id to zero, but not its share of the index.
fn is_in_row(b: &mut Editor, inputs: &mut Inputs, group_size: Option<[u32; 3]>) -> Value {
    let [index, y, z] = [
        (BuiltIn::LocalInvocationIndex, 0),
        (BuiltIn::LocalInvocationId, 1),
        (BuiltIn::LocalInvocationId, 2),
    ]
    .map(|(built_in, axis)| inputs.read(b, Input::BuiltIn(built_in, axis), UNBOUNDED));
    let [width, height] = [0, 1].map(|axis| match group_size {
        Some(size) => b.constant(Type::I32, size[usize::from(axis)].into()),
        None => inputs.read(b, Input::GroupSize(axis), UNBOUNDED),
    });
    let rows_of_planes = b.binary(Binary::Mul, z, height);
    let row = b.binary(Binary::Add, rows_of_planes, y);
    let row_start = b.binary(Binary::Mul, row, width);
    let x = b.binary(Binary::Sub, index, row_start);
    let hidden_zero = inputs.host(b, Parameter::Zero, Type::I32);
    let width = b.binary(Binary::Add, width, hidden_zero);
    b.compare(Compare::ULt, x, width)
}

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
