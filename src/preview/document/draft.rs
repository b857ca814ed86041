//! One state of an edited scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::scene::{Kind, Noise, Scene, Shape};

/// A shape's place in the scene, then in its group, and so on.
pub(in crate::preview) type Address = Vec<usize>;

/// Which of a list's rows, as it was loaded, an item came from. Its remarks follow it when it moves.
pub(super) type Row = Option<usize>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::preview) struct Sphere {
    /// x, y, z and radius.
    pub numbers: [f32; 4],
    pub(super) row: Row,
}

impl Sphere {
    pub fn new(numbers: [f32; 4]) -> Self {
        Self { numbers, row: None }
    }
}

/// Cheap to clone: long lists are shared.
#[derive(Clone)]
pub(in crate::preview) struct Draft {
    pub scene: Scene,
    /// For the sphere lists and the lists of noise layers that were edited.
    rows: BTreeMap<Address, Arc<[Row]>>,
}

impl Draft {
    pub(super) fn new(scene: Scene) -> Self {
        Self { scene, rows: BTreeMap::new() }
    }

    /// Every shape, each before those within it.
    pub fn shapes(&self) -> Vec<(Address, &Shape)> {
        fn visit<'a>(shapes: &'a [Shape], parent: &[usize], found: &mut Vec<(Address, &'a Shape)>) {
            for (index, shape) in shapes.iter().enumerate() {
                let address = [parent, &[index]].concat();
                found.push((address.clone(), shape));
                visit(shape.kind.children(), &address, found);
            }
        }
        let mut found = Vec::new();
        visit(&self.scene.shapes, &[], &mut found);
        found
    }

    /// The shapes from the outermost group down to this one.
    pub fn lineage(&self, address: &[usize]) -> impl Iterator<Item = &Shape> {
        address.iter().scan(self.scene.shapes.as_slice(), |siblings, &index| {
            siblings.get(index).inspect(|shape| *siblings = shape.kind.children())
        })
    }

    pub fn shape(&self, address: &[usize]) -> Option<&Shape> {
        self.lineage(address).nth(address.len().checked_sub(1)?)
    }

    pub fn shape_mut(&mut self, address: &[usize]) -> Option<&mut Shape> {
        let (first, rest) = address.split_first()?;
        rest.iter().try_fold(self.scene.shapes.get_mut(*first)?, |parent, &index| match &mut parent.kind {
            Kind::Group { shapes } => shapes.get_mut(index),
            Kind::Morph { shapes, .. } => shapes.get_mut(index),
            _ => None,
        })
    }

    /// Empty unless the shape is a list of spheres.
    pub fn sphere_numbers(&self, address: &[usize]) -> &[[f32; 4]] {
        match self.shape(address).map(|shape| &shape.kind) {
            Some(Kind::Metaballs { spheres, .. }) => spheres,
            _ => &[],
        }
    }

    pub(super) fn spheres(&self, address: &[usize]) -> Vec<Sphere> {
        let numbers = self.sphere_numbers(address);
        numbers.iter().zip(self.rows(address, numbers.len())).map(|(&numbers, row)| Sphere { numbers, row }).collect()
    }

    /// Changes a list, and with it every other that is read from the same file.
    pub fn edit_spheres(&mut self, address: &[usize], change: impl FnOnce(&mut Vec<Sphere>)) {
        let mut list = self.spheres(address);
        change(&mut list);
        let numbers: Arc<[_]> = list.iter().map(|sphere| sphere.numbers).collect();
        let rows: Arc<[_]> = list.iter().map(|sphere| sphere.row).collect();

        let file_of = |shape: &Shape| match &shape.kind {
            Kind::Metaballs { file: Some(file), .. } => Some(file.canonicalize().unwrap_or_else(|_| file.clone())),
            _ => None,
        };
        let file = self.shape(address).and_then(file_of);
        let mut sharing = self.shapes();
        sharing.retain(|(other, shape)| other == address || (file.is_some() && file_of(shape) == file));
        for other in sharing.into_iter().map(|(other, _)| other).collect::<Vec<_>>() {
            if let Some(Shape { kind: Kind::Metaballs { spheres, .. }, .. }) = self.shape_mut(&other) {
                *spheres = Arc::clone(&numbers);
                self.rows.insert(other, Arc::clone(&rows));
            }
        }
    }

    pub fn add_layer(&mut self, address: &[usize], layer: Noise) {
        self.edit_layers(address, |layers| layers.push((layer, None)));
    }

    pub fn remove_layer(&mut self, address: &[usize], index: usize) {
        self.edit_layers(address, |layers| drop(layers.remove(index)));
    }

    fn edit_layers(&mut self, address: &[usize], change: impl FnOnce(&mut Vec<(Noise, Row)>)) {
        let mut layers = self.layers(address);
        change(&mut layers);
        let (layers, rows): (Vec<_>, Vec<_>) = layers.into_iter().unzip();
        if let Some(Shape { kind: Kind::Terrain { noise, .. }, .. }) = self.shape_mut(address) {
            *noise = layers;
            self.rows.insert(address.to_vec(), rows.into());
        }
    }

    pub(super) fn layers(&self, address: &[usize]) -> Vec<(Noise, Row)> {
        match self.shape(address).map(|shape| &shape.kind) {
            Some(Kind::Terrain { noise, .. }) => noise.iter().cloned().zip(self.rows(address, noise.len())).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn has_list_edits(&self, address: &[usize]) -> bool {
        self.rows.contains_key(address)
    }

    fn rows(&self, address: &[usize], length: usize) -> Vec<Row> {
        self.rows.get(address).map_or_else(|| (0..length).map(Some).collect(), |rows| rows.to_vec())
    }
}
