//! Edits a list of spheres.

use eframe::egui::{Button, ScrollArea, Ui};

use super::selection::Selection;
use super::slots;
use crate::preview::document::{Draft, Limit, Sphere};

#[derive(Clone, Copy)]
pub(super) enum Action {
    Add,
    Duplicate,
    Delete,
    Earlier,
    Later,
    Set([f32; 4]),
    SpaceEvenly(usize),
}

/// True if it changed the draft.
pub(super) fn show(ui: &mut Ui, draft: &mut Draft, selection: &mut Selection) -> bool {
    let list = draft.sphere_numbers(&selection.address);
    ui.separator();
    ui.strong(format!("Spheres ({})", list.len()));
    rows(ui, list, &mut selection.sphere);

    let mut action = selection.sphere.and_then(|index| numbers(ui, *list.get(index)?)).map(Action::Set);
    let mut button = |ui: &mut Ui, name: &str, offered: Action| {
        if ui.add_enabled(offered.is_possible(list.len(), selection.sphere), Button::new(name)).clicked() {
            action = Some(offered);
        }
    };
    slots::row(ui, "list", |ui| {
        button(ui, "Add", Action::Add);
        button(ui, "Duplicate", Action::Duplicate);
        button(ui, "Delete", Action::Delete);
    });
    slots::row(ui, "order", |ui| {
        button(ui, "Earlier", Action::Earlier);
        button(ui, "Later", Action::Later);
    });
    slots::row(ui, "space evenly", |ui| {
        ["X", "Y", "Z"].into_iter().enumerate().for_each(|(axis, name)| button(ui, name, Action::SpaceEvenly(axis)));
    });
    action.is_some_and(|action| action.apply(draft, selection))
}

/// Only the rows in sight are laid out, so a list can be of any length.
fn rows(ui: &mut Ui, list: &[[f32; 4]], selected: &mut Option<usize>) {
    let height = ui.spacing().interact_size.y;
    let mut area = ScrollArea::vertical().id_salt("spheres").max_height(8.0 * height).auto_shrink([false, true]);
    let id = ui.scope_id().with("last selected");
    if let Some(index) = selected.filter(|_| ui.data(|data| data.get_temp(id)) != Some(*selected)) {
        area = area.vertical_scroll_offset(index.saturating_sub(3) as f32 * (height + ui.spacing().item_spacing.y));
    }
    area.show_rows(ui, height, list.len(), |ui, rows| {
        for index in rows {
            let [x, y, z, radius] = list[index];
            let text = format!("{}:  {x}, {y}, {z}  radius {radius}", index + 1);
            if ui.add(Button::selectable(*selected == Some(index), text).truncate()).clicked() {
                *selected = Some(index);
            }
        }
    });
    ui.data_mut(|data| data.insert_temp(id, *selected));
}

/// The sphere, if it was changed.
fn numbers(ui: &mut Ui, mut sphere: [f32; 4]) -> Option<[f32; 4]> {
    let is_moved = slots::row(ui, "centre", |ui| slots::numbers(ui, "centre", &mut sphere[..3], Limit::Any));
    let is_scaled = slots::row(ui, "radius", |ui| slots::number(ui, "radius", &mut sphere[3], Limit::NotNegative));
    (is_moved || is_scaled).then_some(sphere)
}

impl Action {
    fn is_possible(self, length: usize, selected: Option<usize>) -> bool {
        match self {
            Self::Add => length > 0,
            Self::SpaceEvenly(_) => length > 1,
            Self::Duplicate | Self::Set(_) => selected.is_some(),
            Self::Delete => selected.is_some() && length > 1,
            Self::Earlier => selected.is_some_and(|index| index > 0),
            Self::Later => selected.is_some_and(|index| index + 1 < length),
        }
    }

    /// True if it changed the draft.
    pub fn apply(self, draft: &mut Draft, Selection { address, sphere: selected }: &mut Selection) -> bool {
        let length = draft.sphere_numbers(address).len();
        if !self.is_possible(length, *selected) {
            return false;
        }
        let index = selected.unwrap_or(length).min(length - 1);
        draft.edit_spheres(address, |list| match self {
            Self::Add => {
                let [x, y, z, radius] = list[index].numbers;
                list.push(Sphere::new([x, short(y + radius), z, radius]));
            }
            Self::Duplicate => list.insert(index + 1, list[index]),
            Self::Delete => drop(list.remove(index)),
            Self::Earlier => list.swap(index, index - 1),
            Self::Later => list.swap(index, index + 1),
            Self::Set(numbers) => list[index].numbers = numbers,
            Self::SpaceEvenly(axis) => space_evenly(list, axis),
        });
        *selected = match self {
            Self::Add => Some(length),
            Self::Duplicate | Self::Later => Some(index + 1),
            Self::Earlier => Some(index - 1),
            Self::Delete => Some(index.min(length - 2)),
            Self::Set(_) | Self::SpaceEvenly(_) => *selected,
        };
        true
    }
}

/// The outermost two stay, and none passes another. Spheres that are level are set a diameter apart.
fn space_evenly(list: &mut [Sphere], axis: usize) {
    let mut ranked: Vec<&mut [f32; 4]> = list.iter_mut().map(|sphere| &mut sphere.numbers).collect();
    ranked.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
    let (first, gaps) = (*ranked[0], ranked.len() - 1);
    let span = ranked[gaps][axis] - first[axis];
    let (step, moved) = if span > 0.0 { (span / gaps as f32, gaps) } else { (2.0 * first[3], gaps + 1) };
    for (rank, sphere) in ranked.into_iter().enumerate().take(moved).skip(1) {
        sphere[axis] = short(first[axis] + step * rank as f32);
    }
}

/// To six digits, which drops the noise of float arithmetic.
fn short(number: f32) -> f32 {
    format!("{number:.5e}").parse().unwrap_or(number)
}
