//! Gives each vertex its colour, its occlusion and its materials.

use glam::Vec3;

use super::Mesh;
use super::context::Context;
use super::geometry::centroid;
use crate::backend::{Coat, Paint};
use crate::error::Result;

/// In voxels. It is the same in every tile and level, so that colours meet at seams.
const FOOTPRINT: f32 = 4.0;
/// In voxels. Where two materials meet in a crease, this takes each copy of a vertex to its own side.
const NUDGE: f32 = 0.125;

pub(super) fn paint(context: &Context<'_>, mesh: Mesh, materials: usize) -> Result<Mesh> {
    let inward = if materials > 1 { toward_triangles(&mesh) } else { vec![Vec3::ZERO; mesh.positions.len()] };
    let job = |((&position, &normal), inward): ((&[f32; 3], &[f32; 3]), Vec3)| Paint {
        position: Vec3::from(position) + inward.normalize_or_zero() * (NUDGE * context.voxel()),
        normal: normal.into(),
        footprint: FOOTPRINT * context.voxel(),
    };
    let coats = context.ask(&mesh.positions.iter().zip(&mesh.normals).zip(inward).map(job).collect::<Vec<_>>())?;
    Ok(Mesh {
        colours: coats.iter().map(Coat::albedo).collect(),
        occlusion: coats.iter().map(Coat::occlusion).collect(),
        weights: coats.iter().flat_map(|coat| coat.weights().take(materials)).collect(),
        ..mesh
    })
}

/// For each vertex, the way to the middles of its triangles, weighted by their areas.
fn toward_triangles(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let corners @ [a, b, c] = triangle.map(|index| Vec3::from(mesh.positions[index as usize]));
        let (middle, area) = (centroid(corners), (b - a).cross(c - a).length());
        for (&index, corner) in triangle.iter().zip(corners) {
            sums[index as usize] += (middle - corner) * area;
        }
    }
    sums
}
