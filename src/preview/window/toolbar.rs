//! The menus, and the buttons above the picture.

use std::path::{Path, PathBuf};

use eframe::egui::{Button, Key, KeyboardShortcut, Modifiers, ScrollArea, Ui};

use super::Preview;
use super::commands::{COMMANDS, Menu};
use super::inspector::widgets;
use super::navigate::Mode;
use super::prompt::Errand;
use super::tools::{TEMPLATES, Tip, Tool};
use crate::preview::View;
use crate::preview::document::keys::Limit;
use crate::scene::Engine;

const PLAY: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::P);

const VIEWS: [(View, &str); 5] = [
    (View::Raymarch, "Raymarch"),
    (View::Mesh, "Mesh"),
    (View::Split, "Split"),
    (View::Diff, "Diff"),
    (View::Hybrid, "Hybrid"),
];
const TOOLS: [(Option<Tip>, &str); 5] = [
    (None, "Select"),
    (Some(Tip::Raise), "Raise"),
    (Some(Tip::Lower), "Lower"),
    (Some(Tip::Paint), "Paint"),
    (Some(Tip::Roll), "Roll"),
];

impl Preview {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        ui.menu_button("File", |ui| self.menu(ui, Menu::File));
        ui.menu_button("Edit", |ui| {
            self.menu(ui, Menu::Edit);
            ui.separator();
            self.menu(ui, Menu::Shape);
        });
        ui.menu_button("Add", |ui| {
            ScrollArea::vertical().min_scrolled_height(ui.ctx().content_rect().height() - 80.0).show(ui, |ui| {
                TEMPLATES.iter().filter(|it| ui.button(it.name).clicked()).for_each(|it| self.add(it, None, None));
            });
        });
        ui.menu_button("Export for", |ui| self.engines(ui, true));
        ui.separator();
        for (view, name) in VIEWS {
            ui.selectable_value(&mut self.options.view, view, name);
        }
        let looks = ui.menu_button(format!("Look: {}", self.engine().name()), |ui| self.engines(ui, false));
        looks.response.on_hover_text("The engine whose look the mesh shows, and that Export writes for.");
        ui.checkbox(&mut self.bakery.is_automatic, "Bake when stable");
        self.weather_controls(ui);
        self.clock.show(ui, &self.loader.loaded.scene, self.is_pressed(ui.ctx(), PLAY));
    }

    pub(super) fn tool_bar(&mut self, ui: &mut Ui) {
        let held = if let Tool::Brush(tip) = self.tool { Some(tip) } else { None };
        for (tip, name) in TOOLS {
            self.command_button(ui, name, Button::selectable(tip == held, name));
        }
        ui.separator();
        if let Some(tip) = held {
            self.brush.settings(ui, tip, &self.files.document.source.materials());
        } else {
            let snap = &mut self.gizmo.snap;
            ui.checkbox(&mut snap.is_on, "Snap").on_hover_text("Hold Ctrl for the opposite.");
            let steps = [
                ("snap metres", &mut snap.metres, "m"),
                ("snap degrees", &mut snap.degrees, "°"),
                ("snap share", &mut snap.share, "×"),
            ];
            for (name, step, unit) in steps {
                widgets::number(ui, name, step, Limit::Positive);
                ui.label(unit);
            }
        }
        ui.separator();
        ui.selectable_value(&mut self.navigator.mode, Mode::Orbit, "Orbit")
            .on_hover_text("Drag to turn, right-drag to pan, scroll to zoom. Double-click sets the pivot.");
        ui.selectable_value(&mut self.navigator.mode, Mode::Fly, "Fly").on_hover_text(
            "With the pointer in the picture: WASD, Shift up, Ctrl down. Drag to look, scroll for speed.",
        );
        self.command_button(ui, "Frame all", Button::new("Frame all"));
    }

    fn command_button(&mut self, ui: &mut Ui, name: &str, button: Button<'_>) {
        let Some(command) = COMMANDS.iter().find(|command| command.name == name) else { return };
        let response =
            command.keys.iter().fold(ui.add(button), |it, keys| it.on_hover_text(ui.ctx().format_shortcut(keys)));
        if response.clicked() {
            (command.run)(self, ui.ctx());
        }
    }

    pub(super) fn menu(&mut self, ui: &mut Ui, menu: Menu) {
        for command in COMMANDS.iter().filter(|command| command.menu == menu) {
            let keys = command.keys.first().map(|keys| ui.ctx().format_shortcut(keys)).unwrap_or_default();
            if ui.add_enabled((command.is_possible)(self), Button::new(command.name).shortcut_text(keys)).clicked() {
                (command.run)(self, ui.ctx());
            }
        }
    }

    fn engine(&self) -> Engine {
        self.options.export.or(&self.loader.loaded.scene.export).chosen_engine()
    }

    fn engines(&mut self, ui: &mut Ui, exports: bool) {
        for (name, engine) in Engine::NAMES {
            if ui
                .add_enabled(!exports || self.can_export(), Button::selectable(engine == self.engine(), name))
                .clicked()
            {
                self.options.export = self.options.export.clone().engine(engine);
                exports.then(|| self.export());
            }
        }
    }

    pub(super) fn can_export(&self) -> bool {
        !self.bakery.is_exporting() && !self.loader.loaded.is_empty()
    }

    /// To where it last went, or else beside the scene.
    pub(super) fn export(&mut self) {
        // Only a moment that stands still gets baked.
        self.clock.is_playing = false;
        match self.export_path.clone().or(self.files.document.path().map(beside)) {
            Some(path) => self.bakery.export(path),
            None => self.ask_where_to_export(),
        }
    }

    pub(super) fn ask_where_to_export(&mut self) {
        self.files.ask_for(Errand::Export, &["glb", "gltf"]);
    }
}

/// Never the scene itself.
fn beside(scene: &Path) -> PathBuf {
    let is_toml = scene.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    if is_toml { scene.with_extension("glb") } else { scene.with_added_extension("glb") }
}
