//! Lists the minimal edges that the surface crosses, each with the leaves around it.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::bricks::Bricks;
use super::leaves::{EMPTY, Leaves, SPLIT};
use super::refine::{Refinement, Sampled};
use super::{Crossing, Cube, Leaf, NO_LEAF, Octree, across, crossed_edges, offset};
use crate::backend::{BRICK, Code};
use crate::mesh::tile::FINE;
use crate::parallel;

struct Builder<'a> {
    bricks: &'a Bricks<'a>,
    leaves: Leaves,
    /// The leaves that are in no brick's list: the fine ones, and the empty voxels that they reach into.
    others: FxHashMap<Cube, u32>,
}

pub(super) fn octree(bricks: &Bricks<'_>, leaves: Leaves, refinement: Refinement) -> Octree {
    let mut it = Builder { bricks, leaves, others: FxHashMap::default() };
    let mut crossings = parallel::in_ranges(bricks.all.len(), parallel::BRICKS, |bricks| {
        let mut found =
            Vec::with_capacity(bricks.clone().map(|brick| it.leaves.of(brick).len()).sum::<usize>() * 5 / 4);
        for brick in bricks {
            it.leaves.of(brick).for_each(|leaf| it.coarse_crossings(brick, leaf, &mut found));
        }
        found
    });
    let fine = |leaves: &[Sampled]| leaves.iter().flat_map(|leaf| fine_crossings(&refinement, leaf)).collect();
    for (cubes, crossing) in parallel::in_parts(&refinement.leaves, parallel::PART, fine) {
        let leaves = cubes.map(|cube| it.complex_leaf(cube));
        it.add(&mut crossings, Crossing { leaves, ..crossing });
    }
    let Refinement { unresolved, has_touching_faces, .. } = refinement;
    Octree { leaves: it.leaves.all, crossings, unresolved, has_touching_faces }
}

/// From the start of an edge to the four cells around it, in a crossing's order.
#[inline]
fn around(axis: usize) -> [IVec3; 4] {
    let [u, v] = across(axis).map(|axis| IVec3::AXES[axis]);
    [-u - v, -v, IVec3::ZERO, -u]
}

/// A leaf's place in that order, around its edge that starts at this corner.
#[inline]
fn own_turn(corner: usize, axis: usize) -> usize {
    let [u, v] = across(axis);
    [2, 3, 1, 0][(corner >> u & 1) | (corner >> v & 1) << 1]
}

/// Those that a leaf under a voxel lists, each with the cubes around it in the place of their leaves.
fn fine_crossings(refinement: &Refinement, &(cube, corners): &Sampled) -> impl Iterator<Item = ([Cube; 4], Crossing)> {
    let corners = corners.map(|at| &refinement.corners[at as usize]);
    let inside = (0..8).fold(0, |bits, at| bits | u8::from(corners[at].is_inside) << at);
    crossed_edges(inside).filter_map(move |(corner, axis)| {
        let (start, mut cubes) = (cube.origin + offset(corner) * cube.size, [cube; 4]);
        let own = own_turn(corner, axis);
        for (turn, step) in around(axis).into_iter().enumerate().filter(|&(turn, _)| turn != own) {
            cubes[turn] = Some(refinement.leaf_at(start + step)).filter(|it| (it.size, turn) > (cube.size, own))?;
        }
        let [low, high] = [corners[corner], corners[corner | 1 << axis]];
        let share = low.plane.distance / (low.plane.distance - high.plane.distance);
        let share = if (0.0..=1.0).contains(&share) { share } else { 0.5 };
        let (length, axis, starts_inside) = (cube.size as u8, axis as u8, low.is_inside);
        Some((cubes, Crossing { leaves: [NO_LEAF; 4], start, length, axis, starts_inside, share }))
    })
}

impl Builder<'_> {
    /// The slot of a cell in or beside a brick, and its brick.
    #[inline]
    fn slot(&self, near: usize, cell: IVec3) -> (u16, usize) {
        let place = cell - self.bricks.all[near].origin;
        let found = if place & -BRICK == IVec3::ZERO { Some((near, place)) } else { self.bricks.holding(cell) };
        found.map_or((EMPTY, 0), |(brick, place)| (self.leaves.slots[brick][usize::from(Code::of(place).0)], brick))
    }

    /// Each edge is listed by the first of the smallest leaves around it.
    fn coarse_crossings(&self, index: usize, leaf: u32, found: &mut Vec<Crossing>) {
        let (brick, cube, inside) =
            (&self.bricks.all[index], self.leaves.all[leaf as usize].cube, self.leaves.signs[leaf as usize]);
        let (first, side) = (cube.cell() - brick.origin, cube.size / FINE);
        'edges: for (corner, axis) in crossed_edges(inside) {
            let (way, starts_inside) = (IVec3::AXES[axis], inside >> corner & 1 != 0);
            let mut place = first + offset(corner) * side;
            while brick.sample(place + way).is_inside() == starts_inside {
                place += way;
            }
            let (own, mut leaves) = (own_turn(corner, axis), [leaf; 4]);
            for (turn, step) in around(axis).into_iter().enumerate().filter(|&(turn, _)| turn != own) {
                leaves[turn] = match self.slot(index, brick.origin + place + step) {
                    (SPLIT, _) => continue 'edges,
                    (EMPTY, _) => NO_LEAF,
                    (slot, brick) => self.leaves.firsts[brick] + u32::from(slot),
                };
                let size = self.leaves.all.get(leaves[turn] as usize).map_or(i32::MAX, |other| other.cube.size);
                if (size, turn) < (cube.size, own) {
                    continue 'edges;
                }
            }
            let [low, high] = [place, place + way].map(|place| f32::from(brick.sample(place)));
            let (start, share) = ((brick.origin + place) * FINE, low / (low - high));
            self.add(found, Crossing { leaves, start, length: FINE as u8, axis: axis as u8, starts_inside, share });
        }
    }

    /// The leaf that holds a cube of at most a voxel, which is made if there is none.
    fn complex_leaf(&mut self, cube: Cube) -> u32 {
        let tile = self.bricks.tile;
        if !tile.sampled.holds(cube.cell()) {
            return NO_LEAF;
        }
        let listed =
            (cube.size == FINE).then(|| self.bricks.holding(cube.cell())).flatten().and_then(|(brick, place)| {
                let slot = self.leaves.slots[brick][usize::from(Code::of(place).0)];
                (slot < SPLIT).then(|| self.leaves.firsts[brick] + u32::from(slot))
            });
        let leaves = &mut self.leaves.all;
        let leaf = listed.unwrap_or_else(|| {
            *self.others.entry(cube).or_insert_with(|| {
                leaves.push(Leaf { cube, is_own: tile.region.holds(cube.cell()), is_complex: true, draft: None });
                leaves.len() as u32 - 1
            })
        });
        leaves[leaf as usize].is_complex = true;
        leaf
    }

    #[inline]
    fn add(&self, found: &mut Vec<Crossing>, crossing: Crossing) {
        if crossing.leaves.iter().any(|&leaf| self.leaves.all.get(leaf as usize).is_some_and(|leaf| leaf.is_own)) {
            found.push(crossing);
        }
    }
}
