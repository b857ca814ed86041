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

/// All of a tile's levels share one trip to the backend.
pub(super) fn paint(context: &Context<'_>, meshes: &mut [Mesh], materials: usize) -> Result<()> {
    let job = |((&position, &normal), inward): ((&[f32; 3], &[f32; 3]), Vec3)| Paint {
        position: Vec3::from(position) + inward.normalize_or_zero() * (NUDGE * context.voxel()),
        normal: normal.into(),
        footprint: FOOTPRINT * context.voxel(),
    };
    let mut jobs = Vec::new();
    for mesh in &*meshes {
        let inward = if materials > 1 { toward_triangles(mesh) } else { vec![Vec3::ZERO; mesh.positions.len()] };
        jobs.extend(mesh.positions.iter().zip(&mesh.normals).zip(inward).map(job));
    }
    let mut rest = &context.ask(&jobs)?[..];
    for mesh in meshes {
        let coats;
        (coats, rest) = rest.split_at(mesh.positions.len());
        mesh.colours = coats.iter().map(Coat::albedo).collect();
        mesh.occlusion = coats.iter().map(Coat::occlusion).collect();
        mesh.weights = coats.iter().flat_map(|coat| coat.weights().take(materials)).collect();
    }
    Ok(())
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
