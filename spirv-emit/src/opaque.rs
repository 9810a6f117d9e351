//! Hides operands from constant folding, by mixing them with a zero that comes from the host.

use clport_ir::analysis::{Cfg, bounds, use_counts};
use clport_ir::{
    Binary, Builder, Cast, Editor, FloatRules, Function, InstData, Op, Space, Type, Unary, Value, Values, opt,
};
use rustc_hash::FxHashSet;

use crate::Parameter;
use crate::inputs::{Input, Inputs};
use crate::memory::WIDEST_ACCESS;

/// All variants of a kernel must give the same bits, and a compiler computes the approximate instructions more
/// exactly than the device does. So their operands are hidden, in case a launch's facts make them constant.
///
/// Returns whether there were any.
pub fn hide_approximate_operands(function: &mut Function, inputs: &mut Inputs) -> bool {
    use Unary::*;
    hide_where(function, inputs, |function, inst, index| {
        let is_approximate = match inst.op {
            Op::Unary(Sqrt | Rsqrt | Exp2 | Log2 | Sin | Cos) | Op::Apply(_) => true,
            op => op == Op::Binary(Binary::FDiv) && index == 1,
        };
        is_approximate && function.as_constant(inst.args[index]).is_none()
    })
}

/// Undoes the hiding of what did not become constant.
pub fn reveal_variables(function: &mut Function, inputs: &Inputs) {
    opt::rewrite(function, |b, inst| {
        let function = b.function();
        let is_zero = |value| {
            let resized = function.producer(value).filter(|inst| matches!(inst.op, Op::Cast(_)));
            let source = function.producer(resized.map_or(value, |inst| inst.args[0]));
            source.and_then(|inst| inputs.of(inst.op)) == Some(Input::Host(Parameter::Zero, Type::I32))
        };
        // A constant would have moved to the right.
        (inst.op == Op::Binary(Binary::Xor) && is_zero(inst.args[1])).then(|| inst.args[..1].into())
    });
}

/// Lavapipe 22 takes `x + 0` for `x`, and `x * 0` and `x - x` for zero, whatever it is told about special values.
pub fn hide_false_identities(function: &mut Function, inputs: &mut Inputs) {
    hide_where(function, inputs, |function, inst, index| {
        let is_arithmetic = matches!(
            inst.op,
            Op::Fma | Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv)
        );
        let is_zero = function
            .as_constant(inst.args[index])
            .is_some_and(|bits| bits & !function.type_of(inst.args[index]).sign_bit() == 0);
        let repeats = index == 1 && inst.op == Op::Binary(Binary::FSub) && inst.args[0] == inst.args[1];
        is_arithmetic && inst.float_rules != FloatRules::Fast && (is_zero || repeats)
    });
}

/// NVIDIA 580 gets the swap of a short's bytes wrong, however it is spelled. So wherever a shift
/// by 8 may be half of one, its count is hidden.
pub fn hide_byte_swaps(function: &mut Function, inputs: &mut Inputs) {
    let shift_behind = |mut value: Value, ops: &[Binary]| {
        let masks_or_resizes = |inst: &&InstData| {
            matches!(inst.op, Op::Binary(Binary::And) | Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt))
        };
        for _ in 0..4 {
            value = function.producer(value).filter(masks_or_resizes).map_or(value, |inst| inst.args[0]);
        }
        ops.iter()
            .any(|&op| function.as_binary_with_constant(op, value).is_some_and(|(_, count)| count == 8))
            .then_some(value)
    };
    let mut halves = FxHashSet::default();
    for inst in function
        .instructions()
        .filter(|inst| matches!(inst.op, Op::Binary(Binary::Or | Binary::Xor | Binary::Add)))
    {
        for (left, right) in [(inst.args[0], inst.args[1]), (inst.args[1], inst.args[0])] {
            let may_swap = function.type_of(left) == Type::I16
                || shift_behind(right, &[Binary::LShr, Binary::AShr]).is_some();
            halves.extend(shift_behind(left, &[Binary::Shl]).filter(|_| may_swap));
        }
    }
    let is_half = |_: &Function, inst: &InstData| inst.results().any(|result| halves.contains(&result));
    replace_where(function, is_half, |b, inst| {
        let count = hide(b, inputs, inst.args[1]);
        b.binary(Binary::Shl, inst.args[0], count)
    });
}

/// NVIDIA 580 drops a round trip through `half`, so it must not see where a narrowed value goes.
pub fn hide_narrowed_halves(function: &mut Function, inputs: &mut Inputs) {
    let narrows = |function: &Function, inst: &InstData| {
        inst.op == Op::Cast(Cast::FloatResize)
            && function.type_of(inst.result()) == Type::F16
            && inst.float_rules != FloatRules::Fast
    };
    replace_where(function, narrows, |b, inst| {
        let half = b.cast(Cast::FloatResize, inst.args[0], Type::F16);
        hide(b, inputs, half)
    });
}

/// NVIDIA 580 counts a `char`'s or `short`'s bits with copies of its sign, so it must not see that a value is that narrow.
pub fn hide_narrow_bit_counts(function: &mut Function, inputs: &mut Inputs) {
    let is_narrow = |function: &Function, inst: &InstData| {
        inst.op == Op::Unary(Unary::Popcount) && bounds::max(function, inst.args[0]) <= Type::I16.mask()
    };
    replace_where(function, is_narrow, |b, inst| {
        let word = b.resize(inst.args[0], Type::I32, false);
        let word = hide(b, inputs, word);
        let count = b.unary(Unary::Popcount, word);
        b.resize(count, b.type_of(inst.args[0]), false)
    });
}

/// NVIDIA 580 gets saturating 64-bit addition and subtraction wrong. It finds them in a choice between a sum and
/// the end of the range, and in a maximum that is then subtracted from.
pub fn hide_wide_saturation(function: &mut Function, inputs: &mut Inputs) {
    let is_end = |function: &Function, value| {
        function.type_of(value) == Type::I64 && matches!(function.as_constant(value), Some(0 | u64::MAX))
    };
    let is_sum = |function: &Function, value| {
        function.producer(value).is_some_and(|inst| matches!(inst.op, Op::Binary(Binary::Add | Binary::Sub)))
    };
    let may_saturate = |function: &Function, inst: &InstData| match inst.op {
        Op::Select => {
            inst.args.iter().any(|&arm| is_end(function, arm))
                && inst.args.iter().any(|&arm| is_sum(function, arm))
        }
        op => op == Op::Binary(Binary::UMax) && function.type_of(inst.result()) == Type::I64,
    };
    replace_where(function, may_saturate, |b, inst| {
        let mut args = inst.args.clone();
        let hidden = args.iter().position(|&arg| is_end(b.function(), arg)).unwrap_or(args.len() - 1);
        args[hidden] = hide(b, inputs, args[hidden]);
        b.pure(inst.op, &args, Type::I64)
    });

    // The driver makes such choices of branches too.
    let cfg = Cfg::new(function);
    let mut b = Builder::at(function, Function::ENTRY);
    for &block in cfg.order().iter().filter(|&&block| !cfg.is_cycle_entry(block)) {
        for index in 0..b.function().blocks[block].params.len() {
            if !cfg.sources(b.function(), block, index).any(|source| is_sum(b.function(), source)) {
                continue;
            }
            for &(from, edge) in cfg.incoming(block) {
                let source = b.function().blocks[from].exit.edges[edge].args[index];
                if is_end(b.function(), source) {
                    b.switch_to(from);
                    b.function_mut().blocks[from].exit.edges[edge].args[index] = hide(&mut b, inputs, source);
                }
            }
        }
    }
}

/// NVIDIA moves the pieces of a long load far apart, and then fetches their cache line again for each.
/// So the first lane is made to wait for a lane of every piece.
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

/// Rebuilds the chosen instructions, each of which has one result.
fn replace_where(
    function: &mut Function,
    is_chosen: impl Fn(&Function, &InstData) -> bool,
    mut build: impl FnMut(&mut Editor, &InstData) -> Value,
) {
    if function.instructions().any(|inst| is_chosen(function, inst)) {
        opt::rewrite(function, |b, inst| {
            is_chosen(b.function(), inst).then(|| Values::from_slice(&[build(b, inst)]))
        });
    }
}

fn hide_where(
    function: &mut Function,
    inputs: &mut Inputs,
    is_chosen: impl Fn(&Function, &InstData, usize) -> bool,
) -> bool {
    let is_hidden = |function: &Function, inst: &InstData, index: usize| {
        function.type_of(inst.args[index]).is_float() && is_chosen(function, inst, index)
    };
    let hides_any = |function: &Function, inst: &InstData| {
        (0..inst.args.len()).any(|index| is_hidden(function, inst, index))
    };
    let has_work = function.instructions().any(|inst| hides_any(function, inst));
    has_work
        && opt::rewrite(function, |b, inst| {
            hides_any(b.function(), inst).then(|| {
                let mut args = inst.args.clone();
                for (index, arg) in args.iter_mut().enumerate() {
                    if is_hidden(b.function(), inst, index) {
                        *arg = hide(b, inputs, *arg);
                    }
                }
                let types: Vec<_> = inst.results().map(|result| b.type_of(result)).collect();
                b.effect(inst.op, &args, &types)
            })
        })
}

pub fn hide(b: &mut Editor, inputs: &mut Inputs, value: Value) -> Value {
    let zero = host_zero(b, inputs, b.type_of(value));
    mix(b, value, zero)
}

/// As an integer of the size of `ty`.
fn host_zero(b: &mut Editor, inputs: &mut Inputs, ty: Type) -> Value {
    let zero = inputs.host(b, Parameter::Zero, Type::I32);
    b.resize(zero, ty.as_int(), true)
}

fn mix(b: &mut Editor, value: Value, zero: Value) -> Value {
    let bits = b.bitcast(value, b.type_of(zero));
    let mixed = b.binary(Binary::Xor, bits, zero);
    b.bitcast(mixed, b.type_of(value))
}
