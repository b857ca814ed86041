//! The picture, and what the pointer does in it.

use eframe::egui::{
    self, Align2, Color32, CursorIcon, Rect, Response, Sense, Ui, WidgetInfo, accesskit::Role, pos2, vec2,
};
use eframe::emath::GuiRounding;
use glam::{UVec2, Vec2};

use super::Preview;
use super::lens::Lens;
use super::navigate::Mode;
use super::selection::Selection;
use crate::error::Result;
use crate::preview::document::Draft;
use crate::preview::draw::{self, Shot};
use crate::preview::{Options, View, legend};

impl Preview {
    /// True if it changed the draft.
    pub(super) fn viewport(&mut self, ui: &mut Ui, draft: &mut Draft) -> bool {
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        let picture = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        picture.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture"));
        let size = (Vec2::new(rect.width(), rect.height()) * ui.pixels_per_point()).round().as_uvec2();
        if size.min_element() == 0 {
            return false;
        }
        self.navigator.steer(&picture, &self.lens(rect, size), &mut self.options);
        if self.options.view == View::Split && self.bakery.batch.is_some() {
            divider(ui, rect, &mut self.options.divider);
        }
        let frames = self.screen.frames;
        let rolled = self.roll(&picture, size, draft);
        let is_rolled = matches!(rolled, Ok(true));
        match rolled.and_then(|_| self.point_at(&picture, size)).and_then(|()| self.paint(ui, rect, size)) {
            Err(error) => self.draw_error = Some(error),
            Ok(()) if frames != self.screen.frames => self.draw_error = None,
            Ok(()) => {}
        }
        let lens = *self.lens.insert(self.lens(rect, size));
        self.roller.paint(&ui.painter_at(rect), &lens);
        is_rolled | self.selection.as_ref().is_some_and(|selection| self.gizmo.show(ui, &lens, selection, draft))
    }

    /// Keeps the way that the camera faces.
    pub(super) fn frame_all(&mut self) {
        if let Some(Lens { camera, .. }) = self.lens {
            let unplaced = Options { eye: None, target: None, ..self.options.clone() };
            let framed = self.loader.field.camera(&unplaced, camera.size, camera.forward);
            (self.options.eye, self.options.target) = (Some(framed.eye.into()), Some(framed.target.into()));
        }
    }

    fn lens(&self, rect: Rect, size: UVec2) -> Lens {
        Lens { camera: Shot::new(&self.loader.field, None, &self.options, size).camera, rect }
    }

    /// True if it changed the draft.
    fn roll(&mut self, picture: &Response, size: UVec2, draft: &mut Draft) -> Result<bool> {
        if self.navigator.mode != Mode::Roll {
            return Ok(false);
        }
        let lens = self.lens(picture.rect, size);
        self.roller.roll(picture, &lens, (&self.screen.gpu, &self.loader.field, &self.options), draft)
    }

    /// A click picks, and a double click also makes the point the camera's target.
    fn point_at(&mut self, picture: &Response, size: UVec2) -> Result<()> {
        let Some(at) = picture.interact_pointer_pos().filter(|_| picture.clicked()) else { return Ok(()) };
        let shot = Shot::new(&self.loader.field, None, &self.options, size);
        let point = draw::point_under(&self.screen.gpu, &shot, self.lens(picture.rect, size).pixel(at))?;
        let draft = self.clock.moment(self.files.document.history.current());
        let picked = point.map(|point| Selection::at(point, draft, &shot.field.program));
        self.selection = picked.transpose()?.flatten();
        if let Some(point) = point.filter(|_| picture.double_clicked()) {
            self.options.target = Some(point.into());
        }
        Ok(())
    }

    fn paint(&mut self, ui: &Ui, rect: Rect, size: UVec2) -> Result<()> {
        let (field, batch, painter) = (&self.loader.field, self.bakery.batch.as_ref(), ui.painter_at(rect));
        let shot = Shot::new(field, batch.map(|batch| &batch.meshes), &self.options, size);
        let outcome = self.screen.show(&shot, field, batch);
        if let Some(texture) = self.screen.texture() {
            painter.image(texture, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
        legend::paint(&painter, rect, &shot);
        if self.options.view != View::Raymarch && !self.bakery.is_current() {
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
