//! A scene's text as a tree that can be edited. What no edit touches keeps its comments, its order and its spelling.

mod array;
mod route;
mod tables;
mod values;

use std::collections::BTreeSet;
use std::sync::Arc;

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use self::route::{Leg, follow, follow_mut, is_list, spelling};
pub(in crate::preview) use self::route::{Node, Route};
pub(in crate::preview) use self::values::{number, numbers};
use super::encoding;

pub(in crate::preview) struct Source {
    tree: DocumentMut,
    parsed: Arc<str>,
    is_edited: bool,
    touched: Touched,
}

/// What must be read again.
#[derive(Default)]
pub(super) struct Touched {
    /// Shapes of the scene's own list, by their places in it.
    pub shapes: BTreeSet<usize>,
    pub is_all: bool,
}

/// A change that a widget asks for, while it is still reading the source.
pub(in crate::preview) enum Edit {
    Set(Route, Value),
    Remove(Route),
    Append(Route, Value),
}

impl Source {
    pub fn parse(text: Arc<str>) -> Option<Self> {
        let tree = text.replace("\r\n", "\n").parse().ok()?;
        Some(Self { tree, parsed: text, is_edited: false, touched: Touched::default() })
    }

    pub fn empty() -> Self {
        Self { tree: DocumentMut::new(), parsed: "".into(), is_edited: false, touched: Touched::default() }
    }

    pub fn text(&self) -> Arc<str> {
        if !self.is_edited {
            return Arc::clone(&self.parsed);
        }
        let written = self.tree.to_string();
        let lacks_last_break = !self.parsed.is_empty() && !self.parsed.ends_with('\n');
        let written = written.strip_suffix('\n').filter(|_| lacks_last_break).unwrap_or(&written);
        let written = if self.parsed.starts_with(['\n', '\r']) { written } else { written.trim_start_matches('\n') };
        written.replace('\n', encoding::line_break(&self.parsed)).into()
    }

    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// Since the last call.
    pub(super) fn take_touched(&mut self) -> Touched {
        std::mem::take(&mut self.touched)
    }

    pub fn root(&self) -> &Item {
        self.tree.as_item()
    }

    pub fn get(&self, route: &Route) -> Option<&Item> {
        follow(self.root(), &route.0)
    }

    /// The empty address is the top of the file.
    pub fn shape(&self, address: &[usize]) -> Option<&Item> {
        address.iter().try_fold(self.root(), |parent, &index| parent.child("shape")?.nth(index))
    }

    /// A scene that has this shape alone.
    pub(super) fn excerpt(&self, address: &[usize]) -> Option<String> {
        Some(format!("shape = {}", tables::inline(self.shape(address)?.clone())?.decorated("", "")))
    }

    pub fn apply(&mut self, edit: Edit) {
        match edit {
            Edit::Set(route, value) => self.set(&route, value),
            Edit::Remove(route) => drop(self.take(&route)),
            Edit::Append(list, value) => self.put(&list, usize::MAX, value.into()),
        }
    }

    /// Makes the tables on the way that are not there.
    pub fn set(&mut self, route: &Route, value: impl Into<Value>) {
        let value = value.into();
        match follow_mut(self.tree.as_item_mut(), &route.0).and_then(Item::as_value_mut) {
            Some(written) => {
                if values::assign(written, value) {
                    self.touch(&route.0);
                }
            }
            None => drop(self.insert(&route.0, value.into())),
        }
    }

    /// Gives a key a table with a header, where its place in the file allows one.
    pub fn set_table(&mut self, route: &Route, table: Item) {
        if let Some(mut table) = tables::with_header(table) {
            tables::visit(&mut table, &mut |table| table.set_position(None));
            self.insert(&route.0, tables::copy(&table).into());
        }
    }

    fn insert(&mut self, legs: &[Leg], item: Item) -> Option<()> {
        let (Leg::Key(key), to_table) = legs.split_last()? else { return None };
        if follow(self.root(), to_table).is_none() {
            let mut table = Table::new();
            table.set_implicit(true);
            self.insert(to_table, table.into())?;
        }
        self.touch(legs);
        let table = follow_mut(self.tree.as_item_mut(), to_table)?;
        let key = spelling(table.as_table_like()?, key);
        let item = match item {
            _ if table.is_table() => item,
            Item::ArrayOfTables(_) => Array::new().into(),
            Item::Table(inner) if inner.is_empty() => InlineTable::new().into(),
            other => tables::inline(other)?.decorated(" ", "").into(),
        };
        values::remove(table, &key);
        values::insert(table, &key, item);
        Some(())
    }

    /// Keeps the key's place among the others.
    pub fn rename(&mut self, table: &Route, from: &str, to: &str) -> Option<()> {
        self.touch(&table.0);
        let table = follow_mut(self.tree.as_item_mut(), &table.0)?.as_table_like_mut()?;
        let from = spelling(table, from);
        for name in Vec::from_iter(table.iter().map(|(name, _)| name.to_owned())) {
            let (old, item) = (table.key(&name)?.clone(), table.remove(&name)?);
            let key =
                if name == from { toml_edit::Key::new(to).with_leaf_decor(old.leaf_decor().clone()) } else { old };
            table.entry_format(&key).or_insert(item);
        }
        Some(())
    }

    /// An item of a list, with its own comments.
    pub fn copy(&self, route: &Route) -> Option<Item> {
        let (Leg::Index(index), to_list) = route.0.split_last()? else { return None };
        match (follow(self.root(), to_list)?.as_array(), self.get(route)?) {
            (Some(list), _) => array::copy(list, *index).map(Item::from),
            (None, Item::Table(table)) => Some(tables::copy(table).into()),
            (None, lone) => Some(lone.as_value()?.clone().decorated("", "").into()),
        }
    }

    /// Removes a key, or an item of a list. The latter is returned.
    pub fn take(&mut self, route: &Route) -> Option<Item> {
        self.get(route)?;
        let (last, to_parent) = route.0.split_last()?;
        self.touch(to_parent);
        let index = match last {
            Leg::Index(index) => *index,
            Leg::Key(key) => {
                let table = follow_mut(self.tree.as_item_mut(), to_parent)?;
                values::remove(table, &spelling(table.as_table_like()?, key));
                return None;
            }
        };
        let list = self.list(to_parent)?;
        if let Some(list) = list.as_array_mut() {
            return array::take(list, index).map(Item::from);
        }
        let (table, heading) = tables::take(list.as_array_of_tables_mut()?, index)?;
        self.tree.set_trailing(heading + &values::raw(Some(self.tree.trailing())));
        Some(table.into())
    }

    /// Puts an item before this one of a list, or at its end. It takes the list's notation.
    pub fn put(&mut self, list: &Route, index: usize, item: Item) {
        let Some((last, to_parent)) = list.0.split_last() else { return };
        if self.get(list).is_none() {
            let is_of_shapes = *last == Leg::Key("shape".into());
            self.insert(&list.0, if is_of_shapes { ArrayOfTables::new().into() } else { Array::new().into() });
        }
        self.touch(&list.0);
        let parent = follow(self.root(), to_parent).and_then(Item::as_table).filter(|_| !to_parent.is_empty());
        let position = parent.and_then(Table::position);
        match self.list(&list.0) {
            Some(Item::ArrayOfTables(list)) => {
                let Some(table) = tables::with_header(item) else { return };
                tables::put(list, index.min(list.len()), table, position);
            }
            Some(Item::Value(Value::Array(list))) => {
                let Some(value) = tables::inline(item) else { return };
                array::put(list, index.min(list.len()), value);
            }
            _ => {}
        }
    }

    /// A lone item becomes a list of one.
    fn list(&mut self, legs: &[Leg]) -> Option<&mut Item> {
        let list = follow_mut(self.tree.as_item_mut(), legs)?;
        if !is_list(list) {
            *list = match std::mem::take(list) {
                Item::Table(lone) if !lone.is_dotted() => ArrayOfTables::from_iter([lone]).into(),
                lone => {
                    let lone = lone.into_value().ok()?;
                    let (decor, mut array) = (lone.decor().clone(), Array::new());
                    array.push_formatted(lone.decorated("", ""));
                    *array.decor_mut() = decor;
                    array.into()
                }
            };
        }
        Some(list)
    }

    fn touch(&mut self, legs: &[Leg]) {
        self.is_edited = true;
        match legs {
            [Leg::Key(key), Leg::Index(index), ..] if key == "shape" => drop(self.touched.shapes.insert(*index)),
            _ => self.touched.is_all = true,
        }
    }
}
