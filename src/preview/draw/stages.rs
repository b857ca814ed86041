//! The compute shaders of one scene structure. Each is the field's own WGSL with a stage after it.

use std::sync::OnceLock;

use super::gpu::{COLOUR, Gpu, WORDS};
use crate::field::Program;

pub(super) const FRAME: &str = include_str!("../../../shaders/preview/frame.wgsl");
const TRACE: &str = include_str!("../../../shaders/preview/trace.wgsl");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Survey,
    Cone,
    March,
    Upsample,
    Compare,
    Paint,
}

impl Stage {
    fn source(self) -> &'static str {
        match self {
            Self::Survey => include_str!("../../../shaders/preview/survey.wgsl"),
            Self::Cone => include_str!("../../../shaders/preview/cone.wgsl"),
            Self::March => include_str!("../../../shaders/preview/march.wgsl"),
            Self::Upsample => include_str!("../../../shaders/preview/upsample.wgsl"),
            Self::Compare => include_str!("../../../shaders/preview/compare.wgsl"),
            Self::Paint => concat!(
                include_str!("../../../shaders/preview/sky.wgsl"),
                include_str!("../../../shaders/preview/light.wgsl"),
                include_str!("../../../shaders/preview/storm.wgsl"),
                include_str!("../../../shaders/preview/inspect.wgsl"),
                include_str!("../../../shaders/preview/paint.wgsl"),
            ),
        }
    }

    pub fn output(self) -> wgpu::TextureFormat {
        if self == Self::Paint { COLOUR } else { WORDS }
    }
}

pub(super) struct Stages {
    field: String,
    look: String,
    has_users_code: bool,
    pipelines: [OnceLock<wgpu::ComputePipeline>; Stage::Paint as usize + 1],
}

impl Stages {
    pub fn new(program: &Program) -> Self {
        Self {
            field: program.wgsl.clone(),
            look: program.look.wgsl.clone(),
            has_users_code: program.has_users_code(),
            pipelines: Default::default(),
        }
    }

    pub fn suit(&self, program: &Program) -> bool {
        self.field == program.wgsl && self.look == program.look.wgsl
    }

    /// Compiles the stage on its first use.
    pub fn pipeline(&self, gpu: &Gpu, stage: Stage) -> &wgpu::ComputePipeline {
        self.pipelines[stage as usize].get_or_init(|| {
            let look = if stage == Stage::Paint { &self.look } else { "" };
            let groups = [&gpu.data_layout, &gpu.frame_layout, gpu.stage_layout(stage.output())];
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&gpu.pipeline_layout(&groups.map(Some))),
                module: &gpu.shader(&[&self.field, look, FRAME, TRACE, stage.source()], self.has_users_code),
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        })
    }
}
