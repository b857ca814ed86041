//! An answer depends on its job alone: not on the batch, the threads or the instruction set.

use std::sync::Arc;

use glam::Vec3;

use super::random_scene::random_scene;
use super::random_shader::random_shader;
use super::{VOXEL, cpu, devices, load, random_points, scene, stacks};
use crate::backend::cpu::Cpu;
use crate::backend::{Ball, Device, Evaluator, Inspect, Job, Probe, Project, Root, Trace};
use crate::scene::{Scene, Shape};

const MATHS: &str = "
    fn sdf(p: vec3f) -> f32 {
        let waves = sin(9.0 * p.x) * cos(p.z) + atan2(p.x, p.z) + tanh(p.y) + exp(p.x) * log(1.0 + abs(p.z));
        return p.y + 0.1 * (waves + pow(abs(p.x), p.z) % 0.5 + round(p.z) + f32(i32(p.x)) + min(sqrt(p.x), 1.0));
    }";

fn scenes() -> [Scene; 4] {
    let [tangle, maths] = [&random_shader(0), MATHS].map(|source| scene([Shape::wgsl(source, None)]));
    [random_scene(0), random_scene(1), tangle, maths]
}

/// The bytes of each kernel's answers about each point, asked in batches of this size.
fn answers(field: &dyn Evaluator, points: &[Vec3], batch: usize) -> Vec<Vec<u8>> {
    fn add<J: Job>(all: &mut [Vec<u8>], field: &dyn Evaluator, points: &[Vec3], job: impl Fn(Vec3) -> J) {
        let jobs: Vec<J> = points.iter().copied().map(job).collect();
        for (bytes, answer) in all.iter_mut().zip(field.ask(&jobs).unwrap()) {
            bytes.extend(bytemuck::bytes_of(&answer));
        }
    }
    let mut all = vec![Vec::new(); points.len()];
    for (all, points) in all.chunks_mut(batch).zip(points.chunks(batch)) {
        add(all, field, points, |centre| Ball { centre, radius: centre.x.max(0.0) });
        add(all, field, points, |start| Root { start, inside: start - 2.0, outside: start + 2.0, step: 0.005 });
        add(all, field, points, |point| Inspect { point, step: 0.005, hairline: 1.0 });
        add(all, field, points, |start| Project { start, stride: 1.0, pinned: start.x.to_bits() % 4 });
        add(all, field, points, |origin| Trace { origin, direction: Vec3::NEG_Y, start: 0.0, end: 4.0 * VOXEL });
        add(all, field, points, |p| Probe { corners: [p, p * 0.99, p.with_x(p.x * 0.99)], tolerance: 9.0, step: 1e-3 });
    }
    all
}

fn samples(field: &dyn Evaluator) -> Vec<u16> {
    let bricks = field.bricks(&stacks()).unwrap();
    bricks
        .iter()
        .flat_map(|brick| brick.samples.as_flattened())
        .flat_map(|column| &column[..9])
        .map(|sample| sample.0)
        .collect()
}

#[test]
fn whatever_the_batch() {
    let points = random_points(70);
    let reversed: Vec<Vec3> = points.iter().rev().copied().collect();
    for device in devices() {
        let field = load(&device, &random_scene(0));
        let apart = answers(&*field, &reversed, 33);
        assert!(answers(&*field, &points, 70).iter().eq(apart.iter().rev()), "on {}", device.adapter());
    }
}

#[test]
fn whatever_the_instruction_set() {
    let points = random_points(40);
    for scene in scenes() {
        let mut results = Cpu::of_every_width().map(|cpu| {
            let field = load(&(Arc::new(cpu) as Arc<dyn Device>), &scene);
            (answers(&*field, &points, 40), samples(&*field))
        });
        let portable = results.next().unwrap();
        assert!(results.all(|wider| wider == portable));
    }
}

#[test]
fn whatever_the_threads() {
    let field = load(&cpu(), &scene([Shape::torus(1.0, 0.5)]));
    let jobs: Vec<Project> = random_points(20_000).into_iter().map(Project::in_place).collect();
    let [alone, together] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let bricks = field.bricks(&stacks().repeat(30)).unwrap();
            let origins: Vec<_> = bricks.iter().map(|brick| brick.origin).collect();
            (bytemuck::pod_collect_to_vec::<_, u32>(&field.ask(&jobs).unwrap()), origins)
        })
    });
    assert!(alone == together);
}
