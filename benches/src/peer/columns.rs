//! The expert's pipeline for terrain: heights once a column, which also tell exactly which chunks to skip.
//! A boulder's noise is computed only where it can matter.

use glam::UVec3;
use rayon::prelude::*;

use super::chunk::{self, Mesher, SIDE};
use crate::field::{Boulders, Ground};
use crate::mesh::Mesh;
use crate::scene::Bake;

pub fn mesh(ground: &Ground, boulders: Option<&Boulders>, bake: &Bake) -> Vec<Mesh> {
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
            let half_side = chunk::span(bake) / 2.0;
            let near = boulders.map(|all| all.near(origin + half_side, half_side));
            let is_rocky =
                near.as_ref().is_some_and(|near| near.may_reach(origin + half_side, 3f32.sqrt() * half_side));
            let above =
                |step: UVec3| origin.y + step.y as f32 * bake.voxel - heights[(step.z * SIDE + step.x) as usize];
            if is_rocky || (origin.y < highest && lowest <= origin.y + chunk::span(bake)) {
                meshes.extend(match near {
                    Some(near) => mesher.levels(bake, origin, |step| {
                        near.thrifty_distance(origin + step.as_vec3() * bake.voxel, above(step))
                    }),
                    None => mesher.levels(bake, origin, above),
                });
            }
        }
        meshes
    };
    let stacks = (0..counts.x * counts.z).into_par_iter().with_max_len(16);
    stacks.map_init(Mesher::default, mesh_stack).flatten_iter().collect()
}
