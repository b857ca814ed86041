//! Splits edges: where they cut across a crease, where the look changes along them, and where they sag.
//!
//! Splitting every edge that spans a crease joins the new vertices into a line along it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::corner;
use super::seed::{Seed, grow, may_span_crease};
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::editor::Editor;
use crate::mesh::facets::Facets;
use crate::mesh::geometry::segment_distance_squared;
use crate::mesh::patch::Limits;
use crate::mesh::tile::Tile;
use crate::mesh::verify::Verdict;
use crate::mesh::vertex::edges;
use crate::parallel::{self, PART};

/// The cosine between the ends of a long edge. A milder turn there is mostly a bump, and not worth a look.
const SHARP: f32 = 0.7;
/// The cosines between the ends of an edge that bends around a fillet. Its normals need a witness between those. A sharper
/// turn has been sampled again, and a milder one is interpolated well enough.
const FILLET: [f32; 2] = [0.5, 0.85];
/// Halvings that bring the longest edge of a merged block within the reach of shading.
const GRADINGS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::mesh) enum Creases {
    All,
    Sharp,
}

/// Each edge of these faces once, but for those on seams. An inner edge needs both of its faces among them.
fn free_edges(tile: &Tile<'_>, editor: &Editor, faces: &[u32]) -> Vec<[u32; 2]> {
    parallel::in_parts(faces, PART, |faces| {
        let mut listed = Vec::with_capacity(2 * faces.len());
        for &face in faces {
            for (corner, edge @ [a, b]) in edges(editor.triangle(face)).into_iter().enumerate() {
                let is_free = || !editor.vertex(a).sides.shared(editor.vertex(b).sides).meets(tile.seams);
                if editor.beyond(face, corner).map_or_else(is_free, |_| a < b) {
                    listed.push(edge);
                }
            }
        }
        listed
    })
}

/// Splits in a scattered order. In the mesh's own, each would depend on the last, and one undone would undo a whole crease.
fn plant(
    context: &Context<'_>,
    editor: &mut Editor,
    facets: &mut Facets,
    mut seeds: Vec<Seed>,
    only_creases: bool,
) -> Result<()> {
    seeds.sort_by_cached_key(|seed| FxBuildHasher.hash_one(seed.edge));
    let grown = seeds.iter().zip(grow(context, editor, &seeds)?);
    let wanted =
        grown.filter_map(|(seed, vertex)| Some((seed.edge, vertex.filter(|it| it.is_on_crease || !only_creases)?)));
    let mut waiting = Vec::from_iter(wanted.map(|(edge, vertex)| (edge, editor.push(vertex))));
    // One that would fold the mesh may fit once its neighbours are in.
    for _ in 0..2 {
        waiting.retain(|&(edge, vertex)| {
            let (removed, added) = editor.splitting(edge, vertex);
            !super::insert(editor, vertex, &removed, &added)
        });
    }
    waiting.into_iter().for_each(|(_, vertex)| editor.vertices[vertex as usize].is_loose = true);
    facets.dress(context, editor)
}

/// Puts vertices on the creases and corners that the mesh cuts off.
pub(in crate::mesh) fn sharpen(
    context: &Context<'_>,
    editor: &mut Editor,
    facets: &mut Facets,
    creases: Creases,
) -> Result<()> {
    let edges = free_edges(&context.tile, editor, &Vec::from_iter(editor.faces()));
    split_on_creases(context, editor, facets, creases, edges)?;
    corner::sharpen(context, editor, facets, 0..editor.vertices.len() as u32)
}

/// Splits those of these edges that cut across a crease.
pub(super) fn split_on_creases(
    context: &Context<'_>,
    editor: &mut Editor,
    facets: &mut Facets,
    creases: Creases,
    edges: Vec<[u32; 2]>,
) -> Result<()> {
    let (tile, least) = (&context.tile, if creases == Creases::All { 0.996 } else { SHARP });
    let fold = |facets: &Facets, edge @ [a, b]: [u32; 2]| {
        let numbers = facets.along(edge);
        let ends = numbers.map(|number| &facets.all[number]);
        let spans = ends[0].normal.dot(ends[1].normal) < least
            && may_span_crease(ends, editor.position(a).distance(editor.position(b)));
        Some((spans.then(|| Seed::fold(tile, editor, edge, ends.map(|end| end.normal)))??, numbers))
    };
    let spanning = parallel::filter_map(&edges, |&edge| fold(facets, edge));
    // An end that is as good as on the crease stands for the new vertex.
    for (seed, [first, second]) in &spanning {
        let [a, b] = seed.edge;
        for (end, other, facet) in [(a, b, second), (b, a, first)] {
            if editor.position(end).distance(seed.position) < context.tile.least_gap() {
                facets.lend(end, other, *facet);
            }
        }
    }
    let seeds = spanning.iter().filter_map(|(seed, _)| fold(facets, seed.edge)).map(|(seed, _)| seed).collect();
    plant(context, editor, facets, seeds, true)
}

/// Halves the edges that are longer than the reach of shading and whose ends look different.
pub(super) fn grade(context: &Context<'_>, editor: &mut Editor, facets: &mut Facets, limits: &Limits) -> Result<()> {
    let mut faces = Vec::from_iter(editor.faces());
    for _ in 0..GRADINGS {
        let seed = |&edge: &[u32; 2]| {
            let [a, b] = facets.along(edge).map(|it| &facets.all[it]);
            let (change, normals) = ((a.coat - b.coat).abs() / limits.coat, [a.normal, b.normal]);
            let (material, other) =
                (change.truncate().max_element(), change.w.max(0.8 * a.normal.distance(b.normal) / limits.turn));
            let length = || editor.position(edge[0]).distance(editor.position(edge[1])) / limits.reach;
            let cosine = a.normal.dot(b.normal);
            let is_fillet = (FILLET[0]..FILLET[1]).contains(&cosine) && !edge.iter().any(|&end| facets.is_crease(end));
            // In reaches. A border between materials is a step. Normals and occlusion seldom are, so they get more room.
            let longest = match () {
                () if is_fillet => 0.3,
                () if cosine <= SHARP => return None,
                () if material > 1.3 => 0.6,
                () if other > 2.0 => 1.5,
                () => return None,
            };
            (length() > longest).then(|| Seed::middle(editor, edge, normals, 0.0))
        };
        let seeds = parallel::filter_map(&free_edges(&context.tile, editor, &faces), seed);
        let first = editor.face_count() as u32;
        plant(context, editor, facets, seeds, false)?;
        faces = Vec::from_iter((first..editor.face_count() as u32).filter(|&face| editor.is_alive(face)));
    }
    Ok(())
}

/// Splits the edge that sags most in each of these faces, which are too far from the surface.
pub(in crate::mesh) fn bisect(
    context: &Context<'_>,
    editor: &mut Editor,
    facets: &mut Facets,
    faces: &[(u32, Verdict)],
) -> Result<()> {
    let mut corners = Vec::from_iter(faces.iter().flat_map(|&(face, _)| editor.triangle(face)));
    corners.sort_unstable();
    corners.dedup();
    let seed = |&(face, Verdict { error, worst, .. }): &(u32, Verdict)| {
        let is_free =
            |&[a, b]: &[u32; 2]| !editor.vertex(a).sides.shared(editor.vertex(b).sides).meets(context.tile.seams);
        let sags = edges(editor.triangle(face)).into_iter().filter(is_free).map(|[a, b]| {
            let edge = [a.min(b), a.max(b)];
            let (ends, length) =
                (facets.along(edge).map(|it| &facets.all[it]), editor.position(a).distance(editor.position(b)));
            let is_worst =
                segment_distance_squared(worst, editor.position(a), editor.position(b)) < (0.01 * length).powi(2);
            (length * (if is_worst { 1.0 } else { 0.2 } + ends[0].normal.distance(ends[1].normal)), edge, ends, length)
        });
        let (_, edge, ends, length) = sags.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let normals = ends.map(|end| end.normal);
        let has_room =
            |seed: &Seed| edge.iter().all(|&end| editor.position(end).distance(seed.position) > 0.1 * length);
        let fold = may_span_crease(ends, length)
            .then(|| Seed::fold(&context.tile, editor, edge, normals))
            .flatten()
            .filter(has_room);
        Some(fold.unwrap_or_else(|| Seed::middle(editor, edge, normals, (1.5 * error).min(length))))
    };
    let mut seeds = Vec::from_iter(faces.iter().filter(|&&(face, _)| editor.is_alive(face)).filter_map(seed));
    seeds.sort_by_key(|seed| (seed.edge, !seed.is_fold()));
    seeds.dedup_by_key(|seed| seed.edge);
    plant(context, editor, facets, seeds, false)?;
    corner::sharpen(context, editor, facets, corners.into_iter())
}
