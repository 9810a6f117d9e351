//! The lines that start with `#`.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::expand::{Macro, MacroSlot};
use super::{Pragma, Preprocessor};
use crate::diagnostic::Checked;
use crate::lexer::{Token, TokenKind};
use crate::literal;
use crate::options::Warnings;
use crate::source::Loc;
use crate::symbol::{Symbol, sym};

pub struct Conditional {
    pub loc: Loc,
    taken: bool,
    after_else: bool,
    /// The macro of an `#ifndef` that opens the file, while it may still be an include guard.
    guard: Option<Symbol>,
}

impl Preprocessor<'_, '_> {
    pub(super) fn directive(&mut self, hash: Token) -> Checked<()> {
        self.file().lexer.in_directive = true;
        let name = self.lex();
        let outcome = match name.symbol {
            sym::INCLUDE => return self.include(name.loc),
            sym::EMPTY => Ok(()),
            sym::DEFINE => self.define(),
            sym::UNDEF => self.macro_name().map(|name| self.macros[name.symbol] = MacroSlot::Undefined),
            sym::IF | sym::IFDEF | sym::IFNDEF => self.open_conditional(hash, name),
            sym::ELIF | sym::ELSE | sym::ENDIF => self.end_taken_group(name),
            sym::LINE => self.next_expanded().and_then(|number| self.line(number)),
            _ if name.kind == TokenKind::Number => self.line(name),
            sym::PRAGMA => {
                let tokens = self.rest_of_line();
                self.pragma(tokens)
            }
            sym::ERROR | sym::WARNING => {
                let tokens = self.rest_of_line();
                let message = format!("#{} {}", &self.cx.names[name.symbol], self.spell(&tokens));
                match name.symbol {
                    sym::ERROR => drop(self.cx.report.error(name.loc, message)),
                    _ => self.cx.report.warn(name.loc, message),
                }
                Ok(())
            }
            _ if matches!(&self.cx.names[name.symbol], "ident" | "sccs") => {
                self.rest_of_line();
                Ok(())
            }
            _ => {
                let message = format!("unknown preprocessing directive '#{}'", &self.cx.names[name.symbol]);
                Err(self.cx.report.error(name.loc, message))
            }
        };
        if self.cx.report.stopped() {
            return outcome.and(Err(crate::diagnostic::Reported));
        }
        self.end_directive()
    }

    /// Drops what is left of the line.
    pub(super) fn end_directive(&mut self) -> Checked<()> {
        while !self.pending.is_empty() {
            self.next_token()?;
        }
        let lexer = &mut self.file().lexer;
        lexer.skip_line();
        lexer.in_directive = false;
        Ok(())
    }

    fn macro_name(&mut self) -> Checked<Token> {
        match self.lex() {
            name @ Token { kind: TokenKind::Identifier, .. } if name.symbol != sym::DEFINED => Ok(name),
            other => Err(self.cx.report.error(other.loc, "expected the name of a macro")),
        }
    }

    fn define(&mut self) -> Checked<()> {
        let name = self.macro_name()?;
        let mut token = self.lex();
        let mut definition = Macro { parameters: None, variadic: false, body: Vec::new() };
        let mut parameters = FxHashMap::default();
        if token.symbol == sym::OPEN_PAREN && !token.after_space {
            definition.variadic = self.macro_parameters(&mut parameters)?;
            definition.parameters = Some(parameters.len());
            token = self.lex();
        }
        token.after_space = false;
        while token.kind != TokenKind::End {
            if let Some(&index) = parameters.get(&token.symbol) {
                token = Token { kind: TokenKind::Parameter, symbol: Symbol(index), ..token };
            }
            definition.body.push(token);
            token = self.lex();
        }
        self.check_operators(&definition)?;
        if let MacroSlot::Defined { definition: old, .. } = &self.macros[name.symbol]
            && !self.is_predefined(name.symbol)
            && !same_macro(old, &definition)
        {
            self.cx.report.warn(name.loc, format!("macro '{}' is redefined", &self.cx.names[name.symbol]));
        }
        self.macros[name.symbol] = MacroSlot::Defined { definition: Rc::new(definition), expanding: false };
        Ok(())
    }

    /// Numbers the parameters, and returns whether the last is variadic.
    fn macro_parameters(&mut self, parameters: &mut FxHashMap<Symbol, u32>) -> Checked<bool> {
        let mut token = self.lex();
        if token.symbol == sym::CLOSE_PAREN {
            return Ok(false);
        }
        loop {
            let name = match token.kind {
                TokenKind::Identifier => std::mem::replace(&mut token, self.lex()).symbol,
                _ if token.symbol == sym::ELLIPSIS => sym::VA_ARGS,
                _ => return Err(self.cx.report.error(token.loc, "expected the name of a macro parameter")),
            };
            if parameters.insert(name, parameters.len() as u32).is_some() {
                let message = format!("macro parameter '{}' is repeated", &self.cx.names[name]);
                return Err(self.cx.report.error(token.loc, message));
            }
            let variadic = token.symbol == sym::ELLIPSIS;
            if variadic {
                token = self.lex();
            }
            match token.symbol {
                sym::CLOSE_PAREN => return Ok(variadic),
                sym::COMMA if !variadic => token = self.lex(),
                _ => {
                    return Err(self.cx.report.error(token.loc, "expected ')' after the macro's parameters"));
                }
            }
        }
    }

    fn check_operators(&mut self, definition: &Macro) -> Checked<()> {
        let body = &definition.body;
        for (index, token) in body.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Punctuator)
        {
            let next = body.get(index + 1);
            let message = match token.symbol {
                sym::PASTE if index == 0 || next.is_none() => "'##' cannot begin or end a macro",
                sym::HASH
                    if definition.parameters.is_some()
                        && next.is_none_or(|next| next.kind != TokenKind::Parameter) =>
                {
                    "'#' must be followed by a macro parameter"
                }
                _ => continue,
            };
            return Err(self.cx.report.error(token.loc, message));
        }
        Ok(())
    }

    fn open_conditional(&mut self, hash: Token, name: Token) -> Checked<()> {
        let mut guard = None;
        let holds = match name.symbol {
            sym::IF => self.condition(),
            _ => self.macro_name().and_then(|tested| {
                if name.symbol == sym::IFNDEF && self.file().first_token == Some(hash.loc) {
                    guard = Some(tested.symbol);
                }
                Ok(self.is_defined(tested.symbol)? == (name.symbol == sym::IFDEF))
            }),
        };
        let taken = holds.unwrap_or(false);
        self.conditionals.push(Conditional { loc: name.loc, taken, after_else: false, guard });
        if taken { Ok(()) } else { self.skip_groups() }
    }

    fn end_taken_group(&mut self, name: Token) -> Checked<()> {
        if self.conditionals.len() == self.file().outer_conditionals {
            return Err(self
                .cx
                .report
                .error(name.loc, format!("#{} without #if", &self.cx.names[name.symbol])));
        }
        if self.next_group(name) { Ok(()) } else { self.skip_groups() }
    }

    /// Obeys `#elif`, `#else` or `#endif`, and returns whether the lines after it count.
    fn next_group(&mut self, name: Token) -> bool {
        let mut conditional = self.conditionals.pop().expect("a conditional is open");
        if name.symbol == sym::ENDIF {
            let file = self.file();
            file.lexer.skip_line();
            file.lexer.in_directive = false;
            if let (Some(guard), None) = (conditional.guard, file.lexer.peek()) {
                let file = file.name;
                self.includes.guards.insert(file, guard);
            }
            return true;
        }
        if conditional.after_else {
            self.cx.report.error(name.loc, format!("#{} after #else", &self.cx.names[name.symbol]));
        }
        let enter = !conditional.taken && (name.symbol == sym::ELSE || self.condition().unwrap_or(false));
        conditional.taken |= enter;
        self.conditionals.push(Conditional {
            after_else: name.symbol == sym::ELSE,
            guard: None,
            ..conditional
        });
        enter
    }

    /// Skips to the next group that is taken, or past the `#endif`.
    fn skip_groups(&mut self) -> Checked<()> {
        let mut depth = 0usize;
        while !self.cx.report.stopped()
            && self.end_directive().is_ok()
            && self.file().lexer.skip_to_directive()
        {
            let name = self.lex();
            match name.symbol {
                sym::IF | sym::IFDEF | sym::IFNDEF => depth += 1,
                sym::ENDIF if depth > 0 => depth -= 1,
                sym::ELIF | sym::ELSE | sym::ENDIF if depth == 0 && self.next_group(name) => break,
                _ => {}
            }
        }
        Ok(())
    }

    /// `#line NUMBER "FILE"`, or the same without the word, as other preprocessors write it.
    fn line(&mut self, number: Token) -> Checked<()> {
        let Ok(value) = self.cx.names[number.symbol].parse() else {
            return Err(self.cx.report.error(number.loc, "#line needs a decimal line number"));
        };
        let name = match self.next_expanded()? {
            Token { kind: TokenKind::End, .. } => None,
            token => {
                let bytes = self.string_bytes(token, "#line needs a file name in quotation marks")?;
                Some(self.cx.names.intern_bytes(&bytes))
            }
        };
        self.end_directive()?;
        let end = self.file().lexer.loc().position;
        self.cx.sources.renumber(end, value, name);
        Ok(())
    }

    fn string_bytes(&mut self, token: Token, otherwise: &str) -> Checked<Vec<u8>> {
        let bytes = match token.kind {
            TokenKind::String => literal::unescape(&self.cx.names[token.symbol]),
            _ => Err(otherwise.to_owned()),
        };
        bytes.map_err(|message| self.cx.report.error(token.loc, message))
    }

    /// `_Pragma("...")`
    pub(super) fn pragma_operator(&mut self, operator: Token) -> Checked<()> {
        let [open, text, close] = [self.next_expanded()?, self.next_expanded()?, self.next_expanded()?];
        let usage = "_Pragma takes one string in parentheses";
        if (open.symbol, close.symbol) != (sym::OPEN_PAREN, sym::CLOSE_PAREN) {
            return Err(self.cx.report.fatal(operator.loc, usage));
        }
        let bytes = self.string_bytes(text, usage)?;
        // Reading it as a file of its own costs about as much as copying this many tokens.
        self.spend(100 + 4 * bytes.len(), operator.loc)?;
        let mut tokens = self.tokenize("<_Pragma>", &bytes)?;
        for token in &mut tokens {
            token.loc = text.loc;
        }
        self.pragma(tokens)
    }

    fn pragma(&mut self, mut tokens: Vec<Token>) -> Checked<()> {
        match &self.cx.names[tokens[0].symbol] {
            "once" => {
                let file = self.file().name;
                self.includes.read_once(&self.cx.names[file]);
                return Ok(());
            }
            "push_macro" | "pop_macro" => return self.save_or_restore_macro(&tokens),
            "unroll" | "clang" | "pack" => {
                self.pending.extend(tokens.drain(1..).rev());
                let end = self.expand_to_end(&mut tokens)?;
                tokens.push(end);
            }
            // Program binaries store this line, so it never changes.
            "clport" if self.cx.names[tokens[1].symbol] == *"spirv" => {
                self.cx.is_spirv = true;
                self.cx.report.policy = Warnings::Suppress;
            }
            "nounroll" | "OPENCL" | "STDC" => {}
            _ => return Ok(()),
        }
        self.output.pragmas.push(Pragma { before: self.output.tokens.len(), tokens });
        Ok(())
    }

    fn save_or_restore_macro(&mut self, pragma: &[Token]) -> Checked<()> {
        let name = self.string_bytes(
            *pragma.get(2).unwrap_or(&pragma[0]),
            "this pragma takes a macro's name as a string",
        )?;
        let name = self.cx.names.intern_bytes(&name);
        let saved = self.saved_macros.entry(name).or_default();
        if self.cx.names[pragma[0].symbol] == *"push_macro" {
            saved.push(self.macros[name].clone());
        } else if let Some(slot) = saved.pop() {
            self.macros[name] = slot;
        }
        // The copy may have been made, or be restored, in the middle of the macro's own expansion.
        let expanding =
            self.pending.iter().any(|token| (token.kind, token.symbol) == (TokenKind::ExpansionEnd, name));
        self.set_expanding(name, expanding);
        Ok(())
    }
}

fn same_macro(a: &Macro, b: &Macro) -> bool {
    let essence = |token: &Token| (token.kind, token.symbol, token.after_space);
    (a.parameters, a.variadic) == (b.parameters, b.variadic)
        && a.body.iter().map(essence).eq(b.body.iter().map(essence))
}
