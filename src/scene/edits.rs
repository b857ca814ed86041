//! A scene that a game edits, and the file that keeps those edits.
//!
//! The file has what was done to the scene that the game starts from, and not that scene. Its shapes are written as in a
//! scene file, and the data that they name is within it.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::input::{DATA_LIMIT, Input, Volume};
use super::read::{self, Folder};
use super::table::{Table, Value};
use super::write::Attachments;
use super::{Scene, Shape};
use crate::error::{Error, Place, Result};

const FORMAT: &str = "dunebake edits";
const VERSION: i64 = 1;
const IDS: std::ops::Range<i64> = 0..1 << 53;

/// Names a shape of a [live bake](crate::Live). The scene's own are numbered from 0, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShapeId(pub u64);

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Untouched,
    Moved,
    Given,
}

pub(crate) struct Edits {
    /// It is copied only if a bake holds it during an edit.
    pub scene: Arc<Scene>,
    /// For each of its shapes. The ids rise.
    entries: Vec<(ShapeId, Change)>,
    /// How many shapes it started with.
    first_count: u64,
    next: u64,
}

impl Edits {
    pub fn new(scene: Scene) -> Self {
        let first_count = scene.shapes.len() as u64;
        let entries = (0..first_count).map(|id| (ShapeId(id), Change::Untouched)).collect();
        Self { scene: Arc::new(scene), entries, first_count, next: first_count }
    }

    pub fn shapes(&self) -> impl ExactSizeIterator<Item = (ShapeId, &Shape)> {
        self.entries.iter().map(|&(id, _)| id).zip(&self.scene.shapes)
    }

    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        self.scene.shapes.get(self.find(id).ok()?)
    }

    pub fn add(&mut self, shape: Shape) -> ShapeId {
        let id = ShapeId(self.next);
        self.next += 1;
        self.put(id, shape);
        id
    }

    pub fn replace(&mut self, id: ShapeId, shape: Shape) -> Option<Shape> {
        self.find(id).ok().and_then(|_| self.put(id, shape))
    }

    /// Returns where it was.
    pub fn move_to(&mut self, id: ShapeId, position: [f32; 3]) -> Option<[f32; 3]> {
        let at = self.find(id).ok()?;
        if self.entries[at].1 == Change::Untouched {
            self.entries[at].1 = Change::Moved;
        }
        let shape = &mut Arc::make_mut(&mut self.scene).shapes[at];
        shape.origin.forget("position");
        Some(std::mem::replace(&mut shape.position, position))
    }

    pub fn remove(&mut self, id: ShapeId) -> Option<Shape> {
        let at = self.find(id).ok()?;
        self.entries.remove(at);
        Some(Arc::make_mut(&mut self.scene).shapes.remove(at))
    }

    fn put(&mut self, id: ShapeId, shape: Shape) -> Option<Shape> {
        let (found, shapes) = (self.find(id), &mut Arc::make_mut(&mut self.scene).shapes);
        match found {
            Ok(at) => {
                self.entries[at].1 = Change::Given;
                Some(std::mem::replace(&mut shapes[at], shape))
            }
            Err(at) => {
                self.entries.insert(at, (id, Change::Given));
                shapes.insert(at, shape);
                None
            }
        }
    }

    fn find(&self, id: ShapeId) -> std::result::Result<usize, usize> {
        self.entries.binary_search_by_key(&id, |&(id, _)| id)
    }

    /// Refuses what could not be read again. The path is for messages.
    pub fn to_text(&self, path: &Path) -> Result<String> {
        (!self.scene.shapes.is_empty()).then(|| self.scene.validate()).transpose()?;
        let with = |change| self.shapes().zip(&self.entries).filter(move |(_, it)| it.1 == change).map(|(it, _)| it);
        let mut files = Attachments::default();
        let shapes = with(Change::Given).map(|(_, shape)| files.shape(shape)).collect::<Result<Vec<_>>>()?;
        let files = files.0.into_iter().map(|(name, bytes)| (name, BASE64_STANDARD.encode(bytes).into()));
        let document = json!({
            "format": FORMAT,
            "version": VERSION,
            "first_count": self.first_count,
            "next": self.next,
            "removed": Vec::from_iter((0..self.first_count).filter(|&id| self.find(ShapeId(id)).is_err())),
            "moved": Vec::from_iter(with(Change::Moved).map(|(id, it)| json!({ "id": id.0, "position": it.position }))),
            "ids": Vec::from_iter(with(Change::Given).map(|(id, _)| id.0)),
            "shape": shapes,
            "files": serde_json::Map::from_iter(files),
        });
        let text = toml::to_string(&document).map_err(|cause| Error::writing(path)(std::io::Error::other(cause)))?;
        let too_large = || Place::new(Some(path), None).too_large(format!("edits may take {} MiB", DATA_LIMIT >> 20));
        Some(text).filter(|text| text.len() as u64 <= DATA_LIMIT).ok_or_else(too_large)
    }

    pub fn read(scene: Scene, path: &Path) -> Result<Self> {
        read::document(&Input::on_disk(path).text(DATA_LIMIT)?, Some(path), |root| Self::new(scene).with(root))
    }

    fn with(mut self, root: &Table<'_>) -> Result<Self> {
        if root.get("format").and_then(|format| format.text().ok()) != Some(FORMAT) {
            return Err(root.origin().file().invalid("it is not a file that a live bake has saved"));
        }
        let whole = |value: Value<'_>| value.whole(IDS).map(|number| number as u64);
        let [version, count] = [root.required("version")?, root.required("first_count")?];
        if version.whole(IDS)? > VERSION {
            return Err(version.place().invalid("it was saved by a later version of dunebake"));
        }
        if whole(count)? != self.first_count {
            let (theirs, own) = (whole(count)?, self.first_count);
            return Err(count.place().invalid(format!("it edits a scene of {theirs} shapes, and this one has {own}")));
        }
        self.next = whole(root.required("next")?)?.max(self.first_count);
        let ids = |key| root.required(key)?.each(|id| Ok(ShapeId(id.whole(0..self.next as i64)? as u64)));
        let (removed, given) = (ids("removed")?, ids("ids")?);
        removed.into_iter().rev().for_each(|id| drop(self.remove(id)));
        for moved in root.required("moved")?.each(Value::table)? {
            self.move_to(ShapeId(whole(moved.required("id")?)?), moved.required("position")?.numbers()?);
        }

        let decoded = |(name, text): (_, Value<'_>)| {
            Ok((name, BASE64_STANDARD.decode(text.text()?).map_err(|_| text.must_be("base64"))?))
        };
        let files = root.required("files")?.table()?.entries("files").map(decoded).collect::<Result<Vec<_>>>()?;
        let shapes = read::shapes(root.required("shape")?, &Folder::of(None).within(Volume::of(files)))?;
        if shapes.len() != given.len() {
            return Err(root.required("ids")?.must_be("a list with one id for each shape"));
        }
        given.into_iter().zip(shapes).for_each(|(id, shape)| drop(self.put(id, shape)));
        Ok(self)
    }
}
