//! A scene's field on the device.

use std::sync::Arc;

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

pub(in crate::preview) struct LoadedField {
    pub program: Program,
    pub weather: Weather,
    /// What a ray divides the field by: its bound, or else an estimate.
    pub slope: f32,
    /// Points scattered over the surface.
    landmarks: Vec<Vec3>,
    data: wgpu::BindGroup,
    stages: Arc<Stages>,
    memo: Arc<Memo>,
    /// Stands in for the inputs that a stage does not read.
    blank: Target,
}

impl LoadedField {
    /// If only data has changed since `previous`, this uploads it and compiles nothing.
    pub fn new(gpu: &Gpu, scene: &Scene, previous: Option<&Self>) -> Result<Self> {
        let memo = previous.map_or_else(Arc::default, |field| Arc::clone(&field.memo));
        memo.turn();
        let program = Settled::new(scene, Some(&memo))?.program(Purpose::Drawing, gpu.adapter.target(), Some(&memo))?;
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
        let mut field = Self { program, weather, slope, landmarks: Vec::new(), data, stages, memo, blank };
        field.survey(gpu).map(|()| field)
    }

    #[cfg(test)]
    pub fn shares_shaders_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.stages, &other.stages)
    }

    fn survey(&mut self, gpu: &Gpu) -> Result<()> {
        let target = Target::new(gpu, SAMPLES, WORDS);
        gpu.submit(|encoder| self.run(gpu, encoder, &FrameBuffers::new(gpu), (Stage::Survey, &target, &[])));
        let mut samples: Vec<[f32; 4]> = target.read(gpu)?;
        self.landmarks =
            samples.iter().map(|sample| Vec3::from_slice(sample)).filter(|foot| foot.is_finite()).collect();
        if !self.program.is_bounded {
            let rank = (samples.len() as f32 * SLOPE_QUANTILE) as usize;
            let (_, &mut [.., steep], _) = samples.select_nth_unstable_by(rank, |a, b| a[3].total_cmp(&b[3]));
            // A field that is level at nearly every sample says nothing about the rest.
            self.slope = if steep.is_normal() { steep * SLOPE_MARGIN } else { 1.0 };
        }
        Ok(())
    }

    /// The camera of these options. `forward` counts where they do not place the eye.
    pub fn camera(&self, options: &Options, size: Vec2, forward: Vec3) -> Camera {
        let bounds = self.program.lattice.walls;
        Camera::new(framing::place(options, &self.landmarks, bounds, size, forward), options, bounds, size)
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
