//! Draws one frame on the device.
//!
//! ```text
//! cone ──▶ march ──▶ (upsample) ──▶ marched ──┬──▶ (compare) ──▶ paint ──▶ picture
//!                     rasterise ──▶ meshed  ──┘
//! ```
//!
//! Rays and triangles both end as a depth and a normal for each pixel, and `paint` gives both the same light. But a ray's
//! look comes from the field, and a triangle's only from what its file holds.

mod field;
mod gpu;
mod maps;
mod meshes;
mod probe;
mod stages;
mod tally;
mod target;
mod uniforms;
mod weather;

use glam::{UVec2, Vec2};
use wgpu::BufferUsages;

pub(super) use self::field::LoadedField;
use self::gpu::WORDS;
pub(super) use self::gpu::{COLOUR, Gpu};
pub(super) use self::meshes::LoadedMeshes;
pub(super) use self::probe::{Relief, Spot, spot_under};
use self::stages::Stage;
pub use self::tally::Difference;
use self::tally::Tally;
use self::target::Target;
use self::uniforms::Uniforms;
pub(super) use self::weather::Weather;
use super::camera::Camera;
use super::options::require;
use super::{Options, View, framing};
use crate::error::Result;

/// As in `shaders/preview/trace.wgsl`.
const CONE_PIXELS: u32 = 4;
const MAX_SIDE: u32 = 8192;

/// All that decides a frame.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub field: &'a LoadedField,
    pub meshes: Option<&'a LoadedMeshes>,
    pub options: &'a Options,
    pub camera: Camera,
}

impl<'a> Shot<'a> {
    pub fn new(field: &'a LoadedField, meshes: Option<&'a LoadedMeshes>, options: &'a Options, size: UVec2) -> Self {
        Self { field, meshes, options, camera: field.camera(options, size.as_vec2(), framing::USUAL_HEADING) }
    }

    /// Until there is a mesh, every view shows the field.
    pub fn view(&self) -> View {
        if self.meshes.is_some() { self.options.view } else { View::Raymarch }
    }

    pub fn tolerance(&self) -> f32 {
        self.field.program.lattice.tolerances[0]
    }

    pub fn heat_range(&self) -> f32 {
        self.options.range.unwrap_or(2.0 * self.tolerance())
    }

    /// A measurement takes no short cut.
    fn is_halved(&self) -> bool {
        self.options.half_resolution && self.view() != View::Diff
    }
}

/// Group 1.
struct FrameBuffers {
    uniforms: wgpu::Buffer,
    tally: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl FrameBuffers {
    fn new(gpu: &Gpu) -> Self {
        let uniforms = gpu.buffer(size_of::<Uniforms>(), BufferUsages::UNIFORM);
        let tally = gpu.buffer(size_of::<Tally>(), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let group = gpu.bind(&gpu.frame_layout, [uniforms.as_entire_binding(), tally.as_entire_binding()]);
        Self { uniforms, tally, group }
    }
}

/// The textures for frames of one size.
pub(super) struct Canvas {
    pub picture: Target,
    cones: Target,
    halves: Target,
    marched: Target,
    meshed: Target,
    attributes: Target,
    depth: Target,
    differences: Target,
    frame: FrameBuffers,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let most = gpu.device.limits().max_texture_dimension_2d.min(MAX_SIDE);
        let fits = size.min_element() > 0 && size.max_element() <= most;
        require(fits, &format!("a picture's sides must be from 1 to {most} pixels"))?;
        let words = |pixels: u32| Target::new(gpu, size.map(|side| side.div_ceil(pixels)), WORDS);
        let canvas = Self {
            picture: Target::new(gpu, size, COLOUR),
            cones: words(CONE_PIXELS),
            halves: words(2),
            marched: words(1),
            meshed: words(1),
            attributes: words(1),
            depth: Target::new(gpu, size, meshes::DEPTH),
            differences: words(1),
            frame: FrameBuffers::new(gpu),
        };
        gpu.check().map(|()| canvas)
    }

    /// Starts the frame, and does not wait for it. `jitter` moves each sample within its pixel.
    pub fn draw(&self, gpu: &Gpu, shot: &Shot<'_>, jitter: Vec2) {
        let Self { picture, marched, meshed, attributes, depth, differences, frame, .. } = self;
        let view = shot.view();
        self.submit(gpu, shot, jitter, |encoder| {
            if let Some(meshes) = shot.meshes.filter(|_| view != View::Raymarch) {
                meshes.draw(encoder, frame, [meshed, attributes, depth], &shot.camera, shot.options);
            }
            if view != View::Mesh {
                self.march(gpu, encoder, shot);
            }
            let mut run = |stage, output, inputs: &[_]| shot.field.run(gpu, encoder, frame, (stage, output, inputs));
            if view == View::Diff {
                run(Stage::Compare, differences, &[marched, meshed]);
            }
            run(Stage::Paint, picture, &[marched, meshed, differences, attributes]);
        });
    }

    fn submit(&self, gpu: &Gpu, shot: &Shot<'_>, jitter: Vec2, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        gpu.queue.write_buffer(&self.frame.uniforms, 0, bytemuck::bytes_of(&Uniforms::new(shot, jitter)));
        gpu.submit(|encoder| {
            encoder.clear_buffer(&self.frame.tally, 0, None);
            record(encoder);
        });
    }

    /// Finds the surface, and shades nothing.
    fn march(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, shot: &Shot<'_>) {
        let Self { cones, halves, marched, frame, .. } = self;
        let mut run = |stage, output, inputs: &[_]| shot.field.run(gpu, encoder, frame, (stage, output, inputs));
        run(Stage::Cone, cones, &[]);
        run(Stage::March, if shot.is_halved() { halves } else { marched }, &[cones]);
        if shot.is_halved() {
            run(Stage::Upsample, marched, &[cones, halves]);
        }
    }

    /// Waits for the last frame's counts. A NaN in it is an error.
    pub fn tally(&self, gpu: &Gpu, shot: &Shot<'_>) -> Result<Tally> {
        let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &_| {
            encoder.copy_buffer_to_buffer(&self.frame.tally, 0, buffer, 0, None);
        };
        bytemuck::pod_read_unaligned::<Tally>(&gpu.download(size_of::<Tally>(), copy)?).check(shot)
    }
}
