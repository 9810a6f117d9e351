//! Expressions that name an object or a part of one: `*`, `&`, `[]`, members, swizzles and literals.

use clport_ir::{self as ir, Linkage, Numeric, Scalar, Space};
use smallvec::SmallVec;

use super::Checker;
use crate::diagnostic::Checked;
use crate::operator::Operator;
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::tree::{Definition, ExprKind, Global, Initializer, Node, swizzle_lanes};
use crate::types::{Kind, Type};

impl<'t> Checker<'_, '_, 't> {
    pub fn dereference(&mut self, pointer: Node<'t>, loc: Loc) -> Checked<Node<'t>> {
        let pointer = self.value(pointer)?;
        match pointer.ty.pointee() {
            Some(pointee) => self.node(ExprKind::Deref(pointer), pointee, loc),
            None => Err(self.error(loc, format!("'{}' is not a pointer", pointer.ty))),
        }
    }

    pub fn address_of(&mut self, mut object: Node<'t>, loc: Loc) -> Checked<Node<'t>> {
        if !object.is_object() || matches!(object.ty.kind, Kind::Image(..)) {
            return Err(self.error(loc, format!("cannot take the address of this '{}'", object.ty)));
        }
        if let ExprKind::Swizzle(base, lane) = object.kind {
            if object.ty.lanes() > 1 {
                return Err(self.error(loc, "cannot take the address of several vector elements"));
            }
            self.warn(loc, "OpenCL C does not allow the address of a vector element");
            object = self.node(ExprKind::Member(base, lane * object.ty.bytes()), object.ty, loc)?;
        }
        let mut whole = object;
        while let ExprKind::Member(base, _) = whole.kind {
            whole = base;
        }
        if let ExprKind::Local(local) | ExprKind::Temporary(&(local, _)) = whole.kind {
            local.address_taken.set(true);
        }
        let pointer = self.within_limits(self.pointer_to(object.ty), loc)?;
        self.node(ExprKind::AddressOf(object), pointer, loc)
    }

    pub fn subscript(&mut self, base: Node<'t>, index: Node<'t>, loc: Loc) -> Checked<Node<'t>> {
        let index = self.value(index)?;
        let base = match base.ty.numeric() {
            Some(vector) if vector.lanes > 1 => {
                if let Some(lane) =
                    self.try_integer(index).filter(|lane| (0..vector.lanes.into()).contains(lane))
                {
                    return self.swizzle(base, vector, &[lane as usize], loc);
                }
                let whole = self.as_whole_object(base)?;
                let pointer = self.address_of(whole, loc)?;
                let element = whole.ty.part(vector.scalar.into(), 0);
                self.convert(pointer, self.pointer_to(element))?
            }
            _ => self.value(base)?,
        };
        let (pointer, offset) = if index.ty.pointee().is_some() { (index, base) } else { (base, index) };
        if pointer.ty.pointee().is_none() || !offset.ty.is_integer() {
            return Err(self.error(loc, format!("cannot index '{}' with '{}'", base.ty, index.ty)));
        }
        let element = self.binary(Operator::Add, pointer, offset, loc)?;
        self.dereference(element, loc)
    }

    /// `expr` if it has an address, or else a read-only copy of it.
    fn as_whole_object(&mut self, expr: Node<'t>) -> Checked<Node<'t>> {
        if expr.is_object() && !matches!(expr.kind, ExprKind::Swizzle(..)) {
            return Ok(expr);
        }
        let value = self.value(expr)?;
        let mut ty = value.ty;
        ty.qualifiers.is_const = true;
        self.temporary(ty, self.arena.alloc([(0, value)]), expr.loc)
    }

    /// A compound literal.
    pub fn temporary(&mut self, ty: Type<'t>, values: Initializer<'t>, loc: Loc) -> Checked<Node<'t>> {
        let local = self.new_local(sym::EMPTY, ty);
        self.node(ExprKind::Temporary(self.arena.alloc((local, values))), local.ty.get(), loc)
    }

    pub fn string(&mut self, mut bytes: Vec<u8>, loc: Loc) -> Checked<Node<'t>> {
        bytes.push(0);
        let ty = self.array_of(Scalar::Char.into(), Some(bytes.len() as u64), loc)?.in_space(Space::Constant);
        let definition = Definition::Data(ir::Initializer { bytes, pointers: Vec::new() });
        let id = self.program.globals.push(Global {
            name: sym::EMPTY,
            loc,
            ty,
            linkage: Linkage::Internal,
            definition,
        });
        self.node(ExprKind::Global(id), ty, loc)
    }

    /// If `expr` is a string literal, its length with the final zero.
    pub fn string_length(&self, expr: Node<'t>) -> Option<u64> {
        matches!(expr.kind, ExprKind::Global(id) if self.program.globals[id].name == sym::EMPTY)
            .then(|| expr.ty.bytes())
    }

    /// The first `length` bytes of an object, as the value of an array.
    pub fn leading_bytes(&mut self, object: Node<'t>, length: u64) -> Checked<Node<'t>> {
        let ty = self.array_of(Scalar::UChar.into(), Some(length), object.loc)?;
        let part = self.node(ExprKind::Member(object, 0), object.ty.part(ty, 0), object.loc)?;
        self.node(ExprKind::Load(part), ty, object.loc)
    }

    /// `base.name`
    pub fn member(&mut self, base: Node<'t>, name: Symbol, loc: Loc) -> Checked<Node<'t>> {
        if let Some(vector) = base.ty.numeric().filter(|vector| vector.lanes > 1) {
            let lanes = component_lanes(self.spelling(name), vector.lanes.into());
            let unknown = || format!("'{}' has no components '{}'", Type::from(vector), self.spelling(name));
            let lanes = lanes.ok_or_else(unknown).map_err(|message| self.error(loc, message))?;
            return self.swizzle(base, vector, &lanes, loc);
        }
        let member = self.find_member(base.ty, name, loc)?;
        let base = self.as_whole_object(base)?;
        self.node(ExprKind::Member(base, member.offset), base.ty.part(member.ty, member.offset), loc)
    }

    pub(super) fn swizzle(
        &mut self,
        mut base: Node<'t>,
        vector: Numeric,
        lanes: &[usize],
        loc: Loc,
    ) -> Checked<Node<'t>> {
        let mut lanes = SmallVec::<[usize; 16]>::from_slice(lanes);
        // Two swizzles are one, unless the outer names the fourth lane of three.
        if let ExprKind::Swizzle(inner, packed) = base.kind {
            let sources: SmallVec<[usize; 16]> = swizzle_lanes(packed, vector.lanes).collect();
            match lanes.iter().map(|&lane| sources.get(lane).copied()).collect() {
                Some(composed) => (base, lanes) = (inner, composed),
                None => base = self.value(base)?,
            }
        }
        let packed = lanes.iter().rfold(0, |packed, &lane| packed << 4 | lane as u64);
        let ty = base.ty.part(Numeric { lanes: lanes.len() as u8, ..vector }.into(), 0);
        self.node(ExprKind::Swizzle(base, packed), ty, loc)
    }
}

/// The lanes that `.xy`, `.s01`, `.hi` and the like name in a vector of `count`.
fn component_lanes(name: &str, count: usize) -> Option<SmallVec<[usize; 16]>> {
    let whole = count.next_power_of_two();
    let letters = |alphabet: &str| name.chars().map(|c| alphabet.find(c)).collect::<Option<SmallVec<_>>>();
    let lanes: SmallVec<_> = match name {
        "lo" => return Some((0..whole / 2).collect()),
        "hi" => return Some((whole / 2..whole).collect()),
        "even" => return Some((0..whole).step_by(2).collect()),
        "odd" => return Some((1..whole).step_by(2).collect()),
        _ => match name.strip_prefix(['s', 'S']) {
            Some(digits) => digits.chars().map(|c| Some(c.to_digit(16)? as usize)).collect::<Option<_>>()?,
            None => letters("xyzw").or_else(|| letters("rgba"))?,
        },
    };
    (matches!(lanes.len(), 1..=4 | 8 | 16) && lanes.iter().all(|&lane| lane < count)).then_some(lanes)
}
