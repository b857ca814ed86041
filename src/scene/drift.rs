//! Sand that the wind has banked.

use super::{Image, Kind, Shape};

const BLEND: f32 = 0.25;

/// Sand against the steep sides of the shapes before it, with a tail in their lee.
#[derive(Clone, Debug)]
#[must_use]
pub struct SandDrift {
    pub(crate) height: f32,
    pub(crate) wind: f32,
    pub(crate) tail: f32,
    /// Its heights, once it has been settled. They lie under the ground where there is no sand.
    pub(crate) surface: Option<Image>,
}

impl SandDrift {
    /// Up to this high against an obstacle. Against a low one it is lower.
    pub fn new(height: f32) -> Self {
        Self { height, wind: 0.0, tail: 6.0, surface: None }
    }

    /// Turns the wind, as [`Dunes::wind`](crate::Dunes::wind) does.
    pub fn wind(self, degrees: f32) -> Self {
        Self { wind: degrees, ..self }
    }

    /// Sets how many times as long as it is high a tail is, from 2 to 20. The default is 6.
    pub fn tail(self, tail: f32) -> Self {
        Self { tail, ..self }
    }
}

impl Shape {
    /// Banks sand against the shapes before it. The blend is 0.25.
    pub fn sand_drift(drift: SandDrift) -> Self {
        Self::new(Kind::SandDrift(drift)).blend(BLEND)
    }
}
