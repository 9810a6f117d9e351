//! Writes variants as SPIR-V words.
//!
//! Every integer type is unsigned and a `Ptr` is a 64-bit integer. Block parameters, and values
//! that outlive their loop, go through function variables, which every driver turns back into registers.

mod arithmetic;
mod body;
mod half_pairs;
mod images;
mod interface;
mod long_shifts;
mod loop_results;
mod memory;
mod rotation;
mod sections;
mod sub_groups;

use clport_ir::analysis::{Cfg, Loops};
use clport_ir::opt::Optimizer;
use clport_ir::{Error, FloatRules, Function, FunctionId, Op, Type};
use rspirv::spirv::{Capability, ExecutionMode, ExecutionModel, FunctionControl, Op as Spv, Word};
use rustc_hash::FxHashMap;

use self::interface::Interface;
use self::sections::Sections;
use crate::variant::Variant;
use crate::{KernelLayout, legalize::legalize, loop_cap};

pub struct ModuleWriter<'a> {
    optimizer: &'a Optimizer,
    sections: Sections,
    applied: FxHashMap<FunctionId, (Word, Traits)>,
}

/// What a function, with all that it calls, asks of its entry point.
#[derive(Clone, Copy, Default)]
struct Traits {
    has_loops: bool,
    /// For each of `FLOATS`, whether it is used.
    floats: [bool; 3],
    has_strict_floats: bool,
}

const FLOATS: [Type; 3] = [Type::F16, Type::F32, Type::F64];

impl<'a> ModuleWriter<'a> {
    pub fn new(optimizer: &'a Optimizer) -> Self {
        Self { optimizer, sections: Sections::new(), applied: FxHashMap::default() }
    }

    /// Adds an entry point. Without `group_size`, specialization constants give it.
    pub fn kernel(
        &mut self,
        variant: &mut Variant,
        group_size: Option<[u32; 3]>,
    ) -> Result<KernelLayout, Error> {
        let traits = self.write_callees(&variant.function)?;
        let check = (traits.has_loops && self.optimizer.target.loop_cap).then(|| {
            let driver = self.optimizer.target.driver;
            loop_cap::stop_idle_lanes(&mut variant.function, &mut variant.inputs, driver, group_size);
            loop_cap::check(&mut variant.inputs, variant.memory.add_status())
        });
        let parts: Vec<_> = [&variant.function].into_iter().chain(&check).collect();
        let mut interface = Interface::new(&mut self.sections, variant, &parts);
        let mut ids = Vec::new();
        for part in parts {
            ids.push(body::write(&mut self.sections, Some(&mut interface), &self.applied, part)?);
        }
        let entry = if let [only] = ids[..] { only } else { self.write_sequence(&ids) };

        let name = &variant.context.signature.name;
        self.add_entry_point(entry, name, &interface.variables, group_size.unwrap_or([1; 3]));
        if group_size.is_none() {
            self.sections.group_size_constants();
        }
        self.set_float_modes(entry, traits);
        Ok(KernelLayout { group_size, ..interface.layout })
    }

    /// The module's words, with these strings in it.
    pub fn finish(mut self, strings: &[String]) -> Result<Vec<Word>, Error> {
        if self.sections.entry_points.0.is_empty() {
            // Vulkan wants an entry point, and no kernel can have this name.
            let nothing = self.write_sequence(&[]);
            self.add_entry_point(nothing, "no kernels", &[], [1; 3]);
        }
        self.sections.finish(strings)
    }

    fn add_entry_point(&mut self, function: Word, name: &str, variables: &[Word], [x, y, z]: [u32; 3]) {
        let operands =
            [&[ExecutionModel::GLCompute as Word, function], &sections::string(name)[..], variables];
        self.sections.entry_points.add(Spv::EntryPoint, &operands.concat());
        self.sections.modes.add(Spv::ExecutionMode, &[function, ExecutionMode::LocalSize as Word, x, y, z]);
    }

    fn write_callees(&mut self, function: &Function) -> Result<Traits, Error> {
        let mut traits =
            Traits { has_loops: !Loops::new(&Cfg::new(function)).all.is_empty(), ..Traits::default() };
        for inst in function.instructions() {
            for value in inst.args.iter().copied().chain(inst.results()) {
                if let Some(index) = FLOATS.iter().position(|&ty| ty == function.type_of(value)) {
                    traits.floats[index] = true;
                    traits.has_strict_floats |= inst.float_rules != FloatRules::Fast;
                }
            }
            let Op::Apply(id) = inst.op else { continue };
            if !self.applied.contains_key(&id) {
                let mut callee = self.optimizer.applied(id).clone();
                legalize(&mut callee, &self.optimizer.target);
                let traits = self.write_callees(&callee)?;
                let word = body::write(&mut self.sections, None, &self.applied, &callee)?;
                self.applied.insert(id, (word, traits));
            }
            let callee = self.applied[&id].1;
            traits.has_loops |= callee.has_loops;
            traits.has_strict_floats |= callee.has_strict_floats;
            traits.floats = [0, 1, 2].map(|index| traits.floats[index] || callee.floats[index]);
        }
        Ok(traits)
    }

    /// A function that calls others in turn, so that each runs however the one before it returns.
    fn write_sequence(&mut self, functions: &[Word]) -> Word {
        let out = &mut self.sections;
        let void = out.void();
        let (ty, id, label) = (out.shared(Spv::TypeFunction, None, &[void]), out.id(), out.id());
        out.functions.add(Spv::Function, &[void, id, FunctionControl::NONE.bits(), ty]);
        out.functions.add(Spv::Label, &[label]);
        for &function in functions {
            let result = out.id();
            out.functions.add(Spv::FunctionCall, &[void, result, function]);
        }
        out.functions.add(Spv::Return, &[]);
        out.functions.add(Spv::FunctionEnd, &[]);
        id
    }

    fn set_float_modes(&mut self, entry: Word, traits: Traits) {
        let target = &self.optimizer.target;
        for (ty, used) in FLOATS.into_iter().zip(traits.floats) {
            // A device may tie the widths' denormal and rounding modes together, so those are set even if unused.
            let modes = [
                (
                    target.denorm_preserve_mode.of(ty),
                    ExecutionMode::DenormPreserve,
                    Capability::DenormPreserve,
                ),
                (
                    target.round_to_even_mode.of(ty),
                    ExecutionMode::RoundingModeRTE,
                    Capability::RoundingModeRTE,
                ),
                (
                    target.special_values_mode.of(ty) && used && traits.has_strict_floats,
                    ExecutionMode::SignedZeroInfNanPreserve,
                    Capability::SignedZeroInfNanPreserve,
                ),
            ];
            for (_, mode, capability) in modes.into_iter().filter(|mode| mode.0) {
                self.sections.require(capability);
                self.sections.modes.add(Spv::ExecutionMode, &[entry, mode as Word, ty.bits()]);
            }
        }
    }
}
