//! Joins the crossings on each face between two leaves into segments.
//!
//! ```text
//!   +───x───-
//!   │  ╱    │     Each segment cuts off one run of the solid. The rule looks at nothing
//!   x ╱   ╱ x     but the face, so both leaves agree, and so do two tiles.
//!   │    ╱  │
//!   -───x───+
//! ```
//!
//! Where a finer leaf has seen the surface graze a side, the runs of the air are cut off instead. Otherwise the graze would
//! be a speck of its own, nested in the surface.

use glam::IVec3;
use rayon::slice::ParallelSliceMut;

use crate::mesh::octree::{Crossing, Leaf, Octree, across};
use crate::parallel;

/// The whole of a side of the smaller leaf.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Face {
    origin: [i32; 3],
    /// The one that it is normal to.
    pub axis: u8,
    size: u8,
}

impl Face {
    pub fn corners(self) -> [IVec3; 2] {
        let origin = IVec3::from(self.origin);
        [origin, origin + (1 - IVec3::AXES[usize::from(self.axis)]) * i32::from(self.size)]
    }
}

/// A crossing, on the face that follows one of its leaves.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub crossing: u32,
    pub turn: u8,
}

impl End {
    fn crossing(self, octree: &Octree) -> &Crossing {
        &octree.crossings[self.crossing as usize]
    }

    /// On either side of the face, counter-clockwise about the crossing as seen from outside the solid.
    #[inline]
    pub fn leaves(self, octree: &Octree) -> [u32; 2] {
        let (crossing, turn) = (self.crossing(octree), usize::from(self.turn));
        let [before, after] = [crossing.leaves[turn], crossing.leaves[(turn + 1) % 4]];
        if crossing.starts_inside { [before, after] } else { [after, before] }
    }

    #[inline]
    pub fn face(self, octree: &Octree) -> Face {
        let crossing = self.crossing(octree);
        let axis = across(crossing.axis.into())[usize::from(self.turn % 2)];
        let leaves = self.leaves(octree).into_iter().filter_map(|leaf| octree.leaves.get(leaf as usize));
        let smaller = leaves.map(|leaf: &Leaf| leaf.cube).min_by_key(|cube| cube.size);
        let (mut origin, size) = smaller.map_or((crossing.start, 1), |cube| (cube.origin, cube.size));
        origin[axis] = crossing.start[axis];
        Face { origin: origin.into(), axis: axis as u8, size: size as u8 }
    }

    /// The side of the face that it is on, how far along that, and whether the solid begins there, all counter-clockwise.
    fn place(self, octree: &Octree, face: Face) -> (u8, i32, bool) {
        let (crossing, [u, v]) = (self.crossing(octree), across(face.axis.into()));
        let offset = crossing.start - IVec3::from(face.origin);
        match (usize::from(crossing.axis) == u, offset[u] == 0, offset[v] == 0) {
            (true, _, true) => (0, offset[u], !crossing.starts_inside),
            (false, false, _) => (1, offset[v], !crossing.starts_inside),
            (true, _, false) => (2, -offset[u], crossing.starts_inside),
            (false, true, _) => (3, -offset[v], crossing.starts_inside),
        }
    }
}

pub(super) struct Segment {
    pub face: Face,
    pub ends: [End; 2],
    /// Whether the face has another.
    pub is_crowded: bool,
    /// Whether both ends are on one side of the face, as where a finer leaf beside it has found a bump.
    pub is_along_a_side: bool,
}

/// `ends` must hold all of a face's crossings, or none.
pub(super) fn segments(octree: &Octree, ends: &[End]) -> Vec<Segment> {
    let placed = |&end: &End| {
        let face = end.face(octree);
        (face, end.place(octree, face), end)
    };
    let mut ends = parallel::map(ends, placed);
    ends.par_sort_unstable_by_key(|&(face, place, _)| (face, place));
    let mut segments = Vec::with_capacity(ends.len() / 2);
    // An odd count comes only from a faulty device, and leaves the mesh open for the seams' check to find.
    for ends in ends.chunk_by(|a, b| a.0 == b.0).filter(|ends| ends.len() % 2 == 0) {
        let pairs =
            |from: usize| (from..ends.len()).step_by(2).map(|first| [ends[first], ends[(first + 1) % ends.len()]]);
        let along_sides = |from: &usize| pairs(*from).filter(|[a, b]| a.1.0 == b.1.0).count();
        let (_, (.., begins), _) = ends[0];
        let from = std::cmp::min_by_key(usize::from(!begins), usize::from(begins), along_sides);
        for [(face, from, a), (_, to, b)] in pairs(from) {
            segments.push(Segment { face, ends: [a, b], is_crowded: ends.len() > 2, is_along_a_side: from.0 == to.0 });
        }
    }
    segments
}
