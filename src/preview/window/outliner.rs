//! The list of shapes, in the order of the fold.

use std::collections::BTreeSet;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Align, Button, Key, Layout, Response, RichText, ScrollArea, Sense, StrokeKind, TextEdit, Ui};
use toml_edit::Item;

use super::Preview;
use super::commands::Menu;
use super::inspector::widgets::{flag, sign};
use super::selection::Selection;
use crate::preview::document::{Address, Node};

/// In points, for each group around a shape.
const INDENT: f32 = 12.0;

#[derive(Default)]
pub(super) struct Outliner {
    /// The shape whose name is being typed, and whether its field has opened yet.
    renaming: Option<(Address, String, bool)>,
    folded: BTreeSet<Address>,
    /// The active shape as of the last frame. Another is scrolled to.
    followed: Option<Address>,
}

/// What is carried while rows are dragged.
struct Dragged;

impl Outliner {
    pub fn rename(&mut self, address: Address, name: &str) {
        (self.renaming, self.followed) = (Some((address, name.into(), false)), None);
    }
}

impl Preview {
    /// Only the rows in sight are laid out, so a scene can have any number.
    pub(super) fn outliner(&mut self, ui: &mut Ui) {
        let (outliner, active) = (&mut self.outliner, self.selection.active());
        let sought = active.filter(|_| active != outliner.followed.as_ref());
        let is_within = |address: &Address, group: &Address| address.starts_with(group) && address != group;
        outliner.folded.retain(|group| !sought.is_some_and(|address| is_within(address, group)));
        let mut rows = self.files.document.source.addresses();
        rows.retain(|address| !outliner.folded.iter().any(|group| is_within(address, group)));
        let sought = sought.and_then(|address| rows.binary_search(address).ok());
        outliner.followed = active.cloned();
        if rows.is_empty() {
            ui.weak("No shapes yet. Start with Add, and terrain.");
        }

        let height = ui.spacing().interact_size.y;
        let pitch = height + ui.spacing().item_spacing.y;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, rows.len(), |ui, shown| {
            if let Some(index) = sought {
                let top = ui.cursor().top() + (index as f32 - shown.start as f32) * pitch;
                ui.scroll_to_rect(ui.max_rect().with_min_y(top).with_max_y(top + height), None);
            }
            for index in shown {
                ui.push_id(&rows[index], |ui| ui.horizontal(|ui| self.row(ui, &rows, index)));
            }
        });
    }

    fn row(&mut self, ui: &mut Ui, rows: &[Address], index: usize) {
        let (address, source) = (&rows[index], &self.files.document.source);
        let Some(shape) = source.shape(address) else { return };
        let (title, is_hidden, is_group) = (title(shape), source.is_hidden(address), source.holds_shapes(address));
        let is_dim = (1..=address.len()).any(|depth| source.is_hidden(&address[..depth]));
        ui.add_space(INDENT * (address.len() - 1) as f32);
        let is_folded = self.outliner.folded.contains(address);
        if is_group && sign(ui, if is_folded { "+" } else { "−" }, &format!("fold {title}")) {
            _ = self.outliner.folded.remove(address) || self.outliner.folded.insert(address.clone());
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if flag(ui, &format!("show {title}"), !is_hidden) {
                self.files.document.source.hide(address, !is_hidden);
            }
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                if self.outliner.renaming.as_ref().is_some_and(|(renamed, ..)| renamed == address) {
                    return self.name_field(ui);
                }
                let text = if is_dim { RichText::new(title).weak() } else { title.into() };
                let button = Button::selectable(self.selection.shapes.contains(address), text).truncate();
                let response = ui.add(button.sense(Sense::CLICK | Sense::DRAG));
                self.click(ui, &response, rows, index);
                self.drop_on(ui, &response, address, is_group);
                response.context_menu(|ui| self.menu(ui, Menu::Shape));
            });
        });
    }

    /// Ctrl adds one, and Shift all up to it.
    fn click(&mut self, ui: &Ui, row: &Response, rows: &[Address], index: usize) {
        let (address, modifiers) = (rows[index].clone(), ui.input(|input| input.modifiers));
        let anchor = self.selection.shapes.first().and_then(|first| rows.binary_search(first).ok());
        let is_taken = (row.drag_started() || row.secondary_clicked()) && !self.selection.shapes.contains(&address);
        match anchor.filter(|_| row.clicked() && modifiers.shift) {
            Some(anchor) if anchor <= index => self.selection = Selection::of(rows[anchor..=index].to_vec()),
            Some(anchor) => self.selection = Selection::of(rows[index..=anchor].iter().rev().cloned()),
            None if row.clicked() || is_taken => self.selection.choose(address, None, modifiers.command),
            None => {}
        }
        if row.double_clicked() && modifiers.is_none() {
            self.rename();
        }
        row.dnd_set_drag_payload(Dragged);
    }

    /// Rows go above or below this one, or into a group.
    fn drop_on(&mut self, ui: &Ui, row: &Response, address: &[usize], is_group: bool) {
        let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| row.dnd_hover_payload::<Dragged>().is_some())
        else {
            return;
        };
        let (share, stroke) = ((pointer.y - row.rect.top()) / row.rect.height(), ui.visuals().selection.stroke);
        let (source, mut to) = (&mut self.files.document.source, address.to_vec());
        if is_group && (0.25..0.75).contains(&share) {
            to.push(source.shape(address).map_or(0, |group| group.shapes().count()));
            ui.painter().rect_stroke(row.rect, 2.0, stroke, StrokeKind::Inside);
        } else {
            to.last_mut().into_iter().for_each(|index| *index += usize::from(share > 0.5));
            ui.painter().hline(
                row.rect.x_range(),
                if share > 0.5 { row.rect.bottom() } else { row.rect.top() },
                stroke,
            );
        }
        if row.dnd_release_payload::<Dragged>().is_some() && !self.selection.shapes.iter().any(|it| it == address) {
            self.selection = Selection::of(source.relocate(&self.selection.shapes, &to));
        }
    }

    fn name_field(&mut self, ui: &mut Ui) {
        let Some((address, name, is_open)) = &mut self.outliner.renaming else { return };
        let mut field = TextEdit::singleline(name).show(ui);
        if !std::mem::replace(is_open, true) {
            field
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(name.chars().count()))));
            field.state.store(ui.ctx(), field.response.id);
            field.response.request_focus();
        } else if !field.response.has_focus() {
            if !ui.input(|input| input.key_pressed(Key::Escape)) {
                self.files.document.source.name(address, name);
            }
            self.outliner.renaming = None;
        }
    }
}

fn title(shape: &Item) -> String {
    let kind = shape.word("type").unwrap_or_default();
    let name = shape.child("name").and_then(Item::as_str).map_or(kind.clone(), |name| format!("{name} ({kind})"));
    let scattered = if shape.child("scatter").is_some() { ", scattered" } else { "" };
    match shape.word("op").as_deref() {
        Some("subtract") => format!("{name}{scattered}, subtracted"),
        Some("intersect") => format!("{name}{scattered}, intersected"),
        Some("paint") => format!("{name}{scattered}, painted"),
        _ => format!("{name}{scattered}"),
    }
}
