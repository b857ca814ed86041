//! The widgets for a table's keys.

use eframe::egui::{CollapsingHeader, ComboBox, DragValue, Label, ScrollArea, Ui, WidgetInfo, accesskit::Role};

use crate::field::Lattice;
use crate::preview::document::{Keys, Limit, Slot};
use crate::scene::{Motion, Swing, Tile, TrailPath};

const NAME_WIDTH: f32 = 72.0;
const AXES: [&str; 3] = ["x", "y", "z"];

/// What the widgets can offer.
pub(super) struct Offers<'a> {
    /// A key that is switched on starts from what this had in its place.
    pub lattice: &'a Lattice,
    pub materials: Vec<String>,
}

/// True if a value changed.
pub(super) fn table(ui: &mut Ui, table: &mut impl Keys, offers: &Offers<'_>) -> bool {
    let mut changed = false;
    for (key, slot) in table.keys() {
        changed |= row(ui, key, |ui| widgets(ui, key, slot, offers));
    }
    changed
}

/// A name, and widgets in a column beside it.
pub(super) fn row<T>(ui: &mut Ui, name: &str, widgets: impl FnOnce(&mut Ui) -> T) -> T {
    let contents = |ui: &mut Ui| {
        ui.horizontal(|ui| {
            ui.set_width(NAME_WIDTH);
            ui.add(Label::new(name).truncate());
        });
        widgets(ui)
    };
    ui.horizontal_top(contents).inner
}

fn widgets(ui: &mut Ui, key: &str, slot: Slot<'_>, Offers { lattice, materials }: &Offers<'_>) -> bool {
    let positive = |ui: &mut Ui, value: &mut f32| number(ui, key, value, Limit::Positive);
    match slot {
        Slot::Number(value, limit) => number(ui, key, value, limit),
        Slot::List(list, limit) | Slot::PerAxis(list, limit) => numbers(ui, key, list, limit),
        Slot::Whole(count, range) => named(ui, key, DragValue::new(count).range(range).speed(0.05)),
        Slot::Choice(choice) => {
            let (words, mut index) = (choice.words(), choice.index());
            let response = ComboBox::from_id_salt(key).show_index(ui, &mut index, words.len(), |index| words[index]);
            response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, key));
            let is_changed = index != choice.index();
            choice.choose(index);
            is_changed
        }
        Slot::Material(name) => material(ui, name, materials),
        Slot::OptionalNumber(value) => {
            optional(ui, key, value, if key == "voxel" { lattice.voxel } else { 1.0 }, positive)
        }
        Slot::Defaulted(value, default, limit) => {
            optional(ui, key, value, default, |ui, value| number(ui, key, value, limit))
        }
        Slot::Swing(value) => ui.vertical(|ui| swing(ui, key, value)).inner,
        Slot::Path(points) => ui.vertical(|ui| path(ui, points)).inner,
        Slot::Lods(count) => optional(ui, key, count, lattice.tolerances.len() as u32, |ui, count| {
            named(ui, key, DragValue::new(count).range(1..=16).speed(0.05))
        }),
        Slot::Tolerances(list) => optional(ui, key, list, vec![lattice.tolerances[0]], |ui, list| {
            ui.vertical(|ui| list.iter_mut().fold(false, |changed, value| positive(ui, value) | changed)).inner
        }),
        Slot::Tile(tile) => optional(ui, key, tile, Tile::Columns(64.0 * lattice.voxel), tile_size),
        Slot::Bounds(corners) => optional(ui, key, corners, lattice.bounds.map(Into::into), |ui, [min, max]| {
            let corner = |ui: &mut Ui, name, at| ui.horizontal(|ui| numbers(ui, name, at, Limit::Any)).inner;
            ui.vertical(|ui| corner(ui, "least", min) | corner(ui, "greatest", max)).inner
        }),
    }
}

fn material(ui: &mut Ui, chosen: &mut Option<String>, names: &[String]) -> bool {
    let (before, shown) = (chosen.clone(), |name: &Option<String>| name.clone().unwrap_or("inherited".into()));
    let menu = ComboBox::from_id_salt("material").selected_text(shown(chosen)).show_ui(ui, |ui| {
        for name in std::iter::once(None).chain(names.iter().cloned().map(Some)) {
            ui.selectable_value(chosen, name.clone(), shown(&name));
        }
    });
    menu.response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, "material"));
    *chosen != before
}

fn swing(ui: &mut Ui, key: &str, Swing { from, motion }: &mut Swing) -> bool {
    let mut changed = number(ui, key, from, Limit::Any);
    let mut is_swinging = motion.is_some();
    if ui.checkbox(&mut is_swinging, "swing").changed() {
        *motion = is_swinging.then_some(Motion { to: from.floor() + 1.0, period: 4.0, phase: 0.0 });
        changed = true;
    }
    if let Some(Motion { to, period, phase }) = motion {
        for (name, value, limit) in
            [("to", to, Limit::Any), ("period", period, Limit::Positive), ("phase", phase, Limit::Share)]
        {
            changed |= row(ui, name, |ui| number(ui, name, value, limit));
        }
    }
    changed
}

fn path(ui: &mut Ui, TrailPath { points, is_from_above }: &mut TrailPath) -> bool {
    let (count, mut changed) = (points.len(), false);
    CollapsingHeader::new(format!("{count} points")).id_salt("path").show_unindented(ui, |ui| {
        ScrollArea::vertical().max_height(160.0).show_rows(ui, ui.spacing().interact_size.y, count, |ui, shown| {
            for index in shown {
                let axes = points[index].iter_mut().zip(AXES).step_by(1 + usize::from(*is_from_above));
                let name = |axis| format!("point {} {axis}", index + 1);
                ui.horizontal(|ui| {
                    axes.for_each(|(value, axis)| changed |= number(ui, &name(axis), value, Limit::Any))
                });
            }
        });
    });
    changed
}

fn tile_size(ui: &mut Ui, tile: &mut Tile) -> bool {
    let rows = |ui: &mut Ui| {
        let (changed, mut is_boxes, other) = match tile {
            Tile::Columns(side) => (number(ui, "tile", side, Limit::Positive), false, Tile::Boxes([*side; 3])),
            Tile::Boxes(size) => {
                (ui.horizontal(|ui| numbers(ui, "tile", size, Limit::Positive)).inner, true, Tile::Columns(size[0]))
            }
        };
        let is_switched = ui.checkbox(&mut is_boxes, "boxes").changed();
        *tile = if is_switched { other } else { *tile };
        changed | is_switched
    };
    ui.vertical(rows).inner
}

/// A check box that says whether there is a value, and then its widgets.
pub(super) fn optional<T>(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<T>,
    first: T,
    widgets: impl FnOnce(&mut Ui, &mut T) -> bool,
) -> bool {
    let mut is_given = value.is_some();
    let response = ui.checkbox(&mut is_given, "").on_hover_text("Give a value, or leave it to its default");
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, is_given, format!("set {name}")));
    if response.changed() {
        *value = is_given.then_some(first);
    }
    value.as_mut().is_some_and(|value| widgets(ui, value)) | response.changed()
}

pub(super) fn numbers(ui: &mut Ui, name: &str, list: &mut [f32], limit: Limit) -> bool {
    // A pair lies on the ground.
    let axes = AXES.into_iter().step_by(if list.len() == 2 { 2 } else { 1 });
    list.iter_mut()
        .zip(axes)
        .fold(false, |changed, (value, axis)| number(ui, &format!("{name} {axis}"), value, limit) | changed)
}

pub(super) fn number(ui: &mut Ui, name: &str, value: &mut f32, limit: Limit) -> bool {
    // The pace follows the number's size, so that it suits pebbles and mountains.
    let (least, speed) = match limit {
        Limit::Any => (-1e9, value.abs().max(2.0) / 200.0),
        Limit::Degrees => (-1e9, 0.5),
        Limit::NotNegative => (0.0, value.max(0.2) / 200.0),
        Limit::Share => (0.0, 0.005),
        Limit::Positive => (1e-6, *value / 200.0),
    };
    let most = if matches!(limit, Limit::Share) { 1.0 } else { 1e9 };
    let shown = |value: f64, _| (value as f32).to_string();
    let before = *value;
    named(ui, name, DragValue::new(value).range(least..=most).speed(speed).custom_formatter(shown));
    *value = if value.is_finite() { *value } else { before };
    *value != before
}

pub(super) fn named(ui: &mut Ui, name: &str, widget: DragValue<'_>) -> bool {
    let response = ui.add(widget.clamp_existing_to_range(false).update_while_editing(false));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    response.changed()
}
