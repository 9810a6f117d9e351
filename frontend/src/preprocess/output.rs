//! The preprocessor's result as text that needs no file and no macro.

use std::fmt::{self, Write};

use super::{IncludedFile, Stream};
use crate::context::Context;
use crate::lexer::Token;
use crate::literal;
use crate::source::{Line, SourceMap};
use crate::symbol::Interner;

/// Opens the text, and keeps predefined macros and `-D`, `-U` and `-include` from applying a second time.
/// Program binaries store such text, so the line never changes.
pub const MARK: &str = "#pragma clport preprocessed\n";

/// A preprocessed program. It displays as source that, with the same options, compiles to the same
/// module but for column numbers.
pub struct Preprocessed {
    stream: Stream,
    names: Interner,
    sources: SourceMap,
    included_files: Vec<IncludedFile>,
}

impl Preprocessed {
    pub(crate) fn new(stream: Stream, included_files: Vec<IncludedFile>, cx: Context) -> Self {
        Self { stream, names: cx.names, sources: cx.sources, included_files }
    }

    pub fn included_files(&self) -> &[IncludedFile] {
        &self.included_files
    }

    fn line_of(&self, token: &Token) -> Line {
        self.sources.line(self.sources.outermost(token.loc))
    }

    /// Starts a new line of output that stands for `to`.
    fn move_to(&self, f: &mut fmt::Formatter, from: Option<Line>, to: Line) -> fmt::Result {
        match from.filter(|from| from.file == to.file).and_then(|from| to.number.checked_sub(from.number)) {
            Some(gap @ 1..=8) => f.write_str(&"\n".repeat(gap as usize)),
            _ => write!(f, "\n#line {} {}\n", to.number, literal::quote(&self.names[to.file])),
        }
    }
}

impl fmt::Display for Preprocessed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(MARK.trim_end())?;
        let mut pragmas = self.stream.pragmas.iter().peekable();
        let mut current = None;
        for (index, token) in self.stream.tokens.iter().enumerate() {
            while let Some(pragma) = pragmas.next_if(|pragma| pragma.before == index) {
                self.move_to(f, current.take(), self.line_of(&pragma.tokens[0]))?;
                f.write_str("#pragma")?;
                pragma.tokens.iter().try_for_each(|token| write!(f, " {}", &self.names[token.symbol]))?;
            }
            let line = self.line_of(token);
            if current.is_some_and(|Line { file, number, .. }| (file, number) == (line.file, line.number)) {
                f.write_char(' ')?;
            } else {
                self.move_to(f, current.replace(line), line)?;
            }
            f.write_str(&self.names[token.symbol])?;
        }
        f.write_char('\n')
    }
}

impl fmt::Debug for Preprocessed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Preprocessed").field("tokens", &self.stream.tokens.len()).finish_non_exhaustive()
    }
}
