//! A finished bake, and what was measured about it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use glam::IVec3;
use serde::Serialize;

use crate::backend::Adapter;
use crate::error::{Result, Warning};
use crate::export::{self, Tile};
use crate::field::Program;
use crate::mesh::{Mesh, Meshed, Stage};
use crate::scene::Material;

/// The meshes of a scene.
#[derive(Clone, Debug)]
pub struct Baked {
    tiles: Vec<Tile>,
    materials: Vec<(String, Material)>,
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
        program: &Program,
        meshed: Vec<(IVec3, Meshed)>,
        prepared: Duration,
        elapsed: Duration,
    ) -> Self {
        let seconds = |stage: usize| meshed.iter().map(|(_, tile)| tile.times[stage].as_secs_f64()).sum();
        let stages = (0..).zip(Stage::NAMES).map(|(stage, name)| (name.to_owned(), seconds(stage)));
        let stages = stages.chain([("prepare".to_owned(), prepared.as_secs_f64())]).collect();
        let tiles = meshed.into_iter().map(|(index, tile)| Tile { index: index.into(), levels: tile.levels });
        let tiles: Vec<Tile> = tiles.filter(|tile| !tile.levels.is_empty()).collect();

        let (mut levels, mut warnings) = (Vec::new(), program.warnings.clone());
        for (level, &tolerance) in program.lattice.tolerances.iter().enumerate() {
            let meshes: Vec<&Mesh> = tiles.iter().map(|tile| &tile.levels[level]).collect();
            let report = LevelReport::new(&meshes, tolerance);
            let message = report.complaint(level, &meshes);
            warnings.extend(message.map(|message| Warning { place: program.lattice.origin.file(), message }));
            levels.push(report);
        }
        let (adapter, seconds) = (adapter.clone(), elapsed.as_secs_f64());
        let report = Report { adapter, seconds, stages, tiles: tiles.len(), levels, warnings };
        Self { tiles, materials: program.look.materials.clone(), report }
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
        self.materials.iter().map(|(name, _)| name.as_str())
    }

    /// Triangles, errors, times and warnings.
    #[must_use]
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Writes all tiles and levels as binary glTF. If that fails, an existing file stays as it was.
    pub fn write_glb(&self, path: impl AsRef<Path>) -> Result<()> {
        export::write_glb(path.as_ref(), &self.tiles)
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

    fn complaint(&self, level: usize, meshes: &[&Mesh]) -> Option<String> {
        let worst =
            meshes.iter().filter(|mesh| !mesh.unresolved.is_empty()).max_by(|a, b| a.error.total_cmp(&b.error))?;
        let Self { unresolved, error, tolerance, .. } = self;
        let plural = if *unresolved == 1 { "" } else { "s" };
        Some(format!(
            "level {level} has {unresolved} unresolved place{plural}, such as {:.3?}: a gap, a wall or an edge is \
             too fine for the voxel. The mesh is closed there too, and its error is {error:.2e} m against {tolerance:?} m",
            worst.unresolved[0]
        ))
    }
}
