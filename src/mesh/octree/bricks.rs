//! A tile's bricks, by place.

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::backend::{BRICK, Brick, Sample};
use crate::mesh::tile::Tile;

pub(super) struct Bricks<'a> {
    pub tile: &'a Tile<'a>,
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
