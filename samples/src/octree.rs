//! A threaded octree over points in the unit cube, which a kernel can walk without a stack.

use std::array;

use clport::{Arg, Device, args};

/// Cells this small are not split, so that points in one place end the recursion.
const SMALLEST_HALF_EDGE: f32 = 1.0 / 65536.0;

/// The first nodes are the points, reordered so that near ones are close in memory. The rest are cells.
pub struct Octree {
    /// A point's position and mass, or a cell's centre and half its edge.
    pub nodes: Vec<[f32; 4]>,
    /// The node that follows everything in this one, or -1.
    pub next: Vec<i32>,
    /// The first node in a cell.
    pub more: Vec<i32>,
    pub root: i32,
}

impl Octree {
    pub fn new(points: Vec<[f32; 4]>) -> Self {
        let count = points.len();
        let mut tree = Self { nodes: points, next: vec![-1; count], more: vec![-1; count], root: -1 };
        tree.root = tree.add(0..count, [0.5; 4], -1);
        tree
    }

    /// `nodes`, `next` and `more` as a kernel's arguments.
    pub(crate) fn upload(&self, device: &Device) -> clport::Result<[Arg; 3]> {
        Ok(args![
            &device.buffer_from(&self.nodes)?,
            &device.buffer_from(&self.next)?,
            &device.buffer_from(&self.more)?
        ])
    }

    /// The nodes directly in a cell, all of which come before it.
    pub(crate) fn children(&self, cell: usize) -> impl Iterator<Item = usize> {
        let siblings =
            std::iter::successors(Some(self.more[cell]), |&node| self.next.get(node as usize).copied());
        siblings.take_while(move |&node| node != self.next[cell]).map(|node| node as usize)
    }

    /// Makes the node for `points`, which lie in `cell` and are followed by the node `after`.
    fn add(&mut self, points: std::ops::Range<usize>, cell: [f32; 4], after: i32) -> i32 {
        if points.len() <= 1 || cell[3] <= SMALLEST_HALF_EDGE {
            return points.rev().fold(after, |next, point| {
                self.next[point] = next;
                point as i32
            });
        }
        let octant = |point: &[f32; 4]| (0..3).map(|i| usize::from(point[i] >= cell[i]) << i).sum::<usize>();
        self.nodes[points.clone()].sort_unstable_by_key(octant);

        let (mut first, mut end) = (after, points.end);
        for index in (0..8).rev() {
            let start = points.start + self.nodes[points.start..end].partition_point(|p| octant(p) < index);
            let half = cell[3] / 2.0;
            let child = array::from_fn(|i| if index >> i & 1 == 1 { cell[i] + half } else { cell[i] - half });
            first = self.add(start..end, child, first);
            end = start;
        }
        self.nodes.push(cell);
        self.next.push(after);
        self.more.push(first);
        self.nodes.len() as i32 - 1
    }
}
