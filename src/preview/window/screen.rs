//! The picture in the window. It is drawn only when something that decides it has changed.

use std::sync::{Arc, Weak};

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use glam::{UVec2, Vec2};

use super::bakery::Batch;
use crate::error::Result;
use crate::preview::draw::{Canvas, Difference, Gpu, LoadedField, Shot};
use crate::preview::{Options, View};

/// What the canvas shows.
struct Drawn {
    field: Weak<LoadedField>,
    batch: Weak<Batch>,
    options: Options,
}

pub(super) struct Screen {
    pub gpu: Gpu,
    /// While the diff view is shown.
    pub difference: Option<Difference>,
    /// How many have been drawn.
    pub frames: u64,
    state: RenderState,
    canvas: Option<(Canvas, TextureId)>,
    drawn: Option<Drawn>,
}

impl Screen {
    pub fn new(state: RenderState) -> Self {
        let gpu = Gpu::new(&state.adapter, state.device.clone(), state.queue.clone());
        Self { gpu, difference: None, frames: 0, state, canvas: None, drawn: None }
    }

    pub fn texture(&self) -> Option<TextureId> {
        self.canvas.as_ref().map(|&(_, texture)| texture)
    }

    /// `shot` is of this field and this batch.
    pub fn show(&mut self, shot: &Shot<'_>, field: &Arc<LoadedField>, batch: Option<&Arc<Batch>>) -> Result<()> {
        self.resize(shot.camera.size.as_uvec2())?;
        let batch = batch.filter(|_| shot.view() != View::Raymarch).map(Arc::downgrade).unwrap_or_default();
        let field = Arc::downgrade(field);
        let is_drawn = |it: &Drawn| it.field.ptr_eq(&field) && it.batch.ptr_eq(&batch) && it.options == *shot.options;
        if let Some((canvas, _)) = self.canvas.as_ref().filter(|_| !self.drawn.as_ref().is_some_and(is_drawn)) {
            canvas.draw(&self.gpu, shot, Vec2::ZERO);
            self.frames += 1;
            self.drawn = Some(Drawn { field, batch, options: shot.options.clone() });
            let tally = (shot.view() == View::Diff).then(|| canvas.tally(&self.gpu, shot)).transpose();
            self.difference = tally?.map(|tally| tally.difference(shot));
            self.gpu.check()?;
        }
        Ok(())
    }

    fn resize(&mut self, size: UVec2) -> Result<()> {
        if self.canvas.as_ref().is_none_or(|(canvas, _)| canvas.picture.size != size) {
            let canvas = Canvas::new(&self.gpu, size)?;
            let mut renderer = self.state.renderer.write();
            let texture =
                renderer.register_native_texture(&self.gpu.device, &canvas.picture.view, wgpu::FilterMode::Nearest);
            if let Some((_, old)) = self.canvas.replace((canvas, texture)) {
                renderer.free_texture(&old);
            }
            self.drawn = None;
        }
        Ok(())
    }
}
