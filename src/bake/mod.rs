//! Drives the other modules, and is what users of the library hold.

mod baked;
mod budget;
mod cache;
mod crew;
mod estimate;
mod field;
mod job;
mod keys;
mod memory;
mod plan;
mod ray;
mod recipe;
mod report;
mod sight;
mod stream;
mod tally;
mod tree;
mod unresolved;
mod voxels;

use std::fmt;
use std::sync::Arc;

pub use baked::Baked;
pub use cache::Cache;
pub use estimate::Estimate;
pub use field::Field;
pub use job::{Job, Progress};
pub use ray::{Hit, Ray};
pub use report::{LevelReport, Report};
pub use tally::Work;
pub use tree::Tree;
pub use voxels::Chunk;

use crate::backend::{Adapter, Backend, Starting};
use crate::error::{Error, Result};
use crate::field::{Memo, Purpose};
use crate::scene::Scene;
use crate::settle::Settled;

/// A started backend. It can bake any number of scenes, and its clones share the device.
#[derive(Clone)]
pub struct Baker {
    backend: Arc<Starting>,
    threads: usize,
}

impl Baker {
    /// Starts the backend. On a GPU that takes some tenths of a second, of which half pass while the
    /// first scene is prepared. A GPU that is found but cannot be opened is reported then.
    pub fn new(backend: Backend) -> Result<Self> {
        Ok(Self { backend: Arc::new(Starting::new(backend)?), threads: 0 })
    }

    /// Sets the number of worker threads. Zero, the default, is one for each core. The result does
    /// not depend on it. At most 64 are started, or two for each core if that is more.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: crew::size(threads), ..self }
    }

    /// The device that evaluates fields.
    #[must_use]
    pub fn adapter(&self) -> &Adapter {
        self.backend.device().map_or(&self.backend.expected, |device| device.adapter())
    }

    /// Meshes every tile at every level.
    pub fn bake(&self, scene: &Scene) -> Result<Baked> {
        self.job(scene).run()
    }

    /// Prepares a bake that can be watched and cancelled.
    pub fn job<'a>(&'a self, scene: &'a Scene) -> Job<'a> {
        Job::new(self, scene)
    }

    /// Checks a scene and loads its field, for questions that need no mesh.
    pub fn field(&self, scene: &Scene) -> Result<Field> {
        let pool = self.pool()?;
        self.load(&pool.install(|| Settled::checked(scene, None))?, Purpose::Asking, pool, None)
    }

    fn pool(&self) -> Result<Arc<rayon::ThreadPool>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
        pool.map(Arc::new).map_err(|cause| Error::Threads { cause: cause.to_string() })
    }

    fn load(
        &self,
        scene: &Settled<'_>,
        purpose: Purpose,
        pool: Arc<rayon::ThreadPool>,
        memo: Option<&Memo>,
    ) -> Result<Field> {
        let program_for =
            |adapter: &Adapter| pool.install(|| scene.program(purpose, adapter.target(), memo)).map(Arc::new);
        let (program, device) = (program_for(&self.backend.expected)?, self.backend.device()?);
        let program = if *device.adapter() == self.backend.expected { program } else { program_for(device.adapter())? };
        let evaluator = Arc::clone(device).load(Arc::clone(&program))?;
        Ok(Field { program, evaluator, pool })
    }
}

impl fmt::Debug for Baker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baker").field("adapter", self.adapter()).field("threads", &self.threads).finish()
    }
}
