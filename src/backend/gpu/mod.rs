//! The backend on wgpu compute.
//!
//! An asking thread borrows one of a few channels, so the device works on one tile's batch while
//! the other threads mesh theirs.

mod channel;
mod convoy;
mod evaluator;
mod guard;
mod lender;
mod pipelines;
mod submission;

use std::sync::{Arc, OnceLock};

use channel::Channel;
use convoy::Convoys;
pub(crate) use guard::guarded;
use lender::Lender;
use pipelines::Pipelines;

use super::{Adapter, Device, Evaluator};
use crate::error::{Error, Result};
use crate::field::Program;
use crate::lock;

/// More are no faster.
const CHANNELS: usize = 8;
/// One submission runs while the next is made ready. A driver may spin while it waits, so more would only cost processor time.
const LANES: usize = 2;

pub(super) struct Gpu {
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// For a field's buffers, and for a channel's.
    layouts: [wgpu::BindGroupLayout; 2],
    channels: Lender<Channel>,
    convoys: Convoys<submission::Load>,
    pipelines: Pipelines,
    /// The first thing that went wrong. No answer is trusted after it.
    failure: Arc<OnceLock<String>>,
}

pub(super) fn adapters() -> Vec<Adapter> {
    ranked_adapters().iter().map(describe).collect()
}

pub(crate) fn instance_options() -> wgpu::InstanceDescriptor {
    let mut options = wgpu::InstanceDescriptor::new_without_display_handle();
    options.flags = wgpu::InstanceFlags::empty();
    // Without DXC, Direct3D 12 would fall back to FXC, which unrolls every loop that it can and takes minutes over a kernel.
    // This way it is not offered, and Vulkan or the CPU is taken.
    options.backend_options.dx12.shader_compiler = wgpu::Dx12Compiler::default_dynamic_dxc();
    options.with_env()
}

/// The adapters that can compute, best first.
pub(crate) fn ranked_adapters() -> Vec<wgpu::Adapter> {
    let instance = wgpu::Instance::new(instance_options());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters
        .retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

pub(crate) fn describe(adapter: &wgpu::Adapter) -> Adapter {
    describe_as(adapter.get_info(), &adapter.limits())
}

fn describe_as(info: wgpu::AdapterInfo, limits: &wgpu::Limits) -> Adapter {
    Adapter {
        name: info.name,
        api: info.backend.to_string(),
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        is_hardware: info.device_type != wgpu::DeviceType::Cpu,
        largest_buffer: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
    }
}

/// wgpu guards every loop with a counter, in case one never ends. That keeps a driver from unrolling the short ones, and
/// on NVIDIA's it doubles a sample's time. Other drivers keep the guard: without it, Mesa 22's probes come out wrong.
#[allow(unsafe_code)]
pub(crate) fn shader_module(device: &wgpu::Device, wgsl: &str, has_users_code: bool) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    let force_loop_bounding = has_users_code || device.adapter_info().driver != "NVIDIA";
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: each loop in `shaders/` counts to a limit, or walks a list or a tree that `field` has written with an end.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

impl Gpu {
    pub fn open(adapter: &wgpu::Adapter) -> std::result::Result<Self, String> {
        let wanted = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            // The default takes memory in blocks that cost tens of milliseconds each.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(|it| it.to_string())?;
        let gpu = Self::on(device, queue)?;
        let failure = Arc::clone(&gpu.failure);
        gpu.device.set_device_lost_callback(move |_, reason| {
            failure.get_or_init(|| format!("it was lost. {reason}"));
        });
        Ok(gpu)
    }

    /// It sets none of the device's handlers, so the device may be a game's.
    pub fn on(device: wgpu::Device, queue: wgpu::Queue) -> std::result::Result<Self, String> {
        let groups = [&[true; 4][..], &[true, false, false]];
        let layouts = guarded(&device, || groups.map(|read_only| storage_layout(&device, read_only)))?;
        let (adapter, (pipelines, failure)) =
            (describe_as(device.adapter_info(), &device.limits()), Default::default());
        let (channels, convoys) = (Lender::new(CHANNELS), Convoys::new(LANES));
        Ok(Self { adapter, device, queue, layouts, channels, convoys, pipelines, failure })
    }

    #[cfg(test)]
    pub fn lose(&self) {
        self.device.destroy();
    }

    /// For all work on the device. After a failure there is none.
    fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check()?;
        let outcome = guarded(&self.device, work).map_err(|cause| self.failure.get_or_init(|| cause));
        // The device's own word says more than whatever failed because of it.
        self.check().and(outcome.map_err(Error::device)?)
    }

    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::device(cause.trim())))
    }

    /// Lends a channel. One that failed is in an unknown state, and is not kept.
    fn with_channel<T>(&self, work: impl FnOnce(&mut Channel) -> Result<T>) -> Result<T> {
        let mut loan = self.channels.borrow();
        let mut channel = loan.item.take().map_or_else(|| self.guard(|| Ok(Channel::new(self))), Ok)?;
        let result = self.guard(|| work(&mut channel))?;
        loan.item = Some(channel);
        Ok(result)
    }

    fn bind<'a, const N: usize>(&self, group: usize, buffers: [&'a wgpu::Buffer; N]) -> wgpu::BindGroup {
        let entry = |(binding, buffer): (u32, &&'a wgpu::Buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        };
        let entries = Vec::from_iter((0..).zip(&buffers).map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layouts[group],
            entries: &entries,
        })
    }

    fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation })
    }
}

fn storage_layout(device: &wgpu::Device, read_only: &[bool]) -> wgpu::BindGroupLayout {
    let entries = (0..).zip(read_only).map(|(binding, &read_only)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &Vec::from_iter(entries) })
}

impl Device for Gpu {
    fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    fn load(self: Arc<Self>, program: Arc<Program>) -> Result<Box<dyn Evaluator>> {
        Ok(Box::new(evaluator::GpuField::new(self, program)?))
    }
}
