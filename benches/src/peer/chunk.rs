//! From a chunk's samples to its levels: fast-surface-nets, then meshopt.

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use glam::{UVec3, Vec3};
use meshopt::SimplifyOptions;

use crate::mesh::Mesh;
use crate::scene::Bake;

const CELLS: u32 = 32;

/// Samples a side. Neighbours overlap by a cell, which closes the seams.
pub const SIDE: u32 = CELLS + 2;

/// How many chunks cover the bounds along each axis.
pub fn counts(bake: &Bake) -> UVec3 {
    (bake.size() / (CELLS as f32 * bake.voxel)).ceil().as_uvec3()
}

/// The position of a chunk's first sample.
pub fn origin(bake: &Bake, chunk: UVec3) -> Vec3 {
    bake.bounds[0] + (chunk * CELLS).as_vec3() * bake.voxel
}

/// The distance from a chunk's first sample to its last, along one axis.
pub fn span(bake: &Bake) -> f32 {
    (SIDE - 1) as f32 * bake.voxel
}

/// Buffers that one thread reuses from chunk to chunk.
#[derive(Default)]
pub struct Mesher {
    samples: Vec<f32>,
    net: SurfaceNetsBuffer,
}

impl Mesher {
    /// Every level of one chunk, or none if it has no surface. `sample` takes lattice steps from `origin`.
    pub fn levels(&mut self, bake: &Bake, origin: Vec3, sample: impl Fn(UVec3) -> f32) -> Vec<Mesh> {
        self.samples.clear();
        for z in 0..SIDE {
            for y in 0..SIDE {
                self.samples.extend((0..SIDE).map(|x| sample(UVec3::new(x, y, z))));
            }
        }
        let first_is_inside = self.samples[0] < 0.0;
        if self.samples.iter().all(|&value| (value < 0.0) == first_is_inside) {
            return Vec::new();
        }
        surface_nets(&self.samples, &ConstShape3u32::<SIDE, SIDE, SIDE>, [0; 3], [SIDE - 1; 3], &mut self.net);
        if self.net.indices.is_empty() {
            return Vec::new();
        }

        let place = |(&position, &normal): (&[f32; 3], &[f32; 3])| Vertex {
            position: origin + Vec3::from(position) * bake.voxel,
            normal: normal.into(),
        };
        let vertices = self.net.positions.iter().zip(&self.net.normals).map(place).collect();
        simplify(bake, vertices, self.net.indices.clone())
    }
}

#[derive(Clone, Copy, Default)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
}

impl meshopt::DecodePosition for Vertex {
    fn decode_position(&self) -> [f32; 3] {
        self.position.into()
    }
}

/// Each level starts from the one before, so only the first pays for the full lattice.
fn simplify(bake: &Bake, mut vertices: Vec<Vertex>, mut indices: Vec<u32>) -> Vec<Mesh> {
    let options = SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute;
    let next_level = |level| {
        indices = meshopt::simplify_decoder(&indices, &vertices, 0, bake.tolerance_of(level), options, None);
        vertices = meshopt::optimize_vertex_fetch(&mut indices, &vertices);
        Mesh {
            level: level as u32,
            positions: vertices.iter().map(|vertex| vertex.position).collect(),
            normals: vertices.iter().map(|vertex| vertex.normal.normalize_or_zero()).collect(),
            indices: indices.clone(),
        }
    };
    (0..bake.lods).map(next_level).collect()
}
