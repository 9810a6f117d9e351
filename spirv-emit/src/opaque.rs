//! Hides operands from constant folding, by mixing them with a zero that comes from the host.

use clport_ir::{Binary, Editor, Function, InstData, Op, Type, Unary, Value, opt};

use crate::Parameter;
use crate::inputs::{Input, Inputs};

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
        is_approximate
            && function.type_of(inst.args[index]).is_float()
            && function.as_constant(inst.args[index]).is_none()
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

/// Hides the operands that `is_chosen` picks by their index. Returns whether there were any.
pub fn hide_where(
    function: &mut Function,
    inputs: &mut Inputs,
    is_chosen: impl Fn(&Function, &InstData, usize) -> bool,
) -> bool {
    let hides_any = |function: &Function, inst: &InstData| {
        (0..inst.args.len()).any(|index| is_chosen(function, inst, index))
    };
    let has_work = function.instructions().any(|inst| hides_any(function, inst));
    has_work
        && opt::rewrite(function, |b, inst| {
            hides_any(b.function(), inst).then(|| {
                let mut args = inst.args.clone();
                for (index, arg) in args.iter_mut().enumerate() {
                    if is_chosen(b.function(), inst, index) {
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
pub fn host_zero(b: &mut Editor, inputs: &mut Inputs, ty: Type) -> Value {
    let zero = inputs.host(b, Parameter::Zero, Type::I32);
    b.resize(zero, ty.as_int(), true)
}

pub fn mix(b: &mut Editor, value: Value, zero: Value) -> Value {
    let bits = b.bitcast(value, b.type_of(zero));
    // A second exclusive or would undo the first.
    if b.function()
        .producer(bits)
        .is_some_and(|inst| inst.op == Op::Binary(Binary::Xor) && inst.args.contains(&zero))
    {
        return value;
    }
    let mixed = b.binary(Binary::Xor, bits, zero);
    b.bitcast(mixed, b.type_of(value))
}
