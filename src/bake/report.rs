//! What was measured about a bake.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::recipe::Recipe;
use super::{Work, unresolved};
use crate::backend::Adapter;
use crate::error::{Result, Warning};
use crate::export::{Figures, MeshFigures};
use crate::output::{Writer, named};
use crate::scene::{Collider, Engine, Scene};

/// What a bake did, and how well.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What evaluated the field.
    pub adapter: Adapter,
    /// The time from start to end, by the clock.
    pub seconds: f64,
    /// The seconds in each stage, summed over the tiles, which are baked side by side. The names
    /// are for people, and follow how the baker works.
    pub stages: BTreeMap<String, f64>,
    /// What the tiles that were baked asked of the backend.
    pub work: Work,
    /// How many tiles have surface.
    pub tiles: usize,
    /// How many of those were kept from an earlier bake.
    pub reused: usize,
    /// How many tiles that may have surface are still to be baked, after a [region](crate::Job::region) or a shard.
    pub missing: usize,
    /// The finest first. In a [tree](crate::Job::tree), the leaves and then each depth up.
    pub levels: Vec<LevelReport>,
    /// Only with [`Export::collider`](crate::Export::collider), or a convex one, whose tolerance is its error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collider: Option<LevelReport>,
    /// What the scene's author should know.
    pub warnings: Vec<Warning>,
    /// What it was baked for.
    #[serde(skip)]
    pub engine: Engine,
    #[serde(skip)]
    pub(crate) writer: Writer,
    /// For each depth of a tree, its tolerance and its parents.
    #[serde(skip)]
    pub(super) depths: Vec<(f32, Vec<MeshFigures>)>,
}

/// One level of detail, over all tiles.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelReport {
    /// How many triangles it has.
    pub triangles: usize,
    /// How many vertices it has, counting those on seams and creases once for each copy.
    pub vertices: usize,
    /// What it was held to, in metres.
    pub tolerance: f32,
    /// The largest [`Mesh::error`](crate::Mesh::error).
    pub error: f32,
    /// How many places are [`Mesh::unresolved`](crate::Mesh::unresolved).
    pub unresolved: usize,
}

impl Report {
    /// Writes the report as JSON, but never over one of the scene's files. If that fails, an existing file stays as
    /// it was.
    pub fn write_json(&self, path: impl AsRef<Path>) -> Result<()> {
        self.writer.replace(path.as_ref(), named, |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })
    }

    /// Of a job that began at `start`, and is now ready to bake.
    pub(super) fn prepared(scene: &Scene, adapter: &Adapter, start: Instant, warnings: Vec<Warning>) -> Self {
        let (adapter, stages) = (adapter.clone(), [("prepare".to_owned(), start.elapsed().as_secs_f64())].into());
        Self {
            adapter,
            seconds: 0.0,
            stages,
            work: Work::default(),
            tiles: 0,
            reused: 0,
            missing: 0,
            levels: Vec::new(),
            collider: None,
            warnings,
            engine: Engine::Plain,
            writer: Writer::new(scene),
            depths: Vec::new(),
        }
    }

    pub(super) fn book(&mut self, times: &[(&'static str, Duration)]) {
        for &(stage, time) in times {
            *self.stages.entry(stage.to_owned()).or_default() += time.as_secs_f64();
        }
    }

    /// Sums up the tiles that have surface.
    pub(super) fn finished(mut self, scene: &Scene, recipe: &Recipe, tiles: &[Figures], start: Instant) -> Self {
        let program = &recipe.field.program;
        let depths = std::mem::take(&mut self.depths);
        let at_level = |level: usize| match level.checked_sub(1).and_then(|above| depths.get(above)) {
            Some((_, parents)) => Vec::from_iter(parents),
            None => Vec::from_iter(tiles.iter().filter_map(|tile| tile.levels.get(level))),
        };
        let colliders = Vec::from_iter(tiles.iter().filter_map(|tile| tile.collider.as_ref()));
        let tolerances =
            program.lattice.tolerances.iter().chain(depths.iter().map(|(tolerance, _)| tolerance)).enumerate();
        let levels =
            Vec::from_iter(tolerances.map(|(level, &tolerance)| LevelReport::new(&at_level(level), tolerance)));
        let collider = match recipe.format.export.chosen_collider() {
            Collider::Within(metres) => Some(metres),
            Collider::Convex => colliders.first().map(|hull| hull.error),
            Collider::Absent | Collider::Finest => None,
        };
        let collider = collider.map(|tolerance| LevelReport::new(&colliders, tolerance));

        let named =
            levels.iter().enumerate().map(|(level, report)| (format!("level {level}"), report, at_level(level)));
        let named =
            Vec::from_iter(named.chain(collider.iter().map(|it| ("the collider".into(), it, colliders.clone()))));
        self.warnings.extend(unresolved::warning(scene, program, &named));
        let (seconds, work) = (start.elapsed().as_secs_f64(), recipe.tally.work());
        Self {
            seconds,
            work,
            tiles: tiles.len(),
            levels,
            collider,
            engine: recipe.format.export.chosen_engine(),
            ..self
        }
    }
}

impl LevelReport {
    fn new(meshes: &[&MeshFigures], tolerance: f32) -> Self {
        Self {
            triangles: meshes.iter().map(|mesh| mesh.triangles).sum(),
            vertices: meshes.iter().map(|mesh| mesh.vertices).sum(),
            tolerance,
            error: meshes.iter().map(|mesh| mesh.error).fold(0.0, f32::max),
            unresolved: meshes.iter().map(|mesh| mesh.unresolved).sum(),
        }
    }
}
