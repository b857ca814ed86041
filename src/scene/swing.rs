//! Values that change with time.

use std::f64::consts::TAU;

/// A value that swings to and fro as the scene's [`time`](crate::Scene::time) goes by. A plain `f32`
/// converts into one that stands still.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Swing {
    pub(crate) from: f32,
    pub(crate) motion: Option<Motion>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motion {
    pub to: f32,
    pub period: f32,
    pub phase: f32,
}

impl Swing {
    /// Starts at `from`, eases to `to` along a cosine, and is back after `period` seconds.
    pub fn new(from: f32, to: f32, period: f32) -> Self {
        Self { from, motion: Some(Motion { to, period, phase: 0.0 }) }
    }

    /// Sets the share of a period that has already passed at time zero.
    pub fn phase(self, phase: f32) -> Self {
        Self { motion: self.motion.map(|motion| Motion { phase, ..motion }), ..self }
    }

    pub(crate) fn at(self, time: f32) -> f32 {
        let Some(Motion { to, period, phase }) = self.motion else { return self.from };
        let turns = f64::from(time) / f64::from(period) + f64::from(phase);
        let share = 0.5 - 0.5 * libm::cos(TAU * turns.fract());
        (f64::from(self.from) * (1.0 - share) + f64::from(to) * share) as f32
    }

    pub(crate) fn ends(self) -> [f32; 2] {
        [self.from, self.motion.map_or(self.from, |motion| motion.to)]
    }
}

impl From<f32> for Swing {
    fn from(value: f32) -> Self {
        Self { from: value, motion: None }
    }
}
