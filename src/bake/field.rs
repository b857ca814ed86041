//! Questions about a scene's field.

use std::fmt;
use std::sync::Arc;

use glam::Vec3;

use crate::backend::{Adapter, Ball, Evaluator, Job, Project};
use crate::error::{Place, Result, Warning};
use crate::field::Program;

/// As for the numbers of a scene. Squares of larger ones could overflow.
const MAX_COORDINATE: f32 = 1e9;
/// For one value at each point of a batch, at the worst. More could outlast a driver's patience.
const BATCH_OPERATIONS: f32 = 1e10;
/// Fewer points all run side by side on a GPU, and leave a CPU's threads idle.
const LEAST_BATCH: usize = 4096;

/// A scene's field on a backend, from [`Baker::field`](crate::Baker::field).
///
/// Each call is a trip to the device, so ask about many points at once.
pub struct Field {
    pub(super) program: Arc<Program>,
    pub(super) evaluator: Box<dyn Evaluator>,
    pub(super) adapter: Adapter,
    pub(super) pool: Arc<rayon::ThreadPool>,
}

impl Field {
    /// The lattice step, as given or as chosen.
    #[must_use]
    pub fn voxel(&self) -> f32 {
        self.program.lattice.voxel
    }

    /// The lowest and the highest corner of what is baked, as given or as fitted.
    #[must_use]
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        self.program.lattice.bounds.map(Vec3::into)
    }

    /// What the scene's text already gives cause to warn about.
    #[must_use]
    pub fn warnings(&self) -> &[Warning] {
        &self.program.warnings
    }

    /// The field's value at each point, negative inside the solid. That is the distance in metres
    /// to a sphere, box or torus, the height above a terrain, and an estimate near blends.
    pub fn distances(&self, points: &[[f32; 3]]) -> Result<Vec<f32>> {
        let balls: Vec<Ball> = checked(points)?.map(|centre| Ball { centre, radius: 0.0 }).collect();
        Ok(self.ask(&balls)?.into_iter().map(|range| range.least).collect())
    }

    /// The field's unit gradient at each point. Where it has none, that is +Y.
    pub fn normals(&self, points: &[[f32; 3]]) -> Result<Vec<[f32; 3]>> {
        let jobs: Vec<Project> = checked(points)?.map(Project::in_place).collect();
        Ok(self.ask(&jobs)?.into_iter().map(|foot| foot.normal.into()).collect())
    }

    pub(super) fn ask<J: Job<Answer: Send> + Sync>(&self, jobs: &[J]) -> Result<Vec<J::Answer>> {
        self.in_batches(jobs, |jobs| self.evaluator.ask(jobs))
    }

    /// A point far from the surface may meet every shape, so among very many the batches are small.
    pub(super) fn in_batches<J: Sync, T: Send>(
        &self,
        jobs: &[J],
        ask: impl Fn(&[J]) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let most = ((BATCH_OPERATIONS / self.program.greatest_cost()) as usize).max(LEAST_BATCH);
        let batches = self.pool.install(|| jobs.chunks(most).map(&ask).collect::<Result<Vec<_>>>())?;
        Ok(batches.into_iter().flatten().collect())
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Field").field("voxel", &self.voxel()).field("bounds", &self.bounds()).finish_non_exhaustive()
    }
}

pub(super) fn is_sound(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

fn checked(points: &[[f32; 3]]) -> Result<impl Iterator<Item = Vec3>> {
    match points.iter().position(|&point| !is_sound(point.into())) {
        Some(index) => Err(Place::default().invalid(format!(
            "point {index} is {:?}, but its numbers must be within ±{MAX_COORDINATE:e}",
            points[index]
        ))),
        None => Ok(points.iter().copied().map(Vec3::from)),
    }
}
