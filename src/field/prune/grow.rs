//! Decides which cells are split, and grows the tree in parallel.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;
use rayon::prelude::*;

use super::sieve::{RADIUS, Sieve};
use super::{Cube, LEAF, List};
use crate::digest::Digest;

/// The side of a top cell, in voxels, rounded down to a power of two.
const TOP_VOXELS: f32 = 16.0;
/// A cell is split while its list's length times its side in voxels is above this.
const WORTH_SPLITTING: f32 = 200.0;
/// Far from the surface, a list is split if its length is within these and words are not short.
const CROWDED: Range<usize> = 41..2048;

/// A cube's part of the tree. One bake shares with the next all those whose spheres are the same.
#[derive(Default)]
pub(super) struct Node {
    pub contents: Contents,
    /// The words that count against the budget.
    cost: usize,
    /// What it was grown from: its spheres, and a twig's nearest distance. Only with a memo, and if it is whole.
    key: Option<(Digest, Option<f32>)>,
}

#[derive(Default)]
pub(super) enum Contents {
    /// Outside the lattice, where only a query can fall.
    #[default]
    Unsampled,
    Branch(Vec<Arc<Node>>),
    Twig(Twig),
}

/// A subtree with addresses of its own. The first node is its root.
#[derive(Default)]
pub(super) struct Twig {
    pub nodes: Vec<u32>,
    pub lists: Vec<u32>,
}

impl Node {
    fn child(&self, octant: usize) -> Option<&Arc<Self>> {
        if let Contents::Branch(children) = &self.contents { children.get(octant) } else { None }
    }
}

impl Twig {
    pub fn words(&self) -> usize {
        self.nodes.len() + self.lists.len()
    }

    /// One of its nodes, once they start at `first` and the lists follow them.
    pub fn moved(&self, node: u32, first: usize) -> u32 {
        node + (first + if node < LEAF { 0 } else { self.nodes.len() }) as u32
    }
}

pub(super) struct Grower<'a> {
    list: &'a List<'a>,
    /// Cells are made as if for voxels this many times as large.
    coarseness: f32,
    words: AtomicUsize,
}

/// A cube with its spheres.
struct Cell {
    cube: Cube,
    members: Vec<u32>,
    /// The distance from the centre to the nearest of them, with the list's sign.
    nearest: f32,
}

impl<'a> Grower<'a> {
    pub fn new(list: &'a List<'a>, coarseness: f32) -> Self {
        Self { list, coarseness, words: AtomicUsize::new(0) }
    }

    /// None if it overruns the budget.
    pub fn tree(&self, everything: &[u32]) -> Option<Arc<Node>> {
        let List { spheres, first_row, blend, sign, domain, memo, .. } = *self.list;
        let rules =
            Digest::of((first_row, spheres.len(), blend, sign, self.voxel(), self.coarseness, domain.min, domain.max));
        let tree = self.branch(self.root(), everything, memo.and_then(|memo| memo.recall(&rules)));
        // Even one that overruns is kept, so that the next bake finds that out quickly.
        memo.inspect(|memo| memo.keep(rules, &tree));
        self.fits().then_some(tree)
    }

    fn fits(&self) -> bool {
        self.words.load(Ordering::Relaxed) <= self.list.budget
    }

    fn spend(&self, words: usize) {
        self.words.fetch_add(words, Ordering::Relaxed);
    }

    /// `earlier` is what the last bake had in the same cube.
    fn reuse_or_grow(
        &self,
        members: &[u32],
        nearest: Option<f32>,
        earlier: Option<&Arc<Node>>,
        grow: impl FnOnce() -> Node,
    ) -> Arc<Node> {
        if !self.fits() {
            return earlier.cloned().unwrap_or_default();
        }
        let words = |&member: &u32| {
            let [x, y, z, radius] = self.list.spheres[member as usize].map(f32::to_bits);
            [member, x, y, z, radius]
        };
        let key = self.list.memo.map(|_| (Digest::of_values(&Vec::from_iter(members.iter().map(words))), nearest));
        if let Some(earlier) = earlier.filter(|earlier| earlier.key == key) {
            self.spend(earlier.cost);
            return Arc::clone(earlier);
        }
        let node = grow();
        Arc::new(Node { key: key.filter(|_| self.fits()), ..node })
    }

    /// For a cube larger than a top cell.
    fn branch(&self, cube: Cube, candidates: &[u32], earlier: Option<&Arc<Node>>) -> Arc<Node> {
        self.reuse_or_grow(candidates, None, earlier, || {
            let children = self.children(cube, candidates, earlier);
            Node {
                cost: children.iter().map(|child| child.cost).sum(),
                contents: Contents::Branch(children),
                key: None,
            }
        })
    }

    fn children(&self, cube: Cube, candidates: &[u32], earlier: Option<&Arc<Node>>) -> Vec<Arc<Node>> {
        let is_sampled = |octant| cube.eighth(octant).meets(self.list.domain);
        // Pruning these in full would let spheres from all over a large cube decide what its parts keep.
        let is_open = |nearest: f32| {
            cube.side / 2.0 > TOP_VOXELS * self.voxel() && nearest.abs() < cube.side / 2.0 + self.list.blend
        };
        let eighths = Sieve::default()
            .sift(self.list, cube, candidates, |octant, nearest| !is_sampled(octant) || is_open(nearest));
        let child = |octant: usize| {
            if !is_sampled(octant) {
                return Arc::default();
            }
            let (cube, members, nearest) =
                (cube.eighth(octant), eighths.members(octant, candidates), eighths.nearest[octant]);
            let earlier = earlier.and_then(|earlier| earlier.child(octant));
            if is_open(nearest) {
                return self.branch(cube, &members, earlier);
            }
            let cell = Cell { cube, members, nearest };
            self.reuse_or_grow(&cell.members, Some(nearest), earlier, || self.twig(&cell))
        };
        (0..8).into_par_iter().map(child).collect()
    }

    fn twig(&self, cell: &Cell) -> Node {
        let mut twig = Twig { nodes: vec![0], ..Twig::default() };
        self.fill(&mut twig, 0, cell, &mut Sieve::default());
        // Coarser cells would not shorten a list that lies far from the surface and is not split.
        let is_far = cell.cube.side > TOP_VOXELS * self.voxel() && twig.nodes.len() == 1;
        let cost = twig.nodes.len() + if is_far { 0 } else { twig.lists.len() };
        self.spend(cost);
        Node { contents: Contents::Twig(twig), cost, key: None }
    }

    fn fill(&self, twig: &mut Twig, slot: usize, cell: &Cell, sieve: &mut Sieve) {
        if !self.splits(cell) {
            let floor = cell.nearest - RADIUS * cell.cube.side;
            twig.nodes[slot] = LEAF | self.list.append_list(floor, &cell.members, &mut twig.lists);
            return;
        }
        let first = twig.nodes.len();
        twig.nodes[slot] = first as u32;
        twig.nodes.resize(first + 8, 0);
        let eighths = sieve.sift(self.list, cell.cube, &cell.members, |_, _| false);
        for (octant, nearest) in eighths.nearest.into_iter().enumerate() {
            let members = eighths.members(octant, &cell.members);
            self.fill(twig, first + octant, &Cell { cube: cell.cube.eighth(octant), members, nearest }, sieve);
        }
    }

    fn splits(&self, &Cell { cube, ref members, nearest }: &Cell) -> bool {
        let (length, voxels, height) = (members.len(), cube.side / self.voxel(), nearest * self.list.sign);
        // Splitting mostly pays where samples are dense: at the surface.
        let is_near = -cube.side < height && height < RADIUS * cube.side + self.list.blend / 2.0;
        let is_crowded = self.coarseness == 1.0 && CROWDED.contains(&length) && cube.side > height.abs() / 4.0;
        length > 4
            && voxels > 2.0
            && length as f32 * voxels > WORTH_SPLITTING
            && (is_near || is_crowded)
            && cube.meets(self.list.domain)
    }

    pub fn voxel(&self) -> f32 {
        self.list.voxel() * self.coarseness
    }

    /// A cube around the whole domain, whose eighths are cells and no smaller than top cells' parents.
    pub fn root(&self) -> Cube {
        let domain = self.list.domain;
        let longest = ((domain.max - domain.min).max_element() as f32).max(2.0 * TOP_VOXELS * self.voxel());
        let half = 2.0 * super::power_of_two_below(longest.min(1e30));
        let corner: Vec3 = ((domain.min / f64::from(half)).floor() * f64::from(half)).as_vec3();
        Cube { corner, side: 2.0 * half }
    }
}
