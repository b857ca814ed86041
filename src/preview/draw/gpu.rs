//! The device that pictures are drawn on, and the layouts that all stages share.

use std::sync::{Arc, Mutex, mpsc};

use wgpu::util::DeviceExt;
use wgpu::{BindingType, BufferUsages, ShaderStages, TextureFormat};

use crate::backend::{Adapter, describe, guarded, ranked_adapters, shader_module};
use crate::error::{Error, Result};
use crate::lock;

/// One `Surface` of `shaders/preview/frame.wgsl`, or any other four words.
pub(super) const WORDS: TextureFormat = TextureFormat::Rgba32Uint;
pub(in crate::preview) const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
/// How many textures a stage can read.
pub(super) const INPUTS: usize = 4;

/// Clones share the device.
#[derive(Clone)]
pub(in crate::preview) struct Gpu {
    pub adapter: Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Group 0: the four buffers of a field, or of a mesh.
    pub(super) data_layout: wgpu::BindGroupLayout,
    /// Group 1: the frame and its tally.
    pub(super) frame_layout: wgpu::BindGroupLayout,
    /// Group 2: a stage's output and inputs, for an output of `WORDS` and of `COLOUR`.
    stage_layouts: [wgpu::BindGroupLayout; 2],
    failure: Arc<Mutex<Option<String>>>,
}

impl Gpu {
    pub fn open() -> Result<Self> {
        let adapter = ranked_adapters().into_iter().next().ok_or(Error::NoAdapter)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Self::wanted(&adapter))).map_err(Error::device)?;
        Ok(Self::new(&adapter, device, queue))
    }

    pub fn wanted(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() }
    }

    pub fn new(adapter: &wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let failure = Arc::new(Mutex::new(None));
        let first = Arc::clone(&failure);
        let on_error = move |cause| {
            lock(&first).get_or_insert(cause);
        };
        let on_loss = on_error.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| on_error(error.to_string())));
        device.set_device_lost_callback(move |_, reason| on_loss(format!("it was lost. {reason}")));

        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let storage = |read_only| buffer(wgpu::BufferBindingType::Storage { read_only });
        let view_dimension = wgpu::TextureViewDimension::D2;
        let input =
            BindingType::Texture { sample_type: wgpu::TextureSampleType::Uint, view_dimension, multisampled: false };
        let stage_layout = |format| {
            let access = wgpu::StorageTextureAccess::WriteOnly;
            let output = BindingType::StorageTexture { access, format, view_dimension };
            layout(&device, &[output, input, input, input, input].map(|ty| (ShaderStages::COMPUTE, ty)))
        };
        let uniforms =
            (ShaderStages::COMPUTE | ShaderStages::VERTEX_FRAGMENT, buffer(wgpu::BufferBindingType::Uniform));
        Self {
            adapter: describe(adapter),
            data_layout: layout(&device, &[(ShaderStages::COMPUTE | ShaderStages::VERTEX, storage(true)); 4]),
            frame_layout: layout(&device, &[uniforms, (ShaderStages::COMPUTE, storage(false))]),
            stage_layouts: [WORDS, COLOUR].map(stage_layout),
            device,
            queue,
            failure,
        }
    }

    /// The first thing that went wrong since the last check.
    pub fn check(&self) -> Result<()> {
        let failure = lock(&self.failure).take();
        failure.map_or(Ok(()), |cause| Err(Error::device(cause.trim())))
    }

    pub fn wait(&self) -> Result<()> {
        let waited = guarded(&self.device, || self.device.poll(wgpu::PollType::wait_indefinitely()));
        self.check().and(waited.map_err(Error::device)?.map(drop).map_err(Error::device))
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        record(&mut encoder);
        if let Err(cause) = guarded(&self.device, || self.queue.submit([encoder.finish()])) {
            lock(&self.failure).get_or_insert(cause);
        }
    }

    pub(super) fn stage_layout(&self, output: TextureFormat) -> &wgpu::BindGroupLayout {
        &self.stage_layouts[usize::from(output == COLOUR)]
    }

    pub(super) fn shader(&self, sources: &[&str], has_users_code: bool) -> wgpu::ShaderModule {
        shader_module(&self.device, &sources.join("\n"), has_users_code)
    }

    pub(super) fn pipeline_layout(&self, groups: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
        let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
        self.device.create_pipeline_layout(&descriptor)
    }

    pub(super) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Group 0 with these contents, if they fit.
    pub(super) fn upload(&self, contents: [&[u8]; 4]) -> Option<wgpu::BindGroup> {
        contents.iter().all(|bytes| bytes.len() as u64 <= self.adapter.largest_buffer).then(|| {
            let buffers = contents.map(|contents| {
                let descriptor =
                    wgpu::util::BufferInitDescriptor { label: None, contents, usage: BufferUsages::STORAGE };
                self.device.create_buffer_init(&descriptor)
            });
            self.bind(&self.data_layout, buffers.iter().map(wgpu::Buffer::as_entire_binding))
        })
    }

    pub(super) fn buffer(&self, size: usize, usage: BufferUsages) -> wgpu::Buffer {
        let (size, usage) = (size as u64, usage | BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Waits for the bytes that `copy` puts into a buffer of this size.
    pub(super) fn download(
        &self,
        size: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>> {
        let buffer = self.buffer(size, BufferUsages::MAP_READ);
        self.submit(|encoder| copy(encoder, &buffer));
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait()?;
        mapped.recv().map_err(Error::device)?.map_err(Error::device)?;
        Ok(buffer.get_mapped_range(..).map_err(Error::device)?.to_vec())
    }
}

pub(super) fn layout(device: &wgpu::Device, bindings: &[(ShaderStages, BindingType)]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
