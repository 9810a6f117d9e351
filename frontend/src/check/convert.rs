//! Conversions: from an object to its value, on assignment, and by cast.

use clport_ir::{Numeric, Scalar, Space};

use super::{Binding, Checker};
use crate::diagnostic::Checked;
use crate::source::Loc;
use crate::tree::{Expr, ExprKind, Node};
use crate::types::{Kind, Type, is_float, promoted};

/// What a value undergoes on assignment to some type, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    Promotion,
    Conversion,
    Splat,
    /// Invalid by the letter, for this reason, but clear in meaning.
    Lenient(&'static str),
}

/// Whether a pointer into `from` converts to one into `to` without a cast.
pub fn space_converts(from: Space, to: Space) -> bool {
    from == to || to == Space::Generic && from != Space::Constant
}

pub fn is_null(value: Node) -> bool {
    let is_void_pointer = value.ty.pointee().is_some_and(|pointee| pointee.kind == Kind::Void);
    value.literal() == Some(0) && (value.ty.is_integer() || is_void_pointer)
}

fn is_handle(ty: Type) -> bool {
    matches!(ty.kind, Kind::Pointer(_) | Kind::Image(..))
}

/// Whether two vectors differ in sign alone, so that converting and reinterpreting are the same.
pub fn differ_in_sign(a: Numeric, b: Numeric) -> bool {
    a.lanes == b.lanes && a.scalar.ir_type() == b.scalar.ir_type()
}

pub fn fit<'t>(value: Node<'t>, to: Type<'t>) -> Option<Fit> {
    let from = value.ty;
    Some(match (from.kind, to.kind) {
        (Kind::Void, _) => return None,
        (a, b) if a == b => Fit::Exact,
        (_, Kind::Bool) if from.is_scalar() => Fit::Conversion,
        (_, Kind::Numeric(to)) if let Some(from) = from.arithmetic() => match (from.lanes, to.lanes) {
            (1, 1) if promoted(from) == to || (from.scalar, to.scalar) == (Scalar::Float, Scalar::Double) => {
                Fit::Promotion
            }
            (1, 1) => Fit::Conversion,
            (1, _) => Fit::Splat,
            _ if differ_in_sign(from, to) => Fit::Lenient("changes the sign of a vector's elements"),
            _ => return None,
        },
        (_, Kind::Pointer(_) | Kind::Event) if is_null(value) => Fit::Conversion,
        (Kind::Pointer(from), Kind::Pointer(to)) => pointer_fit(*from, *to)?,
        (_, Kind::Sampler) if from.is_integer() => Fit::Conversion,
        (_, Kind::Pointer(_)) if from.is_integer() => Fit::Lenient("makes a pointer from an integer"),
        (Kind::Pointer(_), _) if to.is_integer() => Fit::Lenient("makes an integer from a pointer"),
        _ => return None,
    })
}

fn pointer_fit<'t>(from: Type<'t>, to: Type<'t>) -> Option<Fit> {
    if !space_converts(from.space(), to.space()) {
        return None;
    }
    let (had, has) = (from.qualifiers, to.qualifiers);
    let loses_const = had.is_const && !has.is_const && to.space() != Space::Constant;
    Some(if from.kind != to.kind && from.kind != Kind::Void && to.kind != Kind::Void {
        Fit::Lenient("mixes pointer types")
    } else if loses_const || had.is_volatile && !has.is_volatile {
        Fit::Lenient("discards a qualifier")
    } else if from.kind == to.kind && had.space == has.space {
        Fit::Promotion
    } else {
        Fit::Conversion
    })
}

impl<'t> Checker<'_, '_, 't> {
    /// The value of an expression: an array's address, or what another object holds.
    #[inline]
    pub fn value(&mut self, expr: Node<'t>) -> Checked<Node<'t>> {
        if expr.is_object() { self.load(expr) } else { Ok(expr) }
    }

    fn load(&mut self, object: Node<'t>) -> Checked<Node<'t>> {
        let Expr { ty, loc, .. } = *object;
        if let Kind::Array(array) = ty.kind {
            let pointer = self.pointer_to(ty.part(array.element, array.element.bytes()));
            return self.node(ExprKind::AddressOf(object), pointer, loc);
        }
        if !ty.is_complete() {
            return Err(self.error(loc, format!("cannot read an object of the incomplete type '{ty}'")));
        }
        self.require_support(ty, loc)?;
        let load = Expr { kind: ExprKind::Load(object), ty: ty.unqualified(), ..*object };
        let known = match object.kind {
            ExprKind::Local(local) if ty.qualifiers.is_const => match self.lookup(local.name) {
                Binding::Local(bound, value) if bound.index == local.index => value.and_then(Expr::literal),
                _ => None,
            },
            ExprKind::Global(_) => self.folded(&load).and_then(Expr::literal),
            _ => None,
        };
        self.node(known.map_or(load.kind, ExprKind::Literal), load.ty, loc)
    }

    /// Converts a value, which the caller knows to be possible.
    #[inline]
    pub(super) fn convert(&mut self, value: Node<'t>, to: impl Into<Type<'t>>) -> Checked<Node<'t>> {
        let to = to.into().unqualified();
        match value.kind {
            _ if value.ty.kind == to.kind => Ok(value),
            ExprKind::Convert(truth) if to.kind == Kind::Bool && truth.ty.kind == Kind::Bool => Ok(truth),
            _ => self.node(ExprKind::Convert(value), to, value.loc),
        }
    }

    /// Converts as an assignment or a cast does, where a true `bool` fills a vector's integers with ones.
    fn convert_explicitly(&mut self, mut value: Node<'t>, to: Type<'t>) -> Checked<Node<'t>> {
        self.require_support(to, value.loc)?;
        if value.ty.kind == Kind::Bool && to.numeric().is_some_and(|to| to.lanes > 1 && !is_float(to.scalar))
        {
            let one = self.convert(value, Scalar::Int)?;
            value = self.node(ExprKind::Negate(one), Scalar::Int, value.loc)?;
        }
        self.convert(value, to)
    }

    /// The value of `expr` as assignment would store it in a `to`.
    pub fn assignable(&mut self, expr: Node<'t>, to: Type<'t>) -> Checked<Node<'t>> {
        let value = self.value(expr)?;
        let (from, to) = (value.ty, to.unqualified());
        match fit(value, to) {
            Some(Fit::Lenient(fault)) => {
                self.warn(value.loc, format!("converting '{from}' to '{to}' {fault}"))
            }
            Some(_) => {}
            None => return Err(self.cannot_convert(from, to, value.loc)),
        }
        self.convert_explicitly(value, to)
    }

    fn cannot_convert(&mut self, from: Type<'t>, to: Type<'t>, loc: Loc) -> crate::diagnostic::Reported {
        let reason = match (from.kind, to.kind) {
            (Kind::Pointer(_), Kind::Pointer(_)) => ": the address spaces differ".to_owned(),
            _ if from.lanes() > 1 && from.lanes() == to.lanes() => format!("; use convert_{to} or as_{to}"),
            _ => String::new(),
        };
        self.error(loc, format!("cannot convert '{from}' to '{to}'{reason}"))
    }

    pub fn cast(&mut self, expr: Node<'t>, to: Type<'t>, loc: Loc) -> Checked<Node<'t>> {
        if to.kind == Kind::Void {
            let value = self.discarded(expr)?;
            return self.node(ExprKind::Convert(value), Kind::Void, loc);
        }
        let value = self.value(expr)?;
        let (from, mut to) = (value.ty, to.unqualified());
        match (from.pointee(), to.pointee()) {
            (Some(source), Some(target)) if !is_null(value) => {
                let (had, has) = (source.space(), target.space());
                if !space_converts(had, has) && !space_converts(has, had) {
                    if !matches!(has, Space::Private | Space::Generic) {
                        return Err(self.cannot_convert(from, to, loc));
                    }
                    self.warn(
                        loc,
                        format!("the cast to '{to}' should name the __{had} address space, which it keeps"),
                    );
                    to = self.pointer_to(target.in_space(had));
                }
            }
            _ => match fit(value, to) {
                Some(Fit::Lenient(_)) if to.lanes() > 1 => {
                    self.warn(loc, format!("a cast between vector types should be as_{to}"))
                }
                Some(_) => {}
                None if from.kind == Kind::Sampler && to.is_integer() => {}
                None if self.cx.is_spirv && is_handle(from) && is_handle(to) => {}
                None => return Err(self.cannot_convert(from, to, loc)),
            },
        }
        // Pointer types that compare equal may still differ in their pointee's alignment.
        if to.pointee().is_some() {
            return self.node(ExprKind::Convert(value), to, loc);
        }
        self.convert_explicitly(value, to)
    }

    /// An expression that is evaluated for its effects alone.
    pub fn discarded(&mut self, expr: Node<'t>) -> Checked<Node<'t>> {
        match expr.kind {
            ExprKind::Deref(pointer) if !expr.ty.is_complete() => Ok(pointer),
            _ => self.value(expr),
        }
    }

    /// An expression as a `bool`.
    pub fn condition(&mut self, expr: Node<'t>) -> Checked<Node<'t>> {
        let value = self.value(expr)?;
        if !value.ty.is_scalar() {
            let hint = if value.ty.lanes() > 1 { "; use any() or all()" } else { "" };
            return Err(self.error(value.loc, format!("a condition cannot have type '{}'{hint}", value.ty)));
        }
        self.convert(value, Kind::Bool)
    }

    /// `(float4)(a, b, ...)`, or with `braced` the same in an initializer's braces, where lanes left out are zero.
    pub fn vector(
        &mut self,
        parts: &[Node<'t>],
        vector: Numeric,
        braced: bool,
        loc: Loc,
    ) -> Checked<Node<'t>> {
        let ty = Type::from(vector);
        if let ([only], false) = (parts, braced) {
            // `(int4)(true)` repeats a 1, though the cast `(int4)true` sets every bit.
            let only =
                if only.ty.kind == Kind::Bool { self.cast(only, Scalar::Int.into(), loc)? } else { only };
            return self.cast(only, ty, loc);
        }
        self.require_support(ty, loc)?;
        let mut values = Vec::with_capacity(vector.lanes.into());
        for part in parts {
            let value = self.value(part)?;
            values.push(self.assignable(value, Numeric { lanes: value.ty.lanes(), ..vector }.into())?);
        }
        let given: usize = values.iter().map(|value| usize::from(value.ty.lanes())).sum();
        let message = || format!("'{ty}' has {} elements, but {given} are given", vector.lanes);
        match usize::from(vector.lanes).checked_sub(given) {
            Some(0) => {}
            Some(missing) if braced => {
                if values.iter().any(|value| value.literal() != Some(0)) {
                    self.warn(loc, message() + "; the rest are zero");
                }
                values.extend(std::iter::repeat_n(self.literal(0, vector.scalar, loc), missing));
            }
            _ => return Err(self.error(loc, message())),
        }
        self.node(ExprKind::Vector(self.arena.alloc_slice_copy(&values)), ty, loc)
    }
}
