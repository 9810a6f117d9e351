//! The state of the function being read: its labels, switches, loops and returns.

use std::mem;

use clport_ir::{FunctionId, Scalar};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binding, Checker, Declaration};
use crate::diagnostic::Checked;
use crate::operator::wrap;
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::tree::{Body, Expr, ExprKind, Label, Local, Node, Stmt, Switch};
use crate::types::{Kind, promoted};

#[derive(Default)]
pub struct FunctionState<'t> {
    pub id: Option<FunctionId>,
    pub locals: u32,
    /// The greatest depth of an expression since the innermost statement expression began.
    pub deepest: u32,
    params: Vec<&'t Local<'t>>,
    labels: usize,
    named_labels: FxHashMap<Symbol, NamedLabel>,
    gotos: Vec<(Symbol, Loc)>,
    breaks: Vec<Label>,
    continues: Vec<Label>,
    switches: Vec<OpenSwitch<'t>>,
    /// For each statement expression, the `goto`s inside it. They may leave it, but none may enter.
    enclosures: Vec<std::ops::Range<usize>>,
    enclosure: Option<usize>,
}

struct NamedLabel {
    label: Label,
    definition: Option<(Loc, Option<usize>)>,
}

struct OpenSwitch<'t> {
    value: Node<'t>,
    cases: Vec<(u64, Label)>,
    taken: FxHashSet<u64>,
    default: Option<Label>,
}

/// What a statement expression sets aside.
pub struct Outside<'t> {
    switches: Vec<OpenSwitch<'t>>,
    enclosure: Option<usize>,
    deepest: u32,
}

impl<'t> Checker<'_, '_, 't> {
    /// Opens the scope that a function's parameters share with its outermost block.
    pub fn begin_function(&mut self, id: FunctionId, loc: Loc, params: &[Declaration<'t>]) {
        let function = &self.program.functions[id];
        let (name, earlier, result) = (function.name, function.loc, function.result);
        if function.body.is_some() {
            self.defined_twice(name, loc, earlier);
        }
        if !result.is_complete() && result.kind != Kind::Void {
            self.error(loc, format!("the result has the incomplete type '{result}'"));
        }
        self.program.functions[id].loc = loc;
        self.function = FunctionState { id: Some(id), ..FunctionState::default() };
        self.enter_scope();
        for param in params {
            if !param.ty.is_complete() {
                self.error(param.loc, format!("this parameter has the incomplete type '{}'", param.ty));
            }
            let local = self.new_local(param.name, param.ty);
            self.function.params.push(local);
            if param.name != sym::EMPTY {
                self.bind(param.name, Binding::Local(local, None), param.loc).ok();
            }
        }
    }

    pub fn end_function(&mut self, id: FunctionId, statement: Stmt<'t>) {
        self.leave_scope();
        let state = mem::take(&mut self.function);
        for (index, &(name, loc)) in state.gotos.iter().enumerate() {
            let fault = match state.named_labels[&name].definition {
                None => "is not defined",
                Some((_, Some(inside))) if !state.enclosures[inside].contains(&index) => {
                    "is inside a statement expression"
                }
                Some(_) => continue,
            };
            self.error(loc, format!("the label '{}' {fault}", self.spelling(name)));
        }
        let params = self.arena.alloc_slice_copy(&state.params);
        self.program.functions[id].body = Some(Body { params, statement, locals: state.locals });
    }

    fn new_label(&mut self) -> Label {
        self.function.labels += 1;
        Label::new(self.function.labels - 1)
    }

    fn named_label(&mut self, name: Symbol) -> &mut NamedLabel {
        let label = self.new_label();
        self.function.named_labels.entry(name).or_insert(NamedLabel { label, definition: None })
    }

    pub fn label(&mut self, name: Symbol, loc: Loc) -> Checked<Stmt<'t>> {
        let enclosure = self.function.enclosure;
        let named = self.named_label(name);
        match named.definition.replace((loc, enclosure)) {
            Some((earlier, _)) => Err(self.defined_twice(name, loc, earlier)),
            None => Ok(Stmt::Label(named.label)),
        }
    }

    pub fn goto(&mut self, name: Symbol, loc: Loc) -> Stmt<'t> {
        self.function.gotos.push((name, loc));
        Stmt::Goto(self.named_label(name).label)
    }

    /// `break` or `continue`.
    pub fn leave(&mut self, keyword: Symbol, loc: Loc) -> Checked<Stmt<'t>> {
        let (targets, fault) = match keyword {
            sym::BREAK => (&self.function.breaks, "'break' is outside any loop or switch"),
            _ => (&self.function.continues, "'continue' is outside any loop"),
        };
        targets.last().copied().map(Stmt::Goto).ok_or_else(|| self.error(loc, fault))
    }

    /// Gives the targets of `continue` and `break`.
    pub fn begin_loop_body(&mut self) -> (Label, Label) {
        let (next_turn, end) = (self.new_label(), self.new_label());
        self.function.continues.push(next_turn);
        self.function.breaks.push(end);
        (next_turn, end)
    }

    pub fn end_loop_body(&mut self) {
        self.function.continues.pop();
        self.function.breaks.pop();
    }

    pub fn switch_value(&mut self, expr: Node<'t>) -> Checked<Node<'t>> {
        let value = self.value(expr)?;
        match value.ty.arithmetic().filter(|_| value.ty.is_integer()) {
            Some(numeric) => self.convert(value, promoted(numeric)),
            None => Err(self.error(value.loc, format!("cannot switch on a '{}'", value.ty))),
        }
    }

    pub fn begin_switch(&mut self, value: Node<'t>) {
        let end = self.new_label();
        self.function.breaks.push(end);
        self.function.switches.push(OpenSwitch {
            value,
            cases: Vec::new(),
            taken: FxHashSet::default(),
            default: None,
        });
    }

    pub fn end_switch(&mut self, body: Stmt<'t>) -> Stmt<'t> {
        let open = self.function.switches.pop().zip(self.function.breaks.pop());
        let (OpenSwitch { value, cases, default, .. }, end) = open.expect("a switch is open");
        let cases = self.arena.alloc_slice_copy(&cases);
        Stmt::Switch(self.arena.alloc(Switch { value, cases, default: default.unwrap_or(end), body, end }))
    }

    /// `case FIRST ... LAST:`, or with no values `default:`. `shared` is the label just before it, if any.
    pub fn case(&mut self, values: Option<(i128, i128)>, shared: Option<Label>, loc: Loc) -> Checked<Label> {
        let label = shared.unwrap_or_else(|| self.new_label());
        let Some(switch) = self.function.switches.last_mut() else {
            return Err(self.error(loc, "this label is outside any switch"));
        };
        let Some((first, last)) = values else {
            let repeated = switch.default.replace(label).is_some();
            return if repeated {
                Err(self.error(loc, "this switch already has a default"))
            } else {
                Ok(label)
            };
        };
        let scalar = switch.value.ty.numeric().map_or(Scalar::Int, |numeric| numeric.scalar);
        let (first, last) = (wrap(first, scalar), wrap(last, scalar));
        self.spend_range((last - first).max(0) as u64, loc)?;
        let switch = self.function.switches.last_mut().expect("a switch is open");
        for value in first..=last {
            let bits = value as u64 & scalar.ir_type().mask();
            if !switch.taken.insert(bits) {
                return Err(self.error(loc, format!("this switch already has a case {value}")));
            }
            switch.cases.push((bits, label));
        }
        Ok(label)
    }

    pub fn return_statement(&mut self, expr: Option<Node<'t>>, loc: Loc) -> Checked<Stmt<'t>> {
        let result = self.function.id.map_or(Kind::Void.into(), |id| self.program.functions[id].result);
        Ok(Stmt::Return(match (expr, result.kind) {
            (None, Kind::Void) => None,
            (None, _) => {
                self.warn(loc, format!("this function should return a '{result}'"));
                None
            }
            (Some(expr), Kind::Void) => {
                if expr.ty.kind != Kind::Void {
                    self.warn(loc, "this function returns void, so the value is dropped");
                }
                Some(self.cast(expr, result, loc)?)
            }
            (Some(expr), _) => Some(self.assignable(expr, result)?),
        }))
    }

    pub fn begin_statement_expression(&mut self, loc: Loc) -> Checked<Outside<'t>> {
        if self.function.id.is_none() {
            return Err(self.error(loc, "a statement expression must be inside a function"));
        }
        self.warn_once(loc, "statement expressions are a GNU extension");
        let state = &mut self.function;
        let enclosure = state.enclosure.replace(state.enclosures.len());
        state.enclosures.push(state.gotos.len()..usize::MAX);
        Ok(Outside {
            switches: mem::take(&mut state.switches),
            enclosure,
            deepest: mem::take(&mut state.deepest),
        })
    }

    pub fn end_statement_expression(
        &mut self,
        outside: Outside<'t>,
        body: &'t [Stmt<'t>],
        loc: Loc,
    ) -> Node<'t> {
        let state = &mut self.function;
        if let Some(inside) = mem::replace(&mut state.enclosure, outside.enclosure) {
            state.enclosures[inside].end = state.gotos.len();
        }
        let depth = state.deepest + 1;
        (state.switches, state.deepest) = (outside.switches, depth.max(outside.deepest));
        let (statements, result) = match body {
            [before @ .., Stmt::Expr(last)] => (before, Some(*last)),
            _ => (body, None),
        };
        let ty = result.map_or(Kind::Void.into(), |result| result.ty);
        let kind = ExprKind::Statements(self.arena.alloc((Stmt::Block(statements), result)));
        self.arena.alloc(Expr { kind, ty, loc, depth })
    }
}
