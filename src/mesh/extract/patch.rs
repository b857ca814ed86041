//! The vertices of one brick: one for each sheet of a cell, or one for a whole block that is nearly flat.

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SignedDistance, SurfaceNetsBuffer, surface_nets};
use glam::{IVec3, Vec3, Vec3Swizzles};

use super::cell::{Cell, Edge};
use crate::backend::{BRICK, Brick, Code, LOW_FACES, Outline, SPREAD, Sample, Slopes};
use crate::field::{Lattice, Region};
use crate::mesh::tile::Tile;

/// How far a merged block's edges may sag at worst, in level 0's tolerances. Few sag half as far,
/// and mending those costs less than simplifying a denser net.
const THINNING: f32 = 2.0;
/// The most that a normal may differ from its block's, however large the tolerance.
const MOST_TURN: f32 = 0.3;

/// Normals that turn by φ from the middle of a block to its outer vertices, (side - 1) / √2 away,
/// give a curvature. An edge across the block then sags by about φ · side² / (2 · (side - 1)) voxels.
pub(in crate::mesh) fn turns(lattice: &Lattice) -> [f32; 3] {
    let sag = THINNING * lattice.tolerances[0] / lattice.voxel;
    [2.0, 4.0, 8.0].map(|side| (sag * 2.0 * (side - 1.0) / (side * side)).min(MOST_TURN))
}

/// A cell's first vertex within its patch.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot(u16);

impl Slot {
    const TANGLED: u16 = 1 << 15;

    pub fn vertex(self) -> u32 {
        u32::from(self.0 & !Self::TANGLED)
    }

    /// Whether the cell may have several sheets, or a face with two segments.
    pub fn is_tangled(self) -> bool {
        self.0 & Self::TANGLED != 0
    }
}

/// A cell that the surface crosses.
#[derive(Clone, Copy)]
pub(super) struct Crossed {
    pub code: Code,
    /// One bit for each corner.
    pub inside: u8,
}

impl Crossed {
    #[inline]
    fn new(brick: &Brick, code: Code) -> Self {
        let [x, y, z] = code.place().to_array().map(|index| index as usize & 7);
        let sign = |corner: usize| brick.samples[z + corner / 4][x + corner % 2][y + corner / 2 % 2].is_negative();
        Self { code, inside: (0..8).fold(0, |inside, corner| inside | u8::from(sign(corner)) << corner) }
    }

    /// One bit for each axis along which the edge from the lowest corner is crossed.
    #[inline]
    pub fn crossed_edges(self) -> u8 {
        let changes = self.inside ^ (self.inside & 1).wrapping_neg();
        changes >> 1 & 3 | changes >> 2 & 4
    }
}

pub(super) struct Patch {
    /// The crossed cells, but for those whose edges all lie within a merged block.
    pub cells: Vec<Crossed>,
    pub positions: Vec<Vec3>,
    /// The first vertex of each cell that has more than one sheet.
    pub crowded: Vec<u32>,
    slots: Box<[Slot; 512]>,
}

struct Patcher<'a> {
    patch: Patch,
    brick: &'a Brick,
    lattice: &'a Lattice,
    net: &'a mut SurfaceNetsBuffer,
    /// One bit for each code.
    crossed: [u64; 8],
    /// These cells may not be merged.
    grazing: Vec<Code>,
    is_at_high_side: bool,
}

impl Patch {
    pub fn new(&Tile { lattice, region, .. }: &Tile<'_>, brick: &Brick, net: &mut SurfaceNetsBuffer) -> Self {
        let (crossed, mut grazing) = (brick.outline.crossed_cells(), Vec::new());
        let is_at_high_side = (brick.origin + BRICK).cmpge(region.last).any();
        if brick.origin.cmpeq(region.first).any() || is_at_high_side {
            let cells = (0..).zip(crossed).flat_map(|(eighth, cells)| Code(eighth << 6).among(cells));
            grazing.extend(cells.filter(|&code| grazes_side(brick, code, region)));
        }
        let count = crossed.iter().map(|cells| cells.count_ones() as usize).sum();
        let (cells, positions) = (Vec::with_capacity(count), Vec::with_capacity(count / 2));
        let patch = Self { cells, positions, crowded: Vec::new(), slots: Box::new([Slot(0); 512]) };
        let mut patcher = Patcher { patch, brick, lattice, net, crossed, grazing, is_at_high_side };
        patcher.block(Code(0), BRICK as u16);
        patcher.patch
    }

    pub fn slot(&self, code: Code) -> Slot {
        self.slots[usize::from(code.0) % 512]
    }
}

impl Patcher<'_> {
    /// Gives a block one vertex if it can do with one, or else tries its eighths.
    fn block(&mut self, first: Code, side: u16) {
        let (block, size) = (self.brick.outline.0[Outline::index(first, side)], side * side * side);
        let codes = first.0..first.0 + size;
        if let Some(share) = block.vertex().filter(|_| !self.grazing.iter().any(|code| codes.contains(&code.0))) {
            let slot = self.push(first.place().as_vec3() + share * f32::from(side));
            self.patch.slots[codes.start.into()..codes.end.into()].fill(slot);
            let own = u64::MAX >> (64 - size.min(64));
            for start in codes.step_by(64) {
                self.list(Code(start), self.crossed[usize::from(start / 64)] >> (start % 64) & own, side);
            }
        } else {
            for Code(eighth) in Code(0).among(block.crossed.into()) {
                let first = Code(first.0 + eighth * size / 8);
                if side > 2 { self.block(first, side / 2) } else { self.cell(first) }
            }
        }
    }

    /// Lists those of a merged block's cells that have a crossed edge on one of its faces.
    fn list(&mut self, first: Code, cells: u64, side: u16) {
        for code in first.among(cells) {
            let [x, y, z] = [0, 1, 2].map(|axis| code.starts_block(axis, side));
            let on_faces = u8::from(y | z) | u8::from(z | x) << 1 | u8::from(x | y) << 2;
            let (cell, listed) = (Crossed::new(self.brick, code), self.patch.cells.len());
            // Without a branch, which would be mispredicted half the time.
            self.patch.cells.push(cell);
            self.patch
                .cells
                .truncate(listed + usize::from((cell.crossed_edges() & on_faces != 0) | self.is_at_high_side));
        }
    }

    fn cell(&mut self, code: Code) {
        let cell = Crossed::new(self.brick, code);
        self.patch.cells.push(cell);
        self.patch.slots[usize::from(code.0)] =
            if Slopes::of(cell.inside).is_monotone() { self.whole(code.place()) } else { self.split(code.place()) };
    }

    /// Gives a cell the mean of its crossings.
    fn whole(&mut self, place: IVec3) -> Slot {
        // The library's fastest axis is our y.
        let first = place.yxz().as_uvec3();
        let samples = self.brick.samples.as_flattened().as_flattened();
        surface_nets(samples, &ConstShape3u32::<10, 9, 9>, first.into(), (first + 1).into(), self.net);
        let centre = place.as_vec3() + 0.5;
        let mean = self.net.positions.first().map_or(centre, |&[y, x, z]| Vec3::new(x, y, z));
        self.push(centre + (mean - centre) * SPREAD)
    }

    /// Gives each of a cell's sheets the mean of its own crossings.
    fn split(&mut self, place: IVec3) -> Slot {
        let (cell, first) = (Cell::new(self.brick, place), self.patch.positions.len());
        let sheets = cell.sheets();
        if sheets.count > 1 {
            self.patch.crowded.push(first as u32);
        }
        for sheet in 0..sheets.count {
            let own = Edge::all().filter(|&edge| sheets.of(edge) == sheet);
            let sum = own.map(|edge| cell.crossing(edge, 0.0).extend(1.0)).sum::<glam::Vec4>();
            self.push(place.as_vec3() + 0.5 + (sum.truncate() / sum.w - 0.5) * SPREAD);
        }
        Slot(first as u16 | Slot::TANGLED)
    }

    /// The position is in voxels from the brick's origin.
    fn push(&mut self, position: Vec3) -> Slot {
        let cell = position.as_ivec3();
        self.patch.positions.push(self.lattice.within(self.brick.origin + cell, position - cell.as_vec3()));
        Slot(self.patch.positions.len() as u16 - 1)
    }
}

/// There the border can wind about on flat ground, and a merged block's triangles would cross it.
fn grazes_side(brick: &Brick, code: Code, region: Region) -> bool {
    let index = brick.origin + code.place();
    let (is_low, is_high) = (index.cmpeq(region.first), (index + 1).cmpeq(region.last));
    (is_low | is_high).any() && {
        let (normal, inside) = (Cell::new(brick, code.place()).normal().abs(), Crossed::new(brick, code).inside);
        let (axis, is_crossed) = (normal.max_position(), |face: u8| ![0, face].contains(&(inside & face)));
        normal[axis] > 0.9
            && ((is_low.test(axis) && is_crossed(LOW_FACES[axis]))
                || (is_high.test(axis) && is_crossed(!LOW_FACES[axis])))
    }
}

impl SignedDistance for Sample {
    fn is_negative(self) -> bool {
        self.0 >> 15 != 0
    }
}
