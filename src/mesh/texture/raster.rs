//! Finds the point of the mesh that each texel stands for.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

/// In texels. Bilinear filtering reads this far from a chart.
const MARGIN: f32 = 1.5;

/// A texel on a triangle, or near one.
#[derive(Clone, Copy)]
pub(super) struct Texel {
    /// Row by row, from the top.
    pub index: u32,
    pub triangle: u32,
    /// Of the triangle's corners.
    pub weights: Vec3,
}

pub(super) fn texels(uvs: &[[f32; 2]], indices: &[u32], size: u32) -> Vec<Texel> {
    let triangles = indices.as_chunks::<3>().0;
    let corners = |triangle: u32| triangles[triangle as usize].map(|at| Vec2::from(uvs[at as usize]) * size as f32);
    let centre = |index: u32| Vec2::new((index % size) as f32, (index / size) as f32) + 0.5;

    let mut owners = vec![(MARGIN * MARGIN, None); (size * size) as usize];
    for triangle in 0..triangles.len() as u32 {
        let [a, b, c] = corners(triangle);
        let [low, high] = [a.min(b).min(c) - MARGIN, a.max(b).max(c) + MARGIN].map(|corner| corner.as_uvec2());
        let high = high.min(glam::UVec2::splat(size - 1));
        for index in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| y * size + x)) {
            let owner = &mut owners[index as usize];
            if owner.0 > 0.0 {
                let (distance_squared, _) = nearest([a, b, c], centre(index));
                if distance_squared < owner.0 {
                    *owner = (distance_squared, Some(triangle));
                }
            }
        }
    }
    let texel = |index, triangle| Texel { index, triangle, weights: nearest(corners(triangle), centre(index)).1 };
    (0..).zip(owners).filter_map(|(index, (_, triangle))| Some(texel(index, triangle?))).collect()
}

/// The squared distance to the triangle, and the weights of its nearest point.
fn nearest(corners: [Vec2; 3], point: Vec2) -> (f32, Vec3) {
    let [a, b, c] = corners.map(|corner| corner - point);
    let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let weights = areas / areas.element_sum();
    if weights.is_finite() && weights.min_element() >= 0.0 {
        return (0.0, weights);
    }
    let on_edge = |(from, to): (usize, usize)| {
        let (start, span) = (corners[from] - point, corners[to] - corners[from]);
        let share = (-start.dot(span) / span.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        ((start + span * share).length_squared(), Vec3::AXES[from].lerp(Vec3::AXES[to], share))
    };
    let [first, second, third] = [(0, 1), (1, 2), (2, 0)].map(on_edge);
    [second, third].into_iter().fold(first, |best, next| if next.0 < best.0 { next } else { best })
}

/// For every texel of the page, the number of the nearest listed one. So no mipmap mixes in an empty gutter.
pub(super) fn nearest_listed(texels: &[Texel], size: u32) -> Vec<u32> {
    let mut numbers = vec![u32::MAX; (size * size) as usize];
    (0..).zip(texels).for_each(|(number, texel)| numbers[texel.index as usize] = number);
    let mut front: VecDeque<u32> = texels.iter().map(|texel| texel.index).collect();
    while let Some(index) = front.pop_front() {
        let (x, y) = (index % size, index / size);
        for (x, y) in [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)] {
            if x < size && y < size && numbers[(y * size + x) as usize] == u32::MAX {
                numbers[(y * size + x) as usize] = numbers[index as usize];
                front.push_back(y * size + x);
            }
        }
    }
    numbers
}
