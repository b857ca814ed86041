//! A mesh's baked textures on the device, from the very PNG files that are exported.

use std::io::Cursor;

use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, FilterMode, ShaderStages, TextureFormat};

use super::gpu::{Gpu, layout};
use crate::error::{Error, Result};
use crate::mesh::Atlas;
use crate::scene::MipLevel;

/// Makes group 2 of `shaders/preview/mesh.wgsl`.
pub(super) struct Maps {
    pub layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// For a mesh that has no textures.
    blank: wgpu::TextureView,
}

impl Maps {
    pub fn new(gpu: &Gpu) -> Self {
        let (sample_type, view_dimension) = (wgpu::TextureSampleType::default(), wgpu::TextureViewDimension::D2);
        let map = BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let bindings = [BindingType::Sampler(wgpu::SamplerBindingType::Filtering), map, map, map];
        Self {
            layout: layout(&gpu.device, &bindings.map(|ty| (ShaderStages::FRAGMENT, ty))),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: FilterMode::Linear,
                min_filter: FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            blank: upload(gpu, MipLevel { columns: 1, texels: vec![[0; 4]] }, false),
        }
    }

    pub fn group(&self, gpu: &Gpu, atlas: Option<&Atlas>) -> Result<wgpu::BindGroup> {
        let view = |map: usize| match atlas {
            Some(atlas) => Ok(upload(gpu, decode(&atlas.maps[map]).map_err(Error::device)?, map == 0)),
            None => Ok(self.blank.clone()),
        };
        let views = (0..3).map(view).collect::<Result<Vec<_>>>()?;
        let views = views.iter().map(BindingResource::TextureView);
        Ok(gpu.bind(&self.layout, [BindingResource::Sampler(&self.sampler)].into_iter().chain(views)))
    }
}

fn decode(png: &[u8]) -> std::result::Result<MipLevel, png::DecodingError> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let columns = reader.next_frame(&mut bytes)?.width as usize;
    Ok(MipLevel {
        columns,
        texels: bytes.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 0]).collect(),
    })
}

fn upload(gpu: &Gpu, finest: MipLevel, is_colour: bool) -> wgpu::TextureView {
    let side = finest.columns as u32;
    let texels = Vec::from_iter(finest.with_halves(is_colour).flat_map(|level| level.texels));
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: side.ilog2() + 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: if is_colour { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture =
        gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), texels.as_flattened());
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}
