//! Removes vertices by how far their planes are from what is left, which suits edges of any length.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::chunk::Chunk;
use super::{census, collapse};
use crate::mesh::surface::{Hold, Surface, Triangle, edges};

/// With more in a chunk, meshopt's float32 quadrics are not precise enough.
pub(super) const MOST_TRIANGLES: usize = 40_000;

/// meshopt goes first. Where it breaks the topology, slower collapses that cannot do so take over.
pub(super) fn thin(chunks: &[Chunk], error: f32) -> Vec<Triangle> {
    let quick = |chunk: &Chunk| {
        let thinned = with_meshopt(&chunk.surface, &chunk.is_rim, error);
        thinned.filter(|thinned| census::is_same_topology(&chunk.surface, thinned))
    };
    let careful = |chunk: &Chunk| collapse::thin(chunk, error);
    let mut results: Vec<Vec<Triangle>> =
        chunks.par_iter().map(|chunk| quick(chunk).unwrap_or_else(|| careful(chunk))).collect();

    let mut is_redone = vec![false; chunks.len()];
    while let Some(redo) = Some(clashing(chunks, &results, &is_redone)).filter(|redo| !redo.is_empty()) {
        for (index, result) in redo.par_iter().map(|&index| (index, careful(&chunks[index]))).collect::<Vec<_>>() {
            (results[index], is_redone[index]) = (result, true);
        }
    }
    let named = chunks.iter().zip(results);
    named.flat_map(|(chunk, result)| result.into_iter().map(|triangle| chunk.in_whole(triangle))).collect()
}

fn with_meshopt(surface: &Surface, is_rim: &[bool], error: f32) -> Option<Vec<Triangle>> {
    let positions: Vec<glam::Vec3> = surface.vertices.iter().map(|vertex| vertex.position).collect();
    let locks: Vec<bool> =
        surface.vertices.iter().zip(is_rim).map(|(vertex, &is_rim)| is_rim || vertex.hold != Hold::Free).collect();
    let positions = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).ok()?;
    let (indices, options) = (surface.triangles.as_flattened(), meshopt::SimplifyOptions::ErrorAbsolute);
    Some(meshopt::simplify_with_locks(indices, &positions, &locks, 0, error, options, None).as_chunks().0.to_vec())
}

/// For each pair of chunks that have joined the same two rim vertices, one that can still be redone.
fn clashing(chunks: &[Chunk], results: &[Vec<Triangle>], is_redone: &[bool]) -> Vec<usize> {
    let mut owners = FxHashMap::default();
    let mut found = Vec::new();
    for (index, (chunk, result)) in chunks.iter().zip(results).enumerate() {
        let between_rims = |edge: &[u32; 2]| edge.iter().all(|&end| chunk.is_rim[end as usize]);
        for edge in result.iter().copied().flat_map(edges).filter(between_rims) {
            let other = owners.insert(chunk.in_whole(edge), index);
            found.extend(other.and_then(|other| [index, other].into_iter().find(|&index| !is_redone[index])));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
