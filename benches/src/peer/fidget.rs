//! fidget's manifold dual contouring of a JIT-compiled field, on all cores.

use anyhow::{Context, Result};
use fidget::context::Tree;
use fidget::jit::JitShape;
use fidget::mesh::{Octree, Settings};
use glam::Vec3;

use crate::field::Spheres;
use crate::mesh::Mesh;
use crate::scene::Bake;

pub fn mesh(spheres: &Spheres, bake: &Bake) -> Result<Mesh> {
    let cells = ((bake.size().max_element() / bake.voxel).ceil() as u32).next_power_of_two();
    // fidget meshes the cube from -1 to 1. Moving the spheres there spares it a transform of every sample.
    let unit = cells as f32 * bake.voxel / 2.0;
    let middle = bake.bounds[0] + unit;
    let distances = spheres.list.iter().map(|it| sphere((it.centre - middle) / unit, it.radius / unit));
    let field = distances.reduce(|a, b| smooth_min(a, b, spheres.blend / unit)).context("there are no spheres")?;

    let shape = JitShape::from(field).try_into()?;
    let settings = Settings { depth: cells.ilog2() as u8, ..Settings::default() };
    let mesh = Octree::build(&shape, &settings).context("fidget was cancelled")?.walk_dual();
    Ok(Mesh {
        level: 0,
        positions: mesh.vertices.iter().map(|vertex| middle + Vec3::from_slice(vertex.as_slice()) * unit).collect(),
        normals: Vec::new(),
        indices: mesh.triangles.iter().flatten().map(|&index| index as u32).collect(),
    })
}

fn sphere(centre: Vec3, radius: f32) -> Tree {
    let (x, y, z) = Tree::axes();
    ((x - centre.x).square() + (y - centre.y).square() + (z - centre.z).square()).sqrt() - radius
}

/// Outside the blend both `min` and `max` pick a side, which lets fidget prune the further operand.
fn smooth_min(a: Tree, b: Tree, blend: f32) -> Tree {
    let overlap = (blend - (a.clone() - b.clone()).abs()).max(0.0);
    a.min(b) - overlap.square() * (0.25 / blend.max(f32::MIN_POSITIVE))
}
