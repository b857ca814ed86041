//! Runs several channels' dispatches in one pass, and waits for their answers.

use std::sync::mpsc;

use super::convoy::Outcome;
use super::{Gpu, guarded};

/// A channel's.
#[derive(Clone)]
pub(super) struct Buffers {
    /// Mapped whenever the channel is idle.
    pub upload: wgpu::Buffer,
    pub batch: wgpu::Buffer,
    pub reply: wgpu::Buffer,
    pub download: wgpu::Buffer,
    pub bound: wgpu::BindGroup,
}

/// One dispatch, whose jobs are in its upload buffer.
pub(super) struct Load {
    pub buffers: Buffers,
    pub field: wgpu::BindGroup,
    pub pipeline: wgpu::ComputePipeline,
    pub workgroups: u32,
    pub batch_bytes: u64,
    pub reply_bytes: u64,
    pub clears_reply: bool,
}

/// Leaves each load's upload and download buffer mapped.
pub(super) fn run(gpu: &Gpu, loads: &[Load]) -> Outcome {
    guarded(&gpu.device, || exchange(gpu, loads))?
}

fn exchange(gpu: &Gpu, loads: &[Load]) -> Outcome {
    let submission = gpu.queue.submit([commands(gpu, loads)]);
    let (sender, mapped) = mpsc::channel();
    let notify = |sender: mpsc::Sender<_>| move |result| drop(sender.send(result));
    for Load { buffers, reply_bytes, .. } in loads {
        buffers.download.map_async(wgpu::MapMode::Read, ..*reply_bytes, notify(sender.clone()));
        buffers.upload.map_async(wgpu::MapMode::Write, .., notify(sender.clone()));
    }
    drop(sender);
    gpu.device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None }).map_err(text)?;
    gpu.check().map_err(text)?;
    // Another thread's poll may be the one that runs the callbacks.
    (0..2 * loads.len()).try_for_each(|_| mapped.recv().map_err(text)?.map_err(text))
}

fn commands(gpu: &Gpu, loads: &[Load]) -> wgpu::CommandBuffer {
    let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
    for load @ Load { buffers, .. } in loads {
        encoder.copy_buffer_to_buffer(&buffers.upload, 0, &buffers.batch, 0, load.batch_bytes);
        if load.clears_reply {
            encoder.clear_buffer(&buffers.reply, 0, Some(load.reply_bytes));
        }
    }
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
    for load in loads {
        pass.set_pipeline(&load.pipeline);
        pass.set_bind_group(0, &load.field, &[]);
        pass.set_bind_group(1, &load.buffers.bound, &[]);
        pass.dispatch_workgroups(load.workgroups, 1, 1);
    }
    drop(pass);
    for Load { buffers, reply_bytes, .. } in loads {
        encoder.copy_buffer_to_buffer(&buffers.reply, 0, &buffers.download, 0, *reply_bytes);
    }
    encoder.finish()
}

fn text(cause: impl ToString) -> String {
    cause.to_string()
}
