//! Expressions, from the loosest binding to the tightest.

use clport_ir::{Numeric, Scalar};
use smallvec::SmallVec;

use super::{Parser, is_name};
use crate::check::Binding;
use crate::diagnostic::Checked;
use crate::lexer::{Token, TokenKind};
use crate::literal::{self, Number};
use crate::operator::Operator;
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::tree::Node;
use crate::types::{Kind, Type};

impl<'t> Parser<'_, '_, 't> {
    pub(super) fn expression(&mut self) -> Checked<Node<'t>> {
        let mut left = self.assignment_expression()?;
        while self.at(sym::COMMA) {
            let loc = self.advance().loc;
            let right = self.assignment_expression()?;
            left = self.check.comma(left, right, loc)?;
        }
        Ok(left)
    }

    pub(super) fn assignment_expression(&mut self) -> Checked<Node<'t>> {
        let target = self.conditional_expression()?;
        let operator = Operator::from_assignment(self.token.symbol);
        if operator.is_none() && !self.at(sym::ASSIGN) {
            return Ok(target);
        }
        let loc = self.advance().loc;
        let value = self.nested(Self::assignment_expression)?;
        match operator {
            Some(operator) => self.check.update(operator, target, value, loc),
            None => self.check.assign(target, value, loc),
        }
    }

    pub(super) fn integer_constant(&mut self, what: &str) -> Checked<i128> {
        let expr = self.conditional_expression()?;
        self.check.integer_constant(expr, what)
    }

    /// `FIRST`, or GNU's `FIRST ... LAST`.
    pub(super) fn constant_range(&mut self, what: &str) -> Checked<(i128, i128)> {
        let first = self.integer_constant(what)?;
        Ok((first, if self.eat(sym::ELLIPSIS) { self.integer_constant(what)? } else { first }))
    }

    pub(super) fn conditional_expression(&mut self) -> Checked<Node<'t>> {
        let test = self.binary_expression(1)?;
        if !self.at(sym::QUESTION) {
            return Ok(test);
        }
        let loc = self.advance().loc;
        if self.eat(sym::COLON) {
            let otherwise = self.nested(Self::conditional_expression)?;
            return self.check.value_or(test, otherwise, loc);
        }
        let if_true = self.nested(Self::expression)?;
        self.expect(sym::COLON)?;
        let if_false = self.nested(Self::conditional_expression)?;
        self.check.conditional([test, if_true, if_false], loc)
    }

    fn binary_expression(&mut self, least: u8) -> Checked<Node<'t>> {
        let mut left = self.cast_expression()?;
        while let Some((operator, precedence)) = Operator::from_symbol(self.token.symbol)
            && precedence >= least
        {
            let loc = self.advance().loc;
            let right = self.binary_expression(precedence + 1)?;
            left = self.check.binary(operator, left, right, loc)?;
        }
        Ok(left)
    }

    fn at_parenthesized_type(&mut self) -> bool {
        self.at(sym::OPEN_PAREN) && {
            let next = self.peek(1);
            self.starts_type(next)
        }
    }

    fn cast_expression(&mut self) -> Checked<Node<'t>> {
        if !self.at_parenthesized_type() {
            return self.unary_expression();
        }
        let loc = self.token.loc;
        let ty = self.in_parentheses(Self::type_name)?;
        if self.at(sym::OPEN_BRACE) {
            return self.compound_literal(ty, loc);
        }
        if let Some(vector) = ty.numeric().filter(|vector| vector.lanes > 1)
            && self.at(sym::OPEN_PAREN)
            && !self.at_parenthesized_type()
            && self.peek(1).symbol != sym::OPEN_BRACE
        {
            return self.vector_literal(vector, loc);
        }
        let operand = self.nested(Self::cast_expression)?;
        self.check.cast(operand, ty, loc)
    }

    fn compound_literal(&mut self, mut ty: Type<'t>, loc: Loc) -> Checked<Node<'t>> {
        let values = self.initializer(&mut ty)?;
        if !ty.is_complete() {
            return Err(self.check.error(loc, format!("a literal cannot have the incomplete type '{ty}'")));
        }
        let literal = self.check.temporary(ty, values, loc)?;
        self.postfix(literal)
    }

    fn vector_literal(&mut self, vector: Numeric, loc: Loc) -> Checked<Node<'t>> {
        let parts = self.in_parentheses(|parser| parser.argument_list(sym::CLOSE_PAREN))?;
        match parts[..] {
            // In `(float4)(p)[i]` or `(float4)(s).x`, the parentheses only group.
            [only]
                if !self.at(sym::DOT)
                    || only.ty.arithmetic().is_none_or(|ty| ty.lanes > 1 && ty != vector) =>
            {
                let operand = self.postfix(only)?;
                self.check.vector(&[operand], vector, false, loc)
            }
            _ => {
                let literal = self.check.vector(&parts, vector, false, loc)?;
                self.postfix(literal)
            }
        }
    }

    fn unary_expression(&mut self) -> Checked<Node<'t>> {
        let Token { symbol, loc, .. } = self.token;
        let operand = |parser: &mut Self| {
            parser.advance();
            parser.nested(Self::cast_expression)
        };
        match symbol {
            sym::PLUS | sym::MINUS | sym::TILDE | sym::NOT => {
                operand(self).and_then(|x| self.check.unary(symbol, x, loc))
            }
            sym::INCREMENT | sym::DECREMENT => {
                operand(self).and_then(|x| self.check.step(symbol, x, false, loc))
            }
            sym::STAR => operand(self).and_then(|x| self.check.dereference(x, loc)),
            sym::AMPERSAND => operand(self).and_then(|x| self.check.address_of(x, loc)),
            sym::EXTENSION => operand(self),
            sym::SIZEOF | sym::ALIGNOF | sym::VEC_STEP => self.nested(Self::type_query),
            _ => {
                let primary = self.primary_expression()?;
                self.postfix(primary)
            }
        }
    }

    /// `sizeof`, `_Alignof` or `vec_step`.
    fn type_query(&mut self) -> Checked<Node<'t>> {
        let Token { symbol, loc, .. } = self.advance();
        let ty = if self.at_parenthesized_type() {
            match (self.in_parentheses(Self::type_name)?, self.token.symbol) {
                (ty, sym::OPEN_BRACE) => self.compound_literal(ty, loc)?.ty,
                (ty, _) => ty,
            }
        } else {
            self.unary_expression()?.ty
        };
        if !ty.is_complete() && ty.kind != Kind::Void {
            return Err(self.check.error(loc, format!("'{ty}' is an incomplete type")));
        }
        Ok(match symbol {
            sym::SIZEOF => self.check.literal(ty.bytes(), Scalar::ULong, loc),
            sym::ALIGNOF => self.check.literal(ty.align(), Scalar::ULong, loc),
            _ => self.check.literal(ty.lanes().next_power_of_two().into(), Scalar::Int, loc),
        })
    }

    fn postfix(&mut self, mut expr: Node<'t>) -> Checked<Node<'t>> {
        loop {
            let Token { symbol, loc, .. } = self.token;
            expr = match symbol {
                sym::OPEN_BRACKET => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.expect(sym::CLOSE_BRACKET)?;
                    self.check.subscript(expr, index, loc)?
                }
                sym::DOT | sym::ARROW => {
                    self.advance();
                    let name = self.name()?;
                    let base = if symbol == sym::ARROW { self.check.dereference(expr, loc)? } else { expr };
                    self.check.member(base, name.symbol, name.loc)?
                }
                sym::INCREMENT | sym::DECREMENT => {
                    self.advance();
                    self.check.step(symbol, expr, true, loc)?
                }
                _ => return Ok(expr),
            };
        }
    }

    /// Expressions between commas, up to `close`, which it leaves. Only braces allow a comma at the end.
    pub(super) fn argument_list(&mut self, close: Symbol) -> Checked<SmallVec<[Node<'t>; 8]>> {
        let mut arguments = SmallVec::new();
        let mut more = !self.at(close);
        while more {
            arguments.push(self.assignment_expression()?);
            more = self.eat(sym::COMMA) && !(close == sym::CLOSE_BRACE && self.at(close));
        }
        Ok(arguments)
    }

    fn primary_expression(&mut self) -> Checked<Node<'t>> {
        let Token { kind, symbol, loc, .. } = self.token;
        match (kind, symbol) {
            (TokenKind::Number, _) => self.number(),
            (TokenKind::Character, _) => {
                self.advance();
                let value = literal::character(self.check.spelling(symbol))
                    .map_err(|fault| self.check.error(loc, fault))?;
                Ok(self.check.literal(value as u64, Scalar::Int, loc))
            }
            (TokenKind::String, _) => self.string_literal().and_then(|bytes| self.check.string(bytes, loc)),
            (_, sym::TRUE | sym::FALSE) => {
                self.advance();
                Ok(self.check.literal((symbol == sym::TRUE).into(), Kind::Bool, loc))
            }
            (_, sym::OPEN_PAREN) => {
                match (self.peek(1), self.tokens.get(self.position + 2..self.position + 4)) {
                    (Token { symbol: sym::OPEN_BRACE, .. }, _) => {
                        self.in_parentheses(Self::statement_expression)
                    }
                    (
                        name,
                        Some([Token { symbol: sym::CLOSE_PAREN, .. }, Token { symbol: sym::OPEN_PAREN, .. }]),
                    ) if is_name(name) => {
                        self.seek(self.position + 3);
                        self.call(name)
                    }
                    _ => self.in_parentheses(Self::expression),
                }
            }
            (_, sym::OFFSETOF | sym::GENERIC_SELECTION) => {
                self.advance();
                self.in_parentheses(if symbol == sym::OFFSETOF {
                    Self::offset_of
                } else {
                    Self::generic_selection
                })
            }
            _ if self.at_name() => {
                let name = self.advance();
                if self.at(sym::OPEN_PAREN) { self.call(name) } else { self.check.identifier(symbol, loc) }
            }
            _ => Err(self.expected("an expression")),
        }
    }

    fn call(&mut self, name: Token) -> Checked<Node<'t>> {
        if matches!(self.check.lookup(name.symbol), Binding::Undeclared)
            && let Some(prefix) = match self.check.spelling(name.symbol) {
                "__builtin_astype" => Some("as"),
                "__builtin_convertvector" => Some("convert"),
                _ => None,
            }
        {
            return self.in_parentheses(|parser| {
                let value = parser.assignment_expression().and_then(|value| parser.check.value(value))?;
                parser.expect(sym::COMMA)?;
                let builtin = format!("{prefix}_{}", parser.type_name()?.unqualified());
                parser.check.builtin_named(&builtin, &[value], name.loc)
            });
        }
        let arguments = self.in_parentheses(|parser| parser.argument_list(sym::CLOSE_PAREN))?;
        self.check.call(name.symbol, &arguments, name.loc)
    }

    fn number(&mut self) -> Checked<Node<'t>> {
        let Token { symbol, loc, .. } = self.advance();
        let cx = &self.check.cx;
        let plain = if cx.options.single_precision_constant || !cx.features.fp64 {
            Scalar::Float
        } else {
            Scalar::Double
        };
        match literal::number(self.check.spelling(symbol), plain)
            .map_err(|fault| self.check.error(loc, fault))?
        {
            Number::Integer(value, scalar) => Ok(self.check.literal(value, scalar, loc)),
            Number::Float(value, scalar) => {
                self.check.require_support(scalar.into(), loc)?;
                Ok(self.check.literal(scalar.ir_type().float_bits(value), scalar, loc))
            }
        }
    }

    /// Adjacent strings, joined.
    pub(super) fn string_literal(&mut self) -> Checked<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.token.kind == TokenKind::String {
            let Token { symbol, loc, .. } = self.advance();
            bytes.extend(
                literal::unescape(self.check.spelling(symbol))
                    .map_err(|fault| self.check.error(loc, fault))?,
            );
        }
        Ok(bytes)
    }

    /// The inside of `__builtin_offsetof(TYPE, MEMBER)`, as the address of that member of a null pointer.
    fn offset_of(&mut self) -> Checked<Node<'t>> {
        let loc = self.token.loc;
        let ty = self.type_name()?;
        self.expect(sym::COMMA)?;
        let name = self.name()?;
        let pointer = self.check.declared_pointer(ty, loc)?;
        let whole = self.check.dereference(self.check.literal(0, pointer, loc), loc)?;
        let member = self.check.member(whole, name.symbol, name.loc)?;
        let member = self.postfix(member)?;
        let address = self.check.address_of(member, loc)?;
        self.check.cast(address, Scalar::ULong.into(), loc)
    }

    /// The inside of C11's `_Generic(VALUE, TYPE: CHOICE, ...)`.
    fn generic_selection(&mut self) -> Checked<Node<'t>> {
        let value = self.assignment_expression().and_then(|expr| self.check.value(expr))?;
        let (mut chosen, mut fallback) = (None, None);
        while self.eat(sym::COMMA) {
            let ty = if self.eat(sym::DEFAULT) { None } else { Some(self.type_name()?) };
            self.expect(sym::COLON)?;
            let choice = Some(self.assignment_expression()?);
            match ty {
                None => fallback = choice,
                Some(ty) if ty == value.ty => chosen = chosen.or(choice),
                Some(_) => {}
            }
        }
        chosen
            .or(fallback)
            .ok_or_else(|| self.check.error(value.loc, format!("no choice is for the type '{}'", value.ty)))
    }

    fn statement_expression(&mut self) -> Checked<Node<'t>> {
        let loc = self.token.loc;
        let outside = self.check.begin_statement_expression(loc)?;
        let body = self.block();
        let expr = self.check.end_statement_expression(outside, body.unwrap_or_default(), loc);
        // After an error inside, the value's type means nothing.
        if self.check.cx.report.failed() && expr.ty.kind == Kind::Void {
            Err(crate::diagnostic::Reported)
        } else {
            Ok(expr)
        }
    }
}
