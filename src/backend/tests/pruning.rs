//! The pruned field against the whole fold, over every operator, nesting and scale.

use std::sync::Arc;

use glam::Vec3;

use super::agreement::seeds;
use super::random_scene::crowd;
use super::{cpu, devices, gpu, is_close, load, program, random_points, scene, values};
use crate::backend::{Evaluator, Paint, Project};
use crate::scene::{Op, Placement, Scene, Shape};

fn whole(scene: &Scene) -> Box<dyn Evaluator> {
    cpu().load(Arc::new(program(scene).unwrap().unpruned())).unwrap()
}

/// Points all over, and as many on the surface.
fn points_of(whole: &dyn Evaluator, count: usize) -> Vec<Vec3> {
    let anywhere = random_points(count);
    let jobs = Vec::from_iter(anywhere.iter().map(|&start| Project { start, stride: 1.0, pinned: 0 }));
    whole.ask(&jobs).unwrap().into_iter().map(|foot| foot.position).chain(anywhere).collect()
}

#[test]
fn values_normals_and_materials_are_those_of_the_whole_fold() {
    let mut pruned_away = 0;
    for seed in seeds(24) {
        let scene = crowd(seed);
        let (whole, pruned) = (whole(&scene), load(&cpu(), &scene));
        let points = points_of(&*whole, 1000);
        let [found, expected] = [&pruned, &whole].map(|field| values(&**field, &points).unwrap());
        for ((found, expected), point) in found.into_iter().zip(expected).zip(&points) {
            assert!(is_close(found, expected, 1e-6), "seed {seed}: {found} is not {expected} at {point}");
        }

        let normals = Vec::from_iter(points[..1000].iter().copied().map(Project::in_place));
        let paints = Vec::from_iter(points.iter().map(|&position| Paint { position, normal: Vec3::Y, footprint: 0.1 }));
        for (a, b) in pruned.ask(&normals).unwrap().iter().zip(whole.ask(&normals).unwrap()) {
            assert!(a.normal.abs_diff_eq(b.normal, 0.01), "seed {seed}: the normal at {}", a.position);
        }
        for ((a, b), point) in pruned.ask(&paints).unwrap().iter().zip(whole.ask(&paints).unwrap()).zip(&points) {
            assert!(
                a.shares().zip(b.shares()).all(|(a, b)| (a - b).abs() < 0.01),
                "seed {seed}: the materials at {point}"
            );
        }
        let program = program(&scene).unwrap();
        pruned_away += usize::from(program.cost() < program.greatest_cost() / 2.0);
    }
    assert!(pruned_away >= 6, "only {pruned_away} scenes were pruned much");
}

#[test]
fn a_gpu_folds_the_same_lists() {
    let Some(gpu) = gpu() else { return };
    for seed in seeds(3) {
        let (scene, points) = (crowd(seed), random_points(500));
        let [found, expected] = [load(&gpu, &scene), whole(&scene)].map(|field| values(&*field, &points).unwrap());
        assert!(found.into_iter().zip(expected).all(|(a, b)| is_close(a, b, 1e-3)), "seed {seed}");
    }
}

#[test]
fn values_are_true_far_from_a_crowd_and_outside_the_bounds() {
    let places =
        || random_points(3000).into_iter().map(|point| Placement::at([point.x, point.y / 40.0 - 3.5, point.z]));
    let points = Vec::from_iter(
        random_points(400).into_iter().enumerate().map(|(index, point)| point * if index < 300 { 1.0 } else { 5.0 }),
    );
    for op in [Op::Add, Op::Subtract] {
        let start = Shape::sphere(if op == Op::Add { 0.1 } else { 90.0 }).position([0.0, -3.0, 0.0]);
        let scene =
            scene([start, Shape::cuboid([0.1; 3]).op(op).blend(0.02).copies(places())]).voxel(0.004).occlusion(0.0);
        let expected = values(&*whole(&scene), &points).unwrap();
        for device in devices() {
            let found = values(&*load(&device, &scene), &points).unwrap();
            assert!(found.iter().zip(&expected).all(|(&a, &b)| is_close(a, b, 1e-5)), "{op:?} on {}", device.adapter());
        }
    }
}
