//! Handles that move and scale the selection.
//!
//! ```text
//!       ▲        arrows move along an axis, and the middle moves across the picture
//!       ■   ◇    squares scale along an axis, and the diamond scales evenly
//!       ●──■──▶
//! ```

use eframe::egui::{self, Color32, CursorIcon, Painter, Pos2, Rect, Sense, Shape, Ui, WidgetInfo, vec2};
use glam::{Affine3A, Vec3};

use super::lens::Lens;
use super::selection::{Selection, to_world};
use crate::preview::document::Draft;

/// In points.
const ARM: f32 = 84.0;
const GRIP: f32 = 18.0;
const AXES: [(&str, Color32); 3] = [
    ("X", Color32::from_rgb(240, 64, 64)),
    ("Y", Color32::from_rgb(70, 205, 70)),
    ("Z", Color32::from_rgb(64, 128, 255)),
];
const EDGE: (f32, Color32) = (1.0, Color32::from_black_alpha(200));

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    Move(usize),
    Stretch(usize),
    Slide,
    Scale,
}

/// Where the selection stands. A sphere's scale is its radius.
#[derive(Clone, Copy, PartialEq)]
struct Pose {
    position: Vec3,
    scale: Vec3,
    /// From the space that `position` is in.
    to_world: Affine3A,
    /// From the space that `scale` acts in. A sphere has none.
    own_space: Option<Affine3A>,
}

#[derive(Default)]
pub(super) struct Gizmo {
    /// The pose when the drag began.
    grabbed: Option<Pose>,
}

impl Gizmo {
    /// True if it changed the draft.
    pub fn show(&mut self, ui: &Ui, lens: &Lens, selection: &Selection, draft: &mut Draft) -> bool {
        let Some(pose) = Pose::of(selection, draft) else { return false };
        let Some(middle) = lens.project(pose.centre()) else { return false };
        let painter = ui.painter_at(lens.rect);
        if pose.own_space.is_none() {
            let radius = pose.to_world.transform_vector3(Vec3::X).length() * pose.scale.x;
            let outline = (1.5, Color32::from_white_alpha(170));
            painter.circle_stroke(middle, (radius / lens.point_size(pose.centre())).min(1e4), outline);
        }
        let handles = (0..3).map(Handle::Move).chain((0..3).map(Handle::Stretch)).chain([Handle::Scale, Handle::Slide]);
        let (mut dragged, grabbed) = (None, self.grabbed.take().unwrap_or(pose));
        for (index, handle) in handles.enumerate() {
            let Some(arm) = pose.arm(handle, lens) else { continue };
            let area = Rect::from_center_size(middle + arm, egui::Vec2::splat(GRIP)).intersect(lens.rect);
            let response = ui.interact(area, ui.scope_id().with(("gizmo", index)), Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Button, true, handle.name()));
            handle.paint(&painter, middle, arm, response.hovered() || response.dragged());
            if let Some(drag) = response.on_hover_cursor(CursorIcon::Grab).total_drag_delta() {
                self.grabbed = Some(grabbed);
                dragged = if drag.length() > 0.0 { grabbed.dragged(handle, drag, lens) } else { Some(grabbed) };
            }
        }
        dragged.filter(|&dragged| dragged != pose).and_then(|dragged| dragged.apply(selection, draft)).is_some()
    }
}

impl Handle {
    fn name(self) -> String {
        match self {
            Self::Move(axis) => format!("Move along {}", AXES[axis].0),
            Self::Stretch(axis) => format!("Scale along {}", AXES[axis].0),
            Self::Slide => "Move freely".into(),
            Self::Scale => "Scale evenly".into(),
        }
    }

    fn paint(self, painter: &Painter, middle: Pos2, arm: egui::Vec2, is_hot: bool) {
        let colour = match self {
            _ if is_hot => Color32::YELLOW,
            Self::Move(axis) | Self::Stretch(axis) => AXES[axis].1,
            Self::Slide | Self::Scale => Color32::WHITE,
        };
        let (at, out) = (middle + arm, arm.normalized());
        let square = |corner: egui::Vec2| [corner, -corner.rot90(), -corner, corner.rot90()].map(|to| at + to).to_vec();
        painter.add(match self {
            Self::Move(_) => {
                painter.line_segment([middle, at], (2.5, colour));
                let barb = |side: f32| at - 6.0 * out + side * out.rot90();
                Shape::convex_polygon(vec![at + 10.0 * out, barb(-6.5), barb(6.5)], colour, EDGE)
            }
            Self::Stretch(_) => Shape::convex_polygon(square(vec2(4.5, 4.5)), colour, EDGE),
            Self::Scale => Shape::convex_polygon(square(vec2(8.0, 0.0)), colour, EDGE),
            Self::Slide => {
                egui::epaint::CircleShape { center: at, radius: 6.0, fill: colour, stroke: EDGE.into() }.into()
            }
        });
    }
}

impl Pose {
    fn of(Selection { address, sphere }: &Selection, draft: &Draft) -> Option<Self> {
        let within = to_world(draft, address);
        Some(match *sphere {
            Some(index) => {
                let &[x, y, z, radius] = draft.sphere_numbers(address).get(index)?;
                Self { position: Vec3::new(x, y, z), scale: Vec3::splat(radius), to_world: within, own_space: None }
            }
            None => {
                let (shape, to_world) = (draft.shape(address)?, to_world(draft, address.split_last()?.1));
                Self { position: shape.position.into(), scale: shape.scale.into(), to_world, own_space: Some(within) }
            }
        })
    }

    fn apply(self, Selection { address, sphere }: &Selection, draft: &mut Draft) -> Option<()> {
        match *sphere {
            Some(index) => {
                draft.edit_spheres(address, |list| list[index].numbers = self.position.extend(self.scale.x).into());
            }
            None => {
                let shape = draft.shape_mut(address)?;
                (shape.position, shape.scale) = (self.position.into(), self.scale.into());
            }
        }
        Some(())
    }

    fn centre(&self) -> Vec3 {
        self.to_world.transform_point3(self.position)
    }

    /// From the middle to the handle. `None` for an axis that points at the eye.
    fn arm(&self, handle: Handle, lens: &Lens) -> Option<egui::Vec2> {
        let (space, axis, length) = match handle {
            Handle::Move(axis) => (self.to_world, axis, ARM),
            Handle::Stretch(axis) => (self.own_space?, axis, 0.6 * ARM),
            Handle::Slide => return Some(egui::Vec2::ZERO),
            Handle::Scale => return Some(vec2(0.6, -0.6) * ARM),
        };
        let way = space.transform_vector3(Vec3::AXES[axis]).try_normalize()?;
        let tip = self.centre() + way * length * lens.point_size(self.centre());
        Some(lens.project(tip)? - lens.project(self.centre())?).filter(|arm| arm.length() > 0.2 * length)
    }

    fn dragged(self, handle: Handle, drag: egui::Vec2, lens: &Lens) -> Option<Self> {
        let (arm, centre, to_local) = (self.arm(handle, lens)?, self.centre(), self.to_world.inverse());
        // The handle stays under the pointer.
        let share = drag.dot(arm) / arm.length_sq();
        let factor = (1.0 + share).max(0.02);
        let (mut position, mut scale) = (self.position, self.scale);
        match handle {
            Handle::Slide => position += to_local.transform_vector3(lens.slide(centre, drag)),
            Handle::Move(axis) => {
                let way = self.to_world.transform_vector3(Vec3::AXES[axis]);
                let pixel = lens.pixel(lens.project(centre)? + arm * share);
                let [start, end] = [0.0, lens.camera.far].map(|depth| lens.camera.unproject(pixel, depth));
                // The axis meets the ray where nothing is left between them, as seen along the ray.
                let across = way.reject_from(end - start);
                position[axis] += (start - centre).dot(across) / across.length_squared();
            }
            Handle::Stretch(axis) => scale[axis] *= factor,
            Handle::Scale => scale *= factor,
        }
        let point = to_local.transform_vector3(lens.camera.right).length() * lens.point_size(centre);
        let position = tidy(self.position, position, |_| point);
        let scale = tidy(self.scale, scale, |scale| scale.abs() / 100.0);
        (position.is_finite() && scale.is_finite()).then_some(Self { position, scale, ..self })
    }
}

/// Rounds what has changed to the decimals that a drag can mean, since the numbers go into a file.
fn tidy(before: Vec3, after: Vec3, precision: impl Fn(f32) -> f32) -> Vec3 {
    let round = |number: f32| {
        let parts = 10_f64.powi(-precision(number).log10().floor() as i32);
        ((f64::from(number) * parts).round() / parts) as f32 + 0.0
    };
    Vec3::select(before.cmpeq(after), before, after.map(round))
}
