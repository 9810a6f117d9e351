//! Functions and their control flow. Every value is a variable, and every branch a `goto`.

use std::collections::BTreeSet;

use rspirv::spirv::{Decoration, Op, Word};
use rustc_hash::FxHashMap;

use super::binary::{self, Instruction};
use super::{Translated, Translator};

impl<'m> Translator<'m> {
    pub(super) fn functions(&mut self, instructions: &'m [Instruction<'m>]) -> Translated<()> {
        let mut definitions = Vec::new();
        for function in instructions.split_inclusive(|inst| inst.op == Op::FunctionEnd) {
            let first = &function[0];
            if function[function.len() - 1].op != Op::FunctionEnd {
                return Err(first.blame("the function has no end".to_owned()));
            }
            let Some(start) = function.iter().position(|inst| !matches!(inst.op, Op::Line | Op::NoLine))
            else {
                continue;
            };
            let (first, body) = (&function[start], &function[start + 1..]);
            let head = self.function_head(first).map_err(|fault| first.blame(fault))?;
            self.emit(first, &format!("{head};"))?;
            if body.iter().any(|inst| inst.op == Op::Label) {
                definitions.push((first, head, body));
            }
        }
        for (first, head, body) in definitions {
            self.emit(first, &format!("{head} {{"))?;
            self.body(body)?;
        }
        Ok(())
    }

    pub(super) fn parameters(
        &self,
        function: Word,
    ) -> Translated<impl Iterator<Item = &'m Instruction<'m>> + use<'m>> {
        let head = Some(self.definition(function)?).filter(|head| head.op == Op::Function);
        let after =
            &self.instructions[head.ok_or_else(|| format!("%{function} is not a function"))?.number..];
        let leading =
            after.iter().take_while(|inst| matches!(inst.op, Op::FunctionParameter | Op::Line | Op::NoLine));
        Ok(leading.filter(|inst| inst.op == Op::FunctionParameter))
    }

    /// Whether a pointer parameter stands for a copy of what it points to.
    fn is_by_value(&self, param: &Instruction) -> bool {
        self.decoration(param.result, Decoration::FuncParamAttr).is_some()
    }

    pub(super) fn parameter_type(&self, param: &Instruction) -> Translated<Word> {
        Ok(if self.is_by_value(param) { self.pointer(param.result_type)?.1 } else { param.result_type })
    }

    fn function_head(&self, inst: &Instruction) -> Translated<String> {
        let param = |param| Ok(format!("t{} s{}", self.parameter_type(param)?, param.result));
        let params = self.parameters(inst.result)?.map(param).collect::<Translated<Vec<_>>>()?.join(", ");
        Ok(format!("{} t{} f{}({params})", self.linkage(inst.result), inst.result_type, inst.result))
    }

    fn has_value(&self, inst: &Instruction) -> bool {
        self.definition(inst.result_type).is_ok_and(|ty| ty.op != Op::TypeVoid)
    }

    fn body(&mut self, body: &[Instruction]) -> Translated<()> {
        // A block sets `p5` for each phi `%5` that names it, and the phi reads that.
        let mut phi_moves = FxHashMap::<Word, String>::default();
        // A literal operand may pass for a built-in variable here, which only leaves one unused.
        let mut built_ins = BTreeSet::new();
        for inst in body {
            self.declare_result(inst, &mut phi_moves).map_err(|fault| inst.blame(fault))?;
            for &id in inst.operands {
                if !built_ins.contains(&id)
                    && let Some(declaration) = self.built_in_variable(id)?
                {
                    built_ins.insert(id);
                    self.emit(inst, &declaration)?;
                }
            }
        }
        let mut moves = String::new();
        for inst in body {
            if inst.op == Op::Label {
                moves = phi_moves.remove(&inst.result).unwrap_or_default();
            }
            let code = self.statement(inst, &moves).map_err(|fault| inst.blame(fault))?;
            self.emit(inst, &code)?;
        }
        Ok(())
    }

    fn declare_result(
        &mut self,
        inst: &Instruction,
        phi_moves: &mut FxHashMap<Word, String>,
    ) -> Translated<()> {
        let Instruction { result: id, result_type: ty, .. } = *inst;
        let more = match inst.op {
            Op::Variable => self.storage(inst)?.0 + ";",
            Op::Phi => {
                for &[value, block] in inst.operands.as_chunks().0 {
                    *phi_moves.entry(block).or_default() += &format!("p{id} = {}; ", self.value(value)?);
                }
                format!("t{ty} p{id};")
            }
            _ => String::new(),
        };
        if self.has_value(inst) { self.emit(inst, &format!("t{ty} v{id}; {more}")) } else { Ok(()) }
    }

    fn statement(&self, inst: &Instruction, phi_moves: &str) -> Translated<String> {
        let id = inst.result;
        Ok(match inst.op {
            Op::FunctionParameter => {
                format!("v{id} = {}s{id};", if self.is_by_value(inst) { "&" } else { "" })
            }
            Op::Variable => {
                let initialize = self.storage(inst)?.1.map(|value| format!("s{id} = {value}; "));
                format!("{}v{id} = &s{id};", initialize.unwrap_or_default())
            }
            Op::Label => format!("b{id}: ;"),
            Op::Phi => format!("v{id} = p{id};"),
            Op::Branch => format!("{phi_moves}goto b{};", inst.first::<1>()?[0]),
            Op::BranchConditional => {
                let [test, if_true, if_false] = inst.first()?;
                format!("{phi_moves}if ({}) goto b{if_true}; else goto b{if_false};", self.value(test)?)
            }
            Op::Switch => phi_moves.to_owned() + &self.switch(inst)?,
            Op::Return => "return;".to_owned(),
            Op::ReturnValue => format!("return {};", self.values(&inst.first::<1>()?)?),
            Op::Unreachable => "goto end;".to_owned(),
            Op::FunctionEnd => "end: ; }".to_owned(),
            Op::Line
            | Op::NoLine
            | Op::Nop
            | Op::LoopMerge
            | Op::SelectionMerge
            | Op::LifetimeStart
            | Op::LifetimeStop
            | Op::AssumeTrueKHR => String::new(),
            _ if let Some(code) = self.memory_statement(inst)? => code,
            _ if self.has_value(inst) => format!("v{id} = {};", self.expression(inst)?),
            _ => self.expression(inst)? + ";",
        })
    }

    fn switch(&self, inst: &Instruction) -> Translated<String> {
        let ([selector, default], targets) = inst.take()?;
        let literal_words = self.numeric(self.type_of(selector)?)?.bytes().div_ceil(4) as usize;
        let mut cases = String::new();
        for case in targets.chunks(literal_words + 1) {
            let (literal, target) = case.split_at(literal_words.min(case.len()));
            let value = literal.iter().rfold(0, |value, &word| value << 32 | u64::from(word));
            cases += &format!("case {value}ul: goto b{}; ", binary::take::<1>(target)?.0[0]);
        }
        Ok(format!("switch ({}) {{ {cases}default: goto b{default}; }}", self.value(selector)?))
    }

    pub(super) fn call(&self, inst: &Instruction) -> Translated<String> {
        let ([function], arguments) = inst.take()?;
        let mut params = self.parameters(function)?;
        let pass = |&argument: &Word| {
            let copied = params.next().is_some_and(|param| self.is_by_value(param));
            Ok(format!("{}{}", if copied { "*" } else { "" }, self.value(argument)?))
        };
        Ok(format!("f{function}({})", arguments.iter().map(pass).collect::<Translated<Vec<_>>>()?.join(", ")))
    }
}
