//! One round trip to the device: jobs up, a dispatch, answers down. See `shaders/gpu/batch.wgsl`.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;

use super::Gpu;
use super::pipelines::Stage;
use super::submission::{self, Buffers, Load};
use crate::error::{Error, Result};
use crate::field::Program;

pub(super) const WORKGROUP: usize = 64;
/// Larger batches are no faster.
const TRANSFER_BYTES: u64 = 2 << 20;
const SAMPLE_BYTES: u64 = 16 << 20;
/// Jobs that run side by side in a wave wait for each other at every branch. So few jobs are spread
/// over up to this many invocations, with at most one to a wave.
const SPREAD_OVER: usize = 1 << 16;
const WAVE: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BatchHead {
    invocations: u32,
    stamp: u32,
    two: u32,
    spacing: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ReplyHead {
    stamp: u32,
    cut_short: u32,
    nan_count: u32,
    nan_shader: u32,
    nan_position: [f32; 3],
    padding: u32,
}

pub(super) struct Dispatch<'a> {
    pub program: &'a Program,
    pub field: &'a wgpu::BindGroup,
    pub stage: Stage,
    pub pipeline: &'a wgpu::ComputePipeline,
    pub jobs: &'a [u8],
    pub invocations: usize,
    pub answer_bytes: usize,
}

pub(super) struct Channel {
    buffers: Buffers,
    stamp: u32,
    /// The most bytes of jobs, or of answers, in one dispatch.
    pub transfer_bytes: usize,
    pub sample_bytes: usize,
    pub most_invocations: usize,
}

impl Channel {
    pub fn new(gpu: &Gpu) -> Self {
        let [transfer, sample_bytes] =
            [TRANSFER_BYTES, SAMPLE_BYTES].map(|wanted| wanted.min(gpu.adapter.largest_buffer));
        let batch = gpu.buffer(transfer, Usage::STORAGE | Usage::COPY_DST);
        let reply = gpu.buffer(transfer, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let buffers = Buffers {
            upload: gpu.buffer(transfer, Usage::MAP_WRITE | Usage::COPY_SRC),
            download: gpu.buffer(transfer, Usage::MAP_READ | Usage::COPY_DST),
            bound: gpu.bind(1, [&batch, &reply, &gpu.buffer(sample_bytes, Usage::STORAGE)]),
            batch,
            reply,
        };
        Self {
            buffers,
            stamp: 0,
            transfer_bytes: transfer as usize - size_of::<ReplyHead>(),
            sample_bytes: sample_bytes as usize,
            most_invocations: (gpu.device.limits().max_compute_workgroups_per_dimension as usize)
                .saturating_mul(WORKGROUP),
        }
    }

    /// Waits for the dispatch, and hands its answers to `read`.
    pub fn run<T>(&mut self, gpu: &Gpu, dispatch: &Dispatch<'_>, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.stamp = self.stamp.checked_add(1).unwrap_or(1);
        let most_spacing = if gpu.adapter.is_hardware && dispatch.stage != Stage::Gather { WAVE } else { 1 };
        let spacing = (SPREAD_OVER / dispatch.invocations.max(1)).clamp(1, most_spacing);
        let reply_bytes = (size_of::<ReplyHead>() + dispatch.answer_bytes) as u64;
        let load = Load {
            buffers: self.buffers.clone(),
            field: dispatch.field.clone(),
            pipeline: dispatch.pipeline.clone(),
            workgroups: (dispatch.invocations * spacing).div_ceil(WORKGROUP) as u32,
            batch_bytes: self.fill(dispatch, spacing as u32)?,
            reply_bytes,
            // Only sampling adds to its answers. The head only keeps a fault, after which the channel is not used again.
            clears_reply: dispatch.stage == Stage::Sample,
        };
        gpu.convoys.carry(load, |loads| submission::run(gpu, loads)).map_err(Error::device)?;

        let view = self.buffers.download.get_mapped_range(..reply_bytes).map_err(Error::device)?;
        let (head, answers) = view.split_at(size_of::<ReplyHead>());
        self.trust(bytemuck::pod_read_unaligned(head), dispatch.program)?;
        let result = read(answers);
        drop(view);
        self.buffers.download.unmap();
        Ok(result)
    }

    /// Writes the batch for upload, and returns its size.
    fn fill(&self, dispatch: &Dispatch<'_>, spacing: u32) -> Result<u64> {
        let head = BatchHead { invocations: dispatch.invocations as u32, stamp: self.stamp, two: 2, spacing };
        let size = (size_of::<BatchHead>() + dispatch.jobs.len()) as u64;
        let mut view = self.buffers.upload.get_mapped_range_mut(..size).map_err(Error::device)?;
        view.slice(..size_of::<BatchHead>()).copy_from_slice(bytemuck::bytes_of(&head));
        view.slice(size_of::<BatchHead>()..).copy_from_slice(dispatch.jobs);
        drop(view);
        self.buffers.upload.unmap();
        Ok(size)
    }

    fn trust(&self, head: ReplyHead, program: &Program) -> Result<()> {
        if head.stamp != self.stamp {
            Err(Error::device("the driver dropped a dispatch, perhaps for running too long"))
        } else if head.cut_short != 0 {
            Err(Error::device("the driver ended a shader's loops early, as software Vulkan does after 65,535 turns"))
        } else if head.nan_count != 0 {
            Err(program.not_a_number(head.nan_shader, head.nan_position))
        } else {
            Ok(())
        }
    }
}
