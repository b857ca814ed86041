//! Lists the leaves that the surface passes through, and the minimal edges that it crosses.

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SignedDistance, SurfaceNetsBuffer, surface_nets};
use glam::{IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::refine::{Refinement, Sampled};
use super::{Crossing, Cube, Draft, Leaf, NO_LEAF, Octree, across, offset};
use crate::backend::{BRICK, Brick, Code, Outline, Sample, Slopes};
use crate::field::Lattice;
use crate::mesh::tile::{FINE, Tile};

/// How far a merged block's edges may sag at worst, in level 0's tolerances. Few sag half as far. With more, splitting
/// those that do costs more than simplifying a denser net.
const THINNING: f32 = 2.0;
/// The most that a normal may differ from its block's, however large the tolerance. More would merge across creases.
const MOST_TURN: f32 = 0.3;

/// Slots of cells that have no leaf in their brick's list.
const EMPTY: u16 = u16::MAX;
const SPLIT: u16 = u16::MAX - 1;

/// Normals that turn by φ from the middle of a block to its outer vertices, (side - 1) / √2 away,
/// give a curvature. An edge across the block then sags by about φ · side² / (2 · (side - 1)) voxels.
pub(in crate::mesh) fn turns(lattice: &Lattice) -> [f32; 3] {
    let sag = THINNING * lattice.tolerances[0] / lattice.voxel;
    [2.0, 4.0, 8.0].map(|side| (sag * 2.0 * (side - 1.0) / (side * side)).min(MOST_TURN))
}

/// A tile's bricks, by place.
pub(super) struct Bricks<'a> {
    tile: &'a Tile<'a>,
    pub all: &'a [Brick],
    by_origin: FxHashMap<IVec3, usize>,
}

impl<'a> Bricks<'a> {
    pub fn new(tile: &'a Tile<'a>, all: &'a [Brick]) -> Self {
        Self { tile, all, by_origin: all.iter().enumerate().map(|(index, brick)| (brick.origin, index)).collect() }
    }

    /// A cell's brick, and its place there.
    #[inline]
    pub fn holding(&self, cell: IVec3) -> Option<(usize, IVec3)> {
        let place = (cell - self.tile.sampled.first) & (BRICK - 1);
        Some((*self.by_origin.get(&(cell - place))?, place))
    }

    pub fn sample(&self, cell: IVec3, corner: IVec3) -> Option<Sample> {
        self.holding(cell).map(|(brick, place)| self.all[brick].sample(place + corner))
    }
}

struct Builder<'a> {
    tile: &'a Tile<'a>,
    bricks: &'a Bricks<'a>,
    octree: Octree,
    /// For each brick, each cell's leaf, counted from the brick's first.
    slots: Vec<[u16; 512]>,
    first_leaves: Vec<u32>,
    /// For each leaf of a brick, one bit for each corner that is inside.
    signs: Vec<u8>,
    /// The leaves that are in no brick's list: the fine ones, and the empty voxels that they reach into.
    others: FxHashMap<Cube, u32>,
    net: SurfaceNetsBuffer,
}

/// `busy` has a bit for each block of 2³ cells in each brick that is not to be merged.
pub(super) fn octree(bricks: &Bricks<'_>, refinement: Refinement, mut busy: Vec<u64>) -> Octree {
    let mut it = Builder {
        tile: bricks.tile,
        bricks,
        octree: Octree::default(),
        slots: vec![[EMPTY; 512]; bricks.all.len()],
        first_leaves: Vec::new(),
        signs: Vec::new(),
        others: FxHashMap::default(),
        net: SurfaceNetsBuffer::default(),
    };
    // Merged, a block that touches a split voxel would have needles for triangles.
    for cell in refinement.voxels.iter().map(|voxel| voxel.cell()) {
        bricks.holding(cell).inspect(|&(brick, place)| it.slots[brick][usize::from(Code::of(place).0)] = SPLIT);
        for (brick, place) in (0..8).filter_map(|corner| bricks.holding(cell + 2 * offset(corner) - 1)) {
            busy[brick] |= 1 << (Code::of(place).0 / 8);
        }
    }
    for (brick, busy) in busy.into_iter().enumerate() {
        it.first_leaves.push(it.octree.leaves.len() as u32);
        it.block(brick, Code(0), BRICK as u16, busy);
    }
    it.first_leaves.push(it.octree.leaves.len() as u32);
    it.octree.crossings.reserve(it.signs.len() * 9 / 8);
    for brick in 0..bricks.all.len() {
        (it.first_leaves[brick]..it.first_leaves[brick + 1]).for_each(|leaf| it.coarse_crossings(brick, leaf));
    }
    refinement.leaves.iter().for_each(|leaf| it.fine_crossings(&refinement, leaf));
    Octree { unresolved: refinement.unresolved, has_touching_faces: refinement.has_touching_faces, ..it.octree }
}

/// The edges whose ends differ, each as its lower corner and its axis.
#[inline]
fn crossed_edges(inside: u8) -> impl Iterator<Item = (usize, usize)> {
    let along = |axis: u32, lower_ends: u8| u64::from((inside ^ inside >> (1 << axis)) & lower_ends) << (8 * axis);
    Code(0)
        .among(along(0, 0x55) | along(1, 0x33) | along(2, 0x0f))
        .map(|Code(bit)| (usize::from(bit % 8), usize::from(bit / 8)))
}

/// From the start of an edge to the four cells around it, in a crossing's order.
#[inline]
fn around(axis: usize) -> [IVec3; 4] {
    let [u, v] = across(axis).map(|axis| IVec3::AXES[axis]);
    [-u - v, -v, IVec3::ZERO, -u]
}

impl Builder<'_> {
    /// Makes a block one leaf if it can do with one vertex, or else tries its eighths.
    fn block(&mut self, brick: usize, first: Code, side: u16, busy: u64) {
        let Brick { origin, outline, .. } = &self.bricks.all[brick];
        let (block, count) = (outline.0[Outline::index(first, side)], side * side * side);
        let cube = Cube { origin: (origin + first.place()) * FINE, size: i32::from(side) * FINE };
        let slots = usize::from(first.0)..usize::from(first.0 + count);
        let is_free = || {
            cube.corners()[1].cmple(self.tile.sampled.last * FINE).all()
                && !self.tile.touches_seam(cube.corners())
                && busy >> (first.0 / 8) << (64 - count / 8) == 0
        };
        if let Some(middle) = block.vertex().filter(|_| is_free()) {
            let slot = self.push(brick, cube, Some(middle));
            return self.slots[brick][slots].fill(slot);
        }
        for Code(eighth) in Code(0).among(block.crossed.into()) {
            let first = Code(first.0 + eighth * count / 8);
            if side > 2 {
                self.block(brick, first, side / 2, busy);
            } else if self.slots[brick][usize::from(first.0)] != SPLIT {
                self.slots[brick][usize::from(first.0)] = self.push(brick, Cube::voxel(origin + first.place()), None);
            }
        }
    }

    /// Returns the leaf's slot.
    fn push(&mut self, index: usize, cube: Cube, middle: Option<Vec3>) -> u16 {
        let brick = &self.bricks.all[index];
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
        self.octree.leaves.push(Leaf { cube, is_own, is_complex, draft });
        self.signs.push(inside);
        (self.octree.leaves.len() as u32 - 1 - self.first_leaves[index]) as u16
    }

    /// A cell's vertex in Gibson's surface nets.
    fn mean_crossing(&mut self, brick: &Brick, place: IVec3) -> Vec3 {
        // The library's fastest axis is our y.
        let (first, samples) = (place.yxz().as_uvec3(), brick.samples.as_flattened().as_flattened());
        surface_nets(samples, &ConstShape3u32::<10, 9, 9>, first.into(), (first + 1).into(), &mut self.net);
        self.net.positions.first().map_or(Vec3::splat(0.5), |&[y, x, z]| Vec3::new(x, y, z) - place.as_vec3())
    }

    /// The slot of a cell in or beside a brick, and its brick.
    #[inline]
    fn slot(&self, near: usize, cell: IVec3) -> (u16, usize) {
        let place = cell - self.bricks.all[near].origin;
        let found = if place & -BRICK == IVec3::ZERO { Some((near, place)) } else { self.bricks.holding(cell) };
        found.map_or((EMPTY, 0), |(brick, place)| (self.slots[brick][usize::from(Code::of(place).0)], brick))
    }

    /// Each edge is listed by the first of the smallest leaves around it.
    fn coarse_crossings(&mut self, index: usize, leaf: u32) {
        let (brick, cube, inside) =
            (&self.bricks.all[index], self.octree.leaves[leaf as usize].cube, self.signs[leaf as usize]);
        let (first, side) = (cube.cell() - brick.origin, cube.size / FINE);
        'edges: for (corner, axis) in crossed_edges(inside) {
            let (way, starts_inside) = (IVec3::AXES[axis], inside >> corner & 1 != 0);
            let mut place = first + offset(corner) * side;
            while brick.sample(place + way).is_inside() == starts_inside {
                place += way;
            }
            let [u, v] = across(axis);
            let own = [2, 3, 1, 0][(corner >> u & 1) | (corner >> v & 1) << 1];
            let mut leaves = [leaf; 4];
            for (turn, step) in around(axis).into_iter().enumerate().filter(|&(turn, _)| turn != own) {
                leaves[turn] = match self.slot(index, brick.origin + place + step) {
                    (SPLIT, _) => continue 'edges,
                    (EMPTY, _) => NO_LEAF,
                    (slot, brick) => self.first_leaves[brick] + u32::from(slot),
                };
                let size = self.octree.leaves.get(leaves[turn] as usize).map_or(i32::MAX, |other| other.cube.size);
                if (size, turn) < (cube.size, own) {
                    continue 'edges;
                }
            }
            let [low, high] = [place, place + way].map(|place| f32::from(brick.sample(place)));
            let (start, share) = ((brick.origin + place) * FINE, low / (low - high));
            self.add(Crossing { leaves, start, length: FINE as u8, axis: axis as u8, starts_inside, share });
        }
    }

    fn fine_crossings(&mut self, refinement: &Refinement, &(cube, corners): &Sampled) {
        let corners = corners.map(|at| &refinement.corners[at as usize]);
        for (corner, axis) in crossed_edges((0..8).fold(0, |bits, at| bits | u8::from(corners[at].is_inside) << at)) {
            let start = cube.origin + offset(corner) * cube.size;
            let cubes = around(axis).map(|step| refinement.leaf_at(start + step));
            if cubes.iter().min_by_key(|other| other.size) != Some(&cube) {
                continue;
            }
            let [low, high] = [corners[corner], corners[corner | 1 << axis]];
            let share = low.plane.distance / (low.plane.distance - high.plane.distance);
            let share = if (0.0..=1.0).contains(&share) { share } else { 0.5 };
            let leaves = cubes.map(|cube| self.complex_leaf(cube));
            self.add(Crossing {
                leaves,
                start,
                length: cube.size as u8,
                axis: axis as u8,
                starts_inside: low.is_inside,
                share,
            });
        }
    }

    /// The leaf that holds a cube of at most a voxel, which is made if there is none.
    fn complex_leaf(&mut self, cube: Cube) -> u32 {
        if !self.tile.sampled.holds(cube.cell()) {
            return NO_LEAF;
        }
        let listed =
            (cube.size == FINE).then(|| self.bricks.holding(cube.cell())).flatten().and_then(|(brick, place)| {
                let slot = self.slots[brick][usize::from(Code::of(place).0)];
                (slot < SPLIT).then(|| self.first_leaves[brick] + u32::from(slot))
            });
        let leaves = &mut self.octree.leaves;
        let leaf = listed.unwrap_or_else(|| {
            *self.others.entry(cube).or_insert_with(|| {
                leaves.push(Leaf { cube, is_own: self.tile.region.holds(cube.cell()), is_complex: true, draft: None });
                leaves.len() as u32 - 1
            })
        });
        leaves[leaf as usize].is_complex = true;
        leaf
    }

    fn add(&mut self, crossing: Crossing) {
        if crossing.leaves.iter().any(|&leaf| self.octree.leaves.get(leaf as usize).is_some_and(|leaf| leaf.is_own)) {
            self.octree.crossings.push(crossing);
        }
    }
}

impl SignedDistance for Sample {
    fn is_negative(self) -> bool {
        self.is_inside()
    }
}
