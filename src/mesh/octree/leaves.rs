//! Lists the leaves that the surface passes through in each brick.

use std::ops::Range;

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SignedDistance, SurfaceNetsBuffer, surface_nets};
use glam::{IVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::bricks::Bricks;
use super::refine::Refinement;
use super::{Cube, Draft, Leaf, crossed_edges, offset};
use crate::backend::{BRICK, Brick, Code, Outline, Sample, Slopes};
use crate::field::Lattice;
use crate::mesh::tile::{FINE, Tile};
use crate::parallel;

/// How far a merged block's edges may sag at worst, in level 0's tolerances. Few sag half as far. With more, splitting
/// those that do costs more than simplifying a denser net.
const THINNING: f32 = 2.0;
/// The most that a normal may differ from its block's, however large the tolerance. More would merge across creases.
const MOST_TURN: f32 = 0.3;

/// Slots of cells that have no leaf in their brick's list.
pub(super) const EMPTY: u16 = u16::MAX;
pub(super) const SPLIT: u16 = u16::MAX - 1;

/// Normals that turn by φ from the middle of a block to its outer vertices, (side - 1) / √2 away,
/// give a curvature. An edge across the block then sags by about φ · side² / (2 · (side - 1)) voxels.
pub(in crate::mesh) fn turns(lattice: &Lattice) -> [f32; 3] {
    let sag = THINNING * lattice.tolerances[0] / lattice.voxel;
    [2.0, 4.0, 8.0].map(|side| (sag * 2.0 * (side - 1.0) / (side * side)).min(MOST_TURN))
}

/// Those of a voxel or more, brick by brick.
pub(super) struct Leaves {
    pub all: Vec<Leaf>,
    /// For each, one bit for each corner that is inside.
    pub signs: Vec<u8>,
    /// The number of each brick's first leaf, and then the count of all.
    pub firsts: Vec<u32>,
    /// For each brick, each cell's leaf, counted from the brick's first.
    pub slots: Vec<Slots>,
}

type Slots = [u16; 512];

impl Leaves {
    /// `busy` has a bit for each block of 2³ cells in each brick that is not to be merged.
    pub fn new(bricks: &Bricks<'_>, refinement: &Refinement, mut busy: Vec<u64>) -> Self {
        let mut slots = vec![[EMPTY; 512]; bricks.all.len()];
        // Merged, a block that touches a split voxel would have needles for triangles.
        for cell in refinement.voxels.iter().map(|voxel| voxel.cell()) {
            bricks.holding(cell).inspect(|&(brick, place)| slots[brick][usize::from(Code::of(place).0)] = SPLIT);
            for (brick, place) in (0..8).filter_map(|corner| bricks.holding(cell + 2 * offset(corner) - 1)) {
                busy[brick] |= 1 << (Code::of(place).0 / 8);
            }
        }
        let parts = (bricks.all, &mut slots, busy).into_par_iter().with_min_len(parallel::BRICKS).fold(
            || Divider::new(bricks.tile),
            |mut divider, (brick, slots, busy)| {
                divider.brick(brick, slots, busy);
                divider
            },
        );
        let (all, (signs, counts)) = parts.map(|it| (it.leaves, (it.signs, it.counts))).unzip();
        let mut firsts = vec![0];
        parallel::joined(counts).into_iter().for_each(|count| firsts.push(firsts[firsts.len() - 1] + u32::from(count)));
        Self { all: parallel::joined(all), signs: parallel::joined(signs), firsts, slots }
    }

    pub fn of(&self, brick: usize) -> Range<u32> {
        self.firsts[brick]..self.firsts[brick + 1]
    }
}

/// Divides one brick after another.
struct Divider<'a> {
    tile: &'a Tile<'a>,
    leaves: Vec<Leaf>,
    signs: Vec<u8>,
    /// Of each brick's leaves.
    counts: Vec<u16>,
    net: SurfaceNetsBuffer,
}

impl<'a> Divider<'a> {
    fn new(tile: &'a Tile<'a>) -> Self {
        Self { tile, leaves: Vec::new(), signs: Vec::new(), counts: Vec::new(), net: SurfaceNetsBuffer::default() }
    }

    fn brick(&mut self, brick: &Brick, slots: &mut Slots, busy: u64) {
        self.counts.push(0);
        self.block(brick, slots, Code(0), BRICK as u16, busy);
    }

    /// Makes a block one leaf if it can do with one vertex, or else tries its eighths.
    fn block(&mut self, brick: &Brick, slots: &mut Slots, first: Code, side: u16, busy: u64) {
        let Brick { origin, outline, .. } = brick;
        let (block, count) = (outline.0[Outline::index(first, side)], side * side * side);
        let cube = Cube { origin: (origin + first.place()) * FINE, size: i32::from(side) * FINE };
        let cells = usize::from(first.0)..usize::from(first.0 + count);
        let is_free = || {
            cube.corners()[1].cmple(self.tile.sampled.last * FINE).all()
                && !self.tile.touches_seam(cube.corners())
                && busy >> (first.0 / 8) << (64 - count / 8) == 0
        };
        if let Some(middle) = block.vertex().filter(|_| is_free()) {
            let slot = self.push(brick, cube, Some(middle));
            return slots[cells].fill(slot);
        }
        for Code(eighth) in Code(0).among(block.crossed.into()) {
            let first = Code(first.0 + eighth * count / 8);
            if side > 2 {
                self.block(brick, slots, first, side / 2, busy);
            } else if slots[usize::from(first.0)] != SPLIT {
                slots[usize::from(first.0)] = self.push(brick, Cube::voxel(origin + first.place()), None);
            }
        }
    }

    /// Returns the leaf's slot.
    fn push(&mut self, brick: &Brick, cube: Cube, middle: Option<Vec3>) -> u16 {
        let (place, side) = (cube.cell() - brick.origin, cube.size / FINE);
        let inside =
            (0..8).fold(0, |bits, at| bits | u8::from(brick.sample(place + offset(at) * side).is_inside()) << at);
        let (is_own, is_complex) = (self.tile.region.holds(cube.cell()), !Slopes::of(inside).is_monotone());
        let draft = (is_own && !is_complex).then(|| {
            let (mut sums, mut count) = ([IVec3::ZERO; 2], 0.0);
            for (corner, axis) in crossed_edges(inside) {
                let first = usize::from(inside >> corner & 1);
                sums[first] += offset(corner);
                sums[1 - first] += offset(corner | 1 << axis);
                count += 1.0;
            }
            let [outside, inside] = sums.map(|sum| sum.as_vec3() / count);
            Draft { inside, middle: middle.unwrap_or_else(|| self.mean_crossing(brick, place)), outside }
        });
        self.leaves.push(Leaf { cube, is_own, is_complex, draft });
        self.signs.push(inside);
        self.counts.last_mut().map_or(0, |count| std::mem::replace(count, *count + 1))
    }

    /// A cell's vertex in Gibson's surface nets.
    fn mean_crossing(&mut self, brick: &Brick, place: IVec3) -> Vec3 {
        // The library's fastest axis is our y.
        let (first, samples) = (place.yxz().as_uvec3(), brick.samples.as_flattened().as_flattened());
        surface_nets(samples, &ConstShape3u32::<10, 9, 9>, first.into(), (first + 1).into(), &mut self.net);
        self.net.positions.first().map_or(Vec3::splat(0.5), |&[y, x, z]| Vec3::new(x, y, z) - place.as_vec3())
    }
}

impl SignedDistance for Sample {
    fn is_negative(self) -> bool {
        self.is_inside()
    }
}
