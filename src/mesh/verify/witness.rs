//! Measures from points of the surface to the mesh, which finds what a simplification has lost.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::tree::{Nearest, Tree};
use crate::mesh::editor::Editor;
use crate::mesh::fit::Witness;
use crate::mesh::surface::Vertex;

const WITNESSES_PER_TASK: usize = 8192;
/// A longer walk costs more than a search.
const MOST_STEPS: usize = 12;

pub(super) struct Witnesses<'a> {
    points: &'a mut [Witness],
    /// A triangle near each point. It is looked for again only if that triangle goes.
    near: Vec<Nearest>,
    /// Each holds the triangles that were made since the one before.
    trees: Vec<Tree>,
    triangles_seen: u32,
}

pub(super) struct Miss {
    pub witness: Vertex,
    /// The nearest.
    pub triangle: u32,
    number: usize,
}

impl<'a> Witnesses<'a> {
    pub fn new(points: &'a mut [Witness]) -> Self {
        Self { near: vec![Nearest::NONE; points.len()], points, trees: Vec::new(), triangles_seen: 0 }
    }

    /// For each triangle that is nearest to a witness beyond the limit, the furthest such witness.
    /// Distances up to `harmless` are not worth finding exactly.
    pub fn misses(&mut self, editor: &Editor, harmless: f32, limit: f32) -> Vec<Miss> {
        self.trees.push(Tree::new(editor, self.triangles_seen));
        self.triangles_seen = editor.surface.triangles.len() as u32;
        let (enough, too_far) = (harmless * harmless, limit * limit);

        let tasks = self.points.par_chunks(WITNESSES_PER_TASK).zip(self.near.par_chunks_mut(WITNESSES_PER_TASK));
        tasks.for_each(|(points, near)| {
            for (number, witness) in points.iter().enumerate() {
                let Nearest { triangle, distance_squared } = near[number];
                if witness.is_dismissed || (distance_squared <= too_far && editor.triangle(triangle).is_some()) {
                    continue;
                }
                // Without a guide, the one before may well be near.
                let guide = number.checked_sub(witness.guide.max(1) as usize).map(|guide| near[guide].triangle);
                let point = witness.vertex.position;
                near[number] = guide.and_then(|start| walk(editor, start, point.into(), enough)).unwrap_or_else(|| {
                    let mut nearest = Nearest::NONE;
                    self.trees.iter().for_each(|tree| tree.search(editor, point, enough, &mut nearest));
                    nearest
                });
            }
        });

        let mut misses: Vec<(usize, &Nearest)> =
            self.counted().filter(|(_, near)| near.distance_squared > too_far).collect();
        misses.sort_by_key(|(_, near)| (near.triangle, !near.distance_squared.to_bits()));
        misses.dedup_by_key(|(_, near)| near.triangle);
        misses.sort_by_key(|(_, near)| !near.distance_squared.to_bits());
        misses
            .into_iter()
            .map(|(number, near)| Miss { witness: self.points[number].vertex, triangle: near.triangle, number })
            .collect()
    }

    /// Leaves a witness out from now on.
    pub fn dismiss(&mut self, miss: &Miss) {
        self.points[miss.number].is_dismissed = true;
    }

    pub fn error(&self) -> f32 {
        self.counted().map(|(_, near)| near.distance_squared).fold(0.0, f32::max).sqrt()
    }

    pub fn further_than(&self, distance: f32) -> impl Iterator<Item = Vec3> {
        let far = self.counted().filter(move |(_, near)| near.distance_squared > distance * distance);
        far.map(|(number, _)| self.points[number].vertex.position)
    }

    fn counted(&self) -> impl Iterator<Item = (usize, &Nearest)> {
        self.near.iter().enumerate().filter(|&(number, _)| !self.points[number].is_dismissed)
    }
}

/// Steps from triangle to triangle toward the point, until one is within a squared distance of `enough`.
fn walk(editor: &Editor, mut index: u32, point: Vec3A, enough: f32) -> Option<Nearest> {
    for _ in 0..MOST_STEPS {
        let triangle = editor.triangle(index)?;
        let [a, b, c] = editor.surface.corners(triangle);
        let (a, b, c) = (Vec3A::from(a) - point, Vec3A::from(b) - point, Vec3A::from(c) - point);
        // The corners' weights in the point's shadow on the triangle's plane.
        let normal = (b - a).cross(c - a);
        let weights = Vec3A::new(normal.dot(b.cross(c)), normal.dot(c.cross(a)), normal.dot(a.cross(b)));
        let within = weights.max(Vec3A::ZERO);
        let distance_squared = ((a * within.x + b * within.y + c * within.z) / within.element_sum()).length_squared();
        if distance_squared <= enough {
            return Some(Nearest { triangle: index, distance_squared });
        }
        let furthest = Some(weights.min_position()).filter(|&corner| weights[corner] < 0.0)?;
        index = editor.left_of(triangle[(furthest + 2) % 3], triangle[(furthest + 1) % 3])?.triangle;
    }
    None
}
