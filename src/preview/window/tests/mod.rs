//! The real interface, on a real device, with made-up input in place of a window.

mod building;
mod camera;
mod editing;
mod files;
mod sand;
mod weather;

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use eframe::egui::accesskit::Role;
use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::{Preview, unseen_device};
use crate::preview::document::{Document, Journal};
use crate::preview::{Options, View};
use crate::{Backend, Baker, Scene};

const SCENE: &str = "\
# Three in a row.
[bake]
voxel = 0.25

[[shape]]
name = 'row'
type = 'metaballs'
spheres = [
  [-3, 0, 0, 1],  # left
  [0, 0, 0, 1],   # middle
  [2.5, 0, 0, 1], # right
]

[[shape]]
type = 'group'
position = [0, 3, 0]
scale = 2
shape = [{ type = 'box', size = 0.75 }]
";
/// Only a test that has already failed waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Window {
    harness: Harness<'static, Preview>,
    folder: tempfile::TempDir,
}

impl Window {
    /// `None` where the test has to be skipped. The first file is the scene.
    fn open(files: &[(&str, &str)]) -> Option<Self> {
        if crate::adapters().is_empty() {
            assert!(std::env::var_os("CI").is_none(), "CI must have a graphics adapter");
            let test = thread::current();
            // The harness would hide what `eprintln!` prints.
            let _ = writeln!(std::io::stderr(), "skipped for want of a graphics adapter: {}", test.name()?);
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let document = Document::load(&folder.path().join(files[0].0)).unwrap();

        let options =
            Options { view: View::Raymarch, eye: Some([0.0, 0.0, 30.0]), target: Some([0.0; 3]), ..Options::default() };
        let journal = Journal::new(folder.path().join("unsaved"));
        let mut preview =
            Preview::new(unseen_device().unwrap(), document, journal, Baker::new(Backend::Cpu).unwrap(), options, None)
                .unwrap();
        preview.bakery.is_automatic = false;

        let frame = |ui: &mut eframe::egui::Ui, preview: &mut Preview| {
            preview.update(ui.ctx());
            preview.show(ui);
        };
        let builder = Harness::builder().with_size([1000.0, 760.0]).with_step_dt(0.05).with_max_steps(100);
        Some(Self { harness: builder.build_ui_state(frame, preview), folder })
    }

    fn of_spheres() -> Option<Self> {
        Self::open(&[("scene.toml", SCENE)])
    }

    fn preview(&self) -> &Preview {
        self.harness.state()
    }

    /// The last good one.
    fn scene(&self) -> &Scene {
        &self.preview().loader.loaded.scene
    }

    fn text(&self) -> String {
        self.preview().files.document.source.text().to_string()
    }

    fn spheres(&self) -> Vec<[f32; 4]> {
        self.preview().files.document.points(&[0]).map_or(Vec::new(), |points| points.all.to_vec())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// As editors do it: by replacing the file.
    fn write(&self, name: &str, text: &str) {
        fs::write(self.path("new"), text).unwrap();
        fs::rename(self.path("new"), self.path(name)).unwrap();
    }

    #[track_caller]
    fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "it never came to pass");
            thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
        self.harness.run_steps(2);
    }

    /// Handles all input, and waits for the field.
    fn settle(&mut self) {
        self.harness.run_steps(2);
        self.wait_until(|window| !window.preview().loader.is_busy());
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn press(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.settle();
    }

    fn shortcut(&mut self, key: Key) {
        self.keys(Modifiers::COMMAND, key);
    }

    fn keys(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn type_in(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.keys(Modifiers::NONE, Key::Enter);
    }

    fn row(&self, label: &str) -> Rect {
        self.harness.get_by_role_and_label(Role::Button, label).rect()
    }

    fn enter(&mut self, label: &str, number: &str) {
        self.harness.get_by_role_and_label(Role::SpinButton, label).click();
        self.harness.run_steps(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.type_in(number);
    }

    fn on_screen(&self, point: [f32; 3]) -> Pos2 {
        self.preview().lens.unwrap().project(point.into()).unwrap()
    }

    fn pick(&mut self, point: [f32; 3]) {
        self.pick_with(Modifiers::NONE, point);
    }

    fn pick_with(&mut self, modifiers: Modifiers, point: [f32; 3]) {
        let pos = self.on_screen(point);
        self.harness.hover_at(pos);
        for pressed in [true, false] {
            self.harness.event_modifiers(
                Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers },
                modifiers,
            );
        }
        self.settle();
        // Any sooner, and the next click would be a double one.
        self.harness.run_steps(12);
    }

    fn drag_handle(&mut self, label: &str, by: Vec2) {
        self.drag(self.harness.get_by_label(label).rect().center(), by);
    }

    fn drag(&mut self, from: Pos2, by: Vec2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        [0.5, 1.0].into_iter().for_each(|share| self.harness.hover_at(from + by * share));
        self.harness.drop_at(from + by);
        self.settle();
    }
}
