//! Writes meshes, and the field itself, in the forms that engines read.

mod arrays;
mod buffer;
mod companions;
mod container;
mod document;
mod look;
mod material;
mod profile;
#[cfg(feature = "shader")]
mod shader;
mod switch;
mod tile_set;
mod translate;
mod tree;

use std::path::Path;

#[cfg(feature = "preview")]
pub(crate) use arrays::colours;
pub(crate) use arrays::mesh_bytes;
pub(crate) use companions::{Kit, companions_of};
pub(crate) use container::{MAX_BYTES, glb_bytes, write_glb};
pub(crate) use profile::Dress;
pub use tile_set::merge;
pub(crate) use tile_set::merge_leaves;
pub(crate) use tile_set::{Entry, Figures, Header, MeshFigures, Stamp, TileSet, files_of_set};
pub use translate::ShaderLanguage;
pub(crate) use tree::{Lineage, Node, Seat, Store, stale_tree};

use crate::error::{Place, Result, Warning};
use crate::field::Palette;
use crate::mesh::Mesh;
use crate::output::Writer;
use crate::scene::{Daylight, Export};

/// One part of the world, at every level of detail.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// It starts at this many tile sizes from the origin, give or take a few voxels.
    pub index: [i32; 3],
    /// The finest first.
    pub levels: Vec<Mesh>,
    /// Only with [`Export::collider`] or [`Export::convex_collider`]. It meets the neighbours' colliders, not their levels.
    pub collider: Option<Mesh>,
    /// Only for a node of a tree.
    pub(crate) lineage: Option<Lineage>,
}

/// What all tiles of a bake are written with.
#[derive(Clone, Debug)]
pub(crate) struct Format {
    pub export: Export,
    /// Every coordinate is a whole multiple of this power of two, and the file is to be compressed.
    pub step: Option<f32>,
    pub materials: Palette,
    pub is_tiled: bool,
    /// Whether the tiles are the leaves of a tree.
    pub is_tree: bool,
    /// For the page of a web bake. No tile depends on it.
    pub daylight: Daylight,
}

/// Writes the tiles as the path's ending asks, and then the engine's companions.
pub(crate) fn write(writer: &Writer, path: &Path, tiles: &[Tile], format: &Format) -> Result<Vec<Warning>> {
    let kit = Kit::new(format, Some(path))?;
    kit.check(writer, path.parent().unwrap_or(path))?;
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("glb") => write_glb(writer, path, tiles, format)?,
        Some("gltf") => container::write_gltf(writer, path, tiles, format)?,
        _ => return Err(Place::new(Some(path), None).invalid("this file's name must end in .glb or .gltf")),
    }
    kit.write(writer, path.parent().unwrap_or(path), &[path.into()])
}
