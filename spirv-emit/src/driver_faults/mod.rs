//! Keeps from each driver the patterns that it compiles wrongly, by hiding an operand.

mod mesa;
mod nvidia_arithmetic;
mod nvidia_bytes;
mod nvidia_choices;

use clport_ir::{Driver, Function, InstData};

use crate::inputs::Inputs;
use crate::memory::Memory;
use crate::narrow_integers::widen_narrow_integers;
use crate::opaque::hide_where;
use crate::variant::Context;

pub fn avoid_driver_faults(function: &mut Function, context: &Context, memory: &Memory, inputs: &mut Inputs) {
    if matches!(context.target.driver, Driver::Lavapipe | Driver::Other) {
        mesa::hide_false_identities(function, inputs);
    }
    if context.target.driver != Driver::Nvidia {
        mesa::hide_negative_counts(function, inputs);
    }
    if context.may_run_on_nvidia() {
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
        nvidia_arithmetic::hide_long_conversions(function, inputs);
    }
}

/// The rest of NVIDIA's faults, which can be avoided only once `function` is legalized.
pub fn avoid_narrow_arithmetic(function: &mut Function, inputs: &mut Inputs) {
    widen_narrow_integers(function);
    // Widening brings more of these to light.
    nvidia_bytes::hide_byte_swaps(function, inputs);
    nvidia_arithmetic::hide_dividends(function, inputs);
    nvidia_bytes::hide_truncations(function, inputs);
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
