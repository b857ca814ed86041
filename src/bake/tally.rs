//! Counts what a bake asks of its backend.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How much work a bake gave its backend. Unlike its times, these are the same on every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Work {
    /// How often a tile waited for answers.
    pub trips: u64,
    /// Of the lattice, in the bricks that could not be culled.
    pub samples: u64,
    /// Questions about a point, a ball or a triangle, each of which takes some samples of its own.
    pub queries: u64,
}

#[derive(Default)]
pub(super) struct Tally([AtomicU64; 3]);

impl Tally {
    pub fn trip(&self, samples: usize, queries: usize) {
        self.0.iter().zip([1, samples, queries]).for_each(|(total, more)| _ = total.fetch_add(more as u64, Relaxed));
    }

    pub fn work(&self) -> Work {
        let [trips, samples, queries] = self.0.each_ref().map(|total| total.load(Relaxed));
        Work { trips, samples, queries }
    }
}
