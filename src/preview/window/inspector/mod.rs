//! The panel with every key: of the selected shape, of the materials, and of the scene.

mod points;
mod sheet;
pub(super) mod widgets;

use eframe::egui::{CollapsingHeader, ScrollArea, Ui};
use toml_edit::{Item, Table};

pub(super) use self::points::Action;
use self::sheet::Sheet;
use super::prompt::Errand;
use super::selection::Selection;
use super::{Preview, display};
use crate::preview::document::{Address, Document, Edit, Node, Route, Source, keys};
use crate::scene::material::BUILT_IN;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Shape,
    Materials,
    Scene,
    View,
}

impl Preview {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (tab, name) in
                [(Tab::Shape, "Shape"), (Tab::Materials, "Materials"), (Tab::Scene, "Scene"), (Tab::View, "View")]
            {
                ui.selectable_value(&mut self.tab, tab, name);
            }
        });
        ui.separator();
        let (document, lattice) = (&mut self.files.document, &self.loader.loaded.field.program.lattice);
        let mut sheet = Sheet { lattice, materials: document.source.materials(), edits: Vec::new(), wanted: None };
        ScrollArea::both().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Shape => shape(ui, &mut sheet, document, &mut self.selection),
            Tab::Materials => materials(ui, &mut sheet, &mut document.source),
            Tab::Scene => {
                for (name, title, keys) in keys::TABLES {
                    let (route, header) = (Route::to(name), CollapsingHeader::new(title).default_open(name == "bake"));
                    header.show_unindented(ui, |ui| sheet.table(ui, &route, document.source.get(&route), keys));
                }
            }
            Tab::View => display::show(ui, &mut self.options, lattice),
        });
        let Sheet { edits, wanted, .. } = sheet;
        for edit in edits
            .into_iter()
            .flat_map(|edit| shared(edit, &self.selection, &self.files.document.source))
            .collect::<Vec<_>>()
        {
            let is_scatter = |address: &&Address| matches!(&edit, Edit::Set(to, _) if *to == Route::to_shape(address).key("scatter"));
            match self.selection.shapes.iter().find(is_scatter).cloned() {
                Some(address) => self.scatter(&address),
                None => self.files.document.source.apply(edit),
            }
        }
        wanted.into_iter().for_each(|(route, endings)| self.files.ask_for(Errand::Key(route), endings));
    }
}

fn shape(ui: &mut Ui, sheet: &mut Sheet<'_>, document: &mut Document, selection: &mut Selection) {
    let Some(address) = selection.active().cloned() else {
        ui.weak("Click a shape, in the picture or in the list. Shift+A adds one where the pointer is.");
        return;
    };
    let (route, kind, others) = (Route::to_shape(&address), document.source.kind(&address), selection.shapes.len() - 1);
    ui.heading(if others > 0 { format!("{kind}, and {others} more") } else { kind.clone() });
    ui.push_id(&address, |ui| {
        let name = document.source.get(&route.key("name")).and_then(Item::as_str).unwrap_or_default();
        if let Some(name) = widgets::row(ui, "name", |ui| widgets::text(ui, "name", name)) {
            document.source.name(&address, &name);
        }
        if let Some(all) = document.points(&address).filter(|_| others == 0) {
            let action = points::show(ui, &all, &mut selection.points);
            action.into_iter().for_each(|action| action.apply(document, &all, &mut selection.points));
        }
        sheet.table(ui, &route, document.source.shape(&address), &keys::of_shape(&kind));
    });
}

/// An edit to the active shape goes to the other selected ones too, where they take it. Each keeps its own place.
fn shared(edit: Edit, selection: &Selection, source: &Source) -> Vec<Edit> {
    let Some((active, others)) = selection.shapes.split_last() else { return vec![edit] };
    let for_other = |address: &Address| {
        let (Edit::Set(route, _) | Edit::Remove(route) | Edit::Append(route, _)) = &edit;
        let shape = Route::to_shape(address);
        let own = route.moved(&Route::to_shape(active), &shape).filter(|own| *own != shape.key("position"))?;
        let key = keys::of_shape(&source.kind(address)).into_iter().find(|key| own == shape.key(key.name));
        match &edit {
            Edit::Set(_, value) => key
                .map_or(source.get(&own).is_some(), |key| key.form.fits(&value.clone().into()))
                .then(|| Edit::Set(own, value.clone())),
            Edit::Append(_, value) => key.map(|_| Edit::Append(own, value.clone())),
            Edit::Remove(_) => Some(Edit::Remove(own)),
        }
    };
    let mut all = Vec::from_iter(others.iter().filter_map(for_other));
    all.push(edit);
    all
}

fn materials(ui: &mut Ui, sheet: &mut Sheet<'_>, source: &mut Source) {
    let is_free = |source: &Source, name: &str| !name.trim().is_empty() && !source.has_material(name);
    if let Some(name) =
        widgets::row(ui, "new", |ui| widgets::text(ui, "new material", "")).filter(|name| is_free(source, name))
    {
        source.set_table(&Route::to("material").key(name.trim()), Table::new().into());
    }
    for name in sheet.materials.clone() {
        let route = Route::to("material").key(&name);
        let is_blank =
            source.get(&route).is_some_and(|table| table.child("tint").is_none() && table.child("pattern").is_none());
        let is_own = !BUILT_IN.contains(&&*name);
        CollapsingHeader::new(&name).default_open(is_own && is_blank).show_unindented(ui, |ui| {
            if is_own {
                widgets::row(ui, "name", |ui| {
                    if let Some(new) = widgets::text(ui, "material name", &name).filter(|new| is_free(source, new)) {
                        source.rename_material(&name, new.trim());
                    }
                    if widgets::sign(ui, "×", &format!("delete {name}")) {
                        sheet.edits.push(Edit::Remove(route.clone()));
                    }
                });
            }
            sheet.table(ui, &route, source.get(&route), keys::MATERIAL);
        });
    }
}
