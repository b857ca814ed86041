//! Takes a vertex out of a seam, whatever it costs, since the neighbour does so too.
//!
//! Seen along the surface's normal within the seam, the old links and the new one are the same line. So the hole is a flat
//! polygon on that line, and is filled as in Anglada, "An Improved Incremental Algorithm for Constructing Restricted
//! Delaunay Triangulations" (1997).

use glam::{DVec2, Vec3};

use crate::mesh::editor::{Cause, Editor, List};
use crate::mesh::tile::{Sides, Tile};
use crate::mesh::vertex::{Triangle, Vertex};

pub(super) fn remove(tile: &Tile<'_>, editor: &mut Editor, vertex: u32) {
    if !fill(editor, vertex) {
        // Among new neighbours that no one else knows, no edge can be there already.
        let (ring, own) = (editor.fan(vertex).ring, *editor.vertex(vertex));
        for &other in ring.iter().skip(1).take(ring.len().saturating_sub(2)) {
            let position = tile.settle(own.position.midpoint(editor.position(other)), Sides::NONE);
            editor.split([vertex, other], Vertex::loose(position, Sides::NONE, own.normal));
        }
        fill(editor, vertex);
    }
}

fn fill(editor: &mut Editor, vertex: u32) -> bool {
    let fan = editor.fan(vertex);
    let [first, _, .., last] = fan.ring[..] else { return false };
    let (origin, side) = (editor.position(first), editor.vertex(vertex).sides);
    let along = (editor.position(last) - origin).as_dvec3().normalize_or_zero();
    let depth = (Vec3::ONE - side.flatten(Vec3::ONE)).as_dvec3();
    let flat = |&other: &u32| {
        let offset = (editor.position(other) - origin).as_dvec3();
        DVec2::new(offset.dot(along), offset.dot(depth).abs())
    };
    let points = List::from_iter(fan.ring.iter().map(flat));
    let (mut triangles, mut bases) = (List::<Triangle>::new(), vec![[0, points.len() - 1]]);
    while let Some([from, to]) = bases.pop() {
        let may_join = |a: usize, b: usize| a + 1 == b || editor.may_join(fan.ring[a], fan.ring[b]);
        // The cotangent of the angle at which an apex sees the base is least for Delaunay's. One behind the base comes last.
        let rank = |apex: usize| {
            let [a, b] = [points[from] - points[apex], points[to] - points[apex]];
            (a.perp_dot(b) <= 0.0, a.dot(b) / a.perp_dot(b).abs())
        };
        let mut apexes = List::from_iter((from + 1..to).map(|apex| (rank(apex), apex)));
        apexes.sort_by(|((a, x), _), ((b, y), _)| a.cmp(b).then(x.total_cmp(y)));
        let Some(&(_, apex)) = apexes.iter().find(|&&(_, apex)| may_join(from, apex) && may_join(apex, to)) else {
            return false;
        };
        triangles.push([from, apex, to].map(|at| fan.ring[at]));
        bases.extend([[from, apex], [apex, to]].into_iter().filter(|[a, b]| a + 1 < *b));
    }
    editor.apply(Cause::Untangle, &fan.faces, &triangles);
    true
}
