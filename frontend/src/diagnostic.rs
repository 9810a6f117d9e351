//! Errors and warnings: collected with raw places while compiling, then resolved into data that outlives the sources.

use std::fmt;
use std::ops::Range;

use codespan_reporting::diagnostic::{self as report, Label, LabelStyle};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term;

use crate::limits;
use crate::options::Warnings;
use crate::source::{Loc, SourceMap};
use crate::symbol::Interner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The place itself, then the macro trail and any related place.
    excerpts: Vec<Excerpt>,
}

/// The diagnostics of one compilation. They display as the build log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|diagnostic| diagnostic.fmt(f))
    }
}

impl std::error::Error for Diagnostics {}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let severity = match self.severity {
            Severity::Warning => report::Severity::Warning,
            Severity::Error => report::Severity::Error,
        };
        let labels = self.excerpts.iter().enumerate().map(|(index, excerpt)| {
            let style = if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
            Label::new(style, index, excerpt.marked.clone()).with_message(&excerpt.label)
        });
        let report = report::Diagnostic::new(severity).with_message(&self.message).with_labels_iter(labels);
        let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        f.write_str(&term::emit_into_string(&config, self, &report).map_err(|_| fmt::Error)?)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    file: String,
    line: u32,
    column: u32,
    text: String,
    marked: Range<usize>,
    label: String,
}

impl Excerpt {
    /// Generated sources can be one enormous line, so only this many bytes show on each side of the place.
    const CONTEXT: usize = 120;

    fn new(position: u32, label: String, sources: &SourceMap, names: &Interner) -> Self {
        let line = sources.line(position);
        let (before, after) = sources.split_line(position);
        let printable =
            |bytes| String::from_utf8_lossy(bytes).replace(|c: char| c.is_control() && c != '\t', " ");
        let mut text = printable(&before[before.len().saturating_sub(Self::CONTEXT)..]);
        let word = after.iter().take(Self::CONTEXT).take_while(|b| b.is_ascii_alphanumeric() || **b == b'_');
        let marked = text.len()..text.len() + word.count();
        text += &printable(&after[..after.len().min(Self::CONTEXT)]);
        let file = names[line.file].to_owned();
        Self { file, line: line.number, column: line.column, text, marked, label }
    }
}

/// Shows each excerpt to the renderer as a file of one line.
impl<'a> Files<'a> for Diagnostic {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.excerpts[id].file)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.excerpts[id].text)
    }

    fn line_index(&self, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&self, id: usize, _: usize) -> Result<usize, files::Error> {
        // `#line` can ask for 0, on which the renderer panics.
        Ok(self.excerpts[id].line.max(1) as usize)
    }

    fn column_number(&self, id: usize, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.excerpts[id].column as usize)
    }

    fn line_range(&self, id: usize, _: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.excerpts[id].text.len())
    }
}

/// An error that has been reported. Whoever gets it gives up on the construct and adds no message.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

struct Entry {
    severity: Severity,
    loc: Loc,
    message: String,
    related: Option<(Loc, &'static str)>,
}

#[derive(Default)]
pub struct Reporter {
    entries: Vec<Entry>,
    pub policy: Warnings,
    errors: usize,
    stopped: bool,
}

impl Reporter {
    /// How many steps of a macro trail show.
    const TRAIL: usize = 6;
    const MESSAGE_BYTES: usize = 1000;

    pub fn new(policy: Warnings) -> Self {
        Self { policy, ..Self::default() }
    }

    pub fn error(&mut self, loc: Loc, message: impl Into<String>) -> Reported {
        self.add(Entry { severity: Severity::Error, loc, message: message.into(), related: None })
    }

    /// An error that also points at an earlier declaration.
    pub fn conflict(&mut self, loc: Loc, message: String, earlier: Loc) -> Reported {
        self.add(Entry { severity: Severity::Error, loc, message, related: Some((earlier, "declared here")) })
    }

    /// An error after which compilation stops.
    pub fn fatal(&mut self, loc: Loc, message: impl Into<String>) -> Reported {
        self.error(loc, message);
        self.stop();
        Reported
    }

    pub fn stop(&mut self) {
        self.stopped = true;
    }

    pub fn past_limit(&mut self, loc: Loc, what: &str, limit: impl fmt::Display) -> Reported {
        self.fatal(loc, format!("{what} exceeds the limit of {limit}"))
    }

    pub fn warn(&mut self, loc: Loc, message: impl Into<String>) {
        let severity = match self.policy {
            Warnings::Deny => Severity::Error,
            Warnings::Report if self.entries.len() - self.errors < limits::WARNINGS => Severity::Warning,
            _ => return,
        };
        self.add(Entry { severity, loc, message: message.into(), related: None });
    }

    fn add(&mut self, mut entry: Entry) -> Reported {
        entry.message.truncate(entry.message.floor_char_boundary(Self::MESSAGE_BYTES));
        // A fault in a macro's body is told once, however often the macro is used.
        let repeats =
            |other: &Entry| other.loc.position == entry.loc.position && other.message == entry.message;
        if self.stopped || self.entries.iter().any(repeats) {
            return Reported;
        }
        if entry.severity == Severity::Error {
            self.errors += 1;
            if self.errors > limits::ERRORS {
                entry.message = "too many errors; stopping here".to_owned();
                self.stopped = true;
            }
        }
        self.entries.push(entry);
        Reported
    }

    pub fn failed(&self) -> bool {
        self.errors > 0
    }

    pub fn stopped(&self) -> bool {
        self.stopped
    }

    pub fn resolve(&self, sources: &SourceMap, names: &Interner) -> Diagnostics {
        let resolve = |entry: &Entry| {
            let excerpt = |position, label| Excerpt::new(position, label, sources, names);
            let mut excerpts = Vec::new();
            let mut loc = entry.loc;
            while let Some(expansion) = sources.expansion(loc).filter(|_| excerpts.len() < Self::TRAIL) {
                excerpts
                    .push(excerpt(loc.position, format!("expanded from macro '{}'", &names[expansion.name])));
                loc = expansion.call;
            }
            excerpts.push(excerpt(sources.outermost(loc), String::new()));
            excerpts.reverse();
            excerpts
                .extend(entry.related.map(|(loc, label)| excerpt(sources.outermost(loc), label.to_owned())));
            let Excerpt { ref file, line, column, .. } = excerpts[0];
            let (file, message) = (file.clone(), entry.message.clone());
            Diagnostic { severity: entry.severity, message, file, line, column, excerpts }
        };
        Diagnostics(self.entries.iter().map(resolve).collect())
    }
}
