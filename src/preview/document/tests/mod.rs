//! What edits do to a file's text.

mod files;
mod keys;
mod random;
mod shapes;
mod values;

use std::fs;
use std::path::PathBuf;

use super::{Document, Route};
use crate::scene::Scene;

const LISTED: &str = "[[shape]]\ntype = 'metaballs'\nfile = 'list.csv'\n";

/// A scene and its list in a folder of their own.
struct Files {
    folder: tempfile::TempDir,
    document: Document,
}

impl Files {
    fn new(scene: impl AsRef<[u8]>, list: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("scene.toml"), scene).unwrap();
        fs::write(folder.path().join("list.csv"), list).unwrap();
        Self { document: Document::load(&folder.path().join("scene.toml")).unwrap(), folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    #[track_caller]
    fn edit(&mut self, change: impl FnOnce(&mut Document)) {
        change(&mut self.document);
        let text = self.document.source.text();
        self.document.end_step();
        assert_eq!(self.document.source.text(), text, "the edit broke the TOML");
    }

    fn save(&mut self) -> crate::error::Result<()> {
        self.document.save(&self.path("scene.toml"))
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }
}

#[track_caller]
fn saved_scene(text: &str, change: impl FnOnce(&mut Document)) -> String {
    let mut files = Files::new(text, "");
    files.edit(change);
    files.save().unwrap();
    Scene::load(files.path("scene.toml")).map(drop).unwrap();
    String::from_utf8(files.read("scene.toml")).unwrap()
}

/// Such as `shape.0.noise.1.seed`.
fn route(dotted: &str) -> Route {
    dotted
        .split('.')
        .fold(Route::default(), |so_far, leg| leg.parse().map_or_else(|_| so_far.key(leg), |at| so_far.index(at)))
}

fn set(document: &mut Document, dotted: &str, toml: &str) {
    document.source.set(&route(dotted), toml.parse::<toml_edit::Value>().unwrap());
}

fn set_number(document: &mut Document, shape: usize, point: usize, axis: usize, number: f32) {
    let points = document.points(&[shape]).unwrap();
    let mut numbers = points.all[point];
    numbers[axis] = number;
    document.set_points(&points, [(point, numbers)]);
}

fn move_point(document: &mut Document, from: usize, to: Option<usize>) {
    document.move_point(&document.points(&[0]).unwrap(), from, to);
}

fn insert_point(document: &mut Document, index: usize, point: [f32; 4]) {
    document.insert_point(&document.points(&[0]).unwrap(), index, point, None);
}
