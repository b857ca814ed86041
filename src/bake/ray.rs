//! Rays against the field.

use glam::Vec3;

use super::field::{Field, is_sound};
use crate::backend::Trace;
use crate::error::{Place, Result};

/// A half-line, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
    reach: f32,
}

/// Where a ray enters the solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// From the ray's origin, in metres.
    pub distance: f32,
    /// On the surface.
    pub position: [f32; 3],
    /// The field's unit gradient there.
    pub normal: [f32; 3],
}

impl Ray {
    /// A ray with no end. The direction may have any length but zero.
    #[must_use]
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        let direction = Vec3::from(direction).as_dvec3().normalize_or_zero().as_vec3();
        Self { origin: origin.into(), direction, reach: f32::INFINITY }
    }

    /// Ends the ray after this many metres.
    #[must_use]
    pub fn reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// The part within a box, from where it starts, so that a far origin costs no precision.
    /// Also returns how far along the ray that is.
    fn clipped(self, [low, high]: [Vec3; 2]) -> Option<(f32, Trace)> {
        let (origin, direction) = (self.origin.as_dvec3(), self.direction.as_dvec3());
        let (mut start, mut end) = (0.0, f64::from(self.reach));
        for axis in 0..3 {
            let [a, b] = [low, high].map(|wall| (f64::from(wall[axis]) - origin[axis]) / direction[axis]);
            if direction[axis] != 0.0 {
                (start, end) = (a.min(b).max(start), a.max(b).min(end));
            } else if !(low[axis]..=high[axis]).contains(&self.origin[axis]) {
                return None;
            }
        }
        let origin = (origin + direction * start).as_vec3();
        let trace = Trace { origin, direction: self.direction, start: 0.0, end: (end - start) as f32 };
        (start <= end).then_some((start as f32, trace))
    }
}

impl Field {
    /// Where each ray first passes from air into solid, within the bounds. A ray may miss what is
    /// thinner than half a voxel.
    pub fn cast_rays(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
        let is_bad = |ray: &Ray| !is_sound(ray.origin) || ray.direction == Vec3::ZERO || ray.reach.is_nan();
        if let Some(index) = rays.iter().position(is_bad) {
            return Err(
                Place::default().invalid(format!("ray {index} has no direction, or a number that is not finite"))
            );
        }
        let clipped =
            rays.iter().enumerate().filter_map(|(index, ray)| Some((index, ray.clipped(self.program.lattice.walls)?)));
        let (skipped, traces): (Vec<_>, Vec<_>) =
            clipped.map(|(index, (skipped, trace))| ((index, skipped), trace)).unzip();
        let depths = self.in_batches(&traces, |traces| self.evaluator.march(traces))?;
        let found = skipped.into_iter().zip(traces).zip(depths).filter_map(|(((index, skipped), trace), depth)| {
            depth.map(|depth| (index, skipped + depth, trace.origin + trace.direction * depth))
        });
        let found = Vec::from_iter(found);

        let positions: Vec<[f32; 3]> = found.iter().map(|&(_, _, position)| position.into()).collect();
        let mut hits = vec![None; rays.len()];
        for ((index, distance, position), normal) in found.into_iter().zip(self.normals(&positions)?) {
            hits[index] = Some(Hit { distance, position: position.into(), normal });
        }
        Ok(hits)
    }

    /// For each `[x, z]`, the y of the highest ground that has air above it, within the bounds.
    pub fn ground_heights(&self, places: &[[f32; 2]]) -> Result<Vec<Option<f32>>> {
        let top = self.program.lattice.walls[1].y;
        let rays: Vec<Ray> = places.iter().map(|&[x, z]| Ray::new([x, top, z], [0.0, -1.0, 0.0])).collect();
        Ok(self.cast_rays(&rays)?.into_iter().map(|hit| Some(hit?.position[1])).collect())
    }
}
