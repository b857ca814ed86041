//! Writes meshes to files.

mod document;
mod file;
mod glb;

pub(crate) use file::replace;
pub(crate) use glb::{MAX_BYTES, mesh_bytes, write_glb};

use crate::mesh::Mesh;

/// One part of the world, at every level of detail.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// It starts at this many tile sizes from the origin, give or take a few voxels.
    pub index: [i32; 3],
    /// The finest first.
    pub levels: Vec<Mesh>,
}
