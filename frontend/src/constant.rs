//! Constant expressions: the scalars that the checker folds, and the data of initializers.

use clport_builtins::Implementation;
use clport_ir::{self as ir, GlobalId, Scalar, Space, StoredPointer};
use smallvec::{SmallVec, smallvec};

use crate::operator::{Operator, wrap};
use crate::tree::{Callee, Definition, Expr, ExprKind, Initializer, Node, Program, swizzle_lanes};
use crate::types::{Kind, Type};

/// One lane of a constant.
#[derive(Clone, Copy)]
pub struct Lane {
    pub bits: u64,
    /// If set, this is an address, `bits` bytes into that variable.
    pub base: Option<GlobalId>,
}

impl Lane {
    fn number(self) -> Option<u64> {
        self.base.is_none().then_some(self.bits)
    }
}

impl From<u64> for Lane {
    fn from(bits: u64) -> Self {
        Self { bits, base: None }
    }
}

type Lanes = SmallVec<[Lane; 2]>;

/// The element type that gives a value's bits their meaning.
fn element(ty: Type) -> Scalar {
    ty.numeric().map_or(Scalar::ULong, |numeric| numeric.scalar)
}

/// The value of an integer literal, with the sign that its type gives it.
pub fn integer(expr: &Expr) -> Option<i128> {
    expr.literal().filter(|_| expr.ty.is_integer()).map(|bits| wrap(bits.into(), element(expr.ty)))
}

/// The lanes of a value that is no aggregate, if it is constant.
pub fn evaluate(expr: &Expr, program: &Program) -> Option<Lanes> {
    let value = |expr| evaluate(expr, program);
    let lane_type = expr.ty.lane_type();
    Some(match expr.kind {
        ExprKind::Literal(bits) => smallvec![bits.into()],
        ExprKind::AddressOf(object) => smallvec![address(object, program)?],
        ExprKind::Load(object) => load(object, program)?,
        ExprKind::Convert(from) if expr.ty.kind != Kind::Void => {
            let mut lanes = value(from)?;
            for lane in &mut lanes {
                *lane = convert(*lane, from.ty, expr.ty)?;
            }
            lanes.resize(expr.ty.lanes().into(), lanes[0]);
            lanes
        }
        ExprKind::Vector(parts) => parts.iter().try_fold(Lanes::new(), |mut lanes, part| {
            lanes.extend(value(part)?);
            Some(lanes)
        })?,
        ExprKind::Swizzle(base, packed) => swizzle(&value(base)?, packed, expr.ty),
        ExprKind::Negate(operand) => {
            let negate = |bits: u64| match lane_type.is_float() {
                true => bits ^ lane_type.sign_bit(),
                false => bits.wrapping_neg() & lane_type.mask(),
            };
            value(operand)?.iter().map(|lane| Some(negate(lane.number()?).into())).collect::<Option<_>>()?
        }
        ExprKind::Binary(operator, left, right) => {
            let truth = if operator.is_comparison() { lane_type.mask() } else { 1 };
            let apply = |(x, y): (Lane, Lane)| {
                // Two addresses in one variable are a constant apart.
                let is_known = x.base == y.base && (x.base.is_none() || operator == Operator::Sub);
                binary(operator, is_known.then_some(x.bits)?, y.bits, element(left.ty))
            };
            let lanes = value(left)?.into_iter().zip(value(right)?).map(apply);
            lanes.map(|bits| Some((bits? * truth).into())).collect::<Option<_>>()?
        }
        ExprKind::Offset(pointer, bytes) => smallvec![offset(value(pointer)?[0], value(bytes)?[0].number()?)],
        ExprKind::Conditional(&[condition, if_true, if_false]) => {
            let top = condition.ty.lane_type().sign_bit();
            let arms = value(if_true)?.into_iter().zip(value(if_false)?);
            let choose = |((x, y), test): ((Lane, Lane), &Lane)| if test.bits & top != 0 { x } else { y };
            arms.zip(value(condition)?.iter().cycle()).map(choose).collect()
        }
        ExprKind::Call(call) => match (call.callee, call.arguments) {
            (Callee::Builtin(Implementation::Reinterpret), [x]) if x.ty.lanes() == expr.ty.lanes() => {
                value(x)?
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn swizzle(lanes: &[Lane], packed: u64, ty: Type) -> Lanes {
    swizzle_lanes(packed, ty.lanes()).map(|lane| lanes.get(lane).copied().unwrap_or(0.into())).collect()
}

fn offset(address: Lane, bytes: u64) -> Lane {
    Lane { bits: address.bits.wrapping_add(bytes), ..address }
}

fn address(object: &Expr, program: &Program) -> Option<Lane> {
    match object.kind {
        ExprKind::Global(id) if object.ty.space() != Space::Local => Some(Lane { bits: 0, base: Some(id) }),
        ExprKind::Deref(pointer) => Some(evaluate(pointer, program)?[0]),
        ExprKind::Member(base, bytes) => Some(offset(address(base, program)?, bytes)),
        _ => None,
    }
}

/// The data of the read-only variable that `object` is part of, and the offset in it.
fn read_only_data<'p>(object: &Expr, program: &'p Program) -> Option<(&'p ir::Initializer, usize)> {
    let address = address(object, program)?;
    let global = &program.globals[address.base?];
    let fixed = global.ty.space() == Space::Constant || global.ty.qualifiers.is_const;
    let inside = address.bits.checked_add(object.ty.bytes())? <= global.ty.bytes();
    match &global.definition {
        Definition::Data(data) if fixed && inside && !object.ty.qualifiers.is_volatile => {
            Some((data, address.bits as usize))
        }
        _ => None,
    }
}

fn load(object: &Expr, program: &Program) -> Option<Lanes> {
    match object.kind {
        _ if object.ty.is_aggregate() => None,
        ExprKind::Swizzle(base, packed) => Some(swizzle(&load(base, program)?, packed, object.ty)),
        ExprKind::Temporary((_, [(_, value)])) => evaluate(value, program),
        _ => {
            let (data, start) = read_only_data(object, program)?;
            let size = object.ty.lane_type().bytes() as usize;
            let read = |lane: usize| {
                let start = start + lane * size;
                if let Ok(at) = data.pointers.binary_search_by_key(&start, |pointer| pointer.offset as usize)
                {
                    return Lane {
                        bits: data.pointers[at].addend as u64,
                        base: Some(data.pointers[at].target),
                    };
                }
                let bytes = (start..start + size).map(|at| data.bytes.get(at).copied().unwrap_or(0));
                bytes.rfold(0, |bits, byte| bits << 8 | u64::from(byte)).into()
            };
            Some((0..object.ty.lanes().into()).map(read).collect())
        }
    }
}

fn convert(lane: Lane, from: Type, to: Type) -> Option<Lane> {
    let (source, target) = (from.lane_type(), to.lane_type());
    let Some(bits) = lane.number() else {
        return match target {
            ir::Type::Bool => Some(1.into()),
            ir::Type::Ptr | ir::Type::I64 => Some(lane),
            _ => None,
        };
    };
    let bits = if source.is_float() {
        let value = source.float_value(bits);
        match target {
            ir::Type::Bool => (value != 0.0).into(),
            _ if target.is_float() => target.float_bits(value),
            _ => value as i128 as u64,
        }
    } else {
        let value = wrap(bits.into(), element(from));
        match target {
            ir::Type::Bool => (value != 0).into(),
            // Going through double would round twice.
            ir::Type::F32 => (value as f32).to_bits().into(),
            _ if target.is_float() => target.float_bits(value as f64),
            _ => value as u64,
        }
    };
    Some((bits & target.mask()).into())
}

fn binary(operator: Operator, x: u64, y: u64, scalar: Scalar) -> Option<u64> {
    let ty = scalar.ir_type();
    if !ty.is_float() {
        return Some(
            operator.apply(wrap(x.into(), scalar), wrap(y.into(), scalar), scalar)? as u64 & ty.mask(),
        );
    }
    // Double has over twice the digits of the narrower types, so rounding again is harmless for these operations.
    let (x, y) = (ty.float_value(x), ty.float_value(y));
    Some(ty.float_bits(match operator {
        Operator::Add => x + y,
        Operator::Sub => x - y,
        Operator::Mul => x * y,
        Operator::Div => x / y,
        _ => return operator.compare(x, y).map(u64::from),
    }))
}

/// The bytes of an object with this initializer, or the first value that is not constant.
pub fn data<'t>(values: Initializer<'t>, program: &Program) -> Result<ir::Initializer, Node<'t>> {
    let mut data = ir::Initializer::default();
    for &(offset, value) in values {
        write(&mut data, offset as usize, value, program).ok_or(value)?;
    }
    Ok(data)
}

fn write(data: &mut ir::Initializer, start: usize, value: &Expr, program: &Program) -> Option<()> {
    if value.ty.is_aggregate() {
        let ExprKind::Load(object) = value.kind else { return None };
        if let ExprKind::Temporary((_, values)) = object.kind {
            return values
                .iter()
                .try_for_each(|&(at, value)| write(data, start + at as usize, value, program));
        }
        let (source, from) = read_only_data(object, program).filter(|_| !value.ty.contents().has_pointer)?;
        let bytes = source.bytes.get(from..).unwrap_or_default();
        write_bytes(data, start, &bytes[..bytes.len().min(value.ty.bytes() as usize)]);
        return Some(());
    }
    let size = value.ty.lane_type().bytes() as usize;
    for (start, Lane { bits, base }) in (start..).step_by(size).zip(evaluate(value, program)?) {
        match base {
            Some(target) => {
                data.pointers.push(StoredPointer { offset: start as u32, target, addend: bits as i64 })
            }
            None if bits == 0 && start >= data.bytes.len() => {}
            None => write_bytes(data, start, &bits.to_le_bytes()[..size]),
        }
    }
    Some(())
}

fn write_bytes(data: &mut ir::Initializer, start: usize, bytes: &[u8]) {
    let end = start + bytes.len();
    data.bytes.resize(data.bytes.len().max(end), 0);
    data.bytes[start..end].copy_from_slice(bytes);
}
