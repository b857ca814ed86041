//! A list at the pointer that typing narrows down: of shapes to add, or of commands.

use eframe::egui::{
    Align, Area, Button, Context, Frame, Id, Key, Layout, Modifiers, Order, Pos2, ScrollArea, TextEdit,
};

use super::Preview;
use super::commands::COMMANDS;
use super::tools::TEMPLATES;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stock {
    Shapes,
    Commands,
}

pub(super) struct Palette {
    stock: Stock,
    /// Where the pointer was, which is where a shape goes.
    at: Pos2,
    typed: String,
    /// Among those that match.
    cursor: usize,
    /// The key that opened it must not be typed into it.
    is_fresh: bool,
}

impl Palette {
    pub fn new(stock: Stock, context: &Context) -> Self {
        let at = context.pointer_latest_pos().unwrap_or(context.content_rect().center());
        Self { stock, at, typed: String::new(), cursor: 0, is_fresh: true }
    }

    /// Returns the index of the name that was chosen, and whether it stays open.
    fn show(&mut self, context: &Context, names: impl Iterator<Item = (usize, &'static str)>) -> (Option<usize>, bool) {
        let is_pressed = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [up, down, enter, escape] = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Escape].map(is_pressed);
        let mut chosen = None;
        let area = Area::new(Id::unique("palette")).order(Order::Foreground).fixed_pos(self.at).constrain(true);
        let shown = area.show(context, |ui| {
            Frame::menu(ui.style()).show(ui, |ui| {
                ui.set_width(180.0);
                let field = ui.add(TextEdit::singleline(&mut self.typed).hint_text("Search"));
                field.request_focus();
                let sought = self.typed.trim().to_lowercase().replace('_', " ");
                let rank = |name: &str| {
                    name.to_lowercase().find(&sought).map(|at| (at > 0, !name.eq_ignore_ascii_case(&sought)))
                };
                let mut found = Vec::from_iter(names.filter(|(_, name)| rank(name).is_some()));
                found.sort_by_key(|(_, name)| rank(name));
                self.cursor =
                    if field.changed() { 0 } else { (self.cursor + usize::from(down)).saturating_sub(up.into()) };
                self.cursor = self.cursor.min(found.len().saturating_sub(1));
                ScrollArea::vertical().max_height(320.0).min_scrolled_height(320.0).show(ui, |ui| {
                    ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                        for (place, (index, name)) in found.into_iter().enumerate() {
                            let row = ui.add(Button::selectable(place == self.cursor, name));
                            if place == self.cursor && (up || down) {
                                row.scroll_to_me(None);
                            }
                            chosen = chosen.or((row.clicked() || enter && place == self.cursor).then_some(index));
                        }
                    });
                });
            });
        });
        (chosen, chosen.is_none() && !escape && !shown.response.clicked_elsewhere())
    }
}

impl Preview {
    pub(super) fn show_palette(&mut self, context: &Context) {
        let Some(mut palette) = self.palette.take() else { return };
        let names: Vec<_> = match palette.stock {
            Stock::Shapes => TEMPLATES.iter().map(|template| template.name).enumerate().collect(),
            Stock::Commands => COMMANDS
                .iter()
                .enumerate()
                .filter(|(_, it)| (it.is_possible)(self))
                .map(|(at, it)| (at, it.name))
                .collect(),
        };
        let is_fresh = std::mem::take(&mut palette.is_fresh);
        let (chosen, stays) = if is_fresh { (None, true) } else { palette.show(context, names.into_iter()) };
        if is_fresh || !stays {
            context.request_repaint();
        }
        match (chosen, palette.stock) {
            (None, _) => self.palette = stays.then_some(palette),
            (Some(index), Stock::Commands) => (COMMANDS[index].run)(self, context),
            (Some(index), Stock::Shapes) => {
                let spot = self.spot_at(context, palette.at);
                self.add(&TEMPLATES[index], None, spot);
            }
        }
    }
}
