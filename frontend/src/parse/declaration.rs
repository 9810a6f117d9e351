//! Declarators, declarations and function definitions.

use clport_ir::{Numeric, Scalar};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Parser, is_name};
use crate::check::{Attributes, Declaration, Storage};
use crate::diagnostic::Checked;
use crate::lexer::{Token, TokenKind};
use crate::source::Loc;
use crate::symbol::sym;
use crate::tree::Stmt;
use crate::types::{Kind, Qualifiers, Type};

/// One step from a declaration's base type toward its name.
enum Derivation<'t> {
    Pointer(Qualifiers),
    Array(Option<u64>),
    Function(&'t [Declaration<'t>]),
}

type Derivations<'t> = SmallVec<[(Derivation<'t>, Loc); 2]>;

impl<'t> Parser<'_, '_, 't> {
    pub(super) fn external_declaration(&mut self) -> Checked<()> {
        if self.eat(sym::SEMICOLON) { Ok(()) } else { self.declaration() }
    }

    /// A declaration or, outside any function, a function's definition.
    pub(super) fn declaration(&mut self) -> Checked<()> {
        if self.at(sym::STATIC_ASSERT) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        loop {
            let declaration = self.declarator(&specifiers)?;
            let declaration = self.named(declaration)?;
            match declaration.params {
                _ if declaration.storage == Storage::Typedef => self.check.declare_typedef(&declaration)?,
                Some(params) if self.at(sym::OPEN_BRACE) && self.check.block_depth() == 0 => {
                    return self.function_definition(&declaration, params);
                }
                Some(_) if self.check.spelling(declaration.name) == "printf" => {}
                Some(params) => drop(self.check.declare_function(&declaration, params)?),
                None if declaration.attributes.deduced => self.deduced_variable(declaration)?,
                None => self.variable(&declaration)?,
            }
            if !self.eat(sym::COMMA) {
                return self.expect(sym::SEMICOLON).map(drop);
            }
        }
    }

    pub(super) fn named(&mut self, declaration: Declaration<'t>) -> Checked<Declaration<'t>> {
        if declaration.name == sym::EMPTY { Err(self.expected("a name")) } else { Ok(declaration) }
    }

    fn variable(&mut self, declaration: &Declaration<'t>) -> Checked<()> {
        let (variable, mut ty) = self.check.declare_variable(declaration)?;
        let values = if self.eat(sym::ASSIGN) { Some(self.initializer(&mut ty)?) } else { None };
        let statement = self.check.define_variable(declaration, variable, ty, values)?;
        self.statements.extend(statement);
        Ok(())
    }

    fn deduced_variable(&mut self, mut declaration: Declaration<'t>) -> Checked<()> {
        self.check.warn_once(declaration.loc, "__auto_type is a GNU extension");
        self.expect(sym::ASSIGN)?;
        let value = self.assignment_expression().and_then(|expr| self.check.value(expr))?;
        declaration.ty = value.ty.with(declaration.ty.qualifiers);
        let (variable, ty) = self.check.declare_variable(&declaration)?;
        let statement = self.check.define_variable(
            &declaration,
            variable,
            ty,
            Some(self.check.arena.alloc([(0, value)])),
        )?;
        self.statements.extend(statement);
        Ok(())
    }

    fn function_definition(
        &mut self,
        declaration: &Declaration<'t>,
        params: &[Declaration<'t>],
    ) -> Checked<()> {
        let id = self.check.declare_function(declaration, params)?;
        self.check.begin_function(id, declaration.loc, params);
        let start = self.statements.len();
        self.statements.push(Stmt::Contract(self.contract));
        let outcome = self.braced_statements();
        let body = self.take_statements(start);
        self.check.end_function(id, Stmt::Block(body));
        outcome
    }

    pub(super) fn static_assertion(&mut self) -> Checked<()> {
        let loc = self.advance().loc;
        let (value, note) = self.in_parentheses(|parser| {
            let value = parser.integer_constant("a static assertion")?;
            let noted = parser.eat(sym::COMMA) && parser.token.kind == TokenKind::String;
            Ok((value, if noted { parser.string_literal()? } else { Vec::new() }))
        })?;
        if value == 0 {
            self.check.error(loc, format!("static assertion failed: {}", String::from_utf8_lossy(&note)));
        }
        self.expect(sym::SEMICOLON).map(drop)
    }

    /// A type as in a cast.
    pub(super) fn type_name(&mut self) -> Checked<Type<'t>> {
        let specifiers = self.specifiers()?;
        match self.declarator(&specifiers)? {
            Declaration { name: sym::EMPTY, params: None, storage: Storage::Automatic, ty, .. } => Ok(ty),
            other => Err(self.check.error(other.loc, "expected a type alone")),
        }
    }

    /// A declarator, whose name may be left out.
    pub(super) fn declarator(&mut self, specifiers: &Declaration<'t>) -> Checked<Declaration<'t>> {
        let mut declaration = *specifiers;
        let mut derivations = Derivations::new();
        self.derivations(&mut declaration, &mut derivations)?;
        let Attributes { lanes, vector_bytes, .. } = declaration.attributes;
        if let Some(lanes) = lanes.or(vector_bytes.map(|bytes| bytes / declaration.ty.bytes().max(1))) {
            let (Some(Numeric { scalar, lanes: 1 }), 2 | 3 | 4 | 8 | 16) = (declaration.ty.numeric(), lanes)
            else {
                return Err(self.check.error(declaration.loc, "a vector has 2, 3, 4, 8 or 16 numbers"));
            };
            declaration.ty.kind = Kind::Numeric(Numeric { scalar, lanes: lanes as u8 });
        }
        for (derivation, loc) in derivations {
            match derivation {
                _ if declaration.params.is_some() => {
                    return Err(self.check.error(loc, "OpenCL C has no function pointers"));
                }
                Derivation::Pointer(qualifiers) => {
                    declaration.ty = self.check.declared_pointer(declaration.ty, loc)?.with(qualifiers);
                }
                Derivation::Array(length) => {
                    declaration.ty = self.check.array_of(declaration.ty, length, loc)?
                }
                Derivation::Function(params) => declaration.params = Some(params),
            }
        }
        Ok(declaration)
    }

    /// Appends a declarator's derivations in the order in which they apply.
    fn derivations(&mut self, declaration: &mut Declaration<'t>, all: &mut Derivations<'t>) -> Checked<()> {
        self.attributes(&mut declaration.attributes)?;
        while self.at(sym::STAR) {
            let loc = self.advance().loc;
            let qualifiers = self.qualifier_list(&mut declaration.attributes)?;
            all.push((Derivation::Pointer(qualifiers), loc));
        }
        let mut inner = Derivations::new();
        if self.at_name() {
            Token { symbol: declaration.name, loc: declaration.loc, .. } = self.advance();
        } else if self.at(sym::OPEN_PAREN) && !self.parameters_follow() {
            self.in_parentheses(|parser| parser.derivations(declaration, &mut inner))?;
        }
        let suffixes = all.len();
        loop {
            let Token { symbol, loc, .. } = self.token;
            let suffix = match symbol {
                sym::OPEN_BRACKET => Derivation::Array(self.nested(Self::array_length)?),
                sym::OPEN_PAREN if self.at_parameter_names() => {
                    Derivation::Function(self.old_style_parameters()?)
                }
                sym::OPEN_PAREN => {
                    Derivation::Function(self.in_parentheses(|parser| parser.parameters(declaration))?)
                }
                _ => break,
            };
            all.push((suffix, loc));
        }
        all[suffixes..].reverse();
        all.append(&mut inner);
        self.attributes(&mut declaration.attributes)
    }

    fn qualifier_list(&mut self, attributes: &mut Attributes<'t>) -> Checked<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            self.attributes(attributes)?;
            if !self.qualifier(&mut qualifiers)? {
                return Ok(qualifiers);
            }
        }
    }

    fn parameters_follow(&mut self) -> bool {
        let next = self.peek(1);
        next.symbol == sym::CLOSE_PAREN || next.symbol != sym::ATTRIBUTE && self.starts_type(next)
    }

    fn array_length(&mut self) -> Checked<Option<u64>> {
        self.advance();
        // A parameter's brackets may hold promises that nothing here relies on.
        while self.eat(sym::STATIC) || self.qualifier(&mut Qualifiers::default())? {}
        if self.eat(sym::CLOSE_BRACKET) {
            return Ok(None);
        }
        let loc = self.token.loc;
        let length = self.integer_constant("an array's length")?;
        let length = u64::try_from(length)
            .map_err(|_| self.check.error(loc, "an array's length cannot be negative"))?;
        self.expect(sym::CLOSE_BRACKET)?;
        Ok(Some(length))
    }

    /// Whether this is `(a, b) int`, which begins a definition in the style from before prototypes.
    fn at_parameter_names(&mut self) -> bool {
        for ahead in (1..).step_by(2) {
            let [name, after, next] = [0, 1, 2].map(|more| self.peek(ahead + more));
            if !is_name(name) || self.starts_type(name) {
                break;
            }
            if after.symbol != sym::COMMA {
                return after.symbol == sym::CLOSE_PAREN
                    && next.symbol != sym::ATTRIBUTE
                    && self.starts_type(next);
            }
        }
        false
    }

    /// The names, and then their declarations up to the body. One that has none is an `int`.
    fn old_style_parameters(&mut self) -> Checked<&'t [Declaration<'t>]> {
        let mut names = Vec::new();
        while self.eat(if names.is_empty() { sym::OPEN_PAREN } else { sym::COMMA }) {
            names.push(self.name()?);
        }
        self.expect(sym::CLOSE_PAREN)?;
        let mut declared: FxHashMap<_, _> = names.iter().map(|name| (name.symbol, None)).collect();
        while !self.at(sym::OPEN_BRACE) {
            let specifiers = self.specifiers()?;
            let mut more = true;
            while more {
                let param = self.nested(|parser| parser.parameter(&specifiers))?;
                let Some(place @ None) = declared.get_mut(&param.name) else {
                    return Err(self.check.error(param.loc, "this is no parameter, or is declared twice"));
                };
                *place = Some(param);
                more = self.eat(sym::COMMA);
            }
            self.expect(sym::SEMICOLON)?;
        }
        let param = |&Token { symbol: name, loc, .. }: &Token| {
            let (storage, attributes) = Default::default();
            let ty = Scalar::Int.into();
            declared[&name].unwrap_or(Declaration {
                name,
                loc,
                ty,
                storage,
                attributes,
                params: None,
                type_name: None,
            })
        };
        Ok(self.check.arena.alloc_slice_fill_iter(names.iter().map(param)))
    }

    fn parameter(&mut self, specifiers: &Declaration<'t>) -> Checked<Declaration<'t>> {
        let param = self.declarator(specifiers)?;
        Ok(Declaration { ty: self.check.parameter_type(&param)?, ..param })
    }

    fn parameters(&mut self, function: &Declaration<'t>) -> Checked<&'t [Declaration<'t>]> {
        if self.at(sym::VOID) && self.peek(1).symbol == sym::CLOSE_PAREN {
            self.advance();
        }
        let mut params = Vec::new();
        let mut more = !self.at(sym::CLOSE_PAREN);
        while more {
            if self.at(sym::ELLIPSIS) {
                let loc = self.advance().loc;
                if self.check.spelling(function.name) == "printf" {
                    break;
                }
                return Err(self.check.error(loc, "OpenCL C has no variadic functions but printf"));
            }
            let specifiers = self.specifiers()?;
            params.push(self.parameter(&specifiers)?);
            more = self.eat(sym::COMMA);
        }
        Ok(self.check.arena.alloc_slice_copy(&params))
    }
}
