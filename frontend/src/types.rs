//! OpenCL C's types and their layout. They live in the compilation's arena, so a type is a small copyable value.

use std::cell::OnceCell;
use std::fmt;

use clport_ir::{self as ir, ImageAccess, ImageShape, Numeric, Scalar, Space};

use crate::symbol::Symbol;

/// A type without its outermost qualifiers. Enums, `size_t` and the atomic types are the integers that hold them.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'t> {
    Void,
    Bool,
    Numeric(Numeric),
    Pointer(&'t Type<'t>),
    Array(&'t Array<'t>),
    Record(&'t Record<'t>),
    Image(ImageShape, ImageAccess),
    Sampler,
    Event,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// Every object and pointee has one; a value has none.
    pub space: Option<Space>,
}

impl Qualifiers {
    pub fn union(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
            is_restrict: self.is_restrict || other.is_restrict,
            space: self.space.or(other.space),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Type<'t> {
    pub kind: Kind<'t>,
    /// An array holds the qualifiers of its elements.
    pub qualifiers: Qualifiers,
    /// Replaces the natural alignment, for an `aligned` typedef or a member of a packed struct.
    align_log2: Option<u8>,
    /// How many pointers and arrays deep it is; the checker bounds this.
    pub depth: u16,
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.qualifiers == other.qualifiers
    }
}

#[derive(PartialEq)]
pub struct Array<'t> {
    pub element: Type<'t>,
    pub length: Option<u64>,
}

/// A struct or union. Each is a distinct type.
pub struct Record<'t> {
    pub id: u32,
    pub name: &'t str,
    pub is_union: bool,
    pub layout: OnceCell<Layout<'t>>,
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'t> Record<'t> {
    pub const UNNAMED: &'static str = "(unnamed)";

    pub fn is_unnamed(&self) -> bool {
        self.name == Self::UNNAMED
    }

    pub fn fields(&self) -> &'t [Field<'t>] {
        self.layout.get().map_or(&[], |layout| layout.fields)
    }
}

pub struct Layout<'t> {
    pub fields: &'t [Field<'t>],
    pub bytes: u64,
    pub align: u64,
    pub contents: Contents,
}

/// What a type is made of.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    /// Its scalars, with every array, struct and union counted as one more.
    pub parts: u64,
    pub has_pointer: bool,
}

#[derive(Clone, Copy)]
pub struct Field<'t> {
    /// `None` for an anonymous struct or union.
    pub name: Option<Symbol>,
    pub ty: Type<'t>,
    pub offset: u64,
}

impl<'t> From<Kind<'t>> for Type<'t> {
    fn from(kind: Kind<'t>) -> Self {
        let depth = match kind {
            Kind::Pointer(inner) | Kind::Array(Array { element: inner, .. }) => inner.depth + 1,

            _ => 0,
        };
        Self { kind, qualifiers: Qualifiers::default(), align_log2: None, depth }
    }
}

impl From<Numeric> for Type<'_> {
    fn from(numeric: Numeric) -> Self {
        Kind::Numeric(numeric).into()
    }
}

impl From<Scalar> for Type<'_> {
    fn from(scalar: Scalar) -> Self {
        Numeric { scalar, lanes: 1 }.into()
    }
}

impl<'t> Type<'t> {
    /// The type of the value that an object of this type holds.
    pub fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::default(), align_log2: None, ..self }
    }

    pub fn with(self, qualifiers: Qualifiers) -> Self {
        Self { qualifiers, ..self }
    }

    pub fn in_space(self, space: Space) -> Self {
        self.with(Qualifiers { space: Some(space), ..self.qualifiers })
    }

    pub fn space(self) -> Space {
        self.qualifiers.space.unwrap_or(Space::Private)
    }

    pub fn aligned(self, align: u64) -> Self {
        Self { align_log2: Some(align.ilog2() as u8), ..self }
    }

    /// `part`, as found at a multiple of `offset` inside an object of this type.
    pub fn part(self, part: Self, offset: u64) -> Self {
        let known = 1 << (self.align() | offset).trailing_zeros();
        let part = part.with(part.qualifiers.union(self.qualifiers));
        if known < part.align() { part.aligned(known) } else { part }
    }

    pub fn numeric(self) -> Option<Numeric> {
        match self.kind {
            Kind::Numeric(numeric) => Some(numeric),
            _ => None,
        }
    }

    /// The type as arithmetic sees it, where a `bool` is an `int`.
    pub fn arithmetic(self) -> Option<Numeric> {
        match self.kind {
            Kind::Bool => Some(Numeric { scalar: Scalar::Int, lanes: 1 }),
            _ => self.numeric(),
        }
    }

    pub fn pointee(self) -> Option<Self> {
        match self.kind {
            Kind::Pointer(pointee) => Some(*pointee),
            _ => None,
        }
    }

    pub fn lanes(self) -> u8 {
        self.numeric().map_or(1, |numeric| numeric.lanes)
    }

    pub fn is_integer(self) -> bool {
        self.arithmetic().is_some_and(|numeric| numeric.lanes == 1 && !is_float(numeric.scalar))
    }

    /// Whether it can be a condition: a number that is no vector, or a pointer.
    pub fn is_scalar(self) -> bool {
        matches!(self.kind, Kind::Bool | Kind::Pointer(_) | Kind::Numeric(Numeric { lanes: 1, .. }))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind, Kind::Array(_) | Kind::Record(_))
    }

    pub fn is_complete(self) -> bool {
        match self.kind {
            Kind::Void => false,
            Kind::Array(array) => array.length.is_some(),
            Kind::Record(record) => record.layout.get().is_some(),
            _ => true,
        }
    }

    /// The size. As in GNU C, `void` has 1; other incomplete types have 0.
    pub fn bytes(self) -> u64 {
        match self.kind {
            Kind::Void | Kind::Bool => 1,
            Kind::Numeric(numeric) => numeric.bytes().into(),
            Kind::Array(array) => array.element.bytes().saturating_mul(array.length.unwrap_or(0)),
            Kind::Record(record) => record.layout.get().map_or(0, |layout| layout.bytes),
            Kind::Sampler | Kind::Event => 4,
            Kind::Pointer(_) | Kind::Image(..) => 8,
        }
    }

    pub fn align(self) -> u64 {
        match (self.align_log2, self.kind) {
            (Some(log2), _) => 1 << log2,
            (_, Kind::Array(array)) => array.element.align(),
            (_, Kind::Record(record)) => record.layout.get().map_or(1, |layout| layout.align),
            _ => self.bytes(),
        }
    }

    pub fn contents(self) -> Contents {
        match self.kind {
            Kind::Array(array) => {
                let element = array.element.contents();
                let parts = element.parts.saturating_mul(array.length.unwrap_or(0)).saturating_add(1);
                Contents { parts, ..element }
            }
            Kind::Record(record) => record.layout.get().map(|layout| layout.contents).unwrap_or_default(),
            _ => Contents { parts: self.lanes().into(), has_pointer: self.pointee().is_some() },
        }
    }

    /// The IR type of each lane of a value; an aggregate travels as its address.
    pub fn lane_type(self) -> ir::Type {
        match self.kind {
            Kind::Bool => ir::Type::Bool,
            Kind::Numeric(numeric) => numeric.scalar.ir_type(),
            Kind::Sampler | Kind::Event => ir::Type::I32,
            _ => ir::Type::Ptr,
        }
    }

    /// The type as builtins are told of it, if any of them could take it.
    pub fn for_builtins(self) -> Option<clport_builtins::Type> {
        use clport_builtins::Type as Builtin;
        Some(match self.kind {
            Kind::Bool | Kind::Numeric(_) => Builtin::Value(self.arithmetic()?),
            Kind::Pointer(pointee) => Builtin::Pointer(pointee.space(), pointee.numeric()),
            Kind::Image(shape, access) => Builtin::Image(shape, access),
            Kind::Sampler => Builtin::Sampler,
            Kind::Event => Builtin::Event,
            Kind::Void | Kind::Array(_) | Kind::Record(_) => return None,
        })
    }
}

pub fn is_float(scalar: Scalar) -> bool {
    scalar.ir_type().is_float()
}

/// Orders types as the usual arithmetic conversions do.
pub fn rank(scalar: Scalar) -> impl Ord {
    (is_float(scalar), scalar.ir_type().bits(), !scalar.is_signed_int())
}

/// C's integer promotions, which leave vectors alone.
pub fn promoted(numeric: Numeric) -> Numeric {
    let narrow = numeric.lanes == 1 && rank(numeric.scalar) < rank(Scalar::Int);
    if narrow { Numeric { scalar: Scalar::Int, lanes: 1 } } else { numeric }
}

/// The integer type with the size of `scalar`.
pub fn same_size(scalar: Scalar, signed: bool) -> Scalar {
    let choices = match scalar.ir_type().bytes() {
        1 => [Scalar::UChar, Scalar::Char],
        2 => [Scalar::UShort, Scalar::Short],
        4 => [Scalar::UInt, Scalar::Int],
        _ => [Scalar::ULong, Scalar::Long],
    };
    choices[usize::from(signed)]
}

/// The type of a comparison of two such vectors.
pub fn mask_of(vector: Numeric) -> Numeric {
    Numeric { scalar: same_size(vector.scalar, true), ..vector }
}

impl fmt::Display for Qualifiers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(space) = self.space.filter(|&space| space != Space::Private) {
            write!(f, "__{space} ")?;
        }
        let words = [(self.is_const, "const "), (self.is_volatile, "volatile ")];
        words.iter().filter(|(present, _)| *present).try_for_each(|(_, word)| f.write_str(word))
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            Kind::Pointer(pointee) => {
                let pointee = pointee.to_string();
                let gap = if pointee.ends_with('*') { "" } else { " " };
                write!(f, "{pointee}{gap}*{}", self.qualifiers.to_string().trim_end())
            }
            Kind::Array(array) => {
                let element = array.element.with(self.qualifiers).to_string();
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{base}[{}]{inner}", array.length.map(|n| n.to_string()).unwrap_or_default())
            }
            Kind::Record(Record { name, is_union, .. }) => {
                write!(f, "{}{} {name}", self.qualifiers, if *is_union { "union" } else { "struct" })
            }
            Kind::Bool => write!(f, "{}bool", self.qualifiers),
            _ => {
                write!(f, "{}{}", self.qualifiers, self.for_builtins().unwrap_or(clport_builtins::Type::Void))
            }
        }
    }
}
