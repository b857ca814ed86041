//! What the surface looks like at each vertex: one facet where it is smooth, and one for each face at a crease.

use std::ops::Range;

use glam::{U8Vec3, Vec3, Vec3A, Vec4};
use smallvec::SmallVec;

use super::context::Context;
use super::editor::Editor;
use super::geometry::{centroid, face_normal};
use super::ranges::Ranges;
use crate::backend::{Coat, Hit, Paint, Root};
use crate::error::Result;

/// In voxels. It is the same in every tile and level, so that colours meet at seams.
const FOOTPRINT: f32 = 4.0;
/// In voxels, how far from a crease its faces are looked at. Nearer, the gradient's taps would reach across it. Further,
/// a curved face's normal would no longer be the vertex's.
const ASIDE: f32 = 0.2;
/// The cosine between two normals that are one facet. A crease of less than these 10° is shaded smoothly.
const SAME: f32 = 0.985;
/// The sum over a vertex's triangles of one less the cosine to their facets. It is one facet that is off by 1°, which along
/// the edge of a box already looks like a sag.
const BLURRED: f32 = 1.5e-4;
const MOST_FACETS: usize = 4;

/// Each material as a point, with at least 1 between any two along some axis. Weights mix these, so three numbers stand for
/// sixteen. For up to three materials, they differ just as much as the weights do.
#[rustfmt::skip]
const MATERIALS: [[u8; 3]; 16] = [
    [0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1],
    [2, 0, 0], [2, 1, 0], [2, 0, 1], [2, 1, 1], [0, 2, 0], [1, 2, 0], [0, 2, 1], [1, 2, 1],
];

/// What an engine interpolates.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub normal: Vec3A,
    /// The mix of materials, and the occlusion.
    pub coat: Vec4,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Facet {
    pub normal: Vec3,
    /// Roughly the angle by which the normal turns in a metre.
    pub curvature: f32,
    pub coat: Vec4,
}

impl Facet {
    #[inline]
    pub fn look(&self) -> Look {
        Look { normal: self.normal.into(), coat: self.coat }
    }
}

/// A vertex and its first facet, in one line of the processor's cache.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Point {
    pub position: Vec3A,
    pub look: Look,
    pub vertex: u32,
    first: u32,
    count: u32,
}

impl Point {
    #[inline]
    pub fn is_crease(&self) -> bool {
        self.count > 1
    }
}

#[derive(Default)]
pub(super) struct Facets {
    pub all: Vec<Facet>,
    /// One for each facet.
    pub coats: Vec<Coat>,
    /// For each facet, how far its plane lies above its vertex. That is not zero if the vertex only lies near a crease.
    pub heights: Vec<f32>,
    pub ranges: Ranges,
    points: Vec<Point>,
}

/// For each vertex, the tangent planes a little way into each of its triangles, as far from their edges as can be.
fn planes_around(context: &Context<'_>, editor: &Editor, vertices: &[u32]) -> Result<Vec<Vec<Hit>>> {
    let (mut jobs, mut counts) = (Vec::new(), Vec::new());
    for &vertex in vertices {
        let (position, fan, before) = (editor.position(vertex), editor.fan(vertex), jobs.len());
        let inward = fan.faces.iter().map(|&face| {
            let bisector: Vec3 =
                editor.corners(face).iter().map(|corner| (corner - position).normalize_or_zero()).sum();
            bisector.normalize_or_zero() * centroid(editor.corners(face)).distance(position)
        });
        // A seam may cross a face of which this tile has too little for a triangle.
        let ends = [fan.ring.first(), fan.ring.last()].into_iter().flatten().filter(|_| fan.is_open());
        let ways = inward.chain(ends.map(|&end| (editor.position(end) - position) / 2.0));
        jobs.extend(ways.map(|way| {
            Root::in_place(position + way.clamp_length_max(ASIDE * context.voxel()), context.tile.fine_step())
        }));
        counts.push(jobs.len() - before);
    }
    let mut hits = context.ask(&jobs)?.into_iter();
    Ok(counts.into_iter().map(|count| hits.by_ref().take(count).collect()).collect())
}

impl Facets {
    #[inline]
    pub fn point(&self, vertex: u32) -> &Point {
        &self.points[vertex as usize]
    }

    #[inline]
    pub fn numbers(&self, vertex: u32) -> Range<usize> {
        let Point { first, count, .. } = *self.point(vertex);
        first as usize..(first + count) as usize
    }

    #[inline]
    pub fn of(&self, vertex: u32) -> &[Facet] {
        &self.all[self.numbers(vertex)]
    }

    #[inline]
    pub fn is_crease(&self, vertex: u32) -> bool {
        self.point(vertex).is_crease()
    }

    /// Whether two of its faces make a sharper wedge than a box has.
    #[inline]
    pub fn is_knife_edge(&self, vertex: u32) -> bool {
        let own = || self.of(vertex).iter();
        self.is_crease(vertex) && own().any(|a| own().any(|b| a.normal.dot(b.normal) < -0.1))
    }

    /// The number of the vertex's facet that faces most like this.
    #[inline]
    pub fn facing(&self, vertex: u32, normal: Vec3) -> usize {
        let Range { start, end } = self.numbers(vertex);
        let rated = |number: usize| (self.all[number].normal.dot(normal), number);
        (start + 1..end).map(rated).fold(rated(start), |best, next| if next.0 > best.0 { next } else { best }).1
    }

    /// That facet's look.
    #[inline]
    pub fn look(&self, point: &Point, normal: Vec3A) -> Look {
        if point.is_crease() { self.all[self.facing(point.vertex, normal.into())].look() } else { point.look }
    }

    /// The cosine between a normal and the vertex's facet that is most like it. If none is, then the least like it, so that a
    /// flipped triangle cannot pass for the other face of a crease.
    pub fn agreement(&self, vertex: u32, normal: Vec3) -> f32 {
        let cosines = || self.of(vertex).iter().map(|it| it.normal.dot(normal));
        let best = cosines().fold(-1.0, f32::max);
        if best > 0.5 { best } else { cosines().fold(1.0, f32::min) }
    }

    /// The numbers of the two facets, one at each end of an edge, that are most alike.
    #[inline]
    pub fn along(&self, [a, b]: [u32; 2]) -> [usize; 2] {
        let Range { start, end } = self.numbers(a);
        if !self.is_crease(a) && !self.is_crease(b) {
            return [start, self.numbers(b).start];
        }
        let pair = |own: usize| [own, self.facing(b, self.all[own].normal)];
        let cosine = |[own, other]: [usize; 2]| self.all[own].normal.dot(self.all[other].normal);
        (start + 1..end).map(pair).fold(pair(start), |best, pair| if cosine(pair) > cosine(best) { pair } else { best })
    }

    /// Gives a vertex that turns out to lie on a crease a copy of its neighbour's facet too.
    pub fn lend(&mut self, vertex: u32, neighbour: u32, facet: usize) {
        let (own, first) = (self.numbers(vertex), self.all.len() as u32);
        if own.len() < MOST_FACETS && self.of(vertex).iter().all(|it| it.normal.dot(self.all[facet].normal) < SAME) {
            for number in own.chain([facet]) {
                self.all.push(self.all[number]);
                self.coats.push(self.coats[number]);
                let step = if number == facet {
                    self.point(neighbour).position - self.point(vertex).position
                } else {
                    Vec3A::ZERO
                };
                self.heights.push(self.heights[number] + self.all[number].normal.dot(step.into()));
            }
            let point = &mut self.points[vertex as usize];
            (point.first, point.count) = (first, point.count + 1);
        }
    }

    /// Finds and paints the facets of the vertices that have been added since the last call.
    pub fn dress(&mut self, context: &Context<'_>, editor: &Editor) -> Result<()> {
        let new = self.points.len() as u32..editor.vertices.len() as u32;
        let on_creases = Vec::from_iter(new.clone().filter(|&vertex| editor.vertex(vertex).is_on_crease));
        let (mut around, mut spots) =
            (planes_around(context, editor, &on_creases)?.into_iter(), Vec::with_capacity(new.len()));
        self.points.reserve(new.len());
        self.all.reserve(new.len());
        for (index, vertex) in new.clone().map(|index| (index, editor.vertex(index))) {
            let first = self.all.len();
            if vertex.is_on_crease {
                self.add_faces(context, vertex.position, &around.next().unwrap_or_default(), &mut spots);
            }
            if self.all.len() == first {
                let curvature = if vertex.is_on_crease { 0.0 } else { vertex.curvature };
                self.all.push(Facet { normal: vertex.normal, curvature, ..Facet::default() });
                self.heights.push(0.0);
                spots.push(vertex.position);
            }
            let (first, count) = (first as u32, (self.all.len() - first) as u32);
            self.points.push(Point {
                position: vertex.position.into(),
                look: Look::default(),
                vertex: index,
                first,
                count,
            });
        }
        self.paint(context, spots, new)
    }

    /// Finds the facets on creases again where they do not suit their triangles. While those were tiny, they hid some faces
    /// and blurred others. Returns the faces whose corners look different now.
    pub fn dress_again(&mut self, context: &Context<'_>, editor: &Editor) -> Result<Vec<u32>> {
        let fit = |it: &Self, vertex: u32| {
            let agreement = |face: u32| it.agreement(vertex, face_normal(editor.corners(face)));
            editor.fan(vertex).faces.into_iter().map(|face| 1.0 - agreement(face)).sum::<f32>()
        };
        let is_on_crease =
            |&vertex: &u32| editor.uses(vertex) && (self.is_crease(vertex) || editor.vertex(vertex).is_on_crease);
        let mut doubted = Vec::from_iter((0..self.points.len() as u32).filter(is_on_crease));
        doubted.retain(|&vertex| fit(self, vertex) > BLURRED);
        let (mut around, mut spots) = (planes_around(context, editor, &doubted)?.into_iter(), Vec::new());
        doubted.retain(|&vertex| {
            let (before, old, first) = (fit(self, vertex), *self.point(vertex), self.all.len());
            self.add_faces(context, editor.position(vertex), &around.next().unwrap_or_default(), &mut spots);
            self.points[vertex as usize] = Point { first: first as u32, count: (self.all.len() - first) as u32, ..old };
            let is_better = self.all.len() > first && fit(self, vertex) < before - BLURRED;
            if !is_better {
                self.points[vertex as usize] = old;
                spots.truncate(first - self.coats.len());
                self.all.truncate(first);
                self.heights.truncate(first);
            }
            is_better
        });
        self.paint(context, spots, doubted.iter().copied())?;
        Ok(doubted.into_iter().flat_map(|vertex| editor.fan(vertex).faces).collect())
    }

    /// Gathers the looks within a level's reach.
    pub fn survey(&mut self, reach: f32) {
        self.ranges = Ranges::new(reach);
        for &Point { position, look, first, count, .. } in &self.points {
            self.ranges.add(position, look);
            (first + 1..first + count).for_each(|other| self.ranges.add(position, self.all[other as usize].look()));
        }
    }

    /// Paints the facets that have no coat yet, each at its spot. They belong to these vertices.
    fn paint(&mut self, context: &Context<'_>, spots: Vec<Vec3>, vertices: impl Iterator<Item = u32>) -> Result<()> {
        let (unpainted, footprint) = (&mut self.all[self.coats.len()..], FOOTPRINT * context.voxel());
        let jobs =
            spots.into_iter().zip(&*unpainted).map(|(position, it)| Paint { position, normal: it.normal, footprint });
        let (coats, materials) =
            (context.ask(&Vec::from_iter(jobs))?, &MATERIALS[..context.program.look.materials.len()]);
        for (facet, coat) in unpainted.iter_mut().zip(&coats) {
            let mix = materials
                .iter()
                .zip(coat.weights)
                .map(|(&point, weight)| U8Vec3::from(point).as_vec3() * f32::from(weight));
            facet.coat = (mix.sum::<Vec3>() / 255.0).extend(coat.occlusion());
        }
        self.coats.extend(coats);
        vertices.for_each(|vertex| self.points[vertex as usize].look = self.of(vertex)[0].look());
        Ok(())
    }

    /// Adds the distinct tangent planes that pass through a position.
    fn add_faces(&mut self, context: &Context<'_>, position: Vec3, hits: &[Hit], spots: &mut Vec<Vec3>) {
        let (start, step) = (self.all.len(), context.tile.fine_step());
        let miss = |hit: &Hit| hit.normal.dot(hit.position - position) - hit.distance;
        let slack = 1.5 * context.tile.lattice.gradient_step().max(context.tile.margin);
        let mut clear =
            SmallVec::<[&Hit; 12]>::from_iter(hits.iter().filter(|hit| !hit.is_on_crease() && miss(hit).abs() < slack));
        clear.sort_by(|a, b| a.bend.total_cmp(&b.bend));
        for hit in clear {
            let own = &self.all[start..];
            // A curved face's normal turns from one side of the vertex to the other.
            let is_known = |it: &Facet| {
                it.normal.distance(hit.normal) < (2.0 - 2.0 * SAME).sqrt() + it.curvature * ASIDE * context.voxel()
            };
            if own.len() < MOST_FACETS && !own.iter().any(is_known) {
                self.all.push(Facet { normal: hit.normal, curvature: hit.curvature(step), ..Facet::default() });
                self.heights.push(miss(hit));
                spots.push(hit.position - hit.normal * hit.distance);
            }
        }
    }
}
