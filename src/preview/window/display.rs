//! The panel that sets what the picture shows. Nothing here changes the scene.

use eframe::egui::{CollapsingHeader, DragValue, Grid, Ui};

use super::inspector::widgets;
use crate::field::Lattice;
use crate::preview::document::keys::Limit;
use crate::preview::options::MAX_STEPS;
use crate::preview::{Options, Shading};

pub(super) fn show(ui: &mut Ui, options: &mut Options, lattice: &Lattice) {
    let size = lattice.bounds[1] - lattice.bounds[0];
    // A power of two near this share of a length, which is short to write.
    let about = |length: f32| length.log2().round().exp2();
    section(ui, "Shading", |ui| {
        let shadings = [
            (Shading::Lit, "Lit"),
            (Shading::Normals, "Normals"),
            (Shading::Lights, "Five lights"),
            (Shading::Steps, "Ray steps"),
        ];
        for (shading, name) in shadings {
            ui.radio_value(&mut options.shading, shading, name);
            ui.end_row();
        }
        length(ui, "Contours", &mut options.contours, about(size.y / 40.0));
    });
    section(ui, "Tiles", |ui| {
        ui.label("Level");
        let level = DragValue::new(&mut options.level).range(0..=lattice.tolerances.len() - 1).speed(0.03);
        ui.add_enabled_ui(options.screen_error.is_none(), |ui| widgets::named(ui, "Level", level));
        ui.end_row();
        length(ui, "By error, pixels", &mut options.screen_error, 1.0);
        switch(ui, "Wireframe", &mut options.wireframe);
        switch(ui, "Tile borders", &mut options.tile_borders);
        switch(ui, "Colour by level", &mut options.level_colours);
        length(ui, "Diff range", &mut options.range, 2.0 * lattice.tolerances[0]);
        length(ui, "Hybrid handover", &mut options.handover, about(size.length() / 4.0));
    });
    section(ui, "Rays", |ui| {
        ui.label("Step limit");
        widgets::named(ui, "Step limit", DragValue::new(&mut options.steps).range(1..=MAX_STEPS).speed(4.0));
        ui.end_row();
        length(ui, "Distance", &mut options.distance, about(size.length()));
        ui.label("Epsilon, pixels");
        widgets::number(ui, "Epsilon", &mut options.epsilon, Limit::Positive);
        ui.end_row();
        switch(ui, "Half resolution", &mut options.half_resolution);
    });
    section(ui, "Camera", |ui| {
        ui.label("Field of view");
        widgets::named(
            ui,
            "Field of view",
            DragValue::new(&mut options.fov).range(1.0..=170.0).speed(0.25).suffix("°"),
        );
        ui.end_row();
        switch(ui, "Orthographic", &mut options.orthographic);
    });
}

fn section(ui: &mut Ui, title: &str, rows: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(title).default_open(true).show(ui, |ui| Grid::new(title).min_col_width(104.0).show(ui, rows));
}

fn switch(ui: &mut Ui, name: &str, is_on: &mut bool) {
    ui.checkbox(is_on, name);
    ui.end_row();
}

fn length(ui: &mut Ui, name: &str, value: &mut Option<f32>, first: f32) {
    let mut is_given = value.is_some();
    if ui.checkbox(&mut is_given, name).changed() {
        *value = is_given.then_some(first);
    }
    value.as_mut().map(|value| widgets::number(ui, name, value, Limit::Positive));
    ui.end_row();
}
