//! Compiles a program's stages. An edit of numbers alone leaves their text the same, so the last of each is kept.

use std::sync::Mutex;

use super::{Gpu, lock, shader_module};
use crate::backend::Kernel;
use crate::field::Program;

#[derive(Clone, Copy, PartialEq, Eq)]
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
        macro_rules! shader {
            ($name:literal) => {
                include_str!(concat!("../../../shaders/gpu/", $name, ".wgsl"))
            };
        }
        match self {
            Self::Sample => [&program.wgsl, shader!("sample"), shader!("batch"), shader!("invoke")].join("\n"),
            Self::Gather => [shader!("outline"), shader!("gather"), shader!("batch")].join("\n"),
            Self::Each(kernel) => {
                [&program.wgsl, &kernel.source(program), shader!("each"), shader!("batch"), shader!("invoke")]
                    .join("\n")
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Pipelines([Mutex<Option<(String, wgpu::ComputePipeline)>>; Stage::COUNT]);

impl Pipelines {
    pub fn get(&self, gpu: &Gpu, program: &Program, stage: Stage) -> wgpu::ComputePipeline {
        let (wgsl, mut last) = (stage.source(program), lock(&self.0[stage.index()]));
        let pipeline =
            last.take().filter(|(text, _)| *text == wgsl).map_or_else(|| compile(gpu, program, &wgsl), |(_, it)| it);
        *last = Some((wgsl, pipeline.clone()));
        pipeline
    }
}

fn compile(Gpu { device, layouts, .. }: &Gpu, program: &Program, wgsl: &str) -> wgpu::ComputePipeline {
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &layouts.each_ref().map(Some),
        ..Default::default()
    });
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &shader_module(device, wgsl, program.has_users_code()),
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions::default(),
        cache: None,
    })
}
