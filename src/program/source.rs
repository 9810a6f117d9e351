//! Source text, and the translation unit that the front end makes of it.

use std::path::Path;
use std::sync::Arc;

use clport_frontend::{self as frontend, BuildOptions, Compiled, Header, LanguageVersion, Preprocessed};
use clport_ir::{Features, Module};

use crate::cache::Key;
use crate::{Error, Result, Settings, dump};

/// OpenCL C text with the name that messages call it by. It is bytes, since old comments are often not UTF-8.
#[derive(Clone)]
pub struct Source {
    name: String,
    text: Vec<u8>,
    headers: Vec<Header>,
}

impl Source {
    /// `#include "file"` also looks in the folder that `name` has, if any.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), text: text.into(), headers: Vec::new() }
    }

    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let text = std::fs::read(path).map_err(|error| Error::Io(format!("cannot read {name}: {error}")))?;
        Ok(Self::new(name, text))
    }

    /// Adds a file that `#include` finds before any on disk.
    pub fn with_header(mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        self.headers.push(Header { name: name.into(), text: text.into() });
        self
    }

    /// `whole` says that nothing will be linked to it.
    pub(super) fn compile(
        &self,
        options: &BuildOptions,
        features: Features,
        whole: bool,
    ) -> Result<Compiled> {
        let source = frontend::Source { name: &self.name, text: &self.text, headers: &self.headers };
        let unit = if whole { frontend::Unit::Program } else { frontend::Unit::Object };
        frontend::compile(&source, options, &features, unit).map_err(|log| Error::Build(log.to_string()))
    }
}

macro_rules! unnamed_sources {
    ($($text:ty => $bytes:expr),*) => {$(
        impl From<$text> for Source {
            fn from(text: $text) -> Self {
                Self::new("<source>", $bytes(text))
            }
        }
    )*};
}
unnamed_sources!(&str => str::as_bytes, &String => String::as_bytes, String => Vec::from, &[u8] => Vec::from, Vec<u8> => Vec::from);

/// What is kept of one compilation, for program binaries and cache keys.
pub(super) struct Unit {
    pub name: String,
    pub options: String,
    pub preprocessed: Preprocessed,
    pub log: String,
    pub uniform_groups: bool,
    key: Key,
}

impl Unit {
    pub fn compile(
        source: &Source,
        options: &str,
        features: Features,
        whole: bool,
        settings: &Settings,
    ) -> Result<(Arc<Self>, Module)> {
        let headers: Vec<_> = source.headers.iter().map(|header| (&header.name, &header.text)).collect();
        let given = Key::of((&source.name, &source.text, headers, options, features, whole));
        dump::save(settings, given, "cl", || &source.text)?;
        dump::save(settings, given, "options", || options)?;
        let parsed = BuildOptions::parse(options)?;
        let uniform_groups = parsed.language < LanguageVersion::Cl20 || parsed.uniform_work_group_size;
        let Compiled { module, diagnostics, preprocessed } = source.compile(&parsed, features, whole)?;
        let included: Vec<_> =
            preprocessed.included_files().iter().map(|file| (&file.path, &file.content)).collect();
        if !included.is_empty() || !source.headers.is_empty() {
            dump::save(settings, given, "preprocessed.cl", || preprocessed.to_string())?;
        }
        // The low half names the dumps, so it stays that of what was given.
        let key = Key(given.0 ^ Key::of(included).0 << 64);
        let (name, options) = (source.name.clone(), options.to_owned());
        Ok((
            Arc::new(Self { name, options, preprocessed, log: diagnostics.to_string(), uniform_groups, key }),
            module,
        ))
    }

    /// The key of the program that `units` link to.
    pub fn joint_key(units: &[Arc<Self>]) -> Key {
        match units {
            [only] => only.key,
            _ => Key::of(units.iter().map(|unit| unit.key).collect::<Vec<_>>()),
        }
    }
}
