//! Numbers of high precision, and the formats that they are rounded to.

use rug::{Assign, Float};

/// Enough for normal equations whose condition is the square of a monomial basis's.
const WORKING_BITS: u32 = 320;

pub fn big<T>(value: T) -> Float
where
    Float: Assign<T>,
{
    Float::with_val(WORKING_BITS, value)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    /// The unsigned integer of the same size.
    pub word: &'static str,
    pub bits: u32,
    pub digits: u32,
}

impl Format {
    pub const FLOAT: Self = Self { name: "float", word: "uint", bits: 32, digits: 24 };
    pub const DOUBLE: Self = Self { name: "double", word: "ulong", bits: 64, digits: 53 };

    pub fn exponent_bits(self) -> u32 {
        self.bits - self.digits
    }

    /// A hexadecimal literal for a normal value that has no more than this format's digits.
    pub fn literal(self, value: &Float) -> String {
        let bits = value.to_f64().to_bits();
        let sign = if value.is_sign_negative() { "-" } else { "" };
        let fraction = format!("{:013x}", bits & ((1 << 52) - 1));
        let exponent = (bits >> 52 & 0x7ff) as i32 - 1023;
        format!("{sign}0x1.{:0<1}p{exponent}", fraction.trim_end_matches('0'))
    }
}
