//! Moves a vertex onto each corner: the point where three tangent planes around a crease meet.

use glam::{IVec3, Mat3, Vec3};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::insert;
use crate::backend::Root;
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::editor::Editor;
use crate::mesh::facets::Facets;
use crate::mesh::geometry::area_vector;
use crate::mesh::tile::{Sides, Tile};
use crate::mesh::vertex::{Triangle, Vertex};
use crate::parallel;

/// The determinant of three normals. With less they nearly share a line, and where they meet is mostly noise.
const INDEPENDENT: f32 = 0.15;
/// The cosine between normals of one face.
const SAME_FACE: f32 = 0.95;
/// In voxels. A corner that is further off has a nearer vertex, or is only where curved faces' tangents meet.
const FURTHEST: f32 = 0.75;

/// A vertex, and the number of one of its facets.
type Source = (u32, usize);

/// Where three planes around a vertex meet.
struct Guess {
    vertex: u32,
    point: Vec3,
    /// From the vertex.
    distance: f32,
    /// A direction that leaves all three faces.
    outward: Vec3,
    sources: [Source; 3],
}

/// Looks around these vertices. The nearest that can move to a corner takes it.
pub(in crate::mesh) fn sharpen(
    context: &Context<'_>,
    editor: &mut Editor,
    facets: &mut Facets,
    vertices: impl Iterator<Item = u32>,
) -> Result<()> {
    let (tile, close) = (&context.tile, context.tile.lattice.close_enough());
    let on_creases = Vec::from_iter(vertices.filter(|&vertex| editor.uses(vertex) && facets.is_crease(vertex)));
    let mut guesses = parallel::filter_map(&on_creases, |&vertex| guess(editor, facets, vertex));
    guesses.retain(|guess| guess.distance < FURTHEST * context.voxel());
    guesses.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    let jobs = Vec::from_iter(guesses.iter().map(|&Guess { distance, point, outward, .. }| {
        let reach = outward * distance.max(4.0 * close);
        let [start, inside, outside] = [point, point - reach, point + reach].map(|it| tile.settle(it, Sides::NONE));
        Root { start, inside, outside, step: tile.fine_step() }
    }));
    let (mut taken, mut corners) = (FxHashSet::default(), Vec::new());
    for ((&Guess { distance, vertex: old, point, sources, .. }, job), hit) in
        guesses.iter().zip(&jobs).zip(context.ask(&jobs)?)
    {
        let vertex = Vertex {
            is_on_crease: true,
            ..Vertex::new(tile.settle(hit.position, Sides::NONE), Sides::NONE, job, &hit)
        };
        let place = point / (context.voxel() / 8.0);
        let is_there = distance <= (close / 8.0).max(2.0 * tile.margin);
        let is_true = !vertex.is_loose && vertex.position.distance(point) < 0.25 * distance + close;
        if !taken.contains(&place.round().as_ivec3())
            && (is_there
                || (is_true && put(tile, editor, old, vertex, sources.map(|(_, facet)| facets.all[facet].normal))))
        {
            corners.push((if is_there { old } else { editor.vertices.len() as u32 - 1 }, sources));
            taken.extend((0..8).map(|at| place.floor().as_ivec3() + IVec3::new(at & 1, at >> 1 & 1, at >> 2)));
        }
    }
    facets.dress(context, editor)?;
    // Its own triangles may not reach all three faces yet.
    for (corner, sources) in corners {
        sources.into_iter().for_each(|(other, facet)| facets.lend(corner, other, facet));
    }
    Ok(())
}

/// Puts a vertex in the place of another, or into one of that one's edges or triangles: wherever the triangles then lie best
/// in the corner's faces.
fn put(tile: &Tile<'_>, editor: &mut Editor, old: u32, vertex: Vertex, normals: [Vec3; 3]) -> bool {
    let (new, fan, sides) = (editor.push(vertex), editor.fan(old), editor.vertex(old).sides);
    let moves = (!sides.any()).then(|| editor.replacing(old, new));
    let spokes = fan.ring.iter().filter(|&&other| !editor.vertex(other).sides.meets(sides));
    let splits = spokes.map(|&other| editor.splitting([old, other], new));
    let stars = fan.faces.iter().map(|&face| editor.starring(face, new));
    let corners = |triangle: Triangle| triangle.map(|corner| editor.position(corner));
    let with_room = splits.chain(stars).filter(|(_, added)| !added.iter().any(|&it| tile.is_sliver(corners(it))));
    let tilt = |triangle: Triangle| {
        let area = area_vector(corners(triangle)).as_vec3();
        normals.map(|normal| area.distance(normal * area.length())).into_iter().fold(f32::MAX, f32::min)
    };
    let mut edits = Vec::from_iter(moves.into_iter().chain(with_room).map(|(removed, added)| {
        let before: f32 = removed.iter().map(|&face| tilt(editor.triangle(face))).sum();
        (added.iter().copied().map(tilt).sum::<f32>() - before, removed, added)
    }));
    edits.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_put = edits.iter().any(|(_, removed, added)| insert(editor, new, removed, added));
    editor.vertices[new as usize].is_loose = !is_put;
    is_put
}

fn guess(editor: &Editor, facets: &Facets, vertex: u32) -> Option<Guess> {
    let origin = editor.position(vertex);
    let mut ring = editor.fan(vertex).ring;
    ring.retain(|&other| !editor.vertex(other).is_loose);
    // The nearest plane of each face is the truest.
    ring.push(vertex);
    ring.sort_by_key(|&other| editor.position(other).distance_squared(origin).to_bits());
    let mut planes = SmallVec::<[(Vec3, f32, Source); 8]>::new();
    for (other, facet) in ring.iter().flat_map(|&other| facets.numbers(other).map(move |facet| (other, facet))) {
        let normal = facets.all[facet].normal;
        if planes.len() < 6 && planes.iter().all(|plane| plane.0.dot(normal) < SAME_FACE) {
            planes.push((normal, facets.heights[facet] + normal.dot(editor.position(other) - origin), (other, facet)));
        }
    }
    let triples = (0..planes.len()).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let points = triples.map(|triple| triple.map(|at| planes[at])).filter_map(|[a, b, c]| {
        let matrix = Mat3::from_cols(a.0, b.0, c.0).transpose();
        let inverse = (matrix.determinant().abs() > INDEPENDENT).then(|| matrix.inverse())?;
        Some((inverse * Vec3::new(a.1, b.1, c.1), (inverse * Vec3::ONE).normalize_or_zero(), [a.2, b.2, c.2]))
    });
    let (offset, outward, sources) = points.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))?;
    Some(Guess { vertex, point: origin + offset, distance: offset.length(), outward, sources })
}
