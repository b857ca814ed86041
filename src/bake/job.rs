//! One bake, into memory or into a folder.

use std::collections::BTreeMap;
use std::fmt;
use std::num::Wrapping;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::budget::{self, Trial};
use super::cache::Kept;
use super::crew::{Crew, Owner};
use super::keys::Keys;
use super::plan::{Plan, Scope, Site};
use super::recipe::{Made, Recipe, check_texels};
use super::{Baked, Baker, Cache, Report, Tree, stream};
use crate::error::{Error, Place, Result};
use crate::export::Figures;
use crate::field::{Lattice, Memo};
use crate::mesh::{self, Watcher};
use crate::scene::{Export, Scene};
use crate::settle::Settled;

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
    export: Export,
    tree: Option<Tree>,
    scope: Scope,
    cache: Option<&'a mut Cache>,
    owner: Owner<'a>,
}

impl<'a> Job<'a> {
    pub(super) fn new(baker: &'a Baker, scene: &'a Scene) -> Self {
        let owner = Owner { on_progress: Box::new(|_| {}), is_cancelled: Box::new(|| false) };
        Self { baker, scene, export: Export::new(), tree: None, scope: Scope::default(), cache: None, owner }
    }

    /// Bakes for an engine, with colliders or with textures. [`Baked::write`] then writes it so.
    ///
    /// What it leaves unset is as the scene's `[export]` says.
    pub fn export(self, export: Export) -> Self {
        Self { export, ..self }
    }

    /// Has [`write_tiles`](Self::write_tiles) also write a tree over the tiles, which takes the place of `lods`.
    pub fn tree(self, tree: Tree) -> Self {
        Self { tree: Some(tree), ..self }
    }

    /// Bakes only the tiles that meet this box. They are those of the whole bake, to the byte.
    pub fn region(self, min: [f32; 3], max: [f32; 3]) -> Self {
        Self { scope: Scope { region: Some([min, max]), ..self.scope }, ..self }
    }

    /// Bakes only one of `count` shares of the tiles, numbered from 1. [`merge`](crate::merge) joins their folders.
    pub fn shard(self, number: u32, count: u32) -> Self {
        Self { scope: Scope { shard: Some([number, count]), ..self.scope }, ..self }
    }

    /// Bakes fewer tiles at once, to work within about this many bytes. The finished tiles of [`run`](Self::run) are extra.
    pub fn memory(self, bytes: u64) -> Self {
        Self { scope: Scope { memory: Some(bytes), ..self.scope }, ..self }
    }

    /// Has [`run`](Self::run) take from the cache each tile that would come out the same, and put the others into it.
    ///
    /// A folder of tiles is its own cache. There this only spares pruning many shapes again.
    pub fn cache(self, cache: &'a mut Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Has the worker threads call this, one at a time, as the bake advances.
    pub fn on_progress(self, callback: impl FnMut(Progress) + Send + 'a) -> Self {
        Self { owner: Owner { on_progress: Box::new(callback), ..self.owner }, ..self }
    }

    /// Has the worker threads ask this often. Once it says yes, the bake ends with [`Error::Cancelled`].
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self { owner: Owner { is_cancelled: Box::new(is_cancelled), ..self.owner }, ..self }
    }

    /// Bakes, and returns when that is done.
    pub fn run(mut self) -> Result<Baked> {
        if self.tree.is_some() {
            return Err(Place::default().invalid("a tree is baked into a folder of tiles"));
        }
        let (start, recipe, plan) = self.prepare()?;
        let (sites, adapter) = (Vec::from_iter(plan.chosen()), self.baker.adapter());
        check_texels(recipe.planned_texels(sites.len()))?;
        let mut report = Report::prepared(self.scene, adapter, start, plan.warnings.clone());
        let cached = self.cache.map(|cache| (Keys::new(&recipe, adapter), Mutex::new(&mut cache.tiles)));
        let texels = AtomicU64::new(0);
        let made = self.owner.share_out(&recipe.field.pool, &sites, plan.tiles_at_once, |site, crew| {
            let made = match &cached {
                Some((keys, kept)) => reuse_or_make(site, keys, kept, crew),
                None => recipe.make(site.index, site.region, crew, None),
            }?;
            let atlas = made.tile.levels.first().and_then(|mesh| mesh.atlas.as_ref());
            let own = atlas.map_or(0, |atlas| u64::from(atlas.size).pow(2));
            check_texels(texels.fetch_add(own, Ordering::Relaxed) + own).map(|()| made)
        })?;

        let is_matched = !plan.is_whole() || made.iter().map(|made| made.seam_sum).sum::<Wrapping<u64>>().0 == 0;
        if let Some(kept) = cached.and_then(|(_, kept)| kept.into_inner().ok()).filter(|_| plan.is_whole()) {
            kept.retain(|index, _| is_matched && made.binary_search_by_key(index, |made| made.tile.index).is_ok());
        }
        made.iter().for_each(|made| report.book(&made.times));
        let made = Vec::from_iter(made.into_iter().filter(|made| !made.tile.levels.is_empty()));
        report.reused = made.iter().filter(|made| made.times.is_empty()).count();
        report.missing = plan.sites.len() - sites.len();
        let tiles = Vec::from_iter(made.into_iter().map(|made| made.tile));
        if tiles.is_empty() {
            return Err(Error::NoSurface { place: recipe.field.program.lattice.origin.file() });
        }
        if !is_matched {
            return Err(mesh::mismatched_seams());
        }
        let report = report.finished(self.scene, &recipe, &Vec::from_iter(tiles.iter().map(Figures::of)), start);
        Ok(Baked { tiles, format: recipe.format, report })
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
        let (parts, whole) = (Vec::from_iter(parts), Scope { memory: self.scope.memory, ..Scope::default() });
        Self { scope: whole, ..self }.write(folder.as_ref(), &Vec::from_iter(parts.iter().map(AsRef::as_ref)))
    }

    fn write(mut self, folder: &Path, shards: &[&Path]) -> Result<Report> {
        let (start, recipe, plan) = self.prepare()?;
        let keys = Keys::new(&recipe, self.baker.adapter());
        let mut report = Report::prepared(self.scene, self.baker.adapter(), start, plan.warnings.clone());
        let tiles = stream::write((folder, shards, self.tree), (&recipe, &keys, &plan), self.owner, &mut report)?;
        Ok(report.finished(self.scene, &recipe, &tiles, start))
    }

    fn prepare(&mut self) -> Result<(Instant, Recipe, Plan)> {
        let start = Instant::now();
        self.scope.validate()?;
        self.export =
            self.tree.map_or(Ok(self.export.clone()), |tree| tree.export(&self.export, &self.scene.export))?;
        self.cache.iter().for_each(|cache| cache.memo.turn());
        let memo = self.cache.as_ref().map(|cache| &cache.memo);
        let fitted = self.scene.settings.triangles.map(|budget| self.within_budget(budget, memo)).transpose()?;
        let scene = fitted.as_ref().unwrap_or(self.scene);
        let leaves = self.tree.map(|_| scene.clone().lods(1));
        let mut recipe = Recipe::new(self.baker, leaves.as_ref().unwrap_or(scene), &self.export, memo)?;
        recipe.format.is_tree = self.tree.is_some();
        let scope = &self.scope;
        let plan = recipe.field.pool.install(|| Plan::new(&recipe, scope))?;
        Ok((start, recipe, plan))
    }

    /// The scene with the tolerance that its budget allows. That is of the whole world, so all shards find the same.
    fn within_budget(&self, budget: usize, memo: Option<&Memo>) -> Result<Scene> {
        let lattice = Lattice::new(&Settled::new(self.scene, memo)?.scene)?;
        let (given, whole) = (lattice.tolerances[0], Scope { memory: self.scope.memory, ..Scope::default() });
        let with =
            |finest: f32| self.scene.clone().tolerances(lattice.tolerances.iter().map(|it| finest * (it / given)));
        let bake = |tolerance| {
            let recipe = Recipe::new(self.baker, &with(tolerance).lods(1), &self.export, memo)?;
            let plan = recipe.field.pool.install(|| Plan::new(&recipe, &whole))?;
            let owner = Owner { on_progress: Box::new(|_| {}), is_cancelled: Box::new(&*self.owner.is_cancelled) };
            let each = |site: Site, crew: &Crew<'_>| recipe.try_out(site.region, crew);
            let tiles = owner.share_out(&recipe.field.pool, &plan.sites, plan.tiles_at_once, each)?;
            let (triangles, error) = tiles.iter().fold((0, 0.0), |all, tile| (all.0 + tile.0, tile.1.max(all.1)));
            Ok(Trial { tolerance, triangles, error })
        };
        match budget::search(budget, given, lattice.useful_tolerances(), bake)? {
            Trial { tolerance, triangles, .. } if triangles <= budget => Ok(with(tolerance)),
            Trial { triangles, .. } => Err(lattice.origin.key("triangles").invalid(format!(
                "no tolerance brings level 0 under {budget} `triangles`: its pieces, holes and seams keep {triangles}. \
                 Allow more, or use a larger `tile` or `voxel`"
            ))),
        }
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("baker", self.baker).finish_non_exhaustive()
    }
}

/// A tile that is reused has taken no time.
fn reuse_or_make(
    site: Site,
    keys: &Keys<'_>,
    kept: &Mutex<&mut BTreeMap<[i32; 3], Kept>>,
    crew: &Crew<'_>,
) -> Result<Made> {
    let (index, kept) = (site.index.to_array(), || kept.lock().unwrap_or_else(PoisonError::into_inner));
    // Each lock is a statement of its own, so that none is held while a key is worked out.
    let stamp = kept().get(&index).map(|earlier| earlier.stamp);
    let holds = stamp.is_some_and(|stamp| keys.still_holds(&stamp, site.region));
    let earlier = kept().get(&index).filter(|_| holds).cloned();
    if let Some(Kept { tile, seam_sum, .. }) = earlier {
        crew.advance(1.0);
        return Ok(Made { tile, seam_sum, times: Vec::new() });
    }
    let (stamp, made) = keys.make(site.index, site.region, crew)?;
    kept().insert(index, Kept { stamp, tile: made.tile.clone(), seam_sum: made.seam_sum });
    Ok(made)
}
