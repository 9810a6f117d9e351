//! Graph algorithms, which take many launches.

use std::collections::VecDeque;

use anyhow::Result;

use crate::expected::Expected;
use crate::{Bench, Timing, data};

/// The host reads a flag after each level to learn whether to go on.
pub fn bfs(bench: &Bench) -> Result<Timing> {
    const MOST_EDGES: usize = 8;
    let count = bench.size(500_000, 1000);
    let edges = data::random(1, count * MOST_EDGES, |rng| rng.i32(0..count as i32));
    let nodes: Vec<_> =
        (0..count).map(|node| [node * MOST_EDGES, MOST_EDGES - node % 5].map(|n| n as i32)).collect();
    let device = &bench.device;
    let (graph, targets, cost) = (device.upload(&nodes)?, device.upload(&edges)?, device.buffer(count)?);
    let (frontier, reached, visited) =
        (device.buffer::<u8>(count)?, device.buffer(count)?, device.buffer(count)?);
    let go_on = device.buffer::<u8>(1)?;
    let program = bench.build(source!("bfs"), "")?;
    let begin = program.kernel("begin", &[&frontier, &visited, &cost, &0])?;
    let expand = program
        .kernel("expand", &[&graph, &targets, &frontier, &reached, &visited, &cost, &(count as i32)])?;
    let advance = program.kernel("advance", &[&frontier, &reached, &visited, &go_on, &(count as i32)])?;

    let mut costs = vec![-1_i32; count];
    let mut queue = VecDeque::from([0]);
    costs[0] = 0;
    while let Some(node) = queue.pop_front() {
        let [first, length] = nodes[node].map(|n| n as usize);
        for other in edges[first..first + length].iter().map(|&other| other as usize) {
            if costs[other] < 0 {
                costs[other] = costs[node] + 1;
                queue.push_back(other);
            }
        }
    }
    bench.measure(&[&Expected::all(&cost, costs)], || {
        cost.fill_bytes(0xff)?;
        [&frontier, &reached, &visited].into_iter().try_for_each(|mask| mask.fill_bytes(0))?;
        begin.launch([1], None)?;
        loop {
            go_on.write(&[0])?;
            expand.launch([count.next_multiple_of(256)], [256])?;
            advance.launch([count.next_multiple_of(256)], [256])?;
            if go_on.read()? == [0] {
                return Ok(());
            }
        }
    })
}

pub fn floyd_warshall(bench: &Bench) -> Result<Timing> {
    let n = bench.size(512, 32);
    let mut distances = data::random(1, n * n, |rng| rng.u32(1..1000));
    distances.iter_mut().step_by(n + 1).for_each(|to_itself| *to_itself = 0);
    let (lengths, work) = (bench.device.upload(&distances)?, bench.device.buffer(n * n)?);
    let kernel = bench.build(source!("floyd_warshall"), "")?.kernel("relax", &[&work, &(n as u32)])?;

    for k in 0..n {
        let from_k = distances[k * n..][..n].to_vec();
        for row in distances.chunks_mut(n) {
            let to_k = row[k];
            row.iter_mut().zip(&from_k).for_each(|(direct, rest)| *direct = (to_k + rest).min(*direct));
        }
    }
    bench.measure(&[&Expected::all(&work, distances)], || {
        work.copy_from(&lengths)?;
        (0..n as u32).try_for_each(|k| {
            kernel.set_from(2, &[&k])?;
            kernel.launch([n, n], [16, 16])
        })
    })
}
