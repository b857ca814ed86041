//! Measures from points of the surface to the mesh, which finds what a simplification has lost.

use glam::Vec3;
use rayon::prelude::*;

use super::tree::{Nearest, Tree};
use crate::mesh::editor::Editor;
use crate::mesh::geometry::shadow;
use crate::mesh::surface::Vertex;

const WITNESSES_PER_TASK: usize = 8192;
/// A longer walk costs more than a search.
const MOST_STEPS: usize = 12;

pub(super) struct Witnesses<'a> {
    points: &'a [Vertex],
    /// A triangle near each point. It is looked for again only if that triangle goes.
    near: Vec<Nearest>,
    /// Each holds the triangles that were made since the one before.
    trees: Vec<Tree>,
    triangles_seen: u32,
}

pub(super) struct Miss<'a> {
    pub witness: &'a Vertex,
    /// The nearest.
    pub triangle: u32,
    number: usize,
}

impl<'a> Witnesses<'a> {
    pub fn new(points: &'a [Vertex]) -> Self {
        Self { points, near: vec![Nearest::NONE; points.len()], trees: Vec::new(), triangles_seen: 0 }
    }

    /// For each triangle that is nearest to a witness beyond the limit, the furthest such witness.
    /// Distances up to `harmless` are not worth finding exactly.
    pub fn misses(&mut self, editor: &Editor, harmless: f32, limit: f32) -> Vec<Miss<'a>> {
        self.trees.push(Tree::new(editor, self.triangles_seen));
        self.triangles_seen = editor.surface.triangles.len() as u32;
        let (enough, too_far) = (harmless * harmless, limit * limit);

        let tasks = self.points.par_chunks(WITNESSES_PER_TASK).zip(self.near.par_chunks_mut(WITNESSES_PER_TASK));
        tasks.for_each(|(points, near)| {
            // Neighbours in the list are mostly neighbours in space.
            let mut last = Nearest::NONE.triangle;
            for (point, near) in points.iter().map(|point| point.position).zip(near) {
                if near.distance_squared < 0.0
                    || (near.distance_squared <= too_far && editor.triangle(near.triangle).is_some())
                {
                    continue;
                }
                *near = walk(editor, last, point, enough).unwrap_or_else(|| {
                    let mut nearest = Nearest::NONE;
                    self.trees.iter().for_each(|tree| tree.search(editor, point, enough, &mut nearest));
                    nearest
                });
                last = near.triangle;
            }
        });

        let mut misses: Vec<(usize, &Nearest)> =
            self.near.iter().enumerate().filter(|(_, near)| near.distance_squared > too_far).collect();
        misses.sort_by_key(|(_, near)| (near.triangle, !near.distance_squared.to_bits()));
        misses.dedup_by_key(|(_, near)| near.triangle);
        misses.sort_by_key(|(_, near)| !near.distance_squared.to_bits());
        misses
            .into_iter()
            .map(|(number, near)| Miss { witness: &self.points[number], triangle: near.triangle, number })
            .collect()
    }

    /// Leaves a witness out from now on.
    pub fn dismiss(&mut self, miss: &Miss<'_>) {
        self.near[miss.number].distance_squared = -1.0;
    }

    pub fn into_remaining(self) -> Vec<Vertex> {
        self.points
            .iter()
            .zip(self.near)
            .filter(|(_, near)| near.distance_squared >= 0.0)
            .map(|(&point, _)| point)
            .collect()
    }

    pub fn error(&self) -> f32 {
        self.near.iter().map(|near| near.distance_squared).fold(0.0, f32::max).sqrt()
    }

    pub fn further_than(&self, distance: f32) -> impl Iterator<Item = Vec3> {
        let far =
            self.points.iter().zip(&self.near).filter(move |(_, near)| near.distance_squared > distance * distance);
        far.map(|(point, _)| point.position)
    }
}

/// Steps from triangle to triangle toward the point, until one is within a squared distance of `enough`.
fn walk(editor: &Editor, mut index: u32, point: Vec3, enough: f32) -> Option<Nearest> {
    for _ in 0..MOST_STEPS {
        let triangle = editor.triangle(index)?;
        let [a, b, c] = editor.surface.corners(triangle);
        let weights = shadow(point, [a, b, c]);
        let within = weights.max(Vec3::ZERO);
        let distance_squared =
            (point - a).distance_squared(((b - a) * within.y + (c - a) * within.z) / within.element_sum());
        if distance_squared <= enough {
            return Some(Nearest { triangle: index, distance_squared });
        }
        let furthest = Some(weights.min_position()).filter(|&corner| weights[corner] < 0.0)?;
        index = editor.left_of(triangle[(furthest + 2) % 3], triangle[(furthest + 1) % 3])?.triangle;
    }
    None
}
