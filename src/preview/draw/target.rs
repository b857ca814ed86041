//! A texture that a stage draws into.

use glam::UVec2;
use wgpu::TextureUsages as Usage;

use super::Gpu;
use crate::error::Result;

pub(in crate::preview) struct Target {
    pub view: wgpu::TextureView,
    pub size: UVec2,
}

impl Target {
    pub(super) fn new(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let as_colour = Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_SRC;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(size),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Usage::RENDER_ATTACHMENT | if format.has_depth_aspect() { Usage::empty() } else { as_colour },
            view_formats: &[],
        });
        Self { view: texture.create_view(&wgpu::TextureViewDescriptor::default()), size }
    }

    pub fn attachment(&self, load: wgpu::LoadOp<wgpu::Color>) -> Option<wgpu::RenderPassColorAttachment<'_>> {
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        Some(wgpu::RenderPassColorAttachment { view: &self.view, depth_slice: None, resolve_target: None, ops })
    }

    /// Waits for the texels, row by row.
    pub fn read<T: bytemuck::Pod>(&self, gpu: &Gpu) -> Result<Vec<T>> {
        let size = self.size;
        let row = size.x as usize * size_of::<T>();
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let bytes = gpu.download(padded * size.y as usize, |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded as u32), ..Default::default() };
            encoder.copy_texture_to_buffer(
                self.view.texture().as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                extent(size),
            );
        })?;
        Ok(bytes.chunks(padded).flat_map(|line| bytemuck::pod_collect_to_vec(&line[..row])).collect())
    }
}

fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}
