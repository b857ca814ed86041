//! One step of the fold: a distance, where it stands, and how it joins what came before.

use std::path::Path;

use super::{
    Copies, DATA_LIMIT, Dunes, HeightFile, Image, Input, Kind, Landing, Mandelbulb, Noise, Origin, Swing, Trail, list,
    material,
};
use crate::error::{Result, Warning};

const METABALL_BLEND: f32 = 0.25;

/// How a shape joins the field so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// Solid where either is.
    #[default]
    Add,
    /// Carves the shape away.
    Subtract,
    /// Solid where both are.
    Intersect,
    /// Moves no surface, and gives its material to what lies inside it.
    Paint,
}

/// A shape of a [`Scene`](crate::Scene). It is scaled, then rotated, then moved.
#[derive(Clone, Debug)]
#[must_use]
pub struct Shape {
    pub(crate) kind: Kind,
    pub(crate) name: Option<String>,
    /// Only a scene's file can say so.
    pub(crate) is_hidden: bool,
    pub(crate) material: Option<String>,
    pub(crate) op: Op,
    pub(crate) blend: f32,
    pub(crate) position: [f32; 3],
    pub(crate) rotation: [f32; 3],
    pub(crate) scale: [f32; 3],
    pub(crate) displace: Vec<Noise>,
    pub(crate) copies: Copies,
    pub(crate) origin: Origin,
    /// About the lists that it was read from.
    pub(crate) warnings: Vec<Warning>,
}

impl Shape {
    pub(crate) fn new(kind: Kind) -> Self {
        Self {
            kind,
            name: None,
            is_hidden: false,
            material: None,
            op: Op::Add,
            blend: 0.0,
            position: [0.0; 3],
            rotation: [0.0; 3],
            scale: [1.0; 3],
            displace: Vec::new(),
            copies: Copies::default(),
            origin: Origin::default(),
            warnings: Vec::new(),
        }
    }

    /// Everything below y = 0.
    pub fn plane() -> Self {
        Self::new(Kind::Plane)
    }

    /// The Mandelbulb fractal.
    pub fn mandelbulb(bulb: Mandelbulb) -> Self {
        Self::new(Kind::Mandelbulb(bulb))
    }

    /// Spheres as `[x, y, z, radius]`, each one step of the surrounding fold. The blend is 0.25.
    pub fn metaballs(spheres: impl IntoIterator<Item = [f32; 4]>) -> Self {
        Self::new(Kind::Metaballs { spheres: spheres.into_iter().collect(), file: None }).blend(METABALL_BLEND)
    }

    /// [`metaballs`](Self::metaballs) from a CSV file with the columns x, y, z and radius.
    pub fn metaballs_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_metaballs(&Input::on_disk(path), None)
    }

    /// [`metaballs_file`](Self::metaballs_file) for a list of points, which gives each sphere this radius unless it has its own.
    pub fn metaballs_file_with_radius(path: impl AsRef<Path>, radius: f32) -> Result<Self> {
        Self::read_metaballs(&Input::on_disk(path), Some(radius))
    }

    /// Ground at `height` plus the sum of the layers.
    pub fn terrain(height: f32, noise: impl IntoIterator<Item = Noise>) -> Self {
        Self::new(Kind::Terrain { height, noise: noise.into_iter().map(Noise::flat).collect() })
    }

    /// Dunes on a floor at y = 0 plus the sum of the layers.
    pub fn dunes(dunes: Dunes, noise: impl IntoIterator<Item = Noise>) -> Self {
        Self::new(Kind::Dunes { dunes, noise: noise.into_iter().map(Noise::flat).collect() })
    }

    /// Ground at `height` times a grid of values, which is smoothly interpolated.
    ///
    /// The grid spans `size` along X and Z about the origin. Its rows run toward +X, and the first is at -Z.
    pub fn heightmap(columns: usize, values: impl IntoIterator<Item = f32>, size: [f32; 2], height: f32) -> Self {
        Self::new(Kind::Heightmap { image: Image::new(columns, values, size), height })
    }

    /// A [`heightmap`](Self::heightmap) from a file, in which white is 1. A [`HeightFile`] has more options.
    pub fn heightmap_file(path: impl AsRef<Path>, size: [f32; 2], height: f32) -> Result<Self> {
        HeightFile::new(path).size(size).height(height).read()
    }

    /// Presses a groove into the shapes before it.
    pub fn trail(trail: Trail) -> Self {
        Self::new(Kind::Trail(trail))
    }

    /// Lowers the shapes before it by `depth` times a mask, whose values are clamped from 0 to 1.
    ///
    /// The mask is laid out as a [`heightmap`](Self::heightmap) is.
    pub fn imprint(columns: usize, values: impl IntoIterator<Item = f32>, size: [f32; 2], depth: f32) -> Self {
        Self::pressing(Image::new(columns, values, size), depth)
    }

    /// An [`imprint`](Self::imprint) from an image file. What is black or transparent does not press.
    pub fn imprint_file(path: impl AsRef<Path>, size: [f32; 2], depth: f32) -> Result<Self> {
        Self::read_imprint(&Input::on_disk(path), size, depth)
    }

    /// Shapes with a fold of their own, which then move and join as one.
    pub fn group(shapes: impl IntoIterator<Item = Shape>) -> Self {
        Self::new(Kind::Group { shapes: shapes.into_iter().collect() })
    }

    /// Each copy is one of these shapes: by chance in a scatter, and otherwise in turn.
    pub fn variants(shapes: impl IntoIterator<Item = Shape>) -> Self {
        Self::new(Kind::Variants { shapes: shapes.into_iter().collect() })
    }

    /// `from` at an amount of 0, `to` at 1, and their distances mixed in between.
    pub fn morph(from: Shape, to: Shape, amount: impl Into<Swing>) -> Self {
        Self::new(Kind::Morph { shapes: Box::new([from, to]), amount: amount.into() })
    }

    /// Names the shape in messages.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Makes it of `sand`, `rock`, or a material that the scene defines. The default is that of its group, or sand.
    pub fn material(self, name: &str) -> Self {
        Self { material: Some(material::key(name)), ..self }
    }

    /// Chooses how the shape joins the field so far.
    pub fn op(self, op: Op) -> Self {
        Self { op, ..self }
    }

    /// Sets the width of the join, in metres. Zero is sharp.
    pub fn blend(self, blend: f32) -> Self {
        Self { blend, ..self }
    }

    /// Moves the shape's origin here.
    pub fn position(self, position: [f32; 3]) -> Self {
        Self { position, ..self }
    }

    /// Turns the shape by degrees about the fixed X, then Y, then Z axis.
    pub fn rotation(self, rotation: [f32; 3]) -> Self {
        Self { rotation, ..self }
    }

    /// Scales the shape along its own axes. A negative factor mirrors.
    pub fn scale(self, scale: [f32; 3]) -> Self {
        Self { scale, ..self }
    }

    /// Moves the surface outward by the sum of these layers of 3D noise, in the shape's own space.
    pub fn displace(self, layers: impl IntoIterator<Item = Noise>) -> Self {
        Self { displace: layers.into_iter().map(Noise::solid).collect(), ..self }
    }

    /// What [`name`](Self::name) has set.
    #[must_use]
    pub fn get_name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What [`position`](Self::position) has set.
    #[must_use]
    pub fn get_position(&self) -> [f32; 3] {
        self.position
    }

    /// The shape as messages name it.
    pub(crate) fn label(&self) -> String {
        match &self.name {
            Some(name) => format!("the {} {name:?}", self.kind.name()),
            None => format!("the {} shape", self.kind.name()),
        }
    }

    /// Whether the faces that it makes are of the material that was there, as those of a cave in rock are.
    pub(crate) fn keeps_material(&self) -> bool {
        (self.op != Op::Add || self.kind.presses()) && !self.names_material()
    }

    /// How it is dropped, if it is. A scatter is by default, unless it `is_first` and so has nothing to land on.
    pub(crate) fn landing(&self, is_first: bool) -> Option<Landing> {
        self.copies.landing.unwrap_or_else(|| (self.copies.scatter.is_some() && !is_first).then(Landing::new))
    }

    /// Its own image, and its scatter's mask.
    pub(crate) fn images(&self) -> impl Iterator<Item = &Image> {
        self.kind.image().into_iter().chain(self.copies.scatter.as_ref().and_then(|scatter| scatter.mask.as_ref()))
    }

    fn names_material(&self) -> bool {
        self.material.is_some() || self.kind.children().iter().any(Self::names_material)
    }

    /// Adds the files that this shape and its children were read from.
    pub(super) fn list_files<'a>(&'a self, files: &mut Vec<&'a Path>) {
        match &self.kind {
            Kind::Metaballs { file, .. } => files.extend(file.as_deref()),
            Kind::Code(code) => files.extend(code.files()),
            Kind::Mesh(prop) => files.extend(prop.files.iter().map(AsRef::<Path>::as_ref)),
            _ => {}
        }
        files.extend(self.images().filter_map(|image| image.file.as_deref()).chain(self.copies.file.as_deref()));
        self.kind.children().iter().for_each(|child| child.list_files(files));
    }

    pub(super) fn read_metaballs(input: &Input, radius: Option<f32>) -> Result<Self> {
        let (text, path) = (input.text(DATA_LIMIT)?, &input.path);
        let list::List { rows, warnings, .. } = list::spheres(radius).parse(&text, path)?;
        let kind = Kind::Metaballs { spheres: rows.into(), file: Some(path.to_owned()) };
        Ok(Self { warnings, ..Self::new(kind).blend(METABALL_BLEND) })
    }

    pub(super) fn read_imprint(input: &Input, size: [f32; 2], depth: f32) -> Result<Self> {
        Ok(Self::pressing(Image::read_mask(input, size)?, depth))
    }

    fn pressing(mask: Image, depth: f32) -> Self {
        Self::new(Kind::Imprint { mask: mask.clamped(), depth })
    }
}
