//! The specifiers of structs, unions and enums.

use clport_ir::Scalar;

use super::Parser;
use crate::check::{Attributes, Binding, Declaration, Storage, Tag};
use crate::diagnostic::{Checked, Reported};
use crate::lexer::Token;
use crate::operator::wrap;
use crate::symbol::sym;
use crate::types::{Kind, Type};

impl<'t> Parser<'_, '_, 't> {
    /// Reads from the keyword through the tag, which only a definition may lack.
    fn tag(&mut self, attributes: &mut Attributes<'t>) -> Checked<Option<Token>> {
        self.advance();
        self.attributes(attributes)?;
        if self.at(sym::OPEN_BRACE) { Ok(None) } else { self.name().map(Some) }
    }

    fn wrong_tag(&mut self, tag: Token) -> Reported {
        self.check.error(
            tag.loc,
            format!("'{}' is already the tag of another type", self.check.spelling(tag.symbol)),
        )
    }

    pub(super) fn record_specifier(&mut self) -> Checked<Type<'t>> {
        let (is_union, loc) = (self.at(sym::UNION), self.token.loc);
        let mut attributes = Attributes::default();
        let tag = self.tag(&mut attributes)?;
        let declares = self.at(sym::OPEN_BRACE) || self.at(sym::SEMICOLON);
        let known = tag.and_then(|tag| Some((tag, self.check.lookup_tag(tag.symbol)?)));
        let record = match known.filter(|&(_, (_, in_this_scope))| in_this_scope || !declares) {
            Some((_, (Tag::Record(record), _))) if record.is_union == is_union => record,
            Some((tag, _)) => return Err(self.wrong_tag(tag)),
            None => {
                let record = self.check.new_record(tag.map(|tag| tag.symbol), is_union);
                if let Some(tag) = tag {
                    self.check.bind_tag(tag.symbol, Tag::Record(record), tag.loc);
                }
                record
            }
        };
        let ty = Type::from(Kind::Record(record));
        if !self.at(sym::OPEN_BRACE) {
            return Ok(ty);
        }
        if ty.is_complete() {
            return Err(self.check.error(loc, format!("'{ty}' is already defined")));
        }
        self.advance();
        let pack = self.pack;
        let mut members = Vec::new();
        while !self.at(sym::CLOSE_BRACE) && !self.at_end() {
            self.recovering(|parser| parser.member_declaration(&mut members));
        }
        self.expect(sym::CLOSE_BRACE)?;
        self.attributes(&mut attributes)?;
        let whole = Declaration {
            name: sym::EMPTY,
            loc,
            ty,
            storage: Storage::Automatic,
            attributes,
            params: None,
            type_name: None,
        };
        self.check.define_record(record, &whole, &members, pack)?;
        Ok(Kind::Record(record).into())
    }

    fn member_declaration(&mut self, members: &mut Vec<Declaration<'t>>) -> Checked<()> {
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        if self.at(sym::STATIC_ASSERT) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if self.eat(sym::SEMICOLON) {
            match specifiers.ty.kind {
                Kind::Record(record) if record.is_unnamed() && specifiers.type_name.is_none() => {
                    members.push(specifiers)
                }
                _ => self.check.warn(specifiers.loc, "this declares no member"),
            }
            return Ok(());
        }
        loop {
            let member = self.declarator(&specifiers)?;
            if self.at(sym::COLON) {
                return Err(self.check.error(self.token.loc, "OpenCL C has no bit-fields"));
            }
            if member.params.is_some() || member.storage != Storage::Automatic {
                return Err(self
                    .check
                    .error(member.loc, "a member cannot be a function or have a storage class"));
            }
            members.push(self.named(member)?);
            if !self.eat(sym::COMMA) {
                return if self.at(sym::CLOSE_BRACE) {
                    Ok(())
                } else {
                    self.expect(sym::SEMICOLON).map(drop)
                };
            }
        }
    }

    pub(super) fn enum_specifier(&mut self) -> Checked<Type<'t>> {
        let mut attributes = Attributes::default();
        let tag = self.tag(&mut attributes)?;
        let defines = self.eat(sym::OPEN_BRACE);
        match tag.and_then(|tag| Some((tag, self.check.lookup_tag(tag.symbol)?))) {
            Some((_, (Tag::Enum(scalar), _))) if !defines => return Ok(scalar.into()),
            Some((tag, (_, in_this_scope))) if in_this_scope || !defines => return Err(self.wrong_tag(tag)),
            // GNU C lets an enum be named before its definition.
            None if !defines => return Ok(Scalar::UInt.into()),
            _ => {}
        }
        let (mut least, mut most, mut value) = (0, 0, 0);
        while !self.at(sym::CLOSE_BRACE) {
            let name = self.name()?;
            self.attributes(&mut Attributes::default())?;
            if self.eat(sym::ASSIGN) {
                value = self.integer_constant("an enumerator's value")?;
            }
            let scalar = holding(&[Scalar::Int, Scalar::UInt, Scalar::Long], value, value);
            let literal = self.check.literal(value as u64, scalar, name.loc);
            self.check.bind(name.symbol, Binding::Enumerator(literal), name.loc)?;
            (least, most, value) = (least.min(value), most.max(value), value + 1);
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect(sym::CLOSE_BRACE)?;
        self.attributes(&mut attributes)?;
        // The same choice as GCC's and clang's, so that a host's struct has the same layout.
        use Scalar::*;
        let choices = [UChar, Char, UShort, Short, UInt, Int, ULong, Long];
        let scalar = holding(&choices[if attributes.packed { 0 } else { 4 }..], least, most);
        if let Some(tag) = tag {
            self.check.bind_tag(tag.symbol, Tag::Enum(scalar), tag.loc);
        }
        Ok(scalar.into())
    }
}

fn holding(choices: &[Scalar], least: i128, most: i128) -> Scalar {
    let holds = |&scalar: &Scalar| wrap(least, scalar) == least && wrap(most, scalar) == most;
    choices.iter().copied().find(holds).unwrap_or(Scalar::ULong)
}
