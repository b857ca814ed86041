//! Where, seen from above, a tile may have more than one layer. Only there can two triangles cross.
//!
//! Along any upright line through the tile, the triangles that face up outnumber the others by the winding number of the
//! border, which is at most one. So a line that meets none of the others meets at most one triangle. That fails if the
//! border crosses the tile's floor or its ceiling.

use glam::{UVec2, Vec3, Vec3Swizzles};

use crate::mesh::crossing::faces_up;
use crate::mesh::editor::Editor;
use crate::mesh::geometry::Bounds;
use crate::mesh::tile::{Sides, Tile};

const CELLS: u32 = u64::BITS;

pub(super) struct Overhangs {
    low: Vec3,
    cells_per_metre: Vec3,
    /// One bit for each cell of a grid over the tile.
    rows: [u64; CELLS as usize],
}

impl Overhangs {
    pub fn new(tile: &Tile<'_>) -> Self {
        let [low, high] = [Vec3::MIN, Vec3::MAX].map(|corner| tile.settle(corner, Sides::NONE));
        Self { low, cells_per_metre: CELLS as f32 / (high - low), rows: [0; CELLS as usize] }
    }

    pub fn add(&mut self, editor: &Editor, faces: &[u32]) {
        for &face in faces {
            let corners = editor.corners(face);
            if editor.triangle(face).iter().any(|&corner| editor.vertex(corner).sides.flatten(Vec3::Y) == Vec3::ZERO) {
                return self.rows.fill(u64::MAX);
            } else if !faces_up(corners) {
                let (rows, bits) = self.cells(Bounds::of(corners));
                self.rows[rows].iter_mut().for_each(|row| *row |= bits);
            }
        }
    }

    pub fn meet(&self, bounds: Bounds) -> bool {
        let (rows, bits) = self.cells(bounds);
        self.rows[rows].iter().any(|row| row & bits != 0)
    }

    fn cells(&self, Bounds(corners): Bounds) -> (std::ops::RangeInclusive<usize>, u64) {
        let [first, last] = corners.map(|it| {
            ((Vec3::from(it) - self.low) * self.cells_per_metre).xz().as_uvec2().min(UVec2::splat(CELLS - 1))
        });
        (first.y as usize..=last.y as usize, (u64::MAX << first.x) & (u64::MAX >> (CELLS - 1 - last.x)))
    }
}
