//! Moves the camera by mouse and keys.

use eframe::egui::{InputState, Key, PointerButton, Response};
use glam::{Quat, Vec3};

use super::lens::Lens;
use crate::preview::Options;

const RADIANS_PER_POINT: f32 = 0.006;
const ZOOM_PER_POINT: f32 = 0.003;
/// Just short of straight up or down, where left and right would swap.
const STEEPEST: f32 = 1.565;
/// In seconds. The first frame after a rest may seem to have taken long.
const LONGEST_FRAME: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Orbit,
    Fly,
}

pub(super) struct Navigator {
    pub mode: Mode,
    /// While true, W, A, S, D, Shift and Ctrl steer, and are no part of a shortcut.
    pub has_keys: bool,
    /// In distances to the target, each second.
    speed: f32,
}

impl Navigator {
    pub fn new() -> Self {
        Self { mode: Mode::Orbit, has_keys: false, speed: 0.4 }
    }

    /// The middle button always turns. The first does too, unless a brush has it.
    pub fn steer(&mut self, picture: &Response, lens: &Lens, options: &mut Options, has_first_button: bool) {
        let (context, camera) = (&picture.ctx, &lens.camera);
        let (mut eye, mut target) = (camera.eye, camera.target);
        let is_pointed_at = picture.contains_pointer() || picture.dragged();
        let scroll = if is_pointed_at { context.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
        let zoom = (-scroll * ZOOM_PER_POINT).exp();
        let is_shifted = self.mode != Mode::Fly && context.input(|input| input.modifiers.shift);
        let is_first = picture.dragged_by(PointerButton::Primary);
        let drag = if is_first && !has_first_button && !is_shifted { Default::default() } else { picture.drag_delta() };
        let is_turning = (is_first || picture.dragged_by(PointerButton::Middle)) && !is_shifted;
        let mut shift = if is_turning { Vec3::ZERO } else { lens.slide(target, -drag) };

        if is_turning && drag.length() > 0.0 {
            let pitch = camera.forward.y.clamp(-1.0, 1.0).asin();
            let tilt = (pitch - drag.y * RADIANS_PER_POINT).clamp(-STEEPEST, STEEPEST) - pitch;
            let turn = Quat::from_rotation_y(-drag.x * RADIANS_PER_POINT) * Quat::from_axis_angle(camera.right, tilt);
            match self.mode {
                Mode::Orbit => eye = target + turn * (eye - target),
                Mode::Fly => target = eye + turn * (target - eye),
            }
        }
        self.has_keys = self.mode == Mode::Fly && is_pointed_at && !context.egui_wants_keyboard_input();
        if self.has_keys {
            self.speed = (self.speed / zoom).clamp(1e-3, 1e2);
            let (way, seconds) = context.input(|input| (way(input), input.stable_dt.min(LONGEST_FRAME)));
            let way = camera.right * way.x + Vec3::Y * way.y + camera.forward * way.z;
            if way != Vec3::ZERO {
                shift += way * self.speed * eye.distance(target) * seconds;
                context.request_repaint();
            }
        } else if scroll != 0.0 {
            // Any nearer, and floats could not tell the eye from the target.
            let nearest = 1e-4 * target.length().max(camera.far);
            eye = target + ((eye - target) * zoom).clamp_length(nearest, nearest.max(1e8));
        }
        (options.eye, options.target) = (Some((eye + shift).into()), Some((target + shift).into()));
    }
}

/// Right, up and forward.
fn way(input: &InputState) -> Vec3 {
    let axis = |more: bool, less: bool| f32::from(more) - f32::from(less);
    let keys = |more, less| axis(input.key_down(more), input.key_down(less));
    Vec3::new(keys(Key::D, Key::A), axis(input.modifiers.shift, input.modifiers.ctrl), keys(Key::W, Key::S))
}
