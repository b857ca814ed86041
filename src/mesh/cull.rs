//! Finds the bricks that the surface crosses or comes near, from coarse to fine.

use glam::IVec3;

use super::context::Context;
use super::octree;
use super::tile::Tile;
use crate::backend::{BRICK, Ball, Brick, Evaluator, Range, Stack};
use crate::error::Result;
use crate::field::{Lattice, Region};
use crate::parallel;

/// A block is cut into this many along each axis.
pub(super) const BRANCHING: i32 = 4;
/// Bounds the memory of the search, even where nothing can be culled.
const BLOCKS_AT_ONCE: usize = 2048;
const STACKS_AT_ONCE: usize = 4096;
/// About 10⁸ cells of surface, which take some 20 GB to mesh.
pub(super) const MAX_TILE_BRICKS: usize = 1 << 21;

pub(super) fn near_bricks(context: &Context<'_>) -> Result<Vec<Brick>> {
    let mut found = Vec::new();
    let region = context.tile.sampled;
    descend(context, &[region], first_side(region), &mut found)?;
    // The search's order follows from slope bounds, which a far shape can change.
    let place = |brick: &Brick| (brick.origin.z, brick.origin.x, brick.origin.y);
    // Sorting would move even those that are in place.
    if !found.is_sorted_by_key(place) {
        found.sort_by_cached_key(place);
    }
    Ok(found)
}

/// The side of the blocks that a region is first cut into.
pub(super) fn first_side(region: Region) -> i32 {
    let mut side = BRICK;
    while side * BRANCHING * BRANCHING < region.size().max_element() {
        side *= BRANCHING;
    }
    side
}

/// The ball that holds all of a block's samples.
fn ball(lattice: &Lattice, block: Region) -> Ball {
    let (low, high) = (lattice.point(block.first), lattice.point(block.last));
    Ball {
        centre: low.midpoint(high),
        radius: low.distance(high) * 0.501 + lattice.seam_shift() * 2.0 + lattice.offset().length(),
    }
}

pub(crate) fn may_have_surface(lattice: &Lattice, evaluator: &dyn Evaluator, blocks: &[Region]) -> Result<Vec<bool>> {
    let balls = Vec::from_iter(blocks.iter().map(|&block| ball(lattice, block)));
    Ok(evaluator.ask(&balls)?.iter().map(|range| may_cross(range, 0.0)).collect())
}

/// One of these cells that its own tile's search does not get to.
pub(super) fn first_culled(context: &Context<'_>, cells: &[IVec3]) -> Result<Option<IVec3>> {
    let lattice = context.tile.lattice;
    let way_down = |&cell: &IVec3| {
        let own = lattice.tile_at(cell);
        let tile = own.with_apron(lattice.region);
        let sides = std::iter::successors(Some(first_side(tile)), |side| (*side > BRICK).then_some(side / BRANCHING));
        sides.map(move |side| tile.block_at(cell, side)).chain([own]).map(move |block| (cell, ball(lattice, block)))
    };
    let (cells, balls): (Vec<_>, Vec<_>) = cells.iter().flat_map(way_down).unzip();
    Ok(context.ask(&balls)?.iter().position(|range| !may_cross(range, 0.0)).map(|at| cells[at]))
}

fn may_cross(range: &Range, slack: f32) -> bool {
    !(range.least > slack || range.greatest < -slack)
}

fn descend(context: &Context<'_>, parents: &[Region], side: i32, found: &mut Vec<Brick>) -> Result<()> {
    let Context { tile, .. } = context;
    let mut blocks = Vec::with_capacity(parents.len() * BRANCHING.pow(3) as usize);
    // Collecting would step through the nested iterators, which is slower.
    parents.iter().flat_map(|parent| parent.blocks(side)).for_each(|block| blocks.push(block));
    let balls = parallel::map(&blocks, |&block| ball(tile.lattice, block));
    let mut ranges = context.ask(&balls)?.into_iter();
    blocks.retain(|_| ranges.next().as_ref().is_some_and(|range| may_cross(range, tile.lattice.near())));
    if side > BRICK {
        return blocks.chunks(BLOCKS_AT_ONCE).try_for_each(|some| descend(context, some, side / BRANCHING, found));
    }
    for stacks in stacks(blocks, tile).chunks(STACKS_AT_ONCE) {
        context.bricks(stacks, found)?;
        if found.len() > MAX_TILE_BRICKS {
            return Err(tile.lattice.origin.key("voxel").too_large(format!(
                "the surface of one tile crosses more than {MAX_TILE_BRICKS} bricks of 8³ voxels: \
                 use a smaller `tile` or a larger `voxel`"
            )));
        }
    }
    Ok(())
}

fn stacks(mut bricks: Vec<Region>, tile: &Tile<'_>) -> Vec<Stack> {
    let (last, seams, turns) = (tile.sampled.last, tile.seam_planes, octree::turns(tile.lattice));
    bricks.sort_unstable_by_key(|brick| (brick.first.z, brick.first.x, brick.first.y));
    let runs = bricks.chunk_by(|below, above| above.first == below.first + IVec3::Y * BRICK);
    let stack = |run: &[Region]| Stack { origin: run[0].first, bricks: run.len() as u32, last, seams, turns };
    runs.flat_map(|run| run.chunks(Stack::TALLEST as usize)).map(stack).collect()
}
