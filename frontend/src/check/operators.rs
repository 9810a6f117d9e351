//! Unary, binary, conditional and assignment operators.

use clport_ir::{Numeric, Scalar, Space};

use super::Checker;
use super::convert::{differ_in_sign, is_null, space_converts};
use crate::diagnostic::{Checked, Reported};
use crate::operator::Operator;
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::tree::{ExprKind, Node, Update, swizzle_lanes};
use crate::types::{Kind, Type, is_float, mask_of, promoted, rank};

impl<'t> Checker<'_, '_, 't> {
    /// `+`, `-`, `~` or `!`.
    pub fn unary(&mut self, operator: Symbol, operand: Node<'t>, loc: Loc) -> Checked<Node<'t>> {
        let value = self.value(operand)?;
        let numeric = value.ty.arithmetic().map(promoted);
        match (operator, numeric) {
            (sym::NOT, _) if value.ty.is_scalar() => {
                let truth = self.convert(value, Kind::Bool)?;
                self.truth(Operator::BitXor, truth, self.literal(1, Kind::Bool, loc), loc)
            }
            (sym::NOT, Some(vector)) => self.compare_with_zero(Operator::Equal, value, vector),
            (sym::PLUS, Some(numeric)) => self.convert(value, numeric),
            (sym::MINUS, Some(numeric)) => {
                let value = self.convert(value, numeric)?;
                self.node(ExprKind::Negate(value), numeric, loc)
            }
            (sym::TILDE, Some(numeric)) if !is_float(numeric.scalar) => {
                self.binary(Operator::BitXor, value, self.literal(u64::MAX, numeric.scalar, loc), loc)
            }
            _ => Err(self.error(loc, format!("'{}' cannot take a '{}'", self.spelling(operator), value.ty))),
        }
    }

    fn compare_with_zero(
        &mut self,
        operator: Operator,
        value: Node<'t>,
        vector: Numeric,
    ) -> Checked<Node<'t>> {
        let value = self.convert(value, vector)?;
        self.binary(operator, value, self.literal(0, vector.scalar, value.loc), value.loc)
    }

    /// An operation that gives a `bool`, as the `int` that C has it give.
    fn truth(&mut self, operator: Operator, left: Node<'t>, right: Node<'t>, loc: Loc) -> Checked<Node<'t>> {
        let truth = self.node(ExprKind::Binary(operator, left, right), Kind::Bool, loc)?;
        self.convert(truth, Scalar::Int)
    }

    pub fn binary(
        &mut self,
        operator: Operator,
        left: Node<'t>,
        right: Node<'t>,
        loc: Loc,
    ) -> Checked<Node<'t>> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        if operator.is_logical() && left.ty.is_scalar() && right.ty.is_scalar() {
            let (left, right) = (self.convert(left, Kind::Bool)?, self.convert(right, Kind::Bool)?);
            return match left.literal() {
                Some(known) if (known != 0) == (operator == Operator::Or) => self.convert(left, Scalar::Int),
                Some(_) => self.convert(right, Scalar::Int),
                None => self.truth(operator, left, right, loc),
            };
        }
        let (Some(x), Some(y)) = (left.ty.arithmetic(), right.ty.arithmetic()) else {
            return self.pointer_operation(operator, left, right, loc);
        };
        let common = match operator.is_shift() {
            true => (y.lanes == 1 || y.lanes == x.lanes).then(|| promoted(x)),
            false => self.common_type(x, y, loc),
        };
        let integers = !is_float(x.scalar) && !is_float(y.scalar);
        let Some(common) = common.filter(|_| integers || !operator.needs_integers()) else {
            return Err(self.bad_operands(left, right, loc));
        };
        if operator.is_logical() {
            let left = self.compare_with_zero(Operator::NotEqual, left, common)?;
            let right = self.compare_with_zero(Operator::NotEqual, right, common)?;
            let bitwise = if operator == Operator::And { Operator::BitAnd } else { Operator::BitOr };
            return self.binary(bitwise, left, right, loc);
        }
        let right_type = if operator.is_shift() { Numeric { lanes: x.lanes, ..y } } else { common };
        let (left, right) = (self.convert(left, common)?, self.convert(right, right_type)?);
        match (operator.is_comparison(), common.lanes) {
            (true, 1) => self.truth(operator, left, right, loc),
            (true, _) => self.node(ExprKind::Binary(operator, left, right), mask_of(common), loc),
            (false, _) => self.node(ExprKind::Binary(operator, left, right), common, loc),
        }
    }

    fn bad_operands(&mut self, left: Node<'t>, right: Node<'t>, loc: Loc) -> Reported {
        self.error(loc, format!("this operator cannot take '{}' and '{}'", left.ty, right.ty))
    }

    /// The usual arithmetic conversions (OpenCL C 6.2.6).
    fn common_type(&mut self, x: Numeric, y: Numeric, loc: Loc) -> Option<Numeric> {
        let higher = if rank(x.scalar) < rank(y.scalar) { y } else { x };
        let (vector, other) = if x.lanes > 1 { (x, y) } else { (y, x) };
        let [vector_type, other_type] = [vector, other].map(Type::from);
        match (vector.lanes, other.lanes) {
            _ if x == y => Some(promoted(x)),
            (1, _) => Some(promoted(higher)),
            (_, 1) if rank(other.scalar) <= rank(vector.scalar) => Some(vector),
            (_, 1) if is_float(other.scalar) == is_float(vector.scalar) => {
                let fault = format!("the scalar '{other_type}' outranks the elements of '{vector_type}'");
                self.warn(loc, fault + ", and is converted to their type");
                Some(vector)
            }
            _ if differ_in_sign(x, y) => {
                self.warn(
                    loc,
                    format!("'{vector_type}' and '{other_type}' differ in sign; both count as unsigned"),
                );
                Some(higher)
            }
            _ => None,
        }
    }

    fn pointer_operation(
        &mut self,
        operator: Operator,
        left: Node<'t>,
        right: Node<'t>,
        loc: Loc,
    ) -> Checked<Node<'t>> {
        match (operator, left.ty.pointee(), right.ty.pointee()) {
            (Operator::Add | Operator::Sub, Some(pointee), None) if right.ty.is_integer() => {
                let stride = self.stride(pointee, loc)?;
                let stride = if operator == Operator::Sub { stride.wrapping_neg() } else { stride };
                let mut bytes = self.convert(right, Scalar::Long)?;
                if stride != 1 {
                    bytes =
                        self.binary(Operator::Mul, bytes, self.literal(stride, Scalar::Long, loc), loc)?;
                }
                self.node(ExprKind::Offset(left, bytes), left.ty, loc)
            }
            (Operator::Add, None, Some(_)) if left.ty.is_integer() => {
                self.pointer_operation(operator, right, left, loc)
            }
            (Operator::Sub, Some(x), Some(y)) if x.bytes() == y.bytes() => {
                let stride = self.stride(x, loc)?.max(1);
                self.common_pointer(left, right, loc)?;
                let (left, right) = (self.convert(left, Scalar::Long)?, self.convert(right, Scalar::Long)?);
                let bytes = self.binary(Operator::Sub, left, right, loc)?;
                // The division is exact, so a shift needs no correction for the sign.
                let (divide, by) = match stride.is_power_of_two() {
                    true => (Operator::Shr, stride.ilog2().into()),
                    false => (Operator::Div, stride),
                };
                self.binary(divide, bytes, self.literal(by, Scalar::Long, loc), loc)
            }
            _ if operator.is_comparison() => {
                let ty = self.common_pointer(left, right, loc)?;
                let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
                self.truth(operator, left, right, loc)
            }
            _ => Err(self.bad_operands(left, right, loc)),
        }
    }

    fn stride(&mut self, pointee: Type<'t>, loc: Loc) -> Checked<u64> {
        if !pointee.is_complete() && pointee.kind != Kind::Void {
            return Err(self.error(loc, format!("cannot step over the incomplete type '{pointee}'")));
        }
        Ok(pointee.bytes())
    }

    /// The type in which two pointers, or a pointer and an integer, meet.
    fn common_pointer(&mut self, left: Node<'t>, right: Node<'t>, loc: Loc) -> Checked<Type<'t>> {
        let mismatch = || format!("'{}' and '{}' are different types", left.ty, right.ty);
        let (x, y) = match (left.ty.pointee(), right.ty.pointee()) {
            (Some(_), _) if is_null(right) => return Ok(left.ty),
            (_, Some(_)) if is_null(left) => return Ok(right.ty),
            (Some(x), Some(y)) => (x, y),
            (Some(_), None) | (None, Some(_)) if left.ty.is_integer() || right.ty.is_integer() => {
                self.warn(loc, mismatch());
                return Ok(if left.ty.is_integer() { right.ty } else { left.ty });
            }
            _ => return Err(self.bad_operands(left, right, loc)),
        };
        let spaces = [x.space(), y.space(), Space::Generic];
        let holds_both = |&to: &Space| space_converts(x.space(), to) && space_converts(y.space(), to);
        let Some(space) = spaces[..2 + usize::from(self.cx.is_cl2())].iter().copied().find(holds_both) else {
            return Err(
                self.error(loc, format!("'{}' and '{}' are in different address spaces", left.ty, right.ty))
            );
        };
        if x.kind != y.kind && x.kind != Kind::Void && y.kind != Kind::Void {
            self.warn(loc, mismatch());
        }
        let pointee = if x.kind == y.kind { x.aligned(x.align().min(y.align())) } else { Kind::Void.into() };
        Ok(self.pointer_to(pointee.with(x.qualifiers.union(y.qualifiers)).in_space(space)))
    }

    pub fn conditional(&mut self, operands: [Node<'t>; 3], loc: Loc) -> Checked<Node<'t>> {
        let [test, left, right] =
            [self.value(operands[0])?, self.value(operands[1])?, self.value(operands[2])?];
        let mask = test.ty.numeric().filter(|mask| mask.lanes > 1);
        let ty = match (left.ty.arithmetic(), right.ty.arithmetic()) {
            // Scalars that a vector chooses between are not promoted.
            (Some(x), Some(y)) if mask.is_some() && (x.lanes, y.lanes) == (1, 1) => {
                let scalar = if rank(x.scalar) < rank(y.scalar) { y.scalar } else { x.scalar };
                Numeric { scalar, lanes: test.ty.lanes() }.into()
            }
            (Some(x), Some(y)) => {
                self.common_type(x, y, loc).ok_or_else(|| self.bad_operands(left, right, loc))?.into()
            }
            _ if left.ty.kind == Kind::Void || right.ty.kind == Kind::Void => Kind::Void.into(),
            _ if left.ty.kind == right.ty.kind && left.ty.pointee().is_none() => left.ty,
            _ => self.common_pointer(left, right, loc)?,
        };
        let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
        let test = match mask {
            None => self.condition(test)?,
            Some(mask) if !is_float(mask.scalar) && mask.lanes == ty.lanes() => {
                if test.ty.bytes() != ty.bytes() {
                    self.warn(loc, format!("the elements of '{}' and '{ty}' differ in size", test.ty));
                }
                test
            }
            Some(_) => {
                return Err(
                    self.error(loc, format!("a '{}' cannot choose between values of '{ty}'", test.ty))
                );
            }
        };
        match test.literal() {
            Some(known) => Ok(if known != 0 { left } else { right }),
            None => self.node(ExprKind::Conditional(self.arena.alloc([test, left, right])), ty, loc),
        }
    }

    /// GNU's `test ?: otherwise`.
    pub fn value_or(&mut self, test: Node<'t>, otherwise: Node<'t>, loc: Loc) -> Checked<Node<'t>> {
        self.warn_once(loc, "'?:' with no middle operand is a GNU extension");
        let test = self.value(test)?;
        if test.literal().is_some() {
            return self.conditional([test, test, otherwise], loc);
        }
        let local = self.new_local(sym::EMPTY, test.ty);
        let saved = self.node(ExprKind::Local(local), local.ty.get(), loc)?;
        let first_use = self.assign(saved, test, loc)?;
        self.conditional([first_use, saved, otherwise], loc)
    }

    pub fn comma(&mut self, left: Node<'t>, right: Node<'t>, loc: Loc) -> Checked<Node<'t>> {
        let (left, right) = (self.discarded(left)?, self.value(right)?);
        if left.literal().is_some() {
            Ok(right)
        } else {
            self.node(ExprKind::Comma(left, right), right.ty, loc)
        }
    }

    pub fn assign(&mut self, target: Node<'t>, value: Node<'t>, loc: Loc) -> Checked<Node<'t>> {
        self.require_modifiable(target, loc)?;
        let value = self.assignable(value, target.ty)?;
        self.node(ExprKind::Assign(target, value), target.ty.unqualified(), loc)
    }

    /// `target op= operand`
    pub fn update(
        &mut self,
        operator: Operator,
        target: Node<'t>,
        operand: Node<'t>,
        loc: Loc,
    ) -> Checked<Node<'t>> {
        self.update_giving(false, operator, target, operand, loc)
    }

    /// `++` or `--`.
    pub fn step(&mut self, symbol: Symbol, target: Node<'t>, postfix: bool, loc: Loc) -> Checked<Node<'t>> {
        let operator = if symbol == sym::INCREMENT { Operator::Add } else { Operator::Sub };
        self.update_giving(postfix, operator, target, self.literal(1, Scalar::Char, loc), loc)
    }

    fn update_giving(
        &mut self,
        gives_previous: bool,
        operator: Operator,
        target: Node<'t>,
        operand: Node<'t>,
        loc: Loc,
    ) -> Checked<Node<'t>> {
        self.require_modifiable(target, loc)?;
        let (ty, operand) = (target.ty.unqualified(), self.value(operand)?);
        let previous = self.node(ExprKind::Previous, ty, loc)?;
        let right = if operand.literal().is_some() {
            operand
        } else {
            self.node(ExprKind::Operand, operand.ty, loc)?
        };
        let value = self.binary(operator, previous, right, loc)?;
        let value = self.assignable(value, ty)?;
        self.node(
            ExprKind::Update(self.arena.alloc(Update { target, operand, value, gives_previous })),
            ty,
            loc,
        )
    }

    fn require_modifiable(&mut self, target: Node<'t>, loc: Loc) -> Checked<()> {
        let ty = target.ty;
        let fault = match (target.kind, ty.kind) {
            _ if !target.is_object() => "is a value, not an object",

            (_, Kind::Array(_)) => "is an array",
            (_, Kind::Image(..)) => "is an image",
            _ if !ty.is_complete() => "has an incomplete type",
            (ExprKind::Swizzle(_, packed), _) if repeats_lane(packed, ty.lanes()) => {
                "names a vector element twice"
            }
            _ => return self.require_writable(target, loc),
        };
        Err(self.error(loc, format!("cannot assign to this: it {fault}")))
    }

    pub(super) fn require_writable(&mut self, target: Node<'t>, loc: Loc) -> Checked<()> {
        if target.ty.qualifiers.is_const || target.ty.space() == Space::Constant {
            return Err(self.error(loc, format!("cannot assign to a '{}', which is read-only", target.ty)));
        }
        Ok(())
    }
}

fn repeats_lane(packed: u64, count: u8) -> bool {
    swizzle_lanes(packed, count).fold(0u16, |seen, lane| seen | 1 << lane).count_ones() < count.into()
}
