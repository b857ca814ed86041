//! A finished bake.

use std::path::Path;

use super::Report;
use crate::error::{Error, Place, Result, Warning};
use crate::export::{self, Format, Tile};

/// The meshes of a scene.
#[derive(Clone, Debug)]
pub struct Baked {
    pub(super) tiles: Vec<Tile>,
    pub(crate) format: Format,
    pub(super) report: Report,
}

impl Baked {
    /// The tiles that have surface, in the order of their indices.
    #[must_use]
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// Hands over the tiles without copying them.
    #[must_use]
    pub fn into_tiles(self) -> Vec<Tile> {
        self.tiles
    }

    /// The materials' names, in the order of the meshes' [`weights`](crate::Mesh::weights): sand, rock, and then the
    /// others as they were defined. One that no surface has may be there to hold its place.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = &str> {
        self.format.materials.iter().map(|(name, _)| name.as_str())
    }

    /// Triangles, errors, times and warnings.
    #[must_use]
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Writes all tiles and levels as binary glTF, with no companions. If that fails, an existing file stays as it was.
    /// One of the scene's [files](crate::Scene::files) is never replaced.
    pub fn write_glb(&self, path: impl AsRef<Path>) -> Result<()> {
        export::write_glb(&self.report.writer, path.as_ref(), self.to_write()?, &self.format)
    }

    /// The bytes that [`write_glb`](Self::write_glb) would write.
    pub fn to_glb(&self) -> Result<Vec<u8>> {
        export::glb_bytes(self.to_write()?, &self.format)
    }

    /// Writes a .glb, or a .gltf and a .bin of the same name, as the path's ending asks. If that
    /// fails, existing files stay as they were. One of the scene's [files](crate::Scene::files) is never
    /// replaced, and a .bin only if it is that of an earlier bake's .gltf.
    ///
    /// Then it adds the [engine](crate::Export::engine)'s companion files beside it, and brings those up to date
    /// that the user has not edited. Returns what is left for the user to set by hand.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        export::write(&self.report.writer, path.as_ref(), self.to_write()?, &self.format)
    }

    /// Engines refuse a glTF with no mesh.
    fn to_write(&self) -> Result<&[Tile]> {
        if self.tiles.is_empty() { Err(Error::NoSurface { place: Place::default() }) } else { Ok(&self.tiles) }
    }
}
