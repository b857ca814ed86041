//! The rows for a table's keys. They only read the source, and note the edits that are asked for.

use eframe::egui::{Color32, DragValue, RichText, Ui};
use toml_edit::{Item, Value};

use super::widgets::{self, row, sign};
use crate::field::Lattice;
use crate::preview::document::keys::{Absence, Form, Key};
use crate::preview::document::{Edit, Node, Route, number, numbers};

/// A table takes only one of each pair.
const RIVALS: [[&str; 2]; 4] =
    [["count", "density"], ["copies", "scatter"], ["file", "spheres"], ["texture_size", "texel_density"]];

pub(super) struct Sheet<'a> {
    pub lattice: &'a Lattice,
    pub materials: Vec<String>,
    pub edits: Vec<Edit>,
    /// A key that wants a file, with that file's endings.
    pub wanted: Option<(Route, &'static [&'static str])>,
}

impl Sheet<'_> {
    /// The table need not be there yet.
    pub fn table(&mut self, ui: &mut Ui, route: &Route, table: Option<&Item>, keys: &[Key]) {
        for key in keys.iter().filter(|key| !matches!(key.form, Form::Apart)) {
            let (given, first) = (table.and_then(|table| table.child(key.name)), Item::from(key.first()));
            let (own, shown) =
                (route.key(key.name), given.or(Some(&first).filter(|_| key.absence == Absence::Default)));
            let name = if given.is_some() { RichText::new(key.name).strong() } else { key.name.into() };
            ui.push_id(key.name, |ui| {
                row(ui, name, |ui| {
                    match shown {
                        Some(item) => self.value(ui, key.name, &own, item, &key.form),
                        None if sign(ui, "+", &format!("set {}", key.name)) => self.give(route, key),
                        None => {}
                    }
                    if given.is_some() && key.absence != Absence::Fault && sign(ui, "×", &format!("unset {}", key.name))
                    {
                        self.edits.push(Edit::Remove(own.clone()));
                    }
                });
                shown.into_iter().for_each(|item| self.below(ui, key.name, &own, item, &key.form));
            });
        }
    }

    fn give(&mut self, table: &Route, key: &Key) {
        let Lattice { voxel, tolerances, bounds, .. } = self.lattice;
        let first = match key.name {
            "voxel" => number(*voxel),
            "tolerance" => number(tolerances[0]),
            "bounds" => bounds.iter().map(|corner| numbers(&corner.to_array())).collect(),
            "tile" => number(128.0 * voxel),
            _ => key.first(),
        };
        let rivals =
            RIVALS.iter().filter(|pair| pair.contains(&key.name)).flatten().filter(|&&other| other != key.name);
        self.edits.extend(rivals.map(|rival| Edit::Remove(table.key(rival))));
        self.start(&table.key(key.name), &key.form, first);
    }

    /// A file has no value to start with, so it is asked for.
    fn start(&mut self, route: &Route, form: &Form, first: Value) {
        match form {
            Form::File(endings) => self.wanted = Some((route.clone(), endings)),
            _ => self.edits.push(Edit::Set(route.clone(), first)),
        }
    }

    /// The widgets beside the name.
    fn value(&mut self, ui: &mut Ui, name: &str, route: &Route, item: &Item, form: &Form) {
        let text = item.as_str().unwrap_or_default();
        let list = |item: &Item| Vec::from_iter(item.items().filter_map(Node::number));
        let new: Option<Value> = match *form {
            _ if !form.fits(item) => {
                let written =
                    item.clone().into_value().map(|value| value.decorated("", "").to_string()).unwrap_or_default();
                let typed = widgets::text(ui, name, &written.split_whitespace().collect::<Vec<_>>().join(" "));
                typed.map(|typed| typed.trim().parse().unwrap_or_else(|_| typed.into()))
            }
            Form::Number(limit) => {
                item.number().and_then(|mut it| widgets::number(ui, name, &mut it, limit).then(|| number(it)))
            }
            Form::Whole(least, most) => {
                let mut whole = item.as_integer().or(item.number().map(|it| it as i64)).unwrap_or_default();
                widgets::named(ui, name, DragValue::new(&mut whole).range(least..=most).speed(0.1))
                    .then(|| whole.into())
            }
            Form::Flag => item.as_bool().filter(|&is_on| widgets::flag(ui, name, is_on)).map(|was_on| (!was_on).into()),
            Form::Text => widgets::text(ui, name, text).map(Value::from),
            Form::Choice(words) => widgets::choice(ui, name, text, words).map(Value::from),
            Form::Material => widgets::choice(ui, name, text, &self.materials).map(Value::from),
            Form::File(endings) => {
                let typed = widgets::text(ui, name, text);
                if sign(ui, "…", &format!("choose {name}")) {
                    self.wanted = Some((route.clone(), endings));
                }
                typed.map(Value::from)
            }
            Form::Colour => colour(ui, name, item),
            Form::Numbers(parts, limit) => {
                let mut all = list(item);
                widgets::numbers(ui, name, parts, &mut all, limit).then(|| numbers(&all))
            }
            Form::PerAxis(parts, limit) => {
                let (is_one, first) = (item.number().is_some(), list(item)[0]);
                self.value(
                    ui,
                    name,
                    route,
                    item,
                    &if is_one { Form::Number(limit) } else { Form::Numbers(parts, limit) },
                );
                match is_one {
                    true => {
                        sign(ui, &parts.join(" "), &format!("split {name}")).then(|| numbers(&vec![first; parts.len()]))
                    }
                    false => sign(ui, "=", &format!("one {name} for all")).then(|| number(first)),
                }
            }
            Form::Corners(parts, limit) => {
                ui.vertical(|ui| {
                    for ((index, corner), end) in (0..).zip(item.items()).zip(["least", "greatest"]) {
                        ui.horizontal(|ui| {
                            self.value(ui, end, &route.index(index), corner, &Form::Numbers(parts, limit))
                        });
                    }
                });
                None
            }
            Form::List(each) => {
                if sign(ui, "+", &format!("add {}", each.name)) {
                    self.edits.push(Edit::Append(route.clone(), each.first()));
                }
                None
            }
            Form::Either(ways) => {
                let Some(way) = ways.iter().find(|way| way.form.fits(item)) else { return };
                let names = Vec::from_iter(ways.iter().map(|way| way.name));
                ui.vertical(|ui| {
                    let chosen = widgets::choice(ui, &format!("kind of {name}"), way.name, &names);
                    if let Some(other) = ways.iter().find(|way| Some(way.name) == chosen.as_deref()) {
                        self.start(route, &other.form, other.first());
                    }
                    ui.horizontal(|ui| self.value(ui, name, route, item, &way.form));
                });
                None
            }
            Form::Table(_) | Form::Toml | Form::Apart => None,
        };
        self.edits.extend(new.map(|new| Edit::Set(route.clone(), new)));
    }

    /// The rows of what a value holds.
    fn below(&mut self, ui: &mut Ui, name: &str, route: &Route, item: &Item, form: &Form) {
        match *form {
            _ if !form.fits(item) => {}
            Form::Table(keys) => drop(ui.indent(name, |ui| self.table(ui, route, Some(item), keys))),
            Form::Either(ways) => {
                ways.iter()
                    .find(|way| way.form.fits(item))
                    .into_iter()
                    .for_each(|way| self.below(ui, name, route, item, &way.form));
            }
            Form::List(each) if item.count() > 0 => drop(ui.indent(name, |ui| self.items(ui, route, item, each))),
            _ => {}
        }
    }

    /// A long list shows a page at a time.
    fn items(&mut self, ui: &mut Ui, route: &Route, list: &Item, each: &Key) {
        const PAGE: usize = 16;
        let (id, pages) = (ui.scope_id().with("page"), list.count().div_ceil(PAGE));
        let mut page = ui.data(|data| data.get_temp(id)).unwrap_or(1).min(pages);
        if pages > 1 {
            row(ui, "page", |ui| widgets::named(ui, "page", DragValue::new(&mut page).range(1..=pages).speed(0.1)));
            ui.data_mut(|data| data.insert_temp(id, page));
        }
        for (index, item) in list.items().enumerate().skip((page - 1) * PAGE).take(PAGE) {
            let (name, own) = (format!("{} {}", each.name, index + 1), route.index(index));
            ui.push_id(index, |ui| {
                row(ui, RichText::new(&name).italics(), |ui| {
                    self.value(ui, &name, &own, item, &each.form);
                    if sign(ui, "×", &format!("remove {name}")) {
                        self.edits.push(Edit::Remove(if list.count() == 1 { route.clone() } else { own.clone() }));
                    }
                });
                self.below(ui, &name, &own, item, &each.form);
            });
        }
    }
}

/// It stays in the notation that it has.
fn colour(ui: &mut Ui, name: &str, item: &Item) -> Option<Value> {
    if let Some(mut parts) = item.numbers::<3>() {
        let limit = crate::preview::document::keys::Limit::NotNegative;
        return widgets::numbers(ui, name, &["red", "green", "blue"], &mut parts, limit).then(|| numbers(&parts));
    }
    let text = item.as_str()?;
    let known = Color32::from_hex(&format!("#{}", text.trim().trim_start_matches('#'))).unwrap_or_default();
    let mut parts = [known.r(), known.g(), known.b()];
    let picked = ui.color_edit_button_srgb(&mut parts).changed().then(|| format!("#{}", hex::encode(parts)));
    picked.or(widgets::text(ui, name, text)).map(Value::from)
}
