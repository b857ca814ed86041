//! Edits the points of a path and the spheres of a list alike, in the scene's text or in a file of their own.

use std::path::PathBuf;
use std::sync::Arc;

use toml_edit::Item;

use super::csv::Origin;
use super::disk::hash;
use super::lists::{List, real};
use super::{Document, Node, Route, numbers};
use crate::scene::{Kind, read};

#[derive(Clone)]
pub(in crate::preview) struct Points {
    /// x, y, z and radius. What a point does not have is zero.
    pub all: Arc<[[f32; 4]]>,
    /// Whether they have no y, and follow the ground.
    pub are_flat: bool,
    pub have_radius: bool,
    pub are_spheres: bool,
    /// With fewer, the shape would not be valid.
    pub fewest: usize,
    home: Home,
    /// For those that give none.
    usual_radius: Option<f32>,
}

#[derive(Clone)]
enum Home {
    Text(Route),
    File(PathBuf),
}

impl Points {
    fn written(&self, [x, y, z, radius]: [f32; 4], had_radius: bool) -> toml_edit::Value {
        match (self.are_flat, self.have_radius && (had_radius || self.usual_radius != Some(radius))) {
            (true, _) => numbers(&[x, z]),
            (false, false) => numbers(&[x, y, z]),
            (false, true) => numbers(&[x, y, z, radius]),
        }
    }
}

impl Document {
    pub fn points(&self, address: &[usize]) -> Option<Points> {
        let (shape, kind) = (self.source.shape(address)?, self.source.kind(address));
        let (are_spheres, have_radius) = (kind == "metaballs", matches!(&*kind, "metaballs" | "tube"));
        let usual_radius = shape.child("radius").and_then(Node::number).filter(|_| have_radius);
        let key = if are_spheres { "spheres" } else { "path" };
        let point = |item: &Item| match item.count() {
            2 => item.numbers().map(|[x, z]| [x, 0.0, z, 0.0]),
            3 => item.numbers().map(|[x, y, z]| [x, y, z, usual_radius.unwrap_or(0.0)]),
            _ => item.numbers(),
        };
        let (all, home) = match shape.child(key) {
            Some(list) => {
                (list.items().map(point).collect::<Option<_>>()?, Home::Text(Route::to_shape(address).key(key)))
            }
            None => self.spheres_of_file(address).filter(|_| are_spheres)?,
        };
        let are_flat = shape.child(key).and_then(|list| list.nth(0)).is_some_and(|first| first.count() == 2);
        let fewest = if kind == "road" { 2 } else { 1 };
        Some(Points { all, are_flat, have_radius, are_spheres, fewest, home, usual_radius })
    }

    fn spheres_of_file(&self, address: &[usize]) -> Option<(Arc<[[f32; 4]]>, Home)> {
        if self.source.kind(address) != "metaballs" {
            return None;
        }
        let file = real(&self.folder.join(self.source.shape(address)?.child("file")?.as_str()?));
        let spheres = match self.lists.get(&file).or(self.unedited.get(&file)) {
            Some(list) => Arc::clone(&list.spheres),
            None => match read::scene(&self.source.excerpt(address)?, None, &self.folder).ok()?.shapes.pop()?.kind {
                Kind::Metaballs { spheres, .. } => spheres,
                _ => return None,
            },
        };
        Some((spheres, Home::File(file)))
    }

    pub fn set_points(&mut self, points: &Points, changes: impl IntoIterator<Item = (usize, [f32; 4])>) {
        match &points.home {
            Home::Text(list) => changes.into_iter().for_each(|(index, point)| {
                let had_radius = self.source.get(&list.index(index)).is_some_and(|written| written.count() == 4);
                self.source.set(&list.index(index), points.written(point, had_radius));
            }),
            Home::File(file) => self.edit_list(file, points, |rows| {
                changes
                    .into_iter()
                    .for_each(|(index, point)| rows.get_mut(index).into_iter().for_each(|row| row.0 = point));
            }),
        }
    }

    /// In a file, it takes the other columns of the point that it is a copy of.
    pub fn insert_point(&mut self, points: &Points, index: usize, point: [f32; 4], copy_of: Option<usize>) {
        match &points.home {
            Home::Text(list) => self.source.put(list, index, points.written(point, false).into()),
            Home::File(file) => self.edit_list(file, points, |rows| {
                rows.insert(index.min(rows.len()), (point, copy_of.and_then(|original| rows.get(original)?.1)));
            }),
        }
    }

    /// With no new place, it is removed.
    pub fn move_point(&mut self, points: &Points, from: usize, to: Option<usize>) {
        match &points.home {
            Home::Text(list) => {
                if let Some((item, to)) = self.source.take(&list.index(from)).zip(to) {
                    self.source.put(list, to, item);
                }
            }
            Home::File(file) => self.edit_list(file, points, |rows| {
                if let Some((row, to)) = (from < rows.len()).then(|| rows.remove(from)).zip(to) {
                    rows.insert(to.min(rows.len()), row);
                }
            }),
        }
    }

    /// Every shape that names the file changes with it.
    fn edit_list(&mut self, file: &PathBuf, points: &Points, change: impl FnOnce(&mut Vec<([f32; 4], Origin)>)) {
        if !self.unedited.contains_key(file)
            && let Ok(list) = List::read(file, points.usual_radius)
        {
            self.hashes.insert(file.clone(), hash(&list.original));
            self.unedited.insert(file.clone(), list);
        }
        if let Some(old) = self.lists.get(file).or(self.unedited.get(file)) {
            let new = old.edited(change);
            if (&new.spheres, &new.origins) != (&old.spheres, &old.origins) {
                self.lists.insert(file.clone(), new);
            }
        }
    }
}
