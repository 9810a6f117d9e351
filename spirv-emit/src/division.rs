//! Integer division, in terms that every driver defines and gets right.
//!
//! No driver divides 64 bits here. NVIDIA 580 can give two such divisions one result, and Mesa goes bit by bit.

use clport_ir::{Binary, Cast, Compare, Editor, Type, Unary, Value, Values};

use crate::legalize::count_bits;

/// `traps` says that an overflow may do worse than give some value.
pub fn divide(b: &mut Editor, op: Binary, x: Value, y: Value, traps: bool) -> Value {
    let is_signed = matches!(op, Binary::SDiv | Binary::SRem);
    // This compiler and the drivers' all drop masks in the belief that a quotient is at most its dividend.
    let is_zero = b.compare_with(Compare::Eq, y, 0);
    let y = one_if(b, is_zero, y);
    let quotient = match (b.type_of(x), is_signed) {
        (Type::I64, true) => signed_long_quotient(b, x, y),
        (Type::I64, false) => long_quotient(b, x, y),
        _ => {
            let may_trap = is_signed && (traps || b.as_constant(y).is_some());
            let y = if may_trap { without_overflow(b, x, y) } else { y };
            // Vulkan's signed remainder is undefined for negative operands.
            if op != Binary::SRem {
                return b.binary(op, x, y);
            }
            let quotient = b.binary(Binary::SDiv, x, y);
            return remainder(b, x, y, quotient);
        }
    };
    if matches!(op, Binary::UDiv | Binary::SDiv) { quotient } else { remainder(b, x, y, quotient) }
}

fn without_overflow(b: &mut Editor, x: Value, y: Value) -> Value {
    let least = b.compare_with(Compare::Eq, x, b.type_of(x).sign_bit());
    let minus_one = b.compare_with(Compare::Eq, y, u64::MAX);
    let overflows = b.binary(Binary::And, least, minus_one);
    one_if(b, overflows, y)
}

fn one_if(b: &mut Editor, condition: Value, otherwise: Value) -> Value {
    let one = b.constant(b.type_of(otherwise), 1);
    b.select(condition, one, otherwise)
}

fn remainder(b: &mut Editor, x: Value, y: Value, quotient: Value) -> Value {
    let multiple = b.binary(Binary::Mul, quotient, y);
    b.binary(Binary::Sub, x, multiple)
}

fn signed_long_quotient(b: &mut Editor, x: Value, y: Value) -> Value {
    let with_sign = |b: &mut Editor, value, sign| {
        let flipped = b.binary(Binary::Xor, value, sign);
        b.binary(Binary::Sub, flipped, sign)
    };
    let [x_sign, y_sign] = [x, y].map(|value| b.binary_with(Binary::AShr, value, 63));
    let (x, y) = (with_sign(b, x, x_sign), with_sign(b, y, y_sign));
    let (magnitude, sign) = (long_quotient(b, x, y), b.binary(Binary::Xor, x_sign, y_sign));
    with_sign(b, magnitude, sign)
}

fn long_quotient(b: &mut Editor, x: Value, y: Value) -> Value {
    if let Some(divisor) = b.as_constant(y).filter(|divisor| *divisor <= 1 << 63) {
        return quotient_by_constant(b, x, divisor);
    }
    // Ids and sizes fit a word.
    let bits = b.binary(Binary::Or, x, y);
    let high = b.extract_bytes(bits, 4, Type::I32);
    let fits = b.compare_with(Compare::Eq, high, 0);
    let in_one_word = |b: &mut Editor| {
        let [x, y] = [x, y].map(|operand| b.resize(operand, Type::I32, false));
        let quotient = b.binary(Binary::UDiv, x, y);
        Values::from_slice(&[b.resize(quotient, Type::I64, false)])
    };
    b.if_else(fits, in_one_word, |b, _| Values::from_slice(&[quotient_by_reciprocal(b, x, y)]))[0]
}

fn quotient_by_reciprocal(b: &mut Editor, x: Value, y: Value) -> Value {
    let inverse = reciprocal(b, y);
    let mut quotient = b.binary(Binary::UMulHi, x, inverse);
    let rest = remainder(b, x, y, quotient);
    let falls_short = b.compare(Compare::ULe, y, rest);
    let less = b.binary(Binary::Sub, rest, y);
    let again = b.compare(Compare::ULe, y, less);
    for step in [falls_short, b.binary(Binary::And, falls_short, again)] {
        let step = b.resize(step, Type::I64, false);
        quotient = b.binary(Binary::Add, quotient, step);
    }
    quotient
}

/// Below 2^64 / `y` by less than 2, so that a quotient from it needs at most two corrections.
fn reciprocal(b: &mut Editor, y: Value) -> Value {
    // The margin covers a conversion that is off by 1 ulp and a division that is off by 2.5.
    const JUST_UNDER_2_63: f32 = (1_u64 << 63) as f32 * (1.0 - 4.0 * f32::EPSILON);
    let zeros = count_bits(b, Unary::Clz, y);
    let normal = b.binary(Binary::Shl, y, zeros);
    let top = b.extract_bytes(normal, 4, Type::I32);
    // The bit is set already, but without this lavapipe 22 can spoil a quotient that does not come this way.
    let top = b.binary_with(Binary::Or, top, Type::I32.sign_bit());
    let operands =
        [b.constant(Type::F32, JUST_UNDER_2_63.to_bits().into()), b.cast(Cast::UToF, top, Type::F32)];
    let guess = b.binary(Binary::FDiv, operands[0], operands[1]);
    let guess = b.cast(Cast::FToU, guess, Type::I32);
    let guess = b.resize(guess, Type::I64, false);
    let (guess, count) = (b.binary_with(Binary::Shl, guess, 32), b.binary_with(Binary::Xor, zeros, 63));
    let (guess, zero) = (b.binary(Binary::LShr, guess, count), b.constant(Type::I64, 0));
    let negated = b.binary(Binary::Sub, zero, y);
    // The guess has 20 bits right, and each of Newton's steps doubles them.
    (0..2).fold(guess, |guess, _| {
        let error = b.binary(Binary::Mul, negated, guess);
        let step = b.binary(Binary::UMulHi, guess, error);
        b.binary(Binary::Add, guess, step)
    })
}

/// This is figure 4.1 of Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
fn quotient_by_constant(b: &mut Editor, x: Value, divisor: u64) -> Value {
    let log = divisor.next_power_of_two().ilog2();
    if divisor.is_power_of_two() {
        return b.binary_with(Binary::LShr, x, log.into());
    }
    let multiplier = (u128::from((1 << log) - divisor) << 64) / u128::from(divisor) + 1;
    let high = b.binary_with(Binary::UMulHi, x, multiplier as u64);
    let rest = b.binary(Binary::Sub, x, high);
    let half_rest = b.binary_with(Binary::LShr, rest, 1);
    let sum = b.binary(Binary::Add, high, half_rest);
    b.binary_with(Binary::LShr, sum, (log - 1).into())
}
