//! Sizes up a bake without doing it, by following a random sample of blocks down to their bricks.

use std::hash::BuildHasher;

use glam::IVec3;
use rustc_hash::FxBuildHasher;

use super::cull::{BRANCHING, first_side, may_have_surface};
use crate::backend::{BRICK, Brick, Evaluator, Stack};
use crate::error::Result;
use crate::field::{Lattice, Region};

/// How many blocks are followed at each size.
const FOLLOWED: usize = 1024;
/// Sampling this many bricks takes minutes even on a GPU.
const MAX_SAMPLED_BRICKS: f64 = (1_u64 << 30) as f64;
/// More than any .glb could hold the mesh of.
const MAX_SURFACE_CELLS: f64 = (1_u64 << 32) as f64;
const EDGES_IN_BRICK: f64 = (3 * BRICK.pow(3)) as f64;

pub(crate) struct Survey {
    /// Bricks that culling cannot rule out.
    pub sampled_bricks: f64,
    /// Bricks that the surface crosses.
    pub crossed_bricks: f64,
    /// About the cells that the surface crosses.
    pub surface_cells: f64,
    /// Whether no block was left out, so that the counts are exact.
    pub is_complete: bool,
    /// Some of the crossed bricks, in random order.
    pub examples: Vec<IVec3>,
}

impl Survey {
    pub fn new(lattice: &Lattice, evaluator: &dyn Evaluator) -> Result<Self> {
        Self::of(unculled(lattice, evaluator)?, lattice, evaluator)
    }

    fn of((blocks, weight): (Vec<Region>, f64), lattice: &Lattice, evaluator: &dyn Evaluator) -> Result<Self> {
        let stack = |block: &Region| Stack {
            origin: block.first,
            bricks: 1,
            last: lattice.region.last,
            seams: Stack::NO_SEAMS,
            turns: [0.0; 3],
        };
        let crossed = evaluator.bricks(&blocks.iter().map(stack).collect::<Vec<_>>())?;
        Ok(Self {
            sampled_bricks: blocks.len() as f64 * weight,
            crossed_bricks: crossed.len() as f64 * weight,
            surface_cells: crossed.iter().map(crossed_edges).sum::<usize>() as f64 * weight,
            is_complete: weight == 1.0,
            examples: crossed.iter().map(|brick| brick.origin).collect(),
        })
    }

    /// Checks the limits for a job that bakes this share of the tiles. It looks no closer than it must to pass.
    pub fn admit(lattice: &Lattice, evaluator: &dyn Evaluator, share: f64, is_bounded: bool) -> Result<()> {
        if lattice.region.cells() <= MAX_SURFACE_CELLS {
            return Ok(());
        }
        let (blocks, weight) = unculled(lattice, evaluator)?;
        if blocks.len() as f64 * weight * share * EDGES_IN_BRICK <= MAX_SURFACE_CELLS {
            return Ok(());
        }
        Self::of((blocks, weight * share), lattice, evaluator)?.check_limits(lattice, is_bounded)
    }

    pub fn check_limits(&self, lattice: &Lattice, is_bounded: bool) -> Result<()> {
        let (voxel, origin) = (lattice.voxel, &lattice.origin);
        if self.surface_cells > MAX_SURFACE_CELLS {
            return Err(origin.key("voxel").too_large(format!(
                "with a voxel of {voxel:?} the surface crosses about {:.0e} cells, over the limit of \
                 {MAX_SURFACE_CELLS:.0e}: use a larger voxel{}",
                self.surface_cells,
                lattice.or_smaller_bounds()
            )));
        }
        if self.sampled_bricks > MAX_SAMPLED_BRICKS {
            return Err(origin.key("voxel").too_large(format!(
                "with a voxel of {voxel:?} about {:.0e} bricks need sampling, over the limit of \
                 {MAX_SAMPLED_BRICKS:.0e}: use a larger voxel{}{}",
                self.sampled_bricks,
                lattice.or_smaller_bounds(),
                if is_bounded { "" } else { ", or give each `code` shape a `lipschitz` that holds" }
            )));
        }
        Ok(())
    }
}

/// Some of the bricks that culling cannot rule out, and how many each stands for.
fn unculled(lattice: &Lattice, evaluator: &dyn Evaluator) -> Result<(Vec<Region>, f64)> {
    let (mut blocks, mut side) = (vec![lattice.region], first_side(lattice.region));
    // How many blocks each of those that are followed stands for.
    let mut weight = 1.0;
    while side >= BRICK {
        blocks = blocks.iter().flat_map(|parent| parent.blocks(side)).collect();
        let mut verdicts = may_have_surface(lattice, evaluator, &blocks)?.into_iter();
        blocks.retain(|_| verdicts.next() == Some(true));
        blocks.sort_by_cached_key(|block| shuffled(block.first, side));
        // Few of the bricks that cannot be culled may be crossed, so more of them are looked at.
        let followed = if side == BRICK { 16 * FOLLOWED } else { FOLLOWED };
        weight *= (blocks.len() as f64 / followed as f64).max(1.0);
        blocks.truncate(followed);
        side /= BRANCHING;
    }
    Ok((blocks, weight))
}

fn shuffled(place: IVec3, side: i32) -> u64 {
    let once = FxBuildHasher.hash_one((place, side));
    FxBuildHasher.hash_one(once ^ once >> 29)
}

/// A net has about as many vertices as the surface crosses lattice edges.
fn crossed_edges(brick: &Brick) -> usize {
    let is_inside = |[x, y, z]: [usize; 3]| f32::from(brick.samples[z][x][y]) < 0.0;
    let crossed = |cell: usize| {
        let [x, y, z] = [cell & 7, cell >> 3 & 7, cell >> 6];
        [[x + 1, y, z], [x, y + 1, z], [x, y, z + 1]]
            .into_iter()
            .filter(|&end| is_inside(end) != is_inside([x, y, z]))
            .count()
    };
    (0..512).map(crossed).sum()
}
