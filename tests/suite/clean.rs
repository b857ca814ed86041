//! Round numbers, thin things and shading: what a designer's level has and a benchmark does not.

use dunebake::{Baked, Edges, Material, Mesh, Noise, Op, Scene, Shape};
use fastrand::Rng;
use glam::{DVec3, Vec3, Vec4};

use crate::support::{Solid, assert_mentions, bake, bakers, cpu, random_point};

const BOUNDS: [[f32; 3]; 2] = [[-4.0; 3], [4.0; 3]];

fn scene(shapes: impl IntoIterator<Item = Shape>) -> Scene {
    shapes.into_iter().fold(Scene::new().voxel(0.125).bounds(BOUNDS[0], BOUNDS[1]), Scene::shape)
}

fn block(position: [f32; 3]) -> Shape {
    Shape::cuboid([2.0; 3]).position(position)
}

#[track_caller]
fn assert_is_clean(baked: &Baked, euler: i64, area: f64) {
    assert_eq!(baked.report().warnings, []);
    for level in 0..baked.report().levels.len() {
        assert_eq!(Solid::level(baked, level).check(Some(BOUNDS)), euler);
    }
    let found: f64 = Solid::level(baked, 0).corners().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert!((found / area - 1.0).abs() < 0.02, "the area is {found}, not {area}");
}

#[test]
fn faces_that_touch_join_and_flush_cuts_leave_no_skin() {
    for baker in bakers() {
        for (scene, euler, area) in [
            (scene([block([-1.0, 0.0, 0.0]), block([1.0, 0.0, 0.0])]), 2, 40.0),
            (scene([Shape::plane(), block([0.0, 1.0, 0.0])]), 1, 80.0),
            (scene([Shape::plane(), block([0.0, -1.0, 0.0]).op(Op::Subtract)]), 1, 80.0),
            (scene([Shape::cuboid([8.0; 3])]).edges(Edges::Capped), 2, 384.0),
        ] {
            assert_is_clean(&baker.bake(&scene).unwrap(), euler, area);
            assert_is_clean(&baker.bake(&scene.voxel(0.3).tile_boxes([3.0; 3]).lods(2)).unwrap(), euler, area);
        }
    }
}

#[test]
fn a_box_on_the_ground_has_its_edges_and_corners_to_the_millimetre() {
    for (tile, floor) in [(2.0, -4.0), (4.0, -4.0), (4.0, -2.5)] {
        let shapes = [Shape::plane(), Shape::cuboid([3.0, 2.0, 2.0]).position([-0.5, 1.0, 1.0])];
        let baked = bake(&scene(shapes).tolerance(0.03).tile(tile).bounds([-4.0, floor, -4.0], BOUNDS[1]));
        for corners @ [first, ..] in Solid::level(&baked, 0).corners() {
            let off = corners.iter().fold(DVec3::ZERO, |off, corner| off.max((corner - first.round()).abs()));
            assert!(off.min_element() < 1e-3, "{corners:?} lies in no face, with tiles of {tile}");
        }
    }
}

#[test]
fn a_cap_on_the_line_between_tiles_gets_no_tile_of_its_own() {
    assert_eq!(bake(&scene([Shape::plane()]).edges(Edges::Capped).tile(4.0)).tiles().len(), 4);
    assert_eq!(bake(&Scene::new().voxel(0.125).tile(1.0).shape(block([0.0; 3]))).tiles().len(), 4);
}

#[test]
fn a_slit_under_a_level_box_closes_as_a_whole() {
    for floor in [-2.0, -2.5] {
        let ground = Shape::terrain(0.0, [Noise::new(6.729, 0.896).seed(10478)]);
        let house = Shape::cuboid([3.31, 2.767, 2.535]).position([2.25, 1.389, -1.448]).rotation([0.0, 85.37, 0.0]);
        let baked = bake(&scene([ground, house]).bounds([0.0, floor, -4.0], [4.0, 2.0, 0.0]));
        assert_eq!(baked.report().warnings, []);
        assert!(baked.report().levels[0].triangles < 300, "{:?}", baked.report().levels);
    }
}

#[test]
fn solids_that_meet_along_an_edge_stay_manifold() {
    let baked = bake(&scene([block([1.0, 1.0, 0.0]), block([-1.0, -1.0, 0.0])]).tile(2.0));
    assert!([2, 4].contains(&Solid::level(&baked, 0).check(None)));
}

#[test]
fn a_wall_or_a_gap_of_a_third_of_a_voxel_is_found_at_any_angle() {
    for turn in [[0.0; 3], [0.0, 30.0, 0.0], [35.0, 45.0, 10.0]] {
        let slab = |size: f32| Shape::cuboid([0.042, size, size]).position([0.06, 0.0, 0.0]).rotation(turn);
        assert_is_clean(&bake(&scene([slab(1.5)]).tile(4.0)), 2, 4.75);
        assert_is_clean(&bake(&scene([Shape::sphere(1.0), slab(3.0).op(Op::Subtract)])), 4, 18.55);
    }
}

#[test]
fn a_knife_edge_has_no_crumbs_and_no_pinholes() {
    let bowl = [Shape::sphere(1.5), Shape::sphere(1.5).position([0.45, 0.2, 0.1]).op(Op::Subtract)];
    assert_is_clean(&bake(&scene(bowl).voxel(0.0625).lods(3)), 2, 28.1);
}

/// `BOWLS=1000` tries more.
#[test]
fn a_wedge_of_any_angle_leaves_one_piece_with_no_hole() {
    for seed in 0..std::env::var("BOWLS").map_or(48, |count| count.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        // The rim's angle runs from 11° to a right angle, and is mostly sharp.
        let (centre, radius) = (random_point(rng, 0.3), 1.0 + 0.5 * rng.f32());
        let shift = random_point(rng, 1.0).normalize() * radius * (0.2 + 1.2 * rng.f32().powi(2));
        let [ball, cut] = [centre, centre + shift].map(|it| Shape::sphere(radius).position(it.into()));
        let bowl = scene([ball, cut.op(Op::Subtract)]);
        let solid = Solid::level(&bake(&if seed % 2 == 0 { bowl } else { bowl.tile_boxes([1.0; 3]) }), 0);
        assert_eq!((solid.pieces(), solid.check(None)), (1, 2), "seed {seed}");
    }
}

#[test]
fn pebbles_pockets_and_rods_of_a_quarter_voxel_stay() {
    let (width, rng) = (0.125 / 4.0, &mut Rng::with_seed(1));
    let mut scattered = |shape: Shape| {
        let places = (0..27_u8).map(|at| Vec3::from([at % 3, at / 3 % 3, at / 9].map(f32::from)) - 1.0);
        Vec::from_iter(places.map(|place| {
            let (position, rotation) = (place + random_point(rng, 0.1), random_point(rng, 90.0));
            shape.clone().position(position.into()).rotation(rotation.into())
        }))
    };
    let (pebble, rod) = (Shape::sphere(width / 2.0), Shape::cuboid([width, width, 0.5]));
    let pockets = [vec![Shape::cuboid([3.0; 3])], scattered(pebble.clone().op(Op::Subtract))].concat();
    for shapes in [scattered(pebble), scattered(Shape::cuboid([width; 3])), scattered(rod), pockets] {
        let (count, solid) = (shapes.len(), Solid::level(&bake(&scene(shapes).tile(1.0)), 0));
        assert_eq!((solid.pieces(), solid.check(None)), (count, 2 * count as i64));
    }
}

#[test]
fn clamped_and_stepped_fields_give_their_shape() {
    let shader = |body: &str| Shape::wgsl(&format!("fn sdf(p: vec3f) -> f32 {{ return {body}; }}"), None);
    let ball = bake(&scene([shader("clamp(50.0 * (length(p) - 2.9), -1.0, 1.0)")]));
    assert_is_clean(&ball, 2, 105.7);
    assert!(ball.tiles()[0].levels[0].occlusion.iter().all(|&it| it > 0.95));
    assert_is_clean(&bake(&scene([shader("p.y - 0.07 - 0.5 * floor(0.5 * p.x + 0.3)")])), 1, 80.0);
}

/// What an engine interpolates at some points of each triangle: the point, and then the last material's weight and the occlusion.
fn shading(mesh: &Mesh) -> impl Iterator<Item = (Vec3, [f32; 2])> {
    let materials = mesh.weights.len() / mesh.positions.len();
    mesh.indices.as_chunks::<3>().0.iter().flat_map(move |triangle| {
        let corners = triangle.map(|index| index as usize).map(|at| {
            (
                Vec3::from(mesh.positions[at]),
                Vec4::new(mesh.weights[(at + 1) * materials - 1], mesh.occlusion[at], 0.0, 0.0),
            )
        });
        [[2.0, 2.0, 2.0], [4.0, 1.0, 1.0], [1.0, 4.0, 1.0], [1.0, 1.0, 4.0]].map(|weights: [f32; 3]| {
            let parts =
                corners.iter().zip(weights).map(|(&(point, coat), weight)| (point * weight / 6.0, coat * weight / 6.0));
            let (point, coat) = parts.fold((Vec3::ZERO, Vec4::ZERO), |sum, part| (sum.0 + part.0, sum.1 + part.1));
            (point, [coat.x, coat.y])
        })
    })
}

#[test]
fn colour_and_shade_stay_where_they_belong() {
    let road = Shape::cuboid([4.0, 2.0, 99.0]).position([-8.0, -0.99, 0.0]).material("tar");
    let scene = Scene::new()
        .voxel(0.25)
        .lods(2)
        .bounds([-32.0, -4.0, -32.0], [32.0, 8.0, 32.0])
        .material("tar", Material::plain());
    let scene = scene.shape(Shape::plane()).shape(road).shape(Shape::cuboid([4.0; 3]).position([12.0, 0.0, 0.0]));
    let baked = bake(&scene);
    for (mesh, reach) in baked.tiles()[0].levels.iter().zip([0.5, 2.0]) {
        for (point, [tar, occlusion]) in shading(mesh) {
            let from_kerb = (point.x + 8.0).abs() - 2.0;
            assert!(
                from_kerb.abs() < 1.2 * reach || (tar - f32::from(from_kerb < 0.0)).abs() < 0.2,
                "{tar} at {point}"
            );
            assert!(point.distance(Vec3::X * 12.0) < 8.0 + reach || occlusion > 0.8, "{occlusion} at {point}");
        }
    }
    let triangles = |baked: &Baked| baked.report().levels[0].triangles;
    let [shaded, plain] = [&baked, &bake(&scene.weight_tolerance(1.0).normal_tolerance(180.0))].map(triangles);
    assert!(shaded < 2500 && plain < 60, "{shaded} and {plain}");
}

#[test]
fn a_warning_names_the_shape_or_float32() {
    let noise =
        Shape::wgsl("fn sdf(p: vec3f) -> f32 { return p.y + sin(97.0 * p.x) * sin(89.0 * p.z); }", None).name("static");
    let baked = bake(&scene([noise]).bounds([-1.0; 3], [1.0; 3]));
    assert_eq!(baked.report().warnings.len(), 1);
    assert_mentions(&baked.report().warnings[0], &["unresolved", "\"static\""]);

    let far = Scene::new()
        .voxel(0.125)
        .tolerance(0.0081)
        .shape(Shape::cuboid([1.0; 3]).rotation([20.0; 3]).position([60_000.0; 3]));
    let warnings = cpu().bake(&far).unwrap().report().warnings.clone();
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], &["float32"]);
}

#[test]
fn a_normal_beside_a_crease_is_the_same_at_every_scale() {
    let normal_at = |voxel: f32| {
        let field = cpu().field(&scene([block([0.0; 3])]).voxel(voxel)).unwrap();
        Vec3::from(field.normals(&[[1.0 - voxel / 32.0, 1.0, 0.0]]).unwrap()[0])
    };
    assert!(normal_at(0.125).x > 0.1, "the point is too far from the crease to tell");
    for voxel in [0.1, 0.12, 0.2, 0.3] {
        assert!(normal_at(voxel).distance(normal_at(0.125)) < 0.02, "{} for {voxel}", normal_at(voxel));
    }
}
