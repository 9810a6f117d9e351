//! Keeps the pieces of a long load together.
//!
//! NVIDIA moves them far apart, and then fetches their cache line again for each.

use clport_ir::analysis::use_counts;
use clport_ir::{Binary, Function, InstData, Op, Space, opt};

use crate::inputs::Inputs;
use crate::memory::WIDEST_ACCESS;
use crate::opaque::{host_zero, mix};

/// Makes the first lane wait for a lane of every piece.
pub fn tie_long_loads(function: &mut Function, inputs: &mut Inputs) {
    let is_long = |function: &Function, inst: &InstData| {
        matches!(inst.op, Op::Load(access) if matches!(access.space, Space::Global | Space::Constant))
            && inst.results().len() as u32 * function.type_of(inst.result()).bytes() > 2 * WIDEST_ACCESS
    };
    if !function.instructions().any(|inst| is_long(function, inst)) {
        return;
    }
    let uses = use_counts(function);
    opt::rewrite(function, |b, inst| {
        (is_long(b.function(), inst) && inst.results().all(|lane| uses[lane] > 0)).then(|| {
            let ty = b.type_of(inst.result());
            let mut lanes = b.effect(inst.op, &inst.args, &vec![ty; inst.results().len()]);
            let mut zero = host_zero(b, inputs, ty);
            for &lane in lanes.iter().step_by((WIDEST_ACCESS / ty.bytes()) as usize).skip(1) {
                let bits = b.bitcast(lane, ty.as_int());
                zero = b.binary(Binary::And, zero, bits);
            }
            lanes[0] = mix(b, lanes[0], zero);
            lanes
        })
    });
}
