//! Lists a mesh's vertices anew, with all that they carry.

use super::{Atlas, Mesh};

impl Mesh {
    /// `sources` names the old vertex for each new one, and `indices` count the new ones.
    pub(super) fn gathered(&self, sources: &[u32], indices: Vec<u32>) -> Self {
        let materials = self.weights.len() / self.positions.len().max(1);
        let weights = sources.iter().flat_map(|&source| &self.weights[source as usize * materials..][..materials]);
        Self {
            positions: gather(&self.positions, sources),
            normals: gather(&self.normals, sources),
            colours: gather(&self.colours, sources),
            occlusion: gather(&self.occlusion, sources),
            weights: weights.copied().collect(),
            indices,
            error: self.error,
            unresolved: self.unresolved.clone(),
            bare: gather(&self.bare, sources),
            atlas: self.atlas.as_ref().map(|atlas| Atlas {
                uvs: gather(&atlas.uvs, sources),
                tangents: gather(&atlas.tangents, sources),
                maps: atlas.maps.clone(),
                size: atlas.size,
            }),
        }
    }

    /// Triangles in strips, and vertices by first use, so that each differs little from the one before.
    pub(crate) fn in_compressible_order(&self) -> Self {
        self.with_only(meshopt::optimize_vertex_cache_strip(&self.indices, self.positions.len()))
    }

    /// These triangles, and their vertices by first use.
    pub(super) fn with_only(&self, mut indices: Vec<u32>) -> Self {
        let sources = meshopt::optimize_vertex_fetch(&mut indices, &Vec::from_iter(0..self.positions.len() as u32));
        self.gathered(&sources, indices)
    }
}

pub(super) fn gather<T: Copy>(items: &[T], sources: &[u32]) -> Vec<T> {
    sources.iter().map(|&source| items[source as usize]).collect()
}
