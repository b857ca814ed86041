//! All that is done to one tile, which depends on no other.

use std::num::Wrapping;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec3;

use super::sight::{Sight, Watched};
use super::tally::Tally;
use super::{Baker, Field};
use crate::error::{Error, Place, Result, Warning};
use crate::export::{Format, Lineage, Seat, Tile};
use crate::field::{Lattice, Memo, Purpose, Region};
use crate::mesh::{self, Child, Meshed, Stage, Watcher};
use crate::scene::{Collider, Engine, Export, Scene, Textures};
use crate::settle::Settled;

/// At level 0, over all tiles. Their maps are kept as PNG, which takes a few bytes a texel.
const MAX_TEXELS: u64 = 1 << 30;
/// Of a tile's time, where it has textures.
const TEXTURING_SHARE: f32 = 0.8;
/// A collider's `weight_tolerance`. From a half on, a triangle could take the wrong material. Less costs triangles.
const COLLIDER_WEIGHTS: f32 = 0.4;

pub(super) struct Recipe {
    pub field: Field,
    /// The same field, with the collider's tolerance as its only level. So its seams are no finer than it needs.
    collision: Option<Field>,
    pub format: Format,
    pub warnings: Vec<Warning>,
    pub tally: Tally,
}

pub(super) struct Made {
    /// It has no levels if it has no surface.
    pub tile: Arc<Tile>,
    /// Over tiles whose seams match, these add up to zero.
    pub seam_sum: Wrapping<u64>,
    pub times: Vec<(&'static str, Duration)>,
}

impl Recipe {
    pub fn new(baker: &Baker, scene: &Scene, export: &Export, memo: Option<&Memo>) -> Result<Self> {
        let (export, daylight) = (export.or(&scene.export), scene.sky.daylight(scene.sky.hour));
        export.validate()?;
        let pool = baker.pool()?;
        let (scene, lattice) = pool.install(|| Settled::checked(scene, memo))?;
        let load = |scene: &Settled<'_>| baker.load(scene, Purpose::Baking, Arc::clone(&pool), memo);
        let drops_levels = export.chosen_engine() == Engine::Blender && lattice.tolerances.len() > 1;
        let seen = || if drops_levels { load(&scene.with(|it| it.lods(1))?) } else { load(&scene) };
        let felt = || match export.chosen_collider() {
            Collider::Within(metres) => {
                let unlit = |it: Scene| it.normal_tolerance(180.0).occlusion(0.0).weight_tolerance(COLLIDER_WEIGHTS);
                load(&scene.with(|it| unlit(it).tolerance(metres).lods(1))?).map(Some).map_err(about_the_collider)
            }
            Collider::Convex if lattice.is_tiled() => {
                Err(lattice.origin.key("tile").invalid("a convex collider is for a prop in one piece: remove `tile`"))
            }
            _ => Ok(None),
        };
        let (field, collision) = pool.join(seen, felt);
        let (field, collision) = (field?, collision?);
        let mut warnings = field.program.warnings.clone();
        let message = "Blender would draw every level at once, so only level 0 is baked".into();
        warnings.extend(drops_levels.then(|| Warning { place: Place::default(), message }));
        let lattices = std::iter::once(&field).chain(&collision).map(|field| &field.program.lattice);
        let steps = lattices.filter(|_| export.chosen_engine() == Engine::Web).map(Lattice::grid_step);
        let step = steps.collect::<Result<Vec<_>>>()?.into_iter().reduce(f32::min);
        let (materials, is_tiled) = (field.program.look.materials.clone(), field.program.lattice.is_tiled());
        let format = Format { export, step, materials, is_tiled, is_tree: false, daylight };
        Ok(Self { field, collision, format, warnings, tally: Tally::default() })
    }

    /// Known before the bake only for a size, and not for a density.
    pub fn planned_texels(&self, tiles: usize) -> u64 {
        match self.format.export.chosen_textures() {
            Textures::Size(size) => tiles as u64 * u64::from(size).pow(2),
            _ => 0,
        }
    }

    pub fn make(
        &self,
        index: IVec3,
        region: Region,
        watcher: &(dyn Watcher + Sync),
        sight: Option<&Sight>,
    ) -> Result<Made> {
        let evaluator = Watched { field: &self.field, sight, tally: &self.tally };
        let textures = self.format.export.chosen_textures();
        let texturing = if textures == Textures::Absent { 0.0 } else { TEXTURING_SHARE };
        let meshing = Part { watcher, share: (1.0 - texturing) / if self.collision.is_some() { 2.0 } else { 1.0 } };
        let Meshed { mut levels, mut seam_sum, heritage, times, .. } = self.mesh(&evaluator, region, &meshing)?;
        let mut times: Vec<_> = Stage::NAMES.into_iter().zip(times).collect();

        let mut collider = None;
        if let Some(collision) = &self.collision {
            let start = Instant::now();
            let mut meshed = self.mesh(&Watched { field: collision, ..evaluator }, region, &meshing)?;
            (collider, seam_sum) = (meshed.levels.pop(), seam_sum + meshed.seam_sum);
            times.push(("collider", start.elapsed()));
        }
        if let (Collider::Convex, Some(finest)) = (self.format.export.chosen_collider(), levels.first()) {
            let lattice = &self.field.program.lattice;
            let is_flat = || lattice.origin.file().invalid("the surface is flat, so it has no convex collider");
            collider = Some(finest.hull(lattice.tolerances[0], lattice.least_height()).ok_or_else(is_flat)?);
        }
        if textures != Textures::Absent {
            let start = Instant::now();
            for (mesh, density) in levels.iter_mut().zip((0..).map_while(|level| mesh::density(textures, level))) {
                *mesh = mesh::texture(mesh, density, &evaluator, watcher)?;
            }
            watcher.advance(texturing);
            times.push(("texture", start.elapsed()));
        }
        if self.format.slot_sets().is_some() {
            levels.iter_mut().for_each(|mesh| *mesh = mesh.in_slots());
        }
        if self.format.step.is_some() {
            levels.iter_mut().chain(&mut collider).for_each(|mesh| *mesh = mesh.in_compressible_order());
        }
        let lineage = self.format.is_tree.then_some(Lineage { heritage, parent: None });
        Ok(Made { tile: Arc::new(Tile { index: index.into(), levels, collider, lineage }), seam_sum, times })
    }

    /// Two depths of a tree are one level, since a level has four times the tolerance of the one before.
    pub fn make_parent(
        &self,
        seat: Seat<'_>,
        family: (Region, Vec<Child>),
        watcher: &dyn Watcher,
        sight: &Sight,
    ) -> Result<Made> {
        let (program, evaluator) =
            (&*self.field.program, Watched { field: &self.field, sight: Some(sight), tally: &self.tally });
        let mut lattice = program.lattice.on_grid(self.format.step);
        lattice.tolerances.resize(1 + seat.depth.div_ceil(2) as usize, seat.tolerance);
        let Meshed { levels, heritage, times, seam_sum, .. } =
            mesh::parent(&lattice, program, family, &evaluator, watcher)?;
        let (levels, lineage) =
            (levels.iter().map(|mesh| mesh.in_compressible_order()).collect(), Lineage { heritage, parent: None });
        let tile = Arc::new(Tile { index: seat.index, levels, collider: None, lineage: Some(lineage) });
        Ok(Made { tile, seam_sum, times: Stage::NAMES.into_iter().zip(times).collect() })
    }

    /// The triangles and the error of level 0.
    pub fn try_out(&self, region: Region, watcher: &dyn Watcher) -> Result<(usize, f32)> {
        let meshed = self.mesh(&Watched { field: &self.field, sight: None, tally: &self.tally }, region, watcher)?;
        Ok(meshed.levels.first().map_or((0, 0.0), |mesh| (mesh.indices.len() / 3, mesh.error)))
    }

    fn mesh(&self, evaluator: &Watched<'_>, region: Region, watcher: &dyn Watcher) -> Result<Meshed> {
        let program = &*evaluator.field.program;
        mesh::tile(&program.lattice.on_grid(self.format.step), program, region, evaluator, watcher)
    }
}

/// For a bake that is kept in memory.
pub(super) fn check_texels(texels: u64) -> Result<()> {
    let cause = format!(
        "the tiles' textures are over the limit of {MAX_TEXELS} texels: choose a smaller texture size or texel density, \
         a larger `tile`, or a folder of tiles"
    );
    if texels > MAX_TEXELS { Err(Place::default().too_large(cause)) } else { Ok(()) }
}

/// The scene has passed with its own tolerance, so a limit that it meets now is the collider's doing.
fn about_the_collider(error: Error) -> Error {
    match error {
        Error::TooLarge { place, cause } => place.too_large(format!("for the collider, {cause}")),
        other => other,
    }
}

/// Watches one part of a tile's work.
struct Part<'a> {
    watcher: &'a (dyn Watcher + Sync),
    share: f32,
}

impl Watcher for Part<'_> {
    fn is_cancelled(&self) -> bool {
        self.watcher.is_cancelled()
    }

    fn advance(&self, share: f32) {
        self.watcher.advance(share * self.share);
    }
}
