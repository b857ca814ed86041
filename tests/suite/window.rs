//! The window itself, on an X server of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use dunebake::Scene;

use crate::command::command;
use crate::support::{Folder, bake, gpu, skip};

const SCENE: &str =
    "[bake]\nvoxel = 0.25\n[[shape]]\ntype = 'metaballs'\nspheres = [\n  [0, 0, 0, 1], # near\n  [3, 0, 0, 1],\n]\n";
/// The middle of the picture, between the panels.
const MIDDLE: &str = "725 425";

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

    /// As the window's title says.
    fn has_edits(&self) -> bool {
        self.act(r"search --name ^\*.scene")
    }
}

#[track_caller]
fn repeat_until(mut has_worked: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_worked() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came to pass");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn a_sphere_is_picked_moved_undone_saved_and_reloaded_in_a_real_window() {
    let Some(_) = gpu() else { return };
    let Some(desktop) = Desktop::start() else { return skip("Xvfb and xdotool") };
    let folder = Folder::new();
    let path = folder.write("scene.toml", SCENE);
    let mut preview = command(&folder, "preview scene.toml --backend cpu --view raymarch --eye 0,0,20 --target 0,0,0");
    let mut preview =
        Process(preview.env("DISPLAY", &desktop.display).env("WINIT_X11_SCALE_FACTOR", "1").spawn().unwrap());
    repeat_until(|| desktop.act("search --onlyvisible --name ^scene.toml windowfocus"));

    // The drag stays within the handle, so it takes hold however few frames it spans.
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
