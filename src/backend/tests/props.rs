//! A dense mesh's spline, held against the exact distance to its triangles.

use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;

use super::{REACH, VOXEL, cpu, devices, load, random_point, scene, values};
use crate::backend::Ball;
use crate::field::{Program, Purpose, Target};
use crate::scene::prop::Precision;
use crate::scene::{Kind, Scene, Shape};
use crate::settle::Settled;

const ERROR: f32 = VOXEL / 4.0 / 32.0;

/// A lumpy ball with a flat cut, whose rim is sharp.
fn stone() -> Shape {
    let vertex = |ring: u8, meridian: u8| {
        let (down, round) = ((f32::from(ring) * 2.25).to_radians(), (f32::from(meridian % 120) * 3.0).to_radians());
        let way = Vec3::new(down.sin() * round.cos(), down.cos(), down.sin() * round.sin());
        (way * (0.6 + 0.06 * (5.0 * way.x).sin() * (4.0 * way.z + way.y).cos())).to_array()
    };
    let quad = |(ring, meridian): (u8, u8)| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(down, on)| vertex(ring + down, meridian + on));
        [[a, b, c], [a, c, d]]
    };
    Shape::mesh((0..60).flat_map(|ring| (0..120).map(move |meridian| (ring, meridian))).flat_map(quad)).unwrap()
}

fn program(scene: &Scene, purpose: Purpose) -> Arc<Program> {
    let program = Settled::new(scene, None).unwrap().program(purpose, Target::CPU, None).unwrap();
    assert!(program.wgsl.contains("spline_distance"));
    Arc::new(program)
}

#[test]
fn a_spline_keeps_to_its_precision_its_slope_and_its_ranges() {
    let (scene, rng) = (scene([stone().rotation([20.0, 30.0, 0.0])]), &mut Rng::with_seed(1));
    let points = Vec::from_iter((0..20_000).map(|at| random_point(rng, if at % 8 == 0 { 4.0 * REACH } else { 0.7 })));
    let (exact, program) = (values(&*load(&cpu(), &scene), &points).unwrap(), program(&scene, Purpose::Baking));
    let ball = |&centre: &Vec3| Ball { centre, radius: 1e-4_f32.powf(rng.f32()) };
    let balls = Vec::from_iter(points.iter().map(ball));
    let rims = Vec::from_iter(balls.iter().map(|it| it.centre + random_point(rng, 1.0).normalize() * it.radius));
    for device in devices() {
        let field = device.load(Arc::clone(&program)).unwrap();
        let [here, there] = [&points, &rims].map(|points| values(&*field, points).unwrap());
        let share = |(found, exact): (&f32, &f32)| (found - exact).abs() / ERROR.max(exact.abs() / 16.0);
        let mut shares = Vec::from_iter(here.iter().zip(&exact).map(share));
        shares.sort_by(f32::total_cmp);
        // Between the points that the fit looks at, a kink can be missed by more.
        let [most, all] = [shares[shares.len() * 998 / 1000], shares[shares.len() - 1]];
        assert!(most < 1.0 && all < 3.0, "{most} and {all} of what is allowed");
        for (at, range) in field.ask(&balls).unwrap().into_iter().enumerate() {
            assert!((here[at] - there[at]).abs() <= program.steepest_slope() * balls[at].radius + 1e-5);
            assert!(range.least - 1e-5 <= there[at] && there[at] <= range.greatest + 1e-5);
        }
    }
}

#[test]
fn a_spline_has_no_jump_between_its_bricks() {
    let program = program(&scene([stone()]), Purpose::Baking);
    let (field, rng) = (cpu().load(Arc::clone(&program)).unwrap(), &mut Rng::with_seed(2));
    for _ in 0..20 {
        let (start, step) = (random_point(rng, 0.5), random_point(rng, 1.0).normalize() * 2e-5);
        let line = Vec::from_iter((-30_000..30_000_i16).map(|at| start + step * f32::from(at)));
        for [before, after] in values(&*field, &line).unwrap().array_windows() {
            assert!((before - after).abs() <= program.steepest_slope() * 2e-5, "{before}, {after} from {start}");
        }
    }
}

#[test]
fn a_spline_outlasts_edits_to_other_shapes_and_keys_follow_its_precision() {
    let stone = stone();
    let Kind::Mesh(prop) = &stone.kind else { panic!("it is no mesh") };
    let precision = Precision { error: ERROR, near: 16.0 * ERROR };
    let first = prop.spline(precision).unwrap();
    let beside = |blend: f32| scene([stone.clone(), Shape::sphere(0.1).position([3.5; 3]).blend(blend)]);
    for blend in [0.0, 0.2, 0.4, 0.8, 1.6] {
        program(&beside(blend), Purpose::Drawing);
    }
    assert!(Arc::ptr_eq(&first, &prop.spline(precision).unwrap()));

    let key = |blend| program(&beside(blend), Purpose::Baking).digest_within([Vec3::NEG_ONE, Vec3::ONE], 0.1);
    assert!(key(0.0) == key(0.05) && key(0.0) != key(0.2));
}
