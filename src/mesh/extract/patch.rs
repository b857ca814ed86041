//! The vertices of one brick: one for each sheet of a cell, or one for a whole block that is nearly flat.

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SignedDistance, SurfaceNetsBuffer, surface_nets};
use glam::{IVec3, UVec3, Vec3, Vec3A};

use super::cell::{Cell, Edge, Slopes};
use crate::backend::{BRICK, Brick, Sample};
use crate::field::Lattice;

/// How much of level 0's tolerance a merged block may take up.
const THINNING: f32 = 0.8;
/// The most that a normal may differ from its block's, however large the tolerance.
const MOST_TURN: f32 = 0.3;
/// Vertices keep away from lattice points, where those of several cells would coincide.
const SPREAD: f32 = 0.9;

impl SignedDistance for Sample {
    fn is_negative(self) -> bool {
        self.0 >> 15 != 0
    }
}

/// A cell that the surface crosses.
#[derive(Clone, Copy)]
pub(super) struct Crossed {
    pub place: [u8; 3],
    /// One bit for each corner.
    pub inside: u8,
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

pub(super) struct Patch {
    pub cells: Vec<Crossed>,
    pub positions: Vec<Vec3>,
    /// The first vertex of each cell that has more than one sheet.
    pub crowded: Vec<u32>,
    slots: [Slot; 512],
}

/// A cell's vertex before thinning, in voxels from the brick's origin.
#[derive(Clone, Copy)]
struct Draft {
    position: Vec3A,
    normal: Vec3A,
    /// The cell's place with its bits interleaved, so that each block is one run.
    code: u16,
    slopes: Slopes,
}

fn interleaved(place: IVec3) -> usize {
    const SPREAD_BITS: [usize; 8] = [0, 1, 8, 9, 64, 65, 72, 73];
    let [x, y, z] = place.to_array().map(|index| SPREAD_BITS[index as usize & 7]);
    x | y << 1 | z << 2
}

impl Patch {
    /// `last` is the tile's last sample.
    pub fn new(lattice: &Lattice, brick: &Brick, last: IVec3, buffer: &mut SurfaceNetsBuffer) -> Self {
        // The library's fastest axis is our y.
        let size = (last - brick.origin).min(IVec3::splat(BRICK)).as_uvec3();
        let samples = brick.samples.as_flattened().as_flattened();
        surface_nets(samples, &ConstShape3u32::<10, 9, 9>, [0; 3], [size.y, size.x, size.z], buffer);

        let signs = brick.samples.each_ref().map(|slice| slice.each_ref().map(column_signs));
        let mut patch = Self { cells: Vec::new(), positions: Vec::new(), crowded: Vec::new(), slots: [Slot(0); 512] };
        let mut drafts = Vec::with_capacity(buffer.positions.len());
        patch.cells.reserve_exact(buffer.positions.len());
        for ((&[y, x, z], position), normal) in buffer.surface_points.iter().zip(&buffer.positions).zip(&buffer.normals)
        {
            let place = UVec3::new(x, y, z);
            let pair =
                |dx: usize, dz: usize| [0, 1, 4, 5][usize::from(signs[z as usize + dz][x as usize + dx] >> y & 3)];
            let inside = pair(0, 0) | pair(1, 0) << 1 | pair(0, 1) << 4 | pair(1, 1) << 5;
            let centre = place.as_vec3a() + 0.5;
            patch.cells.push(Crossed { place: [x as u8, y as u8, z as u8], inside });
            drafts.push(Draft {
                position: centre + (Vec3A::new(position[1], position[0], position[2]) - centre) * SPREAD,
                normal: Vec3A::new(normal[1], normal[0], normal[2]).normalize_or_zero(),
                code: interleaved(place.as_ivec3()) as u16,
                slopes: Slopes::of(inside),
            });
        }
        drafts.sort_unstable_by_key(|draft| draft.code);
        patch.thin(brick, &drafts, BRICK as u16, THINNING * lattice.tolerances[0] / lattice.voxel);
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
        let slopes = block.iter().fold(Slopes::default(), |slopes, draft| slopes.with(draft.slopes));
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

fn column_signs(column: &[Sample; 10]) -> u16 {
    column.iter().enumerate().fold(0, |signs, (y, sample)| signs | u16::from(sample.is_negative()) << y)
}

/// Normals that turn by φ from the middle of a block to its outer vertices, (side - 1) / √2 away,
/// give a curvature. An edge across the block then sags by about φ · side² / (2 · (side - 1)) voxels.
fn is_flat(block: &[Draft], side: u16, tolerance: f32) -> bool {
    let side = f32::from(side);
    let turn = (tolerance * 2.0 * (side - 1.0) / (side * side)).min(MOST_TURN);
    let mean = block.iter().map(|draft| draft.normal).sum::<Vec3A>().normalize_or_zero();
    mean != Vec3A::ZERO && block.iter().all(|draft| draft.normal.distance_squared(mean) <= turn * turn)
}
