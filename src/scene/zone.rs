//! Where one material gives way to another.

use super::{Origin, material};

/// Another material that takes a [`Material`](crate::Material)'s place within a range of slope, of height, or of both.
///
/// ```
/// use dunebake::{Material, Zone};
///
/// let ground = Material::sand().zone(Zone::new("rock").slope(40.0, 90.0));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Zone {
    pub(crate) material: String,
    pub(crate) slope: [f32; 2],
    pub(crate) height: [f32; 2],
    /// In degrees and in metres.
    pub(crate) fade: [f32; 2],
    pub(crate) origin: Origin,
}

impl Zone {
    /// Everywhere, until a range is set.
    pub fn new(name: &str) -> Self {
        let (material, origin) = (material::key(name), Origin::default());
        Self { material, slope: [0.0, 90.0], height: [-1e9, 1e9], fade: [5.0, 1.0], origin }
    }

    /// Sets the range in degrees from level. An overhang counts as 90.
    pub fn slope(self, from: f32, to: f32) -> Self {
        Self { slope: [from, to], ..self }
    }

    /// Sets the range of the world's y.
    pub fn height(self, from: f32, to: f32) -> Self {
        Self { height: [from, to], ..self }
    }

    /// Sets how far to each side of the ranges' ends the two are mixed. The defaults are 5° and 1 m.
    pub fn fade(self, degrees: f32, metres: f32) -> Self {
        Self { fade: [degrees, metres], ..self }
    }
}
