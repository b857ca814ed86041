//! The expert's pipeline for terrain: heights once a column, which also tell exactly which chunks to skip.

use glam::UVec3;
use rayon::prelude::*;

use super::chunk::{self, Mesher, SIDE};
use crate::field::Ground;
use crate::mesh::Mesh;
use crate::scene::Bake;

pub fn mesh(ground: &Ground, bake: &Bake) -> Vec<Mesh> {
    let counts = chunk::counts(bake);
    let mesh_stack = |mesher: &mut Mesher, index: u32| {
        let origin_at = |y| chunk::origin(bake, UVec3::new(index % counts.x, y, index / counts.x));
        let foot = origin_at(0);
        let height_at =
            |i| ground.height(foot.x + (i % SIDE) as f32 * bake.voxel, foot.z + (i / SIDE) as f32 * bake.voxel);
        let heights: Vec<f32> = (0..SIDE * SIDE).map(height_at).collect();
        let lowest = heights.iter().copied().fold(f32::INFINITY, f32::min);
        let highest = heights.iter().copied().fold(f32::NEG_INFINITY, f32::max);

        let mut meshes = Vec::new();
        for origin in (0..counts.y).map(origin_at) {
            if origin.y < highest && lowest <= origin.y + chunk::span(bake) {
                let sample =
                    |step: UVec3| origin.y + step.y as f32 * bake.voxel - heights[(step.z * SIDE + step.x) as usize];
                meshes.extend(mesher.levels(bake, origin, sample));
            }
        }
        meshes
    };
    let stacks = (0..counts.x * counts.z).into_par_iter().with_max_len(16);
    stacks.map_init(Mesher::default, mesh_stack).flatten_iter().collect()
}
