//! The commands, as buttons and as keys.

use std::path::PathBuf;

use eframe::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui, ViewportCommand};

use super::Preview;
use super::navigate::Mode;
use super::spheres::Action;
use crate::preview::View;
use crate::preview::document::Draft;
use crate::scene::Engine;

const SAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);
const UNDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Z);
const REDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z);
const OTHER_REDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Y);
const EXPORT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::E);
const QUIT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Q);
const DUPLICATE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::D);
const DELETE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::Delete);
const PLAY: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::P);
const FRAME_ALL: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::F);

const VIEWS: [(View, &str); 5] = [
    (View::Raymarch, "Raymarch"),
    (View::Mesh, "Mesh"),
    (View::Split, "Split"),
    (View::Diff, "Diff"),
    (View::Hybrid, "Hybrid"),
];

impl Preview {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let history = &self.files.document.history;
        let (can_save, can_undo, can_redo) = (!history.is_saved(), history.can_undo(), history.can_redo());
        // Undo's keys match with Shift held too, so redo's are taken first.
        let wants_redo = self.is_pressed(&context, REDO) || self.is_pressed(&context, OTHER_REDO);
        if self.command(ui, "Save", SAVE, can_save) {
            self.files.save(&context, false);
        }
        if self.command(ui, "Undo", UNDO, can_undo) {
            self.files.document.history.undo();
        }
        if self.command(ui, "Redo", REDO, can_redo) || wants_redo {
            self.files.document.history.redo();
        }
        if self.command(ui, "Export", EXPORT, !self.bakery.is_exporting()) {
            // Only a moment that stands still gets baked.
            self.clock.is_playing = false;
            self.bakery.export(self.export_path());
        }
        self.choose_engine(ui);
        ui.checkbox(&mut self.bakery.is_automatic, "Bake when stable");
        ui.separator();
        for (view, name) in VIEWS {
            ui.selectable_value(&mut self.options.view, view, name);
        }
        ui.separator();
        ui.selectable_value(&mut self.navigator.mode, Mode::Orbit, "Orbit")
            .on_hover_text("Drag to turn, right-drag to pan, scroll to zoom. Double-click sets the pivot.");
        ui.selectable_value(&mut self.navigator.mode, Mode::Fly, "Fly").on_hover_text(
            "With the pointer in the picture: WASD, Shift up, Ctrl down. Drag to look, scroll for speed.",
        );
        ui.selectable_value(&mut self.navigator.mode, Mode::Roll, "Roll")
            .on_hover_text("Drag to roll a ball, which leaves a trail. Right-drag to pan, scroll to zoom.");
        if self.navigator.mode == Mode::Roll {
            self.roller.settings(ui);
        }
        if self.command(ui, "Frame all", FRAME_ALL, true) {
            self.frame_all();
        }
        self.weather_controls(ui);
        self.clock.show(ui, self.is_pressed(&context, PLAY));
        if self.is_pressed(&context, QUIT) {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn choose_engine(&mut self, ui: &mut Ui) {
        let chosen = self.options.export.or(&self.files.document.history.current().scene.export).chosen_engine();
        let menu = ui.menu_button(format!("For {}", chosen.name()), |ui| {
            for (name, engine) in Engine::NAMES {
                if ui.selectable_label(engine == chosen, name).clicked() {
                    self.options.export = self.options.export.clone().engine(engine);
                }
            }
        });
        menu.response.on_hover_text("The engine whose look the mesh shows, and that Export writes for.");
    }

    /// True if a key changed the draft.
    pub(super) fn sphere_keys(&mut self, context: &Context, draft: &mut Draft) -> bool {
        let keys = [(DUPLICATE, Action::Duplicate), (DELETE, Action::Delete)];
        let pressed = keys.into_iter().find(|&(keys, _)| self.is_pressed(context, keys));
        pressed.zip(self.selection.as_mut()).is_some_and(|((_, action), selection)| action.apply(draft, selection))
    }

    /// Beside the scene, and never the scene itself.
    fn export_path(&self) -> PathBuf {
        let scene = &self.files.document.path;
        let is_toml = scene.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        if is_toml { scene.with_extension("glb") } else { scene.with_added_extension("glb") }
    }

    fn command(&self, ui: &mut Ui, name: &str, keys: KeyboardShortcut, is_enabled: bool) -> bool {
        let button = ui.add_enabled(is_enabled, Button::new(name)).on_hover_text(ui.ctx().format_shortcut(&keys));
        is_enabled && (button.clicked() || self.is_pressed(ui.ctx(), keys))
    }

    pub(super) fn is_pressed(&self, context: &Context, keys: KeyboardShortcut) -> bool {
        // Ctrl flies down, so the keys under the left hand are no shortcuts then.
        let is_steering = self.navigator.has_keys && matches!(keys.logical_key, Key::S | Key::D | Key::Q | Key::E);
        let is_typing = context.text_edit_focused() && keys != SAVE;
        !is_steering
            && !is_typing
            && !self.files.is_asking()
            && context.input_mut(|input| input.consume_shortcut(&keys))
    }
}
