//! An ordered fold of blended spheres.

use glam::Vec3;

use super::smooth_min;

/// A sphere further than one blend width still acts through those between. Past two, it hardly does.
const REACH_IN_BLENDS: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

pub struct Spheres {
    pub list: Vec<Sphere>,
    pub blend: f32,
}

impl Spheres {
    pub fn new(rows: &[[f32; 4]], blend: f32) -> Self {
        Self {
            list: rows.iter().map(|&[x, y, z, radius]| Sphere { centre: Vec3::new(x, y, z), radius }).collect(),
            blend,
        }
    }

    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        self.list.iter().fold(f32::INFINITY, |so_far, sphere| {
            smooth_min(so_far, point.distance(sphere.centre) - sphere.radius, self.blend)
        })
    }

    /// The spheres that shape the surface inside a box, in their order.
    pub fn near(&self, centre: Vec3, half_side: f32) -> Self {
        let reaches_box = |sphere: &Sphere| {
            let gap = ((sphere.centre - centre).abs() - half_side).max(Vec3::ZERO);
            gap.length_squared() < (sphere.radius + REACH_IN_BLENDS * self.blend).powi(2)
        };
        Self { list: self.list.iter().copied().filter(reaches_box).collect(), blend: self.blend }
    }
}
