//! Asks for a file's name. It can be typed, or chosen in the system's own dialog where there is one.

use std::path::{Path, PathBuf};

use eframe::egui::{Button, Context, Id, Key, Modal, TextEdit};

use super::files::Then;
use super::tools::Template;
use crate::preview::document::Route;
use crate::preview::draw::Spot;

/// What the file is for.
pub(super) enum Errand {
    Open,
    Save(Then),
    Export,
    Key(Route),
    /// Where, if that is known already.
    Add(&'static Template, Option<Spot>),
}

pub(super) struct Prompt {
    errand: Errand,
    endings: &'static [&'static str],
    /// A typed name starts here.
    folder: PathBuf,
    name: String,
}

pub(super) enum Reply {
    Pending(Prompt),
    Given(Errand, PathBuf),
    Cancelled,
}

impl Prompt {
    pub fn new(errand: Errand, endings: &'static [&'static str], scene: Option<&Path>) -> Self {
        let folder = scene.and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
        Self { errand, endings, folder, name: String::new() }
    }

    pub fn show(mut self, context: &Context) -> Reply {
        let (title, verb, is_output) = match self.errand {
            Errand::Open => ("Open a scene", "Open", false),
            Errand::Save(_) => ("Save the scene as", "Save there", true),
            Errand::Export => ("Export to", "Export there", true),
            Errand::Key(_) | Errand::Add(..) => ("Choose a file", "Use this file", false),
        };
        let whole = std::path::absolute(self.folder.join(".")).unwrap_or_default();
        let dialog = Modal::new(Id::unique("prompt")).show(context, |ui| {
            ui.strong(title);
            ui.weak(format!("In {}", whole.display()));
            let hint = self.endings.iter().map(|ending| format!(".{ending}")).collect::<Vec<_>>().join(", ");
            let field = ui.add(TextEdit::singleline(&mut self.name).hint_text(hint).desired_width(380.0));
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            let (name, mut chosen) = (self.name.trim().trim_matches('"'), None);
            ui.horizontal(|ui| {
                let is_pressed = ui.add_enabled(!name.is_empty(), Button::new(verb)).clicked();
                if (is_pressed || is_entered) && !name.is_empty() {
                    chosen = Some(self.folder.join(name));
                }
                if ui.button("Browse…").clicked() {
                    let dialog = rfd::FileDialog::new().set_title(title).set_directory(&whole);
                    let dialog = dialog.add_filter(self.endings.join(", "), self.endings);
                    chosen = if is_output { dialog.save_file() } else { dialog.pick_file() };
                }
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
            });
            chosen
        });
        let is_dismissed = dialog.should_close();
        match dialog.inner {
            Some(path) if is_output && path.extension().is_none() => {
                Reply::Given(self.errand, path.with_extension(self.endings[0]))
            }
            Some(path) => Reply::Given(self.errand, path),
            None if is_dismissed => Reply::Cancelled,
            None => Reply::Pending(self),
        }
    }
}
