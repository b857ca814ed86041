//! A tile's box, and the rule that keeps its vertices apart from its neighbours'.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::surface::key;
use crate::field::{Lattice, Region};

/// Within this many voxels of a seam, a neighbour's vertex may come close.
const SEAM_REACH: f32 = 4.0;
const MOST_NUDGES: u32 = 1000;

/// Some of the six sides of a tile's box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sides(u8);

impl Sides {
    pub const NONE: Self = Self(0);

    pub fn one(axis: usize, is_high: bool) -> Self {
        Self(1 << (axis + 3 * usize::from(is_high)))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn shared(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn any_high(self) -> bool {
        self.0 >= 8
    }

    /// One bit for each axis along which a point on these sides cannot move.
    pub fn axes(self) -> u32 {
        u32::from(self.0 | self.0 >> 3) & 7
    }

    /// The part of a direction that stays on these sides.
    pub fn flatten(self, direction: Vec3) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| if self.axes() >> axis & 1 == 0 { direction[axis] } else { 0.0 }))
    }
}

pub(super) struct Tile<'a> {
    pub lattice: &'a Lattice,
    pub region: Region,
    /// The sides that another tile shares. The rest are walls, where the lattice ends.
    pub seams: Sides,
    corners: [Vec3; 2],
}

impl<'a> Tile<'a> {
    pub fn new(lattice: &'a Lattice, region: Region) -> Self {
        let inner = [region.first.cmpgt(lattice.region.first), region.last.cmplt(lattice.region.last)];
        let seams = Sides((inner[0].bitmask() | inner[1].bitmask() << 3) as u8);
        Self { lattice, region, seams, corners: [region.first, region.last].map(|corner| lattice.point(corner)) }
    }

    /// The nearest position that a vertex on these sides may take.
    ///
    /// A vertex may poke through a seam, as the tip of a crease can. So that it never welds to one
    /// of the neighbour's, the tile below a seam takes even float steps and the tile above it odd ones.
    pub fn settle(&self, position: Vec3, sides: Sides) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| self.settle_along(axis, position[axis], sides) + 0.0))
    }

    fn settle_along(&self, axis: usize, mut coordinate: f32, sides: Sides) -> f32 {
        let [low, high] = self.corners.map(|corner| corner[axis]);
        if sides.axes() >> axis & 1 != 0 {
            return if sides.meets(Sides::one(axis, true)) { high } else { low };
        }
        let Lattice { grain, voxel, .. } = *self.lattice;
        let is_high = coordinate - low > high - coordinate;
        let (plane, inward) = if is_high { (high, -1.0) } else { (low, 1.0) };
        let depth = (coordinate - plane) * inward;
        if !self.seams.meets(Sides::one(axis, is_high)) {
            coordinate = if depth > 0.0 { coordinate } else { plane };
        } else if depth < SEAM_REACH * voxel {
            let parity = if is_high { 0.0 } else { 1.0 };
            coordinate = (((coordinate / grain - parity) / 2.0).round() * 2.0 + parity) * grain;
        }
        // Only corner vertices may lie where two sides meet.
        if coordinate == plane && sides.any() { plane + inward * 2.0 * grain } else { coordinate }
    }

    /// The first position, from this one on, that is not taken yet.
    pub fn claim(&self, mut position: Vec3, sides: Sides, taken: &mut FxHashSet<[u32; 3]>) -> Vec3 {
        for turn in 0..MOST_NUDGES {
            if taken.insert(key(position)) {
                break;
            }
            position = self.nudge(position, sides, turn);
        }
        position
    }

    /// A position a few float steps away, toward the tile's middle along one of the free axes.
    pub fn nudge(&self, mut position: Vec3, sides: Sides, turn: u32) -> Vec3 {
        let free = (0..3).filter(|axis| sides.axes() >> axis & 1 == 0);
        if let Some(axis) = free.cycle().nth(turn as usize % 6) {
            let middle = (self.corners[0][axis] + self.corners[1][axis]) / 2.0;
            position[axis] += (2.0 * self.lattice.grain * (1 + turn / 3) as f32).copysign(middle - position[axis]);
        }
        self.settle(position, sides)
    }
}
