//! Culling and marching trust the range of a ball, and rays trust the steepest slope.

use fastrand::Rng;
use glam::Vec3;

use super::random_scene::{crowd, random_scene};
use super::{REACH, cpu, load, random_point, scene, values};
use crate::backend::Ball;
use crate::scene::{Dunes, Mandelbulb, Noise, Op, Scene, Shape, Trail};

/// Returns the steepest slope that it met, as a share of the bound.
#[track_caller]
fn assert_bounded(scene: &Scene, balls: usize, name: &str) -> f32 {
    let (field, rng) = (load(&cpu(), scene), &mut Rng::with_seed(7));
    let bound = super::program(scene).unwrap().steepest_slope();
    let ball = |_| Ball { centre: random_point(rng, REACH - 1.0), radius: 0.005_f32.powf(rng.f32()) };
    let balls: Vec<Ball> = (0..balls).map(ball).collect();
    let centres: Vec<Vec3> = balls.iter().map(|ball| ball.centre).collect();
    let (ranges, middles) = (field.ask(&balls).unwrap(), values(&*field, &centres).unwrap());
    let mut steepest: f32 = 0.0;
    for _ in 0..8 {
        let rims: Vec<Vec3> =
            balls.iter().map(|it| it.centre + random_point(rng, 1.0).normalize() * it.radius).collect();
        for (index, value) in values(&*field, &rims).unwrap().into_iter().enumerate() {
            let (Ball { centre, radius }, range) = (balls[index], ranges[index]);
            assert!(range.least - 1e-4 <= value && value <= range.greatest + 1e-4, "{name}: {radius} from {centre}");
            steepest = steepest.max(((value - middles[index]).abs() - 1e-5) / radius);
        }
    }
    assert!(steepest <= bound * 1.001, "{name}: a slope of {steepest}, with a bound of {bound}");
    steepest / bound
}

#[test]
fn of_random_scenes() {
    for seed in 0..60 {
        assert_bounded(&random_scene(seed), 1500, &format!("seed {seed}"));
    }
}

#[test]
fn of_crowds_whose_balls_reach_past_their_cells() {
    for seed in 0..20 {
        assert_bounded(&crowd(seed), 1500, &format!("seed {seed}"));
    }
}

#[test]
fn of_each_shape_at_its_steepest() {
    let chequers = || (0..63).map(|index| (index / 2 % 2) as f32);
    let dunes = |height, sinuosity| Shape::dunes(Dunes::new(1.0, height).wind(20.0).sinuosity(sinuosity), []);
    let path = [[-2.0, 0.0, 0.0], [0.0, 0.5, 1.0], [2.0, 0.0, -1.0], [-1.0, 0.0, 1.0]];
    let pressed = |shape| Shape::group([Shape::plane(), shape]);
    let shapes = [
        Shape::capsule(0.5, 3.0),
        Shape::rounded_cylinder(1.5, 2.0, 0.2),
        Shape::cone(2.0, 3.0),
        Shape::truncated_cone(0.5, 1.0, 2.0),
        Shape::ellipsoid([2.5, 0.3, 1.0]),
        Shape::ellipsoid([2.0, 2.0, 2.5]),
        dunes(0.2, 0.0),
        dunes(0.2, 1.0),
        dunes(0.05, 1.0),
        dunes(0.1, 0.5),
        Shape::terrain(0.0, [Noise::new(1.0, 0.5).warp(0.5)]),
        Shape::sphere(2.0).displace([Noise::new(0.5, -0.3).ridged()]),
        Shape::sphere(2.0).displace([Noise::stretched_3d([2.0, 0.3, 2.0], 0.3).warp(0.2)]),
        Shape::heightmap(9, chequers(), [4.0, 3.0], -1.0),
        pressed(Shape::imprint(9, chequers(), [4.0, 3.0], 1.0)),
        pressed(Shape::imprint(2, [1.0; 4], [1.0, 1.0], -1.0)),
        pressed(Shape::trail(Trail::new(1.0, path).depth(0.75))),
        pressed(Shape::trail(Trail::new(0.5, path).rim(0.0))),
        pressed(Shape::trail(Trail::from_above(0.5, path.map(|[x, _, z]| [x, z])).depth(0.05).rim(0.4))),
    ];
    for (index, shape) in shapes.into_iter().enumerate() {
        let share = assert_bounded(&scene([shape.clone()]), 20_000, &format!("shape {index}"));
        assert!(share > 0.2, "shape {index} reaches only {share} of its bound, which wastes work");
        let carved = [Shape::sphere(9.0), shape.op(Op::Subtract).scale([0.5, 2.0, 1.0]).rotation([30.0, 0.0, 50.0])];
        assert_bounded(&scene(carved), 3000, &format!("shape {index}, subtracted"));
    }
}

#[test]
fn a_mandelbulb_is_culled_by_the_ball_around_it() {
    let bulb = scene([Shape::mandelbulb(Mandelbulb::default().power(5.5).iterations(6))]);
    assert_bounded(&bulb, 20_000, "the bulb");
    let beside = Ball { centre: Vec3::new(2.0, 0.0, 0.0), radius: 0.8 };
    assert!(load(&cpu(), &bulb).ask(&[beside]).unwrap()[0].least > 0.0);
}
