//! A cube of 4³ cells of a uniform triquadratic B-spline. Within it, coordinates run from -1 to 1.

use glam::{IVec3, Vec3};

const CELLS: i32 = 4;
/// There is a coefficient at each cell's centre, and the outer cells read one more.
const SIDE: usize = CELLS as usize + 2;

/// One number for each cell, in the order of [`cells`].
pub(super) type PerCell = [f32; 64];

/// X runs fastest.
#[derive(Clone)]
pub(crate) struct Brick(pub [[[f32; SIDE]; SIDE]; SIDE]);

/// The points of a box with both corners. X runs fastest.
pub(super) fn points(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z)
        .flat_map(move |z| (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z))))
}

/// The centres of the cells.
pub(super) fn cells() -> [Vec3; 64] {
    std::array::from_fn(|at| centre_of(IVec3::new(at as i32 & 3, at as i32 >> 2 & 3, at as i32 >> 4)))
}

fn centre_of(cell: IVec3) -> Vec3 {
    (cell.as_vec3() + 0.5) * (2.0 / CELLS as f32) - 1.0
}

impl Brick {
    /// Each coefficient is a function's value at its place, which smooths that function.
    pub(super) fn of(function: impl Fn(Vec3) -> f32) -> Self {
        Self::from_fn(|place| function(centre_of(IVec3::from(place.map(|along| along as i32)) - 1)))
    }

    fn from_fn(coefficient: impl Fn([usize; 3]) -> f32) -> Self {
        use std::array::from_fn;
        Self(from_fn(|z| from_fn(|y| from_fn(|x| coefficient([x, y, z])))))
    }

    pub(super) fn value(&self, point: Vec3) -> f32 {
        let place = (point + 1.0) * (CELLS as f32 / 2.0);
        let cell = place.as_ivec3().clamp(IVec3::ZERO, IVec3::splat(CELLS - 1));
        let ([x, y, z], share) = (cell.to_array().map(|along| along as usize), place - cell.as_vec3());
        let (before, after) = ((1.0 - share) * (1.0 - share) / 2.0, share * share / 2.0);
        let mix = |axis: usize, [a, b, c]: [f32; 3]| b + before[axis] * (a - b) + after[axis] * (c - b);
        let line = |y: usize, z: usize| mix(0, [0, 1, 2].map(|at| self.0[z][y][x + at]));
        mix(2, [z, z + 1, z + 2].map(|z| mix(1, [y, y + 1, y + 2].map(|y| line(y, z)))))
    }

    /// The same function on one octant, by Chaikin's corner cutting along each axis.
    pub(super) fn octant(&self, octant: IVec3) -> Self {
        // Each pass turns the axes round by one, so three leave them as they were.
        let halved = |brick: &Self, side: i32| {
            Self::from_fn(|[y, z, x]| {
                let pair = &brick.0[z][y][x / 2 + 2 * side as usize..];
                pair[0] + (pair[1] - pair[0]) * if x % 2 == 0 { 0.25 } else { 0.75 }
            })
        };
        halved(&halved(&halved(self, octant.x), octant.y), octant.z)
    }

    /// Adds to the coefficients that belong to the cells of the brick at an offset of up to one.
    pub(super) fn add(&mut self, offset: IVec3, amounts: &PerCell) {
        let first = offset * CELLS + 1;
        for place in points(first.max(IVec3::ZERO), (first + CELLS - 1).min(IVec3::splat(CELLS + 1))) {
            let cell = (place - first).dot(IVec3::new(1, CELLS, CELLS * CELLS));
            self.0[place.z as usize][place.y as usize][place.x as usize] += amounts[cell as usize];
        }
    }

    /// A bound on the gradient's length. Each derivative is a weighted mean of the differences along its axis.
    pub(super) fn slope(&self) -> f32 {
        let (all, mut steepest) = (&self.0, Vec3::ZERO);
        for (a, b, c) in (0..SIDE * SIDE * (SIDE - 1)).map(|at| (at % SIDE, at / SIDE % SIDE, at / SIDE / SIDE)) {
            let ahead = Vec3::new(all[a][b][c + 1], all[a][c + 1][b], all[c + 1][a][b]);
            steepest = steepest.max((ahead - Vec3::new(all[a][b][c], all[a][c][b], all[c][a][b])).abs());
        }
        steepest.length() * (CELLS as f32 / 2.0)
    }
}
