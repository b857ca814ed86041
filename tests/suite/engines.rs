//! What each engine's profile writes: levels, colliders and appearance.

use dunebake::{Engine, Export, Material, Scene, Shape};
use glam::Vec3;
use serde_json::json;

use crate::support::{
    ENGINES, File, Folder, Solid, assert_mentions, bake, bake_for, cpu, dunes, rock_in_dunes, sixteen_materials,
    written,
};

const WALLS: [[f32; 3]; 2] = [[-8.0, -5.0, -8.0], [8.0, 5.0, 8.0]];

#[test]
fn the_default_scene_draws_level_0_alone() {
    for engine in ENGINES.into_iter().filter(|&engine| engine != Engine::Unreal) {
        let file = written(&bake_for(&dunes(), Export::new().engine(engine).collider(0.2)));
        let nodes = file.item("scenes", &file.json["scene"])["nodes"].as_array().unwrap();
        let nodes = nodes.iter().map(|node| file.item("nodes", node));
        let drawn =
            nodes.filter(|node| file.item("materials", &file.primitive(node)["material"])["alphaMode"] != "MASK");
        let names: Vec<&str> = drawn.map(|node| node["name"].as_str().unwrap()).collect();
        assert_eq!(names, ["tile_-1_0_-1_lod0", "tile_-1_0_0_lod0", "tile_0_0_-1_lod0", "tile_0_0_0_lod0"]);

        // Some versions of these show every node, whatever its scene.
        let shows_all = matches!(engine, Engine::Godot | Engine::Blender);
        assert_eq!(file.named("nodes", "lod2").len(), if shows_all { 0 } else { 4 }, "{engine:?}");
        assert_eq!(file.named("meshes", "lod2").len(), if engine == Engine::Blender { 0 } else { 4 });
        assert_eq!(file.json["extensionsUsed"] == json!(["MSFT_lod"]), engine == Engine::Unity);
        assert_eq!(file.json["extensionsRequired"].is_array(), engine == Engine::Web);
    }
}

#[test]
fn unreal_gets_no_node_and_screen_sizes_for_its_field_of_view() {
    let file = written(&bake_for(&dunes(), Export::new().engine(Engine::Unreal).field_of_view(90.0)));
    assert!(file.json["nodes"].is_null() && file.json["scenes"].is_null());
    assert_eq!(["lod0", "lod2", "collider"].map(|ending| file.named("meshes", ending).len()), [4; 3]);
    let [finest, coarsest] = ["lod0", "lod2"].map(|ending| &file.named("meshes", ending)[0]["extras"]);
    let [low, high] = serde_json::from_value::<[[f32; 3]; 2]>(finest["bounds"].clone()).unwrap().map(Vec3::from);
    let size = finest["screen_sizes"][2].as_f64().unwrap() * 2.0 * coarsest["near"].as_f64().unwrap();
    assert!((size as f32 - low.distance(high)).abs() < 1e-3);
}

#[test]
fn a_level_starts_where_its_error_is_within_the_pixel_budget() {
    let export = Export::new().engine(Engine::Unity).field_of_view(90.0).screen_height(500).pixel_error(0.5);
    let baked = bake_for(&dunes(), export);
    let file = written(&baked);
    for (index, tile) in baked.tiles().iter().enumerate() {
        let extras = [0, 1, 2].map(|lod| &file.named("nodes", &format!("lod{lod}"))[index]["extras"]);
        let [low, high] = serde_json::from_value::<[[f32; 3]; 2]>(extras[0]["bounds"].clone()).unwrap().map(Vec3::from);
        assert!(extras[0]["near"] == 0.0 && extras[2]["far"].is_null() && extras[0]["MSFT_screencoverage"][2] == 0.0);
        for lod in 1..3 {
            assert_eq!(extras[lod - 1]["far"], extras[lod]["near"]);
            let near = extras[lod]["near"].as_f64().unwrap() as f32;
            // At 90°, the picture is twice as high as it is far.
            let pixels = 500.0 * tile.levels[lod].error / (2.0 * (near - low.distance(high) / 2.0));
            assert!((pixels - 0.5).abs() < 1e-3, "{pixels}");
            let coverage = extras[0]["MSFT_screencoverage"][lod - 1].as_f64().unwrap() as f32;
            assert!((coverage * 2.0 * near / (high - low).max_element() - 1.0).abs() < 1e-3);
        }
    }
}

#[test]
fn levels_with_the_same_error_still_switch_in_order() {
    let flat = Scene::new().voxel(0.5).lods(4).bounds(WALLS[0], WALLS[1]).shape(Shape::plane());
    let file = written(&bake_for(&flat, Export::new().engine(Engine::Unity).field_of_view(20.0)));
    let coverages: Vec<f32> =
        serde_json::from_value(file.json["nodes"][0]["extras"]["MSFT_screencoverage"].clone()).unwrap();
    assert!(coverages.len() == 4 && coverages[0] < 1.0 && coverages.is_sorted_by(|a, b| a > b), "{coverages:?}");
}

#[test]
fn colliders_keep_their_own_tolerance_across_tiles_and_change_no_level() {
    let (plain, field) = (bake(&dunes()), cpu().field(&dunes()).unwrap());
    for tolerance in [0.02, 0.3] {
        let baked = bake_for(&dunes(), Export::new().engine(Engine::Godot).collider(tolerance));
        assert!(baked.tiles().iter().zip(plain.tiles()).all(|(a, b)| a.levels == b.levels));
        let (file, report) = (written(&baked), baked.report().collider.clone().unwrap());
        let meshes: Vec<_> = file.named("nodes", "_collider-colonly").into_iter().map(|node| file.mesh(node)).collect();
        let solid = Solid::weld(meshes.iter());
        assert_eq!((solid.check(Some(WALLS)), solid.triangles.len()), (1, report.triangles));
        assert_eq!(report.triangles < plain.report().levels[0].triangles, tolerance > 0.1);

        let places: Vec<[f32; 2]> = (0..400).map(|at| [at % 20, at / 20].map(|step| step as f32 * 0.8 - 7.6)).collect();
        for ([x, z], y) in places.iter().copied().zip(field.ground_heights(&places).unwrap()) {
            assert!(solid.distance_to(Vec3::new(x, y.unwrap(), z).as_dvec3()) < 1.1 * f64::from(tolerance));
        }
    }
}

#[test]
fn engines_with_physics_collide_with_level_0_unless_told_not_to() {
    let file = written(&bake_for(&dunes(), Export::new().engine(Engine::Unity)));
    let meshes = |ending| file.named("nodes", ending).into_iter().map(|node| file.mesh(node)).collect::<Vec<_>>();
    assert!(meshes("collider").len() == 4 && meshes("collider") == meshes("lod0"));
    for export in [Export::new().engine(Engine::Unity).no_collider(), Export::new().engine(Engine::Bevy)] {
        assert!(written(&bake_for(&dunes(), export)).named("meshes", "collider").is_empty());
    }
}

#[test]
fn vertices_carry_colour_occlusion_and_weights() {
    for (engine, weights, slack) in [(Engine::Plain, "TEXCOORD_1", 1e-6), (Engine::Web, "_WEIGHTS_0", 0.002)] {
        // Its pattern has an occlusion of its own, which the web's shader adds for each pixel.
        let scene = rock_in_dunes().material("rock", Material::plain());
        let baked = bake_for(&scene, Export::new().engine(engine));
        let (file, mesh) = (written(&baked), &baked.tiles()[3].levels[0]);
        assert_eq!(file.json["scenes"][0]["extras"]["materials"], json!(["sand", "rock"]));
        assert!(mesh.occlusion.iter().any(|&open| open < 0.9) && mesh.weights.contains(&1.0));
        let attributes = &file.primitive(file.named("nodes", "tile_0_0_0_lod0")[0])["attributes"];
        let arrays = file.array(&attributes["COLOR_0"]).into_iter().zip(file.array(&attributes[weights]));
        assert_eq!(arrays.len(), mesh.positions.len());
        for (at, ([red, green, blue, alpha], [sand, rock])) in arrays.enumerate() {
            let (open, shares) = (mesh.occlusion[at], &mesh.weights[2 * at..]);
            assert!(Vec3::new(red, green, blue).abs_diff_eq(Vec3::from(mesh.colours[at]) * open, slack));
            assert!(Vec3::new(alpha, sand, rock).abs_diff_eq(Vec3::new(open, shares[0], shares[1]), slack));
        }
    }
}

#[test]
fn slots_give_each_triangle_its_materials_before_any_cover() {
    let (bare, covered) = (sixteen_materials(None), sixteen_materials(Some("m0")));
    for (engine, sets) in [(Engine::Godot, [2, 3]), (Engine::Unity, [2, 3]), (Engine::Bevy, [0, 1])] {
        for scene in [&bare, &covered] {
            let baked = bake_for(scene, Export::new().engine(engine));
            let (file, mesh) = (written(&baked), &baked.tiles()[0].levels[0]);
            let attributes = &file.primitive(file.named("nodes", "lod0")[0])["attributes"];
            assert!(attributes[format!("TEXCOORD_{}", sets[1] + 1)].is_null());
            let [first, second] = sets.map(|set| file.array::<2>(&attributes[format!("TEXCOORD_{set}")]));
            let slots = |at: u32| [first[at as usize], second[at as usize]].concat();
            let held = |at| Vec::from_iter(slots(at).iter().map(|slot| (slot / 4.0) as usize));
            assert!(mesh.indices.chunks(3).all(|it| held(it[0]) == held(it[1]) && held(it[0]) == held(it[2])));

            let mut seen = [false; 16];
            for (at, &[x, y, z]) in (0..).zip(&mesh.positions) {
                let of =
                    |material| slots(at).iter().zip(held(at)).filter(|it| it.1 == material).map(|it| it.0 % 4.0).sum();
                let weights: [f32; 16] = std::array::from_fn(of);
                // No cover settles on a ball's underside, which has the ball above it. Up to y = -0.63 that roof is too thin.
                let is_roofed = std::ptr::eq(scene, &covered) && x > 1.0 && y < -0.7;
                let miss = weights.iter().sum::<f32>() - if is_roofed { 0.5 } else { 1.0 };
                assert!(y > -0.7 && y < 0.6 || x.abs() < 1.0 || miss.abs() < 0.01, "{miss} at {x}, {y}, {z}");
                let is_same = weights.iter().zip(&mesh.weights[16 * at as usize..]).all(|(a, b)| (a - b).abs() < 0.01);
                assert!(is_same || std::ptr::eq(scene, &covered));
                let ball = (x / 1.5).round() as usize;
                if Vec3::new(x, y, z).distance(Vec3::new(1.5 * ball as f32, 1.0, 0.0)) < 0.4 {
                    assert_eq!(weights[ball], 1.0);
                    seen[ball] = true;
                }
            }
            assert_eq!(seen, [true; 16]);
            assert_eq!(Solid::level(&baked, 0).check(None), 2);
        }
    }
}

#[test]
fn a_gltf_and_its_bin_hold_what_the_glb_does() {
    let (baked, folder) = (bake(&dunes()), Folder::new());
    baked.write(folder.path("100% dünes #1.GLTF")).unwrap();
    let (mut text, binary) = (File::read(&folder.path("100% dünes #1.GLTF")), written(&baked));
    let uri = text.json["buffers"][0].as_object_mut().unwrap().remove("uri");
    assert_eq!(uri.unwrap(), "100%25%20d%C3%BCnes%20%231.bin");
    assert!(text.json == binary.json && text.buffer == binary.buffer);

    std::fs::create_dir(folder.path("taken.gltf")).unwrap();
    assert_mentions(baked.write(folder.path("taken.gltf")).unwrap_err(), &["not a regular file"]);
    assert_mentions(baked.write(folder.path("dunes.obj")).unwrap_err(), &[".glb or .gltf"]);
    assert_eq!(folder.names(), ["100% dünes #1.GLTF", "100% dünes #1.bin", "taken.gltf"]);
}

#[test]
fn settings_out_of_range_are_refused() {
    let many_tiles = dunes().tile(1.0);
    for (export, part) in [
        (Export::new().collider(f32::NAN), "collider's tolerance"),
        (Export::new().collider(0.0), "collider's tolerance"),
        (Export::new().collider(1e-6), "for the collider"),
        (Export::new().textures(1000), "power of two"),
        (Export::new().textures(8192), "power of two"),
        (Export::new().textures(4096), "smaller texture size"),
        (Export::new().texel_density(f32::NAN), "texel density"),
        (Export::new().texel_density(1e5), "lower the texel density"),
        (Export::new().name("a\"b"), "a name takes"),
        (Export::new().name(""), "a name takes"),
        (Export::new().convex_collider(), "remove `tile`"),
        (Export::new().field_of_view(180.0), "field of view"),
        (Export::new().screen_height(0), "screen height"),
        (Export::new().pixel_error(-1.0), "pixel error"),
    ] {
        assert_mentions(cpu().job(&many_tiles).export(export).run().unwrap_err(), &[part]);
    }
}
