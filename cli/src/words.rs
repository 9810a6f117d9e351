//! The words that several commands take: sizes, named numbers and the choice of a kernel.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};

/// Whole numbers, separated by `x` or by commas.
#[derive(Clone)]
pub struct Sizes(pub Vec<usize>);

impl FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sizes = text.split(['x', ',']).map(|size| size.trim().parse()).collect::<Result<_, _>>();
        sizes.map(Self).ok().with_context(|| format!("'{text}' is not a size such as 1024 or 64x64"))
    }
}

/// Three sides, of which those that are not given are 1.
pub fn group_size<T: TryFrom<usize>>(text: &str) -> Result<[T; 3]> {
    let Sizes(mut sides) = text.parse()?;
    ensure!(sides.len() <= 3, "a group has at most 3 dimensions");
    sides.resize(3, 1);
    let sides: Vec<_> = sides.into_iter().filter_map(|side| side.try_into().ok()).collect();
    sides.try_into().ok().context("no group is that large")
}

pub fn named_number<T: FromStr>(text: &str) -> Result<(String, T)> {
    let (name, number) = text.split_once('=').context("name the argument too, as NAME=NUMBER")?;
    let parsed = number.parse().ok().with_context(|| format!("'{number}' is not a whole number in range"))?;
    Ok((name.to_owned(), parsed))
}

/// The place among `names` of the kernel that `--kernel` names, or of the only one in `file`.
pub fn chosen_kernel(wanted: Option<&str>, names: &[&str], file: &Path) -> Result<usize> {
    let all = names.join(", ");
    match (wanted, names) {
        (_, []) => bail!("{} has no kernel", file.display()),
        (Some(wanted), _) => {
            let found = names.iter().position(|&name| name == wanted);
            found.with_context(|| format!("there is no kernel '{wanted}'; the kernels are: {all}"))
        }
        (None, [_]) => Ok(0),
        (None, _) => bail!("choose a kernel with --kernel: {all}"),
    }
}
