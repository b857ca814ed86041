use std::sync::Arc;

use eframe::egui::{Key, ViewportCommand, ViewportEvent, ViewportId};

use super::{SCENE, Window};

const CODE: &str = "fn sdf(p: vec3f) -> f32 { return length(p - vec3f(0.0, 4.0, 0.0)) - 1.0; }";
const WITH_FILES: &str = "[bake]\nvoxel = 0.25\nbounds = [[-6, -6, -6], [6, 6, 6]]\n\
                          [[shape]]\ntype = 'metaballs'\nfile = 'list.csv'\n\
                          [[shape]]\ntype = 'code'\nfile = 'ball.wgsl'\n";

impl Window {
    fn with_an_edit() -> Option<Self> {
        let mut window = Self::of_spheres()?;
        window.pick([0.0, 0.0, 1.0]);
        window.enter("its radius", "2");
        Some(window)
    }

    fn has_sent(&self, command: &ViewportCommand) -> bool {
        self.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
    }

    /// True if the window would close.
    fn try_to_close(&mut self) -> bool {
        self.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
        self.harness.step();
        let is_held = self.has_sent(&ViewportCommand::CancelClose);
        self.settle();
        !is_held
    }
}

#[test]
fn lists_and_shaders_are_reloaded_too() {
    let files = [("scene.toml", WITH_FILES), ("list.csv", "0,0,0,1\n"), ("ball.wgsl", CODE)];
    let Some(mut window) = Window::open(&files) else { return };
    window.write("list.csv", "0,0,0,2\n");
    window.wait_until(|window| window.spheres() == [[0.0, 0.0, 0.0, 2.0]]);
    window.settle();

    let good = Arc::clone(&window.preview().loader.loaded.field);
    window.write("ball.wgsl", &CODE.replace("length", "lenght"));
    window.wait_until(|window| window.shows("lenght"));
    assert!(Arc::ptr_eq(&good, &window.preview().loader.loaded.field));

    window.write("ball.wgsl", &CODE.replace("4.0", "-4.0"));
    window.wait_until(|window| !window.shows("lenght"));
    window.pick([0.0, -4.0, 1.0]);
    assert_eq!(window.preview().selection.shapes, [[1]]);
}

#[test]
fn a_broken_scene_shows_its_error_over_the_last_good_picture() {
    let Some(mut window) = Window::of_spheres() else { return };
    let frames = window.preview().screen.frames;
    window.write("scene.toml", &SCENE.replace("voxel", "voxle"));
    window.wait_until(|window| window.shows("scene.toml:3") && window.shows("`voxle`"));
    assert_eq!(window.preview().screen.frames, frames);

    window.write("scene.toml", "[[shape]]\ntype = 'metaballs'\nfile = 'later.csv'\n");
    window.wait_until(|window| window.shows("cannot read"));
    window.write("later.csv", "1,2,3,4\n");
    window.wait_until(|window| window.spheres() == [[1.0, 2.0, 3.0, 4.0]] && !window.shows("cannot read"));
}

#[test]
fn neither_a_reload_nor_a_save_loses_work_unasked() {
    let Some(mut window) = Window::with_an_edit() else { return };
    let theirs = SCENE.replace("2.5", "4");
    window.write("scene.toml", &theirs);
    window.wait_until(|window| window.shows("you have unsaved edits"));
    window.press("Keep my edits");
    assert_eq!(window.spheres()[1][3], 2.0);

    window.shortcut(Key::S);
    window.press("Cancel");
    assert_eq!(window.read("scene.toml"), theirs);
    window.shortcut(Key::S);
    window.press("Overwrite");
    assert_eq!(window.read("scene.toml"), SCENE.replace("[0, 0, 0, 1]", "[0, 0, 0, 2]"));

    window.enter("its radius", "3");
    assert!(!window.shows("changed on disk"), "its own save is no change");
    window.write("scene.toml", &theirs);
    window.wait_until(|window| window.shows("you have unsaved edits"));
    window.press("Discard my edits and reload");
    assert_eq!(window.spheres()[1..], [[0.0, 0.0, 0.0, 1.0], [4.0, 0.0, 0.0, 1.0]]);
    assert!(window.try_to_close());
}

#[test]
fn closing_asks_about_unsaved_edits() {
    let Some(mut window) = Window::with_an_edit() else { return };
    assert!(!window.try_to_close());
    window.press("Cancel");
    assert!(!window.try_to_close());
    window.press("Save and close");
    assert!(window.read("scene.toml").contains("[0, 0, 0, 2]") && window.try_to_close());

    let Some(mut window) = Window::with_an_edit() else { return };
    assert!(!window.try_to_close());
    window.press("Discard and close");
    assert!(window.read("scene.toml") == SCENE && window.try_to_close());
}
