//! The window itself, on an X server of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use dunebake::Scene;

use crate::command::{command, run};
use crate::support::{Folder, bake, gpu, skip};

const SCENE: &str =
    "[bake]\nvoxel = 0.25\n[[shape]]\ntype = 'metaballs'\nspheres = [\n  [0, 0, 0, 1], # near\n  [3, 0, 0, 1],\n]\n";
/// The middle of the picture, between the panels.
const MIDDLE: &str = "315 218";

/// Ends with the test, however that goes.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    display: String,
    _server: Process,
}

impl Desktop {
    fn start() -> Option<Self> {
        Command::new("xdotool").arg("version").output().ok()?;
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1400x850x24"]);
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?);
        let number = BufReader::new(server.0.stdout.take()?).lines().next()?.ok()?;
        Some(Self { display: format!(":{number}"), _server: server })
    }

    /// False if `xdotool` found nothing to act on.
    fn act(&self, script: &str) -> bool {
        Command::new("xdotool").args(script.split(' ')).env("DISPLAY", &self.display).output().unwrap().status.success()
    }

    /// As a window's title says.
    fn has_edits(&self) -> bool {
        self.act(r"search --name ^\*")
    }

    /// Returns once the window has this title and the keyboard.
    fn open(&self, folder: &Folder, arguments: &str, title: &str) -> Process {
        let mut preview = command(folder, &format!("preview --backend cpu --view raymarch {arguments}"));
        preview.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "0.5");
        // Mesa's software adapter is slow at every pixel, and would spend longer optimising the shaders than running them.
        preview.env("GALLIVM_PERF", "nopt");
        let preview = Process(preview.env("XDG_STATE_HOME", folder.path("state")).spawn().unwrap());
        repeat_until(|| self.act(&format!("search --onlyvisible --name ^{title} windowfocus --sync")));
        preview
    }

    /// Chooses from the list that these keys open, with the pointer there.
    fn choose(&self, at: &str, keys: &str, name: &str) {
        self.act(&format!("mousemove {at} key {keys}"));
        self.enter(name);
    }

    fn enter(&self, text: &str) {
        self.act(&format!("type {text}"));
        self.act("key Return");
    }
}

/// A software adapter takes up to a minute to compile the shaders for each type of shape that is new.
#[track_caller]
fn repeat_until(mut has_worked: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_worked() {
        assert!(start.elapsed() < Duration::from_secs(1500), "it never came to pass");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn a_sphere_is_picked_moved_undone_saved_and_reloaded_in_a_real_window() {
    let Some(_) = gpu() else { return };
    let Some(desktop) = Desktop::start() else { return skip("Xvfb and xdotool") };
    let folder = Folder::new();
    let path = folder.write("scene.toml", SCENE);
    let mut preview = desktop.open(&folder, "scene.toml --eye 0,0,20 --target 0,0,0", "scene.toml");

    let drag = "mousedown 1 sleep 0.2 mousemove_relative 5 0 sleep 0.4 mouseup 1 sleep 0.2";
    repeat_until(|| {
        desktop.act(&format!("mousemove {MIDDLE} sleep 0.2 click 1 sleep 0.5 {drag}")) && desktop.has_edits()
    });
    repeat_until(|| desktop.act("key ctrl+z sleep 0.3") && !desktop.has_edits());
    repeat_until(|| desktop.act("key ctrl+y sleep 0.3") && desktop.has_edits());
    assert_eq!(folder.read("scene.toml"), SCENE.as_bytes());
    repeat_until(|| desktop.act("key ctrl+s sleep 0.3") && !desktop.has_edits());
    let saved = String::from_utf8(folder.read("scene.toml")).unwrap();
    let (before, after) = SCENE.split_once("0, 0, 0, 1").unwrap();
    let x = saved.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)?.strip_suffix(", 0, 0, 1"));
    assert!(x.is_some_and(|x| x.parse::<f32>().unwrap() > 0.05), "{saved}");

    folder.write("scene.toml", SCENE.replace("[3, 0", "[0, 3"));
    bake(&Scene::load(path).unwrap()).write_glb(folder.path("expected.glb")).unwrap();
    let is_exported = || std::fs::read(folder.path("scene.glb")).is_ok_and(|glb| glb == folder.read("expected.glb"));
    repeat_until(|| desktop.act("key ctrl+e sleep 0.3") && is_exported());

    desktop.act("key ctrl+q");
    repeat_until(|| preview.0.try_wait().unwrap().is_some());
    assert!(preview.0.wait().unwrap().success());
}

#[test]
fn a_level_is_built_from_nothing_undone_redone_and_saved_with_pointer_and_keys() {
    let Some(_) = gpu() else { return };
    let Some(desktop) = Desktop::start() else { return skip("Xvfb and xdotool") };
    let folder = Folder::new();
    folder.write("menhir.obj", include_str!("../../examples/menhir.obj"));
    let _preview = desktop.open(&folder, "--eye 0,60,60 --target 0,0,0 --half-resolution", "untitled");

    desktop.choose(MIDDLE, "shift+a", "terrain");
    desktop.choose("240 180", "shift+a", "cut");
    desktop.choose("210 280", "shift+a", "road");
    desktop.act("mousemove 315 235 click 1 mousemove 410 165 click 1 key Return");
    desktop.act("key m mousemove 350 300 mousedown 1 mousemove 390 280 mouseup 1 key q");
    desktop.choose("310 165", "shift+a", "mesh");
    desktop.enter("menhir.obj");
    desktop.choose("400 240", "shift+a", "boulder");
    desktop.choose("400 240", "F3", "scatter");
    repeat_until(|| desktop.has_edits());
    desktop.act("key --repeat 12 ctrl+z");
    repeat_until(|| !desktop.has_edits());
    desktop.act("key --repeat 12 ctrl+y key ctrl+s");
    desktop.enter("level");
    repeat_until(|| desktop.act("search --name ^level.toml"));

    let text = String::from_utf8(folder.read("level.toml")).unwrap();
    let level: toml::Table = text.parse().unwrap();
    let word = |shape: &toml::Value, key: &str| shape.get(key).and_then(|it| it.as_str()).map(|it| format!(" {it}"));
    let told =
        |shape: &toml::Value| String::from_iter(["type", "op", "file"].into_iter().filter_map(|key| word(shape, key)));
    let shapes = level["shape"].as_array().unwrap();
    let expected = [" terrain", " sphere subtract", " road", " tube paint", " mesh menhir.obj", " box"];
    assert_eq!(Vec::from_iter(shapes.iter().map(told)), expected, "{text}");
    assert!(shapes[2]["path"].as_array().unwrap().len() == 3 && shapes[5].get("scatter").is_some(), "{text}");
    let said = run(&folder, "bake level.toml --backend cpu", 0);
    assert!(!said.contains("warning"), "{said}\n{text}");
}

#[test]
fn a_shape_is_pasted_from_another_window_and_outlasts_a_kill() {
    let Some(_) = gpu() else { return };
    let Some(desktop) = Desktop::start() else { return skip("Xvfb and xdotool") };
    let folder = Folder::new();
    folder.write("scene.toml", SCENE);
    folder.write("other.toml", "[[shape]]\ntype = 'sphere'\nradius = 1 # Theirs.\n");
    let _other = desktop.open(&folder, "other.toml", "other.toml");
    desktop.act("key ctrl+a key ctrl+x");
    repeat_until(|| desktop.has_edits());

    let preview = desktop.open(&folder, "scene.toml", "scene.toml");
    desktop.act("key ctrl+v");
    repeat_until(|| desktop.act(r"search --name ^\*.scene"));
    drop(preview);
    assert_eq!(folder.read("scene.toml"), SCENE.as_bytes());

    let _preview = desktop.open(&folder, "scene.toml", "scene.toml");
    desktop.act("key Return key ctrl+s");
    repeat_until(|| folder.read("scene.toml") != SCENE.as_bytes());
    assert_eq!(folder.read("scene.toml"), [SCENE.as_bytes(), b"\n", &folder.read("other.toml")].concat());
}
