//! What is drawn over the picture: the selection's outlines and points, and the ground plan of an empty scene.

use eframe::egui::{Color32, CursorIcon, Painter, Rect, Sense, Shape, Ui, Vec2, WidgetInfo, accesskit::Role};
use glam::{DAffine3, DVec3, Vec3};

use super::Preview;
use super::course::Course;
use super::gizmo::{GRIP, Subject, Verb, middle, place};
use super::lens::Lens;
use crate::field::own_box;
use crate::preview::camera::corners;
use crate::preview::draw::Relief;

const SELECTED: Color32 = Color32::from_rgb(255, 160, 40);
const OUTLINE: (f32, Color32) = (1.0, Color32::from_black_alpha(200));
/// More outlines than this are only a tangle, and slow the frames.
const MOST_OUTLINES: usize = 200;
const GRID_LINES: usize = 16;

impl Preview {
    /// The selection with its pivot. Points that follow the ground have theirs on it.
    pub(super) fn subject(&self) -> Option<Subject> {
        let mut subject = Subject::of(&self.selection, &self.files.document)?;
        if subject.is_flat {
            subject.pivot = self.on_ground(subject.pivot);
        }
        Some(subject)
    }

    fn on_ground(&self, point: DVec3) -> DVec3 {
        let height = self.relief.as_ref().and_then(|relief| relief.height(point.as_vec3()));
        height.map_or(point, |height| point.with_y(height.into()))
    }

    pub(super) fn paint_grid(&self, painter: &Painter, lens: &Lens) {
        let [low, high] = self.loader.loaded.field.program.lattice.bounds.map(|corner| corner.with_y(0.0));
        for at in (0..=GRID_LINES).map(|line| low.lerp(high, line as f32 / GRID_LINES as f32)) {
            for ends in [[at.with_x(low.x), at.with_x(high.x)], [at.with_z(low.z), at.with_z(high.z)]] {
                painter.extend(lens.line(ends, (1.0, Color32::from_black_alpha(70))));
            }
        }
    }

    pub(super) fn paint_outlines(&self, painter: &Painter, lens: &Lens) {
        let (document, loaded) = (&self.files.document, &self.loader.loaded);
        let shapes = if self.selection.shapes.is_empty() { Vec::new() } else { loaded.scene.all_shapes() };
        for address in self.selection.shapes.iter().rev().take(MOST_OUTLINES) {
            let to_world = document.source.to_world(address);
            let world = |point: DVec3| to_world.transform_point3(point).as_vec3();
            let shape = loaded.addresses.binary_search(address).ok().and_then(|ordinal| shapes.get(ordinal));
            // A scatter or a drop puts the shape elsewhere, and a path has its curve.
            let is_boxed =
                |shape: &&&crate::Shape| shape.landing(false).is_none() && document.points(address).is_none();
            if let Some(own) = shape.filter(is_boxed).and_then(|shape| own_box(shape)) {
                let all = Vec::from_iter(corners(own).map(|corner| world(corner.as_dvec3())));
                let edges =
                    (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit])).filter(|[from, to]| from != to);
                painter.extend(edges.filter_map(|ends| lens.line(ends.map(|end| all[end]), (1.0, SELECTED))));
            } else if let Some(at) =
                lens.project(world(middle(document, address))).filter(|_| self.selection.shapes.len() > 1)
            {
                painter.circle(at, 4.0, SELECTED, OUTLINE);
            }
        }
    }

    /// Draws the active shape's path or its chosen spheres. A click on a path's point chooses it, and a drag moves it.
    pub(super) fn show_points(&mut self, ui: &Ui, lens: &Lens, may_drag: bool) {
        let active = self.selection.active().cloned();
        let Some((points, address)) = active.and_then(|it| Some((self.files.document.points(&it)?, it))) else {
            return;
        };
        let (to_world, painter) = (self.files.document.source.to_world(&address), ui.painter_at(lens.rect));
        if points.are_spheres {
            for &point @ [.., radius] in self.selection.points.iter().filter_map(|&index| points.all.get(index)) {
                let centre = to_world.transform_point3(place(point)).as_vec3();
                let radius = to_world.matrix3.x_axis.length() as f32 * radius / lens.point_size(centre);
                painter
                    .extend(lens.project(centre).map(|at| Shape::circle_stroke(at, radius.min(1e4), (1.5, SELECTED))));
            }
            return;
        }
        let chain = Course::new(&points).chain;
        if points.are_flat {
            self.survey_under(&chain, to_world);
        }
        let world = |point: DVec3| {
            let point = to_world.transform_point3(point);
            if points.are_flat { self.on_ground(point) } else { point }.as_vec3()
        };
        painter
            .extend(chain.windows(2).filter_map(|ends| lens.line([world(ends[0]), world(ends[1])], (2.0, SELECTED))));
        let dots = (0..)
            .zip(points.all.iter())
            .filter_map(|(index, &point)| Some((index, lens.project(world(place(point)))?)));
        for (index, at) in Vec::from_iter(dots.filter(|(_, at)| lens.rect.contains(*at))) {
            let is_chosen = self.selection.points.contains(&index);
            painter.circle(at, 4.5, if is_chosen { Color32::WHITE } else { SELECTED }, OUTLINE);
            if !may_drag {
                continue;
            }
            let area = Rect::from_center_size(at, Vec2::splat(GRIP));
            let dot = ui.interact(area, ui.scope_id().with(("point", index)), Sense::CLICK | Sense::DRAG);
            dot.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Point {}", index + 1)));
            let (is_shifted, start) = ui.input(|input| (input.modifiers.shift, input.pointer.press_origin()));
            if dot.clicked() || dot.drag_started() && !is_chosen {
                self.selection.choose(address.clone(), Some(index), is_shifted && dot.clicked());
            }
            if let (true, Some(subject), Some(start)) = (dot.drag_started(), self.subject(), start) {
                self.gizmo.grab(Verb::Move, subject, start);
            }
            dot.on_hover_cursor(CursorIcon::Grab);
        }
    }

    /// Looks at the ground under a path once, and again after each edit.
    fn survey_under(&mut self, chain: &[DVec3], to_world: DAffine3) {
        let places = chain.iter().map(|&point| to_world.transform_point3(point).as_vec3());
        let extent = places.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)]);
        let field = &self.loader.loaded.field;
        let is_known = self.relief.as_ref().is_some_and(|relief| relief.is_of(field, extent));
        if !is_known && !self.gizmo.is_grabbed() && !self.loader.is_busy() {
            self.relief = Relief::new(&self.screen.gpu, field, extent).ok();
        }
    }
}
