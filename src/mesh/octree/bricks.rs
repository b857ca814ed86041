//! A tile's bricks, by place.

use glam::IVec3;

use crate::backend::{BRICK, Brick, Sample};
use crate::mesh::sparse::SparseGrid;
use crate::mesh::tile::Tile;

pub(super) struct Bricks<'a> {
    pub tile: &'a Tile<'a>,
    pub all: &'a [Brick],
    numbers: SparseGrid,
}

impl<'a> Bricks<'a> {
    pub fn new(tile: &'a Tile<'a>, all: &'a [Brick]) -> Self {
        let mut numbers = SparseGrid::default();
        for (number, brick) in (0..).zip(all) {
            numbers.get_or_insert_with((brick.origin - tile.sampled.first) >> BRICK.ilog2(), || number);
        }
        Self { tile, all, numbers }
    }

    /// A cell's brick, and its place there.
    #[inline]
    pub fn holding(&self, cell: IVec3) -> Option<(usize, IVec3)> {
        let cell = cell - self.tile.sampled.first;
        Some((self.numbers.get(cell >> BRICK.ilog2())? as usize, cell & (BRICK - 1)))
    }

    pub fn sample(&self, cell: IVec3, corner: IVec3) -> Option<Sample> {
        self.holding(cell).map(|(brick, place)| self.all[brick].sample(place + corner))
    }
}
