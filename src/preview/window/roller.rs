//! Rolls a ball over the surface under the pointer. Each stroke leaves a new trail.

use std::sync::Arc;

use eframe::egui::{Color32, Painter, PointerButton, Pos2, Response, Ui, vec2};
use glam::Vec3;

use super::lens::Lens;
use super::slots;
use crate::error::Result;
use crate::preview::Options;
use crate::preview::document::{Draft, Limit};
use crate::preview::draw::{self, Gpu, LoadedField, Shot};
use crate::scene::{Kind, Shape, Trail};

/// The first ball's radius, in voxels. The groove of a much smaller one would not show in the bake.
const FIRST_RADIUS: f32 = 8.0;
/// The pointer's way is looked at this often, in points, so that a quick stroke still hugs the ground.
const STRIDE: f32 = 8.0;
/// Each look is a trip to the device.
const MOST_LOOKS_A_FRAME: f32 = 16.0;

pub(super) struct Roller {
    radius: f32,
    stroke: Option<Stroke>,
}

struct Stroke {
    /// As it was before the stroke, or the ball would sink into its own groove.
    ground: Arc<LoadedField>,
    pointer: Pos2,
    ball: Option<Vec3>,
    /// The trail's place among the shapes, and its last point. There is none while the ball is off the surface.
    trail: Option<(usize, Vec3)>,
}

impl Roller {
    pub fn new(voxel: f32) -> Self {
        Self { radius: FIRST_RADIUS * voxel, stroke: None }
    }

    pub fn settings(&mut self, ui: &mut Ui) {
        ui.label("radius");
        slots::number(ui, "ball radius", &mut self.radius, Limit::Positive);
    }

    /// True if it changed the draft.
    pub fn roll(
        &mut self,
        picture: &Response,
        lens: &Lens,
        (gpu, field, options): (&Gpu, &Arc<LoadedField>, &Options),
        draft: &mut Draft,
    ) -> Result<bool> {
        let (is_shifted, origin) = picture.ctx.input(|input| (input.modifiers.shift, input.pointer.press_origin()));
        let is_rolling = picture.dragged_by(PointerButton::Primary) && !is_shifted;
        let Some(pointer) = picture.interact_pointer_pos().filter(|_| is_rolling) else {
            self.stroke = None;
            return Ok(false);
        };
        let first_look = usize::from(self.stroke.is_some());
        let start =
            || Stroke { ground: Arc::clone(field), pointer: origin.unwrap_or(pointer), ball: None, trail: None };
        let stroke = self.stroke.get_or_insert_with(start);
        let (from, ground) = (std::mem::replace(&mut stroke.pointer, pointer), Arc::clone(&stroke.ground));
        let looks = (from.distance(pointer) / STRIDE).ceil().min(MOST_LOOKS_A_FRAME);
        let shot = Shot::new(&ground, None, options, lens.camera.size.as_uvec2());
        let mut changed = false;
        for look in first_look..=looks as usize {
            stroke.ball = draw::point_under(gpu, &shot, lens.pixel(from.lerp(pointer, look as f32 / looks.max(1.0))))?;
            changed |= stroke.press(self.radius, draft);
        }
        Ok(changed)
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens) {
        let Some(ball) = self.stroke.as_ref().and_then(|stroke| stroke.ball) else { return };
        let Some(contact) = lens.project(ball) else { return };
        let radius = (self.radius / lens.point_size(ball)).min(1e4);
        let middle = contact - vec2(0.0, 0.7 * radius * lens.camera.forward.with_y(0.0).length());
        painter.circle(middle, radius, Color32::from_rgb(70, 90, 130), (1.0, Color32::from_black_alpha(200)));
        painter.circle_filled(middle - vec2(0.35, 0.35) * radius, 0.3 * radius, Color32::from_white_alpha(70));
    }
}

impl Stroke {
    /// Adds a point once the ball has gone its own radius. True if it did.
    fn press(&mut self, radius: f32, draft: &mut Draft) -> bool {
        let Some(ball) = self.ball else {
            self.trail = None;
            return false;
        };
        // To the decimals that matter, since the numbers go into a file.
        let parts = 10_f64.powi(2 - radius.log10().floor() as i32);
        let point = ((ball.as_dvec3() * parts).round() / parts).as_vec3() + 0.0;
        let shapes = &mut draft.scene.shapes;
        let place = match self.trail.and_then(|(place, last)| Some((place, last, shapes.get_mut(place)?))) {
            Some((_, last, _)) if last.distance(point) < radius => return false,
            Some((place, _, Shape { kind: Kind::Trail(trail), .. })) => {
                trail.path.points.push(point.into());
                place
            }
            _ => {
                shapes.push(Shape::trail(Trail::new(radius, [point.into()])));
                shapes.len() - 1
            }
        };
        self.trail = Some((place, point));
        true
    }
}
