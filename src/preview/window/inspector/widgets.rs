//! Widgets for single values. Each has a name, for screen readers and for tests.

use eframe::egui::{
    Button, Checkbox, ComboBox, DragValue, Key, Label, RichText, TextEdit, Ui, WidgetInfo, accesskit::Role,
};

use crate::preview::document::keys::Limit;

const NAME_WIDTH: f32 = 84.0;

/// A name, and widgets in a column beside it.
pub(in crate::preview::window) fn row<T>(
    ui: &mut Ui,
    name: impl Into<RichText>,
    widgets: impl FnOnce(&mut Ui) -> T,
) -> T {
    let contents = |ui: &mut Ui| {
        ui.horizontal(|ui| {
            ui.set_width(NAME_WIDTH);
            ui.add(Label::new(name.into()).truncate());
        });
        widgets(ui)
    };
    ui.horizontal_top(contents).inner
}

/// A small button that shows a sign, and tells its name.
pub(in crate::preview::window) fn sign(ui: &mut Ui, sign: &str, name: &str) -> bool {
    let response = ui.add(Button::new(sign).small()).on_hover_text(name);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    response.clicked()
}

/// True if it was switched.
pub(in crate::preview::window) fn flag(ui: &mut Ui, name: &str, mut is_on: bool) -> bool {
    let response = ui.add(Checkbox::without_text(&mut is_on)).on_hover_text(name);
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, is_on, name));
    response.changed()
}

/// The word that was chosen, if it is another.
pub(in crate::preview::window) fn choice(
    ui: &mut Ui,
    name: &str,
    shown: &str,
    words: &[impl AsRef<str>],
) -> Option<String> {
    let list = |ui: &mut Ui| {
        let clicked =
            words.iter().map(AsRef::as_ref).filter(|&word| ui.selectable_label(word == shown, word).clicked());
        clicked.last().filter(|&word| word != shown).map(str::to_owned)
    };
    let menu = ComboBox::from_id_salt(name).selected_text(shown).show_ui(ui, list);
    menu.response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, name));
    menu.inner.flatten()
}

/// The new text, once it is entered.
pub(in crate::preview::window) fn text(ui: &mut Ui, name: &str, shown: &str) -> Option<String> {
    let id = ui.scope_id().with(("typed", name));
    let mut typed = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| shown.to_owned());
    let response = ui.add(TextEdit::singleline(&mut typed).desired_width(140.0));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    (response.lost_focus() && typed != shown && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(typed)
}

/// True if any changed.
pub(in crate::preview::window) fn numbers(
    ui: &mut Ui,
    name: &str,
    parts: &[&str],
    list: &mut [f32],
    limit: Limit,
) -> bool {
    list.iter_mut()
        .zip(parts)
        .fold(false, |any, (value, part)| number(ui, &format!("{name} {part}"), value, limit) | any)
}

pub(in crate::preview::window) fn number(ui: &mut Ui, name: &str, value: &mut f32, limit: Limit) -> bool {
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
    let typed = |text: &str| text.trim().replace(',', ".").replace('−', "-").parse().ok();
    let before = *value;
    named(
        ui,
        name,
        DragValue::new(value).range(least..=most).speed(speed).custom_formatter(shown).custom_parser(typed),
    );
    *value = if value.is_finite() { *value } else { before };
    value.to_bits() != before.to_bits()
}

pub(in crate::preview::window) fn named(ui: &mut Ui, name: &str, widget: DragValue<'_>) -> bool {
    let response = ui.add(widget.clamp_existing_to_range(false).update_while_editing(false));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    response.changed()
}
