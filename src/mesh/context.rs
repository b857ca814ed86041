//! What every stage of one tile works with: the tile, the field, and the clock.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use glam::Vec3;

use super::surface::Vertex;
use super::tile::{Sides, Tile};
use crate::backend::{Brick, Evaluator, Job, Project, Stack};
use crate::error::{Error, Result};

/// Bounds the wait between two looks at the cancel callback.
const JOBS_AT_ONCE: usize = 1 << 17;

/// What a tile's time is booked under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Sample,
    Extract,
    Fit,
    Simplify,
    Verify,
    Shade,
    /// Waiting for the backend's answers about points, in any of the stages above.
    Evaluate,
}

impl Stage {
    pub const NAMES: [&str; 7] = ["sample", "extract", "fit", "simplify", "verify", "shade", "evaluate"];
}

pub(crate) type Times = [Duration; Stage::NAMES.len()];

/// Whoever waits for a tile.
pub(crate) trait Watcher {
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Another share of the tile is done. Its shares add up to one.
    fn advance(&self, _share: f32) {}
}

impl Watcher for () {}

/// A point to be moved onto the surface.
#[derive(Clone, Copy)]
pub(super) struct Seed {
    pub position: Vec3,
    /// The sides whose border it belongs to.
    pub sides: Sides,
    /// About how far it may have to go.
    pub stride: f32,
}

pub(super) struct Context<'a> {
    pub tile: Tile<'a>,
    evaluator: &'a dyn Evaluator,
    watcher: &'a dyn Watcher,
    clock: RefCell<(Stage, Instant, Times)>,
}

impl<'a> Context<'a> {
    pub fn new(tile: Tile<'a>, evaluator: &'a dyn Evaluator, watcher: &'a dyn Watcher) -> Self {
        Self { tile, evaluator, watcher, clock: RefCell::new((Stage::Sample, Instant::now(), Times::default())) }
    }

    pub fn voxel(&self) -> f32 {
        self.tile.lattice.voxel
    }

    /// Books the time from now on under this stage, and returns the one that ends.
    pub fn enter(&self, next: Stage) -> Stage {
        let (stage, since, times) = &mut *self.clock.borrow_mut();
        let now = Instant::now();
        times[*stage as usize] += now - std::mem::replace(since, now);
        std::mem::replace(stage, next)
    }

    pub fn times(self) -> Times {
        self.enter(Stage::Sample);
        self.clock.into_inner().2
    }

    pub fn ask<J: Job>(&self, jobs: &[J]) -> Result<Vec<J::Answer>> {
        let stage = self.enter(Stage::Evaluate);
        let mut answers = Vec::new();
        for jobs in jobs.chunks(JOBS_AT_ONCE) {
            self.go_on()?;
            append(&mut answers, self.evaluator.ask(jobs)?);
        }
        self.enter(stage);
        Ok(answers)
    }

    pub fn bricks(&self, stacks: &[Stack], found: &mut Vec<Brick>) -> Result<()> {
        self.go_on()?;
        self.evaluator.bricks(stacks).map(|bricks| append(found, bricks))
    }

    /// Moves each seed onto the surface. One that would stray to another part of it stays put.
    pub fn project(&self, seeds: &[Seed]) -> Result<Vec<Vertex>> {
        let job = |seed: &Seed| Project {
            start: seed.position,
            stride: seed.stride,
            pinned: self.tile.walls(seed.sides).axes(),
        };
        let feet = self.ask(&seeds.iter().map(job).collect::<Vec<_>>())?;
        let vertices = seeds.iter().zip(feet).map(|(seed, foot)| {
            let is_near = foot.position.distance(seed.position) <= 3.0 * seed.stride;
            let position = self.tile.settle(if is_near { foot.position } else { seed.position }, seed.sides);
            Vertex { normal: foot.normal, bend: foot.bend, ..Vertex::at(position, seed.sides) }
        });
        Ok(vertices.collect())
    }

    fn go_on(&self) -> Result<()> {
        if self.watcher.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Copies nothing in the usual case of one part.
fn append<T>(all: &mut Vec<T>, mut part: Vec<T>) {
    if all.is_empty() { *all = part } else { all.append(&mut part) }
}
