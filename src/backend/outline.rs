//! What a backend finds out about a brick's cells, so that the mesher need not look at each.
//!
//! The brick, its eighths and their eighths are blocks with sides of 8, 4 and 2 cells. Each says which of its own
//! eighths the surface crosses, and gives one vertex if that can stand for all its cells. It can if the signs are
//! [monotone](Slopes::is_monotone) and the cells' normals nearly agree.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

/// For each axis, one bit for each corner of a cell's low face.
const LOW_FACES: [u8; 3] = [0x55, 0x33, 0x0f];
/// Vertices keep to this middle share of their cell, away from lattice points where several would coincide.
pub(crate) const SPREAD: f32 = 0.9;

/// The blocks, from the largest to the smallest, and then by their first cell's code.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Outline(pub [Block; 73]);

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    /// One bit for each eighth.
    pub crossed: u8,
    /// In 256ths of the block's side, rounded down. Zero if there is none.
    pub vertex: [u8; 3],
}

impl Outline {
    /// Of the block with this side that holds the cell.
    pub fn index(cell: Code, side: u16) -> usize {
        let shift = 3 * side.ilog2();
        usize::from((0o111 >> shift) + (cell.0 >> shift))
    }
}

impl Block {
    /// As a share of the block's side, from its lowest corner.
    pub fn vertex(self) -> Option<Vec3> {
        (self.vertex != [0; 3]).then(|| (Vec3::from(self.vertex.map(f32::from)) + 0.5) / 256.0)
    }
}

/// A cell's place in its brick, with the bits of x, y and z interleaved.
/// In this order, each block of 2³ or 4³ cells is one run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Code(pub u16);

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

    /// The cells that these bits stand for, if the lowest is this one.
    #[inline]
    pub fn among(self, bits: u64) -> impl Iterator<Item = Self> {
        let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| Self(self.0 + rest.trailing_zeros() as u16))
    }
}

/// Along which axes the solid is left, and along which it is entered, anywhere in some cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slopes(u8);

impl Slopes {
    /// From one bit for each corner that is inside.
    pub fn of(inside: u8) -> Self {
        const TABLE: [u8; 256] = {
            let mut table = [0; 256];
            let mut entry = 0;
            while entry < 256 * 3 {
                let (inside, axis) = (entry / 3, entry % 3);
                let lower_ends = LOW_FACES[axis] as usize;
                let (low, high) = (inside & lower_ends, inside >> (1 << axis) & lower_ends);
                table[inside] |= ((low & !high != 0) as u8 | ((high & !low != 0) as u8) << 3) << axis;
                entry += 1;
            }
            table
        };
        Self(TABLE[usize::from(inside)])
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// If the sign changes only one way along each axis, a box holds one disc of surface, each of
    /// its faces one curve, and each of its edges one crossing. So it can stand in for a cell.
    pub fn is_monotone(self) -> bool {
        self.0 & self.0 >> 3 == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_give_back_their_places() {
        for code in (0..512).map(Code) {
            assert!(Code::of(code.place()) == code);
        }
    }
}
