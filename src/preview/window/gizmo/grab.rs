//! A move, a turn or a scaling that is under way: by the pointer, or by a typed number.

use eframe::egui::{Event, InputState, Key, Pos2};
use glam::{DVec3, Vec3};

use super::subject::{Change, Subject};
use crate::preview::document::{Document, short};
use crate::preview::window::lens::Lens;

pub(super) const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];
/// In points. From a start that is nearer to the pivot, the least move would scale wildly.
const LEAST_LEVER: f32 = 24.0;
/// A ring that is seen more nearly edge-on than this cosine turns by the angle on the screen, as rays hardly meet its plane.
const EDGE_ON: f32 = 0.2;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::preview::window) enum Verb {
    Move,
    Turn,
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Constraint {
    Free,
    Along(usize),
    Across(usize),
}

/// The steps to snap to.
pub(in crate::preview::window) struct Snap {
    pub is_on: bool,
    pub metres: f32,
    pub degrees: f32,
    pub share: f32,
}

pub(super) struct Grab {
    pub verb: Verb,
    pub constraint: Constraint,
    pub subject: Subject,
    start: Pos2,
    typed: String,
    change: Option<Change>,
}

impl Grab {
    pub fn new(verb: Verb, constraint: Constraint, subject: Subject, start: Pos2) -> Self {
        Self { verb, constraint, subject, start, typed: String::new(), change: None }
    }

    /// Ctrl does the opposite of the snap's switch.
    pub fn follow(&mut self, input: &InputState, lens: &Lens, snap: &Snap, document: &mut Document) {
        input.events.iter().for_each(|event| self.hear(event));
        let typed = self.typed.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
        let snap = (snap.is_on != input.modifiers.command).then_some(snap);
        let dragged = || self.dragged(input.pointer.latest_pos().filter(|_| self.typed.is_empty())?, lens, snap);
        self.change = typed.and_then(|number| self.given(number)).or_else(dragged).or(self.change);
        self.change.into_iter().for_each(|change| self.subject.apply(change, document));
    }

    fn hear(&mut self, event: &Event) {
        match event {
            Event::Text(text) => {
                self.typed.extend(text.chars().filter(|it| it.is_ascii_digit() || "-.,".contains(*it)))
            }
            Event::Key { key: Key::Backspace, pressed: true, .. } => drop(self.typed.pop()),
            Event::Key { key, pressed: true, repeat: false, modifiers, .. } => {
                if let Some(axis) = [Key::X, Key::Y, Key::Z].iter().position(|axis| axis == key) {
                    let is_plane = modifiers.shift && self.verb == Verb::Move;
                    let wanted = if is_plane { Constraint::Across(axis) } else { Constraint::Along(axis) };
                    self.constraint = if self.constraint == wanted { Constraint::Free } else { wanted };
                }
            }
            _ => {}
        }
    }

    fn axis(&self) -> Option<usize> {
        let Constraint::Along(axis) = self.constraint else { return None };
        Some(axis).filter(|_| self.verb != Verb::Scale || self.subject.own_axes.is_some())
    }

    /// With no axis, a move is along X and a turn is about Y.
    fn given(&self, number: f64) -> Option<Change> {
        match self.verb {
            Verb::Move => Some(Change::Move(DVec3::AXES[self.axis().unwrap_or(0)] * number)),
            Verb::Turn => Some(Change::Turn(self.axis().unwrap_or(1), number)),
            Verb::Scale => (number != 0.0).then_some(Change::Scale(self.axis(), number)),
        }
    }

    fn dragged(&self, pointer: Pos2, lens: &Lens, snap: Option<&Snap>) -> Option<Change> {
        let pivot = self.subject.pivot.as_vec3();
        let (middle, drag) = (lens.project(pivot)?, pointer - self.start);
        let to_steps = |number: f32, step: f32| f64::from(number / step).round() * short(DVec3::splat(step.into())).x;
        match self.verb {
            Verb::Move => {
                let by = match self.constraint {
                    Constraint::Free if !self.subject.is_flat => lens.slide(pivot, drag),
                    Constraint::Free => lens.on_plane(middle + drag, pivot, Vec3::Y)? - pivot,
                    Constraint::Across(axis) => {
                        (lens.on_plane(middle + drag, pivot, Vec3::AXES[axis])? - pivot).reject_from(Vec3::AXES[axis])
                    }
                    Constraint::Along(axis) => Vec3::AXES[axis] * lens.along(pivot, Vec3::AXES[axis], drag)?,
                };
                // The numbers go into a file, so they get only the decimals that a drag can mean.
                let finest = 10_f32.powi(lens.point_size(pivot).log10().floor() as i32);
                let part = |axis: usize| match snap {
                    _ if by[axis].abs() < finest / 2.0 => 0.0,
                    Some(snap) => to_steps(pivot[axis] + by[axis], snap.metres) - self.subject.pivot[axis],
                    None => to_steps(by[axis], finest),
                };
                Some(DVec3::from([0, 1, 2].map(part))).filter(|by| by.is_finite()).map(Change::Move)
            }
            Verb::Turn => {
                let axis = self.axis().unwrap_or(1);
                let (way, ends) = (Vec3::AXES[axis], [self.start, pointer]);
                let facing = way.dot(lens.camera.forward);
                let [from, to] = ends.map(|at| lens.on_plane(at, pivot, way).filter(|_| facing.abs() > EDGE_ON));
                let radians = match from.zip(to).map(|(from, to)| (from - pivot, to - pivot)) {
                    Some((from, to)) => from.cross(to).dot(way).atan2(from.dot(to)),
                    None => ((pointer - middle).angle() - (self.start - middle).angle()) * facing.signum(),
                };
                Some(Change::Turn(axis, to_steps(radians.to_degrees(), snap.map_or(0.5, |snap| snap.degrees))))
            }
            Verb::Scale => {
                let lever = Some(self.start - middle).filter(|lever| lever.length() > LEAST_LEVER);
                let lever = lever.unwrap_or(eframe::egui::vec2(4.0 * LEAST_LEVER, 0.0));
                let step = snap.map_or(0.01, |snap| snap.share);
                Some(Change::Scale(self.axis(), to_steps((1.0 + drag.dot(lever) / lever.length_sq()).max(step), step)))
            }
        }
    }

    /// For the status line.
    pub fn describe(&self) -> String {
        let so_far = match self.change {
            Some(Change::Move(by)) => format!("Moved by {:?} m", short(by).to_array()),
            Some(Change::Turn(axis, degrees)) => format!("Turned by {degrees}° about {}", AXIS_NAMES[axis]),
            Some(Change::Scale(_, factor)) => format!("Scaled by {}", factor as f32),
            None => "Grabbed".into(),
        };
        let typed = if self.typed.is_empty() { "Type a number".into() } else { format!("Typed: {}", self.typed) };
        format!("{so_far}. {typed}. X, Y or Z picks an axis, Ctrl snaps, Enter ends, Esc cancels.")
    }
}
