//! Derives the library's constants and polynomials, and prints `library/coefficients.cl`.

mod fit;
mod number;
mod polynomials;

use rug::float::{Constant, Round};

use number::{Format, big};

const HEADER: &str = "// Constants and polynomials. Do not edit: this is the output of
//     cargo run -p clport-builtins --example coefficients
// Each polynomial's error is the largest that it adds to its function, in units of the rounding error.
";

fn main() {
    print!("{}", library());
}

fn library() -> String {
    let mut text = HEADER.to_owned();
    for format in [Format::FLOAT, Format::DOUBLE] {
        text += "\n";
        text += &constants(format);
        text += &two_over_pi_words(format);
        for polynomial in polynomials::all(format) {
            text += &polynomial.routine(format);
        }
    }
    text
}

fn constants(format: Format) -> String {
    let pi = || big(Constant::Pi);
    let log2e = || big(2).ln().recip();
    let stirling_factor = || (pi() * big(2) / big(1).exp()).sqrt();
    let full = format.digits;
    // Multiples by any exponent of the format are exact.
    let short = full - format.exponent_bits();
    // Each value is split into as many parts as it has names; the first part has the given digits.
    let rows = [
        ("PI", pi(), full),
        ("HALF_PI", pi() / 2, full),
        ("ONE_OVER_PI", pi().recip(), full),
        ("TWO_OVER_PI", pi().recip() * 2, full),
        ("DEGREES_PER_RADIAN", pi().recip() * 180, full),
        ("RADIANS_PER_DEGREE", pi() / 180, full),
        ("TAN_EIGHTH_PI", big(2).sqrt() - 1, full),
        ("SQRT_HALF", big(0.5).sqrt(), full),
        ("ONE_THIRD", big(3).recip(), full),
        ("LN2", big(2).ln(), full),
        ("LN2_SHORT LN2_SHORT_REST", big(2).ln(), short),
        ("LN10", big(10).ln(), full),
        ("LOG2E LOG2E_REST", log2e(), full),
        ("LOG2_10", big(10).log2(), full),
        ("LOG10E", big(10).ln().recip(), full),
        ("LOG10_2", big(2).log10(), full),
        ("LOG10_2_SHORT LOG10_2_SHORT_REST", big(2).log10(), short),
        ("ATANH_1 ATANH_1_REST", log2e() * 2, full),
        ("ATANH_3 ATANH_3_REST", log2e() * 2 / 3, full),
        ("ERFC_POLE", big(polynomials::erfc_pole(format)), full),
        ("STIRLING_FACTOR", stirling_factor(), full),
        ("LOG_STIRLING_FACTOR", stirling_factor().ln(), full),
    ];
    let declare = |name: &str, value: &rug::Float| {
        format!("const {} {name} = {};\n", format.name, format.literal(value))
    };
    let mut text = String::new();
    for (names, mut rest, mut digits) in rows {
        for name in names.split(' ') {
            // A short part leaves a positive rest, so that infinite multiples of the two do not cancel.
            let rounding = if digits == full { Round::Nearest } else { Round::Down };
            let (part, _) = rug::Float::with_val_round(digits, &rest, rounding);
            text += &declare(name, &part);
            rest -= part;
            digits = full;
        }
    }
    // Rounded down, so that all three are positive and the reduction keeps the sign of a zero.
    let mut rest: rug::Float = pi() / 2;
    for name in ["HALF_PI_1", "HALF_PI_2", "HALF_PI_3"] {
        let (part, _) = rug::Float::with_val_round(full, &rest, Round::Down);
        text += &declare(name, &part);
        rest -= part;
    }
    text
}

/// Pi/4 as a word, and the bits of 2/pi after a word of zeros, as a routine that needs no table in memory.
/// Its first parameter only says which type it is for.
fn two_over_pi_words(format: Format) -> String {
    let (bits, word) = (format.bits, format.word);
    let pi = rug::Float::with_val(2048, Constant::Pi);
    let next_word = |fraction: &mut rug::Float| {
        let mut digits = 0;
        for _ in 0..bits / 32 {
            *fraction <<= 32;
            digits = digits << 32 | fraction.clone().trunc().to_f64() as u64;
            fraction.fract_mut();
        }
        format!("{digits:#x}u")
    };
    let largest_exponent = (1 << (format.exponent_bits() - 1)) - 1;
    let last_start = (largest_exponent - format.digits - 1 + bits) / bits;
    let mut fraction = pi.clone().recip() * 2;
    let first: Vec<_> = (0..3).map(|_| next_word(&mut fraction)).collect();
    let mut text = format!("const {} QUARTER_PI_WORD = {};\n\n", format.name, next_word(&mut (pi / 4)));
    text += &format!("{word}4 __two_over_pi_words({} x, uint start) {{\n", format.name);
    text += &format!("    {word}4 words = ({word}4)(0, {});\n", first.join(", "));
    for start in 1..=last_start {
        text += &format!(
            "    if (start >= {start}) words = ({word}4)(words.yzw, {});\n",
            next_word(&mut fraction)
        );
    }
    text + "    return words;\n}\n"
}

#[test]
fn the_checked_in_file_is_the_output() {
    assert!(library() == include_str!("../../library/coefficients.cl"), "see the head of coefficients.cl");
}
