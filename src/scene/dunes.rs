//! The form of a dune field.

/// Rows of dunes across the wind, each with a gentle windward slope and a slip face at 34°.
#[derive(Clone, Debug)]
#[must_use]
pub struct Dunes {
    pub(crate) spacing: f32,
    pub(crate) height: f32,
    pub(crate) wind: f32,
    pub(crate) sinuosity: f32,
    pub(crate) seed: u32,
}

impl Dunes {
    /// Crests that are `spacing` apart, and up to `height` high. That may be a fifth of the spacing at most.
    pub fn new(spacing: f32, height: f32) -> Self {
        Self { spacing, height, wind: 0.0, sinuosity: 0.5, seed: 0 }
    }

    /// Sets where the wind blows to, in degrees about Y: 0, the default, is +X, and 90 is -Z.
    pub fn wind(self, wind: f32) -> Self {
        Self { wind, ..self }
    }

    /// From 0 for straight ridges to 1 for separate crescents. The default is 0.5.
    pub fn sinuosity(self, sinuosity: f32) -> Self {
        Self { sinuosity, ..self }
    }

    /// Picks another pattern.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }
}
