//! How far a peer's meshes stray from the surface.
//!
//! Newton's method gives each sampled point a cheap upper bound on its distance. It can land far from the nearest
//! surface, so the worst points are then searched in all directions, until no bound left could raise the result.

use std::f32::consts::PI;
use std::iter::successors;

use glam::Vec3;
use rayon::prelude::*;

use crate::field::Field;
use crate::mesh::Mesh;
use crate::report::Level;
use crate::scene::Scene;

pub const SAMPLES_PER_LEVEL: usize = 100_000;
const REACH_IN_VOXELS: f32 = 64.0;
const NEWTON_STEPS: usize = 16;
const DIRECTIONS: usize = 256;

pub fn measure(scene: &Scene, meshes: &[Mesh], samples: usize) -> Vec<Level> {
    let level_count = meshes.iter().map(|mesh| mesh.level + 1).max().unwrap_or(0);
    let measure_level = |level| {
        let triangles: Vec<_> = meshes.iter().filter(|mesh| mesh.level == level).flat_map(Mesh::triangles).collect();
        Level {
            triangles: triangles.len() as u64,
            tolerance: scene.bake.tolerance_of(level as usize),
            error: largest_distance(scene, scatter(&triangles, samples)),
            unresolved: None,
        }
    };
    (0..level_count).into_par_iter().map(measure_level).collect()
}

/// Picks by area and by triangle in turn: large triangles stray furthest, but small ones sit in the creases.
fn scatter(triangles: &[[Vec3; 3]], count: usize) -> Vec<Vec3> {
    let add_area = |total: &mut f64, &[a, b, c]: &[Vec3; 3]| {
        *total += f64::from((b - a).cross(c - a).length() / 2.0);
        Some(*total)
    };
    let running_area: Vec<f64> = triangles.iter().scan(0.0, add_area).collect();
    let Some(total_area) = running_area.last() else { return Vec::new() };

    let mut rng = fastrand::Rng::with_seed(0);
    let point = |sample: usize| {
        let [a, b, c] = if sample.is_multiple_of(2) {
            let chosen = rng.f64() * total_area;
            triangles[running_area.partition_point(|&area| area < chosen)]
        } else {
            triangles[rng.usize(..triangles.len())]
        };
        a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt())
    };
    (0..count).map(point).collect()
}

fn largest_distance(scene: &Scene, points: Vec<Vec3>) -> f32 {
    let mut bounded: Vec<_> = points.into_par_iter().map(|point| (Probe::new(scene, point).project(), point)).collect();
    bounded.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut largest = 0.0;
    for (bound, point) in bounded {
        if bound <= largest {
            break;
        }
        largest = Probe::new(scene, point).search(bound).max(largest);
    }
    largest
}

/// A point, and the field within reach of it.
struct Probe {
    point: Vec3,
    field: Field,
    voxel: f32,
}

impl Probe {
    fn new(scene: &Scene, point: Vec3) -> Self {
        let voxel = scene.bake.voxel;
        Self { point, field: scene.field.within(point, REACH_IN_VOXELS * voxel), voxel }
    }

    /// The distance to some point of the surface, or the whole reach if none is found.
    fn project(&self) -> f32 {
        let reach = REACH_IN_VOXELS * self.voxel;
        let mut at = self.point;
        for _ in 0..NEWTON_STEPS {
            let value = self.field.distance(at);
            if value.abs() < self.voxel / 1024.0 {
                return at.distance(self.point).min(reach);
            }
            let step = self.voxel / 16.0;
            let gradient = Vec3::from(Vec3::AXES.map(|axis| self.field.distance(at + axis * step) - value)) / step;
            at -= gradient * (value / gradient.length_squared());
        }
        reach
    }

    /// The radius, to 2%, of the smallest ball in which the field changes sign, or `bound` if that is less.
    fn search(&self, bound: f32) -> f32 {
        let is_inside = |point| self.field.distance(point) < 0.0;
        let starts_inside = is_inside(self.point);
        let directions: Vec<_> = (0..DIRECTIONS).map(spiral_direction).collect();
        successors(Some(self.voxel / 64.0), |radius| Some(radius * 1.02))
            .take_while(|&radius| radius < bound)
            .find(|&radius| directions.iter().any(|&towards| is_inside(self.point + towards * radius) != starts_inside))
            .unwrap_or(bound)
    }
}

/// A Fibonacci spiral spreads directions evenly.
fn spiral_direction(index: usize) -> Vec3 {
    let y = 1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32;
    let (sin, cos) = (index as f32 * PI * (3.0 - 5f32.sqrt())).sin_cos();
    let ring = (1.0 - y * y).sqrt();
    Vec3::new(ring * cos, y, ring * sin)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Spheres;

    fn unit_ball() -> Scene {
        let mut scene = Scene::shipped("drift");
        scene.field = Field::Spheres(Spheres::new(&[[0.0, 0.0, 0.0, 1.0]], 0.25));
        scene
    }

    #[test]
    fn an_inscribed_triangle_strays_most_at_its_centre() {
        let face = Mesh { level: 0, positions: Vec3::AXES.into(), normals: vec![], indices: vec![0, 1, 2] };
        let levels = measure(&unit_ball(), &[face], 2000);
        assert_eq!((levels.len(), levels[0].triangles), (1, 1));
        assert!((levels[0].error - (1.0 - 3f32.sqrt().recip())).abs() < 1e-3, "{}", levels[0].error);
    }

    #[test]
    fn the_search_tightens_a_loose_bound() {
        let distance = Probe::new(&unit_ball(), Vec3::X * 1.25).search(2.0);
        assert!((0.25..0.26).contains(&distance), "{distance}");
    }
}
