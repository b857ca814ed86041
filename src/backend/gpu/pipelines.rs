//! Compiles a program's stages. An edit of numbers alone leaves their text the same, so the last of each is kept.

use std::sync::Mutex;

use super::{Gpu, lock};
use crate::backend::Kernel;
use crate::field::Program;

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Sample,
    Gather,
    Each(Kernel),
}

impl Stage {
    pub const COUNT: usize = 2 + Kernel::ALL.len();

    pub fn index(self) -> usize {
        match self {
            Self::Sample => 0,
            Self::Gather => 1,
            Self::Each(kernel) => 2 + kernel as usize,
        }
    }

    fn source(self, program: &Program) -> String {
        let (kernel, entry) = match self {
            Self::Sample => (String::new(), include_str!("../../../shaders/gpu/sample.wgsl")),
            Self::Gather => (
                include_str!("../../../shaders/gpu/outline.wgsl").into(),
                include_str!("../../../shaders/gpu/gather.wgsl"),
            ),
            Self::Each(kernel) => (kernel.source(program), include_str!("../../../shaders/gpu/each.wgsl")),
        };
        [&program.wgsl, &kernel, entry, include_str!("../../../shaders/gpu/batch.wgsl")].join("\n")
    }
}

#[derive(Default)]
pub(super) struct Pipelines([Mutex<Option<(String, wgpu::ComputePipeline)>>; Stage::COUNT]);

impl Pipelines {
    pub fn get(&self, gpu: &Gpu, program: &Program, stage: Stage) -> wgpu::ComputePipeline {
        let (wgsl, mut last) = (stage.source(program), lock(&self.0[stage.index()]));
        let pipeline = last.take().filter(|(text, _)| *text == wgsl).map_or_else(|| compile(gpu, &wgsl), |(_, it)| it);
        *last = Some((wgsl, pipeline.clone()));
        pipeline
    }
}

fn compile(Gpu { device, layouts, .. }: &Gpu, wgsl: &str) -> wgpu::ComputePipeline {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &layouts.each_ref().map(Some),
        ..Default::default()
    });
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions::default(),
        cache: None,
    })
}
