//! The curve through a path's points, as the window draws and picks it.

use glam::{DVec3, Vec4};

use crate::preview::document::Points;
use crate::scene::curve::{Fineness, curve};

/// In radians. With more, a bend shows its corners.
const TURN: f64 = 0.1;

pub(super) struct Course {
    pub chain: Vec<DVec3>,
    is_flat: bool,
}

impl Course {
    pub fn new(points: &Points) -> Self {
        let given = Vec::from_iter(points.all.iter().map(|&point| Vec4::from(point).as_dvec4()));
        let fineness = Fineness { sag: f64::INFINITY, turn: TURN, length: f64::INFINITY };
        let chain = if given.is_empty() { given } else { curve(&given, fineness) };
        Self { chain: chain.into_iter().map(|point| point.truncate()).collect(), is_flat: points.are_flat }
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        let point = if self.is_flat { point.with_y(0.0) } else { point };
        let to_segment = |ends: &[DVec3]| {
            let span = ends[1] - ends[0];
            let share = (point - ends[0]).dot(span) / span.length_squared().max(1e-30);
            point.distance(ends[0] + span * share.clamp(0.0, 1.0))
        };
        self.chain.windows(2).map(to_segment).fold(f64::INFINITY, f64::min)
    }
}
