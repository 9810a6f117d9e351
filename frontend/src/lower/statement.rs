//! Statements, as blocks and branches in the shape that the source has.

use clport_ir::{Block, Exit, Values};

use super::Lowering;
use super::memory::Memory;
use crate::tree::{Label, Loop, Node, Stmt, Switch};

impl<'t> Lowering<'_, '_, '_, 't> {
    pub(super) fn statement(&mut self, statement: &Stmt<'t>) {
        match *statement {
            Stmt::Expr(expr) => self.evaluate(expr),
            Stmt::Initialize(local, values, loc) => {
                self.ir.location = self.unit.location(loc);
                self.initialize(local, values);
            }
            Stmt::Block(statements) => {
                let outer_rules = self.ir.float_rules;
                statements.iter().for_each(|statement| self.statement(statement));
                self.ir.float_rules = outer_rules;
            }
            Stmt::Contract(allowed) => self.ir.float_rules = self.unit.float_rules(allowed),
            Stmt::If(test, if_true, if_false) => {
                let test = self.scalar(test);
                self.diamond(test, |this, taken| {
                    if let Some(arm) = if taken { Some(if_true) } else { if_false } {
                        this.statement(arm);
                    }
                });
            }
            Stmt::Loop(statement) => self.loop_statement(statement),
            Stmt::Switch(statement) => self.switch_statement(statement),
            Stmt::Label(label) => self.reach(label),
            Stmt::Goto(label) => {
                let target = self.block_of(label);
                self.leave(Exit::jump(target));
            }
            Stmt::Return(None) => {
                // C leaves a missing result undefined only if it is used.
                let types = self.ir.function().returns.clone();
                let zeros = self.ir.zeros(&types);
                self.leave(Exit::ret(&zeros));
            }
            Stmt::Return(Some(value)) => {
                let results = match self.result_address {
                    Some(address) => {
                        self.store_value(Memory::private(address, value.ty), value);
                        Values::new()
                    }
                    None => self.lanes(value),
                };
                self.leave(Exit::ret(&results));
            }
        }
    }

    fn block_of(&mut self, label: Label) -> Block {
        *self.labels[label].get_or_insert_with(|| self.ir.add_block())
    }

    /// Runs into a label.
    fn reach(&mut self, label: Label) {
        let block = self.block_of(label);
        self.ir.end_then(Exit::jump(block), block);
    }

    /// Runs into a loop's own label, which needs a block only if something has jumped to it.
    fn reach_if_used(&mut self, label: Label) {
        if self.labels[label].is_some() {
            self.reach(label);
        }
    }

    /// Ends the block, and goes on in one that only a label can make reachable.
    fn leave(&mut self, exit: Exit) {
        let next = self.ir.add_block();
        self.ir.end_then(exit, next);
    }

    fn loop_statement(&mut self, statement: &Loop<'t>) {
        let Loop { condition, tests_first, ref body, step, next_turn, end, unroll } = *statement;
        // `do { ... } while (0)` is no loop.
        let repeats = tests_first || condition.is_none_or(|condition| condition.literal() != Some(0));
        let header = repeats.then(|| self.ir.add_block());
        if let Some(header) = header {
            self.ir.function_mut().blocks[header].unroll = unroll;
            self.ir.end_then(Exit::jump(header), header);
        }
        if tests_first {
            self.leave_unless(condition, end);
        }
        self.statement(body);
        self.reach_if_used(next_turn);
        if let Some(step) = step {
            self.evaluate(step);
        }
        if let Some(header) = header {
            self.leave_unless(condition.filter(|_| !tests_first), end);
            self.leave(Exit::jump(header));
        }
        self.reach_if_used(end);
    }

    fn leave_unless(&mut self, condition: Option<Node<'t>>, end: Label) {
        if let Some(condition) = condition.filter(|condition| condition.literal() != Some(1)) {
            let (test, stay, end) = (self.scalar(condition), self.ir.add_block(), self.block_of(end));
            self.ir.end_then(Exit::branch(test, stay, end), stay);
        }
    }

    fn switch_statement(&mut self, statement: &Switch<'t>) {
        let value = self.scalar(statement.value);
        let cases: Vec<_> =
            statement.cases.iter().map(|&(bits, label)| (bits, self.block_of(label))).collect();
        let default = self.block_of(statement.default);
        self.leave(Exit::switch(value, &cases, default));
        self.statement(&statement.body);
        self.reach_if_used(statement.end);
    }
}
