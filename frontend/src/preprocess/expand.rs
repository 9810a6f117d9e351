//! Macro expansion (C99 6.10.3).
//!
//! An expansion is pushed back onto the input, followed by a marker. The macro is disabled until that
//! marker is read, and its name is painted for good if it turns up meanwhile. This is GCC's method; it
//! needs no per-token hide sets.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::Preprocessor;
use crate::diagnostic::Checked;
use crate::lexer::{self, Token, TokenKind};
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::{limits, literal};

pub struct Macro {
    /// `None` for an object-like macro. A variadic tail counts as one.
    pub parameters: Option<usize>,
    pub variadic: bool,
    pub body: Vec<Token>,
}

#[derive(Clone, Default)]
pub enum MacroSlot {
    /// Not asked about yet; predefined macros are made on first use.
    #[default]
    Unknown,
    Undefined,
    /// `__LINE__` and its kin.
    Computed,
    Defined {
        definition: Rc<Macro>,
        expanding: bool,
    },
}

/// The arguments of one call, as ranges of one buffer.
struct Arguments {
    tokens: Vec<Token>,
    written: SmallVec<[Range<usize>; 8]>,
    expanded: SmallVec<[Option<Range<usize>>; 8]>,
}

impl Preprocessor<'_, '_> {
    #[inline]
    pub(super) fn is_defined(&mut self, name: Symbol) -> Checked<bool> {
        if let MacroSlot::Unknown = self.macros[name] {
            self.macros[name] = self.predefined(name)?;
        }
        Ok(!matches!(self.macros[name], MacroSlot::Undefined))
    }

    /// The next token, not expanded.
    #[inline]
    pub(super) fn next_token(&mut self) -> Checked<Token> {
        self.leave_ended_expansions();
        let Some(mut token) = self.pending.pop() else { return self.next_from_files() };
        let macros = &self.macros;
        token.painted |= matches!(macros[token.symbol], MacroSlot::Defined { expanding: true, .. });
        Ok(token)
    }

    #[inline]
    fn leave_ended_expansions(&mut self) {
        while let Some(end) = self.pending.pop_if(|token| token.kind == TokenKind::ExpansionEnd) {
            self.set_expanding(end.symbol, false);
            if let Some(next) = self.pending.last_mut() {
                next.after_space |= end.after_space;
            }
        }
    }

    pub(super) fn set_expanding(&mut self, name: Symbol, value: bool) {
        if let MacroSlot::Defined { expanding, .. } = &mut self.macros[name] {
            *expanding = value;
        }
    }

    #[inline]
    pub(super) fn next_expanded(&mut self) -> Checked<Token> {
        loop {
            let token = self.next_token()?;
            if !self.may_expand(token)? {
                return Ok(token);
            }
            let MacroSlot::Defined { definition, .. } = &self.macros[token.symbol] else {
                return Ok(self.computed(token));
            };
            let definition = definition.clone();
            if definition.parameters.is_some() && !self.parenthesis_follows() {
                return Ok(token);
            }
            self.expand(token, &definition)?;
        }
    }

    #[inline]
    fn may_expand(&mut self, token: Token) -> Checked<bool> {
        Ok(token.kind == TokenKind::Identifier && !token.painted && self.is_defined(token.symbol)?)
    }

    fn parenthesis_follows(&mut self) -> bool {
        self.leave_ended_expansions();
        match self.pending.last() {
            Some(token) => token.symbol == sym::OPEN_PAREN,
            None => matches!(self.file().lexer.peek(), Some((b'(', _))),
        }
    }

    fn computed(&mut self, token: Token) -> Token {
        let line = self.cx.sources.line(self.cx.sources.outermost(token.loc));
        let (kind, text) = match token.symbol {
            sym::LINE_MACRO => (TokenKind::Number, line.number.to_string()),
            sym::FILE_MACRO => (TokenKind::String, literal::quote(&self.cx.names[line.file])),
            sym::COUNTER_MACRO => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
            _ => return token,
        };
        Token { kind, symbol: self.cx.names.intern(&text), ..token }
    }

    fn expand(&mut self, name: Token, definition: &Macro) -> Checked<()> {
        let tokens = self.spare_buffers.pop().unwrap_or_default();
        let mut arguments = Arguments { tokens, written: SmallVec::new(), expanded: SmallVec::new() };
        if let Some(count) = definition.parameters {
            self.read_arguments(name, count, definition.variadic, &mut arguments)?;
        }
        let mut result = self.spare_buffers.pop().unwrap_or_default();
        let expansion = self.cx.sources.add_expansion(name.symbol, name.loc);
        self.substitute(definition, expansion, &mut arguments, &mut result)?;
        self.spend(4 + definition.body.len() + arguments.tokens.len(), name.loc)?;

        let after_space = name.after_space && result.is_empty();
        self.pending.push(Token { kind: TokenKind::ExpansionEnd, after_space, ..name });
        if let Some(first) = result.first_mut() {
            first.after_space = name.after_space;
        }
        self.pending.extend(result.drain(..).rev());
        self.set_expanding(name.symbol, true);
        arguments.tokens.clear();
        self.spare_buffers.extend([result, arguments.tokens]);
        Ok(())
    }

    pub(super) fn spend(&mut self, work: usize, loc: Loc) -> Checked<()> {
        self.work += work;
        if self.work > limits::MACRO_WORK {
            let limit = format!("{} tokens", limits::MACRO_WORK);
            return Err(self.cx.report.past_limit(loc, "macro expansion", limit));
        }
        Ok(())
    }

    /// Refuses a run of tokens that would be too long for the output, before it fills the memory.
    #[inline]
    pub(super) fn hold(&mut self, tokens: usize, loc: Loc) -> Checked<()> {
        if tokens > limits::TOKENS {
            return Err(self.cx.report.past_limit(loc, "the number of tokens", limits::TOKENS));
        }
        Ok(())
    }

    fn read_arguments(
        &mut self,
        name: Token,
        count: usize,
        variadic: bool,
        into: &mut Arguments,
    ) -> Checked<()> {
        self.next_token()?;
        let (mut start, mut depth) = (0, 0u32);
        loop {
            let token = self.next_token()?;
            match token.symbol {
                sym::EMPTY => {
                    let message = format!("the call of macro '{}' has no ')'", &self.cx.names[name.symbol]);
                    return Err(self.cx.report.fatal(name.loc, message));
                }
                sym::CLOSE_PAREN if depth == 0 => break,
                sym::COMMA if depth == 0 && !(variadic && into.written.len() + 1 == count) => {
                    into.written.push(start..into.tokens.len());
                    start = into.tokens.len();
                    continue;
                }
                sym::OPEN_PAREN => depth += 1,
                sym::CLOSE_PAREN => depth -= 1,
                _ => {}
            }
            into.tokens.push(token);
        }
        if count > 0 || !into.tokens.is_empty() || !into.written.is_empty() {
            into.written.push(start..into.tokens.len());
        }
        let given = into.written.len();
        if given != count && !(variadic && given + 1 == count) {
            let name_text = &self.cx.names[name.symbol];
            let message = format!("macro '{name_text}' takes {count} argument(s), but {given} were given");
            self.cx.report.error(name.loc, message);
        }
        into.written.resize(count, 0..0);
        into.expanded.resize(count, None);
        self.spend(into.tokens.len(), name.loc)
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        expansion: u32,
        arguments: &mut Arguments,
        result: &mut Vec<Token>,
    ) -> Checked<()> {
        let is_paste = |token: &&Token| token.kind == TokenKind::Punctuator && token.symbol == sym::PASTE;
        let mut body = definition.body.iter().peekable();
        // Where the operand on the left of a `##` starts; it is empty if that is the end of the result.
        let mut left_start = None;
        while let Some(&token) = body.next() {
            let token = Token { loc: Loc { expansion, ..token.loc }, ..token };
            let start = result.len();
            if token.kind == TokenKind::Parameter {
                let index = token.symbol.0 as usize;
                let range = if left_start.is_some() || body.peek().is_some_and(is_paste) {
                    arguments.written[index].clone()
                } else {
                    self.expanded_argument(arguments, index)?
                };
                self.spend(range.len(), token.loc)?;
                self.hold(result.len() + range.len(), token.loc)?;
                result.extend_from_slice(&arguments.tokens[range]);
                if let Some(first) = result.get_mut(start) {
                    first.after_space = token.after_space;
                }
                // GNU: `, ## __VA_ARGS__` pastes nothing, and loses its comma when there is no tail.
                let is_tail = definition.variadic && index + 1 == arguments.written.len();
                if is_tail
                    && left_start.is_some_and(|left| left < start)
                    && result[start - 1].symbol == sym::COMMA
                {
                    left_start = None;
                    if result.len() == start {
                        result.pop();
                    }
                }
            } else if token.symbol == sym::HASH
                && definition.parameters.is_some()
                && let Some(parameter) = body.next()
            {
                let range = arguments.written[parameter.symbol.0 as usize].clone();
                result.push(self.stringify(&arguments.tokens[range], token)?);
            } else {
                result.push(token);
            }
            if left_start.is_some_and(|left| left < start)
                && start < result.len()
                && let Some(pasted) = self.paste(result[start - 1], result[start], token.loc)?
            {
                result.splice(start - 1..=start, [pasted]);
            }
            left_start = body.next_if(is_paste).map(|_| left_start.unwrap_or(start));
        }
        Ok(())
    }

    fn expanded_argument(&mut self, arguments: &mut Arguments, index: usize) -> Checked<Range<usize>> {
        if let Some(range) = &arguments.expanded[index] {
            return Ok(range.clone());
        }
        let mut range = arguments.written[index].clone();
        let mut has_macro = false;
        for &token in &arguments.tokens[range.clone()] {
            has_macro = has_macro || self.may_expand(token)?;
        }
        if has_macro {
            let loc = arguments.tokens[range.start].loc;
            if self.argument_depth == limits::NESTING {
                return Err(self.cx.report.past_limit(loc, "the nesting of macro calls", limits::NESTING));
            }
            self.argument_depth += 1;
            self.pending.push(Token { loc, ..Token::default() });
            self.pending.extend(arguments.tokens[range].iter().rev());
            let start = arguments.tokens.len();
            self.expand_to_end(&mut arguments.tokens)?;
            range = start..arguments.tokens.len();
            self.argument_depth -= 1;
        }
        arguments.expanded[index] = Some(range.clone());
        Ok(range)
    }

    /// Expands up to the end of the argument or directive, and gives that end.
    pub(super) fn expand_to_end(&mut self, into: &mut Vec<Token>) -> Checked<Token> {
        loop {
            match self.next_expanded()? {
                end @ Token { kind: TokenKind::End, .. } => return Ok(end),
                token => {
                    self.hold(into.len() + 1, token.loc)?;
                    into.push(token);
                }
            }
        }
    }

    /// The tokens' spellings, with one space wherever the source had any.
    pub(super) fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens.iter().filter(|token| token.kind != TokenKind::End) {
            if token.after_space && !text.is_empty() {
                text.push(' ');
            }
            text += &self.cx.names[token.symbol];
        }
        text
    }

    fn stringify(&mut self, tokens: &[Token], hash: Token) -> Checked<Token> {
        let mut escaped = tokens.to_vec();
        for token in &mut escaped {
            let text = &self.cx.names[token.symbol];
            let length = text.len();
            if matches!(token.kind, TokenKind::String | TokenKind::Character) {
                let quoted = literal::quote(text);
                token.symbol = self.cx.names.intern(&quoted[1..quoted.len() - 1]);
            }
            self.spend(length, hash.loc)?;
        }
        let text = format!("\"{}\"", self.spell(&escaped));
        let message = || format!("'#' makes {text}, which is not a valid string");
        self.as_one_token(&text, hash).ok_or_else(|| self.cx.report.fatal(hash.loc, message()))
    }

    /// Old compilers left two tokens that do not paste side by side, as in `v.##x`, and so does this.
    fn paste(&mut self, left: Token, right: Token, loc: Loc) -> Checked<Option<Token>> {
        let text = [&self.cx.names[left.symbol], &self.cx.names[right.symbol]].concat();
        self.spend(text.len(), loc)?;
        let pasted = self.as_one_token(&text, Token { loc, ..left });
        if pasted.is_none() {
            self.cx.report.warn(loc, format!("pasting makes '{text}', which is not one token"));
        }
        Ok(pasted)
    }

    fn as_one_token(&mut self, text: &str, like: Token) -> Option<Token> {
        let (kind, symbol, length) = lexer::scan(text.as_bytes(), &mut self.cx.names);
        (length == text.len() && kind != TokenKind::Stray).then_some(Token {
            kind,
            symbol,
            painted: false,
            ..like
        })
    }
}
