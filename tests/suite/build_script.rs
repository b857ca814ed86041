//! `dunebake::build`, called directly and by Cargo.

use std::fs;
use std::path::Path;
use std::process::Command;

use dunebake::build::Bake;
use dunebake::{Engine, Export, Scene};

use crate::support::{Folder, assert_mentions, bake};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const HEAPS: &str = "[bake]\nvoxel = 0.25\n[[shape]]\ntype = 'metaballs'\nfile = 'heaps.csv'\n";

/// A bake writes its stamp anew.
fn has_baked_since_last_asked(stamp: &Path) -> bool {
    let file = fs::File::options().write(true).open(stamp).unwrap();
    let is_new = file.metadata().unwrap().modified().unwrap() != std::time::UNIX_EPOCH;
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    is_new
}

#[test]
fn only_a_changed_input_or_a_damaged_output_is_baked_again() {
    let folder = Folder::new();
    let scene = folder.write("heaps.toml", HEAPS);
    let bakes_after = |name: &str, contents: &str| {
        folder.write(name, contents);
        assert_eq!(Bake::new(&scene).folder(folder.path("out")).run().unwrap(), folder.path("out/heaps.glb"));
        has_baked_since_last_asked(&folder.path("out/.heaps.glb.stamp"))
    };
    assert!(bakes_after("heaps.csv", "0,0,0,1"));
    assert!(!bakes_after("heaps.csv", "0,0,0,1"));
    assert!(bakes_after("heaps.csv", "0,0,0,2"));
    assert!(bakes_after("out/heaps.glb", "damaged"));
    assert!(bakes_after("out/.heaps.glb.stamp", "damaged"));

    Bake::new(&scene).folder(folder.path("out")).export(Export::new().engine(Engine::Unreal)).run().unwrap();
    assert!(has_baked_since_last_asked(&folder.path("out/.heaps.glb.stamp")));
    assert!(folder.path("out/dunebake_assemble.py").is_file());
}

#[test]
fn a_folder_of_tiles_is_that_of_a_job() {
    let folder = Folder::new();
    folder.write("heaps.csv", "0,0,0,1");
    let scene = folder.write("heaps.toml", HEAPS.replace("[bake]", "[bake]\ntile = 2"));
    assert_eq!(Bake::new(&scene).folder(folder.root()).tiles().run().unwrap(), folder.path("heaps"));
    let report = crate::support::cpu().job(&Scene::load(scene).unwrap()).write_tiles(folder.path("heaps")).unwrap();
    assert_eq!((report.tiles, report.reused), (4, 4));
}

#[test]
fn two_scenes_cannot_share_an_output() {
    let folder = Folder::new();
    let ball = "[bake]\nvoxel = 0.25\n[[shape]]\ntype = 'sphere'\nradius = 1";
    let [first, second] =
        ["a/level.toml", "b/level.toml"].map(|name| Bake::new(folder.write(name, ball)).folder(folder.root()));
    first.run().unwrap();
    assert_mentions(second.run().unwrap_err(), &["level.glb", "another folder"]);
}

/// Builds a copy of the example, unoptimised: that compiles fastest, and must give the same bytes.
#[test]
fn the_example_crate_bakes_once_for_each_change() {
    let folder = Folder::new();
    let example = |name: &str| fs::read_to_string(format!("{ROOT}/examples/baked-level/{name}")).unwrap();
    for name in ["build.rs", "src/main.rs", "assets/level.toml", "assets/heaps.csv"] {
        folder.write(name, example(name));
    }
    let manifest = example("Cargo.toml").replace("\"../..\"", &format!("{ROOT:?}"));
    folder.write("Cargo.toml", manifest.replace("opt-level = 3", "opt-level = 0"));
    fs::copy(format!("{ROOT}/Cargo.lock"), folder.path("Cargo.lock")).unwrap();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("baked-level");
    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        let output =
            cargo.args(arguments).current_dir(folder.root()).env("CARGO_TARGET_DIR", &target).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };

    let tree = cargo(&["tree", "--prefix", "none"]);
    let is_heavy = |line: &str| ["wgpu", "winit", "clap"].iter().any(|name| line.starts_with(name));
    assert!(tree.contains("naga") && !tree.lines().any(is_heavy), "{tree}");

    let log = cargo(&["build", "--message-format", "json"]);
    let messages = log.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let out_dirs = messages.filter_map(|message| message["out_dir"].as_str().map(std::path::PathBuf::from));
    let out_dir = { out_dirs }.find(|dir| dir.join("level.glb").exists()).unwrap_or_else(|| panic!("{log}"));
    let has_baked = || has_baked_since_last_asked(&out_dir.join(".level.glb.stamp"));
    assert!(has_baked());
    bake(&Scene::load(folder.path("assets/level.toml")).unwrap()).write_glb(folder.path("here.glb")).unwrap();
    assert!(folder.read("here.glb") == fs::read(out_dir.join("level.glb")).unwrap());

    let unchanged = cargo(&["run"]);
    assert!(unchanged.contains("up to 5.0 m") && !unchanged.contains("Compiling") && !has_baked(), "{unchanged}");

    folder.write("assets/heaps.csv", example("assets/heaps.csv") + "0,8,0,1\n9,5,9,0.01\n");
    assert_mentions(cargo(&["run"]), &["up to 9.0 m", "warning: baked-level", "small spheres"]);
    assert!(has_baked());

    folder.write("assets/heaps.csv", "x,y,z,radius\n0,0,0,big\n");
    assert_mentions(cargo(&["run"]), &["Error: assets/heaps.csv:2: `radius` must be a number"]);
}
