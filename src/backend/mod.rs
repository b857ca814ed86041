//! Evaluates a field. A backend does nothing else: there is one mesher for all of them.
//!
//! It answers two kinds of question: the samples of lattice bricks, and batches of small jobs,
//! each of which is a pure function in `shaders/kernels`. An answer depends on its job alone, never
//! on the batch, which is what lets tiles be baked apart and still agree to the bit.

mod brick;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
mod kernel;
mod outline;
mod start;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, LazyLock};

use bytemuck::Zeroable;

pub(crate) use brick::{BRICK, Brick, Sample, Samples, Stack};
#[cfg(test)]
pub(crate) use cpu::outline::outline;
#[cfg(feature = "preview")]
pub(crate) use gpu::{describe, guarded, instance_options, ranked_adapters, shader_module};
pub(crate) use kernel::{
    Ball, Coat, Foot, Gap, Hit, Inspect, Inspection, Job, Kernel, Paint, Probe, Project, Range, Root, Trace,
};
pub(crate) use outline::{Code, Outline, SPREAD, Slopes};
pub(crate) use start::Starting;

use crate::error::Result;
use crate::field::{Program, Target};

/// What evaluates the field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU, or else the CPU. If the GPU fails, that job starts again on the CPU, and the later ones stay there.
    #[default]
    Auto,
    /// The best graphics adapter, even a software one.
    Gpu,
    /// The processor. It needs no driver, and gives the same bytes on every machine of a target.
    Cpu,
}

/// A device that can evaluate fields.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// As its driver names it.
    pub name: String,
    /// How it is reached, such as `vulkan`, or `cpu` for the CPU backend.
    pub api: String,
    /// The driver's name and version.
    pub driver: String,
    /// False where the work is done by the CPU.
    pub is_hardware: bool,
    /// In bytes.
    #[serde(skip)]
    pub(crate) largest_buffer: u64,
}

impl Adapter {
    pub(crate) fn target(&self) -> Target {
        Target { largest_buffer: self.largest_buffer, ..Target::CPU }
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.api.as_str(), self.is_hardware) {
            ("cpu", _) => f.write_str(&self.name),
            (api, true) => write!(f, "{} ({api})", self.name),
            (api, false) => write!(f, "{} ({api}, software)", self.name),
        }
    }
}

/// This machine's graphics adapters. [`Backend::Gpu`] takes the first.
#[must_use]
pub fn adapters() -> Vec<Adapter> {
    #[cfg(feature = "gpu")]
    return gpu::adapters();
    #[cfg(not(feature = "gpu"))]
    Vec::new()
}

#[cfg(feature = "wgpu-30")]
pub(crate) fn on_device(device: wgpu::Device, queue: wgpu::Queue) -> Result<Starting> {
    Ok(Starting::with(Arc::new(gpu::Gpu::on(device, queue).map_err(crate::Error::device)?), false))
}

/// All who ask this way share their compiled routines, so after an edit only what has changed is compiled again.
pub(crate) fn on_cpu(program: Arc<Program>) -> Result<Box<dyn Evaluator>> {
    static CPU: LazyLock<Arc<cpu::Cpu>> = LazyLock::new(|| Arc::new(cpu::Cpu::open()));
    Arc::clone(&CPU).load(program)
}

#[cfg(test)]
pub(crate) fn open(backend: Backend) -> Result<Arc<dyn Device>> {
    Starting::new(backend)?.device().cloned()
}

/// A started backend.
pub(crate) trait Device: Send + Sync {
    fn adapter(&self) -> &Adapter;

    fn load(self: Arc<Self>, program: Arc<Program>) -> Result<Box<dyn Evaluator>>;
}

/// One field on one backend. Many threads may ask at once.
pub(crate) trait Evaluator: Send + Sync {
    /// Compiles what a bake needs now, side by side, rather than piece by piece on first use.
    fn warm_up(&self) -> Result<()>;

    /// Runs the kernel on each job.
    fn answer(&self, kernel: Kernel, jobs: &[u8], answers: &mut [u8]) -> Result<()>;

    /// Samples the stacks, and returns in order the bricks whose sign changes or that come near the surface.
    fn bricks(&self, stacks: &[Stack]) -> Result<Vec<Brick>>;
}

impl dyn Evaluator + '_ {
    pub fn ask<J: Job>(&self, jobs: &[J]) -> Result<Vec<J::Answer>> {
        let mut answers = vec![J::Answer::zeroed(); jobs.len()];
        if !jobs.is_empty() {
            self.answer(J::KERNEL, bytemuck::cast_slice(jobs), bytemuck::cast_slice_mut(&mut answers))?;
        }
        Ok(answers)
    }

    /// How far along each ray the solid is entered. A trip takes a bounded number of steps, so some need several.
    pub fn march(&self, rays: &[Trace]) -> Result<Vec<Option<f32>>> {
        let (mut hits, mut numbers, mut rays) = (vec![None; rays.len()], Vec::from_iter(0..rays.len()), rays.to_vec());
        while !rays.is_empty() {
            let marches = self.ask(&rays)?;
            let going_on = numbers.into_iter().zip(rays).zip(marches).filter_map(|((number, ray), march)| {
                hits[number] = (march.hit != 0).then_some(march.reached);
                let goes_on = march.hit == 0 && ray.start < march.reached && march.reached < ray.end;
                goes_on.then_some((number, Trace { start: march.reached, ..ray }))
            });
            (numbers, rays) = going_on.unzip();
        }
        Ok(hits)
    }
}
