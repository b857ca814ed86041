//! One bake, into memory or into a folder.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::crew::Owner;
use super::live::cache_of;
use super::order::{Attempt, Order};
use super::pass::Pass;
use super::plan::Scope;
use super::{Baked, Baker, Cache, Live, Report, Tree};
use crate::error::{Error, Place, Result};
use crate::scene::{Edits, Export, Scene};

/// How far a bake has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// From 0 to 1. It never goes down.
    pub fraction: f32,
}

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
    order: Order,
    cache: Option<&'a mut Cache>,
    owner: Owner<'a>,
}

impl<'a> Job<'a> {
    pub(super) fn new(baker: &'a Baker, scene: &'a Scene) -> Self {
        let owner = Owner { on_progress: Box::new(|_| {}), is_cancelled: Box::new(|| false) };
        Self { baker, scene, order: Order::default(), cache: None, owner }
    }

    /// Bakes for an engine, with colliders or with textures. [`Baked::write`] then writes it so.
    ///
    /// What it leaves unset is as the scene's `[export]` says.
    pub fn export(self, export: Export) -> Self {
        Self { order: Order { export, ..self.order }, ..self }
    }

    /// Has [`write_tiles`](Self::write_tiles) also write a tree over the tiles, which takes the place of `lods`.
    pub fn tree(self, tree: Tree) -> Self {
        Self { order: Order { tree: Some(tree), ..self.order }, ..self }
    }

    /// Bakes only the tiles that meet this box. They are those of the whole bake, to the byte.
    pub fn region(self, min: [f32; 3], max: [f32; 3]) -> Self {
        self.scoped(|scope| Scope { region: Some([min, max]), ..scope })
    }

    /// Bakes only one of `count` shares of the tiles, numbered from 1. [`merge`](crate::merge) joins their folders.
    pub fn shard(self, number: u32, count: u32) -> Self {
        self.scoped(|scope| Scope { shard: Some([number, count]), ..scope })
    }

    /// Bakes fewer tiles at once, to work within about this many bytes. The finished tiles of [`run`](Self::run) are extra.
    pub fn memory(self, bytes: u64) -> Self {
        self.scoped(|scope| Scope { memory: Some(bytes), ..scope })
    }

    /// Has [`run`](Self::run) take from the cache each tile that would come out the same, and put the others into it.
    ///
    /// A folder of tiles is its own cache. There this only spares pruning many shapes again.
    pub fn cache(self, cache: &'a mut Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Has the worker threads call this, one at a time, as the bake advances.
    pub fn on_progress(self, mut callback: impl FnMut(Progress) + Send + 'a) -> Self {
        // A job may start again on the CPU.
        let mut furthest = 0.0;
        let onward = move |Progress { fraction }| {
            furthest = fraction.max(furthest);
            callback(Progress { fraction: furthest });
        };
        Self { owner: Owner { on_progress: Box::new(onward), ..self.owner }, ..self }
    }

    /// Has the worker threads ask this often. Once it says yes, the bake ends with [`Error::Cancelled`].
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self { owner: Owner { is_cancelled: Box::new(is_cancelled), ..self.owner }, ..self }
    }

    /// Bakes, and returns when that is done. A [region](Self::region) or a shard with no surface has no tiles.
    pub fn run(self) -> Result<Baked> {
        self.check_in_memory()?;
        let (cache, is_part) = (self.cache.as_deref(), self.order.scope.is_part());
        self.order.attempt(self.baker, self.scene, cache.map(|it| &it.memo), self.owner, |attempt, owner| {
            let Attempt { scene, start, recipe, plan, report, .. } = attempt;
            let pass = Pass::new(&recipe, &plan, cache.map(|it| &it.tiles))?;
            let made = pass.make(Vec::from_iter(plan.chosen()).into_iter(), owner, |_| {})?;
            let report = pass.check(&made).map(|()| pass.report(scene, &made, report, start))?;
            let tiles = made.into_iter().map(|made| made.tile).filter(|tile| !tile.levels.is_empty());
            match Vec::from_iter(tiles.map(Arc::unwrap_or_clone)) {
                tiles if tiles.is_empty() && !is_part => Err(Error::NoSurface { place: scene.settings.origin.file() }),
                tiles => Ok(Baked { tiles, format: recipe.format.clone(), report }),
            }
        })
    }

    /// Bakes into a folder, with a .glb for each tile and a `manifest.json`. No finished tile stays in memory.
    ///
    /// Tiles that are already there, whole and up to date, are kept. So this also finishes a bake that was interrupted.
    /// Refuses if a file that dunebake did not write has the name of the manifest, or of a tile that is to be baked.
    pub fn write_tiles(self, folder: impl AsRef<Path>) -> Result<Report> {
        self.write(folder.as_ref(), &[])
    }

    /// Like [`merge`](crate::merge), for parts that this very job has baked. It then finishes their [tree](Self::tree).
    pub fn merge(self, parts: impl IntoIterator<Item = impl AsRef<Path>>, folder: impl AsRef<Path>) -> Result<Report> {
        let (parts, whole) = (Vec::from_iter(parts), |part: Scope| Scope { memory: part.memory, ..Scope::default() });
        self.scoped(whole).write(folder.as_ref(), &Vec::from_iter(parts.iter().map(AsRef::as_ref)))
    }

    /// Starts a bake that follows edits to a copy of the scene. It has its own cache, progress and cancelling.
    pub fn live(self) -> Result<Live> {
        self.check_in_memory()?;
        Live::start(self.baker.clone(), self.order, Edits::new(self.scene.clone()), Cache::new(), None)
    }

    /// Like [`live`](Self::live), with the edits that [`Live::save`] wrote. The scene must be the one that those began with.
    ///
    /// Their tiles are baked again only if the cache beside them is missing, damaged or out of date.
    pub fn live_from(self, save: impl AsRef<Path>) -> Result<Live> {
        self.check_in_memory()?;
        let edits = Edits::read(self.scene.clone(), save.as_ref())?;
        Live::start(self.baker.clone(), self.order, edits, Cache::load(&cache_of(save.as_ref())), None)
    }

    /// Like [`live`](Self::live), but keeps a [folder of tiles](Self::write_tiles) up to date. Its updates have only a report.
    pub fn live_tiles(self, folder: impl AsRef<Path>) -> Result<Live> {
        let edits = Edits::new(self.scene.clone());
        Live::start(self.baker.clone(), self.order, edits, Cache::new(), Some(folder.as_ref().into()))
    }

    fn write(self, folder: &Path, shards: &[&Path]) -> Result<Report> {
        let memo = self.cache.as_ref().map(|cache| &cache.memo);
        self.order.attempt(self.baker, self.scene, memo, self.owner, |it, owner| it.write(folder, shards, owner))
    }

    fn check_in_memory(&self) -> Result<()> {
        self.order.tree.map_or(Ok(()), |_| Err(Place::default().invalid("a tree is baked into a folder of tiles")))
    }

    fn scoped(mut self, change: impl FnOnce(Scope) -> Scope) -> Self {
        self.order.scope = change(self.order.scope);
        self
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("baker", self.baker).finish_non_exhaustive()
    }
}
