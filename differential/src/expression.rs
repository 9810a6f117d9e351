//! Expressions. Each has exactly the type asked for, and no side effects.

use crate::place::fits_raw;
use crate::program::Generator;
use crate::tree::Node;
use crate::types::{Class, INT, Type, pick};

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

impl Generator {
    pub fn expression(&mut self, ty: Type, depth: u32) -> Node {
        if depth == 0 {
            return self.leaf(ty, 0);
        }
        let depth = depth - 1;
        match self.rng.u8(..16) {
            0..=2 => self.leaf(ty, depth + 1),
            3 | 4 => {
                let from = Type { lanes: ty.lanes, ..Type::random_scalar(&mut self.rng) };
                let value = self.expression(from, depth);
                self.convert(value, from, ty)
            }
            5 => {
                let parts = [self.condition(depth), self.expression(ty, depth), self.expression(ty, depth)];
                Node::expression(ty, format!("(({ty})($0 ? $1 : $2))"), parts)
            }
            6 if ty.lanes > 1 => {
                let lanes: Vec<_> =
                    (0..ty.lanes).map(|_| self.expression(ty.scalar(), depth.min(1))).collect();
                let holes: Vec<_> = (0..ty.lanes).map(|lane| format!("${lane}")).collect();
                Node::expression(ty, format!("(({ty})({}))", holes.join(", ")), lanes)
            }
            6 | 7 if !ty.is_float() => {
                let from = Type { lanes: ty.lanes, bits: ty.bits, ..Type::random_scalar(&mut self.rng) };
                let from = if from.bits < 32 { ty } else { from };
                let test = pick(&mut self.rng, &COMPARISONS);
                let operands = [self.expression(from, depth), self.expression(from, depth)];
                Node::expression(ty, format!("convert_{ty}($0 {test} $1)"), operands)
            }
            8 if !ty.is_float() && ty.lanes != 3 => {
                let bits =
                    pick(&mut self.rng, &[8, 16, 32, 64]).clamp((ty.bytes() / 2).max(8), ty.bytes() * 8);
                let from = Type { bits, lanes: ty.bytes() * 8 / bits, ..ty };
                Node::expression(ty, format!("as_{ty}($0)"), [self.expression(from, depth)])
            }
            _ => {
                let text = if ty.is_float() { self.float_operation() } else { self.integer_operation(ty) };
                let count = (0..3).filter(|hole| text.contains(&format!("${hole}"))).count();
                let operands: Vec<_> = (0..count).map(|_| self.expression(ty, depth)).collect();
                Node::expression(ty, format!("(({ty})({text}))"), operands)
            }
        }
    }

    /// An `int` that is about as often zero as not.
    pub fn condition(&mut self, depth: u32) -> Node {
        let ty = Type::random_scalar(&mut self.rng);
        match self.rng.u8(..8) {
            0 | 1 if depth > 0 => {
                let text = pick(&mut self.rng, &["($0 && $1)", "($0 || $1)", "(!$0 || $1)", "($0 & $1)"]);
                Node::expression(INT, text, [self.condition(depth - 1), self.condition(depth - 1)])
            }
            2 | 3 => Node::expression(
                INT,
                format!("($0 >> {} & 1)", self.rng.u8(..4)),
                [self.expression(INT, depth)],
            ),
            _ => {
                let other = if self.rng.bool() { ty } else { Type::random_integer(&mut self.rng) };
                let text = format!("($0 {} $1)", pick(&mut self.rng, &COMPARISONS));
                Node::expression(INT, text, [self.expression(ty, depth), self.expression(other, depth)])
            }
        }
    }

    fn leaf(&mut self, ty: Type, depth: u32) -> Node {
        let space = self.any_space();
        let (value, from) = match self.rng.u8(..12) {
            0..=2 => return Node::expression(ty, ty.literal(&mut self.rng), []),
            3 | 4 => {
                let ids = ["get_global_id(0)", "get_local_id(0)", "get_group_id(0)", "get_local_size(0)"];
                let counters = ["i0", "i1", "i2", "few", "many"];
                let (names, from) = match self.rng.u8(..3) {
                    0 => (&ids[..], Type { class: Class::Unsigned, bits: 64, lanes: 1 }),
                    _ => (&counters[..], INT),
                };
                (Node::fixed(pick(&mut self.rng, names), []), from)
            }
            5 if ty.lanes > 1 && fits_raw(ty) => {
                (Node::fixed(format!("vload{}(0, $0)", ty.lanes), [self.lane_address(ty, space, depth)]), ty)
            }
            _ => {
                let wanted = self.rng.bool().then_some(ty);
                self.place(wanted, space, depth)
            }
        };
        self.convert(value, from, ty)
    }

    fn convert(&mut self, value: Node, from: Type, to: Type) -> Node {
        let lanes = if from.lanes == to.lanes && self.rng.u8(..4) > 0 || from.lanes == 1 {
            String::new()
        } else {
            (0..to.lanes)
                .fold(".s".to_owned(), |swizzle, _| format!("{swizzle}{:x}", self.rng.u32(..from.lanes)))
        };
        let step = if from.lanes == 1 { to.scalar() } else { to };
        let text = if !to.is_float() && (from.is_float() || self.rng.u8(..10) == 0) {
            format!("convert_{step}_sat($0{lanes})")
        } else if step.lanes == 1 || from.scalar() == to.scalar() {
            format!("$0{lanes}")
        } else {
            format!("convert_{step}($0{lanes})")
        };
        let is_plain = from == to && text == "$0";
        Node::expression(to, if is_plain { text } else { format!("(({to})({text}))") }, [value])
    }

    fn float_operation(&mut self) -> String {
        let forms =
            ["$0 + $1", "$0 - $1", "$0 * $1", "-$0", "fabs($0)", "fma($0, $1, $2)", "$0 < $1 ? $0 : $1"];
        pick(&mut self.rng, &forms).to_owned()
    }

    fn integer_operation(&mut self, ty: Type) -> String {
        let unsigned = ty.with_class(Class::Unsigned);
        // Signed overflow is undefined, and narrow scalars are promoted to signed int.
        let wrapping = |operator: &str| match (ty.lanes, ty.bits) {
            (1, ..32) => format!("(uint)$0 {operator} $1"),
            _ => format!("as_{ty}(as_{unsigned}($0) {operator} as_{unsigned}($1))"),
        };
        match self.rng.u8(..16) {
            0..=4 => wrapping(pick(&mut self.rng, &["+", "+", "-", "*", "<<"])),
            5..=7 => format!("$0 {} $1", pick(&mut self.rng, &["&", "|", "^", ">>"])),
            8 => {
                let (operator, by) = (pick(&mut self.rng, &[">>", "/", "%"]), self.rng.u32(1..ty.bits));
                format!("$0 {operator} ({}){by}", ty.scalar())
            }
            9 => {
                let operator = pick(&mut self.rng, &["/", "%"]);
                format!("$0 {operator} ($1 == ({ty})0 || $1 == ({ty})-1 ? ({ty})3 : $1)")
            }
            10 if ty.bits >= 32 => {
                // Small enough for plain signed arithmetic, which compilers treat differently.
                format!("($0 >> {0}) * ($1 >> {0}) - ($2 >> 2)", ty.bits / 2 + 1)
            }
            10 | 11 => {
                pick(&mut self.rng, &["~$0", "clz($0)", "popcount($0)", "bitselect($0, $1, $2)"]).to_owned()
            }
            12 => format!("convert_{ty}({})", pick(&mut self.rng, &["abs($0)", "abs_diff($0, $1)"])),
            13 => {
                pick(&mut self.rng, &["select($0, $1, $2)", "$0 ? $1 : $2", "$0 > $1 ? $0 : $1"]).to_owned()
            }
            _ => {
                let names = ["min", "max", "rotate", "mul_hi", "add_sat", "sub_sat", "hadd", "rhadd"];
                format!("{}($0, $1)", pick(&mut self.rng, &names))
            }
        }
    }
}
