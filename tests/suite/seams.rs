//! Any mix of levels across tiles is watertight, with no crossing and no sliver, whatever the scene.

use dunebake::{Baked, Edges, Engine, Export, Noise, Op, Scene, Shape};
use fastrand::Rng;
use glam::Vec3;

use crate::support::{Solid, bake, bake_for, bakers, cpu, dunes, random_point};

/// Off the lattice, but on the web's grid.
pub const BOUNDS: [[f32; 3]; 2] = [[-2.09375, -1.90625, -2.0], [2.0, 2.046875, 1.828125]];

#[track_caller]
fn assert_every_mix_is_sound(baked: &Baked, walls: Option<[[f32; 3]; 2]>) {
    let (levels, rng) = (baked.report().levels.len(), &mut Rng::with_seed(7));
    let euler = Solid::level(baked, 0).check(walls);
    (1..levels).for_each(|level| assert_eq!(Solid::level(baked, level).check(walls), euler, "level {level}"));
    let least = f64::from(baked.report().levels[0].tolerance) / 100.0;
    (0..levels)
        .for_each(|level| assert!(Solid::level(baked, level).least_height() >= least, "level {level} has a sliver"));
    for _ in 0..3 {
        let mix = baked.tiles().iter().map(|tile| &tile.levels[rng.usize(..levels)]);
        assert_eq!(Solid::weld(mix).check(walls), euler);
    }
}

/// Goes by signs, as the field is less than the distance beyond a crease. The caps are not in the field, and are left out.
#[track_caller]
fn assert_is_true_to_the_field(baked: &Baked, scene: &Scene) {
    let (field, rng) = (cpu().field(scene).unwrap(), &mut Rng::with_seed(3));
    let ways = Vec::from_iter((0..600).map(|_| random_point(rng, 1.0).normalize()));
    for (level, report) in baked.report().levels.iter().enumerate() {
        let (solid, reach) = (Solid::level(baked, level), 1.25 * report.error + field.voxel() / 100.0);
        let is_inner =
            |point: &Vec3| (point - Vec3::from(BOUNDS[0])).min(Vec3::from(BOUNDS[1]) - point).min_element() > reach;
        let middles =
            solid.corners().flat_map(|[a, b, c]| [(a + b + c) / 3.0, a.midpoint(b), b.midpoint(c), c.midpoint(a)]);
        let points = Vec::from_iter(middles.map(|it| it.as_vec3()).filter(is_inner).map(<[f32; 3]>::from));
        let (values, normals) = (field.distances(&points).unwrap(), field.normals(&points).unwrap());
        let onward =
            (0..points.len()).map(|at| Vec3::from(points[at]) - Vec3::from(normals[at]) * reach.copysign(values[at]));
        let beyond = field.distances(&Vec::from_iter(onward.map(Into::into))).unwrap();
        for at in (0..points.len()).filter(|&at| values[at] * beyond[at] > 0.0 && values[at].abs() > reach / 8.0) {
            let ball =
                ways.iter().flat_map(|way| [0.3, 0.6, 1.0].map(|share| Vec3::from(points[at]) + way * reach * share));
            let around = field.distances(&Vec::from_iter(ball.map(Into::into))).unwrap();
            assert!(
                around.iter().any(|it| it * values[at] <= 0.0),
                "level {level} is further off than it says at {:?}",
                points[at]
            );
        }
        if level == 0 && report.unresolved == 0 {
            let faces =
                solid.corners().map(|[a, b, c]| (((a + b + c) / 3.0).as_vec3(), (b - a).cross(c - a).normalize()));
            let (centres, faces): (Vec<[f32; 3]>, Vec<_>) = faces
                .filter(|(centre, _)| is_inner(centre))
                .map(|(centre, face)| (centre.to_array(), face.as_vec3()))
                .unzip();
            for ((centre, face), normal) in centres.iter().zip(faces).zip(field.normals(&centres).unwrap()) {
                assert!(face.dot(normal.into()) > -0.5, "a triangle faces inward at {centre:?}");
            }
        }
    }
}

pub fn random_shape(rng: &mut Rng) -> Shape {
    let size = random_point(rng, 0.7) + 1.2;
    let shape = match rng.u32(..6) {
        0 => Shape::sphere(size.x),
        1 => Shape::cuboid(size.into()),
        2 => Shape::box_frame([size.x + 1.0; 3], 0.3),
        3 => Shape::torus(size.x, 0.3 * size.y),
        4 => Shape::metaballs((0..20).map(|_| random_point(rng, 1.5).extend(0.5 * rng.f32()).into())),
        _ => Shape::terrain(0.0, [Noise::new(2.0 * size.x, 0.4 * size.y).octaves(2).seed(rng.u32(..99)).ridged()]),
    };
    // Unmoved shapes have faces on the lattice and on seams.
    let moved = f32::from(rng.u32(..3) > 0);
    let shape = shape.position(random_point(rng, moved).into()).rotation(random_point(rng, 180.0 * moved).into());
    shape.op([Op::Add, Op::Add, Op::Subtract][rng.usize(..3)]).blend(0.4 * rng.f32() * f32::from(rng.bool()))
}

#[test]
fn dunes_on_every_backend() {
    for baker in bakers() {
        let baked = baker.bake(&dunes()).unwrap();
        let indices: Vec<[i32; 3]> = baked.tiles().iter().map(|tile| tile.index).collect();
        assert_eq!(indices, [[-1, 0, -1], [-1, 0, 0], [0, 0, -1], [0, 0, 0]]);
        assert_every_mix_is_sound(&baked, Some([[-8.0, -5.0, -8.0], [8.0, 5.0, 8.0]]));
    }
}

/// `SCENES=2000` tries more.
#[test]
fn random_scenes() {
    let (scenes, mut warned) = (std::env::var("SCENES").map_or(40, |count| count.parse().unwrap()), 0);
    for seed in 0..scenes {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let (edges, walls) = if rng.bool() { (Edges::Open, Some(BOUNDS)) } else { (Edges::Capped, None) };
        let voxel = [0.125, 0.12, 0.125, 0.1][seed as usize % 4];
        let scene = Scene::new().voxel(voxel).tolerance(0.01 + 0.04 * rng.f32()).lods(3).edges(edges);
        let scene = scene.bounds(BOUNDS[0], BOUNDS[1]).tile_boxes((random_point(rng, 1.0) + 1.5).into());
        let scene = (0..3).fold(scene.shape(Shape::plane()), |scene, _| scene.shape(random_shape(rng)));
        // No cut can take this away, nor any shape bury both it and the hollow.
        let [ball, hollow] = [1.5, -1.5].map(|x| Shape::sphere(0.3).position([x, x, 0.1]));
        let scene = scene.shape(ball).shape(hollow.op(Op::Subtract));
        let baked = bake(&scene);
        assert_every_mix_is_sound(&baked, walls);
        assert_is_true_to_the_field(&baked, &scene);
        assert!(baked.report().levels.iter().all(|level| level.error <= level.tolerance || level.unresolved > 0));
        warned += u64::from(baked.report().levels[0].unresolved > 0);
        assert_every_mix_is_sound(&bake_for(&scene.lods(2), Export::new().engine(Engine::Web)), walls);
    }
    println!("{warned} of {scenes} have an unresolved place");
    assert!(warned * 4 < scenes, "{warned} of {scenes}");
}

#[test]
fn a_coarse_triangle_beside_a_wedge_is_no_further_off_than_its_level_says() {
    let cut = |shape: Shape| shape.op(Op::Subtract);
    let shapes = [
        Shape::plane(),
        Shape::cuboid([3.382, 2.77, 2.638]).position([-1.446, 0.571, -2.874]).rotation([-27.163, 72.393, 0.0]),
        cut(Shape::cylinder(0.464, 3.571).position([-2.829, -0.336, -0.044]).rotation([0.0, 11.43, -22.081])),
    ];
    let scene = Scene::new().voxel(0.125).tolerance(0.03).lods(3).tile(2.0).edges(Edges::Capped);
    let scene = shapes.into_iter().fold(scene.bounds([-6.0, -4.0, -6.0], [6.0, 5.0, 6.0]), Scene::shape);
    let (baked, field) = (bake(&scene), cpu().field(&scene).unwrap());
    for (level, report) in baked.report().levels.iter().enumerate() {
        let solid = Solid::level(&baked, level);
        let inner = solid.samples().map(|it| it.as_vec3()).filter(|it| it.abs().cmplt(Vec3::new(5.0, 3.0, 5.0)).all());
        let values = field.distances(&Vec::from_iter(inner.map(Into::into))).unwrap();
        let furthest = values.into_iter().map(f32::abs).fold(0.0, f32::max);
        assert!(furthest < 1.1 * report.error, "level {level} is {furthest} off, and says {}", report.error);
    }
}

#[test]
fn noise_that_the_lattice_cannot_resolve() {
    let noise =
        "fn sdf(p: vec3f) -> f32 { return sin(31.0 * p.x + 9.0 * p.y * p.z) * sin(37.0 * p.y) + sin(41.0 * p.z); }";
    let walls = [[-0.75; 3], [0.75; 3]];
    let scene = Scene::new().voxel(0.125).lods(2).tile_boxes([0.5; 3]).bounds(walls[0], walls[1]);
    let baked = bake(&scene.shape(Shape::wgsl(noise, None)));
    assert_every_mix_is_sound(&baked, Some(walls));
    assert!(baked.report().levels[0].unresolved > 0);
}

#[track_caller]
fn assert_is_resolved(scene: &Scene) {
    let baked = bake(scene);
    assert!(baked.report().warnings.is_empty(), "{:?}", baked.report().warnings);
    assert!(baked.report().levels.iter().all(|level| level.error <= level.tolerance));
}

#[test]
fn creases_cross_seams_at_any_angle() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let cuboid = Shape::cuboid((random_point(rng, 0.8) + 1.5).into()).rotation(random_point(rng, 180.0).into());
        assert_is_resolved(&Scene::new().voxel(0.05).lods(4).tile_boxes([1.2; 3]).shape(cuboid));
    }
}

#[test]
fn ground_can_lie_in_a_seam() {
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let heaps = Shape::metaballs((0..12).map(|_| random_point(rng, 2.0).with_y(0.0).extend(0.4).into()));
        let scene = Scene::new().voxel(0.05).lods(3).tile_boxes([1.2; 3]).bounds([-2.0; 3], [2.0; 3]);
        assert_is_resolved(&scene.shape(Shape::plane()).shape(heaps));
    }
}
