//! Refuses a bake whose culling has relied on a `lipschitz` that does not hold.
//!
//! Every other slope bound is proved. A net is closed if each face of a brick that it crosses has a brick beyond it.

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::context::Context;
use super::cull;
use crate::backend::{BRICK, Brick};
use crate::error::Result;

/// In slope bounds. The mended inside of a function that is zero there jumps by up to five of them in a voxel.
const TOO_STEEP: f32 = 6.0;

pub(super) fn refuse(context: &Context<'_>, bricks: &[Brick]) -> Result<()> {
    let program = context.program;
    if !program.has_promised_slope() {
        return Ok(());
    }
    let (lattice, tile) = (context.tile.lattice, context.tile.sampled);
    let found = FxHashSet::from_iter(bricks.iter().map(|brick| brick.origin));
    let mut beyond_seams = Vec::new();
    for brick in bricks {
        let size = (tile.last - brick.origin).min(IVec3::splat(BRICK));
        for (axis, way) in IVec3::AXES.into_iter().enumerate() {
            let mut steps = face(size, axis).flat_map(|foot| (0..size[axis]).map(move |along| foot + way * along));
            let change = |&at: &IVec3| (f32::from(brick.sample(at + way)) - f32::from(brick.sample(at))).abs();
            if let Some(at) = steps.find(|at| change(at) > TOO_STEEP * program.steepest_slope() * lattice.voxel) {
                return Err(program.too_steep(lattice.point(brick.origin + at)));
            }
            for (along, cell) in [(0, brick.origin - way), (size[axis], brick.origin + way * size)] {
                let is_inside = |foot: IVec3| brick.sample(foot + way * along).is_inside();
                let is_crossed =
                    |foot: &IVec3| face(IVec3::ONE, axis).any(|corner| is_inside(*foot + corner) != is_inside(*foot));
                // The very cell that the surface goes on in: others of that face may belong to a tile that has none.
                let Some(cell) = face(size - 1, axis).find(is_crossed).map(|foot| cell + foot) else { continue };
                if !lattice.region.holds(cell) {
                    continue;
                } else if !tile.holds(cell) {
                    beyond_seams.push(cell);
                } else if !found.contains(&tile.block_at(cell, BRICK).first) {
                    return Err(program.too_steep(lattice.point(cell)));
                }
            }
        }
    }
    cull::first_culled(context, &beyond_seams)?.map_or(Ok(()), |cell| Err(program.too_steep(lattice.point(cell))))
}

/// The samples of a brick's low face along an axis.
fn face(size: IVec3, axis: usize) -> impl Iterator<Item = IVec3> {
    let [first, second] = [1, 2].map(|turn| (axis + turn) % 3);
    (0..=size[first])
        .flat_map(move |a| (0..=size[second]).map(move |b| IVec3::AXES[first] * a + IVec3::AXES[second] * b))
}
