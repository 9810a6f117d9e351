//! Finding and reading the files that `#include` names.

use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Preprocessor;
use crate::diagnostic::Checked;
use crate::lexer::TokenKind;
use crate::source::{Loc, Text};
use crate::symbol::{Symbol, sym};
use crate::{Header, limits};

/// A path that the preprocessor looked at. The same source and options give the same result while all are unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IncludedFile {
    pub path: PathBuf,
    /// `None` if no file was there.
    pub content: Option<Arc<[u8]>>,
}

pub struct Includes<'a> {
    headers: &'a [Header],
    pub seen: Vec<IncludedFile>,
    texts: FxHashMap<PathBuf, Option<Arc<Text>>>,
    /// For each file that is one `#ifndef` group, its macro.
    pub guards: FxHashMap<Symbol, Symbol>,
    once: FxHashSet<PathBuf>,
    count: usize,
}

impl<'a> Includes<'a> {
    pub fn new(headers: &'a [Header]) -> Self {
        let (seen, texts, guards, once) = Default::default();
        Self { headers, seen, texts, guards, once, count: 0 }
    }

    /// `#pragma once`
    pub fn read_once(&mut self, name: &str) {
        self.once.insert(identity(name.as_ref()));
    }

    fn embedded(&self, path: &Path) -> Option<(PathBuf, Arc<Text>)> {
        let path = normalized(path);
        let header = self.headers.iter().find(|header| normalized(header.name.as_ref()) == path)?;
        Some((path, Text::new(&header.text)))
    }

    fn on_disk(&mut self, path: &Path) -> io::Result<Option<Arc<Text>>> {
        if let Some(known) = self.texts.get(path) {
            return Ok(known.clone());
        }
        // A device or a pipe could block for ever.
        let content = if path.is_file() {
            let mut bytes = Vec::new();
            fs::File::open(path)?.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            Some(Arc::<[u8]>::from(bytes))
        } else {
            None
        };
        let text = content.as_deref().map(Text::new);
        self.seen.push(IncludedFile { path: path.to_owned(), content });
        self.texts.insert(path.to_owned(), text.clone());
        Ok(text)
    }
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// An embedded header's name with no `.` or `..` steps.
fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => drop(result.pop()),
            _ => result.push(component),
        }
    }
    result
}

struct HeaderName {
    name: String,
    quoted: bool,
}

impl Preprocessor<'_, '_> {
    pub(super) fn include(&mut self, loc: Loc) -> Checked<()> {
        let header = self.header_name(loc)?;
        self.end_directive()?;
        let Some((path, text)) = self.find(&header, loc)? else {
            let message = format!("cannot find '{}'; name its directory with -I", header.name);
            return Err(self.cx.report.fatal(loc, message));
        };
        let name = self.cx.names.intern(&path.to_string_lossy());
        let guarded = match self.includes.guards.get(&name) {
            Some(&guard) => self.is_defined(guard)?,
            None => false,
        };
        if guarded || !self.includes.once.is_empty() && self.includes.once.contains(&identity(&path)) {
            return Ok(());
        }
        self.includes.count += 1;
        if self.files.len() > limits::INCLUDE_DEPTH {
            return Err(self.cx.report.past_limit(loc, "the nesting of #include", limits::INCLUDE_DEPTH));
        }
        if self.includes.count > limits::INCLUSIONS {
            return Err(self.cx.report.past_limit(loc, "the number of inclusions", limits::INCLUSIONS));
        }
        self.open(name, text)
    }

    /// `__has_include(NAME)`
    pub(super) fn has_include(&mut self) -> Checked<bool> {
        let open = self.next_token()?;
        let header = self.header_name(open.loc)?;
        if (open.symbol, self.next_token()?.symbol) != (sym::OPEN_PAREN, sym::CLOSE_PAREN) {
            return Err(self.cx.report.error(open.loc, "__has_include takes one file name in parentheses"));
        }
        Ok(self.find(&header, open.loc)?.is_some())
    }

    fn header_name(&mut self, loc: Loc) -> Checked<HeaderName> {
        if self.pending.is_empty()
            && let Some(name) = self.file().lexer.angled_name()
        {
            return Ok(HeaderName { name, quoted: false });
        }
        let mut token = self.next_expanded()?;
        if token.kind == TokenKind::String {
            return Ok(HeaderName {
                name: self.cx.names[token.symbol].trim_matches('"').to_owned(),
                quoted: true,
            });
        }
        let mut parts = Vec::new();
        let angled = token.symbol == sym::LESS;
        while angled && token.kind != TokenKind::End {
            token = self.next_expanded()?;
            if token.symbol == sym::GREATER {
                return Ok(HeaderName { name: self.spell(&parts), quoted: false });
            }
            parts.push(token);
        }
        Err(self.cx.report.fatal(loc, "expected a file name as \"NAME\" or <NAME>"))
    }

    /// Looks among the embedded headers, beside the including file, in the `-I` directories, then in the working one.
    fn find(&mut self, header: &HeaderName, loc: Loc) -> Checked<Option<(PathBuf, Arc<Text>)>> {
        let name = PathBuf::from(header.name.replace('\\', "/"));
        let beside =
            self.current_directory().filter(|_| header.quoted).map(|directory| directory.join(&name));
        if let Some(found) = beside.iter().chain([&name]).find_map(|path| self.includes.embedded(path)) {
            return Ok(Some(found));
        }
        let searched = self.cx.options.include_dirs.iter().map(|directory| directory.join(&name));
        for path in beside.into_iter().chain(searched).chain([name.clone()]) {
            match self.includes.on_disk(&path) {
                Ok(None) => {}
                Ok(Some(text)) => return Ok(Some((path, text))),
                Err(error) => {
                    return Err(self
                        .cx
                        .report
                        .fatal(loc, format!("cannot read '{}': {error}", path.display())));
                }
            }
        }
        Ok(None)
    }
}
