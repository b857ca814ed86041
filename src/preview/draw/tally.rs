//! What the stages counted while they drew.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::Shot;
use crate::error::Result;
use crate::preview::words::metres;

/// As in `shaders/preview/compare.wgsl`.
const PARTS: f64 = 4096.0;

/// How the mesh differs from the field, as far as a picture shows them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The largest distance from the mesh to the field's surface, in metres, over the pixels that show the mesh.
    pub largest: f32,
    /// The mean of those distances.
    pub mean: f32,
    /// The share of all pixels, from 0 to 1, in which one of the two shows a surface that the other lacks.
    pub coverage: f32,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (largest, mean, percent) = (metres(self.largest), metres(self.mean), 100.0 * self.coverage);
        write!(f, "largest difference {largest}, mean {mean}, coverage differs in {percent:.3}% of pixels")
    }
}

/// `Tally` of `shaders/preview/trace.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::preview) struct Tally {
    pub out_of_steps: u32,
    nan_count: u32,
    nan_shader: u32,
    nan_position: [f32; 3],
    compared: u32,
    uncovered: u32,
    largest: f32,
    sum: [u32; 2],
}

impl Tally {
    pub(super) fn check(self, shot: &Shot<'_>) -> Result<Self> {
        match self.nan_count {
            0 => Ok(self),
            _ => Err(shot.field.program.not_a_number(self.nan_shader, self.nan_position)),
        }
    }

    /// Only the diff view counts this.
    pub fn difference(&self, shot: &Shot<'_>) -> Difference {
        let parts = u64::from(self.sum[1]) << 32 | u64::from(self.sum[0]);
        Difference {
            largest: self.largest,
            mean: (parts as f64 / PARTS / f64::from(self.compared.max(1))) as f32 * shot.tolerance(),
            coverage: self.uncovered as f32 / shot.camera.size.element_product(),
        }
    }
}
