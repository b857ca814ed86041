//! A bounding volume hierarchy over triangles, which finds the nearest to a point and the pairs that cross.
//!
//! It is cut along a Morton curve, as in Lauterbach et al., "Fast BVH Construction on GPUs" (2009).

use std::ops::Range;

use glam::{UVec3, Vec3A};
use rayon::slice::ParallelSliceMut;

use super::overhangs::Overhangs;
use crate::mesh::crossing::Boxed;
use crate::mesh::editor::Editor;
use crate::mesh::geometry::{Bounds, triangle_distance_squared};
use crate::parallel;

const LEAF: usize = 6;
/// Two threads share the pairs of more faces than this. With fewer, waking one takes longer than the tests.
const SHARED: u32 = 256;

struct Node {
    bounds: Bounds,
    /// Of `Tree::faces`.
    first: u32,
    count: u32,
    /// The first child follows its parent. Zero for a leaf.
    second: u32,
    /// False if none of its faces can cross any that there is so far.
    may_cross: bool,
}

/// The nearest triangle so far.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub face: u32,
    pub distance: f32,
}

impl Nearest {
    pub const NONE: Self = Self { face: u32::MAX, distance: f32::INFINITY };
}

/// Its faces may since have been removed.
pub(super) struct Tree {
    nodes: Vec<Node>,
    faces: Vec<u32>,
    boxed: Vec<Boxed>,
}

/// With two zeros between its ten bits.
fn spread(bits: UVec3) -> UVec3 {
    [(16_u32, 0x0300_00ff_u32), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)]
        .into_iter()
        .fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

impl Tree {
    pub fn new(editor: &Editor, faces: &[u32], overhangs: &Overhangs) -> Self {
        let bounds = parallel::map(faces, |&face| Bounds::of(editor.corners(face)));
        let Bounds([low, high]) = bounds.iter().copied().fold(Bounds::EMPTY, Bounds::with);
        let scale = 1023.0 / (high - low).max_element();
        let code = |Bounds([min, max]): &Bounds| {
            spread(((min.midpoint(*max) - low) * scale).as_uvec3()).dot(UVec3::new(2, 1, 4))
        };
        let mut order =
            Vec::from_iter(bounds.iter().zip(0_u64..).map(|(bounds, at)| u64::from(code(bounds)) << 32 | at));
        order.par_sort_unstable();
        let faces = Vec::from_iter(order.iter().map(|&key| faces[key as u32 as usize]));
        let boxed = parallel::map(&faces, |&face| Boxed::new(editor, editor.triangle(face)));
        let mut tree = Self { nodes: Vec::with_capacity(order.len() / 2), faces, boxed };
        tree.build(&order, 0);
        tree.mark(0, overhangs);
        tree
    }

    fn build(&mut self, keys: &[u64], first: usize) -> Bounds {
        let index = self.nodes.len();
        self.nodes.push(Node {
            bounds: Bounds::EMPTY,
            first: first as u32,
            count: keys.len() as u32,
            second: 0,
            may_cross: false,
        });
        let bounds = if keys.len() <= LEAF {
            self.boxed[first..][..keys.len()].iter().map(|it| it.bounds).fold(Bounds::EMPTY, Bounds::with)
        } else {
            let bit = 1 << (keys[0] ^ keys[keys.len() - 1]).ilog2();
            let (low, high) = keys.split_at(keys.partition_point(|key| key & bit == 0));
            let bounds = self.build(low, first);
            self.nodes[index].second = self.nodes.len() as u32;
            bounds.with(self.build(high, first + low.len()))
        };
        self.nodes[index].bounds = bounds;
        bounds
    }

    fn mark(&mut self, node: usize, overhangs: &Overhangs) {
        if self.nodes[node].count > 0 && overhangs.meet(self.nodes[node].bounds) {
            self.nodes[node].may_cross = true;
            self.children(node).into_iter().flatten().for_each(|child| self.mark(child, overhangs));
        }
    }

    fn members(&self, node: usize) -> Range<usize> {
        let Node { first, count, .. } = self.nodes[node];
        first as usize..(first + count) as usize
    }

    fn children(&self, node: usize) -> Option<[usize; 2]> {
        (self.nodes[node].second != 0).then(|| [node + 1, self.nodes[node].second as usize])
    }

    /// Improves on `nearest`, among the faces that are alive.
    pub fn search(&self, editor: &Editor, point: Vec3A, node: usize, nearest: &mut Nearest) {
        let Some(children) = self.children(node) else {
            for at in self.members(node) {
                if self.boxed[at].bounds.distance_squared(point) < nearest.distance * nearest.distance
                    && editor.is_alive(self.faces[at])
                {
                    let distance = triangle_distance_squared(point.into(), editor.corners(self.faces[at])).sqrt();
                    *nearest =
                        if distance < nearest.distance { Nearest { face: self.faces[at], distance } } else { *nearest };
                }
            }
            return;
        };
        let [a, b] = children.map(|child| (self.nodes[child].bounds.distance_squared(point), child));
        for (square, child) in if b.0 < a.0 { [b, a] } else { [a, b] } {
            if square < nearest.distance * nearest.distance {
                self.search(editor, point, child, nearest);
            }
        }
    }

    /// Lists the pairs of faces under a node that cross.
    pub fn crossings_within(&self, editor: &Editor, node: usize, found: &mut Vec<[u32; 2]>) {
        if !self.nodes[node].may_cross {
            return;
        } else if let Some(children) = self.children(node) {
            let halves = children.map(|child| move |found: &mut _| self.crossings_within(editor, child, found));
            parallel::both(self.nodes[node].count > SHARED, found, halves);
            return self.crossings_between(editor, self, children, found);
        }
        let members = self.members(node);
        members.clone().for_each(|at| self.crossings_of(editor, at, self, at + 1..members.end, found));
    }

    /// The same, for one face under our node and one that is alive under the other tree's.
    pub fn crossings_between(
        &self,
        editor: &Editor,
        other: &Self,
        [ours, theirs]: [usize; 2],
        found: &mut Vec<[u32; 2]>,
    ) {
        let (a, b) = (&self.nodes[ours], &other.nodes[theirs]);
        if !a.may_cross || !a.bounds.meets(&b.bounds) {
            return;
        }
        let halves = match (self.children(ours).filter(|_| a.count >= b.count), other.children(theirs)) {
            (Some([first, second]), _) => [[first, theirs], [second, theirs]],
            (None, Some([first, second])) => [[ours, first], [ours, second]],
            (None, None) => {
                let met = self.members(ours).filter(|&at| self.boxed[at].bounds.meets(&b.bounds));
                return met.for_each(|at| self.crossings_of(editor, at, other, other.members(theirs), found));
            }
        };
        let halves = halves.map(|nodes| move |found: &mut _| self.crossings_between(editor, other, nodes, found));
        parallel::both(a.count.min(b.count) > SHARED, found, halves);
    }

    /// A face that has been brought back is in an older tree too.
    #[inline]
    fn crossings_of(&self, editor: &Editor, at: usize, other: &Self, members: Range<usize>, found: &mut Vec<[u32; 2]>) {
        let (face, boxed) = (self.faces[at], &self.boxed[at]);
        for (&theirs, it) in other.faces[members.clone()].iter().zip(&other.boxed[members]) {
            if boxed.bounds.meets(&it.bounds) && theirs != face && editor.is_alive(theirs) && boxed.crosses(it) {
                found.push([face, theirs]);
            }
        }
    }
}
