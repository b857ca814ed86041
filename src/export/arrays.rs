//! A mesh's arrays in the file's number formats: float32, or as narrow as `KHR_mesh_quantization` allows.

use glam::Vec3;
use gltf_json::accessor::ComponentType::{F32, I8, U8, U16, U32};
use gltf_json::accessor::Type::{Scalar, Vec2, Vec3 as Triple, Vec4};
use gltf_json::mesh::Semantic;
use serde_json::json;

use super::buffer::{Array, Filter};
use super::{Dress, Format};
use crate::mesh::{Mesh, bounds};
use crate::scene::Engine;

/// Of a position, a normal, a UV and a colour.
const VERTEX_BYTES: u64 = 48;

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
pub(crate) fn mesh_bytes(vertices: usize, indices: usize, materials: usize) -> u64 {
    let weight_bytes = if materials > 1 { 8 * materials.div_ceil(2) as u64 } else { 0 };
    let index_bytes = if has_short_indices(vertices) { 2 } else { 4 };
    (VERTEX_BYTES + weight_bytes) * vertices as u64 + (index_bytes * indices as u64).next_multiple_of(4)
}

pub(super) fn indices(mesh: &Mesh) -> Array<'_> {
    match has_short_indices(mesh.positions.len()) {
        true => Array::new(Scalar, U16, mesh.indices.iter().map(|&index| index as u16)),
        false => Array::new(Scalar, U32, mesh.indices.iter().copied()),
    }
}

pub(super) fn float_normals(mesh: &Mesh) -> Array<'_> {
    Array::new(Triple, F32, mesh.normals.iter().copied())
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
        // Whole numbers compress better than the bits of floats.
        let array = match frame.is_some() && corners[1].max_element() < (1 << 23) as f32 {
            true => Array::new(Triple, F32, points.map(Vec3::as_uvec3)).filtered(Filter::Exponential),
            false => Array::new(Triple, F32, points),
        };
        array.within(corners.map(|corner| json!(corner.to_array())))
    }
}

/// Normals, UVs and tangents.
pub(super) fn shading<'a>(mesh: &'a Mesh, format: &Format) -> Vec<(Semantic, Array<'a>)> {
    let (mut arrays, is_packed) = (Vec::new(), format.step.is_some());
    if is_packed {
        arrays.push((Semantic::Normals, octahedral(Triple, mesh.normals.iter().map(|&[x, y, z]| [x, y, z, 0.0]))));
    } else {
        arrays.push((Semantic::Normals, float_normals(mesh)));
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
        (None, false) if format.slot_sets().is_none_or(|[first, _]| first > 0) => {
            arrays
                .push((Semantic::TexCoords(0), Array::new(Vec2, F32, mesh.positions.iter().map(|&[x, _, z]| [x, z]))));
        }
        (None, _) => {}
    }
    arrays
}

/// Colours, unless textures hold them, and the materials' weights.
pub(super) fn paint<'a>(mesh: &'a Mesh, format: &Format) -> Vec<(Semantic, Array<'a>)> {
    let (materials, is_packed, dress) = (format.materials.len(), format.step.is_some(), format.dress());
    let colours = (Semantic::Colors(0), shares(colours(mesh, dress), is_packed));
    let sets = |width| (0..).zip((0..materials).step_by(width)).filter(move |_| materials > 1);
    let weights: Vec<_> = match (format.slot_sets(), format.export.chosen_engine()) {
        (Some(sets), _) => {
            let half = |half: usize| mesh.bare.iter().map(move |bare| bare.slots().as_chunks::<2>().0[half]);
            (0..).zip(sets).map(|(at, set)| (Semantic::TexCoords(set), Array::new(Vec2, F32, half(at)))).collect()
        }
        (None, Engine::Blender | Engine::Web) => {
            let name = |set| Semantic::Extras(format!("WEIGHTS_{set}"));
            sets(4).map(|(set, first)| (name(set), shares(weights(mesh, first, dress), is_packed))).collect()
        }
        (None, engine) => {
            let sets = sets(2).take(if engine == Engine::Bevy { 1 } else { usize::MAX });
            let array = |first| Array::new(Vec2, F32, weights::<2>(mesh, first, dress));
            sets.map(|(set, first)| (Semantic::TexCoords(1 + set), array(first))).collect()
        }
    };
    mesh.atlas.is_none().then_some(colours).into_iter().chain(weights).collect()
}

/// They are darkened by the occlusion, for plain viewers. A shader gets only the field's part of that in alpha.
pub(crate) fn colours(mesh: &Mesh, dress: Dress) -> impl ExactSizeIterator<Item = [f32; 4]> + Clone {
    mesh.colours.iter().zip(&mesh.occlusion).zip(&mesh.bare).map(move |((&colour, &occlusion), bare)| {
        (Vec3::from(colour) * occlusion).extend(if dress == Dress::Shader { bare.openness } else { occlusion }).into()
    })
}

/// For each vertex, the weights of the materials from `first` on, and zeros past the last. A shader adds the covers itself.
fn weights<const N: usize>(mesh: &Mesh, first: usize, dress: Dress) -> impl ExactSizeIterator<Item = [f32; N]> + Clone {
    let some = move |all: &[f32]| std::array::from_fn(|at| all.get(first + at).copied().unwrap_or(0.0));
    let covered = mesh.weights.chunks(mesh.weights.len() / mesh.positions.len());
    covered
        .zip(&mesh.bare)
        .map(move |(all, bare)| if dress == Dress::Shader { some(&bare.shares()) } else { some(all) })
}

/// Of numbers from 0 to 1.
fn shares<'a>(items: impl ExactSizeIterator<Item = [f32; 4]> + Clone + 'a, is_packed: bool) -> Array<'a> {
    match is_packed {
        true => Array::new(Vec4, U8, items.map(|item| item.map(|share| (share * 255.0).round() as u8))).normalized(),
        false => Array::new(Vec4, F32, items),
    }
}

fn octahedral<'a>(shape: gltf_json::accessor::Type, vectors: impl Iterator<Item = [f32; 4]>) -> Array<'a> {
    let folded: Vec<[i8; 4]> = meshopt::encode_filter_oct(&vectors.collect::<Vec<_>>(), 8);
    Array::new(shape, I8, folded.into_iter()).normalized().filtered(Filter::Octahedral)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_indices_stop_below_the_restart_value() {
        assert_eq!(mesh_bytes(65_535, 6, 1) - 65_535 * VERTEX_BYTES, 12);
        assert_eq!(mesh_bytes(65_536, 6, 1) - 65_536 * VERTEX_BYTES, 24);
        assert_eq!(mesh_bytes(3, 3, 1), 3 * VERTEX_BYTES + 8);
    }
}
