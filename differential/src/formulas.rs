//! A second kind of program: short formulas, each run on every pair of operands from a table.
//!
//! Compilers look for idioms, in which one value recurs and the constants belong together, as in
//! `x + y > 127 || x + y < -128`. The trees of a whole program seldom make one.

use fastrand::Rng;

use crate::ITEMS;
use crate::program::MOST_RECORD_BYTES;
use crate::tree::Node;
use crate::types::{Class, INT, Type, pick};

const TABLE_LENGTH: usize = 64;
/// Room for a formula's results: four lanes of 64 bits.
const SLOT_BYTES: usize = 32;
/// A recurring value is spelled out each time, so a formula's text can double with each step.
const MOST_FORMULA_BYTES: usize = 2000;

// `T` is the result's type, `U` is its unsigned twin, and `P` is an unsigned type that is not promoted.
// `N` is a count of bits.
const INTEGER_FORMS: &[&str] = &[
    "(P)$0 + $1",
    "(P)$0 + $1",
    "(P)$0 + $1",
    "(P)$0 - $1",
    "(P)$0 - $1",
    "(P)$0 * $1",
    "(P)$0 * $1",
    "-(P)$0",
    "$0 & $1",
    "$0 & $1",
    "$0 | $1",
    "$0 ^ $1",
    "~$0",
    "(P)$0 << N",
    "$0 >> N",
    "(U)$0 >> N",
    "(T)((P)$0 << N) >> N",
    "(P)$0 << N | $1",
    "(P)$0 << $1",
    "$0 >> $1",
    "$1 == 0 || $1 == (T)-1 ? 3 : $0 / $1",
    "$1 == 0 || $1 == (T)-1 ? 3 : $0 % $1",
    "min($0, $1)",
    "max($0, $1)",
    "$0 < $1 ? $0 : $1",
    "$0 < $1 ? $1 : $0",
    "abs($0)",
];
const INTEGER_BUILTINS: &[&str] = &[
    "clz($0)",
    "popcount($0)",
    "abs_diff($0, $1)",
    "rotate($0, $1)",
    "mul_hi($0, $1)",
    "add_sat($0, $1)",
    "sub_sat($0, $1)",
    "hadd($0, $1)",
    "rhadd($0, $1)",
    "bitselect($0, $1, $2)",
];
const FLOAT_FORMS: &[&str] = &[
    "$0 + $1",
    "$0 - $1",
    "$0 * $1",
    "-$0",
    "fabs($0)",
    "fma($0, $1, $2)",
    "fmin($0, $1)",
    "fmax($0, $1)",
    "$0 < $1 ? $0 : $1",
    "$0 < $1 ? $1 : $0",
    "floor($0)",
    "ceil($0)",
    "trunc($0)",
    "rint($0)",
];
const CONDITIONS: &[&str] = &["$0 < $1", "$0 <= $1", "$0 > $1", "$0 >= $1", "$0 == $1", "$0 != $1"];
/// None is so small that a few products could reach a denormal.
const FLOATS: [&str; 16] = [
    "0.0f",
    "0.0f",
    "-0.0f",
    "1.0f",
    "1.0f",
    "-1.0f",
    "0.5f",
    "-0.5f",
    "2.0f",
    "2.5f",
    "0.7f",
    "255.0f",
    "0x1p31f",
    "INFINITY",
    "-INFINITY",
    "(0.0f / 0.0f)",
];

/// The program of this seed.
pub fn generate_formulas(seed: u64) -> Node {
    let rng = &mut Rng::with_seed(seed);
    let types = [(); 3].map(|()| Type::random_scalar(rng));
    let tables = types.iter().enumerate().map(|(index, &ty)| {
        let entries: Vec<_> = (0..TABLE_LENGTH)
            .map(|_| if ty.is_float() && rng.bool() { constant(rng, ty, 0) } else { operand(rng, ty) })
            .collect();
        format!("constant {ty} table{index}[] = {{{}}};\n", entries.join(", "))
    });
    let (tables, words) = (tables.collect::<String>(), MOST_RECORD_BYTES / 8);
    let each_word = format!("#pragma unroll 1\nfor (int word = 0; word < {words}; word++)");
    let text = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n{tables}\
         kernel void test(global ulong *hashes, global const ulong *inputs, global ulong *memory,\n\
         global uint *all_totals, int few, int many)\n{{\nuint id = get_global_id(0);\n\
         global ulong *mine = memory + {words} * id;\nulong hash = 0;\n{each_word} mine[word] = 0;\n\
         #pragma unroll 1\nfor (uint turn = 0; turn < {}; turn++) {{\n$0\
         {each_word} hash = rotate(hash * 33, 7ul) + mine[word];\n}}\nhashes[id] = hash;\n}}\n",
        TABLE_LENGTH * TABLE_LENGTH / ITEMS,
    );
    let statements = (0..MOST_RECORD_BYTES / SLOT_BYTES).map(|slot| statement(rng, &types, slot));
    Node::fixed(text, [Node::list(statements.collect())])
}

/// Loads `a`, `b` and `c`, and stores a formula of them, for each of a few lanes.
fn statement(rng: &mut Rng, types: &[Type], slot: usize) -> Node {
    let (lanes, usual) = (pick(rng, &[1, 1, 1, 1, 1, 2, 4]), rng.usize(..types.len()));
    // Some drivers have other instructions for values that all work-items share.
    let id = pick(rng, &["id", "id", "id", "few"]);
    let indices = [
        format!("{id} + turn * {ITEMS}"),
        format!("turn / 2 + {}", pick(rng, &[id, "0"])),
        format!("{id} * 5 + turn * 3"),
    ];
    let (mut loads, mut operands) = (String::new(), Vec::new());
    for (name, index) in ["a", "b", "c"].into_iter().zip(indices) {
        let table = if rng.u8(..5) == 0 { rng.usize(..types.len()) } else { usual };
        let ty = types[table];
        loads +=
            &format!("{ty} {name} = table{table}[({index} + {slot}) * {lanes} % {TABLE_LENGTH} + lane];\n");
        operands.push((Node::expression(ty, name, []), ty));
    }
    let (formula, ty) = Formula::new(rng, operands).build();
    // Platforms may differ in a NaN's bits, and in which zero is the lesser.
    let result = match (ty.is_float(), formula.to_string().contains("fm")) {
        (false, _) => "result",
        (true, false) => "result != result ? 77 : result",
        (true, true) => "result != result ? 77 : result + 0",
    };
    let text = format!(
        "#pragma unroll\nfor (int lane = 0; lane < {lanes}; lane++) {{\n{loads}{ty} result = $0;\n\
         ((global {ty} *)(mine + {}))[lane] = {result};\n}}",
        slot * SLOT_BYTES / 8,
    );
    Node::fixed(text, [formula])
}

fn operand(rng: &mut Rng, ty: Type) -> String {
    if ty.is_float() {
        format!("{}.{}f", rng.i64(..) >> rng.u32(..64) | 1, rng.u8(..))
    } else if rng.u8(..4) == 0 {
        constant(rng, ty, ty.bits)
    } else {
        ty.literal(rng)
    }
}

/// An integer is most often at an edge of the numbers of that `width`.
fn constant(rng: &mut Rng, ty: Type, width: u32) -> String {
    if ty.is_float() {
        return format!("(({ty}){})", pick(rng, &FLOATS));
    }
    let (sign, mask) = (1_u64 << (width - 1), u64::MAX >> (64 - width));
    match rng.u8(..4) {
        0 => ty.literal(rng),
        _ => format!(
            "(({ty}){:#x})",
            pick(rng, &[0, 1, !0, sign, sign - 1, !(sign - 1), mask, mask, !mask, mask.wrapping_add(1)])
        ),
    }
}

struct Formula<'a> {
    rng: &'a mut Rng,
    /// The operands, and then each step's result.
    values: Vec<(Node, Type)>,
    /// What the constants and the counts of bits have to do with.
    width: u32,
}

impl<'a> Formula<'a> {
    fn new(rng: &'a mut Rng, mut values: Vec<(Node, Type)>) -> Self {
        values.reverse();
        let (own, any) = (values[0].1.bits, rng.u32(1..32));
        Self { width: pick(rng, &[own, own, own, own / 2, 8, 16, 32, any]), rng, values }
    }

    fn build(mut self) -> (Node, Type) {
        let own = self.values[0].1;
        let class = pick(self.rng, &[own.class, own.class, Class::Signed]);
        let wider = Type { bits: (own.bits * 2).clamp(32, 64), class, lanes: 1 };
        let mut ty = pick(self.rng, &[own, wider]);
        for _ in 0..self.rng.u32(2..8) {
            if self.rng.u8(..8) == 0 {
                let any = Type::random_scalar(self.rng);
                ty = pick(self.rng, &[own, wider, any]);
            }
            let value = self.step(ty, own);
            if value.0.to_string().len() <= MOST_FORMULA_BYTES {
                self.values.push(value);
            }
        }
        let any = Type::random_scalar(self.rng);
        let (last, result) = (self.values.len() - 1, pick(self.rng, &[ty, ty, own, any]));
        (self.value(last, result), result)
    }

    fn step(&mut self, ty: Type, own: Type) -> (Node, Type) {
        match self.rng.u8(..12) {
            0 => (self.condition(ty), INT),
            1..=3 => {
                let parts = [self.condition(ty), self.any_operand(ty), self.any_operand(ty)];
                (Node::expression(ty, format!("(({ty})($0 ? $1 : $2))"), parts), ty)
            }
            4 => {
                let narrow =
                    Type { bits: self.width.next_power_of_two().max(8), ..Type::random_integer(self.rng) };
                let to = pick(self.rng, &[narrow, own]);
                (self.recent(to), to)
            }
            _ if ty.is_float() => (self.apply(FLOAT_FORMS, ty, ty), ty),
            5 => (self.apply(INTEGER_BUILTINS, ty, ty), ty),
            _ => (self.apply(INTEGER_FORMS, ty, ty), ty),
        }
    }

    fn condition(&mut self, ty: Type) -> Node {
        let first = self.apply(CONDITIONS, ty, INT);
        match self.rng.choice(["($0 && $1)", "($0 || $1)"]).filter(|_| self.rng.u8(..3) == 0) {
            Some(text) => Node::expression(INT, text, [first, self.apply(CONDITIONS, ty, INT)]),
            None => first,
        }
    }

    fn apply(&mut self, forms: &[&str], ty: Type, result: Type) -> Node {
        let form = pick(self.rng, forms);
        let (unsigned, width, any) = (ty.with_class(Class::Unsigned), self.width, self.rng.u32(..64));
        let count =
            pick(self.rng, &[width, width - 1, ty.bits.wrapping_sub(width), ty.bits - 1, 1, any]) % ty.bits;
        let text = form
            .replace('T', &ty.to_string())
            .replace('U', &unsigned.to_string())
            .replace('P', &Type { bits: ty.bits.max(32), ..unsigned }.to_string())
            .replace('N', &count.to_string());
        let mut operands = vec![self.recent(ty)];
        operands
            .extend(["$1", "$2"].iter().filter(|hole| form.contains(*hole)).map(|_| self.any_operand(ty)));
        if self.rng.u8(..5) == 0 {
            operands.reverse();
        }
        Node::expression(result, format!("(({result})({text}))"), operands)
    }

    fn recent(&mut self, ty: Type) -> Node {
        let back = pick(self.rng, &[1, 1, 1, 1, 2]);
        self.value(self.values.len() - back, ty)
    }

    fn any_operand(&mut self, ty: Type) -> Node {
        if self.rng.u8(..5) < 2 {
            return Node::expression(ty, constant(self.rng, ty, self.width), []);
        }
        let index = self.rng.usize(..self.values.len());
        self.value(index, ty)
    }

    fn value(&mut self, index: usize, to: Type) -> Node {
        let (value, from) = self.values[index].clone();
        let text = match (from.is_float() && !to.is_float(), self.rng.bool()) {
            _ if from == to => return value,
            (true, true) => format!("convert_{to}_sat($0)"),
            (true, false) => {
                let least = if to.class == Class::Signed {
                    format!("-0x1p{}f", to.bits - 1)
                } else {
                    "-1".to_owned()
                };
                format!("(({to})($0 > {least} && $0 < 0x1p{}f ? ({to})$0 : 0))", to.bits - 1)
            }
            (false, _) => format!("(({to})$0)"),
        };
        Node::expression(to, text, [value])
    }
}
