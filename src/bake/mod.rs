//! Drives the other modules, and is what users of the library hold.

mod baked;
mod estimate;
mod field;
mod job;
mod ray;
mod recipe;
mod voxels;

use std::fmt;
use std::sync::Arc;

pub use baked::{Baked, LevelReport, Report};
pub use estimate::Estimate;
pub use field::Field;
pub use job::{Job, Progress};
pub use ray::{Hit, Ray};
pub use voxels::Chunk;

use crate::backend::{self, Adapter, Backend, Device};
use crate::error::{Error, Result};
use crate::field::{Program, Purpose};
use crate::scene::Scene;

/// More than any machine has cores, and few enough to start at once.
const MAX_THREADS: usize = 1024;

/// A started backend. It can bake any number of scenes, and its clones share the device.
#[derive(Clone)]
pub struct Baker {
    device: Arc<dyn Device>,
    threads: usize,
}

impl Baker {
    /// Starts the backend. On a GPU that takes some tenths of a second.
    pub fn new(backend: Backend) -> Result<Self> {
        Ok(Self { device: backend::open(backend)?, threads: 0 })
    }

    /// Sets the number of worker threads. Zero, the default, is one for each core. The result does
    /// not depend on it.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.min(MAX_THREADS), ..self }
    }

    /// The device that evaluates fields.
    #[must_use]
    pub fn adapter(&self) -> &Adapter {
        self.device.adapter()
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
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
        let pool = pool.map_err(|cause| Error::Threads { cause: cause.to_string() })?;
        let purpose = if self.adapter().is_hardware { Purpose::BakingInHardware } else { Purpose::BakingInSoftware };
        let program = Arc::new(pool.install(|| Program::new(scene, purpose))?);
        let evaluator = Arc::clone(&self.device).load(Arc::clone(&program))?;
        Ok(Field { program, evaluator, pool })
    }
}

impl fmt::Debug for Baker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baker").field("adapter", self.adapter()).field("threads", &self.threads).finish()
    }
}
