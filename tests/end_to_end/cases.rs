//! Runs the programs of `tests/cases`, which carry their inputs and results in piglit's format.
//!
//! The part of that format read here: one-dimensional launches, arguments in order, and exact results.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::route::{Launch, Route, Value};

/// The results of one launch: an argument's index, the size of its scalars, and its bytes.
type Results = Vec<(usize, usize, Vec<u8>)>;

pub fn run(path: &Path, route: Route) -> Result<()> {
    let source = std::fs::read_to_string(path)?.replace("\\\n", " ");
    let (_, header) = source.split_once("/*!").context("no header")?;
    let (header, _) = header.split_once("!*/").context("the header does not end")?;
    let (config, tests) = header.split_once("[test]").context("no [test]")?;
    let (mut launches, results): (Vec<_>, Vec<_>) =
        tests.split("[test]").map(|test| parse(config, test)).collect::<Result<_>>()?;
    route.run(path, values(config, "build_options").next().unwrap_or_default(), &mut launches)?;

    for (test, (launch, results)) in launches.iter().zip(results).enumerate() {
        ensure!(!results.is_empty(), "test {test} has no arg_out");
        for (argument, width, expected) in results {
            let pairs = launch.arguments[argument].contents().chunks(width).zip(expected.chunks(width));
            if let Some((index, (found, expected))) = pairs.enumerate().find(|(_, (a, b))| a != b) {
                bail!(
                    "test {test}, argument {argument}, scalar {index}: {found:02x?}, expected {expected:02x?}"
                );
            }
        }
    }
    Ok(())
}

fn values<'a>(section: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    section.lines().filter_map(move |line| Some(line.strip_prefix(key)?.strip_prefix(':')?.trim()))
}

fn parse<'a>(config: &'a str, test: &'a str) -> Result<(Launch<'a>, Results)> {
    let word = |key| {
        let value = values(test, key).chain(values(config, key)).next();
        value.and_then(|value| value.split_whitespace().next()).with_context(|| format!("no {key}"))
    };
    let mut arguments = Vec::new();
    for line in values(test, "arg_in") {
        let (index, _, value) = parse_argument(line)?;
        ensure!(index == arguments.len(), "arg_in {index} is out of order");
        arguments.push(value);
    }
    let results = values(test, "arg_out").map(|line| {
        parse_argument(line).map(|(index, width, value)| (index, width, value.contents().to_vec()))
    });
    let (global, local) = (word("global_size")?.parse()?, word("local_size")?.parse()?);
    Ok((Launch { kernel: word("kernel_name")?, global, local, arguments }, results.collect::<Result<_>>()?))
}

/// Reads `INDEX TYPE VALUES` or `INDEX buffer TYPE[COUNT] (NULL | [repeat] VALUES)`.
fn parse_argument(line: &str) -> Result<(usize, usize, Value)> {
    let words: Vec<_> = line.split([' ', '[', ']']).filter(|word| !word.is_empty()).collect();
    let (index, ty, count, scalars) = match &words[..] {
        [index, "buffer", _, _, "NULL"] => return Ok((index.parse()?, 0, Value::Null)),
        [index, "buffer", ty, count, "repeat", scalars @ ..] | [index, "buffer", ty, count, scalars @ ..] => {
            (index, ty, Some(count.parse::<usize>()?), scalars)
        }
        [index, ty, scalars @ ..] => (index, ty, None, scalars),
        _ => bail!("cannot read the argument {line}"),
    };
    let scalar = ty.trim_end_matches(|c: char| c.is_ascii_digit());
    let lanes: usize = ty[scalar.len()..].parse().unwrap_or(1);
    let scalars = scalars.iter().map(|text| parse_scalar(scalar, text)).collect::<Result<Vec<_>>>()?;
    let width = scalars.first().context("an argument has no values")?.len();

    let mut scalars = scalars.iter().cycle();
    let mut bytes = Vec::new();
    for _ in 0..count.unwrap_or(1) {
        bytes.extend(scalars.by_ref().take(lanes).flatten());
        bytes.resize(bytes.len() + (lanes.next_power_of_two() - lanes) * width, 0);
    }
    Ok((index.parse()?, width, if count.is_some() { Value::Buffer(bytes) } else { Value::Bytes(bytes) }))
}

fn parse_scalar(ty: &str, text: &str) -> Result<Vec<u8>> {
    let width = match ty.trim_start_matches('u') {
        "float" => return Ok(text.parse::<f32>()?.to_le_bytes().into()),
        "double" => return Ok(text.parse::<f64>()?.to_le_bytes().into()),
        "char" => 1,
        "short" => 2,
        "int" => 4,
        "long" => 8,
        _ => bail!("unknown type {ty}"),
    };
    let value = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16))?;
    Ok(value.to_le_bytes()[..width].into())
}
