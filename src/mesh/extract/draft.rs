//! A rough vertex for each crossed cell of a brick.
//!
//! Most are merged with their neighbours, so a draft is only one step of Newton's method from its
//! cell's middle. A cell that keeps a vertex of its own gets that from fast-surface-nets.

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SignedDistance, SurfaceNetsBuffer, surface_nets};
use glam::{IVec3, UVec3, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::backend::{Brick, Sample};

/// Vertices keep away from lattice points, where those of several cells would coincide.
pub(super) const SPREAD: f32 = 0.9;

impl SignedDistance for Sample {
    fn is_negative(self) -> bool {
        self.0 >> 15 != 0
    }
}

/// A cell's place in its brick, with the bits of x, y and z interleaved.
/// In this order, each block of 2³ or 4³ cells is one run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Code(pub u16);

impl Code {
    /// The bits of x.
    const X: u16 = 0o111;

    /// Only the place's low three bits count.
    pub fn of(place: IVec3) -> Self {
        let spread = |index: i32| [0, 0o1, 0o10, 0o11, 0o100, 0o101, 0o110, 0o111][index as usize & 7];
        Self(spread(place.x) | spread(place.y) << 1 | spread(place.z) << 2)
    }

    #[inline]
    pub fn place(self) -> IVec3 {
        // The product has the three bits side by side.
        let along = |axis: u32| i32::from(((self.0 >> axis & Self::X) * 0b10101) >> 4 & 7);
        IVec3::new(along(0), along(1), along(2))
    }

    /// Whether the cell lies on this axis's low face of its block with this side.
    #[inline]
    pub fn starts_block(self, axis: usize, side: u16) -> bool {
        self.0 & Self::X << axis & (side * side * side - 1) == 0
    }

    /// The cell before this one along an axis, which is in the brick before if this one starts its own.
    #[inline]
    pub fn before(self, axis: usize) -> Self {
        let bits = Self::X << axis;
        Self(self.0 & !bits | (self.0 & bits).wrapping_sub(1) & bits)
    }
}

/// A cell that the surface crosses.
#[derive(Clone, Copy)]
pub(super) struct Crossed {
    pub code: Code,
    /// One bit for each corner.
    pub inside: u8,
}

impl Crossed {
    /// One bit for each axis along which the edge from the lowest corner is crossed.
    #[inline]
    pub fn crossed_edges(self) -> u8 {
        let changes = self.inside ^ (self.inside & 1).wrapping_neg();
        changes >> 1 & 3 | changes >> 2 & 4
    }
}

/// A cell's vertex before thinning, in voxels from the brick's origin.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub position: Vec3A,
    /// Zero keeps the cell from being merged.
    pub normal: Vec3A,
    pub cell: Crossed,
}

/// The drafts of the brick's first `size` cells, in the order of their codes.
pub(super) fn draft(brick: &Brick, size: UVec3, drafts: &mut Vec<Draft>) {
    drafts.clear();
    for (eighth, mut crossed) in (0..).zip(crossed_cells(brick, size)) {
        while crossed != 0 {
            drafts.push(Draft::new(brick, Code(eighth << 6 | crossed.trailing_zeros() as u16)));
            crossed &= crossed - 1;
        }
    }
}

/// One bit for each code.
fn crossed_cells(brick: &Brick, size: UVec3) -> [u64; 8] {
    let mut signs = [[0; 9]; 9];
    for (signs, column) in signs.as_flattened_mut().iter_mut().zip(brick.samples.as_flattened()) {
        // The product gathers the signs of four samples in its top bits.
        let four = |first: usize| {
            let packed = (0..4).fold(0, |packed, y| packed | u64::from(column[first + y].0) << (16 * y));
            ((packed & 0x8000_8000_8000_8000).wrapping_mul(0x2000_4000_8001) >> 60) as u16
        };
        *signs = four(0) | four(4) << 4 | u16::from(column[8].is_negative()) << 8;
    }
    let mut cells = [0; 8];
    for z in 0..size.z.min(8) as usize {
        for x in 0..size.x.min(8) as usize {
            let [a, b, c, d] = [signs[z][x], signs[z][x + 1], signs[z + 1][x], signs[z + 1][x + 1]];
            let (any, all) = (a | b | c | d, a & b & c & d);
            let crossed = u64::from((any | any >> 1) & !(all & all >> 1)) & ((1 << size.y) - 1);
            let foot = usize::from(Code::of(IVec3::new(x as i32, 0, z as i32)).0);
            let spread = |four: u64| (four & 1 | (four & 2) << 1 | (four & 4) << 14 | (four & 8) << 15) << (foot % 64);
            cells[foot / 64 % 8] |= spread(crossed);
            cells[(foot / 64 + 2) % 8] |= spread(crossed >> 4);
        }
    }
    cells
}

impl Draft {
    #[inline]
    fn new(brick: &Brick, code: Code) -> Self {
        let place = code.place();
        let (x, y, z) = (place.x as usize, place.y as usize, place.z as usize);
        let [near, far] = [&brick.samples[z], &brick.samples[z + 1]];
        let face = |side: &[[Sample; 10]; 9]| {
            Vec4::new(side[x][y].into(), side[x + 1][y].into(), side[x][y + 1].into(), side[x + 1][y + 1].into())
        };
        let (near, far) = (face(near), face(far));
        let inside = (near.is_negative_bitmask() | far.is_negative_bitmask() << 4) as u8;

        // Four times the gradient, and eight times the value.
        let (sums, rises) = (near + far, far - near);
        let sum_of = |a: Vec4, b: Vec4| Vec4::new(a.x, a.z, b.x, b.z) + Vec4::new(a.y, a.w, b.y, b.w);
        let totals = sum_of(
            sum_of(sums.yxwz() * Vec4::new(1.0, -1.0, 1.0, -1.0), sums.zwxy() * Vec4::new(1.0, 1.0, -1.0, -1.0)),
            sum_of(rises, sums),
        );
        let gradient = Vec3A::from_vec4(totals);
        let inverse = gradient.length_recip();
        let inverse = if inverse.is_finite() { inverse } else { 0.0 };
        let normal = gradient * inverse;
        let step = (normal * (totals.w * inverse / 2.0)).clamp(Vec3A::splat(-SPREAD / 2.0), Vec3A::splat(SPREAD / 2.0));
        Self { position: place.as_vec3a() + 0.5 - step, normal, cell: Crossed { code, inside } }
    }

    /// The mean of the cell's crossings.
    pub fn exact_position(&self, brick: &Brick, buffer: &mut SurfaceNetsBuffer) -> Vec3 {
        let place = self.cell.code.place().as_uvec3();
        // The library's fastest axis is our y.
        let first = UVec3::new(place.y, place.x, place.z);
        let samples = brick.samples.as_flattened().as_flattened();
        surface_nets(samples, &ConstShape3u32::<10, 9, 9>, first.into(), (first + 1).into(), buffer);
        let centre = place.as_vec3() + 0.5;
        buffer.positions.first().map_or(centre, |&[y, x, z]| centre + (Vec3::new(x, y, z) - centre) * SPREAD)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_give_back_their_places_and_their_neighbours() {
        for code in (0..512).map(Code) {
            assert!(Code::of(code.place()) == code);
            assert!((0..3).all(|axis| code.before(axis) == Code::of(code.place() - IVec3::AXES[axis])));
        }
    }
}
