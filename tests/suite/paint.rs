//! Materials that move no surface: paint, zones, and cover under open sky.

use dunebake::{Baked, Material, Op, Scene, Shape, Zone};
use glam::{Vec3, Vec3Swizzles};

use crate::support::{assert_mentions, assert_refused, bake, bakers, distances, random_point};

fn flat() -> Scene {
    Scene::new().voxel(0.125).bounds([-6.0, -1.0, -6.0], [6.0, 5.0, 6.0]).shape(Shape::plane())
}

/// Each vertex of level 0, with its normal and the weight of a channel.
fn weights(baked: &Baked, channel: usize) -> Vec<(Vec3, Vec3, f32)> {
    let mesh = &baked.tiles()[0].levels[0];
    let each = mesh.positions.iter().zip(&mesh.normals).zip(mesh.weights.chunks(baked.materials().len()));
    each.map(|((&position, &normal), all)| (position.into(), normal.into(), all[channel])).collect()
}

#[test]
fn any_shape_paints_over_its_blend_and_moves_nothing() {
    let balls = [
        Shape::sphere(2.0),
        Shape::metaballs([[0.0, 0.0, 0.0, 2.0]]),
        Shape::group([Shape::sphere(2.0), Shape::sphere(1.0)]),
    ];
    let points = Vec::from_iter((0..50).map(|seed| random_point(&mut fastrand::Rng::with_seed(seed), 3.0).to_array()));
    for (baker, ball) in bakers().flat_map(|baker| balls.clone().map(|ball| (baker.clone(), ball))) {
        let brush = ball.op(Op::Paint).blend(0.5).material("rock");
        let values = distances(&baker, [Shape::plane(), brush.clone()], &points);
        assert!(values.iter().zip(&points).all(|(value, point)| *value == point[1]));
        let all = weights(&baker.bake(&flat().shape(brush)).unwrap(), 1);
        assert!(all.iter().any(|it| it.2 > 0.9));
        for (position, _, rock) in all {
            let even = (2.5 - position.length()).clamp(0.0, 1.0);
            assert!((rock - even * even * (3.0 - 2.0 * even)).abs() < 0.02, "{position}: {rock}");
        }
    }
}

#[test]
fn a_small_spot_on_flat_ground_is_kept_and_a_later_shape_is_not_painted() {
    let mut rng = fastrand::Rng::with_seed(1);
    let spots = Vec::from_iter((0..12).map(|_| random_point(&mut rng, 5.0).with_y(0.0)));
    let brush =
        Shape::metaballs(spots.iter().map(|spot| spot.extend(0.3).into())).blend(0.0).op(Op::Paint).material("rock");
    let all = weights(&bake(&flat().shape(brush)), 1);
    assert!(spots.iter().all(|spot| all.iter().any(|it| it.0.distance(*spot) < 0.31 && it.2 == 1.0)));

    let everywhere = Shape::plane().position([0.0, 9.0, 0.0]).op(Op::Paint).material("rock");
    let later = weights(&bake(&flat().shape(everywhere).shape(Shape::sphere(1.0).position([0.0, 3.0, 0.0]))), 1);
    assert!(later.iter().all(|(position, _, rock)| *rock == f32::from(position.y < 1.0)));
    assert_mentions(&bake(&flat().shape(Shape::sphere(1.0).op(Op::Paint))).report().warnings[0], &["paints nothing"]);
    assert_refused("[[shape]]\ntype = 'plane'\nop = 'paint'", &["paints the shapes before it"]);
}

#[test]
fn zones_go_by_height_and_slope_and_the_earlier_wins() {
    let zones =
        "zones = [{ material = 'snow', height = [1.6, 99], fade = [5, 0.1] }, { material = 'rock', slope = [60, 90] }]";
    let text = format!(
        "[bake]\nvoxel = 0.1\n[material.sand]\n{zones}\n[material.snow]\n[[shape]]\ntype = 'sphere'\nradius = 2"
    );
    let scene = Scene::from_toml(&text).unwrap();
    for baked in bakers().map(|baker| baker.bake(&scene).unwrap()) {
        for ((position, normal, rock), (.., snow)) in weights(&baked, 1).into_iter().zip(weights(&baked, 2)) {
            assert!((position.y - 1.6).abs() < 0.1 || snow == f32::from(position.y > 1.6), "{position}");
            let slope = normal.y.acos().to_degrees();
            assert!((slope - 60.0).abs() < 5.0 || rock == f32::from(slope > 60.0), "{position}");
        }
    }
    let sand = Material::sand()
        .zone(Zone::new("snow").height(1.6, 99.0).fade(5.0, 0.1))
        .zone(Zone::new("rock").slope(60.0, 90.0));
    let built =
        Scene::new().voxel(0.1).material("sand", sand).material("snow", Material::plain()).shape(Shape::sphere(2.0));
    assert!(bake(&built).tiles() == bake(&scene).tiles());
    assert_refused(&text.replace("[60, 90]", "[90, 60]"), &["line 4", "lower end"]);
    assert_refused(&text.replace("'rock'", "'rokc'"), &["line 4", "\"rock\""]);
}

#[test]
fn no_cover_settles_under_a_roof() {
    let hall = Shape::group([Shape::cuboid([3.0, 30.0, 3.0]), Shape::cuboid([2.0, 26.0, 2.0]).op(Op::Subtract)]);
    let tall = Scene::new().voxel(0.25).shape(hall).material("sand", Material::sand().cover("rock"));
    assert!(weights(&bake(&tall), 1).iter().all(|(position, _, rock)| position.y > 14.0 || *rock == 0.0));

    let roof = Shape::cuboid([4.0, 0.5, 4.0]).position([0.0, 4.0, 0.0]);
    let scene =
        flat().shape(roof).material("sand", Material::sand().cover("grass")).material("grass", Material::plain());
    for all in bakers().map(|baker| weights(&baker.bake(&scene).unwrap(), 2)) {
        assert!(all.iter().any(|it| it.0.y < 1.0 && it.2 == 0.0));
        for (position, _, grass) in all.into_iter().filter(|it| it.1.y > 0.99) {
            let beyond = position.xz().abs().max_element() - 2.0;
            assert!(beyond.abs() < 0.2 || grass == f32::from(beyond > 0.0 || position.y > 1.0), "{position}");
        }
    }
}
