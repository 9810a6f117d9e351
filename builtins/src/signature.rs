//! Generic signatures, as the table and the library's routines write them, and the types they stand for.
//!
//! A generic type is an element followed by a width, as in `T`, `UN`, `intN` or `Real2`.
//!
//! | Element | |
//! |---|---|
//! | `T` | the type that the call is generic over |
//! | `I`, `F` | the same, in a routine that is only for integers, or only for floats |
//! | `Real` | `T` if that is `double`, else `float` |
//! | `U`, `S` | the unsigned and the signed integer of `T`'s size |
//! | `W` | the integer of `T`'s sign and twice its size |
//! | `Truth` | what a comparison of `T`s gives: `int` for scalars, else `S` |
//! | `R` | the type in the name of a conversion or an image function |
//!
//! The width `N` is the one that the call is generic over, and `M` is that of the last argument.
//! `C` and `D` are those of an image's coordinates and of its dimensions.
//! The address space `AS` is that of the argument; it may be `constant` only after `const`. `SHARED`
//! is the same, but never `private`. `IMAGE` is an image of any shape. Images take any access unless
//! they say `read_only` or `write_only`, both of which `read_write` meets too.

use clport_ir::{ImageAccess, ImageShape, Numeric, Scalar, Space};

use crate::image;
use crate::spelling::{self, Spelling};
use crate::types::{IMAGE_SHAPES, Type, bits, integer};

/// What the placeholders of a signature or a routine stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bindings {
    pub scalar: Scalar,
    pub lanes: u8,
    pub last_lanes: u8,
    /// Whether the call is on vectors, even if the routine sees only one lane.
    pub vector: bool,
    pub named: Scalar,
    pub saturate: bool,
    pub rounding: u8,
    pub operation: &'static str,
    /// Those of the first two pointer arguments.
    pub spaces: [Space; 2],
    pub image: Option<Type>,
}

impl Bindings {
    pub fn new(generic: Numeric, spelling: &Spelling, arguments: &[Type]) -> Self {
        let mut spaces = arguments.iter().filter_map(|argument| match argument {
            Type::Pointer(space, _) => Some(*space),
            _ => None,
        });
        Self {
            scalar: generic.scalar,
            lanes: generic.lanes,
            last_lanes: arguments.last().and_then(|last| last.numeric()).map_or(1, |last| last.lanes),
            vector: generic.lanes > 1,
            named: spelling.scalar.unwrap_or(generic.scalar),
            saturate: spelling.saturate,
            rounding: spelling.rounding,
            operation: spelling.operation,
            spaces: [(); 2].map(|()| spaces.next().unwrap_or(Space::Private)),
            image: arguments.iter().copied().find(|argument| matches!(argument, Type::Image(..))),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Any,
    Integer,
    Float,
    Real,
    Unsigned,
    Signed,
    Wider,
    Truth,
    Named,
    Fixed(Scalar),
}

impl Element {
    pub fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "T" => Self::Any,
            "I" => Self::Integer,
            "F" => Self::Float,
            "Real" => Self::Real,
            "U" => Self::Unsigned,
            "S" => Self::Signed,
            "W" => Self::Wider,
            "Truth" => Self::Truth,
            "R" => Self::Named,
            _ => Self::Fixed(spelling::scalar(word)?),
        })
    }

    pub fn bind(self, bindings: &Bindings) -> Scalar {
        let generic = bindings.scalar;
        match self {
            Self::Any | Self::Integer | Self::Float => generic,
            Self::Real if generic == Scalar::Double => generic,
            Self::Real => Scalar::Float,
            Self::Truth if !bindings.vector => Scalar::Int,
            Self::Unsigned => integer(bits(generic), false),
            Self::Signed | Self::Truth => integer(bits(generic), true),
            Self::Wider => integer(2 * bits(generic), generic.is_signed_int()),
            Self::Named => bindings.named,
            Self::Fixed(scalar) => scalar,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Width {
    Generic,
    Last,
    Coordinates,
    Dimensions,
    Fixed(u8),
}

/// A generic scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub element: Element,
    width: Width,
}

impl Shape {
    pub fn parse(word: &str) -> Option<Self> {
        let (element, width) = (word.strip_suffix('N').map(|element| (element, Width::Generic)))
            .or_else(|| word.strip_suffix('M').map(|element| (element, Width::Last)))
            .or_else(|| word.strip_suffix('C').map(|element| (element, Width::Coordinates)))
            .or_else(|| word.strip_suffix('D').map(|element| (element, Width::Dimensions)))
            .or_else(|| spelling::split_lanes(word).map(|(element, lanes)| (element, Width::Fixed(lanes))))?;
        Some(Self { element: Element::parse(element)?, width })
    }

    pub fn bind(self, bindings: &Bindings) -> Numeric {
        let lanes = match self.width {
            Width::Generic => bindings.lanes,
            Width::Last => bindings.last_lanes,
            Width::Coordinates => image::coordinate_lanes(bindings),
            Width::Dimensions => image::dimension_lanes(bindings),
            Width::Fixed(lanes) => lanes,
        };
        Numeric { scalar: self.element.bind(bindings), lanes }
    }
}

/// The generic type of a parameter or a result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    Value(Shape),
    Pointer(&'static [Space], Option<Shape>),
    Image(Option<ImageShape>, Option<ImageAccess>),
    Exactly(Type),
}

impl Slot {
    /// Reads a declaration. Words that say nothing about the type, such as its name, are skipped.
    fn parse(text: &str) -> Self {
        use Space::{Constant, Generic, Global, Local, Private};
        let has = |word| text.split_whitespace().any(|other| other == word);
        let mut words = text.split_whitespace();
        if text.contains('*') {
            let spaces: &[Space] = match () {
                () if has("global") => &[Global],
                () if has("local") => &[Local],
                () if has("SHARED") => &[Global, Local, Generic],
                () if has("const") => &[Private, Global, Local, Generic, Constant],
                () => &[Private, Global, Local, Generic],
            };
            return Self::Pointer(spaces, words.find_map(Shape::parse));
        }
        let access = || {
            (has("read_only").then_some(ImageAccess::ReadOnly))
                .or(has("write_only").then_some(ImageAccess::WriteOnly))
        };
        let slot = words.find_map(|word| match word {
            "void" => Some(Self::Exactly(Type::Void)),
            "bool" => Some(Self::Exactly(Type::Bool)),
            "event_t" => Some(Self::Exactly(Type::Event)),
            "sampler_t" => Some(Self::Exactly(Type::Sampler)),
            "IMAGE" => Some(Self::Image(None, access())),
            _ => Shape::parse(word).map(Self::Value).or_else(|| {
                let (shape, _) = IMAGE_SHAPES.iter().find(|(_, name)| *name == word)?;
                Some(Self::Image(Some(*shape), access()))
            }),
        });
        slot.unwrap_or_else(|| panic!("`{text}` in the builtin library names no type"))
    }

    pub fn shape(self) -> Option<Shape> {
        match self {
            Self::Value(shape) => Some(shape),
            Self::Pointer(_, pointee) => pointee,
            _ => None,
        }
    }

    /// The type that this stands for, or `None` if it cannot take an argument of that kind.
    pub fn bind(self, bindings: &Bindings, argument: Type) -> Option<Type> {
        match (self, argument) {
            (Self::Value(shape), _) => Some(Type::Value(shape.bind(bindings))),
            (Self::Exactly(ty), _) => Some(ty),
            (Self::Pointer(spaces, pointee), Type::Pointer(space, _)) => spaces
                .contains(&space)
                .then(|| Type::Pointer(space, pointee.map(|shape| shape.bind(bindings)))),
            // A literal 0 for a pointer to no particular type.
            (Self::Pointer(spaces, None), Type::Value(_)) => Some(Type::Pointer(spaces[0], None)),
            (Self::Image(wanted_shape, wanted_access), Type::Image(shape, access)) => {
                let accessible =
                    access == ImageAccess::ReadWrite || wanted_access.is_none_or(|a| a == access);
                (accessible && wanted_shape.is_none_or(|wanted| wanted == shape)).then_some(argument)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub result: Slot,
    pub params: Vec<Slot>,
    /// How many of the last parameters may be left out, which an `=` after each shows.
    optional: usize,
}

impl Signature {
    /// Reads `result (parameters)`, or the start of a routine.
    pub fn parse(text: &str) -> Self {
        let (result, rest) = text.split_once('(').expect("a signature has parentheses");
        let params = rest.split(')').next().filter(|params| !matches!(*params, "" | "void"));
        Self {
            result: Slot::parse(result),
            optional: params.map_or(0, |params| params.matches('=').count()),
            params: params.into_iter().flat_map(|params| params.split(',')).map(Slot::parse).collect(),
        }
    }

    pub fn takes(&self, arity: usize) -> bool {
        (self.params.len() - self.optional..=self.params.len()).contains(&arity)
    }

    /// The parameter that says which types a routine is for: the first whose element is `T` or a float.
    pub fn leading(&self) -> Option<(usize, Element)> {
        let mut elements =
            self.params.iter().enumerate().filter_map(|(at, slot)| Some((at, slot.shape()?.element)));
        elements.find(|(_, element)| {
            use Element::{Any, Fixed, Float, Integer, Real};
            matches!(element, Any | Integer | Float | Real | Fixed(Scalar::Float | Scalar::Double))
        })
    }

    /// The parameter types and the result type.
    pub fn bind(&self, bindings: &Bindings, arguments: &[Type]) -> Option<(Vec<Type>, Type)> {
        let params = self.params.iter().zip(arguments).map(|(slot, argument)| slot.bind(bindings, *argument));
        Some((params.collect::<Option<_>>()?, self.result.bind(bindings, Type::Void)?))
    }
}
