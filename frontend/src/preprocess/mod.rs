//! The C99 preprocessor: source text to the tokens that the parser reads.

mod condition;
mod directive;
mod expand;
mod include;
mod output;
mod predefined;

use std::path::Path;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

pub use include::IncludedFile;
pub use output::{MARK, Preprocessed};

use crate::context::Context;
use crate::diagnostic::Checked;
use crate::lexer::{Lexer, Token, TokenKind};
use crate::options::MacroOption;
use crate::source::{Loc, Text};
use crate::symbol::{Symbol, sym};
use crate::{Source, kernel_spirv, limits};

/// The preprocessor's result.
#[derive(Default)]
pub struct Stream {
    /// Ends with a [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// Kept apart, since a pragma may stand between any two tokens.
    pub pragmas: Vec<Pragma>,
}

impl Stream {
    /// The tokens of a text that has no directives and uses no macros.
    pub fn of_plain_text(name: &str, text: &str, cx: &mut Context) -> Self {
        let text = Text::new(text.as_bytes());
        let base = cx.sources.add(cx.names.intern(name), &text);
        Self { tokens: Lexer::new(text, base).remaining(&mut cx.names), pragmas: Vec::new() }
    }
}

pub struct Pragma {
    /// The index of the token that follows it.
    pub before: usize,
    /// What follows the word `pragma`, then a [`TokenKind::End`].
    pub tokens: Vec<Token>,
}

struct OpenFile {
    lexer: Lexer,
    /// The name by which it was found, whatever `#line` says.
    name: Symbol,
    /// How many conditionals were open outside it.
    outer_conditionals: usize,
    first_token: Option<Loc>,
}

struct Preprocessor<'a, 'c> {
    cx: &'a mut Context<'c>,
    files: Vec<OpenFile>,
    includes: include::Includes<'a>,
    conditionals: Vec<directive::Conditional>,
    macros: SecondaryMap<Symbol, expand::MacroSlot>,
    /// What `#pragma push_macro` has set aside.
    saved_macros: FxHashMap<Symbol, Vec<expand::MacroSlot>>,
    /// False for text that is this preprocessor's own output.
    has_predefined_macros: bool,
    /// Tokens to read before the file's next, last first.
    pending: Vec<Token>,
    spare_buffers: Vec<Vec<Token>>,
    argument_depth: u32,
    work: usize,
    counter: u32,
    output: Stream,
    output_bytes: usize,
}

/// Preprocesses `source`. The stream is whole unless the context's reporter has stopped.
pub fn run(source: &Source, cx: &mut Context) -> (Stream, Vec<IncludedFile>) {
    let mut preprocessor = Preprocessor {
        cx,
        files: Vec::new(),
        includes: include::Includes::new(source.headers),
        conditionals: Vec::new(),
        macros: SecondaryMap::new(),
        saved_macros: FxHashMap::default(),
        has_predefined_macros: true,
        pending: Vec::new(),
        spare_buffers: Vec::new(),
        argument_depth: 0,
        work: 0,
        counter: 0,
        output: Stream::default(),
        output_bytes: 0,
    };
    if preprocessor.run(source).is_err() {
        preprocessor.cx.report.stop();
    }
    (preprocessor.output, preprocessor.includes.seen)
}

impl Preprocessor<'_, '_> {
    fn run(&mut self, source: &Source) -> Checked<()> {
        let text = match source.text {
            text if text.len() > limits::SOURCE_BYTES => {
                self.open_text(source.name, b"")?;
                return Err(self.too_much_source(Loc::default()));
            }
            module if kernel_spirv::is_spirv(module) => &self.restate(source.name, module)?,
            text => text,
        };
        self.has_predefined_macros = !text.starts_with(MARK.as_bytes());
        if self.has_predefined_macros {
            self.apply_options()?;
        }
        self.open_text(source.name, text)?;
        let end = self.read_file()?;
        let last = self.output.tokens.last().map_or(end.loc, |token| token.loc);
        self.output.tokens.push(Token { loc: last, ..end });
        Ok(())
    }

    fn restate(&mut self, name: &str, module: &[u8]) -> Checked<Vec<u8>> {
        kernel_spirv::translate(module, &self.cx.options.spirv_constants).map(String::into_bytes).or_else(
            |fault| {
                self.open_text(name, b"")?;
                Err(self.cx.report.fatal(Loc::default(), format!("cannot read this SPIR-V: {fault}")))
            },
        )
    }

    fn apply_options(&mut self) -> Checked<()> {
        let options = self.cx.options;
        let macros = options.macros.iter().map(|option| match option {
            MacroOption::Define { head, body } => format!("#define {head} {body}"),
            MacroOption::Undefine(name) => format!("#undef {name}"),
        });
        let includes = options.forced_includes.iter().map(|name| format!("#include \"{name}\""));
        for line in macros.chain(includes) {
            self.open_text("<build options>", line.replace('\n', " ").as_bytes())?;
            self.read_file()?;
            self.files.pop();
        }
        Ok(())
    }

    /// Sends the rest of the outermost file to the output, and gives its end.
    fn read_file(&mut self) -> Checked<Token> {
        loop {
            let token = self.next_expanded()?;
            match token.kind {
                TokenKind::End => return Ok(token),
                TokenKind::Identifier if token.symbol == sym::PRAGMA_OPERATOR => {
                    self.pragma_operator(token)?
                }
                _ => {
                    self.hold(self.output.tokens.len() + 1, token.loc)?;
                    self.output.tokens.push(token);
                }
            }
            self.output_bytes += self.cx.names.length(token.symbol);
            if self.output_bytes > limits::SOURCE_BYTES {
                return Err(self.too_much_source(token.loc));
            }
        }
    }

    fn open_text(&mut self, name: &str, text: &[u8]) -> Checked<()> {
        let name = self.cx.names.intern(name);
        self.open(name, Text::new(text))
    }

    fn open(&mut self, name: Symbol, text: std::sync::Arc<Text>) -> Checked<()> {
        let base = self.cx.sources.add(name, &text);
        let mut lexer = Lexer::new(text, base);
        if self.cx.sources.total_bytes() > limits::SOURCE_BYTES + 1 {
            return Err(self.too_much_source(lexer.loc()));
        }
        let first_token = lexer.peek().map(|(_, loc)| loc);
        self.files.push(OpenFile { lexer, name, outer_conditionals: self.conditionals.len(), first_token });
        Ok(())
    }

    fn too_much_source(&mut self, loc: Loc) -> crate::diagnostic::Reported {
        self.cx.report.past_limit(
            loc,
            "the size of the source",
            format!("{} MiB", limits::SOURCE_BYTES >> 20),
        )
    }

    /// The tokens of a text that is not a file, then its end.
    fn tokenize(&mut self, name: &str, text: &[u8]) -> Checked<Vec<Token>> {
        self.open_text(name, text)?;
        let tokens = self.rest_of_line();
        self.files.pop();
        Ok(tokens)
    }

    fn file(&mut self) -> &mut OpenFile {
        self.files.last_mut().expect("a file is open")
    }

    fn current_directory(&self) -> Option<&Path> {
        let name = &self.cx.names[self.files.last()?.name];
        Path::new(name).parent().filter(|_| !name.starts_with('<'))
    }

    /// The current file's next token, with no directive obeyed.
    #[inline]
    fn lex(&mut self) -> Token {
        self.files.last_mut().expect("a file is open").lexer.next(&mut self.cx.names)
    }

    /// The tokens up to the end of the directive, that end included.
    fn rest_of_line(&mut self) -> Vec<Token> {
        self.files.last_mut().expect("a file is open").lexer.remaining(&mut self.cx.names)
    }

    /// The next token of the source, after obeying directives and leaving included files.
    #[inline]
    fn next_from_files(&mut self) -> Checked<Token> {
        loop {
            let token = self.lex();
            if token.symbol == sym::HASH && token.starts_line {
                self.directive(token)?;
            } else if token.kind != TokenKind::End || self.file().lexer.in_directive || !self.leave_file()? {
                return Ok(token);
            }
        }
    }

    /// Checks the end of a file, and returns whether there is an outer one to go on with.
    fn leave_file(&mut self) -> Checked<bool> {
        if let Some(loc) = self.file().lexer.open_comment {
            return Err(self.cx.report.fatal(loc, "this comment is never closed"));
        }
        let outer = self.file().outer_conditionals;
        if let Some(conditional) = self.conditionals.get(outer) {
            return Err(self.cx.report.fatal(conditional.loc, "this conditional has no #endif"));
        }
        Ok(self.files.len() > 1 && self.files.pop().is_some())
    }
}
