//! A scene's field on the device.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::gpu::{Gpu, INPUTS, WORDS};
use super::stages::{Stage, Stages};
use super::{FrameBuffers, Target, Weather};
use crate::error::Result;
use crate::field::{Memo, Program, Purpose};
use crate::preview::camera::Camera;
use crate::preview::{Options, framing};
use crate::scene::Scene;
use crate::settle::Settled;

const WORKGROUP: u32 = 8;
const SAMPLES: UVec2 = UVec2::new(256, 128);
/// The steepest samples are passed over: a jump in a user's function would look like a wall.
const SLOPE_QUANTILE: f32 = 0.995;
const SLOPE_MARGIN: f32 = 1.5;
/// Of the index in a drag. With less, pruning it takes longer than a frame. With more, drawing does.
const FLEETING_COARSENESS: f32 = 4.0;

pub(in crate::preview) struct LoadedField {
    pub program: Program,
    /// The scene with its scatters, roads and drifts in their places, if it has any.
    pub settled: Option<Scene>,
    pub weather: Weather,
    /// What a ray divides the field by: its bound, or else an estimate.
    pub slope: f32,
    /// Points scattered over the surface. They take a trip to the device, which a drag cannot spare.
    landmarks: OnceLock<Vec<Vec3>>,
    gpu: Gpu,
    data: wgpu::BindGroup,
    stages: Arc<Stages>,
    /// For lasting fields, and for fleeting ones.
    memos: Arc<[Memo; 2]>,
    /// Stands in for the inputs that a stage does not read.
    blank: Target,
}

impl LoadedField {
    /// If only data has changed since `previous`, this uploads it and compiles nothing.
    ///
    /// One that `is_fleeting` gives the same picture, and is quicker to make and slower to draw.
    pub fn new(gpu: &Gpu, scene: &Scene, previous: Option<&Self>, is_fleeting: bool) -> Result<Self> {
        let memos = previous.map_or_else(Arc::default, |field| Arc::clone(&field.memos));
        let (memo, mut target) = (&memos[usize::from(is_fleeting)], gpu.adapter.target());
        memo.turn();
        target.coarseness *= if is_fleeting { FLEETING_COARSENESS } else { 1.0 };
        let settled = Settled::new(scene, Some(memo))?;
        let program = settled.program(Purpose::Drawing, target, Some(memo))?;
        let settled = if let Cow::Owned(scene) = settled.scene { Some(scene) } else { None };
        let data = gpu.upload(program.buffers().map(bytemuck::cast_slice));
        let data = data.ok_or_else(|| {
            program.too_large(None, "has copies, sphere lists, trails or images that do not fit this adapter")
        })?;
        let kept = previous.map(|field| &field.stages).filter(|stages| stages.suit(&program));
        let stages = kept.cloned().unwrap_or_else(|| Arc::new(Stages::new(&program)));
        [Stage::Survey, Stage::Cone, Stage::March, Stage::Paint].into_par_iter().for_each(|stage| {
            stages.pipeline(gpu, stage);
        });
        gpu.check()?;

        let blank = Target::new(gpu, UVec2::ONE, WORDS);
        let (slope, weather) = (program.steepest_slope(), Weather::of(scene));
        let (landmarks, gpu) = (OnceLock::new(), gpu.clone());
        let mut field = Self { program, settled, weather, slope, landmarks, gpu, data, stages, memos, blank };
        if !field.program.is_bounded {
            field.slope = usual_slope(field.survey()?);
        }
        Ok(field)
    }

    pub fn shares_shaders_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.stages, &other.stages)
    }

    /// For points all over the bounds: the nearest of the surface, and the field's slope.
    fn survey(&self) -> Result<Vec<[f32; 4]>> {
        let (gpu, target) = (&self.gpu, Target::new(&self.gpu, SAMPLES, WORDS));
        gpu.submit(|encoder| self.run(gpu, encoder, &FrameBuffers::new(gpu), (Stage::Survey, &target, &[])));
        target.read(gpu)
    }

    /// The camera of these options. `forward` counts where they do not place the eye.
    pub fn camera(&self, options: &Options, size: Vec2, forward: Vec3) -> Camera {
        let bounds = self.program.lattice.walls;
        // A device that fails here fails in the frame too, which says so.
        let feet = || self.survey().unwrap_or_default().into_iter().map(|sample| Vec3::from_slice(&sample));
        let is_placed = options.eye.is_some() && options.target.is_some();
        let landmarks = if is_placed {
            &[][..]
        } else {
            self.landmarks.get_or_init(|| feet().filter(|foot| foot.is_finite()).collect())
        };
        Camera::new(framing::place(options, landmarks, bounds, size, forward), options, bounds, size)
    }

    /// Runs a stage once for each texel of its output.
    pub(super) fn run(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        frame: &FrameBuffers,
        (stage, output, inputs): (Stage, &Target, &[&Target]),
    ) {
        let inputs = (0..INPUTS).map(|index| inputs.get(index).copied().unwrap_or(&self.blank));
        let views = [output].into_iter().chain(inputs).map(|target| wgpu::BindingResource::TextureView(&target.view));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_pipeline(self.stages.pipeline(gpu, stage));
        pass.set_bind_group(0, &self.data, &[]);
        pass.set_bind_group(1, &frame.group, &[]);
        pass.set_bind_group(2, &gpu.bind(gpu.stage_layout(stage.output()), views), &[]);
        pass.dispatch_workgroups(output.size.x.div_ceil(WORKGROUP), output.size.y.div_ceil(WORKGROUP), 1);
    }
}

fn usual_slope(mut samples: Vec<[f32; 4]>) -> f32 {
    let rank = (samples.len() as f32 * SLOPE_QUANTILE) as usize;
    let (_, &mut [.., steep], _) = samples.select_nth_unstable_by(rank, |a, b| a[3].total_cmp(&b[3]));
    // A field that is level at nearly every sample says nothing about the rest.
    if steep.is_normal() { steep * SLOPE_MARGIN } else { 1.0 }
}
