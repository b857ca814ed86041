//! A tile's box, and the rule that keeps its vertices apart from its neighbours'.

use glam::{BVec3, Vec3};
use rustc_hash::FxHashSet;

use super::surface::key;
use crate::field::{Lattice, Region};

/// About how many voxels a vertex can lie beyond a seam.
const STRAY: f32 = 2.0;
const MOST_NUDGES: u32 = 1000;

/// Some of the six sides of a tile's box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sides(u8);

impl Sides {
    pub const NONE: Self = Self(0);

    pub fn one(axis: usize, is_high: bool) -> Self {
        Self(1 << (axis + 3 * usize::from(is_high)))
    }

    /// From the low sides and the high ones.
    fn of([low, high]: [BVec3; 2]) -> Self {
        Self((low.bitmask() | high.bitmask() << 3) as u8)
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
        let seams = Sides::of([region.first.cmpgt(lattice.region.first), region.last.cmplt(lattice.region.last)]);
        Self { lattice, region, seams, corners: [region.first, region.last].map(|corner| lattice.point(corner)) }
    }

    /// Those of these sides that a vertex must lie in. A seam only has to be the same for both
    /// tiles, so it follows the surface wherever that is nearest.
    pub fn walls(&self, sides: Sides) -> Sides {
        Sides(sides.0 & !self.seams.0)
    }

    /// Whether a neighbour's part of the surface may reach this far.
    pub fn is_near_seam(&self, position: Vec3) -> bool {
        let reach = STRAY * self.lattice.voxel;
        let near = [position.cmplt(self.corners[0] + reach), position.cmpgt(self.corners[1] - reach)];
        self.seams.meets(Sides::of(near))
    }

    /// The nearest position that a vertex on these sides may take.
    ///
    /// Vertices can stray across a seam. So that they never weld to the neighbour's, every third
    /// float step belongs to the tile below the seam, to the seam itself, and to the tile above it.
    pub fn settle(&self, position: Vec3, sides: Sides) -> Vec3 {
        let along = |axis| self.settle_along(axis, position[axis], sides) + 0.0;
        Vec3::new(along(0), along(1), along(2))
    }

    fn settle_along(&self, axis: usize, coordinate: f32, sides: Sides) -> f32 {
        let (low, high) = (self.corners[0][axis], self.corners[1][axis]);
        let Lattice { grain, voxel, .. } = *self.lattice;
        let is_on_side = sides.axes() >> axis & 1 != 0;
        let is_high =
            if is_on_side { sides.meets(Sides::one(axis, true)) } else { coordinate - low > high - coordinate };
        let (plane, inward) = if is_high { (high, -1.0) } else { (low, 1.0) };
        let depth = (coordinate - plane) * inward;
        match self.seams.meets(Sides::one(axis, is_high)) {
            true if is_on_side || depth < 2.0 * STRAY * voxel => {
                let (grain, own) = (f64::from(grain), if is_on_side { 0.0 } else { f64::from(inward) });
                let steps = ((f64::from(coordinate) - f64::from(plane)) / grain - own) / 3.0;
                ((f64::from(plane) / grain).round() + steps.round() * 3.0 + own) as f32 * grain as f32
            }
            false if is_on_side => plane,
            // Only corner vertices may lie where two sides meet.
            false if depth <= 0.0 => plane + if sides.any() { inward * 2.0 * grain } else { 0.0 },
            _ => coordinate,
        }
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
            position[axis] += (3.0 * self.lattice.grain * (1 + turn / 3) as f32).copysign(middle - position[axis]);
        }
        self.settle(position, sides)
    }
}
