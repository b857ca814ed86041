//! A trail's cross-section, and its path.
//!
//! The points become a smooth chain of segments, and that becomes the tree that `path_distance` searches.

use glam::DVec3;

use super::wide;
use crate::scene::Trail;

/// How far a segment may stray from the curve, in radii of the ball.
const FLATNESS: f64 = 0.004;
/// For a whole path. Software Vulkan allows a loop only so many turns.
const MAX_SEGMENTS: usize = 1 << 14;

/// As `shaders/trail.wgsl` draws it. `edge`, `crest` and `end` are distances from the path.
pub(super) struct Groove {
    pub edge: f64,
    pub crest: f64,
    pub end: f64,
    pub wall_slope: f64,
    pub rounding: f64,
}

impl Groove {
    pub fn new(trail: &Trail) -> Self {
        let (radius, [depth, rim]) = (f64::from(trail.radius), trail.depth_and_rim().map(f64::from));
        let edge = (depth * (2.0 * radius - depth)).sqrt();
        let (wall_slope, rounding) = (edge / (radius - depth), 0.9 * rim);
        let crest = edge + (rim + rounding) / wall_slope;
        Self { edge, crest, end: crest + edge.max(3.0 * rim), wall_slope, rounding }
    }
}

pub(super) fn append_tree(points: &[[f32; 3]], radius: f32, tables: &mut Vec<[u32; 4]>) {
    let points: Vec<DVec3> = points.iter().copied().map(wide).collect();
    append_node(&curve(&points, FLATNESS * f64::from(radius)), tables);
}

/// At least two points. Cubics join the given ones, and pass each halfway between the ways in and out.
fn curve(points: &[DVec3], flatness: f64) -> Vec<DVec3> {
    let last = points.len() - 1;
    let way = |from: usize, to: usize| (points[to.min(last)] - points[from]).normalize_or_zero();
    let heading = |at: usize| (way(at.saturating_sub(1), at) + way(at, at + 1)).normalize_or_zero();
    let mut chain = vec![points[0]];
    for at in 0..last.max(1) {
        let (start, end) = (points[at], points[(at + 1).min(last)]);
        let [leave, arrive] = [at, (at + 1).min(last)].map(|at| heading(at) * start.distance(end) - (end - start));
        // A chord over the share s of a cubic strays by at most s² / 8 of its second derivative.
        let bend = (4.0 * leave + 2.0 * arrive).length().max((2.0 * leave + 4.0 * arrive).length());
        let pieces = ((bend / (8.0 * flatness)).sqrt().ceil() as usize).min(MAX_SEGMENTS / last.max(1)).max(1);
        chain.extend((1..=pieces).map(|piece| {
            let t = piece as f64 / pieces as f64;
            start.lerp(end, t) + t * (1.0 - t) * ((1.0 - t) * leave - t * arrive)
        }));
    }
    chain
}

/// A capsule from the chain's start to its end that holds it all, and then the two halves.
fn append_node(chain: &[DVec3], tables: &mut Vec<[u32; 4]>) {
    let (start, span) = (chain[0], chain[chain.len() - 1] - chain[0]);
    let share = |point: DVec3| ((point - start).dot(span) / span.length_squared().max(1e-30)).clamp(0.0, 1.0);
    let inner = &chain[1..chain.len() - 1];
    let radius = inner.iter().map(|&point| point.distance(start + span * share(point))).fold(0.0, f64::max);
    let row = tables.len();
    tables.extend([start.extend(radius), span.extend(0.0)].map(|row| row.as_vec4().to_array().map(f32::to_bits)));
    if !inner.is_empty() {
        append_node(&chain[..=chain.len() / 2], tables);
        append_node(&chain[chain.len() / 2..], tables);
    }
    tables[row + 1][3] = tables.len() as u32;
}
