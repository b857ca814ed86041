//! Writes meshes, and the field itself, in the forms that engines read.

mod arrays;
mod buffer;
mod companions;
mod container;
mod document;
mod material;
mod options;
mod profile;
#[cfg(feature = "shader")]
mod shader;
mod switch;
mod tile_set;

use std::path::Path;

pub(crate) use arrays::mesh_bytes;
pub(crate) use container::{MAX_BYTES, write_glb};
pub use options::{Engine, Export};
#[cfg(feature = "shader")]
pub use shader::ShaderLanguage;
pub use tile_set::merge;
pub(crate) use tile_set::{Entry, Figures, Header, MeshFigures, Stamp, TileSet, files_of_set};

use crate::error::{Place, Result, Warning};
use crate::mesh::Mesh;
use crate::output::Writer;
use crate::scene::Material;

/// One part of the world, at every level of detail.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// It starts at this many tile sizes from the origin, give or take a few voxels.
    pub index: [i32; 3],
    /// The finest first.
    pub levels: Vec<Mesh>,
    /// Only with [`Export::collider`]. It meets the neighbours' colliders, not their levels.
    pub collider: Option<Mesh>,
}

/// What all tiles of a bake are written with.
#[derive(Clone, Debug)]
pub(crate) struct Format {
    pub export: Export,
    /// Every coordinate is a whole multiple of this power of two, and the file is to be compressed.
    pub step: Option<f32>,
    /// With their names, in the order of the meshes' weights.
    pub materials: Vec<(String, Material)>,
}

/// Writes the tiles as the path's ending asks, and then the engine's companions.
pub(crate) fn write(writer: &Writer, path: &Path, tiles: &[Tile], format: &Format) -> Result<Vec<Warning>> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("glb") => write_glb(writer, path, tiles, format)?,
        Some("gltf") => container::write_gltf(writer, path, tiles, format)?,
        _ => return Err(Place::new(Some(path), None).invalid("this file's name must end in .glb or .gltf")),
    }
    companions::write(writer, path, format.export.engine)
}
