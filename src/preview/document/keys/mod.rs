//! Every key of a scene's file, with the form of its value. The inspector is made from these lists.
//!
//! A test holds their names and their defaults against the reader's.

mod scene;
mod shape;

use toml_edit::{Item, Value};

pub(in crate::preview) use self::scene::{MATERIAL, TABLES};
pub(in crate::preview) use self::shape::{CODE_FILES, HEIGHT_FILES, MESH_FILES, of_shape};
use super::Node;

const XYZ: &[&str] = &["x", "y", "z"];
const XZ: &[&str] = &["x", "z"];
const RANGE: &[&str] = &["from", "to"];
pub(in crate::preview) const IMAGE_FILES: &[&str] = &["png", "jpg", "jpeg", "tif", "tiff", "exr"];

#[derive(Clone, Copy)]
pub(in crate::preview) struct Key {
    pub name: &'static str,
    pub form: Form,
    /// In TOML: its default, or else what it starts with when it is given.
    first: &'static str,
    pub absence: Absence,
}

/// What it means that a key is left out.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::preview) enum Absence {
    Fault,
    /// The same as its first value.
    Default,
    /// Something that no one value stands for.
    Other,
}

/// What a number may be dragged to.
#[derive(Clone, Copy)]
pub(in crate::preview) enum Limit {
    Any,
    Degrees,
    NotNegative,
    Positive,
    /// From 0 to 1.
    Share,
}

#[derive(Clone, Copy)]
pub(in crate::preview) enum Form {
    Number(Limit),
    Whole(u32, u32),
    Flag,
    Text,
    Choice(&'static [&'static str]),
    Material,
    /// With the usual endings of its name.
    File(&'static [&'static str]),
    Colour,
    /// One for each of these names.
    Numbers(&'static [&'static str], Limit),
    /// The same, or one that stands for all.
    PerAxis(&'static [&'static str], Limit),
    /// The least and the greatest.
    Corners(&'static [&'static str], Limit),
    Table(&'static [Key]),
    /// Of any length. The key says what an item is.
    List(&'static Key),
    /// The keys are named for the ways to write it.
    Either(&'static [Key]),
    /// Typed as it stands in the file.
    Toml,
    /// The points of a path, or the shapes of a group, which have panels of their own.
    Apart,
}

const fn required(name: &'static str, form: Form, first: &'static str) -> Key {
    Key { name, form, first, absence: Absence::Fault }
}

const fn default(name: &'static str, form: Form, first: &'static str) -> Key {
    Key { name, form, first, absence: Absence::Default }
}

const fn optional(name: &'static str, form: Form, first: &'static str) -> Key {
    Key { name, form, first, absence: Absence::Other }
}

impl Key {
    pub fn first(&self) -> Value {
        self.first.parse().unwrap_or_else(|_| self.first.into())
    }
}

impl Form {
    /// Whether its widgets can show this value.
    pub fn fits(&self, item: &Item) -> bool {
        let are_numbers = |item: &Item, names: &[&str]| {
            item.is_array() && item.count() == names.len() && item.items().all(|it| it.number().is_some())
        };
        match self {
            Self::Number(_) | Self::Whole(..) => item.number().is_some(),
            Self::Flag => item.is_bool(),
            Self::Text | Self::Choice(_) | Self::Material | Self::File(_) => item.is_str(),
            Self::Colour => item.is_str() || are_numbers(item, XYZ),
            Self::Numbers(names, _) => are_numbers(item, names),
            Self::PerAxis(names, _) => item.number().is_some() || are_numbers(item, names),
            Self::Corners(names, _) => item.count() == 2 && item.items().all(|corner| are_numbers(corner, names)),
            Self::Table(_) => item.is_table_like(),
            Self::List(each) => item.nth(0).is_none_or(|first| each.form.fits(first)),
            Self::Either(ways) => ways.iter().any(|way| way.form.fits(item)),
            Self::Toml => false,
            Self::Apart => true,
        }
    }
}
