//! One kernel made ready to be written, for one kind of launch.

use clport_ir::{
    ArgumentKind, Driver, Error, Function, KernelSignature, Location, Module, Object, Space, Target, opt,
};

use crate::check::{CheckedAccess, check_accesses};
use crate::data::PlacedData;
use crate::driver_faults::{avoid_driver_faults, avoid_narrow_arithmetic};
use crate::inputs::Inputs;
use crate::long_loads::tie_long_loads;
use crate::memory::{self, Memory};
use crate::{ArgumentFacts, LaunchFacts, legalize::legalize, specialize::specialize, words};
use clport_ir::analysis::Objects;

/// All that the steps of a variant consult.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub program: &'a Module,
    pub target: &'a Target,
    pub data: &'a PlacedData,
    pub signature: &'a KernelSignature,
    pub facts: &'a LaunchFacts,
}

impl Context<'_> {
    pub fn group_size(&self) -> Option<[u32; 3]> {
        self.facts.group_size.or(self.signature.required_group_size)
    }

    pub fn argument_kind(&self, index: u16) -> ArgumentKind {
        self.signature.arguments[usize::from(index)].kind
    }

    /// Where an object lives: private, local or global, which stands for constant too.
    pub fn space_of(&self, object: Object) -> Space {
        match object {
            Object::Slot(_) => Space::Private,
            Object::LocalScratch => Space::Local,
            Object::Global(id) if self.program.globals[id].space == Space::Local => Space::Local,
            Object::Argument(index) if matches!(self.argument_kind(index), ArgumentKind::Local { .. }) => {
                Space::Local
            }
            _ => Space::Global,
        }
    }

    /// A loop that is cut short leaves any indices behind it, and on a CPU those reach the host's memory.
    pub fn is_guarded(&self) -> bool {
        self.facts.guarded || self.target.loop_cap && self.target.driver == Driver::Lavapipe
    }

    /// The text of an error about this kernel.
    pub fn message(&self, location: Location, fault: impl std::fmt::Display) -> String {
        format!("{}: error: kernel `{}` {fault}", self.program.place(location), self.signature.name)
    }
}

impl Objects for Context<'_> {
    fn may_overlap(&self, a: Object, b: Object) -> bool {
        let (Object::Argument(a), Object::Argument(b)) = (a, b) else { return false };
        let is_buffer = |index| matches!(self.argument_kind(index), ArgumentKind::Buffer { .. });
        match (self.facts.argument(a), self.facts.argument(b)) {
            (
                ArgumentFacts::Buffer { overlap_group: a, .. },
                ArgumentFacts::Buffer { overlap_group: b, .. },
            ) => a == b,
            (ArgumentFacts::Null, _) | (_, ArgumentFacts::Null) => false,
            _ => is_buffer(a) && is_buffer(b),
        }
    }

    fn is_small(&self, object: Object) -> bool {
        !matches!(object, Object::Argument(index) if matches!(self.facts.argument(index), ArgumentFacts::Buffer { by_address: true, .. }))
    }
}

pub struct Variant<'a> {
    pub context: Context<'a>,
    pub function: Function,
    pub inputs: Inputs,
    pub memory: Memory,
    pub checks: Vec<CheckedAccess>,
}

impl<'a> Variant<'a> {
    pub fn new(mut function: Function, context: Context<'a>) -> Result<Self, Error> {
        let mut inputs = Inputs::default();
        let checks = if context.program.checked {
            check_accesses(&mut function, &context, &mut inputs)
        } else {
            Vec::new()
        };
        specialize(&mut function, &context, &mut inputs);
        if opt::keep_lock_step(&mut function, &context, context.target.sub_group_width) {
            opt::simplify(&mut function, context.program);
        }
        opt::tune_accesses(&mut function, context.program, &context, context.target.driver);
        if context.target.driver.may_be_nvidia() {
            tie_long_loads(&mut function, &mut inputs);
        }
        let memory = memory::lower(&mut function, &context, &mut inputs)?;
        opt::simplify(&mut function, context.program);
        avoid_driver_faults(&mut function, &context, &memory, &mut inputs);
        legalize(&mut function, context.target);
        if context.target.words_only {
            function = words::lower(&function, &memory, &context, &mut inputs)?;
        } else if context.target.driver.may_be_nvidia() {
            avoid_narrow_arithmetic(&mut function, &mut inputs);
        }
        Ok(Self { context, function, inputs, memory, checks })
    }
}
