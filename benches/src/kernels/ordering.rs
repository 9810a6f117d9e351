//! Scans, sorts, histograms and searches.

use anyhow::Result;
use clport_host::Local;
use clport_samples::sort;
use rayon::slice::ParallelSliceMut;

use crate::expected::Expected;
use crate::{Bench, Timing, data};

pub fn scan(bench: &Bench) -> Result<Timing> {
    let group = bench.size(256, 16);
    // Three levels: each has one value for every block of the level before.
    let block = 4 * group;
    let counts = [bench.size(8, 4) * block * block, bench.size(8, 4) * block, bench.size(8, 4)];
    let values = data::words(1, counts[0]);
    let device = &bench.device;
    let totals =
        [device.upload(&values)?, device.buffer(counts[1])?, device.buffer(counts[2])?, device.buffer(1)?];
    let sums = [device.buffer(counts[0])?, device.buffer(counts[1])?, device.buffer(counts[2])?];
    let program = bench.build(source!("scan"), "")?;
    let (scan_blocks, add_offsets) =
        (program.kernel("scan_blocks", &[])?, program.kernel("add_offsets", &[])?);

    let mut prefixes = values;
    prefixes.iter_mut().fold(0_u32, |sum, value| sum.wrapping_add(std::mem::replace(value, sum)));
    bench.measure(&[&Expected::sampled(&sums[0], |i| prefixes[i])], || {
        for level in 0..3 {
            scan_blocks
                .set_from(0, &[&totals[level], &sums[level], &totals[level + 1], &Local(2 * group * 4)])?;
            scan_blocks.launch([counts[level] / 4], [group.min(counts[level] / 4)])?;
        }
        [1, 0].into_iter().try_for_each(|level| {
            add_offsets.set_from(0, &[&sums[level], &sums[level + 1]])?;
            add_offsets.launch([counts[level] / 4], [group])
        })
    })
}

pub fn bitonic_sort(bench: &Bench) -> Result<Timing> {
    let count: u32 = bench.size(1 << 22, 1 << 11);
    let mut values = data::words(1, count as usize);
    let (unsorted, keys) = (bench.device.upload(&values)?, bench.device.buffer(values.len())?);
    let program = bench.build(sort::SOURCE, "")?;
    let (global, local) =
        (program.kernel("merge_global", &[&keys])?, program.kernel("merge_local", &[&keys])?);

    values.par_sort_unstable();
    bench.measure(&[&Expected::sampled(&keys, |i| values[i])], || {
        keys.copy_from(&unsorted)?;
        sort::passes(count).try_for_each(|(name, a, b)| {
            let kernel = if name == "merge_local" { &local } else { &global };
            kernel.set_from(1, &[&a, &b])?;
            kernel.launch([count as usize / 2], [sort::BLOCK as usize / 2])
        })
    })
}

pub fn histogram(bench: &Bench) -> Result<Timing> {
    let (count, groups) = bench.size((1 << 23, 512), (5000, 4));
    let words = data::words(1, count);
    let (input, bins) = (bench.device.upload(&words)?, bench.device.buffer(256)?);
    let kernel =
        bench.build(source!("histogram"), "")?.kernel("histogram", &[&input, &(count as u32), &bins])?;
    let mut counts = [0_u32; 256];
    words.iter().flat_map(|word| word.to_le_bytes()).for_each(|byte| counts[usize::from(byte)] += 1);
    bench.measure(&[&Expected::all(&bins, counts)], || {
        bins.fill_bytes(0)?;
        kernel.launch([groups * 192], [192])
    })
}

pub fn binary_search(bench: &Bench) -> Result<Timing> {
    let (count, key_count) = bench.size((1_000_000, 1 << 22), (1000, 1024));
    let (mut sorted, keys) = (data::words(1, count), data::words(2, key_count));
    sorted.par_sort_unstable();
    let device = &bench.device;
    let (table, queries, out) = (device.upload(&sorted)?, device.upload(&keys)?, device.buffer(key_count)?);
    let kernel = bench
        .build(source!("search"), "")?
        .kernel("lower_bound", &[&table, &(count as i32), &queries, &out])?;
    let expected = Expected::sampled(&out, |i| sorted.partition_point(|&value| value < keys[i]) as i32);
    bench.measure(&[&expected], || kernel.launch([key_count], [256]))
}

pub fn kmeans(bench: &Bench) -> Result<Timing> {
    let (points, clusters, dimensions) = bench.size((500_000, 24, 34), (1000, 5, 7));
    // Small whole numbers, so that distances are exact.
    let whole = |seed, count| data::random(seed, count, |rng| f32::from(rng.u8(..)));
    let (features, centres) = (whole(1, dimensions * points), whole(2, clusters * dimensions));
    let device = &bench.device;
    let (input, means, out) = (device.upload(&features)?, device.upload(&centres)?, device.buffer(points)?);
    let sizes = [points, clusters, dimensions].map(|size| size as i32);
    let kernel = bench
        .build(source!("kmeans"), "")?
        .kernel("assign", &[&input, &means, &out, &sizes[0], &sizes[1], &sizes[2]])?;
    let expected = Expected::sampled(&out, |point| {
        let distance = |centre: &[f32]| -> f32 {
            features[point..].iter().step_by(points).zip(centre).map(|(a, b)| (a - b) * (a - b)).sum()
        };
        let distances = centres.chunks(dimensions).map(|centre| distance(centre) as u32);
        distances.zip(0..).min().map_or(0, |(_, cluster)| cluster)
    });
    bench.measure(&[&expected], || kernel.launch([points.next_multiple_of(256)], [256]))
}
