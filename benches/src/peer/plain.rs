//! The pipeline that a Rust user would write: the field as a function of a point, sampled in culled chunks.

use glam::UVec3;
use rayon::prelude::*;

use super::chunk::{self, Mesher};
use crate::field::Field;
use crate::mesh::Mesh;
use crate::scene::Bake;

pub fn mesh(field: &Field, bake: &Bake) -> Vec<Mesh> {
    let counts = chunk::counts(bake);
    let half_side = chunk::span(bake) / 2.0;
    let mesh_chunk = |mesher: &mut Mesher, index: u32| {
        let column = index / counts.y;
        let origin = chunk::origin(bake, UVec3::new(column % counts.x, index % counts.y, column / counts.x));
        let centre = origin + half_side;
        let field = field.within(centre, half_side);
        if !field.may_cross(centre, half_side) {
            return Vec::new();
        }
        mesher.levels(bake, origin, |step| field.distance(origin + step.as_vec3() * bake.voxel))
    };
    // Chunks differ widely in cost, so long runs of them would leave cores idle at the end.
    let chunks = (0..counts.element_product()).into_par_iter().with_max_len(16);
    chunks.map_init(Mesher::default, mesh_chunk).flatten_iter().collect()
}
