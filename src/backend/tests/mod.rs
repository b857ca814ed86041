//! One suite for every backend.
//!
//! Where the right answer is known, each backend is held to it. On random scenes and shaders the
//! backends are held to each other: they share the WGSL, and nothing that runs it.

mod agreement;
mod builtins;
mod kernels;
mod language;
mod loss;
mod props;
mod pruning;
mod random_scene;
mod random_shader;
mod ranges;
mod refusals;
mod reproducibility;

use std::io::Write;
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use glam::{IVec3, Vec3};

use super::{Backend, Ball, Device, Evaluator, Stack, open};
use crate::error::{Error, Result};
use crate::field::{Program, Purpose, Target};
use crate::scene::{Scene, Shape};
use crate::settle::Settled;

const VOXEL: f32 = 0.125;
/// Every scene here is baked within this distance of the origin, along each axis.
const REACH: f32 = 4.0;

fn cpu() -> Arc<dyn Device> {
    open(Backend::Cpu).unwrap()
}

/// `None` where the test has to be skipped.
fn gpu() -> Option<Arc<dyn Device>> {
    static GPU: LazyLock<Result<Arc<dyn Device>>> = LazyLock::new(|| open(Backend::Gpu));
    match &*GPU {
        Ok(gpu) => return Some(Arc::clone(gpu)),
        Err(Error::NoAdapter) => {}
        Err(error) => panic!("{error}"),
    }
    assert!(!cfg!(feature = "gpu") || std::env::var_os("CI").is_none(), "CI must have a graphics adapter");
    // The harness would hide what `eprintln!` prints.
    let test = std::thread::current();
    writeln!(std::io::stderr(), "skipped on the GPU, for want of an adapter: {}", test.name().unwrap_or("")).unwrap();
    None
}

fn devices() -> impl Iterator<Item = Arc<dyn Device>> {
    std::iter::once(cpu()).chain(gpu())
}

fn scene(shapes: impl IntoIterator<Item = Shape>) -> Scene {
    shapes.into_iter().fold(Scene::new().voxel(VOXEL).bounds([-REACH; 3], [REACH; 3]), Scene::shape)
}

fn program(scene: &Scene) -> Result<Program> {
    Settled::new(scene, None)?.program(Purpose::Asking, Target::CPU, None)
}

fn load(device: &Arc<dyn Device>, scene: &Scene) -> Box<dyn Evaluator> {
    Arc::clone(device).load(Arc::new(program(scene).unwrap())).unwrap()
}

fn values(field: &dyn Evaluator, points: &[Vec3]) -> Result<Vec<f32>> {
    let balls: Vec<Ball> = points.iter().map(|&centre| Ball { centre, radius: 0.0 }).collect();
    Ok(field.ask(&balls)?.iter().map(|range| range.least).collect())
}

/// Within a cube about the origin.
fn random_point(rng: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

fn random_points(count: usize) -> Vec<Vec3> {
    let mut rng = Rng::with_seed(count as u64);
    (0..count).map(|_| random_point(&mut rng, REACH)).collect()
}

/// Stacks of several heights about the origin, some of them cut short.
fn stacks() -> Vec<Stack> {
    let (last, turns) = (IVec3::new(13, 29, 32), [0.1, 0.2, 0.3]);
    let stack = |(x, y, z, bricks)| Stack {
        origin: IVec3::new(x, y, z),
        bricks,
        last,
        seams: [IVec3::new(-9, i32::MIN, -7), IVec3::new(12, 28, i32::MIN)],
        turns,
    };
    [(0, -32, 0, 8), (8, -8, -3, 2), (-11, 3, -8, 1), (-8, -19, 5, 3), (-32, 16, -32, 2)].map(stack).into()
}

/// Holds a user's shader to a formula, on every backend.
#[track_caller]
fn assert_computes(shader: Shape, formula: impl Fn(Vec3) -> f32) {
    let (scene, points) = (scene([shader]), random_points(300));
    for device in devices() {
        for (value, &point) in values(&*load(&device, &scene), &points).unwrap().into_iter().zip(&points) {
            let expected = formula(point);
            assert!(is_close(value, expected, 1e-4), "{value} is not {expected} at {point} on {}", device.adapter());
        }
    }
}

/// The tolerance is absolute up to a size of one, and relative from there on.
fn is_close(a: f32, b: f32, tolerance: f32) -> bool {
    (a - b).abs() <= tolerance * b.abs().max(1.0)
}
