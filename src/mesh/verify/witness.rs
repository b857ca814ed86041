//! Measures from points of the surface to the mesh, which finds what a simplification has lost.
//!
//! Every vertex that ever lay on the surface is a witness, of its position and of its look.

use glam::Vec3A;
use rayon::prelude::*;

use super::tree::{Nearest, Tree};
use crate::backend::{Ball, Root};
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::editor::Editor;
use crate::mesh::facets::Facets;
use crate::mesh::patch::{Limits, Patch};
use crate::mesh::tile::Sides;
use crate::mesh::vertex::Vertex;
use crate::parallel::{self, PART};

/// In voxels, the thinnest gap or wall that is promised.
const THINNEST: f32 = 0.25;
/// The depth of the field at that distance from a witness, as a share of it. Under this, the witness is on a thread, or on
/// a wedge of less than 35°. A box's corner has twice as much.
const POINTED: f32 = 0.3;
/// A face may smear a material if that changes by this many limits, and it is this many reaches long: at level 0, and at the
/// others. With less, most of a rocky level's faces would be looked under. With more, a pebble would stain flat ground.
const STEP: f32 = 3.0;
const LONG: [f32; 2] = [1.0, 0.25];
/// A longer walk costs more than a search.
const MOST_STEPS: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Miss {
    pub witness: u32,
    pub nearest: Nearest,
    number: usize,
}

pub(in crate::mesh) struct Witnesses {
    /// Each with a face near it, which is looked for again only if that face goes.
    pub(super) all: Vec<(u32, Nearest)>,
    /// The vertices from here on have been added since, and are yet to be listed.
    known: u32,
    pub(super) misses: Vec<Miss>,
    /// So many of those are from before the last update.
    standing: usize,
    /// So many trees were there at the last update.
    searched: usize,
}

impl Witnesses {
    /// These vertices, and all that are added later.
    pub fn new(editor: &Editor, vertices: &[u32]) -> Self {
        Self {
            all: vertices.iter().map(|&it| (it, Nearest::NONE)).collect(),
            known: editor.vertices.len() as u32,
            misses: Vec::new(),
            standing: 0,
            searched: 0,
        }
    }

    /// Distances up to `harmless` are not worth finding exactly.
    pub(super) fn update(&mut self, editor: &Editor, facets: &Facets, trees: &[Tree], limits: &Limits, harmless: f32) {
        let known = std::mem::replace(&mut self.known, editor.vertices.len() as u32);
        self.all.extend((known..self.known).map(|vertex| (vertex, Nearest::NONE)));
        let fresh = &trees[std::mem::replace(&mut self.searched, trees.len())..];
        // A miss stands until its face goes, or a fresh one is nearer.
        self.misses.retain(|&Miss { witness, nearest, number }| {
            let mut near = nearest;
            fresh.iter().for_each(|tree| tree.search(editor, facets.point(witness).position, 0, &mut near));
            let stands = editor.is_alive(nearest.face) && near.face == nearest.face && !editor.vertex(witness).is_loose;
            self.all[number].1 = if stands { nearest } else { Nearest::NONE };
            stands
        });
        self.standing = self.misses.len();
        let search = Search { editor, facets, trees, limits, harmless };
        let parts = self.all.par_chunks_mut(PART).enumerate();
        self.misses.extend(parallel::joined(parts.map(|(part, all)| search.misses(all, part * PART)).collect()));
    }

    /// Forgets the witnesses that were newly missed and that bound a gap or a wall which need not be meshed.
    pub(super) fn dismiss_hairlines(
        &mut self,
        context: &Context<'_>,
        editor: &mut Editor,
        limits: &Limits,
    ) -> Result<()> {
        let is_doubted =
            |miss: &&Miss| editor.vertex(miss.witness).is_crowded || miss.nearest.distance > limits.distance;
        let doubted = Vec::from_iter(self.misses[self.standing..].iter().filter(is_doubted).copied());
        let ([low, high], reach) = (context.tile.lattice.walls, THINNEST * context.voxel());
        let beside = |&Vertex { position, normal, .. }: &Vertex| {
            [reach, -reach].map(|it| Ball { centre: (position + normal * it).max(low).min(high), radius: 0.0 })
        };
        let values =
            context.ask(&Vec::from_iter(doubted.iter().flat_map(|miss| beside(editor.vertex(miss.witness)))))?;
        for (miss, [above, below]) in doubted.iter().zip(values.as_chunks().0) {
            if above.least.min(-below.least) < POINTED * reach {
                (editor.vertices[miss.witness as usize].is_loose, self.all[miss.number].1) = (true, Nearest::NONE);
            }
        }
        self.misses.retain(|miss| !editor.vertex(miss.witness).is_loose);
        Ok(())
    }

    pub fn error(&self) -> f32 {
        self.all.iter().map(|(_, near)| near.distance).filter(|distance| distance.is_finite()).fold(0.0, f32::max)
    }
}

/// Finds the face that is nearest to a witness, or one that is near enough and looks right.
struct Search<'a> {
    editor: &'a Editor,
    facets: &'a Facets,
    trees: &'a [Tree],
    limits: &'a Limits,
    harmless: f32,
}

impl Search<'_> {
    /// Gives a face to those that have none. `first` is the number of the first witness.
    fn misses(&self, witnesses: &mut [(u32, Nearest)], first: usize) -> Vec<Miss> {
        let &Self { editor, facets, trees, limits, harmless } = self;
        let (mut last, mut misses) = (None::<(u32, Patch)>, Vec::new());
        let with_patch = |face: u32| (face, Patch::new(facets, editor.triangle(face)));
        for (number, (witness, near)) in (first..).zip(witnesses) {
            if editor.is_alive(near.face) {
                continue;
            } else if let Some(own) = editor.face_at(*witness) {
                *near = Nearest { face: own, distance: 0.0 };
                continue;
            } else if editor.vertex(*witness).is_loose {
                *near = Nearest::NONE;
                continue;
            }
            let point = facets.point(*witness);
            let looks_right = |patch: &Patch, weights| patch.mismatch(facets, limits, point, weights) <= 1.0;
            let will_do = |&(face, ref patch): &(u32, Patch), near: &mut Nearest| {
                let weights = patch.weights(point.position);
                *near = Nearest { face, distance: patch.distance(point.position, weights) };
                near.distance <= harmless && looks_right(patch, weights)
            };
            // Witnesses that follow each other mostly lie over the same face.
            let is_over = |(_, patch): &(u32, Patch)| patch.weights(point.position).cmpge(Vec3A::ZERO).all();
            if last.as_ref().is_some_and(|last| is_over(last) && will_do(last, near)) {
                continue;
            }
            *near = Nearest::NONE;
            let start = match (&last, editor.heir(*witness)) {
                (Some((face, patch)), heir) if heir.is_none_or(|heir| patch.triangle.contains(&heir)) => Some(*face),
                (_, heir) => heir.and_then(|heir| editor.face_at(heir)),
            };
            let end = start.and_then(|start| walk(editor, facets, start, point.position));
            if end.is_some_and(|end| will_do(last.insert(with_patch(end)), near)) {
                continue;
            }
            trees.iter().for_each(|tree| tree.search(editor, point.position, 0, near));
            if editor.is_alive(near.face) {
                let (_, patch) = last.insert(with_patch(near.face));
                if near.distance > limits.distance || !looks_right(patch, patch.weights(point.position)) {
                    misses.push(Miss { witness: *witness, nearest: *near, number });
                }
            }
        }
        misses
    }
}

/// Adds witnesses under each of these faces whose corners differ in material and are far apart. Flat ground has so few that
/// a road's colour could run out between them.
pub(super) fn summon(
    context: &Context<'_>,
    editor: &mut Editor,
    facets: &mut Facets,
    limits: &Limits,
    faces: &[u32],
) -> Result<()> {
    let (mut jobs, mut crowded, tile) = (Vec::new(), Vec::new(), &context.tile);
    let smearing = parallel::filter_map(faces, |&face| {
        let patch @ Patch { looks: [a, b, c], .. } = Patch::new(facets, editor.triangle(face));
        let change = a.coat.max(b.coat).max(c.coat) - a.coat.min(b.coat).min(c.coat);
        let is_long = || patch.longest_edge() > LONG[usize::from(limits.turn.is_infinite())] * limits.reach;
        (change.truncate().max_element() > STEP * limits.coat && is_long()).then_some(patch)
    });
    for Patch { corners, normal, triangle, .. } in smearing {
        let middle = corners.iter().sum::<Vec3A>() / 3.0;
        jobs.extend(corners.map(|corner| {
            let [start, inside, outside] = [0.0, -1.0, 1.0].map(|side| {
                tile.settle((corner.midpoint(middle) + normal * (side * limits.distance)).into(), Sides::NONE)
            });
            Root { start, inside, outside, step: tile.lattice.gradient_step() }
        }));
        crowded.extend([editor.is_crowded(triangle); 3]);
    }
    for ((job, hit), is_crowded) in jobs.iter().zip(context.ask(&jobs)?).zip(crowded) {
        let vertex = Vertex { is_crowded, ..Vertex::new(hit.position, Sides::NONE, job, &hit) };
        if !vertex.is_loose && !vertex.is_on_crease {
            editor.push(vertex);
        }
    }
    facets.dress(context, editor)
}

/// Steps from face to face until the point is over one.
#[inline]
fn walk(editor: &Editor, facets: &Facets, mut face: u32, point: Vec3A) -> Option<u32> {
    let mut before = u32::MAX;
    for _ in 0..MOST_STEPS {
        let [a, b, c] = editor.triangle(face);
        let [a, b, c] =
            [facets.point(a).position - point, facets.point(b).position - point, facets.point(c).position - point];
        let normal = (b - a).cross(c - a);
        let weights = Vec3A::new(normal.dot(b.cross(c)), normal.dot(c.cross(a)), normal.dot(a.cross(b)));
        let furthest = weights.min_position();
        // Over a ridge or a border, the point is over no face.
        match editor.beyond(face, (furthest + 1) % 3).filter(|&next| weights[furthest] < 0.0 && next != before) {
            Some(next) => (before, face) = (face, next),
            None => return Some(face),
        }
    }
    None
}
