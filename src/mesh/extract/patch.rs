//! The vertices of one brick: one for each sheet of a cell, or one for a whole block that is nearly flat.

use glam::{IVec3, Vec3, Vec3A};

use super::cell::{Cell, Edge, LOW_FACES, Slopes};
use super::draft::{Crossed, Draft, SPREAD, Scratch, interleaved};
use crate::backend::{BRICK, Brick};
use crate::field::Region;
use crate::mesh::tile::Tile;

/// How far a merged block's edges may sag at worst, in level 0's tolerances. Few sag half as far,
/// and mending those costs less than simplifying a denser net.
const THINNING: f32 = 2.0;
/// The most that a normal may differ from its block's, however large the tolerance.
const MOST_TURN: f32 = 0.3;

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

pub(super) struct Patch {
    pub cells: Vec<Crossed>,
    pub positions: Vec<Vec3>,
    /// The first vertex of each cell that has more than one sheet.
    pub crowded: Vec<u32>,
    slots: [Slot; 512],
}

impl Patch {
    pub fn new(&Tile { lattice, region, .. }: &Tile<'_>, brick: &Brick, scratch: &mut Scratch) -> Self {
        let mut patch = Self { cells: Vec::new(), positions: Vec::new(), crowded: Vec::new(), slots: [Slot(0); 512] };
        let drafts = scratch.draft(brick, (region.last - brick.origin).min(IVec3::splat(BRICK)).as_uvec3());
        patch.cells = drafts.iter().map(|draft| draft.cell).collect();
        if brick.origin.cmpeq(region.first).any() || (brick.origin + BRICK).cmpge(region.last).any() {
            drafts
                .iter_mut()
                .filter(|draft| grazes_side(draft, brick.origin, region))
                .for_each(|draft| draft.normal = Vec3A::ZERO);
        }
        patch.thin(brick, drafts, BRICK as u16, THINNING * lattice.tolerances[0] / lattice.voxel);
        for position in &mut patch.positions {
            let cell = position.as_ivec3();
            *position = lattice.within(brick.origin + cell, *position - cell.as_vec3());
        }
        patch
    }

    /// Only the place's low three bits count.
    pub fn slot(&self, place: IVec3) -> Slot {
        self.slots[interleaved(place)]
    }

    /// Gives a block one vertex if it can do with one, or else tries its eighths.
    fn thin(&mut self, brick: &Brick, block: &[Draft], side: u16, tolerance: f32) {
        let slopes = block.iter().fold(Slopes::default(), |slopes, draft| slopes.with(Slopes::of(draft.cell.inside)));
        if slopes.is_monotone() && (block.len() == 1 || is_flat(block, side, tolerance)) {
            block.iter().for_each(|draft| self.slots[usize::from(draft.code)] = Slot(self.positions.len() as u16));
            self.positions.push((block.iter().map(|draft| draft.position).sum::<Vec3A>() / block.len() as f32).into());
        } else if let [draft] = block {
            self.split(brick, draft);
        } else {
            let shift = 3 * (side.ilog2() - 1);
            for eighth in block.chunk_by(|a, b| a.code >> shift == b.code >> shift) {
                self.thin(brick, eighth, side / 2, tolerance);
            }
        }
    }

    /// Gives each of a cell's sheets the mean of its own crossings.
    fn split(&mut self, brick: &Brick, draft: &Draft) {
        let place = draft.position.as_ivec3();
        let cell = Cell::new(brick, place);
        let sheets = cell.sheets();
        self.slots[usize::from(draft.code)] = Slot(self.positions.len() as u16 | Slot::TANGLED);
        if sheets.count > 1 {
            self.crowded.push(self.positions.len() as u32);
        }
        for sheet in 0..sheets.count {
            let own = Edge::all().filter(|&edge| sheets.of(edge) == sheet);
            let sum = own.map(|edge| cell.crossing(edge, 0.0).extend(1.0)).sum::<glam::Vec4>();
            self.positions.push(place.as_vec3() + 0.5 + (sum.truncate() / sum.w - 0.5) * SPREAD);
        }
    }
}

/// There the border can wind about on flat ground, and a merged block's triangles would cross it.
fn grazes_side(draft: &Draft, origin: IVec3, region: Region) -> bool {
    let axis = draft.normal.abs().max_position();
    let (index, low_face) = (origin[axis] + i32::from(draft.cell.place[axis]), LOW_FACES[axis]);
    let is_crossed = |face: u8| ![0, face].contains(&(draft.cell.inside & face));
    draft.normal[axis].abs() > 0.9
        && ((index == region.first[axis] && is_crossed(low_face))
            || (index + 1 == region.last[axis] && is_crossed(!low_face)))
}

/// Normals that turn by φ from the middle of a block to its outer vertices, (side - 1) / √2 away,
/// give a curvature. An edge across the block then sags by about φ · side² / (2 · (side - 1)) voxels.
fn is_flat(block: &[Draft], side: u16, tolerance: f32) -> bool {
    let side = f32::from(side);
    let turn = (tolerance * 2.0 * (side - 1.0) / (side * side)).min(MOST_TURN);
    let mean = block.iter().map(|draft| draft.normal).sum::<Vec3A>().normalize_or_zero();
    mean != Vec3A::ZERO && block.iter().all(|draft| draft.normal.distance_squared(mean) <= turn * turn)
}
