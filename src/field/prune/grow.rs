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
/// The side of the cubes that a memo keeps, in top cells.
const REMEMBERED_SIDE: f32 = 4.0;
/// A cell is split while its list's length times its side in voxels is above this.
const WORTH_SPLITTING: f32 = 200.0;
/// Far from the surface, a list is split if its length is within these and words are not short.
const CROWDED: Range<usize> = 41..2048;

#[derive(Clone)]
pub(super) enum Node {
    /// Outside the lattice, where only a query can fall.
    Unsampled,
    Branch(Vec<Node>),
    Twig(Arc<Twig>),
}

/// A subtree with addresses of its own. The first node is its root.
#[derive(Default)]
pub(super) struct Twig {
    pub nodes: Vec<u32>,
    pub lists: Vec<u32>,
    /// The words that count against the budget.
    cost: usize,
}

impl Node {
    fn cost(&self) -> usize {
        match self {
            Self::Unsampled => 0,
            Self::Branch(children) => children.iter().map(Self::cost).sum(),
            Self::Twig(twig) => twig.cost,
        }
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

    /// The tree under a cube larger than a top cell. None if it overruns the budget.
    pub fn branch(&self, cube: Cube, candidates: &[u32]) -> Option<Node> {
        let grow = || self.grown(cube, candidates);
        if cube.side == self.remembered_side() { self.remembered(cube, candidates, None, grow) } else { grow() }
    }

    fn remembered_side(&self) -> f32 {
        REMEMBERED_SIDE * super::power_of_two_below(TOP_VOXELS * self.voxel())
    }

    /// `nearest` is that of a twig's cell.
    fn remembered(
        &self,
        cube: Cube,
        candidates: &[u32],
        nearest: Option<f32>,
        grow: impl Fn() -> Option<Node>,
    ) -> Option<Node> {
        let Some(memo) = self.list.memo else { return grow() };
        let List { spheres, first_row, blend, sign, domain, .. } = *self.list;
        let members = Vec::from_iter(candidates.iter().map(|&member| spheres[member as usize]));
        let rules = (first_row, spheres.len(), blend, sign, self.voxel(), self.coarseness, domain.min, domain.max);
        let key = Digest::of((cube, nearest, rules, Digest::of_values(candidates), Digest::of_values(&members)));
        let node = match memo.recall(&key) {
            Some(node) => self.spend(node.cost()).then_some(node)?,
            None => grow()?,
        };
        memo.keep(key, &node);
        Some(node)
    }

    /// Whether the budget still holds.
    fn spend(&self, words: usize) -> bool {
        self.words.fetch_add(words, Ordering::Relaxed) + words <= self.list.budget
    }

    fn grown(&self, cube: Cube, candidates: &[u32]) -> Option<Node> {
        let is_sampled = |octant| cube.eighth(octant).meets(self.list.domain);
        // Pruning these in full would let spheres from all over a large cube decide what its parts keep.
        let is_open = |nearest: f32| {
            cube.side / 2.0 > TOP_VOXELS * self.voxel() && nearest.abs() < cube.side / 2.0 + self.list.blend
        };
        let eighths = Sieve::default()
            .sift(self.list, cube, candidates, |octant, nearest| !is_sampled(octant) || is_open(nearest));
        let child = |octant: usize| {
            if !is_sampled(octant) {
                return Some(Node::Unsampled);
            }
            let (cube, members, nearest) =
                (cube.eighth(octant), eighths.members(octant, candidates), eighths.nearest[octant]);
            if is_open(nearest) {
                return self.branch(cube, &members);
            }
            let cell = Cell { cube, members, nearest };
            let grow = || self.twig(&cell).map(Arc::new).map(Node::Twig);
            if cube.side >= self.remembered_side() {
                self.remembered(cube, &cell.members, Some(nearest), grow)
            } else {
                grow()
            }
        };
        (0..8).into_par_iter().map(child).collect::<Option<_>>().map(Node::Branch)
    }

    fn twig(&self, cell: &Cell) -> Option<Twig> {
        let mut twig = Twig { nodes: vec![0], ..Twig::default() };
        self.fill(&mut twig, 0, cell, &mut Sieve::default());
        // Coarser cells would not shorten a list that lies far from the surface and is not split.
        let is_far = cell.cube.side > TOP_VOXELS * self.voxel() && twig.nodes.len() == 1;
        twig.cost = twig.nodes.len() + if is_far { 0 } else { twig.lists.len() };
        self.spend(twig.cost).then_some(twig)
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
