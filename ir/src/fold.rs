//! Evaluates operations on constants.

use crate::{Binary, Cast, Compare, Op, Type, Unary};

/// The bits of `op` applied to `args`, the first of type `from`, giving type `to`.
///
/// `None` where a device might answer otherwise: its approximate instructions, and `f32` denormals.
pub fn fold(op: Op, args: &[u64], from: Type, to: Type) -> Option<u64> {
    let bits = match op {
        Op::Unary(op) => unary(op, args[0], from)?,
        Op::Binary(op) if from.is_float() => float_binary(op, args[0], args[1], from)?,
        Op::Binary(op) => int_binary(op, args[0], args[1], from),
        Op::Compare(op) => compare(op, args[0], args[1], from)?.into(),
        Op::Cast(op) => cast(op, args[0], from, to)?,
        Op::Select => args[if args[0] != 0 { 1 } else { 2 }],
        Op::PtrAdd => args[0].wrapping_add(args[1]),
        _ => return None,
    };
    Some(bits & to.mask())
}

fn may_flush(bits: u64, ty: Type) -> bool {
    ty == Type::F32 && f32::from_bits(bits as u32).is_subnormal()
}

fn read(bits: u64, ty: Type) -> Option<f64> {
    (!may_flush(bits, ty)).then(|| ty.float_value(bits))
}

/// Rounding a sum, product or quotient to `f64` first does not change its rounding to a narrower type.
fn write(value: f64, ty: Type) -> Option<u64> {
    Some(ty.float_bits(value)).filter(|&bits| !may_flush(bits, ty))
}

fn unary(op: Unary, x: u64, ty: Type) -> Option<u64> {
    let rounded = |round: fn(f64) -> f64| write(round(read(x, ty)?), ty);
    match op {
        Unary::Not => Some(!x),
        Unary::Rarely => Some(x),
        Unary::Clz => Some((x.leading_zeros() - (64 - ty.bits())).into()),
        Unary::Popcount => Some(x.count_ones().into()),
        Unary::FNeg => Some(x ^ ty.sign_bit()),
        Unary::FAbs => Some(x & !ty.sign_bit()),
        Unary::Floor => rounded(f64::floor),
        Unary::Ceil => rounded(f64::ceil),
        Unary::RoundToZero => rounded(f64::trunc),
        Unary::RoundToEven => rounded(f64::round_ties_even),
        Unary::Sqrt | Unary::Rsqrt | Unary::Exp2 | Unary::Log2 | Unary::Sin | Unary::Cos => None,
    }
}

fn int_binary(op: Binary, x: u64, y: u64, ty: Type) -> u64 {
    // As on a device, a divisor that would trap counts as 1.
    let (signed_x, signed_y) = (ty.signed(x), ty.signed(y));
    let signed_divisor = if y == 0 { 1 } else { signed_y };
    let count = y as u32 % ty.bits();
    match op {
        Binary::Add => x.wrapping_add(y),
        Binary::Sub => x.wrapping_sub(y),
        Binary::Mul => x.wrapping_mul(y),
        Binary::UMulHi => ((u128::from(x) * u128::from(y)) >> ty.bits()) as u64,
        Binary::SMulHi => ((i128::from(signed_x) * i128::from(signed_y)) >> ty.bits()) as u64,
        Binary::UDiv => x / y.max(1),
        Binary::URem => x % y.max(1),
        Binary::SDiv => signed_x.wrapping_div(signed_divisor) as u64,
        Binary::SRem => signed_x.wrapping_rem(signed_divisor) as u64,
        Binary::And => x & y,
        Binary::Or => x | y,
        Binary::Xor => x ^ y,
        Binary::Shl => x << count,
        Binary::LShr => x >> count,
        Binary::AShr => (signed_x >> count) as u64,
        Binary::UMin => x.min(y),
        Binary::UMax => x.max(y),
        Binary::SMin => signed_x.min(signed_y) as u64,
        Binary::SMax => signed_x.max(signed_y) as u64,
        _ => unreachable!("{op} on {ty}"),
    }
}

fn float_binary(op: Binary, x: u64, y: u64, ty: Type) -> Option<u64> {
    let (x, y) = (read(x, ty)?, read(y, ty)?);
    let result = match op {
        Binary::FAdd => x + y,
        Binary::FSub => x - y,
        Binary::FMul => x * y,
        Binary::FDiv => x / y,
        Binary::FMin if x != y => x.min(y),
        Binary::FMax if x != y => x.max(y),
        _ => return None,
    };
    write(result, ty)
}

fn compare(op: Compare, x: u64, y: u64, ty: Type) -> Option<bool> {
    Some(match op {
        Compare::Eq => x == y,
        Compare::Ne => x != y,
        Compare::ULt => x < y,
        Compare::ULe => x <= y,
        Compare::SLt => ty.signed(x) < ty.signed(y),
        Compare::SLe => ty.signed(x) <= ty.signed(y),
        Compare::FEq => read(x, ty)? == read(y, ty)?,
        Compare::FNe => read(x, ty)? != read(y, ty)?,
        Compare::FLt => read(x, ty)? < read(y, ty)?,
        Compare::FLe => read(x, ty)? <= read(y, ty)?,
    })
}

fn cast(op: Cast, x: u64, from: Type, to: Type) -> Option<u64> {
    let from_integer = |value: i128| match to {
        Type::F32 => (value as f32).to_bits().into(),
        // An integer that `f64` rounds is far past the largest half.
        _ => to.float_bits(value as f64),
    };
    let to_integer = |least: i128, most: i128| Some((read(x, from)? as i128).clamp(least, most) as u64);
    let half_range = i128::from(to.sign_bit());
    match op {
        Cast::Trunc | Cast::ZExt | Cast::Bitcast => Some(x),
        Cast::SExt => Some(from.signed(x) as u64),
        Cast::FloatResize => write(read(x, from)?, to),
        Cast::HalfBitsToFloat => write(Type::F16.float_value(x), to),
        Cast::SToF => Some(from_integer(from.signed(x).into())),
        Cast::UToF => Some(from_integer(x.into())),
        Cast::FToS => to_integer(-half_range, half_range - 1),
        Cast::FToU => to_integer(0, 2 * half_range - 1),
    }
}
