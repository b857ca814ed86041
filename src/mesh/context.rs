//! What every stage of one tile works with: the tile, the field, and the clock.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::tile::Tile;
use crate::backend::{Brick, Evaluator, Job, Stack};
use crate::error::{Error, Result};
use crate::field::Program;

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

pub(super) struct Context<'a> {
    pub tile: Tile<'a>,
    pub program: &'a Program,
    /// Newton's method takes the zeros between faces that touch for surface.
    pub has_touching_faces: bool,
    evaluator: &'a dyn Evaluator,
    watcher: &'a dyn Watcher,
    clock: RefCell<(Stage, Instant, Times)>,
}

impl<'a> Context<'a> {
    pub fn new(tile: Tile<'a>, program: &'a Program, evaluator: &'a dyn Evaluator, watcher: &'a dyn Watcher) -> Self {
        Self {
            tile,
            program,
            has_touching_faces: false,
            evaluator,
            watcher,
            clock: RefCell::new((Stage::Sample, Instant::now(), Times::default())),
        }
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

    fn go_on(&self) -> Result<()> {
        if self.watcher.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Copies nothing in the usual case of one part.
fn append<T>(all: &mut Vec<T>, mut part: Vec<T>) {
    if all.is_empty() { *all = part } else { all.append(&mut part) }
}
