//! Initializers (C99 6.7.8), with designators and elided braces, as a map from offsets to values.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use clport_ir::Numeric;

use super::Parser;
use crate::diagnostic::Checked;
use crate::limits;
use crate::source::Loc;
use crate::symbol::sym;
use crate::tree::{Initializer, Node};
use crate::types::{Kind, Type};

/// By offset and then by size, so that a value comes before any that overrides a part of it.
type Values<'t> = BTreeMap<(u64, Reverse<u64>), Node<'t>>;

#[derive(Clone, Copy)]
struct Part<'t> {
    ty: Type<'t>,
    offset: u64,
}

/// An object that is being filled, and which of its parts comes next.
struct Cursor<'t> {
    object: Part<'t>,
    index: u64,
}

impl<'t> Cursor<'t> {
    fn new(object: Part<'t>) -> Self {
        Self { object, index: 0 }
    }

    fn part(&self) -> Option<Part<'t>> {
        let (ty, offset) = match self.object.ty.kind {
            Kind::Array(array) if array.length.is_none_or(|length| self.index < length) => {
                (array.element, self.index * array.element.bytes())
            }
            Kind::Record(record) => {
                let field =
                    record.fields().get(self.index as usize).filter(|field| field.ty.is_complete())?;
                (field.ty, field.offset)
            }
            Kind::Array(_) => return None,
            // A scalar in braces.
            _ => (self.index == 0).then_some((self.object.ty, 0))?,
        };
        Some(Part { ty, offset: self.object.offset + offset })
    }

    fn advance(&mut self) {
        self.index = match self.object.ty.kind {
            Kind::Record(record) if record.is_union => record.fields().len() as u64,
            _ => self.index + 1,
        };
    }
}

fn is_char_array(ty: Type) -> bool {
    let is_char = |element: Numeric| element.bytes() == 1;
    matches!(ty.kind, Kind::Array(array) if array.element.numeric().is_some_and(is_char))
}

/// The keys of the values that lie within `part`.
fn keys(part: Part) -> Range<(u64, Reverse<u64>)> {
    let bytes = part.ty.bytes();
    (part.offset, Reverse(bytes))..(part.offset + bytes.max(1), Reverse(u64::MAX))
}

fn clear(values: &mut Values, part: Part) {
    values.extract_if(keys(part), |_, _| true).count();
}

fn set<'t>(values: &mut Values<'t>, part: Part, value: Node<'t>) {
    clear(values, part);
    values.insert((part.offset, Reverse(value.ty.bytes())), value);
}

impl<'t> Parser<'_, '_, 't> {
    /// Reads an initializer for a `ty`, and gives an array its length if it had none.
    pub(super) fn initializer(&mut self, ty: &mut Type<'t>) -> Checked<Initializer<'t>> {
        let (whole, loc) = (Part { ty: *ty, offset: 0 }, self.token.loc);
        let mut values = Values::new();
        let length = if self.at(sym::OPEN_BRACE) {
            self.braced_initializer(whole, &mut values)?
        } else {
            let expr = self.assignment_expression()?;
            match self.string_initializer(whole, expr, &mut values)? {
                Some(length) => length,
                None => return Ok(self.check.arena.alloc([(0, self.check.assignable(expr, *ty)?)])),
            }
        };
        if let Kind::Array(array) = ty.kind
            && array.length.is_none()
        {
            *ty = self
                .check
                .array_of(array.element.with(ty.qualifiers), Some(length), loc)?
                .aligned(ty.align());
        }
        Ok(self
            .check
            .arena
            .alloc_slice_fill_iter(values.into_iter().map(|((offset, _), value)| (offset, value))))
    }

    /// If `expr` is a string that can fill `part`, does so and gives its length.
    fn string_initializer(
        &mut self,
        part: Part<'t>,
        expr: Node<'t>,
        values: &mut Values<'t>,
    ) -> Checked<Option<u64>> {
        let Some(length) = self.check.string_length(expr).filter(|_| is_char_array(part.ty)) else {
            return Ok(None);
        };
        let room = if part.ty.is_complete() { part.ty.bytes() } else { length };
        set(values, part, self.check.leading_bytes(expr, length.min(room))?);
        if length - 1 > room {
            self.check.warn(expr.loc, format!("this string is too long for '{}'", part.ty));
        }
        Ok(Some(length))
    }

    /// Fills `object` from `{ ... }`, and gives how many of its parts that reached.
    fn braced_initializer(&mut self, object: Part<'t>, values: &mut Values<'t>) -> Checked<u64> {
        let loc = self.advance().loc;
        clear(values, object);
        let length = self.nested(|parser| match object.ty.numeric() {
            Some(vector) if vector.lanes > 1 => {
                let parts = parser.argument_list(sym::CLOSE_BRACE)?;
                set(values, object, parser.check.vector(&parts, vector, true, loc)?);
                Ok(1)
            }
            _ => parser.initializer_list(object, values),
        })?;
        self.expect(sym::CLOSE_BRACE)?;
        Ok(length)
    }

    fn initializer_list(&mut self, object: Part<'t>, values: &mut Values<'t>) -> Checked<u64> {
        // The objects whose braces are elided stand above the one whose braces these are.
        let mut open = vec![Cursor::new(object)];
        let mut length = 0;
        while !self.at(sym::CLOSE_BRACE) {
            let repeats = self.designation(&mut open)?;
            while open.len() > 1 && open[open.len() - 1].part().is_none() {
                open.pop();
                top(&mut open).advance();
            }
            let (depth, first) = (open.len(), top(&mut open).part());
            let string_length = self.initializer_item(&mut open, values)?;
            if let Some(first) = first.filter(|_| repeats > 0) {
                open.truncate(depth);
                self.repeat(first, repeats, values)?;
                top(&mut open).index += repeats;
            }
            length = length.max(string_length.unwrap_or(open[0].index + 1));
            top(&mut open).advance();
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        Ok(length)
    }

    /// Reads one value or braced list. If that is a string which fills the whole list's object, gives its length.
    fn initializer_item(
        &mut self,
        open: &mut Vec<Cursor<'t>>,
        values: &mut Values<'t>,
    ) -> Checked<Option<u64>> {
        let loc = self.token.loc;
        if self.at(sym::OPEN_BRACE) {
            match top(open).part() {
                Some(part) => drop(self.braced_initializer(part, values)?),
                None => {
                    self.skip_brackets();
                    self.excess(&open[0], loc);
                }
            }
            return Ok(None);
        }
        let expr = self.assignment_expression()?;
        if let [Cursor { object, index: 0 }] = open[..]
            && let Some(length) = self.string_initializer(object, expr, values)?
        {
            open[0].index = length.max(object.ty.bytes());
            return Ok(Some(length));
        }
        while let Some(part) = top(open).part() {
            if self.string_initializer(part, expr, values)?.is_some() {
                return Ok(None);
            }
            let whole_record = matches!(part.ty.kind, Kind::Record(_)) && part.ty.kind == expr.ty.kind;
            if whole_record || !part.ty.is_aggregate() {
                set(values, part, self.check.assignable(expr, part.ty)?);
                return Ok(None);
            }
            open.push(Cursor::new(part));
        }
        self.excess(&open[0], loc);
        Ok(None)
    }

    fn excess(&mut self, cursor: &Cursor<'t>, loc: Loc) {
        self.check.warn(loc, format!("'{}' has no room for this value, which is dropped", cursor.object.ty));
    }

    /// Copies the values of an array's element to the `count` after it.
    fn repeat(&mut self, element: Part<'t>, count: u64, values: &mut Values<'t>) -> Checked<()> {
        let (stride, loc) = (element.ty.bytes(), self.token.loc);
        let model: Vec<_> = values.range(keys(element)).map(|(&at, &value)| (at, value)).collect();
        if model.iter().any(|(_, value)| crate::constant::evaluate(value, &self.check.program).is_none()) {
            return Err(self.check.error(loc, "a range of elements needs a constant value"));
        }
        self.check.spend_range(count.saturating_mul(model.len().max(1) as u64), loc)?;
        for shift in (1..=count).map(|step| step * stride) {
            clear(values, Part { offset: element.offset + shift, ..element });
            values.extend(model.iter().map(|&((offset, size), value)| ((offset + shift, size), value)));
        }
        Ok(())
    }

    /// Moves to the part that any designators name. For `[FIRST ... LAST]`, gives how many follow the first.
    fn designation(&mut self, open: &mut Vec<Cursor<'t>>) -> Checked<u64> {
        let is_designator = |parser: &Self| parser.at(sym::DOT) || parser.at(sym::OPEN_BRACKET);
        if self.at_name() && self.peek(1).symbol == sym::COLON {
            self.check.warn_once(self.token.loc, "'member:' is GNU's old form of '.member ='");
            open.truncate(1);
            self.member_designator(open)?;
            return self.expect(sym::COLON).map(|_| 0);
        }
        if !is_designator(self) {
            return Ok(0);
        }
        open.truncate(1);
        loop {
            let loc = self.token.loc;
            let repeats = match self.advance().symbol {
                sym::DOT => self.member_designator(open).map(|()| 0)?,
                _ => self.index_designator(top(open), loc)?,
            };
            if !is_designator(self) || repeats > 0 {
                self.expect(sym::ASSIGN)?;
                return Ok(repeats);
            }
            let part =
                top(open).part().ok_or_else(|| self.check.error(loc, "this member cannot be initialized"))?;
            open.push(Cursor::new(part));
        }
    }

    fn member_designator(&mut self, open: &mut Vec<Cursor<'t>>) -> Checked<()> {
        let name = self.name()?;
        loop {
            let cursor = top(open);
            let field = self.check.find_member(cursor.object.ty, name.symbol, name.loc)?.field;
            cursor.index = field as u64;
            match (cursor.object.ty.kind, cursor.part()) {
                (Kind::Record(record), Some(part)) if record.fields()[field].name.is_none() => {
                    open.push(Cursor::new(part))
                }
                _ => return Ok(()),
            }
        }
    }

    fn index_designator(&mut self, cursor: &mut Cursor<'t>, loc: Loc) -> Checked<u64> {
        let (first, last) = self.constant_range("an index")?;
        self.expect(sym::CLOSE_BRACKET)?;
        let length = match cursor.object.ty.kind {
            Kind::Array(array) => array.length.unwrap_or(limits::TYPE_BYTES),
            _ => 0,
        };
        if first < 0 || last < first || last >= length.into() {
            return Err(self
                .check
                .error(loc, format!("'{}' has no element with this index", cursor.object.ty)));
        }
        cursor.index = first as u64;
        Ok((last - first) as u64)
    }
}

fn top<'a, 't>(open: &'a mut [Cursor<'t>]) -> &'a mut Cursor<'t> {
    open.last_mut().expect("the braces' own object stays open")
}
