//! The handles around the selection.
//!
//! ```text
//!       ▲        arrows move along an axis, the middle across the picture, and the tile over level ground
//!     ╭ ■ ╮ ◇    squares scale along an axis, and the diamond scales evenly
//!     ╰ ●─■──▶   rings turn
//!         ▱
//! ```

use std::f32::consts::TAU;

use eframe::egui::{Color32, Painter, Pos2, Shape, Vec2, epaint::CircleShape, vec2};
use glam::Vec3;

use super::grab::{AXIS_NAMES, Constraint, Verb};
use super::subject::Subject;
use crate::preview::window::lens::Lens;

/// In points.
const ARM: f32 = 96.0;
const RING_SEGMENTS: usize = 96;
pub(super) const COLOURS: [Color32; 3] =
    [Color32::from_rgb(240, 64, 64), Color32::from_rgb(70, 205, 70), Color32::from_rgb(64, 128, 255)];
const EDGE: (f32, Color32) = (1.0, Color32::from_black_alpha(200));

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Handle(pub Verb, pub Constraint);

impl Handle {
    /// The later lie on top.
    pub fn all() -> impl Iterator<Item = Self> {
        let along = [Verb::Turn, Verb::Move, Verb::Scale]
            .into_iter()
            .flat_map(|verb| (0..3).map(move |axis| Self(verb, Constraint::Along(axis))));
        along.chain([
            Self(Verb::Scale, Constraint::Free),
            Self(Verb::Move, Constraint::Across(1)),
            Self(Verb::Move, Constraint::Free),
        ])
    }

    pub fn name(self) -> String {
        match self {
            Self(Verb::Move, Constraint::Along(axis)) => format!("Move along {}", AXIS_NAMES[axis]),
            Self(Verb::Turn, Constraint::Along(axis)) => format!("Turn about {}", AXIS_NAMES[axis]),
            Self(Verb::Scale, Constraint::Along(axis)) => format!("Scale along {}", AXIS_NAMES[axis]),
            Self(Verb::Move, Constraint::Free) => "Move freely".into(),
            Self(Verb::Scale, _) => "Scale evenly".into(),
            _ => "Move level".into(),
        }
    }

    /// Where it can be gripped: one point, or for a ring many. There is none for an axis that points at the eye.
    pub fn grips(self, subject: &Subject, lens: &Lens) -> Vec<Pos2> {
        let pivot = subject.pivot.as_vec3();
        let Some(middle) = lens.project(pivot) else { return Vec::new() };
        let tip = |way: Vec3, share: f32| lens.project(pivot + way * share * ARM * lens.point_size(pivot));
        let clear_tip = |way: Vec3, share: f32| {
            tip(way.try_normalize()?, share).filter(|at| at.distance(middle) > 0.2 * share * ARM)
        };
        let grip = match self {
            Self(Verb::Move, Constraint::Along(1)) | Self(Verb::Turn, Constraint::Along(0 | 2)) if subject.is_flat => {
                None
            }
            Self(Verb::Turn, Constraint::Along(axis)) => {
                let [u, v] = [1, 2].map(|next| Vec3::AXES[(axis + next) % 3]);
                // The half that faces the eye, or all of a ring that is seen from its front.
                let start = (-v.dot(lens.camera.forward)).atan2(-u.dot(lens.camera.forward));
                let sweep = if lens.camera.forward[axis].abs() > 0.9 { TAU } else { TAU / 2.0 };
                let angles = (0..=RING_SEGMENTS).map(|at| start + sweep * (at as f32 / RING_SEGMENTS as f32 - 0.5));
                return angles.filter_map(|angle| tip(u * angle.cos() + v * angle.sin(), 0.76)).collect();
            }
            Self(Verb::Move, Constraint::Along(axis)) => clear_tip(Vec3::AXES[axis], 1.0),
            Self(Verb::Scale, Constraint::Along(axis)) => {
                subject.own_axes.and_then(|axes| clear_tip(axes.col(axis).as_vec3(), 0.52))
            }
            Self(Verb::Move, Constraint::Free) => Some(middle),
            Self(Verb::Scale, _) => Some(middle + vec2(0.7, -0.7) * ARM),
            _ => clear_tip(Vec3::new(1.0, 0.0, 1.0), 0.42)
                .filter(|_| lens.camera.forward.y.abs() > 0.15 && !subject.is_flat),
        };
        Vec::from_iter(grip)
    }

    pub fn paint(self, painter: &Painter, middle: Pos2, grips: Vec<Pos2>, is_hot: bool) {
        let Some(&at) = grips.first() else { return };
        let colour = match self.1 {
            _ if is_hot => Color32::YELLOW,
            Constraint::Along(axis) | Constraint::Across(axis) => COLOURS[axis],
            Constraint::Free => Color32::WHITE,
        };
        let polygon = |corners: [Vec2; 2]| {
            let [a, b] = corners;
            Shape::convex_polygon([a, b, -a, -b].map(|to| at + to).into(), colour, EDGE)
        };
        let out = (at - middle).normalized();
        painter.add(match self {
            Self(Verb::Turn, _) => Shape::line(grips, (2.0, colour)),
            Self(Verb::Move, Constraint::Along(_)) => {
                painter.line_segment([middle, at], (2.5, colour));
                let barb = |side: f32| at - 6.0 * out + side * out.rot90();
                Shape::convex_polygon(vec![at + 10.0 * out, barb(-6.5), barb(6.5)], colour, EDGE)
            }
            Self(Verb::Move, Constraint::Across(_)) => polygon([vec2(10.0, -4.0), vec2(5.0, 4.0)]),
            Self(Verb::Move, Constraint::Free) => {
                CircleShape { center: at, radius: 6.0, fill: colour, stroke: EDGE.into() }.into()
            }
            Self(Verb::Scale, Constraint::Along(_)) => polygon([vec2(4.5, 4.5), vec2(-4.5, 4.5)]),
            Self(Verb::Scale, _) => polygon([vec2(8.0, 0.0), vec2(0.0, 8.0)]),
        });
    }
}
