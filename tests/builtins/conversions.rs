//! Every conversion, with every rounding mode and with saturation.

use std::cmp::Ordering;

use clport::ir::Scalar::{self, Double, Float, Half, Int, UChar, ULong};

use crate::harness::{Check, FLOATS, INTEGERS, check, int_value, run, saturate};

const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

fn to_integer(from: Scalar, to: Scalar, saturated: bool, rounding: &str, bits: u64) -> Option<u64> {
    if !from.ir_type().is_float() {
        let value = int_value(from, bits);
        return Some(if saturated { saturate(to, value) } else { value } as u64);
    }
    let value = from.ir_type().float_value(bits);
    let whole = match rounding {
        "_rte" => value.round_ties_even(),
        "_rtp" => value.ceil(),
        "_rtn" => value.floor(),
        _ => value.trunc(),
    };
    let result = saturate(to, whole as i128);
    (saturated || !value.is_nan() && result == whole as i128).then_some(result as u64)
}

fn to_float(from: Scalar, to: Scalar, rounding: &str, bits: u64) -> u64 {
    let (source, target) = (from.ir_type(), to.ir_type());
    let (nearest, overshoot) = if source.is_float() {
        let value = source.float_value(bits);
        let nearest = target.float_bits(value);
        (nearest, target.float_value(nearest).abs().partial_cmp(&value.abs()))
    } else {
        let value = int_value(from, bits);
        let nearest = target.float_bits(if to == Float { (value as f32).into() } else { value as f64 });
        (nearest, Some((target.float_value(nearest).abs() as i128).cmp(&value.abs())))
    };
    let away = rounding == if nearest & target.sign_bit() == 0 { "_rtp" } else { "_rtn" };
    match overshoot {
        _ if matches!(rounding, "" | "_rte") => nearest,
        Some(Ordering::Less) if away => nearest + 1,
        Some(Ordering::Greater) if !away => nearest - 1,
        _ => nearest,
    }
}

fn checks(from: Scalar, targets: impl IntoIterator<Item = Scalar>) -> Vec<Check> {
    let mut checks = Vec::new();
    for (to, rounding) in targets.into_iter().flat_map(|to| ROUNDINGS.map(|rounding| (to, rounding))) {
        if to.ir_type().is_float() {
            let model = move |[a, _, _]: [u64; 3]| Some(to_float(from, to, rounding, a));
            checks.push(check(format!("convert_{to}#{rounding}(a)"), to, model));
            continue;
        }
        for sat in ["", "_sat"] {
            let model = move |[a, _, _]: [u64; 3]| to_integer(from, to, !sat.is_empty(), rounding, a);
            checks.push(check(format!("convert_{to}#{sat}{rounding}(a)"), to, model));
        }
    }
    checks
}

#[test]
fn between_all_scalars() {
    let all = || INTEGERS.into_iter().chain(FLOATS);
    for from in all() {
        run(from, 1, &checks(from, all()));
    }
}

#[test]
fn between_vectors() {
    for (from, to, width) in [(Float, UChar, 4), (ULong, Float, 3), (Double, Half, 2), (Half, Int, 8)] {
        run(from, width, &checks(from, [to]));
    }
}

#[test]
fn there_and_back() {
    for (wide, narrow) in [(Float, Half), (Double, Float)] {
        let model =
            move |[a, _, _]: [u64; 3]| Some(to_float(narrow, wide, "", to_float(wide, narrow, "", a)));
        run(wide, 1, &[check(format!("convert_{wide}(convert_{narrow}(a))"), wide, model)]);
        run(wide, 1, &[check(format!("({wide})({narrow})a"), wide, model)]);
    }
}

#[test]
fn through_halves_in_memory() {
    for (from, width, aligned) in
        [(Float, 1, ""), (Double, 1, ""), (Float, 3, "a"), (Double, 3, ""), (Float, 8, "")]
    {
        let round_trip = |rounding: &'static str| {
            let expression = format!(
                "(vstore{aligned}_half#{rounding}(a, 1, (half *)&scratch), \
                 vload{aligned}_half#(1, (half *)&scratch))"
            );
            check(expression, Float, move |[a, _, _]| {
                Some(to_float(Half, Float, "", to_float(from, Half, rounding, a)))
            })
        };
        run(from, width, &ROUNDINGS.map(round_trip));
    }
}
