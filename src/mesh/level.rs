//! Makes each level from the one before, and falls back on that one wherever it cannot be mended.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashSet;

use super::context::{Context, Stage};
use super::geometry::triangle_distance_squared;
use super::simplify::simplify;
use super::surface::{Hold, Surface, Vertex};
use super::verify::{Flaw, Verified, verify};
use crate::backend::BRICK;
use crate::error::Result;
use crate::field::Lattice;

const RETREATS: u32 = 5;
/// The net has not been verified, so it only offers a fresh start, which is not worth a larger tile's time.
const MOST_TRIANGLES_TO_REDO: usize = 20_000;
/// Each costs a pass over the finer level.
const FLAWS_PER_RETREAT: usize = 64;

/// `inherited` are the places where `finer` is at fault too, which no retreat could help.
pub(super) fn next(
    context: &Context<'_>,
    mut finer: Surface,
    inherited: &[Vec3],
    witnesses: &mut Vec<Vertex>,
    level: usize,
) -> Result<Verified> {
    let lattice = context.tile.lattice;
    let known: FxHashSet<IVec3> = inherited.iter().map(|&place| brick_at(lattice, place)).collect();
    let is_new = |flaw: &&Flaw| {
        let brick = brick_at(lattice, flaw.place);
        !(0..27).any(|index| known.contains(&(brick + IVec3::new(index % 3, index / 3 % 3, index / 9) - 1)))
    };
    finer.vertices.iter_mut().for_each(Vertex::release);
    let mut retreats = 0;
    loop {
        context.enter(Stage::Simplify);
        let simplified = simplify(context, &finer, lattice.tolerances[level])?;
        context.enter(Stage::Verify);
        let verified = verify(context, simplified, witnesses, level)?;
        let new: Vec<&Flaw> = verified.flaws.iter().filter(is_new).take(FLAWS_PER_RETREAT).collect();
        if new.is_empty() || retreats == RETREATS || (level == 0 && finer.triangles.len() > MOST_TRIANGLES_TO_REDO) {
            return Ok(verified);
        }
        crate::count("retreats", 1);
        new.iter().for_each(|flaw| hold_around(&mut finer, flaw.place, flaw.size / 4.0 * (1 << retreats) as f32));
        retreats += 1;
    }
}

pub(super) fn brick_at(lattice: &Lattice, place: Vec3) -> IVec3 {
    (place / (lattice.voxel * BRICK as f32)).floor().as_ivec3()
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
