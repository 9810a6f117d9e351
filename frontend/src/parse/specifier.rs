//! Declaration specifiers: what comes before the declarators.

use clport_ir::{ImageAccess, Scalar, Space};

use super::{Parser, is_name};
use crate::check::{Attributes, Binding, Declaration, Storage, missing_feature};
use crate::diagnostic::{Checked, Reported};
use crate::lexer::Token;
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::types::{Kind, Qualifiers, Type};

/// The keywords that together name a basic type.
#[derive(Default, PartialEq)]
struct TypeWords {
    base: Option<Symbol>,
    sign: Option<Symbol>,
    shorts: u32,
    longs: u32,
}

impl<'t> Parser<'_, '_, 't> {
    #[inline]
    pub(super) fn starts_type(&mut self, token: Token) -> bool {
        token.symbol.is_specifier_keyword()
            || is_name(token)
                && matches!(
                    self.check.lookup(token.symbol),
                    Binding::Typedef(_) | Binding::FunctionTypedef(_)
                )
    }

    /// Reads specifiers into a declaration that has no name yet.
    pub(super) fn specifiers(&mut self) -> Checked<Declaration<'t>> {
        let (start, loc) = (self.position, self.token.loc);
        let (mut storage, mut attributes, mut qualifiers, mut params) = Default::default();
        let (mut words, mut named, mut type_name, mut access) = (TypeWords::default(), None, None, None);
        loop {
            let Token { symbol, loc, .. } = self.token;
            let has_type = named.is_some() || words != TypeWords::default();
            match symbol {
                sym::TYPEDEF | sym::EXTERN | sym::STATIC if storage != Storage::Automatic => {
                    return Err(self.check.error(loc, "a declaration can have only one storage class"));
                }
                sym::TYPEDEF => storage = Storage::Typedef,
                sym::EXTERN => storage = Storage::Extern,
                sym::STATIC => storage = Storage::Static,
                sym::AUTO | sym::REGISTER => {
                    self.check.warn_once(loc, "OpenCL C has no 'auto' or 'register'; it is ignored")
                }
                sym::INLINE => attributes = Attributes { inline: true, ..attributes },
                sym::KERNEL => attributes = Attributes { kernel: true, ..attributes },
                sym::EXTENSION => {}
                sym::AUTO_TYPE if !has_type => {
                    named = Some(Kind::Void.into());
                    attributes = Attributes { deduced: true, ..attributes };
                }
                sym::READ_ONLY => access = Some(ImageAccess::ReadOnly),
                sym::WRITE_ONLY => access = Some(ImageAccess::WriteOnly),
                sym::READ_WRITE => access = Some(ImageAccess::ReadWrite),
                sym::SHORT => words.shorts += 1,
                sym::LONG => words.longs += 1,
                sym::SIGNED | sym::UNSIGNED if words.sign.is_none() => words.sign = Some(symbol),
                sym::VOID | sym::BOOL | sym::CHAR | sym::INT | sym::HALF | sym::FLOAT | sym::DOUBLE
                    if words.base.is_none() =>
                {
                    words.base = Some(symbol);
                }
                sym::STRUCT | sym::UNION | sym::ENUM | sym::TYPEOF if !has_type => {
                    let tag = self.peek(1);
                    if symbol == sym::ENUM && is_name(tag) {
                        let name = format!("enum {}", self.check.spelling(tag.symbol));
                        type_name = Some((self.check.cx.names.intern(&name), 0));
                    }
                    named = Some(self.nested(Self::compound_specifier)?);
                    continue;
                }
                sym::ATTRIBUTE | sym::ALIGNAS => {
                    self.attributes(&mut attributes)?;
                    continue;
                }
                _ if self.qualifier(&mut qualifiers)? => continue,
                _ if self.at_name()
                    && !has_type
                    && let Binding::Typedef(&ty) = self.check.lookup(symbol) =>
                {
                    named = Some(ty);
                    type_name = Some((symbol, ty.depth));
                }
                _ if self.at_name()
                    && !has_type
                    && let Binding::FunctionTypedef(function) = self.check.lookup(symbol) =>
                {
                    (named, params) = (Some(function.ty), function.params);
                }
                _ => break,
            }
            self.advance();
        }
        let mut ty = match (named, words == TypeWords::default()) {
            (Some(ty), true) => ty,
            (None, false) => self.basic_type(&words, loc)?,
            (None, true) => self.missing_type(self.position > start)?,
            (Some(_), false) => return Err(self.check.error(loc, "this declaration names two types")),
        };
        if ty.numeric().is_some_and(|numeric| numeric.scalar == Scalar::Double) {
            self.check.require_support(ty, loc)?;
        }
        match (ty.kind, access) {
            (Kind::Image(shape, _), Some(access)) => ty.kind = Kind::Image(shape, access),
            (_, Some(_)) => self.check.warn(loc, "access qualifiers are for images; this one is ignored"),
            (_, None) => {}
        }
        let ty = ty.with(self.merge_qualifiers(ty.qualifiers, qualifiers, loc)?);
        Ok(Declaration { name: sym::EMPTY, loc, ty, storage, attributes, params, type_name })
    }

    fn compound_specifier(&mut self) -> Checked<Type<'t>> {
        match self.token.symbol {
            sym::ENUM => self.enum_specifier(),
            sym::TYPEOF => {
                let loc = self.advance().loc;
                self.check.warn_once(loc, "typeof is a GNU extension");
                let mut ty = self.in_parentheses(Self::type_or_expression)?;
                // A pointer to it keeps its address space, but a new variable has its own.
                ty.qualifiers.space.take_if(|space| *space == Space::Private || !self.at(sym::STAR));
                Ok(ty)
            }
            _ => self.record_specifier(),
        }
    }

    pub(super) fn type_or_expression(&mut self) -> Checked<Type<'t>> {
        if self.starts_type(self.token) { self.type_name() } else { Ok(self.expression()?.ty) }
    }

    /// Takes a type qualifier, if one is next.
    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) -> Checked<bool> {
        let mut new = Qualifiers::default();
        match self.token.symbol {
            sym::CONST => new.is_const = true,
            sym::VOLATILE => new.is_volatile = true,
            sym::RESTRICT => new.is_restrict = true,
            sym::GLOBAL => new.space = Some(Space::Global),
            sym::LOCAL => new.space = Some(Space::Local),
            sym::CONSTANT => new.space = Some(Space::Constant),
            sym::PRIVATE => new.space = Some(Space::Private),
            sym::GENERIC => new.space = Some(Space::Generic),
            _ => return Ok(false),
        }
        let loc = self.advance().loc;
        *qualifiers = self.merge_qualifiers(*qualifiers, new, loc)?;
        Ok(true)
    }

    fn merge_qualifiers(&mut self, a: Qualifiers, b: Qualifiers, loc: Loc) -> Checked<Qualifiers> {
        match (a.space, b.space) {
            (Some(x), Some(y)) if x != y => {
                Err(self.check.error(loc, format!("a type cannot be both __{x} and __{y}")))
            }
            _ => Ok(a.union(b)),
        }
    }

    fn basic_type(&mut self, words: &TypeWords, loc: Loc) -> Checked<Type<'t>> {
        let by_sign = |signed, unsigned| if words.sign == Some(sym::UNSIGNED) { unsigned } else { signed };
        let scalar = match (words.base.unwrap_or(sym::INT), words.shorts, words.longs, words.sign) {
            (sym::VOID, 0, 0, None) => return Ok(Kind::Void.into()),
            (sym::BOOL, 0, 0, None) => return Ok(Kind::Bool.into()),
            (sym::HALF, 0, 0, None) => Scalar::Half,
            (sym::FLOAT, 0, 0, None) => Scalar::Float,
            (sym::DOUBLE, 0, 0, None) => Scalar::Double,
            (sym::CHAR, 0, 0, _) => by_sign(Scalar::Char, Scalar::UChar),
            (sym::INT, 1, 0, _) => by_sign(Scalar::Short, Scalar::UShort),
            (sym::INT, 0, 0, _) => by_sign(Scalar::Int, Scalar::UInt),
            (sym::INT, 0, 1 | 2, _) => by_sign(Scalar::Long, Scalar::ULong),
            _ => return Err(self.check.error(loc, "OpenCL C has no such type")),
        };
        if words.longs == 2 {
            self.check.warn_once(loc, "'long long' is reserved in OpenCL C, and is taken as 'long'");
        }
        Ok(scalar.into())
    }

    /// No type was named: that is C89's `int`, or else a name that should have been a type.
    fn missing_type(&mut self, has_specifiers: bool) -> Checked<Type<'t>> {
        let Token { symbol, loc, .. } = self.token;
        if !self.at_name() {
            return Err(self.expected("a type"));
        }
        if has_specifiers && matches!(self.peek(1).symbol, sym::ASSIGN | sym::OPEN_BRACKET | sym::OPEN_PAREN)
        {
            self.check.warn(loc, "this declaration names no type, so it is 'int'");
            return Ok(Scalar::Int.into());
        }
        if let Binding::Failed = self.check.lookup(symbol) {
            return Err(Reported);
        }
        let name = self.check.spelling(symbol);
        let message = missing_feature(name).unwrap_or_else(|| format!("'{name}' is not a type"));
        Err(self.check.error(loc, message))
    }
}
