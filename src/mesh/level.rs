//! Makes each level from the one before, and falls back on that one wherever it cannot be mended.

use glam::Vec3;

use super::context::{Context, Stage};
use super::flaw::{Flaw, Places};
use super::geometry::triangle_distance_squared;
use super::simplify::simplify;
use super::surface::{Hold, Surface, Vertex};
use super::verify::{Verified, verify};
use crate::error::Result;

const RETREATS: u32 = 5;
/// The net has not been verified, so it only offers a fresh start, which is not worth a larger tile's time.
const MOST_TRIANGLES_TO_REDO: usize = 20_000;
/// Each costs a pass over the finer level.
const FLAWS_PER_RETREAT: usize = 64;

/// At the `hopeless` places `finer` is flawed too, so no retreat could help.
pub(super) fn next(
    context: &Context<'_>,
    mut finer: Surface,
    hopeless: &Places,
    witnesses: &mut Vec<Vertex>,
    level: usize,
) -> Result<Verified> {
    finer.vertices.iter_mut().for_each(Vertex::release);
    let mut retreats = 0;
    loop {
        context.enter(Stage::Simplify);
        let simplified = simplify(context, &finer, context.tile.lattice.tolerances[level])?;
        context.enter(Stage::Verify);
        let verified = verify(context, simplified, hopeless, witnesses, level)?;
        let new: Vec<&Flaw> =
            verified.flaws.iter().filter(|flaw| !hopeless.are_near(flaw.place)).take(FLAWS_PER_RETREAT).collect();
        let is_worthwhile = level > 0 || (finer.triangles.len() <= MOST_TRIANGLES_TO_REDO && verified.flaws.len() <= 8);
        if new.is_empty() || retreats == RETREATS || !is_worthwhile {
            return Ok(verified);
        }
        new.iter().for_each(|flaw| hold_around(&mut finer, flaw.place, flaw.size / 4.0 * (1 << retreats) as f32));
        retreats += 1;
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
