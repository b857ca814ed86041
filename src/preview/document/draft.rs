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

/// One of a shape's lists of noise layers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::preview) enum Layers {
    Noise,
    Displace,
}

impl Layers {
    pub const BOTH: [Self; 2] = [Self::Noise, Self::Displace];

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Noise => "noise",
            Self::Displace => "displace",
        }
    }

    /// `None` where such a shape takes no such list.
    pub fn of(self, shape: &mut Shape) -> Option<&mut Vec<Noise>> {
        match (self, &mut shape.kind) {
            (Self::Noise, Kind::Terrain { noise, .. } | Kind::Dunes { noise, .. }) => Some(noise),
            (Self::Displace, kind) if kind.is_displaceable() => Some(&mut shape.displace),
            _ => None,
        }
    }
}

/// Cheap to clone: long lists are shared.
#[derive(Clone)]
pub(in crate::preview) struct Draft {
    pub scene: Scene,
    /// For the sphere lists and the lists of noise layers that were edited. A sphere list has no `Layers`.
    rows: BTreeMap<(Address, Option<Layers>), Arc<[Row]>>,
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
        rest.iter()
            .try_fold(self.scene.shapes.get_mut(*first)?, |parent, &index| parent.kind.children_mut().get_mut(index))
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
        numbers
            .iter()
            .zip(self.rows(address, None, numbers.len()))
            .map(|(&numbers, row)| Sphere { numbers, row })
            .collect()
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
                self.rows.insert((other, None), Arc::clone(&rows));
            }
        }
    }

    pub fn add_layer(&mut self, address: &[usize], list: Layers, layer: Noise) {
        let layer = if list == Layers::Displace { layer.solid() } else { layer };
        self.edit_layers(address, list, |layers| layers.push((layer, None)));
    }

    pub fn remove_layer(&mut self, address: &[usize], list: Layers, index: usize) {
        self.edit_layers(address, list, |layers| drop(layers.remove(index)));
    }

    fn edit_layers(&mut self, address: &[usize], list: Layers, change: impl FnOnce(&mut Vec<(Noise, Row)>)) {
        let mut layers = self.layers(address, list);
        change(&mut layers);
        let (layers, rows): (Vec<_>, Vec<_>) = layers.into_iter().unzip();
        if let Some(noise) = self.shape_mut(address).and_then(|shape| list.of(shape)) {
            *noise = layers;
            self.rows.insert((address.to_vec(), Some(list)), rows.into());
        }
    }

    pub(super) fn layers(&self, address: &[usize], list: Layers) -> Vec<(Noise, Row)> {
        let layers = self.shape(address).cloned().and_then(|mut shape| list.of(&mut shape).map(std::mem::take));
        let layers = layers.unwrap_or_default();
        let rows = self.rows(address, Some(list), layers.len());
        layers.into_iter().zip(rows).collect()
    }

    pub(super) fn has_list_edits(&self, address: &[usize]) -> bool {
        self.rows.contains_key(&(address.to_vec(), None))
    }

    fn rows(&self, address: &[usize], list: Option<Layers>, length: usize) -> Vec<Row> {
        self.rows.get(&(address.to_vec(), list)).map_or_else(|| (0..length).map(Some).collect(), |rows| rows.to_vec())
    }
}
