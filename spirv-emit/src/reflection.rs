//! Carries [`Reflection`] inside a module, as JSON in `OpString`s that all start with one tag.

use clport_ir::Error;
use rspirv::binary::Disassemble;

use crate::Reflection;

const TAG: &str = "clport.reflection:";

/// An instruction has at most 65,535 words, and a character at most one.
const CHARACTERS_PER_STRING: usize = 60_000;

fn load(words: &[u32]) -> Result<rspirv::dr::Module, Error> {
    rspirv::dr::load_words(words).map_err(|fault| Error::Invalid(format!("not a SPIR-V module: {fault}")))
}

/// A module as text.
pub fn disassemble(words: &[u32]) -> Result<String, Error> {
    Ok(load(words)?.disassemble())
}

impl Reflection {
    /// The version of the format that this release writes.
    pub const VERSION: u32 = 1;

    /// Reads the reflection of a module that clport exported.
    pub fn read(words: &[u32]) -> Result<Self, Error> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: u32,
        }
        let module = load(words)?;
        let strings = module.debug_string_source.iter().flat_map(|inst| &inst.operands);
        let parts = strings.filter_map(|operand| match operand {
            rspirv::dr::Operand::LiteralString(text) => text.strip_prefix(TAG),
            _ => None,
        });
        let json: String = parts.collect();
        if json.is_empty() {
            return Err(Error::Invalid(
                "the module has no reflection: it was not written by `clport compile`".into(),
            ));
        }
        let damaged = |fault| Error::Invalid(format!("the module's reflection is damaged: {fault}"));
        match serde_json::from_str::<Versioned>(&json).map_err(damaged)?.version {
            Self::VERSION => serde_json::from_str(&json).map_err(damaged),
            version => Err(Error::Unsupported(format!(
                "the module's reflection has version {version}, and this release of clport reads up to {}",
                Self::VERSION
            ))),
        }
    }

    pub(crate) fn to_strings(&self) -> Vec<String> {
        let json: Vec<char> =
            serde_json::to_string(self).expect("reflection is plain data").chars().collect();
        json.chunks(CHARACTERS_PER_STRING)
            .map(|part| TAG.chars().chain(part.iter().copied()).collect())
            .collect()
    }
}
