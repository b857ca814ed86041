//! Points, planes and triangles. Nothing here calls the system's maths library, whose last bits vary.

use glam::{DVec3, Vec3};

/// The unit normal, or zero for a triangle with no area.
pub(super) fn face_normal(corners: [Vec3; 3]) -> Vec3 {
    area_vector(corners).normalize_or_zero().as_vec3()
}

/// Along the normal, and as long as twice the area.
#[inline]
pub(super) fn area_vector([a, b, c]: [Vec3; 3]) -> DVec3 {
    (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3())
}

/// The lowest and the highest corner of the box around some positions.
pub(crate) fn bounds<'a>(points: impl IntoIterator<Item = &'a [f32; 3]>) -> [Vec3; 2] {
    let widen = |[low, high]: [Vec3; 2], &point: &[f32; 3]| [low.min(point.into()), high.max(point.into())];
    points.into_iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], widen)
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

/// The squared distance from a point to a segment.
#[inline]
pub(super) fn segment_distance_squared(point: Vec3, a: Vec3, b: Vec3) -> f32 {
    let (along, offset) = (b - a, point - a);
    let fraction = (offset.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    (offset - along * fraction).length_squared()
}

/// The corners' weights in a point's shadow on a triangle's plane. They add up to the square of twice the area.
fn shadow(point: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let sideways = normal.cross(point - a);
    let (u, v) = (sideways.dot(c - a), sideways.dot(a - b));
    Vec3::new(normal.length_squared() - (u + v), u, v)
}

/// The squared distance from a point to a triangle.
pub(super) fn triangle_distance_squared(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    if shadow(point, [a, b, c]).min_element() > 0.0 {
        let normal = (b - a).cross(c - a);
        let height = normal.dot(point - a);
        return height * (height / normal.length_squared());
    }
    let to_edge = |from, to| segment_distance_squared(point, from, to);
    to_edge(a, b).min(to_edge(b, c)).min(to_edge(c, a))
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

    fn point(rng: &mut fastrand::Rng) -> Vec3 {
        Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
    }

    #[test]
    fn triangle_distance_matches_a_dense_search() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [p, a, b, c] = [(); 4].map(|()| point(&mut rng));
            let grid = (0..=100).flat_map(|u| (0..=100 - u).map(move |v| (u as f32 / 100.0, v as f32 / 100.0)));
            let searched = grid.map(|(u, v)| p.distance(a + (b - a) * u + (c - a) * v)).fold(f32::MAX, f32::min);
            let found = triangle_distance_squared(p, [a, b, c]).sqrt();
            assert!(found <= searched + 1e-5 && found > searched - 0.03, "{found} against {searched}");
        }
    }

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
