//! The command, run as a user would.

use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{Folder, assert_mentions};

const DUNEBAKE: &str = env!("CARGO_BIN_EXE_dunebake");
const BALL: &str = "[bake]\nvoxel = 0.1\n[[shape]]\ntype = 'sphere'\nradius = 1\n";

pub fn command(folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new(DUNEBAKE);
    command.args(arguments.split(' ')).current_dir(folder.root());
    command
}

/// All that it printed, once it has ended with this code.
#[track_caller]
pub fn printed(output: Output, code: i32) -> String {
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

#[track_caller]
pub fn run(folder: &Folder, arguments: &str, code: i32) -> String {
    printed(command(folder, arguments).output().unwrap(), code)
}

fn folder_with_ball() -> Folder {
    let folder = Folder::new();
    folder.write("ball.toml", BALL);
    folder
}

#[test]
fn a_new_scene_checks_and_bakes_with_no_warning() {
    let folder = Folder::new();
    run(&folder, "new", 0);
    assert_mentions(run(&folder, "new", 1), &["scene.toml", "already exists"]);
    assert_mentions(run(&folder, "check scene.toml", 0), &["valid", "level 2", "triangles", "memory", "file"]);
    assert_eq!(folder.names(), ["scene.toml"]);
    let summary = run(&folder, "bake scene.toml", 0);
    assert_mentions(&summary, &["scene.glb", "4 tiles", "level 2", "triangles", "error"]);
    assert!(!summary.contains("warning"), "{summary}");
    assert_eq!(folder.names(), ["scene.glb", "scene.toml"]);
}

#[test]
fn flags_overrule_the_scene_and_show_in_the_report() {
    let folder = folder_with_ball();
    run(
        &folder,
        "bake ball.toml -o a.glb --backend cpu --threads 1 --report a.json --tolerance 0.5 --lods 2 --tile 9",
        0,
    );
    let report: Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
    assert_eq!((report["tiles"].as_u64(), report["levels"][1]["tolerance"].as_f64()), (Some(4), Some(2.0)));
    assert!(report["stages"]["extract"].is_number() && report["adapter"]["api"] == "cpu", "{report}");
    assert_mentions(run(&folder, "bake ball.toml --voxel -1", 1), &["`voxel`", "more than zero"]);
}

#[test]
fn several_levels_with_no_engine_get_a_note() {
    let folder = folder_with_ball();
    assert_mentions(run(&folder, "bake ball.toml --lods 2", 0), &["note", "MSFT_lod", "--engine"]);
    for flags in ["--lods 1", "--lods 2 --engine bevy"] {
        assert!(!run(&folder, &format!("bake ball.toml {flags}"), 0).contains("note"));
    }
}

#[test]
fn engine_flags_reach_the_file_and_its_companions() {
    let folder = folder_with_ball();
    let flags =
        "--engine Unreal --collider 0.2 --texture-size 64 --lods 2 --fov 90 --screen-height 4000 --pixel-error 1";
    assert_mentions(run(&folder, &format!("bake ball.toml -o ball.gltf {flags}"), 0), &["collider:", "0.2 m allowed"]);
    assert_eq!(folder.names(), ["ball.bin", "ball.gltf", "ball.toml", "dunebake_assemble.py"]);
    let json: Value = serde_json::from_slice(&folder.read("ball.gltf")).unwrap();
    let [near, error] = ["near", "error"].map(|key| json["meshes"][1]["extras"][key].as_f64().unwrap());
    assert!((near - 2000.0 * error - 1.7).abs() < 0.1 && json["images"].as_array().unwrap().len() == 6);

    folder.write("mine.bin", "mine");
    assert_mentions(run(&folder, "bake ball.toml -o mine.gltf", 1), &["mine.bin", "left it alone"]);
    assert_mentions(run(&folder, "bake ball.toml --collider -1", 1), &["collider's tolerance"]);
}

#[test]
fn a_shader_goes_to_standard_output_or_to_a_file() {
    let folder = folder_with_ball();
    run(&folder, "shader ball.toml --lang hlsl -o ball.hlsl", 0);
    let printed = run(&folder, "shader ball.toml --lang HLSL", 0);
    assert!(printed.contains("float dunebake_field(float3") && printed.as_bytes() == folder.read("ball.hlsl"));
    assert_mentions(run(&folder, "shader ball.toml --lang glsl -o ball.toml", 1), &["it is the input"]);
}

#[test]
fn with_no_adapter_auto_takes_the_cpu_and_gpu_says_what_to_install() {
    let folder = folder_with_ball();
    let without =
        |arguments, code| printed(command(&folder, arguments).env("WGPU_BACKEND", "").output().unwrap(), code);
    assert_mentions(without("bake ball.toml --backend gpu", 1), &["no GPU adapter", "install"]);
    assert_mentions(without("adapters", 0), &["no GPU adapter"]);
    assert_mentions(without("bake ball.toml", 0), &["on CPU"]);
}

#[test]
fn a_refusal_leaves_every_file_as_it_was() {
    let folder = folder_with_ball();
    folder.write("typo.toml", BALL.replace("radius", "raduis"));
    folder.write("out.glb", "before");
    assert_mentions(run(&folder, "bake typo.toml -o out.glb --report r.json", 1), &["typo.toml:5", "`radius`"]);
    assert_mentions(run(&folder, "bake ball.toml -o ball.toml", 1), &["must end in .glb"]);
    assert_mentions(run(&folder, "bake ball.toml -o lost/out.glb", 1), &["no folder lost"]);
    assert_mentions(run(&folder, "bake lost.toml", 1), &["cannot read lost.toml"]);
    assert_eq!(folder.names(), ["ball.toml", "out.glb", "typo.toml"]);
    assert_eq!((folder.read("out.glb"), folder.read("ball.toml")), (b"before".into(), BALL.into()));
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_previous_output_whole() {
    let folder = folder_with_ball();
    folder.write("ball.glb", "before");
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" bake ball.toml -o ball.glb --backend cpu";
    let output = Command::new("sh").args(["-c", script, DUNEBAKE]).current_dir(folder.root()).output().unwrap();
    assert_mentions(printed(output, 1), &["cannot write ball.glb"]);
    assert_eq!((folder.read("ball.glb"), folder.names().len()), (b"before".into(), 2));
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_leaves_the_previous_output_whole() {
    let folder = folder_with_ball();
    folder.write("ball.glb", "before");
    let mut bake = command(&folder, "bake ball.toml -o ball.glb --backend cpu --threads 1 --voxel 0.0005 --tile 0.1");
    let child = bake.stderr(std::process::Stdio::piped()).spawn().unwrap();
    // The handler is in place before the first thread starts.
    while std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() < 2 {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_mentions(printed(child.wait_with_output().unwrap(), 130), &["cancelled"]);
    assert_eq!((folder.read("ball.glb"), folder.names().len()), (b"before".into(), 2));
}
