//! Formats one `printf` call as C99 does, with OpenCL's vector conversions.
//!
//! Records carry their arguments' types, so a conversion that does not suit its argument still prints its value. One
//! that cannot be parsed, or has no argument, is printed as it was written.

use clport_ir::Type;
use clport_ir::printf::PrintedArgument;
use half::f16;

/// Widths and precisions stop here, so that one call cannot ask for gigabytes.
const MAX_FIELD: usize = 16 << 10;

/// The program's data, which holds every string that a kernel can print, and its address on the device.
#[derive(Clone, Copy)]
pub(super) struct Strings<'a> {
    pub base: u64,
    pub bytes: &'a [u8],
}

impl<'a> Strings<'a> {
    fn at(self, address: u64) -> Option<&'a [u8]> {
        self.bytes
            .get(usize::try_from(address.checked_sub(self.base)?).ok()?..)?
            .split(|&byte| byte == 0)
            .next()
    }
}

#[derive(Default)]
struct Conversion {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
    /// The size that `hh` or `h` narrows an integer to.
    narrowed: Option<u32>,
    letter: u8,
}

/// Appends the text of the call whose first argument is its format.
pub(super) fn format(out: &mut Vec<u8>, call: &[PrintedArgument], strings: Strings) {
    let mut arguments = call.iter();
    let Some(mut rest) = arguments.next().and_then(|format| strings.at(*format.lanes.first()?)) else {
        return;
    };
    while let Some(at) = rest.iter().position(|&byte| byte == b'%') {
        out.extend(&rest[..at]);
        let written = &rest[at..];
        rest = &written[1..];
        match Conversion::parse(&mut rest, &mut arguments) {
            Some(Conversion { letter: b'%', .. }) => out.push(b'%'),
            Some(conversion) if let Some(argument) = arguments.next() => {
                for (lane, &bits) in argument.lanes.iter().enumerate() {
                    out.extend((lane > 0).then_some(b','));
                    conversion.write(out, argument.ty, bits, strings);
                }
            }
            _ => out.extend(&written[..written.len() - rest.len()]),
        }
    }
    out.extend(rest);
}

fn eat(text: &mut &[u8], prefix: &str) -> bool {
    text.strip_prefix(prefix.as_bytes()).map(|rest| *text = rest).is_some()
}

/// Digits, or `*` for the next argument.
fn number<'a>(text: &mut &[u8], arguments: &mut impl Iterator<Item = &'a PrintedArgument>) -> Option<i64> {
    if eat(text, "*") {
        return Some(i64::from(*arguments.next()?.lanes.first()? as i32));
    }
    let digits = text.split_off(..text.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    Some(
        digits
            .iter()
            .fold(0, |number: i64, digit| number.saturating_mul(10).saturating_add(i64::from(digit - b'0'))),
    )
}

impl Conversion {
    /// Reads what follows a `%`.
    fn parse<'a>(
        text: &mut &[u8],
        arguments: &mut impl Iterator<Item = &'a PrintedArgument>,
    ) -> Option<Self> {
        let flags = text.split_off(..text.iter().take_while(|byte| b"-+ #0".contains(byte)).count())?;
        let has = |flag| flags.contains(&flag);
        let width = number(text, arguments)?;
        let precision = if eat(text, ".") { usize::try_from(number(text, arguments)?).ok() } else { None };
        if eat(text, "v") {
            number(text, &mut std::iter::empty())?;
        }
        let lengths = [
            ("hh", Some(1)),
            ("hl", None),
            ("h", Some(2)),
            ("ll", None),
            ("l", None),
            ("z", None),
            ("t", None),
        ];
        Some(Self {
            left: has(b'-') || width < 0,
            zeros: has(b'0'),
            alternate: has(b'#'),
            plus: if has(b'+') {
                "+"
            } else if has(b' ') {
                " "
            } else {
                ""
            },
            width: (width.unsigned_abs() as usize).min(MAX_FIELD),
            precision: precision.map(|precision| precision.min(MAX_FIELD)),
            narrowed: lengths.into_iter().find(|(name, _)| eat(text, name)).and_then(|(_, bytes)| bytes),
            letter: *text.split_off_first().filter(|letter| b"diouxXfFeEgGaAcsp%".contains(letter))?,
        })
    }

    fn write(&self, out: &mut Vec<u8>, ty: Type, bits: u64, strings: Strings) {
        let float = match ty {
            Type::F16 => Some(f16::from_bits(bits as u16).to_f64()),
            Type::F32 => Some(f64::from(f32::from_bits(bits as u32))),
            Type::F64 => Some(f64::from_bits(bits)),
            _ => None,
        };
        let signed = |bytes: u32| (bits << (64 - 8 * bytes)) as i64 >> (64 - 8 * bytes);
        match self.letter {
            b'c' => self.pad(out, "", &[bits as u8], false),
            b's' => {
                let text = strings.at(bits).unwrap_or(b"(null)");
                self.pad(out, "", &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], false);
            }
            b'p' => self.pad(out, "0x", format!("{bits:016x}").as_bytes(), false),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => {
                let bytes = self.narrowed.unwrap_or(8).min(ty.bytes());
                self.integer(out, float.map_or(signed(bytes), |value| value as i64), bytes);
            }
            _ => self.float(out, float.unwrap_or(signed(ty.bytes()) as f64)),
        }
    }

    fn integer(&self, out: &mut Vec<u8>, value: i64, bytes: u32) {
        let unsigned = value as u64 & u64::MAX >> (64 - 8 * bytes);
        let marked = |prefix| if self.alternate && value != 0 { prefix } else { "" };
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (if value < 0 { "-" } else { self.plus }, value.unsigned_abs().to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            _ => ("", unsigned.to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let leading_zero = self.alternate && self.letter == b'o';
        let least = self.precision.unwrap_or(1).max(digits.len() + usize::from(leading_zero));
        self.pad(out, prefix, format!("{digits:0>least$}").as_bytes(), self.precision.is_none());
    }

    fn float(&self, out: &mut Vec<u8>, value: f64) {
        // The sign of a NaN means nothing, and devices differ in it.
        let mut prefix = if value.is_sign_negative() && !value.is_nan() { "-" } else { self.plus }.to_owned();
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6));
        let (mut digits, exponent) = match self.letter.to_ascii_lowercase() {
            _ if !value.is_finite() => (if value.is_nan() { "nan" } else { "inf" }.to_owned(), String::new()),
            b'f' => (format!("{magnitude:.precision$}"), String::new()),
            b'e' => scientific(magnitude, precision),
            b'g' => general(magnitude, precision.max(1), self.alternate),
            _ => {
                prefix += "0x";
                hexadecimal(magnitude, self.precision)
            }
        };
        if self.alternate && value.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        digits += &exponent;
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            digits.make_ascii_uppercase();
        }
        self.pad(out, &prefix, digits.as_bytes(), value.is_finite());
    }

    /// Zeros go between the prefix and the body, where they are allowed.
    fn pad(&self, out: &mut Vec<u8>, prefix: &str, body: &[u8], zeros_allowed: bool) {
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let [before, zeros, after] = match (self.left, self.zeros && zeros_allowed) {
            (true, _) => [0, 0, room],
            (false, true) => [0, room, 0],
            (false, false) => [room, 0, 0],
        };
        let run = std::iter::repeat_n;
        out.extend(run(b' ', before).chain(prefix.bytes()).chain(run(b'0', zeros)));
        out.extend(body.iter().copied().chain(run(b' ', after)));
    }
}

/// The digits and the power of ten of `value`, rounded to `precision` digits after the first.
fn decimal_parts(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

fn scientific(value: f64, precision: usize) -> (String, String) {
    let (digits, exponent) = decimal_parts(value, precision);
    (digits, format!("e{exponent:+03}"))
}

fn general(value: f64, significant: usize, keep_zeros: bool) -> (String, String) {
    let (_, exponent) = decimal_parts(value, significant - 1);
    let (digits, exponent) = match usize::try_from(significant as i32 - 1 - exponent) {
        Ok(decimals) if exponent >= -4 => (format!("{value:.decimals$}"), String::new()),
        _ => scientific(value, significant - 1),
    };
    (if keep_zeros { digits } else { without_trailing_zeros(&digits) }, exponent)
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    let exponent = if value == 0.0 { 0 } else { biased.max(1) as i32 - 1023 };
    let kept = precision.unwrap_or(FRACTION_DIGITS).min(FRACTION_DIGITS);
    let exact = (u64::from(biased > 0) << 52 | fraction) as f64;
    let rounded = (exact / (1u64 << (4 * (FRACTION_DIGITS - kept))) as f64).round_ties_even() as u64;
    let all = format!("{rounded:0width$x}", width = kept + 1);
    let digits = format!("{}.{:0<width$}", &all[..1], &all[1..], width = precision.unwrap_or(0));
    let digits = if precision.unwrap_or(0) == 0 { without_trailing_zeros(&digits) } else { digits };
    (digits, format!("p{exponent:+}"))
}

fn without_trailing_zeros(digits: &str) -> String {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
}

#[cfg(test)]
mod tests {
    use std::ffi::{CStr, CString};

    use super::*;

    fn ours(text: &str, arguments: &[(Type, &[u64])]) -> String {
        let call = [(Type::Ptr, &[64u64][..])].into_iter().chain(arguments.iter().copied());
        let call: Vec<_> = call.map(|(ty, lanes)| PrintedArgument { ty, lanes: lanes.to_vec() }).collect();
        let mut out = Vec::new();
        format(&mut out, &call, Strings { base: 64, bytes: format!("{text}\0word\0").as_bytes() });
        String::from_utf8(out).unwrap()
    }

    macro_rules! c_library {
        ($format:expr, $value:expr) => {{
            let (format, mut text) = (CString::new($format).unwrap(), [0u8; 512]);
            // SAFETY: the format takes one argument of this type, and the length is the buffer's.
            unsafe { libc::snprintf(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), $value) };
            CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().to_owned()
        }};
    }

    fn formats(letters: &'static [&str]) -> impl Iterator<Item = String> {
        let flags = ["", "-", "+", " ", "#", "0", "+0#", "- 0"];
        let sizes = ["", "12", ".0", ".1", "9.3", "24.15"];
        let starts = flags.into_iter().flat_map(move |flags| sizes.map(|size| format!("%{flags}{size}")));
        starts.flat_map(move |start| letters.iter().map(move |letter| format!("{start}{letter}")))
    }

    #[test]
    fn integers_match_the_c_library() {
        for format in formats(&["d", "i", "o", "u", "x", "X", "hhd", "hx"]) {
            for value in [0, 1, -1, 200, 70_000, i32::MIN, i32::MAX] {
                assert_eq!(
                    ours(&format, &[(Type::I32, &[value as u32 as u64])]),
                    c_library!(&*format, value),
                    "{format}"
                );
            }
        }
        assert_eq!(
            ours("%ld %lx", &[(Type::I64, &[1 << 63][..]); 2]),
            "-9223372036854775808 8000000000000000"
        );
    }

    #[test]
    fn floats_match_the_c_library() {
        let values = [
            0.0,
            -0.0,
            0.5,
            1.5,
            2.5,
            -1.0 / 3.0,
            9.9996,
            1e-4,
            1e-5,
            123_456.0,
            1e100,
            5e-324,
            f64::INFINITY,
            f64::NAN,
        ];
        for format in formats(&["f", "F", "e", "E", "g", "G", "a", "A"]) {
            for value in values {
                assert_eq!(
                    ours(&format, &[(Type::F64, &[value.to_bits()])]),
                    c_library!(&*format, value),
                    "{format}"
                );
            }
        }
    }

    #[test]
    fn vectors_repeat_the_conversion_for_each_lane() {
        assert_eq!(ours("%#v3hhx|", &[(Type::I8, &[0xfa, 0, 1])]), "0xfa,0,0x1|");
        assert_eq!(ours("%v2hd", &[(Type::I16, &[0xffff, 7])]), "-1,7");
        assert_eq!(
            ours("%5.1v2hlf", &[(Type::F32, &[1f32, -2.25].map(|x| x.to_bits().into()))]),
            "  1.0, -2.2"
        );
    }

    #[test]
    fn text_and_odd_formats() {
        let arguments: [(Type, &[u64]); 4] =
            [(Type::Ptr, &[82]), (Type::I32, &[65]), (Type::I32, &[3]), (Type::I32, &[7])];
        assert_eq!(ours("%-4.3s|%2c|%*d%%.", &arguments), "wor | A|  7%.");
        assert_eq!(ours("%y %d %", &[]), "%y %d %");
        assert_eq!(ours("%s", &[(Type::Ptr, &[0])]), "(null)");
    }
}
