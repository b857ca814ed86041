//! One pass over a plan's tiles that keeps them in memory, and takes from a cache those that would come out the same.

use std::collections::BTreeMap;
use std::num::Wrapping;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::Report;
use super::cache::Kept;
use super::crew::Owner;
use super::keys::Keys;
use super::plan::{Plan, Site};
use super::recipe::{Made, Recipe, check_texels};
use crate::error::Result;
use crate::export::Figures;
use crate::scene::Scene;
use crate::{lock, mesh};

pub(super) type Shelf = Mutex<BTreeMap<[i32; 3], Kept>>;

pub(super) struct Pass<'a> {
    recipe: &'a Recipe,
    plan: &'a Plan,
    cached: Option<(Keys<'a>, &'a Shelf)>,
    texels: AtomicU64,
}

impl<'a> Pass<'a> {
    pub fn new(recipe: &'a Recipe, plan: &'a Plan, kept: Option<&'a Shelf>) -> Result<Self> {
        check_texels(recipe.planned_texels(plan.chosen().count()))?;
        Ok(Self { recipe, plan, cached: kept.map(|kept| (Keys::new(recipe), kept)), texels: AtomicU64::new(0) })
    }

    /// Starts them in the order given, shows `each` one as it is finished, and returns them in the order of their indices.
    pub fn make(
        &self,
        sites: impl ExactSizeIterator<Item = Site> + Send,
        owner: Owner<'_>,
        each: impl Fn(&Made) + Sync,
    ) -> Result<Vec<Made>> {
        owner.share_out(&self.recipe.field.pool, sites, self.plan.tiles_at_once, |site, crew| {
            let made = self.reuse_or_make(site, crew)?;
            let atlas = made.tile.levels.first().and_then(|mesh| mesh.atlas.as_ref());
            let own = atlas.map_or(0, |atlas| u64::from(atlas.size).pow(2));
            check_texels(self.texels.fetch_add(own, Ordering::Relaxed) + own)?;
            each(&made);
            Ok(made)
        })
    }

    /// A tile that is reused has taken no time.
    fn reuse_or_make(&self, site: Site, watcher: &(dyn mesh::Watcher + Sync)) -> Result<Made> {
        let Some((keys, kept)) = &self.cached else { return self.recipe.make(site.index, site.region, watcher, None) };
        let earlier = lock(kept).get(&site.index.to_array()).cloned();
        if let Some(Kept { tile, seam_sum, .. }) = earlier.filter(|it| keys.still_holds(&it.stamp, site.region)) {
            watcher.advance(1.0);
            return Ok(Made { tile, seam_sum, times: Vec::new() });
        }
        let (stamp, made) = keys.make(site.index, site.region, watcher)?;
        lock(kept).insert(site.index.into(), Kept { stamp, tile: Arc::clone(&made.tile), seam_sum: made.seam_sum });
        Ok(made)
    }

    /// `made` has all that were chosen, in order. Of a whole world, their seams must match, and the cache keeps no others.
    pub fn check(&self, made: &[Made]) -> Result<()> {
        let is_matched = !self.plan.is_whole() || made.iter().map(|made| made.seam_sum).sum::<Wrapping<u64>>().0 == 0;
        if let Some((_, kept)) = self.cached.as_ref().filter(|_| self.plan.is_whole()) {
            lock(kept).retain(|index, _| is_matched && made.binary_search_by_key(index, |it| it.tile.index).is_ok());
        }
        if is_matched { Ok(()) } else { Err(mesh::mismatched_seams()) }
    }

    pub fn report(&self, scene: &Scene, made: &[Made], mut report: Report, start: Instant) -> Report {
        made.iter().for_each(|made| report.book(&made.times));
        let with_surface = || made.iter().filter(|made| !made.tile.levels.is_empty());
        report.reused = with_surface().filter(|made| made.times.is_empty()).count();
        report.missing = self.plan.sites.len() - made.len();
        report.finished(scene, self.recipe, &Vec::from_iter(with_surface().map(|made| Figures::of(&made.tile))), start)
    }
}
