//! A bounding volume hierarchy over triangles, halved at the median of their longest side.

use std::ops::Range;

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_128;

use super::Triangle;

/// With more, a query tests triangles that a box would have spared it. With fewer, it mostly tests boxes.
const LEAF_TRIANGLES: usize = 4;

pub(crate) struct Tree {
    pub triangles: Vec<Triangle>,
    /// Each before its two halves.
    pub nodes: Vec<Node>,
    pub hash: u128,
}

pub(crate) struct Node {
    pub bounds: [Vec3; 2],
    pub triangles: Range<usize>,
    /// The first node that is not within it.
    pub next: usize,
}

impl Tree {
    pub(super) fn new(triangles: Vec<Triangle>) -> Self {
        let hash = xxh3_128(bytemuck::cast_slice(&triangles));
        let mut tree = Self { triangles, nodes: Vec::new(), hash };
        tree.grow(0..tree.triangles.len());
        tree
    }

    fn grow(&mut self, range: Range<usize>) {
        let (own, at) = (&mut self.triangles[range.clone()], self.nodes.len());
        let bounds @ [low, high] = own
            .iter()
            .flatten()
            .fold([Vec3::MAX, Vec3::MIN], |[low, high], &corner| [low.min(corner), high.max(corner)]);
        self.nodes.push(Node { bounds, triangles: range.clone(), next: 0 });
        if own.len() > LEAF_TRIANGLES {
            let (axis, half) = ((high - low).max_position(), own.len() / 2);
            let along = |corners: &Triangle| corners.iter().map(|corner| corner[axis]).sum::<f32>();
            own.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
            self.grow(range.start..range.start + half);
            self.grow(range.start + half..range.end);
        }
        self.nodes[at].next = self.nodes.len();
    }
}
