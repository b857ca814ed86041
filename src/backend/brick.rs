//! The lattice's samples, as backends hand them over.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3};

use super::Outline;

/// Cells along a brick's side. It has one more sample than that.
pub(crate) const BRICK: i32 = 8;

/// The upper half of a float32. Values under 10⁻³⁰ in size are −10⁻³⁰, which is inside the solid.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Sample(pub u16);

impl Sample {
    /// Rounded toward zero.
    pub fn of(value: f32) -> Self {
        Self((value.to_bits() >> 16) as u16)
    }

    /// Sizes are ordered as these bits are.
    pub fn size(self) -> u16 {
        self.0 & 0x7fff
    }

    pub fn is_inside(self) -> bool {
        self.0 >> 15 != 0
    }
}

impl From<Sample> for f32 {
    fn from(sample: Sample) -> Self {
        Self::from_bits(u32::from(sample.0) << 16)
    }
}

/// Bricks on top of each other, which share their terrain heights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stack {
    /// The lowest brick's first sample.
    pub origin: IVec3,
    /// At most [`Stack::TALLEST`].
    pub bricks: u32,
    /// Samples past this index repeat the one at it.
    pub last: IVec3,
    /// The indices of the planes that are moved to be the tile's low and high seams.
    pub seams: [IVec3; 2],
    /// How far a cell's normal may be from the mean of a block that is merged, for sides of 2, 4 and 8.
    pub turns: [f32; 3],
}

impl Stack {
    pub const TALLEST: u32 = 8;
    pub const NO_SEAMS: [IVec3; 2] = [IVec3::MIN; 2];

    pub fn origins(self) -> impl Iterator<Item = IVec3> {
        (0..self.bricks as i32).map(move |brick| self.origin + IVec3::Y * brick * BRICK)
    }

    /// Its bricks share a layer each.
    pub fn samples(self) -> usize {
        ((BRICK + 1) * (BRICK + 1) * (self.bricks as i32 * BRICK + 1)) as usize
    }

    /// How many cells the brick at this origin has before `last`.
    pub fn cells(self, origin: IVec3) -> UVec3 {
        (self.last - origin).clamp(IVec3::ZERO, IVec3::splat(BRICK)).as_uvec3()
    }
}

/// Indexed by `[z][x][y]`. The tenth of each column is padding.
pub(crate) type Samples = [[[Sample; 10]; 9]; 9];

pub(crate) struct Brick {
    pub origin: IVec3,
    pub samples: Samples,
    pub outline: Outline,
}

impl Brick {
    #[inline]
    pub fn sample(&self, place: IVec3) -> Sample {
        self.samples[place.z as usize][place.x as usize][place.y as usize]
    }

    /// Of its samples.
    pub fn greatest_size(&self) -> f32 {
        let sizes = self.samples.as_flattened().iter().flat_map(|column| &column[..=BRICK as usize]);
        Sample(sizes.fold(0, |greatest, sample| greatest.max(sample.size()))).into()
    }
}
