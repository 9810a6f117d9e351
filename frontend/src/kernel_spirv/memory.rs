//! Loads, stores, copies, and the parts of composites.

use rspirv::spirv::{Decoration, MemoryAccess, Op, Word};

use super::binary::{self, Instruction};
use super::{Translated, Translator};

impl Translator<'_> {
    /// The code for an instruction that no single expression can stand for.
    pub(super) fn memory_statement(&self, inst: &Instruction) -> Translated<Option<String>> {
        let id = inst.result;
        let code = match inst.op {
            // Older producers give these variables another storage class than the private copy has.
            Op::Load
                if let [variable] = inst.first()?
                    && self.decoration(variable, Decoration::BuiltIn).is_some() =>
            {
                format!("v{id} = s{variable};")
            }
            Op::Load => {
                let ([pointer], access) = inst.take()?;
                format!("{} v{id} = *from;", self.accessed("from", pointer, access)?.0)
            }
            Op::Store => {
                let ([pointer, value], access) = inst.take()?;
                format!("{} *to = {};", self.accessed("to", pointer, access)?.0, self.value(value)?)
            }
            Op::CopyMemory | Op::CopyMemorySized => self.copy(inst)?,
            Op::CompositeInsert => {
                let ([part, whole], indices) = inst.take()?;
                let path = self.path(inst.result_type, indices, false)?;
                format!("v{id} = {}; v{id}{path} = {};", self.value(whole)?, self.value(part)?)
            }
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => self.compare_exchange(inst)?,
            _ => return Ok(None),
        };
        Ok(Some(format!("{{ {code} }}")))
    }

    /// Declares `name` as `pointer` with the alignment and volatility that `access` starts with, and gives the rest.
    fn accessed<'w>(
        &self,
        name: &str,
        pointer: Word,
        access: &'w [Word],
    ) -> Translated<(String, &'w [Word])> {
        let (space, pointee) = self.pointer(self.type_of(pointer)?)?;
        let ([mask], mut rest) = binary::take(access).unwrap_or(([0], access));
        let mask = MemoryAccess::from_bits_truncate(mask);
        let decorated = self.decoration(pointer, Decoration::Volatile).is_some();
        let volatile = if decorated || mask.contains(MemoryAccess::VOLATILE) { "volatile" } else { "" };
        let mut align = 0;
        if mask.contains(MemoryAccess::ALIGNED) {
            ([align], rest) = binary::take(rest)?;
        }
        let ty = format!("typedef {space} {volatile} t{pointee} {name}_t __attribute__((aligned({align})));");
        Ok((format!("{ty} {name}_t *{name} = ({name}_t *){};", self.value(pointer)?), rest))
    }

    fn copy(&self, inst: &Instruction) -> Translated<String> {
        let ([to, from], mut access) = inst.take()?;
        let mut copy = "*to = *from;".to_owned();
        if inst.op == Op::CopyMemorySized {
            let size;
            ([size], access) = binary::take(access)?;
            let space = |pointer| Ok::<_, String>(self.pointer(self.type_of(pointer)?)?.0);
            copy = match self.constant_bits(size) {
                Ok(bytes) => format!("__builtin_memcpy(to, from, {bytes}ul);"),
                Err(_) => format!(
                    "for (ulong i = 0; i < {}; i++) (({} char *)to)[i] = (({} char *)from)[i];",
                    self.value(size)?,
                    space(to)?,
                    space(from)?
                ),
            };
        }
        let (to, rest) = self.accessed("to", to, access)?;
        let (from, _) = self.accessed("from", from, if rest.is_empty() { access } else { rest })?;
        Ok(format!("{to} {from} {copy}"))
    }

    pub(super) fn access_chain(&self, inst: &Instruction) -> Translated<String> {
        let ([base], mut indices) = inst.take()?;
        let (space, pointee) = self.pointer(self.type_of(base)?)?;
        let mut element = "0".to_owned();
        if matches!(inst.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let ([first], rest) = binary::take(indices)?;
            (element, indices) = (self.signed(first)?, rest);
        }
        let (base, path) = (self.value(base)?, self.path(pointee, indices, true)?);
        Ok(format!("(t{})&(({space} t{pointee} *){base})[{element}]{path}", inst.result_type))
    }

    /// The members and subscripts that lead into a `ty`. The indices are values, or else literals.
    pub(super) fn path(&self, mut ty: Word, indices: &[Word], are_values: bool) -> Translated<String> {
        let mut path = String::new();
        for &index in indices {
            let composite = self.definition(ty)?;
            if composite.op == Op::TypeStruct {
                let index = if are_values { self.constant_bits(index)? } else { index.into() };
                ty = *composite
                    .operands
                    .get(index as usize)
                    .ok_or_else(|| format!("%{ty} has no member {index}"))?;
                path += &format!(".m{index}");
            } else {
                let index = if are_values { self.signed(index)? } else { index.to_string() };
                path += &format!("{}[{index}]", if composite.op == Op::TypeArray { ".e" } else { "" });
                [ty] = composite.first()?;
            }
        }
        Ok(path)
    }
}
