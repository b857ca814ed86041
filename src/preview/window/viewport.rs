//! The picture, and what the pointer does in it.

use std::sync::Arc;

use eframe::egui::{
    self, Align2, Color32, Context, CursorIcon, Key, Pos2, Rect, Response, Sense, Shape, Ui, WidgetInfo,
    accesskit::Role, pos2, vec2,
};
use eframe::emath::GuiRounding;
use glam::{UVec2, Vec2, Vec3};

use super::bakery::Batch;
use super::inspector::Action;
use super::lens::Lens;
use super::selection::Selection;
use super::tools::{Drawn, Tool, tidy};
use super::{Preview, pick};
use crate::error::Result;
use crate::preview::draw::Shot;
use crate::preview::{Options, View, legend};

/// In sizes of what would be added there, how far off the camera stands from a selection that it frames.
const FRAMING: f32 = 8.0;

impl Preview {
    pub(super) fn viewport(&mut self, ui: &mut Ui) {
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        let picture = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        picture.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture"));
        let size = (Vec2::new(rect.width(), rect.height()) * ui.pixels_per_point()).round().as_uvec2();
        if size.min_element() == 0 {
            return;
        }
        let is_free = !self.gizmo.is_grabbed() && self.palette.is_none();
        if is_free {
            self.navigator.steer(
                &picture,
                &self.lens(rect, size),
                &mut self.options,
                !matches!(self.tool, Tool::Brush(_)),
            );
        }
        let (lens, frames) = (*self.lens.insert(self.lens(rect, size)), self.screen.frames);
        match if is_free { self.use_tool(&picture, &lens) } else { Ok(()) }.and_then(|()| self.paint(ui, rect, size)) {
            Err(error) => self.draw_error = Some(error),
            Ok(()) if frames != self.screen.frames => self.draw_error = None,
            Ok(()) => {}
        }

        let (painter, pointer) = (ui.painter_at(rect), picture.hover_pos());
        match (&self.tool, pointer) {
            (Tool::Brush(_), Some(pointer)) => drop(painter.add(self.brush.outline(pointer, &lens))),
            (Tool::Draw(_, Drawn::Start(start)), Some(pointer)) => {
                painter.extend(
                    lens.project(*start).map(|start| Shape::line_segment([start, pointer], (2.0, Color32::WHITE))),
                );
            }
            (Tool::Select, _) if self.options.view == View::Split && self.shown_batch().is_some() => {
                divider(ui, rect, &mut self.options.divider);
            }
            _ => {}
        }
        let is_selecting = matches!(self.tool, Tool::Select);
        self.gizmo.follow(ui, &lens, &mut self.files.document);
        self.paint_outlines(&painter, &lens);
        if let Some(subject) = self.subject().filter(|_| is_selecting) {
            self.gizmo.handles(ui, &lens, subject);
        }
        self.show_points(ui, &lens, is_selecting && is_free && !self.gizmo.is_grabbed());
    }

    /// Keeps the way that the camera faces.
    pub(super) fn frame_all(&mut self) {
        if let Some(Lens { camera, .. }) = self.lens {
            let unplaced = Options { eye: None, target: None, ..self.options.clone() };
            let framed = self.loader.loaded.field.camera(&unplaced, camera.size, camera.forward);
            (self.options.eye, self.options.target) = (Some(framed.eye.into()), Some(framed.target.into()));
        }
    }

    /// With nothing selected, it frames all.
    pub(super) fn frame_selection(&mut self) {
        let Some((subject, Lens { camera, .. })) = self.subject().zip(self.lens) else { return self.frame_all() };
        let target = subject.pivot.as_vec3();
        let eye = target - camera.forward * FRAMING * self.size_at(target);
        (self.options.eye, self.options.target) = (Some(eye.into()), Some(target.into()));
    }

    fn lens(&self, rect: Rect, size: UVec2) -> Lens {
        Lens { camera: Shot::new(&self.loader.loaded.field, None, &self.options, size).camera, rect }
    }

    fn use_tool(&mut self, picture: &Response, lens: &Lens) -> Result<()> {
        let (context, click) = (&picture.ctx, picture.interact_pointer_pos().filter(|_| picture.clicked()));
        let is_pressed = |key| self.has_keys(context) && context.input(|input| input.key_pressed(key));
        let is_drawn = is_pressed(Key::Enter) || picture.secondary_clicked() || picture.double_clicked();
        match (self.tool.clone(), click) {
            (Tool::Select, _) if is_pressed(Key::Escape) => {
                (self.selection, self.refusal, self.files.save_error) = Default::default()
            }
            _ if is_pressed(Key::Escape) => self.tool = Tool::Select,
            (Tool::Draw(_, Drawn::Shape(_)), _) if is_drawn => self.tool = Tool::Select,
            (Tool::Brush(tip), _) => {
                if picture.is_pointer_button_down_on() && context.input(|input| input.pointer.primary_pressed()) {
                    self.catch_up(context);
                    self.selection = Selection::default();
                }
                let seen = (&self.screen.gpu, &self.loader.loaded.field, &self.options);
                self.brush.stroke(tip, (picture, lens), seen, &mut self.files.document)?;
            }
            (Tool::Select, Some(at)) => self.select(context, at, picture.double_clicked())?,
            (Tool::Place(template, file), Some(at)) => {
                let spot = self.spot_at(context, at);
                self.add(template, file, spot);
            }
            (Tool::Draw(template, drawn), Some(at)) => {
                self.spot_at(context, at)
                    .into_iter()
                    .for_each(|spot| self.draw_to(template, drawn.clone(), spot.position));
            }
            (_, None) => {}
        }
        Ok(())
    }

    /// Shift extends the selection, Alt takes the next shape there, and Ctrl adds a point to a path. A double click also
    /// makes the spot the camera's target.
    fn select(&mut self, context: &Context, at: Pos2, is_double: bool) -> Result<()> {
        let (modifiers, spot) =
            (context.input(|input| input.modifiers), self.surface_at(context, at).map(|it| it.position));
        if modifiers.command && spot.is_some_and(|spot| self.extend_path(spot)) {
            return Ok(());
        }
        let found = spot
            .map(|spot| pick::under(spot, &self.loader.loaded, &self.files.document))
            .transpose()?
            .unwrap_or_default();
        let current = found.iter().position(|(address, _)| modifiers.alt && Some(address) == self.selection.active());
        match found.iter().cycle().nth(current.map_or(0, |index| index + 1)).cloned() {
            Some((address, sphere)) => self.selection.choose(address, sphere, modifiers.shift),
            None if modifiers.shift => {}
            None => self.selection = Selection::default(),
        }
        if let Some(spot) = spot.filter(|_| is_double) {
            self.options.target = Some(spot.into());
        }
        Ok(())
    }

    /// False if the selection has no points.
    fn extend_path(&mut self, to: Vec3) -> bool {
        let (size, document) = (self.size_at(to), &mut self.files.document);
        let [address] = &self.selection.shapes[..] else { return false };
        let Some(points) = document.points(address) else { return false };
        let local = document.source.to_world(address).inverse().transform_point3(to.as_dvec3()).as_vec3();
        let beside = self.selection.points.last().and_then(|&index| points.all.get(index)).or(points.all.last());
        let point = tidy(local, size).extend(beside.map_or(size, |point| point[3]));
        Action::Insert(point.into()).apply(document, &points, &mut self.selection.points);
        true
    }

    /// Beside the field, a mesh that is about to be replaced would hide the edit that is being made.
    fn shown_batch(&self) -> Option<Arc<Batch>> {
        let is_beside = matches!(self.options.view, View::Split | View::Hybrid);
        self.bakery.batch.clone().filter(|_| self.bakery.is_current() || !is_beside || !self.bakery.is_automatic)
    }

    fn paint(&mut self, ui: &Ui, rect: Rect, size: UVec2) -> Result<()> {
        let (field, batch, painter) = (&self.loader.loaded.field, self.shown_batch(), ui.painter_at(rect));
        let shot = Shot::new(field, batch.as_ref().map(|batch| &batch.meshes), &self.options, size);
        let outcome = self.screen.show(&shot, field, batch.as_ref());
        if let Some(texture) = self.screen.texture() {
            painter.image(texture, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
        legend::paint(&painter, rect, &shot);
        if self.loader.loaded.is_empty() {
            self.paint_grid(&painter, &self.lens(rect, size));
        } else if self.options.view != View::Raymarch && !self.bakery.is_current() {
            let text = if batch.is_some() { "stale mesh" } else { "no mesh yet" };
            legend::caption(&painter, rect.right_top() + vec2(-12.0, 44.0), Align2::RIGHT_TOP, text, 0.0);
        }
        outcome
    }
}

fn divider(ui: &Ui, picture: Rect, share: &mut f32) {
    let middle = picture.lerp_inside(vec2(*share, 0.5));
    let grip = Rect::from_center_size(middle, egui::vec2(12.0, picture.height()));
    let response =
        ui.interact(grip, ui.scope_id().with("divider"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
    response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Divider"));
    // It stays clear of the panels' own edges, so that it can be gripped again.
    if let Some(pointer) = response.interact_pointer_pos() {
        *share = ((pointer.x - picture.left()) / picture.width()).clamp(0.02, 0.98);
    }
}
