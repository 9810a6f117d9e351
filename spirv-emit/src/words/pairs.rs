//! 64-bit integer arithmetic on pairs of 32-bit words.

use clport_ir::{Binary, Cast, Compare, Editor, Type, Unary, Value};

/// The low word, then the high one.
pub type Pair = [Value; 2];

pub fn constant(b: &mut Editor, bits: u64) -> Pair {
    [bits, bits >> 32].map(|word| b.constant(Type::I32, word))
}

pub fn extend(b: &mut Editor, word: Value, signed: bool) -> Pair {
    [word, if signed { sign_mask(b, word) } else { b.constant(Type::I32, 0) }]
}

pub fn select(b: &mut Editor, condition: Value, x: Pair, y: Pair) -> Pair {
    [0, 1].map(|at| b.select(condition, x[at], y[at]))
}

pub fn compare(b: &mut Editor, op: Compare, x: Pair, y: Pair) -> Value {
    let (for_low, for_high) = match op {
        Compare::SLt => (Compare::ULt, op),
        Compare::SLe => (Compare::ULe, op),
        _ => (op, op),
    };
    let tied = b.compare(Compare::Eq, x[1], y[1]);
    let (low, high) = (b.compare(for_low, x[0], y[0]), b.compare(for_high, x[1], y[1]));
    b.select(tied, low, high)
}

/// Any operation that legalizing leaves, but for shifts.
pub fn binary(b: &mut Editor, op: Binary, x: Pair, y: Pair) -> Pair {
    match op {
        Binary::Add | Binary::Sub => {
            let [low, high] = by_word(b, op, x, y);
            let carry = b.compare(Compare::ULt, if op == Binary::Add { low } else { x[0] }, y[0]);
            let carry = b.resize(carry, Type::I32, false);
            [low, b.binary(op, high, carry)]
        }
        Binary::Mul => {
            let [low, high] = product(b, x[0], y[0]);
            let crossed = by_word(b, Binary::Mul, x, [y[1], y[0]]);
            [low, crossed.into_iter().fold(high, |sum, term| b.binary(Binary::Add, sum, term))]
        }
        Binary::UMin | Binary::UMax | Binary::SMin | Binary::SMax => {
            let order = if matches!(op, Binary::SMin | Binary::SMax) { Compare::SLt } else { Compare::ULt };
            let less = compare(b, order, x, y);
            if matches!(op, Binary::UMin | Binary::SMin) {
                select(b, less, x, y)
            } else {
                select(b, less, y, x)
            }
        }
        Binary::UMulHi => upper_product(b, x, y),
        // A negative factor, read as unsigned, adds the other factor to the upper half.
        Binary::SMulHi => [(x, y), (y, x)].into_iter().fold(upper_product(b, x, y), |upper, (one, other)| {
            let sign = sign_mask(b, one[1]);
            let excess = by_word(b, Binary::And, other, [sign; 2]);
            binary(b, Binary::Sub, upper, excess)
        }),
        _ => by_word(b, op, x, y),
    }
}

/// `count` is below 64.
pub fn shift(b: &mut Editor, op: Binary, [low, high]: Pair, count: Value) -> Pair {
    let within = b.binary_with(Binary::And, count, 31);
    let rest = b.binary_with(Binary::Xor, within, 31);
    let (giver, taker, along, across) = if op == Binary::Shl {
        (low, high, op, Binary::LShr)
    } else {
        (high, low, Binary::LShr, Binary::Shl)
    };
    // In two steps, since a word cannot be shifted by 32.
    let crossing = b.binary_with(across, giver, 1);
    let crossing = b.binary(across, crossing, rest);
    let taken = b.binary(along, taker, within);
    let (taken, given) = (b.binary(Binary::Or, taken, crossing), b.binary(op, giver, within));
    let emptied = extend(b, high, op == Binary::AShr)[1];
    let is_short = b.compare_with(Compare::ULt, count, 32);
    let [taker, giver] = select(b, is_short, [taken, given], [given, emptied]);
    if op == Binary::Shl { [giver, taker] } else { [taker, giver] }
}

/// The whole product of two unsigned words, from those of their halves.
pub fn product(b: &mut Editor, x: Value, y: Value) -> Pair {
    let mut halves = |word| [b.binary_with(Binary::And, word, 0xffff), b.binary_with(Binary::LShr, word, 16)];
    let ([x_low, x_high], [y_low, y_high]) = (halves(x), halves(y));
    let mut plus_carry = |x, y, earlier: Value, (op, operand)| {
        let (product, carried) = (b.binary(Binary::Mul, x, y), b.binary_with(op, earlier, operand));
        b.binary(Binary::Add, product, carried)
    };
    let (upper_half, lower_half) = ((Binary::LShr, 16), (Binary::And, 0xffff));
    let least = plus_carry(x_low, y_low, x, (Binary::And, 0));
    let first = plus_carry(x_high, y_low, least, upper_half);
    let second = plus_carry(x_low, y_high, first, lower_half);
    let most = plus_carry(x_high, y_high, first, upper_half);
    let carried = b.binary_with(Binary::LShr, second, 16);
    [b.binary(Binary::Mul, x, y), b.binary(Binary::Add, most, carried)]
}

/// The float nearest to `x`.
pub fn to_float(b: &mut Editor, x: Pair, signed: bool) -> Value {
    let magnitude = if signed { with_sign_of(b, x, x[1]) } else { x };
    let (width, zeros) = (b.constant(Type::I32, 32), b.unary(Unary::Clz, magnitude[1]));
    let dropped = b.binary(Binary::Sub, width, zeros);
    // The bits below the top 32 matter only in being there.
    let [below, top] = shift(b, Binary::Shl, magnitude, zeros);
    let sticky = b.binary_with(Binary::UMin, below, 1);
    let top = b.binary(Binary::Or, top, sticky);
    let rounded = b.cast(Cast::UToF, top, Type::F32);
    let (bits, scale) = (b.bitcast(rounded, Type::I32), b.binary_with(Binary::Shl, dropped, 23));
    let bits = b.binary(Binary::Add, bits, scale);
    let sign = b.binary_with(Binary::And, x[1], u64::from(signed) << 31);
    let bits = b.binary(Binary::Or, bits, sign);
    b.bitcast(bits, Type::F32)
}

/// Rounds toward zero. Every step is exact.
pub fn from_float(b: &mut Editor, x: Value) -> Pair {
    let scaled = |b: &mut Editor, x, power| {
        let factor = b.float(Type::F32, 2f64.powi(power));
        b.binary(Binary::FMul, x, factor)
    };
    let magnitude = b.unary(Unary::FAbs, x);
    let high = scaled(b, magnitude, -32);
    let high = b.unary(Unary::Floor, high);
    let taken = scaled(b, high, 32);
    let low = b.binary(Binary::FSub, magnitude, taken);
    let (words, bits) =
        ([low, high].map(|word| b.cast(Cast::FToU, word, Type::I32)), b.bitcast(x, Type::I32));
    with_sign_of(b, words, bits)
}

fn by_word(b: &mut Editor, op: Binary, x: Pair, y: Pair) -> Pair {
    [0, 1].map(|at| b.binary(op, x[at], y[at]))
}

fn sign_mask(b: &mut Editor, word: Value) -> Value {
    b.binary_with(Binary::AShr, word, 31)
}

/// `x`, negated if `word` is negative.
fn with_sign_of(b: &mut Editor, x: Pair, word: Value) -> Pair {
    let sign = [sign_mask(b, word); 2];
    let flipped = by_word(b, Binary::Xor, x, sign);
    binary(b, Binary::Sub, flipped, sign)
}

fn upper_product(b: &mut Editor, x: Pair, y: Pair) -> Pair {
    let plus_word = |b: &mut Editor, pair, word| {
        let word = extend(b, word, false);
        binary(b, Binary::Add, pair, word)
    };
    let [least, first, second, most] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| product(b, x[i], y[j]));
    let first = plus_word(b, first, least[1]);
    let second = plus_word(b, second, first[0]);
    let most = plus_word(b, most, first[1]);
    plus_word(b, most, second[1])
}
