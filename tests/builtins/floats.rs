//! The relational and common functions on floats.

use clport::ir::Scalar;

use crate::harness::{Check, FLOATS, bits, check, integer, run};

fn checks(scalar: Scalar, width: usize) -> Vec<Check> {
    let ty = scalar.ir_type();
    let mask = integer(bits(scalar), true);
    let (truth_type, truth) = if width == 1 { (Scalar::Int, 1) } else { (mask, u64::MAX) };
    let relation = |expression: &str, model: fn(f64, f64) -> bool| {
        check(expression, truth_type, move |[a, b, _]| {
            Some(truth * u64::from(model(ty.float_value(a), ty.float_value(b))))
        })
    };
    let function = |expression: &str, model: fn(f64, f64) -> Option<f64>| {
        check(expression, scalar, move |[a, b, _]| {
            model(ty.float_value(a), ty.float_value(b)).map(|x| ty.float_bits(x))
        })
    };
    let infinity = ty.float_bits(f64::INFINITY);
    vec![
        relation("isequal(a, b)", |a, b| a == b),
        relation("isnotequal(a, b)", |a, b| a != b),
        relation("isgreater(a, b)", |a, b| a > b),
        relation("isgreaterequal(a, b)", |a, b| a >= b),
        relation("isless(a, b)", |a, b| a < b),
        relation("islessequal(a, b)", |a, b| a <= b),
        relation("islessgreater(a, b)", |a, b| a.partial_cmp(&b).is_some_and(|order| order.is_ne())),
        relation("isordered(a, b)", |a, b| a.partial_cmp(&b).is_some()),
        relation("isunordered(a, b)", |a, b| a.partial_cmp(&b).is_none()),
        relation("isnan(a)", |a, _| a.is_nan()),
        relation("isinf(a)", |a, _| a.is_infinite()),
        relation("isfinite(a)", |a, _| a.is_finite()),
        relation("signbit(a)", |a, _| a.is_sign_negative()),
        check("isnormal(a)", truth_type, move |[a, ..]| {
            Some(truth * u64::from(![0, infinity].contains(&(a & infinity))))
        }),
        function("sign(a)", |a, _| {
            Some(if a.is_nan() {
                0.0
            } else if a == 0.0 {
                a
            } else {
                a.signum()
            })
        }),
        function("step(a, b)", |a, b| Some(if b < a { 0.0 } else { 1.0 })),
        function(&format!("clamp(a, ({scalar})1, ({scalar})7)"), |a, _| {
            Some(if a.is_nan() { 1.0 } else { a.clamp(1.0, 7.0) })
        }),
        function("min(a, b)", |a, b| (a != b && (a + b).is_finite()).then(|| a.min(b))),
        function("max(a, b)", |a, b| (a != b && (a + b).is_finite()).then(|| a.max(b))),
        check("bitselect(a, b, c)", scalar, |[a, b, c]| Some(a & !c | b & c)),
        check(format!("select(a, b, as_{mask}#(c))"), scalar, move |[a, b, c]| {
            Some(if c & if width == 1 { u64::MAX } else { ty.sign_bit() } != 0 { b } else { a })
        }),
        check(format!("nan(as_{}#(a))", integer(bits(scalar), false)), scalar, move |_| {
            Some(ty.float_bits(f64::NAN))
        }),
    ]
}

#[test]
fn on_scalars_and_vectors() {
    for (scalar, width) in FLOATS.into_iter().zip([8, 4, 3]) {
        run(scalar, 1, &checks(scalar, 1));
        run(scalar, width, &checks(scalar, width));
    }
}
