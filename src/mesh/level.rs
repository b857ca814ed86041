//! Makes each level from the one before, and falls back on that one wherever it cannot be mended.

use glam::Vec3;

use super::context::{Context, Stage};
use super::fit::Witness;
use super::flaw::{Flaw, Places};
use super::geometry::triangle_distance_squared;
use super::simplify::simplify;
use super::surface::{Hold, Surface, Vertex};
use super::verify::{Verified, allows_retreat, verify};
use crate::error::Result;

/// Each costs a pass over the finer level.
const FLAWS_PER_RETREAT: usize = 64;

/// At the `hopeless` places `finer` is flawed too, so no retreat could help.
pub(super) fn next(
    context: &Context<'_>,
    mut finer: Surface,
    hopeless: &Places,
    witnesses: &mut [Witness],
    level: usize,
) -> Result<Verified> {
    finer.vertices.iter_mut().for_each(Vertex::release);
    let tolerance = context.tile.lattice.tolerances[level];
    let (mut best, mut retreats) = (None::<Verified>, 0);
    loop {
        context.enter(Stage::Simplify);
        let simplified = simplify(context, &finer, tolerance)?;
        context.enter(Stage::Verify);
        let verified = verify(context, simplified, hopeless, witnesses, level)?;
        let new: Vec<&Flaw> =
            verified.flaws.iter().filter(|flaw| !hopeless.are_near(flaw.place)).take(FLAWS_PER_RETREAT).collect();
        let has_gained = best.as_ref().is_none_or(|best| verified.is_better_than(best, tolerance));
        let is_last =
            new.is_empty() || !allows_retreat(level, retreats, has_gained, finer.triangles.len(), verified.flaws.len());
        if !is_last {
            new.iter().for_each(|flaw| hold_around(&mut finer, flaw.place, flaw.size / 4.0 * (1 << retreats) as f32));
        }
        let better = match best {
            Some(best) => best.or_better(verified, tolerance),
            None => verified,
        };
        if is_last {
            return Ok(better);
        }
        (best, retreats) = (Some(better), retreats + 1);
    }
}

/// Holds the triangles that are within `reach` of being the nearest.
fn hold_around(surface: &mut Surface, place: Vec3, reach: f32) {
    let distance = |&triangle| triangle_distance_squared(place, surface.corners(triangle)).sqrt();
    let distances: Vec<f32> = surface.triangles.iter().map(distance).collect();
    let furthest = distances.iter().copied().fold(f32::INFINITY, f32::min) + reach;
    let near = surface.triangles.iter().zip(distances).filter(|&(_, distance)| distance <= furthest);
    for &index in near.flat_map(|(triangle, _)| triangle) {
        let vertex = &mut surface.vertices[index as usize];
        // A seam must keep just the vertices that the neighbour has.
        if !vertex.sides.any() {
            vertex.hold = Hold::ThisLevel;
        }
    }
}
