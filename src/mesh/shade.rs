//! Gives each corner of each triangle its normal, and splits the vertices whose corners disagree.

use glam::Vec3;

use super::Mesh;
use super::context::Context;
use super::geometry::centroid;
use super::surface::Vertex;
use super::verify::Verified;
use crate::backend::Project;
use crate::error::Result;

/// Cosines. A vertex normal further than this from a triangle's mean normal may be across a crease.
const SUSPECT: f32 = 0.9;
const SUSPECT_WHEN_COARSE: f32 = 0.6;
/// Corners closer than this share one normal.
const SHARED: f32 = 0.985;
const SHARED_WHEN_COARSE: f32 = 0.85;

/// A corner that does not take its vertex's normal.
struct Corner {
    vertex: u32,
    index: usize,
    normal: Vec3,
}

pub(super) fn shade(context: &Context<'_>, verified: &Verified, is_finest: bool) -> Result<Mesh> {
    let Verified { surface, normals, .. } = verified;
    let (suspect, shared) = if is_finest { (SUSPECT, SHARED) } else { (SUSPECT_WHEN_COARSE, SHARED_WHEN_COARSE) };
    let mut indices = surface.triangles.as_flattened().to_vec();
    let corners =
        indices.iter().enumerate().map(|(index, &vertex)| Corner { vertex, index, normal: normals[index / 3] });
    let is_own = |corner: &Corner| {
        let vertex = surface.vertex(corner.vertex);
        corner.normal != Vec3::ZERO && (vertex.is_on_crease() || vertex.normal.dot(corner.normal) < suspect)
    };
    let mut own: Vec<Corner> = corners.filter(is_own).collect();
    if is_finest {
        look_inside(context, verified, &mut own)?;
    }

    let mut vertices = surface.vertices.clone();
    own.sort_by_key(|corner| corner.vertex);
    for corners in own.chunk_by(|a, b| a.vertex == b.vertex) {
        let first = vertices.len();
        for corner in corners {
            let alike = vertices[first..].iter().position(|made| made.normal.normalize().dot(corner.normal) > shared);
            let index = alike.map_or(vertices.len(), |offset| first + offset);
            match vertices.get_mut(index) {
                Some(made) => made.normal += corner.normal,
                None => vertices.push(Vertex { normal: corner.normal, ..*surface.vertex(corner.vertex) }),
            }
            indices[corner.index] = index as u32;
        }
    }
    Ok(in_drawing_order(&vertices, indices))
}

/// Replaces each corner's normal by the field's a little way inside its triangle, clear of the crease.
fn look_inside(context: &Context<'_>, Verified { surface, .. }: &Verified, corners: &mut Vec<Corner>) -> Result<()> {
    let lattice = context.tile.lattice;
    let reach = (4.0 * lattice.gradient_step()).max(1.5 * lattice.tolerances[0]);
    let inside = |corner: &Corner| {
        let at = surface.vertex(corner.vertex).position;
        let to_centre = centroid(surface.corners(surface.triangles[corner.index / 3])) - at;
        Project::in_place(at + to_centre.clamp_length_max(reach))
    };
    let mut feet = context.ask(&corners.iter().map(inside).collect::<Vec<_>>())?.into_iter();
    corners.retain_mut(|corner| {
        let inside = feet.next().map(|foot| Vertex { normal: foot.normal, bend: foot.bend, ..Vertex::default() });
        // In a sliver along a crease there is no clear place, and the triangle's mean has to do.
        if let Some(clear) = inside.filter(|inside| !inside.is_on_crease() && inside.normal.dot(corner.normal) > 0.7) {
            corner.normal = clear.normal;
        }
        let vertex = surface.vertex(corner.vertex);
        vertex.is_on_crease() || vertex.normal.dot(corner.normal) < SUSPECT
    });
    Ok(())
}

/// Drops the vertices that no corner uses any more.
fn in_drawing_order(vertices: &[Vertex], mut indices: Vec<u32>) -> Mesh {
    let mut mesh = Mesh::default();
    let mut renamed = vec![u32::MAX; vertices.len()];
    for index in &mut indices {
        let name = &mut renamed[*index as usize];
        if *name == u32::MAX {
            *name = mesh.positions.len() as u32;
            mesh.positions.push(vertices[*index as usize].position.into());
            mesh.normals.push(vertices[*index as usize].normal.normalize_or(Vec3::Y).into());
        }
        *index = *name;
    }
    Mesh { indices, ..mesh }
}
