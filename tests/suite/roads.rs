//! Tubes and roads.

use dunebake::{Noise, Op, Road, Scene, Shape};
use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::support::{assert_bakes, assert_refused, bake, bakers, cpu, distances, random_point};

fn hills(rng: &mut Rng) -> Scene {
    let ground = Shape::terrain(0.0, [Noise::new(10.0 + 20.0 * rng.f32(), 5.0 * rng.f32()).seed(rng.u32(..))]);
    Scene::new().voxel(0.25).bounds([-32.0, -10.0, -32.0], [32.0, 10.0, 32.0]).shape(ground)
}

#[test]
fn a_tube_keeps_its_radius_at_each_point_and_all_along() {
    let mut rng = Rng::with_seed(16);
    for (baker, _) in bakers().flat_map(|baker| (0..4).map(move |round| (baker.clone(), round))) {
        let points = Vec::from_iter((0..5_u8).map(|at| Vec3::X * 12.0 * f32::from(at) + random_point(&mut rng, 3.0)));
        let radii = Vec::from_iter(points.iter().map(|_| 1.0 + rng.f32()));
        let tube = |radii: &[f32]| Shape::tube(points.iter().zip(radii).map(|(it, &radius)| it.extend(radius).into()));
        let centres = Vec::from_iter(points.iter().map(Vec3::to_array));
        for (depth, radius) in distances(&baker, [tube(&radii)], &centres).into_iter().zip(&radii) {
            assert!((depth + radius).abs() < 1e-3, "{depth} for {radius}");
        }
        let anywhere = Vec::from_iter((0..200).map(|_| (random_point(&mut rng, 24.0) + Vec3::X * 24.0).into()));
        let [thin, thick] = [0.5, 2.0].map(|radius| distances(&baker, [tube(&[radius; 5])], &anywhere));
        assert!(thin.iter().zip(thick).all(|(thin, thick)| (thin - thick - 1.5).abs() < 0.02));
    }
}

#[test]
fn a_subtracted_tube_is_a_tunnel() {
    let tunnel = Shape::tube([[-4.0, 0.0, 0.0, 1.0], [0.0, 0.5, 1.0, 0.7], [4.0, 0.0, -1.0, 1.2]]).op(Op::Subtract);
    assert_bakes(&Scene::new().voxel(0.2).shape(Shape::sphere(3.0)).shape(tunnel), 0);
}

#[test]
fn a_road_is_never_steeper_than_its_grade_and_has_its_width() {
    let mut rng = Rng::with_seed(3);
    for round in 0..8 {
        let (grade, width) = (0.2 * rng.f32(), 2.0 + 3.0 * rng.f32());
        let path =
            Vec::from_iter((0..5_u8).map(|at| Vec3::X * (14.0 * f32::from(at) - 28.0) + random_point(&mut rng, 4.0)));
        let flat = || path.iter().map(|point| point.xz().to_array());
        let road = if round % 2 == 0 {
            Road::from_above(width, flat())
        } else {
            Road::new(width, path.iter().map(Vec3::to_array))
        };
        let field = cpu().field(&hills(&mut rng).shape(Shape::road(road.grade(grade)).blend(rng.f32()))).unwrap();

        // A tube along the same points is as wide as the deck and its shoulders.
        let places = Vec::from_iter((0..6000).map(|_| random_point(&mut rng, 1.0).xz() * Vec2::new(22.0, 8.0)));
        let line = Shape::tube(flat().map(|[x, z]| [x, 0.0, z, width / 2.0 + 0.2]));
        let away = distances(&cpu(), [line], &Vec::from_iter(places.iter().map(|it| [it.x, 0.0, it.y])));
        let deck = Vec::from_iter(places.iter().zip(away).filter(|it| it.1 < 0.0).map(|it| *it.0));
        assert!(deck.len() > 500);
        let [here, east, south] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|way| {
            field.ground_heights(&Vec::from_iter(deck.iter().map(|it| (it + 0.05 * way).to_array()))).unwrap()
        });
        for (at, place) in deck.iter().enumerate() {
            let slope = (Vec2::new(east[at].unwrap(), south[at].unwrap()) - here[at].unwrap()).length() / 0.05;
            assert!(slope < 1.01 * grade + 1e-3, "round {round}: {slope} at {place}, for {grade}");
        }
    }
}

#[test]
fn a_road_cuts_fills_and_paints() {
    let road = Road::new(2.0, [[-8.0, -1.0, 0.0], [8.0, 1.0, 0.0]]).grade(0.2).bank(45.0);
    let scene = Scene::new().voxel(0.125).bounds([-6.0, -3.0, -5.0], [6.0, 3.0, 5.0]).shape(Shape::plane());
    let scene = scene.shape(Shape::road(road).material("rock"));
    let places = [[-4.0, 0.0], [-4.0, 1.4], [-4.0, 1.75], [-4.0, 4.0], [4.0, 0.0], [4.0, -1.75], [4.0, -4.0]];
    for baker in bakers() {
        let heights = baker.field(&scene).unwrap().ground_heights(&places).unwrap();
        let is_right = |(found, wanted): (&Option<f32>, f32)| (found.unwrap() - wanted).abs() < 1e-3;
        assert!(heights.iter().zip([-0.5, -0.5, -0.25, 0.0, 0.5, 0.25, 0.0]).all(is_right), "{heights:?}");
    }
    assert_bakes(&scene, 1);
    let baked = bake(&scene);
    let mesh = &baked.tiles()[0].levels[0];
    for (position, weights) in mesh.positions.iter().zip(mesh.weights.chunks(2)) {
        assert!(
            (position[2].abs() - 1.0).abs() < 0.1 || weights[1] == f32::from(position[2].abs() < 1.0),
            "{position:?}"
        );
    }
}

#[test]
fn a_road_spares_a_tunnel_below_and_an_arch_above_whatever_it_cuts_elsewhere() {
    let tunnel = Shape::tube([[0.0, -6.0, -20.0, 2.0], [0.0, -6.0, 20.0, 2.0]]).op(Op::Subtract);
    let arch = Shape::torus(5.0, 0.7).rotation([0.0, 0.0, 90.0]).position([-12.0, 0.0, 0.0]);
    let ground = Scene::new().voxel(0.25).bounds([-20.0, -10.0, -8.0], [20.0, 12.0, 8.0]).shape(Shape::plane());
    let ground = ground.shape(tunnel).shape(arch).shape(Shape::sphere(4.0).position([14.0, 0.0, 0.0]));
    for road in
        [Road::from_above(3.0, [[-20.0, 0.0], [20.0, 0.0]]), Road::new(3.0, [[-20.0, 0.0, 0.0], [20.0, 0.0, 0.0]])]
    {
        let field = cpu().field(&ground.clone().shape(Shape::road(road.grade(0.3)))).unwrap();
        let points = [[0.0, -6.0, 0.0], [-12.0, 5.0, 0.0], [0.0, -0.1, 0.0], [-12.0, 0.1, 0.0], [14.0, 3.8, 0.0]];
        let is_solid = Vec::from_iter(field.distances(&points).unwrap().into_iter().map(|value| value < 0.0));
        assert_eq!(is_solid, [false, true, true, false, false]);
    }
}

#[test]
fn bad_paths_are_refused_with_their_line() {
    for (text, line, cause) in [
        ("type = 'tube'\npath = [[0, 0, 0]]", 5, "with a `radius`"),
        ("type = 'tube'\npath = [[0, 0, 0, -1]]", 3, "`radius` must be"),
        ("type = 'road'\npath = [[0, 0]]\nwidth = 1", 5, "2 to 8192 points"),
        ("type = 'road'\npath = [[0, 0], [0, 0]]\nwidth = 1", 5, "in one place"),
        ("type = 'road'\ngrade = 12\npath = [[0, 0], [1, 0]]\nwidth = 1", 5, "0.12 for 12%"),
        ("type = 'road'\nfill = 'snad'\npath = [[0, 0], [1, 0]]\nwidth = 1", 5, "\"sand\""),
        ("type = 'road'\nscale = 2\npath = [[0, 0], [1, 0]]\nwidth = 1", 5, "does not apply"),
    ] {
        assert_refused(&format!("[[shape]]\ntype = 'plane'\n[[shape]]\n{text}"), &[&format!("line {line}"), cause]);
    }
    assert_refused("[[shape]]\ntype = 'road'\npath = [[0, 0], [1, 0]]\nwidth = 1", &["there is none"]);
}
