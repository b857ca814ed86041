//! Capsules, cylinders, cones, ellipsoids, displacement and the Mandelbulb.

use std::f64::consts::{PI, TAU};

use dunebake::{Mandelbulb, Noise, Scene, Shape};
use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3};

use crate::support::{Solid, assert_bakes, assert_refused, bake, bakers, cpu, distances, random_point};

fn points(count: usize, reach: f32) -> Vec<[f32; 3]> {
    let rng = &mut Rng::with_seed(3);
    (0..count).map(|_| random_point(rng, reach).into()).collect()
}

/// A convex solid's signed distance is the most that the point lies beyond a plane which touches it.
fn convex_distance(reach: impl Fn(DVec3) -> f64, point: [f32; 3]) -> f64 {
    let (point, rng) = (Vec3::from(point).as_dvec3(), &mut Rng::with_seed(1));
    let beyond = |way: DVec3| point.dot(way) - reach(way);
    let mut climb = |start: DVec3| {
        (0..3000).fold(start, |best, turn| {
            let step = random_point(rng, 1.0).as_dvec3() * 0.9_f64.powi(turn % 80);
            let next = (best + step).normalize();
            if beyond(next) > beyond(best) { next } else { best }
        })
    };
    [DVec3::Y, DVec3::NEG_Y, point.with_y(0.0).normalize_or(DVec3::X)]
        .map(|start| beyond(climb(start)))
        .into_iter()
        .fold(f64::MIN, f64::max)
}

/// How far a solid reaches in a direction.
type Reach = fn(DVec3) -> f64;

/// Each with its volume.
fn solids() -> [(&'static str, Reach, f64); 6] {
    fn level(way: DVec3) -> f64 {
        DVec2::new(way.x, way.z).length()
    }
    [
        ("type = 'capsule'\nradius = 0.5\nheight = 3", |way| way.y.abs() + 0.5, PI * (0.5 + 0.5 / 3.0)),
        ("type = 'cylinder'\nradius = 1\nheight = 1.5", |way| 0.75 * way.y.abs() + level(way), 1.5 * PI),
        (
            "type = 'cylinder'\nradius = 1\nheight = 2\nround = 0.25",
            |way| 0.75 * (way.y.abs() + level(way)) + 0.25,
            6.124,
        ),
        ("type = 'cone'\nradius = 1.5\nheight = 2", |way| way.y.max(1.5 * level(way) - way.y), 1.5 * PI),
        (
            "type = 'cone'\nradius = 1\nheight = 2\ntop_radius = 0.5",
            |way| (0.5 * level(way) + way.y).max(level(way) - way.y),
            3.5 * PI / 3.0,
        ),
        ("type = 'ellipsoid'\nradius = [2, 0.5, 1]", |way| (way * DVec3::new(2.0, 0.5, 1.0)).length(), 2.0 * TAU / 3.0),
    ]
}

#[test]
fn distances_are_exact_and_bounds_are_tight() {
    let on_axes = [[0.0; 3], [0.0, 0.3, 0.0], [0.0, -2.0, 0.0], [1.4, 0.0, 0.0], [1.8, 0.0, 0.0], [0.0, 0.0, 3.0]];
    let points = [points(40, 2.0), on_axes.into()].concat();
    for (keys, reach, _) in solids() {
        let scene = Scene::from_toml(&format!("[[shape]]\n{keys}")).unwrap();
        let expected: Vec<f64> = points.iter().map(|&point| convex_distance(reach, point)).collect();
        for baker in bakers() {
            let found = baker.field(&scene).unwrap().distances(&points).unwrap();
            for ((found, expected), point) in found.into_iter().zip(&expected).zip(&points) {
                assert!((f64::from(found) - expected).abs() < 3e-3, "{keys}: {found} is not {expected} at {point:?}");
            }
        }
        let turned = Scene::from_toml(&format!("[[shape]]\n{keys}\nrotation = [0, 0, 30]")).unwrap();
        let [min, max] = cpu().field(&turned).unwrap().bounds();
        for (axis, way) in DVec3::AXES.map(|way| way.rotate_z(-PI / 6.0)).into_iter().enumerate() {
            let miss = (f64::from(max[axis]) - reach(way)).abs() + (f64::from(min[axis]) + reach(-way)).abs();
            assert!(miss < 1e-5, "{keys}: from {min:?} to {max:?}");
        }
    }
}

#[test]
fn solids_bake_closed_and_keep_their_volume() {
    for (keys, _, volume) in solids() {
        let scene = Scene::from_toml(&format!("[[shape]]\n{keys}\nrotation = [20, 0, 30]")).unwrap();
        let scene = scene.voxel(0.08).tolerance(0.01);
        println!("{keys}");
        assert_bakes(&scene, 2);
        assert!((Solid::level(&bake(&scene), 0).volume() / volume - 1.0).abs() < 0.03, "{keys}");
    }
}

#[test]
fn a_cone_keeps_its_tip() {
    let scene = Scene::new().voxel(0.08).tolerance(0.01).shape(Shape::cone(1.5, 2.0).rotation([0.0, 0.0, 30.0]));
    assert!(Solid::level(&bake(&scene), 0).distance_to(DVec3::Y.rotate_z(PI / 6.0)) <= 0.01);
}

#[test]
fn displacement_stays_within_its_amplitudes_and_the_fitted_bounds() {
    let rock = |seed| Shape::sphere(1.5).displace([Noise::new(1.5, 0.3).octaves(2).seed(seed).warp(0.2)]);
    let points = points(2000, 2.0);
    for baker in bakers() {
        let bumps = |shape| -> Vec<f32> {
            let bump = |(distance, &point)| Vec3::from(point).length() - 1.5 - distance;
            distances(&baker, [shape], &points).into_iter().zip(&points).map(bump).collect()
        };
        let largest = bumps(rock(0)).into_iter().map(f32::abs).fold(0.0, f32::max);
        assert!((0.15..=0.45).contains(&largest), "{largest}");
        assert_ne!(bumps(rock(0)), bumps(rock(1)));
        // Ridges stand mostly outward.
        assert!(bumps(Shape::sphere(1.5).displace([Noise::new(1.0, 0.2).ridged()])).iter().sum::<f32>() > 200.0);
    }
    let scene = Scene::new().voxel(0.08).shape(rock(0));
    assert!((cpu().field(&scene).unwrap().bounds()[1][0] - 1.95).abs() < 1e-5);
    assert_bakes(&scene, 2);
}

#[test]
fn a_long_wavelength_makes_strata() {
    let wall = Shape::plane().rotation([0.0, 0.0, -90.0]);
    let layered = Shape::group([wall]).displace([Noise::stretched_3d([1e6, 1.0, 1e6], 1.0)]);
    let found = distances(&cpu(), [layered], &[[0.0, 0.3, 0.0], [0.0, 0.3, 9.0], [0.0, 0.8, 0.0]]);
    assert!((found[0] - found[1]).abs() < 1e-3 && (found[0] - found[2]).abs() > 0.01, "{found:?}");
}

/// The length of the last iterate, by the usual formula.
fn orbit(point: [f32; 3], power: f64, iterations: u32) -> f64 {
    let c = Vec3::from(point).as_dvec3();
    let step = |z: DVec3, _| {
        let (polar, azimuth) = (power * (z.y / z.length()).acos(), power * z.z.atan2(z.x));
        c + z.length().powf(power) * DVec3::new(polar.sin() * azimuth.cos(), polar.cos(), polar.sin() * azimuth.sin())
    };
    (0..iterations).fold(c, step).length()
}

#[test]
fn a_mandelbulb_holds_the_points_that_stay_near() {
    let points = points(3000, 1.2);
    let bulbs = [(Mandelbulb::default(), 7.0, 3), (Mandelbulb::default().power(4.0).iterations(2), 4.0, 2)];
    for baker in bakers() {
        for (bulb, power, iterations) in bulbs.clone() {
            for (distance, &point) in distances(&baker, [Shape::mandelbulb(bulb)], &points).into_iter().zip(&points) {
                let length = orbit(point, power, iterations);
                assert!((distance < 0.0) == (length < 1.0) || (length - 1.0).abs() < 0.02, "{distance} at {point:?}");
            }
        }
        let awkward = [[0.0; 3], [0.0, 0.4, 0.0], [0.0, -0.4, 0.0], [1e-30, 0.0, 0.0], [0.0, 3.0, 0.0], [1e8; 3]];
        for power in [2.0, 7.0, 7.5, 16.0] {
            let bulb = Mandelbulb::default().power(power).iterations(12).bailout(1e9);
            let found = distances(&baker, [Shape::mandelbulb(bulb)], &awkward);
            assert!(found.iter().all(|it| it.is_finite()) && found[0] < 0.0 && found[4] > 0.9, "{found:?}");
        }
    }
}

#[test]
fn a_power_that_is_not_whole_tears_nothing() {
    let bulb = |power| [Shape::mandelbulb(Mandelbulb::default().power(power))];
    let [near, far] =
        [1e-6, -1e-6].map(|z| points(300, 0.6).iter().map(|p| [p[0] - 0.6, 2.0 * p[1], z]).collect::<Vec<_>>());
    let middle = distances(&cpu(), bulb(5.5), &near);
    for other in [distances(&cpu(), bulb(5.5), &far), distances(&cpu(), bulb(5.49999), &near)] {
        assert!(middle.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}

#[test]
fn a_mandelbulb_bakes_closed_and_states_its_error() {
    let scene = Scene::new().voxel(0.06).tolerance(0.03).shape(Shape::mandelbulb(Mandelbulb::default()));
    let (baked, field) = (bake(&scene), cpu().field(&scene).unwrap());
    let (solid, report) = (Solid::level(&baked, 0), &baked.report().levels[0]);
    solid.check(None);
    assert!(solid.points.iter().all(|point| point.abs().max_element() <= field.bounds()[1][0].into()));
    assert!(report.error > report.tolerance && !baked.report().warnings.is_empty(), "{report:?}");

    let inside = field.distances(&points(20_000, 1.2)).unwrap().into_iter().filter(|&distance| distance < 0.0).count();
    let volume = inside as f64 / 20_000.0 * 2.4_f64.powi(3);
    assert!((solid.volume() / volume - 1.0).abs() < 0.1, "{} is not {volume}", solid.volume());
}

#[test]
fn mistakes() {
    let cases: [(&str, &[&str]); 8] = [
        ("'capsule'\nradius = 1\nheight = 1", &["line 4", "twice the radius"]),
        ("'cylinder'\nradius = 1\nheight = 1\nround = 0.6", &["line 5", "`round` must be 0 to 0.5"]),
        ("'cone'\nradius = 0\nheight = 1", &["line 3", "more than zero"]),
        ("'ellipsoid'\nradius = [1, 0, 1]", &["line 3", "more than zero"]),
        ("'mandelbulb'\npower = 1", &["line 3", "2 to 16"]),
        ("'mandelbulb'\niterations = 99", &["line 3", "1 to 12"]),
        ("'plane'\ndisplace = [{ wavelength = [1, 2], amplitude = 1 }]", &["line 3", "3 numbers"]),
        ("'metaballs'\nspheres = [[0, 0, 0, 1]]\ndisplace = { wavelength = 1, amplitude = 1 }", &["line 4", "group"]),
    ];
    cases.iter().for_each(|(keys, parts)| assert_refused(&format!("[[shape]]\ntype = {keys}"), parts));
}
