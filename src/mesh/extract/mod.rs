//! Surface nets over the octree, made so that triangles can only cross in a leaf that has several sheets.
//!
//! Each crossing gives a polygon, which joins the vertices of the leaves around it. Where that could leave its own part
//! of those leaves, the crossing gets a vertex too, and the polygon becomes a fan about it. Where even the edge between
//! two leaves could, their face gets a chord between its crossings instead. See Ju and Udeshi, "Intersection-free
//! Contouring on an Octree Grid" (2006).
//!
//! ```text
//!    a───b      a───b      a   b       The sides of a tile always get chords. So a border
//!    │ ╲ │      │╲ ╱│      │╲ ╱│╲      lies in its side, and both tiles find the same one.
//!    │  ╲│      │ x │      │ x─┼─x
//!    d───c      d─┴─c      d─┴─c
//!    polygon     fan        chord
//! ```

mod face;
mod sheets;

use glam::{DVec3, IVec3, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use self::face::{End, Segment, segments};
use self::sheets::Sheets;
use super::context::Context;
use super::octree::{Crossing, Octree};
use super::tile::{FINE, Tile};
use super::vertex::{Triangle, Vertex};
use crate::backend::Root;
use crate::error::Result;
use crate::parallel::PART;

struct Net<'a> {
    tile: &'a Tile<'a>,
    octree: &'a Octree,
    sheets: Sheets,
    vertices: Vec<Vertex>,
    triangles: Vec<Triangle>,
    /// Each crossing's vertex, if it has one.
    on_edges: Vec<u32>,
}

/// An oriented manifold, open only on the sides of the tile.
pub(super) fn net(context: &Context<'_>, octree: &Octree) -> Result<(Vec<Vertex>, Vec<Triangle>)> {
    let (sheets, vertices) = Sheets::new(context, octree)?;
    let (triangles, on_edges) =
        (Vec::with_capacity(octree.crossings.len() * 3), vec![u32::MAX; octree.crossings.len()]);
    let mut net = Net { tile: &context.tile, octree, sheets, vertices, triangles, on_edges };
    let (mut fanned, mut chords) = (Vec::new(), Vec::new());
    let polygons =
        (0..octree.crossings.len() as u32).into_par_iter().with_min_len(PART).map(|index| net.polygon(index));
    for (index, polygon) in (0..).zip(Vec::from_par_iter(polygons)) {
        if let Some((first, second)) = polygon {
            net.triangles.push(first);
            net.triangles.extend(second);
        } else {
            net.fan(index, (net.vertices.len() + fanned.len()) as u32, &mut chords);
            fanned.push(&octree.crossings[index as usize]);
        }
    }
    net.place_on_edges(context, &fanned)?;
    segments(octree, &chords).iter().for_each(|segment| net.chord(segment));
    net.look_closer(context)?;
    net.place_among_sheets();
    Ok((net.vertices, net.triangles))
}

impl Net<'_> {
    fn point(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].position.as_dvec3()
    }

    /// The vertices on either side of a face, if an edge between them passes through it and is its only one.
    #[inline]
    fn bridge(&self, end: End) -> Option<[u32; 2]> {
        let leaves = end.leaves(self.octree);
        let ends = [self.sheets.only(leaves[0])?, self.sheets.only(leaves[1])?];
        let [a, b] = leaves.map(|leaf| &self.octree.leaves[leaf as usize]);
        if a.is_complex && b.is_complex && ends[0] != ends[1] && self.sheets.crowded.contains(&end.face(self.octree)) {
            return None;
        }
        let passes_through = || {
            let face = end.face(self.octree);
            let ([low, high], axis) = (self.tile.room(face.corners()).map(|it| it.as_dvec3()), usize::from(face.axis));
            // In one order, so that both ends of the segment round alike.
            let [from, to] = [ends[0].min(ends[1]), ends[0].max(ends[1])].map(|vertex| self.point(vertex));
            let point = from.lerp(to, (low[axis] - from[axis]) / (to[axis] - from[axis]));
            let room = (point - low).min(high - point).cmpgt(DVec3::splat(f64::from(self.tile.margin) / 4.0));
            room.bitmask() | 1 << axis == 7
        };
        (a.cube.size == b.cube.size || passes_through()).then_some(ends)
    }

    /// The one or two triangles of a crossing's polygon, if each lies between the ends of the minimal edge.
    fn polygon(&self, index: u32) -> Option<(Triangle, Option<Triangle>)> {
        let crossing = &self.octree.crossings[index as usize];
        let (mut ring, mut smallest) = (SmallVec::<[(u32, i32); 4]>::new(), None::<(i32, IVec3)>);
        for turn in 0..4 {
            let leaf = crossing.leaves[turn];
            let [a, b] = self.bridge(End { crossing: index, turn: turn as u8 })?;
            let cube = self.octree.leaves[leaf as usize].cube;
            smallest = smallest.filter(|it| it.0 <= cube.size).or(Some((cube.size, cube.origin)));
            ring.extend((a != b).then_some((if crossing.starts_inside { a } else { b }, cube.size)));
        }
        let (size, origin) = smallest?;
        let (axis, mut ends) = (usize::from(crossing.axis), [crossing.start; 2]);
        (ends[0][axis], ends[1][axis]) = (origin[axis], origin[axis] + size);
        let [low, high] = self.tile.room(ends).map(|end| end.as_dvec3());
        let lies_between = |[a, b, c]: Triangle| {
            let normal = (self.point(b) - self.point(a)).cross(self.point(c) - self.point(a));
            let slack = normal[axis].abs() * f64::from(self.tile.margin) / 4.0;
            normal.dot(high - self.point(a)) > slack && normal.dot(low - self.point(a)) < -slack
        };
        let facing = |[a, b, c]: Triangle| if crossing.starts_inside { [a, b, c] } else { [c, b, a] };
        match ring[..] {
            [(a, _), (b, _), (c, _)] if lies_between([a, b, c]) => Some((facing([a, b, c]), None)),
            [a, b, c, d] => {
                let square = |from: (u32, i32), to: (u32, i32)| self.point(from.0).distance_squared(self.point(to.0));
                let cuts = if square(a, c) <= square(b, d) {
                    [[a, b, c, d], [b, c, d, a]]
                } else {
                    [[b, c, d, a], [a, b, c, d]]
                };
                // Two larger leaves may have several crossings between them, and only one may join them.
                let cuts = cuts.into_iter().filter(|cut| cut[0].1.min(cut[2].1) == size);
                let mut halves = cuts.map(|[a, b, c, d]| [[a.0, b.0, c.0], [a.0, c.0, d.0]]);
                let [first, second] = halves.find(|halves| halves.iter().copied().all(lies_between))?;
                Some((facing(first), Some(facing(second))))
            }
            _ => None,
        }
    }

    /// Adds the triangles between a crossing's own vertex and its bridges, and lists the faces that have none.
    fn fan(&mut self, crossing: u32, vertex: u32, chords: &mut Vec<End>) {
        self.on_edges[crossing as usize] = vertex;
        for end in (0..4).map(|turn| End { crossing, turn }) {
            let leaves = end.leaves(self.octree);
            if leaves[0] != leaves[1] && leaves.iter().any(|&leaf| self.sheets.at(leaf, crossing).is_some()) {
                match self.bridge(end) {
                    Some([a, b]) => self.triangles.push([vertex, a, b]),
                    None => chords.push(end),
                }
            }
        }
    }

    fn place_on_edges(&mut self, context: &Context<'_>, crossings: &[&Crossing]) -> Result<()> {
        let tile = self.tile;
        let job = |crossing: &&Crossing| {
            let [low, high] = crossing.ends().map(|end| tile.sample(end));
            let [inside, outside] = if crossing.starts_inside { [low, high] } else { [high, low] };
            let step = if i32::from(crossing.length) < FINE { tile.fine_step() } else { tile.lattice.gradient_step() };
            Root { start: low + (high - low) * crossing.share, inside, outside, step }
        };
        let jobs = Vec::from_iter(crossings.iter().map(job));
        self.vertices.extend(context.ask(&jobs)?.iter().zip(&jobs).zip(crossings).map(|((hit, job), crossing)| {
            let (sides, room @ [low, high]) = (tile.sides_holding(crossing.ends()), tile.room(crossing.ends()));
            // No edit can part two vertices of a seam, so they keep clear of the sample between them.
            let clear =
                (high - low).clamp_length_max(if sides.meets(tile.seams) { 2.0 * tile.least_gap() } else { 0.0 }) / 4.0;
            Vertex::new(tile.confine(hit.position.max(low + clear).min(high - clear), room), sides, job, hit)
        }));
        Ok(())
    }

    /// A vertex that only lies near a crease would stand for it, and leave it off by a gradient's step. At round numbers most do.
    fn look_closer(&mut self, context: &Context<'_>) -> Result<()> {
        let doubted = Vec::from_iter(self.vertices.iter_mut().filter(|vertex| vertex.is_on_crease));
        let jobs = Vec::from_iter(doubted.iter().map(|vertex| Root::in_place(vertex.position, self.tile.fine_step())));
        for ((vertex, job), hit) in doubted.into_iter().zip(&jobs).zip(context.ask(&jobs)?) {
            let Vertex { normal, curvature, is_on_crease, .. } = Vertex::new(vertex.position, vertex.sides, job, &hit);
            *vertex = Vertex { normal, curvature, is_on_crease, ..*vertex };
        }
        Ok(())
    }

    /// Joins a segment to the vertex on either side.
    fn chord(&mut self, segment: &Segment) {
        let [from, to] = segment.ends.map(|end| self.on_edges[end.crossing as usize]);
        let mut path = SmallVec::<[u32; 3]>::from_slice(&[from, to]);
        // The next face around that side would have the same chord, so this one bends into its own face.
        if segment.is_along_a_side {
            let room @ [low, high] = self.tile.room(segment.face.corners());
            let [a, b] = [from, to].map(|end| self.vertices[end as usize]);
            let middle = a.position.midpoint(b.position);
            let inward = (low.midpoint(high) - middle).reject_from(b.position - a.position);
            let position =
                self.tile.confine(middle + inward.clamp_length_max(a.position.distance(b.position)) / 8.0, room);
            path.insert(1, self.vertices.len() as u32);
            self.vertices.push(Vertex::loose(
                position,
                self.tile.sides_holding(segment.face.corners()),
                a.normal + b.normal,
            ));
        }
        let [left, right] =
            segment.ends[0].leaves(self.octree).map(|leaf| self.sheets.at(leaf, segment.ends[0].crossing));
        for &[from, to] in path.array_windows() {
            self.triangles
                .extend(left.map(|left| [from, left, to]).into_iter().chain(right.map(|right| [to, right, from])));
        }
    }

    /// Where a leaf has several sheets, each keeps within the hull of its own loop. Those seldom meet.
    fn place_among_sheets(&mut self) {
        for (vertex, leaf, crossings) in &self.sheets.unplaced {
            let ring = || {
                crossings.iter().filter_map(|&crossing| self.vertices.get(self.on_edges[crossing as usize] as usize))
            };
            let mean = ring().map(|it| it.position.as_dvec3()).sum::<DVec3>() / crossings.len() as f64;
            let position =
                self.tile.confine(mean.as_vec3(), self.tile.room(self.octree.leaves[*leaf as usize].cube.corners()));
            self.vertices[*vertex as usize] =
                Vertex::loose(position, Default::default(), ring().map(|it| it.normal).sum::<Vec3>());
        }
    }
}
