//! The panel that lists the shapes, and edits the selected one and the bake settings.

use eframe::egui::{CollapsingHeader, ScrollArea, Ui};

use super::selection::Selection;
use super::slots::{self, Offers};
use super::spheres;
use crate::field::Lattice;
use crate::preview::document::{Draft, Layers};
use crate::scene::{Kind, Noise, Op, Shape};

/// True if it changed the draft.
pub(super) fn show(ui: &mut Ui, draft: &mut Draft, selection: &mut Option<Selection>, lattice: &Lattice) -> bool {
    let offers = &Offers { lattice, materials: draft.scene.materials.keys().cloned().collect() };
    let settings =
        CollapsingHeader::new("Bake settings").show(ui, |ui| slots::table(ui, &mut draft.scene.settings, offers));
    CollapsingHeader::new("Shapes").default_open(true).show(ui, |ui| {
        ScrollArea::vertical()
            .max_height(160.0)
            .auto_shrink([false, true])
            .show(ui, |ui| outline(ui, draft, selection));
    });
    ui.separator();
    let edited = match selection {
        Some(selection) => ui.push_id(selection.address.clone(), |ui| selected(ui, draft, selection, offers)).inner,
        None => {
            ui.weak("Click a shape, here or in the picture.");
            false
        }
    };
    edited | settings.body_returned.unwrap_or(false)
}

fn outline(ui: &mut Ui, draft: &Draft, selection: &mut Option<Selection>) {
    for (address, shape) in draft.shapes() {
        ui.horizontal(|ui| {
            ui.add_space(14.0 * (address.len() - 1) as f32);
            let is_selected = selection.as_ref().is_some_and(|selection| selection.address == address);
            if ui.selectable_label(is_selected, title(shape)).clicked() {
                *selection = Some(Selection { address, sphere: None });
            }
        });
    }
}

fn title(shape: &Shape) -> String {
    let kind = shape.kind.name();
    let name = shape.name.as_ref().map_or(kind.to_owned(), |name| format!("{name} ({kind})"));
    match shape.op {
        Op::Add => name,
        Op::Subtract => format!("{name}, subtracted"),
        Op::Intersect => format!("{name}, intersected"),
        Op::Paint => format!("{name}, painted"),
    }
}

fn selected(ui: &mut Ui, draft: &mut Draft, selection: &mut Selection, offers: &Offers<'_>) -> bool {
    let Some(shape) = draft.shape_mut(&selection.address) else { return false };
    let mut changed = slots::table(ui, shape, offers);
    if matches!(shape.kind, Kind::Metaballs { .. }) {
        changed |= spheres::show(ui, draft, selection);
    }
    Layers::BOTH
        .into_iter()
        .fold(changed, |changed, list| layers(ui, draft, &selection.address, list, offers) | changed)
}

fn layers(ui: &mut Ui, draft: &mut Draft, address: &[usize], list: Layers, offers: &Offers<'_>) -> bool {
    let Some(noise) = draft.shape_mut(address).and_then(|shape| list.of(shape)) else { return false };
    let (title, noun) = if list == Layers::Noise { ("Noise layer", "layer") } else { ("Displacement", "displacement") };
    let (mut changed, mut removed) = (false, None);
    for (index, layer) in noise.iter_mut().enumerate() {
        CollapsingHeader::new(format!("{title} {}", index + 1)).default_open(true).show(ui, |ui| {
            changed |= slots::table(ui, layer, offers);
            removed = ui.button(format!("Remove {noun}")).clicked().then_some(index).or(removed);
        });
    }
    if ui.button(format!("Add {noun}")).clicked() {
        let (wavelength, seed) = (32.0 * offers.lattice.voxel, noise.iter().map(|layer| layer.seed).max().unwrap_or(0));
        draft.add_layer(address, list, Noise::new(wavelength, wavelength / 16.0).seed(seed.wrapping_add(10)));
        changed = true;
    }
    changed | removed.map(|index| draft.remove_layer(address, list, index)).is_some()
}
