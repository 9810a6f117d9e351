//! The values that a work-item gets from outside, which `Op::Input` numbers.

use clport_ir::{Editor, Op, Type, Value};
use rspirv::spirv::BuiltIn;

use crate::Parameter;

/// The bound of an input about which nothing is known.
pub const UNBOUNDED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// An `I32` or `I64` from the host.
    Host(Parameter, Type),
    /// One dimension of a Vulkan built-in variable.
    BuiltIn(BuiltIn, u8),
    /// That plus an `I32` from the host. It is one input so that the sum can have a bound.
    Rebased(BuiltIn, u8, Parameter),
    GroupSize(u8),
    PoolBytes,
}

impl Input {
    /// What the host has to provide for this input.
    pub fn parameter(self) -> Option<(Parameter, Type)> {
        match self {
            Self::Host(parameter, ty) => Some((parameter, ty)),
            Self::Rebased(.., parameter) => Some((parameter, Type::I32)),
            Self::BuiltIn(..) | Self::GroupSize(_) | Self::PoolBytes => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Inputs(Vec<Input>);

impl Inputs {
    pub fn read(&mut self, b: &mut Editor, input: Input, max: u32) -> Value {
        let index = self.0.iter().position(|&known| known == input).unwrap_or_else(|| {
            self.0.push(input);
            self.0.len() - 1
        });
        let ty = input.parameter().map_or(Type::I32, |(_, ty)| ty);
        b.pure(Op::Input { index: index as u32, max }, &[], ty)
    }

    pub fn host(&mut self, b: &mut Editor, parameter: Parameter, ty: Type) -> Value {
        self.read(b, Input::Host(parameter, ty), UNBOUNDED)
    }

    /// The input that `op` reads, if it reads one.
    pub fn of(&self, op: Op) -> Option<Input> {
        let Op::Input { index, .. } = op else { return None };
        Some(self.0[index as usize])
    }
}
