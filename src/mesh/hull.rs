//! A prop's convex hull, for a body that moves.
//!
//! Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex Hulls" (1996), but the farthest point of all is added
//! next, so that it can stop at any size.

use glam::Vec3;

use super::Mesh;
use super::bounds;
use super::crossing::side;
use super::geometry::{area_vector, face_normal, least_height, triangle_distance_squared};
use super::vertex::edges;

/// That makes at most 124 triangles. Unity refuses over 255, and PhysX' GPU path over 64 vertices.
const MOST_VERTICES: usize = 64;

type Face = [u32; 3];

impl Mesh {
    /// Of the material that has the most area. `None` if the mesh is flat. Its error is how far the surface may stick out.
    pub(crate) fn hull(&self, tolerance: f32, lowest: f32) -> Option<Self> {
        let mut faces = self.tetrahedron(lowest)?;
        let mut outside = Vec::from_iter(0..self.positions.len() as u32);
        while faces.len() < 2 * MOST_VERTICES - 4 {
            let planes =
                Vec::from_iter(faces.iter().map(|&face| (self.corners(face)[0], face_normal(self.corners(face)))));
            let height = |at: u32| planes.iter().map(|&(on, up)| up.dot(self.at(at) - on)).fold(0.0, f32::max);
            outside.retain(|&at| height(at) > tolerance);
            let Some(apex) = self.farthest(outside.iter().copied(), height) else { break };
            outside.retain(|&at| self.at(at) != self.at(apex));

            let (seen, hidden): (Vec<Face>, Vec<Face>) = faces.iter().partition(|&&face| self.is_over(face, apex));
            let borders = Vec::from_iter(seen.into_iter().flat_map(edges));
            let horizon = borders.iter().filter(|&&[a, b]| !borders.contains(&[b, a]));
            let cone = Vec::from_iter(horizon.map(|&[a, b]| [a, b, apex]));
            if cone.iter().all(|&face| least_height(self.corners(face)) > lowest.into()) {
                faces = [hidden, cone].concat();
            }
        }
        let hull = self.with_only(faces.concat());
        let error = self.error + self.greatest_distance_outside(&faces);
        Some(Self { weights: self.main_material().repeat(hull.positions.len()), error, unresolved: Vec::new(), ..hull })
    }

    fn tetrahedron(&self, lowest: f32) -> Option<Vec<Face>> {
        let all = || 0..self.positions.len() as u32;
        let a = self.farthest(all(), |_| 0.0)?;
        let b = self.farthest(all(), |at| self.at(at).distance(self.at(a)))?;
        let c = self.farthest(all(), |at| area_vector(self.corners([a, b, at])).length() as f32)?;
        let height = |at: u32| face_normal(self.corners([a, b, c])).dot(self.at(at) - self.at(a)).abs();
        let d = self.farthest(all(), height).filter(|&d| height(d) > 4.0 * lowest)?;
        let (b, c) = if self.is_over([a, b, c], d) { (c, b) } else { (b, c) };
        Some(vec![[a, b, c], [b, a, d], [c, b, d], [a, c, d]])
    }

    /// Among the points of a box's face, which are equally far but for rounding, it takes a corner.
    fn farthest(&self, points: impl Iterator<Item = u32>, distance: impl Fn(u32) -> f32) -> Option<u32> {
        let [low, high] = bounds(&self.positions);
        let scored = points.map(|at| (distance(at) + 1e-3 * self.at(at).distance(low.midpoint(high)), at));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
    }

    fn greatest_distance_outside(&self, faces: &[Face]) -> f32 {
        let outside = (0..self.positions.len() as u32).filter(|&at| faces.iter().any(|&face| self.is_over(face, at)));
        let squared = |at| faces.iter().map(move |&face| triangle_distance_squared(self.at(at), self.corners(face)));
        outside.map(|at| squared(at).fold(f32::MAX, f32::min)).fold(0.0, f32::max).sqrt()
    }

    /// As one vertex's weights.
    fn main_material(&self) -> Vec<f32> {
        let area = |part: &Self| -> f64 {
            part.indices.as_chunks().0.iter().map(|&face| area_vector(part.corners(face)).length()).sum()
        };
        let main = self.by_material().into_iter().max_by(|a, b| area(&a.1).total_cmp(&area(&b.1))).map(|it| it.0);
        (0..self.weights.len() / self.positions.len()).map(|material| f32::from(Some(material) == main)).collect()
    }

    fn is_over(&self, face: Face, vertex: u32) -> bool {
        side(self.corners(face), self.at(vertex)) < 0.0
    }

    fn corners(&self, face: Face) -> [Vec3; 3] {
        face.map(|vertex| self.at(vertex))
    }

    fn at(&self, vertex: u32) -> Vec3 {
        self.positions[vertex as usize].into()
    }
}
