//! How many low bits are zero in each integer, and in each pointer's offset from its object.

use cranelift_entity::SecondaryMap;

use super::Cfg;
use crate::{Binary, Cast, Function, Op, Type, Value};

/// Enough for any access, and small enough that shifting by it loses nothing.
const MOST: u8 = 7;

/// Unlike [`super::bounds`], this sees through loops.
pub struct Alignments(SecondaryMap<Value, u8>);

impl Alignments {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut result = Self(SecondaryMap::with_default(MOST));
        for &param in &function.blocks[Function::ENTRY].params {
            result.0[param] = 0;
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in cfg.order() {
                let data = &function.blocks[block];
                for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
                    let zeros = result.of_operation(function, inst.op, &inst.args).min(MOST.into());
                    inst.results().for_each(|value| result.0[value] = zeros as u8);
                }
                for edge in &data.exit.edges {
                    for (&param, &arg) in function.blocks[edge.target].params.iter().zip(&edge.args) {
                        let zeros = result.zeros(function, arg) as u8;
                        if zeros < result.0[param] {
                            result.0[param] = zeros;
                            changed |= cfg.position(edge.target) <= cfg.position(block);
                        }
                    }
                }
            }
        }
        result
    }

    /// For a pointer of unknown origin, 0.
    pub fn zeros(&self, function: &Function, value: Value) -> u32 {
        function
            .as_constant(value)
            .map_or(self.0[value].into(), |bits| bits.trailing_zeros().min(MOST.into()))
    }

    fn of_operation(&self, function: &Function, op: Op, args: &[Value]) -> u32 {
        let arg = |index: usize| self.zeros(function, args[index]);
        match op {
            Op::Address(_) => MOST.into(),
            Op::PtrAdd | Op::Binary(Binary::Add | Binary::Sub | Binary::Or | Binary::Xor) => {
                arg(0).min(arg(1))
            }
            Op::Binary(Binary::Mul) => arg(0) + arg(1),
            Op::Binary(Binary::And) => arg(0).max(arg(1)),
            Op::Binary(Binary::Shl) => {
                let bits = function.type_of(args[0]).bits();
                arg(0) + function.as_constant(args[1]).map_or(0, |count| count as u32 % bits)
            }
            Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc) if function.type_of(args[0]) != Type::Bool => {
                arg(0)
            }
            Op::Select => arg(1).min(arg(2)),
            _ => 0,
        }
    }
}
