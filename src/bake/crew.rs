//! Shares tiles among the threads, and tells the job's owner how far they are.

use std::sync::{Mutex, OnceLock};

use super::Progress;
use super::plan::Site;
use crate::error::{Error, Result};
use crate::lock;
use crate::mesh::Watcher;

type Listener<'a> = Box<dyn FnMut(Progress) + Send + 'a>;

/// The owner's callbacks.
pub(super) struct Owner<'a> {
    pub on_progress: Listener<'a>,
    pub is_cancelled: Box<dyn Fn() -> bool + Send + Sync + 'a>,
}

pub(super) struct Crew<'a> {
    /// How many tiles' worth of work is done, and whom to tell.
    progress: Mutex<(f64, Listener<'a>)>,
    tiles: usize,
    is_cancelled: Box<dyn Fn() -> bool + Send + Sync + 'a>,
    /// The first error, which stops the other threads.
    failure: OnceLock<Error>,
}

/// How many threads to start. Idle ones search each other for work, so far more than there are cores would stall.
pub(super) fn size(asked: usize) -> usize {
    asked.min(std::thread::available_parallelism().map_or(0, |cores| 2 * cores.get()).max(64))
}

impl Owner<'_> {
    /// For a stage that takes the job from one fraction to another.
    pub fn part(&mut self, [from, to]: [f32; 2]) -> Owner<'_> {
        let Self { on_progress, is_cancelled } = self;
        let tell =
            move |Progress { fraction }| on_progress(Progress { fraction: (from + (to - from) * fraction).min(to) });
        Owner { on_progress: Box::new(tell), is_cancelled: Box::new(&**is_cancelled) }
    }

    pub fn finish(mut self) {
        (self.on_progress)(Progress { fraction: 1.0 });
    }

    /// Each thread has one tile at a time, which bounds the memory. One that has none helps the others.
    pub fn share_out<T: Send>(
        self,
        pool: &rayon::ThreadPool,
        sites: impl ExactSizeIterator<Item = Site> + Send,
        tiles_at_once: usize,
        work: impl Fn(Site, &Crew<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (progress, tiles, sites) = (Mutex::new((0.0, self.on_progress)), sites.len(), Mutex::new(sites));
        let next = || lock(&sites).next();
        let crew = Crew { progress, tiles, is_cancelled: self.is_cancelled, failure: OnceLock::new() };
        let by_thread = pool.broadcast(|thread| {
            let mut done = Vec::new();
            while thread.index() < tiles_at_once
                && let Some(site) = next()
            {
                match if crew.is_cancelled() { Err(Error::Cancelled) } else { work(site, &crew) } {
                    Ok(result) => done.push((site.index.to_array(), result)),
                    Err(error) => {
                        crew.failure.get_or_init(|| error);
                        break;
                    }
                }
            }
            done
        });
        let mut done: Vec<_> = by_thread.into_iter().flatten().collect();
        done.sort_unstable_by_key(|&(index, _)| index);
        crew.failure.into_inner().map_or_else(|| Ok(done.into_iter().map(|(_, result)| result).collect()), Err)
    }
}

impl Watcher for Crew<'_> {
    fn is_cancelled(&self) -> bool {
        self.failure.get().is_some() || (self.is_cancelled)()
    }

    fn advance(&self, share: f32) {
        let (done, tell) = &mut *lock(&self.progress);
        *done += f64::from(share);
        tell(Progress { fraction: (*done / self.tiles as f64) as f32 });
    }
}
