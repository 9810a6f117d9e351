//! Spells out the integer operations that Vulkan lacks or leaves undefined, in terms of those that it has.

use clport_ir::{
    Binary, Cast, Compare, Driver, Edge, Editor, Exit, ExitKind, Function, InstData, Op, Target, Type, Unary,
    Value, Values, opt,
};

pub fn legalize(function: &mut Function, target: &Target) {
    opt::rewrite(function, |b, inst| Some(Values::from_slice(&[legal_form(b, inst, target.driver)?])));
    opt::remove_dead_code(function);
    join_returns(function);
    opt::check(function, "legalizing");
}

/// Mesa nests all that follows a return one level deeper, out of sight of the limit on nesting.
fn join_returns(function: &mut Function) {
    const MOST_RETURNS: usize = 4;
    let returning: Vec<_> = function
        .blocks
        .keys()
        .filter(|&block| function.blocks[block].exit.kind == ExitKind::Return)
        .collect();
    if returning.len() <= MOST_RETURNS {
        return;
    }
    let target = function.add_block();
    let results: Values =
        function.returns.clone().into_iter().map(|ty| function.add_block_param(target, ty)).collect();
    function.blocks[target].exit = Exit::ret(&results);
    for block in returning {
        let exit = &mut function.blocks[block].exit;
        *exit = Exit::jump(Edge { target, args: std::mem::take(&mut exit.args) });
    }
}

fn legal_form(b: &mut Editor, inst: &InstData, driver: Driver) -> Option<Value> {
    let (x, y) = (*inst.args.first()?, *inst.args.last()?);
    let (from, to) = (b.type_of(x), b.type_of(inst.results().next()?));
    Some(match inst.op {
        Op::Unary(Unary::Rarely) => x,
        Op::Binary(op) if op.is_shift() => {
            let count = b.binary_with(Binary::And, y, u64::from(to.bits() - 1));
            b.binary(op, x, count)
        }
        // These drivers' hardware gives some value for a bad divisor. Others may trap.
        Op::Binary(op) if op.is_division() => {
            divide(b, op, x, y, !matches!(driver, Driver::Nvidia | Driver::Radv))
        }
        // Told to keep signed zeros, NVIDIA negates by an addition, which in double is dear.
        Op::Unary(Unary::FNeg) if to == Type::F64 && driver == Driver::Nvidia => {
            let bits = b.bitcast(x, Type::I64);
            let flipped = b.binary_with(Binary::Xor, bits, to.sign_bit());
            b.bitcast(flipped, to)
        }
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
    if let Some(divisor) = b.as_constant(y).filter(|&divisor| ty == Type::I64 && divisor as i64 > 1) {
        let quotient = if matches!(op, Binary::SDiv | Binary::SRem) {
            signed_quotient(b, x, divisor)
        } else {
            quotient(b, x, divisor)
        };
        return if matches!(op, Binary::UDiv | Binary::SDiv) {
            quotient
        } else {
            remainder(b, x, y, quotient)
        };
    }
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
    remainder(b, x, y, quotient)
}

fn remainder(b: &mut Editor, x: Value, y: Value, quotient: Value) -> Value {
    let multiple = b.binary(Binary::Mul, quotient, y);
    b.binary(Binary::Sub, x, multiple)
}

/// Drivers multiply for a constant divisor in 32 bits only. This is figure 4.1 of Granlund and
/// Montgomery, "Division by Invariant Integers using Multiplication".
fn quotient(b: &mut Editor, x: Value, divisor: u64) -> Value {
    let log = divisor.next_power_of_two().ilog2();
    if divisor.is_power_of_two() {
        return b.binary_with(Binary::LShr, x, log.into());
    }
    let multiplier = (u128::from((1 << log) - divisor) << 64) / u128::from(divisor) + 1;
    let high = b.binary_with(Binary::UMulHi, x, multiplier as u64);
    let rest = b.binary(Binary::Sub, x, high);
    let half_rest = b.binary_with(Binary::LShr, rest, 1);
    let sum = b.binary(Binary::Add, high, half_rest);
    b.binary_with(Binary::LShr, sum, (log - 1).into())
}

fn signed_quotient(b: &mut Editor, x: Value, divisor: u64) -> Value {
    let sign = b.binary_with(Binary::AShr, x, 63);
    let with_sign = |b: &mut Editor, value| {
        let flipped = b.binary(Binary::Xor, value, sign);
        b.binary(Binary::Sub, flipped, sign)
    };
    let magnitude = with_sign(b, x);
    let magnitude = quotient(b, magnitude, divisor);
    with_sign(b, magnitude)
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
