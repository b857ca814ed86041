//! How the surface runs through one cell.
//!
//! On each face it joins crossed edges in pairs, and those segments close into loops, one for each
//! sheet. A face with four crossings is decided from its own samples alone, so both cells agree.
//!
//! ```text
//!   +───x───-      +───x───-
//!   │  ╱    │      │    ╲  │     The diagonal with the greater product
//!   x ╱   ╱ x      x ╲   ╲ x     stays joined, as it does in the
//!   │    ╱  │      │  ╲    │     bilinear field.
//!   -───x───+      -───x───+
//! ```

use glam::{IVec3, Vec3};

use crate::backend::Brick;

/// Bit `n` of a corner is its offset along axis `n`.
pub(super) fn offset(corner: usize) -> IVec3 {
    IVec3::new(corner as i32 & 1, corner as i32 >> 1 & 1, corner as i32 >> 2)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Edge {
    /// The lower end.
    pub corner: usize,
    pub axis: usize,
}

impl Edge {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..24).map(|slot| Self { corner: slot % 8, axis: slot / 8 }).filter(|edge| edge.corner >> edge.axis & 1 == 0)
    }

    fn along(axis: usize, end: usize) -> Self {
        Self { corner: end & !(1 << axis), axis }
    }

    fn ends(self) -> [usize; 2] {
        [self.corner, self.corner | 1 << self.axis]
    }
}

/// The sheets of a cell.
pub(super) struct Sheets {
    pub count: usize,
    of_edge: [[usize; 8]; 3],
}

impl Sheets {
    pub fn of(&self, edge: Edge) -> usize {
        self.of_edge[edge.axis][edge.corner]
    }
}

pub(super) struct Cell([f32; 8]);

impl Cell {
    pub fn new(brick: &Brick, place: IVec3) -> Self {
        Self(std::array::from_fn(|corner| {
            let [x, y, z] = (place + offset(corner)).to_array().map(|index| index as usize);
            brick.samples[z][x][y].into()
        }))
    }

    /// Of the trilinear field, in the middle.
    pub fn normal(&self) -> Vec3 {
        (0..8).map(|corner| (offset(corner).as_vec3() - 0.5) * self.0[corner]).sum::<Vec3>().normalize_or_zero()
    }

    pub fn is_inside(&self, corner: usize) -> bool {
        self.0[corner] < 0.0
    }

    pub fn is_crossed(&self, edge: Edge) -> bool {
        let [low, high] = edge.ends();
        self.is_inside(low) != self.is_inside(high)
    }

    pub fn ends_on_surface(&self, edge: Edge) -> bool {
        edge.ends().iter().any(|&corner| self.0[corner] == 0.0)
    }

    /// Where an edge is crossed, in the cell's own unit cube, and at least `margin` from its ends.
    pub fn crossing(&self, edge: Edge, margin: f32) -> Vec3 {
        let [low, high] = edge.ends().map(|corner| self.0[corner]);
        offset(edge.corner).as_vec3() + Vec3::AXES[edge.axis] * (low / (low - high)).max(margin).min(1.0 - margin)
    }

    /// The crossed edge that this one is joined to on its face normal to `facing`, and whether that
    /// face has a second segment.
    pub fn partner(&self, edge: Edge, facing: usize) -> (Edge, bool) {
        let across = 3 - edge.axis - facing;
        let ends = edge.ends();
        let beside = ends.map(|end| Edge::along(across, end));
        match beside.map(|edge| self.is_crossed(edge)) {
            [false, false] => (Edge { corner: edge.corner ^ 1 << across, ..edge }, false),
            [true, false] => (beside[0], false),
            [false, true] => (beside[1], false),
            [true, true] => {
                let diagonal =
                    |end: usize| f64::from(self.0[end]) * f64::from(self.0[end ^ 1 << across ^ 1 << edge.axis]);
                let [first, second] = ends.map(diagonal);
                let cuts_off_first = first < second || (first == second && self.is_inside(ends[0]));
                (beside[usize::from(!cuts_off_first)], true)
            }
        }
    }

    pub fn sheets(&self) -> Sheets {
        let mut sheets = Sheets { count: 0, of_edge: [[usize::MAX; 8]; 3] };
        for start in Edge::all().filter(|&edge| self.is_crossed(edge)) {
            let (mut edge, mut facing) = (start, (start.axis + 1) % 3);
            let is_new = sheets.of(start) == usize::MAX;
            while sheets.of(edge) == usize::MAX {
                sheets.of_edge[edge.axis][edge.corner] = sheets.count;
                edge = self.partner(edge, facing).0;
                facing = 3 - edge.axis - facing;
            }
            sheets.count += usize::from(is_new);
        }
        sheets
    }
}
