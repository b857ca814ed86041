//! What a game needs beside the look: materials underfoot, props, and settings that stand in the scene.

use dunebake::{Engine, Export, Material, Noise, Scene, Shape};
use glam::{Vec2, Vec3};
use serde_json::json;

use crate::support::{Solid, assert_mentions, assert_refused, bake, bake_for, cpu, dunes, random_point, written};

#[test]
fn each_triangle_of_a_collider_has_the_material_that_lies_there() {
    let walls = [[-8.0, -1.0, -8.0], [8.0, 2.0, 8.0]];
    let road = Shape::cuboid([2.0, 1.0, 20.0]).position([0.0, -0.49, 0.0]).material("Ice");
    let scene = Scene::new().voxel(0.125).bounds(walls[0], walls[1]).material("ice", Material::plain().friction(0.05));
    let scene = scene.shape(Shape::plane()).shape(road);
    for export in [Export::new().engine(Engine::Unity), Export::new().engine(Engine::Web).collider(0.3)] {
        let file = written(&bake_for(&scene, export));
        let node = file.named("nodes", "collider")[0];
        let materials = &node["extras"]["materials"];
        assert_eq!((&materials[0], &materials[1]["name"]), (&json!({ "name": "sand" }), &json!("ice")));
        assert!((materials[1]["friction"].as_f64().unwrap() - 0.05).abs() < 1e-6);
        let parts = file.parts(node);
        let across = |part| Vec::from_iter(Solid::weld([part].into_iter()).samples().map(|point| point.x.abs()));
        assert!(across(&parts[0]).iter().all(|&x| x > 0.5) && across(&parts[1]).iter().all(|&x| x < 1.5));
        assert_eq!(Solid::weld(parts.iter()).check(Some(walls)), 1);
    }
}

#[test]
fn a_convex_collider_is_small_closed_and_holds_its_prop() {
    let mut rng = fastrand::Rng::with_seed(15);
    for round in 0..8 {
        let shape = match round % 4 {
            0 => Shape::cuboid([2.0, 1.0, 3.0]),
            1 => Shape::torus(1.0, 0.3),
            2 => Shape::sphere(1.0).displace([Noise::new(1.0, 0.2).seed(round)]),
            _ => Shape::metaballs((0..5).map(|_| random_point(&mut rng, 1.0).extend(0.5).into())),
        };
        let turned = shape.rotation(if round < 4 { [0.0; 3] } else { random_point(&mut rng, 180.0).into() });
        let baked = bake_for(&Scene::new().voxel(0.06).shape(turned.material("rock")), Export::new().convex_collider());
        let (hull, prop) = (baked.tiles()[0].collider.as_ref().unwrap(), &baked.tiles()[0].levels[0]);
        let solid = Solid::weld([hull].into_iter());
        assert!(solid.check(None) == 2 && solid.least_height() > 0.015 / 100.0 && hull.positions.len() <= 64);
        assert!(round % 4 != 0 || (hull.positions.len() == 8 && (solid.volume() - 6.0).abs() < 0.05));
        let height = |&point: &[f32; 3]| {
            let over =
                |[a, b, c]: [glam::DVec3; 3]| (b - a).cross(c - a).normalize().dot(Vec3::from(point).as_dvec3() - a);
            solid.corners().map(over).fold(0.0, f64::max) as f32
        };
        assert!(hull.positions.iter().all(|point| height(point) < 1e-5));
        assert!(hull.error < 0.1 && prop.positions.iter().all(|point| height(point) <= hull.error), "{}", hull.error);
    }
    let flat = Scene::new().voxel(0.5).bounds([-2.0; 3], [2.0; 3]).shape(Shape::plane());
    assert_mentions(cpu().job(&flat).export(Export::new().convex_collider()).run().unwrap_err(), &["flat"]);
}

#[test]
fn a_name_reaches_every_node_in_each_importers_form() {
    let prop = Scene::new().voxel(0.25).lods(2).shape(Shape::sphere(1.0));
    for (engine, collider) in [
        (Engine::Godot, "stone_collider-convcolonly"),
        (Engine::Unity, "stone_collider_convex"),
        (Engine::Unreal, "UCX_stone_lod0"),
        (Engine::Bevy, "stone_collider"),
    ] {
        let file = written(&bake_for(&prop, Export::new().engine(engine).name("stone").convex_collider()));
        let names = Vec::from_iter(file.named("meshes", "").iter().map(|mesh| mesh["name"].as_str().unwrap()));
        assert_eq!(names, ["stone_lod0", "stone_lod1", collider]);
    }
    assert_eq!(written(&bake_for(&dunes(), Export::new().name("erg"))).json["nodes"][0]["name"], "erg_-1_0_-1_lod0");
}

#[test]
fn textures_have_the_density_that_was_asked_for() {
    for (radius, density) in [(1.0, 20.0), (3.0, 20.0), (1.0, 50.0)] {
        let scene = Scene::new().voxel(radius / 8.0).lods(2).shape(Shape::sphere(radius));
        let file = written(&bake_for(&scene, Export::new().texel_density(density)));
        for (level, node) in file.named("nodes", "").into_iter().enumerate() {
            let png = file.view(file.item("bufferViews", &file.json["images"][3 * level]["bufferView"]));
            let side = image::load_from_memory(&png).unwrap().width() as f32;
            let (mesh, uvs) = (file.mesh(node), file.array::<2>(&file.primitive(node)["attributes"]["TEXCOORD_0"]));
            let areas = mesh.indices.as_chunks().0.iter().map(|corners: &[u32; 3]| {
                let [a, b, c] = corners.map(|at| Vec3::from(mesh.positions[at as usize]));
                let [u, v, w] = corners.map(|at| Vec2::from(uvs[at as usize]) * side);
                Vec2::new((v - u).perp_dot(w - u).abs(), (b - a).cross(c - a).length())
            });
            let [texels, metres] = areas.sum::<Vec2>().into();
            let found = (texels / metres).sqrt() * (1 + level) as f32;
            assert!((found / density - 1.0).abs() < 0.1, "{found} for {density}");
        }
    }
}

const BALL: &str = "[[shape]]\ntype = 'sphere'\nradius = 1\n";

#[test]
fn a_scene_sets_its_export_and_a_job_overrides_it_key_by_key() {
    let table = "[Export]\nengine = 'Unity'\nname = 'ball'\ncollider = 'convex'\ntexture_size = 64\nfov = 30\n";
    let plain = format!("[bake]\nvoxel = 0.25\nlods = 2\n{BALL}");
    let [plain, set] = [plain.clone(), plain + table].map(|text| Scene::from_toml(&text).unwrap());
    let same = Export::new().engine(Engine::Unity).name("ball").convex_collider().textures(64).field_of_view(30.0);
    let bytes = |baked| (written(&baked).json, written(&baked).buffer);
    assert!(bytes(bake(&set)) == bytes(bake_for(&plain, same.clone())));
    assert!(bytes(bake(&set)) == bytes(bake(&plain.clone().export(same.clone()))));
    let other = |export: Export| export.engine(Engine::Plain).no_textures().no_collider();
    assert!(bytes(bake_for(&set, other(Export::new()))) == bytes(bake_for(&plain, other(same))));
}

#[test]
fn bad_export_settings_are_refused_with_their_line() {
    for (text, cause) in [
        ("engine = 'gdot'", "the nearest is \"godot\""),
        ("collider = 'hull'", "\"convex\", true or false"),
        ("collider = -1", "tolerance"),
        ("texture_size = 1000", "power of two"),
        ("texel_density = 8\ntexture_size = 64", "not both"),
        ("name = 'my rock'", "a name takes"),
        ("colider = 1", "`collider`"),
    ] {
        assert_refused(&format!("{BALL}[export]\n{text}"), &["line 5", cause]);
    }
}
