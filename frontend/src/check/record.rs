//! The layout of structs and unions, and the names of their members.

use std::cell::OnceCell;

use super::{Checker, Declaration};
use crate::diagnostic::Checked;
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::types::{Contents, Field, Kind, Layout, Record, Type};

#[derive(Clone, Copy)]
pub struct Member<'t> {
    pub ty: Type<'t>,
    pub offset: u64,
    /// The field that is this member, or the anonymous one that holds it.
    pub field: usize,
}

impl<'t> Checker<'_, '_, 't> {
    pub fn new_record(&mut self, tag: Option<Symbol>, is_union: bool) -> &'t Record<'t> {
        self.records += 1;
        let name = self.arena.alloc_str(tag.map_or(Record::UNNAMED, |tag| self.spelling(tag)));
        self.arena.alloc(Record { id: self.records, name, is_union, layout: OnceCell::new() })
    }

    /// Lays out a record. `whole` has its place and attributes, and `pack` is the `#pragma pack` in force.
    pub fn define_record(
        &mut self,
        record: &'t Record<'t>,
        whole: &Declaration<'t>,
        members: &[Declaration<'t>],
        pack: Option<u64>,
    ) -> Checked<()> {
        let mut fields = Vec::with_capacity(members.len());
        let (mut end, mut align) = (0u64, whole.attributes.align.unwrap_or(1));
        let mut contents = Contents { parts: 1, has_pointer: false };
        for (index, member) in members.iter().enumerate() {
            let ty = self.member_type(member, index + 1 == members.len());
            let natural = if whole.attributes.packed || member.attributes.packed { 1 } else { ty.align() };
            let member_align =
                natural.max(member.attributes.align.unwrap_or(1)).min(pack.unwrap_or(u64::MAX));
            let offset = if record.is_union { 0 } else { end.next_multiple_of(member_align) };
            (end, align) = (end.max(offset + ty.bytes()), align.max(member_align));
            contents.parts = contents.parts.saturating_add(ty.contents().parts);
            contents.has_pointer |= ty.contents().has_pointer;
            let field = Field { name: Some(member.name).filter(|&name| name != sym::EMPTY), ty, offset };
            self.name_member(record, field, index, member.loc);
            fields.push(field);
        }

        let fields = self.arena.alloc_slice_copy(&fields);
        let layout = Layout { fields, bytes: end.next_multiple_of(align), align, contents };
        if record.layout.set(layout).is_err() {
            return Err(self.error(whole.loc, format!("'{}' is already defined", whole.ty)));
        }
        self.within_limits(Kind::Record(record).into(), whole.loc).map(drop)
    }

    /// The member's type, or after an error one that lets checking go on.
    fn member_type(&mut self, member: &Declaration<'t>, is_last: bool) -> Type<'t> {
        let mut ty = member.ty;
        let flexible = is_last && matches!(ty.kind, Kind::Array(_));
        if !ty.is_complete() && !flexible || matches!(ty.kind, Kind::Image(..)) {
            self.error(member.loc, format!("a member cannot have type '{ty}'"));
            return Kind::Bool.into();
        }
        if ty.qualifiers.space.take().is_some() {
            self.warn(member.loc, "a member is in its struct's address space; this qualifier is ignored");
        }
        ty
    }

    fn name_member(&mut self, record: &'t Record<'t>, member: Field<'t>, field: usize, loc: Loc) {
        let Field { name, ty, offset } = member;
        match (name, ty.kind) {
            (Some(name), _)
                if self.members.insert((record.id, name), Member { ty, offset, field }).is_some() =>
            {
                self.error(loc, format!("there is already a member named '{}'", self.spelling(name)));
            }
            (None, Kind::Record(anonymous)) => {
                for inner in anonymous.fields() {
                    let inner = Field {
                        ty: ty.part(inner.ty, inner.offset),
                        offset: offset + inner.offset,
                        ..*inner
                    };
                    self.name_member(record, inner, field, loc);
                }
            }
            _ => {}
        }
    }

    pub fn find_member(&mut self, ty: Type<'t>, name: Symbol, loc: Loc) -> Checked<Member<'t>> {
        let hint = match ty.kind {
            Kind::Record(record) if ty.is_complete() => match self.members.get(&(record.id, name)) {
                Some(&member) => return Ok(member),
                None => "",
            },
            Kind::Record(_) => "; it is not defined yet",
            Kind::Pointer(_) => "; use '->' on a pointer",
            _ => "",
        };
        Err(self.error(loc, format!("'{}' has no member '{}'{hint}", ty.unqualified(), self.spelling(name))))
    }
}
