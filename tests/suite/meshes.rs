//! Baked meshes against shapes whose distance is known exactly.

use dunebake::{Baked, Edges, Op, Scene, Shape};
use fastrand::Rng;
use glam::{DQuat, DVec2, DVec3, EulerRot, Vec3};

use crate::support::{Solid, assert_mentions, bake, bakers, dunes, random_point};

fn cuboid(p: DVec3, size: DVec3) -> f64 {
    let past = p.abs() - size / 2.0;
    past.max(DVec3::ZERO).length() + past.max_element().min(0.0)
}

fn gradient(distance: &impl Fn(DVec3) -> f64, p: DVec3) -> DVec3 {
    DVec3::from(DVec3::AXES.map(|axis| distance(p + axis * 1e-6) - distance(p - axis * 1e-6))).normalize()
}

/// Holds each level to its tolerance and to its stated error, both ways.
#[track_caller]
fn assert_matches(baked: &Baked, euler: i64, centre: DVec3, distance: impl Fn(DVec3) -> f64) {
    let rng = &mut Rng::with_seed(1);
    let onto_surface = |p: DVec3| p - gradient(&distance, p) * distance(p);
    let surface: Vec<DVec3> = (0..150).map(|_| onto_surface(centre + random_point(rng, 2.0).as_dvec3())).collect();
    for (level, report) in baked.report().levels.iter().enumerate() {
        let solid = Solid::level(baked, level);
        assert_eq!(solid.check(None), euler, "level {level}");
        let outward = solid.samples().map(|point| (distance(point).abs() as f32, point));
        let inward = surface.iter().map(|&point| (solid.distance_to(point) as f32, point));
        let (error, point) = outward.chain(inward).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        assert!(error <= report.tolerance, "level {level} is {error} off at {point}: {report:?}");
        assert!(error <= report.error + 0.1 * report.tolerance, "level {level} is {error} off: {report:?}");
        assert!(report.error <= report.tolerance && report.unresolved == 0, "{report:?}");
        assert!(solid.volume() > 0.0, "level {level} is inside out");
    }
}

#[test]
fn a_torus_keeps_its_hole_at_every_level() {
    let scene = Scene::new().voxel(0.1).tolerance(0.01).lods(4).shape(Shape::torus(1.2, 0.4));
    for baker in bakers() {
        let baked = baker.bake(&scene).unwrap();
        assert_matches(&baked, 0, DVec3::ZERO, |p| DVec2::new(p.x.hypot(p.z) - 1.2, p.y).length() - 0.4);
        assert!(baked.report().levels.is_sorted_by(|finer, coarser| finer.triangles >= coarser.triangles));
    }
}

#[test]
fn turned_boxes_keep_their_edges_and_corners() {
    let mut reported = 0;
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let (size, degrees, centre) = (random_point(rng, 0.6) + 1.6, random_point(rng, 180.0), random_point(rng, 1.0));
        println!("seed {seed}: size = {size}, rotation = {degrees}, position = {centre}");
        let shape = Shape::cuboid(size.into()).rotation(degrees.into()).position(centre.into());
        let baked = bake(&Scene::new().voxel(0.1).tolerance(0.02).lods(2).tile(1.5).shape(shape));

        if !baked.report().warnings.is_empty() {
            reported += 1;
            continue;
        }
        let [x, y, z] = degrees.to_array().map(|angle| f64::from(angle).to_radians());
        let (turn, size, centre) = (DQuat::from_euler(EulerRot::ZYX, z, y, x), size.as_dvec3(), centre.as_dvec3());
        assert_matches(&baked, 2, centre, |p| cuboid(turn.inverse() * (p - centre), size));
        let finest = Solid::level(&baked, 0);
        for corner in 0..8 {
            let signs = DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
            let miss = finest.distance_to(centre + turn * (size * signs));
            assert!(miss <= 0.02, "seed {seed}: a corner is {miss} off");
        }
    }
    // A seam can pass too near a corner.
    assert!(reported <= 1);
}

#[test]
fn a_lone_sample_in_a_corner_is_no_piece_of_its_own() {
    let cuboid = Shape::cuboid([1.5258416, 1.5893977, 1.2286195]).rotation([44.173042, -144.25885, -68.45295]);
    let baked = bake(&Scene::new().voxel(0.1).shape(cuboid.position([-0.82109475, -0.6076212, -0.75490654])));
    assert_eq!((Solid::level(&baked, 0).check(None), baked.report().warnings.len()), (2, 0));
}

#[test]
fn a_tolerance_far_under_the_voxel_is_met() {
    let baked = bake(&Scene::new().voxel(0.25).tolerance(0.001).shape(Shape::sphere(1.0)));
    assert_matches(&baked, 2, DVec3::ZERO, |p| p.length() - 1.0);
}

#[test]
fn a_sphere_far_from_the_origin_is_as_good() {
    let centre = DVec3::new(4000.0, -300.0, 2500.0);
    let sphere = Shape::sphere(1.0).position(centre.as_vec3().into());
    let baked = bake(&Scene::new().voxel(0.1).lods(2).shape(sphere));
    for (level, report) in baked.report().levels.iter().enumerate() {
        let solid = Solid::level(&baked, level);
        assert_eq!(solid.check(None), 2);
        assert!(solid.samples().all(|p| (p.distance(centre) - 1.0).abs() <= report.tolerance.into()));
    }
}

#[test]
fn a_cavity_and_a_pebble_outlast_a_tolerance_larger_than_they_are() {
    let scene = Scene::new().voxel(0.1).tolerances([0.02, 0.5, 5.0]).shape(Shape::sphere(1.0));
    let scene = scene.shape(Shape::sphere(0.3).op(Op::Subtract)).shape(Shape::sphere(0.2).position([2.0, 0.0, 0.0]));
    let baked = bake(&scene);
    (0..3).for_each(|level| assert_eq!(Solid::level(&baked, level).check(None), 6));
}

#[test]
fn normals_are_the_fields_and_split_at_creases() {
    let sphere = bake(&Scene::new().voxel(0.1).shape(Shape::sphere(1.0)));
    let mesh = &sphere.tiles()[0].levels[0];
    assert!(mesh.positions.iter().zip(&mesh.normals).all(|(&p, &n)| Vec3::from(p).distance(n.into()) < 0.005));

    // The faces pass through every part of a cell.
    for size in (0..20).map(|step| 1.2 + 0.01 * step as f32) {
        let cube = bake(&Scene::new().voxel(0.1).shape(Shape::cuboid([size; 3])));
        let mesh = &cube.tiles()[0].levels[0];
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| Vec3::from(mesh.positions[index as usize]));
            let face = (b - a).cross(c - a).normalize();
            assert!(triangle.iter().all(|&index| face.dot(mesh.normals[index as usize].into()) > 0.99), "{size}");
        }
    }
}

#[test]
fn open_ground_ends_on_its_bounds_and_capped_ground_is_closed() {
    let bounds = [[-3.1, -5.0, -2.07], [4.33, 5.0, 3.9]];
    let scene = dunes().bounds(bounds[0], bounds[1]);
    let (open, capped) = (bake(&scene), bake(&scene.edges(Edges::Capped)));
    for level in 0..3 {
        let ground = Solid::level(&open, level);
        assert_eq!(ground.check(Some(bounds)), 1);
        let area: f64 = ground.corners().map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum();
        assert!((area - 7.43 * 5.97).abs() < 1e-4, "level {level} covers {area} m²");
        assert_eq!(Solid::level(&capped, level).check(None), 2);
    }
}

#[test]
fn flat_ground_on_the_lattice_needs_two_triangles() {
    let bounds = [[-4.0; 3], [4.0; 3]];
    let ground = Solid::level(&bake(&Scene::new().bounds(bounds[0], bounds[1]).shape(Shape::plane())), 0);
    assert_eq!((ground.check(Some(bounds)), ground.triangles.len()), (1, 2));
}

#[test]
fn a_hairline_is_closed_with_no_warning() {
    let ball = |sign: f32| Shape::sphere(1.0).position([sign * 0.585; 3]);
    let baked = bake(&Scene::new().voxel(0.2).shape(ball(1.0)).shape(ball(-1.0)));
    assert_eq!((Solid::level(&baked, 0).check(None), &baked.report().warnings[..]), (2, &[][..]));
}

#[test]
fn a_shape_too_small_for_the_voxel_is_named() {
    let scene = Scene::new().voxel(0.25).shape(Shape::sphere(1.0));
    let with = |radius| bake(&scene.clone().shape(Shape::sphere(radius).position([1.6; 3]).name("pebble")));
    assert_mentions(&with(0.02).report().warnings[0], &["\"pebble\"", "voxel"]);
    assert_eq!((Solid::level(&with(0.04), 0).check(None), with(0.04).report().warnings.len()), (4, 0));
}
