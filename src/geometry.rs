//! Boxes and distances, for users' meshes and for baked ones.

use glam::{Vec3, Vec3A, Vec3Swizzles};

/// The lowest and the highest corner of the box around some positions.
pub(crate) fn bounds<'a>(points: impl IntoIterator<Item = &'a [f32; 3]>) -> [Vec3; 2] {
    let widen = |[low, high]: [Vec3; 2], &point: &[f32; 3]| [low.min(point.into()), high.max(point.into())];
    points.into_iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], widen)
}

/// The squared distance from a point to a segment.
#[inline]
pub(crate) fn segment_distance_squared(point: Vec3, a: Vec3, b: Vec3) -> f32 {
    let (along, offset) = (b - a, point - a);
    let fraction = (offset.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    (offset - along * fraction).length_squared()
}

/// The squared distance from a point to a triangle.
#[inline]
pub(crate) fn triangle_distance_squared(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a);
    let sideways = normal.cross(point - a);
    // Two corners' weights in the point's shadow on the plane. All three add up to the square of twice the area.
    let (u, v) = (sideways.dot(c - a), sideways.dot(a - b));
    if (u > 0.0) & (v > 0.0) & (normal.length_squared() - (u + v) > 0.0) {
        let height = normal.dot(point - a);
        return height * (height / normal.length_squared());
    }
    rim_distance_squared(point, [a, b, c])
}

/// The squared distance from a point to the nearest of a triangle's edges, each of which has a lane.
#[inline]
pub(crate) fn rim_distance_squared(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let starts = [Vec3A::new(a.x, b.x, c.x), Vec3A::new(a.y, b.y, c.y), Vec3A::new(a.z, b.z, c.z)];
    let (along, offset) = (starts.map(|it| it.yzx() - it), [0, 1, 2].map(|axis| point[axis] - starts[axis]));
    let dot = |[x, y, z]: [Vec3A; 3], [u, v, w]: [Vec3A; 3]| x * u + y * v + z * w;
    let fraction = dot(offset, along) / dot(along, along).max(Vec3A::splat(f32::MIN_POSITIVE));
    let fraction = fraction.clamp(Vec3A::ZERO, Vec3A::ONE);
    let rest = [0, 1, 2].map(|axis| offset[axis] - along[axis] * fraction);
    dot(rest, rest).min_element()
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
}
