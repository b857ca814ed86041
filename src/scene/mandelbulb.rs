//! The form of a Mandelbulb.

use super::Swing;

/// A fractal about the Y axis, with a radius of a little over one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mandelbulb {
    pub(crate) power: Swing,
    pub(crate) iterations: u32,
    pub(crate) bailout: f32,
}

impl Default for Mandelbulb {
    fn default() -> Self {
        Self { power: 7.0.into(), iterations: 3, bailout: 256.0 }
    }
}

impl Mandelbulb {
    /// Sets the power, from 2 to 16. The default is 7.
    pub fn power(self, power: impl Into<Swing>) -> Self {
        Self { power: power.into(), ..self }
    }

    /// Sets the number of iterations, from 1 to 12. Each adds finer detail. The default is 3.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { iterations, ..self }
    }

    /// Sets the radius past which a point is iterated no further, at least 2. The default is 256.
    pub fn bailout(self, bailout: f32) -> Self {
        Self { bailout, ..self }
    }
}
