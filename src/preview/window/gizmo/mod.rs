//! Moves, turns and scales the selection: by its handles as in Godot, or by G, R and S as in Blender.

mod grab;
mod handle;
mod subject;

use eframe::egui::{CursorIcon, Key, Pos2, Rect, Sense, Ui, Vec2, WidgetInfo, accesskit::Role};
use glam::Vec3;

use self::grab::{Constraint, Grab};
pub(super) use self::grab::{Snap, Verb};
use self::handle::{COLOURS, Handle};
pub(super) use self::subject::{Subject, middle, place};
use super::lens::Lens;
use crate::preview::document::Document;

/// In points.
pub(super) const GRIP: f32 = 16.0;

pub(super) struct Gizmo {
    pub snap: Snap,
    grab: Option<Grab>,
    /// The click or the key that began a grab must not end it.
    is_fresh: bool,
}

impl Gizmo {
    pub fn new() -> Self {
        Self { snap: Snap { is_on: false, metres: 0.5, degrees: 15.0, share: 0.1 }, grab: None, is_fresh: false }
    }

    pub fn is_grabbed(&self) -> bool {
        self.grab.is_some()
    }

    pub fn describe(&self) -> Option<String> {
        self.grab.as_ref().map(Grab::describe)
    }

    /// The subject follows the pointer from `start`, until the button comes up or Enter is pressed.
    pub fn grab(&mut self, verb: Verb, subject: Subject, start: Pos2) {
        (self.grab, self.is_fresh) = (Some(Grab::new(verb, Constraint::Free, subject, start)), true);
    }

    pub fn follow(&mut self, ui: &Ui, lens: &Lens, document: &mut Document) {
        let (Some(grab), false) = (&mut self.grab, std::mem::take(&mut self.is_fresh)) else { return };
        let (is_ended, is_cancelled) = ui.input(|input| {
            grab.follow(input, lens, &self.snap, document);
            let is_ended = input.pointer.primary_released() || input.key_pressed(Key::Enter);
            (is_ended, input.pointer.secondary_pressed() || input.key_pressed(Key::Escape))
        });
        if let Constraint::Along(axis) = grab.constraint {
            let (pivot, own) =
                (grab.subject.pivot.as_vec3(), grab.subject.own_axes.filter(|_| grab.verb == Verb::Scale));
            let reach =
                own.map_or(Vec3::AXES[axis], |axes| axes.col(axis).as_vec3().normalize_or_zero()) * lens.camera.far;
            ui.painter_at(lens.rect).extend(lens.line([pivot - reach, pivot + reach], (1.0, COLOURS[axis])));
        }
        if is_cancelled {
            document.cancel_step();
        }
        self.grab.take_if(|_| is_ended || is_cancelled);
    }

    pub fn handles(&mut self, ui: &Ui, lens: &Lens, subject: Subject) {
        let Some(middle) = lens.project(subject.pivot.as_vec3()) else { return };
        let (pointer, start) = ui.input(|input| (input.pointer.hover_pos(), input.pointer.press_origin()));
        let (held, mut taken) = (self.grab.as_ref().map(|grab| Handle(grab.verb, grab.constraint)), None);
        for (index, handle) in Handle::all().enumerate().filter(|&(_, handle)| held.is_none_or(|held| held == handle)) {
            let grips = handle.grips(&subject, lens);
            // A ring's grip follows the pointer along it.
            let distance = |at: &&Pos2| pointer.map_or(0, |pointer| at.distance(pointer) as u32);
            let nearest = grips.iter().min_by_key(distance).filter(|at| (distance(at) as f32) < GRIP);
            let Some(&grip) = nearest.or(grips.get(grips.len() / 3)) else { continue };
            let area = Rect::from_center_size(grip, Vec2::splat(GRIP)).intersect(lens.rect);
            let response = ui.interact(area, ui.scope_id().with(("gizmo", index)), Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, handle.name()));
            handle.paint(&ui.painter_at(lens.rect), middle, grips, response.hovered() || held.is_some());
            taken = taken.or(response.on_hover_cursor(CursorIcon::Grab).drag_started().then_some(handle));
        }
        if let (Some(Handle(verb, constraint)), Some(start), None) = (taken, start, held) {
            self.grab = Some(Grab::new(verb, constraint, subject, start));
        }
    }
}
