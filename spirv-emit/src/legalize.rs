//! Spells out the integer operations that Vulkan lacks or leaves undefined, in terms of those that it has.

use clport_ir::{
    Binary, Cast, Compare, Driver, Editor, Function, InstData, Op, Target, Type, Unary, Value, Values, opt,
};

pub fn legalize(function: &mut Function, target: &Target) {
    // These drivers' hardware gives some value for a bad divisor. Others may trap.
    let division_traps = !matches!(target.driver, Driver::Nvidia | Driver::Radv);
    opt::rewrite(function, |b, inst| Some(Values::from_slice(&[legal_form(b, inst, division_traps)?])));
    opt::remove_dead_code(function);
    opt::check(function, "legalizing");
}

fn legal_form(b: &mut Editor, inst: &InstData, division_traps: bool) -> Option<Value> {
    let (x, y) = (*inst.args.first()?, *inst.args.last()?);
    let (from, to) = (b.type_of(x), b.type_of(inst.results().next()?));
    Some(match inst.op {
        Op::Binary(op) if op.is_shift() => {
            let count = b.binary_with(Binary::And, y, u64::from(to.bits() - 1));
            b.binary(op, x, count)
        }
        Op::Binary(op) if op.is_division() => divide(b, op, x, y, division_traps),
        Op::Binary(op @ (Binary::UMulHi | Binary::SMulHi)) if to.bits() < 32 => {
            let [x, y] = [x, y].map(|factor| b.resize(factor, Type::I32, op == Binary::SMulHi));
            let product = b.binary(Binary::Mul, x, y);
            b.extract_bytes(product, to.bytes(), to)
        }
        Op::Unary(op @ (Unary::Clz | Unary::Popcount)) if to != Type::I32 => {
            let count = count_bits(b, op, x);
            b.resize(count, to, false)
        }
        Op::Cast(op @ (Cast::FToS | Cast::FToU)) if to.bits() < 32 => {
            let wide = b.cast(op, x, Type::I32);
            b.resize(wide, to, false)
        }
        Op::Cast(op @ (Cast::SToF | Cast::UToF)) if from.bits() < 32 => {
            let wide = b.resize(x, Type::I32, op == Cast::SToF);
            b.cast(op, wide, to)
        }
        Op::Compare(op) if from == Type::Bool => {
            let [x, y] =
                [x, y].map(|truth| b.resize(truth, Type::I32, matches!(op, Compare::SLt | Compare::SLe)));
            b.compare(op, x, y)
        }
        _ => return None,
    })
}

fn divide(b: &mut Editor, op: Binary, x: Value, mut y: Value, traps: bool) -> Value {
    let ty = b.type_of(x);
    if traps || b.as_constant(y).is_some() {
        let mut bad = b.compare_with(Compare::Eq, y, 0);
        if matches!(op, Binary::SDiv | Binary::SRem) {
            let (least, minus_one) =
                (b.compare_with(Compare::Eq, x, ty.sign_bit()), b.compare_with(Compare::Eq, y, u64::MAX));
            let overflows = b.binary(Binary::And, least, minus_one);
            bad = b.binary(Binary::Or, bad, overflows);
        }
        let one = b.constant(ty, 1);
        y = b.select(bad, one, y);
    }
    if op != Binary::SRem {
        return b.binary(op, x, y);
    }
    // Vulkan's signed remainder is undefined for negative operands.
    let quotient = b.binary(Binary::SDiv, x, y);
    let multiple = b.binary(Binary::Mul, quotient, y);
    b.binary(Binary::Sub, x, multiple)
}

/// Vulkan counts bits in 32-bit integers only.
fn count_bits(b: &mut Editor, op: Unary, x: Value) -> Value {
    let bits = b.type_of(x).bits();
    let low = b.resize(x, Type::I32, false);
    let in_low = b.unary(op, low);
    if bits < 32 {
        return if op == Unary::Clz {
            b.binary_with(Binary::Sub, in_low, (32 - bits).into())
        } else {
            in_low
        };
    }
    let high = b.extract_bytes(x, 4, Type::I32);
    let in_high = b.unary(op, high);
    let sum = b.binary(Binary::Add, in_high, in_low);
    let both_count =
        if op == Unary::Clz { b.compare_with(Compare::Eq, high, 0) } else { b.constant(Type::Bool, 1) };
    b.select(both_count, sum, in_high)
}
