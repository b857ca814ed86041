//! What the user asked for: shapes and bake settings, from a TOML file or from the builder.
//!
//! Both ways in give the same [`Scene`] and meet the same checks. A loaded scene remembers the
//! line of each key, so that a later stage can still say where a value came from.

mod closure;
mod code;
pub(crate) mod colour;
mod copies;
pub(crate) mod curve;
mod drift;
mod dunes;
mod edits;
mod export;
mod hidden;
mod image;
pub(crate) mod input;
mod kind;
pub(crate) mod list;
mod mandelbulb;
pub(crate) mod material;
mod noise;
mod origin;
mod primitive;
pub(crate) mod prop;
mod raster;
pub(crate) mod read;
mod road;
mod scatter;
mod shape;
pub(crate) mod sky;
mod spelling;
mod storm;
mod swing;
mod table;
mod texture;
mod trail;
mod validate;
mod values;
mod write;
mod zone;

use std::collections::BTreeMap;
use std::path::Path;

pub(crate) use closure::Closure;
#[cfg(feature = "glsl")]
pub(crate) use code::included_name;
pub(crate) use code::{Code, Language};
pub(crate) use copies::{Copies, Instance, sine_and_cosine};
pub use copies::{Landing, Placement};
pub use drift::SandDrift;
pub use dunes::Dunes;
pub(crate) use edits::Edits;
pub use edits::ShapeId;
pub(crate) use export::{Collider, Textures};
pub use export::{Engine, Export};
use input::{DATA_LIMIT, Input, Volume};
pub(crate) use kind::Kind;
pub use mandelbulb::Mandelbulb;
pub use material::{Map, Material};
pub use noise::Noise;
pub(crate) use origin::Origin;
#[cfg(feature = "preview")]
pub(crate) use primitive::PRIMITIVES;
pub(crate) use primitive::{Primitive, Size};
pub(crate) use prop::Prop;
pub use road::Road;
pub(crate) use road::Station;
pub(crate) use scatter::Amount;
pub use scatter::Scatter;
pub use shape::{Op, Shape};
pub(crate) use sky::{Daylight, Sky};
pub(crate) use spelling::nearest;
pub(crate) use storm::Storm;
use swing::Motion;
pub use swing::Swing;
pub(crate) use texture::{MipLevel, Texture};
pub use trail::Trail;
#[cfg(feature = "preview")]
pub(crate) use validate::Rule;
pub use zone::Zone;

pub use self::image::{Channel, HeightFile};
pub(crate) use self::image::{Grid, Image};
pub use self::raster::raw::Sample;
use crate::error::Result;

/// What happens where the solid meets the bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// The mesh ends exactly on the bounds.
    #[default]
    Open,
    /// The solid is cut by the bounds and closed.
    Capped,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tile {
    Columns(f32),
    Boxes([f32; 3]),
}

/// The `[bake]` table. What is absent gets its default once the shapes are known.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub voxel: Option<f32>,
    pub tolerances: Option<Vec<f32>>,
    pub triangles: Option<usize>,
    pub lods: Option<u32>,
    pub tile: Option<Tile>,
    pub bounds: Option<[[f32; 3]; 2]>,
    pub edges: Edges,
    pub time: f32,
    pub occlusion: Option<f32>,
    pub normal_tolerance: Option<f32>,
    pub weight_tolerance: Option<f32>,
    pub origin: Origin,
}

/// Shapes, folded in order into one field, and the settings to bake it with.
///
/// The builder's methods never fail: values are checked when the scene is used.
///
/// ```
/// use dunebake::{Noise, Op, Scene, Shape};
///
/// let scene = Scene::new()
///     .voxel(0.25)
///     .lods(3)
///     .bounds([-32.0, -8.0, -32.0], [32.0, 8.0, 32.0])
///     .shape(Shape::terrain(0.0, [Noise::new(20.0, 2.0).ridged()]))
///     .shape(Shape::sphere(3.0).op(Op::Subtract).blend(1.0));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Scene {
    pub(crate) settings: Settings,
    pub(crate) shapes: Vec<Shape>,
    /// They are no part of the field, but their files are still inputs.
    pub(crate) hidden: Vec<Shape>,
    pub(crate) materials: BTreeMap<String, Material>,
    /// The names of those that are not built in, as they were defined.
    pub(crate) material_order: Vec<String>,
    pub(crate) export: Export,
    pub(crate) sky: Sky,
    pub(crate) storm: Storm,
}

impl Default for Scene {
    fn default() -> Self {
        let (settings, shapes, hidden, material_order, export, sky, storm) = Default::default();
        Self { settings, shapes, hidden, materials: material::built_in(), material_order, export, sky, storm }
    }
}

impl Scene {
    /// A scene with no shapes, and every setting at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a scene file, and the lists, shaders and images that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Input::on_disk(path))
    }

    /// Like [`load`](Self::load), among these names and their bytes, such as a game's packed assets. The disk is not touched.
    ///
    /// ```
    /// let level = "[[shape]]\ntype = 'metaballs'\nfile = 'lists/pile.csv'";
    /// let files = [("maps/level.toml", level), ("maps/lists/pile.csv", "x,y,z,radius\n0,0,0,1")];
    /// let scene = dunebake::Scene::from_memory("maps/level.toml", files)?;
    /// # Ok::<(), dunebake::Error>(())
    /// ```
    pub fn from_memory(
        path: impl AsRef<Path>,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) -> Result<Self> {
        Self::read(Input { volume: Volume::of(files), ..Input::on_disk(path) })
    }

    fn read(input: Input) -> Result<Self> {
        let (text, path) = (input.text(DATA_LIMIT)?, Some(input.path.as_path()));
        read::scene(&text, path, &read::Folder::of(path).within(input.volume))?.shown()
    }

    /// Reads a scene from TOML text. Paths in it are relative to the working directory.
    pub fn from_toml(text: &str) -> Result<Self> {
        read::scene(text, None, &read::Folder::of(None))?.shown()
    }

    /// The files that the scene was read from: its own, its lists, shaders and images, each once.
    #[must_use]
    pub fn files(&self) -> Vec<&Path> {
        let mut files: Vec<&Path> = self.settings.origin.file.as_deref().into_iter().collect();
        self.shapes.iter().chain(&self.hidden).for_each(|shape| shape.list_files(&mut files));
        let maps = self.materials.values().flat_map(|material| material.maps.iter().flatten());
        files.extend(maps.map(|map| map.file.as_path()));
        files.sort_unstable();
        files.dedup();
        files
    }

    /// Each before those within it.
    pub(crate) fn all_shapes(&self) -> Vec<&Shape> {
        let (mut all, mut open) = (Vec::new(), Vec::from_iter(self.shapes.iter().rev()));
        while let Some(shape) = open.pop() {
            all.push(shape);
            open.extend(shape.kind.children().iter().rev());
        }
        all
    }

    /// Appends a shape to the fold.
    pub fn shape(mut self, shape: Shape) -> Self {
        self.shapes.push(shape);
        self
    }

    /// Defines a material for [`Shape::material`], or replaces `sand` or `rock`. Names match in any letter case.
    pub fn material(mut self, name: &str, material: Material) -> Self {
        self.define(material::key(name), material);
        self
    }

    /// Sets what the scene is baked for, as its file's `[export]` does. A [job's](crate::Job::export) settings win.
    pub fn export(self, export: Export) -> Self {
        Self { export: export.or(&self.export), ..self }
    }

    /// Sets the lattice step, in metres.
    pub fn voxel(self, voxel: f32) -> Self {
        self.set("voxel", |settings| settings.voxel = Some(voxel))
    }

    /// Sets how far level 0 may lie from the surface. Each further level gets four times as much.
    pub fn tolerance(self, tolerance: f32) -> Self {
        self.tolerances([tolerance])
    }

    /// Gives each level its own tolerance. Unless [`lods`](Self::lods) says otherwise, there is
    /// one level for each.
    pub fn tolerances(self, tolerances: impl IntoIterator<Item = f32>) -> Self {
        self.set("tolerance", |settings| settings.tolerances = Some(tolerances.into_iter().collect()))
    }

    /// Gives level 0 the finest tolerance at which it has at most this many triangles, over all tiles.
    ///
    /// A [`tolerance`](Self::tolerance) is then only where the search starts. The [report](crate::Report) has the one
    /// that it found, and the other levels keep their ratios to it.
    pub fn triangles(self, triangles: usize) -> Self {
        self.set("triangles", |settings| settings.triangles = Some(triangles))
    }

    /// Sets the number of levels of detail.
    pub fn lods(self, lods: u32) -> Self {
        self.set("lods", |settings| settings.lods = Some(lods))
    }

    /// Cuts the output into square columns of any height.
    pub fn tile(self, side: f32) -> Self {
        self.set("tile", |settings| settings.tile = Some(Tile::Columns(side)))
    }

    /// Cuts the output into boxes.
    pub fn tile_boxes(self, size: [f32; 3]) -> Self {
        self.set("tile", |settings| settings.tile = Some(Tile::Boxes(size)))
    }

    /// Bakes only this box. Needed where a shape has no end.
    pub fn bounds(self, min: [f32; 3], max: [f32; 3]) -> Self {
        self.set("bounds", |settings| settings.bounds = Some([min, max]))
    }

    /// Chooses what happens where the solid meets the bounds.
    pub fn edges(self, edges: Edges) -> Self {
        self.set("edges", |settings| settings.edges = edges)
    }

    /// Picks the moment, in seconds, at which each [`Swing`] is read. The default is 0.
    pub fn time(self, time: f32) -> Self {
        self.set("time", |settings| settings.time = time)
    }

    /// Sets how far off a solid still shades the surface from the sky. The default is 16 voxels, and 0 turns it off.
    pub fn occlusion(self, reach: f32) -> Self {
        self.set("occlusion", |settings| settings.occlusion = Some(reach))
    }

    /// How far, in degrees, a normal that is interpolated across level 0 may be from the field's nearby. The default is 8.
    pub fn normal_tolerance(self, degrees: f32) -> Self {
        self.set("normal_tolerance", |settings| settings.normal_tolerance = Some(degrees))
    }

    /// How far an interpolated material weight, or the occlusion, may be from the field's nearby. The default is 0.15.
    pub fn weight_tolerance(self, share: f32) -> Self {
        self.set("weight_tolerance", |settings| settings.weight_tolerance = Some(share))
    }

    fn set(mut self, key: &str, change: impl FnOnce(&mut Settings)) -> Self {
        // The file's line no longer holds this value, so no message may blame it.
        self.settings.origin.forget(key);
        change(&mut self.settings);
        self
    }
}
