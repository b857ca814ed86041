//! An octree whose leaves list the spheres that can matter there, in their order.
//!
//! Its cells are the cubes whose side is a power of two and whose corners are multiples of it, in the
//! list's own space. Around the surface they are always split down to *top cells* of at most 16 voxels,
//! and on the way a sphere is dropped for its distance alone. Only from there on is the list pruned in full.
//!
//! So the tree is local. Within a voxel of the spheres' surface, the list that a point folds follows
//! from the spheres that come within eight top cells and eight blends of it, in their order, and from
//! neither the bounds nor the other spheres. That holds for as long as the tree fits its [`budget`].
//! A larger one is grown again for voxels twice as large.

mod grow;
mod memo;
mod sieve;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DVec3, UVec3, Vec3};
use rayon::prelude::*;

use self::grow::{Contents, Grower, Node, Twig};
pub(crate) use self::memo::Memo;
use super::extent::Extent;
use super::lattice::power_of_two_below;
use crate::scene::Op;

const LEAF: u32 = 1 << 31;
const END_OF_LIST: u32 = 1 << 31;
/// A list is padded to a multiple of this.
const SPHERES_PER_TURN: usize = 4;
/// In words, for all of a scene's lists. With a quarter more for grids, it fits the smallest binding that an adapter may have.
const LEAST_BUDGET: usize = 24 << 20;
/// The least and the most. A few spheres need more only for a lattice that is too large to bake.
const WORDS_PER_SPHERE: [usize; 2] = [64, 1 << 16];
/// Up to here, float32 holds a cell's number exactly.
const MOST_CELLS_FROM_ORIGIN: f64 = (1 << 21) as f64;

/// One list's share of the words for all of a scene's spheres.
pub(super) fn budget(spheres: usize, spheres_in_scene: usize) -> usize {
    spheres * (LEAST_BUDGET / spheres_in_scene).clamp(WORDS_PER_SPHERE[0], WORDS_PER_SPHERE[1])
}

/// A sphere list in its own space.
pub(super) struct List<'a> {
    pub spheres: &'a [[f32; 4]],
    /// The row of `tables` that holds the first sphere. The [`padding`] follows the last.
    pub first_row: u32,
    pub blend: f32,
    /// -1 where the spheres are intersected, so that the furthest one counts.
    pub sign: f32,
    pub voxel: f32,
    /// Where the lattice is.
    pub domain: Extent,
    /// See [`budget`].
    pub budget: usize,
    pub memo: Option<&'a Memo>,
}

/// What `sphere_list_at` needs to enter the tree.
pub(super) struct Octree {
    /// The grid's, in finest cells.
    pub corner: Vec3,
    pub finest_cells_per_metre: f32,
    /// Starts with the unpruned list, for points outside the grid.
    pub grid: u32,
    pub grid_size: UVec3,
    pub levels_below_grid: u32,
    root: (Cube, u32),
    domain: Extent,
    padding_row: u32,
}

/// A leaf of the tree.
pub(super) struct Leaf<'a> {
    pub cube: Cube,
    /// All over the cube, each sphere's distance times the list's sign is above this.
    pub floor: f32,
    /// Starts with its list.
    cells: &'a [u32],
    padding_row: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Cube {
    pub corner: Vec3,
    pub side: f32,
}

/// A sphere that changes no fold with this operator.
pub(super) fn padding(op: Op) -> [f32; 4] {
    [0.0, 0.0, 0.0, if op == Op::Intersect { 1e25 } else { -1e25 }]
}

impl List<'_> {
    /// Appends the tree to `cells`.
    pub fn build(&self, cells: &mut Vec<u32>) -> Octree {
        let everything: Vec<u32> = (0..self.spheres.len() as u32).collect();
        let mut coarseness = 1.0;
        let (cube, finest, tree) = loop {
            let grower = Grower::new(self, coarseness);
            let (cube, finest) = (grower.root(), power_of_two_below(grower.voxel()));
            // A list that takes one turn needs no tree, nor does one that no tree could hold.
            let is_needless = everything.len() <= SPHERES_PER_TURN || coarseness > MOST_CELLS_FROM_ORIGIN as f32;
            if let Some(tree) = if is_needless { Some(Arc::default()) } else { grower.tree(&everything) } {
                break (cube, finest, tree);
            }
            coarseness *= 2.0;
        };

        let root = cells.len();
        cells.push(0);
        let whole_list = LEAF | self.append_list(-1e25, &everything, cells);
        let mut twigs = Vec::new();
        append_branches(&tree, root, whole_list, cells, &mut twigs);
        append_twigs(twigs, cells);
        // Freeing it takes long enough to be left to another thread.
        rayon::spawn(move || drop(tree));
        let grid = cells.len() as u32;
        cells.push(whole_list);
        let (first, grid_size, side) = self.append_grid(cells, root, cube, finest);
        Octree {
            corner: cube.corner / finest + first.as_vec3() * (side / finest),
            finest_cells_per_metre: finest.recip(),
            grid,
            grid_size,
            levels_below_grid: ((side / finest) as u32).max(1).ilog2(),
            root: (cube, cells[root]),
            domain: self.domain,
            padding_row: self.padding_row(),
        }
    }

    /// Lists the nodes over the domain at the deepest level that fits, which saves each sample the way down to it.
    /// Returns the first of them, how many there are, and their side.
    fn append_grid(&self, cells: &mut Vec<u32>, root: usize, cube: Cube, finest: f32) -> (UVec3, UVec3, f32) {
        let covering = |depth: u32| {
            let cell_of = |point: DVec3| {
                ((point - cube.corner.as_dvec3()) / f64::from(cube.side) * f64::from(1 << depth)).as_uvec3()
            };
            let [first, last] =
                [self.domain.min, self.domain.max].map(|point| cell_of(point).min(UVec3::splat((1 << depth) - 1)));
            (first, last.saturating_sub(first) + 1, depth)
        };
        let most = (self.budget / 4).min((cells.len() - root) / 4) as f64;
        // No cell is as small as two of the finest.
        let depths = 1..((cube.side / finest) as u32).max(1).ilog2().min(30);
        let fitting = depths.map(covering).rfind(|(_, size, _)| size.as_dvec3().element_product() <= most);
        let (first, size, depth) = fitting.unwrap_or_else(|| covering(0));
        let node_at = |index: u32| {
            let place = first + UVec3::new(index / size.y % size.x, index % size.y, index / size.y / size.x);
            let octants = (0..depth).rev().map(|level| ((place >> level) & 1).dot(UVec3::new(1, 2, 4)));
            let descend = |node: u32, octant| if node < LEAF { Ok(cells[(node + octant) as usize]) } else { Err(node) };
            let (Ok(node) | Err(node)) = { octants }.try_fold(cells[root], descend);
            node
        };
        let nodes: Vec<u32> = (0..size.element_product()).into_par_iter().with_min_len(4096).map(node_at).collect();
        cells.extend(nodes);
        (first, size, cube.side / (1 << depth) as f32)
    }

    /// Returns where the list starts. The word before it is the `floor`, which no member's distance is under.
    fn append_list(&self, floor: f32, members: &[u32], cells: &mut Vec<u32>) -> u32 {
        cells.push(floor.to_bits());
        let (start, end) = (cells.len(), cells.len() + members.len().max(1).next_multiple_of(SPHERES_PER_TURN));
        cells.extend(members.iter().map(|member| self.first_row + member));
        cells.resize(end, self.padding_row());
        cells[end - 1] |= END_OF_LIST;
        start as u32
    }

    fn padding_row(&self) -> u32 {
        self.first_row + self.spheres.len() as u32
    }

    /// The voxel that cells are made for.
    fn voxel(&self) -> f32 {
        let furthest = self.domain.min.abs().max(self.domain.max.abs()).max_element();
        self.voxel.max((furthest / MOST_CELLS_FROM_ORIGIN) as f32).clamp(1e-20, 1e20)
    }
}

/// Fills the node's slot, or leaves that to its twig.
fn append_branches<'a>(
    node: &'a Node,
    slot: usize,
    whole_list: u32,
    cells: &mut Vec<u32>,
    twigs: &mut Vec<(usize, &'a Twig)>,
) {
    match &node.contents {
        Contents::Unsampled => cells[slot] = whole_list,
        Contents::Twig(twig) => twigs.push((slot, twig)),
        Contents::Branch(children) => {
            let first = cells.len();
            cells[slot] = first as u32;
            cells.resize(first + 8, 0);
            (first..).zip(children).for_each(|(slot, child)| append_branches(child, slot, whole_list, cells, twigs));
        }
    }
}

fn append_twigs(twigs: Vec<(usize, &Twig)>, cells: &mut Vec<u32>) {
    let mut first = cells.len();
    // All threads share the first touch of the memory, which costs more than the copying.
    cells.par_extend(rayon::iter::repeat_n(0, twigs.iter().map(|(_, twig)| twig.words()).sum()));
    let (branches, mut rest) = cells.split_at_mut(first);
    let mut places = Vec::with_capacity(twigs.len());
    for (slot, twig) in twigs {
        let (place, next) = (rest.split_off_mut(..twig.words()).unwrap_or_default(), first + twig.words());
        branches[slot] = twig.moved(twig.nodes[0], first);
        places.push((twig, first, place));
        first = next;
    }
    places.into_par_iter().for_each(|(twig, first, place)| {
        let (nodes, lists) = place.split_at_mut(twig.nodes.len());
        nodes.iter_mut().zip(&twig.nodes).for_each(|(to, &node)| *to = twig.moved(node, first));
        lists.copy_from_slice(&twig.lists);
    });
}

impl Octree {
    /// Visits the leaves that meet both a box and the domain, in an order that follows from their cubes.
    pub fn leaves(&self, cells: &[u32], within: Extent, mut visit: impl FnMut(Leaf<'_>)) {
        let within = Extent { min: within.min.max(self.domain.min), max: within.max.min(self.domain.max) };
        let is_within = |&(cube, _): &(Cube, u32)| cube.meets(within);
        let mut nodes = Vec::from_iter(Some(self.root).filter(is_within));
        while let Some((cube, node)) = nodes.pop() {
            if node < LEAF {
                let child = |octant| (cube.eighth(octant), cells[node as usize + octant]);
                nodes.extend((0..8).map(child).filter(is_within));
            } else {
                let (floor, cells) = (cells[(node - LEAF) as usize - 1], &cells[(node - LEAF) as usize..]);
                visit(Leaf { cube, floor: f32::from_bits(floor), cells, padding_row: self.padding_row });
            }
        }
    }
}

impl Leaf<'_> {
    /// The rows of `tables` that its points fold, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        let list = self.cells.split_inclusive(|&row| row >= END_OF_LIST).next().unwrap_or_default();
        let length = list.partition_point(|row| row & !END_OF_LIST != self.padding_row);
        list[..length].iter().map(|row| (row & !END_OF_LIST) as usize)
    }
}

impl Cube {
    fn centre(self) -> Vec3 {
        self.corner + self.side / 2.0
    }

    fn eighth(self, octant: usize) -> Self {
        let side = self.side / 2.0;
        Self { corner: self.corner + Vec3::from([0, 1, 2].map(|axis| (octant >> axis & 1) as f32)) * side, side }
    }

    fn meets(self, extent: Extent) -> bool {
        let corner = self.corner.as_dvec3();
        corner.cmple(extent.max).all() && (corner + f64::from(self.side)).cmpge(extent.min).all()
    }
}
