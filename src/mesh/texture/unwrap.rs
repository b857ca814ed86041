//! Cuts a mesh into charts on one square page, and gives it tangents.

use rustc_hash::FxHashMap;
use uvunwrap::{Density, MeshInput, Options, Packing};

use super::Atlas;
use crate::error::{Error, Place, Result};
use crate::mesh::reorder::gather;
use crate::mesh::{Mesh, Watcher};

/// Texels around each chart. Two charts are twice that apart, which lasts for two levels of mipmaps.
const PADDING: u32 = 2;
/// Every engine takes a texture of this size.
const MAX_SIZE: u32 = 8192;

pub(super) struct Page {
    pub mesh: Mesh,
    /// With no maps yet.
    pub atlas: Atlas,
    /// More than was asked for, if the charts need it.
    pub size: u32,
    pub texel_metres: f32,
}

pub(super) fn unwrap(mesh: &Mesh, size: u32, watcher: &(dyn Watcher + Sync)) -> Result<Page> {
    let options = Options {
        density: Density::Auto { page_size: size },
        padding: PADDING,
        packing: Packing::Shape,
        ..Options::default()
    };
    let input = [MeshInput::new(&mesh.positions, &mesh.indices)];
    let page = match uvunwrap::generate_with_progress(&input, &options, |_| !watcher.is_cancelled()) {
        Ok(page) if page.page_count <= 1 => page,
        Err(uvunwrap::Error::Cancelled) => return Err(Error::Cancelled),
        Err(cause) => return Err(Place::default().invalid(format!("a tile cannot be unwrapped: {cause}"))),
        Ok(_) if size < MAX_SIZE => return unwrap(mesh, 2 * size, watcher),
        Ok(page) => {
            return Err(Place::default().too_large(format!(
                "a tile has {} charts, too many for one texture: use a smaller `tile`, or raise `tolerance`",
                page.chart_count
            )));
        }
    };
    let charted = &page.meshes[0];
    let sources: Vec<u32> = charted.vertices.iter().map(|vertex| vertex.xref).collect();
    // The page was cropped to its charts. These have V running up, as tangents want it.
    let used = [page.width, page.height].map(|texels| texels as f32 / size as f32);
    let uvs: Vec<[f32; 2]> =
        charted.vertices.iter().map(|vertex| [vertex.uv[0] * used[0], vertex.uv[1] * used[1]]).collect();
    let (mesh, atlas) = with_tangents(&mesh.gathered(&sources, charted.indices.clone()), &uvs);
    Ok(Page { mesh, atlas, size, texel_metres: page.texels_per_unit.recip() })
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
