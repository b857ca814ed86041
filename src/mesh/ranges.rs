//! The least and the greatest look that the surface has near each point.
//!
//! What an engine interpolates need not be the field's look at that very point, only somewhere within a reach of it.

use glam::{IVec3, Vec3A};

use super::facets::Look;
use super::sparse::SparseGrid;

/// A cell's side, in reaches. The eight cells around a point cover 0.3 to 0.9 of the reach along each axis. With more, looks
/// from beyond the reach would count. With less, a border of colour would need vertices ever closer to it.
const SIDE: f32 = 0.6;

#[derive(Default)]
pub(super) struct Ranges {
    cells_per_metre: f32,
    /// The number of each cell's range.
    cells: SparseGrid,
    ranges: Vec<[Look; 2]>,
    /// The cell that was added to last, as most are again.
    last: Option<(Vec3A, u32)>,
}

fn widened([low, high]: [Look; 2], [least, greatest]: [Look; 2]) -> [Look; 2] {
    [
        Look { normal: low.normal.min(least.normal), coat: low.coat.min(least.coat) },
        Look { normal: high.normal.max(greatest.normal), coat: high.coat.max(greatest.coat) },
    ]
}

impl Ranges {
    pub fn new(reach: f32) -> Self {
        Self { cells_per_metre: 1.0 / (SIDE * reach), ..Self::default() }
    }

    #[inline]
    pub fn add(&mut self, position: Vec3A, look: Look) {
        let cell = (position * self.cells_per_metre).floor();
        let number = self.last.filter(|&(last, _)| last == cell).map(|(_, number)| number).unwrap_or_else(|| {
            self.cells.get_or_insert_with(cell.as_ivec3(), || {
                self.ranges.push([look; 2]);
                self.ranges.len() as u32 - 1
            })
        });
        self.ranges[number as usize] = widened(self.ranges[number as usize], [look; 2]);
        self.last = Some((cell, number));
    }

    /// `own` is the look at the point itself.
    pub fn around(&self, position: Vec3A, own: Look) -> [Look; 2] {
        let last = (position * self.cells_per_metre + 0.5).floor().as_ivec3();
        let cells = (0..8).filter_map(|at| self.cells.get(last - IVec3::new(at & 1, at >> 1 & 1, at >> 2)));
        cells.map(|number| self.ranges[number as usize]).fold([own; 2], widened)
    }
}
