//! Integer functions, against arithmetic that does not overflow.

use clport::ir::Scalar;

use crate::harness::{Check, INTEGERS, bits, check, int_value, integer, run, saturate};

fn checks(ty: Scalar, width: usize) -> Vec<Check> {
    let (size, mask) = (bits(ty), ty.ir_type().mask());
    let giving = |result, expression: &str, model: Box<dyn Fn(i128, i128, i128) -> i128>| {
        check(expression, result, move |operands| {
            let [a, b, c] = operands.map(|bits| int_value(ty, bits));
            Some(model(a, b, c) as u64)
        })
    };
    macro_rules! same {
        ($expression:expr, $model:expr) => {
            giving(ty, $expression, Box::new($model))
        };
    }
    let unsigned = integer(size, false);
    let mut checks = vec![
        giving(unsigned, "abs(a)", Box::new(|a, _, _| a.abs())),
        giving(unsigned, "abs_diff(a, b)", Box::new(|a, b, _| (a - b).abs())),
        same!("add_sat(a, b)", move |a, b, _| saturate(ty, a + b)),
        same!("sub_sat(a, b)", move |a, b, _| saturate(ty, a - b)),
        same!("mad_sat(a, b, c)", move |a, b, c| saturate(ty, a.saturating_mul(b).saturating_add(c))),
        same!("hadd(a, b)", |a, b, _| (a + b) >> 1),
        same!("rhadd(a, b)", |a, b, _| (a + b + 1) >> 1),
        same!("min(a, b)", |a, b, _| a.min(b)),
        same!("max(a, b)", |a, b, _| a.max(b)),
        same!("clamp(a, min(b, c), max(b, c))", |a, b, c| a.clamp(b.min(c), b.max(c))),
        same!("mul_hi(a, b)", move |a, b, _| a.wrapping_mul(b) >> size),
        same!("mad_hi(a, b, c)", move |a, b, c| (a.wrapping_mul(b) >> size) + c),
        same!("bitselect(a, b, c)", |a, b, c| a & !c | b & c),
        check("clz(a)", ty, move |[a, ..]| Some((a.leading_zeros() + size - 64).into())),
        check("ctz(a)", ty, move |[a, ..]| Some(a.trailing_zeros().min(size).into())),
        check("popcount(a)", ty, |[a, ..]| Some(a.count_ones().into())),
        check("rotate(a, b)", ty, move |[a, b, _]| {
            let moved = u128::from(a) << (b % u64::from(size));
            Some((moved | moved >> size) as u64 & mask)
        }),
        check("select(a, b, c)", ty, move |[a, b, c]| {
            Some(if c >> if width == 1 { 0 } else { size - 1 } != 0 { b } else { a })
        }),
    ];
    if size < 64 {
        let expression = format!("upsample(a, as_{unsigned}#(b))");
        checks.push(check(expression, integer(2 * size, ty.is_signed_int()), move |[a, b, _]| {
            Some(a << size | b)
        }));
    }
    if size == 32 {
        checks.push(same!("mul24(a >> 8, b >> 8)", |a, b, _| (a >> 8) * (b >> 8)));
        checks.push(same!("mad24(a >> 8, b >> 8, c)", |a, b, c| (a >> 8) * (b >> 8) + c));
    }
    checks
}

#[test]
fn on_scalars() {
    for ty in INTEGERS {
        run(ty, 1, &checks(ty, 1));
    }
}

#[test]
fn on_vectors() {
    for (ty, width) in INTEGERS.into_iter().zip([16, 3, 8, 2, 4, 3, 2, 4]) {
        run(ty, width, &checks(ty, width));
    }
}
