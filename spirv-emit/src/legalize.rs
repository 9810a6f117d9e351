//! Spells out the integer operations that Vulkan lacks or leaves undefined, in terms of those that it has.

use clport_ir::{
    Binary, Cast, Compare, Driver, Edge, Editor, Exit, ExitKind, Function, InstData, Op, Target, Type, Unary,
    Value, Values, opt,
};

use crate::division::divide;
use crate::driver_faults::widen_float;

pub fn legalize(function: &mut Function, target: &Target) {
    opt::rewrite(function, |b, inst| Some(Values::from_slice(&[legal_form(b, inst, target)?])));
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

fn legal_form(b: &mut Editor, inst: &InstData, target: &Target) -> Option<Value> {
    let driver = target.driver;
    if driver.may_be_nvidia()
        && !target.denormals.f32
        && !target.words_only
        && let Some(wide) = widen_float(b, inst)
    {
        return Some(wide);
    }
    let (x, y) = (*inst.args.first()?, *inst.args.last()?);
    let (from, to) = (b.type_of(x), b.type_of(inst.results().next()?));
    Some(match inst.op {
        Op::Unary(Unary::Rarely) => x,
        Op::Binary(op) if op.is_shift() => {
            let count = b.binary_with(Binary::And, y, u64::from(to.bits() - 1));
            b.binary(op, x, count)
        }
        // These drivers' hardware gives some value for an overflow. Others may trap.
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

/// Vulkan counts bits in 32-bit integers only.
pub fn count_bits(b: &mut Editor, op: Unary, x: Value) -> Value {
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
