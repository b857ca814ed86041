//! Edits the points of a path, or a list of spheres.

use eframe::egui::{Button, ScrollArea, Ui};
use glam::{DVec3, Vec4};

use super::widgets::{self, row};
use crate::preview::document::keys::Limit;
use crate::preview::document::{Document, Points, short};

#[derive(Clone, Copy)]
pub(in crate::preview::window) enum Action {
    /// After the last that is chosen.
    Insert([f32; 4]),
    Add,
    Duplicate,
    Delete,
    Earlier,
    Later,
    Set([f32; 4]),
    SpaceEvenly(usize),
}

pub(super) fn show(ui: &mut Ui, points: &Points, chosen: &mut Vec<usize>) -> Option<Action> {
    ui.separator();
    ui.strong(format!("{} ({})", if points.are_spheres { "Spheres" } else { "Points" }, points.all.len()));
    rows(ui, points, chosen);

    let mut action = chosen.last().and_then(|&index| numbers(ui, points, *points.all.get(index)?)).map(Action::Set);
    let mut button = |ui: &mut Ui, name: &str, offered: Action| {
        if ui.add_enabled(offered.is_possible(points, chosen), Button::new(name)).clicked() {
            action = Some(offered);
        }
    };
    row(ui, "list", |ui| {
        button(ui, "Add one", Action::Add);
        button(ui, "Double it", Action::Duplicate);
        button(ui, "Remove", Action::Delete);
    });
    row(ui, "order", |ui| {
        button(ui, "Earlier", Action::Earlier);
        button(ui, "Later", Action::Later);
    });
    row(ui, "space evenly", |ui| {
        let axes = ["X", "Y", "Z"].into_iter().enumerate().filter(|&(axis, _)| axis != 1 || !points.are_flat);
        axes.for_each(|(axis, name)| button(ui, name, Action::SpaceEvenly(axis)));
    });
    ui.separator();
    action
}

/// Only the rows in sight are laid out, so a list can be of any length.
fn rows(ui: &mut Ui, points: &Points, chosen: &mut Vec<usize>) {
    let (height, last) = (ui.spacing().interact_size.y, chosen.last().copied());
    let mut area = ScrollArea::vertical().id_salt("points").max_height(6.0 * height).auto_shrink([false, true]);
    let id = ui.scope_id().with("last chosen");
    if let Some(index) = last.filter(|_| ui.data(|data| data.get_temp(id)) != Some(last)) {
        area = area.vertical_scroll_offset(index.saturating_sub(2) as f32 * (height + ui.spacing().item_spacing.y));
    }
    area.show_rows(ui, height, points.all.len(), |ui, rows| {
        for index in rows {
            let [x, y, z, radius] = points.all[index];
            let text = match (points.are_flat, points.have_radius) {
                (true, _) => format!("{}:  {x}, {z}", index + 1),
                (_, false) => format!("{}:  {x}, {y}, {z}", index + 1),
                _ => format!("{}:  {x}, {y}, {z}  radius {radius}", index + 1),
            };
            if ui.add(Button::selectable(chosen.contains(&index), text).truncate()).clicked() {
                let extends = ui.input(|input| input.modifiers.shift || input.modifiers.command);
                chosen.retain(|&other| extends && other != index);
                chosen.push(index);
            }
        }
    });
    ui.data_mut(|data| data.insert_temp(id, chosen.last().copied()));
}

/// The point, if it was changed.
fn numbers(ui: &mut Ui, points: &Points, mut point: [f32; 4]) -> Option<[f32; 4]> {
    let is_moved = row(ui, "point", |ui| {
        let axes = point.iter_mut().zip(["x", "y", "z"]).step_by(1 + usize::from(points.are_flat));
        axes.fold(false, |any, (value, axis)| widgets::number(ui, &format!("point {axis}"), value, Limit::Any) | any)
    });
    let radius = |ui: &mut Ui| widgets::number(ui, "its radius", &mut point[3], Limit::NotNegative);
    let is_scaled = points.have_radius && row(ui, "its radius", radius);
    (is_moved || is_scaled).then_some(point)
}

impl Action {
    fn is_possible(self, points: &Points, chosen: &[usize]) -> bool {
        let (count, last) = (points.all.len(), chosen.last());
        match self {
            Self::Insert(_) | Self::Add => count > 0,
            Self::SpaceEvenly(_) => count > 1,
            Self::Duplicate | Self::Set(_) => last.is_some(),
            Self::Delete => last.is_some() && count >= chosen.len() + points.fewest,
            Self::Earlier => last.is_some_and(|&index| index > 0),
            Self::Later => last.is_some_and(|&index| index + 1 < count),
        }
    }

    pub fn apply(self, document: &mut Document, points: &Points, chosen: &mut Vec<usize>) {
        if !self.is_possible(points, chosen) {
            return;
        }
        let last = points.all.len() - 1;
        let index = chosen.last().map_or(last, |&index| index.min(last));
        let mut insert = |at: usize, point: [f32; 4], copy_of: Option<usize>| {
            document.insert_point(points, at, point, copy_of);
            vec![at]
        };
        match self {
            Self::Insert(point) => *chosen = insert(index + 1, point, None),
            Self::Add => {
                *chosen = insert(if points.are_spheres { last } else { index } + 1, beside(points, index), None)
            }
            Self::Duplicate => *chosen = insert(index + 1, points.all[index], Some(index)),
            Self::Delete => {
                chosen.sort_unstable();
                chosen.iter().rev().for_each(|&index| document.move_point(points, index, None));
                *chosen = vec![chosen[0].min(last - chosen.len())];
            }
            Self::Earlier | Self::Later => {
                *chosen = vec![if matches!(self, Self::Earlier) { index - 1 } else { index + 1 }];
                document.move_point(points, index, Some(chosen[0]));
            }
            Self::Set(point) => document.set_points(points, [(index, point)]),
            Self::SpaceEvenly(axis) => document.set_points(points, evenly_spaced(&points.all, axis)),
        }
    }
}

/// A sphere goes on top of this one. A path's point goes halfway to the next, or as far on past the end.
fn beside(points: &Points, index: usize) -> [f32; 4] {
    let at = |index: usize| points.all.get(index).copied().map(Vec4::from);
    let own = Vec4::from(points.all[index]);
    let new = match (at(index + 1), at(index.wrapping_sub(1))) {
        _ if points.are_spheres => own + Vec4::Y * own.w,
        (Some(next), _) => own.midpoint(next),
        (None, Some(before)) => (2.0 * own - before).with_w(own.w),
        (None, None) => own + Vec4::X * (2.0 * own.w).max(1.0),
    };
    short(new.truncate().as_dvec3()).as_vec3().extend(new.w).into()
}

/// The outermost two stay, and none passes another. Spheres that are level are set a diameter apart.
fn evenly_spaced(all: &[[f32; 4]], axis: usize) -> Vec<(usize, [f32; 4])> {
    let mut ranked = Vec::from_iter(all.iter().copied().enumerate());
    ranked.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
    let (first, gaps) = (ranked[0].1, ranked.len() - 1);
    let span = ranked[gaps].1[axis] - first[axis];
    let (step, moved) = if span > 0.0 { (span / gaps as f32, gaps) } else { (2.0 * first[3], gaps + 1) };
    for (rank, (_, point)) in ranked.iter_mut().enumerate().take(moved).skip(1) {
        point[axis] = short(DVec3::splat((first[axis] + step * rank as f32).into())).x as f32;
    }
    ranked
}
