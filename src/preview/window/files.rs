//! Saving, reloading and closing. Whatever would lose work is put to the user first.

use std::path::{Path, PathBuf};

use eframe::egui::{Context, Id, Modal, Ui, ViewportCommand};

use super::watch::Watch;
use crate::error::Error;
use crate::preview::document::Document;

enum Question {
    /// This file has changed, and there are unsaved edits.
    Reload(PathBuf),
    /// This file has changed, and saving would undo that.
    Overwrite {
        file: PathBuf,
        then_close: bool,
    },
    Close,
}

pub(super) struct Files {
    pub document: Document,
    /// Why what is on disk cannot be loaded.
    pub load_error: Option<Error>,
    pub save_error: Option<Error>,
    pub watch: Watch,
    question: Option<Question>,
    may_close: bool,
}

impl Files {
    pub fn new(document: Document) -> Self {
        let watch = Watch::new();
        Self { document, load_error: None, save_error: None, watch, question: None, may_close: false }
    }

    pub fn is_asking(&self) -> bool {
        self.question.is_some()
    }

    pub fn update(&mut self, context: &Context) {
        let is_closing = context.input(|input| input.viewport().close_requested());
        if is_closing && !self.may_close && !self.document.history.is_saved() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.question = Some(Question::Close);
        }
        if !self.is_asking() && self.watch.has_settled(context) {
            self.reload(context, false);
        }
    }

    fn reload(&mut self, context: &Context, may_discard: bool) {
        self.load_error = None;
        if let Some(changed) = self.document.changed_file().map(Path::to_owned) {
            match Document::load(&self.document.path) {
                Ok(document) if may_discard || self.document.history.is_saved() => {
                    (self.document, self.save_error) = (document, None);
                }
                Ok(_) => self.question = Some(Question::Reload(changed)),
                Err(error) => self.load_error = Some(error),
            }
        }
        // The fault may be in a file that the last good scene did not name.
        let faulty = self.load_error.as_ref().and_then(|error| match error {
            Error::Read { path, .. } => Some(path.as_path()),
            Error::Invalid { place, .. } | Error::TooLarge { place, .. } => place.file.as_deref(),
            _ => None,
        });
        self.watch.follow(context, self.document.files().chain(faulty));
    }

    pub fn save(&mut self, context: &Context, then_close: bool) {
        match self.document.conflict() {
            Ok(Some(file)) => self.question = Some(Question::Overwrite { file, then_close }),
            _ => self.write(context, then_close),
        }
    }

    fn write(&mut self, context: &Context, then_close: bool) {
        self.save_error = self.document.save().err();
        if then_close && self.save_error.is_none() {
            self.close(context);
        }
    }

    fn close(&mut self, context: &Context) {
        self.may_close = true;
        context.send_viewport_cmd(ViewportCommand::Close);
    }

    pub fn ask(&mut self, context: &Context) {
        let Some(question) = self.question.take() else { return };
        let (text, answers): (String, &[&str]) = match &question {
            Question::Reload(file) => (
                format!("{} has changed on disk, and you have unsaved edits.", file.display()),
                &["Discard my edits and reload", "Keep my edits"],
            ),
            Question::Overwrite { file, .. } => {
                (format!("{} has changed on disk. Saving loses that change.", file.display()), &["Overwrite", "Cancel"])
            }
            Question::Close => ("You have unsaved edits.".into(), &["Save and close", "Discard and close", "Cancel"]),
        };
        let dialog = Modal::new(Id::unique("question")).show(context, |ui| choose(ui, &text, answers));
        let is_dismissed = dialog.should_close();
        match (question, dialog.inner) {
            (Question::Reload(_), Some(0)) => self.reload(context, true),
            (Question::Overwrite { then_close, .. }, Some(0)) => self.write(context, then_close),
            (Question::Close, Some(0)) => self.save(context, true),
            (Question::Close, Some(1)) => self.close(context),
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
