//! Banks sand against what stands on the ground, on a grid that is fixed in the world.
//!
//! ```text
//!             ┌───┐
//!  wind ─▶  ╱ │   │‾ - _        floor: the ground with all that stands on it
//!  _______╱___│...│______‾ - __ base:  the same, carried on under whatever is steep
//! ```
//!
//! Each steep cell sheds a cone of sand that is drawn out downwind. Then whatever is steeper than repose slides off.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::Site;
use super::ground::Ground;
use crate::error::{Result, Warning};
use crate::field::Lattice;
use crate::scene::{Image, SandDrift, sine_and_cosine};

/// In voxels. Finer cells would show nothing more, since sand has no detail of its own.
const CELL: f32 = 2.0;
const MAX_CELLS: f64 = (1 << 25) as f64;
/// In cells. The time grows with the square of this.
const MAX_REACH: f64 = 256.0;
/// A little under the tangent of 34°, because sweeps along 16 directions leave slopes between those a little steeper.
const REPOSE: f64 = 0.63;
/// What is steeper stands on the ground. With less, the slip faces of dunes would gather drifts.
const STEEP: f64 = 1.0;
/// The most that the base rises under an obstacle. With less, a hollow at one end of a cliff would count all along it.
const HIDDEN_SLOPE: f64 = 0.3;
/// Of an obstacle's height, how far sand climbs it. From 1 on, it would bury it.
const CLIMB: f64 = 0.6;
/// Those neighbours of a cell that come before it.
const EARLIER: [[i32; 2]; 8] = [[-1, 0], [-1, -1], [0, -1], [1, -1], [-2, -1], [2, -1], [-1, -2], [1, -2]];

#[derive(Clone, Copy)]
struct Grid {
    size: IVec2,
    cell: f64,
}

/// The sand's heights, and the middle of their image.
pub(super) fn surface(site: &Site<'_>, drift: &SandDrift, warnings: &mut Vec<Warning>) -> Result<(Image, [f32; 3])> {
    let (Lattice { voxel, bounds: [low, high], .. }, shape) = (Lattice::new(site.scene)?, site.shape);
    let cell = f64::from(CELL * voxel);
    let (first, last) = ((low.xz().as_dvec2() / cell).floor() - 2.0, (high.xz().as_dvec2() / cell).ceil() + 2.0);
    // Where there is no sand, its surface lies too deep to be blended with the ground.
    let sunk = f64::from(shape.blend) + cell;
    if (last - first).element_product() > MAX_CELLS {
        let cause = format!("{} covers at most {MAX_CELLS} cells of two voxels: use a larger `voxel`", shape.label());
        return Err(shape.origin.table().too_large(cause));
    } else if (f64::from(drift.height) + sunk) * f64::from(drift.tail) > MAX_REACH * cell {
        let cause = format!("a drift reaches at most {} voxels: lower its `height` or `tail`", MAX_REACH as f32 * CELL);
        return Err(shape.origin.key("height").too_large(cause));
    }
    let grid = Grid { size: (last - first).as_ivec2() + 1, cell };
    let point = |place: IVec2| DVec3::new(first.x + f64::from(place.x), 0.0, first.y + f64::from(place.y)) * cell;
    let ground = Ground::before(site, &[point(IVec2::ZERO), point(grid.size - 1)])?;
    let floors = ground.floors(&Vec::from_iter(grid.places().map(point)))?;
    if floors.iter().all(|floor| floor.is_infinite()) {
        let message = format!("{} needs ground that reaches the bottom of the bounds, and adds nothing", shape.label());
        warnings.push(Warning { place: shape.origin.table(), message });
    }
    // A column that is solid to the top is an obstacle, and one with no ground a pit.
    let [pit, top] = [f64::from(low.y - drift.height) - sunk, high.y.into()];
    let floors = Vec::from_iter(floors.into_iter().map(|floor| floor.clamp(pit, top)));

    let heights = grid.sand(&floors, drift, sunk).into_iter().map(|height| height as f32);
    let (size, middle) = ((last - first) * cell, first.midpoint(last) * cell);
    Ok((Image::new(grid.size.x as usize, heights, size.as_vec2().into()), [middle.x as f32, 0.0, middle.y as f32]))
}

impl Grid {
    fn sand(self, floors: &[f64], drift: &SandDrift, sunk: f64) -> Vec<f64> {
        let gentle = self.eroded(floors.to_vec(), STEEP, |_| true);
        let base = self.eroded(floors.to_vec(), HIDDEN_SLOPE, |at| gentle[at] < floors[at]);
        let depths =
            Vec::from_iter(floors.iter().zip(&base).map(|(top, base)| (CLIMB * (top - base)).min(drift.height.into())));
        let ((sine, cosine), tail) = (sine_and_cosine(drift.wind.into()), f64::from(drift.tail));
        let wind = DVec2::new(cosine, -sine) * self.cell;

        let mut sand = Vec::from_iter(base.iter().map(|base| base - sunk));
        for (source, place) in self.places().enumerate().filter(|&(at, _)| depths[at] > 0.0) {
            let depth = depths[source];
            let is_within = |step: IVec2| self.index(place + step).is_some_and(|other| depths[other] >= depth);
            if [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter().all(is_within) {
                sand[source] = sand[source].max(base[source] + depth);
                continue;
            }
            let (far, wide) = ((depth + sunk) * tail / self.cell, (depth + sunk) / REPOSE / self.cell);
            let tip = wind / self.cell * far;
            let [low, high] =
                [tip.min(DVec2::ZERO) - wide, tip.max(DVec2::ZERO) + wide].map(|it| it.round().as_ivec2());
            for step in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
                let Some(at) = self.index(place + step) else { continue };
                let (along, across) = (wind.dot(step.as_dvec2()), wind.perp_dot(step.as_dvec2()));
                let fall =
                    DVec2::new(if along > 0.0 { along / tail } else { along * REPOSE }, across * REPOSE).length();
                // No tail climbs above where it starts, or it would lie on top of a low slab.
                sand[at] = sand[at].max((base[at] + depth - fall).min(base[source] + depth));
            }
        }
        self.eroded(sand, REPOSE, |_| true)
    }

    /// Lowers the cells that may be, until none is steeper above a neighbour than this. See Borgefors, "Distance
    /// Transformations in Digital Images" (1986).
    fn eroded(self, mut heights: Vec<f64>, slope: f64, may_sink: impl Fn(usize) -> bool) -> Vec<f64> {
        for way in [1, -1] {
            let steps = EARLIER
                .map(|step| (IVec2::from(step) * way, slope * self.cell * IVec2::from(step).as_dvec2().length()));
            for place in self.places().map(|place| if way == 1 { place } else { self.size - 1 - place }) {
                let Some(at) = self.index(place).filter(|&at| may_sink(at)) else { continue };
                let limits = steps.iter().filter_map(|&(step, rise)| Some(heights[self.index(place + step)?] + rise));
                heights[at] = limits.fold(heights[at], f64::min);
            }
        }
        heights
    }

    fn places(self) -> impl Iterator<Item = IVec2> {
        (0..self.size.y).flat_map(move |z| (0..self.size.x).map(move |x| IVec2::new(x, z)))
    }

    fn index(self, place: IVec2) -> Option<usize> {
        (place.cmpge(IVec2::ZERO) & place.cmplt(self.size)).all().then(|| (place.y * self.size.x + place.x) as usize)
    }
}
