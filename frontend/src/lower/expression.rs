//! Values: a scalar or vector becomes its lanes, and an aggregate the memory that holds it.

use clport_ir::{self as ir, Binary, Cast, Compare, Exit, Op, Unary, Value, Values};
use smallvec::{SmallVec, smallvec};

use super::memory::Memory;
use super::{Lowering, lane_types};
use crate::operator::Operator;
use crate::tree::{ExprKind, Node, Update};
use crate::types::Type;

fn is_signed(ty: Type) -> bool {
    ty.numeric().is_some_and(|numeric| numeric.scalar.is_signed_int())
}

impl<'t> Lowering<'_, '_, '_, 't> {
    /// Makes `expr`'s place that of the instructions which follow.
    pub(super) fn locate(&mut self, expr: Node<'t>) {
        self.ir.location = self.unit.location(expr.loc);
    }

    pub(super) fn evaluate(&mut self, expr: Node<'t>) {
        if expr.ty.is_aggregate() {
            self.aggregate(expr);
        } else {
            self.lanes(expr);
        }
    }

    pub(super) fn scalar(&mut self, expr: Node<'t>) -> Value {
        self.lanes(expr)[0]
    }

    pub(super) fn zeros(&mut self, ty: Type<'t>) -> Values {
        lane_types(ty).map(|lane| self.ir.constant(lane, 0)).collect()
    }

    /// The value of an expression that is no aggregate. `void` has no lanes.
    pub(super) fn lanes(&mut self, expr: Node<'t>) -> Values {
        let ty = expr.ty;
        match expr.kind {
            _ if self.is_past_limit() => self.zeros(ty),
            ExprKind::Literal(bits) => smallvec![self.ir.constant(ty.lane_type(), bits)],
            ExprKind::Load(object) => {
                let place = self.place(object);
                if !matches!(object.kind, ExprKind::Local(_)) {
                    self.locate(expr);
                }
                self.read(place)
            }
            ExprKind::AddressOf(object) => smallvec![self.memory(object).pointer],
            ExprKind::Convert(from) => self.conversion(from, ty),
            ExprKind::Vector(parts) => parts.iter().flat_map(|part| self.lanes(part)).collect(),
            ExprKind::Swizzle(base, packed) => {
                let whole = self.lanes(base);
                self.swizzle(&whole, packed, ty.lanes())
            }
            ExprKind::Negate(operand) => {
                self.lanes(operand).into_iter().map(|lane| self.negate(lane)).collect()
            }
            ExprKind::Binary(operator, left, right) if operator.is_logical() => {
                self.logical(operator, left, right)
            }
            ExprKind::Binary(operator, left, right) => {
                let pairs = self.lanes(left).into_iter().zip(self.lanes(right));
                pairs.map(|(x, y)| self.binary(operator, x, y, left.ty, ty.lane_type())).collect()
            }
            ExprKind::Offset(pointer, bytes) => {
                let (pointer, bytes) = (self.scalar(pointer), self.scalar(bytes));
                smallvec![self.ir.ptr_add(pointer, bytes)]
            }
            ExprKind::Conditional(operands) => self.conditional(operands, ty),
            ExprKind::Assign(target, value) => {
                let (lanes, place) = (self.lanes(value), self.place(target));
                self.locate(target);
                self.write(place, &lanes);
                lanes
            }
            ExprKind::Update(update) => self.update(update),
            ExprKind::Previous => self.updates.last().expect("an update is in progress").0.clone(),
            ExprKind::Operand => self.updates.last().expect("an update is in progress").1.clone(),
            ExprKind::Call(call) => self.call(call, expr, None),
            ExprKind::IfInSpace(space, pointer) => {
                let (pointer, null) = (self.scalar(pointer), self.ir.constant(ir::Type::Ptr, 0));
                let inside = self.ir.pure(Op::InSpace(space), &[pointer], ir::Type::Bool);
                smallvec![self.ir.select(inside, pointer, null)]
            }
            _ => self.up_to_last(expr).map(|last| self.lanes(last)).unwrap_or_default(),
        }
    }

    /// Evaluates a comma or statement expression but for the part that gives its value.
    fn up_to_last(&mut self, expr: Node<'t>) -> Option<Node<'t>> {
        match expr.kind {
            ExprKind::Comma(first, last) => {
                self.evaluate(first);
                Some(last)
            }
            ExprKind::Statements((statements, last)) => {
                self.statement(statements);
                *last
            }
            _ => unreachable!("the checker reads objects through Load"),
        }
    }

    /// Memory that holds a struct's value until the next side effect.
    pub(super) fn aggregate(&mut self, expr: Node<'t>) -> Memory {
        match expr.kind {
            ExprKind::Load(object) => self.memory(object),
            ExprKind::Assign(target, value) => {
                let (to, from) = (self.memory(target), self.aggregate(value));
                self.locate(target);
                self.copy(to, from, expr.ty);
                to
            }
            ExprKind::Call(call) => {
                let result = self.temporary(expr.ty);
                self.call(call, expr, Some(result.pointer));
                result
            }
            ExprKind::Conditional(&[test, if_true, if_false]) => {
                let (result, test) = (self.temporary(expr.ty), self.scalar(test));
                self.diamond(test, |this, taken| {
                    this.store_value(result, if taken { if_true } else { if_false })
                });
                result
            }
            _ => {
                let last = self.up_to_last(expr).expect("an expression with a type has a value");
                self.aggregate(last)
            }
        }
    }

    /// Branches on `test`, lowers each arm with `arm`, and goes on where they meet.
    pub(super) fn diamond(&mut self, test: Value, mut arm: impl FnMut(&mut Self, bool)) {
        let [if_true, if_false, merge] = [(); 3].map(|()| self.ir.add_block());
        self.ir.end_then(Exit::branch(test, if_true, if_false), if_true);
        arm(self, true);
        self.ir.end_then(Exit::jump(merge), if_false);
        arm(self, false);
        self.ir.end_then(Exit::jump(merge), merge);
    }

    /// A [`Self::diamond`] whose arms give lanes of these types.
    fn choice(
        &mut self,
        test: Value,
        types: impl Iterator<Item = ir::Type>,
        mut arm: impl FnMut(&mut Self, bool) -> Values,
    ) -> Values {
        let results: SmallVec<[_; 4]> = types.map(|ty| self.ir.add_variable(ty)).collect();
        self.diamond(test, |this, taken| {
            for (lane, &result) in arm(this, taken).into_iter().zip(&results) {
                this.ir.set(result, lane);
            }
        });
        results.into_iter().map(|result| self.ir.get(result)).collect()
    }

    fn logical(&mut self, operator: Operator, left: Node<'t>, right: Node<'t>) -> Values {
        let (test, is_or) = (self.scalar(left), operator == Operator::Or);
        self.choice(test, lane_types(left.ty), |this, taken| match taken == is_or {
            true => smallvec![this.ir.constant(ir::Type::Bool, is_or.into())],
            false => this.lanes(right),
        })
    }

    fn conditional(&mut self, &[test, if_true, if_false]: &[Node<'t>; 3], ty: Type<'t>) -> Values {
        let tests = self.lanes(test);
        if let [test] = tests[..] {
            return self.choice(test, lane_types(ty), |this, taken| {
                this.lanes(if taken { if_true } else { if_false })
            });
        }
        let arms = self.lanes(if_true).into_iter().zip(self.lanes(if_false));
        let select = |(test, (x, y))| {
            let top_bit = self.ir.compare_with(Compare::SLt, test, 0);
            self.ir.select(top_bit, x, y)
        };
        tests.into_iter().zip(arms).map(select).collect()
    }

    fn update(&mut self, update: &Update<'t>) -> Values {
        let (operand, place) = (self.lanes(update.operand), self.place(update.target));
        self.locate(update.target);
        let previous = self.read(place);
        self.updates.push((previous.clone(), operand));
        let value = self.lanes(update.value);
        self.updates.pop();
        self.write(place, &value);
        if update.gives_previous { previous } else { value }
    }

    fn negate(&mut self, x: Value) -> Value {
        let ty = self.ir.type_of(x);
        if ty.is_float() {
            return self.ir.unary(Unary::FNeg, x);
        }
        let zero = self.ir.constant(ty, 0);
        self.ir.binary(Binary::Sub, zero, x)
    }

    /// One lane of an operation on two `operands`.
    fn binary(
        &mut self,
        operator: Operator,
        x: Value,
        y: Value,
        operands: Type<'t>,
        result: ir::Type,
    ) -> Value {
        fn by_type<T>(ty: Type, float: T, signed: T, unsigned: T) -> T {
            if ty.lane_type().is_float() {
                float
            } else if is_signed(ty) {
                signed
            } else {
                unsigned
            }
        }
        let (less, at_most) = (
            by_type(operands, Compare::FLt, Compare::SLt, Compare::ULt),
            by_type(operands, Compare::FLe, Compare::SLe, Compare::ULe),
        );
        let mut compare = |compare, x, y| {
            let truth = self.ir.compare(compare, x, y);
            self.ir.resize(truth, result, true)
        };
        let op = match operator {
            Operator::Less => return compare(less, x, y),
            Operator::Greater => return compare(less, y, x),
            Operator::LessEqual => return compare(at_most, x, y),
            Operator::GreaterEqual => return compare(at_most, y, x),
            Operator::Equal => {
                return compare(by_type(operands, Compare::FEq, Compare::Eq, Compare::Eq), x, y);
            }
            Operator::NotEqual => {
                return compare(by_type(operands, Compare::FNe, Compare::Ne, Compare::Ne), x, y);
            }
            Operator::Div
                if !self.unit.is_library
                    && let Some(float) = operands.numeric().filter(|_| result.is_float()) =>
            {
                return self.divide(float.scalar, x, y);
            }
            Operator::BitXor if self.ir.as_constant(y) == Some(result.mask()) => {
                return self.ir.unary(Unary::Not, x);
            }
            Operator::Add => by_type(operands, Binary::FAdd, Binary::Add, Binary::Add),
            Operator::Sub => by_type(operands, Binary::FSub, Binary::Sub, Binary::Sub),
            Operator::Mul => by_type(operands, Binary::FMul, Binary::Mul, Binary::Mul),
            Operator::Div => by_type(operands, Binary::FDiv, Binary::SDiv, Binary::UDiv),
            Operator::Rem if is_signed(operands) => Binary::SRem,
            Operator::Rem => Binary::URem,
            Operator::Shl => Binary::Shl,
            Operator::Shr if is_signed(operands) => Binary::AShr,
            Operator::Shr => Binary::LShr,
            Operator::BitAnd | Operator::And => Binary::And,
            Operator::BitOr | Operator::Or => Binary::Or,
            Operator::BitXor => Binary::Xor,
        };
        self.ir.binary(op, x, y)
    }

    fn conversion(&mut self, from: Node<'t>, to: Type<'t>) -> Values {
        if lane_types(to).next().is_none() {
            self.evaluate(from);
            return Values::new();
        }
        let mut lanes = self.lanes(from);
        for lane in &mut lanes {
            *lane = self.convert(*lane, is_signed(from.ty), to);
        }
        lanes.resize(to.lanes().into(), lanes[0]);
        lanes
    }

    fn convert(&mut self, x: Value, signed: bool, to: Type<'t>) -> Value {
        let (source, target) = (self.ir.type_of(x), to.lane_type());
        match (source, target) {
            _ if source == target => x,
            (_, ir::Type::Bool) => {
                self.ir.compare_with(if source.is_float() { Compare::FNe } else { Compare::Ne }, x, 0)
            }
            (ir::Type::Ptr, _) => {
                let address = self.ir.bitcast(x, ir::Type::I64);
                self.ir.resize(address, target, false)
            }
            (_, ir::Type::Ptr) => {
                let address = self.ir.resize(x, ir::Type::I64, signed);
                self.ir.bitcast(address, target)
            }
            (ir::Type::Bool, _) if target.is_float() => {
                let [one, zero] = [1.0, 0.0].map(|value| self.ir.float(target, value));
                self.ir.select(x, one, zero)
            }
            _ => match (source.is_float(), target.is_float()) {
                (true, true) => self.ir.cast(Cast::FloatResize, x, target),
                (true, false) => self.ir.cast(if is_signed(to) { Cast::FToS } else { Cast::FToU }, x, target),
                (false, true) => self.ir.cast(if signed { Cast::SToF } else { Cast::UToF }, x, target),
                (false, false) => self.ir.resize(x, target, signed),
            },
        }
    }
}
