//! Each kind of question, about fields whose answers are known.

use fastrand::Rng;
use glam::{IVec3, Vec3};

use super::{REACH, VOXEL, devices, is_close, load, random_point, random_points, scene, stacks, values};
use crate::backend::{Ball, Probe, Project, Trace};
use crate::scene::{Noise, Op, Scene, Shape};

const RADIUS: f32 = 2.0;

fn ball() -> Scene {
    scene([Shape::sphere(RADIUS)])
}

fn directions() -> Vec<Vec3> {
    random_points(300).into_iter().map(Vec3::normalize).collect()
}

#[test]
fn a_range_is_the_value_give_or_take_the_radius() {
    let balls: Vec<Ball> =
        random_points(300).into_iter().map(|centre| Ball { centre, radius: centre.x.abs() }).collect();
    for device in devices() {
        for (range, job) in load(&device, &ball()).ask(&balls).unwrap().iter().zip(&balls) {
            let value = job.centre.length() - RADIUS;
            assert!(
                is_close(range.least, value - job.radius, 1e-5) && is_close(range.greatest, value + job.radius, 1e-5)
            );
        }
    }
}

#[test]
fn a_projection_lands_on_the_surface() {
    let job = |direction: Vec3| Project { start: direction * (RADIUS + 0.1 * direction.x), stride: VOXEL, pinned: 0 };
    let jobs: Vec<Project> = directions().into_iter().map(job).collect();
    for device in devices() {
        for (foot, direction) in load(&device, &ball()).ask(&jobs).unwrap().iter().zip(directions()) {
            assert!(foot.position.distance(direction * RADIUS) < 1e-3 && foot.normal.distance(direction) < 1e-3);
        }
    }
}

#[test]
fn a_probe_finds_the_sag_of_a_chord_triangle() {
    let (spread, height) = (0.25_f32, (RADIUS * RADIUS - 0.25 * 0.25_f32).sqrt());
    let job = |direction: Vec3| {
        let (u, v) = direction.any_orthonormal_pair();
        let around = [u, v * 0.75_f32.sqrt() - u / 2.0, -v * 0.75_f32.sqrt() - u / 2.0];
        Probe { corners: around.map(|out| direction * height + out * spread), tolerance: 0.02, step: 1e-3 }
    };
    let jobs: Vec<Probe> = directions().into_iter().map(job).collect();
    for device in devices() {
        for (gap, direction) in load(&device, &ball()).ask(&jobs).unwrap().iter().zip(directions()) {
            assert!(is_close(gap.distance, RADIUS - height, 1e-3), "{}", gap.distance);
            assert!(gap.centre_normal().distance(direction) < 0.02);
        }
    }
}

#[test]
fn a_probe_finds_the_depth_of_a_dent_in_a_corner() {
    let corners = [[1.0, 1.0, 0.9433], [1.0; 3], [0.9744, 0.9762, 1.0]].map(Vec3::from);
    // On the edge from the first to the last, where the second face and the third are equally near.
    let depth = 0.0238 * 0.0567 / (0.0238 + 0.0567);
    for device in devices() {
        let field = load(&device, &Scene::new().voxel(0.125).shape(Shape::cuboid([2.0; 3])));
        let gap = field.ask(&[Probe { corners, tolerance: 0.03, step: 0.125 / 64.0 }]).unwrap()[0];
        // Differences that reach two faces cost a tenth even with this step. Climbing from four samples finds two thirds.
        assert!((0.85..1.1).contains(&(gap.distance / depth)), "{} for {depth}", gap.distance);
    }
}

#[test]
fn a_ray_stops_where_it_enters_the_solid() {
    let job = |direction: Vec3| Trace {
        origin: direction * 3.0,
        direction: -direction * direction.x.signum(),
        start: 0.0,
        end: 1.5,
    };
    let jobs: Vec<Trace> = directions().into_iter().map(job).collect();
    for device in devices() {
        for (march, job) in load(&device, &ball()).ask(&jobs).unwrap().iter().zip(&jobs) {
            let is_inward = job.origin.x > 0.0;
            assert_eq!(march.hit != 0, is_inward);
            assert!(is_close(march.reached, if is_inward { 3.0 - RADIUS } else { job.end }, 1e-4));
        }
    }
}

#[test]
fn bricks_hold_the_field_where_it_is_near_the_surface() {
    let hills = Shape::terrain(-0.3, [Noise::new(3.0, 1.0).octaves(2)]);
    let scene = scene([
        hills.clone(),
        Shape::sphere(1.2).blend(0.5),
        hills.rotation([170.0, 0.0, 0.0]).position([0.0, 3.0, 0.0]),
    ]);
    let lattice = super::program(&scene).unwrap().lattice;
    for device in devices() {
        let field = load(&device, &scene);
        let mut bricks = field.bricks(&stacks()).unwrap().into_iter();
        let mut crossed = 0;
        for (origin, last) in stacks().iter().flat_map(|stack| stack.origins().map(|origin| (origin, stack.last))) {
            let places = (0..729).map(|at| IVec3::new(at / 9 % 9, at % 9, at / 81));
            let points: Vec<Vec3> =
                places.clone().map(|place| lattice.sample((origin + place).min(last), stacks()[0].seams)).collect();
            let expected = values(&*field, &points).unwrap();
            if expected.iter().all(|value| (*value < 0.0) == (expected[0] < 0.0) && value.abs() >= lattice.near()) {
                continue;
            }
            let brick = bricks.next().unwrap();
            assert_eq!(brick.origin, origin);
            for (place, expected) in places.zip(expected) {
                let sample = f32::from(brick.samples[place.z as usize][place.x as usize][place.y as usize]);
                assert!((sample - expected).abs() <= expected.abs() / 128.0 + 1e-5, "{sample} is not {expected}");
            }
            crossed += 1;
        }
        assert!(bricks.next().is_none() && (5..16).contains(&crossed), "{crossed} of 16 bricks are crossed");
    }
}

#[test]
fn pruning_leaves_a_fold_of_spheres_as_it_was() {
    let (mut rng, blend, points) = (Rng::with_seed(1), 0.25, random_points(2000));
    let mut spheres: Vec<[f32; 4]> =
        (0..300).map(|_| random_point(&mut rng, REACH).extend(0.2 + 0.5 * rng.f32()).into()).collect();
    let smooth_min = |a: f32, b: f32| a.min(b) - (blend - (a - b).abs()).max(0.0).powi(2) / (4.0 * blend);
    for (op, is_sorted) in [(Op::Add, false), (Op::Subtract, false), (Op::Intersect, false), (Op::Add, true)] {
        if is_sorted {
            spheres.sort_by(|a, b| a[0].total_cmp(&b[0]));
        }
        let fold = |p: Vec3| {
            spheres.iter().map(|&[x, y, z, radius]| p.distance(Vec3::new(x, y, z)) - radius).fold(
                p.y,
                |d, s| match op {
                    Op::Add => smooth_min(d, s),
                    Op::Subtract => -smooth_min(-d, s),
                    Op::Intersect => -smooth_min(-d, -s),
                    Op::Paint => d,
                },
            )
        };
        let scene = scene([Shape::plane(), Shape::metaballs(spheres.clone()).op(op).blend(blend)]);
        for device in devices() {
            for (value, &point) in values(&*load(&device, &scene), &points).unwrap().into_iter().zip(&points) {
                assert!(is_close(value, fold(point), 1e-5), "{value} is not {} with {op:?}", fold(point));
            }
        }
    }
}
