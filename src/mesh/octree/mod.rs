//! Divides a tile into cubes: large where the surface is flat, and finer than a voxel where it is in doubt.
//!
//! The octree is not balanced, so a leaf may have neighbours of any size. They meet along minimal edges: those that no
//! leaf around them divides. See Ju et al., "Dual Contouring of Hermite Data" (2002).

mod bricks;
mod doubt;
mod edges;
mod kink;
mod leaves;
mod paint;
mod refine;

use glam::{IVec3, Vec3};

pub(super) use self::leaves::turns;
use super::context::Context;
use super::tile::FINE;
use crate::backend::{Brick, Code};
use crate::error::Result;

/// In voxels. Thinner gaps and walls are closed. It is just over the finest cell's diagonal: with less, their samples would
/// fray into specks and pinholes. With more, a wall of a quarter voxel would be lost.
const HAIRLINE: f32 = 0.225;
/// Stands for a leaf beyond a wall.
pub(super) const NO_LEAF: u32 = u32::MAX;

/// Bit `n` of a corner is its offset along axis `n`.
#[inline]
fn offset(corner: usize) -> IVec3 {
    IVec3::new(corner as i32 & 1, corner as i32 >> 1 & 1, corner as i32 >> 2)
}

/// The edges whose ends differ, each as its lower corner and its axis.
#[inline]
fn crossed_edges(inside: u8) -> impl Iterator<Item = (usize, usize)> {
    let along = |axis: u32, lower_ends: u8| u64::from((inside ^ inside >> (1 << axis)) & lower_ends) << (8 * axis);
    Code(0)
        .among(along(0, 0x55) | along(1, 0x33) | along(2, 0x0f))
        .map(|Code(bit)| (usize::from(bit % 8), usize::from(bit / 8)))
}

/// The two axes across an edge, which make a right-handed frame with its own.
#[inline]
pub(super) fn across(axis: usize) -> [usize; 2] {
    const ACROSS: &[[usize; 2]; 3] = &[[1, 2], [2, 0], [0, 1]];
    ACROSS[axis]
}

/// In eighths of a voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cube {
    pub origin: IVec3,
    pub size: i32,
}

impl Cube {
    fn voxel(cell: IVec3) -> Self {
        Self { origin: cell * FINE, size: FINE }
    }

    /// The cube of this size, at most a voxel's, that holds a cell of the fine lattice.
    fn holding(fine: IVec3, size: i32) -> Self {
        Self { origin: fine & -size, size }
    }

    pub fn corners(self) -> [IVec3; 2] {
        [self.origin, self.origin + self.size]
    }

    fn cell(self) -> IVec3 {
        self.origin >> FINE.ilog2()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub cube: Cube,
    /// False in the apron.
    pub is_own: bool,
    /// Whether the surface may pass through it more than once.
    pub is_complex: bool,
    /// Near the surface, if the samples show one sheet.
    pub draft: Option<Draft>,
}

/// A path from within the solid to outside it, in shares of a leaf's side.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub inside: Vec3,
    pub middle: Vec3,
    pub outside: Vec3,
}

/// A minimal edge whose ends differ in sign.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    /// Counter-clockwise about the axis, from the one that is low along both of the others. A large leaf may be there twice.
    pub leaves: [u32; 4],
    /// The first of the two samples between which the sign changes.
    pub start: IVec3,
    /// How far the second is from it.
    pub length: u8,
    pub axis: u8,
    pub starts_inside: bool,
    /// About where between the two it changes.
    pub share: f32,
}

impl Crossing {
    pub fn ends(&self) -> [IVec3; 2] {
        [self.start, self.start + IVec3::AXES[usize::from(self.axis)] * i32::from(self.length)]
    }
}

#[derive(Default)]
pub(super) struct Octree {
    /// Those that the surface passes through.
    pub leaves: Vec<Leaf>,
    pub crossings: Vec<Crossing>,
    /// Where a gap or a wall was left unsampled, because the budget had run out.
    pub unresolved: Vec<Vec3>,
    /// Whether the field comes to zero somewhere without a change of sign.
    pub has_touching_faces: bool,
}

pub(super) fn octree(context: &Context<'_>, bricks: &[Brick]) -> Result<Octree> {
    let index = bricks::Bricks::new(&context.tile, bricks);
    let refinement = refine::refine(context, &index)?;
    let leaves = leaves::Leaves::new(&index, &refinement, paint::mottled(context, bricks)?);
    Ok(edges::octree(&index, leaves, refinement))
}
