//! A bounding volume hierarchy of oriented boxes, after Gottschalk, Lin and Manocha, "OBBTree" (1996).
//!
//! Such a box is as thin as its patch is flat, so a query opens a few on each level. Of axis-aligned ones it would open
//! about the root of their number.

use glam::{DVec3, Mat3A, Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::Triangle;
use crate::geometry::bounds;

/// As in `shaders/mesh.wgsl`. With more, a query tests triangles that a box would have spared it. With one, the boxes
/// take twice the memory of the triangles.
pub(super) const LEAF_TRIANGLES: usize = 2;
/// As shares of the mesh's diagonal and of its furthest coordinate. With less, rounding could
/// let a ray slip past a triangle's box. With more, flat patches would lose their thin boxes.
const PADDING: [f32; 2] = [2e-6, 3e-7];

pub(crate) struct Tree {
    /// A binary heap: counted from 1, box `n` holds `2n` and `2n + 1`.
    pub boxes: Vec<OrientedBox>,
    /// Those of each leaf in turn.
    pub triangles: Vec<Triangle>,
    pub bounds: [Vec3; 2],
    /// What each box is grown by, which is more than rounding moves a point.
    pub padding: f32,
    pub hash: u128,
}

pub(crate) struct OrientedBox {
    pub centre: Vec3A,
    /// Its rows are the box's axes.
    pub into_frame: Mat3A,
    pub half: Vec3A,
}

impl Tree {
    /// There must be a triangle.
    pub(super) fn new(mut triangles: Vec<Triangle>) -> Self {
        let hash = xxh3_128(bytemuck::cast_slice(&triangles));
        let bounds @ [low, high] = bounds(bytemuck::cast_slice(&triangles));
        let padding = PADDING[0] * low.distance(high) + PADDING[1] * low.abs().max(high.abs()).max_element();
        let leaves = triangles.len().div_ceil(LEAF_TRIANGLES);
        triangles.resize(leaves * LEAF_TRIANGLES, [triangles[0][0]; 3]);

        let (mut boxes, mut level) = (Vec::with_capacity(2 * leaves), vec![&mut triangles[..]]);
        while !level.is_empty() {
            let (found, halves): (Vec<_>, Vec<_>) = level.into_par_iter().map(|own| node(own, padding)).unzip();
            boxes.extend(found);
            level = halves.into_iter().flatten().flatten().collect();
        }
        // The leaves of the lowest level lie leftmost, and come last in a heap.
        triangles.rotate_left((2 * leaves - leaves.next_power_of_two()) * LEAF_TRIANGLES);
        Self { boxes, triangles, bounds, padding, hash }
    }
}

/// The box around some triangles and, unless they make a leaf, their two parts along its longest side.
fn node(triangles: &mut [Triangle], padding: f32) -> (OrientedBox, Option<[&mut [Triangle]; 2]>) {
    let (around, leaves) = (OrientedBox::around(triangles, padding), triangles.len() / LEAF_TRIANGLES);
    if leaves == 1 {
        return (around, None);
    }
    // A heap's lowest level fills up from the left.
    let full = leaves.next_power_of_two();
    let left = (full / 2).min(leaves - full / 4) * LEAF_TRIANGLES;
    let longest = Vec3::from(around.into_frame.row(around.half.max_position()));
    let along = |&[a, b, c]: &Triangle| longest.dot(a + b + c);
    triangles.select_nth_unstable_by(left, |a, b| along(a).total_cmp(&along(b)));
    (around, Some(triangles.split_at_mut(left).into()))
}

impl OrientedBox {
    /// One axis is the mean normal, and one the way across that in which the corners spread most.
    fn around(triangles: &[Triangle], padding: f32) -> Self {
        let origin = Vec3A::from(triangles[0][0]);
        let corners = || triangles.iter().flatten().map(|&corner| Vec3A::from(corner) - origin);
        let area: Vec3 = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a)).sum();
        let normal = Vec3A::from(area.as_dvec3().normalize_or(DVec3::Y).as_vec3());
        let (x, y) = normal.any_orthonormal_pair();

        // Squared as a complex number, a direction and its opposite are the same. The root of the sum is the principal axis.
        let flat = corners().map(|corner| Vec2::new(x.dot(corner), y.dot(corner)));
        let (sum, squares) =
            flat.fold((Vec2::ZERO, Vec2::ZERO), |(sum, squares), it| (sum + it, squares + it.rotate(it)));
        let doubled = (squares - sum.rotate(sum) / (3 * triangles.len()) as f32).normalize_or(Vec2::X);
        let principal = (doubled + Vec2::X).normalize_or(Vec2::Y);
        let along = x * principal.x + y * principal.y;

        let frame = Mat3A::from_cols(normal, along, normal.cross(along));
        let into_frame = frame.transpose();
        let widen = |[low, high]: [Vec3A; 2], corner: Vec3A| [low.min(corner), high.max(corner)];
        let [low, high] = corners().map(|corner| into_frame * corner).fold([Vec3A::ZERO; 2], widen);
        Self { centre: origin + frame * low.midpoint(high), into_frame, half: (high - low) / 2.0 + padding }
    }
}
