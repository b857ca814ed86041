//! The thread of a live bake.
//!
//! The tiles that have been delivered are always those of one scene. So all that change arrive in one update, and only those
//! that the first bake still owes can come one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use glam::Vec3;

use super::Update;
use super::desk::Desk;
use crate::bake::Baker;
use crate::bake::crew::Owner;
use crate::bake::order::{Attempt, Order};
use crate::bake::pass::Pass;
use crate::bake::plan::Site;
use crate::bake::recipe::Made;
use crate::error::{Error, Result, panic_message};
use crate::export::Tile;
use crate::field::{Lattice, Memo};
use crate::lock;
use crate::scene::Scene;

pub(super) struct Worker {
    baker: Baker,
    order: Order,
    folder: Option<PathBuf>,
    desk: Arc<Desk>,
    memo: Memo,
    ledger: Mutex<Ledger>,
}

/// What the owner has, once it has taken every update.
#[derive(Default)]
struct Ledger {
    shown: BTreeMap<[i32; 3], Arc<Tile>>,
    /// Of the first plan, and `None` before that.
    owed: Option<BTreeSet<[i32; 3]>>,
}

/// Sites by their distance from the focus, wherever that is when each is taken.
struct NearestFirst<'a> {
    /// The nearest is last.
    sites: Vec<Site>,
    sorted_for: Option<Vec3>,
    lattice: &'a Lattice,
    desk: &'a Desk,
}

impl Worker {
    pub fn new(baker: Baker, order: Order, folder: Option<PathBuf>, desk: Arc<Desk>) -> Self {
        Self { baker, order, folder, desk, memo: Memo::default(), ledger: Mutex::default() }
    }

    pub fn run(self) {
        while let Some(scene) = self.desk.begin_round() {
            // The owner would else wait for ever.
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.round(&scene)))
                .unwrap_or_else(|panic| Err(Error::Threads { cause: panic_message(&*panic) }));
            drop(scene);
            self.desk.end_round(Some(outcome).filter(|outcome| !matches!(outcome, Err(Error::Cancelled))));
        }
    }

    fn round(&self, scene: &Scene) -> Result<Update> {
        let owner = Owner {
            on_progress: Box::new(|progress| self.desk.advance(progress.fraction)),
            is_cancelled: Box::new(|| self.desk.is_cancelled()),
        };
        self.order.attempt(&self.baker, scene, Some(&self.memo), owner, |attempt, owner| match &self.folder {
            Some(folder) => Ok(Update { report: Some(attempt.write(folder, &[], owner)?), ..Update::default() }),
            None => self.in_memory(attempt, owner),
        })
    }

    fn in_memory(
        &self,
        Attempt { scene, start, recipe, plan, report, .. }: Attempt<'_>,
        mut owner: Owner<'_>,
    ) -> Result<Update> {
        let (pass, lattice) = (Pass::new(&recipe, &plan, Some(&self.desk.tiles))?, &recipe.field.program.lattice);
        let queue = |sites| NearestFirst { sites, sorted_for: None, lattice, desk: &self.desk };
        let planned = || BTreeSet::from_iter(plan.chosen().map(|site| site.index.to_array()));
        let owed = lock(&self.ledger).owed.get_or_insert_with(planned).clone();
        let (later, due): (Vec<_>, Vec<_>) = plan.chosen().partition(|site| owed.contains(&site.index.to_array()));

        let share = due.len() as f32 / (due.len() + later.len()).max(1) as f32;
        let order = Vec::from_iter(queue(due));
        let mut made = pass.make(order.iter().copied(), owner.part([0.0, share]), |_| {})?;
        later.is_empty().then(|| pass.check(&made)).transpose()?;
        let mut update = lock(&self.ledger).settle(&order, &made, &later);

        if !later.is_empty() {
            self.deliver(std::mem::take(&mut update));
            self.desk.end_grace();
            let each = |made: &Made| self.deliver(lock(&self.ledger).pay(&made.tile));
            made.extend(pass.make(queue(later), owner.part([share, 1.0]), each)?);
            made.sort_unstable_by_key(|made| made.tile.index);
            pass.check(&made)?;
        }
        let world = (lock(&self.ledger).shown.values().cloned().collect(), recipe.format.clone());
        Ok(Update { report: Some(pass.report(scene, &made, report, start)), world: Some(world), ..update })
    }

    fn deliver(&self, update: Update) {
        if !(update.tiles.is_empty() && update.removed.is_empty()) {
            self.desk.deliver(update);
        }
    }
}

impl Ledger {
    /// `made` are the tiles of `order`, by their indices. Together with `later` they are the world.
    fn settle(&mut self, order: &[Site], made: &[Made], later: &[Site]) -> Update {
        let with_surface = made.iter().filter(|made| !made.tile.levels.is_empty());
        let old =
            std::mem::replace(&mut self.shown, with_surface.map(|it| (it.tile.index, Arc::clone(&it.tile))).collect());
        self.owed = Some(later.iter().map(|site| site.index.into()).collect());
        // A tile near an edit may come out as it was.
        let is_new = |tile: &&Arc<Tile>| old.get(&tile.index).is_none_or(|old| !Arc::ptr_eq(old, tile) && old != *tile);
        let tiles = order.iter().filter_map(|site| self.shown.get(&site.index.to_array())).filter(is_new).cloned();
        let removed = old.keys().filter(|&index| !self.shown.contains_key(index)).copied();
        Update { tiles: tiles.collect(), removed: removed.collect(), ..Update::default() }
    }

    fn pay(&mut self, tile: &Arc<Tile>) -> Update {
        self.owed.get_or_insert_default().remove(&tile.index);
        let tiles = Vec::from_iter((!tile.levels.is_empty()).then(|| Arc::clone(tile)));
        self.shown.extend(tiles.iter().map(|tile| (tile.index, Arc::clone(tile))));
        Update { tiles, ..Update::default() }
    }
}

impl Iterator for NearestFirst<'_> {
    type Item = Site;

    fn next(&mut self) -> Option<Site> {
        let focus = self.desk.focus();
        if self.sorted_for.replace(focus) != Some(focus) {
            let distance = |site: &Site| {
                let [low, high] = [site.region.first, site.region.last].map(|corner| self.lattice.point(corner));
                focus.max(low).min(high).distance_squared(focus)
            };
            // After a short move they are nearly in order, which this sort is quick for.
            self.sites.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        }
        self.sites.pop()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.sites.len(), Some(self.sites.len()))
    }
}

impl ExactSizeIterator for NearestFirst<'_> {}
