//! The pragmas that the preprocessor passes on. Each takes effect at the next statement or declaration.

use clport_ir::Unroll;

use super::Parser;
use crate::diagnostic::Checked;
use crate::lexer::TokenKind;
use crate::symbol::sym;
use crate::tree::Stmt;

impl Parser<'_, '_, '_> {
    #[inline]
    pub(super) fn obey_pragmas(&mut self) {
        while let [pragma, later @ ..] = self.pragmas
            && pragma.before <= self.position
        {
            let (tokens, position) = (std::mem::replace(&mut self.tokens, &pragma.tokens), self.position);
            self.pragmas = &[];
            self.seek(0);
            // A fault in one has been reported, and disturbs nothing else.
            let _ = self.pragma();
            (self.tokens, self.pragmas) = (tokens, later);
            self.seek(position);
        }
    }

    fn word(&mut self) -> String {
        let token = self.advance();
        self.check.spelling(token.symbol).to_owned()
    }

    fn pragma(&mut self) -> Checked<()> {
        match &*self.word() {
            "unroll" if self.token.kind == TokenKind::End => self.unroll = Unroll::Fully,
            "unroll" => self.unroll = self.unroll_count()?,
            "nounroll" => self.unroll = Unroll::Never,
            "pack" => self.in_parentheses(Self::pack_pragma)?,
            _ => match &*self.word() {
                "FP_CONTRACT" => self.contract_pragma(),
                "EXTENSION" => self.extension_pragma(),
                "fp" if self.word() == "contract" && self.eat(sym::OPEN_PAREN) => self.contract_pragma(),
                "loop" => self.loop_pragma()?,
                _ => {}
            },
        }
        Ok(())
    }

    pub(super) fn unroll_count(&mut self) -> Checked<Unroll> {
        let count = self.conditional_expression()?;
        let count = self.check.value(count)?;
        Ok(match self.check.try_integer(count) {
            Some(0 | 1) => Unroll::Never,
            Some(count @ 2..) => u32::try_from(count).map_or(Unroll::Fully, Unroll::By),
            _ => {
                self.check.warn(count.loc, "this is no positive integer constant, so the hint is ignored");
                Unroll::Unspecified
            }
        })
    }

    /// `clang loop unroll(full)` or `clang loop unroll_count(N)`.
    fn loop_pragma(&mut self) -> Checked<()> {
        while self.token.kind != TokenKind::End {
            match &*self.word() {
                "unroll_count" => self.unroll = self.in_parentheses(Self::unroll_count)?,
                "unroll" if self.eat(sym::OPEN_PAREN) => {
                    self.unroll = if self.word() == "disable" { Unroll::Never } else { Unroll::Fully };
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn contract_pragma(&mut self) {
        self.contract = !self.word().eq_ignore_ascii_case("off");
        if self.check.block_depth() > 0 {
            self.statements.push(Stmt::Contract(self.contract));
        }
    }

    /// Every extension that the device has is always on, so this only warns of those it lacks.
    fn extension_pragma(&mut self) {
        let loc = self.token.loc;
        let name = self.word();
        let known = name == "all" || self.check.cx.features.extensions().any(|extension| extension == name);
        if !known && self.eat(sym::COLON) && self.word() != "disable" {
            self.check.warn(loc, format!("the extension '{name}' is not supported"));
        }
    }

    fn pack_pragma(&mut self) -> Checked<()> {
        if self.at(sym::CLOSE_PAREN) {
            self.pack = None;
        }
        while !self.at(sym::CLOSE_PAREN) {
            let loc = self.token.loc;
            match &*self.word() {
                "push" => self.saved_packs.push(self.pack),
                "pop" => self.pack = self.saved_packs.pop().flatten(),
                "," => {}
                bytes @ ("1" | "2" | "4" | "8" | "16") => self.pack = bytes.parse().ok(),
                _ => return Err(self.check.error(loc, "#pragma pack takes push, pop, 1, 2, 4, 8 or 16")),
            }
        }
        Ok(())
    }
}
