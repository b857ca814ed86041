//! Cuts a mesh into charts on one square page, and gives it tangents.

use glam::Vec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use uvunwrap::{Density, MeshInput, Options};

use super::Atlas;
use crate::error::{Error, Place, Result};
use crate::mesh::geometry::{area_vector, centroid};
use crate::mesh::reorder::gather;
use crate::mesh::vertex::key;
use crate::mesh::{Mesh, Watcher};

/// Texels around each chart. Two charts are twice that apart, which lasts for two levels of mipmaps.
const PADDING: u32 = 2;
/// Every engine takes a texture of this size.
const MAX_SIZE: u32 = 8192;
/// Flattening a chart takes time by about the square of this.
const CHART_TRIANGLES: usize = 2048;
/// The cosine of 75°. Charts end at sharper creases.
const SOFT_CREASE: f32 = 0.26;

pub(super) struct Page {
    pub mesh: Mesh,
    /// With no maps yet.
    pub atlas: Atlas,
    pub texel_metres: f32,
}

pub(super) fn unwrap(mesh: &Mesh, density: Density, watcher: &(dyn Watcher + Sync)) -> Result<Page> {
    if let Density::Fixed { texels_per_unit, .. } = density {
        let corners = |face: &[u32; 3]| face.map(|corner| mesh.positions[corner as usize].into());
        let area: f64 = mesh.indices.as_chunks().0.iter().map(|face| area_vector(corners(face)).length() / 2.0).sum();
        // Packing would find that out too, but only after it had drawn all those texels.
        if area.sqrt() * f64::from(texels_per_unit) > f64::from(MAX_SIZE) {
            return Err(too_dense());
        }
    }
    pack(&without_soft_creases(mesh), density, watcher)
}

fn too_dense() -> Error {
    let cause = format!("a tile needs a texture of over {MAX_SIZE}²: lower the texel density, or use a smaller `tile`");
    Place::default().too_large(cause)
}

/// A chart may run over a soft crease, and a texel there cannot suit the normals of both sides. So
/// the crease is left to the normal map.
fn without_soft_creases(mesh: &Mesh) -> Mesh {
    let (mut sources, mut sums) = (Vec::new(), Vec::<Vec3>::new());
    let mut copies: FxHashMap<_, SmallVec<[u32; 2]>> = FxHashMap::default();
    let merge = |(vertex, (&position, &normal)): (u32, (&[f32; 3], &[f32; 3]))| {
        let (copies, normal) = (copies.entry(key(position.into())).or_default(), Vec3::from(normal));
        let alike = copies.iter().copied().find(|&copy| sums[copy as usize].normalize().dot(normal) > SOFT_CREASE);
        let copy = alike.unwrap_or_else(|| {
            copies.push(sources.len() as u32);
            sources.push(vertex);
            sums.push(Vec3::ZERO);
            sources.len() as u32 - 1
        });
        sums[copy as usize] += normal;
        copy
    };
    let merged: Vec<u32> = (0..).zip(mesh.positions.iter().zip(&mesh.normals)).map(merge).collect();
    let normals = sums.iter().map(|sum| sum.normalize().into()).collect();
    Mesh { normals, ..mesh.gathered(&sources, gather(&merged, &mesh.indices)) }
}

fn pack(mesh: &Mesh, density: Density, watcher: &(dyn Watcher + Sync)) -> Result<Page> {
    let options = Options { density, padding: PADDING, ..Options::default() };
    let zones = zones(mesh);
    let input = [MeshInput { face_materials: Some(&zones), ..MeshInput::new(&mesh.positions, &mesh.indices) }];
    let page = uvunwrap::generate_with_progress(&input, &options, |_| !watcher.is_cancelled());
    let page = page.map_err(|cause| match cause {
        uvunwrap::Error::Cancelled => Error::Cancelled,
        cause => Place::default().invalid(format!("a tile cannot be unwrapped: {cause}")),
    })?;
    let size = match density {
        Density::Auto { page_size } if page.page_count <= 1 => page_size,
        Density::Auto { page_size } if page_size < MAX_SIZE => {
            return pack(mesh, Density::Auto { page_size: 2 * page_size }, watcher);
        }
        Density::Auto { .. } => {
            return Err(Place::default().too_large(format!(
                "a tile has {} charts, too many for one texture: use a smaller `tile`, or raise `tolerance`",
                page.chart_count
            )));
        }
        // Some importers resize any other, or give it no mipmaps.
        _ => Some(page.width.max(page.height).next_power_of_two())
            .filter(|&size| size <= MAX_SIZE)
            .ok_or_else(too_dense)?,
    };
    let charted = &page.meshes[0];
    let sources: Vec<u32> = charted.vertices.iter().map(|vertex| vertex.xref).collect();
    // The page was cropped to its charts. These have V running up, as tangents want it.
    let used = [page.width, page.height].map(|texels| texels as f32 / size as f32);
    let uvs: Vec<[f32; 2]> =
        charted.vertices.iter().map(|vertex| [vertex.uv[0] * used[0], vertex.uv[1] * used[1]]).collect();
    let (mesh, atlas) = with_tangents(&mesh.gathered(&sources, charted.indices.clone()), &uvs);
    Ok(Page { mesh, atlas: Atlas { size, ..atlas }, texel_metres: page.texels_per_unit.recip() })
}

/// For each triangle, the number of a compact group, which no chart leaves.
fn zones(mesh: &Mesh) -> Vec<u32> {
    let centre = |corners: &[u32; 3]| centroid(corners.map(|corner| mesh.positions[corner as usize].into()));
    let mut triangles: Vec<(usize, Vec3)> = mesh.indices.as_chunks().0.iter().map(centre).enumerate().collect();
    let (mut zones, mut count) = (vec![0; triangles.len()], 0);
    let mut pending = vec![&mut triangles[..]];
    while let Some(group) = pending.pop() {
        if group.len() <= CHART_TRIANGLES {
            group.iter().for_each(|&(triangle, _)| zones[triangle] = count);
            count += 1;
            continue;
        }
        let centres = || group.iter().map(|&(_, centre)| centre);
        let axis = (centres().fold(Vec3::MIN, Vec3::max) - centres().fold(Vec3::MAX, Vec3::min)).max_position();
        group.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
        pending.extend(<[_; 2]>::from(group.split_at_mut(group.len() / 2)));
    }
    zones
}

/// MikkTSpace's, since some importers compute those anew. A vertex whose corners get different ones is split.
fn with_tangents(mesh: &Mesh, uvs: &[[f32; 2]]) -> (Mesh, Atlas) {
    let options = meshopt::TangentOptions::Compatible;
    let by_corner = meshopt::generate_tangents(Some(&mesh.indices), &mesh.positions, &mesh.normals, uvs, options);
    let (mut sources, mut tangents, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
    let number = |(&vertex, tangent): (&u32, [f32; 4])| {
        *numbers.entry((vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
            sources.push(vertex);
            tangents.push(tangent);
            sources.len() as u32 - 1
        })
    };
    let indices = mesh.indices.iter().zip(by_corner).map(number).collect();
    // glTF's V runs down.
    let uvs = gather(uvs, &sources).into_iter().map(|[u, v]| [u, 1.0 - v]).collect();
    (mesh.gathered(&sources, indices), Atlas { uvs, tangents, ..Atlas::default() })
}
