//! What becomes of a job whose device fails in the middle.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use super::{cpu, scene};
use crate::backend::{Adapter, Brick, Device, Evaluator, Kernel, Stack, Starting};
use crate::error::{Error, Result};
use crate::field::Program;
use crate::{Backend, Baker, Op, Scene, Shape};

/// Answers as the CPU does under another name, until its trips are used up.
struct Doomed(Adapter, Arc<AtomicIsize>);

struct Failing(Box<dyn Evaluator>, Arc<AtomicIsize>);

impl Device for Doomed {
    fn adapter(&self) -> &Adapter {
        &self.0
    }

    fn load(self: Arc<Self>, program: Arc<Program>) -> Result<Box<dyn Evaluator>> {
        Ok(Box::new(Failing(cpu().load(program)?, Arc::clone(&self.1))))
    }
}

impl Evaluator for Failing {
    fn warm_up(&self) -> Result<()> {
        Ok(())
    }

    fn answer(&self, kernel: Kernel, jobs: &[u8], answers: &mut [u8]) -> Result<()> {
        if self.1.fetch_sub(1, Relaxed) > 0 { self.0.answer(kernel, jobs, answers) } else { Err(Error::device("lost")) }
    }

    fn bricks(&self, stacks: &[Stack]) -> Result<Vec<Brick>> {
        self.0.bricks(stacks)
    }
}

fn doomed(is_auto: bool, trips: isize) -> (Baker, Arc<AtomicIsize>) {
    let (adapter, trips) = (Adapter { api: "vulkan".into(), ..cpu().adapter().clone() }, Arc::new(trips.into()));
    (Baker::on(Starting::with(Arc::new(Doomed(adapter, Arc::clone(&trips))), is_auto)), trips)
}

fn world() -> Scene {
    scene([Shape::plane(), Shape::sphere(1.0)]).tile(2.0).occlusion(0.0)
}

#[test]
fn auto_bakes_every_tile_again_on_the_cpu_and_the_others_fail() {
    let clean = Baker::new(Backend::Cpu).unwrap().bake(&world()).unwrap();
    let half = clean.report().work.trips as isize / 2;
    assert!(matches!(doomed(false, half).0.bake(&world()), Err(Error::Device { .. })));

    let ((baker, _), folder, mut fractions) = (doomed(true, half), tempfile::tempdir().unwrap(), Vec::new());
    let report = baker.job(&world()).on_progress(|it| fractions.push(it.fraction)).write_tiles(folder.path()).unwrap();
    assert!(report.adapter.api == "cpu" && report.reused == 0 && report.tiles == 16 && fractions.is_sorted());
    assert!(report.warnings[0].message.contains("failed, so every tile is the CPU's: lost"));
    assert!(baker.adapter().api == "cpu" && baker.bake(&world()).unwrap().tiles() == clean.tiles());
}

#[test]
fn a_live_bake_keeps_its_edits() {
    let (baker, trips) = doomed(true, isize::MAX);
    let mut live = baker.job(&world()).live().unwrap();
    while live.wait().unwrap().is_some() {}
    trips.store(3, Relaxed);
    live.add(Shape::sphere(0.5).position([3.0, 0.0, 3.0]).op(Op::Subtract));
    let baked = live.wait().unwrap().unwrap().baked().unwrap();
    assert!(baked.report().adapter.api == "cpu" && baked.report().reused == 0);
    assert!(baked.tiles() == baker.bake(live.scene()).unwrap().tiles());
}

#[cfg(feature = "gpu")]
#[test]
fn a_panic_in_wgpu_and_a_lack_of_memory_are_causes() {
    use crate::backend::gpu::{guarded, ranked_adapters};
    let Some(_) = super::gpu() else { return };
    let (device, _) = pollster::block_on(ranked_adapters()[0].request_device(&Default::default())).unwrap();
    assert_eq!(guarded(&device, || panic!("Parent device is lost")), Err::<(), _>("Parent device is lost".into()));
    let (size, usage) = (1 << 50, wgpu::BufferUsages::STORAGE);
    let buffer = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    assert!(guarded(&device, || device.create_buffer(&buffer)).is_err() && guarded(&device, || ()).is_ok());
}
