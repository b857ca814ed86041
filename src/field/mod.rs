//! Turns a scene into one WGSL function, the buffers that it reads, and the lattice to sample it on.
//!
//! The formulas are in `shaders/`. Only the scene's structure becomes code. Its numbers go into
//! buffers, so a change of value compiles nothing.

mod code;
mod compose;
mod extent;
mod influence;
mod lattice;
mod path;
mod prune;
mod thin;

use glam::{DAffine3, DMat3, DVec3, Vec3};

pub(crate) use compose::Look;
pub(crate) use influence::Influences;
pub(crate) use lattice::{Lattice, Region, power_of_two_below};
pub(crate) use prune::Memo;

use crate::error::{Error, Place, Result, Warning};
use crate::scene::{Scene, Shape};

/// The steepness of a field about which nothing is known.
const UNBOUNDED: f64 = 1e24;

/// What a program is made for. The field is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Samples are dear, so sphere lists are pruned finely.
    BakingInSoftware,
    BakingInHardware,
    /// Every shape has a matrix, so turning or scaling one changes the buffers alone.
    #[cfg_attr(not(feature = "preview"), allow(dead_code))]
    Editing,
}

/// A scene's field, ready for a backend.
pub(crate) struct Program {
    pub lattice: Lattice,
    /// Everything that a kernel needs to call `field`.
    pub wgsl: String,
    pub look: Look,
    /// The buffers of `shaders/data.wgsl`.
    pub numbers: Vec<[u32; 4]>,
    pub tables: Vec<[u32; 4]>,
    pub cells: Vec<u32>,
    /// In the order of the fold.
    lists: Vec<PrunedList>,
    /// Whether the slope has a bound, without which little can be culled.
    pub is_bounded: bool,
    pub warnings: Vec<Warning>,
    /// Where each `code` shape is defined, and its label.
    shaders: Vec<(Place, String)>,
}

struct PrunedList {
    tree: prune::Octree,
    /// Whether its first sphere starts a fold, and so counts everywhere.
    starts_with_first: bool,
}

impl Program {
    #[cfg_attr(not(any(test, feature = "preview", feature = "shader")), expect(dead_code))]
    pub fn new(scene: &Scene, purpose: Purpose) -> Result<Self> {
        Self::with_memo(scene, purpose, None)
    }

    pub fn with_memo(scene: &Scene, purpose: Purpose, memo: Option<&Memo>) -> Result<Self> {
        scene.validate()?;
        compose::program(scene, Lattice::new(scene)?, purpose, memo)
    }

    /// As in `shaders/data.wgsl`.
    #[cfg(feature = "preview")]
    pub fn steepest_slope(&self) -> f32 {
        f32::from_bits(self.numbers[0][3])
    }

    /// The error for a NaN from the shader with this number, counted from one.
    pub fn not_a_number(&self, shader: u32, position: [f32; 3]) -> Error {
        let (place, shape) = self.shaders.get((shader as usize).wrapping_sub(1)).cloned().unwrap_or_default();
        Error::NotANumber { place, shape, position }
    }
}

/// From a shape's own space to its parent's.
pub(crate) fn placement(shape: &Shape) -> DAffine3 {
    let [x, y, z] = shape.rotation.map(sine_and_cosine);
    let about_x = DMat3::from_cols_array(&[1.0, 0.0, 0.0, 0.0, x.1, x.0, 0.0, -x.0, x.1]);
    let about_y = DMat3::from_cols_array(&[y.1, 0.0, -y.0, 0.0, 1.0, 0.0, y.0, 0.0, y.1]);
    let about_z = DMat3::from_cols_array(&[z.1, z.0, 0.0, -z.0, z.1, 0.0, 0.0, 0.0, 1.0]);
    let linear = about_z * about_y * about_x * DMat3::from_diagonal(wide(shape.scale));
    DAffine3::from_mat3_translation(linear, wide(shape.position))
}

/// Exact at right angles, so that a box that is turned by one keeps its faces on the lattice.
fn sine_and_cosine(degrees: f32) -> (f64, f64) {
    let (sine, cosine) = libm::sincos(f64::from(degrees % 360.0).to_radians());
    if degrees % 90.0 == 0.0 { (sine.round(), cosine.round()) } else { (sine, cosine) }
}

/// What a shape's own distance is multiplied by.
pub(crate) fn unit(shape: &Shape) -> f64 {
    wide(shape.scale).abs().min_element()
}

fn wide(v: [f32; 3]) -> DVec3 {
    Vec3::from(v).as_dvec3()
}
