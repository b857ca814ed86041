//! Keeps the names of files and of materials right, wherever a scene has them.

use std::path::{Component, Path};

use toml_edit::Item;

use super::keys::{self, Form, Key};
use super::lists::real;
use super::{Document, Node, Route, Source};
use crate::scene::material;
use crate::scene::read::Folder;

/// A file that is more folders up than this is no part of the scene's project, and would not move with it.
const MOST_FOLDERS_UP: usize = 2;

impl Source {
    /// Every text of this form, with the way to it.
    pub(super) fn mentions(&self, is_wanted: fn(&Form) -> bool) -> Vec<(Route, String)> {
        let mut finder = Finder { is_wanted, found: Vec::new() };
        for address in self.addresses() {
            let keys = keys::of_shape(&self.kind(&address));
            self.shape(&address).into_iter().for_each(|shape| finder.table(shape, &keys, &Route::to_shape(&address)));
        }
        for name in self.own_materials() {
            let route = Route::to("material").key(&name);
            self.get(&route).into_iter().for_each(|table| finder.table(table, keys::MATERIAL, &route));
        }
        finder.found
    }

    /// Those that have a table, as they are spelt there.
    pub fn own_materials(&self) -> Vec<String> {
        let all = self.root().child("material").and_then(Item::as_table_like);
        all.into_iter().flat_map(|all| all.iter()).map(|(name, _)| name.to_owned()).collect()
    }

    /// The built-in ones first.
    pub fn materials(&self) -> Vec<String> {
        let mut names = Vec::from(material::BUILT_IN.map(String::from));
        let own = self.own_materials().into_iter().filter(|name| !material::BUILT_IN.contains(&&*material::key(name)));
        names.extend(own);
        names
    }

    pub fn has_material(&self, name: &str) -> bool {
        self.materials().iter().any(|own| material::key(own) == material::key(name))
    }

    pub fn rename_material(&mut self, from: &str, to: &str) {
        for (route, name) in self.mentions(|form| matches!(form, Form::Material)) {
            if material::key(&name) == material::key(from) {
                self.set(&route, to);
            }
        }
        self.rename(&Route::to("material"), from, to);
    }

    /// For a scene that moves from one file to another. True if a name that went by the old folder had to change.
    pub(super) fn rename_files(&mut self, from: Option<&Path>, to: Option<&Path>) -> bool {
        let mut has_moved = false;
        for (route, name) in self.mentions(|form| matches!(form, Form::File(_))) {
            let (file, is_relative) = (Folder::of(from).join(&name), Path::new(&name).is_relative());
            if !is_relative || to.is_none() || real(&Folder::of(to).join(&name)) != real(&file) {
                has_moved |= is_relative;
                self.set(&route, name_in(to, &file));
            }
        }
        has_moved
    }
}

impl Document {
    /// What the scene is to call a file.
    pub fn name_of(&self, file: &Path) -> String {
        name_in(self.path(), file)
    }
}

/// A scene that has no file yet names them in full.
fn name_in(scene: Option<&Path>, file: &Path) -> String {
    let whole = |path: &Path| real(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let relative = scene.and_then(|scene| pathdiff::diff_paths(whole(file), whole(&Folder::of(Some(scene)).join("."))));
    let is_near =
        |path: &&Path| path.components().filter(|part| *part == Component::ParentDir).count() <= MOST_FOLDERS_UP;
    relative.as_deref().filter(is_near).unwrap_or(&whole(file)).to_string_lossy().replace('\\', "/")
}

struct Finder {
    is_wanted: fn(&Form) -> bool,
    found: Vec<(Route, String)>,
}

impl Finder {
    fn table(&mut self, table: &Item, keys: &[Key], route: &Route) {
        for key in keys {
            table.child(key.name).into_iter().for_each(|item| self.value(item, &key.form, &route.key(key.name)));
        }
    }

    fn value(&mut self, item: &Item, form: &Form, route: &Route) {
        match form {
            Form::Table(keys) => self.table(item, keys, route),
            Form::List(each) => {
                (0..).zip(item.items()).for_each(|(at, item)| self.value(item, &each.form, &route.index(at)))
            }
            Form::Either(ways) => ways.iter().for_each(|way| self.value(item, &way.form, route)),
            _ => self
                .found
                .extend(item.as_str().filter(|_| (self.is_wanted)(form)).map(|text| (route.clone(), text.into()))),
        }
    }
}
