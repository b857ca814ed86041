//! What the host asks a tree while it prepares a mesh, before there is a field to ask.

use glam::{DVec2, Vec3, Vec3A, Vec3Swizzles};

use super::Triangle;
use super::tree::{LEAF_TRIANGLES, OrientedBox, Tree};
use crate::geometry::triangle_distance_squared;

/// A point's distance to the triangles, and the leaf that has the nearest.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub distance: f32,
    pub leaf: usize,
}

impl Tree {
    /// The distance may be too great by up to `slack`. It is found the sooner, the nearer the leaf `guess` is.
    pub(super) fn nearest(&self, point: Vec3, guess: usize, slack: f32) -> Nearest {
        let mut nearest = Nearest { distance: self.distance_to(point, guess), leaf: guess };
        self.search(point, 1, slack, &mut nearest);
        nearest
    }

    /// How many more times a ray straight up leaves the solid than it enters.
    pub(super) fn winding(&self, point: Vec3) -> i32 {
        self.winding_within(point, 1)
    }

    /// Visits the triangles under a node that may touch this one. None if the visitor has stopped that with `false`.
    pub(super) fn visit_near(
        &self,
        own: Triangle,
        node: usize,
        visit: &mut impl FnMut(Triangle) -> bool,
    ) -> Option<()> {
        match self.leaf_at(node) {
            _ if !self.boxes[node - 1].may_touch(own) => Some(()),
            Some(leaf) => self.leaf(leaf).iter().all(|&other| visit(other)).then_some(()),
            None => [2 * node, 2 * node + 1].into_iter().try_for_each(|child| self.visit_near(own, child, visit)),
        }
    }

    fn leaf_at(&self, node: usize) -> Option<usize> {
        node.checked_sub(self.boxes.len().div_ceil(2))
    }

    fn leaf(&self, leaf: usize) -> &[Triangle] {
        &self.triangles[leaf * LEAF_TRIANGLES..][..LEAF_TRIANGLES]
    }

    fn distance_to(&self, point: Vec3, leaf: usize) -> f32 {
        self.leaf(leaf).iter().map(|&it| triangle_distance_squared(point, it)).fold(f32::MAX, f32::min).sqrt()
    }

    fn search(&self, point: Vec3, node: usize, slack: f32, nearest: &mut Nearest) {
        if let Some(leaf) = self.leaf_at(node) {
            let distance = self.distance_to(point, leaf);
            if distance < nearest.distance {
                *nearest = Nearest { distance, leaf };
            }
            return;
        }
        let [left, right] = [2 * node, 2 * node + 1].map(|child| (self.boxes[child - 1].distance(point), child));
        for (gap, child) in if right.0 < left.0 { [right, left] } else { [left, right] } {
            if gap + slack < nearest.distance {
                self.search(point, child, slack, nearest);
            }
        }
    }

    fn winding_within(&self, point: Vec3, node: usize) -> i32 {
        match self.leaf_at(node) {
            _ if !self.boxes[node - 1].is_over(point) => 0,
            Some(leaf) => self.leaf(leaf).iter().map(|&triangle| exits(point, triangle)).sum(),
            None => self.winding_within(point, 2 * node) + self.winding_within(point, 2 * node + 1),
        }
    }
}

impl OrientedBox {
    fn distance(&self, point: Vec3) -> f32 {
        ((self.into_frame * (Vec3A::from(point) - self.centre)).abs() - self.half).max(Vec3A::ZERO).length()
    }

    fn may_touch(&self, triangle: Triangle) -> bool {
        let [a, b, c] = triangle.map(|corner| self.into_frame * (Vec3A::from(corner) - self.centre));
        (a.min(b).min(c).cmple(self.half) & a.max(b).max(c).cmpge(-self.half)).all()
    }

    fn is_over(&self, point: Vec3) -> bool {
        let up = self.into_frame.y_axis;
        let pace = Vec3A::select(up.abs().cmplt(Vec3A::splat(1e-12)), Vec3A::splat(1e-12), up).recip();
        let (middle, span) = (self.into_frame * (self.centre - Vec3A::from(point)) * pace, self.half * pace.abs());
        (middle - span).max_element().max(0.0) <= (middle + span).min_element()
    }
}

/// 1 if a ray straight up leaves the solid through the triangle, and -1 if it enters.
fn exits(point: Vec3, triangle: Triangle) -> i32 {
    let corners @ [a, b, c] = triangle.map(|corner| corner.as_dvec3() - point.as_dvec3());
    // The two triangles along an edge get exactly opposite answers.
    let passage = |from: DVec2, to: DVec2| {
        let way = i32::from(to.x > 0.0) - i32::from(from.x > 0.0);
        if f64::from(way) * to.perp_dot(from) > 0.0 { way } else { 0 }
    };
    let winding: i32 = (0..3).map(|at| passage(corners[at].xz(), corners[(at + 1) % 3].xz())).sum();
    if a.dot(b.cross(c)) * f64::from(winding) > 0.0 { winding } else { 0 }
}
