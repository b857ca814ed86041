//! One field on the device: its buffers, its pipelines, and how questions are cut into batches.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3, Vec3};
use rayon::prelude::*;

use super::Gpu;
use super::channel::{Channel, Dispatch, WORKGROUP};
use super::pipelines::Stage;
use crate::backend::{BRICK, Brick, Evaluator, Kernel, Outline, Sample, Samples, Stack};
use crate::error::Result;
use crate::field::Program;

const COLUMNS: usize = 81;
const SAMPLE_BYTES: usize = size_of::<Samples>();
const BRICK_BYTES: usize = SAMPLE_BYTES + size_of::<Outline>();
/// A brick's answer when it has samples on both sides of the surface, or one near it.
const BOTH_SIGNS: u32 = 3;
/// Made while the shaders compile. The others are made when first borrowed.
const FIRST_CHANNELS: usize = 3;
/// For one dispatch. A slow integrated GPU takes about 0.1 s for this, so even eight that share a trip end before
/// Windows resets the device after 2 s. With fewer, an ordinary tile would need more trips.
const MOST_OPERATIONS: f32 = 1e10;
/// Fewer invocations all run side by side, and so take no less time.
const FEWEST_INVOCATIONS: usize = 1024;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SampleJob {
    origin: IVec3,
    bricks: u32,
    last: IVec3,
    first_brick: u32,
    seams: [IVec3; 2],
    offset: Vec3,
    seam_shift: f32,
    near: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GatherJob {
    brick: u32,
    cells: UVec3,
    turns: [f32; 3],
}

pub(super) struct GpuField {
    gpu: Arc<Gpu>,
    program: Arc<Program>,
    buffers: wgpu::BindGroup,
    /// About how many operations a sample takes.
    cost: f32,
    pipelines: [OnceLock<wgpu::ComputePipeline>; Stage::COUNT],
}

impl GpuField {
    pub fn new(gpu: Arc<Gpu>, program: Arc<Program>) -> Result<Self> {
        let contents: [&[u8]; 4] = program.buffers().map(bytemuck::cast_slice);
        if contents.iter().any(|bytes| bytes.len() as u64 > gpu.adapter.largest_buffer) {
            return Err(program.lattice.origin.file().too_large(
                "the copies, sphere lists, trails and images do not fit this adapter's buffers: use the CPU backend",
            ));
        }
        let upload = |bytes: &[u8]| {
            let buffer = gpu.buffer(bytes.len() as u64, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST);
            gpu.queue.write_buffer(&buffer, 0, bytes);
            buffer
        };
        let buffers = gpu.guard(|| Ok(gpu.bind(0, contents.map(upload).each_ref())))?;
        Ok(Self { gpu, cost: program.cost(), program, buffers, pipelines: Default::default() })
    }

    fn pipeline(&self, stage: Stage) -> &wgpu::ComputePipeline {
        self.pipelines[stage.index()].get_or_init(|| self.gpu.pipelines.get(&self.gpu, &self.program, stage))
    }

    fn dispatch<'a>(&'a self, stage: Stage, jobs: &'a [u8], invocations: usize, answer_bytes: usize) -> Dispatch<'a> {
        Dispatch {
            program: &self.program,
            field: &self.buffers,
            pipeline: self.pipeline(stage),
            jobs,
            invocations,
            answer_bytes,
            stage,
        }
    }

    /// Samples into the channel's buffer on the device, then outlines and fetches only what the surface crosses.
    fn sample(&self, channel: &mut Channel, stacks: &[Stack], found: &mut Vec<Brick>) -> Result<()> {
        let lattice = &self.program.lattice;
        let mut origins = Vec::new();
        let mut jobs = Vec::new();
        for stack in stacks {
            jobs.push(SampleJob {
                origin: stack.origin,
                bricks: stack.bricks,
                last: stack.last,
                first_brick: origins.len() as u32,
                seams: stack.seams,
                offset: lattice.offset(),
                seam_shift: lattice.seam_shift(),
                near: Sample::of(lattice.near()).0.into(),
            });
            origins.extend(stack.origins().map(|origin| (origin, stack)));
        }
        let sample = self.dispatch(Stage::Sample, bytemuck::cast_slice(&jobs), jobs.len() * COLUMNS, origins.len() * 4);
        let signs: Vec<u32> = channel.run(&self.gpu, &sample, bytemuck::pod_collect_to_vec)?;
        let job = |brick: u32| {
            let (origin, stack) = origins[brick as usize];
            GatherJob { brick, cells: stack.cells(origin), turns: stack.turns }
        };
        let crossed: Vec<GatherJob> =
            (0..).zip(signs).filter(|&(_, signs)| signs == BOTH_SIGNS).map(|(brick, _)| job(brick)).collect();

        found.reserve(crossed.len());
        for chosen in crossed.chunks((channel.transfer_bytes / BRICK_BYTES).min(channel.most_invocations / WORKGROUP)) {
            let bytes = chosen.len() * BRICK_BYTES;
            let gather = self.dispatch(Stage::Gather, bytemuck::cast_slice(chosen), chosen.len() * WORKGROUP, bytes);
            channel.run(&self.gpu, &gather, |packed| {
                found.extend(chosen.iter().zip(packed.chunks_exact(BRICK_BYTES)).map(|(job, bytes)| Brick {
                    origin: origins[job.brick as usize].0,
                    samples: bytemuck::pod_read_unaligned(&bytes[..SAMPLE_BYTES]),
                    outline: bytemuck::pod_read_unaligned(&bytes[SAMPLE_BYTES..]),
                }));
            })?;
        }
        Ok(())
    }
}

impl Evaluator for GpuField {
    fn warm_up(&self) -> Result<()> {
        let kernels = Kernel::OF_A_BAKE.map(Stage::Each);
        let stages = kernels.into_par_iter().chain([Stage::Sample, Stage::Gather]).with_max_len(1);
        let compile = || stages.try_for_each(|stage| self.gpu.guard(|| Ok(self.pipeline(stage))).map(drop));
        let stock = || {
            self.gpu.channels.stock(FIRST_CHANNELS, || Channel::new(&self.gpu));
            Ok(())
        };
        let (compiled, stocked) = rayon::join(compile, || self.gpu.guard(stock));
        compiled.and(stocked)
    }

    fn answer(&self, kernel: Kernel, jobs: &[u8], answers: &mut [u8]) -> Result<()> {
        let (job_size, answer_size) = kernel.sizes();
        self.gpu.with_channel(|channel| {
            let most = (channel.transfer_bytes / job_size.max(answer_size)).min(channel.most_invocations);
            let most = most.min(affordable(self.cost * kernel.samples()));
            jobs.chunks(most * job_size).zip(answers.chunks_mut(most * answer_size)).try_for_each(|(jobs, answers)| {
                let dispatch = self.dispatch(Stage::Each(kernel), jobs, jobs.len() / job_size, answers.len());
                channel.run(&self.gpu, &dispatch, |bytes| answers.copy_from_slice(bytes))
            })
        })
    }

    fn bricks(&self, mut stacks: &[Stack]) -> Result<Vec<Brick>> {
        self.gpu.with_channel(|channel| {
            let most = (channel.sample_bytes / SAMPLE_BYTES).min(channel.most_invocations / COLUMNS);
            let most = most.min(affordable(self.cost * BRICK as f32) / COLUMNS);
            let mut found = Vec::new();
            while !stacks.is_empty() {
                let mut bricks = 0;
                let fitting = stacks.iter().take_while(|stack| {
                    bricks += stack.bricks as usize;
                    bricks <= most
                });
                let batch;
                (batch, stacks) = stacks.split_at(fitting.count());
                self.sample(channel, batch, &mut found)?;
            }
            Ok(found)
        })
    }
}

/// How many invocations of this many operations make a short dispatch.
fn affordable(operations: f32) -> usize {
    ((MOST_OPERATIONS / operations) as usize).max(FEWEST_INVOCATIONS)
}
