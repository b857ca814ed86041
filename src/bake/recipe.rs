//! All that is done to one tile, which depends on no other.

use std::num::Wrapping;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec3;

use super::sight::{Sight, Watched};
use super::tally::Tally;
use super::{Baker, Field};
use crate::error::{Error, Place, Result, Warning};
use crate::export::{Engine, Export, Format, Tile};
use crate::field::{Lattice, Memo, Purpose, Region};
use crate::mesh::{self, Meshed, Stage, Watcher};
use crate::scene::Scene;
use crate::settle::Settled;

/// At level 0, over all tiles. Their maps are kept as PNG, which takes a few bytes a texel.
const MAX_TEXELS: u64 = 1 << 30;
/// Of a tile's time, where it has textures.
const TEXTURING_SHARE: f32 = 0.8;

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
    pub tile: Tile,
    /// Over tiles whose seams match, these add up to zero.
    pub seam_sum: Wrapping<u64>,
    pub times: Vec<(&'static str, Duration)>,
}

impl Recipe {
    pub fn new(baker: &Baker, scene: &Scene, export: Export, memo: Option<&Memo>) -> Result<Self> {
        export.validate()?;
        let pool = baker.pool()?;
        let scene = pool.install(|| Settled::checked(scene, memo))?;
        let load = |scene: &Settled<'_>| baker.load(scene, Purpose::Baking, Arc::clone(&pool), memo);
        let mut field = load(&scene)?;
        let mut warnings = field.program.warnings.clone();
        if export.engine == Some(Engine::Blender) && field.program.lattice.tolerances.len() > 1 {
            field = load(&scene.with(|it| it.lods(1))?)?;
            let message = "Blender would draw every level at once, so only level 0 is baked".into();
            warnings.push(Warning { place: Place::default(), message });
        }
        let collision = export.collider.tolerance().map(|metres| {
            load(&scene.with(|it| it.tolerance(metres).lods(1).normal_tolerance(180.0).weight_tolerance(1.0))?)
        });
        let collision = collision.transpose().map_err(about_the_collider)?;
        let lattices = std::iter::once(&field).chain(&collision).map(|field| &field.program.lattice);
        let steps = lattices.filter(|_| export.engine == Some(Engine::Web)).map(Lattice::grid_step);
        let step = steps.collect::<Result<Vec<_>>>()?.into_iter().reduce(f32::min);
        let format = Format { export, step, materials: field.program.look.materials.clone() };
        Ok(Self { field, collision, format, warnings, tally: Tally::default() })
    }

    pub fn check_limits(&self, tiles: usize) -> Result<()> {
        match self.format.export.texture_size {
            Some(size) if tiles as u64 * u64::from(size).pow(2) > MAX_TEXELS => {
                Err(Place::default().too_large(format!(
                    "up to {tiles} tiles with textures of {size} × {size} are over the limit of {MAX_TEXELS} texels: \
                 choose a smaller texture size, or a larger `tile`"
                )))
            }
            _ => Ok(()),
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
        let texture_size = self.format.export.texture_size;
        let texturing = if texture_size.is_some() { TEXTURING_SHARE } else { 0.0 };
        let meshing = Part { watcher, share: (1.0 - texturing) / if self.collision.is_some() { 2.0 } else { 1.0 } };
        let Meshed { mut levels, mut seam_sum, times, .. } = self.mesh(&evaluator, region, &meshing)?;
        let mut times: Vec<_> = Stage::NAMES.into_iter().zip(times).collect();

        let mut collider = None;
        if let Some(collision) = &self.collision {
            let start = Instant::now();
            let mut meshed = self.mesh(&Watched { field: collision, ..evaluator }, region, &meshing)?;
            (collider, seam_sum) = (meshed.levels.pop(), seam_sum + meshed.seam_sum);
            times.push(("collider", start.elapsed()));
        }
        if let Some(size) = texture_size {
            let start = Instant::now();
            for (level, mesh) in levels.iter_mut().enumerate() {
                *mesh = mesh::texture(mesh, size >> level.min(2), &evaluator, watcher)?;
            }
            watcher.advance(texturing);
            times.push(("texture", start.elapsed()));
        }
        if self.format.step.is_some() {
            levels.iter_mut().chain(&mut collider).for_each(|mesh| *mesh = mesh.in_compressible_order());
        }
        Ok(Made { tile: Tile { index: index.into(), levels, collider }, seam_sum, times })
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
