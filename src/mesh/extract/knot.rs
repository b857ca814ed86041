//! The polygons that need vertices on the faces of cells.
//!
//! Where a face has two segments, each gets a vertex, or both could join the same two cells. On a
//! side of the tile, each segment gets one in place of the cell beyond, and where two sides meet,
//! so does the crossing itself. So a border lies in its side, and follows from that side's samples alone.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cell::{Cell, Edge, offset};
use super::{Grid, split_quad};
use crate::mesh::surface::{Surface, Vertex};
use crate::mesh::tile::Sides;

/// A crossed lattice edge.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub start: IVec3,
    pub axis: usize,
    pub leaves_solid: bool,
}

/// One of the four cells around a knot.
struct Quarter {
    index: IVec3,
    cell: Cell,
    /// The knot, as this cell sees it.
    edge: Edge,
    vertex: u32,
}

pub(super) struct Knots<'a> {
    grid: &'a Grid<'a>,
    surface: &'a mut Surface,
    /// The vertex of each segment, by the two lattice edges that it joins.
    segments: FxHashMap<[[i32; 4]; 2], u32>,
}

impl<'a> Knots<'a> {
    pub fn new(grid: &'a Grid<'a>, surface: &'a mut Surface) -> Self {
        Self { grid, surface, segments: FxHashMap::default() }
    }

    pub fn tie(&mut self, knot: Knot) {
        let [u, v] = [1, 2].map(|turn| (knot.axis + turn) % 3);
        let quarters = [1 << u | 1 << v, 1 << v, 0, 1 << u].map(|corner| {
            let (index, edge) = (knot.start - offset(corner), Edge { corner, axis: knot.axis });
            self.grid.cell(index, edge).map(|(cell, vertex)| Quarter { index, cell, edge, vertex })
        });

        let mut ring = SmallVec::<[u32; 8]>::new();
        let mut apex = None;
        for turn in 0..4 {
            let facing = [u, v][turn % 2];
            match (&quarters[turn], &quarters[(turn + 1) % 4]) {
                (Some(here), Some(_)) => {
                    ring.push(here.vertex);
                    if here.cell.partner(here.edge, facing).1 {
                        ring.push(*apex.insert(self.segment(here, facing, Sides::NONE)));
                    }
                }
                (Some(here), None) => ring.extend([here.vertex, self.segment(here, facing, side(here, facing))]),
                (None, Some(next)) => {
                    if quarters.iter().flatten().count() == 1 {
                        let corner = Vertex::at(self.crossing(next, next.edge), side(next, u).with(side(next, v)));
                        ring.push(*apex.insert(self.surface.push(corner)));
                    }
                    ring.push(self.segment(next, facing, side(next, facing)));
                }
                (None, None) => {}
            }
        }
        if !knot.leaves_solid {
            ring.reverse();
        }
        self.fill(ring, apex);
    }

    fn fill(&mut self, mut ring: SmallVec<[u32; 8]>, apex: Option<u32>) {
        if let (None, &[a, b, c, d]) = (apex, &ring[..]) {
            let mut triangles = std::mem::take(&mut self.surface.triangles);
            split_quad([a, b, c, d], self.surface, &mut triangles);
            self.surface.triangles = triangles;
        } else if let Some(first) = ring.iter().position(|&vertex| Some(vertex) == apex) {
            ring.rotate_left(first);
            ring.dedup();
            self.surface.triangles.extend(ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]]));
        }
    }

    /// The vertex of the segment that ends at the knot, on the cell's face normal to `facing`.
    fn segment(&mut self, quarter: &Quarter, facing: usize, sides: Sides) -> u32 {
        let ends = [quarter.edge, quarter.cell.partner(quarter.edge, facing).0];
        let mut key = ends.map(|edge| (quarter.index + offset(edge.corner)).extend(edge.axis as i32).to_array());
        key.sort_unstable();
        let [a, b] = ends.map(|edge| self.crossing(quarter, edge));
        *self.segments.entry(key).or_insert_with(|| self.surface.push(Vertex::at(a.midpoint(b), sides)))
    }

    fn crossing(&self, quarter: &Quarter, edge: Edge) -> Vec3 {
        let lattice = self.grid.tile.lattice;
        // Where the surface lies in a seam, a sample of zero would pinch the ground between two borders.
        let margin =
            if quarter.cell.ends_on_surface(edge) { 0.25 } else { (4.0 * lattice.grain / lattice.voxel).max(0.05) };
        // From the edge's own start, so that every cell around it computes the same bits.
        let along = Vec3::AXES[edge.axis] * quarter.cell.crossing(edge, margin)[edge.axis];
        lattice.within(quarter.index + offset(edge.corner), along)
    }
}

/// The side of the tile that a cell touches with its face through the knot.
fn side(quarter: &Quarter, facing: usize) -> Sides {
    Sides::one(facing, quarter.edge.corner >> facing & 1 != 0)
}
