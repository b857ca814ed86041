//! The places where a level breaks a promise.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashSet;

use crate::backend::BRICK;

/// Where a level still misses the tolerance, or faces the wrong way.
pub(super) struct Flaw {
    pub place: Vec3,
    pub size: f32,
}

/// Some places, to the nearest brick.
pub(super) struct Places {
    brick_side: f32,
    bricks: FxHashSet<IVec3>,
    /// The first in each brick.
    pub list: Vec<Vec3>,
}

impl Places {
    pub fn new(voxel: f32, places: impl IntoIterator<Item = Vec3>) -> Self {
        let mut this = Self { brick_side: voxel * BRICK as f32, bricks: FxHashSet::default(), list: Vec::new() };
        for place in places {
            if this.bricks.insert(this.brick_at(place)) {
                this.list.push(place);
            }
        }
        this
    }

    pub fn are_near(&self, place: Vec3) -> bool {
        let first = self.brick_at(place) - 1;
        (0..27).any(|index| self.bricks.contains(&(first + IVec3::new(index % 3, index / 3 % 3, index / 9))))
    }

    fn brick_at(&self, place: Vec3) -> IVec3 {
        (place / self.brick_side).floor().as_ivec3()
    }
}
