//! Opening, saving, reloading and closing. Whatever would lose work is put to the user first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use eframe::egui::{Context, Id, Key, Modal, Ui, ViewportCommand};

use super::prompt::{Errand, Prompt};
use crate::Watch;
use crate::error::Error;
use crate::preview::document::{Document, Journal, Orphan};
use crate::scene::read::{Stamp, stamp};

pub(super) const SCENE_FILES: &[&str] = &["toml"];

/// What is to follow once no edit can be lost.
pub(super) enum Then {
    Stay,
    Close,
    New,
    Open(PathBuf),
}

enum Question {
    /// This file has changed, and there are unsaved edits.
    Reload(PathBuf),
    /// Saving the scene to `path` would replace a file that it has not read.
    Overwrite {
        file: PathBuf,
        path: PathBuf,
        then: Then,
    },
    Leave(Then),
    Restore(Orphan),
}

pub(super) struct Files {
    pub document: Document,
    /// Set when the document becomes another scene, for whoever keeps something about the last one.
    pub is_replaced: bool,
    /// Why what is on disk cannot be loaded.
    pub load_error: Option<Error>,
    pub save_error: Option<Error>,
    pub journal_error: Option<Error>,
    /// It starts with the first frame, which it must be able to ask for.
    watch: Option<Watch>,
    is_touched: bool,
    pub prompt: Option<Prompt>,
    /// Of the files that the scene names, as they were last read.
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    journal: Journal,
    question: Option<Question>,
    may_close: bool,
}

impl Files {
    pub fn new(document: Document, journal: Journal) -> Self {
        Self {
            question: journal.orphan(document.path()).map(Question::Restore),
            document,
            is_replaced: false,
            load_error: None,
            save_error: None,
            journal_error: None,
            watch: None,
            is_touched: false,
            prompt: None,
            stamps: BTreeMap::new(),
            journal,
            may_close: false,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.question.is_some() || self.prompt.is_some()
    }

    pub fn ask_for(&mut self, errand: Errand, endings: &'static [&'static str]) {
        self.prompt = Some(Prompt::new(errand, endings, self.document.path()));
    }

    /// `named` are the files that the scene names, or has failed on.
    pub fn update<'a>(&mut self, context: &Context, named: impl Iterator<Item = &'a Path>) {
        let is_closing = context.input(|input| input.viewport().close_requested());
        if is_closing && !self.may_close && !self.document.is_saved() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.question = Some(Question::Leave(Then::Close));
        }
        // The fault may be in a file that the last good scene did not name.
        let faulty = self.load_error.as_ref().and_then(Error::file).map(Path::to_owned);
        let own = Vec::from_iter(self.document.own_files().map(Path::to_owned));
        let named = named.filter(|&file| Some(file) != self.document.path()).map(Path::to_owned).chain(faulty);
        let known = |file: PathBuf| (file.clone(), self.stamps.get(&file).copied().unwrap_or_else(|| stamp(&file)));
        self.stamps = named.map(known).collect();
        if self.watch.is_none() {
            let context = context.clone();
            self.watch = Watch::new(move || context.request_repaint()).ok();
        }
        if let Some(watch) = &mut self.watch {
            self.is_touched |= watch.follow(self.stamps.keys().chain(&own)) | watch.has_changed();
        }
        if !self.is_asking() && std::mem::take(&mut self.is_touched) {
            self.reload(false);
        }
    }

    /// Call it after each step.
    pub fn keep_journal(&mut self) {
        if !self.may_close {
            self.journal_error = self.journal.keep(&self.document).err();
        }
    }

    fn reload(&mut self, may_discard: bool) {
        self.load_error = None;
        let changed = self.document.changed_file().map(Path::to_owned);
        if let Some((changed, path)) = changed.zip(self.document.path()) {
            match Document::load(path) {
                Ok(document) if may_discard || self.document.is_saved() => {
                    (self.document, self.save_error) = (document, None);
                    self.keep_journal();
                }
                Ok(_) => self.question = Some(Question::Reload(changed)),
                Err(error) => self.load_error = Some(error),
            }
        }
        if self.stamps.iter().any(|(file, known)| stamp(file) != *known) {
            self.stamps.iter_mut().for_each(|(file, known)| *known = stamp(file));
            self.document.refresh();
        }
    }

    pub fn save(&mut self, context: &Context, then: Then) {
        match self.document.path().map(Path::to_owned) {
            Some(path) => self.save_as(context, path, then),
            None => self.ask_for(Errand::Save(then), SCENE_FILES),
        }
    }

    pub fn save_as(&mut self, context: &Context, path: PathBuf, then: Then) {
        match self.document.conflict(&path) {
            Ok(Some(file)) => self.question = Some(Question::Overwrite { file, path, then }),
            _ => self.write(context, &path, then),
        }
    }

    fn write(&mut self, context: &Context, path: &Path, then: Then) {
        self.save_error = self.document.save(path).err();
        self.keep_journal();
        if self.save_error.is_none() {
            self.load_error = None;
            self.go_on(context, then);
        }
    }

    pub fn leave(&mut self, context: &Context, then: Then) {
        if self.document.is_saved() { self.go_on(context, then) } else { self.question = Some(Question::Leave(then)) }
    }

    fn go_on(&mut self, context: &Context, then: Then) {
        match then {
            Then::Stay => {}
            Then::Close => {
                self.journal.discard();
                self.may_close = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
            Then::New => self.replace(Document::new()),
            Then::Open(path) => match Document::load(&path) {
                Ok(document) => {
                    self.replace(document);
                    self.question = self.journal.orphan(Some(&path)).map(Question::Restore);
                }
                Err(error) => self.save_error = Some(error),
            },
        }
    }

    fn replace(&mut self, document: Document) {
        (self.document, self.is_replaced, self.load_error, self.save_error) = (document, true, None, None);
        self.keep_journal();
    }

    pub fn ask(&mut self, context: &Context) {
        let Some(question) = self.question.take() else { return };
        let (text, answers): (String, &[&str]) = match &question {
            Question::Reload(file) => (
                format!("{} has changed on disk, and you have unsaved edits.", file.display()),
                &["Discard my edits and reload", "Keep my edits"],
            ),
            Question::Overwrite { file, .. } => {
                let is_own = self.document.own_files().any(|own| own == file);
                let news = if is_own { "has changed on disk. Saving loses that change" } else { "is there already" };
                (format!("{} {news}.", file.display()), &["Overwrite", "Cancel"])
            }
            Question::Leave(_) => {
                ("You have unsaved edits.".into(), &["Save and close", "Discard and close", "Cancel"])
            }
            Question::Restore(orphan) => {
                let scene = orphan.scene().map_or("a new scene".into(), |file| file.display().to_string());
                (format!("A window ended with unsaved edits to {scene}."), &["Restore them", "Discard them", "Later"])
            }
        };
        let dialog = Modal::new(Id::unique("question")).show(context, |ui| choose(ui, &text, answers));
        let is_dismissed = dialog.should_close();
        // Enter gives only the answers that lose nothing.
        let is_safe = matches!(question, Question::Leave(_) | Question::Restore(_));
        let is_entered = is_safe && context.input(|input| input.key_pressed(Key::Enter));
        match (question, dialog.inner.or(is_entered.then_some(0))) {
            (Question::Reload(_), Some(0)) => self.reload(true),
            (Question::Overwrite { path, then, .. }, Some(0)) => self.write(context, &path, then),
            (Question::Leave(then), Some(0)) => self.save(context, then),
            (Question::Leave(then), Some(1)) => self.go_on(context, then),
            (Question::Restore(orphan), Some(0)) => {
                let document = self.journal.restore(orphan);
                self.replace(document);
            }
            (Question::Restore(orphan), Some(1)) => orphan.discard(),
            (question, None) if !is_dismissed => self.question = Some(question),
            _ => {}
        }
    }
}

fn choose(ui: &mut Ui, text: &str, answers: &[&str]) -> Option<usize> {
    ui.label(text);
    ui.add_space(8.0);
    let clicks = ui.horizontal(|ui| answers.iter().map(|&answer| ui.button(answer).clicked()).collect::<Vec<_>>());
    clicks.inner.into_iter().position(|is_clicked| is_clicked)
}
