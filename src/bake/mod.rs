//! Drives the other modules, and is what users of the library hold.

mod baked;
mod budget;
mod cache;
mod crew;
mod estimate;
mod field;
mod job;
mod keys;
mod live;
mod memory;
mod order;
mod pass;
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
use std::sync::{Arc, Mutex};

pub use baked::Baked;
pub use cache::Cache;
pub use estimate::Estimate;
pub use field::Field;
pub use job::{Job, Progress};
pub use live::{Live, Update};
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
    /// Each job has one to itself, so none waits for the tiles of another. Those that are idle are kept for the next.
    pools: Arc<Mutex<Vec<Arc<rayon::ThreadPool>>>>,
}

impl Baker {
    /// Starts the backend. On a GPU that takes some tenths of a second, of which half pass while the
    /// first scene is prepared. A GPU that is found but cannot be opened is reported then.
    pub fn new(backend: Backend) -> Result<Self> {
        Starting::new(backend).map(Self::on)
    }

    /// Bakes on a game's own device, whose handlers it leaves alone. That must allow 7 storage buffers in a compute shader.
    ///
    /// It needs the feature `wgpu-30`, and the game that very version of wgpu.
    #[cfg(feature = "wgpu-30")]
    pub fn with_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        crate::backend::on_device(device, queue).map(Self::on)
    }

    pub(crate) fn on(backend: Starting) -> Self {
        Self { backend: Arc::new(backend), threads: 0, pools: Arc::default() }
    }

    /// Sets the number of worker threads. Zero, the default, is one for each core. The result does
    /// not depend on it. At most 64 are started, or two for each core if that is more.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: crew::size(threads), pools: Arc::default(), ..self }
    }

    /// The device that evaluates fields.
    #[must_use]
    pub fn adapter(&self) -> &Adapter {
        self.backend.device().map_or(self.backend.expected(), |device| device.adapter())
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
        self.load(&pool.install(|| Settled::checked(scene, None))?.0, Purpose::Asking, pool, None)
    }

    fn pool(&self) -> Result<Arc<rayon::ThreadPool>> {
        let mut pools = crate::lock(&self.pools);
        let idle = pools.extract_if(.., |pool| Arc::strong_count(pool) == 1).last();
        let new = || rayon::ThreadPoolBuilder::new().num_threads(self.threads).build().map(Arc::new);
        let pool = idle.map_or_else(new, Ok).map_err(|cause| Error::Threads { cause: cause.to_string() })?;
        pools.push(Arc::clone(&pool));
        Ok(pool)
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
        let expected = self.backend.expected();
        let program = program_for(expected)?;
        let device = if program.closures().next().is_some() { &self.backend.cpu } else { self.backend.device()? };
        let program = if device.adapter() == expected { program } else { program_for(device.adapter())? };
        let evaluator = Arc::clone(device).load(Arc::clone(&program))?;
        Ok(Field { program, evaluator, pool, adapter: device.adapter().clone() })
    }
}

impl fmt::Debug for Baker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baker").field("adapter", self.adapter()).field("threads", &self.threads).finish()
    }
}
