//! Keeps from each driver the patterns that it compiles wrongly, by hiding an operand.

mod mesa;
mod nvidia_arithmetic;
mod nvidia_bytes;
mod nvidia_choices;
mod nvidia_floats;

use clport_ir::analysis::Cfg;
use clport_ir::{Builder, Driver, FloatRules, Function, InstData, Op, Value, Values};

use crate::inputs::Inputs;
use crate::memory::Memory;
use crate::narrow_integers::widen_narrow_integers;
use crate::opaque::{hide, hide_where};
use crate::variant::Context;

pub use nvidia_floats::widen_float;

pub fn avoid_driver_faults(function: &mut Function, context: &Context, memory: &Memory, inputs: &mut Inputs) {
    // Mesa 22 and NVIDIA 580 both take `c ? 1.0 : -0.0` for the conversion of `c`.
    hide_floats(function, inputs, |number| number == 0.0 && number.is_sign_negative());
    hide_zeros_among_constants(function, inputs);
    if matches!(context.target.driver, Driver::Lavapipe | Driver::Other) {
        mesa::hide_false_identities(function, inputs);
        mesa::hide_short_factors(function, inputs);
    }
    if context.target.driver != Driver::Nvidia {
        mesa::hide_negative_counts(function, inputs);
        mesa::hide_ordered_longs(function, inputs);
    }
    if context.target.driver.may_be_nvidia() {
        nvidia_bytes::hide_byte_swaps(function, inputs);
        nvidia_bytes::hide_narrowed_halves(function, inputs);
        nvidia_bytes::hide_counted_bits(function, inputs);
        nvidia_arithmetic::hide_saturation(function, inputs);
        nvidia_bytes::hide_packed_pieces(function, inputs);
        nvidia_choices::hide_choices(function, memory, inputs);
        nvidia_choices::hide_private_copies(function, memory, inputs);
        nvidia_arithmetic::hide_compared_shifts(function, inputs);
        nvidia_arithmetic::hide_unsigned_factors(function, inputs);
        nvidia_arithmetic::hide_upper_products(function, inputs);
        nvidia_floats::hide_lower_bounds(function, inputs);
        nvidia_floats::hide_bounds_of_magnitudes(function, inputs);
        nvidia_floats::hide_nans(function, inputs);
        nvidia_arithmetic::hide_long_conversions(function, inputs);
    }
}

/// The rest of NVIDIA's faults, which can be avoided only once `function` is legalized.
pub fn avoid_narrow_arithmetic(function: &mut Function, inputs: &mut Inputs) {
    widen_narrow_integers(function);
    // Widening brings more of these to light.
    nvidia_bytes::hide_byte_swaps(function, inputs);
    nvidia_arithmetic::hide_overflowing_products(function, inputs);
    nvidia_arithmetic::hide_signed_sums(function, inputs);
    nvidia_bytes::hide_truncations(function, inputs);
    nvidia_bytes::hide_narrow_masks(function, inputs);
    nvidia_choices::hide_lowest_bits(function, inputs);
}

/// Hides the second operand of the chosen binary operations.
fn hide_right_operands(
    function: &mut Function,
    inputs: &mut Inputs,
    is_chosen: impl Fn(&Function, &InstData) -> bool,
) {
    hide_where(function, inputs, |function, inst, index| index == 1 && is_chosen(function, inst));
}

fn float_constant(function: &Function, value: Value) -> Option<f64> {
    let ty = function.type_of(value);
    function.as_constant(value).filter(|_| ty.is_float()).map(|bits| ty.float_value(bits))
}

fn is_zero(function: &Function, value: Value) -> bool {
    float_constant(function, value) == Some(0.0)
}

/// NVIDIA 580 folds a sign into a choice between constants and then loses the zero's, as in `-(c ? 1.0 : 0.0)`.
/// Mesa 22 gives -0 for `c ? 0.0 : -1.0`.
fn hide_zeros_among_constants(function: &mut Function, inputs: &mut Inputs) {
    let are_constant = |function: &Function, choices: &[Value]| {
        choices.iter().all(|&choice| function.as_constant(choice).is_some())
    };
    if function.constants().any(|value| is_zero(function, value)) {
        hide_where(function, inputs, |function, inst, index| {
            inst.op == Op::Select
                && inst.float_rules != FloatRules::Fast
                && is_zero(function, inst.args[index])
                && are_constant(function, &inst.args[1..])
        });
        hide_arguments(function, inputs, are_constant, is_zero);
    }
}

/// Hides the chosen float constants from all arithmetic and choices.
fn hide_floats(function: &mut Function, inputs: &mut Inputs, is_chosen: fn(f64) -> bool) {
    let is_chosen = |function: &Function, value| float_constant(function, value).is_some_and(is_chosen);
    if function.constants().any(|value| is_chosen(function, value)) {
        hide_where(function, inputs, |function, inst, index| {
            (inst.op.is_pure() || matches!(inst.op, Op::Apply(_))) && is_chosen(function, inst.args[index])
        });
        hide_arguments(function, inputs, |_, _| true, is_chosen);
    }
}

/// Hides the chosen values where they are passed to a block, if `is_at_risk` holds for all that meets them there.
fn hide_arguments(
    function: &mut Function,
    inputs: &mut Inputs,
    is_at_risk: impl Fn(&Function, &[Value]) -> bool,
    is_chosen: impl Fn(&Function, Value) -> bool,
) {
    let cfg = Cfg::new(function);
    let mut b = Builder::at(function, Function::ENTRY);
    for &block in cfg.order().iter().filter(|&&block| !cfg.is_cycle_entry(block)) {
        for index in 0..b.function().blocks[block].params.len() {
            let sources: Values = cfg.sources(b.function(), block, index).collect();
            if !is_at_risk(b.function(), &sources) {
                continue;
            }
            for &(from, edge) in cfg.incoming(block) {
                let source = b.function().blocks[from].exit.edges[edge].args[index];
                if is_chosen(b.function(), source) {
                    b.switch_to(from);
                    b.function_mut().blocks[from].exit.edges[edge].args[index] = hide(&mut b, inputs, source);
                }
            }
        }
    }
}
