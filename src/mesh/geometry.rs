//! Points, planes and triangles. Nothing here calls the system's maths library, whose last bits vary.

use glam::{DVec3, Vec3, Vec3A};

pub(super) use crate::geometry::{rim_distance_squared, segment_distance_squared, triangle_distance_squared};

/// The lowest and the highest corner of a box along the axes.
#[derive(Clone, Copy)]
pub(super) struct Bounds(pub [Vec3A; 2]);

impl Bounds {
    pub const EMPTY: Self = Self([Vec3A::INFINITY, Vec3A::NEG_INFINITY]);

    #[inline]
    pub fn of([a, b, c]: [Vec3; 3]) -> Self {
        let (a, b, c) = (Vec3A::from(a), Vec3A::from(b), Vec3A::from(c));
        Self([a.min(b).min(c), a.max(b).max(c)])
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (self.0[0].cmple(other.0[1]) & other.0[0].cmple(self.0[1])).all()
    }

    #[inline]
    pub fn distance_squared(&self, point: Vec3A) -> f32 {
        point.distance_squared(point.max(self.0[0]).min(self.0[1]))
    }
}

/// The unit normal, or zero for a triangle with no area.
pub(super) fn face_normal(corners: [Vec3; 3]) -> Vec3 {
    area_vector(corners).normalize_or_zero().as_vec3()
}

/// Along the normal, and as long as twice the area.
#[inline]
pub(super) fn area_vector([a, b, c]: [Vec3; 3]) -> DVec3 {
    (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3())
}

pub(super) fn centroid([a, b, c]: [Vec3; 3]) -> Vec3 {
    a + ((b - a) + (c - a)) / 3.0
}

/// The corner at which the longest edge starts, and that edge's length.
pub(super) fn longest_edge([a, b, c]: [Vec3; 3]) -> (usize, f32) {
    let squares = Vec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a));
    (squares.max_position(), squares.max_element().sqrt())
}

/// Over the longest edge.
pub(super) fn least_height(corners: [Vec3; 3]) -> f64 {
    area_vector(corners).length() / f64::from(longest_edge(corners).1).max(f64::MIN_POSITIVE)
}

/// Where the shortest path over two tangent planes, from one point to the other, passes their fold. None if that is more than four times as long as the straight one, and `slack`.
pub(super) fn fold_point([a, b]: [Vec3; 2], [na, nb]: [Vec3; 2], slack: f32) -> Option<Vec3> {
    let fold = na.cross(nb);
    let sine = fold.length();
    let (along, step) = (fold / sine, b - a);
    // How far each point is from the fold, within its own plane.
    let (from_a, from_b) = (nb.dot(step) / sine, -na.dot(step) / sine);
    let is_between = from_a * from_b > 0.0 && (from_a + from_b).abs() < 4.0 * step.length() + slack;
    is_between.then(|| a + along.cross(na) * from_a + along * (along.dot(step) * from_a / (from_a + from_b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fold_point_lies_on_the_edge_of_a_box_from_either_side() {
        let ends = [Vec3::new(-1.0, 0.0, 0.0), Vec3::new(0.0, -3.0, 4.0)];
        for sign in [1.0, -1.0] {
            let found = fold_point(ends, [Vec3::Y * sign, Vec3::X * sign], 0.0).unwrap();
            assert!(found.abs_diff_eq(Vec3::Z, 1e-6), "{found}");
        }
        assert_eq!(fold_point(ends, [Vec3::Y, Vec3::Y], 0.0), None);
    }
}
