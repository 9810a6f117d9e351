//! OpenCL's scalars as text and as NumPy's types.

use anyhow::{Context, Result, ensure};
use bytemuck::pod_read_unaligned;
use clport::ir::{Numeric, Scalar};
use half::f16;

/// NumPy's code and name for a scalar type.
pub fn numpy_type(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::Char => ("|i1", "int8"),
        Scalar::UChar => ("|u1", "uint8"),
        Scalar::Short => ("<i2", "int16"),
        Scalar::UShort => ("<u2", "uint16"),
        Scalar::Int => ("<i4", "int32"),
        Scalar::UInt => ("<u4", "uint32"),
        Scalar::Long => ("<i8", "int64"),
        Scalar::ULong => ("<u8", "uint64"),
        Scalar::Half => ("<f2", "float16"),
        Scalar::Float => ("<f4", "float32"),
        Scalar::Double => ("<f8", "float64"),
    }
}

pub fn size_of(scalar: Scalar) -> usize {
    scalar.ir_type().bytes() as usize
}

/// The bytes of a value given as its lanes with commas between, or as one number for every lane.
pub fn parse_vector(numeric: Numeric, text: &str) -> Result<Vec<u8>> {
    let lanes = text.split(',').map(|lane| parse(numeric.scalar, lane.trim())).collect::<Result<Vec<_>>>()?;
    let (given, wanted) = (lanes.len(), usize::from(numeric.lanes));
    ensure!(given == 1 || given == wanted, "'{text}' is {given} numbers, and the type holds {wanted}");
    let mut bytes = lanes.concat().repeat(wanted / given);
    bytes.resize(numeric.bytes() as usize, 0);
    Ok(bytes)
}

fn parse(scalar: Scalar, text: &str) -> Result<Vec<u8>> {
    let is_spelled_out = !text.contains(|c: char| c.is_ascii_digit());
    let digits = if is_spelled_out { text } else { text.strip_suffix(['f', 'F']).unwrap_or(text) };
    let float = match scalar {
        Scalar::Half => digits.parse().map(f16::from_f64).map(|x| (x.is_finite(), x.to_le_bytes().into())),
        Scalar::Float => digits.parse().map(|x: f32| (x.is_finite(), x.to_le_bytes().into())),
        Scalar::Double => digits.parse().map(|x: f64| (x.is_finite(), x.to_le_bytes().into())),
        _ => return parse_integer(scalar, text),
    };
    let (is_finite, bytes) = float.ok().with_context(|| format!("'{text}' is not a number"))?;
    ensure!(is_finite || is_spelled_out, "{text} is out of range for {scalar}");
    Ok(bytes)
}

fn parse_integer(scalar: Scalar, text: &str) -> Result<Vec<u8>> {
    let value = match text.split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => i128::from_str_radix(&format!("{sign}{digits}"), 16),
        _ => text.parse(),
    };
    let value = value.ok().with_context(|| format!("'{text}' is not a whole number"))?;
    let count = 1_i128 << (8 * size_of(scalar));
    let least = if scalar.is_signed_int() { -count / 2 } else { 0 };
    ensure!((least..least + count).contains(&value), "{text} is out of range for {scalar}");
    Ok(value.to_le_bytes()[..size_of(scalar)].into())
}

/// The shortest text that reads back as the scalar in `bytes`.
pub fn format(scalar: Scalar, bytes: &[u8]) -> String {
    match scalar {
        Scalar::Half => format!("{:?}", pod_read_unaligned::<f16>(bytes)),
        Scalar::Float => format!("{:?}", pod_read_unaligned::<f32>(bytes)),
        Scalar::Double => format!("{:?}", pod_read_unaligned::<f64>(bytes)),
        _ => {
            let is_negative = scalar.is_signed_int() && bytes.last().is_some_and(|top| *top >= 0x80);
            bytes
                .iter()
                .rfold(-i128::from(is_negative), |value, &byte| value << 8 | i128::from(byte))
                .to_string()
        }
    }
}
