//! A recursive-descent parser that has each construct checked as soon as it is read.
//!
//! An error abandons the statement or declaration that holds it, and parsing goes on with the next.

mod attribute;
mod declaration;
mod expression;
mod initializer;
mod pragma;
mod specifier;
mod statement;
mod tagged;

use bumpalo::Bump;
use clport_builtins::Caller;
use clport_ir::Unroll;

use crate::check::{Binding, Checker};
use crate::context::Context;
use crate::diagnostic::{Checked, Reported};
use crate::lexer::{Token, TokenKind};
use crate::limits;
use crate::preprocess::{Pragma, Stream};
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::tree::{Program, Stmt};

struct Parser<'a, 'c, 't> {
    check: Checker<'a, 'c, 't>,
    tokens: &'a [Token],
    position: usize,
    /// The token at `position`, with a keyword in its canonical spelling.
    token: Token,
    depth: u32,
    /// The statements read so far of every open block.
    statements: Vec<Stmt<'t>>,
    /// How many labels, `case`s included, have been read.
    labels: usize,
    /// Those not yet obeyed.
    pragmas: &'a [Pragma],
    contract: bool,
    unroll: Unroll,
    pack: Option<u64>,
    saved_packs: Vec<Option<u64>>,
}

/// Parses and checks a translation unit. The result is whole only if no error was reported.
pub fn run<'t>(stream: &Stream, cx: &mut Context, arena: &'t Bump, caller: Caller) -> Program<'t> {
    let mut parser = Parser {
        check: Checker::new(cx, arena, caller),
        tokens: &stream.tokens,
        position: 0,
        token: Token::default(),
        depth: 0,
        statements: Vec::new(),
        labels: 0,
        pragmas: &stream.pragmas,
        contract: true,
        unroll: Unroll::Unspecified,
        pack: None,
        saved_packs: Vec::new(),
    };
    parser.seek(0);
    parser.obey_pragmas();
    while !parser.at_end() {
        parser.recovering(Parser::external_declaration);
        parser.obey_pragmas();
    }
    parser.check.program
}

impl<'t> Parser<'_, '_, 't> {
    #[inline]
    fn seek(&mut self, position: usize) {
        self.position = position.min(self.tokens.len() - 1);
        self.token = self.token_at(self.position);
    }

    #[inline]
    fn token_at(&mut self, position: usize) -> Token {
        let token = self.tokens[position.min(self.tokens.len() - 1)];
        let symbol = match token.symbol.canonical() {
            word @ (sym::GENERIC_WORD | sym::TYPEOF_WORD | sym::ASM_WORD) => {
                self.keyword_or_name(word, position)
            }
            symbol => symbol,
        };
        Token { symbol, ..token }
    }

    #[cold]
    fn keyword_or_name(&mut self, word: Symbol, position: usize) -> Symbol {
        let undeclared =
            matches!(self.check.lookup(word), Binding::Undeclared) && self.check.block_depth() > 0;
        match (word, self.tokens[position + 1].symbol.canonical()) {
            (sym::GENERIC_WORD, _) if self.check.cx.is_cl2() => sym::GENERIC,
            (sym::TYPEOF_WORD, sym::OPEN_PAREN) => sym::TYPEOF,
            (sym::ASM_WORD, sym::OPEN_PAREN | sym::VOLATILE) if undeclared => sym::ASM,
            _ => word,
        }
    }

    fn peek(&mut self, ahead: usize) -> Token {
        self.token_at(self.position + ahead)
    }

    /// Takes the current token.
    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token;
        self.seek(self.position + 1);
        token
    }

    fn at(&self, symbol: Symbol) -> bool {
        self.token.symbol == symbol
    }

    fn at_end(&self) -> bool {
        self.token.kind == TokenKind::End || self.check.cx.report.stopped()
    }

    #[inline]
    fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.at(symbol);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, symbol: Symbol) -> Checked<Loc> {
        if self.at(symbol) {
            return Ok(self.advance().loc);
        }
        if symbol == sym::SEMICOLON && self.token.starts_line && self.token.kind != TokenKind::Stray {
            // Going on as if it were there keeps the next line's declaration.
            let loc = self.tokens[self.position.saturating_sub(1)].loc;
            self.check.error(loc, "expected ';' after this");
            return Ok(loc);
        }
        Err(self.expected(&format!("'{}'", self.check.spelling(symbol))))
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Reported {
        let text = self.check.spelling(self.tokens[self.position].symbol);
        let message = match self.token.kind {
            TokenKind::End => format!("expected {what}, but the text ends"),
            TokenKind::Stray if text.starts_with(['"', '\'']) => {
                "this quotation mark is never closed".to_owned()
            }
            _ if self.at(sym::CARET) && self.check.cx.is_cl2() => {
                "blocks and device-side enqueue are not supported".to_owned()
            }
            _ if self.at(sym::ASM) => "inline assembly is not supported".to_owned(),
            _ => format!("expected {what}, not '{}'", text.escape_debug()),
        };
        self.check.error(self.token.loc, message)
    }

    fn at_name(&self) -> bool {
        is_name(self.token)
    }

    fn name(&mut self) -> Checked<Token> {
        if self.at_name() { Ok(self.advance()) } else { Err(self.expected("a name")) }
    }

    /// Every recursion of the grammar passes through here.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == limits::NESTING {
            return Err(self.check.cx.report.past_limit(self.token.loc, "nesting", limits::NESTING));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn in_parentheses<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.expect(sym::OPEN_PAREN)?;
        let inside = self.nested(parse)?;
        self.expect(sym::CLOSE_PAREN)?;
        Ok(inside)
    }

    /// Moves past the bracket that closes the one at the current token.
    fn skip_brackets(&mut self) {
        let mut depth = 0;
        while !self.at_end() {
            match self.advance().symbol {
                sym::OPEN_PAREN | sym::OPEN_BRACKET | sym::OPEN_BRACE => depth += 1,
                sym::CLOSE_PAREN | sym::CLOSE_BRACKET | sym::CLOSE_BRACE => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                break;
            }
        }
    }

    /// Parses a statement or declaration, or after an error skips it.
    #[inline]
    fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Checked<()>) {
        let start = self.position;
        if parse(self).is_err() {
            self.skip_failed(start);
        }
    }

    #[cold]
    fn skip_failed(&mut self, start: usize) {
        let failure = self.position;
        self.seek(start);
        while !self.at_end() && (self.position == start || !self.at(sym::CLOSE_BRACE)) {
            let token = self.token;
            // It may have been declaring this name, so later uses are no news.
            if is_name(token) && matches!(self.check.lookup(token.symbol), Binding::Undeclared) {
                self.check.rebind(token.symbol, Binding::Failed, token.loc);
            }
            let is_body = self.position > start && self.tokens[self.position - 1].symbol == sym::CLOSE_PAREN;
            let ends = match token.symbol {
                sym::OPEN_BRACE => {
                    self.skip_brackets();
                    is_body && !self.at(sym::SEMICOLON)
                }
                _ => self.advance().symbol == sym::SEMICOLON || token.symbol == sym::CLOSE_BRACE,
            };
            if ends && self.position >= failure {
                break;
            }
        }
    }
}

fn is_name(token: Token) -> bool {
    token.kind == TokenKind::Identifier && !token.symbol.is_keyword()
}
