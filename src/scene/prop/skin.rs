//! Cuts away what lies buried within other parts of a mesh. The distance would be zero there, deep in the solid.
//!
//! Each triangle is split where others cross it, and the winding numbers beside each piece say whether it is buried, as in
//! Zhou, Grinspun, Zorin and Jacobson, "Mesh Arrangements for Solid Geometry" (2016). The pieces need not fit together,
//! since only distances are taken from them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::tree::Tree;
use super::{MAX_TRIANGLES, Triangle};

/// A triangle that needs more cuts stays whole. With more, a soup of triangles that all cross would take minutes. With
/// fewer, a large face would stay within a finely divided part.
const MOST_CUTS: usize = 1024;
/// In paddings of the tree, how far from a piece its sides are looked at. Nearer, rounding could swap them.
const ASIDE: f64 = 2.0;

/// Convex.
type Polygon = SmallVec<[DVec3; 6]>;

struct Face {
    corners: [DVec3; 3],
    /// Zero if it has no area.
    normal: DVec3,
}

/// None if nothing is buried, or if too many pieces are left.
pub(super) fn skin(tree: &Tree) -> Option<Vec<Triangle>> {
    let count = AtomicUsize::new(0);
    let change = |(at, &triangle): (usize, &Triangle)| {
        let pieces = exposed(tree, triangle)?;
        Some((count.fetch_add(pieces.len(), Relaxed) + pieces.len() <= MAX_TRIANGLES).then_some((at, pieces)))
    };
    let changes: Vec<_> = tree.triangles.par_iter().enumerate().filter_map(change).collect::<Option<_>>()?;
    let is_whole = |at: usize| changes.binary_search_by_key(&at, |change| change.0).is_err();
    let whole = tree.triangles.iter().enumerate().filter(|&(at, _)| is_whole(at)).map(|(_, triangle)| triangle);
    let all = || Vec::from_iter(whole.chain(changes.iter().flat_map(|change| &change.1)).copied());
    (!changes.is_empty()).then(all).filter(|all| !all.is_empty())
}

/// None if that is all of it.
fn exposed(tree: &Tree, triangle: Triangle) -> Option<Vec<Triangle>> {
    let (face, slack) = (Face::new(triangle), f64::from(tree.padding));
    let mut cutters = Vec::new();
    tree.visit_near(triangle, 1, &mut |other| {
        let other = Face::new(other);
        cutters.extend(face.is_cut(&face.corners, &other, slack).then_some(other));
        cutters.len() <= MOST_CUTS
    })?;
    let is_buried = |piece: &Polygon| {
        let middle = piece.iter().sum::<DVec3>() / piece.len() as f64;
        let winding = |side: f64| tree.winding((middle + face.normal * (side * ASIDE * slack)).as_vec3());
        // Faces that only touch have the same on both sides. They stay, since rounding may have left a gap between them.
        let front = winding(1.0);
        front != 0 && (face.normal == DVec3::ZERO || ![0, front].contains(&winding(-1.0)))
    };
    let mut pieces = face.pieces(&cutters, slack)?;
    let all = pieces.len();
    pieces.retain(|piece| !is_buried(piece));
    let fan = |piece: Polygon| (2..piece.len()).map(move |at| [0, at - 1, at].map(|at| piece[at].as_vec3()));
    (pieces.len() < all).then(|| pieces.into_iter().flat_map(fan).collect())
}

impl Face {
    fn new(triangle: Triangle) -> Self {
        let corners @ [a, b, c] = triangle.map(|corner| corner.as_dvec3());
        Self { corners, normal: (b - a).cross(c - a).normalize_or_zero() }
    }

    fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    /// A binary space partition, each of whose leaves no cutter crosses.
    fn pieces(&self, cutters: &[Self], slack: f64) -> Option<Vec<Polygon>> {
        let (mut open, mut done) = (vec![(Polygon::from_slice(&self.corners), Vec::from_iter(cutters))], Vec::new());
        while let Some((polygon, mut cutters)) = open.pop().filter(|_| done.len() <= MOST_CUTS) {
            cutters.retain(|cutter| self.is_cut(&polygon, cutter, slack));
            if cutters.is_empty() {
                done.push(polygon);
            } else {
                // Cutters that follow each other are mostly neighbours, so the middle one halves the others.
                let cutter = cutters.remove(cutters.len() / 2);
                open.extend([1.0, -1.0].map(|side| (cutter.clipped(&polygon, side), cutters.clone())));
            }
        }
        (done.len() <= MOST_CUTS).then_some(done)
    }

    /// Whether a cutter meets a part of this face along a line through its inside.
    fn is_cut(&self, part: &[DVec3], cutter: &Self, slack: f64) -> bool {
        let reaches = |side: f64| part.iter().any(|&corner| side * cutter.height(corner) > slack);
        reaches(1.0) && reaches(-1.0) && {
            let line = self.normal.cross(cutter.normal).normalize_or_zero();
            let [own, other] = [cutter.section(part, line, 0.0), self.section(&cutter.corners, line, slack)];
            own[1].min(other[1]) - own[0].max(other[0]) > slack
        }
    }

    /// From where to where along a line a polygon meets this face's plane.
    fn section(&self, polygon: &[DVec3], line: DVec3, slack: f64) -> [f64; 2] {
        let touching = polygon.iter().copied().filter(|&corner| self.height(corner).abs() <= slack);
        let places = sides(polygon).filter_map(|side| self.crossing(side)).chain(touching).map(|it| line.dot(it));
        places.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], place| [low.min(place), high.max(place)])
    }

    /// What lies on one side of this face's plane.
    fn clipped(&self, polygon: &[DVec3], side: f64) -> Polygon {
        let mut kept = Polygon::new();
        for ends @ [start, _] in sides(polygon) {
            kept.extend((side * self.height(start) >= 0.0).then_some(start));
            kept.extend(self.crossing(ends));
        }
        kept
    }

    fn crossing(&self, [start, end]: [DVec3; 2]) -> Option<DVec3> {
        let (from, to) = (self.height(start), self.height(end));
        (from * to < 0.0).then(|| start.lerp(end, from / (from - to)))
    }
}

fn sides(polygon: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&start, &end)| [start, end])
}
