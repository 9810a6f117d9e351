//! Statements. Each adds what it amounts to, which may be nothing or several, to the open block.

use std::mem;

use clport_ir::{Scalar, Unroll};

use super::{Parser, is_name};
use crate::check::{Attributes, Binding};
use crate::diagnostic::Checked;
use crate::lexer::Token;
use crate::symbol::sym;
use crate::tree::{Loop, Node, Stmt};

impl<'t> Parser<'_, '_, 't> {
    pub(super) fn take_statements(&mut self, start: usize) -> &'t [Stmt<'t>] {
        let statements = self.check.arena.alloc_slice_copy(&self.statements[start..]);
        self.statements.truncate(start);
        statements
    }

    /// Collects what `parse` reads in a scope of its own.
    fn scoped(&mut self, parse: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<&'t [Stmt<'t>]> {
        let (start, contract) = (self.statements.len(), self.contract);
        self.check.enter_scope();
        let outcome = parse(self);
        self.check.leave_scope();
        self.contract = contract;
        let statements = self.take_statements(start);
        outcome.map(|()| statements)
    }

    pub(super) fn block(&mut self) -> Checked<&'t [Stmt<'t>]> {
        self.nested(|parser| parser.scoped(Self::braced_statements))
    }

    pub(super) fn braced_statements(&mut self) -> Checked<()> {
        let (open, contract) = (self.advance().loc, self.contract);
        self.obey_pragmas();
        while !self.at(sym::CLOSE_BRACE) && !self.at_end() {
            self.recovering(Self::statement);
            self.obey_pragmas();
        }
        self.contract = contract;
        if self.eat(sym::CLOSE_BRACE) {
            Ok(())
        } else {
            Err(self.check.cx.report.fatal(open, "this '{' is never closed"))
        }
    }

    /// The body of an `if`, a loop or a `switch`.
    fn body(&mut self) -> Stmt<'t> {
        let single = |parser: &mut Self| {
            parser.recovering(Self::statement);
            Ok(())
        };
        let statements =
            if self.at(sym::OPEN_BRACE) { self.block() } else { self.nested(|parser| parser.scoped(single)) };
        Stmt::Block(statements.unwrap_or_default())
    }

    fn statement(&mut self) -> Checked<()> {
        if self.labels()? && self.at(sym::CLOSE_BRACE) {
            return Ok(());
        }
        self.obey_pragmas();
        let unroll = self.statement_attributes()?;
        let Token { symbol, loc, .. } = self.token;
        let statement = match symbol {
            sym::OPEN_BRACE => Stmt::Block(self.block()?),
            sym::IF => self.if_statement(),
            sym::SWITCH => self.switch_statement(),
            sym::WHILE | sym::DO | sym::FOR => {
                Stmt::Block(self.scoped(|parser| parser.loop_statement(unroll))?)
            }
            sym::GOTO | sym::BREAK | sym::CONTINUE | sym::RETURN => {
                self.advance();
                let jump = match symbol {
                    sym::GOTO => self.name().map(|name| self.check.goto(name.symbol, name.loc))?,
                    sym::RETURN if self.at(sym::SEMICOLON) => self.check.return_statement(None, loc)?,
                    sym::RETURN => {
                        self.expression().and_then(|value| self.check.return_statement(Some(value), loc))?
                    }
                    _ => self.check.leave(symbol, loc)?,
                };
                self.expect(sym::SEMICOLON)?;
                jump
            }
            _ => return self.simple_statement(),
        };
        self.statements.push(statement);
        Ok(())
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self) -> Checked<()> {
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        while self.eat(sym::EXTENSION) {}
        if self.starts_type(self.token) || self.at(sym::STATIC_ASSERT) || self.at_unknown_type() {
            return self.declaration();
        }
        let expr = self.expression().and_then(|expr| self.check.discarded(expr))?;
        self.statements.push(Stmt::Expr(expr));
        self.expect(sym::SEMICOLON).map(drop)
    }

    fn at_unknown_type(&mut self) -> bool {
        self.at_name()
            && matches!(self.check.lookup(self.token.symbol), Binding::Undeclared)
            && is_name(self.peek(1))
    }

    /// Reads the labels before a statement, and returns whether there were any.
    fn labels(&mut self) -> Checked<bool> {
        let before = self.labels;
        let mut shared = None;
        loop {
            let Token { symbol, loc, .. } = self.token;
            if symbol == sym::CASE || symbol == sym::DEFAULT {
                self.advance();
                let values = if symbol == sym::CASE { Some(self.constant_range("a case")?) } else { None };
                let label = self.check.case(values, shared, loc)?;
                if shared.replace(label).is_none() {
                    self.statements.push(Stmt::Label(label));
                }
            } else if self.at_name() && self.tokens[self.position + 1].symbol == sym::COLON {
                self.advance();
                let label = self.check.label(symbol, loc)?;
                self.statements.push(label);
            } else {
                return Ok(self.labels > before);
            }
            self.expect(sym::COLON)?;
            self.labels += 1;
        }
    }

    /// The unrolling that a pragma or an attribute asks of the next statement.
    fn statement_attributes(&mut self) -> Checked<Unroll> {
        let mut unroll = mem::take(&mut self.unroll);
        if self.at(sym::ATTRIBUTE) {
            let (start, mut attributes) = (self.position, Attributes { unroll, ..Attributes::default() });
            self.attributes(&mut attributes)?;
            unroll = attributes.unroll;
            if self.starts_type(self.token) {
                self.seek(start);
            }
        }
        Ok(unroll)
    }

    /// A statement's head in parentheses. After an error in it, the body is still worth checking.
    fn head<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let start = self.position;
        self.in_parentheses(parse).inspect_err(|_| {
            self.seek(start);
            self.skip_brackets();
        })
    }

    fn condition(&mut self) -> Checked<Node<'t>> {
        self.expression().and_then(|expr| self.check.condition(expr))
    }

    fn if_statement(&mut self) -> Stmt<'t> {
        self.advance();
        let condition = self.head(Self::condition);
        let labels = self.labels;
        let if_true = self.body();
        let if_false = self.eat(sym::ELSE).then(|| self.body());
        let Ok(condition) = condition else { return Stmt::Block(&[]) };
        let arena = self.check.arena;
        match condition.literal().filter(|_| labels == self.labels) {
            Some(0) => if_false.unwrap_or(Stmt::Block(&[])),
            Some(_) => if_true,
            None => {
                Stmt::If(condition, arena.alloc(if_true), if_false.map(|statement| &*arena.alloc(statement)))
            }
        }
    }

    fn switch_statement(&mut self) -> Stmt<'t> {
        let loc = self.advance().loc;
        let value = self.head(|parser| parser.expression().and_then(|expr| parser.check.switch_value(expr)));
        self.check.begin_switch(value.unwrap_or_else(|_| self.check.literal(0, Scalar::Long, loc)));
        let body = self.body();
        self.check.end_switch(body)
    }

    fn loop_statement(&mut self, unroll: Unroll) -> Checked<()> {
        let keyword = self.advance().symbol;
        let (mut condition, mut step) = (None, None);
        match keyword {
            sym::FOR => (condition, step) = self.head(Self::for_clauses).unwrap_or_default(),
            sym::WHILE => condition = self.head(Self::condition).ok(),
            _ => {}
        }
        let (next_turn, end) = self.check.begin_loop_body();
        let body = self.body();
        self.check.end_loop_body();
        if keyword == sym::DO {
            self.expect(sym::WHILE)?;
            condition = self.head(Self::condition).ok();
            self.expect(sym::SEMICOLON)?;
        }
        let statement =
            Loop { condition, tests_first: keyword != sym::DO, body, step, next_turn, end, unroll };
        self.statements.push(Stmt::Loop(self.check.arena.alloc(statement)));
        Ok(())
    }

    /// Adds a `for`'s first clause to the open block, and gives its condition and its step.
    fn for_clauses(&mut self) -> Checked<(Option<Node<'t>>, Option<Node<'t>>)> {
        self.simple_statement()?;
        let condition = if self.at(sym::SEMICOLON) { None } else { Some(self.condition()?) };
        self.expect(sym::SEMICOLON)?;
        if self.at(sym::CLOSE_PAREN) {
            return Ok((condition, None));
        }
        let step = self.expression()?;
        Ok((condition, Some(self.check.discarded(step)?)))
    }
}
