//! The expression of `#if` and `#elif`, in which every integer is a `long` or a `ulong`.

use clport_ir::Scalar;

use super::Preprocessor;
use crate::context::Context;
use crate::diagnostic::Checked;
use crate::lexer::{Token, TokenKind};
use crate::limits;
use crate::literal::{self, Number};
use crate::operator::{Operator, wrap};
use crate::symbol::{Symbol, sym};

impl Preprocessor<'_, '_> {
    pub(super) fn condition(&mut self) -> Checked<bool> {
        let mut tokens = Vec::new();
        loop {
            let token = self.next_expanded()?;
            let truth = match token.symbol {
                sym::DEFINED => self.defined_operator()?,
                sym::HAS_INCLUDE => self.has_include()?,
                sym::HAS_BUILTIN | sym::HAS_ATTRIBUTE | sym::HAS_FEATURE | sym::HAS_EXTENSION => {
                    self.has_extension(token)?
                }
                _ => {
                    tokens.push(token);
                    if token.kind == TokenKind::End {
                        break;
                    }
                    continue;
                }
            };
            tokens.push(Token { symbol: if truth { sym::TRUE } else { sym::FALSE }, ..token });
        }
        let mut evaluator = Evaluator { cx: self.cx, tokens: &tokens, depth: 0 };
        let value = evaluator.conditional(true)?;
        evaluator.expect(sym::EMPTY, "an operator")?;
        Ok(value.0 != 0)
    }

    /// `__has_builtin(NAME)` and its kin. What they deny may still work, and a program's fallback does too.
    fn has_extension(&mut self, query: Token) -> Checked<bool> {
        let [open, name, close] = [self.next_token()?, self.next_token()?, self.next_token()?];
        if (open.symbol, close.symbol) != (sym::OPEN_PAREN, sym::CLOSE_PAREN) {
            return Err(self.cx.report.error(query.loc, "expected one name in parentheses after this"));
        }
        let (prefix, known) = match query.symbol {
            sym::HAS_BUILTIN => (
                "builtin_",
                "assume astype bswap16 bswap32 bswap64 clz convertvector ctz expect offsetof popcount unreachable",
            ),
            sym::HAS_ATTRIBUTE => (
                "",
                "aligned always_inline ext_vector_type noinline opencl_unroll_hint overloadable packed unused",
            ),
            _ => ("c_", "alignas alignof generic_selections static_assert"),
        };
        let name = self.cx.names[name.symbol].trim_matches('_').strip_prefix(prefix);
        Ok(known.split(' ').any(|known| Some(known) == name))
    }

    fn defined_operator(&mut self) -> Checked<bool> {
        let first = self.next_token()?;
        let parenthesized = first.symbol == sym::OPEN_PAREN;
        let name = if parenthesized { self.next_token()? } else { first };
        if name.kind != TokenKind::Identifier
            || parenthesized && self.next_token()?.symbol != sym::CLOSE_PAREN
        {
            return Err(self.cx.report.error(name.loc, "'defined' takes the name of one macro"));
        }
        self.is_defined(name.symbol)
    }
}

type Value = (i128, Scalar);

struct Evaluator<'a, 'c> {
    cx: &'a mut Context<'c>,
    /// What is left to read, down to the end of the line.
    tokens: &'a [Token],
    depth: u32,
}

fn common(x: Value, y: Value) -> Scalar {
    if x.1 == y.1 { x.1 } else { Scalar::ULong }
}

/// `live` is false in an operand that is not evaluated, where division by zero is no error.
impl Evaluator<'_, '_> {
    fn take(&mut self) -> Token {
        let token = self.tokens[0];
        self.tokens = &self.tokens[usize::from(self.tokens.len() > 1)..];
        token
    }

    fn expect(&mut self, symbol: Symbol, what: &str) -> Checked<()> {
        match self.take() {
            token if token.symbol == symbol => Ok(()),
            token => Err(self.cx.report.error(token.loc, format!("expected {what} in this condition"))),
        }
    }

    fn nested(&mut self, parse: fn(&mut Self, bool) -> Checked<Value>, live: bool) -> Checked<Value> {
        if self.depth == limits::NESTING {
            return Err(self.cx.report.past_limit(self.tokens[0].loc, "nesting", limits::NESTING));
        }
        self.depth += 1;
        let value = parse(self, live);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, live: bool) -> Checked<Value> {
        let test = self.binary(1, live)?;
        if self.tokens[0].symbol != sym::QUESTION {
            return Ok(test);
        }
        self.take();
        let if_true = self.nested(Self::conditional, live && test.0 != 0)?;
        self.expect(sym::COLON, "':'")?;
        let if_false = self.nested(Self::conditional, live && test.0 == 0)?;
        let scalar = common(if_true, if_false);
        Ok((wrap(if test.0 != 0 { if_true.0 } else { if_false.0 }, scalar), scalar))
    }

    fn binary(&mut self, least: u8, live: bool) -> Checked<Value> {
        let mut left = self.unary(live)?;
        while let Some((operator, precedence)) = Operator::from_symbol(self.tokens[0].symbol)
            && precedence >= least
        {
            let loc = self.take().loc;
            let decided = operator.is_logical() && (left.0 != 0) == (operator == Operator::Or);
            let right = self.binary(precedence + 1, live && !decided)?;
            let scalar = if operator.is_shift() { left.1 } else { common(left, right) };
            let value = operator.apply(wrap(left.0, scalar), wrap(right.0, scalar), scalar);
            if value.is_none() && live {
                return Err(self.cx.report.error(loc, "division by zero in this condition"));
            }
            let is_truth = operator.is_comparison() || operator.is_logical();
            left = (value.unwrap_or(0), if is_truth { Scalar::Long } else { scalar });
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Checked<Value> {
        let token = self.take();
        let text = &self.cx.names[token.symbol];
        let value = match (token.kind, token.symbol) {
            (TokenKind::Identifier, name) => Ok(((name == sym::TRUE).into(), Scalar::Long)),
            (TokenKind::Character, _) => literal::character(text).map(|value| (value.into(), Scalar::Long)),
            (TokenKind::Number, _) => literal::number(text, Scalar::Double).and_then(|number| match number {
                Number::Integer(value, _) if text.contains(['u', 'U']) || value > i64::MAX as u64 => {
                    Ok((value.into(), Scalar::ULong))
                }
                Number::Integer(value, _) => Ok((value.into(), Scalar::Long)),
                Number::Float(..) => Err("a condition cannot use a floating-point number".to_owned()),
            }),
            (_, sym::OPEN_PAREN) => {
                let value = self.nested(Self::conditional, live)?;
                self.expect(sym::CLOSE_PAREN, "')'")?;
                Ok(value)
            }
            (_, sym::PLUS | sym::MINUS | sym::TILDE | sym::NOT) => {
                let (value, scalar) = self.nested(Self::unary, live)?;
                Ok(match token.symbol {
                    sym::MINUS => (wrap(-value, scalar), scalar),
                    sym::TILDE => (wrap(!value, scalar), scalar),
                    sym::NOT => ((value == 0).into(), Scalar::Long),
                    _ => (value, scalar),
                })
            }
            _ => Err("expected a value in this condition".to_owned()),
        };
        value.map_err(|message| self.cx.report.error(token.loc, message))
    }
}
