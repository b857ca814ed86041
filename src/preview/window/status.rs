//! The lines under the picture: errors, warnings, and the state of the bake.

use eframe::egui::{Area, Color32, Context, Frame, Id, Label, ProgressBar, RichText, Ui, vec2};

use super::Preview;
use crate::preview::words::{grouped, metres};

const BELOW_CAPTIONS: f32 = 64.0;

impl Preview {
    /// Errors float over the picture, so that they do not change its size.
    pub(super) fn show_errors(&self, context: &Context) {
        let errors = self.errors();
        let Some(picture) = self.lens.map(|lens| lens.rect.shrink(12.0)).filter(|_| !errors.is_empty()) else { return };
        let area = Area::new(Id::unique("errors")).fixed_pos(picture.left_top() + vec2(0.0, BELOW_CAPTIONS));
        area.default_width(picture.width()).show(context, |ui| {
            Frame::popup(ui.style()).fill(Color32::from_rgb(110, 24, 24)).show(ui, |ui| {
                ui.set_width((picture.width() - 16.0).max(0.0));
                for error in errors {
                    ui.label(RichText::new(error).monospace().color(Color32::WHITE));
                }
            });
        });
    }

    fn errors(&self) -> Vec<String> {
        let exported = self.bakery.exported.as_ref().and_then(|outcome| outcome.as_ref().err());
        let scene = self.loader.error.as_ref().or(self.bakery.error.as_ref());
        let errors =
            [self.files.load_error.as_ref(), scene, self.files.save_error.as_ref(), exported, self.draw_error.as_ref()];
        let mut errors: Vec<String> = errors.into_iter().flatten().map(ToString::to_string).collect();
        errors.extend(
            self.files.journal_error.iter().map(|error| format!("unsaved edits would not outlast a crash: {error}")),
        );
        errors.extend(self.refusal.clone());
        errors.dedup();
        errors
    }

    pub(super) fn status(&self, ui: &mut Ui) {
        let bakery = &self.bakery;
        if let Some(hint) = self.gizmo.describe().or_else(|| self.tool.describe()) {
            ui.strong(hint);
            return;
        }
        match (&bakery.batch, bakery.is_current()) {
            (Some(batch), true) => {
                let report = batch.baked.report();
                let levels = report.levels.iter().map(|level| grouped(level.triangles)).collect::<Vec<_>>().join(" / ");
                let error = metres(report.levels.first().map_or(0.0, |level| level.error));
                let summary = ui.label(format!("Baked in {:.2} s: {levels} triangles, error {error}", report.seconds));
                summary.on_hover_text(format!("Baked on {}\nDrawn on {}", report.adapter, self.screen.gpu.adapter));
            }
            (Some(_), false) => drop(ui.colored_label(ui.visuals().warn_fg_color, "The mesh is stale")),
            (None, _) => drop(ui.label("No mesh yet")),
        }
        if bakery.is_exporting() {
            ui.spinner();
            ui.label("Exporting");
        }
        if let Some(progress) = bakery.progress() {
            ui.add(ProgressBar::new(progress).desired_width(160.0).show_percentage()).on_hover_text("Baking");
        }
        let exported = bakery.exported.iter().flatten().map(|(path, _)| format!("Exported {}", path.display()));
        let difference = self.screen.difference.map(|difference| difference.to_string());
        for note in exported.chain(difference) {
            ui.separator();
            ui.label(note);
        }
        let baked = bakery.batch.as_ref().filter(|_| bakery.is_current()).map(|batch| &batch.baked.report().warnings);
        let of_scene = baked
            .unwrap_or(&self.loader.loaded.field.program.warnings)
            .iter()
            .filter(|_| !self.loader.loaded.is_empty())
            .map(|it| it.message.clone());
        let of_export = bakery.exported.iter().flatten().flat_map(|(_, warnings)| warnings).map(ToString::to_string);
        let warnings = Vec::from_iter(of_scene.chain(of_export));
        if !warnings.is_empty() {
            ui.separator();
            ui.add(Label::new(RichText::new(warnings.join("; ")).color(ui.visuals().warn_fg_color)).truncate());
        }
    }
}
