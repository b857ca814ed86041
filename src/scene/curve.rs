//! The smooth curve through a path's points, as a chain of segments.

use glam::DVec4;

/// For a whole path. More would follow the curves of a long one no closer than its points do.
const MAX_SEGMENTS: usize = 1 << 14;

/// The most for one segment.
#[derive(Clone, Copy)]
pub(crate) struct Fineness {
    /// How far it strays from the curve.
    pub sag: f64,
    /// In radians, against the one before.
    pub turn: f64,
    pub length: f64,
}

/// At least two points. Cubics join the given ones, and pass each halfway between the ways in and out.
///
/// A fourth number runs along smoothly, and stays between those of its two points.
pub(crate) fn curve(points: &[DVec4], fineness: Fineness) -> Vec<DVec4> {
    let last = points.len() - 1;
    let way = |from: usize, to: usize| (points[to.min(last)] - points[from]).normalize_or_zero();
    let heading = |at: usize| (way(at.saturating_sub(1), at) + way(at, at + 1)).normalize_or_zero();
    let mut chain = vec![points[0]];
    for at in 0..last.max(1) {
        let (start, end) = (points[at], points[(at + 1).min(last)]);
        let length = start.distance(end);
        let [leave, arrive] = [at, (at + 1).min(last)].map(|at| heading(at) * length - (end - start));
        // A chord over the share s of a cubic strays by at most s² / 8 of its second derivative.
        let bend = (4.0 * leave + 2.0 * arrive).length().max((2.0 * leave + 4.0 * arrive).length());
        let pieces =
            (bend / (8.0 * fineness.sag)).sqrt().max(bend / length / fineness.turn).max(length / fineness.length);
        let pieces = (pieces.ceil() as usize).min(MAX_SEGMENTS / last.max(1)).max(1);
        chain.extend((1..=pieces).map(|piece| {
            let t = piece as f64 / pieces as f64;
            let point = start.lerp(end, t) + t * (1.0 - t) * ((1.0 - t) * leave - t * arrive);
            point.with_w(point.w.clamp(start.w.min(end.w), start.w.max(end.w)))
        }));
    }
    chain
}
