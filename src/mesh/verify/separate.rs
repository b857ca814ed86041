//! Keeps a mesh the same when it is welded by position, and gives every triangle an area.

use glam::DVec3;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::mesh::geometry::area_vector;
use crate::mesh::surface::{Hold, Surface, key};
use crate::mesh::tile::Tile;

const ATTEMPTS: u32 = 12;

/// Moves vertices by a few float steps. Those that the neighbours share stay.
pub(super) fn separate(tile: &Tile<'_>, surface: &mut Surface) {
    let mut taken = FxHashSet::with_capacity_and_hasher(surface.vertices.len(), FxBuildHasher);
    taken.extend(surface.vertices.iter().filter(|vertex| vertex.hold == Hold::Always).map(|held| key(held.position)));
    for vertex in surface.vertices.iter_mut().filter(|vertex| vertex.hold != Hold::Always) {
        vertex.position = tile.claim(vertex.position, vertex.sides, &mut taken);
    }
    for attempt in 0..ATTEMPTS {
        let flat = surface.triangles.iter().filter(|&&triangle| area_vector(surface.corners(triangle)) == DVec3::ZERO);
        let free = flat.filter_map(|triangle| triangle.iter().find(|&&end| surface.vertex(end).hold != Hold::Always));
        let moving: Vec<u32> = free.copied().collect();
        if moving.is_empty() {
            return;
        }
        for index in moving {
            let vertex = &mut surface.vertices[index as usize];
            vertex.position = tile.claim(tile.nudge(vertex.position, vertex.sides, attempt), vertex.sides, &mut taken);
        }
    }
}
