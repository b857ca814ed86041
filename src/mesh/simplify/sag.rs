//! Removes vertices in a few sweeps, by how far the edges that replace them would sag.
//!
//! An edge's ends lie on the surface and have the field's normals, which give a cubic curve between
//! them. While edges are short, that follows the surface more closely than quadrics of the mesh do,
//! and needs no sorting. Vertices on creases have no one normal, and stay.

use glam::Vec3A;
use rayon::prelude::*;

use super::chunk::Chunk;
use super::links::{Fan, Links};
use crate::mesh::geometry::segment_distance_squared;
use crate::mesh::surface::{Hold, Triangle, Vertex};

/// In a chunk. One that fits the processor's cache is quicker, but has more rim.
pub(super) const MOST_TRIANGLES: usize = 100_000;
/// The cosine between a new triangle's normal and the field's.
const LEAST_AGREEMENT: f32 = 0.8;
/// A new triangle's doubled area, over the sum of two edges' squares.
const SLIVER: f32 = 0.01;
/// The share of a removed vertex's distance that counts again when its heir goes. They seldom add up in full.
const INHERITED: f32 = 0.5;

/// A vertex, as the curves see it.
#[derive(Clone, Copy)]
struct Point {
    position: Vec3A,
    /// Zero on a crease.
    normal: Vec3A,
    /// 1 on a crease, or else 0.
    crease: f32,
}

impl Point {
    #[inline]
    fn of(vertex: &Vertex) -> Self {
        let crease = f32::from(vertex.is_on_crease());
        Self { position: vertex.position.into(), normal: Vec3A::from(vertex.normal) * (1.0 - crease), crease }
    }

    /// The curve's height over the middle of the edge, and the square of about its greatest.
    /// With one end on a crease, it is the parabola that the other end gives.
    #[inline]
    fn sag(&self, other: &Self) -> (f32, f32) {
        let along = other.position - self.position;
        let (here, there) = (self.normal.dot(along), other.normal.dot(along));
        let (even, odd) = (here - there, here + there);
        let creases = self.crease + other.crease;
        let (bow, wave) = (even * (1.0 + creases) / 8.0, odd * (1.0 - creases) * 0.065);
        (bow, bow * bow + wave * wave)
    }
}

struct Sweeper<'a> {
    chunk: &'a Chunk,
    links: Links,
    limit: f32,
    /// How far the surface is known to stray from the triangles at each vertex.
    strays: Vec<f32>,
}

pub(super) fn thin(chunks: &[Chunk], limit: f32) -> Vec<Triangle> {
    chunks.par_iter().map(|chunk| sweep(chunk, limit)).collect::<Vec<_>>().concat()
}

fn sweep(chunk: &Chunk, limit: f32) -> Vec<Triangle> {
    let vertices = &chunk.surface.vertices;
    let mut sweeper = Sweeper { chunk, links: Links::new(&chunk.surface), limit, strays: vec![0.0; vertices.len()] };
    let mut is_due = vec![true; vertices.len()];
    let mut is_done = false;
    while !std::mem::replace(&mut is_done, true) {
        for (index, vertex) in vertices.iter().enumerate() {
            if std::mem::take(&mut is_due[index])
                && vertex.hold == Hold::Free
                && !vertex.is_on_crease()
                && !chunk.is_rim[index]
                && let Some(fan) = sweeper.links.fan(index as u32)
                && sweeper.remove(index, &fan)
            {
                fan.neighbours().iter().for_each(|&neighbour| is_due[neighbour as usize] = true);
                is_done = false;
            }
        }
    }
    sweeper.links.triangles().map(|triangle| chunk.in_whole(triangle)).collect()
}

impl Sweeper<'_> {
    fn remove(&mut self, index: usize, fan: &Fan) -> bool {
        // Loops of a known length cost no mispredicted branches.
        match fan.neighbours().len() {
            3 => self.remove_among::<3>(index, fan),
            4 => self.remove_among::<4>(index, fan),
            5 => self.remove_among::<5>(index, fan),
            6 => self.remove_among::<6>(index, fan),
            7 => self.remove_among::<7>(index, fan),
            _ => self.remove_among::<8>(index, fan),
        }
    }

    /// Merges the vertex into the neighbour whose new edges sag least, of those that will do.
    fn remove_among<const N: usize>(&mut self, index: usize, fan: &Fan) -> bool {
        let Some(neighbours) = fan.neighbours().first_chunk::<N>() else { return false };
        let points: [Point; N] = std::array::from_fn(|at| Point::of(self.chunk.surface.vertex(neighbours[at])));
        let mut costs = [0.0_f32; N];
        for step in 2..=N / 2 {
            for a in 0..if 2 * step == N { step } else { N } {
                let b = (a + step) % N;
                let cost = points[a].sag(&points[b]).1;
                (costs[a], costs[b]) = (greater(costs[a], cost), greater(costs[b], cost));
            }
        }
        if fan.is_open {
            costs[1..N - 1].fill(f32::INFINITY);
        }
        loop {
            // The lowest bits of a cost make room for its place.
            let least = (0..N).map(|at| costs[at].to_bits() & !7 | at as u32).min().unwrap_or(u32::MAX);
            let target = least as usize & 7;
            if least > (self.limit * self.limit).min(f32::MAX).to_bits() {
                return false;
            }
            costs[target] = f32::INFINITY;
            if let Some(stray) = self.stray(index, &points, target, fan.is_open)
                && self.keeps_seams(neighbours, target)
                && self.links.allows(fan, target)
            {
                self.links.collapse(index as u32, fan, target);
                let known = &mut self.strays[neighbours[target] as usize];
                *known = greater(*known, stray * INHERITED);
                return true;
            }
        }
    }

    /// How far the surface would stray from the triangles that fan out from the target. None if they will not do.
    fn stray<const N: usize>(&self, index: usize, points: &[Point; N], target: usize, is_open: bool) -> Option<f32> {
        let vertex = &self.chunk.surface.vertices[index];
        let (removed, apex) = (Point::of(vertex), &points[target]);
        let at = |step: usize| &points[if target + step < N { target + step } else { target + step - N }];
        let offset = removed.position - apex.position;
        let sideways = removed.normal.cross(offset);
        let (mut is_sound, mut square) = (true, f32::INFINITY);
        let mut first_bow = apex.sag(at(1)).0;
        for step in 1..N - 1 {
            let (a, b) = (at(step), at(step + 1));
            let (to_a, to_b) = (a.position - apex.position, b.position - apex.position);
            let (normal, facing) = (to_a.cross(to_b), removed.normal + apex.normal + a.normal + b.normal);
            let (area, agreement) = (normal.length_squared(), normal.dot(facing));
            let size = to_a.length_squared() + to_b.length_squared();
            let second_bow = apex.sag(b).0;
            // The height of a quadratic patch over the centroid.
            let middle = (first_bow + a.sag(b).0 + second_bow) * (4.0 / 9.0);
            first_bow = second_bow;
            is_sound &= (agreement * agreement.abs()
                > LEAST_AGREEMENT * LEAST_AGREEMENT * area * facing.length_squared())
                & (agreement >= normal.dot(removed.normal))
                & (area > SLIVER * SLIVER * size * size)
                & (middle.abs() <= self.limit);
            let is_under = (sideways.dot(to_a) < 0.0) & (sideways.dot(to_b) >= 0.0);
            square = if is_under { normal.dot(offset) * normal.dot(offset) / area } else { square };
        }
        if is_open {
            square =
                segment_distance_squared(vertex.position, points[0].position.into(), points[N - 1].position.into());
        }
        Some(square.sqrt() + self.strays[index]).filter(|&stray| is_sound & (stray <= self.limit))
    }

    /// No new edge may lie in a side of the tile, where a neighbouring tile could make it too.
    /// Nor may it start on the chunk's rim, whose edges are not all known here.
    fn keeps_seams(&self, neighbours: &[u32], target: usize) -> bool {
        let sides = |at: usize| self.chunk.surface.vertex(neighbours[at % neighbours.len()]).sides;
        let is_in_a_side = |step: usize| sides(target).meets(sides(target + step));
        let is_on_rim = self.chunk.is_rim[neighbours[target] as usize];
        !(is_on_rim || (sides(target).any() && (2..neighbours.len() - 1).any(is_in_a_side)))
    }
}

/// Quicker than `max`, which looks out for NaN.
#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
