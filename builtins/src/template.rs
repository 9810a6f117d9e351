//! Turns a routine of the library into plain OpenCL C for particular types.
//!
//! Beside the generic types of [`crate::signature`], which may also follow `as_` and `convert_`,
//! a routine can use these. Any element can stand where `T` does.
//!
//! | | |
//! |---|---|
//! | `N`, `M` | the widths, as numbers |
//! | `VECTOR` | whether the call is on vectors, in a routine of the form `Masks` |
//! | `AS`, `SHARED`, `AS2` | the spaces of the first and of the second pointer argument |
//! | `AS_IS_LOCAL` | whether the first is `local` |
//! | `IMAGE` | the type of the image argument; [`crate::image`] has more about it |
//! | `SATURATE`, `ROUNDING` | a name's suffixes; the latter is `RTE`, `RTZ`, `RTP` or `RTN` |
//! | `OPERATION` | at the end of a word: the `add`, `min` and so on that the call's name ends in |
//! | `uint scope = 2` | a parameter that a call may leave out |
//! | `T_BITS`, `T_SIGNED`, `T_SIGN` | the size; whether it is a signed integer; its top bit, as a `U` |
//! | `T_MIN`, `T_MAX` | as in C, so a float's `T_MIN` is its least normal value |
//! | `T_FRACTION`, `T_BIAS`, `T_INFINITY`, `T_NAN` | of a float: its stored digits, and so on |
//! | `0.5` | a float literal without a suffix is a `Real` |
//! | `const float NAME = ...;` | a constant of the library; a `float` or `double` one is for when `Real` is that |
//! | `FUSED_FMA` and so on | a [`Property`] in capitals; without its last word, that of `T` |
//! | `FLT_MAX` and so on | the predefined constants |
//! | `EACH_N(e)`, `EACH_M(e)` | `e` for each lane, with commas between |
//! | `LANE`, `v.LANE` | inside those: the lane's number, and that lane of `v` |
//! | `NOINLINE` | the attribute, for rare paths and large routines |

use std::borrow::Cow;
use std::fmt::Write;

use clport_ir::{Property, Scalar, Space};

use crate::signature::{Bindings, Element, Shape};
use crate::spelling::ROUNDINGS;
use crate::types::{Type, bits, integer, is_float};
use crate::{constants, image, library};

pub(crate) fn instantiate(template: &str, bindings: &Bindings) -> String {
    let mut source = String::with_capacity(2 * template.len());
    expand(template, bindings, (0, 1), &mut source);
    source
}

/// A routine with this many parameters, whose others have become variables with their default values.
pub(crate) fn with_arity(routine: &str, arity: usize) -> Cow<'_, str> {
    let (head, body) = routine.split_once(") {").expect("a routine has a body");
    let Some((start, params)) = head.split_once('(').filter(|_| head.contains('=')) else {
        return routine.into();
    };
    let params: Vec<_> = params.split(',').collect();
    let given: Vec<_> = params[..arity].iter().filter_map(|param| param.split('=').next()).collect();
    let defaults: String = params[arity..].iter().flat_map(|param| [param, ";"]).collect();
    format!("{start}({}) {{{defaults}{body}", given.join(",")).into()
}

/// `lane` is the current lane and the number of lanes.
fn expand(mut rest: &str, bindings: &Bindings, lane: (u8, u8), out: &mut String) {
    while let Some(start) = rest.find(is_word_character) {
        out.push_str(&rest[..start]);
        let word;
        (word, rest) = rest[start..].split_at(token_length(&rest[start..]));
        match word {
            "EACH_N" | "EACH_M" => {
                let lanes = if word == "EACH_N" { bindings.lanes } else { bindings.last_lanes };
                let end = closing_parenthesis(rest);
                for index in 0..lanes {
                    out.push_str(if index > 0 { ", " } else { "" });
                    expand(&rest[1..end], bindings, (index, lanes), out);
                }
                rest = &rest[end + 1..];
            }
            "LANE" if out.ends_with('.') && lane.1 == 1 => drop(out.pop()),
            "LANE" if out.ends_with('.') => drop(write!(out, "s{:x}", lane.0)),
            "LANE" => drop(write!(out, "{}", lane.0)),
            _ => out.push_str(replacement(word, bindings).as_deref().unwrap_or(word)),
        }
    }
    out.push_str(rest);
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The length of the word or number at the start. Float literals here have no decimal exponent.
fn token_length(text: &str) -> usize {
    let number = text.starts_with(|c: char| c.is_ascii_digit());
    let continues = |&(at, c): &(usize, char)| {
        is_word_character(c) || number && (c == '.' || matches!(c, '+' | '-') && text[..at].ends_with('p'))
    };
    text.char_indices().take_while(continues).count()
}

fn closing_parenthesis(text: &str) -> usize {
    let mut depth = 0;
    let closes = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    text.find(closes).expect("the library's parentheses are balanced")
}

fn replacement(word: &str, bindings: &Bindings) -> Option<String> {
    let real = Element::Real.bind(bindings);
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        let unsuffixed_float = word.contains(['.', 'p']) && !word.ends_with('f');
        return (unsuffixed_float && real == Scalar::Float).then(|| format!("{word}f"));
    }
    if !word.contains(|c: char| c.is_ascii_uppercase()) {
        return constants::enumerator(word).map(str::to_owned);
    }
    if let Some(start) = word.strip_suffix("OPERATION") {
        return Some(format!("{start}{}", bindings.operation));
    }
    let spelled = |word| Shape::parse(word).map(|shape| Type::Value(shape.bind(bindings)).to_string());
    Some(match word {
        "N" => bindings.lanes.to_string(),
        "M" => bindings.last_lanes.to_string(),
        "VECTOR" => u8::from(bindings.vector).to_string(),
        "AS" | "SHARED" => format!("__{}", bindings.spaces[0]),
        "AS2" => format!("__{}", bindings.spaces[1]),
        "AS_IS_LOCAL" => u8::from(bindings.spaces[0] == Space::Local).to_string(),
        "IMAGE" => bindings.image?.to_string(),
        "SATURATE" => u8::from(bindings.saturate).to_string(),
        "ROUNDING" => bindings.rounding.to_string(),
        "RTE" | "RTZ" | "RTP" | "RTN" => {
            ROUNDINGS.iter().position(|suffix| suffix[1..].eq_ignore_ascii_case(word))?.to_string()
        }
        "NOINLINE" => "__attribute__((noinline))".to_owned(),
        _ => spelled(word)
            .or_else(|| match word.split_once('_')? {
                (verb @ ("as" | "convert"), ty) => Some(format!("{verb}_{}", spelled(ty)?)),
                (element, name) => fact_about(Element::parse(element)?.bind(bindings), name),
            })
            .or_else(|| {
                library::constant(word, real).map(|value| format!("({})", instantiate(value, bindings)))
            })
            .or_else(|| image::placeholder(word, bindings))
            .or_else(|| constants::constant(word).map(str::to_owned))
            .or_else(|| property(word, bindings.scalar))?,
    })
}

fn property(word: &str, scalar: Scalar) -> Option<String> {
    let name = word.to_ascii_lowercase();
    let property: Property = name.parse().or_else(|_| format!("{name}_{scalar}").parse()).ok()?;
    Some(format!("__{property}()"))
}

fn fact_about(scalar: Scalar, name: &str) -> Option<String> {
    let (size, ty) = (bits(scalar), scalar.ir_type());
    let unsigned = |value: u64| format!("(({}){value:#x})", integer(size, false));
    let with_bits = |value: u64| {
        if is_float(scalar) {
            format!("as_{scalar}({})", unsigned(value))
        } else {
            format!("(({scalar}){value:#x})")
        }
    };
    let infinity = ty.float_bits(f64::INFINITY);
    let fraction = infinity.trailing_zeros();
    let least_integer = if scalar.is_signed_int() { ty.sign_bit() } else { 0 };
    Some(match name {
        "BITS" => size.to_string(),
        "SIGNED" => u8::from(scalar.is_signed_int()).to_string(),
        "SIGN" => unsigned(ty.sign_bit()),
        "MIN" if is_float(scalar) => with_bits(1 << fraction),
        "MAX" if is_float(scalar) => with_bits(infinity - 1),
        "MIN" => with_bits(least_integer),
        "MAX" => with_bits(ty.mask() - least_integer),
        "FRACTION" => fraction.to_string(),
        "BIAS" => (infinity >> (fraction + 1)).to_string(),
        "INFINITY" => with_bits(infinity),
        "NAN" => with_bits(infinity | 1 << (fraction - 1)),
        _ => return None,
    })
}
