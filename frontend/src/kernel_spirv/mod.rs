//! Reads OpenCL-flavoured SPIR-V by restating it in OpenCL C.
//!
//! Layouts, builtins, kernel signatures and type checking then have one home, and a module that breaks a rule
//! of typing or dominance is an ordinary compile error or an uninitialized variable, never bad IR.
//!
//! In the text, `%5` is the type `t5`, the value `v5`, the block `b5` or the function `f5`; a variable's storage is
//! `s5`. Integers are unsigned, an array is a struct around one, a vector of truths is a `uchar` vector of 0 and 1,
//! and an image is a pointer. Line numbers count the module's instructions. The module's own strings appear only
//! inside string literals.

mod arithmetic;
mod binary;
mod builtin;
mod declaration;
mod function;
mod memory;

use std::cell::Cell;
use std::collections::BTreeMap;

use clport_ir::Numeric;
use rspirv::spirv::{AddressingModel, Decoration, ExecutionMode, ExecutionModel, Op, Word};
use rustc_hash::FxHashMap;

pub use binary::is_spirv;

use crate::preprocess::MARK;
use crate::{limits, literal};
use binary::Instruction;

/// The error names what is malformed or unsupported.
type Translated<T> = Result<T, String>;

struct Translator<'m> {
    instructions: &'m [Instruction<'m>],
    definitions: FxHashMap<Word, &'m Instruction<'m>>,
    decorations: FxHashMap<(Word, Decoration), &'m [Word]>,
    /// The decorations of each group.
    groups: FxHashMap<Word, Vec<Decoration>>,
    names: FxHashMap<Word, String>,
    /// The attributes of each entry point's function.
    attributes: FxHashMap<Word, String>,
    specializations: &'m BTreeMap<u32, u64>,
    /// The expression for each constant and each variable outside functions.
    constants: FxHashMap<Word, String>,
    /// Bytes of operands spelled so far; constants can nest, so this is what must be bounded.
    spelled: Cell<usize>,
    text: String,
}

/// The module as preprocessed OpenCL C, with these bits for its specialization constants.
pub fn translate(bytes: &[u8], specializations: &BTreeMap<u32, u64>) -> Translated<String> {
    let words = binary::words(bytes)?;
    let instructions = binary::instructions(&words)?;
    let mut translator = Translator::new(&instructions, specializations)?;
    let first_function =
        instructions.iter().position(|inst| inst.op == Op::Function).unwrap_or(instructions.len());
    let (declarations, functions) = instructions.split_at(first_function);
    for inst in declarations {
        translator.declaration(inst).map_err(|fault| inst.blame(fault))?;
    }
    translator.functions(functions)?;
    for inst in declarations.iter().filter(|inst| inst.op == Op::EntryPoint) {
        translator.entry_point(inst).map_err(|fault| inst.blame(fault))?;
    }
    Ok(translator.text)
}

/// The size in bytes of each specialization constant of a Kernel SPIR-V module, by its `SpecId`.
///
/// `-spirv-constant=ID=BITS` gives one a value. The error says why `bytes` are no such module.
pub fn specialization_constants(bytes: &[u8]) -> Result<BTreeMap<u32, u32>, String> {
    let (words, none) = (binary::words(bytes)?, BTreeMap::new());
    let instructions = binary::instructions(&words)?;
    let translator = Translator::new(&instructions, &none)?;
    let sizes = instructions.iter().filter_map(|inst| {
        let id = *translator.decoration(inst.result, Decoration::SpecId)?.first()?;
        Some(translator.numeric(inst.result_type).map(|numeric| (id, numeric.bytes())))
    });
    sizes.collect()
}

impl<'m> Translator<'m> {
    fn new(instructions: &'m [Instruction<'m>], specializations: &'m BTreeMap<u32, u64>) -> Translated<Self> {
        let (definitions, decorations, groups, names, attributes, constants, spelled) = Default::default();
        let text = format!("{MARK}#pragma clport spirv\n");
        let mut translator = Self {
            instructions,
            definitions,
            decorations,
            groups,
            names,
            attributes,
            specializations,
            constants,
            spelled,
            text,
        };
        for inst in instructions {
            translator.note(inst).map_err(|fault| inst.blame(fault))?;
        }
        if !instructions.iter().any(|inst| inst.op == Op::MemoryModel) {
            return Err("the module has no OpMemoryModel".to_owned());
        }
        Ok(translator)
    }

    /// Records what other instructions, earlier ones too, need to know of this one.
    fn note(&mut self, inst: &'m Instruction<'m>) -> Translated<()> {
        if inst.result != 0 && self.definitions.insert(inst.result, inst).is_some() {
            return Err(format!("%{} is defined twice", inst.result));
        }
        match inst.op {
            Op::MemoryModel if inst.first()? != [AddressingModel::Physical64 as Word] => {
                return Err(
                    "only OpenCL modules with 64-bit addresses are supported, as from clang's spir64 target"
                        .to_owned(),
                );
            }
            Op::Name => {
                let ([id], name) = inst.take()?;
                self.names.insert(id, binary::string(name).0);
            }
            Op::Decorate | Op::DecorateId => {
                let ([id, decoration], operands) = inst.take()?;
                let decoration = Decoration::from_u32(decoration).ok_or("the decoration is unknown")?;
                // A parameter may have several attributes, and only this one changes the meaning.
                let by_value = [rspirv::spirv::FunctionParameterAttribute::ByVal as Word];
                if (decoration != Decoration::FuncParamAttr || operands == by_value)
                    && self.decorations.insert((id, decoration), operands).is_none()
                {
                    self.groups.entry(id).or_default().push(decoration);
                }
            }
            Op::GroupDecorate => {
                let ([group], targets) = inst.take()?;
                for &decoration in self.groups.get(&group).into_iter().flatten() {
                    let operands = self.decorations[&(group, decoration)];
                    self.decorations.extend(targets.iter().map(|&target| ((target, decoration), operands)));
                }
            }
            Op::ExecutionMode => self.execution_mode(inst)?,
            _ => {}
        }
        Ok(())
    }

    fn execution_mode(&mut self, inst: &Instruction) -> Translated<()> {
        let ([function, mode], operands) = inst.take()?;
        let name = match ExecutionMode::from_u32(mode) {
            Some(ExecutionMode::LocalSize) => "reqd_work_group_size",
            Some(ExecutionMode::LocalSizeHint) => "work_group_size_hint",
            // Kernels share functions, so it holds for the whole module. Explicit `mad` still fuses.
            Some(ExecutionMode::ContractionOff) => {
                self.text += "#pragma OPENCL FP_CONTRACT OFF\n";
                return Ok(());
            }
            Some(
                mode @ (ExecutionMode::SubgroupSize
                | ExecutionMode::SubgroupsPerWorkgroup
                | ExecutionMode::Initializer
                | ExecutionMode::Finalizer),
            ) => {
                return Err(format!("the execution mode {mode:?} is not supported"));
            }
            _ => return Ok(()),
        };
        let ([x, y, z], _) = binary::take(operands)?;
        *self.attributes.entry(function).or_default() += &format!("__attribute__(({name}({x}, {y}, {z}))) ");
        Ok(())
    }

    /// A kernel that calls the entry point's function.
    fn entry_point(&mut self, inst: &Instruction) -> Translated<()> {
        let ([model, function], name) = inst.take()?;
        if model != ExecutionModel::Kernel as Word {
            return Err("this entry point is a shader, not an OpenCL kernel".to_owned());
        }
        let (mut params, mut arguments) = (Vec::new(), Vec::new());
        for param in self.parameters(function)? {
            let ty = self.parameter_type(param)?;
            let (spelling, argument) = match self.definition(ty)?.op {
                Op::TypeImage => (self.image_type(ty)?, format!("(t{ty})v{}", param.result)),
                Op::TypeSampler => ("sampler_t".to_owned(), format!("(uint)v{}", param.result)),
                _ => (format!("t{ty}"), format!("v{}", param.result)),
            };
            let name = self.names.get(&param.result).map(|name| public_name(name)).unwrap_or_default();
            params.push(format!("{spelling} v{} {name}", param.result));
            arguments.push(argument);
        }
        let attributes = self.attributes.get(&function).cloned().unwrap_or_default()
            + &public_name(&binary::string(name).0);
        let (params, arguments) = (params.join(", "), arguments.join(", "));
        self.emit(
            inst,
            &format!(
                "static kernel {attributes} void e{}({params}) {{ f{function}({arguments}); }}",
                inst.number
            ),
        )
    }

    fn emit(&mut self, inst: &Instruction, code: &str) -> Translated<()> {
        self.text += &format!("#line {}\n{code}\n", inst.number);
        self.within_limit(self.text.len())
    }

    fn within_limit(&self, bytes: usize) -> Translated<()> {
        let fault =
            || format!("as OpenCL C, the module exceeds the limit of {} MiB", limits::SOURCE_BYTES >> 20);
        if bytes > limits::SOURCE_BYTES { Err(fault()) } else { Ok(()) }
    }

    fn definition(&self, id: Word) -> Translated<&'m Instruction<'m>> {
        self.definitions.get(&id).copied().ok_or_else(|| format!("%{id} is not defined"))
    }

    fn decoration(&self, id: Word, decoration: Decoration) -> Option<&'m [Word]> {
        self.decorations.get(&(id, decoration)).copied()
    }

    fn type_of(&self, value: Word) -> Translated<Word> {
        Ok(self.definition(value)?.result_type)
    }

    /// A value, as an expression that needs no parentheses.
    fn value(&self, id: Word) -> Translated<String> {
        self.definition(id)?;
        let text = self.constants.get(&id).cloned().unwrap_or_else(|| format!("v{id}"));
        self.spelled.set(self.spelled.get() + text.len());
        self.within_limit(self.spelled.get()).map(|()| text)
    }

    /// Values with commas between.
    fn values(&self, ids: &[Word]) -> Translated<String> {
        Ok(ids.iter().map(|&id| self.value(id)).collect::<Translated<Vec<_>>>()?.join(", "))
    }

    /// The storage class and attribute that a function's or variable's linkage amounts to.
    fn linkage(&self, id: Word) -> String {
        let Some((name, kind)) = self.decoration(id, Decoration::LinkageAttributes).map(binary::string)
        else {
            return "static".to_owned();
        };
        let storage = match kind.first().copied().and_then(rspirv::spirv::LinkageType::from_u32) {
            Some(rspirv::spirv::LinkageType::Import) => "extern",
            Some(rspirv::spirv::LinkageType::Export) => "",
            _ => "__attribute__((weak))",
        };
        format!("{storage} {}", public_name(&name))
    }
}

fn public_name(name: &str) -> String {
    format!("__attribute__((clport_name({})))", literal::quote(name))
}

fn spell(numeric: Numeric) -> clport_builtins::Type {
    clport_builtins::Type::Value(numeric)
}
