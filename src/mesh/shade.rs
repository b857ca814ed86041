//! Gives each corner of each triangle its normal and its coat, and splits the vertices whose corners disagree.

use glam::Vec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::editor::Editor;
use super::facets::Facets;
use super::patch::Patch;
use super::stray::Strays;
use super::verify::Verdict;
use super::{Bare, Mesh};
use crate::parallel;

/// Cosines, for level 0 and for the coarser ones. A corner whose facet is further than this from its triangle takes the
/// triangle's own normal. More would flatten round things, and less would shade a face with the normal of the next.
const ASKEW: [f32; 2] = [0.5, 0.55];
/// The cosine between the corners of a triangle that has no crease in it.
const SMOOTH: f32 = 0.9;
/// Askew corners that are closer than this share one normal.
const SHARED: [f32; 2] = [0.985, 0.85];

pub(super) fn shade(
    editor: &Editor,
    facets: &Facets,
    verdicts: &[Option<Verdict>],
    strays: &Strays,
    level: usize,
    materials: usize,
) -> Mesh {
    let (mut mesh, coarse) = (Mesh::default(), usize::from(level > 0));
    let mut numbers = vec![u32::MAX; facets.all.len()];
    let mut own = FxHashMap::<usize, SmallVec<[u32; 2]>>::default();
    let push = |mesh: &mut Mesh, vertex: u32, facet: usize, normal: Vec3| {
        let coat = &facets.coats[facet];
        mesh.positions.push(editor.position(vertex).into());
        mesh.normals.push(normal.into());
        mesh.colours.push(coat.albedo());
        mesh.occlusion.push(coat.occlusion());
        mesh.weights.extend(coat.shares().take(materials));
        mesh.bare.push(Bare::new(coat));
        mesh.positions.len() as u32 - 1
    };
    let faces = Vec::from_iter(editor.faces());
    let flats = parallel::map(&faces, |&face| {
        let Patch { normal, looks: [a, b, c], triangle, .. } = Patch::new(facets, editor.triangle(face));
        // A needle on a curve may stand on edge, but where its corners agree, they tell how the surface faces.
        let is_smooth = level == 0
            && a.normal.dot(b.normal).min(a.normal.dot(c.normal)) > SMOOTH
            && triangle.iter().all(|&corner| !editor.vertex(corner).is_crowded && !facets.is_crease(corner));
        (triangle, Vec3::from(normal), is_smooth)
    });
    for (face, (triangle, flat, is_smooth)) in faces.into_iter().zip(flats) {
        for vertex in triangle {
            let facet = facets.facing(vertex, flat);
            let normal = facets.all[facet].normal;
            let index = if let Some(&found) = strays.get(&[face, vertex]).filter(|it| it.dot(flat) >= ASKEW[coarse]) {
                push(&mut mesh, vertex, facet, found)
            } else if is_smooth || normal.dot(flat) >= ASKEW[coarse] {
                if numbers[facet] == u32::MAX {
                    numbers[facet] = push(&mut mesh, vertex, facet, normal);
                }
                numbers[facet]
            } else {
                let mean = verdicts[face as usize].map_or(flat, |verdict| verdict.normal.normalize_or_zero());
                let normal = if mean.dot(flat) >= ASKEW[coarse] { mean } else { flat.normalize_or(normal) };
                let made = own.entry(facet).or_default();
                let alike =
                    made.iter().copied().find(|&it| normal.dot(mesh.normals[it as usize].into()) > SHARED[coarse]);
                alike.unwrap_or_else(|| {
                    made.push(push(&mut mesh, vertex, facet, normal));
                    made[made.len() - 1]
                })
            };
            mesh.indices.push(index);
        }
    }
    mesh
}
