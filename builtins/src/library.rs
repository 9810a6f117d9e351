//! Finds the routines and constants of `library/`.
//!
//! A name may have several definitions. Of those with the right number of parameters, a call gets
//! the one whose leading parameter fits its type most closely: `float` or `double`, then `Real`, then
//! `F` or `I`, then `T`. A call on `half` that finds none is computed in `float`.

use clport_ir::{Numeric, Scalar};

use crate::signature::{Bindings, Element, Signature, Slot};
use crate::template;
use crate::types::{Type, is_float};

/// Names and definitions without comments, sorted.
static INDEX: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/index.rs"));

/// A routine of the library, for particular types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Routine {
    position: usize,
    arity: usize,
    bindings: Bindings,
    through_float: bool,
}

impl Routine {
    /// The name of the function that [`Self::source`] defines. Routines share names.
    pub fn name(&self) -> &'static str {
        INDEX[self.position].0
    }

    /// One function definition in plain OpenCL C.
    pub fn source(&self) -> String {
        if self.through_float {
            return self.wrapper_for_half();
        }
        template::instantiate(&template::with_arity(INDEX[self.position].1, self.arity), &self.bindings)
    }

    pub(crate) fn find(name: &str, arity: usize, bindings: Bindings) -> Option<Self> {
        let best = |scalar| {
            let signatures = definitions(name).map(|(position, text)| (position, Signature::parse(text)));
            let fits = signatures.filter(|(_, signature)| signature.takes(arity));
            fits.filter_map(|(position, signature)| Some((looseness(&signature, scalar)?, position))).min()
        };
        let routine = |(_, position), through_float| Self { position, arity, bindings, through_float };
        match best(bindings.scalar) {
            Some(found) => Some(routine(found, false)),
            None if bindings.scalar == Scalar::Half => best(Scalar::Float).map(|found| routine(found, true)),
            None => None,
        }
    }

    pub(crate) fn signature(&self) -> Signature {
        Signature::parse(INDEX[self.position].1)
    }

    /// A function that widens its halves, calls this routine on floats and narrows the result.
    fn wrapper_for_half(&self) -> String {
        let float_bindings = Bindings { scalar: Scalar::Float, ..self.bindings };
        let bind = |slot: Slot| {
            let pointer = Type::Pointer(self.bindings.spaces[0], None);
            slot.bind(&float_bindings, pointer).expect("routines for floats take values and pointers")
        };
        let narrow = |ty| match ty {
            Type::Value(Numeric { scalar: Scalar::Float, lanes }) => Type::vector(Scalar::Half, lanes),
            other => other,
        };
        let convert = |value: String, from: Type, to: Type| {
            if from == to { value } else { format!("convert_{to}({value})") }
        };
        let (name, signature) = (self.name(), self.signature());
        let (params, arguments): (Vec<_>, Vec<_>) =
            (signature.params.iter().map(|slot| bind(*slot)).zip('a'..))
                .map(|(ty, param)| (format!("{} {param}", narrow(ty)), convert(param.into(), narrow(ty), ty)))
                .unzip();
        let result = bind(signature.result);
        let value = convert(format!("{name}({})", arguments.join(", ")), result, narrow(result));
        format!("{} {name}({}) {{ return {value}; }}\n", narrow(result), params.join(", "))
    }
}

/// How loosely a definition fits a type; `None` if it is not for that type.
fn looseness(signature: &Signature, scalar: Scalar) -> Option<u8> {
    match signature.leading().map(|(_, element)| element) {
        Some(Element::Fixed(fixed)) => (fixed == scalar).then_some(0),
        Some(Element::Real) => matches!(scalar, Scalar::Float | Scalar::Double).then_some(1),
        Some(Element::Float) => is_float(scalar).then_some(2),
        Some(Element::Integer) => (!is_float(scalar)).then_some(2),
        _ => Some(3),
    }
}

/// The positions and texts of the definitions of a name.
pub(crate) fn definitions(name: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let first = INDEX.partition_point(|(other, _)| *other < name);
    (first..)
        .zip(&INDEX[first..])
        .map_while(move |(at, (other, text))| (*other == name).then_some((at, *text)))
}

/// The value of `const TYPE NAME = value;`, unless its type is the other one of `float` and `double`.
pub(crate) fn constant(name: &str, real: Scalar) -> Option<&'static str> {
    let other = if real == Scalar::Float { "const double " } else { "const float " };
    let (_, text) = definitions(name).find(|(_, text)| !text.starts_with(other))?;
    Some(text.split_once(" = ")?.1.trim_end_matches([';', '\n']))
}
