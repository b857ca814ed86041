//! Surface nets over a tile's bricks, thinned and made manifold.
//!
//! Each crossed lattice edge gives one polygon, which joins the vertices of the four cells around
//! it. Nearly all are plain quads. The rest, beside a tangled cell or on a side of the tile, are
//! left to `knot`.

mod cell;
mod knot;
mod patch;
#[cfg(test)]
mod tests;

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::cell::{Cell, Edge, offset};
use self::knot::{Knot, Knots};
use self::patch::Patch;
pub(super) use self::patch::turns;
use super::surface::{Surface, Triangle, Vertex};
use super::tile::{Sides, Tile};
use crate::backend::{BRICK, Brick, Code};

const BRICKS_PER_TASK: usize = 64;

pub(super) struct Net {
    pub surface: Surface,
    /// This vertex and the next are two sheets of one cell.
    pub crowded: Vec<u32>,
}

pub(super) fn net(tile: &Tile<'_>, bricks: &[Brick]) -> Net {
    let grid = Grid::new(tile, bricks);
    // With room for those of the knots, and for what fitting adds.
    let mut vertices =
        Vec::with_capacity(grid.patches.iter().map(|patch| patch.positions.len()).sum::<usize>() * 9 / 8);
    for patch in &grid.patches {
        vertices.extend(patch.positions.iter().map(|&position| Vertex::at(position, Sides::NONE)));
    }
    let mut surface = Surface { vertices, triangles: Vec::new() };

    let tasks =
        (0..bricks.len()).into_par_iter().fold_chunks(BRICKS_PER_TASK, Polygons::default, |mut found, brick| {
            grid.stitch(brick, &surface, &mut found);
            found
        });
    let found: Vec<Polygons> = tasks.collect();
    surface.triangles = found.iter().map(|some| &some.triangles[..]).collect::<Vec<_>>().concat();
    let mut knots = Knots::new(&grid, &mut surface);
    found.iter().flat_map(|some| &some.knots).for_each(|&knot| knots.tie(knot));

    let crowded = grid.patches.iter().zip(&grid.first_vertices);
    let crowded = crowded.flat_map(|(patch, first)| patch.crowded.iter().map(move |vertex| first + vertex)).collect();
    Net { surface, crowded }
}

#[derive(Default)]
struct Polygons {
    triangles: Vec<Triangle>,
    knots: Vec<Knot>,
}

/// A tile's bricks and their vertices, by place.
struct Grid<'a> {
    tile: &'a Tile<'a>,
    bricks: &'a [Brick],
    patches: Vec<Patch>,
    first_vertices: Vec<u32>,
    by_origin: FxHashMap<IVec3, usize>,
}

impl<'a> Grid<'a> {
    fn new(tile: &'a Tile<'a>, bricks: &'a [Brick]) -> Self {
        let patch = |net: &mut _, brick| Patch::new(tile, brick, net);
        let patches: Vec<Patch> =
            bricks.par_iter().with_min_len(BRICKS_PER_TASK).map_init(Default::default, patch).collect();
        let running =
            |next: &mut u32, patch: &Patch| Some(std::mem::replace(next, *next + patch.positions.len() as u32));
        let first_vertices = patches.iter().scan(0, running).collect();
        let by_origin = bricks.iter().enumerate().map(|(index, brick)| (brick.origin, index)).collect();
        Self { tile, bricks, patches, first_vertices, by_origin }
    }

    /// A cell's samples, and its vertex for the sheet that crosses this edge. None outside the tile.
    fn cell(&self, index: IVec3, edge: Edge) -> Option<(Cell, u32)> {
        let place = (index - self.tile.region.first) & (BRICK - 1);
        let &brick = self.by_origin.get(&(index - place)).filter(|_| index.cmplt(self.tile.region.last).all())?;
        let (cell, slot) = (Cell::new(&self.bricks[brick], place), self.patches[brick].slot(Code::of(place)));
        let sheet = if slot.is_tangled() { cell.sheets().of(edge) } else { 0 };
        // Two bricks can only disagree on a sample if the device is faulty, which the seam check reports.
        let vertex = cell.is_crossed(edge).then(|| self.first_vertices[brick] + slot.vertex() + sheet as u32)?;
        Some((cell, vertex))
    }

    /// Makes the polygons of the edges that start at each cell's lowest corner, or lie on a high side.
    fn stitch(&self, brick: usize, surface: &Surface, found: &mut Polygons) {
        let origin = self.bricks[brick].origin;
        let below: [_; 8] = std::array::from_fn(|corner| {
            let &brick = self.by_origin.get(&(origin - offset(corner) * BRICK))?;
            Some((&self.patches[brick], self.first_vertices[brick]))
        });
        let plain_vertex = |code: Code, below_by: usize| {
            let (patch, first) = below[below_by % 8]?;
            let slot = patch.slot(code);
            (!slot.is_tangled()).then(|| first + slot.vertex())
        };
        let is_at_high_side = (origin + BRICK).cmpge(self.tile.region.last).any();
        for crossed in &self.patches[brick].cells {
            let (code, is_inside) = (crossed.code, |corner: usize| crossed.inside >> corner & 1 != 0);
            let knot = |Edge { corner, axis }| Knot {
                start: origin + code.place() + offset(corner),
                axis,
                leaves_solid: is_inside(corner),
            };
            let mut axes = crossed.crossed_edges();
            while axes != 0 {
                let axis = axes.trailing_zeros() as usize;
                axes &= axes - 1;
                let [u, v] = [[1, 2], [2, 0], [0, 1]][axis];
                let leaves = |axis| usize::from(code.starts_block(axis, BRICK as u16)) << axis;
                match (
                    plain_vertex(code.before(u).before(v), leaves(u) | leaves(v)),
                    plain_vertex(code.before(v), leaves(v)),
                    plain_vertex(code, 0),
                    plain_vertex(code.before(u), leaves(u)),
                ) {
                    (Some(a), Some(b), Some(c), Some(d)) => {
                        // Most edges lie on a face between two merged blocks.
                        if (a != c) & ((a != b) | (c != d)) & ((b != c) | (d != a)) {
                            let quad = if is_inside(0) { [a, b, c, d] } else { [d, c, b, a] };
                            split_quad(quad, surface, &mut found.triangles);
                        }
                    }
                    _ => found.knots.push(knot(Edge { corner: 0, axis })),
                }
            }
            if !is_at_high_side {
                continue;
            }
            let high_sides = (origin + code.place() + 1).cmpeq(self.tile.region.last).bitmask() as usize;
            if high_sides != 0 {
                let on_them = Edge::all().filter(|edge| edge.corner != 0 && edge.corner & !high_sides == 0);
                let is_crossed = |edge: &Edge| is_inside(edge.corner) != is_inside(edge.corner | 1 << edge.axis);
                found.knots.extend(on_them.filter(is_crossed).map(knot));
            }
        }
    }
}

/// Cuts along the shorter diagonal, unless that folds. Merged blocks leave one triangle or none.
fn split_quad([a, b, c, d]: [u32; 4], surface: &Surface, triangles: &mut Vec<Triangle>) {
    match [a == b, b == c, c == d, d == a] {
        [false, false, false, false] => {}
        [true, false, false, false] | [false, true, false, false] => return triangles.push([a, c, d]),
        [false, false, true, false] | [false, false, false, true] => return triangles.push([a, b, c]),
        _ => return,
    }
    let [pa, pb, pc, pd] = [a, b, c, d].map(|index| surface.vertex(index).position);
    let (ac, bd) = (pc - pa, pd - pb);
    let normal = ac.cross(bd);
    // Where the diagonals cross, as a share of each. One that is crossed near its end would leave a sliver.
    let [along_ac, along_bd] = [bd, ac].map(|other| (pb - pa).cross(other).dot(normal) / normal.length_squared());
    let [ac_is_sound, bd_is_sound] = [along_bd, along_ac].map(|share| (share - 0.5).abs() < 0.4);
    let takes_ac = if ac_is_sound && bd_is_sound {
        ac.length_squared() <= bd.length_squared()
    } else {
        (along_bd - 0.5).abs() <= (along_ac - 0.5).abs()
    };
    triangles.extend(if takes_ac { [[a, b, c], [a, c, d]] } else { [[b, c, d], [b, d, a]] });
}
