//! Removes what the finest samples leave at the tip of a wedge: crumbs, bubbles, pinholes and threads.
//!
//! These are the only edits that change the topology, and only level 0 makes them. See Guskov and Wood, "Topological Noise
//! Removal" (2001).

use rustc_hash::FxHashSet;

use super::crossing::crossings_nearby;
use super::editor::{Cause, Editor};
use super::vertex::{Triangle, edges};

/// In voxels, the longest side of a speck's box. A wider one may be a pebble, a pocket or a rod that the field really has.
const WIDEST: f32 = 0.4;

/// Removes the crumbs that hold a face which closes a hairline.
pub(super) fn sweep(editor: &mut Editor, voxel: f32) {
    for vertex in 0..editor.vertices.len() as u32 {
        if editor.vertex(vertex).is_crowded && editor.vertex(vertex).is_loose {
            remove_crumb(editor, vertex, voxel);
        }
    }
}

/// Removes the speck that a face is part of. Says whether there was one.
pub(super) fn remove(editor: &mut Editor, face: u32, voxel: f32) -> bool {
    let triangle = editor.triangle(face);
    remove_crumb(editor, triangle[0], voxel) || triangle.into_iter().any(|vertex| cut_neck(editor, vertex, voxel))
}

fn is_small(editor: &Editor, vertices: &[u32], voxel: f32) -> bool {
    let [low, high] = super::bounds(vertices.iter().map(|&vertex| editor.vertex(vertex).position.as_ref()));
    (high - low).max_element() < WIDEST * voxel && vertices.iter().all(|&vertex| !editor.vertex(vertex).sides.any())
}

fn remove_crumb(editor: &mut Editor, start: u32, voxel: f32) -> bool {
    let (mut piece, mut done) = (vec![start], 0);
    while done < piece.len() {
        let next = done..piece.len();
        done = piece.len();
        for at in next {
            editor.walk(piece[at], |other, _| piece.extend((!piece.contains(&other)).then_some(other)));
        }
        if piece.len() == 1 || !is_small(editor, &piece, voxel) {
            return false;
        }
    }
    editor.apply(Cause::Untangle, &Vec::from_iter(piece.iter().flat_map(|&vertex| editor.fan(vertex).faces)), &[]);
    piece.into_iter().for_each(|vertex| editor.vertices[vertex as usize].is_loose = true);
    true
}

/// A neck is three edges that bound no triangle. The strip of faces on one side of it goes, and both holes are closed.
fn cut_neck(editor: &mut Editor, a: u32, voxel: f32) -> bool {
    let ring = editor.fan(a).ring;
    let is_face = |b: u32, c: u32| editor.left_of(a, b).is_some_and(|(_, third)| third == c);
    let is_neck = |&[_, b, c]: &Triangle| {
        !is_face(b, c) && !is_face(c, b) && editor.left_of(b, c).is_some() && is_small(editor, &[a, b, c], voxel)
    };
    let necks = ring.iter().flat_map(|&b| ring.iter().map(move |&c| [a, b, c])).filter(is_neck);
    let Some((removed, added)) = necks.filter_map(|neck| cut(editor, neck)).next() else { return false };
    editor.apply(Cause::Thicken([a; 2]), &removed, &added);
    [added[0][0], added[1][0]].into_iter().for_each(|side| _ = remove_crumb(editor, side, voxel));
    true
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
