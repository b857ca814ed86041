//! A point of the mesh, and what the field looks like there.

use glam::Vec3;

use super::tile::Sides;
use crate::backend::{Hit, Root};

/// A normal that turns by more than this within the gradient's step is a mix of two faces'. With less, tight curves would
/// count as creases. With more, a mixed normal could be off by several degrees.
const CREASE_BEND: f32 = 0.1;

pub(super) type Triangle = [u32; 3];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// The field's. On a crease it is a mix of both faces'.
    pub normal: Vec3,
    /// Roughly the angle by which the normal turns in a metre.
    pub curvature: f32,
    /// The sides of the tile on whose border it is.
    pub sides: Sides,
    pub is_on_crease: bool,
    /// It is only near the surface: on a face that closes a hairline, or in a leaf where no root was found.
    pub is_loose: bool,
    /// Another sheet may be within half a voxel of it.
    pub is_crowded: bool,
}

impl Vertex {
    pub fn new(position: Vec3, sides: Sides, job: &Root, hit: &Hit) -> Self {
        let (is_on_crease, is_loose) = (hit.is_on_crease(), hit.is_found == 0);
        Self {
            position,
            normal: hit.normal,
            curvature: hit.curvature(job.step),
            sides,
            is_on_crease,
            is_loose,
            is_crowded: false,
        }
    }

    pub fn loose(position: Vec3, sides: Sides, normal: Vec3) -> Self {
        Self { position, normal: normal.normalize_or(Vec3::Y), sides, is_loose: true, ..Self::default() }
    }
}

impl Hit {
    pub(super) fn curvature(&self, step: f32) -> f32 {
        if self.is_on_jump() { 0.0 } else { self.bend / step }
    }

    pub(super) fn is_on_crease(&self) -> bool {
        self.bend > CREASE_BEND && !self.is_on_jump()
    }

    /// Where the field jumps across zero, one side's difference is all of the gradient, so the bend is exactly two.
    fn is_on_jump(&self) -> bool {
        (self.bend - 2.0).abs() < 0.002
    }
}

/// A triangle's directed edges.
#[inline]
pub(super) fn edges([a, b, c]: Triangle) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// A position that can be hashed and ordered. Equal keys weld.
pub(super) fn key(position: Vec3) -> [u32; 3] {
    position.to_array().map(|coordinate| (coordinate + 0.0).to_bits())
}
