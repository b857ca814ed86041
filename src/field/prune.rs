//! An octree whose leaves list the spheres that can matter there, in their order.
//!
//! The fold is ordered, so being far away is not enough for a sphere to drop out. Three rules are
//! used, each of which must hold at every point of a cell:
//!
//! - An *earlier* sphere is nearer by a whole blend. The field so far is at most that one's
//!   distance, so this is exact.
//! - *Later* spheres overrule whatever it could do. This is exact too: see `List::drop_overruled`.
//! - *Any* sphere is nearer by six blends. On a sorted list the exact rules keep long chains;
//!   this one changes the field by about 10⁻⁷ of a blend.
//!
//! Cells are fixed in space, so the field at a point does not depend on who asks.

use glam::{DVec3, UVec3, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::extent::Extent;
use crate::scene::Op;

const LEAF: u32 = 1 << 31;
const END_OF_LIST: u32 = 1 << 31;
/// A list is padded to a multiple of this.
const SPHERES_PER_TURN: usize = 4;
const DEPTH: u32 = 20;
const HORIZON_IN_BLENDS: f32 = 6.0;
/// A cell is split while its list's length times its side in voxels is above this.
const WORTH_SPLITTING: f32 = 200.0;
const LONG_LIST: usize = 512;
/// In words, for all of a scene's lists. With a quarter more for grids, it fits the smallest binding that an adapter may have.
const LEAST_BUDGET: usize = 24 << 20;
/// Where spheres lie thickly, each is in about thirty cells of any one level.
const WORDS_PER_SPHERE: usize = 64;

/// One list's share of the words for all of a scene's spheres.
pub(super) fn budget(spheres: usize, spheres_in_scene: usize) -> usize {
    spheres * (LEAST_BUDGET / spheres_in_scene).max(WORDS_PER_SPHERE)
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
}

/// What `sphere_list_at` needs to enter the tree.
pub(super) struct Octree {
    /// The grid's.
    pub corner: Vec3,
    pub finest_cells_per_metre: f32,
    /// Starts with the unpruned list, for points outside the grid.
    pub grid: u32,
    pub grid_size: UVec3,
    pub levels_below_grid: u32,
}

/// A sphere that changes no fold with this operator.
pub(super) fn padding(op: Op) -> [f32; 4] {
    [0.0, 0.0, 0.0, if op == Op::Intersect { 1e25 } else { -1e25 }]
}

struct Cell {
    /// The word of `cells` that stands for this cell.
    slot: usize,
    centre: Vec3,
    members: Vec<u32>,
    /// The distance from the centre to the nearest member.
    nearest: f32,
}

/// A sphere as seen from a cell's centre.
#[derive(Clone, Copy)]
struct Sight {
    member: u32,
    distance: f32,
    to_centre: f32,
    direction: Vec3,
}

impl List<'_> {
    /// Appends the tree to `cells`, level by level, for as long as the budget lasts.
    pub fn build(&self, cells: &mut Vec<u32>) -> Octree {
        // A power of two with its corner on a multiple of half that: cells never shift with the bounds.
        let longest = ((self.domain.max - self.domain.min).max_element() as f32).clamp(1e-20, 1e20);
        let mut side = 4.0 * f32::from_bits(longest.to_bits() & f32::INFINITY.to_bits());
        let corner = (self.domain.min.as_vec3() / (side / 2.0)).floor() * (side / 2.0);
        let (root_side, mut deepest) = (side, 0);

        let root = cells.len();
        cells.push(0);
        let everything: Vec<u32> = (0..self.spheres.len() as u32).collect();
        let whole_list = self.append_list(&everything, cells);
        let mut level = vec![self.cell(root, corner + side / 2.0, side, &everything)];
        let append_leaf = |leaf: &Cell, cells: &mut Vec<u32>| {
            let fits = cells.len() - root + leaf.members.len() <= self.budget;
            cells[leaf.slot] = LEAF | if fits { self.append_list(&leaf.members, cells) } else { whole_list };
        };
        // These lie far from the spheres, where samples are few, so they get what is left of the budget.
        let mut long_leaves = Vec::new();
        for depth in 0..=DEPTH {
            let used = cells.len() - root + words(&level);
            let (mut parents, mut leaves): (Vec<_>, Vec<_>) =
                level.into_iter().partition(|cell| depth < DEPTH && self.splits(cell, side, used));
            side /= 2.0;
            let first_child = cells.len();
            let children = (0..parents.len() * 8).into_par_iter().map(|child| {
                let octant = Vec3::from([1, 2, 4].map(|bit| if child & bit == 0 { -0.5 } else { 0.5 }));
                let parent = &parents[child / 8];
                let centre = parent.centre + octant * side;
                self.is_sampled(centre, side).then(|| self.cell(first_child + child, centre, side, &parent.members))
            });
            level = children.flatten().collect();
            // Long lists overlap widely, and take fewer words again once their cells are small.
            let will_shrink = (LONG_LIST * level.len()..2 * self.budget).contains(&words(&level));
            if used - words(&parents) + words(&level) > self.budget && !will_shrink {
                level.clear();
                leaves.append(&mut parents);
            }
            deepest += u32::from(!parents.is_empty());
            for (index, parent) in parents.iter().enumerate() {
                cells[parent.slot] = (first_child + 8 * index) as u32;
            }
            // Only a query can fall outside the lattice, and lists for that would use up the budget.
            cells.resize(first_child + 8 * parents.len(), LEAF | whole_list);
            long_leaves.extend(leaves.extract_if(.., |leaf| leaf.members.len() > LONG_LIST));
            leaves.iter().for_each(|leaf| append_leaf(leaf, cells));
        }
        long_leaves.sort_by_key(|leaf| leaf.members.len());
        long_leaves.iter().for_each(|leaf| append_leaf(leaf, cells));
        let grid = cells.len() as u32;
        cells.push(LEAF | whole_list);
        let (first, grid_size, depth) = self.append_grid(cells, root, corner, root_side, deepest);
        Octree {
            corner: corner + first.as_vec3() * (root_side / (1 << depth) as f32),
            finest_cells_per_metre: (1 << DEPTH) as f32 / root_side,
            grid,
            grid_size,
            levels_below_grid: DEPTH - depth,
        }
    }

    /// Lists the nodes over the domain at the deepest level that fits, which saves each sample the way down to it.
    /// Returns the first of them, how many there are, and their depth.
    fn append_grid(
        &self,
        cells: &mut Vec<u32>,
        root: usize,
        corner: Vec3,
        side: f32,
        deepest: u32,
    ) -> (UVec3, UVec3, u32) {
        let covering = |depth: u32| {
            let cell_of =
                |point: DVec3| ((point - corner.as_dvec3()) / f64::from(side) * f64::from(1 << depth)).as_uvec3();
            let [first, last] =
                [self.domain.min, self.domain.max].map(|point| cell_of(point).min(UVec3::splat((1 << depth) - 1)));
            (first, last.saturating_sub(first) + 1, depth)
        };
        let most = (self.budget / 4).min(8 * (cells.len() - root)) as u64;
        let fitting = (1..=deepest).map(covering).rfind(|(_, size, _)| size.as_u64vec3().element_product() <= most);
        let (first, size, depth) = fitting.unwrap_or_else(|| covering(0));
        let node_at = |index: u32| {
            let place = first + UVec3::new(index / size.y % size.x, index % size.y, index / size.y / size.x);
            let octants = (0..depth).rev().map(|level| ((place >> level) & 1).dot(UVec3::new(1, 2, 4)));
            let descend = |node: u32, octant| if node < LEAF { Ok(cells[(node + octant) as usize]) } else { Err(node) };
            let (Ok(node) | Err(node)) = { octants }.try_fold(cells[root], descend);
            node
        };
        let nodes: Vec<u32> = (0..size.element_product()).into_par_iter().map(node_at).collect();
        cells.extend(nodes);
        (first, size, depth)
    }

    fn append_list(&self, members: &[u32], cells: &mut Vec<u32>) -> u32 {
        let (start, end) = (cells.len(), cells.len() + padded(members.len()));
        cells.extend(members.iter().map(|member| self.first_row + member));
        cells.resize(end, self.first_row + self.spheres.len() as u32);
        cells[end - 1] |= END_OF_LIST;
        start as u32
    }

    fn is_sampled(&self, centre: Vec3, side: f32) -> bool {
        let (low, high) = ((centre - side / 2.0).as_dvec3(), (centre + side / 2.0).as_dvec3());
        low.cmple(self.domain.max).all() && high.cmpge(self.domain.min).all()
    }

    fn splits(&self, cell: &Cell, side: f32, used: usize) -> bool {
        let (length, voxels) = (cell.members.len(), side / self.voxel);
        // Splitting mostly pays where samples are dense: at the surface.
        let is_near = -side < cell.nearest && cell.nearest < 0.9 * side + self.blend / 2.0;
        let is_crowded = length > 64 && side > cell.nearest.abs() / 4.0 && used < self.budget / 4;
        length > 4 && voxels > 2.0 && length as f32 * voxels > WORTH_SPLITTING && (is_near || is_crowded)
    }

    fn cell(&self, slot: usize, centre: Vec3, side: f32, candidates: &[u32]) -> Cell {
        let sight = |&member: &u32| {
            let sphere = Vec4::from(self.spheres[member as usize]);
            let offset = centre - sphere.xyz();
            let to_centre = offset.length().max(f32::MIN_POSITIVE);
            Sight { member, distance: (to_centre - sphere.w) * self.sign, to_centre, direction: offset / to_centre }
        };
        let mut sights: Vec<Sight> = candidates.iter().map(sight).collect();
        let Some(&nearest) = sights.iter().min_by(|a, b| a.distance.total_cmp(&b.distance)) else {
            return Cell { slot, centre, members: Vec::new(), nearest: f32::INFINITY };
        };
        // A point can be sorted into the wrong cell by a rounding error.
        let half = side * 0.501 + centre.abs().max_element() * 4.0 * f32::EPSILON;
        let mut nearest_so_far: Option<Sight> = None;
        sights.retain(|&sight| {
            let is_hidden = nearest_so_far.is_some_and(|earlier| sight.trails(earlier, half, self.blend));
            if is_hidden || sight.trails(nearest, half, HORIZON_IN_BLENDS * self.blend) {
                return false;
            }
            if nearest_so_far.is_none_or(|earlier| sight.distance < earlier.distance) {
                nearest_so_far = Some(sight);
            }
            true
        });
        Cell {
            slot,
            centre,
            members: self.drop_overruled(&sights, nearest, half),
            nearest: nearest.distance * self.sign,
        }
    }

    /// Works backwards, knowing a `ceiling` above which every value of the fold so far ends in the
    /// same result. A sphere changes no value that lies a blend under its own, nor drags one below
    /// that. So it drops out if it is a blend above the ceiling. All is measured from `nearest`.
    fn drop_overruled(&self, sights: &[Sight], nearest: Sight, half_side: f32) -> Vec<u32> {
        let (blend, mut ceiling) = (self.blend, f32::INFINITY);
        let mut members = Vec::with_capacity(sights.len());
        for sight in sights.iter().rev() {
            let lead = sight.distance - nearest.distance;
            let play = if sight.member == nearest.member { 0.0 } else { sight.play(nearest, half_side) };
            let clearance = lead - play - ceiling;
            if clearance > blend {
                continue;
            }
            members.push(sight.member);
            // The value that this sphere's blend would take down to the ceiling.
            let lowered = if clearance > 0.0 { lead - play - 2.0 * (blend * clearance).sqrt() } else { f32::INFINITY };
            ceiling = lowered.min(lead + play) + blend;
        }
        members.reverse();
        members
    }
}

impl Sight {
    /// Whether this sphere is further than `other` by over `margin`, all over a cube.
    fn trails(self, other: Self, half_side: f32, margin: f32) -> bool {
        self.distance - other.distance - margin > self.play(other, half_side)
    }

    /// How much the difference of two spheres' distances can change within a cube.
    fn play(self, other: Self, half_side: f32) -> f32 {
        // A distance lies above its tangent plane, and by at most r² / 2d at r from where that touches.
        let radius = half_side * 3.0_f32.sqrt();
        let tilt = (self.direction - other.direction).abs().element_sum() * half_side;
        let curve = radius * radius / (2.0 * self.to_centre.min(other.to_centre));
        (tilt + curve).min(2.0 * radius)
    }
}

/// What these cells would take as leaves.
fn words(cells: &[Cell]) -> usize {
    cells.iter().map(|cell| padded(cell.members.len()) + 1).sum()
}

fn padded(length: usize) -> usize {
    length.max(1).next_multiple_of(SPHERES_PER_TURN)
}
