//! A mesh's arrays in the file's number formats: float32, or as narrow as `KHR_mesh_quantization` allows.

use glam::Vec3;
use gltf_json::accessor::ComponentType::{F32, I8, U16, U32};
use gltf_json::accessor::Type::{Scalar, Vec2, Vec3 as Triple, Vec4};
use gltf_json::mesh::Semantic;
use serde_json::json;

use super::buffer::Array;
use super::switch::bounds;
use crate::mesh::Mesh;

/// Of a position, a normal and a UV.
const VERTEX_BYTES: u64 = 32;

/// Counts positions in whole steps from a corner of their tile. The step is a power of two, so no reader rounds them.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub corner: Vec3,
    pub step: f32,
}

/// Index 65,535 would restart a strip, so it is never used.
fn has_short_indices(vertices: usize) -> bool {
    vertices <= usize::from(u16::MAX)
}

/// In a plain file.
pub(crate) fn mesh_bytes(vertices: usize, indices: usize) -> u64 {
    let index_bytes = if has_short_indices(vertices) { 2 } else { 4 };
    VERTEX_BYTES * vertices as u64 + (index_bytes * indices as u64).next_multiple_of(4)
}

pub(super) fn indices(mesh: &Mesh) -> Array<'_> {
    match has_short_indices(mesh.positions.len()) {
        true => Array::new(Scalar, U16, mesh.indices.iter().map(|&index| index as u16)),
        false => Array::new(Scalar, U32, mesh.indices.iter().copied()),
    }
}

pub(super) fn positions(mesh: &Mesh, frame: Option<Frame>) -> Array<'_> {
    let Frame { corner, step } = frame.unwrap_or(Frame { corner: Vec3::ZERO, step: 1.0 });
    let local = move |point: Vec3| (point - corner) / step;
    let points = mesh.positions.iter().map(move |&point| local(point.into()));
    let corners = bounds(&mesh.positions).map(local);
    if frame.is_some() && corners[1].max_element() <= f32::from(u16::MAX) {
        let array = Array::new(Triple, U16, points.map(|point| point.extend(0.0).as_u16vec4()));
        array.within(corners.map(|corner| json!(corner.as_u16vec3().to_array())))
    } else {
        Array::new(Triple, F32, points).within(corners.map(|corner| json!(corner.to_array())))
    }
}

/// All that only drawing needs.
pub(super) fn shading(mesh: &Mesh, is_packed: bool) -> Vec<(Semantic, Array<'_>)> {
    let mut arrays = Vec::new();
    if is_packed {
        arrays.push((Semantic::Normals, octahedral(Triple, mesh.normals.iter().map(|&[x, y, z]| [x, y, z, 0.0]))));
    } else {
        arrays.push((Semantic::Normals, Array::new(Triple, F32, mesh.normals.iter().copied())));
    }
    match (&mesh.atlas, is_packed) {
        (Some(atlas), true) => {
            let uvs = atlas.uvs.iter().map(|uv| uv.map(|share| (share * f32::from(u16::MAX)).round() as u16));
            arrays.push((Semantic::TexCoords(0), Array::new(Vec2, U16, uvs).normalized()));
            arrays.push((Semantic::Tangents, octahedral(Vec4, atlas.tangents.iter().copied())));
        }
        (Some(atlas), false) => {
            arrays.push((Semantic::TexCoords(0), Array::new(Vec2, F32, atlas.uvs.iter().copied())));
            arrays.push((Semantic::Tangents, Array::new(Vec4, F32, atlas.tangents.iter().copied())));
        }
        // Seen from above, one texture to the metre.
        (None, false) => {
            arrays
                .push((Semantic::TexCoords(0), Array::new(Vec2, F32, mesh.positions.iter().map(|&[x, _, z]| [x, z]))));
        }
        (None, true) => {}
    }
    arrays
}

fn octahedral<'a>(shape: gltf_json::accessor::Type, vectors: impl Iterator<Item = [f32; 4]>) -> Array<'a> {
    let folded: Vec<[i8; 4]> = meshopt::encode_filter_oct(&vectors.collect::<Vec<_>>(), 8);
    Array::new(shape, I8, folded.into_iter()).normalized().octahedral()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_indices_stop_below_the_restart_value() {
        assert_eq!(mesh_bytes(65_535, 6) - 65_535 * VERTEX_BYTES, 12);
        assert_eq!(mesh_bytes(65_536, 6) - 65_536 * VERTEX_BYTES, 24);
        assert_eq!(mesh_bytes(3, 3), 3 * VERTEX_BYTES + 8);
    }
}
