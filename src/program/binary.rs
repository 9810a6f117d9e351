//! Program binaries. One holds each unit's preprocessed source and options, so it opens on any device and in every
//! later release.
//!
//! The format is [`MAGIC`], a little-endian 32-bit version, and for version 1 the postcard encoding of [`Version1`]
//! followed by its 128-bit XXH3 hash.

use serde::{Deserialize, Serialize};

use super::{Program, ProgramKind, Source};
use crate::cache::{seal, unseal};
use crate::{Device, Error, Result};

const MAGIC: &[u8] = b"clport\0\n";
const VERSION: u32 = 1;
/// The stored number of a kind is its place here.
const KINDS: [ProgramKind; 3] = [ProgramKind::Object, ProgramKind::Library, ProgramKind::Executable];

#[derive(Serialize, Deserialize)]
struct Version1 {
    kind: usize,
    /// The name, options and text of each.
    units: Vec<(String, String, String)>,
}

impl Program {
    /// A binary for [`Program::from_binary`]. A program loaded from an exported module has no source to save.
    pub fn to_binary(&self) -> Vec<u8> {
        let units = self.0.units.iter();
        let saved = Version1 {
            kind: KINDS.iter().take_while(|&&kind| kind != self.kind()).count(),
            units: units
                .map(|unit| (unit.name.clone(), unit.options.clone(), unit.preprocessed.to_string()))
                .collect(),
        };
        [MAGIC, &VERSION.to_le_bytes(), &seal(&saved)].concat()
    }

    /// A program of the kind that was saved.
    pub fn from_binary(device: &Device, binary: &[u8]) -> Result<Self> {
        let refuse = |reason: &str| Error::Binary(format!("the program binary {reason}"));
        let header = binary.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let (version, body) = header.ok_or_else(|| refuse("was not made by clport"))?;
        if u32::from_le_bytes(*version) != VERSION {
            return Err(refuse("is damaged, or comes from a later release of clport"));
        }
        let saved: Version1 = unseal(body).ok_or_else(|| refuse("is damaged"))?;
        let kind = *KINDS.get(saved.kind).ok_or_else(|| refuse("is damaged"))?;
        if saved.units.is_empty() {
            return Err(refuse("holds no source"));
        }
        let sources: Vec<_> =
            saved.units.into_iter().map(|(name, options, text)| (Source::new(name, text), options)).collect();
        Self::from_sources(device, &sources, kind, device.target().clone())
    }
}
