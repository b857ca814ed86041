//! What a job is to bake, and all that is done for that before the first tile.

use std::path::Path;
use std::time::Instant;

use super::budget::{self, Trial};
use super::crew::{Crew, Owner};
use super::keys::Keys;
use super::plan::{Plan, Scope, Site};
use super::recipe::Recipe;
use super::{Baker, Report, Tree, stream};
use crate::error::{Error, Place, Result, Warning};
use crate::field::{Lattice, Memo};
use crate::scene::{Export, Scene};
use crate::settle::Settled;

#[derive(Clone, Default)]
pub(super) struct Order {
    pub export: Export,
    pub tree: Option<Tree>,
    pub scope: Scope,
}

/// A bake on one device, ready for its tiles.
pub(super) struct Attempt<'a> {
    pub scene: &'a Scene,
    pub start: Instant,
    pub recipe: Recipe,
    pub plan: Plan,
    pub report: Report,
    pub tree: Option<Tree>,
}

impl Order {
    /// If `auto` loses its GPU, all is done again on the CPU. Keys tell the two apart, so no seam has both.
    pub fn attempt<T>(
        &self,
        baker: &Baker,
        scene: &Scene,
        memo: Option<&Memo>,
        mut owner: Owner<'_>,
        bake: impl Fn(Attempt<'_>, Owner<'_>) -> Result<T>,
    ) -> Result<T> {
        let start = Instant::now();
        self.scope.validate()?;
        let export = self.tree.map_or(Ok(self.export.clone()), |tree| tree.export(&self.export, &scene.export))?;
        let order = Self { export, ..self.clone() };
        memo.into_iter().for_each(Memo::turn);
        let mut once = || bake(order.prepare(baker, scene, memo, &owner, start)?, owner.part([0.0, 1.0]));
        match once() {
            Err(Error::Device { cause }) if baker.backend.give_up(&cause) => once(),
            outcome => outcome,
        }
    }

    fn prepare<'a>(
        &self,
        baker: &Baker,
        scene: &'a Scene,
        memo: Option<&Memo>,
        owner: &Owner<'_>,
        start: Instant,
    ) -> Result<Attempt<'a>> {
        let fitted =
            scene.settings.triangles.map(|most| self.within_budget(baker, scene, most, memo, owner)).transpose()?;
        let fitted = fitted.as_ref().unwrap_or(scene);
        let leaves = self.tree.map(|_| fitted.clone().lods(1));
        let mut recipe = Recipe::new(baker, leaves.as_ref().unwrap_or(fitted), &self.export, memo)?;
        recipe.format.is_tree = self.tree.is_some();
        let plan = recipe.field.pool.install(|| Plan::new(&recipe, &self.scope))?;
        let mut report = Report::prepared(scene, &recipe.field.adapter, start, plan.warnings.clone());
        report.warnings.extend(baker.backend.apology().map(|message| Warning { place: Place::default(), message }));
        Ok(Attempt { scene, start, recipe, plan, report, tree: self.tree })
    }

    /// The scene with the tolerance that its budget allows. That is of the whole world, so all shards find the same.
    fn within_budget(
        &self,
        baker: &Baker,
        scene: &Scene,
        budget: usize,
        memo: Option<&Memo>,
        owner: &Owner<'_>,
    ) -> Result<Scene> {
        let lattice = Lattice::new(&Settled::new(scene, memo)?.scene)?;
        let (given, whole) = (lattice.tolerances[0], Scope { memory: self.scope.memory, ..Scope::default() });
        let with = |finest: f32| scene.clone().tolerances(lattice.tolerances.iter().map(|it| finest * (it / given)));
        let bake = |tolerance| {
            let recipe = Recipe::new(baker, &with(tolerance).lods(1), &self.export, memo)?;
            let plan = recipe.field.pool.install(|| Plan::new(&recipe, &whole))?;
            let owner = Owner { on_progress: Box::new(|_| {}), is_cancelled: Box::new(&*owner.is_cancelled) };
            let each = |site: Site, crew: &Crew<'_>| recipe.try_out(site.region, crew);
            let tiles = owner.share_out(&recipe.field.pool, plan.sites.iter().copied(), plan.tiles_at_once, each)?;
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

impl Attempt<'_> {
    /// It first takes all that the `shards` have.
    pub fn write(self, folder: &Path, shards: &[&Path], owner: Owner<'_>) -> Result<Report> {
        let Self { scene, start, recipe, plan, mut report, tree } = self;
        let tiles = stream::write((folder, shards, tree), (&recipe, &Keys::new(&recipe), &plan), owner, &mut report)?;
        Ok(report.finished(scene, &recipe, &tiles, start))
    }
}
