//! The files beside a bake: what they hold, and when they are replaced.

use std::process::Command;

use dunebake::{Engine, Export, Map, Material, Scene, Shape, merge};
use sha2::{Digest, Sha256};

use crate::support::{ENGINES, Folder, assert_mentions, bake_for, cpu, dunes, sixteen_materials, skip};

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// As an earlier version would have written it.
fn older(comment: &str, body: &str) -> String {
    let seal = &hex::encode(Sha256::digest(body))[..16];
    format!("{comment} Written by dunebake, which updates it until you edit it. Seal: {seal}\n{body}")
}

fn with_a_map(folder: &Folder, name: &str) -> Material {
    Material::rock().map_file(Map::Albedo, folder.write(name, include_bytes!("files/orange.jpg"))).unwrap()
}

#[test]
fn a_companion_is_brought_up_to_date_unless_it_was_edited() {
    let (baked, folder) = (bake_for(&dunes(), Export::new().engine(Engine::Unreal)), Folder::new());
    let name = "dunebake_assemble.py";
    let after = |contents: &str| {
        folder.write(name, contents);
        let warnings = baked.write(folder.path("dunes.glb")).unwrap();
        (text(&folder, name), String::from_iter(warnings.iter().map(ToString::to_string)))
    };
    let (current, _) = after("");
    assert!(current.contains("import unreal"));
    let old = older("#", "print(1)\n");
    let released = include_str!("files/released-assemble.txt");
    for unedited in [&old, &old.replace('\n', "\r\n"), released] {
        assert_eq!(after(unedited), (current.clone(), String::new()));
    }
    let edited = format!("{current}# mine\n");
    assert_eq!(after(&edited), (edited, String::new()));
    for (kept, cause) in
        [(format!("{old}# mine"), "behind"), (format!("{released}#"), "behind"), ("mine".into(), "its own")]
    {
        let (found, warning) = after(&kept);
        assert_eq!(found, kept);
        assert_mentions(warning, &[name, cause]);
    }
}

#[test]
fn a_bakes_shader_and_atlas_follow_its_materials() {
    let folder = Folder::new();
    let files = |material: Material| {
        let baked = bake_for(&dunes().material("sand", material), Export::new().engine(Engine::Web));
        assert_eq!(baked.write(folder.path("a.b.glb")).unwrap(), []);
        (text(&folder, "a.b.look.glsl"), image::open(folder.path("a.b.look.png")).unwrap().into_rgb8())
    };
    let (plain, mapped) = (files(Material::sand()), files(with_a_map(&folder, "map.jpg")));
    assert!(plain.0 != mapped.0 && plain.1.dimensions() == (1, 1));
    assert!(mapped.1.get_pixel(1, 1).0.iter().zip([200, 100, 50]).all(|(found, wanted)| found.abs_diff(wanted) < 4));
    assert_eq!(folder.names(), ["a.b.glb", "a.b.html", "a.b.look.glsl", "a.b.look.png", "dunebake.js", "map.jpg"]);
}

#[test]
fn an_image_in_the_atlas_way_is_refused_before_anything_is_written() {
    let folder = Folder::new();
    let export = Export::new().engine(Engine::Bevy);
    let scene = dunes().material("sand", with_a_map(&folder, "input.look.png"));
    folder.write("foreign.look.png", "mine");
    folder.write("look.png", "mine");
    let baked = bake_for(&scene, export.clone());
    assert_mentions(baked.write(folder.path("input.glb")).unwrap_err(), &["it is the input"]);
    assert_mentions(baked.write(folder.path("foreign.glb")).unwrap_err(), &["foreign.look.png"]);
    assert_mentions(cpu().job(&scene).export(export).write_tiles(folder.root()).unwrap_err(), &["look.png"]);
    assert_eq!(folder.names(), ["foreign.look.png", "input.look.png", "look.png"]);
}

#[test]
fn no_name_gets_into_a_shader_a_script_or_a_page() {
    let name = "x\"'</script>*/\n}${evil}";
    let scene = Scene::new().voxel(0.5).material(name, Material::rock()).shape(Shape::sphere(1.0).material(name));
    for engine in ENGINES {
        let folder = Folder::new();
        bake_for(&scene, Export::new().engine(engine)).write(folder.path("{evil}&'.glb")).unwrap();
        for companion in folder.names().iter().filter(|it| !it.ends_with(".glb") && !it.ends_with(".png")) {
            assert!(!text(&folder, companion).contains("{evil}"), "{companion}");
        }
    }
}

#[test]
fn the_generated_glsl_and_hlsl_compile() {
    if Command::new("glslangValidator").arg("--version").output().is_err() {
        return skip("glslangValidator");
    }
    let folder = Folder::new();
    let scene = sixteen_materials(Some("m0")).material("m5", with_a_map(&folder, "map.jpg")).voxel(0.5);
    let compiles = |name: &str, code: String, flags: &[&str]| {
        let mut command = Command::new("glslangValidator");
        let output = command.args(flags).arg(folder.write(name, code)).current_dir(folder.root()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    };
    let main = "dunebake_Surface it = dunebake_surface(p.xyz, p.yzw, p.zwx, dunebake_weights(p), p.w);";
    let light = "(dunebake_glint(it, p.xyz) + dunebake_reflected(it, p.xyz)).xyzz";
    bake_for(&scene, Export::new().engine(Engine::Web)).write(folder.path("it.glb")).unwrap();
    let glsl = text(&folder, "it.look.glsl");
    let start = "#version 300 es\nprecision highp float; precision highp int; in vec4 p; out vec4 colour;";
    compiles("it.frag", format!("{start}\n{glsl}\nvoid main() {{ {main} colour = {light}; }}"), &[]);

    bake_for(&scene, Export::new().engine(Engine::Unity)).write(folder.path("it.glb")).unwrap();
    let shader = text(&folder, "it.look.shader");
    let (first, last) = (shader.find("struct dunebake_").unwrap(), shader.find("float3 dunebake_reflected(").unwrap());
    let hlsl = &shader[first..last + shader[last..].find("\n}").unwrap() + 2];
    // Unreal takes it only within a struct.
    assert!(!hlsl.contains("static ") && !hlsl.contains("typedef "));
    let start = "float3 dunebake_atlas(float2 uv) { return uv.xyx; }";
    let code = format!("{start}\n{hlsl}\nfloat4 main(float4 p: TEXCOORD0): SV_Target {{ {main} return {light}; }}");
    compiles("it.hlsl", code, &["-D", "-V", "-S", "frag", "-e", "main"]);
}

#[test]
fn a_godot_tile_set_has_a_scene_and_loses_the_settings_of_a_deleted_tile() {
    let folder = Folder::new();
    let ball = |x| Shape::sphere(1.0).position([x, 0.0, 4.0]);
    let one = Scene::new().voxel(0.25).tile(8.0).bounds([0.0, -2.0, 0.0], [16.0, 2.0, 8.0]).shape(ball(4.0));
    let job = |scene: &Scene, name: &str, shard: [u32; 2]| {
        let (baker, export) = (cpu(), Export::new().engine(Engine::Godot));
        baker.job(scene).export(export).shard(shard[0], shard[1]).write_tiles(folder.path(name)).unwrap()
    };
    let two = one.clone().shape(ball(12.0));
    folder.write("project.godot", "");
    assert_eq!(job(&two, "set", [1, 1]).warnings, []);
    assert_mentions(text(&folder, "set/tiles.tscn"), &["path=\"tile_0_0_0.glb\"", "path=\"tile_1_0_0.glb\""]);

    job(&two, "first", [1, 2]);
    job(&two, "second", [2, 2]);
    merge(["first", "second"].map(|name| folder.path(name)), folder.path("merged")).unwrap();
    for name in ["tiles.tscn", "look.gdshader", "look.png", "dunebake_import.gd"] {
        assert!(folder.read(&format!("merged/{name}")) == folder.read(&format!("set/{name}")), "{name}");
    }
    assert!(folder.path("set/tile_1_0_0.glb.import").exists());
    job(&one, "set", [1, 1]);
    assert!(!folder.path("set/tile_1_0_0.glb.import").exists() && !text(&folder, "set/tiles.tscn").contains("tile_1"));
}

#[test]
fn godot_gets_settings_that_keep_seams_shut_and_a_users_own_are_left_alone() {
    let (baked, folder) = (bake_for(&dunes(), Export::new().engine(Engine::Godot)), Folder::new());
    assert_mentions(&baked.write(folder.path("outside.glb")).unwrap()[0], &["no Godot project"]);

    folder.write("game/project.godot", "");
    folder.write("game/my levels/other.txt", "");
    let path = folder.path("game/my levels/dunes.glb");
    for _ in 0..2 {
        assert_eq!(baked.write(&path).unwrap(), []);
    }
    let settings = String::from_utf8(folder.read("game/my levels/dunes.glb.import")).unwrap();
    assert_mentions(settings, &["\"res://my levels/dunebake_import.gd\"", "generate_lods=false", "compression=true"]);
    assert!(folder.path("game/my levels/dunebake_import.gd").is_file());
    assert_mentions(text(&folder, "game/my levels/dunes.look.png.import"), &["mipmaps/generate=false"]);

    folder.write("game/my levels/dunes.glb.import", "meshes/generate_lods=true");
    assert_mentions(&baked.write(&path).unwrap()[0], &["dunes.glb.import", "left alone", "LOD generation"]);
    assert_eq!(folder.read("game/my levels/dunes.glb.import"), b"meshes/generate_lods=true");

    folder.write("old/project.godot", "config_version=4\r\n");
    baked.write(folder.path("old/dunes.glb")).unwrap();
    assert_mentions(String::from_utf8(folder.read("old/dunes.glb.import")).unwrap(), &["nodes/custom_script=\"res://"]);
    assert_mentions(text(&folder, "old/dunebake_import.gd"), &["func post_import"]);
}

#[test]
fn a_unity_project_gets_each_script_once() {
    let (baked, folder) = (bake_for(&dunes(), Export::new().engine(Engine::Unity)), Folder::new());
    folder.write("ProjectSettings/ProjectVersion.txt", "");
    let files = ["Assets/first/dunes.glb", "Assets/second/dunes.glb"].map(|name| {
        let path = folder.write(name, "");
        baked.write(&path).unwrap();
        std::fs::read_dir(path.parent().unwrap()).unwrap().count()
    });
    assert_eq!(files, [6, 3]);

    let script = folder.write("Assets/first/DunebakeColliders.cs", older("//", "class Old {}"));
    baked.write(folder.path("Assets/second/dunes.glb")).unwrap();
    assert_mentions(std::fs::read_to_string(script).unwrap(), &["MeshCollider"]);
}
