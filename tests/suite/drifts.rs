//! Sand that the wind has banked.

use dunebake::{Noise, SandDrift, Scene, Shape};
use fastrand::Rng;
use glam::Vec2;

use crate::support::{assert_bakes, assert_mentions, cpu, random_point};

#[test]
fn a_drift_is_no_steeper_than_repose_longer_in_the_lee_and_within_its_reach() {
    let mut rng = Rng::with_seed(7);
    for round in 0..6 {
        let (height, tail, degrees) = (0.6 + 0.6 * rng.f32(), 4.0 + 4.0 * rng.f32(), 360.0 * rng.f32());
        let ground = Shape::terrain(0.0, [Noise::new(30.0, rng.f32()).seed(round)]);
        let bare = Scene::new().voxel(0.125).bounds([-16.0, -3.0, -16.0], [16.0, 5.0, 16.0]).shape(ground);
        let bare = bare.shape(Shape::cylinder(1.5, 7.0).material("rock"));
        let drifted = bare.clone().shape(Shape::sand_drift(SandDrift::new(height).wind(degrees).tail(tail)).blend(0.0));
        let places =
            Vec::from_iter((0..9000).map(|_| random_point(&mut rng, 15.0).truncate()).filter(|it| it.length() > 1.6));
        let heights = |scene: &Scene, offset: Vec2| {
            let places = Vec::from_iter(places.iter().map(|it| (it + offset).to_array()));
            Vec::from_iter(cpu().field(scene).unwrap().ground_heights(&places).unwrap().into_iter().flatten())
        };
        let (before, [here, east, south]) =
            (heights(&bare, Vec2::ZERO), [Vec2::ZERO, Vec2::X, Vec2::Y].map(|way| heights(&drifted, 0.02 * way)));

        let (wind, mut ends) = (Vec2::from_angle(-degrees.to_radians()), [0.0_f32; 2]);
        for (at, place) in places.iter().enumerate().filter(|&(at, _)| here[at] > before[at] + 1e-4) {
            let slope = (Vec2::new(east[at], south[at]) - here[at]).length() / 0.02;
            assert!(slope < 34_f32.to_radians().tan(), "round {round}: {slope} at {place}");
            assert!(here[at] - before[at] < height + 0.05 && place.length() < 1.5 + tail * height + 0.5, "{place}");
            ends = [ends[0].max(-wind.dot(*place)), ends[1].max(wind.dot(*place))];
        }
        assert!(ends[0] > 1.9 && ends[1] - 1.5 > 1.8 * (ends[0] - 1.5), "round {round}: {ends:?}");
    }
}

#[test]
fn sand_gathers_under_an_arch_and_leaves_open_ground_alone() {
    let open = Scene::new().voxel(0.2).bounds([-8.0, -2.0, -8.0], [8.0, 6.0, 8.0]).shape(Shape::plane());
    let drift = Shape::sand_drift(SandDrift::new(0.8));
    let arch = open.clone().shape(Shape::torus(3.0, 0.8).rotation([90.0, 0.0, 0.0])).shape(drift.clone());
    let values = cpu().field(&arch).unwrap().distances(&[[-1.5, 0.2, 0.0], [-1.5, 1.2, 0.0], [0.0, 0.0, 6.0]]).unwrap();
    assert!(values[0] < 0.0 && values[1] > 0.0 && values[2] == 0.0, "{values:?}");
    assert_bakes(&open.clone().shape(Shape::cuboid([2.0; 3]).blend(0.1)).shape(drift.clone()), 1);
    assert_eq!(cpu().bake(&open.clone().shape(drift.clone())).unwrap().report().levels[0].error, 0.0);

    assert_mentions(
        cpu().bake(&open.shape(Shape::sand_drift(SandDrift::new(90.0)))).unwrap_err(),
        &["at most 512 voxels"],
    );
    assert_mentions(cpu().bake(&Scene::new().shape(Shape::sphere(1.0)).shape(drift)).unwrap_err(), &["`bounds`"]);
}
