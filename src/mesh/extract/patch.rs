//! The vertices of one brick: one for each sheet of a cell, or one for a whole block that is nearly flat.

use fast_surface_nets::SurfaceNetsBuffer;
use glam::{IVec3, Vec3, Vec3A};

use super::cell::{Cell, Edge, LOW_FACES, Slopes};
use super::draft::{Code, Crossed, Draft, SPREAD, draft};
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
    /// The crossed cells, but for those whose edges all lie within a merged block.
    pub cells: Vec<Crossed>,
    pub positions: Vec<Vec3>,
    /// The first vertex of each cell that has more than one sheet.
    pub crowded: Vec<u32>,
    slots: Box<[Slot; 512]>,
}

/// Makes the patches of one brick after another, in the same memory.
#[derive(Default)]
pub(super) struct Patcher {
    drafts: Vec<Draft>,
    thinner: Thinner,
}

#[derive(Default)]
struct Thinner {
    net: SurfaceNetsBuffer,
    /// In voxels.
    tolerance: f32,
    /// For each draft that has its vertex, the side of the block that shares it.
    sides: Vec<u16>,
    positions: Vec<Vec3>,
}

impl Patch {
    pub fn slot(&self, code: Code) -> Slot {
        self.slots[usize::from(code.0) % 512]
    }
}

impl Patcher {
    pub fn patch(&mut self, &Tile { lattice, region, .. }: &Tile<'_>, brick: &Brick) -> Patch {
        let Self { drafts, thinner } = self;
        draft(brick, (region.last - brick.origin).min(IVec3::splat(BRICK)).as_uvec3(), drafts);
        let is_at_high_side = (brick.origin + BRICK).cmpge(region.last).any();
        if brick.origin.cmpeq(region.first).any() || is_at_high_side {
            drafts
                .iter_mut()
                .filter(|draft| grazes_side(draft, brick.origin, region))
                .for_each(|draft| draft.normal = Vec3A::ZERO);
        }
        let mut patch =
            Patch { cells: Vec::new(), positions: Vec::new(), crowded: Vec::new(), slots: Box::new([Slot(0); 512]) };
        thinner.tolerance = THINNING * lattice.tolerances[0] / lattice.voxel;
        thinner.thin(&mut patch, brick, drafts, BRICK as u16);

        let place = |position: Vec3| {
            let cell = position.as_ivec3();
            lattice.within(brick.origin + cell, position - cell.as_vec3())
        };
        patch.positions = thinner.positions.drain(..).map(place).collect();
        // Without a branch, which would be mispredicted half the time.
        let (mut cells, mut kept): (Vec<Crossed>, _) = (drafts.iter().map(|draft| draft.cell).collect(), 0);
        for (&Draft { cell, .. }, side) in drafts.iter().zip(thinner.sides.drain(..)) {
            let [x, y, z] = [0, 1, 2].map(|axis| cell.code.starts_block(axis, side));
            let on_faces = u8::from(y | z) | u8::from(z | x) << 1 | u8::from(x | y) << 2;
            cells[kept] = cell;
            kept += usize::from((cell.crossed_edges() & on_faces != 0) | is_at_high_side);
        }
        cells.truncate(kept);
        Patch { cells, ..patch }
    }
}

impl Thinner {
    /// Gives a block one vertex if it can do with one, or else tries its eighths.
    fn thin(&mut self, patch: &mut Patch, brick: &Brick, block: &[Draft], side: u16) {
        let is_monotone = || {
            block
                .iter()
                .fold(Slopes::default(), |slopes, draft| slopes.with(Slopes::of(draft.cell.inside)))
                .is_monotone()
        };
        let slot = Slot(self.positions.len() as u16);
        let slot = match block {
            [draft] if is_monotone() => {
                self.positions.push(draft.exact_position(brick, &mut self.net));
                slot
            }
            [draft] => {
                self.split(patch, brick, draft);
                self.sides.push(1);
                patch.slots[usize::from(draft.cell.code.0)] = Slot(slot.0 | Slot::TANGLED);
                return;
            }
            _ if is_flat(block, side, self.tolerance) && is_monotone() => {
                let sum: Vec3A = block.iter().map(|draft| draft.position).sum();
                self.positions.push((sum / block.len() as f32).into());
                slot
            }
            _ => {
                let shift = 3 * (side.ilog2() - 1);
                let eighths = block.chunk_by(|a, b| a.cell.code.0 >> shift == b.cell.code.0 >> shift);
                return eighths.for_each(|eighth| self.thin(patch, brick, eighth, side / 2));
            }
        };
        for draft in block {
            patch.slots[usize::from(draft.cell.code.0)] = slot;
            self.sides.push(side);
        }
    }

    /// Gives each of a cell's sheets the mean of its own crossings.
    fn split(&mut self, patch: &mut Patch, brick: &Brick, draft: &Draft) {
        let place = draft.cell.code.place();
        let cell = Cell::new(brick, place);
        let sheets = cell.sheets();
        if sheets.count > 1 {
            patch.crowded.push(self.positions.len() as u32);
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
    let (index, low_face) = (origin[axis] + draft.cell.code.place()[axis], LOW_FACES[axis]);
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
