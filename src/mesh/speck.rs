//! Removes what the finest samples leave at the tip of a wedge: crumbs, bubbles, pinholes and threads.
//!
//! These are the only edits that change the topology. Only level 0 makes them, and none adds a piece. See Guskov and Wood,
//! "Topological Noise Removal" (2001).

use rustc_hash::FxHashSet;

use super::crossing::crossings_nearby;
use super::editor::{Cause, Editor, List};
use super::geometry::{longest_edge, segment_distance_squared};
use super::vertex::{Triangle, edges};

/// In voxels, the longest side of a speck's box. With less, a crumb of three samples would stay. With more, a small ring
/// could pass for a crumb, or a rod be cut.
const WIDEST: f32 = 0.4;
/// The volume within a piece's Gauss map. A pebble's normals point every way, and even a tetrahedron's enclose 0.5. A crumb
/// has only those of its wedge, whose blur at the crease encloses up to 0.07.
const ROUND: f32 = 0.2;
/// In voxels, from a neck. With less, the way around a pinhole would be missed. With more, a real arch could be cut.
const LONGEST_HANDLE: f32 = 1.0;

/// Removes the net's crumbs: small pieces that only the lattice has parted from a wedge.
pub(super) fn sweep(editor: &mut Editor, voxel: f32) {
    for vertex in 0..editor.vertices.len() as u32 {
        // Each piece is gathered once, from its first vertex.
        if editor.face_at(vertex).is_some_and(|face| longest_edge(editor.corners(face)).1 < 2.0 * WIDEST * voxel)
            && let Some(piece) = small_piece(editor, vertex, voxel, |other| other >= vertex)
            && gauss_volume(editor, &piece).abs() < ROUND
        {
            remove(editor, &piece);
        }
    }
}

/// Removes the piece that holds a face, if it is small. Says whether it was.
pub(super) fn remove_piece(editor: &mut Editor, face: u32, voxel: f32) -> bool {
    small_piece(editor, editor.triangle(face)[0], voxel, |_| true).inspect(|piece| remove(editor, piece)).is_some()
}

/// Cuts a thread, or closes a pinhole, at a corner of a face. Says whether there was one.
pub(super) fn cut_handle(editor: &mut Editor, face: u32, voxel: f32) -> bool {
    editor.triangle(face).into_iter().any(|vertex| cut_neck(editor, vertex, voxel))
}

fn is_small(editor: &Editor, vertices: &[u32], voxel: f32) -> bool {
    let [low, high] = super::bounds(vertices.iter().map(|&vertex| editor.vertex(vertex).position.as_ref()));
    (high - low).max_element() < WIDEST * voxel && vertices.iter().all(|&vertex| !editor.vertex(vertex).sides.any())
}

/// The faces of a vertex's piece, if that is small and all its vertices are wanted.
fn small_piece(editor: &Editor, start: u32, voxel: f32, is_wanted: impl Fn(u32) -> bool) -> Option<Vec<u32>> {
    let (mut piece, mut done) = (List::from_slice(&[start]), 0);
    while let Some(&vertex) = piece.get(done) {
        editor.walk(vertex, |other, _| piece.extend((!piece.contains(&other)).then_some(other)));
        if !piece.iter().copied().all(&is_wanted) || !is_small(editor, &piece, voxel) {
            return None;
        }
        done += 1;
    }
    let starting_at = |vertex| editor.fan(vertex).faces.into_iter().filter(move |&it| editor.triangle(it)[0] == vertex);
    Some(piece.into_iter().flat_map(starting_at).collect())
}

/// The volume that a piece would have if each vertex lay at the tip of the field's normal there.
fn gauss_volume(editor: &Editor, faces: &[u32]) -> f32 {
    let normals = faces.iter().map(|&face| editor.triangle(face).map(|corner| editor.vertex(corner).normal));
    normals.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// The piece's vertices are no longer witnesses.
fn remove(editor: &mut Editor, faces: &[u32]) {
    for &face in faces {
        editor.triangle(face).into_iter().for_each(|corner| editor.vertices[corner as usize].is_loose = true);
    }
    editor.apply(Cause::Untangle, faces, &[]);
}

/// A neck is three edges that bound no triangle. The strip of faces on one side of it goes, and both holes are closed.
fn cut_neck(editor: &mut Editor, a: u32, voxel: f32) -> bool {
    let ring = editor.fan(a).ring;
    let is_face = |b: u32, c: u32| editor.left_of(a, b).is_some_and(|(_, third)| third == c);
    let is_neck = |&[_, b, c]: &Triangle| {
        !is_face(b, c) && !is_face(c, b) && editor.left_of(b, c).is_some() && is_small(editor, &[a, b, c], voxel)
    };
    let necks = ring.iter().flat_map(|&b| ring.iter().map(move |&c| [a, b, c])).filter(is_neck);
    let Some((removed, added)) =
        necks.filter(|&neck| is_on_a_handle(editor, neck, voxel)).find_map(|neck| cut(editor, neck))
    else {
        return false;
    };
    editor.apply(Cause::Thicken([a; 2]), &removed, &added);
    true
}

/// Whether a short way leads from one side of a neck to the other. If none does, a cut could break a piece off.
fn is_on_a_handle(editor: &Editor, neck @ [a, b, _]: Triangle, voxel: f32) -> bool {
    let [Some((left, _)), Some((right, _))] = [editor.left_of(a, b), editor.left_of(b, a)] else { return false };
    let (mut seen, mut waiting) = (FxHashSet::from_iter([left]), vec![left]);
    let is_open = |[from, to]: [u32; 2]| {
        let square = segment_distance_squared(editor.position(a), editor.position(from), editor.position(to));
        square.sqrt() < LONGEST_HANDLE * voxel && !(neck.contains(&from) && neck.contains(&to))
    };
    while let Some(face) = waiting.pop() {
        let ways = edges(editor.triangle(face)).into_iter().enumerate().filter(|&(_, edge)| is_open(edge));
        waiting.extend(ways.filter_map(|(corner, _)| editor.beyond(face, corner)).filter(|&it| seen.insert(it)));
    }
    seen.contains(&right)
}

/// The faces to the left of a neck, and those that close both holes. The first closes the neck's own.
fn cut(editor: &Editor, neck: Triangle) -> Option<(Vec<u32>, Vec<Triangle>)> {
    let mut strip = Vec::new();
    for [corner, mut to] in edges(neck) {
        while let Some((face, third)) = editor.left_of(corner, to) {
            strip.extend((!strip.contains(&face)).then_some(face));
            to = third;
            if neck.contains(&third) {
                break;
            }
        }
    }
    let inner = FxHashSet::from_iter(strip.iter().flat_map(|&face| edges(editor.triangle(face))));
    let outer = strip.iter().flat_map(|&face| edges(editor.triangle(face)));
    let rim = Vec::from_iter(outer.filter(|&[a, b]| !inner.contains(&[b, a]) && !edges(neck).contains(&[a, b])));
    // The other rim must be one loop, apart from the neck.
    let around = std::iter::successors(rim.first(), |[_, head]| rim.iter().find(|[tail, _]| tail == head));
    let corners = FxHashSet::from_iter(around.take(rim.len()).map(|[tail, _]| *tail));
    if rim.len() < 3 || corners.len() != rim.len() || neck.iter().any(|it| corners.contains(it)) {
        return None;
    }
    let lids = rim.iter().filter(|[apex, _]| !editor.vertex(*apex).sides.any()).filter_map(|&[apex, _]| {
        let fan = rim.iter().filter(|edge| !edge.contains(&apex)).map(|&[a, b]| [apex, a, b]);
        let added = Vec::from_iter(std::iter::once(neck).chain(fan));
        let may_join = |&[_, a, _]: &Triangle| rim.contains(&[apex, a]) || editor.may_join(apex, a);
        (added[1..].iter().all(may_join) && crossings_nearby(editor, &strip, &added) == 0).then_some(added)
    });
    let area = |added: &Vec<Triangle>| {
        added.iter().map(|it| super::geometry::area_vector(it.map(|at| editor.position(at))).length()).sum::<f64>()
    };
    lids.min_by(|a, b| area(a).total_cmp(&area(b))).map(|added| (strip, added))
}
