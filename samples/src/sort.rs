//! A bitonic sort, drawn as it goes.

use anyhow::{Context, Result, ensure};
use clport::{Device, NdRange, args};

use crate::picture::ramp;
use crate::{Exhibit, Launch, Outcome, Picture, SIDE, Sample};

pub const SOURCE: &str = include_str!("../kernels/bitonic.cl");
pub(crate) const SAMPLE: Sample = Sample { name: "sort", title: "Bitonic sort", source: SOURCE, run };

/// The number of keys that a group sorts in local memory, with half as many work-items.
pub const BLOCK: u32 = 512;
const KEYS: u32 = 1 << 15;

/// The launches that sort `count` keys, a power of two: a kernel's name and its last two arguments.
pub fn passes(count: u32) -> impl Iterator<Item = (&'static str, u32, u32)> {
    let merges = (BLOCK.ilog2() + 1..=count.ilog2()).flat_map(|size| {
        let far = (BLOCK.ilog2()..size).rev().map(move |stride| ("merge_global", 1 << size, 1 << stride));
        far.chain([("merge_local", 1 << size, 1 << size)])
    });
    [("merge_local", 2, BLOCK)].into_iter().chain(merges)
}

fn run(device: &Device) -> Result<Outcome> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut values: Vec<u32> = (0..KEYS).map(|_| rng.u32(..)).collect();
    let keys = device.buffer_from(&values)?;
    let program = device.build(SOURCE, "")?;
    let range = NdRange::new(KEYS as usize / 2).local(BLOCK as usize / 2);
    let (mut stages, mut last) = (vec![values.clone()], None);
    for (name, a, b) in passes(KEYS) {
        last = Some(Launch::queue(&program.kernel(name)?, range, args![&keys, a, b])?);
        stages.push(keys.to_vec()?);
    }

    values.sort_unstable();
    ensure!(stages.last() == Some(&values), "the keys are not in the CPU's order");
    let shade = |i: usize| {
        let key = stages[i / SIDE * stages.len() / SIDE][i % SIDE * values.len() / SIDE];
        ramp(key as f32 / u32::MAX as f32)
    };
    Ok(Outcome {
        summary: format!(
            "{KEYS} keys after each of {} launches, from the top down, ending in the CPU's order.",
            stages.len() - 1
        ),
        exhibit: Exhibit::Picture(Picture::from_fn(shade), last.context("nothing was launched")?),
    })
}
