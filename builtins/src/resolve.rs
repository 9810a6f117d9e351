//! Overload resolution.
//!
//! As in clang, an overload wins if it fits each argument at least as well as every other does. Where
//! none wins, the usual arithmetic conversions decide, as they did in older compilers.

use clport_ir::{Numeric, Scalar};

use crate::library::{self, Routine};
use crate::signature::{Bindings, Element, Signature};
use crate::spelling::{self, Spelling};
use crate::table::{self, Form};
use crate::types::{Type, bits, is_float, promoted};
use crate::{Call, Callee, Caller, Error, Implementation, Leniency, intrinsic};

/// Whether [`resolve`] knows this name.
pub fn is_builtin(name: &str, caller: Caller) -> bool {
    let private =
        || library::definitions(Spelling::of(name).stem).next().is_some() || intrinsic::query(name).is_some();
    (caller == Caller::Library && private())
        || spelling::reinterpretation(name).is_some()
        || table::families(Spelling::of(name).stem).next().is_some()
}

/// Finds the overload that a call means.
pub fn resolve(name: &str, arguments: &[Type], caller: Caller) -> Result<Call, Error> {
    if let Some(result) = spelling::reinterpretation(name) {
        return reinterpret(name, arguments, result);
    }
    let spelling = Spelling::of(name);
    let Some(first) = table::families(spelling.stem).next() else {
        let private = if caller == Caller::Library { private_call(&spelling, arguments) } else { None };
        return private.ok_or_else(|| Error::Unknown(name.to_owned()));
    };
    let listed = || arguments.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    let no_overload = || Error::NoOverload { name: name.to_owned(), arguments: listed() };

    let mut candidates = candidates(&spelling, arguments);
    if candidates.is_empty() {
        if table::families(spelling.stem)
            .any(|family| Signature::parse(family.signature).takes(arguments.len()))
        {
            return Err(no_overload());
        }
        return Err(Error::ArgumentCount {
            name: name.to_owned(),
            expected: Signature::parse(first.signature).params.len(),
            given: arguments.len(),
        });
    }
    let mismatched = |candidate: &Candidate| candidate.fits.contains(&Fit::OtherPointee);
    let mut leniency = candidates.iter().all(mismatched).then_some(Leniency::PointerMismatch);
    candidates.retain(|candidate| leniency.is_some() || !mismatched(candidate));

    let unbeaten: Vec<_> = candidates
        .iter()
        .filter(|candidate| !candidates.iter().any(|other| other.beats(candidate)))
        .collect();
    let chosen = if let [only] = unbeaten[..] {
        only
    } else {
        leniency = leniency.or(Some(Leniency::Ambiguous));
        by_common_type(&candidates, arguments)
            .ok_or_else(|| Error::Ambiguous { name: name.to_owned(), arguments: listed() })?
    };
    let implementation = implement(spelling.stem, chosen, caller).ok_or_else(no_overload)?;
    Ok(Call { params: chosen.params.clone(), result: chosen.result, implementation, leniency })
}

/// What an argument must undergo to suit a parameter, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Promotion,
    Conversion,
    Splat,
    ConvertedSplat,
    OtherPointee,
}

fn fit(argument: Type, param: Type) -> Option<Fit> {
    match (argument, param) {
        _ if argument == param => Some(Fit::Exact),
        (Type::Value(Numeric { scalar: from, lanes: 1 }), Type::Value(Numeric { scalar: to, lanes })) => {
            let promotes =
                promoted(from) == to || is_float(from) && is_float(to) && bits(to) == 2 * bits(from);
            Some(match lanes {
                1 if promotes => Fit::Promotion,
                1 => Fit::Conversion,
                _ if from == to => Fit::Splat,
                _ => Fit::ConvertedSplat,
            })
        }
        (Type::Pointer(..), Type::Pointer(_, None)) => Some(Fit::Exact),
        (Type::Pointer(..), Type::Pointer(..)) => Some(Fit::OtherPointee),
        (
            Type::Value(Numeric { scalar, lanes: 1 }),
            Type::Bool | Type::Event | Type::Sampler | Type::Pointer(_, None),
        ) => (!is_float(scalar)).then_some(Fit::Conversion),
        _ => None,
    }
}

/// An overload that can take the arguments.
struct Candidate {
    form: Form,
    bindings: Bindings,
    params: Vec<Type>,
    result: Type,
    fits: Vec<Fit>,
    /// Bit `i` is set if parameter `i` has the element `T`.
    generic_params: u32,
}

impl Candidate {
    fn beats(&self, other: &Self) -> bool {
        self.fits != other.fits && self.fits.iter().zip(&other.fits).all(|(ours, theirs)| ours <= theirs)
    }
}

fn candidates(spelling: &Spelling, arguments: &[Type]) -> Vec<Candidate> {
    let mut found = Vec::new();
    for family in table::families(spelling.stem) {
        let signature = Signature::parse(family.signature);
        if !signature.takes(arguments.len()) {
            continue;
        }
        let generic_params = (signature.params.iter().zip(0..))
            .map(|(slot, at)| {
                u32::from(slot.shape().is_some_and(|shape| shape.element == Element::Any)) << at
            })
            .sum();
        // A width that no argument has could only be reached by turning every scalar into a vector.
        let is_possible = |lanes: &&u8| match spelling.lanes {
            Some(named) => named == **lanes,
            None => {
                **lanes == 1 || arguments.iter().any(|ty| ty.numeric().is_some_and(|ty| ty.lanes == **lanes))
            }
        };
        for &lanes in family.widths.iter().filter(is_possible) {
            for &scalar in family.scalars {
                let bindings = Bindings::new(Numeric { scalar, lanes }, spelling, arguments);
                let Some((params, result)) = signature.bind(&bindings, arguments) else { continue };
                let fits = arguments.iter().zip(&params).map(|(argument, param)| fit(*argument, *param));
                let Some(fits) = fits.collect::<Option<Vec<_>>>() else { continue };
                let candidate =
                    Candidate { form: family.form, bindings, params, result, fits, generic_params };
                if candidate.fits.iter().all(|fit| *fit == Fit::Exact) {
                    return vec![candidate];
                }
                found.push(candidate);
            }
        }
    }
    found
}

/// The candidate whose `T` is nearest to the common type of the arguments that have to be `T`s.
fn by_common_type<'a>(candidates: &'a [Candidate], arguments: &[Type]) -> Option<&'a Candidate> {
    let generic = (arguments.iter().zip(0..)).filter(|(_, at)| candidates[0].generic_params >> at & 1 == 1);
    let rank = |scalar: &Scalar| (is_float(*scalar), bits(*scalar), !scalar.is_signed_int());
    let common = generic.filter_map(|(ty, _)| Some(ty.numeric()?.scalar)).max_by_key(rank)?;
    let all_alike = arguments.iter().all(|ty| ty.numeric().is_none_or(|ty| ty.scalar == common));
    let common = if all_alike { common } else { promoted(common) };
    candidates.iter().min_by_key(|candidate| {
        let scalar = candidate.bindings.scalar;
        // An integer given to a function of floats means `float`, as it did before there was `double`.
        // A float given to a function of integers means `int`, as it does in C.
        let wanted = match (is_float(scalar), is_float(common)) {
            (true, false) => Scalar::Float,
            (false, true) => Scalar::Int,
            _ => common,
        };
        let distance =
            (bits(scalar).abs_diff(bits(wanted)), scalar.is_signed_int() != wanted.is_signed_int());
        (is_float(scalar) != is_float(common), distance, candidate.fits.iter().max().copied())
    })
}

fn implement(stem: &str, chosen: &Candidate, caller: Caller) -> Option<Implementation> {
    let mut bindings = chosen.bindings;
    if chosen.form != Form::Whole {
        // Widths then share one routine.
        let vector = bindings.vector && chosen.form == Form::Masks;
        bindings = Bindings { lanes: 1, last_lanes: 1, vector, ..bindings };
    }
    let find = |name: &str| Routine::find(name, chosen.params.len(), bindings).map(Callee::Routine);
    // Options switch from `sqrt` to `__exact_sqrt` or `__relaxed_sqrt`, where the library has those.
    let variant = |prefix: &str| find(&format!("{prefix}{}", stem.trim_start_matches('_')));
    let by_option = match caller {
        Caller::User(options) if bindings.scalar == Scalar::Float => (options.exact_divide_sqrt)
            .then(|| variant("__exact_"))
            .flatten()
            .or_else(|| options.relaxed.then(|| variant("__relaxed_")).flatten()),
        // Drivers have no quick forms of these for doubles.
        Caller::User(_) => {
            stem.strip_prefix("native_").and_then(|name| find(name).or_else(|| find(&format!("__{name}"))))
        }
        _ => None,
    };
    let callee =
        by_option.or_else(|| intrinsic::op(stem, &bindings).map(Callee::Op)).or_else(|| find(stem))?;
    let per_lane = chosen.form != Form::Whole && chosen.bindings.lanes > 1;
    Some(if per_lane { Implementation::PerLane(callee) } else { Implementation::Whole(callee) })
}

/// A call of something that is in no table. The argument for the leading parameter gives `T` and `N`.
fn private_call(spelling: &Spelling, arguments: &[Type]) -> Option<Call> {
    let name = spelling.stem;
    let call = |callee, (params, result)| Call {
        params,
        result,
        implementation: Implementation::Whole(callee),
        leniency: None,
    };
    let Some((_, text)) = library::definitions(name).next() else {
        let (op, result) = intrinsic::query(name)?;
        return Some(call(Callee::Op(op), (Vec::new(), result)));
    };
    let leading = Signature::parse(text).leading().map_or(0, |(at, _)| at);
    let generic = arguments.get(leading).and_then(|argument| argument.numeric());
    let generic = generic.unwrap_or(Numeric { scalar: Scalar::Int, lanes: 1 });
    let bindings = Bindings::new(generic, spelling, arguments);
    let routine = Routine::find(name, arguments.len(), bindings)?;
    Some(call(Callee::Routine(routine), routine.signature().bind(&bindings, arguments)?))
}

fn reinterpret(name: &str, arguments: &[Type], result: Numeric) -> Result<Call, Error> {
    let name = || name.to_owned();
    let [argument] = *arguments else {
        return Err(Error::ArgumentCount { name: name(), expected: 1, given: arguments.len() });
    };
    // This can only have been a `size_t`, in code for a device with 32-bit addresses.
    let narrows = argument == Type::Value(Numeric { scalar: Scalar::ULong, lanes: 1 }) && result.bytes() == 4;
    let param = match argument {
        _ if narrows => Some(Numeric { scalar: Scalar::UInt, lanes: 1 }),
        Type::Value(numeric) => Some(numeric),
        Type::Pointer(..) => Some(Numeric { scalar: Scalar::ULong, lanes: 1 }),
        _ => None,
    };
    let param = param.filter(|param| param.bytes() == result.bytes());
    let param = param.ok_or_else(|| Error::Size { name: name(), bytes: result.bytes(), argument })?;
    Ok(Call {
        params: vec![Type::Value(param)],
        result: Type::Value(result),
        implementation: Implementation::Reinterpret,
        leniency: narrows.then_some(Leniency::NarrowedSize),
    })
}

#[cfg(test)]
mod tests {
    use clport_ir::{ImageAccess, ImageShape, Space};

    use super::*;
    use crate::signature::Slot;

    /// An argument that the slot can take, whose element and width are still to be bound.
    fn argument_for(slot: &Slot) -> Type {
        match *slot {
            Slot::Pointer(spaces, _) => Type::Pointer(spaces[0], None),
            Slot::Image(shape, access) => {
                Type::Image(shape.unwrap_or(ImageShape::D2), access.unwrap_or(ImageAccess::ReadOnly))
            }
            _ => Type::Pointer(Space::Private, None),
        }
    }

    #[test]
    fn every_overload_is_implemented_and_is_the_best_for_its_own_types() {
        for family in table::all() {
            let signature = Signature::parse(family.signature);
            let kinds: Vec<_> = signature.params.iter().map(argument_for).collect();
            for (&scalar, &lanes) in family.scalars.iter().zip(family.widths.iter().cycle()) {
                let bindings = Bindings::new(Numeric { scalar, lanes }, &Spelling::default(), &kinds);
                let (params, _) =
                    signature.bind(&Bindings { last_lanes: lanes, ..bindings }, &kinds).unwrap();
                for stem in family.names.split(' ') {
                    let name = if stem.starts_with('v') && lanes > 1 {
                        format!("{stem}{lanes}")
                    } else {
                        stem.into()
                    };
                    let call = resolve(&name, &params, Caller::Library).unwrap();
                    assert_eq!((call.params, call.leniency), (params.clone(), None), "{name}");
                }
            }
        }
    }
}
