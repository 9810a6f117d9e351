//! Takes apart the names that carry a type, a width, a rounding mode or an operation, such as `convert_int4_sat_rte`.

use clport_ir::{Numeric, Scalar};

use crate::types::is_float;

/// The library's `ROUNDING` is the position of the suffix here.
pub(crate) const ROUNDINGS: [&str; 4] = ["_rte", "_rtz", "_rtp", "_rtn"];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spelling<'a> {
    /// The name of the family in the table.
    pub stem: &'a str,
    pub scalar: Option<Scalar>,
    pub lanes: Option<u8>,
    pub saturate: bool,
    pub rounding: u8,
    pub operation: &'static str,
}

impl<'a> Spelling<'a> {
    pub fn of(name: &'a str) -> Self {
        Self::conversion(name)
            .or_else(|| Self::load_or_store(name))
            .or_else(|| crate::image::spelling(name))
            .unwrap_or_else(|| Self::operation(name))
    }

    /// For `sub_group_reduce_add`, `atomic_fetch_min_explicit` and their kin, and for any plain name.
    fn operation(mut name: &'a str) -> Self {
        if name.starts_with("atomic_") {
            for suffix in ["_explicit", "_strong", "_weak"] {
                name = name.strip_suffix(suffix).unwrap_or(name);
            }
        }
        let (stem, last) = name.rsplit_once('_').unwrap_or_default();
        let operations: &[&str] = match stem.rsplit('_').next() {
            Some("fetch") => &["add", "min", "max", "sub", "and", "or", "xor"],
            Some("reduce" | "inclusive" | "exclusive") => &["add", "min", "max"],
            _ => &[],
        };
        match operations.iter().find(|operation| **operation == last) {
            Some(operation) => Self { stem, operation, ..Self::default() },
            None => Self { stem: name, operation: "add", ..Self::default() },
        }
    }

    fn conversion(name: &'a str) -> Option<Self> {
        let (rest, rounding) = split_rounding(name.strip_prefix("convert_")?);
        let unsaturated = rest.strip_suffix("_sat");
        let Numeric { scalar, lanes } = numeric(unsaturated.unwrap_or(rest))?;
        let saturate = unsaturated.is_some();
        let (stem, default_rounding) = if is_float(scalar) { ("__to_float", 0) } else { ("__to_integer", 1) };
        let rounding = rounding.unwrap_or(default_rounding);
        // Drivers do not all narrow to half as a cast should.
        let is_cast = !saturate && rounding == default_rounding && scalar != Scalar::Half;
        let stem = if is_cast { "__cast" } else { stem };
        let valid = !(saturate && is_float(scalar));
        valid.then_some(Self {
            stem,
            scalar: Some(scalar),
            lanes: Some(lanes),
            saturate,
            rounding,
            operation: "",
        })
    }

    fn load_or_store(name: &'a str) -> Option<Self> {
        let (rest, rounding) = split_rounding(name);
        let (stem, lanes) = split_lanes(rest)?;
        let valid = match stem {
            "vload" | "vstore" | "vload_half" | "vloada_half" => rounding.is_none(),
            "vstore_half" | "vstorea_half" => true,
            _ => false,
        };
        valid.then_some(Self { stem, lanes: Some(lanes), rounding: rounding.unwrap_or(0), ..Self::default() })
    }
}

/// The type that an `as_` builtin gives.
pub(crate) fn reinterpretation(name: &str) -> Option<Numeric> {
    numeric(name.strip_prefix("as_")?)
}

pub(crate) fn scalar(name: &str) -> Option<Scalar> {
    match name {
        "size_t" | "uintptr_t" => Some(Scalar::ULong),
        "ptrdiff_t" | "intptr_t" => Some(Scalar::Long),
        _ => name.parse().ok(),
    }
}

fn numeric(name: &str) -> Option<Numeric> {
    let (element, lanes) = split_lanes(name)?;
    Some(Numeric { scalar: scalar(element)?, lanes })
}

/// `None` if the name ends in a number that is no vector's width.
pub(crate) fn split_lanes(name: &str) -> Option<(&str, u8)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    match &name[stem.len()..] {
        "" => Some((stem, 1)),
        digits @ ("2" | "3" | "4" | "8" | "16") => Some((stem, digits.parse().ok()?)),
        _ => None,
    }
}

fn split_rounding(name: &str) -> (&str, Option<u8>) {
    (0..)
        .zip(ROUNDINGS)
        .find_map(|(mode, suffix)| Some((name.strip_suffix(suffix)?, Some(mode))))
        .unwrap_or((name, None))
}
