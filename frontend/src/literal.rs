//! The values of number, character and string tokens.

use clport_ir::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(u64, Scalar),
    /// Already rounded to its type.
    Float(f64, Scalar),
}

/// Reads a number token. `plain_float` is the type of a float with no suffix.
pub fn number(text: &str, plain_float: Scalar) -> Result<Number, String> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let (whole, rest) = split_digits(digits, radix.max(10));
    let exponent_marks = if radix == 16 { ['p', 'P'] } else { ['e', 'E'] };
    let number = if radix != 2 && (rest.starts_with('.') || rest.starts_with(exponent_marks)) {
        float(digits, radix, plain_float)
    } else {
        let radix = if radix == 10 && whole.starts_with('0') { 8 } else { radix };
        match u64::from_str_radix(whole, radix) {
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                return Err(format!("the integer '{text}' does not fit in 64 bits"));
            }
            value => value.ok().and_then(|value| integer(value, radix, rest)),
        }
    };
    number.ok_or_else(|| format!("'{text}' is not a valid number"))
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count())
}

/// C99 6.4.4.1: the first type that holds the value, of those that the suffix and the radix allow.
fn integer(value: u64, radix: u32, suffix: &str) -> Option<Number> {
    let length = suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U']));
    let unsigned = length.is_some();
    let long = match length.unwrap_or(suffix) {
        "" => false,
        "l" | "L" | "ll" | "LL" => true,
        _ => return None,
    };
    let scalar = match value {
        ..=0x7fff_ffff if !long && !unsigned => Scalar::Int,
        ..=0xffff_ffff if !long && (unsigned || radix != 10) => Scalar::UInt,
        ..=0x7fff_ffff_ffff_ffff if !unsigned => Scalar::Long,
        _ => Scalar::ULong,
    };
    Some(Number::Integer(value, scalar))
}

fn float(digits: &str, radix: u32, plain: Scalar) -> Option<Number> {
    let (digits, scalar) = match digits.as_bytes().last()? {
        b'f' | b'F' => (&digits[..digits.len() - 1], Scalar::Float),
        b'h' | b'H' => (&digits[..digits.len() - 1], Scalar::Half),
        b'l' | b'L' => (&digits[..digits.len() - 1], Scalar::Double),
        _ => (digits, plain),
    };
    let ty = scalar.ir_type();
    let value = match (radix, ty) {
        (16, _) => hexadecimal_float(digits, ty)?,
        // Going through double would round twice.
        (_, Type::F32) => digits.parse::<f32>().ok()?.into(),
        _ => digits.parse().ok()?,
    };
    Some(Number::Float(ty.float_value(ty.float_bits(value)), scalar))
}

/// The value to nearest for a double; for a narrower type, to odd, so that rounding it again is harmless.
fn hexadecimal_float(digits: &str, ty: Type) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let room = if ty == Type::F64 { 60 } else { 48 };
    let mut bits = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if bits >> room == 0 {
            bits = bits << 4 | digit;
        } else {
            bits |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // Drop what a subnormal cannot hold, but for two bits that decide the rounding.
    let excess = (-1076 - exponent).clamp(0, 64);
    if excess > 0 {
        let wide = u128::from(bits);
        bits = (wide >> excess) as u64 | u64::from(wide & ((1 << excess) - 1) != 0);
        exponent = -1076;
    }
    if exponent < -1074 && bits >> (53 + (-1074 - exponent)) == 0 {
        let shift = -1074 - exponent;
        return Some(f64::from_bits((bits + (1 << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift));
    }
    let exponent = exponent.min(2000);
    let power_of_two = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    Some(bits as f64 * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2))
}

/// The bytes between the quotation marks of a string or character token.
pub fn unescape(token: &str) -> Result<Vec<u8>, String> {
    let mut rest = &token.strip_prefix('L').unwrap_or(token)[1..];
    rest = &rest[..rest.len() - 1];
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let (radix, skip, most) = match escape.as_bytes() {
            [b'0'..=b'7', ..] => (8, 0, 3),
            [b'x', ..] => (16, 1, usize::MAX),
            [b'u', ..] => (16, 1, 4),
            [b'U', ..] => (16, 1, 8),
            _ => {
                let mut chars = escape.chars();
                let escaped = chars.next().unwrap_or('\\');
                let meaning = "abefnrtv".find(escaped).map(|at| b"\x07\x08\x1b\x0c\n\r\t\x0b"[at].into());
                bytes.extend(meaning.unwrap_or(escaped).encode_utf8(&mut [0; 4]).as_bytes());
                rest = chars.as_str();
                continue;
            }
        };
        let length = split_digits(&escape[skip..], radix).0.len().min(most);
        let (written, after) = escape.split_at(skip + length);
        let invalid = || format!("the escape sequence '\\{written}' is not valid");
        let code = u32::from_str_radix(&written[skip..], radix).map_err(|_| invalid())?;
        if escape.starts_with(['u', 'U']) {
            bytes.extend(char::from_u32(code).ok_or_else(invalid)?.encode_utf8(&mut [0; 4]).as_bytes());
        } else {
            bytes.push(u8::try_from(code).map_err(|_| invalid())?);
        }
        rest = after;
    }
    bytes.extend(rest.as_bytes());
    Ok(bytes)
}

/// The value of a character token. `char` is signed, and several characters pack as in GCC.
pub fn character(token: &str) -> Result<i32, String> {
    match unescape(token)?[..] {
        [] => Err("a character constant cannot be empty".to_owned()),
        [byte] if !token.starts_with('L') => Ok(i32::from(byte as i8)),
        ref bytes => Ok(bytes.iter().fold(0, |value, &byte| value << 8 | i32::from(byte))),
    }
}

/// `text` as a string token.
pub fn quote(text: &str) -> String {
    let escapes = [
        ("\\", r"\\"),
        ("\"", "\\\""),
        ("\n", r"\n"),
        ("\r", r"\r"),
        ("?", if text.contains("??") { r"\?" } else { "?" }),
    ];
    format!(
        "\"{}\"",
        escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Number {
        number(text, Scalar::Double).unwrap()
    }

    #[test]
    fn integers_take_the_first_type_that_fits() {
        assert_eq!(read("2147483647"), Number::Integer(0x7fff_ffff, Scalar::Int));
        assert_eq!(read("2147483648"), Number::Integer(1 << 31, Scalar::Long));
        assert_eq!(read("0x80000000"), Number::Integer(1 << 31, Scalar::UInt));
        assert_eq!(read("017lu"), Number::Integer(15, Scalar::ULong));
        assert_eq!(read("0xffffffffffffffffLL"), Number::Integer(u64::MAX, Scalar::ULong));
        assert_eq!(read("0b101"), Number::Integer(5, Scalar::Int));
    }

    #[test]
    fn floats_round_once() {
        let double = |value| Number::Float(value, Scalar::Double);
        assert_eq!(read("0x1.fffffffffffffp1023"), double(f64::MAX));
        assert_eq!(read("0x1p-1074"), double(f64::from_bits(1)));
        assert_eq!(read("0x1p-1075"), double(0.0));
        assert_eq!(read("0x1.00000000000000001p-1075"), double(f64::from_bits(1)));
        assert_eq!(read("0x1.8p-1074"), double(f64::from_bits(2)));
        assert_eq!(read("0x1.0000000000001p-1022"), double(f64::from_bits((1 << 52) + 1)));
        assert_eq!(read("0x1p99999"), double(f64::INFINITY));
        assert_eq!(read("09.5"), double(9.5));
        let above_one = Number::Float((1.0 + f32::EPSILON).into(), Scalar::Float);
        assert_eq!(read("0x1.00000100000000000001p0f"), above_one);
        assert_eq!(read("1.00000005960464477539062500001f"), above_one);
    }

    #[test]
    fn malformed_numbers_are_errors() {
        for text in ["09", "1f", "0x", "1e", "1.2.3", "0x1.0", "1uu", "18446744073709551616"] {
            assert!(number(text, Scalar::Double).is_err(), "{text}");
        }
    }
}
