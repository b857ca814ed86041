//! The quantized and compressed file, once it is decoded.

use dunebake::{Baked, Edges, Engine, Export, Mesh, Noise, Op, Scene, Shape};
use fastrand::Rng;
use glam::Vec3;

use crate::support::{Folder, Solid, assert_mentions, bake, bake_for, cpu, desert, random_point, written};

fn web() -> Export {
    Export::new().engine(Engine::Web)
}

/// By level, and then by tile.
fn decoded(baked: &Baked) -> Vec<Vec<Mesh>> {
    let file = written(baked);
    let level = |lod| file.named("nodes", &format!("lod{lod}")).into_iter().map(|node| file.mesh(node)).collect();
    (0..baked.report().levels.len()).map(level).collect()
}

#[test]
fn the_desert_is_four_times_smaller_and_as_watertight() {
    let (baked, folder) = (bake_for(&desert(), web()), Folder::new());
    baked.write(folder.path("web.glb")).unwrap();
    bake(&desert()).write(folder.path("plain.glb")).unwrap();
    assert!(4 * folder.read("web.glb").len() <= folder.read("plain.glb").len());
    let walls = cpu().field(&desert()).unwrap().bounds();
    for (meshes, report) in decoded(&baked).iter().zip(&baked.report().levels) {
        // Ground with one arch.
        assert_eq!(Solid::weld(meshes.iter()).check(Some(walls)), -1);
        assert!(report.error <= report.tolerance, "{report:?}");
    }
}

#[test]
fn random_scenes_stay_closed_in_any_mix_of_levels() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let centre = random_point(rng, 40.0);
        let ground = Shape::terrain(0.0, [Noise::new(3.0, 0.6).ridged().seed(seed as u32)]).position(centre.into());
        let mut scene = Scene::new().voxel(0.1).lods(2).edges(Edges::Capped).shape(ground);
        scene = scene.bounds((centre - 2.0).into(), (centre + 2.0).into()).tile_boxes([0.9 + rng.f32(); 3]);
        for op in [Op::Add, Op::Subtract, Op::Add] {
            let shape = if rng.bool() { Shape::cuboid([1.3, 0.9, 1.1]) } else { Shape::sphere(0.7) };
            let place = (centre + random_point(rng, 1.0)).into();
            scene = scene.shape(shape.op(op).rotation(random_point(rng, 90.0).into()).position(place));
        }
        let baked = bake_for(&scene, web());
        let levels = decoded(&baked);
        let euler = Solid::weld(levels[0].iter()).check(None);
        for share_coarse in [0.5, 1.0] {
            let mix = (0..baked.tiles().len()).map(|tile| &levels[usize::from(rng.f32() < share_coarse)][tile]);
            assert_eq!(Solid::weld(mix).check(None), euler, "seed {seed}");
        }
    }
}

#[test]
fn the_stated_error_covers_the_snapped_mesh() {
    let baked = bake_for(&Scene::new().voxel(0.1).tolerance(0.01).tile(1.0).shape(Shape::sphere(1.3)), web());
    let solid = Solid::weld(decoded(&baked)[0].iter());
    let error = solid.samples().map(|point| (point.length() - 1.3).abs()).fold(0.0, f64::max) as f32;
    assert!(error <= baked.report().levels[0].error && baked.report().levels[0].error <= 0.01, "{error}");

    let file = written(&baked);
    let node = &file.json["nodes"][0];
    let normals = file.array(&file.primitive(node)["attributes"]["NORMAL"]).into_iter().map(Vec3::from);
    let mut pairs = file.mesh(node).positions.into_iter().map(Vec3::from).zip(normals);
    assert!(pairs.all(|(position, normal)| position.angle_between(normal) < 0.03));
}

#[test]
fn a_tile_too_long_for_sixteen_bits_keeps_the_same_grid() {
    let ball = |x| Shape::sphere(1.0).position([x, 0.0, 0.0]);
    let baked = bake_for(&Scene::new().voxel(0.1).shape(ball(0.0)).shape(ball(150.0)), web());
    let file = written(&baked);
    let positions = &file.primitive(&file.json["nodes"][0])["attributes"]["POSITION"];
    assert_eq!(file.item("accessors", positions)["componentType"], 5126);
    assert_eq!(decoded(&baked)[0][0].positions, baked.tiles()[0].levels[0].positions);
}

#[test]
fn a_tolerance_near_a_floats_step_is_refused() {
    let far = Scene::new().voxel(0.1).tolerance(0.01).shape(Shape::sphere(1.0).position([20_000.0, 0.0, 0.0]));
    assert_mentions(cpu().job(&far).export(web()).run().unwrap_err(), &["too fine to quantize", "at least 3.16e-2"]);
}
