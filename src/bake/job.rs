//! One bake: shares the tiles among the threads, and gathers their meshes.

use std::fmt;
use std::num::Wrapping;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use glam::IVec3;

use super::recipe::{Made, Recipe};
use super::{Baked, Baker, Field};
use crate::error::{Error, Result};
use crate::export::Export;
use crate::field::Region;
use crate::mesh::{self, Survey, Watcher};
use crate::scene::Scene;

/// How far a bake has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// From 0 to 1. It never goes down.
    pub fraction: f32,
}

type Listener<'a> = Box<dyn FnMut(Progress) + Send + 'a>;

/// A bake that has not started yet.
///
/// ```no_run
/// # use std::sync::atomic::{AtomicBool, Ordering};
/// # let (baker, scene) = (dunebake::Baker::new(dunebake::Backend::Auto)?, dunebake::Scene::new());
/// let stop = AtomicBool::new(false);
/// let baked = baker
///     .job(&scene)
///     .on_progress(|progress| eprintln!("{:.0}%", progress.fraction * 100.0))
///     .cancel_when(|| stop.load(Ordering::Relaxed))
///     .run()?;
/// # Ok::<(), dunebake::Error>(())
/// ```
#[must_use]
pub struct Job<'a> {
    baker: &'a Baker,
    scene: &'a Scene,
    export: Export,
    on_progress: Listener<'a>,
    is_cancelled: Box<dyn Fn() -> bool + Send + Sync + 'a>,
}

impl<'a> Job<'a> {
    pub(super) fn new(baker: &'a Baker, scene: &'a Scene) -> Self {
        Self { baker, scene, export: Export::new(), on_progress: Box::new(|_| {}), is_cancelled: Box::new(|| false) }
    }

    /// Bakes for an engine, with colliders or with textures. [`Baked::write`] then writes it so.
    pub fn export(self, export: Export) -> Self {
        Self { export, ..self }
    }

    /// Has the worker threads call this, one at a time, as the bake advances.
    pub fn on_progress(self, callback: impl FnMut(Progress) + Send + 'a) -> Self {
        Self { on_progress: Box::new(callback), ..self }
    }

    /// Has the worker threads ask this often. Once it says yes, the bake ends with [`Error::Cancelled`].
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self { is_cancelled: Box::new(is_cancelled), ..self }
    }

    /// Bakes, and returns when that is done.
    pub fn run(self) -> Result<Baked> {
        let start = Instant::now();
        let recipe = Recipe::new(self.baker, self.scene, self.export)?;
        let field = &recipe.field;
        let tiles = field.pool.install(|| candidates(field))?;
        recipe.check_limits(tiles.len())?;
        let prepared = start.elapsed();
        let watch = Watch {
            progress: Mutex::new((0.0, self.on_progress)),
            tiles: tiles.len(),
            is_cancelled: self.is_cancelled,
            failure: OnceLock::new(),
        };
        let made = make_all(&recipe, &tiles, watch)?;
        if made.iter().all(|made| made.tile.levels.is_empty()) {
            return Err(Error::NoSurface { place: field.program.lattice.origin.file() });
        }
        if made.iter().map(|made| made.seam_sum).sum::<Wrapping<u64>>() != Wrapping(0) {
            return Err(Error::device("it gave two answers about the same point, so the tiles' seams do not match"));
        }
        Ok(Baked::new(self.baker.adapter(), &recipe, made, prepared, start.elapsed()))
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("baker", self.baker).finish_non_exhaustive()
    }
}

/// The tiles that may have surface, unless the job is too large.
fn candidates(field: &Field) -> Result<Vec<(IVec3, Region)>> {
    let (lattice, evaluator) = (&field.program.lattice, &*field.evaluator);
    evaluator.warm_up()?;
    if !Survey::is_needless(lattice) {
        Survey::new(lattice, evaluator)?.check_limits(lattice, field.program.is_bounded)?;
    }
    let regions: Vec<Region> = lattice.tiles().map(|(_, region)| region).collect();
    let verdicts = mesh::may_have_surface(lattice, evaluator, &regions)?;
    Ok(lattice.tiles().zip(verdicts).filter_map(|(tile, may)| may.then_some(tile)).collect())
}

/// Each thread has one tile at a time, which bounds the memory. One that finds no more helps the others.
fn make_all(recipe: &Recipe, tiles: &[(IVec3, Region)], watch: Watch<'_>) -> Result<Vec<Made>> {
    let next = AtomicUsize::new(0);
    let by_thread = recipe.field.pool.broadcast(|_| {
        let mut done = Vec::new();
        while let Some(&(index, region)) = tiles.get(next.fetch_add(1, Ordering::Relaxed)) {
            match recipe.make(index, region, &watch) {
                Ok(made) => done.push(made),
                Err(error) => {
                    watch.failure.get_or_init(|| error);
                    break;
                }
            }
        }
        done
    });
    let mut made: Vec<Made> = by_thread.into_iter().flatten().collect();
    made.sort_unstable_by_key(|made| made.tile.index);
    watch.failure.into_inner().map_or(Ok(made), Err)
}

struct Watch<'a> {
    /// How many tiles' worth of work is done, and whom to tell.
    progress: Mutex<(f64, Listener<'a>)>,
    tiles: usize,
    is_cancelled: Box<dyn Fn() -> bool + Send + Sync + 'a>,
    /// The first error, which stops the other threads.
    failure: OnceLock<Error>,
}

impl Watcher for Watch<'_> {
    fn is_cancelled(&self) -> bool {
        self.failure.get().is_some() || (self.is_cancelled)()
    }

    fn advance(&self, share: f32) {
        let (done, tell) = &mut *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        *done += f64::from(share);
        tell(Progress { fraction: (*done / self.tiles as f64) as f32 });
    }
}
