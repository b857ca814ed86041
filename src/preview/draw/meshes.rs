//! A bake on the device, and the level that each of its tiles shows.

use bytemuck::cast_slice;
use glam::Vec3;

use super::gpu::{Gpu, WORDS};
use super::maps::Maps;
use super::{FrameBuffers, Target, stages};
use crate::bake::Baked;
use crate::error::{Place, Result};
use crate::export::{self, Dress, Format};
use crate::mesh::{self, Mesh};
use crate::preview::Options;
use crate::preview::camera::Camera;

pub(super) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// As in a `Surface`'s tag.
const MAX_LEVELS: usize = 16;

struct Level {
    data: wgpu::BindGroup,
    maps: wgpu::BindGroup,
    corners: u32,
    error: f32,
}

struct Tile {
    bounds: [Vec3; 2],
    levels: Vec<Level>,
}

pub(in crate::preview) struct LoadedMeshes {
    tiles: Vec<Tile>,
    pipeline: wgpu::RenderPipeline,
    pub levels: usize,
    pub dress: Dress,
}

impl LoadedMeshes {
    pub fn new(gpu: &Gpu, baked: &Baked) -> Result<Self> {
        let (maps, format) = (Maps::new(gpu), &baked.format);
        let tiles =
            baked.tiles().iter().map(|tile| Tile::new(gpu, &tile.levels, format, &maps)).collect::<Result<_>>()?;
        let (pipeline, levels) = (pipeline(gpu, &maps), baked.report().levels.len());
        let meshes = Self { tiles, pipeline, levels, dress: format.dress() };
        gpu.check().map(|()| meshes)
    }

    /// Each tile in sight, as its tag and the level that it shows.
    fn shown<'a>(&'a self, camera: &'a Camera, options: &'a Options) -> impl Iterator<Item = (u32, &'a Level)> {
        let in_sight = self.tiles.iter().enumerate().filter(|(_, tile)| camera.may_see(tile.bounds));
        in_sight.filter_map(|(index, tile)| {
            let level = tile.level(camera, options);
            Some(((index * MAX_LEVELS + level) as u32, tile.levels.get(level)?))
        })
    }

    pub fn triangles_shown(&self, camera: &Camera, options: &Options) -> usize {
        self.shown(camera, options).map(|(_, level)| level.corners as usize / 3).sum()
    }

    pub(super) fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &FrameBuffers,
        [surfaces, attributes, depth]: [&Target; 3],
        camera: &Camera,
        options: &Options,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[surfaces, attributes]
                .map(|it| it.attachment(wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT))),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth.view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, &frame.group, &[]);
        for (tag, level) in self.shown(camera, options) {
            pass.set_bind_group(0, &level.data, &[]);
            pass.set_bind_group(2, &level.maps, &[]);
            pass.draw(0..level.corners, tag..tag + 1);
        }
    }
}

impl Tile {
    fn new(gpu: &Gpu, levels: &[Mesh], format: &Format, maps: &Maps) -> Result<Self> {
        let bounds = mesh::bounds(levels.iter().flat_map(|mesh| &mesh.positions));
        let level = |mesh: &Mesh| {
            let mesh = &mesh.in_slots();
            let data = gpu.upload([
                cast_slice(&mesh.positions),
                cast_slice(&mesh.normals),
                cast_slice(&mesh.indices),
                cast_slice(&attributes(mesh, format)),
            ]);
            let too_large = || Place::default().too_large("a tile does not fit this adapter: use a smaller `tile`");
            let (data, maps) = (data.ok_or_else(too_large)?, maps.group(gpu, mesh.atlas.as_ref())?);
            Ok(Level { data, maps, corners: mesh.indices.len() as u32, error: mesh.error })
        };
        // A binding cannot be empty.
        let levels = levels.iter().take_while(|mesh| !mesh.indices.is_empty());
        Ok(Self { bounds, levels: levels.map(level).collect::<Result<_>>()? })
    }

    fn level(&self, camera: &Camera, options: &Options) -> usize {
        let Some(pixels) = options.screen_error else { return options.level.min(self.levels.len().saturating_sub(1)) };
        let allowed = pixels * camera.finest_pixel(self.bounds);
        self.levels.iter().rposition(|level| level.error <= allowed).unwrap_or(0)
    }
}

/// As in `shaders/preview/mesh.wgsl`.
fn attributes(mesh: &Mesh, format: &Format) -> Vec<[[f32; 4]; 2]> {
    let (colours, [smoothness, metallic]) = (export::colours(mesh, format.dress()), format.shared_gloss());
    match (&mesh.atlas, format.dress()) {
        (Some(atlas), _) => {
            atlas.uvs.iter().zip(&atlas.tangents).map(|(&[u, v], &it)| [[u, v, 0.0, 0.0], it]).collect()
        }
        (None, Dress::Shader) => colours.zip(&mesh.bare).map(|(colour, bare)| [colour, bare.slots()]).collect(),
        (None, _) => colours.map(|colour| [colour, [smoothness, metallic, 0.0, 0.0]]).collect(),
    }
}

fn pipeline(gpu: &Gpu, maps: &Maps) -> wgpu::RenderPipeline {
    let module = &gpu.shader(&[stages::FRAME, include_str!("../../../shaders/preview/mesh.wgsl")], false);
    let compilation_options = wgpu::PipelineCompilationOptions::default;
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&gpu.pipeline_layout(&[Some(&gpu.data_layout), Some(&gpu.frame_layout), Some(&maps.layout)])),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: compilation_options(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: compilation_options(),
            targets: &[Some(WORDS.into()), Some(WORDS.into())],
        }),
        primitive: wgpu::PrimitiveState::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: wgpu::StencilState::default(),
            bias: wgpu::DepthBiasState::default(),
        }),
        multisample: wgpu::MultisampleState::default(),
        multiview_mask: None,
        cache: None,
    })
}
