//! A finished bake, and what was measured about it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::recipe::{Made, Recipe};
use crate::backend::Adapter;
use crate::error::{Result, Warning};
use crate::export::{self, Format, Tile};
use crate::mesh::Mesh;

/// The meshes of a scene.
#[derive(Clone, Debug)]
pub struct Baked {
    tiles: Vec<Tile>,
    format: Format,
    report: Report,
}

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
    /// How many tiles have surface.
    pub tiles: usize,
    /// The finest first.
    pub levels: Vec<LevelReport>,
    /// Only with [`Export::collider`](crate::Export::collider).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collider: Option<LevelReport>,
    /// What the scene's author should know.
    pub warnings: Vec<Warning>,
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
    /// The largest [`Mesh::error`].
    pub error: f32,
    /// How many places are [`Mesh::unresolved`].
    pub unresolved: usize,
}

impl Baked {
    pub(super) fn new(
        adapter: &Adapter,
        recipe: &Recipe,
        made: Vec<Made>,
        prepared: Duration,
        elapsed: Duration,
    ) -> Self {
        let mut stages = BTreeMap::from([("prepare".to_owned(), prepared.as_secs_f64())]);
        for &(stage, time) in made.iter().flat_map(|made| &made.times) {
            *stages.entry(stage.to_owned()).or_default() += time.as_secs_f64();
        }
        let tiles: Vec<Tile> = made.into_iter().map(|made| made.tile).filter(|tile| !tile.levels.is_empty()).collect();

        let (program, mut warnings) = (&recipe.field.program, recipe.warnings.clone());
        let mut sum_up = |name: &str, meshes: Vec<&Mesh>, tolerance| {
            let report = LevelReport::new(&meshes, tolerance);
            let message = report.complaint(name, &meshes);
            warnings.extend(message.map(|message| Warning { place: program.lattice.origin.file(), message }));
            report
        };
        let levels = program.lattice.tolerances.iter().enumerate().map(|(level, &tolerance)| {
            sum_up(&format!("level {level}"), tiles.iter().map(|tile| &tile.levels[level]).collect(), tolerance)
        });
        let levels = levels.collect();
        let collider = recipe.format.export.collider.tolerance().map(|tolerance| {
            sum_up("the collider", tiles.iter().filter_map(|tile| tile.collider.as_ref()).collect(), tolerance)
        });
        let (adapter, seconds) = (adapter.clone(), elapsed.as_secs_f64());
        let report = Report { adapter, seconds, stages, tiles: tiles.len(), levels, collider, warnings };
        Self { tiles, format: recipe.format.clone(), report }
    }

    /// The tiles that have surface, in the order of their indices.
    #[must_use]
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// Hands over the tiles without copying them.
    #[must_use]
    pub fn into_tiles(self) -> Vec<Tile> {
        self.tiles
    }

    /// The names of the materials that the surface can have, in alphabetical order, which is that of [`Mesh::weights`].
    pub fn materials(&self) -> impl ExactSizeIterator<Item = &str> {
        self.format.materials.iter().map(|(name, _)| name.as_str())
    }

    /// Triangles, errors, times and warnings.
    #[must_use]
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Writes all tiles and levels as binary glTF. If that fails, an existing file stays as it was.
    pub fn write_glb(&self, path: impl AsRef<Path>) -> Result<()> {
        export::write_glb(path.as_ref(), &self.tiles, &self.format)
    }

    /// Writes a .glb, or a .gltf and a .bin of the same name, as the path's ending asks. If that
    /// fails, existing files stay as they were.
    ///
    /// Then it adds the [engine](crate::Export::engine)'s companion files beside it, but never
    /// replaces one. Returns what is left for the user to set by hand.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        export::write(path.as_ref(), &self.tiles, &self.format)
    }
}

impl Report {
    /// Writes the report as JSON. If that fails, an existing file stays as it was.
    pub fn write_json(&self, path: impl AsRef<Path>) -> Result<()> {
        export::replace(path.as_ref(), |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })
    }
}

impl LevelReport {
    fn new(meshes: &[&Mesh], tolerance: f32) -> Self {
        Self {
            triangles: meshes.iter().map(|mesh| mesh.indices.len() / 3).sum(),
            vertices: meshes.iter().map(|mesh| mesh.positions.len()).sum(),
            tolerance,
            error: meshes.iter().map(|mesh| mesh.error).fold(0.0, f32::max),
            unresolved: meshes.iter().map(|mesh| mesh.unresolved.len()).sum(),
        }
    }

    fn complaint(&self, name: &str, meshes: &[&Mesh]) -> Option<String> {
        let worst =
            meshes.iter().filter(|mesh| !mesh.unresolved.is_empty()).max_by(|a, b| a.error.total_cmp(&b.error))?;
        let Self { unresolved, error, tolerance, .. } = self;
        let plural = if *unresolved == 1 { "" } else { "s" };
        Some(format!(
            "{name} has {unresolved} unresolved place{plural}, such as {:.3?}: a gap, a wall or an edge is \
             too fine for the voxel. The mesh is closed there too, and its error is {error:.2e} m against {tolerance:?} m",
            worst.unresolved[0]
        ))
    }
}
