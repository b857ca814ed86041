//! A tile's box, and where in it a vertex may lie.
//!
//! A seam's vertices lie in its plane, and all others strictly inside the box. So no two tiles can cross.

use glam::{BVec3, IVec3, Vec3};

use super::geometry::least_height;
use crate::field::{Lattice, Region};

/// The mesher counts in eighths of a voxel. A wall of a quarter voxel is thicker than the diagonal of such a cell, and
/// so is found whole at any angle. With quarters it would have holes.
pub(super) const FINE: i32 = 8;

/// Some of the six sides of a tile's box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sides(u8);

impl Sides {
    pub const NONE: Self = Self(0);

    /// From the low sides and the high ones.
    fn of([low, high]: [BVec3; 2]) -> Self {
        Self((low.bitmask() | high.bitmask() << 3) as u8)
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

    /// The low sides and the high ones.
    fn masks(self) -> [BVec3; 2] {
        [self.0, self.0 >> 3].map(|bits| BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0))
    }

    /// The part of a direction that stays on these sides.
    pub fn flatten(self, direction: Vec3) -> Vec3 {
        let [low, high] = self.masks();
        Vec3::select(low | high, Vec3::ZERO, direction)
    }
}

pub(super) struct Tile<'a> {
    pub lattice: &'a Lattice,
    pub region: Region,
    /// The region, and an apron of one cell beyond each seam. Both tiles divide the cells at a seam alike.
    pub sampled: Region,
    /// The sides that another tile shares. The rest are walls, where the lattice ends.
    pub seams: Sides,
    /// The lattice indices of the low seams and of the high ones.
    pub seam_planes: [IVec3; 2],
    /// How far a vertex keeps from the faces of a box that it must lie within.
    pub margin: f32,
    corners: [Vec3; 2],
}

impl<'a> Tile<'a> {
    pub fn new(lattice: &'a Lattice, region: Region) -> Self {
        let (low, high) = (region.first.cmpgt(lattice.region.first), region.last.cmplt(lattice.region.last));
        let mut tile = Self {
            lattice,
            region,
            sampled: region.with_apron(lattice.region),
            seams: Sides::of([low, high]),
            seam_planes: [IVec3::select(low, region.first, IVec3::MIN), IVec3::select(high, region.last, IVec3::MIN)],
            margin: lattice.grid.unwrap_or_else(|| lattice.margin()),
            corners: [Vec3::ZERO; 2],
        };
        tile.corners = tile.room([region.first * FINE, region.last * FINE]);
        tile
    }

    /// Where a point of the fine lattice is sampled.
    #[inline]
    pub fn sample(&self, fine: IVec3) -> Vec3 {
        let (cell, rest) = (fine >> FINE.ilog2(), fine & (FINE - 1));
        let low = self.lattice.sample(cell, self.seam_planes);
        if rest == IVec3::ZERO {
            return low;
        }
        low + (self.lattice.sample(cell + 1, self.seam_planes) - low) * (rest.as_vec3() / FINE as f32)
    }

    /// The box between two points of the fine lattice. On a grid it is rounded up, which keeps a face at a round number
    /// within the cells that find it.
    #[inline]
    pub fn room(&self, corners: [IVec3; 2]) -> [Vec3; 2] {
        let exact = [self.sample(corners[0]), self.sample(corners[1])];
        let Some(step) = self.lattice.grid else { return exact };
        exact.map(|corner| (corner / step).ceil().min((self.lattice.walls[1] / step).floor()) * step)
    }

    /// The nearest position strictly within a box, which may be flat: a face or an edge.
    #[inline]
    pub fn confine(&self, position: Vec3, [low, high]: [Vec3; 2]) -> Vec3 {
        let position = self.lattice.grid.map_or(position, |step| (position / step).round() * step);
        Vec3::select(low.cmpeq(high), low, position.max(low + self.margin).min(high - self.margin)) + 0.0
    }

    /// The nearest position that a vertex on these sides may take.
    pub fn settle(&self, position: Vec3, sides: Sides) -> Vec3 {
        let ([low, high], [is_low, is_high]) = (self.corners, sides.masks());
        self.confine(position, [Vec3::select(is_high, high, low), Vec3::select(is_low, low, high)])
    }

    /// The sides on which a vertex lies.
    pub fn sides_at(&self, position: Vec3) -> Sides {
        Sides::of(self.corners.map(|corner| position.cmpeq(corner)))
    }

    /// The sides in which all of a box of the fine lattice lies.
    pub fn sides_holding(&self, [low, high]: [IVec3; 2]) -> Sides {
        Sides::of([high.cmpeq(self.region.first * FINE), low.cmpeq(self.region.last * FINE)])
    }

    /// Whether a box of the fine lattice reaches a seam's plane, from either side.
    #[inline]
    pub fn touches_seam(&self, [low, high]: [IVec3; 2]) -> bool {
        let reaches = |plane: IVec3| low.cmple(plane * FINE) & high.cmpge(plane * FINE);
        self.seams.meets(Sides::of([reaches(self.region.first), reaches(self.region.last)]))
    }

    /// The gradient's step among cells that are finer than a voxel.
    pub fn fine_step(&self) -> f32 {
        (self.lattice.gradient_step() / 4.0).max(8.0 * self.lattice.grain).min(self.lattice.gradient_step())
    }

    /// With a thousandth to spare, for whoever measures it another way.
    pub fn is_sliver(&self, corners: [Vec3; 3]) -> bool {
        least_height(corners) < 1.001 * f64::from(self.lattice.least_height())
    }

    /// The least height of a triangle that an edit makes. Rounding must not bring it under the one that is promised.
    pub fn plump_height(&self) -> f32 {
        1.05 * self.lattice.least_height()
    }

    /// Two vertices that are nearer than this would make slivers, or have the same normal across a crease.
    pub fn least_gap(&self) -> f32 {
        (6.0 * self.lattice.least_height()).max(self.fine_step()).max(self.margin)
    }
}
