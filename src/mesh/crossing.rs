//! Tells exactly whether two triangles meet anywhere but in the vertices and the edge that they share.
//!
//! The predicates are Shewchuk's, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates" (1997).

use glam::{BVec3A, DVec2, DVec3, Mat3A, Vec3, Vec3A, Vec3Swizzles};
use robust::{Coord, Coord3D, orient2d, orient3d};
use smallvec::SmallVec;

use super::editor::Editor;
use super::geometry::Bounds;
use super::octree::across;
use super::tile::Sides;
use super::vertex::Triangle;

type Corners = [Vec3; 3];

/// Over the relative error of a product of two differences in float32.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// How often an edit's triangles would cross each other, or one that shares a vertex with them. That is where nearly all
/// crossings arise, and refusing an edit is far cheaper than undoing it.
pub(super) fn crossings_nearby(editor: &Editor, removed: &[u32], added: &[Triangle]) -> usize {
    let added = SmallVec::<[_; 8]>::from_iter(added.iter().map(|&triangle| Boxed::new(editor, triangle)));
    let mut count = added.iter().enumerate().map(|(at, a)| added[..at].iter().filter(|b| a.crosses(b)).count()).sum();
    let mut passed = SmallVec::<[u32; 16]>::new();
    for vertex in added.iter().flat_map(|it| it.triangle) {
        if passed.contains(&vertex) {
            continue;
        }
        editor.walk(vertex, |_, face| {
            let Some(old) = face.filter(|it| !removed.contains(it)).map(|it| editor.triangle(it)) else { return };
            // A face is met at the first of its corners that is passed.
            if !passed.iter().fold(false, |is_met, &it| is_met | (it == old[0]) | (it == old[1]) | (it == old[2])) {
                let old = Boxed::new(editor, old);
                count += usize::from(added.iter().any(|new| new.crosses(&old)));
            }
        });
        passed.push(vertex);
    }
    count
}

/// A triangle, laid out for testing against many others.
pub(super) struct Boxed {
    pub bounds: Bounds,
    /// For each axis, the three corners' places along it.
    coordinates: [Vec3A; 3],
    triangle: Triangle,
    /// The two axes of the view in which it is largest.
    view: [u8; 2],
}

impl Boxed {
    #[inline]
    pub fn new(editor: &Editor, triangle @ [a, b, c]: Triangle) -> Self {
        Self::of(triangle, [editor.position(a), editor.position(b), editor.position(c)])
    }

    #[inline]
    pub fn of(triangle: Triangle, corners: Corners) -> Self {
        let [a, b, c] = [corners[0], corners[1], corners[2]].map(Vec3A::from);
        let Mat3A { x_axis, y_axis, z_axis } = Mat3A::from_cols(a, b, c).transpose();
        let view = across((b - a).cross(c - a).abs().max_position()).map(|axis| axis as u8);
        Self { bounds: Bounds::of(corners), coordinates: [x_axis, y_axis, z_axis], triangle, view }
    }

    fn corners(&self) -> Corners {
        [0, 1, 2].map(|corner| Vec3::from(self.coordinates.map(|axis| axis[corner])))
    }

    #[inline]
    pub fn crosses(&self, other: &Self) -> bool {
        self.bounds.meets(&other.bounds) && self.crosses_within_bounds(other)
    }

    fn crosses_within_bounds(&self, other: &Self) -> bool {
        let shared = |[a, b, c]: Triangle, other: Triangle| {
            let has = |vertex: u32| (other[0] == vertex) | (other[1] == vertex) | (other[2] == vertex);
            BVec3A::new(has(a), has(b), has(c))
        };
        let are_apart = |[u, v]: [u8; 2]| {
            let [a, b] = [self, other].map(|it| [it.coordinates[usize::from(u)], it.coordinates[usize::from(v)]]);
            are_clearly_apart(a, b, shared(other.triangle, self.triangle))
                || are_clearly_apart(b, a, shared(self.triangle, other.triangle))
        };
        !are_apart(self.view)
            && (self.view == other.view || !are_apart(other.view))
            && cross_exactly([self.triangle, other.triangle], [self.corners(), other.corners()])
    }
}

/// As `are_apart`, but in float32, and only if its rounding could not matter. It settles nearly all pairs.
#[inline]
fn are_clearly_apart([xs, ys]: [Vec3A; 2], [other_xs, other_ys]: [Vec3A; 2], is_shared: BVec3A) -> bool {
    let (right, up) = (xs.yzx() - xs, ys.yzx() - ys);
    let products = [right.x * up.y, up.x * right.y];
    let sign = (products[0] - products[1]).signum();
    let is_beyond = |edge: usize| {
        let [first, second] = [(other_ys - ys[edge]) * right[edge], (other_xs - xs[edge]) * up[edge]];
        let is_end = |end: usize| other_xs.cmpeq(Vec3A::splat(xs[end])) & other_ys.cmpeq(Vec3A::splat(ys[end]));
        (((second - first) * sign).cmpgt((first.abs() + second.abs()) * ROUNDING)
            | (is_shared & (is_end(edge) | is_end((edge + 1) % 3))))
        .all()
    };
    (products[0] - products[1]).abs() > (products[0].abs() + products[1].abs()) * ROUNDING
        && (is_beyond(0) | is_beyond(1) | is_beyond(2))
}

#[inline(never)]
pub(super) fn cross_exactly(triangles: [Triangle; 2], [mut a, mut b]: [Corners; 2]) -> bool {
    // The shared corners go first.
    let ([mut ours, mut theirs], mut shared) = (triangles, 0);
    for at in 0..3 {
        if let Some(other) = theirs.iter().position(|&vertex| vertex == ours[at]) {
            ours.swap(shared, at);
            a.swap(shared, at);
            theirs.swap(shared, other);
            b.swap(shared, other);
            shared += 1;
        }
    }
    let axis = (a[1] - a[0]).cross(a[2] - a[0]).abs().max_position();
    let [flat_a, flat_b] = [a, b].map(|corners| corners.map(|corner| flattened(corner, axis)));
    if are_apart(flat_a, flat_b, shared) || are_apart(flat_b, flat_a, shared) {
        return false;
    }
    let pierces = |[p, q, r]: Corners, other| {
        pierces([q, r], other) || (shared == 0 && (pierces([p, q], other) || pierces([r, p], other)))
    };
    match shared {
        0 | 1 => !is_beside(a, b, shared) && !is_beside(b, a, shared) && (pierces(a, b) || pierces(b, a)),
        2 => side(a, b[2]) == 0.0,
        _ => true,
    }
}

/// Whether a triangle is counter-clockwise as seen from above.
#[inline]
pub(super) fn faces_up(corners: Corners) -> bool {
    let [a, b, c] = corners.map(|corner| flattened(corner, 1));
    turn(a, b, c) > 0.0
}

/// Whether two segments in one side of a tile meet, unless they share an end.
pub(super) fn links_cross([a, b]: [Vec3; 2], [c, d]: [Vec3; 2], side: Sides) -> bool {
    let axis = side.flatten(Vec3::ONE).min_position();
    let overlap = (a.min(b).cmple(c.max(d)) & c.min(d).cmple(a.max(b))).all();
    let [a, b, c, d] = [a, b, c, d].map(|point| flattened(point, axis));
    overlap
        && ![c, d].contains(&a)
        && ![c, d].contains(&b)
        && turn(a, b, c) * turn(a, b, d) <= 0.0
        && turn(c, d, a) * turn(c, d, b) <= 0.0
}

#[inline]
fn flattened(point: Vec3, axis: usize) -> DVec2 {
    DVec2::new(point[[1, 2, 0][axis]].into(), point[[2, 0, 1][axis]].into())
}

#[inline]
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    let [a, b, c] = [a, b, c].map(|DVec2 { x, y }| Coord { x, y });
    orient2d(a, b, c)
}

pub(super) fn side([a, b, c]: Corners, point: Vec3) -> f64 {
    let [a, b, c, d] = [a, b, c, point].map(|it| it.as_dvec3()).map(|DVec3 { x, y, z }| Coord3D { x, y, z });
    orient3d(a, b, c, d)
}

/// Whether, in one view, an edge of `a` through all shared corners has the rest of `b` strictly beyond it.
#[inline]
fn are_apart(a: [DVec2; 3], b: [DVec2; 3], shared: usize) -> bool {
    let area = turn(a[0], a[1], a[2]);
    let edges = &[[0, 1], [2, 0], [1, 2]][..3 - shared];
    edges.iter().any(|&[from, to]| b[shared..].iter().all(|&point| turn(a[from], a[to], point) * area < 0.0))
}

/// Whether the rest of `b` is strictly on one side of `a`'s plane.
fn is_beside(a: Corners, b: Corners, shared: usize) -> bool {
    let first = side(a, b[2]);
    b[shared..2].iter().all(|&point| side(a, point) * first > 0.0)
}

fn have_one_sign(values: [f64; 3]) -> bool {
    values.iter().all(|&value| value >= 0.0) || values.iter().all(|&value| value <= 0.0)
}

/// Whether a segment has a point in a triangle, borders included.
fn pierces([p, q]: [Vec3; 2], corners @ [a, b, c]: Corners) -> bool {
    let [from, to] = [p, q].map(|end| side(corners, end));
    if from != 0.0 || to != 0.0 {
        return from * to <= 0.0 && have_one_sign([[a, b], [b, c], [c, a]].map(|[a, b]| side([p, q, a], b)));
    }
    let axis = (b - a).as_dvec3().cross((c - a).as_dvec3()).abs().max_position();
    let [p, q, a, b, c] = [p, q, a, b, c].map(|point| flattened(point, axis));
    let (area, turns) = (turn(a, b, c), [a, b, c].map(|corner| turn(p, q, corner)));
    let is_beyond_an_edge =
        [[a, b], [b, c], [c, a]].iter().any(|&[a, b]| turn(a, b, p) * area < 0.0 && turn(a, b, q) * area < 0.0);
    area != 0.0 && !is_beyond_an_edge && !turns.iter().all(|&turn| turn * turns[0] > 0.0)
}
