//! One state of an edited scene, which any thread can read into a [`Scene`].
//!
//! While a few shapes are dragged, only their own text is read again.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::Address;
use super::lists::{Lists, real};
use crate::error::Result;
use crate::scene::read::{self, Folder};
use crate::scene::{Kind, Scene, Shape};

/// The whole text, as of the start of a step.
pub(super) struct Base {
    text: Arc<str>,
    file: Option<PathBuf>,
    folder: Arc<Folder>,
    scene: OnceLock<Scene>,
}

pub(in crate::preview) struct Draft {
    pub(super) base: Arc<Base>,
    /// The shapes of the scene's own list that have changed since, each as a scene of its own.
    pub(super) excerpts: BTreeMap<usize, Arc<str>>,
    pub(super) lists: Lists,
}

/// A scene as it is written, with its hidden shapes.
pub(in crate::preview) struct Written(Scene);

impl Base {
    pub fn new(text: Arc<str>, file: Option<PathBuf>, folder: &Arc<Folder>) -> Arc<Self> {
        Arc::new(Self { text, file, folder: Arc::clone(folder), scene: OnceLock::new() })
    }

    fn read(&self, text: &str) -> Result<Scene> {
        read::scene(text, self.file.as_deref(), &self.folder)
    }

    /// A failure is not kept, since an error has one owner.
    fn scene(&self) -> Result<&Scene> {
        match self.scene.get() {
            Some(scene) => Ok(scene),
            None => self.read(&self.text).map(|scene| self.scene.get_or_init(|| scene)),
        }
    }
}

impl Draft {
    pub fn read(&self) -> Result<Written> {
        let mut scene = self.base.scene()?.clone();
        for (&index, excerpt) in &self.excerpts {
            if let Some(shape) = scene.shapes.get_mut(index) {
                // So that a message has the shape's line.
                let above = "\n".repeat(shape.origin.table().line.map_or(0, |line| line - 1));
                self.base.read(&(above + excerpt))?.shapes.into_iter().for_each(|new| *shape = new);
            }
        }
        if !self.lists.is_empty() {
            self.replace_spheres(&mut scene.shapes);
        }
        Ok(Written(scene))
    }

    pub fn scene(&self) -> Result<Scene> {
        self.read()?.shown()
    }

    fn replace_spheres(&self, shapes: &mut [Shape]) {
        for shape in shapes {
            if let Kind::Metaballs { spheres, file: Some(file) } = &mut shape.kind
                && let Some(list) = self.lists.get(&real(file))
            {
                *spheres = Arc::clone(&list.spheres);
            }
            self.replace_spheres(shape.kind.children_mut());
        }
    }
}

impl Written {
    /// Whether there is nothing to show or to bake, which is no fault of a scene that is being made.
    pub fn is_empty(&self) -> bool {
        !self.0.shapes.iter().any(Shape::shows)
    }

    /// Those of the shapes that show, in the order of [`Scene::all_shapes`].
    pub fn addresses(&self) -> Vec<Address> {
        fn visit(shapes: &[Shape], parent: &[usize], found: &mut Vec<Address>) {
            for (index, shape) in shapes.iter().enumerate().filter(|(_, shape)| shape.shows()) {
                let address = [parent, &[index]].concat();
                found.push(address.clone());
                visit(shape.kind.children(), &address, found);
            }
        }
        let mut found = Vec::new();
        visit(&self.0.shapes, &[], &mut found);
        found
    }

    pub fn shown(self) -> Result<Scene> {
        self.0.shown()
    }

    /// Its settings, sky and materials, with this shape alone.
    pub fn with_only(self, shape: Shape) -> Scene {
        Scene { shapes: vec![shape], ..self.0 }
    }
}
