//! GCC's and clang's `__builtin_` functions, in terms of OpenCL's builtins and operators.

use clport_ir::{Numeric, Scalar};

use super::Checker;
use super::call::Arguments;
use crate::diagnostic::Checked;
use crate::operator::Operator;
use crate::source::Loc;
use crate::symbol::sym;
use crate::tree::{ExprKind, Node};
use crate::types::Kind;

impl<'t> Checker<'_, '_, 't> {
    /// A call of `__builtin_` + `stem` on values.
    pub(super) fn gnu_builtin(&mut self, stem: &str, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        // INFINITY and NAN expand to these, so they draw no warning.
        if let Some((value, scalar)) = special_float(stem) {
            let scalar = if self.cx.features.fp64 { scalar } else { Scalar::Float };
            return Ok(self.literal(scalar.ir_type().float_bits(value), scalar, loc));
        }
        self.warn_once(loc, "the __builtin_ functions are a GNU extension");
        match (stem, arguments) {
            ("expect", [value, _]) => self.assignable(value, Scalar::Long.into()),
            ("assume_aligned", [pointer, ..]) => Ok(pointer),
            ("constant_p", [value]) => Ok(self.literal(value.literal().is_some().into(), Scalar::Int, loc)),
            ("assume" | "prefetch" | "unreachable", _) => {
                self.cast(self.literal(0, Scalar::Int, loc), Kind::Void.into(), loc)
            }
            ("memcpy", &[to, from, bytes]) => {
                let length = self.integer_constant(bytes, "the size given to __builtin_memcpy")?;
                let [to, from] = [self.dereference(to, loc)?, self.dereference(from, loc)?];
                let value = self.leading_bytes(from, length as u64)?;
                let target = self.node(ExprKind::Member(to, 0), to.ty.part(value.ty, 0), loc)?;
                self.require_writable(target, loc)?;
                let copy = self.node(ExprKind::Assign(target, value), value.ty, loc)?;
                self.node(ExprKind::Convert(copy), Kind::Void, loc)
            }
            ("bswap16", [value]) => self.swap_bytes(value, Scalar::UShort, loc),
            ("bswap32", [value]) => self.swap_bytes(value, Scalar::UInt, loc),
            ("bswap64", [value]) => self.swap_bytes(value, Scalar::ULong, loc),
            (_, &[value, count]) if let Some((rightward, scalar)) = rotation(stem) => {
                let count = if rightward { self.unary(sym::MINUS, count, loc)? } else { count };
                self.builtin_on("rotate", &[value, count], scalar, loc)
            }
            (_, &[x, y, result]) if let Some(operation) = stem.strip_suffix("_overflow") => {
                self.checked_arithmetic(operation, [x, y], result, loc)
            }
            (_, [value])
                if let name @ ("clz" | "ctz" | "popcount" | "parity") = stem.trim_end_matches('l') =>
            {
                let scalar = if name == stem { Scalar::UInt } else { Scalar::ULong };
                let count =
                    self.builtin_on(if name == "parity" { "popcount" } else { name }, &[value], scalar, loc)?;
                let count = self.convert(count, Scalar::Int)?;
                let mask = self.literal(if name == "parity" { 1 } else { u64::MAX }, Scalar::Int, loc);
                self.binary(Operator::BitAnd, count, mask, loc)
            }
            _ => self.math_builtin(stem, arguments, loc),
        }
    }

    /// `operation` is `add`, `sub` or `mul`, or a typed form such as `usubl`.
    fn checked_arithmetic(
        &mut self,
        operation: &str,
        operands: [Node<'t>; 2],
        result: Node<'t>,
        loc: Loc,
    ) -> Checked<Node<'t>> {
        let name = ["add", "sub", "mul"].into_iter().find(|name| operation.contains(name));
        let target = self.dereference(result, loc)?.ty.for_builtins();
        let is_exact = operands.iter().all(|operand| operand.ty.for_builtins() == target);
        let (Some(name), Some(clport_builtins::Type::Value(Numeric { scalar, lanes: 1 }))) = (name, target)
        else {
            return self.math_builtin(&format!("{operation}_overflow"), &operands, loc);
        };
        // The untyped forms do not convert their operands, so a conversion here could hide an overflow.
        if name == operation && !is_exact {
            return Err(
                self.error(loc, format!("'__builtin_{name}_overflow' needs operands of its result's type"))
            );
        }
        let [x, y] = operands.map(|operand| self.assignable(operand, scalar.into()));
        self.builtin_named(&format!("__{name}_overflow"), &[x?, y?, result], loc)
    }

    /// `__builtin_sqrtf`, `__builtin_fabs` and the like.
    fn math_builtin(&mut self, stem: &str, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        let known = |name: &&str| clport_builtins::is_builtin(name, self.caller);
        match (Some(stem).filter(known), stem.strip_suffix('f').filter(known)) {
            (Some("abs"), _) => {
                let magnitude = self.builtin_on("abs", arguments, Scalar::Int, loc)?;
                self.convert(magnitude, Scalar::Int)
            }
            (Some(name), _) => self.builtin_named(name, arguments, loc),
            (_, Some(name @ ("ldexp" | "frexp" | "modf" | "remquo"))) => {
                self.builtin_named(name, arguments, loc)
            }
            (_, Some(name)) => self.builtin_on(name, arguments, Scalar::Float, loc),
            _ => Err(self.error(loc, format!("'__builtin_{stem}' is not supported with these arguments"))),
        }
    }

    pub fn builtin_named(&mut self, name: &str, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        let name = self.cx.names.intern(name);
        self.builtin(name, arguments, loc)
    }

    /// A builtin whose parameters are all `scalar`s.
    fn builtin_on(
        &mut self,
        name: &str,
        arguments: &[Node<'t>],
        scalar: Scalar,
        loc: Loc,
    ) -> Checked<Node<'t>> {
        let arguments = arguments.iter().map(|argument| self.assignable(argument, scalar.into()));
        let arguments = arguments.collect::<Checked<Arguments>>()?;
        self.builtin_named(name, &arguments, loc)
    }

    fn swap_bytes(&mut self, value: Node<'t>, scalar: Scalar, loc: Loc) -> Checked<Node<'t>> {
        let lanes = scalar.ir_type().bytes() as u8;
        let bytes = self.builtin_on(&format!("as_uchar{lanes}"), &[value], scalar, loc)?;
        let order: Vec<_> = (0..lanes.into()).rev().collect();
        let swapped = self.swizzle(bytes, Numeric { scalar: Scalar::UChar, lanes }, &order, loc)?;
        self.builtin_named(&format!("as_{scalar}"), &[swapped], loc)
    }
}

fn special_float(stem: &str) -> Option<(f64, Scalar)> {
    Some(match stem {
        "inff" | "huge_valf" => (f64::INFINITY, Scalar::Float),
        "inf" | "huge_val" => (f64::INFINITY, Scalar::Double),
        "nanf" => (f64::NAN, Scalar::Float),
        "nan" => (f64::NAN, Scalar::Double),
        _ => return None,
    })
}

/// For `rotateleft32` and its kin, whether it turns right, and its type.
fn rotation(stem: &str) -> Option<(bool, Scalar)> {
    let right = stem.strip_prefix("rotateright");
    let scalar = match right.or(stem.strip_prefix("rotateleft"))? {
        "8" => Scalar::UChar,
        "16" => Scalar::UShort,
        "32" => Scalar::UInt,
        "64" => Scalar::ULong,
        _ => return None,
    };
    Some((right.is_some(), scalar))
}
