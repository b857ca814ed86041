//! Finds values in TOML as the scene's reader does: keys in any letter case, and a lone value as a list of one.

use toml_edit::{Item, TableLike, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Leg {
    Key(String),
    Index(usize),
}

/// The way from the top of a scene's file to one of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::preview) struct Route(pub(super) Vec<Leg>);

impl Route {
    pub fn to(key: &str) -> Self {
        Self::default().key(key)
    }

    /// The empty address is the top of the file.
    pub fn to_shape(address: &[usize]) -> Self {
        Self(address.iter().flat_map(|&index| [Leg::Key("shape".into()), Leg::Index(index)]).collect())
    }

    pub fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[Leg::Key(key.into())]].concat())
    }

    pub fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Leg::Index(index)]].concat())
    }

    /// The same way, from another table.
    pub fn moved(&self, from: &Self, to: &Self) -> Option<Self> {
        Some(Self([&to.0, self.0.strip_prefix(&from.0[..])?].concat()))
    }
}

pub(in crate::preview) trait Node {
    fn child(&self, key: &str) -> Option<&Item>;
    fn count(&self) -> usize;
    fn nth(&self, index: usize) -> Option<&Item>;
    fn number(&self) -> Option<f32>;

    fn items(&self) -> impl Iterator<Item = &Item> {
        (0..self.count()).filter_map(|index| self.nth(index))
    }

    /// Exactly so many, or one that stands for all.
    fn numbers<const N: usize>(&self) -> Option<[f32; N]> {
        let listed = || self.items().map(Node::number).collect::<Option<Vec<_>>>()?.try_into().ok();
        self.number().map(|only| [only; N]).or_else(listed)
    }

    /// A key's text, as the reader compares it.
    fn word(&self, key: &str) -> Option<String> {
        Some(self.child(key)?.as_str()?.trim().to_lowercase())
    }

    /// Those of a group, or of the whole scene.
    fn shapes(&self) -> impl Iterator<Item = &Item> {
        self.child("shape").into_iter().flat_map(Node::items)
    }
}

impl Node for Item {
    fn child(&self, key: &str) -> Option<&Item> {
        self.as_table_like()?.iter().find(|(written, _)| written.eq_ignore_ascii_case(key)).map(|(_, item)| item)
    }

    fn count(&self) -> usize {
        match self {
            Self::ArrayOfTables(tables) => tables.len(),
            Self::Value(Value::Array(array)) => array.len(),
            _ => 1,
        }
    }

    fn nth(&self, index: usize) -> Option<&Item> {
        if is_list(self) { self.get(index) } else { (index == 0).then_some(self) }
    }

    fn number(&self) -> Option<f32> {
        super::values::as_number(self.as_value()?)
    }
}

pub(super) fn is_list(item: &Item) -> bool {
    item.is_array() || item.is_array_of_tables()
}

/// As the table has it, if it does.
pub(super) fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(written, _)| written).find(|written| written.eq_ignore_ascii_case(key)).unwrap_or(key).to_owned()
}

pub(super) fn follow<'a>(from: &'a Item, legs: &[Leg]) -> Option<&'a Item> {
    legs.iter().try_fold(from, |item, leg| match leg {
        Leg::Key(key) => item.child(key),
        Leg::Index(index) => item.nth(*index),
    })
}

pub(super) fn follow_mut<'a>(from: &'a mut Item, legs: &[Leg]) -> Option<&'a mut Item> {
    legs.iter().try_fold(from, |item, leg| match leg {
        Leg::Key(key) => item.as_table_like_mut().and_then(|table| table.get_mut(&spelling(table, key))),
        Leg::Index(index) if is_list(item) => item.get_mut(*index),
        Leg::Index(index) => (*index == 0).then_some(item),
    })
}
